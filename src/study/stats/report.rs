//! What a campaign has shown.

use std::collections::BTreeMap;

use super::batch::{Batch, ClaimTally, Evidence, Trial, TrialEnding};
use super::growth::GrowthSeries;
use super::plan::{CampaignPlan, ClaimedBound, MEASURES, MonitoredClaim, PlanCell};
use super::statistics::Distribution;
use crate::base::model::Measure;
use crate::study::conclusion::Conclusion;

pub struct StatsReport<'a> {
    pub plan: &'a CampaignPlan,
    pub rows: Vec<CellResult<'a>>,
    pub series: Vec<GrowthSeries>,
}

pub struct CellResult<'a> {
    pub plan: &'a CampaignPlan,
    pub cell: &'a PlanCell,
    pub batch: Batch,
    pub stabilized: usize,
    /// Steps, moves and rounds and, after faults, `others` and `spread`. None if no trial stabilized.
    pub quantities: Vec<(&'static str, Distribution)>,
    /// Whether the precision was reached, if one was asked for.
    pub is_precise: Option<bool>,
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

impl<'a> StatsReport<'a> {
    /// Of the cells whose jobs are all there.
    pub fn new(plan: &'a CampaignPlan, mut batches: BTreeMap<usize, Batch>) -> Self {
        let row = |(place, cell)| {
            let mut joined = Batch::default();
            for job in place * plan.jobs_per_cell()..(place + 1) * plan.jobs_per_cell() {
                joined.add(batches.remove(&job)?);
            }
            Some(CellResult::new(plan, cell, joined))
        };
        let rows: Vec<CellResult<'_>> = plan.cells.iter().enumerate().filter_map(row).collect();
        Self {
            plan,
            series: GrowthSeries::of(&rows),
            rows,
        }
    }

    /// Whether every cell of the plan has its row.
    pub fn is_whole(&self) -> bool {
        self.rows.len() == self.plan.cells.len()
    }

    pub fn conclusion(&self) -> Conclusion {
        let is_open = |row: &CellResult<'_>| {
            let has_unknown = row
                .claims()
                .any(|(.., verdict)| verdict == TrialVerdict::Unknown);
            has_unknown || row.is_precise == Some(false)
        };
        let fails = self.rows.iter().any(|row| row.batch.fails());
        Conclusion::of(fails, !self.is_whole() || self.rows.iter().any(is_open))
    }
}

impl<'a> CellResult<'a> {
    fn new(plan: &'a CampaignPlan, cell: &'a PlanCell, batch: Batch) -> Self {
        let trials = &batch.trials;
        let of = |name, value: &dyn Fn(&Trial) -> Option<u64>| {
            Some((name, Distribution::of(trials, value)?))
        };
        let counted =
            MEASURES.map(|measure| of(measure.word(), &|trial| Some(trial.counts.of(measure))));
        let others = of("others", &|trial| Some(trial.recovery?.others));
        let spread = of("spread", &|trial| Some(trial.recovery?.spread));
        Self {
            plan,
            cell,
            stabilized: trials.iter().filter(|trial| trial.has_stabilized()).count(),
            quantities: counted
                .into_iter()
                .chain([others, spread])
                .flatten()
                .collect(),
            is_precise: plan
                .precision
                .map(|precision| precision.excess(trials).is_some_and(|excess| excess <= 1.0)),
            batch,
        }
    }

    pub fn distribution(&self, measure: Measure) -> Option<&Distribution> {
        self.quantities
            .iter()
            .find(|quantity| quantity.0 == measure.word())
            .map(|quantity| &quantity.1)
    }

    /// The command that repeats a trial.
    pub fn command(&self, trial: usize) -> String {
        let lead = self.batch.trials[trial]
            .recovery
            .map(|recovery| recovery.lead);
        self.plan.command(self.cell, trial as u64, lead, None)
    }

    /// Each way in which trials did not stabilize: how many, and the first.
    pub fn shortfalls(&self) -> impl Iterator<Item = (TrialEnding, usize, usize)> {
        [
            TrialEnding::MaxSteps,
            TrialEnding::Deadlock,
            TrialEnding::Fault,
        ]
        .into_iter()
        .filter_map(|ending| {
            let mut such = self
                .batch
                .trials
                .iter()
                .enumerate()
                .filter(|(_, trial)| trial.ending == ending);
            such.next()
                .map(|(first, _)| (ending, 1 + such.count(), first))
        })
    }

    /// The mean number of moves of each action, over the trials that stabilized.
    pub fn actions(&self) -> impl Iterator<Item = (&str, f64)> {
        self.cell
            .actions
            .iter()
            .enumerate()
            .filter(|_| self.stabilized > 0)
            .map(|(place, label)| {
                let stabilized = self
                    .batch
                    .trials
                    .iter()
                    .filter(|trial| trial.has_stabilized());
                let moves: u64 = stabilized
                    .filter_map(|trial| trial.actions.get(place))
                    .sum();
                (label.as_str(), moves as f64 / self.stabilized as f64)
            })
    }

    pub fn claims(&self) -> impl Iterator<Item = (&MonitoredClaim, &ClaimTally, TrialVerdict)> {
        self.cell
            .claims
            .iter()
            .zip(&self.batch.claims)
            .map(|(claim, tally)| {
                let verdict = match tally {
                    ClaimTally {
                        violation: Some(_), ..
                    } => TrialVerdict::Violated,
                    _ if !claim.is_refutable => TrialVerdict::NotMonitored,
                    ClaimTally {
                        unknown: Some(_), ..
                    } => TrialVerdict::Unknown,
                    ClaimTally { exercised: 0, .. } => TrialVerdict::NotExercised,
                    _ => TrialVerdict::NoViolation,
                };
                (claim, tally, verdict)
            })
    }

    /// Every trace, with the name of what it shows.
    pub fn evidence(&self) -> impl Iterator<Item = (&str, &Evidence)> {
        let shrunk = self.claims().filter_map(|(claim, tally, _)| {
            Some((&*claim.name, tally.violation.as_ref()?.shrunk.as_ref()?))
        });
        self.batch
            .found
            .iter()
            .map(|found| ("search", &found.evidence))
            .chain(shrunk)
    }

    /// How many trials violate the claim at a place.
    pub fn violations(&self, claim: usize) -> usize {
        self.batch
            .trials
            .iter()
            .filter(|trial| trial.violated.contains(&claim))
            .count()
    }

    /// Each bound with what the finished runs measured against it.
    pub fn bounds(&self) -> impl Iterator<Item = Measurement<'_>> {
        self.claims().filter_map(|(claim, tally, _)| {
            let (bound, reading) = (claim.bound.as_ref()?, tally.reading.as_ref()?);
            let finished = tally.exercised - tally.unfinished;
            // Some stored results have unfinished runs in their readings, and no count of them.
            let counts_as_trials_do =
                bound.is_plain && self.plan.until.is_none() && self.cell.faults.is_none();
            if counts_as_trials_do && finished > self.stabilized as u64 {
                return None;
            }
            let mean = (finished > 0).then(|| reading.total as f64 / finished as f64);
            Some(Measurement {
                claim: &claim.name,
                bound,
                measured: if bound.is_expected {
                    mean?
                } else {
                    reading.count as f64
                },
                claimed: reading.bound,
                unfinished: tally.unfinished,
            })
        })
    }
}
