//! Static analyses of the IR that serve more than one client.
//!
//! Each answers from the form of an expression alone, and says "not evident" where it is unsure.

pub(super) mod distance;
mod flow;
mod injectivity;
mod loops;
mod reach;

pub use self::flow::passes_values_on;
pub use self::injectivity::{is_injective, may_tie};
pub use self::loops::{Loop, Turns};
pub use self::reach::ReadSurvey;
