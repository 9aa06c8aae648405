//! `--shard` and `--results`, which `check` and `stats` share.

use std::path::PathBuf;

use super::{setup, terminal};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text::{counted, grouped};
use crate::study::result_log::{ResultLog, Resumption};
use crate::study::shard::Shard;

#[derive(clap::Args)]
#[command(next_help_heading = "Several machines")]
pub struct ShardArgs {
    /// Do only the I-th of N parts, and print its results for `merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// Append each result to this file as it is found, and skip those that are there already
    #[arg(long, value_name = "FILE")]
    results: Option<PathBuf>,
}

impl ShardArgs {
    pub fn is_shard(&self) -> bool {
        self.shard.is_some()
    }

    /// Reads what is done already. If no seed is given, `options` gets that of those results.
    pub fn open(&self, options: &mut setup::SetupOptions, uses_seed: bool) -> Result<ResultLog> {
        if self.is_shard() && uses_seed && options.seed.is_none() {
            let error =
                Diagnostic::error("`--shard` needs `--seed`, or each shard would draw its own");
            return Err(error
                .help("give every shard the same, such as `--seed 1`")
                .into());
        }
        let log = ResultLog::open(self.shard, self.results.as_deref())?;
        options.seed = options.seed.or(log.stored_seed());
        Ok(log)
    }
}

/// Says how much of the work an earlier attempt has done, if any.
pub fn note_resumption<R>(resumption: &Resumption<R>) {
    if !resumption.done.is_empty() {
        let done = counted(resumption.done.len(), "job");
        terminal::note(format!(
            "resuming: {done} done, {} left",
            grouped(resumption.left.len())
        ));
    }
}

/// The value of a `--format` as the user spells it, for a manifest.
pub fn format_name(format: impl clap::ValueEnum) -> String {
    let value = format.to_possible_value().expect("no format is hidden");
    value.get_name().to_owned()
}
