//! How a halt ends the jobs of a campaign.

use crate::base::control::Control;
use crate::base::diagnostic::{Cause, Diagnostic, Error, Result};

/// The error of a job that a halt has cut short.
pub fn interrupted() -> Error {
    Error::from(Diagnostic::error("the campaign was interrupted")).because(Cause::Limit)
}

/// Fails if the work has been halted.
pub fn go_on(control: &Control) -> Result<()> {
    control.go_on().map_err(|_| interrupted())
}
