//! A claim as automata that read a computation, one for each instance. They can refute the claim, and never prove it.
//!
//! Every suffix of a computation is one too, so an instance starts wherever its `from` holds.

use super::automaton::{
    Automaton, MAIN_OBSERVATION, MARK_OBSERVATIONS, Observation, Phase, START_OBSERVATION,
    after_marks, while_open,
};
use super::batch::Reading;
use super::locality::Locality;
use super::probe::{Past, Probe};
use crate::base::diagnostic::Result;
use crate::check::{Bound, LoweredClaim};
use crate::ir::{Claim, Local};
use crate::simulate::Computation;
use crate::system::{Code, EvalContext, EvalError, State, Value, Vm};
use crate::trace::Counts;

pub struct Monitor {
    automaton: Automaton,
    /// One for each observation of the automaton, and then one for `from` if the claim has that.
    probes: Vec<Probe>,
    has_from: bool,
    /// What an invariant of steps demands of a terminal configuration.
    at_terminal: Option<Code>,
    binders: Vec<Local>,
    instances: Vec<MonitoredInstance>,
    locality: Option<Locality>,
    pub outcome: MonitorOutcome,
}

/// What one computation has shown.
#[derive(Default)]
pub struct MonitorOutcome {
    /// Whether the computation met anything that the claim speaks of.
    pub is_exercised: bool,
    pub reading: Option<Reading>,
    pub end: Option<MonitorEnd>,
}

/// The first thing that went wrong.
pub struct MonitorEnd {
    /// After how many steps.
    pub steps: u64,
    /// The index of a violated instance, or an error in a condition.
    pub cause: Result<usize, EvalError>,
}

struct MonitoredInstance {
    /// The values of the claim's binders.
    arguments: Vec<Value>,
    bound: Option<Bound>,
    phase: Phase,
}

/// Whether a finite computation can refute a claim.
pub fn is_refutable(claim: &Claim) -> bool {
    Automaton::of(&LoweredClaim::new(claim)).is_some_and(|(automaton, _)| automaton.can_refute())
}

impl Monitor {
    /// `None` for a claim of which a finite computation tells nothing.
    pub fn new(computation: &mut Computation, claim: &Claim) -> Result<Option<Self>> {
        let lowered = LoweredClaim::new(claim);
        let Some((automaton, mut observations)) = Automaton::of(&lowered) else {
            return Ok(None);
        };
        if let Some(from) = lowered.from {
            observations.push(Observation::on_states(from));
        }
        let binders: Vec<Local> = claim.binders.iter().map(|&(_, local, _)| local).collect();
        let probes = observations
            .iter()
            .map(|seen| Probe::new(computation, seen.condition, &binders, seen.is_on_steps))
            .collect::<Result<_>>()?;
        let (vm, _) = computation.parts();
        // The computation knows when it is terminal, so only the conclusion of `terminal ⇒ R` is compiled.
        let at_terminal = claim
            .demand_at_terminal()
            .map(|demand| vm.compile(demand, &binders));
        let instances = instances(vm, &lowered).map_err(|error| vm.explain(&error, None))?;
        let locality = match binders[..] {
            // A count changes with every step, wherever that is.
            [local] if !automaton.is_counter() => {
                let arguments = instances.iter().map(|instance| &instance.arguments[..]);
                let conditions = observations.iter().map(|seen| seen.condition);
                Locality::new(vm, local, arguments, conditions)
            }
            _ => None,
        };
        Ok(Some(Self {
            automaton,
            probes,
            has_from: lowered.from.is_some(),
            at_terminal,
            binders,
            instances,
            locality,
            outcome: MonitorOutcome::default(),
        }))
    }

    /// An instance as `q = 3`.
    pub fn show(&self, vm: &Vm, instance: usize) -> String {
        let values = self.instances[instance].arguments.iter().copied();
        let binding: Vec<_> = self.binders.iter().copied().zip(values).collect();
        vm.show_binding(&binding)
    }

    /// Forgets the computation so far.
    pub fn reset(&mut self) {
        self.outcome = MonitorOutcome::default();
        for instance in &mut self.instances {
            instance.phase = Phase::Waiting;
        }
    }

    /// Reads a new configuration, and the step that led to it. `counts` are those since the reset.
    pub fn read(&mut self, computation: &mut Computation, past: &Past, counts: Counts) {
        if let Some(end) = &self.outcome.end {
            // A bound that is broken is still measured.
            if end.cause.is_err() || !self.automaton.is_counter() {
                return;
            }
        }
        let due = self.renew_probes(computation, past);
        for turn in 0..due.as_ref().map_or(self.instances.len(), Vec::len) {
            let index = due.as_ref().map_or(turn, |due| due[turn]);
            let cause = match self.read_instance(index, computation, past, counts) {
                Ok(true) => continue,
                Ok(false) => Ok(index),
                Err(error) => Err(error),
            };
            let steps = counts.steps;
            self.outcome.end.get_or_insert(MonitorEnd { steps, cause });
            return;
        }
    }

    /// Tells the probes of the new configuration. Gives the instances that have to read it, or `None` for all.
    #[inline]
    fn renew_probes(&mut self, computation: &mut Computation, past: &Past) -> Option<Vec<usize>> {
        // Skipping instances needs to know whether a condition that they share has changed. Any one can evaluate it.
        let any_arguments = match (&self.locality, self.instances.first()) {
            (Some(_), Some(first)) => Some(&first.arguments[..]),
            _ => None,
        };
        let mut concerns_all =
            past.moves.is_empty() || self.at_terminal.is_some() && computation.is_terminal();
        for probe in &mut self.probes {
            concerns_all |= probe.renew(computation, past, any_arguments);
        }
        let due = self.locality.as_mut()?.due(computation.vm(), past);
        if concerns_all { None } else { Some(due) }
    }

    /// Takes one instance to its next phase, and says whether it still holds.
    #[inline]
    fn read_instance(
        &mut self,
        index: usize,
        computation: &mut Computation,
        past: &Past,
        counts: Counts,
    ) -> Result<bool, EvalError> {
        let Some(phase) = self.next_phase(index, computation, past, counts)? else {
            return Ok(false);
        };
        if phase == Phase::Watching && !self.may_end_here(index, computation)? {
            self.outcome.is_exercised = true;
            return Ok(false);
        }
        if phase != self.instances[index].phase {
            self.instances[index].phase = phase;
            if let Some(locality) = &mut self.locality {
                locality.note_change(index);
            }
        }
        Ok(true)
    }

    /// `false` if the computation has ended in a configuration that violates an instance of an invariant of steps.
    #[inline]
    fn may_end_here(&self, index: usize, computation: &mut Computation) -> Result<bool, EvalError> {
        let Some(demanded) = self.at_terminal.filter(|_| computation.is_terminal()) else {
            return Ok(true);
        };
        let reachable = computation.state().reachable;
        let (vm, cells) = computation.parts();
        let context = EvalContext::at(State { cells, reachable });
        vm.holds(demanded, &self.instances[index].arguments, &context)
    }

    /// The transition of the automaton: the next phase of an instance, or `None` if it is violated.
    fn next_phase(
        &mut self,
        index: usize,
        computation: &mut Computation,
        past: &Past,
        counts: Counts,
    ) -> Result<Option<Phase>, EvalError> {
        let instance = &self.instances[index];
        let phase = instance.phase;
        let outcome = &mut self.outcome;
        let is_terminal = computation.is_terminal();
        let from_probe = self.probes.len() - 1;
        let mut holds =
            |probe: usize| self.probes[probe].holds(computation, past, &instance.arguments);
        if phase == Phase::Over {
            return Ok(Some(phase));
        }
        if phase == Phase::Waiting && self.has_from && !holds(from_probe)? {
            // Rounds are counted from the start, and would be others from a later configuration.
            let gives_up = self.automaton.is_counter();
            return Ok(Some(if gives_up { Phase::Over } else { phase }));
        }
        let is_starting = phase == Phase::Waiting;
        let bound = || instance.bound.expect("this query has a bound");
        Ok(match self.automaton {
            Automaton::Between if is_starting && holds(START_OBSERVATION)? => {
                while_open(0, bound(), &mut outcome.is_exercised)
            }
            // The step that led to the start is no part of the instance's computation.
            Automaton::StepInvariant | Automaton::Between if is_starting => Some(Phase::Watching),
            Automaton::Invariant | Automaton::StepInvariant => {
                outcome.is_exercised = true;
                holds(MAIN_OBSERVATION)?.then_some(Phase::Watching)
            }
            Automaton::Closed => {
                let was_inside = phase == Phase::Inside;
                let is_inside = holds(MAIN_OBSERVATION)?;
                outcome.is_exercised |= was_inside || is_inside && is_terminal;
                match (was_inside, is_inside) {
                    (_, true) => Some(Phase::Inside),
                    (true, false) => None,
                    (false, false) => Some(Phase::Watching),
                }
            }
            Automaton::Between => {
                let marks = MARK_OBSERVATIONS.try_map(|&probe| holds(probe))?;
                after_marks(phase, marks, bound(), &mut outcome.is_exercised)
            }
            Automaton::Counter {
                measure,
                comparison,
            } => {
                let count = counts.of(measure);
                let has_arrived = holds(MAIN_OBSERVATION)?;
                outcome.is_exercised = true;
                let is_stuck = is_terminal && !has_arrived;
                if comparison.is_some() && (is_stuck || bound().is_exceeded_by(count)) {
                    // The instance goes on, so that its count is still measured.
                    let steps = counts.steps;
                    let cause = Ok(index);
                    outcome.end.get_or_insert(MonitorEnd { steps, cause });
                }
                if has_arrived {
                    outcome.add_reading(count, bound());
                    Some(Phase::Over)
                } else {
                    Some(Phase::Watching)
                }
            }
        })
    }
}

impl MonitorOutcome {
    /// Records the count with which an instance met its goal.
    fn add_reading(&mut self, count: u64, bound: Bound) {
        let reading = Reading {
            count,
            bound: bound.value.approximate(),
            total: 0,
        };
        self.reading = Some(match self.reading.take() {
            Some(earlier) => earlier.join(reading),
            None => reading,
        });
    }
}

/// The instances of a claim, each with the value of its bound.
fn instances(vm: &mut Vm, lowered: &LoweredClaim<'_>) -> Result<Vec<MonitoredInstance>, EvalError> {
    let mut instances = Vec::new();
    for binding in vm.instances(lowered.claim)? {
        let bound = match lowered.query.bound() {
            Some(bound) => Some(Bound {
                comparison: bound.comparison,
                value: vm.bound(bound.value, &binding)?,
            }),
            None => None,
        };
        instances.push(MonitoredInstance {
            arguments: binding.iter().map(|&(_, value)| value).collect(),
            bound,
            phase: Phase::Waiting,
        });
    }
    Ok(instances)
}
