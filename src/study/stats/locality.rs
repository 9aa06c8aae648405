//! Spares a monitor the instances of its claim that a step cannot have affected.

use super::probe::Past;
use crate::ir::{Elsewhere, Expr, ExprKind, Local, Unary};
use crate::system::{System, Value};
use crate::trace::Surroundings;

/// For a claim `for q ∈ V` whose conditions look only around `q`. An instance that was left unchanged by what it
/// read, and would read the same again, can be skipped.
pub struct Locality {
    /// How many hops from `q` the conditions look.
    radius: u32,
    /// By processor, the index of its instance.
    instance_of: Vec<Option<usize>>,
    surroundings: Surroundings,
    /// The instances that the next step cannot skip.
    restless: Vec<usize>,
}

impl Locality {
    /// `None` unless every instance binds `local` to a processor, and the conditions stay near it.
    pub fn new<'a>(
        system: &System,
        local: Local,
        instances: impl Iterator<Item = &'a [Value]>,
        conditions: impl Iterator<Item = &'a Expr>,
    ) -> Option<Self> {
        let radius = radius(system, local, conditions)?;
        let mut instance_of = vec![None; system.size() as usize];
        for (index, arguments) in instances.enumerate() {
            let [Value::Processor(q)] = *arguments else {
                return None;
            };
            instance_of[q as usize] = Some(index);
        }
        Some(Self {
            radius,
            instance_of,
            surroundings: Surroundings::default(),
            restless: Vec::new(),
        })
    }

    /// Notes that an instance has changed its phase, and so must read the next step.
    pub fn note_change(&mut self, instance: usize) {
        self.restless.push(instance);
    }

    /// The instances that have to read the last step, ascending: those near its movers or near the movers of the
    /// step before, and those that changed then.
    pub fn due(&mut self, system: &System, past: &Past) -> Vec<usize> {
        let movers = past.moves.iter().map(|&(processor, _)| processor);
        let near = self.surroundings.of(&system.network, self.radius, movers);
        let near = near.iter().filter_map(|&q| self.instance_of[q as usize]);
        let mut due = std::mem::replace(&mut self.restless, near.collect());
        due.extend(&self.restless);
        due.sort_unstable();
        due.dedup();
        due
    }
}

/// How far from the processor `local` some conditions read. `None` if one reads elsewhere, or asks who else moved.
/// A condition that does not name `local` is the same for all instances, and the monitor watches it apart.
fn radius<'a>(
    system: &System,
    local: Local,
    conditions: impl Iterator<Item = &'a Expr>,
) -> Option<u32> {
    let mut is_remote = |term: &Expr| match &term.kind {
        ExprKind::Unary {
            op: Unary::Moved | Unary::Fired(_),
            operand,
        } => !operand.is_local(local),
        kind => matches!(kind, ExprKind::AnyFired(_)),
    };
    let mut radius = 0;
    for term in conditions.filter(|term| !term.is_closed()) {
        let reach = system.protocol.reach(term, local);
        if reach.elsewhere != Elsewhere::Nowhere || term.find(&mut is_remote).is_some() {
            return None;
        }
        radius = radius.max(reach.hops.unwrap_or(0));
    }
    Some(radius)
}
