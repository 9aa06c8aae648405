//! What is told of each step of a run.

use super::computation::Computation;
use crate::system::EvalError;
use crate::trace::Kind;

/// Is shown every configuration of a run. `()` observes nothing, and costs nothing.
pub trait Observer {
    /// Whether steps may pass unseen, while `Legitimate` and the condition of the end stay as they are.
    const IS_IDLE: bool = false;

    /// Called when a step or some corruptions are staged, and not yet made.
    #[inline(always)]
    fn before(&mut self, _: &mut Computation) -> Result<(), EvalError> {
        Ok(())
    }

    /// Called in each new configuration. The answer is whether the run is to go on.
    #[inline(always)]
    fn after(
        &mut self,
        _: &mut Computation,
        _: Kind,
        _legitimate: Option<bool>,
    ) -> Result<bool, EvalError> {
        Ok(true)
    }

    /// Called in place of [`Self::after`] where a guard or `Legitimate` cannot be evaluated.
    fn broken(&mut self, _: &Computation, _: Kind) {}
}

impl Observer for () {
    const IS_IDLE: bool = true;
}
