//! Partial evaluation of comprehensions: loops over constant sets are unrolled, and constant
//! conditions are folded away.
//!
//! Members are bound in an environment, and not substituted into a copy of the body. All instances
//! therefore share one expression, and with it the code and the tables that are made for it.

use super::expr::{Expr, Generator};
use super::ids::Local;
use super::uses::Uses;
use crate::syntax::deeper;

/// Evaluates expressions that read no variable, under a stack of bound names.
pub trait ConstantEvaluator {
    type Value;

    /// The members of a set in the order of their visit. `None` leaves the loop as it is, as for
    /// an error of evaluation or a set that is too large.
    fn members(&mut self, set: &Expr) -> Option<Vec<Self::Value>>;

    /// The value of a condition. `None` leaves the condition as it is.
    fn truth(&mut self, condition: &Expr) -> Option<bool>;

    /// The bound names, with the innermost last.
    fn bindings(&mut self) -> &mut Vec<(Local, Self::Value)>;

    /// Runs `inside` with one more name bound.
    fn with<T>(
        &mut self,
        name: Local,
        value: Self::Value,
        inside: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.bindings().push((name, value));
        let result = inside(self);
        self.bindings().pop();
        result
    }
}

/// Runs the leading `generators` as far as they are constant, and calls `visit` for each binding
/// that they produce, in the order of evaluation. `visit` gets the generators that remain, with the
/// names of the others bound in `evaluator`. Its first error ends the unrolling.
pub fn unroll<'e, C: ConstantEvaluator, E>(
    evaluator: &mut C,
    generators: &'e [Generator],
    visit: &mut impl FnMut(&mut C, &'e [Generator]) -> Result<(), E>,
) -> Result<(), E> {
    let (first, inner) = match generators {
        [first, inner @ ..] if first.expr().uses == Uses::NOTHING => (first, inner),
        _ => return visit(evaluator, generators),
    };
    deeper(|| match first {
        Generator::Each { name, set } => {
            let Some(members) = evaluator.members(set) else {
                return visit(evaluator, generators);
            };
            for member in members {
                evaluator.with(*name, member, |evaluator| unroll(evaluator, inner, visit))?;
            }
            Ok(())
        }
        Generator::When(condition) => match evaluator.truth(condition) {
            Some(true) => unroll(evaluator, inner, visit),
            Some(false) => Ok(()),
            None => visit(evaluator, generators),
        },
    })
}
