//! The library's face: runs and checks from Rust, for tests that pin a trace or assert a verdict.

mod check;
mod run;

pub use self::check::{Check, Verdict, Verdicts};
pub use self::run::{Run, Trace};
