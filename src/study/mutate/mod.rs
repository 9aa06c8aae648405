//! Mutation testing: which clauses of a protocol its claims need.

mod mutants;

pub use self::mutants::{Mutant, mutants};
