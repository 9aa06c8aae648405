//! Graphviz's DOT, which SASA's topologies are written in too.

mod grammar;
mod links;
mod reader;
pub mod strings;

pub use self::reader::{declared_encoding, read, starts};
