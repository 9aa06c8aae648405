//! Whether two protocols make the same moves, and have the same verdicts.

mod comparison;
mod move_diff;
mod pairs;
mod slot_pairs;

pub use self::comparison::{ComparedCase, MoveComparison, ProtocolComparison};
pub use self::move_diff::{Agreement, Difference, MoveDiff};
pub use self::pairs::{Exclusion, Pairs};
