//! What a job gives. Joining batches is associative, so it does not matter where they were cut.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::base::diagnostic::Result;
use crate::base::model::Daemon;
use crate::system::Vm;
use crate::trace::{Counts, Header, JsonWriter, TextWriter, Trace};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Batch {
    pub trials: Vec<Trial>,
    /// One for each claim of the cell.
    pub claims: Vec<ClaimTally>,
    pub found: Option<SearchResult>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trial {
    pub ending: TrialEnding,
    /// From the start, or from the faults.
    pub counts: Counts,
    /// The moves by label.
    pub actions: Vec<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub recovery: Option<Recovery>,
    /// Places among the claims of the cell.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub violated: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TrialEnding {
    #[default]
    Stabilized,
    Deadlock,
    MaxSteps,
    Fault,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Recovery {
    /// The steps before the faults.
    pub lead: u64,
    /// The processors that moved without having been corrupted.
    pub others: u64,
    /// How far the farthest of them is from a corrupted one.
    pub spread: u64,
}

/// What the trials have shown of a claim.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ClaimTally {
    /// The trials that met what it speaks of.
    pub exercised: u64,
    /// Those of them that ended before the count of a bound was complete, and so give no reading.
    #[serde(skip_serializing_if = "is_zero")]
    pub unfinished: u64,
    /// Why it could not be followed through some trial.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reading: Option<Reading>,
    /// The first one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub violation: Option<Violation>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// The count that came closest to a bound, or went furthest past it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reading {
    pub count: u64,
    pub bound: f64,
    /// The sum of that count over the trials.
    pub total: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Violation {
    /// The instance of the claim, or what the fault is.
    pub detail: String,
    /// The length of the computation that showed it.
    pub steps: u64,
    /// `None` if the search found it.
    pub command: Option<String>,
    pub shrunk: Option<Evidence>,
}

/// The longest computation that a search has found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SearchResult {
    pub count: u64,
    /// Whether it ends in a loop or a deadlock that makes the worst case unbounded.
    pub is_unbounded: bool,
    pub evidence: Evidence,
}

/// A trace that has been validated.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Evidence {
    pub steps: u64,
    /// The lines that `replay` reads.
    pub lines: Vec<Json>,
    /// The same for people, if it is small enough for a report.
    pub text: Option<String>,
}

impl Evidence {
    /// The trace as `replay` reads it.
    pub fn saved(&self) -> String {
        self.lines.iter().map(|line| format!("{line}\n")).collect()
    }

    pub(super) fn new(
        trace: &Trace,
        machine: &mut Vm,
        daemon: Daemon,
        header: Header,
    ) -> Result<Self> {
        let header = Header {
            loop_start: trace.loop_start,
            ..header
        };
        let is_small = machine.size() <= 32 && trace.steps.len() <= 24;
        let text = is_small
            .then(|| {
                trace.write(
                    machine,
                    daemon,
                    &mut TextWriter::bare(header.clone()),
                    |_, _, _| Ok(()),
                )
            })
            .transpose()?;
        let json = trace.write(machine, daemon, &mut JsonWriter::new(header), |_, _, _| {
            Ok(())
        })?;
        let lines = json
            .lines()
            .map(|line| serde_json::from_str(line).expect("a trace is JSON"))
            .collect();
        Ok(Self {
            steps: trace.steps.len() as u64,
            lines,
            text,
        })
    }
}

impl TrialEnding {
    pub fn word(self) -> &'static str {
        match self {
            Self::Stabilized => "stabilized",
            Self::Deadlock => "deadlock",
            Self::MaxSteps => "max-steps",
            Self::Fault => "fault",
        }
    }
}

impl Trial {
    pub fn has_stabilized(&self) -> bool {
        self.ending == TrialEnding::Stabilized
    }
}

impl Reading {
    pub(super) fn join(self, later: Self) -> Self {
        let (slack, total) = (
            |reading: &Self| reading.bound - reading.count as f64,
            self.total + later.total,
        );
        Self {
            total,
            ..if slack(&later) < slack(&self) {
                later
            } else {
                self
            }
        }
    }
}

impl ClaimTally {
    pub(super) fn add(&mut self, later: Self) {
        self.exercised += later.exercised;
        self.unfinished += later.unfinished;
        self.unknown = self.unknown.take().or(later.unknown);
        self.reading = self
            .reading
            .take()
            .into_iter()
            .chain(later.reading)
            .reduce(Reading::join);
        self.violation = self.violation.take().or(later.violation);
    }
}

impl Batch {
    pub(super) fn add(&mut self, later: Self) {
        self.trials.extend(later.trials);
        self.claims.resize(
            self.claims.len().max(later.claims.len()),
            ClaimTally::default(),
        );
        self.claims
            .iter_mut()
            .zip(later.claims)
            .for_each(|(tally, later)| tally.add(later));
        let rank = |found: &Option<SearchResult>| {
            found
                .as_ref()
                .map(|found| (found.is_unbounded, found.count))
        };
        if rank(&later.found) > rank(&self.found) {
            self.found = later.found;
        }
    }

    /// Whether a trial did not stabilize, or a claim was violated.
    pub fn fails(&self) -> bool {
        self.trials
            .iter()
            .any(|trial| !trial.has_stabilized() || !trial.violated.is_empty())
            || self.claims.iter().any(|tally| tally.violation.is_some())
    }
}
