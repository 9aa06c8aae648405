//! The language server. It keeps only the open texts, and analyses a file afresh for each answer.

mod analysis;
mod completion;
mod diagnostics;
mod formatting;
mod glossary;
mod hover;
mod lines;
mod names;
mod navigation;
mod outline;
mod rename;
mod server;
mod uri;
mod workspace;

pub use self::server::{ServerExit, serve};
