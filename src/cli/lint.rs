//! `attractor lint`

use std::path::PathBuf;

use super::status::Status;
use super::terminal::{self, Output};
use crate::base::diagnostic::{Error, Result};
use crate::base::text::{counted, printable};
use crate::ir::Protocol;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  attractor lint mine.gc")]
pub struct LintArgs {
    /// Protocol files, or the names of shipped protocols
    #[arg(value_name = "PROTOCOL", required = true)]
    protocols: Vec<PathBuf>,
}

/// Loads each protocol, and reports its errors and warnings. Warnings alone do not change the status.
pub fn run(args: LintArgs, out: &mut Output) -> Result<Status> {
    let mut status = Status::Done;
    for path in &args.protocols {
        match Protocol::load(path) {
            Ok(protocol) => {
                let found = match protocol.warnings.len() {
                    0 => "no problems".to_owned(),
                    warnings => {
                        terminal::report(&Error::new(&protocol.sources, protocol.warnings.clone()));
                        counted(warnings, "warning")
                    }
                };
                out.line(format_args!(
                    "{}: {found}",
                    printable(&path.to_string_lossy())
                ));
                out.flush();
            }
            Err(error) => {
                terminal::report(&error);
                status = Status::Refused;
            }
        }
    }
    Ok(status)
}
