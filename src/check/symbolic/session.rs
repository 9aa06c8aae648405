//! Goes through a question, and reads the conditions of its claims.

use super::Result;
use super::claims::Instance;
use super::moves::{Moves, unless_faulty};
use super::paths::Path;
use super::set::Set;
use super::space::Space;
use super::steps::Direction::{Backwards, Forwards};
use super::steps::Steps;
use super::terms::Evaluator;
use crate::check::engines::is_cheap;
use crate::check::{Budget, CheckRequest, CheckResult, Decision, Stop, Verdict, Witness};
use crate::system::{Binding, EvalContext, EvalError, State, Vm};
use crate::typing::{Claim, Op, Protocol, Term, Uses};

/// The work, about a second, after which the reading of a claim is put off until the others are decided.
const FIRST_READING: u64 = 3_000_000_000;

pub struct Prover<'a> {
    protocol: &'a Protocol,
    pub space: &'a Space,
    pub moves: &'a Moves,
    pub steps: &'a Steps<'a>,
    pub question: &'a CheckRequest,
    pub evaluator: Evaluator<'a>,
    /// Every fair cycle lies in this, and no step leaves it. It shrinks as claims are proved.
    pub recurrent: Set,
}

/// Why a condition could not be read.
pub enum Unread {
    Stopped(Stop),
    Faulty(Box<Witness>),
}

impl From<Stop> for Unread {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl Unread {
    fn stop(&self) -> Stop {
        if let Self::Stopped(stop) = self {
            stop.clone()
        } else {
            Stop::EvalError
        }
    }

    /// Notes for `well-defined` that a term has a fault, or was not read everywhere.
    fn note(self, findings: &mut CheckResult) -> Stop {
        let stop = self.stop();
        if findings.well_defined.witness().is_none() {
            findings.well_defined = match self {
                Self::Faulty(witness) => Verdict::Fails(witness),
                Self::Stopped(stop) => Verdict::Unknown(stop),
            };
        }
        stop
    }
}

/// The computations that a claim speaks of.
#[derive(Clone)]
pub struct Scope {
    pub starts: Set,
    /// Where they must have passed, for `◁`.
    pub via: Option<Set>,
    pub met: Set,
}

impl<'a> Prover<'a> {
    pub fn new(
        protocol: &'a Protocol,
        machine: &'a mut Vm,
        moves: &'a Moves,
        steps: &'a Steps<'a>,
        question: &'a CheckRequest,
    ) -> Self {
        let space = steps.space;
        let (evaluator, recurrent) = (Evaluator::new(space, machine), space.configurations.clone());
        Self {
            protocol,
            space,
            moves,
            steps,
            question,
            evaluator,
            recurrent,
        }
    }

    pub fn findings(mut self, budget: &Budget) -> CheckResult {
        let (protocol, question) = (self.protocol, self.question);
        let mut findings = CheckResult::unknown(question, &self.no_expectation());
        findings.coverage = Some(self.moves.coverage.clone());
        findings.well_defined = Verdict::Holds { vacuously: false };

        let everywhere = self.everywhere();
        let legitimate = protocol.legitimate.as_ref().map(|term| {
            let legitimate = self
                .read(term, &everywhere, &Binding::new())
                .map_err(|unread| unread.note(&mut findings))?;
            legitimate.and(&self.space.configurations)
        });
        findings.legitimate = legitimate
            .iter()
            .flatten()
            .next()
            .and_then(|set| self.space.count(set).ok());

        let others = (0..protocol.claims.len())
            .filter(|place| question.well_defined && !question.claims.contains(place));
        self.decide_claims(
            question.claims.iter().copied().chain(others),
            &mut findings,
            budget,
        );
        for (&measure, worst) in &mut findings.worst {
            budget.begin(format!("the worst case in {measure}"));
            let target = legitimate
                .clone()
                .unwrap_or(Err(Stop::Beyond("there is no `Legitimate`".to_owned())));
            *worst = target.and_then(|target| self.worst(measure, &everywhere.starts, &target));
        }
        findings
    }

    /// Reads the claims, which settles `well-defined`, and decides those that were asked for. What is cheap comes
    /// first, then the searches, and last the claims whose conditions are themselves hard to build.
    fn decide_claims(
        &mut self,
        claims: impl Iterator<Item = usize>,
        findings: &mut CheckResult,
        budget: &Budget,
    ) {
        let protocol = self.protocol;
        let mut searches = Vec::new();
        let mut postponed = Vec::new();
        for index in claims {
            let claim = &protocol.claims[index];
            budget.begin(&claim.name);
            match budget.briefly(FIRST_READING, || self.instances(claim)) {
                Err(Unread::Stopped(Stop::Effort)) => postponed.push(index),
                Ok(instances) if !is_cheap(claim) => searches.push((index, instances)),
                instances => self.conclude(index, instances, findings),
            }
        }
        for (index, instances) in searches {
            budget.begin(&protocol.claims[index].name);
            self.conclude(index, Ok(instances), findings);
        }
        for index in postponed {
            budget.begin(&protocol.claims[index].name);
            let instances = self.instances(&protocol.claims[index]);
            self.conclude(index, instances, findings);
        }
    }

    pub fn no_expectation(&self) -> Stop {
        Stop::Beyond("the symbolic engine computes no expectations".to_owned())
    }

    /// A fault in any instance comes before the failure of another, so all are read first.
    fn instances(&mut self, claim: &'a Claim) -> Result<Vec<Instance>, Unread> {
        let bindings = self
            .evaluator
            .machine
            .instances(claim)
            .map_err(|fault| self.anywhere(fault))?;
        let mut instances = Vec::new();
        for binding in bindings {
            self.space.store.budget.go_on()?;
            instances.push(self.instance(claim, binding)?);
        }
        Ok(instances)
    }

    /// Notes how the reading of a claim went, and decides the claim if it was asked for.
    fn conclude(
        &mut self,
        claim: usize,
        instances: Result<Vec<Instance>, Unread>,
        findings: &mut CheckResult,
    ) {
        let instances = instances.map_err(|unread| unread.note(findings));
        if let Some(decision) = findings.claims.get_mut(&claim) {
            let decided = instances.and_then(|instances| self.decide_all(&instances));
            *decision = decided.unwrap_or_else(|stop| Verdict::Unknown(stop).into());
        }
    }

    fn decide_all(&mut self, instances: &[Instance]) -> Result<Decision> {
        let mut decision = Decision::VACUOUS;
        for instance in instances {
            decision = decision.and(self.decide(instance)?);
            if let Verdict::Fails(witness) = &mut decision.verdict {
                witness.binding.clone_from(&instance.binding);
                break;
            }
        }
        Ok(decision)
    }

    pub fn everywhere(&self) -> Scope {
        Scope {
            starts: self.space.configurations.clone(),
            via: None,
            met: self.space.configurations.clone(),
        }
    }

    /// All that some configurations lead to.
    pub fn onwards(&self, set: &Set) -> Result<Set> {
        if *set == self.space.configurations {
            Ok(set.clone())
        } else {
            self.steps.closure(set, &self.space.any, Forwards)
        }
    }

    /// A shortest computation of a scope that ends in a set, which it must meet.
    pub fn path_to(&self, scope: &Scope, end: &Set) -> Result<Path> {
        let anywhere = &self.space.any;
        let path = Path::shortest(
            self.steps,
            scope.via.as_ref().unwrap_or(&scope.starts),
            end,
            anywhere,
        )?;
        Ok(Path::shortest(self.steps, &scope.starts, &path.first, anywhere)?.then(path))
    }

    /// A shortest computation of a scope that ends with one of some steps, if there is one.
    pub fn path_through(&self, scope: &Scope, steps: &Set) -> Result<Option<Path>> {
        let steps = self.steps.such_that(steps)?;
        let targets = steps.image(&scope.met, Forwards)?;
        if targets.is_empty() {
            return Ok(None);
        }
        let mut path = self.path_to(scope, &steps.image(&targets, Backwards)?)?;
        path.step(&steps, &targets).map(|()| Some(path))
    }

    /// Where a condition holds. Beyond what the scope meets, the answer means nothing.
    pub fn read(
        &mut self,
        term: &'a Term,
        scope: &Scope,
        binding: &Binding,
    ) -> Result<Set, Unread> {
        let mut needed = Vec::new();
        term.walk(&mut |term| {
            needed.extend(if let Op::Reachable(set) = term.op {
                Some(set as usize)
            } else {
                None
            })
        });
        for set in needed {
            if !self.evaluator.reachable.contains_key(&set) {
                let starts = self.read(
                    &self.protocol.reachables[set],
                    &self.everywhere(),
                    &Binding::new(),
                )?;
                let reached = self.onwards(&starts.and(&self.space.configurations)?)?;
                self.evaluator.reachable.insert(set, reached);
            }
        }
        let (holds, faulty) = self.evaluator.condition(term, binding)?;
        let path = match term.uses.any(Uses::STEP) {
            _ if !faulty.meets(&scope.met)? => None,
            true => self.path_through(scope, &faulty)?,
            false => Some(self.path_to(scope, &faulty)?),
        };
        let Some(path) = path else { return Ok(holds) };
        let mut witness = Witness {
            binding: binding.clone(),
            ..self.witness(&path)
        };
        witness.fault = Some(self.fault(term, &witness)?);
        Err(Unread::Faulty(Box::new(witness)))
    }

    /// What the machine says of a term in the last configuration of a witness, or on its last step.
    fn fault(&mut self, term: &Term, witness: &Witness) -> Result<EvalError> {
        let (machine, mut trace) = (&mut *self.evaluator.machine, witness.trace.clone());
        let after = trace.last(machine);
        let step = trace
            .steps
            .pop_if(|_| term.uses.any(Uses::STEP))
            .unwrap_or_default();
        let label = |action: u32| machine.protocol.actions[action as usize].label;
        let moves: Vec<_> = step
            .iter()
            .map(|made| (made.processor, label(made.offer.action)))
            .collect();
        let before = trace.last(machine);
        let scene = EvalContext {
            before: State {
                cells: &before,
                reachable: witness.reachable[trace.steps.len()],
            },
            after: State {
                cells: &after,
                reachable: witness.reachable[witness.trace.steps.len()],
            },
            moves: &moves,
        };
        let (names, values): (Vec<_>, Vec<_>) = witness.binding.iter().copied().unzip();
        let code = machine.compile(term, &names);
        let ran = machine.holds(code, &values, &scene);
        unless_faulty(ran.clone())?;
        Ok(ran.expect_err("diagrams hold only the faults of the machine"))
    }

    /// A fault in what reads no variable.
    pub fn anywhere(&mut self, fault: EvalError) -> Unread {
        match unless_faulty::<()>(Err(fault.clone()))
            .and_then(|_| Path::at(self.space, &self.space.configurations))
        {
            Ok(path) => Unread::Faulty(Box::new(Witness {
                fault: Some(fault),
                ..self.witness(&path)
            })),
            Err(stop) => Unread::Stopped(stop),
        }
    }

    pub fn witness(&mut self, path: &Path) -> Witness {
        let last = path.last.least().expect("a path has an end");
        let bits = |assignment: &Vec<bool>| {
            let sets = self
                .evaluator
                .reachable
                .iter()
                .filter(|(_, set)| set.contains(assignment));
            sets.map(|(number, _)| 1u64 << number).sum()
        };
        let reachable = path.steps.iter().chain([&last]).map(bits).collect();
        Witness {
            trace: path.trace(self.space, self.evaluator.machine),
            reachable,
            ..Witness::default()
        }
    }
}
