//! `attractor lsp`

use super::status::Status;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::lsp::{self, ServerExit};

#[derive(clap::Args)]
#[command(after_help = "Example:
  attractor lsp

An editor starts this command, and talks to it over standard input and output.")]
pub struct LspArgs {
    /// Changes nothing: some editors pass it to every server
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(_: LspArgs) -> Result<Status> {
    match lsp::serve() {
        Ok(ServerExit::Orderly) => Ok(Status::Done),
        Ok(ServerExit::Abrupt) => Ok(Status::Fails),
        Err(cause) => {
            let error = Diagnostic::error(format!("cannot talk to the editor: {cause}"));
            Err(error
                .help("`attractor lsp` is for an editor to start; `attractor lint` checks a file")
                .into())
        }
    }
}
