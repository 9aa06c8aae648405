//! `--shard` and `--results`: which jobs of a campaign or a sweep are left, and where their results go.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::setup;
use super::terminal::{self, Output};
use crate::base::diagnostic::{Diagnostic, Error, Result};
use crate::base::limits;
use crate::base::text::{counted, grouped};
use crate::study::Instance;
use crate::study::shard::{self, Manifest, Results, Shard, Stamp};

#[derive(clap::Args)]
#[command(next_help_heading = "Several machines")]
#[group(id = "ledger")]
pub struct Args {
    /// Do only the I-th of N parts, and print its results for `merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// Append each result to this file as it is found, and skip those that are there already
    #[arg(long, value_name = "FILE")]
    results: Option<PathBuf>,
}

pub struct Ledger {
    shard: Option<Shard>,
    file: Option<(File, PathBuf)>,
    saved: Results,
    /// `None` if no lines are written.
    stamp: Option<Stamp>,
}

fn cannot(verb: &str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Diagnostic::error(format!("cannot {verb} `{}`: {cause}", path.display())).into()
}

/// Adds the finished lines of a file, and gives them.
pub fn read(source: impl Read, path: &Path, results: &mut Results) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source
        .take(limits::RESULTS_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(cannot("read", path))?;
    if bytes.len() > limits::RESULTS_BYTES {
        let limit = format!(
            "it is larger than the limit of {} bytes",
            grouped(limits::RESULTS_BYTES)
        );
        return Err(cannot("read", path)(io::Error::other(limit)));
    }
    bytes.truncate(shard::finished_lines(&bytes).len());
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    results.read(&path.to_string_lossy(), &text)?;
    Ok(bytes)
}

/// The same for a file that `merge` is given. `-` is standard input.
pub fn read_path(path: &Path, results: &mut Results) -> Result<()> {
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(cannot("read", path))?)
    };
    read(source, path, results).map(drop)
}

/// Describes the work of a command. The digest of its inputs ignores how lines end.
pub fn manifest<'a>(
    command: &str,
    (jobs, seed): (usize, Option<u64>),
    format: impl ValueEnum,
    instances: impl Iterator<Item = &'a Instance>,
    plan: Json,
) -> Manifest {
    let each = instances.map(|instance| {
        let texts = instance
            .protocol
            .sources
            .texts()
            .flat_map(str::lines)
            .map(str::to_owned);
        shard::digest(texts.chain([instance.arguments(), instance.network.to_json().to_string()]))
    });
    let inputs = shard::digest(each.chain([env!("CARGO_PKG_VERSION").to_owned()]));
    let format = format
        .to_possible_value()
        .map(|value| value.get_name().to_owned())
        .unwrap_or_default();
    Manifest {
        command: command.to_owned(),
        jobs,
        seed,
        format,
        inputs,
        plan,
        scopes: Vec::new(),
    }
}

impl Args {
    pub fn is_shard(&self) -> bool {
        self.shard.is_some()
    }

    /// Reads what is done already. If a seed matters and none is given, it is that of those results.
    pub fn open(&self, options: &mut setup::Options, uses_seed: bool) -> Result<Ledger> {
        if self.shard.is_some() && uses_seed && options.seed.is_none() {
            let error =
                Diagnostic::error("`--shard` needs `--seed`, or each shard would draw its own");
            return Err(error
                .help("give every shard the same, such as `--seed 1`")
                .into());
        }
        let mut saved = Results::default();
        let file = self
            .results
            .as_ref()
            .map(|path| Ok::<_, Error>((resumed(path, &mut saved)?, path.clone())))
            .transpose()?;
        options.seed = options
            .seed
            .or(saved.manifest().and_then(|(manifest, _)| manifest.seed));
        Ok(Ledger {
            shard: self.shard,
            file,
            saved,
            stamp: None,
        })
    }
}

/// The file, for this process alone, and ready for another line.
fn resumed(path: &Path, saved: &mut Results) -> Result<File> {
    let mut file = File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(path)
        .map_err(cannot("open", path))?;
    if !file.metadata().is_ok_and(|metadata| metadata.is_file()) {
        return Err(cannot("open", path)(io::Error::other(
            "it is not a regular file",
        )));
    }
    // Some network file systems have no locks.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        let error = Diagnostic::error(format!("another process is writing `{}`", path.display()));
        return Err(error.help("give each shard a file of its own").into());
    }
    let kept = read(&file, path, saved)?;
    let end: &[u8] = if kept.is_empty() || kept.ends_with(b"\n") {
        b""
    } else {
        b"\n"
    };
    file.set_len(kept.len() as u64)
        .and_then(|()| file.write_all(end))
        .map_err(cannot("write", path))?;
    Ok(file)
}

impl Ledger {
    /// Gives the results that are there, and the jobs that are left.
    pub fn begin<R: DeserializeOwned>(
        &mut self,
        jobs: usize,
        manifest: impl FnOnce() -> Manifest,
    ) -> Result<(BTreeMap<usize, R>, Vec<usize>)> {
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        let manifest = (self.shard.is_some() || self.file.is_some()).then(manifest);
        if let (Some(manifest), Some((saved, part)), Some((_, path))) =
            (&manifest, self.saved.manifest(), &self.file)
        {
            let other_shard =
                (part != shard).then(|| format!("it has shard {part}, and this is {shard}"));
            if let Some(how) = saved.difference(manifest).or(other_shard) {
                let error = Diagnostic::error(format!(
                    "`{}` has the results of other work: {how}",
                    path.display()
                ));
                let mut error =
                    error.help("repeat the command that wrote it, or name another file");
                if saved.command == "check" && saved.jobs < manifest.jobs {
                    error = error
                        .help("if it has one case for each graph, add `--ids given --order given`");
                }
                return Err(error.into());
            }
        }
        self.stamp = manifest.map(|manifest| Stamp::new(shard, manifest));
        self.saved.drop_undecided();
        let done: BTreeMap<usize, R> = std::mem::take(&mut self.saved).into_jobs()?;
        let left: Vec<usize> = shard
            .jobs(jobs)
            .filter(|job| !done.contains_key(job))
            .collect();
        if !done.is_empty() {
            terminal::note(format!(
                "resuming: {} done, {} left",
                counted(done.len(), "job"),
                grouped(left.len())
            ));
        }
        Ok((done, left))
    }

    pub fn is_recording(&self) -> bool {
        self.stamp.is_some()
    }

    /// Whether results go to a file, from which the work can be resumed.
    pub fn is_kept(&self) -> bool {
        self.file.is_some()
    }

    /// Writes the result of a job at once, if anything takes it.
    pub fn record(&mut self, job: usize, result: &impl Serialize, out: &mut Output) -> Result<()> {
        let Some(line) = self.stamp.as_mut().map(|stamp| stamp.line(job, result)) else {
            return Ok(());
        };
        if let Some((file, path)) = &mut self.file {
            return file
                .write_all(line.as_bytes())
                .map_err(cannot("write", path));
        }
        out.print(line);
        out.flush();
        Ok(())
    }
}
