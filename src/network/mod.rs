//! Networks: rooted graphs with frozen local orders, from families and from files.

mod adjacency;
mod attributes;
mod census;
mod components;
mod diameter;
mod families;
#[cfg(any(fuzzing, test))]
pub(crate) mod fuzz;
mod graph;
mod identifiers;
mod load;
mod lookup;
mod names;
mod random;
mod read;
mod relabel;
mod root;
mod saved;
mod scale;
mod shape;
mod size_limits;
mod spec;
#[cfg(test)]
mod tests;
mod write;

pub use self::graph::Network;
pub(crate) use self::load::{Disconnected, Loader};
pub(crate) use self::read::Format;
pub(crate) use self::scale::Scale;
