//! The exit status.

use crate::base::diagnostic::Cause;
use crate::study::Conclusion;

/// How a command ended, as its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    Fails = 1,
    Refused = 2,
    Undecided = 3,
}

impl From<Conclusion> for Status {
    fn from(conclusion: Conclusion) -> Self {
        match conclusion {
            Conclusion::Passes => Self::Done,
            Conclusion::Fails => Self::Fails,
            Conclusion::Undecided => Self::Undecided,
        }
    }
}

impl From<Cause> for Status {
    fn from(cause: Cause) -> Self {
        match cause {
            Cause::EvalError => Self::Fails,
            Cause::Input => Self::Refused,
            Cause::Limit => Self::Undecided,
        }
    }
}
