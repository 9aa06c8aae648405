//! Does the jobs of a plan, on the threads of the pool that it is called in.

use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;

use super::plan::Job;
use super::{Batch, Bench, Distribution, MEASURES, Plan, Precision, Trial};
use crate::base::diagnostic::{Cause, Diagnostic, Error, Result};

/// Is told how far a campaign is, in parts of which a trial has one for each processor.
pub trait Progress: Sync {
    /// There are so many more to do.
    fn expect(&self, parts: u64);

    /// So many more are done. The answer is whether to go on.
    fn advance(&self, parts: u64) -> bool;
}

pub(super) fn interrupted() -> Error {
    Error::from(Diagnostic::error("the campaign was interrupted")).because(Cause::Limit)
}

pub struct Campaign<'a> {
    plan: &'a Plan,
    prepare: &'a (dyn Fn(usize) -> Result<Bench<'a>> + Sync),
    progress: &'a dyn Progress,
    /// The last cell of each thread, whose tables have been filled.
    benches: Vec<Mutex<Option<(usize, Bench<'a>)>>>,
}

impl<'a> Campaign<'a> {
    pub fn new(
        plan: &'a Plan,
        prepare: &'a (dyn Fn(usize) -> Result<Bench<'a>> + Sync),
        progress: &'a dyn Progress,
    ) -> Self {
        Self {
            plan,
            prepare,
            progress,
            benches: (0..rayon::current_num_threads())
                .map(|_| Mutex::default())
                .collect(),
        }
    }

    /// The parts of a job that are known beforehand.
    fn parts(&self, job: usize) -> u64 {
        let (cell, job) = self.plan.job(job);
        let size = u64::from(self.plan.cells[cell].size);
        match job {
            Job::Trials(numbers) => (numbers.end - numbers.start) * size,
            Job::Precise(_) => self.plan.trials * size,
            Job::Search(_) => super::search::PARTS,
        }
    }

    /// Hands over each batch when it is done. The error is that of the first job that has one.
    pub fn work(
        &self,
        jobs: &[usize],
        done: impl Fn(usize, Batch) -> Result<()> + Sync,
    ) -> Result<()> {
        self.progress
            .expect(jobs.iter().map(|&job| self.parts(job)).sum());
        let (precise, plain): (Vec<usize>, Vec<usize>) = jobs
            .iter()
            .partition(|&&job| matches!(self.plan.job(job).1, Job::Precise(_)));
        precise
            .into_iter()
            .try_for_each(|job| done(job, self.job(job)?))?;
        let queue = Mutex::new(plain.into_iter());
        let next = || queue.lock().expect("no holder panics").next();
        let failures = rayon::broadcast(|_| {
            let failure =
                |job| Some((job, self.job(job).and_then(|batch| done(job, batch)).err()?));
            std::iter::from_fn(next)
                .find_map(failure)
                .inspect(|_| while next().is_some() {})
        });
        failures
            .into_iter()
            .flatten()
            .min_by_key(|failure| failure.0)
            .map_or(Ok(()), |failure| Err(failure.1))
    }

    fn job(&self, number: usize) -> Result<Batch> {
        match self.plan.job(number) {
            (cell, Job::Trials(numbers)) => self.on(cell, |bench| bench.trials(numbers)),
            (cell, Job::Precise(precision)) => self.until_precise(cell, precision),
            (cell, Job::Search(number)) => {
                let search = self
                    .plan
                    .search
                    .as_ref()
                    .expect("only a plan with a search has such jobs");
                self.on(cell, |bench| bench.search(search, number))
            }
        }
    }

    fn on(&self, cell: usize, work: impl FnOnce(&mut Bench<'a>) -> Result<Batch>) -> Result<Batch> {
        let mut slot = self.benches[rayon::current_thread_index().unwrap_or(0)]
            .lock()
            .expect("no holder panics");
        let kept = slot.take().filter(|kept| kept.0 == cell);
        if !self.progress.advance(0) {
            return Err(interrupted());
        }
        let kept = kept.map_or_else(|| (self.prepare)(cell).map(|bench| (cell, bench)), Ok)?;
        let batch = work(&mut slot.insert(kept).1)?;
        // A halt may have cut the evaluation of a claim short, and such a batch must not count as done.
        if self.progress.advance(0) {
            Ok(batch)
        } else {
            Err(interrupted())
        }
    }

    /// Runs trials in waves, each as large as those before it suggest.
    fn until_precise(&self, cell: usize, precision: Precision) -> Result<Batch> {
        let (mut all, mut wanted) = (Batch::default(), self.plan.trials);
        loop {
            let done = all.trials.len() as u64;
            let cut = |part: u64| done + (wanted - done) * part / 64;
            let ranges: Vec<Range<u64>> = (0..64).map(|part| cut(part)..cut(part + 1)).collect();
            let batches: Vec<_> = ranges
                .into_par_iter()
                .map(|range| self.on(cell, |bench| bench.trials(range)))
                .collect();
            batches
                .into_iter()
                .try_for_each(|batch| batch.map(|batch| all.add(batch)))?;
            match precision
                .excess(&all.trials)
                .filter(|&excess| excess > 1.0 && wanted < precision.max_trials)
            {
                Some(excess) => {
                    let more = wanted as f64 * (excess * excess).clamp(1.05, 8.0);
                    wanted = (more.ceil() as u64).min(precision.max_trials);
                    self.progress.expect(
                        (wanted - all.trials.len() as u64) * u64::from(self.plan.cells[cell].size),
                    );
                }
                None => return Ok(all),
            }
        }
    }
}

impl Precision {
    /// How many times too wide the widest interval is. `None` if too few trials stabilized to have one.
    pub(super) fn excess(self, trials: &[Trial]) -> Option<f64> {
        MEASURES.into_iter().try_fold(0.0, |excess: f64, measure| {
            let distribution = Distribution::of(trials, |trial| Some(trial.counts.of(measure)))?;
            let margin = distribution.margin?;
            Some(if margin == 0.0 {
                excess
            } else {
                excess.max(margin / (self.share * distribution.mean))
            })
        })
    }
}
