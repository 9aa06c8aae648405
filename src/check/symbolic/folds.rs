//! Evaluates folds on decision diagrams, by adding one item at a time to a running total.

use super::Result;
use super::cases::Cases;
use super::expressions::{Evaluator, few_enough};
use super::moves::unless_error;
use crate::ir::{
    Binary, Comprehension, ConstantEvaluator, Expr, Fold, Generator, ListKind, Type, unroll,
};
use crate::syntax::deeper;
use crate::system::{Code, Value};

impl<'a> Evaluator<'a> {
    /// A quantifier, a count or a sum. A count above `cap` may be given as `cap`.
    pub(super) fn aggregate(
        &mut self,
        kind: Fold,
        over: &'a Comprehension,
        cap: i64,
    ) -> Result<Cases> {
        let space = self.space;
        let mut items = self.items(&over.generators, &over.body)?;
        if kind != Fold::Sum {
            for item in &mut items {
                *item = item.tested(space, true)?;
            }
        }
        if items.iter().all(cannot_fail) {
            sort_bottom_up(&mut items);
        }
        match kind {
            Fold::All | Fold::Some => {
                let if_empty = Value::Bool(kind == Fold::All);
                let decided = Value::Bool(kind == Fold::Some);
                self.accumulate(&items, if_empty, Some(decided), |_, _, item| Ok(Some(item)))
            }
            Fold::One => {
                // Like the VM, stop at the second, so that later errors do not count.
                let counts = self.count(&items, 2, Some(Value::Int(2)))?;
                counts.map(space, |count| Some(Value::Bool(count == Value::Int(1))))
            }
            Fold::Count => self.count(&items, cap, None),
            _ => {
                let add = self.compile_step(Binary::Add, over, |item| item);
                self.accumulate(&items, Value::Int(0), None, |this, total, item| {
                    this.evaluate(add, &[total, item])
                })
            }
        }
    }

    /// The number of true items, up to `cap`. `last` is as for [`Self::accumulate`].
    fn count(&mut self, items: &[Cases], cap: i64, last: Option<Value>) -> Result<Cases> {
        self.accumulate(items, Value::Int(0), last, |_, total, item| {
            let Value::Int(total) = total else {
                return Ok(None);
            };
            let total = total + i64::from(item == Value::Bool(true));
            Ok(Some(Value::Int(total.min(cap))))
        })
    }

    /// The least or the greatest of some integers, as `better` picks. It is an error if there are none.
    pub(super) fn extremum(&mut self, better: Binary, over: &'a Comprehension) -> Result<Cases> {
        const NONE_YET: Value = Value::Bottom;
        let mut items = self.items(&over.generators, &over.body)?;
        sort_bottom_up(&mut items);
        let better = self.compile_step(better, over, |item| item);
        let best = self.accumulate(&items, NONE_YET, None, |this, best, item| {
            let best = if best == NONE_YET { item } else { best };
            this.evaluate(better, &[best, item])
        })?;
        best.map(self.space, |best| (best != NONE_YET).then_some(best))
    }

    /// The set of the values of a comprehension.
    pub(super) fn image(&mut self, over: &'a Comprehension) -> Result<Cases> {
        let mut items = self.items(&over.generators, &over.body)?;
        sort_bottom_up(&mut items);
        let singleton = |item| Expr::list(ListKind::Set, vec![item], Type::ANY, over.body.span);
        let insert = self.compile_step(Binary::Union, over, singleton);
        let empty = self.intern(Value::Set(Default::default()));
        self.accumulate(&items, empty, None, |this, set, item| {
            this.evaluate(insert, &[set, item])
        })
    }

    /// Code for `total op wrap(item)`, whose arguments are the total and the item.
    fn compile_step(
        &mut self,
        op: Binary,
        over: &Comprehension,
        wrap: impl FnOnce(Expr) -> Expr,
    ) -> Code {
        let span = over.body.span;
        let total = Expr::hole(0, Type::ANY, span);
        let item = Expr::hole(1, Type::ANY, span);
        self.vm
            .compile(&Expr::binary(op, total, wrap(item), Type::ANY, span), &[])
    }

    /// The value of `body` for each binding of the generators, in the order of evaluation. Each item
    /// is defined only on the set where its binding occurs.
    fn items(&mut self, generators: &'a [Generator], body: &'a Expr) -> Result<Vec<Cases>> {
        let mut items = Vec::new();
        unroll(self, generators, &mut |this, remaining| {
            match remaining {
                [] => items.push(this.cases(body)?),
                [first, inner @ ..] => {
                    items.extend(deeper(|| this.items_by_case(first, inner, body))?)
                }
            }
            few_enough(items.len())
        })?;
        Ok(items)
    }

    /// [`Self::items`] where the first generator is not constant: a case split on its value.
    fn items_by_case(
        &mut self,
        first: &'a Generator,
        inner: &'a [Generator],
        body: &'a Expr,
    ) -> Result<Vec<Cases>> {
        let head = match first {
            Generator::Each { set, .. } => self.cases(set)?,
            Generator::When(condition) => self.test(condition, true)?,
        };
        let mut items = Vec::new();
        for (value, where_taken) in head.iter() {
            let mut found = Vec::new();
            match (first, value) {
                (Generator::When(_), Some(Value::Bool(false))) => {}
                (Generator::When(_), Some(_)) => found = self.items(inner, body)?,
                (Generator::Each { name, .. }, Some(set)) if set.is_set() => {
                    let members = unless_error(self.vm.members(set))?.unwrap_or_default();
                    few_enough(members.len())?;
                    for member in members {
                        found.extend(self.with(*name, member, |this| this.items(inner, body))?);
                    }
                }
                // An error in the generator is an item that is an error.
                _ => found.push(Cases::constant(self.space, None)?),
            }
            for item in found {
                let mut restricted = Cases::nowhere(self.space);
                restricted.extend(&item, where_taken)?;
                items.push(restricted);
            }
            few_enough(items.len())?;
        }
        Ok(items)
    }

    /// Folds items into a total that starts as `first`. Where the total has become `last`, the fold has
    /// stopped early, and no later item counts. `add` gives `None` for an error.
    fn accumulate(
        &mut self,
        items: &[Cases],
        first: Value,
        last: Option<Value>,
        mut add: impl FnMut(&mut Self, Value, Value) -> Result<Option<Value>>,
    ) -> Result<Cases> {
        let mut totals = Cases::constant(self.space, Some(first))?;
        for item in items {
            let skipped = item.evaluated(self.space)?.not()?;
            totals = self.split(&totals, |this, total| {
                if Some(total) == last {
                    return Cases::constant(this.space, last);
                }
                let mut sums = Cases::nowhere(this.space);
                sums.add(Some(total), skipped.clone())?;
                for (value, set) in item.iter() {
                    let sum = match value {
                        Some(value) => add(this, total, value)?,
                        None => None,
                    };
                    sums.add(sum, set.clone())?;
                }
                Ok(sums)
            })?;
            few_enough(totals.values.len())?;
        }
        Ok(totals)
    }
}

/// Whether an item is never an error, and is too small to make a sum overflow. Only an error can tell
/// the order of the items.
fn cannot_fail(item: &Cases) -> bool {
    item.iter().all(|(value, _)| match value {
        Some(Value::Int(number)) => i32::try_from(number).is_ok(),
        Some(Value::Bool(_)) => true,
        _ => false,
    })
}

/// Puts first the items whose diagrams start lowest, since a diagram grows most cheaply at its top.
fn sort_bottom_up(items: &mut [Cases]) {
    items.sort_by_cached_key(|item| std::cmp::Reverse(item.iter().map(|(_, set)| set.top()).min()));
}
