//! Whether two protocols make the same moves.

mod move_diff;

pub use self::move_diff::{Agreement, Difference, MoveDiff};
