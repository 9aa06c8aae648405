//! Does the jobs of a plan.

use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;

use super::batch::Batch;
use super::interruption::go_on;
use super::plan::{Job, Precision};
use super::request::Experiment;
use super::search;
use super::trial_runner::TrialRunner;
use crate::base::control::WorkUnit;
use crate::base::diagnostic::Result;
use crate::study::scheduler::{Delivery, Demand, JobScheduler, Workload};

/// The parts into which a wave of trials is cut, so that all threads share it.
const WAVE_PARTS: u64 = 64;

/// An experiment while its jobs are being done. Its progress is counted in parts, of which a trial has one
/// for each processor.
pub struct Campaign<'a> {
    experiment: &'a Experiment,
    scheduler: &'a JobScheduler,
    /// For each thread, the runner of the cell that it last worked on, whose tables have been filled.
    runners: Vec<Mutex<Option<KeptRunner<'a>>>>,
}

struct KeptRunner<'a> {
    cell: usize,
    runner: TrialRunner<'a>,
}

impl<'a> Campaign<'a> {
    pub fn new(experiment: &'a Experiment, scheduler: &'a JobScheduler) -> Self {
        Self {
            experiment,
            scheduler,
            runners: (0..scheduler.threads()).map(|_| Mutex::default()).collect(),
        }
    }

    /// Does some jobs, and hands over each batch when it is done. A halt makes it end with an error.
    pub fn run(
        &self,
        jobs: &[usize],
        mut deliver: impl FnMut(usize, Batch) -> Result<()> + Send,
    ) -> Result<()> {
        let control = &self.scheduler.control;
        control.begin_sweep(
            WorkUnit::Parts,
            jobs.iter().map(|&job| self.parts(job)).sum(),
        );

        // A job with a precision spreads its own trials over the threads.
        let is_precise = |job: &usize| matches!(self.experiment.plan.job(*job).1, Job::Precise(_));
        let mut jobs = jobs.to_vec();
        jobs.sort_by_key(|job| !is_precise(job));
        let workload = Workload {
            jobs: &jobs,
            unit: None,
            delivery: Delivery::AsDone,
            runs_alone: &is_precise,
            run: &|&job| self.run_job(job),
        };
        let unreached = self.scheduler.run(&workload, |&job, batch| {
            deliver(job, batch)?;
            Ok(Demand::More)
        })?;
        if unreached > 0 {
            go_on(control)
        } else {
            Ok(())
        }
    }

    /// The parts of a job that are known beforehand.
    fn parts(&self, job: usize) -> u64 {
        let plan = &self.experiment.plan;
        let (cell, job) = plan.job(job);
        let size = u64::from(plan.cells[cell].size);
        match job {
            Job::Trials(numbers) => (numbers.end - numbers.start) * size,
            Job::Precise(_) => plan.trials * size,
            Job::Search(_) => search::PARTS,
        }
    }

    fn run_job(&self, job: usize) -> Result<Batch> {
        let plan = &self.experiment.plan;
        match plan.job(job) {
            (cell, Job::Trials(numbers)) => self.with_runner(cell, |runner| runner.trials(numbers)),
            (cell, Job::Precise(precision)) => self.until_precise(cell, precision),
            (cell, Job::Search(number)) => {
                let search = plan
                    .search
                    .as_ref()
                    .expect("only a plan with a search has such jobs");
                self.with_runner(cell, |runner| runner.search(search, number))
            }
        }
    }

    /// Does some work with this thread's runner for a cell, which is made anew if the thread has another's.
    fn with_runner(
        &self,
        cell: usize,
        work: impl FnOnce(&mut TrialRunner<'a>) -> Result<Batch>,
    ) -> Result<Batch> {
        let control = &self.scheduler.control;
        let thread = rayon::current_thread_index().unwrap_or(0);
        let mut slot = self.runners[thread].lock().expect("no holder panics");
        let kept = slot.take().filter(|kept| kept.cell == cell);
        go_on(control)?;
        let kept = match kept {
            Some(kept) => kept,
            None => KeptRunner {
                cell,
                runner: self.new_runner(cell)?,
            },
        };
        let batch = work(&mut slot.insert(kept).runner)?;
        // A halt may have cut the evaluation of a claim short, and such a batch must not count as done.
        go_on(control)?;
        Ok(batch)
    }

    fn new_runner(&self, cell: usize) -> Result<TrialRunner<'a>> {
        let Experiment { plan, setups, .. } = self.experiment;
        let control = &self.scheduler.control;
        let setup = &setups[cell];
        let mut vm = setup.instance.bind()?;
        vm.obey(control.clone());
        let request = self.experiment.run_request(setup);
        let header = setup.instance.header("", None);
        TrialRunner::new(plan, &plan.cells[cell], vm, &request, header, control)
    }

    /// Runs trials in waves, each as large as the intervals of those before it suggest.
    fn until_precise(&self, cell: usize, precision: Precision) -> Result<Batch> {
        let plan = &self.experiment.plan;
        let mut all = Batch::default();
        let mut wanted = plan.trials;
        loop {
            for batch in self.wave(cell, all.trials.len() as u64..wanted) {
                all.add(batch?);
            }
            let excess = precision.excess(&all.trials).unwrap_or(0.0);
            if excess <= 1.0 || wanted >= precision.max_trials {
                return Ok(all);
            }
            // An interval narrows with the square root of the number of trials.
            let enough = wanted as f64 * (excess * excess).clamp(1.05, 8.0);
            wanted = (enough.ceil() as u64).min(precision.max_trials);
            let added = wanted - all.trials.len() as u64;
            self.scheduler
                .control
                .extend_sweep(added * u64::from(plan.cells[cell].size));
        }
    }

    /// Runs the trials of these numbers on all threads. The batches are in the order of the numbers.
    fn wave(&self, cell: usize, numbers: Range<u64>) -> Vec<Result<Batch>> {
        let cut = |part: u64| numbers.start + (numbers.end - numbers.start) * part / WAVE_PARTS;
        (0..WAVE_PARTS)
            .into_par_iter()
            .map(|part| self.with_runner(cell, |runner| runner.trials(cut(part)..cut(part + 1))))
            .collect()
    }
}
