//! The truth of one condition of a claim, as a computation goes on.

use crate::base::diagnostic::Result;
use crate::simulate::{Computation, Tracked};
use crate::syntax::deeper;
use crate::system::{Code, EvalContext, EvalError, State, Value};
use crate::typing::{Local, Op, Term, Type, Uses};

/// The last step, and the configuration before it.
#[derive(Default)]
pub struct Past {
    pub cells: Vec<Value>,
    pub reachable: u64,
    /// The processor and the label of each move. There is none at the start.
    pub moves: Vec<(u32, u32)>,
}

pub struct Probe {
    way: Way,
    /// Whether all instances of the claim give it the same value.
    is_shared: bool,
    known: Option<bool>,
}

enum Way {
    Tracked(Tracked),
    State(Code),
    /// `rest` is the term with a parameter in place of each part.
    Step {
        whole: Code,
        rest: Code,
        parts: Vec<Part>,
        values: Vec<Value>,
    },
}

/// A piece of a step's condition that speaks of one configuration, and so need not be evaluated afresh.
struct Part {
    gauge: Tracked,
    is_primed: bool,
    /// `None` where it faults.
    last: Option<Value>,
}

impl Probe {
    /// A condition on the last step if `of_step`, else on the present configuration.
    pub fn new(
        computation: &mut Computation,
        term: &Term,
        binders: &[Local],
        of_step: bool,
    ) -> Result<Self> {
        computation.prepare(term)?;
        let way = if of_step {
            let mut parts = Vec::new();
            let whole = computation.parts().0.compile(term, binders);
            let rest = term
                .is_closed()
                .then(|| without_parts(computation, term, false, &mut parts))
                .transpose()?;
            let parameters: Vec<Local> = (0..parts.len()).map(parameter).collect();
            let rest = rest.map_or(whole, |rest| {
                computation.parts().0.compile(&rest, &parameters)
            });
            Way::Step {
                whole,
                rest,
                parts,
                values: Vec::new(),
            }
        } else if term.is_closed() {
            Way::Tracked(computation.track(term)?)
        } else {
            Way::State(computation.parts().0.compile(term, binders))
        };
        Ok(Self {
            way,
            is_shared: term.is_closed(),
            known: None,
        })
    }

    /// There is a new configuration. With `compare`, says whether a shared value may have changed.
    pub fn renew(
        &mut self,
        computation: &mut Computation,
        past: &Past,
        compare: Option<&[Value]>,
    ) -> bool {
        if let Way::Step { parts, values, .. } = &mut self.way {
            values.clear();
            for part in parts {
                let before = std::mem::replace(&mut part.last, computation.value(part.gauge).ok());
                values.extend(if part.is_primed { part.last } else { before });
            }
        }
        let was = self.known.take();
        compare.filter(|_| self.is_shared).is_some_and(|arguments| {
            let is = self.holds(computation, past, arguments).ok();
            is.is_none() || is != was
        })
    }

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
        let (machine, cells) = computation.parts();
        let now = State { cells, reachable };
        let truth = match &self.way {
            Way::Tracked(gauge) => computation.holds(*gauge)?,
            Way::State(code) => machine.holds(*code, arguments, &EvalContext::at(now))?,
            Way::Step {
                whole,
                rest,
                parts,
                values,
            } => {
                let before = State {
                    cells: &past.cells,
                    reachable: past.reachable,
                };
                let scene = EvalContext {
                    before,
                    after: now,
                    moves: &past.moves,
                };
                match !parts.is_empty() && values.len() == parts.len() {
                    true => machine.holds(*rest, values, &scene)?,
                    false => machine.holds(*whole, arguments, &scene)?,
                }
            }
        };
        self.known = self.is_shared.then_some(truth);
        Ok(truth)
    }
}

/// A name that no text binds.
fn parameter(part: usize) -> Local {
    Local(u32::MAX - part as u32)
}

fn without_parts(
    computation: &mut Computation,
    term: &Term,
    is_primed: bool,
    parts: &mut Vec<Part>,
) -> Result<Term> {
    let is_part = term.is_closed()
        && term.uses.any(Uses::STATE)
        && !term.uses.any(Uses::STEP)
        && [Type::INT, Type::BOOL].contains(&term.ty)
        && !matches!(term.op, Op::Each(_) | Op::When)
        && term
            .find(&mut |inner| matches!(inner.op, Op::Fold(_)))
            .is_some();
    if is_part {
        let mut name = Term::new(
            Op::Local(parameter(parts.len())),
            Vec::new(),
            term.ty.clone(),
            term.span,
        );
        // So that the compiler takes nothing around it for a constant.
        name.uses = Uses::STATE;
        parts.push(Part {
            gauge: computation.track(term)?,
            is_primed,
            last: None,
        });
        return Ok(name);
    }
    let is_primed = is_primed || term.op == Op::Prime;
    let args = term
        .args
        .iter()
        .map(|arg| deeper(|| without_parts(computation, arg, is_primed, parts)));
    Ok(Term::new(
        term.op,
        args.collect::<Result<_>>()?,
        term.ty.clone(),
        term.span,
    ))
}
