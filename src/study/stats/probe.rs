//! The truth of one condition of a claim, as a computation goes on.

use crate::base::diagnostic::Result;
use crate::ir::{Expr, LabelId, Local, Type, Uses};
use crate::simulate::{Computation, Tracked};
use crate::system::{Code, EvalContext, EvalError, State, Value};

/// The last step, and the configuration before it.
#[derive(Default)]
pub struct Past {
    pub cells: Vec<Value>,
    pub reachable: u64,
    /// The processor and the label of each move. There is none at the start.
    pub moves: Vec<(u32, LabelId)>,
}

/// Evaluates one condition of a claim after each step, incrementally where it is closed.
pub struct Probe {
    method: Method,
    /// Whether all instances of the claim give the condition the same value.
    is_shared: bool,
    /// The shared value since the last step, once it has been asked for.
    known: Option<bool>,
}

enum Method {
    /// A closed condition on configurations, which the computation keeps up to date.
    Tracked(Tracked),
    /// A condition on configurations that uses the names of the claim.
    State(Code),
    Step(StepCondition),
}

/// A condition on steps, whose costly parts are kept up to date by the computation.
struct StepCondition {
    whole: Code,
    /// The condition with a hole in place of each part.
    rest: Code,
    parts: Vec<TrackedPart>,
    /// The values for the holes. A part that is an error is left out, and `whole` then decides.
    values: Vec<Value>,
}

/// A part of a condition on steps that speaks of one configuration.
struct TrackedPart {
    tracked: Tracked,
    is_primed: bool,
    /// The value in the present configuration, or `None` for an error.
    last: Option<Value>,
}

impl Probe {
    /// A condition on the last step if `of_step`, and otherwise on the present configuration.
    pub fn new(
        computation: &mut Computation,
        condition: &Expr,
        binders: &[Local],
        of_step: bool,
    ) -> Result<Self> {
        computation.prepare(condition)?;
        let method = if of_step {
            Method::Step(StepCondition::new(computation, condition, binders)?)
        } else if condition.is_closed() {
            Method::Tracked(computation.track(condition)?)
        } else {
            let (vm, _) = computation.parts();
            Method::State(vm.compile(condition, binders))
        };
        Ok(Self {
            method,
            is_shared: condition.is_closed(),
            known: None,
        })
    }

    /// Takes note of a new configuration. If `compare` gives the arguments of any instance, says
    /// whether a shared value may have changed.
    pub fn renew(
        &mut self,
        computation: &mut Computation,
        past: &Past,
        compare: Option<&[Value]>,
    ) -> bool {
        if let Method::Step(condition) = &mut self.method {
            condition.advance(computation);
        }
        let before = self.known.take();
        match compare {
            Some(arguments) if self.is_shared => {
                let now = self.holds(computation, past, arguments).ok();
                now.is_none() || now != before
            }
            _ => false,
        }
    }

    /// The truth of the condition for the instance of the claim with these arguments.
    pub fn holds(
        &mut self,
        computation: &mut Computation,
        past: &Past,
        arguments: &[Value],
    ) -> Result<bool, EvalError> {
        if let Some(known) = self.known {
            return Ok(known);
        }
        let reachable = computation.state().reachable;
        let (vm, cells) = computation.parts();
        let now = State { cells, reachable };
        let truth = match &self.method {
            Method::Tracked(tracked) => computation.holds(*tracked)?,
            Method::State(code) => vm.holds(*code, arguments, &EvalContext::at(now))?,
            Method::Step(condition) => {
                let before = State {
                    cells: &past.cells,
                    reachable: past.reachable,
                };
                let step = EvalContext {
                    before,
                    after: now,
                    moves: &past.moves,
                };
                if condition.has_all_parts() {
                    vm.holds(condition.rest, &condition.values, &step)?
                } else {
                    vm.holds(condition.whole, arguments, &step)?
                }
            }
        };
        if self.is_shared {
            self.known = Some(truth);
        }
        Ok(truth)
    }
}

impl StepCondition {
    /// Only a closed condition is cut, since the code of the rest takes no other arguments.
    fn new(computation: &mut Computation, condition: &Expr, binders: &[Local]) -> Result<Self> {
        let (vm, _) = computation.parts();
        let whole = vm.compile(condition, binders);
        let mut rest = whole;
        let mut parts = Vec::new();
        if condition.is_closed() {
            let cut = condition.cut(|part| is_worth_tracking(part).then_some(part));
            rest = vm.compile(&cut.rest, &[]);
            for piece in cut.pieces {
                let tracked = computation.track(piece.chosen)?;
                parts.push(TrackedPart {
                    tracked,
                    is_primed: piece.is_primed,
                    last: None,
                });
            }
        }
        Ok(Self {
            whole,
            rest,
            parts,
            values: Vec::new(),
        })
    }

    /// After a step, a primed part has its new value, and any other part the value that it had before.
    fn advance(&mut self, computation: &mut Computation) {
        self.values.clear();
        for part in &mut self.parts {
            let now = computation.value(part.tracked).ok();
            let before = std::mem::replace(&mut part.last, now);
            let value = if part.is_primed { now } else { before };
            if let Some(value) = value {
                self.values.push(value);
            }
        }
    }

    fn has_all_parts(&self) -> bool {
        !self.parts.is_empty() && self.values.len() == self.parts.len()
    }
}

/// Whether an expression is a number or a truth value of one configuration, with a fold in it.
fn is_worth_tracking(expr: &Expr) -> bool {
    expr.is_closed()
        && expr.uses.any(Uses::STATE)
        && !expr.uses.any(Uses::STEP)
        && (expr.ty == Type::INT || expr.ty == Type::BOOL)
        && expr.contains(Expr::is_fold)
}
