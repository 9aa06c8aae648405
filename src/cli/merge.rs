//! `attractor merge`

use std::path::PathBuf;

use clap::ValueEnum;

use super::presentation::{self, Format};
use super::terminal::Output;
use super::{Status, check, ledger};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::study::shard::Results;
use crate::study::stats::Plan;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attractor stats tc -g ring:50 --seed 1 --shard 1/2 > 1.jsonl
  attractor stats tc -g ring:50 --seed 1 --shard 2/2 > 2.jsonl
  attractor merge 1.jsonl 2.jsonl --plot rounds.svg")]
pub struct Args {
    /// What `stats` or `check` wrote with `--shard` or `--results`, in any order (`-` is standard input)
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    presentation: presentation::Args,
}

pub fn run(mut args: Args, out: &mut Output) -> Result<Status> {
    let mut results = Results::default();
    args.files
        .iter()
        .try_for_each(|path| ledger::read_path(path, &mut results))?;
    let (manifest, presentation) = (results.complete()?.clone(), &mut args.presentation);
    presentation.format = presentation
        .format
        .or(Format::from_str(&manifest.format, false).ok());
    let unreadable = || {
        Diagnostic::error(format!(
            "this release cannot merge these results of `{}`",
            manifest.command
        ))
    };
    match &*manifest.command {
        "stats" => {
            let plan = serde_json::from_value(manifest.plan.clone()).ok();
            let plan =
                plan.filter(|plan: &Plan| !plan.cells.is_empty() && plan.jobs() == manifest.jobs);
            let mut plan = plan.ok_or_else(unreadable)?;
            for (cell, scope) in plan.cells.iter_mut().zip(&manifest.scopes) {
                cell.scope = Some(scope.clone());
            }
            presentation.present(&plan, results.into_jobs()?, out)
        }
        "check" if presentation.writes_files() || presentation.format == Some(Format::Csv) => {
            let error =
                Diagnostic::error("these are results of `check`, which has no plot and no CSV");
            Err(error
                .help("use `--format text` or `--format json`; give `--save` to each shard")
                .into())
        }
        "check" => {
            let is_json = presentation.format == Some(Format::Json);
            Ok(check::merged(
                &manifest.plan,
                results.into_jobs()?,
                is_json,
                out,
            ))
        }
        _ => Err(unreadable().into()),
    }
}
