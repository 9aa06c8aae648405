//! Decides claims on sets of configurations, held as decision diagrams. `docs/symbolic.md` tells how.

mod bdd;
mod cases;
#[path = "queries.rs"]
mod claims;
mod cycles;
mod image;
mod liveness;
mod moves;
mod order;
mod paths;
#[path = "session.rs"]
mod prover;
mod set;
mod space;
mod steps;
mod stretches;
mod terms;
#[cfg(test)]
mod tests;
mod tree;

use self::moves::Moves;
use self::prover::Prover;
use self::set::Store;
use self::space::{Encoding, Space};
use self::steps::Steps;
use super::{Budget, CheckRequest, CheckResult, Stop, Verdict};
use crate::system::Vm;

type Result<T, E = Stop> = std::result::Result<T, E>;

/// Stack for each level of a diagram, on which every operation recurses.
const STACK_BYTES: usize = 2 << 10;

pub fn check(machine: &mut Vm, question: &CheckRequest, budget: &Budget) -> CheckResult {
    budget.begin("building diagrams");
    let findings = Encoding::new(machine).and_then(|encoding| {
        let stack = (1 << 20) + STACK_BYTES * encoding.levels as usize;
        let store = Store::new(encoding.levels, budget)?;
        let space = || Space::new(encoding, store);
        stacker::maybe_grow(stack, stack, || {
            answer(&space()?, machine, question, budget)
        })
    });
    findings.unwrap_or_else(|stop| CheckResult::unknown(question, &stop))
}

fn answer(
    space: &Space,
    machine: &mut Vm,
    question: &CheckRequest,
    budget: &Budget,
) -> Result<CheckResult> {
    let moves = Moves::new(space, machine)?;
    if let Some(witness) = machine.uninterrupted(|machine| moves.fault(space, machine)) {
        let well_defined = Verdict::Fails(Box::new(witness));
        return Ok(CheckResult {
            well_defined,
            ..CheckResult::unknown(question, &Stop::EvalError)
        });
    }
    let protocol = machine.protocol.clone();
    let steps = Steps::new(space, &machine.network, &moves, question.daemon)?;
    Ok(Prover::new(&protocol, machine, &moves, &steps, question).findings(budget))
}
