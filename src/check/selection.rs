//! Chooses the engine. The choice rests on counted work and never on a clock, so that it is reproducible.

use super::{Budget, CheckRequest, CheckResult, Stop, explicit, symbolic};
use crate::base::keyword::keywords;
use crate::syntax::ast::Form;
use crate::system::Vm;
use crate::typing::Claim;

keywords! {
    /// Which engine decides the claims.
    EngineChoice {
        /// Whichever suits; what one cannot decide goes to the other
        Auto = "auto",
        /// Lists the configurations
        Explicit = "explicit",
        /// Holds sets of configurations as decision diagrams
        Symbolic = "symbolic",
    }
}

/// Listing that costs less than this, about a twentieth of a second, is not worth avoiding.
const QUICK: u64 = 50_000_000;

/// Diagrams tend to win by far or lose by far, so they get this fraction of what listing would cost.
const TRIAL: u64 = 4;

impl EngineChoice {
    /// The findings, and the engines that decided any of them.
    pub(super) fn answer(
        self,
        machine: &mut Vm,
        question: &CheckRequest,
        budget: &Budget,
    ) -> (CheckResult, Vec<Self>) {
        let trial;
        let turns = match (self, explicit::cost(machine, question)) {
            (Self::Explicit | Self::Symbolic, _) => vec![(self, budget)],
            (Self::Auto, Some(..QUICK)) => vec![(Self::Explicit, budget), (Self::Symbolic, budget)],
            (Self::Auto, Some(cost)) => {
                trial = budget.rationed(cost / TRIAL, budget.memory);
                vec![
                    (Self::Symbolic, &trial),
                    (Self::Explicit, budget),
                    (Self::Symbolic, budget),
                ]
            }
            (Self::Auto, None) => vec![(Self::Symbolic, budget), (Self::Explicit, budget)],
        };
        let (mut findings, mut engines) =
            (CheckResult::unknown(question, &Stop::Effort), Vec::new());
        for (engine, budget) in turns {
            let Some(rest) = findings.rest(question) else {
                break;
            };
            if let Err(stop) = budget.go_on() {
                findings.take(CheckResult::unknown(&rest, &stop));
                break;
            }
            let check = if engine == Self::Explicit {
                explicit::check
            } else {
                symbolic::check
            };
            let (before, more) = (findings.open(), check(machine, &rest, budget));
            findings.take(more);
            if findings.open() < before && !engines.contains(&engine) {
                engines.push(engine);
            }
        }
        (findings, engines)
    }
}

/// Whether one pass over the configurations and their steps decides a claim. Both engines take these first,
/// so that a halt in a long search leaves as little unknown as it can.
pub(super) fn is_cheap(claim: &Claim) -> bool {
    matches!(claim.form, Form::Always(_) | Form::Closed(_))
}

fn is_open(stop: Option<&Stop>) -> bool {
    matches!(stop, Some(Stop::Effort | Stop::Memory(_) | Stop::Beyond(_)))
}

/// Whether a later answer is to replace this one. Of two reasons, that which the user can change is kept.
fn yields(known: Option<&Stop>, later: Option<&Stop>) -> bool {
    match (known, later) {
        (Some(Stop::Memory(_) | Stop::Beyond(_)), Some(Stop::Beyond(_) | Stop::Effort)) => false,
        _ => is_open(known),
    }
}

impl CheckResult {
    /// How many answers are missing.
    fn open(&self) -> usize {
        let claims = self
            .claims
            .values()
            .map(|decision| &decision.verdict)
            .chain([&self.well_defined]);
        let worst = self.worst.values().chain(&self.expected);
        claims.filter(|verdict| verdict.stop().is_some()).count()
            + worst.filter(|worst| worst.is_err()).count()
    }

    /// What another engine might still decide.
    fn rest(&self, question: &CheckRequest) -> Option<CheckRequest> {
        let mut rest = question.clone();
        rest.claims
            .retain(|claim| is_open(self.claims[claim].verdict.stop()));
        rest.worst
            .retain(|measure| is_open(self.worst[measure].as_ref().err()));
        rest.well_defined &= is_open(self.well_defined.stop());
        rest.expected = self
            .expected
            .as_ref()
            .is_some_and(|expected| is_open(expected.as_ref().err()));
        (rest.well_defined || rest.expected || !rest.claims.is_empty() || !rest.worst.is_empty())
            .then_some(rest)
    }

    fn take(&mut self, more: Self) {
        let has_fault =
            self.well_defined.witness().is_none() && more.well_defined.witness().is_some();
        if has_fault || yields(self.well_defined.stop(), more.well_defined.stop()) {
            self.well_defined = more.well_defined;
        }
        for (claim, decision) in more.claims {
            if yields(self.claims[&claim].verdict.stop(), decision.verdict.stop()) {
                self.claims.insert(claim, decision);
            }
        }
        for (measure, worst) in more.worst {
            if yields(self.worst[&measure].as_ref().err(), worst.as_ref().err()) {
                self.worst.insert(measure, worst);
            }
        }
        if let (Some(known), Some(later)) = (&mut self.expected, more.expected)
            && yields(known.as_ref().err(), later.as_ref().err())
        {
            *known = later;
        }
        self.legitimate = self.legitimate.take().or(more.legitimate);
        self.coverage = self.coverage.take().or(more.coverage);
    }
}
