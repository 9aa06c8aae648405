//! Test cases that pin the output of a command.

mod file;
mod snapshot;

pub use self::file::{Case, read_cases};
pub use self::snapshot::Snapshot;
