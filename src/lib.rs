//! Run and check self-stabilizing guarded-command protocols.

mod api;
mod bytecode;
mod campaign;
mod cli;
mod control;
mod diagnostic;
mod files;
#[cfg(any(fuzzing, test))]
pub mod fuzz;
mod library;
mod limits;
mod lsp;
mod machine;
mod memory;
mod model;
mod network;
mod report;
mod rng;
mod shard;
mod simulate;
mod study;
mod syntax;
mod text;
mod trace;
mod typing;
mod verify;
mod workbench;

pub use api::{Run, Trace};
#[doc(hidden)]
pub use cli::main;
pub use diagnostic::Error;
pub use network::Network;
pub use typing::Protocol;
