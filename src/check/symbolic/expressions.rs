//! Evaluates expressions on decision diagrams.
//!
//! The VM computes every value. Only what makes an expression read the whole network is taken apart
//! here: connectives, binders and folds, in the VM's order and with its early stops.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Result;
use super::cases::Cases;
use super::moves::unless_error;
use super::set::Set;
use super::space::SymbolicSpace;
use super::tree::DecisionTree;
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::base::text::grouped;
use crate::check::Stop;
use crate::ir::ReachableId;
use crate::ir::{
    Base, Binary, Comprehension, Connective, ConstantEvaluator, Expr, ExprKind, Fold, LabelId,
    Local, Unary, Uses,
};
use crate::syntax::deeper;
use crate::system::{Code, EvalContext, Value, Vm};

/// A cap on counts that tells all of them apart.
const NO_CAP: i64 = i64::MAX;

/// The code of an expression from which some operands are cut out.
struct Compiled {
    code: Code,
    /// The bound names whose values the code takes, after those of its holes.
    names: Vec<Local>,
    reads_state: bool,
}

/// Expressions are known by their addresses, so all must outlive this.
pub struct Evaluator<'a> {
    pub(super) space: &'a SymbolicSpace,
    pub vm: &'a mut Vm,
    /// The protocol's reachable sets, as far as they are known.
    pub reachable: BTreeMap<ReachableId, Set>,
    bound: Vec<(Local, Value)>,
    /// By the address of the expression, and the number of its holes.
    code: FxHashMap<(*const Expr, usize), Rc<Compiled>>,
    /// The results of code that reads variables, by its first instruction and its arguments.
    runs: FxHashMap<(u32, Vec<Value>), Cases>,
    /// The values of closed macros, by the spans of their names.
    definitions: FxHashMap<Span, Cases>,
    compounds: Interner,
}

/// Keeps one lasting copy of each compound value, so that equal values are equal keys.
#[derive(Default)]
struct Interner {
    by_spelling: FxHashMap<Vec<Value>, Value>,
}

impl Interner {
    /// The lasting copy of the result of the VM's last evaluation.
    fn intern(&mut self, vm: &mut Vm, value: Value) -> Value {
        if value.is_scalar() {
            return value;
        }
        *self
            .by_spelling
            .entry(vm.spelled(value))
            .or_insert_with(|| {
                vm.keep();
                value
            })
    }
}

fn varies(expr: &Expr) -> bool {
    expr.uses.any(Uses::STATE | Uses::STEP)
}

/// Whether an expression is better taken apart than run whole, or must be. Running it whole branches
/// on every variable that it reads, which is too many for a loop over a constant set such as `V`.
fn is_wide(expr: &Expr) -> bool {
    expr.uses.any(Uses::STEP | Uses::SEARCH)
        || expr.contains(|part| part.comprehension().is_some_and(varies_over_constant_set))
}

/// Whether some loop has a constant set, and something within it that varies.
fn varies_over_constant_set(over: &Comprehension) -> bool {
    let mut varies_within = varies(&over.body);
    for generator in over.generators.iter().rev() {
        if varies(generator.expr()) {
            varies_within = true;
        } else if varies_within && generator.as_binder().is_some() {
            return true;
        }
    }
    false
}

/// A value that is left alone here, as after an error, is met again by the general case of a loop,
/// which reports it.
impl ConstantEvaluator for Evaluator<'_> {
    type Value = Value;

    fn members(&mut self, set: &Expr) -> Option<Vec<Value>> {
        let set = self.constant(set)?;
        if self.vm.count(set)? > limits::DIAGRAM_VALUES {
            return None;
        }
        self.vm.members(set).ok()
    }

    fn truth(&mut self, condition: &Expr) -> Option<bool> {
        match self.constant(condition)? {
            Value::Bool(truth) => Some(truth),
            _ => None,
        }
    }

    fn bindings(&mut self) -> &mut Vec<(Local, Value)> {
        &mut self.bound
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(space: &'a SymbolicSpace, vm: &'a mut Vm) -> Self {
        Self {
            space,
            vm,
            reachable: BTreeMap::new(),
            bound: Vec::new(),
            code: FxHashMap::default(),
            runs: FxHashMap::default(),
            definitions: FxHashMap::default(),
            compounds: Interner::default(),
        }
    }

    /// Where a condition holds, and where it is an error. Its reachable sets must be known.
    pub fn condition(
        &mut self,
        condition: &'a Expr,
        bound: &[(Local, Value)],
    ) -> Result<(Set, Set)> {
        self.bound = bound.to_vec();
        let cases = self.test(condition, true)?;
        Ok((cases.holds(self.space), cases.errors))
    }

    /// Whether a condition is `wanted`. A value that is no truth value is an error.
    pub(super) fn test(&mut self, condition: &'a Expr, wanted: bool) -> Result<Cases> {
        self.cases(condition)?.tested(self.space, wanted)
    }

    /// Each value of an expression, with the set on which it has that value.
    pub(super) fn cases(&mut self, expr: &'a Expr) -> Result<Cases> {
        self.capped(expr, NO_CAP)
    }

    /// Like [`Self::cases`], but a count above `cap` may be given as `cap`.
    fn capped(&mut self, expr: &'a Expr, cap: i64) -> Result<Cases> {
        let cases = deeper(|| self.by_structure(expr, cap))?;
        few_enough(cases.values.len())?;
        Ok(cases)
    }

    /// Takes apart the connectives and the macros of any expression that varies, and more of a wide one.
    fn by_structure(&mut self, expr: &'a Expr, cap: i64) -> Result<Cases> {
        match &expr.kind {
            _ if !varies(expr) => self.run_whole(expr),
            ExprKind::Call { definition, body } if expr.is_closed() && cap == NO_CAP => {
                if !self.definitions.contains_key(definition) {
                    let cases = self.cases(body)?;
                    self.definitions.insert(*definition, cases);
                }
                Ok(self.definitions[definition].clone())
            }
            ExprKind::Call { body, .. } => self.capped(body, cap),
            ExprKind::Not(operand) => self.test(operand, false),
            ExprKind::Logical { op, left, right } => self.connective(*op, left, right),
            ExprKind::If {
                condition,
                then,
                otherwise,
            } => {
                let condition = self.test(condition, true)?;
                self.split(&condition, |this, truth| {
                    this.cases(if truth == Value::Bool(true) {
                        then
                    } else {
                        otherwise
                    })
                })
            }
            ExprKind::Let { name, value, body } if !varies(value) || is_wide(expr) => {
                let values = self.cases(value)?;
                self.split(&values, |this, value| {
                    this.with(*name, value, |this| this.capped(body, cap))
                })
            }
            _ if is_wide(expr) => self.wide(expr, cap),
            _ => self.run_whole(expr),
        }
    }

    /// Takes apart an expression that [`is_wide`].
    fn wide(&mut self, expr: &'a Expr, cap: i64) -> Result<Cases> {
        if let Some((kind, over)) = expr.as_aggregate() {
            return self.aggregate(kind, over, cap);
        }
        match &expr.kind {
            ExprKind::Prime(operand) => self.after_step(operand),
            ExprKind::Reachable(set) => Cases::condition(self.space, self.reachable[set].clone()),
            ExprKind::AnyFired(label) => self.any_fired(*label),
            ExprKind::Unary {
                op: Unary::Moved,
                operand,
            } => self.moved(operand, None),
            ExprKind::Unary {
                op: Unary::Fired(label),
                operand,
            } => self.moved(operand, Some(*label)),
            ExprKind::Unary {
                op: op @ (Unary::Min | Unary::Max),
                operand,
            } if let Some(over) = operand.unfolded().as_fold(Fold::Image)
                && over.body.ty.base == Base::Int =>
            {
                let better = if *op == Unary::Min {
                    Binary::Least
                } else {
                    Binary::Greatest
                };
                self.extremum(better, over)
            }
            ExprKind::Fold {
                kind: Fold::Image,
                over,
            } => self.image(over),
            ExprKind::Unary { .. }
            | ExprKind::Binary { .. }
            | ExprKind::Read { .. }
            | ExprKind::Input { .. }
            | ExprKind::List { .. } => self.strict_operation(expr),
            _ if !expr.uses.any(Uses::STEP | Uses::SEARCH) => self.run_whole(expr),
            _ => Err(Stop::Beyond(format!(
                "diagrams do not follow a step or `reachable` within `{}`",
                self.vm.protocol.sources.quote(expr.span)
            ))),
        }
    }

    /// The right operand counts, and can be an error, only where the left one does not decide.
    fn connective(&mut self, op: Connective, left: &'a Expr, right: &'a Expr) -> Result<Cases> {
        // `A ⇒ B` is `¬A ∨ B`.
        let left = self.test(left, op != Connective::Implies)?;
        let decided = Value::Bool(op.decided_result());
        self.split(&left, |this, truth| {
            if truth == decided {
                Cases::constant(this.space, Some(decided))
            } else {
                this.test(right, true)
            }
        })
    }

    fn after_step(&mut self, expr: &'a Expr) -> Result<Cases> {
        let mut after = Cases::nowhere(self.space);
        for (value, set) in self.cases(expr)?.iter() {
            after.add(value, self.space.after(set)?)?;
        }
        Ok(after)
    }

    fn any_fired(&mut self, label: LabelId) -> Result<Cases> {
        let space = self.space;
        let mut any = space.none.clone();
        // From the bottom of the diagram up, where it grows most cheaply.
        for &p in space.encoding.order.iter().rev() {
            any = any.or(&space.fired(p, label)?)?;
        }
        Cases::condition(space, any)
    }

    /// Whether a processor made a move, of this label if there is one.
    fn moved(&mut self, processor: &'a Expr, label: Option<LabelId>) -> Result<Cases> {
        let space = self.space;
        let movers = self.cases(processor)?;
        self.split(&movers, |_, mover| match (mover, label) {
            (Value::Processor(p), Some(label)) => Cases::condition(space, space.fired(p, label)?),
            (Value::Processor(p), None) => Cases::condition(space, space.moved(p)?),
            _ => Cases::constant(space, None),
        })
    }

    /// A case split: what `then` makes of each value of `cases`, on the set where they have it.
    pub(super) fn split(
        &mut self,
        cases: &Cases,
        mut then: impl FnMut(&mut Self, Value) -> Result<Cases>,
    ) -> Result<Cases> {
        let mut joined = Cases {
            errors: cases.errors.clone(),
            ..Cases::nowhere(self.space)
        };
        for (&value, set) in &cases.values {
            joined.extend(&then(self, value)?, set)?;
        }
        Ok(joined)
    }

    /// An operation that evaluates all its operands. The wide ones are cut out, and the VM runs the
    /// rest on each combination of their values.
    fn strict_operation(&mut self, expr: &'a Expr) -> Result<Cases> {
        let wide: Vec<&Expr> = expr
            .children()
            .into_iter()
            .filter(|operand| is_wide(operand))
            .collect();
        let cap = self.cap_of_operands(expr)?;
        let operands: Vec<Cases> = wide
            .iter()
            .map(|operand| self.capped(operand, cap))
            .collect::<Result<_>>()?;
        let compiled = self.compile(expr, &wide);
        self.fill_holes(&compiled, &operands, &[])
    }

    /// A comparison with a constant tells no larger counts apart.
    fn cap_of_operands(&mut self, expr: &'a Expr) -> Result<i64> {
        if let ExprKind::Binary {
            op: Binary::Compare(_),
            left,
            right,
        } = &expr.kind
            && let Some(constant) = [left, right].into_iter().find(|side| !varies(side))
            && let Some(Value::Int(bound)) = self.cases(constant)?.values.into_keys().next()
        {
            return Ok(bound.saturating_add(1).max(0));
        }
        Ok(NO_CAP)
    }

    /// Runs code whose first holes have the values `filled`, for every value of the other `operands`.
    fn fill_holes(
        &mut self,
        compiled: &Compiled,
        operands: &[Cases],
        filled: &[Value],
    ) -> Result<Cases> {
        let Some(operand) = operands.get(filled.len()) else {
            return self.run(compiled, filled);
        };
        self.split(operand, |this, value| {
            deeper(|| this.fill_holes(compiled, operands, &[filled, &[value]].concat()))
        })
    }

    fn run_whole(&mut self, expr: &'a Expr) -> Result<Cases> {
        let compiled = self.compile(expr, &[]);
        self.run(&compiled, &[])
    }

    /// Runs code on the VM, and branches on each variable that it reads.
    fn run(&mut self, compiled: &Compiled, holes: &[Value]) -> Result<Cases> {
        let space = self.space;
        let code = compiled.code;
        let arguments = self.arguments(compiled, holes);
        if !compiled.reads_state {
            return Cases::constant(space, self.evaluate(code, &arguments)?);
        }
        let key = (code.start, arguments);
        if let Some(known) = self.runs.get(&key) {
            return Ok(known.clone());
        }
        let (_, arguments) = &key;
        let tree = DecisionTree::grow(space, self.vm, &[], |vm, cells| {
            let value = unless_error(vm.evaluate(code, arguments, &EvalContext::of(cells)))?;
            Ok(value.map(|value| self.compounds.intern(vm, value)))
        })?;
        few_enough(tree.leaves().count())?;
        let mut cases = Cases::nowhere(space);
        for &value in tree.leaves() {
            cases.add(value, tree.such_that(space, |&leaf| leaf == value)?)?;
        }
        self.runs.insert(key, cases.clone());
        Ok(cases)
    }

    /// The values of the holes, and then those of the bound names that the code uses.
    fn arguments(&self, compiled: &Compiled, holes: &[Value]) -> Vec<Value> {
        let mut arguments = holes.to_vec();
        for name in &compiled.names {
            if let Some(&(_, value)) = self.bound.iter().rfind(|(bound, _)| bound == name) {
                arguments.push(value);
            }
        }
        arguments
    }

    /// The code of an expression with holes for the operands `cut_out`, which is compiled once.
    fn compile(&mut self, expr: &Expr, cut_out: &[&Expr]) -> Rc<Compiled> {
        let compile = || {
            let is_cut_out = |part| cut_out.iter().any(|&operand| std::ptr::eq(operand, part));
            let rest = expr.cut(|part| is_cut_out(part).then_some(())).rest;
            let bound = self.bound.iter().map(|&(name, _)| name);
            let names: Vec<Local> = bound.filter(|&name| rest.mentions(name)).collect();
            Rc::new(Compiled {
                code: self.vm.compile(&rest, &names),
                names,
                reads_state: varies(&rest),
            })
        };
        self.code
            .entry((expr, cut_out.len()))
            .or_insert_with(compile)
            .clone()
    }

    /// The value of an expression that reads no variable, unless its evaluation fails.
    fn constant(&mut self, expr: &Expr) -> Option<Value> {
        let compiled = self.compile(expr, &[]);
        let arguments = self.arguments(&compiled, &[]);
        self.evaluate(compiled.code, &arguments).ok()?
    }

    /// The value of code that reads no variable, or `None` for an error of evaluation.
    pub(super) fn evaluate(&mut self, code: Code, arguments: &[Value]) -> Result<Option<Value>> {
        let value = unless_error(self.vm.evaluate(code, arguments, &EvalContext::default()))?;
        Ok(value.map(|value| self.intern(value)))
    }

    pub(super) fn intern(&mut self, value: Value) -> Value {
        self.compounds.intern(self.vm, value)
    }
}

/// Stops the engine where an expression has more values, or a fold more items, than the limit.
pub(super) fn few_enough(count: usize) -> Result<()> {
    if count as u64 <= limits::DIAGRAM_VALUES {
        return Ok(());
    }
    let limit = grouped(limits::DIAGRAM_VALUES);
    Err(Stop::Beyond(format!(
        "the values of a term exceed the limit of {limit}"
    )))
}
