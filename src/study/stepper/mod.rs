//! A computation in which the user is the daemon: one command a line, and some text in answer.

mod change;
mod commands;
mod dispatch;
mod inspect;
mod session;

pub use self::commands::COMMANDS;
pub use self::session::Stepper;
