//! `attractor step`

use std::io::IsTerminal;
use std::path::Path;

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{CompletionType, Config, Context, Editor};

use super::run::text_or_file;
use super::setup;
use super::status::Status;
use super::terminal::{self, Output};
use crate::base::diagnostic::{Diagnostic, Error, Result};
use crate::base::files;
use crate::base::model::Fairness;
use crate::base::rng::{Rng, stream};
use crate::base::text::{counted, printable};
use crate::report::table::{Cell, table};
use crate::simulate::Strategy;
use crate::study::stepper::{COMMANDS, Stepper};
use crate::syntax::ast::Namespace;
use crate::system::System;
use crate::trace::{Header, JsonWriter, TextWriter, title};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attractor step tc -g ring:4 --init Idle0
  printf '0\\nwhy 2 TC1\\nrun 2 rounds\\n' | attractor step tc -g ring:4 --init Idle0")]
pub struct StepArgs {
    /// Which steps are allowed, and how `run` picks them [default: the protocol's own]
    #[arg(long)]
    daemon: Option<Strategy>,

    /// Changes nothing here: you are the daemon
    #[arg(long, hide_short_help = true)]
    fairness: Option<Fairness>,

    /// The start, as for `attractor run`
    #[arg(long, value_name = "START")]
    init: Option<String>,

    #[command(flatten)]
    setup: setup::SetupArgs,
}

pub fn run(args: StepArgs, out: &mut Output) -> Result<Status> {
    let ((instance, machine), seed) = (args.setup.one()?, args.setup.options.seed());
    let strategy = args
        .daemon
        .unwrap_or(Strategy::Random(machine.protocol.assumed.daemon));
    let init = args
        .init
        .map(|value| text_or_file("--init", value))
        .transpose()?;
    let mut session = Stepper::new(machine, &strategy, init, Rng::new(seed, stream::trial(0)))?;
    out.print(format_args!(
        "{}, {strategy} daemon, seed {seed}\n\n{}",
        title(session.machine()),
        session.state()?
    ));
    let header = instance.header(strategy.daemon(), None);
    if !std::io::stdin().is_terminal() {
        // A script cannot see that a command has failed, so it ends there.
        for (number, line) in (1..).zip(std::io::stdin().lines()) {
            let line = line.map_err(|cause| {
                unreadable(cause)
                    .prefixed(&format!("line {number}"))
                    .helped("save the script as UTF-8")
            })?;
            let line = line.trim_start_matches('\u{feff}').trim();
            if line.is_empty() || line.starts_with("//") || line.starts_with('#') {
                continue;
            }
            out.line(format_args!("\n> {}", printable(line)));
            if !obey(&mut session, &header, line, out)
                .map_err(|error| error.prefixed(&format!("line {number}")))?
            {
                break;
            }
        }
        return Ok(if session.has_missed_a_goal {
            Status::Fails
        } else {
            Status::Done
        });
    }
    let config = Config::builder()
        .auto_add_history(true)
        .completion_type(CompletionType::List)
        .build();
    let mut editor = Editor::with_history(config.clone(), MemHistory::with_config(&config))
        .map_err(unreadable)?;
    editor.set_helper(Some(Words::of(session.machine())));
    out.line("\nType a processor to move it, or `help`.");
    loop {
        out.line("");
        out.flush();
        match editor
            .readline("> ")
            .map(|line| obey(&mut session, &header, line.trim(), out))
        {
            Ok(Ok(true)) | Err(ReadlineError::Interrupted) => {}
            Ok(Ok(false)) | Err(ReadlineError::Eof) => return Ok(Status::Done),
            Ok(Err(error)) => terminal::report(&error),
            Err(cause) => return Err(unreadable(cause)),
        }
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Diagnostic::error(format!("cannot read a command: {cause}")).into()
}

/// Says whether to go on.
fn obey(session: &mut Stepper, header: &Header, line: &str, out: &mut Output) -> Result<bool> {
    let text = match line.split_once(char::is_whitespace).unwrap_or((line, "")) {
        ("quit" | "exit", _) => return Ok(false),
        ("help" | "?", _) => {
            let row = |[name, rest, job]: [&str; 3]| {
                vec![Cell::plain(format!("{name} {rest}")), Cell::plain(job)]
            };
            table(&COMMANDS.map(row), false)
        }
        ("trace", _) => session.write(&mut TextWriter::bare(header.clone()))?,
        ("save", "") => return Err(Diagnostic::error("expected `save FILE`").into()),
        ("save", path) => {
            let path = path.trim().trim_matches(['"', '\'']);
            refuse_to_replace(path)?;
            files::write(
                Path::new(path),
                &session.write(&mut JsonWriter::new(header.clone()))?,
            )?;
            format!(
                "Saved {} in {}.\n",
                counted(session.steps(), "step"),
                printable(path)
            )
        }
        _ => session.obey(line)?,
    };
    out.print(text);
    out.flush();
    Ok(out.is_open())
}

/// Only a trace may be replaced: a slip of the hand could name the protocol.
fn refuse_to_replace(path: &str) -> Result<()> {
    let is_trace = |text: String| text.is_empty() || text.starts_with("{\"trace\":");
    if Path::new(path).is_file() && !std::fs::read_to_string(path).is_ok_and(is_trace) {
        let error = Diagnostic::error(format!("`{path}` exists, and is not a trace"));
        return Err(error
            .help("choose another name, such as `trace.jsonl`")
            .into());
    }
    Ok(())
}

/// What Tab completes: the commands, the processors, and the protocol's names.
struct Words(Vec<String>);

impl Words {
    fn of(machine: &System) -> Self {
        let entries = machine
            .protocol
            .document
            .entries
            .iter()
            .filter(|entry| entry.namespace() != Namespace::Claims);
        let processors = machine
            .network
            .processors()
            .take(10_000)
            .map(|p| machine.network.name(p));
        let quoted = |name: &str| {
            if name.contains([' ', '+', ':']) {
                format!("\"{name}\"")
            } else {
                name.to_owned()
            }
        };
        let mut words: Vec<String> = processors.map(|name| quoted(&printable(&name))).collect();
        words.extend(entries.map(|entry| entry.name.text.clone()));
        words.sort();
        words.dedup();
        Self(words)
    }
}

impl Completer for Words {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..at]
            .trim_end_matches(|c: char| c.is_alphanumeric() || c == '"')
            .len();
        let commands = COMMANDS
            .iter()
            .map(|command| command[0])
            .chain(["help"])
            .filter(|_| start == 0);
        let words = commands.chain(self.0.iter().map(String::as_str));
        let fits = |word: &&str| {
            word.trim_start_matches('"')
                .starts_with(line[start..at].trim_start_matches('"'))
        };
        Ok((start, words.filter(fits).map(str::to_owned).collect()))
    }
}

impl rustyline::hint::Hinter for Words {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Words {}
impl rustyline::validate::Validator for Words {}
impl rustyline::Helper for Words {}
