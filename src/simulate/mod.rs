//! One computation at a time: starts, daemons, schedules and transient faults.
//!
//! A [`Computation`] is stepped in two phases: moves are *staged*, by a [`Scheduler`] or by hand, and then
//! *committed*. A [`Run`] does that until its end, and can be repeated with another stream of draws.

mod computation;
mod daemon;
mod engine;
mod foresight;
mod gauge;
mod reachable;
mod reachable_search;
mod recorder;
mod run;
mod schedule;
mod sight;
#[cfg(test)]
mod tests;
mod views;

pub use self::computation::{Computation, Tracked};
pub use self::daemon::{Scheduler, Strategy};
pub use self::recorder::Recorder;
#[cfg(any(test, fuzzing))]
pub use self::run::Ending;
pub use self::run::{Observer, Request, Run};
pub use self::schedule::Schedule;
