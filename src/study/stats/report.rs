//! What a campaign has shown.

use std::collections::BTreeMap;

use super::batch::Batch;
use super::cell_result::{CellResult, TrialVerdict};
use super::growth::GrowthSeries;
use super::plan::CampaignPlan;
use crate::study::conclusion::Conclusion;

/// The results of a campaign, from which every format is written.
pub struct StatsReport<'a> {
    pub plan: &'a CampaignPlan,
    /// One for each cell whose jobs are all done.
    pub rows: Vec<CellResult<'a>>,
    pub series: Vec<GrowthSeries>,
}

impl<'a> StatsReport<'a> {
    /// Joins the batches, given by job. A cell that lacks one is left out.
    pub fn new(plan: &'a CampaignPlan, mut batches: BTreeMap<usize, Batch>) -> Self {
        let jobs = plan.jobs_per_cell();
        let row = |(index, cell)| {
            let mut joined = Batch::default();
            for job in index * jobs..(index + 1) * jobs {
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
                .any(|claim| claim.verdict == TrialVerdict::Unknown);
            has_unknown || row.is_precise == Some(false)
        };
        let fails = self.rows.iter().any(|row| row.batch.fails());
        Conclusion::of(fails, !self.is_whole() || self.rows.iter().any(is_open))
    }
}
