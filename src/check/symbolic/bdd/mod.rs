//! Reduced ordered binary decision diagrams that grow on demand, can be cancelled, and fail cleanly.

mod apply;
mod cache;
mod diagrams;
mod image;
mod inspect;
mod nodes;
#[cfg(test)]
mod tests;
mod types;

pub use self::diagrams::Diagrams;
pub use self::image::{Fate, Renaming, Rules, StageView};
pub use self::types::{BddResult, EMPTY, FULL, Level, NodeId};
