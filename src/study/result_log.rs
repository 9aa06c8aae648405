//! `--shard` and `--results`: which jobs of a campaign or a sweep are left, and where their results go.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::shard::{self, Manifest, Shard, Stamp, StoredResults};
use crate::base::control::Stop;
use crate::base::diagnostic::{Diagnostic, Error, Result};
use crate::base::limits;
use crate::base::text::grouped;

/// Records the result of each job as a stamped line, and knows those of an earlier attempt.
pub struct ResultLog {
    shard: Option<Shard>,
    file: Option<LogFile>,
    stored: StoredResults,
    /// `None` before [`Self::begin`], and if no lines are written.
    stamp: Option<Stamp>,
}

/// The file of `--results`, locked and open for appending.
struct LogFile {
    file: File,
    path: PathBuf,
}

/// The jobs of this shard, by whether an earlier attempt did them.
pub struct Resumption<R> {
    pub done: BTreeMap<usize, R>,
    pub left: Vec<usize>,
}

impl ResultLog {
    /// Reads what the file at `path` has already, and creates it if there is none.
    pub fn open(shard: Option<Shard>, path: Option<&Path>) -> Result<Self> {
        let mut stored = StoredResults::default();
        let file = path
            .map(|path| LogFile::open(path, &mut stored))
            .transpose()?;
        Ok(Self {
            shard,
            file,
            stored,
            stamp: None,
        })
    }

    /// The seed of the stored results, with which their work must go on.
    pub fn stored_seed(&self) -> Option<u64> {
        self.stored.origin()?.manifest.seed
    }

    /// Whether results are written as lines, to a file or to standard output.
    pub fn is_recording(&self) -> bool {
        self.shard.is_some() || self.file.is_some()
    }

    /// Whether results go to a file, from which the work can be resumed.
    pub fn is_resumable(&self) -> bool {
        self.file.is_some()
    }

    /// Starts the work of so many jobs. `manifest` describes it, and is called only if results are recorded.
    pub fn begin<R: DeserializeOwned>(
        &mut self,
        jobs: usize,
        manifest: impl FnOnce() -> Manifest,
    ) -> Result<Resumption<R>> {
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        if self.is_recording() {
            let manifest = manifest();
            self.refuse_other_work(&manifest, shard)?;
            self.stamp = Some(Stamp::new(shard, manifest));
        }
        self.stored.drop_undecided();
        let done: BTreeMap<usize, R> = std::mem::take(&mut self.stored).into_jobs()?;
        let left = shard
            .jobs(jobs)
            .filter(|job| !done.contains_key(job))
            .collect();
        Ok(Resumption { done, left })
    }

    /// Refuses to append to the results of another command or another shard.
    fn refuse_other_work(&self, manifest: &Manifest, shard: Shard) -> Result<()> {
        let (Some(origin), Some(file)) = (self.stored.origin(), &self.file) else {
            return Ok(());
        };
        let stored = &origin.manifest;
        let how = match stored.difference(manifest) {
            Some(how) => how,
            None if origin.shard == shard => return Ok(()),
            None => format!("it has shard {}, and this is {shard}", origin.shard),
        };
        let message = format!(
            "`{}` has the results of other work: {how}",
            file.path.display()
        );
        let mut error = Diagnostic::error(message)
            .help("repeat the command that wrote it, or name another file");
        if stored.command == "check" && stored.jobs < manifest.jobs {
            error =
                error.help("if it has one case for each graph, add `--ids given --order given`");
        }
        Err(error.into())
    }

    /// Whether to record a result in which things are unknown for these reasons. A job that was interrupted,
    /// or ran out of time where the work can be resumed, is left to be done again.
    pub fn takes_result_with(&self, stops: &[Stop]) -> bool {
        let is_to_be_resumed = self.is_resumable() && stops.contains(&Stop::Timeout);
        !stops.contains(&Stop::Interrupted) && !is_to_be_resumed
    }

    /// Appends the result of a job to the file. A shard without a file gives its line to `print` instead.
    pub fn record(
        &mut self,
        job: usize,
        result: &impl Serialize,
        print: impl FnOnce(&str),
    ) -> Result<()> {
        let Some(stamp) = &mut self.stamp else {
            return Ok(());
        };
        let line = stamp.line(job, result);
        match &mut self.file {
            Some(log) => log
                .file
                .write_all(line.as_bytes())
                .map_err(cannot("write", &log.path))?,
            None => print(&line),
        }
        Ok(())
    }
}

impl LogFile {
    /// Locks the file, adds its lines to `stored`, and leaves it ready for another line.
    fn open(path: &Path, stored: &mut StoredResults) -> Result<Self> {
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
        // Some network file systems have no locks, so only a lock that is held is an error.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            let error =
                Diagnostic::error(format!("another process is writing `{}`", path.display()));
            return Err(error.help("give each shard a file of its own").into());
        }
        let finished = read(&file, path, stored)?;
        file.set_len(finished.len() as u64)
            .map_err(cannot("write", path))?;
        if !finished.is_empty() && !finished.ends_with(b"\n") {
            file.write_all(b"\n").map_err(cannot("write", path))?;
        }
        Ok(Self {
            file,
            path: path.to_owned(),
        })
    }
}

/// Reads the files that `merge` is given. `-` is standard input.
pub fn read_files(paths: &[PathBuf]) -> Result<StoredResults> {
    let mut stored = StoredResults::default();
    for path in paths {
        if path == Path::new("-") {
            read(io::stdin(), path, &mut stored)?;
        } else {
            read(
                File::open(path).map_err(cannot("read", path))?,
                path,
                &mut stored,
            )?;
        }
    }
    Ok(stored)
}

/// Adds the finished lines of a file to `stored`, and returns their bytes.
fn read(source: impl Read, path: &Path, stored: &mut StoredResults) -> Result<Vec<u8>> {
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
    stored.read(&path.to_string_lossy(), &text)?;
    Ok(bytes)
}

/// Makes the message for an error of the system, as in "cannot read `a.jsonl`: …".
fn cannot(verb: &str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Diagnostic::error(format!("cannot {verb} `{}`: {cause}", path.display())).into()
}
