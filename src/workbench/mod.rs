//! For those who write variants: comparing protocols, dropping their clauses, stepping by hand, pinning traces.

mod cases;
mod mutants;
mod session;
mod snapshot;
mod twins;

pub use self::cases::{Case, read_cases};
pub use self::mutants::{Mutant, mutants};
pub use self::session::{COMMANDS, Session};
pub use self::snapshot::Snapshot;
pub use self::twins::{Agreement, Difference, Twins};
