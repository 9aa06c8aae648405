//! Test cases that pin the output of a command.

mod file;
mod pinned;
mod runner;
mod search;
mod snapshot;

pub use self::runner::{CaseOutcome, CaseResult, CaseRunner, CaseTotals, FileResult};
pub use self::search::find_case_files;
