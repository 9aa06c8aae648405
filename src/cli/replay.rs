//! `attractor replay`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pictures::PictureArgs;
use super::setup;
use super::status::Status;
use super::terminal::{self, Output};
use super::traces::{TraceFormat, note_omissions};
use crate::base::diagnostic::{Cause, Diagnostic, Error, Result};
use crate::base::{files, limits};
use crate::ir::Protocol;
use crate::library;
use crate::simulate::{Computation, Tracked};
use crate::system::{System, Vm};
use crate::trace::{Frame, Header, Kind, Saved, Summary, Watched};
use crate::typing::Outside;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attractor run tc -g ring:4 --format json > trace.json
  attractor replay trace.json
  attractor replay trace.json --protocol variant.gc")]
pub struct ReplayArgs {
    /// A trace from `run --format json` or `check --save` (`-` is standard input)
    trace: PathBuf,

    /// Hold the trace against this protocol, in place of the one that it names
    #[arg(long)]
    protocol: Option<PathBuf>,

    /// Add a column with the value of an expression
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    watch: Vec<String>,

    /// Print no trace: the exit status tells whether it is a computation
    #[arg(short, long, conflicts_with_all = ["format", "watch"])]
    quiet: bool,

    /// How to print the trace
    #[arg(long, value_enum, default_value_t)]
    format: TraceFormat,

    #[command(flatten)]
    picture: PictureArgs,
}

pub fn run(args: ReplayArgs, out: &mut Output) -> Result<Status> {
    let saved = Saved::parse(
        &args.trace.to_string_lossy(),
        &files::read(&args.trace, limits::TRACE_BYTES)?,
    )?;
    let path = args
        .protocol
        .clone()
        .map_or_else(|| locate(&args.trace, &saved.header.file), Ok)?;
    let mut machine = bind(&setup::load(&path)?, &saved)?;
    if args.protocol.is_none() && machine.protocol.name() != saved.protocol {
        terminal::note(format!(
            "the trace is one of {}, and its file now holds {}",
            saved.protocol,
            machine.protocol.name()
        ));
    }
    let trace = saved.trace(&mut machine)?;
    if saved.last.is_none() {
        terminal::note("the trace has no summary, so it may have been cut off");
    }

    let mut columns = Columns::new(&machine, &saved, &args.watch)?;
    let file = path.to_string_lossy().into_owned();
    let header = Header {
        file,
        watches: args.watch.clone(),
        ..saved.header.clone()
    };
    let mut writer = args.format.writer(&machine, header, &args.picture)?;
    let (mut summary, mut text, mut fault) = (Summary::default(), String::new(), None);
    trace.play(&mut machine, saved.daemon, |machine, mut frame, cells| {
        if frame.kind == Kind::Start || fault.is_none() {
            fault = columns.fill(&mut frame, cells).err();
        }
        frame.watched.resize(
            args.watch.len(),
            Watched {
                text: "?".to_owned(),
                ..Watched::default()
            },
        );
        summary.note(&frame);
        if !args.quiet {
            writer.frame(machine, &frame, cells, &mut text);
            out.print(std::mem::take(&mut text));
        }
        Ok(())
    })?;
    if !args.quiet {
        summary.ending = Some((
            "replayed",
            format!("A computation of {}, which ends", machine.protocol.name()),
        ));
        summary.error = fault.clone();
        summary.starved = trace.starved(&mut machine);
        writer.finish(&machine, &summary, &trace.last(&machine), &mut text);
        out.print(text);
        note_omissions(&*writer)?;
    }
    // A counterexample may well end where something is undefined.
    if let Some(fault) = fault {
        out.flush();
        terminal::report(&fault);
        terminal::note("the steps are a computation all the same");
    }
    match (
        saved.last.and_then(|last| last.legitimate),
        summary.legitimate,
    ) {
        (Some(said), Some(found)) if said != found => {
            let error = Diagnostic::error(format!(
                "`Legitimate` is {found} at the end, and the summary says {said}"
            ));
            Err(Error::from(error).because(Cause::EvalError))
        }
        _ => Ok(Status::Done),
    }
}

/// The protocol that a trace names: from the current folder, else from the trace's own or one above it.
fn locate(trace: &Path, file: &str) -> Result<PathBuf> {
    if file != "-" && library::find(Path::new(file)).is_ok() {
        return Ok(file.into());
    }
    let trace = trace.canonicalize().unwrap_or_default();
    trace
        .ancestors()
        .skip(1)
        .map(|folder| folder.join(file))
        .find(|path| path.is_file())
        .ok_or_else(|| {
            let error =
                Diagnostic::error(format!("the trace is one of `{file}`, which is not here"));
            error
                .help("say where the protocol is with `--protocol`")
                .into()
        })
}

/// The protocol on the trace's network, with the constants that it had.
fn bind(protocol: &Protocol, saved: &Saved) -> Result<Vm> {
    let network = Arc::new(saved.network.clone());
    let with = |set: &[_]| {
        System::new(
            Arc::new(protocol.with_constants("the saved constant", set)?),
            network.clone(),
        )
        .map(Vm::new)
    };
    let mut set = saved.header.set.clone();
    set.retain(|(name, _)| protocol.constants().any(|constant| constant == name));
    let machine = with(&set)?;
    let given = set.len();
    for (name, value) in machine.constants() {
        match saved
            .constants
            .get(name)
            .filter(|&was| *was != machine.json(value))
        {
            Some(was) if was.is_number() || was.is_boolean() => {
                set.push((name.to_owned(), was.to_string()))
            }
            Some(was) => terminal::note(format!(
                "`{name}` was {was}, and is now {}",
                machine.show(value)
            )),
            None => {}
        }
    }
    if set.len() == given {
        Ok(machine)
    } else {
        with(&set)
    }
}

/// `Legitimate` and the watches along a trace.
struct Columns {
    computation: Computation,
    legitimate: Option<Tracked>,
    watches: Vec<Tracked>,
}

impl Columns {
    fn new(machine: &Vm, saved: &Saved, watches: &[String]) -> Result<Self> {
        let mut computation = Computation::new(machine.clone(), saved.daemon);
        let legitimate = machine
            .protocol
            .legitimate
            .as_ref()
            .and_then(|term| computation.track(term).ok());
        let track = |text: &String| {
            let watch = computation
                .parts()
                .0
                .expression(Outside::value("--watch", text))?;
            computation.track(&watch.term)
        };
        Ok(Self {
            watches: watches.iter().map(track).collect::<Result<_>>()?,
            computation,
            legitimate,
        })
    }

    fn fill(&mut self, frame: &mut Frame, cells: &[crate::system::Value]) -> Result<()> {
        let computation = &mut self.computation;
        computation.begin();
        frame.changes.iter().for_each(|change| {
            computation.stage_row(change.processor, change.offer, &change.after)
        });
        let made = if frame.kind == Kind::Start {
            computation.start_at(cells)
        } else {
            computation.commit()
        };
        let filled = made.and_then(|()| {
            frame.legitimate = self
                .legitimate
                .map(|term| computation.holds(term))
                .transpose()?;
            self.watches.iter().try_for_each(|&watch| {
                computation.value(watch).map(|value| {
                    frame
                        .watched
                        .push(Watched::of(computation.machine(), value))
                })
            })
        });
        filled.map_err(|fault| computation.explain(&fault))
    }
}
