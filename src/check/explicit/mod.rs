//! The explicit engine: it numbers every configuration, and searches the graph of their steps.

#[path = "../graph/stretches.rs"]
mod between;
mod columns;
#[path = "../graph/components.rs"]
mod components;
#[path = "../graph/all_paths_exit.rs"]
mod drain;
#[path = "../graph/expectation.rs"]
mod expectation;
#[path = "../graph/end_components.rs"]
mod fairness;
#[path = "queries.rs"]
mod forms;
mod graph;
#[path = "../graph/lasso.rs"]
mod liveness;
#[path = "../graph/longest.rs"]
mod longest;
mod menus;
#[path = "../graph/path.rs"]
mod path;
mod planner;
mod predicate;
#[path = "../graph/rounds.rs"]
mod rounds;
#[path = "../graph/set.rs"]
mod set;
mod shifts;
mod space;
mod steps;
#[path = "conditions.rs"]
mod terms;
mod views;
#[path = "../graph/subgraph.rs"]
mod walk;

use std::sync::Arc;

use self::graph::Graph;
use self::liveness::Liveness;
use self::path::Path;
use self::set::Set;
use self::space::Space;
use self::steps::Step;
use self::terms::Terms;
use super::engines::is_cheap;
use super::{Budget, CheckRequest, CheckResult, Decision, Stop, Verdict, Witness};
use crate::base::model::{Daemon, Fairness, Measure, StepRule};
use crate::syntax::ast::Form;
use crate::system::{Binding, EvalError, System, Value, Vm};
use crate::trace::Trace;
use crate::typing::Claim;

/// Why a search ends without its answer.
enum Halt {
    Stop(Stop),
    /// In a configuration, or on one of its steps.
    EvalError(Box<(u64, Option<Step>, EvalError)>),
}

impl Halt {
    #[cold]
    fn at(x: u64, step: Option<Step>, fault: EvalError) -> Self {
        match fault.stop() {
            Some(stop) => Self::Stop(stop),
            None => Self::EvalError(Box::new((x, step, fault))),
        }
    }

    fn stop(&self) -> Stop {
        if let Self::Stop(stop) = self {
            stop.clone()
        } else {
            Stop::EvalError
        }
    }
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

/// Up to this many configurations, claims are decided in the order of the text. A claim that waits has to be
/// evaluated twice, which a quick check does not repay.
const IN_ORDER: u64 = 1 << 20;

struct Checker<'a> {
    graph: &'a Graph<'a>,
    fairness: Fairness,
    terms: Terms<'a>,
    liveness: Liveness<'a>,
    well_defined: Verdict,
}

pub fn check(machine: &mut Vm, question: &CheckRequest, budget: &Budget) -> CheckResult {
    budget.begin("tabling the actions");
    let covered =
        Graph::new(machine, question.daemon, budget).and_then(|graph| Ok((graph.cover()?, graph)));
    let (coverage, graph) = match covered {
        Ok(covered) => covered,
        Err(halt) => {
            let mut findings = CheckResult::unknown(question, &halt.stop());
            if let (Halt::EvalError(faulted), Ok(space)) = (halt, Space::new(machine)) {
                let trace = Trace::new(
                    space.cursor().seek(machine, faulted.0).to_vec(),
                    Vec::new(),
                    None,
                );
                let witness = Witness {
                    trace,
                    reachable: vec![0],
                    fault: Some(faulted.2),
                    ..Witness::default()
                };
                findings.well_defined = Verdict::Fails(Box::new(witness));
            }
            return findings;
        }
    };
    let asked = || {
        question
            .claims
            .iter()
            .map(|&claim| &graph.machine.protocol.claims[claim])
    };
    let loop_searches: usize = asked().map(loop_searches).sum();
    let mut checker = Checker {
        graph: &graph,
        fairness: question.fairness,
        terms: Terms::new(
            &graph,
            machine.clone(),
            asked().any(|claim| claim.span.is_some()),
        ),
        liveness: Liveness::new(&graph, (loop_searches > 1).then_some(question.fairness)),
        well_defined: Verdict::Holds { vacuously: false },
    };
    let findings = CheckResult {
        coverage: Some(coverage),
        ..checker.answer(question)
    };
    // The bindings of the witnesses may be values that this machine made.
    *machine = checker.terms.machine;
    findings
}

/// The legitimate configurations, one by one.
pub struct Legitimate {
    space: Space,
    set: Arc<Set>,
}

impl Legitimate {
    /// `None` if the protocol has no `Legitimate`, it has a fault, or the budget does not last.
    pub fn of(machine: &Vm, daemon: Daemon, budget: &Budget) -> Option<Self> {
        let (term, graph) = (
            machine.protocol.legitimate.as_ref()?,
            Graph::new(machine, daemon, budget).ok()?,
        );
        let set = Terms::new(&graph, machine.clone(), false)
            .truth(term, &Binding::new(), &graph.all)
            .ok()?;
        Some(Self {
            space: graph.space,
            set,
        })
    }

    pub fn count(&self) -> u64 {
        self.set.count()
    }

    pub fn contains(&self, machine: &System, cells: &[Value]) -> bool {
        let shares = machine
            .network
            .processors()
            .map(|p| self.space.share(machine, p, &cells[machine.row(p)]));
        self.set.contains(shares.sum())
    }

    pub fn iter(&self, machine: &System) -> impl Iterator<Item = Vec<Value>> {
        let mut cursor = self.space.cursor();
        self.set
            .iter()
            .map(move |x| cursor.seek(machine, x).to_vec())
    }
}

/// About how many nanoseconds a question takes at the least, if the configurations can be listed.
pub fn cost(machine: &System, question: &CheckRequest) -> Option<u64> {
    let (size, processors) = (Space::new(machine).ok()?.size, machine.size());
    // Fairness is assumed where there are cycles, and the search for components is slower.
    let passes = if question.fairness == Fairness::None {
        1
    } else {
        4
    };
    let steps = match question.daemon.rule() {
        StepRule::One | StepRule::All => 0,
        StepRule::Any { independent: true } => 8 << (processors / 3),
        StepRule::Any { independent: false } => 2 << (processors * 2 / 3),
    };
    Some(size.saturating_mul(passes * (6 * u64::from(processors) + steps)))
}

/// Whether a claim needs no search for fair loops, one, or several.
fn loop_searches(claim: &Claim) -> usize {
    let is_live = matches!(
        claim.form,
        Form::Eventually(_)
            | Form::EventuallyAlways(_)
            | Form::Attractor { .. }
            | Form::InfinitelyOften(_)
            | Form::LeadsTo(..)
            | Form::Silent
    );
    usize::from(is_live) * (1 + claim.binders.len())
}

impl Checker<'_> {
    fn answer(&mut self, question: &CheckRequest) -> CheckResult {
        let (graph, protocol) = (self.graph, &self.graph.machine.protocol);
        let mut findings = CheckResult::unknown(question, &Stop::EvalError);
        graph.budget.begin("finding the legitimate configurations");
        let legitimate = protocol.legitimate.as_ref().map(|term| {
            let truth = self.terms.truth(term, &Binding::new(), &graph.all);
            truth.map_err(|halt| self.note(halt, &Binding::new()))
        });
        findings.legitimate = legitimate
            .iter()
            .flatten()
            .map(|set| set.count().into())
            .next();
        self.decide_claims(question, &mut findings);
        if let Some(legitimate) = legitimate {
            let mut worst = |measure: Option<Measure>| {
                graph.budget.begin(format!(
                    "counting {}",
                    measure.map_or("expected steps", Measure::word)
                ));
                self.worst(&*legitimate.clone()?, measure)
                    .map_err(|halt| halt.stop())
            };
            findings.worst = question
                .worst
                .iter()
                .map(|&measure| (measure, worst(Some(measure))))
                .collect();
            findings.expected = question.expected.then(|| worst(None));
        }
        CheckResult {
            well_defined: self.well_defined.clone(),
            ..findings
        }
    }

    /// In a large space, `well-defined` and the cheap claims come before any long search.
    fn decide_claims(&mut self, question: &CheckRequest, findings: &mut CheckResult) {
        let graph = self.graph;
        let mut searches = Vec::new();
        for (index, claim) in graph.machine.protocol.claims.iter().enumerate() {
            graph.budget.begin(format!("checking {}", claim.name));
            let is_asked = question.claims.contains(&index);
            let waits = is_asked && graph.space.size > IN_ORDER && !is_cheap(claim);
            if waits {
                searches.push((index, claim));
            }
            if is_asked && !waits {
                findings.claims.insert(index, self.claim(claim, true));
            } else if question.well_defined {
                self.claim(claim, false);
            }
        }
        let settled = question.well_defined.then(|| self.well_defined.clone());
        for (index, claim) in searches {
            graph.budget.begin(format!("checking {}", claim.name));
            findings.claims.insert(index, self.claim(claim, true));
        }
        // A fault can still come to light, in a claim whose first evaluation was cut short.
        if let Some(settled) = settled.filter(|_| self.well_defined.witness().is_none()) {
            self.well_defined = settled;
        }
    }

    /// Evaluates every instance, since any may hold a fault. If asked, decides them until one fails.
    fn claim(&mut self, claim: &Claim, is_asked: bool) -> Decision {
        let instances = match self.terms.machine.instances(claim) {
            Ok(instances) => instances,
            Err(fault) => {
                return Verdict::Unknown(self.note(Halt::at(0, None, fault), &Binding::new()))
                    .into();
            }
        };
        let mut decision = Decision::VACUOUS;
        for binding in &instances {
            let evaluated = self.graph.budget.go_on().map_err(Halt::from);
            match evaluated.and_then(|()| self.terms.evaluate(claim, binding)) {
                Ok(instance) if is_asked && matches!(decision.verdict, Verdict::Holds { .. }) => {
                    let next = self.decide(claim, binding, &instance);
                    decision = decision
                        .and(next.unwrap_or_else(|halt| Verdict::Unknown(halt.stop()).into()));
                }
                Ok(_) => {}
                Err(halt) => {
                    let stop = self.note(halt, binding);
                    let is_refuted =
                        decision.verdict.witness().is_some() && stop != Stop::EvalError;
                    return if is_refuted {
                        decision
                    } else {
                        Verdict::Unknown(stop).into()
                    };
                }
            }
        }
        decision
    }

    /// Notes for `well-defined` that a term has a fault, or was not evaluated everywhere.
    fn note(&mut self, halt: Halt, binding: &Binding) -> Stop {
        let stop = halt.stop();
        if self.well_defined.witness().is_none() {
            self.well_defined = Verdict::Unknown(stop.clone());
            if let Halt::EvalError(faulted) = halt {
                let (x, step, fault) = *faulted;
                if let Ok(witness) = self.witness(&Path {
                    steps: Vec::from_iter(step),
                    ..Path::at(x)
                }) {
                    let witness = Witness {
                        fault: Some(fault),
                        binding: binding.clone(),
                        ..witness
                    };
                    self.well_defined = Verdict::Fails(Box::new(witness));
                }
            }
        }
        stop
    }

    fn witness(&self, path: &Path) -> Result<Witness, Halt> {
        let reachable = path
            .configurations()
            .map(|x| predicate::reachable_bits(&self.terms.shelf.reachable, x));
        Ok(Witness {
            trace: path.trace(self.graph)?,
            reachable: reachable.collect(),
            ..Witness::default()
        })
    }
}
