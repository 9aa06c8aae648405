//! The results of a campaign or a sweep as lines, each of one job, which any number of machines may write.
//!
//! A line is the job's own object with one more key, `shard`. That names the job and the work that it is a part
//! of, and ends in a checksum. The first line that a process writes also has the [`Manifest`].

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::instance::Instance;
use super::scope::Scope;
use crate::base::control::Stop;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text::{counted, listed};

/// The version of the format of a line.
const VERSION: u64 = 1;

/// `I/N`, which has every `N`-th job from the `I`-th on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub of: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, of: 1 };

    /// The shard, of as many as this one, that has a job.
    fn owning(self, job: usize) -> Self {
        Self {
            index: (job % self.of as usize) as u32 + 1,
            ..self
        }
    }

    /// The jobs of this shard, among `all`.
    pub fn jobs(self, all: usize) -> impl Iterator<Item = usize> {
        (self.index as usize - 1..all).step_by(self.of as usize)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text
            .split_once('/')
            .map(|(index, of)| (index.parse(), of.parse()))
        {
            Some((Ok(index), Ok(of))) if (1..=of).contains(&index) => Ok(Self { index, of }),
            _ => Err("expected I/N with I from 1 to N, such as `2/4`"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.of)
    }
}

/// All that `merge` needs to know of the command.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub command: String,
    pub jobs: usize,
    /// If it matters.
    pub seed: Option<u64>,
    /// The value of `--format`, in which shards may differ.
    pub format: String,
    /// A digest of the program's version, the protocols and the networks.
    pub inputs: String,
    /// The command's own plan, as it was written. The fingerprint is over this text.
    pub plan: Json,
    /// What the reports say of their scope. The rest determines it, so it is no part of the fingerprint.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<Scope>,
}

/// The FNV-1a hash of some texts, which is the same on every platform. It guards against accidents.
pub fn digest(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x100_0000_01b3;
    /// No UTF-8 text holds this byte, so it parts the texts.
    const SEPARATOR: u8 = 0xff;

    let mut hash = OFFSET_BASIS;
    for text in texts {
        for byte in text.as_ref().bytes().chain([SEPARATOR]) {
            hash = (hash ^ u64::from(byte)).wrapping_mul(PRIME);
        }
    }
    format!("{hash:016x}")
}

/// A digest of the protocols, the flags and the networks of some instances, and of this program's version.
/// It ignores how the lines of a protocol end.
pub fn digest_of_inputs<'a>(instances: impl IntoIterator<Item = &'a Instance>) -> String {
    let digests = instances.into_iter().map(|instance| {
        let arguments = instance.arguments();
        let network = instance.network.to_json().to_string();
        let lines = instance.protocol.sources.texts().flat_map(str::lines);
        digest(lines.chain([arguments.as_str(), network.as_str()]))
    });
    digest(digests.chain([env!("CARGO_PKG_VERSION").to_owned()]))
}

impl Manifest {
    /// A digest that all the shards of one work share.
    pub fn fingerprint(&self) -> String {
        digest([json!([self.command, self.jobs, self.seed, self.inputs, self.plan]).to_string()])
    }

    /// The plan in the command's own type. `None` if it has another shape.
    pub fn read_plan<P: DeserializeOwned>(&self) -> Option<P> {
        P::deserialize(&self.plan).ok()
    }

    /// How the work of another manifest differs, in words, if it does.
    pub fn difference(&self, other: &Self) -> Option<String> {
        if self.fingerprint() == other.fingerprint() {
            return None;
        }
        if self.command != other.command {
            return Some(format!(
                "the commands are `{}` and `{}`",
                self.command, other.command
            ));
        }
        if self.seed != other.seed {
            let show = |seed: Option<u64>| seed.map_or("none".to_owned(), |seed| seed.to_string());
            return Some(format!(
                "the seeds are {} and {}",
                show(self.seed),
                show(other.seed)
            ));
        }
        Some(match self.first_differing_key(other) {
            Some("cells" | "flags" | "models" | "skipped") => {
                "they differ in their protocols, networks or flags".to_owned()
            }
            // Each of the other keys of a plan is named for its flag.
            Some(key) => format!("they differ in `--{}`", key.replace('_', "-")),
            None => {
                "a protocol, a network, a constant or the version of Attractor differs".to_owned()
            }
        })
    }

    fn first_differing_key(&self, other: &Self) -> Option<&str> {
        let mut entries = self.plan.as_object()?.iter();
        let (key, _) = entries.find(|(key, value)| other.plan.get(key) != Some(value))?;
        Some(key)
    }
}

/// The value of the key `shard`, without the checksum.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stamp {
    version: u64,
    part: Shard,
    job: usize,
    work: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    manifest: Option<Manifest>,
}

impl Stamp {
    pub fn new(part: Shard, manifest: Manifest) -> Self {
        Self {
            version: VERSION,
            part,
            job: 0,
            work: manifest.fingerprint(),
            manifest: Some(manifest),
        }
    }

    /// The line of a job, whose result must serialize as an object. Only the first line has the manifest.
    pub fn line(&mut self, job: usize, result: &impl Serialize) -> String {
        let mut line = json!(result);
        self.job = job;
        line["shard"] = json!(self);
        self.manifest = None;
        line["shard"]["sum"] = digest([line.to_string()]).into();
        format!("{line}\n")
    }
}

/// The lines of some files, which have been found to be of one work and of distinct jobs.
#[derive(Default)]
pub struct StoredResults {
    origin: Option<Origin>,
    /// By job.
    lines: BTreeMap<usize, StoredLine>,
    files: Vec<String>,
}

/// What the first line with a manifest says. All other lines are held against it.
pub struct Origin {
    pub manifest: Manifest,
    pub shard: Shard,
    fingerprint: String,
    file: String,
}

/// The result of one job, without its stamp.
struct StoredLine {
    /// The result is kept as text, which is small.
    result: String,
    /// An index into [`StoredResults::files`].
    file: usize,
}

impl StoredLine {
    /// Whether a limit left something `unknown` in the result of a check. Such a job is done again when its file
    /// is resumed, and the later line replaces the earlier. What an error of evaluation leaves unknown is final.
    fn is_undecided(&self) -> bool {
        #[derive(Deserialize)]
        struct Reasons {
            unknown: BTreeMap<String, String>,
        }

        let final_reason = Stop::EvalError.to_string();
        serde_json::from_str::<Reasons>(&self.result).is_ok_and(|reasons| {
            reasons
                .unknown
                .values()
                .any(|reason| *reason != final_reason)
        })
    }
}

/// The text without a last line that a killed process has left unfinished.
pub fn finished_lines(bytes: &[u8]) -> &[u8] {
    let end = bytes
        .iter()
        .rposition(|&byte| byte == b'\n')
        .map_or(0, |newline| newline + 1);
    let is_torn =
        bytes[end..].starts_with(b"{") && serde_json::from_slice::<Json>(&bytes[end..]).is_err();
    if is_torn { &bytes[..end] } else { bytes }
}

/// Parts a line into the job's result and its stamp, once its version and its checksum are found right.
fn unstamped(line: &str) -> Result<(Json, Stamp), String> {
    let foreign = || "it was not written by `--shard` or `--results`".to_owned();
    let mut object: Json = serde_json::from_str(line).map_err(|_| "it is not JSON".to_owned())?;
    let stamp = object
        .get_mut("shard")
        .and_then(Json::as_object_mut)
        .ok_or_else(foreign)?;
    match stamp.get("version").ok_or_else(foreign)? {
        version if *version == VERSION => {}
        version => {
            return Err(format!(
                "it has version {version}, and this release reads version {VERSION}"
            ));
        }
    }
    let sum = stamp.shift_remove("sum").ok_or_else(foreign)?;
    if sum != digest([object.to_string()]) {
        return Err("it has been changed since it was written".to_owned());
    }
    let stamp = object
        .as_object_mut()
        .and_then(|object| object.shift_remove("shard"))
        .ok_or_else(foreign)?;
    let stamp = Stamp::deserialize(stamp)
        .ok()
        .filter(|stamp| stamp.part.of > 0 && stamp.part == stamp.part.owning(stamp.job));
    Ok((object, stamp.ok_or_else(foreign)?))
}

impl Origin {
    /// How the line with this stamp and `number` belongs to other work, if it does.
    fn mismatch(&self, stamp: &Stamp, number: usize) -> Option<String> {
        if stamp.work != self.fingerprint || stamp.job >= self.manifest.jobs {
            let how = stamp
                .manifest
                .as_ref()
                .and_then(|other| self.manifest.difference(other));
            return Some(how.unwrap_or_else(|| format!("line {number} is of another command")));
        }
        (stamp.part.of != self.shard.of)
            .then(|| format!("they are shards {} and {}", self.shard, stamp.part))
    }
}

/// The most incomplete shards that a message names.
const NAMED_SHARDS: usize = 8;

impl StoredResults {
    /// Adds the lines of a file.
    pub fn read(&mut self, file: &str, text: &str) -> Result<()> {
        self.files.push(file.to_owned());
        for (number, line) in (1..).zip(text.lines()) {
            if !line.trim().is_empty() {
                self.read_line(file, number, line)?;
            }
        }
        Ok(())
    }

    /// Adds one line of the latest file, unless it is damaged or of other work.
    fn read_line(&mut self, file: &str, number: usize, line: &str) -> Result<()> {
        let unreadable =
            |why: &str| Diagnostic::error(format!("line {number} of `{file}` is no result: {why}"));
        let (result, stamp) = unstamped(line).map_err(|why| unreadable(&why))?;
        if let (None, Some(manifest)) = (&self.origin, &stamp.manifest) {
            self.origin = Some(Origin {
                manifest: manifest.clone(),
                shard: stamp.part,
                fingerprint: manifest.fingerprint(),
                file: file.to_owned(),
            });
        }
        let Some(origin) = &self.origin else {
            return Err(unreadable("the first line of its shard is missing").into());
        };
        if let Some(how) = origin.mismatch(&stamp, number) {
            let first = &origin.file;
            let message = format!("`{first}` and `{file}` are not parts of the same work: {how}");
            let help = "run every shard with the same command, but for the I of `--shard I/N`";
            return Err(Diagnostic::error(message).help(help).into());
        }
        self.insert(&stamp, result.to_string())
    }

    /// Keeps a result of the latest file. It may replace only an undecided one from the same file.
    fn insert(&mut self, stamp: &Stamp, result: String) -> Result<()> {
        let file = self.files.len() - 1;
        let Some(earlier) = self.lines.insert(stamp.job, StoredLine { result, file }) else {
            return Ok(());
        };
        if earlier.file == file && earlier.is_undecided() {
            return Ok(());
        }
        let message = format!(
            "shard {} is repeated: it is in `{}` and in `{}`",
            stamp.part, self.files[earlier.file], self.files[file]
        );
        Err(Diagnostic::error(message)
            .help("give each shard once")
            .into())
    }

    /// The work that the lines are of. `None` if there are no lines.
    pub fn origin(&self) -> Option<&Origin> {
        self.origin.as_ref()
    }

    /// The manifest, if every job is there.
    pub fn complete(&self) -> Result<&Manifest> {
        let Origin {
            manifest, shard, ..
        } = self.origin().ok_or_else(|| {
            Diagnostic::error("there are no results to merge")
                .help("`stats` and `check` write them with `--shard I/N`")
        })?;
        let shards = (1..=shard.of)
            .take(manifest.jobs)
            .map(|index| Shard { index, ..*shard });
        let mut gaps = shards.filter_map(|shard| self.gap(shard, manifest.jobs));
        let mut named: Vec<String> = gaps.by_ref().take(NAMED_SHARDS).collect();
        if named.is_empty() {
            return Ok(manifest);
        }
        let more = gaps.count();
        if more > 0 {
            named.push(format!("{more} more"));
        }
        let help = "run a shard again with `--results FILE`, and it does only what that file lacks";
        Err(Diagnostic::error(listed(named, "and")).help(help).into())
    }

    /// What is missing of one shard of a work of so many jobs, in words.
    fn gap(&self, shard: Shard, jobs: usize) -> Option<String> {
        let all = shard.jobs(jobs).count();
        let missing = shard
            .jobs(jobs)
            .filter(|job| !self.lines.contains_key(job))
            .count();
        if missing == 0 {
            None
        } else if missing == all {
            Some(format!("shard {shard} is missing"))
        } else {
            Some(format!(
                "shard {shard} is missing {missing} of {}",
                counted(all, "job")
            ))
        }
    }

    /// Forgets the results that a limit left undecided, so that their jobs are done again.
    pub fn drop_undecided(&mut self) {
        self.lines.retain(|_, line| !line.is_undecided());
    }

    /// The result of each job, in the command's own type.
    pub fn into_jobs<R: DeserializeOwned>(self) -> Result<BTreeMap<usize, R>> {
        let mut results = BTreeMap::new();
        for (job, line) in self.lines {
            let result = serde_json::from_str(&line.result).map_err(|cause| {
                let file = &self.files[line.file];
                Diagnostic::error(format!("a result in `{file}` cannot be read: {cause}"))
            })?;
            results.insert(job, result);
        }
        Ok(results)
    }
}
