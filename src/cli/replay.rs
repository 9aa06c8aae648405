//! `attractor replay`

use std::path::PathBuf;

use super::pictures::PictureArgs;
use super::setup;
use super::status::Status;
use super::terminal::{self, Output};
use super::traces::{TraceFormat, note_omissions};
use crate::base::diagnostic::Result;
use crate::base::{files, limits};
use crate::study::replay::{WatchColumns, bind_as_saved, confirm_legitimacy, locate_protocol};
use crate::system::Vm;
use crate::trace::{Header, Saved, Summary};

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

/// Plays a saved trace again on its protocol, or on the one that is given, and prints it.
pub fn run(args: ReplayArgs, out: &mut Output) -> Result<Status> {
    let text = files::read(&args.trace, limits::TRACE_BYTES)?;
    let saved = Saved::parse(&args.trace.to_string_lossy(), &text)?;
    let path = match &args.protocol {
        Some(path) => path.clone(),
        None => locate_protocol(&args.trace, &saved.header.file)?,
    };
    let mut vm = bind_as_saved(&setup::load(&path)?, &saved, terminal::note)?;
    let name = vm.protocol.name();
    if args.protocol.is_none() && name != saved.protocol {
        terminal::note(format!(
            "the trace is one of {}, and its file now holds {name}",
            saved.protocol
        ));
    }
    let header = Header {
        file: path.to_string_lossy().into_owned(),
        watches: args.watch.clone(),
        ..saved.header.clone()
    };
    let summary = args.play(&saved, &mut vm, header, out)?;
    // A counterexample may well end where something is undefined.
    if let Some(error) = &summary.error {
        out.flush();
        terminal::report(error);
        terminal::note("the steps are a computation all the same");
    }
    confirm_legitimacy(&saved, &summary)?;
    Ok(Status::Done)
}

impl ReplayArgs {
    /// Validates each step of the trace, and prints it unless `--quiet` is given.
    fn play(
        &self,
        saved: &Saved,
        vm: &mut Vm,
        header: Header,
        out: &mut Output,
    ) -> Result<Summary> {
        let trace = saved.trace(vm)?;
        if saved.last.is_none() {
            terminal::note("the trace has no summary, so it may have been cut off");
        }
        let mut columns = WatchColumns::new(vm, saved, &self.watch)?;
        let mut writer = self.format.writer(vm, header, &self.picture)?;
        let mut summary = Summary::default();
        let mut text = String::new();
        trace.play(vm, saved.daemon, |vm, mut frame, cells| {
            columns.fill(&mut frame, cells);
            summary.note(&frame);
            if !self.quiet {
                writer.frame(vm, &frame, cells, &mut text);
                out.print(std::mem::take(&mut text));
            }
            Ok(())
        })?;
        summary.error = columns.error;
        if !self.quiet {
            let ending = format!("A computation of {}, which ends", vm.protocol.name());
            summary.ending = Some(("replayed", ending));
            summary.starved = trace.starved(vm);
            writer.finish(vm, &summary, &trace.last(vm), &mut text);
            out.print(text);
            note_omissions(&*writer)?;
        }
        Ok(summary)
    }
}
