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

use crate::base::control::Stop;
use crate::base::diagnostic::{Diagnostic, Error, Result};
use crate::base::text::{counted, listed};
use crate::study::Scope;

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
    pub plan: Json,
    /// What the reports say of their scope. The rest determines it, so it is no part of the fingerprint.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<Scope>,
}

/// FNV-1a, which is the same everywhere. It guards against accidents.
pub fn digest(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let add = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = texts.into_iter().fold(0xcbf2_9ce4_8422_2325, |hash, text| {
        text.as_ref().bytes().chain([0xff]).fold(hash, add)
    });
    format!("{hash:016x}")
}

impl Manifest {
    /// The name of the work.
    pub fn fingerprint(&self) -> String {
        digest([json!([self.command, self.jobs, self.seed, self.inputs, self.plan]).to_string()])
    }

    /// How the work of another differs, if it does.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let seed = |manifest: &Self| {
            manifest
                .seed
                .map_or("none".to_owned(), |seed| seed.to_string())
        };
        let mut keys = self.plan.as_object().into_iter().flatten();
        let key = keys
            .find(|(key, value)| other.plan.get(key) != Some(value))
            .map(|(key, _)| key.as_str());
        Some(match key {
            _ if self.fingerprint() == other.fingerprint() => return None,
            _ if self.command != other.command => {
                format!(
                    "the commands are `{}` and `{}`",
                    self.command, other.command
                )
            }
            _ if self.seed != other.seed => {
                format!("the seeds are {} and {}", seed(self), seed(other))
            }
            Some("cells" | "flags" | "models" | "skipped") => {
                "they differ in their protocols, networks or flags".to_owned()
            }
            Some(key) => format!("they differ in `--{}`", key.replace('_', "-")),
            None => {
                "a protocol, a network, a constant or the version of Attractor differs".to_owned()
            }
        })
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

    /// The line of a job. The result is an object.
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
pub struct Results {
    /// The first one, with its file and its shard.
    first: Option<(Manifest, String, Shard)>,
    work: String,
    /// Each with the place of its file in `files`. They are kept as text, which is small.
    lines: BTreeMap<usize, (String, usize)>,
    files: Vec<String>,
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

/// Whether a limit left something `unknown` in the result of a check. Such a job is done again when its file is
/// resumed, and the later line replaces the earlier. What a fault leaves unknown is final.
pub fn is_undecided(result: &Json) -> bool {
    let by_fault = Stop::EvalError.to_string();
    result["unknown"]
        .as_object()
        .is_some_and(|reasons| reasons.values().any(|reason| *reason != by_fault))
}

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

impl Results {
    /// Adds the lines of a file.
    pub fn read(&mut self, file: &str, text: &str) -> Result<()> {
        self.files.push(file.to_owned());
        for (number, line) in (1..)
            .zip(text.lines())
            .filter(|(_, line)| !line.trim().is_empty())
        {
            let unreadable = |why: &str| {
                Diagnostic::error(format!("line {number} of `{file}` is no result: {why}"))
            };
            let (result, stamp) = unstamped(line).map_err(|why| unreadable(&why))?;
            if let (None, Some(manifest)) = (&self.first, &stamp.manifest) {
                (self.first, self.work) = (
                    Some((manifest.clone(), file.to_owned(), stamp.part)),
                    manifest.fingerprint(),
                );
            }
            let (manifest, first, shard) = self
                .first
                .as_ref()
                .ok_or_else(|| unreadable("the first line of its shard is missing"))?;
            let mismatch = |how: String| {
                let error = Diagnostic::error(format!(
                    "`{first}` and `{file}` are not parts of the same work: {how}"
                ));
                Err(error
                    .help("run every shard with the same command, but for the I of `--shard I/N`")
                    .into())
            };
            if stamp.work != self.work || stamp.job >= manifest.jobs {
                let how = stamp
                    .manifest
                    .as_ref()
                    .and_then(|other| manifest.difference(other));
                return mismatch(
                    how.unwrap_or_else(|| format!("line {number} is of another command")),
                );
            } else if stamp.part.of != shard.of {
                return mismatch(format!("they are shards {shard} and {}", stamp.part));
            }
            let own = self.files.len() - 1;
            let is_redone = |(line, file): &(String, usize)| {
                *file == own && serde_json::from_str(line).is_ok_and(|result| is_undecided(&result))
            };
            let replaced = self.lines.insert(stamp.job, (result.to_string(), own));
            if let Some((_, earlier)) = replaced.filter(|earlier| !is_redone(earlier)) {
                let (part, earlier) = (stamp.part, &self.files[earlier]);
                let error = Diagnostic::error(format!(
                    "shard {part} is repeated: it is in `{earlier}` and in `{file}`"
                ));
                return Err(error.help("give each shard once").into());
            }
        }
        Ok(())
    }

    /// The work that the lines are of, and the shard of the first.
    pub fn manifest(&self) -> Option<(&Manifest, Shard)> {
        self.first
            .as_ref()
            .map(|(manifest, _, shard)| (manifest, *shard))
    }

    /// The manifest, if every job is there.
    pub fn complete(&self) -> Result<&Manifest> {
        let (manifest, shard) = self.manifest().ok_or_else(|| {
            Diagnostic::error("there are no results to merge")
                .help("`stats` and `check` write them with `--shard I/N`")
        })?;
        let mut shards = (1..=shard.of).take(manifest.jobs).filter_map(|index| {
            let (part, is_there) = (Shard { index, ..shard }, |job: &usize| {
                self.lines.contains_key(job)
            });
            match (
                part.jobs(manifest.jobs).filter(is_there).count(),
                part.jobs(manifest.jobs).count(),
            ) {
                (there, all) if there == all => None,
                (0, _) => Some(format!("shard {part} is missing")),
                (there, all) => Some(format!(
                    "shard {part} is missing {} of {}",
                    all - there,
                    counted(all, "job")
                )),
            }
        });
        let mut lacking: Vec<String> = shards.by_ref().take(8).collect();
        lacking.extend(
            shards
                .next()
                .map(|_| format!("{} more", 1 + shards.count())),
        );
        match lacking.is_empty() {
            true => Ok(manifest),
            false => Err(Diagnostic::error(listed(lacking, "and"))
                .help("run a shard again with `--results FILE`, and it does only what that file lacks")
                .into()),
        }
    }

    /// Forgets the results that [`is_undecided`].
    pub fn drop_undecided(&mut self) {
        self.lines.retain(|_, (line, _)| {
            !serde_json::from_str(line).is_ok_and(|result| is_undecided(&result))
        });
    }

    pub fn into_jobs<R: DeserializeOwned>(self) -> Result<BTreeMap<usize, R>> {
        let parsed = |(job, (line, file)): (usize, (String, usize))| {
            let unreadable = |cause| {
                Diagnostic::error(format!(
                    "a result in `{}` cannot be read: {cause}",
                    self.files[file]
                ))
            };
            // By way of a value, since the direct parser may lose the last bit of a fraction.
            let result = serde_json::from_str(&line).and_then(serde_json::from_value);
            result
                .map(|result| (job, result))
                .map_err(|cause| Error::from(unreadable(cause)))
        };
        self.lines.into_iter().map(parsed).collect()
    }
}
