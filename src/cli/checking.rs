//! What the commands that decide claims share: the flags for the model and the limits, and the sweep.

use clap::ValueEnum;
use rayon::prelude::*;

use super::terminal;
use super::watch::Limits;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::model::{Daemon, Fairness};
use crate::check::{self, Budget, CheckRequest, Checked, EngineChoice, Stop};
use crate::study::Instance;
use crate::typing::{Protocol, WELL_DEFINED};

#[derive(clap::Args, Clone, Debug)]
#[group(id = "checking")]
pub struct Args {
    /// central, locally-central, distributed, synchronous, or `all` [default: the protocol's own]
    #[arg(long, value_parser = one_or_all::<Daemon>, value_delimiter = ',')]
    daemon: Vec<Several<Daemon>>,

    /// none, weak, strong, or `all` [default: the protocol's own]
    #[arg(long, value_parser = one_or_all::<Fairness>, value_delimiter = ',')]
    fairness: Vec<Several<Fairness>>,

    /// How to decide
    #[arg(long, value_enum, default_value_t = EngineChoice::Auto)]
    engine: EngineChoice,

    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Clone, Debug)]
struct Several<T>(Vec<T>);

/// One check to make.
pub struct Job<'a> {
    pub instance: &'a Instance,
    pub question: CheckRequest,
}

impl<'a> Job<'a> {
    /// Each question about each instance.
    pub fn all(instances: &'a [Instance], questions: &[CheckRequest]) -> Vec<Self> {
        let own = |instance| {
            questions
                .iter()
                .cloned()
                .map(move |question| Self { instance, question })
        };
        instances.iter().flat_map(own).collect()
    }
}

/// Of `compare` and `mutate`.
#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// A table
    #[default]
    Text,
    /// One object a line
    Json,
}

/// Checks of at most this many configurations run side by side. A larger one has all the threads and memory.
const SMALL: u64 = 1 << 20;

/// A network of more processors is not bound just to learn that it is not small.
const SMALL_NETWORK: u32 = 64;

impl Args {
    /// The claims of these names, or else all, in each of the models that the flags name.
    pub fn questions(&self, protocol: &Protocol, claims: &[String]) -> Result<Vec<CheckRequest>> {
        fn chosen<T: Copy + Ord>(
            given: &[Several<T>],
            assumed: T,
        ) -> std::collections::BTreeSet<T> {
            let given = given.iter().flat_map(|several| several.0.iter().copied());
            given
                .clone()
                .chain(given.count().eq(&0).then_some(assumed))
                .collect()
        }
        let names = || {
            protocol
                .claims
                .iter()
                .map(|claim| claim.name.as_str())
                .chain([WELL_DEFINED])
        };
        if let Some(unknown) = claims
            .iter()
            .find(|asked| names().all(|name| name != *asked))
        {
            let all = names()
                .map(|name| format!("\"{name}\""))
                .collect::<Vec<_>>()
                .join(", ");
            let error =
                Diagnostic::error(format!("{} has no claim \"{unknown}\"", protocol.name()));
            return Err(error
                .suggest(unknown, names())
                .note(format!("it has {all}"))
                .into());
        }
        let is_asked = |name: &str| claims.is_empty() || claims.iter().any(|asked| asked == name);
        let mut own = CheckRequest {
            well_defined: is_asked(WELL_DEFINED),
            ..CheckRequest::of(protocol)
        };
        own.claims
            .retain(|&claim| is_asked(&protocol.claims[claim].name));
        let (daemons, fairness) = (
            chosen(&self.daemon, own.daemon),
            chosen(&self.fairness, own.fairness),
        );
        let models = daemons
            .iter()
            .flat_map(|&daemon| fairness.iter().map(move |&fairness| (daemon, fairness)));
        Ok(models
            .map(|(daemon, fairness)| CheckRequest {
                daemon,
                fairness,
                ..own.clone()
            })
            .collect())
    }

    /// Call it within the pool of threads.
    pub fn check(&self, job: &Job<'_>) -> Result<Checked> {
        check::check(
            job.instance.bind()?,
            job.question.clone(),
            self.engine,
            &self.budget(),
        )
    }

    pub fn budget(&self) -> Budget {
        Budget::new(self.limits.control.clone(), self.limits.memory())
    }

    /// Makes the checks. `digest` may run on any thread; `deliver` gets its results in order, and says
    /// whether to go on. The result is the number of jobs that a halt has kept from being started.
    pub fn sweep<T: Send>(
        &self,
        pool: &rayon::ThreadPool,
        mut jobs: &[Job<'_>],
        digest: impl Fn(&Job<'_>, Checked) -> Result<T> + Sync,
        mut deliver: impl FnMut(T) -> Result<bool>,
    ) -> Result<usize> {
        let is_small = |job: &&Job<'_>| {
            if job.instance.network.size() > SMALL_NETWORK {
                return false;
            }
            let configurations = job
                .instance
                .bind()
                .and_then(|machine| check::configurations(&machine));
            configurations.is_ok_and(|configurations| configurations <= SMALL.into())
        };
        while !jobs.is_empty() {
            let batch;
            let most = 16 * pool.current_num_threads();
            (batch, jobs) =
                jobs.split_at(jobs.iter().take(most).take_while(is_small).count().max(1));
            let each = batch
                .par_iter()
                .with_max_len(1)
                .map(|job| digest(job, self.check(job)?));
            for result in pool.install(|| each.collect::<Vec<_>>()) {
                if !deliver(result?)? {
                    return Ok(0);
                }
            }
            if self.limits.is_too_late() {
                break;
            }
        }
        Ok(jobs.len())
    }

    /// Says on standard error what would help with an answer that is not known.
    pub fn advise(&self, stop: &Stop) {
        let engine = if self.engine == EngineChoice::Auto {
            ""
        } else {
            ", or leave the choice of engine to `--engine auto`"
        };
        let smaller = "ask for less with `--claim`, or take a smaller network; `attractor stats` tests large ones";
        match stop {
            Stop::Memory(_) if !self.limits.can_raise_memory() => terminal::note(format!(
                "the system gives this process no more memory; {smaller}{engine}"
            )),
            Stop::Memory(_) => terminal::note(format!("raise `--memory`{engine}; or {smaller}")),
            Stop::Timeout => terminal::note(format!("raise `--timeout`{engine}; or {smaller}")),
            Stop::Beyond(_) => terminal::note(format!("{smaller}{engine}")),
            Stop::Interrupted | Stop::Effort | Stop::EvalError => {}
        }
    }
}

fn one_or_all<T: ValueEnum + std::fmt::Display>(text: &str) -> Result<Several<T>, String> {
    match T::from_str(text, true) {
        Ok(one) => Ok(Several(vec![one])),
        Err(_) if text.eq_ignore_ascii_case("all") => Ok(Several(T::value_variants().to_vec())),
        Err(_) => Err(format!(
            "expected {}, or all",
            crate::base::text::listed(T::value_variants(), "or")
        )),
    }
}
