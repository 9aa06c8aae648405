//! `attractor completions`

use super::status::Status;
use super::terminal::Output;
use crate::base::diagnostic::Result;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attractor completions bash > ~/.local/share/bash-completion/completions/attractor
  attractor completions zsh > ~/.zfunc/_attractor
  attractor completions fish > ~/.config/fish/completions/attractor.fish")]
pub struct CompletionsArgs {
    /// The shell that will read the script
    shell: clap_complete::Shell,
}

pub fn run(args: CompletionsArgs, command: &mut clap::Command, out: &mut Output) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, command, "attractor", &mut script);
    out.print(String::from_utf8_lossy(&script));
    Ok(Status::Done)
}
