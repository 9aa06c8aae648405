//! `attractor fmt`

use std::path::{Path, PathBuf};

use super::status::Status;
use super::terminal::{self, Output};
use crate::base::diagnostic::Result;
use crate::base::text::printable;
use crate::base::{files, limits};
use crate::document::Text;
use crate::library;
use crate::syntax::format::{Signs, Spelling, format};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attractor fmt --unicode mine.gc
  attractor fmt --check *.gc
  attractor show tc | attractor fmt --ascii -")]
pub struct FmtArgs {
    /// Protocol files to rewrite; `-` formats standard input to standard output
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Write the signs as papers print them: `and` becomes `∧`
    #[arg(long, conflicts_with = "ascii")]
    unicode: bool,
    /// Write the signs in ASCII: `∧` becomes `and`
    #[arg(long)]
    ascii: bool,
    /// Change nothing, and exit 1 if a file would change
    #[arg(long)]
    check: bool,
}

pub fn run(args: FmtArgs, out: &mut Output) -> Result<Status> {
    let mut status = Status::Done;
    for path in &args.files {
        match format_file(path, &args, out) {
            Ok(true) if args.check && status == Status::Done => status = Status::Fails,
            Ok(_) => out.flush(),
            Err(error) => {
                terminal::report(&error);
                status = Status::Refused;
            }
        }
    }
    Ok(status)
}

/// Whether the file was not yet formatted.
fn format_file(path: &Path, args: &FmtArgs, out: &mut Output) -> Result<bool> {
    let name = path.display().to_string();
    let old = Text {
        text: files::read(path, limits::PROTOCOL_BYTES)?,
        identity: name.clone(),
        name,
    };
    let new = format(&old.name, &old.text, &spelling(&old, args))?;
    let differs = new != old.text;
    if path == Path::new("-") && !args.check {
        out.print(new);
    } else if differs && args.check {
        let line = old
            .text
            .lines()
            .zip(new.lines())
            .take_while(|(old, new)| old == new)
            .count()
            + 1;
        out.line(format_args!(
            "{}: not formatted, from line {line}",
            printable(&old.name)
        ));
    } else if differs {
        files::write(path, &new)?;
        out.line(format_args!("{}: formatted", printable(&old.name)));
    }
    Ok(differs)
}

fn spelling(file: &Text, args: &FmtArgs) -> Spelling {
    if !args.unicode && !args.ascii {
        return Spelling::default();
    }
    let ancestors = file.ancestors(&mut library::extended);
    let chain = ancestors
        .iter()
        .flat_map(|ancestors| ancestors.iter().chain([file]));
    let texts: Vec<&str> = chain.map(|file| file.text.as_str()).collect();
    Spelling::new(
        if args.ascii {
            Signs::Ascii
        } else {
            Signs::Unicode
        },
        &texts,
    )
}
