//! A claim as an automaton that reads a computation. It can refute the claim, and never prove it.
//!
//! Every suffix of a computation is one too, so an instance wakes wherever its `from` holds.

use std::cmp::Ordering;

use super::batch::Reading;
use super::probe::{Past, Probe};
use crate::base::diagnostic::Result;
use crate::base::model::{Comparison, Measure};
use crate::check::{LoweredClaim, Query};
use crate::simulate::Computation;
use crate::system::{Code, EvalContext, EvalError, Ratio, State, System, Value, Vm};
use crate::trace::{Counts, Surroundings};
use crate::typing::{Claim, Elsewhere, Local, Marks, Op, StretchState, Term, Unary};

pub struct Monitor {
    rule: Rule,
    /// Those of the form in its order, and then that of `from` if there is one.
    probes: Vec<Probe>,
    has_from: bool,
    /// What `always` of steps demands of a terminal configuration.
    at_terminal: Option<Code>,
    binders: Vec<Local>,
    instances: Vec<Instance>,
    locality: Option<Locality>,
    pub outcome: Outcome,
}

/// What one computation has shown.
#[derive(Default)]
pub struct Outcome {
    pub is_exercised: bool,
    pub reading: Option<Reading>,
    /// After how many steps it ended: with the place of a violated instance, or with a fault.
    pub end: Option<(u64, Result<usize, EvalError>)>,
}

#[derive(Clone, Copy)]
enum Rule {
    AlwaysState,
    AlwaysStep,
    Closed,
    /// Its probes are the marks of a step, and then whether a stretch is open at the start.
    Between(Comparison),
    /// Without a comparison it only measures.
    Bound {
        measure: Measure,
        comparison: Option<Comparison>,
    },
}

struct Instance {
    arguments: Vec<Value>,
    bound: Option<Ratio>,
    phase: Phase,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Asleep,
    Awake,
    /// In the set that is claimed to be closed.
    Inside,
    Counting(u64),
    Over,
}

/// For `for q ∈ V` and conditions that look only around `q`. An instance that was left unchanged by what it
/// read, and reads the same again, can be skipped.
struct Locality {
    radius: u32,
    instance_of: Vec<Option<usize>>,
    surroundings: Surroundings,
    /// The instances that the next step cannot skip.
    restless: Vec<usize>,
}

/// How a claim is monitored, and its conditions, each with whether it is read on steps.
fn rule<'p>(lowered: &LoweredClaim<'p>) -> Option<(Rule, Vec<(&'p Term, bool)>)> {
    if lowered.after.is_some() {
        return None;
    }
    Some(match lowered.query {
        Query::StepInvariant { step, .. } => (Rule::AlwaysStep, vec![(step.expr, true)]),
        Query::Invariant(set) => (Rule::AlwaysState, vec![(set.expr, false)]),
        Query::Closed(set) => (Rule::Closed, vec![(set.expr, false)]),
        Query::Between {
            opens_at_start,
            marks,
            bound,
        } => {
            let mut conditions = marks.all().map(|mark| (mark.expr, true)).to_vec();
            conditions.push((opens_at_start.expr, false));
            (Rule::Between(bound.comparison), conditions)
        }
        Query::Worst {
            measure,
            goal,
            bound,
        } => {
            let comparison = Some(bound.comparison)
                .filter(|comparison| comparison.is_exceeded_by(Ordering::Greater));
            (
                Rule::Bound {
                    measure,
                    comparison,
                },
                vec![(goal.expr, false)],
            )
        }
        Query::Expected { goal, .. } if lowered.claim.binders.is_empty() => (
            Rule::Bound {
                measure: Measure::Steps,
                comparison: None,
            },
            vec![(goal.expr, false)],
        ),
        _ => return None,
    })
}

/// The places of the marks among the probes of `between`, and of the condition on the start.
const MARK_PROBES: Marks<usize> = Marks {
    opens_before: 0,
    opens_after: 1,
    closes_before: 2,
    closes_after: 3,
    counts: 4,
};
const START_PROBE: usize = 5;

pub fn is_refutable(claim: &Claim) -> bool {
    !matches!(
        rule(&LoweredClaim::new(claim)),
        None | Some((
            Rule::Bound {
                comparison: None,
                ..
            },
            _
        ))
    )
}

/// The phase of `between` after a step, or `None` if a stretch is wrong. `order_of` compares a count with the bound.
fn after_marks(
    phase: Phase,
    marks: Marks<bool>,
    comparison: Comparison,
    order_of: impl Fn(u64) -> Ordering,
    outcome: &mut Outcome,
) -> Option<Phase> {
    let continued = if let Phase::Counting(count) = phase {
        Some(marks.continued(count))
    } else {
        None
    };
    let mut next = Phase::Awake;
    for state in continued.into_iter().chain(marks.opened()) {
        match state {
            StretchState::Closed(count) => {
                outcome.is_exercised = true;
                if !comparison.accepts(order_of(count)) {
                    return None;
                }
            }
            StretchState::Open(count) => {
                next = while_open(count, comparison, order_of(count), outcome)?
            }
        }
    }
    Some(next)
}

/// The phase of an open stretch, or `None` if its count has passed an upper bound.
fn while_open(
    count: u64,
    comparison: Comparison,
    order: Ordering,
    outcome: &mut Outcome,
) -> Option<Phase> {
    let is_exceeded = comparison.is_exceeded_by(order);
    outcome.is_exercised |= is_exceeded || comparison.is_upper_bound();
    (!is_exceeded).then_some(Phase::Counting(count))
}

impl Monitor {
    /// `None` for a form of which a finite computation tells nothing.
    pub fn new(computation: &mut Computation, claim: &Claim) -> Result<Option<Self>> {
        let lowered = LoweredClaim::new(claim);
        let Some((rule, terms)) = rule(&lowered) else {
            return Ok(None);
        };
        let binders: Vec<Local> = claim.binders.iter().map(|binder| binder.1).collect();
        let all = terms
            .iter()
            .copied()
            .chain(claim.from.iter().map(|from| (from, false)));
        let probes = all
            .clone()
            .map(|(term, of_step)| Probe::new(computation, term, &binders, of_step));
        let probes = probes.collect::<Result<_>>()?;
        let demanded = claim
            .at_terminal
            .as_ref()
            .map(|implication| &implication.args[1]);
        let (machine, _) = computation.parts();
        let at_terminal = demanded.map(|term| machine.compile(term, &binders));
        let instances =
            instances(machine, &lowered).map_err(|fault| machine.explain(&fault, None))?;
        let locality = match (rule, &binders[..]) {
            (Rule::Bound { .. }, _) | (_, [] | [_, _, ..]) => None,
            (_, &[local]) => Locality::new(machine, local, &instances, all.map(|(term, _)| term)),
        };
        let (has_from, outcome) = (claim.from.is_some(), Outcome::default());
        Ok(Some(Self {
            rule,
            probes,
            has_from,
            at_terminal,
            binders,
            instances,
            locality,
            outcome,
        }))
    }

    /// An instance as `q = 3`.
    pub fn show(&self, machine: &Vm, instance: usize) -> String {
        let values = self.instances[instance].arguments.iter().copied();
        machine.show_binding(&self.binders.iter().copied().zip(values).collect::<Vec<_>>())
    }

    pub fn reset(&mut self) {
        self.outcome = Outcome::default();
        self.instances
            .iter_mut()
            .for_each(|instance| instance.phase = Phase::Asleep);
    }

    /// Reads a new configuration, and the step that led to it. `counts` are those since the reset.
    pub fn read(&mut self, computation: &mut Computation, past: &Past, counts: Counts) {
        // A bound that is broken is still measured.
        if self
            .outcome
            .end
            .as_ref()
            .is_some_and(|end| end.1.is_err() || !matches!(self.rule, Rule::Bound { .. }))
        {
            return;
        }
        let compare = self
            .locality
            .as_ref()
            .and(self.instances.first())
            .map(|first| &first.arguments[..]);
        let mut has_shifted =
            past.moves.is_empty() || self.at_terminal.is_some() && computation.is_terminal();
        for probe in &mut self.probes {
            has_shifted |= probe.renew(computation, past, compare);
        }
        let due = self
            .locality
            .as_mut()
            .map(|locality| locality.due(computation.machine(), past));
        let due = due.filter(|_| !has_shifted);
        for place in 0..due.as_ref().map_or(self.instances.len(), Vec::len) {
            let number = due.as_ref().map_or(place, |due| due[place]);
            let before = self.instances[number].phase;
            let advanced = self.advance(number, computation, past, counts);
            match advanced
                .and_then(|phase| self.unless_false_at_terminal(phase, number, computation))
            {
                Ok(Some(phase)) if phase == before => {}
                Ok(Some(phase)) => {
                    self.instances[number].phase = phase;
                    self.locality
                        .iter_mut()
                        .for_each(|locality| locality.restless.push(number));
                }
                ended => {
                    self.outcome
                        .end
                        .get_or_insert((counts.steps, ended.map(|_| number)));
                    return;
                }
            }
        }
    }

    /// Makes a violation of the phase of an instance, if the computation has ended where that may not.
    fn unless_false_at_terminal(
        &mut self,
        phase: Option<Phase>,
        number: usize,
        computation: &mut Computation,
    ) -> Result<Option<Phase>, EvalError> {
        let Some(demanded) = self
            .at_terminal
            .filter(|_| phase == Some(Phase::Awake) && computation.is_terminal())
        else {
            return Ok(phase);
        };
        let reachable = computation.state().reachable;
        let (machine, cells) = computation.parts();
        let scene = EvalContext::at(State { cells, reachable });
        let holds = machine.holds(demanded, &self.instances[number].arguments, &scene)?;
        self.outcome.is_exercised |= !holds;
        Ok(phase.filter(|_| holds))
    }

    /// The next phase of an instance, or `None` if it is violated.
    fn advance(
        &mut self,
        number: usize,
        computation: &mut Computation,
        past: &Past,
        counts: Counts,
    ) -> Result<Option<Phase>, EvalError> {
        let Self {
            probes, outcome, ..
        } = self;
        let &Instance {
            ref arguments,
            bound,
            phase,
        } = &self.instances[number];
        let (from, is_terminal) = (probes.len() - 1, computation.is_terminal());
        let mut holds = |probe: usize| probes[probe].holds(computation, past, arguments);
        if phase == Phase::Over {
            return Ok(Some(phase));
        } else if phase == Phase::Asleep && self.has_from && !holds(from)? {
            // Rounds are counted from the start, and would be others from a later configuration.
            return Ok(Some(if let Rule::Bound { .. } = self.rule {
                Phase::Over
            } else {
                phase
            }));
        }
        let order_of = |count| bound.expect("this form has a bound").order_of(count);
        Ok(match self.rule {
            Rule::Between(comparison) if phase == Phase::Asleep && holds(START_PROBE)? => {
                while_open(0, comparison, order_of(0), outcome)
            }
            Rule::AlwaysStep | Rule::Between(_) if phase == Phase::Asleep => Some(Phase::Awake),
            Rule::AlwaysState | Rule::AlwaysStep => {
                outcome.is_exercised = true;
                holds(0)?.then_some(Phase::Awake)
            }
            Rule::Closed => {
                let is_inside = holds(0)?;
                outcome.is_exercised |= phase == Phase::Inside || is_inside && is_terminal;
                if is_inside {
                    Some(Phase::Inside)
                } else {
                    (phase != Phase::Inside).then_some(Phase::Awake)
                }
            }
            Rule::Between(comparison) => {
                let marks = MARK_PROBES.try_map(|&probe| holds(probe))?;
                after_marks(phase, marks, comparison, order_of, outcome)
            }
            Rule::Bound {
                measure,
                comparison,
            } => {
                let (count, has_arrived) = (counts.of(measure), holds(0)?);
                let bound = bound.map_or(0.0, Ratio::approximate);
                outcome.is_exercised = true;
                if has_arrived {
                    let reading = Reading {
                        count,
                        bound,
                        total: 0,
                    };
                    outcome.reading = outcome
                        .reading
                        .take()
                        .into_iter()
                        .chain([reading])
                        .reduce(Reading::join);
                }
                let is_stuck = is_terminal && !has_arrived;
                if comparison.is_some_and(|comparison| {
                    is_stuck || comparison.is_exceeded_by(order_of(count))
                }) {
                    outcome.end.get_or_insert((counts.steps, Ok(number)));
                }
                Some(if has_arrived {
                    Phase::Over
                } else {
                    Phase::Awake
                })
            }
        })
    }
}

fn instances(machine: &mut Vm, lowered: &LoweredClaim<'_>) -> Result<Vec<Instance>, EvalError> {
    let bound = lowered.query.bound().map(|bound| bound.value);
    let bindings = machine.instances(lowered.claim)?;
    let instance = |binding: Vec<(Local, Value)>| {
        let bound = bound
            .map(|bound| machine.bound(bound, &binding))
            .transpose()?;
        Ok(Instance {
            arguments: binding.iter().map(|pair| pair.1).collect(),
            bound,
            phase: Phase::Asleep,
        })
    };
    bindings.into_iter().map(instance).collect()
}

impl Locality {
    fn new<'a>(
        machine: &System,
        local: Local,
        instances: &[Instance],
        terms: impl Iterator<Item = &'a Term>,
    ) -> Option<Self> {
        let mut is_remote = |term: &Term| match term.op {
            Op::Unary(Unary::Moved | Unary::Fired(_)) => term.args[0].op != Op::Local(local),
            op => matches!(op, Op::AnyFired(_)),
        };
        let mut radius = 0;
        for term in terms.filter(|term| !term.is_closed()) {
            let reach = machine.protocol.reach(term, local);
            if reach.elsewhere != Elsewhere::Nowhere || term.find(&mut is_remote).is_some() {
                return None;
            }
            radius = radius.max(reach.hops.unwrap_or(0));
        }
        let mut instance_of = vec![None; machine.size() as usize];
        for (number, instance) in instances.iter().enumerate() {
            let [Value::Processor(q)] = instance.arguments[..] else {
                return None;
            };
            instance_of[q as usize] = Some(number);
        }
        Some(Self {
            radius,
            instance_of,
            surroundings: Surroundings::default(),
            restless: Vec::new(),
        })
    }

    /// The instances that have to read the last step, ascending.
    fn due(&mut self, machine: &System, past: &Past) -> Vec<usize> {
        let near = self.surroundings.of(
            &machine.network,
            self.radius,
            past.moves.iter().map(|made| made.0),
        );
        let near = near
            .iter()
            .filter_map(|&q| self.instance_of[q as usize])
            .collect();
        let mut due = std::mem::replace(&mut self.restless, near);
        due.extend(&self.restless);
        due.sort_unstable();
        due.dedup();
        due
    }
}
