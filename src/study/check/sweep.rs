//! The checks that one `check` command makes.

use serde_json::json;

use super::checker::CheckJob;
use super::record::CheckPlan;
use super::selection::Selection;
use crate::base::diagnostic::Result;
use crate::check::CheckRequest;
use crate::study::instance::Instance;
use crate::study::shard::{Manifest, digest_of_inputs};
use crate::study::sweep::Sweep;

/// Each of some requests on each of some instances.
pub struct CheckSweep {
    /// There is at least one.
    pub instances: Vec<Instance>,
    requests: Vec<CheckRequest>,
    pub plan: CheckPlan,
}

impl CheckSweep {
    pub fn new(sweep: Sweep, selection: &Selection) -> Result<Self> {
        let requests = selection.requests(&sweep.instances[0].protocol)?;
        Ok(Self {
            plan: CheckPlan::new(selection, &requests, sweep.skipped),
            instances: sweep.instances,
            requests,
        })
    }

    pub fn job_count(&self) -> usize {
        self.instances.len() * self.requests.len()
    }

    /// Whether just one check was asked for, so that it is reported in full and not as a row.
    pub fn is_single_check(&self) -> bool {
        self.job_count() == 1 && self.plan.skipped == 0
    }

    /// The jobs with these indices.
    pub fn jobs(&self, indices: &[usize]) -> Vec<CheckJob<'_>> {
        let all = CheckJob::all(&self.instances, &self.requests);
        indices.iter().map(|&index| all[index]).collect()
    }

    /// Describes this work for its shards. `format` is the value of `--format`.
    pub fn manifest(&self, seed: Option<u64>, format: String) -> Manifest {
        Manifest {
            command: "check".to_owned(),
            jobs: self.job_count(),
            seed,
            format,
            inputs: digest_of_inputs(&self.instances),
            plan: json!(self.plan),
            scopes: Vec::new(),
        }
    }
}
