//! A computation from its start to its end.

use super::{Computation, Schedule, Scheduler, Strategy, Tracked};
use crate::base::control::Stop;
use crate::base::diagnostic::{Cause, Diagnostic, Error, Result};
use crate::base::rng::Rng;
use crate::base::text::{counted, printable};
use crate::system::{EvalError, Starts, System, Vm};
use crate::trace::{Kind, Summary};
use crate::typing::Outside;

/// What the flags of `run` ask for.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The default is the daemon that the protocol assumes.
    pub strategy: Option<Strategy>,
    /// What messages call the text, and the text.
    pub init: Option<(String, String)>,
    pub schedule: Option<(String, String)>,
    pub until: Option<String>,
    pub steps: Option<u64>,
    pub max_steps: Option<u64>,
    /// After which step, and how many processors.
    pub faults: Vec<(u64, u32)>,
}

/// A request that is ready to be run, any number of times. Each thread takes a clone.
#[derive(Clone)]
pub struct Run {
    pub computation: Computation,
    pub strategy: Strategy,
    pub start: Starts,
    pub legitimate: Option<Tracked>,
    /// Why `Legitimate` is not tracked although it is defined.
    pub undecided: Option<Error>,
    pub max_steps: u64,
    scheduler: Scheduler,
    schedule: Option<Schedule>,
    until: Option<(Tracked, String)>,
    steps: Option<u64>,
    faults: Vec<(u64, u32)>,
}

/// Looks on. `()` does not, and costs nothing.
pub trait Observer {
    /// Whether steps may pass unseen, while `Legitimate` and the condition of the end stay as they are.
    const IS_IDLE: bool = false;

    /// A step or some corruptions are staged.
    #[inline(always)]
    fn before(&mut self, _: &mut Computation) -> Result<(), EvalError> {
        Ok(())
    }

    /// There is a new configuration. The answer is whether to go on.
    #[inline(always)]
    fn after(
        &mut self,
        _: &mut Computation,
        _: Kind,
        _legitimate: Option<bool>,
    ) -> Result<bool, EvalError> {
        Ok(true)
    }

    /// In place of that, where a guard or `Legitimate` faults.
    fn broken(&mut self, _: &Computation, _: Kind) {}
}

impl Observer for () {
    const IS_IDLE: bool = true;
}

#[derive(Clone, Debug)]
pub enum Ending {
    /// The condition of `until` holds, by default `Legitimate`.
    Reached,
    /// No processor is enabled.
    Terminal,
    /// All the steps that were asked for, or scripted, have been made.
    Counted,
    MaxSteps,
    /// The observer ended it.
    Stopped,
    /// The command ran out of time or memory, or was interrupted.
    Halted(Stop),
    /// A fault, or a scripted move that cannot be made.
    Failed(Error),
}

pub struct Outcome {
    /// Its `ending` is left for [`Run::describe`].
    pub summary: Summary,
    pub ending: Ending,
}

/// Steps between two looks for a halt, where moves come from tables and not from the VM.
const LONGEST_SPRINT: u64 = 1 << 16;

/// Enough for the quadratic times that are usual, and soon over on a small network.
fn default_max_steps(size: u32) -> u64 {
    100_000 + 10 * u64::from(size).pow(2)
}

impl Run {
    pub fn new(machine: Vm, request: &Request) -> Result<Self> {
        let strategy = request
            .strategy
            .clone()
            .unwrap_or(Strategy::Random(machine.protocol.assumed.daemon));
        Self::on(
            Computation::new(machine, strategy.daemon()),
            strategy,
            request,
        )
    }

    pub(super) fn on(
        mut computation: Computation,
        strategy: Strategy,
        request: &Request,
    ) -> Result<Self> {
        let (machine, _) = computation.parts();
        let start = request
            .init
            .as_ref()
            .map(|(origin, text)| Starts::parse(machine, origin, text))
            .transpose()?;
        let schedule = request
            .schedule
            .as_ref()
            .map(|(origin, text)| Schedule::parse(machine, origin, text))
            .transpose()?;
        let scripted = schedule.as_ref().map(|schedule| schedule.steps() as u64);
        let steps = request.steps.into_iter().chain(scripted).min();
        let faults = checked_faults(machine, &request.faults, steps)?;
        let last_fault = faults.last().map_or(0, |fault| fault.0);
        let max_steps = request
            .max_steps
            .or(steps)
            .unwrap_or(default_max_steps(machine.size()).saturating_add(last_fault));
        let until = request
            .until
            .as_ref()
            .map(|text| machine.expression(Outside::condition("--until", text)))
            .transpose()?;
        let protocol = machine.protocol.clone();
        let scheduler = Scheduler::new(&strategy, &mut computation)?;

        let is_default = until.is_none() && steps.is_none();
        let (legitimate, undecided) = match protocol
            .legitimate
            .as_ref()
            .map(|term| computation.track(term))
            .transpose()
        {
            Ok(tracked) => (tracked, None),
            Err(error) if error.cause == Cause::Limit && !is_default => (None, Some(error)),
            Err(error) if error.cause == Cause::Limit => {
                return Err(error.helped("end the run by `--steps` or `--until`"));
            }
            Err(error) => return Err(error),
        };
        let until = match (until, request.until.as_deref().map(str::trim)) {
            (_, Some("Legitimate")) if legitimate.is_some() => legitimate.zip(Some(String::new())),
            (Some(until), Some(text)) => Some((computation.track(&until.term)?, text.to_owned())),
            _ => legitimate.filter(|_| is_default).zip(Some(String::new())),
        };
        let start = start.unwrap_or_default();
        Ok(Self {
            computation,
            strategy,
            start,
            legitimate,
            undecided,
            max_steps,
            scheduler,
            schedule,
            until,
            steps,
            faults,
        })
    }

    /// Runs once. An error means that there was no start.
    pub fn go(&mut self, rng: &mut Rng, observer: &mut impl Observer) -> Result<Outcome> {
        self.computation.fill(&self.start, rng)?;
        let mut summary = Summary::default();
        let ending = self.proceed(rng, observer, &mut summary);
        let ending =
            ending.unwrap_or_else(
                |fault| match self.computation.machine().control().halted() {
                    Some(stop) if fault.is_limit() => Ending::Halted(stop.clone()),
                    _ => Ending::Failed(self.computation.explain(&fault)),
                },
            );
        Ok(Outcome { summary, ending })
    }

    fn proceed<O: Observer>(
        &mut self,
        rng: &mut Rng,
        observer: &mut O,
        summary: &mut Summary,
    ) -> Result<Ending, EvalError> {
        let sprints = O::IS_IDLE
            && matches!(self.strategy, Strategy::Random(daemon) if daemon.rule().moves_one());
        let Self {
            computation,
            scheduler,
            ..
        } = self;
        let (mut faults, until) = (&self.faults[..], self.until.as_ref().map(|until| until.0));
        let last = self.steps.unwrap_or(u64::MAX).min(self.max_steps);
        let (mut kind, mut made) = (Kind::Start, computation.load());
        loop {
            let steps = computation.counts().steps;
            let judged = made.and_then(|()| {
                self.legitimate
                    .map(|term| computation.holds(term))
                    .transpose()
            });
            let legitimate = judged.inspect_err(|_| {
                summary.observe(computation.counts(), None);
                observer.broken(computation, kind);
            })?;
            summary.observe(computation.counts(), legitimate);
            if !observer.after(computation, kind, legitimate)? {
                return Ok(Ending::Stopped);
            }
            computation.machine().go_on()?;
            // Nothing happens in a terminal configuration, so the next fault comes at once.
            if let [(step, count), later @ ..] = faults
                && (*step <= steps || computation.is_terminal())
            {
                computation.stage_faults(*count, rng)?;
                (kind, faults) = (Kind::Fault, later);
            } else if faults.is_empty()
                && until.map_or(Ok(false), |until| computation.holds(until))?
            {
                return Ok(Ending::Reached);
            } else if steps == last && (self.steps == Some(steps) || !computation.is_terminal()) {
                return Ok(if self.steps == Some(steps) {
                    Ending::Counted
                } else {
                    Ending::MaxSteps
                });
            } else if let Some(schedule) = self.schedule.as_ref().filter(|_| steps < last) {
                kind = Kind::Step;
                if let Err(error) = schedule.stage(steps as usize, computation, rng) {
                    return Ok(Ending::Failed(error));
                }
            } else if computation.is_terminal() {
                return Ok(Ending::Terminal);
            } else if sprints && computation.may_sprint() {
                let stop = faults
                    .first()
                    .map_or(last, |fault| fault.0.min(last))
                    .min(steps + LONGEST_SPRINT);
                (kind, made) = (Kind::Step, computation.sprint(stop, rng));
                continue;
            } else {
                kind = Kind::Step;
                scheduler.pick(computation, rng)?;
            }
            observer.before(computation)?;
            made = computation.commit();
        }
    }

    /// Draws a start as [`Self::go`] does, for a caller that then makes the steps. A guard may fault there.
    pub fn begin(&mut self, rng: &mut Rng) -> Result<Result<(), EvalError>> {
        self.computation
            .fill(&self.start, rng)
            .map(|()| self.computation.load())
    }

    /// Makes the daemon's next step, in a computation that is not terminal.
    #[inline(always)]
    pub fn step(&mut self, rng: &mut Rng) -> Result<(), EvalError> {
        self.scheduler.pick(&mut self.computation, rng)?;
        self.computation.commit()
    }

    /// Whether the condition of `until` holds or, if there is none, no processor is enabled.
    #[inline(always)]
    pub fn has_arrived(&mut self) -> Result<bool, EvalError> {
        match self.until {
            Some((until, _)) => self.computation.holds(until),
            None => Ok(self.computation.is_terminal()),
        }
    }

    /// Why a run that ended so has not done what was asked.
    pub fn shortfall(&self, outcome: &Outcome) -> Option<Error> {
        let target = self
            .until
            .as_ref()
            .map(|(_, text)| if text.is_empty() { "Legitimate" } else { text });
        let steps = counted(outcome.summary.counts.steps, "step");
        let error = match (&outcome.ending, target) {
            (Ending::Failed(error), _) => return Some(error.clone()),
            (Ending::Halted(stop), _) => return Some(stop.error(&format!("after {steps}"))),
            (Ending::Reached | Ending::Stopped, _) | (Ending::Terminal | Ending::Counted, None) => {
                return None;
            }
            (Ending::Terminal, Some(target)) => Diagnostic::error(format!(
                "`{target}` was not reached: no processor is enabled after {steps}"
            )),
            (Ending::Counted, Some(target)) => {
                Diagnostic::error(format!("`{target}` was not reached within {steps}"))
            }
            (Ending::MaxSteps, Some(target)) => Diagnostic::error(format!(
                "`{target}` was not reached within {steps}"
            ))
            .help(
                "raise `--max-steps`, or let `attractor check` look for a loop on a small network",
            ),
            (Ending::MaxSteps, None) => {
                Diagnostic::error(format!("the computation has not ended within {steps}"))
                    .help("raise `--max-steps`, or end it by `--steps` or `--until`")
            }
        };
        Some(Error::from(error).because(Cause::EvalError))
    }

    /// The summary, with why the run ended.
    pub fn describe(&self, outcome: &Outcome) -> Summary {
        let (word, sentence) = match (&outcome.ending, &self.until) {
            (Ending::Reached, Some((_, text))) if !text.is_empty() => {
                ("until", format!("Reached {}", printable(text)))
            }
            (Ending::Reached, _) => ("legitimate", "Legitimate".to_owned()),
            (Ending::Terminal, _) => ("terminal", "Terminal".to_owned()),
            (Ending::Counted | Ending::Stopped, _) => ("steps", "Stopped".to_owned()),
            (Ending::MaxSteps, _) => ("max-steps", "Gave up".to_owned()),
            (Ending::Halted(_), _) => ("halted", "Halted".to_owned()),
            (Ending::Failed(_), _) => ("error", "Stopped by an error".to_owned()),
        };
        Summary {
            ending: Some((word, sentence)),
            error: self.shortfall(outcome),
            ..outcome.summary.clone()
        }
    }
}

/// The faults in the order of their steps.
fn checked_faults(
    machine: &System,
    faults: &[(u64, u32)],
    steps: Option<u64>,
) -> Result<Vec<(u64, u32)>> {
    for &(step, count) in faults {
        let objection = match steps {
            _ if count > machine.size() => {
                format!(
                    "the network has only {}",
                    counted(machine.size(), "processor")
                )
            }
            Some(steps) if step > steps => format!("the run has only {}", counted(steps, "step")),
            _ => continue,
        };
        return Err(Diagnostic::error(format!(
            "`--fault {step}:{count}` cannot strike: {objection}"
        ))
        .into());
    }
    let mut faults = faults.to_vec();
    faults.retain(|fault| fault.1 > 0);
    faults.sort_by_key(|fault| fault.0);
    Ok(faults)
}
