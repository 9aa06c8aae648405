//! A protocol as the algorithm box of a paper.

mod boxes;
mod claim;
mod formula;
pub(super) mod letters;
mod statement;

pub use self::boxes::{algorithm, document};
pub use self::letters::lacks_letters;
