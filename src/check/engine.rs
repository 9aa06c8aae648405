//! What makes an engine.

use super::driver::Driver;
use super::result::CheckResult;
use super::session::Unevaluated;
use crate::system::Vm;

pub trait Engine {
    /// Builds the engine's form of the system, opens a [`Session`](super::session::Session) on it, and gives that
    /// to [`Driver::run`]. The session is lent and not returned, so that it can borrow from what was built.
    ///
    /// Every action must have been searched for errors by then, in every configuration.
    fn open(&self, vm: &mut Vm, driver: &Driver<'_>) -> Result<CheckResult, Unevaluated>;

    /// Answers the driver's request as far as this engine can.
    fn answer(&self, vm: &mut Vm, driver: &Driver<'_>) -> CheckResult {
        self.open(vm, driver)
            .unwrap_or_else(|failure| driver.unopened(failure))
    }
}
