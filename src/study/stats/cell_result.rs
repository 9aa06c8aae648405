//! What the trials of one cell have shown.

use super::batch::{Batch, ClaimTally, Evidence, Trial, TrialEnding};
use super::plan::{CampaignPlan, ClaimedBound, MEASURES, MonitoredClaim, PlanCell};
use super::statistics::Distribution;
use crate::base::model::Measure;

/// One row of the report of `stats`.
pub struct CellResult<'a> {
    pub plan: &'a CampaignPlan,
    pub cell: &'a PlanCell,
    pub batch: Batch,
    /// How many trials stabilized.
    pub stabilized: usize,
    /// Steps, moves and rounds and, after faults, `others` and `spread`. Empty if no trial stabilized.
    pub quantities: Vec<(&'static str, Distribution)>,
    /// Whether the precision was reached, if one was asked for.
    pub is_precise: Option<bool>,
}

/// What the trials of a cell have shown of one claim.
pub struct ClaimResult<'a> {
    pub claim: &'a MonitoredClaim,
    pub tally: &'a ClaimTally,
    pub verdict: TrialVerdict,
}

/// The trials that did not stabilize, and ended in one way.
pub struct Unstabilized {
    pub ending: TrialEnding,
    pub trials: usize,
    /// The number of the first of them.
    pub first: usize,
}

/// A claimed bound beside the largest count, or for an expectation the mean.
pub struct Measurement<'a> {
    pub claim: &'a str,
    pub bound: &'a ClaimedBound,
    pub measured: f64,
    pub claimed: f64,
    /// The runs that were left out, since they ended before the count did.
    pub unfinished: u64,
}

/// All that trials can say of a claim. It is never that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TrialVerdict {
    NotMonitored,
    NotExercised,
    NoViolation,
    Unknown,
    Violated,
}

impl TrialVerdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::NotMonitored => "not monitored",
            Self::NotExercised => "not exercised",
            Self::NoViolation => "no violation",
            Self::Unknown => "unknown",
            Self::Violated => "violated",
        }
    }
}

impl TrialVerdict {
    fn of(claim: &MonitoredClaim, tally: &ClaimTally) -> Self {
        if tally.violation.is_some() {
            Self::Violated
        } else if !claim.is_refutable {
            Self::NotMonitored
        } else if tally.unknown.is_some() {
            Self::Unknown
        } else if tally.exercised == 0 {
            Self::NotExercised
        } else {
            Self::NoViolation
        }
    }
}

impl<'a> CellResult<'a> {
    /// Summarizes the trials of a cell: the distribution of each quantity, how many stabilized, and whether the
    /// precision that was asked for is reached.
    pub(super) fn new(plan: &'a CampaignPlan, cell: &'a PlanCell, batch: Batch) -> Self {
        let trials = &batch.trials;
        let mut quantities = Vec::new();
        let mut add = |name, value: &dyn Fn(&Trial) -> Option<u64>| {
            if let Some(distribution) = Distribution::of(trials, value) {
                quantities.push((name, distribution));
            }
        };
        for measure in MEASURES {
            add(measure.word(), &|trial| Some(trial.counts.of(measure)));
        }
        add("others", &|trial| Some(trial.recovery?.others));
        add("spread", &|trial| Some(trial.recovery?.spread));
        let is_precise = plan
            .precision
            .map(|precision| precision.excess(trials).is_some_and(|excess| excess <= 1.0));
        let stabilized = trials.iter().filter(|trial| trial.has_stabilized()).count();
        Self {
            plan,
            cell,
            batch,
            stabilized,
            quantities,
            is_precise,
        }
    }

    /// The distribution of a measure over the trials that stabilized, if any did.
    pub fn distribution(&self, measure: Measure) -> Option<&Distribution> {
        let (_, distribution) = self
            .quantities
            .iter()
            .find(|(name, _)| *name == measure.word())?;
        Some(distribution)
    }

    pub fn has_all_stabilized(&self) -> bool {
        self.stabilized == self.batch.trials.len()
    }

    /// The command that repeats a trial.
    pub fn command(&self, trial: usize) -> String {
        let lead = self.batch.trials[trial]
            .recovery
            .map(|recovery| recovery.lead);
        self.plan.command(self.cell, trial as u64, lead, None)
    }

    /// Each way in which some trials did not stabilize.
    pub fn unstabilized(&self) -> impl Iterator<Item = Unstabilized> {
        let trials = &self.batch.trials;
        let endings = [
            TrialEnding::MaxSteps,
            TrialEnding::Deadlock,
            TrialEnding::Fault,
        ];
        endings.into_iter().filter_map(|ending| {
            Some(Unstabilized {
                ending,
                first: trials.iter().position(|trial| trial.ending == ending)?,
                trials: trials.iter().filter(|trial| trial.ending == ending).count(),
            })
        })
    }

    /// Each label with its mean number of moves, over the trials that stabilized. Empty if none did.
    pub fn actions(&self) -> Vec<(&str, f64)> {
        if self.stabilized == 0 {
            return Vec::new();
        }
        let mean = |index: usize| {
            let stabilized = self
                .batch
                .trials
                .iter()
                .filter(|trial| trial.has_stabilized());
            let moves: u64 = stabilized
                .filter_map(|trial| trial.actions.get(index))
                .sum();
            moves as f64 / self.stabilized as f64
        };
        let labels = self.cell.actions.iter().enumerate();
        labels
            .map(|(index, label)| (label.as_str(), mean(index)))
            .collect()
    }

    /// The claims in the order of the cell.
    pub fn claims(&self) -> impl Iterator<Item = ClaimResult<'_>> {
        let tallied = self.cell.claims.iter().zip(&self.batch.claims);
        tallied.map(|(claim, tally)| ClaimResult {
            claim,
            tally,
            verdict: TrialVerdict::of(claim, tally),
        })
    }

    /// Every trace, with the name of what it shows: the search's best, and then each shrunk violation.
    pub fn evidence(&self) -> impl Iterator<Item = (&str, &Evidence)> {
        let searched = self
            .batch
            .found
            .iter()
            .map(|found| ("search", &found.evidence));
        let shrunk = self
            .claims()
            .filter_map(|ClaimResult { claim, tally, .. }| {
                Some((&*claim.name, tally.violation.as_ref()?.shrunk.as_ref()?))
            });
        searched.chain(shrunk)
    }

    /// How many trials violate the claim at an index of the cell's claims.
    pub fn violations(&self, claim: usize) -> usize {
        self.batch
            .trials
            .iter()
            .filter(|trial| trial.violated.contains(&claim))
            .count()
    }

    /// Each bound with what the finished runs measured against it.
    pub fn bounds(&self) -> impl Iterator<Item = Measurement<'_>> {
        self.claims().filter_map(|result| self.measurement(&result))
    }

    /// What the finished runs measured against a claim's bound: the mean if the bound is on an expectation, and
    /// otherwise the maximum. `None` without a bound, or without a reading to trust.
    fn measurement<'r>(&self, result: &ClaimResult<'r>) -> Option<Measurement<'r>> {
        let ClaimResult { claim, tally, .. } = *result;
        let bound = claim.bound.as_ref()?;
        let reading = tally.reading.as_ref()?;
        let finished = tally.exercised - tally.unfinished;
        // Some stored results have unfinished runs in their readings, and no count of them.
        let counts_as_trials_do =
            bound.is_plain && self.plan.until.is_none() && self.cell.faults.is_none();
        if counts_as_trials_do && finished > self.stabilized as u64 {
            return None;
        }
        let measured = if !bound.is_expected {
            reading.count as f64
        } else if finished > 0 {
            reading.total as f64 / finished as f64
        } else {
            return None;
        };
        Some(Measurement {
            claim: &claim.name,
            bound,
            measured,
            claimed: reading.bound,
            unfinished: tally.unfinished,
        })
    }
}
