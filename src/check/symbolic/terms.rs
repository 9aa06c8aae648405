//! Evaluates terms on diagrams.
//!
//! The machine computes every value. Only what makes a term read the whole network is taken apart here:
//! connectives, binders and folds, in the machine's order and with its early stops.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Result;
use super::cases::Cases;
use super::moves::unless_faulty;
use super::set::Set;
use super::space::Space;
use super::tree::Tree;
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::base::text::grouped;
use crate::check::Stop;
use crate::syntax::deeper;
use crate::system::{Code, EvalContext, Value, Vm};
use crate::typing::{Base, Binary, Fold, Local, Op, Term, Type, Unary, Uses};

/// Compiled code, and the bound names that it takes after its holes.
type Compiled = Rc<(Code, Vec<Local>)>;

/// Terms are known by their addresses, so all must outlive this.
pub struct Evaluator<'a> {
    space: &'a Space,
    pub machine: &'a mut Vm,
    /// The protocol's reachable sets, as far as they are known.
    pub reachable: BTreeMap<usize, Set>,
    bound: Vec<(Local, Value)>,
    code: FxHashMap<(*const Term, Vec<usize>), Compiled>,
    runs: FxHashMap<(u32, Vec<Value>), Cases>,
    definitions: FxHashMap<Span, Cases>,
    /// One lasting copy of each compound value, so that equal values are equal keys.
    compounds: FxHashMap<Vec<Value>, Value>,
}

fn varies(term: &Term) -> bool {
    term.uses.any(Uses::STATE | Uses::STEP)
}

/// Whether a term is better taken apart than run whole, or must be.
fn is_wide(term: &Term) -> bool {
    let mut is_loop =
        |term: &Term| matches!(term.op, Op::Each(_)) && !varies(&term.args[0]) && varies(term);
    term.uses.any(Uses::STEP | Uses::SEARCH) || term.find(&mut is_loop).is_some()
}

/// A name that no term binds.
fn hole(place: usize, ty: Type, span: Span) -> (Local, Term) {
    let local = Local(u32::MAX - place as u32);
    (local, Term::new(Op::Local(local), Vec::new(), ty, span))
}

fn lasting(machine: &mut Vm, known: &mut FxHashMap<Vec<Value>, Value>, value: Value) -> Value {
    if value.is_scalar() {
        return value;
    }
    *known.entry(machine.spelled(value)).or_insert_with(|| {
        machine.keep();
        value
    })
}

impl<'a> Evaluator<'a> {
    pub fn new(space: &'a Space, machine: &'a mut Vm) -> Self {
        let (reachable, bound, code, runs, definitions, compounds) = Default::default();
        Self {
            space,
            machine,
            reachable,
            bound,
            code,
            runs,
            definitions,
            compounds,
        }
    }

    /// Where a condition holds, and where it faults. Its reachable sets must be known.
    pub fn condition(&mut self, term: &'a Term, bound: &[(Local, Value)]) -> Result<(Set, Set)> {
        self.bound = bound.to_vec();
        let cases = self.test(term, true)?;
        Ok((cases.holds(self.space), cases.faulty))
    }

    fn test(&mut self, term: &'a Term, wanted: bool) -> Result<Cases> {
        self.cases(term)?.tested(self.space, wanted)
    }

    fn cases(&mut self, term: &'a Term) -> Result<Cases> {
        self.capped(term, i64::MAX)
    }

    /// A count above `cap` may be given as `cap`.
    fn capped(&mut self, term: &'a Term, cap: i64) -> Result<Cases> {
        let cases = deeper(|| self.take_apart(term, cap))?;
        few_enough(cases.values.len()).map(|()| cases)
    }

    fn take_apart(&mut self, term: &'a Term, cap: i64) -> Result<Cases> {
        let (space, args) = (self.space, &term.args[..]);
        match term.op {
            _ if !varies(term) => self.run(term, &[], &[]),
            Op::Call(name) if term.is_closed() && cap == i64::MAX => {
                if !self.definitions.contains_key(&name) {
                    let cases = self.cases(&args[0])?;
                    self.definitions.insert(name, cases);
                }
                Ok(self.definitions[&name].clone())
            }
            Op::Call(_) => self.capped(&args[0], cap),
            Op::Not => self.test(&args[0], false),
            Op::And | Op::Or | Op::Implies => {
                let (left, stops) = (
                    self.test(&args[0], term.op != Op::Implies)?,
                    Value::Bool(term.op != Op::And),
                );
                self.split(&left, |this, value| match value == stops {
                    true => Cases::constant(space, Some(stops)),
                    false => this.test(&args[1], true),
                })
            }
            Op::If => {
                let condition = self.test(&args[0], true)?;
                self.split(&condition, |this, value| {
                    this.cases(&args[if value == Value::Bool(true) { 1 } else { 2 }])
                })
            }
            Op::Let(local) if !varies(&args[0]) || is_wide(term) => {
                let values = self.cases(&args[0])?;
                self.split(&values, |this, value| {
                    this.with(local, value, |this| this.capped(&args[1], cap))
                })
            }
            _ if !is_wide(term) => self.run(term, &[], &[]),
            Op::Prime => {
                let (before, mut after) = (self.cases(&args[0])?, Cases::nowhere(space));
                before
                    .iter()
                    .try_for_each(|(value, set)| after.add(value, space.after(set)?))?;
                Ok(after)
            }
            Op::Reachable(set) => Cases::condition(space, self.reachable[&(set as usize)].clone()),
            Op::AnyFired(label) => {
                let mut processors = space.encoding.order.iter().rev();
                Cases::condition(
                    space,
                    processors.try_fold(space.none.clone(), |any, &p| {
                        any.or(&space.fired(p, label)?)
                    })?,
                )
            }
            Op::Unary(op @ (Unary::Moved | Unary::Fired(_))) => {
                let movers = self.cases(&args[0])?;
                self.split(&movers, |_, mover| match (mover, op) {
                    (Value::Processor(p), Unary::Fired(label)) => {
                        Cases::condition(space, space.fired(p, label)?)
                    }
                    (Value::Processor(p), _) => Cases::condition(space, space.moved(p)?),
                    _ => Cases::constant(space, None),
                })
            }
            Op::Unary(Unary::Size) if args[0].unfolded().op == Op::Fold(Fold::Filter) => {
                self.fold(Fold::Count, &args[0].unfolded().args[0], cap)
            }
            Op::Unary(op @ (Unary::Min | Unary::Max))
                if is_image_of_integers(args[0].unfolded()) =>
            {
                self.extreme(op, &args[0].unfolded().args[0])
            }
            Op::Fold(fold @ (Fold::All | Fold::Some | Fold::One | Fold::Count | Fold::Sum)) => {
                self.fold(fold, &args[0], cap)
            }
            Op::Fold(Fold::Image) => self.image(&args[0]),
            Op::Unary(_)
            | Op::Binary(_)
            | Op::Read(_)
            | Op::Input(_)
            | Op::Tuple
            | Op::Sequence
            | Op::Set => self.operator(term),
            _ if !term.uses.any(Uses::STEP | Uses::SEARCH) => self.run(term, &[], &[]),
            _ => Err(Stop::Beyond(format!(
                "diagrams do not follow a step or `reachable` within `{}`",
                self.machine.protocol.sources.quote(term.span)
            ))),
        }
    }

    fn with<T>(&mut self, local: Local, value: Value, body: impl FnOnce(&mut Self) -> T) -> T {
        self.bound.push((local, value));
        let made = body(self);
        self.bound.pop();
        made
    }

    /// What follows from each value of some cases, where they have it.
    fn split(
        &mut self,
        cases: &Cases,
        mut then: impl FnMut(&mut Self, Value) -> Result<Cases>,
    ) -> Result<Cases> {
        let mut joined = Cases {
            faulty: cases.faulty.clone(),
            ..Cases::nowhere(self.space)
        };
        for (&value, set) in &cases.values {
            joined.extend(&then(self, value)?, set)?;
        }
        Ok(joined)
    }

    /// An operator that evaluates all its operands: the machine runs it on each value of the wide ones.
    fn operator(&mut self, term: &'a Term) -> Result<Cases> {
        let holes: Vec<usize> = (0..term.args.len())
            .filter(|&place| is_wide(&term.args[place]))
            .collect();
        // A comparison with a constant tells no larger counts apart.
        let mut cap = i64::MAX;
        if let (Op::Binary(Binary::Compare(_)), Some(other)) =
            (term.op, term.args.iter().find(|arg| !varies(arg)))
            && let Some(Value::Int(bound)) = self.cases(other)?.values.into_keys().next()
        {
            cap = bound.saturating_add(1).max(0);
        }
        let operands: Vec<Cases> = holes
            .iter()
            .map(|&place| self.capped(&term.args[place], cap))
            .collect::<Result<_>>()?;
        self.fill(term, &holes, &operands, &[])
    }

    fn fill(
        &mut self,
        term: &'a Term,
        holes: &[usize],
        operands: &[Cases],
        values: &[Value],
    ) -> Result<Cases> {
        let Some(operand) = operands.get(values.len()) else {
            return self.run(term, holes, values);
        };
        self.split(operand, |this, value| {
            deeper(|| this.fill(term, holes, operands, &[values, &[value]].concat()))
        })
    }

    /// Runs a term on the machine, with values in place of some of its operands.
    fn run(&mut self, term: &'a Term, holes: &[usize], values: &[Value]) -> Result<Cases> {
        let compiled = self.compile(term, holes);
        let (code, space) = (compiled.0, self.space);
        let value = |local: &Local| {
            self.bound
                .iter()
                .rfind(|bound| bound.0 == *local)
                .map(|bound| bound.1)
        };
        let arguments: Vec<Value> = values
            .iter()
            .copied()
            .chain(compiled.1.iter().filter_map(value))
            .collect();
        let reads = |(place, arg): (usize, &Term)| !holes.contains(&place) && varies(arg);
        if !term.op.uses().any(Uses::STATE) && !term.args.iter().enumerate().any(reads) {
            return Cases::constant(space, self.evaluate(code, &arguments)?);
        }
        let key = (code.start, arguments);
        if let Some(known) = self.runs.get(&key) {
            return Ok(known.clone());
        }
        let tree = Tree::grow(space, self.machine, &[], |machine, cells| {
            let value = unless_faulty(machine.evaluate(code, &key.1, &EvalContext::of(cells)))?;
            Ok(value.map(|value| lasting(machine, &mut self.compounds, value)))
        })?;
        few_enough(tree.leaves().count())?;
        let mut cases = Cases::nowhere(space);
        for &value in tree.leaves() {
            cases.add(value, tree.such_that(space, |&leaf| leaf == value)?)?;
        }
        self.runs.insert(key, cases.clone());
        Ok(cases)
    }

    fn compile(&mut self, term: &'a Term, holes: &[usize]) -> Compiled {
        let compile = || {
            let (mut args, mut parameters) = (term.args.clone(), Vec::new());
            for &place in holes {
                let (local, term) = hole(place, args[place].ty.clone(), args[place].span);
                args[place] = term;
                parameters.push(local);
            }
            let term = Term::new(term.op, args, term.ty.clone(), term.span);
            let names: Vec<Local> = self
                .bound
                .iter()
                .map(|bound| bound.0)
                .filter(|&local| term.mentions(local))
                .collect();
            parameters.extend(&names);
            Rc::new((self.machine.compile(&term, &parameters), names))
        };
        self.code
            .entry((term, holes.to_vec()))
            .or_insert_with(compile)
            .clone()
    }

    /// The value of code that reads no variable.
    fn evaluate(&mut self, code: Code, arguments: &[Value]) -> Result<Option<Value>> {
        let value = unless_faulty(
            self.machine
                .evaluate(code, arguments, &EvalContext::default()),
        )?;
        Ok(value.map(|value| lasting(self.machine, &mut self.compounds, value)))
    }

    /// The terms of a nest in the order in which they are met, each where it is met.
    fn items(&mut self, nest: &'a Term) -> Result<Vec<Cases>> {
        let (Op::Each(_) | Op::When) = nest.op else {
            return Ok(vec![self.cases(nest)?]);
        };
        let head = if nest.op == Op::When {
            self.test(&nest.args[0], true)?
        } else {
            self.cases(&nest.args[0])?
        };
        let mut items = Vec::new();
        for (value, set) in head.iter() {
            let mut inner = Vec::new();
            match (nest.op, value) {
                (Op::When, Some(Value::Bool(false))) => {}
                (Op::When, Some(_)) => inner = deeper(|| self.items(&nest.args[1]))?,
                (Op::Each(local), Some(value)) if value.is_set() => {
                    let members = unless_faulty(self.machine.members(value))?.unwrap_or_default();
                    few_enough(members.len())?;
                    for member in members {
                        inner.extend(
                            self.with(local, member, |this| deeper(|| this.items(&nest.args[1])))?,
                        );
                    }
                }
                _ => inner.push(Cases::constant(self.space, None)?),
            }
            for item in inner {
                let mut met = Cases::nowhere(self.space);
                met.extend(&item, set)?;
                items.push(met);
            }
            few_enough(items.len())?;
        }
        Ok(items)
    }

    /// Folds items into a total, except where the total is `last` already.
    fn accumulate(
        &mut self,
        items: &[Cases],
        (first, last): (Value, Option<Value>),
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
                    sums.add(
                        value.map_or(Ok(None), |value| add(this, total, value))?,
                        set.clone(),
                    )?;
                }
                Ok(sums)
            })?;
            few_enough(totals.values.len())?;
        }
        Ok(totals)
    }

    fn fold(&mut self, fold: Fold, nest: &'a Term, cap: i64) -> Result<Cases> {
        let (space, mut items) = (self.space, self.items(nest)?);
        if fold != Fold::Sum {
            items = items
                .iter()
                .map(|item| item.tested(space, true))
                .collect::<Result<_>>()?;
        }
        // Only a fault can tell the order, and a sum of small numbers cannot overflow.
        let is_tame = |value: Option<Value>| match value {
            Some(Value::Int(number)) => i32::try_from(number).is_ok(),
            _ => matches!(value, Some(Value::Bool(_))),
        };
        if items
            .iter()
            .all(|item| item.iter().all(|(value, _)| is_tame(value)))
        {
            sort_upwards(&mut items);
        }
        let count = |cap: i64| {
            move |_: &mut Self, total: Value, item: Value| {
                let Value::Int(total) = total else {
                    return Ok(None);
                };
                Ok(Some(Value::Int(
                    cap.min(total + i64::from(item == Value::Bool(true))),
                )))
            }
        };
        match fold {
            Fold::All | Fold::Some => {
                let ends = (
                    Value::Bool(fold == Fold::All),
                    Some(Value::Bool(fold == Fold::Some)),
                );
                self.accumulate(&items, ends, |_, _, item| Ok(Some(item)))
            }
            Fold::One => {
                let counts =
                    self.accumulate(&items, (Value::Int(0), Some(Value::Int(2))), count(2))?;
                counts.map(space, |count| Some(Value::Bool(count == Value::Int(1))))
            }
            Fold::Count => self.accumulate(&items, (Value::Int(0), None), count(cap)),
            _ => {
                let add = self.binary(Binary::Add, nest.span, |item| item);
                self.accumulate(&items, (Value::Int(0), None), |this, total, item| {
                    this.evaluate(add, &[total, item])
                })
            }
        }
    }

    /// The least or the greatest of some integers. `⊥` stands for none so far.
    fn extreme(&mut self, op: Unary, nest: &'a Term) -> Result<Cases> {
        let mut items = self.items(nest)?;
        sort_upwards(&mut items);
        let best = self.binary(
            if op == Unary::Min {
                Binary::Least
            } else {
                Binary::Greatest
            },
            nest.span,
            |item| item,
        );
        let totals = self.accumulate(&items, (Value::Bottom, None), |this, total, item| {
            this.evaluate(
                best,
                &[if total == Value::Bottom { item } else { total }, item],
            )
        })?;
        totals.map(self.space, |total| {
            (total != Value::Bottom).then_some(total)
        })
    }

    fn image(&mut self, nest: &'a Term) -> Result<Cases> {
        let mut items = self.items(nest)?;
        sort_upwards(&mut items);
        let insert = self.binary(Binary::Union, nest.span, |item| {
            Term::new(Op::Set, vec![item], Type::ANY, nest.span)
        });
        let empty = lasting(
            self.machine,
            &mut self.compounds,
            Value::Set(Default::default()),
        );
        self.accumulate(&items, (empty, None), |this, total, item| {
            this.evaluate(insert, &[total, item])
        })
    }

    /// Code for an operator, of a total and of what `wrap` makes of an item.
    fn binary(&mut self, op: Binary, span: Span, wrap: impl FnOnce(Term) -> Term) -> Code {
        let [total, item] = [0, 1].map(|place| hole(place, Type::ANY, span));
        let term = Term::new(Op::Binary(op), vec![total.1, wrap(item.1)], Type::ANY, span);
        self.machine.compile(&term, &[total.0, item.0])
    }
}

fn is_image_of_integers(term: &Term) -> bool {
    term.op == Op::Fold(Fold::Image) && term.ty.member().base == Base::Int
}

/// A diagram grows most cheaply at its top.
fn sort_upwards(items: &mut [Cases]) {
    items.sort_by_cached_key(|item| std::cmp::Reverse(item.iter().map(|(_, set)| set.top()).min()));
}

fn few_enough(count: usize) -> Result<()> {
    match count as u64 <= limits::DIAGRAM_VALUES {
        true => Ok(()),
        false => Err(Stop::Beyond(format!(
            "the values of a term exceed the limit of {}",
            grouped(limits::DIAGRAM_VALUES)
        ))),
    }
}
