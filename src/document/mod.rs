//! Resolves `extends`: from the syntax trees of a chain of files to one [`Document`].

mod chain;
mod extension;
pub mod given_names;
mod layers;
mod merged;

pub use self::chain::{Opener, Text};
pub use self::extension::builds_on_inherited;
pub use self::merged::Document;
