//! Runs the jobs of a sweep on a pool of threads. `check`, `compare`, `mutate` and `stats` all use it.
//!
//! Jobs are started in their order, so the error of a sweep is that of its first job with an error, however
//! many threads there are.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use crate::base::control::{Control, WorkUnit};
use crate::base::diagnostic::{Diagnostic, Error, Result};
use crate::base::memory;

/// A pool of threads, and the control through which its work is watched and halted.
pub struct JobScheduler {
    pool: rayon::ThreadPool,
    pub control: Arc<Control>,
}

/// The jobs of a sweep, and how to do one.
pub struct Workload<'a, J, T> {
    pub jobs: &'a [J],
    /// What a job is called in the line of progress. `None` if the jobs count their own progress.
    pub unit: Option<WorkUnit>,
    pub delivery: Delivery,
    /// Whether a job needs all the threads and all the memory, so that no other may run beside it.
    pub runs_alone: &'a (dyn Fn(&J) -> bool + Sync),
    pub run: &'a (dyn Fn(&J) -> Result<T> + Sync),
}

/// When the output of a job is handed over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    /// After those of all earlier jobs.
    InOrder,
    AsDone,
}

/// What the receiver of an output wants next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    More,
    /// No more outputs are wanted, as when nobody reads them.
    Enough,
}

impl JobScheduler {
    /// `threads` is one a core by default, and never more than the address space has room for.
    pub fn new(threads: Option<usize>, control: Arc<Control>) -> Result<Self> {
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads.unwrap_or_else(cores).min(memory::most_threads()))
            .stack_size(memory::THREAD_STACK)
            .build()
            .map_err(|cause| {
                Diagnostic::error(format!("cannot start the threads: {cause}"))
                    .help("lower `--threads`")
            })?;
        Ok(Self { pool, control })
    }

    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Runs one task, which may use all the threads.
    pub fn install<T: Send>(&self, task: impl FnOnce() -> T + Send) -> T {
        self.pool.install(task)
    }

    /// Does the jobs, and hands each with its output to `deliver`, one at a time.
    ///
    /// Returns how many jobs a halt has kept from being started. The first is always started, so that there
    /// is something to report.
    pub fn run<J: Sync, T: Send>(
        &self,
        workload: &Workload<'_, J, T>,
        deliver: impl FnMut(&J, T) -> Result<Demand> + Send,
    ) -> Result<usize> {
        if let Some(unit) = workload.unit {
            self.control.begin_sweep(unit, workload.jobs.len() as u64);
        }
        let execution = Execution {
            workload,
            control: &self.control,
            started: Mutex::new(0),
            outbox: Mutex::new(Outbox {
                deliver,
                waiting: BTreeMap::new(),
                delivered: 0,
                first_error: None,
                is_stopped: false,
            }),
        };
        while execution.has_next(execution.started()) {
            if let Some(index) = execution.take_if(workload.runs_alone) {
                self.pool.install(|| execution.run(index));
            } else {
                self.pool.broadcast(|_| execution.run_shared_jobs());
            }
        }
        execution.finish()
    }

    /// The outputs of the jobs that were started, in their order. These jobs all run side by side.
    pub fn collect<J: Sync, T: Send>(
        &self,
        jobs: &[J],
        unit: WorkUnit,
        run: impl Fn(&J) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let workload = Workload {
            jobs,
            unit: Some(unit),
            delivery: Delivery::InOrder,
            runs_alone: &|_| false,
            run: &run,
        };
        let mut outputs = Vec::new();
        self.run(&workload, |_, output| {
            outputs.push(output);
            Ok(Demand::More)
        })?;
        Ok(outputs)
    }
}

/// One call of [`JobScheduler::run`], as its threads share it.
struct Execution<'a, J, T, D> {
    workload: &'a Workload<'a, J, T>,
    control: &'a Control,
    /// How many jobs have been started, which is the index of the next.
    started: Mutex<usize>,
    outbox: Mutex<Outbox<T, D>>,
}

/// The outputs on their way to the receiver.
struct Outbox<T, D> {
    deliver: D,
    /// The outputs that wait for an earlier job, by the index of their own.
    waiting: BTreeMap<usize, T>,
    delivered: usize,
    /// The error of the earliest job that has one, with the index of that job.
    first_error: Option<(usize, Error)>,
    is_stopped: bool,
}

impl<J, T, D: FnMut(&J, T) -> Result<Demand>> Execution<'_, J, T, D> {
    fn started(&self) -> usize {
        *self.started.lock().expect("no holder panics")
    }

    /// Whether there is a job at `index`, and it is still to be started.
    fn has_next(&self, index: usize) -> bool {
        let outbox = self.outbox.lock().expect("no holder panics");
        let has_ended = outbox.is_stopped || outbox.first_error.is_some();
        let is_abandoned = index > 0 && self.control.is_abandoned();
        index < self.workload.jobs.len() && !has_ended && !is_abandoned
    }

    /// Takes the next job if it is of the wanted kind, and gives its index.
    fn take_if(&self, is_wanted: impl Fn(&J) -> bool) -> Option<usize> {
        let mut started = self.started.lock().expect("no holder panics");
        let index = *started;
        if !self.has_next(index) || !is_wanted(&self.workload.jobs[index]) {
            return None;
        }
        *started += 1;
        Some(index)
    }

    /// Takes and does jobs, up to the next that must run alone.
    fn run_shared_jobs(&self) {
        while let Some(index) = self.take_if(|job| !(self.workload.runs_alone)(job)) {
            self.run(index);
        }
    }

    /// Does a job, and delivers every output that is then due.
    fn run(&self, index: usize) {
        let jobs = self.workload.jobs;
        let result = (self.workload.run)(&jobs[index]);
        if self.workload.unit.is_some() {
            self.control.advance_sweep(1);
        }
        let mut outbox = self.outbox.lock().expect("no holder panics");
        match (result, self.workload.delivery) {
            (Err(error), _) => outbox.fail(index, error),
            (Ok(output), Delivery::AsDone) => outbox.hand_over(index, &jobs[index], output),
            (Ok(output), Delivery::InOrder) => {
                outbox.waiting.insert(index, output);
                outbox.hand_over_in_order(jobs);
            }
        }
    }

    /// The first error, or else the number of jobs that a halt has kept from being started.
    fn finish(self) -> Result<usize> {
        let unreached = self.workload.jobs.len() - self.started();
        let outbox = self.outbox.into_inner().expect("no holder panics");
        match outbox.first_error {
            Some((_, error)) => Err(error),
            None if outbox.is_stopped => Ok(0),
            None => Ok(unreached),
        }
    }
}

impl<T, D> Outbox<T, D> {
    /// Keeps the error of a job, unless an earlier job has one.
    fn fail(&mut self, index: usize, error: Error) {
        if self
            .first_error
            .as_ref()
            .is_none_or(|(first, _)| index < *first)
        {
            self.first_error = Some((index, error));
        }
    }

    fn hand_over<J>(&mut self, index: usize, job: &J, output: T)
    where
        D: FnMut(&J, T) -> Result<Demand>,
    {
        if self.is_stopped {
            return;
        }
        let flow = (self.deliver)(job, output).unwrap_or_else(|error| {
            self.fail(index, error);
            Demand::Enough
        });
        self.is_stopped = flow == Demand::Enough;
    }

    /// Hands over the waiting outputs, up to the first job that is still running or has failed.
    fn hand_over_in_order<J>(&mut self, jobs: &[J])
    where
        D: FnMut(&J, T) -> Result<Demand>,
    {
        while let Some(output) = self.waiting.remove(&self.delivered) {
            self.hand_over(self.delivered, &jobs[self.delivered], output);
            self.delivered += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;

    fn scheduler() -> JobScheduler {
        JobScheduler::new(Some(4), Arc::default()).unwrap()
    }

    #[test]
    fn outputs_come_in_order_and_a_large_job_runs_alone() {
        let jobs: Vec<usize> = (0..500).collect();
        let running = AtomicUsize::new(0);
        let is_large = |job: &usize| job % 50 == 7;
        let run = |job: &usize| {
            let others = running.fetch_add(1, SeqCst);
            std::thread::yield_now();
            let others = others + running.fetch_sub(1, SeqCst) - 1;
            assert!(!is_large(job) || others == 0);
            Ok(*job)
        };
        let workload = Workload {
            jobs: &jobs,
            unit: None,
            delivery: Delivery::InOrder,
            runs_alone: &is_large,
            run: &run,
        };
        let mut outputs = Vec::new();
        let unreached = scheduler().run(&workload, |_, output| {
            outputs.push(output);
            Ok(Demand::More)
        });
        assert_eq!(unreached.unwrap(), 0);
        assert_eq!(outputs, jobs);
    }

    #[test]
    fn the_error_is_that_of_the_first_job_with_one() {
        let jobs: Vec<usize> = (0..500).collect();
        let outputs = scheduler().collect(&jobs, WorkUnit::Cases, |&job| match job {
            ..100 => Ok(job),
            _ => Err(Diagnostic::error(format!("job {job}")).into()),
        });
        assert_eq!(outputs.unwrap_err().to_string(), "error: job 100");
    }

    #[test]
    fn an_abandoned_sweep_does_its_first_job_alone() {
        let scheduler = scheduler();
        scheduler.control.abandon();
        let outputs = scheduler.collect(&[1, 2, 3], WorkUnit::Cases, |&job| Ok(job));
        assert_eq!(outputs.unwrap(), [1]);
    }
}
