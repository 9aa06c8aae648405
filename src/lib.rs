//! Run and check self-stabilizing guarded-command protocols.

mod api;
mod base;
mod check;
mod cli;
#[cfg(any(fuzzing, test))]
pub mod fuzz;
mod library;
mod lsp;
mod network;
mod report;
mod simulate;
mod study;
mod syntax;
mod system;
mod trace;
mod typing;
mod vm;

pub use api::{Run, Trace};
pub use base::diagnostic::Error;
#[doc(hidden)]
pub use cli::main;
pub use network::Network;
pub use typing::Protocol;
