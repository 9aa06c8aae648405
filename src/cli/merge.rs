//! `attractor merge`

use std::path::PathBuf;

use clap::ValueEnum;

use super::check_printer::{CheckOutput, CheckPrinter};
use super::presentation::{self, StatsFormat};
use super::status::Status;
use super::terminal::Output;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::study::check::CheckPlan;
use crate::study::result_log::read_files;
use crate::study::shard::StoredResults;
use crate::study::stats::CampaignPlan;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attractor stats tc -g ring:50 --seed 1 --shard 1/2 > 1.jsonl
  attractor stats tc -g ring:50 --seed 1 --shard 2/2 > 2.jsonl
  attractor merge 1.jsonl 2.jsonl --plot rounds.svg")]
pub struct MergeArgs {
    /// What `stats` or `check` wrote with `--shard` or `--results`, in any order (`-` is standard input)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    presentation: presentation::PresentationArgs,
}

/// Joins the result files of a `stats` or a `check` that ran in shards, and presents them as one report.
pub fn run(args: MergeArgs, out: &mut Output) -> Result<Status> {
    let results = read_files(&args.files)?;
    let manifest = results.complete()?.clone();
    let mut presentation = args.presentation;
    if presentation.format.is_none() {
        presentation.format = StatsFormat::from_str(&manifest.format, false).ok();
    }
    let command = manifest.command.as_str();
    let unreadable = || {
        Diagnostic::error(format!(
            "this release cannot merge these results of `{command}`"
        ))
    };
    match command {
        "stats" => {
            let plan = CampaignPlan::from_manifest(&manifest).ok_or_else(unreadable)?;
            Ok(presentation
                .present(&plan, results.into_jobs()?, out)?
                .into())
        }
        "check" => {
            let plan = manifest.read_plan().ok_or_else(unreadable)?;
            merge_checks(&plan, results, &presentation, out)
        }
        _ => Err(unreadable().into()),
    }
}

/// Prints the results of all the shards of a `check`, as one command would have.
fn merge_checks(
    plan: &CheckPlan,
    results: StoredResults,
    presentation: &presentation::PresentationArgs,
    out: &mut Output,
) -> Result<Status> {
    if presentation.writes_files() || presentation.format == Some(StatsFormat::Csv) {
        let error = Diagnostic::error("these are results of `check`, which has no plot and no CSV");
        return Err(error
            .help("use `--format text` or `--format json`; give `--save` to each shard")
            .into());
    }
    let output = match presentation.format {
        Some(StatsFormat::Json) => CheckOutput::Json,
        _ => CheckOutput::Text,
    };
    let printer = CheckPrinter::new(output, results.into_jobs()?, out);
    Ok(printer.finish(plan.omitted(0), out))
}
