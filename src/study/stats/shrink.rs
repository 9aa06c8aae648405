//! Makes a violation short: it starts later, and loses steps and then moves, as in delta debugging.

use super::audit::Audit;
use crate::simulate::Computation;
use crate::system::{EvalError, Value};
use crate::trace::{Move, Trace};

/// The work that one violation gets, in about as many moves. It is counted, so the result is always the same.
const EFFORT: u64 = 4_000_000;

struct Shrinker<'a> {
    computation: &'a mut Computation,
    audit: &'a mut Audit,
    trace: Trace,
    instance: Option<usize>,
    work: u64,
}

/// A trace that violates the claim in the audit's focus, and its instance. `None` if no part of this one does.
pub fn shrink(
    computation: &mut Computation,
    audit: &mut Audit,
    trace: Trace,
) -> Option<(Trace, usize)> {
    let length = trace.steps.len();
    let mut shrinker = Shrinker {
        computation,
        audit,
        trace,
        instance: None,
        work: 0,
    };
    let mut kept = 0;
    while !shrinker.start_after(length - kept) {
        if kept == length {
            return None;
        }
        kept = (2 * kept).clamp(1, length);
    }
    while shrinker.drop_steps() | shrinker.drop_moves() {}
    shrinker.instance.map(|instance| (shrinker.trace, instance))
}

impl Shrinker<'_> {
    fn start_after(&mut self, skipped: usize) -> bool {
        let (front, rest) = self.trace.steps.split_at(skipped);
        let mut initial = self.trace.initial.clone();
        for made in front.iter().flatten() {
            initial[self.computation.machine().row(made.processor)].copy_from_slice(&made.row);
        }
        self.attempt(initial, rest.to_vec())
    }

    fn drop_steps(&mut self) -> bool {
        let (length, can_skip) = (
            self.trace.steps.len(),
            !self.computation.daemon().rule().moves_all(),
        );
        for span in std::iter::successors(Some(length / 2), |span| Some(span / 2))
            .take_while(|&span| span > 0)
        {
            while self.work < EFFORT && span <= self.trace.steps.len() && self.start_after(span) {}
            let mut at = 0;
            while can_skip && self.work < EFFORT && at + span <= self.trace.steps.len() {
                let steps = [&self.trace.steps[..at], &self.trace.steps[at + span..]].concat();
                at += if self.attempt(self.trace.initial.clone(), steps) {
                    0
                } else {
                    span
                };
            }
        }
        self.trace.steps.len() < length
    }

    fn drop_moves(&mut self) -> bool {
        let (mut step, mut place, mut has_shrunk) = (0, 0, false);
        while !self.computation.daemon().rule().moves_all()
            && self.work < EFFORT
            && step < self.trace.steps.len()
        {
            let moves = self.trace.steps[step].len();
            if place >= moves || moves == 1 {
                (step, place) = (step + 1, 0);
                continue;
            }
            let mut steps = self.trace.steps.clone();
            steps[step].remove(place);
            let is_shorter = self.attempt(self.trace.initial.clone(), steps);
            (place, has_shrunk) = (place + usize::from(!is_shorter), has_shrunk || is_shorter);
        }
        has_shrunk
    }

    /// Keeps what can be made of these steps, if that violates the claim.
    fn attempt(&mut self, initial: Vec<Value>, steps: Vec<Vec<Move>>) -> bool {
        let size = u64::from(self.computation.machine().size());
        self.work += size
            + steps
                .iter()
                .map(|step| step.len() as u64 + size / 16)
                .sum::<u64>();
        let Some((trace, instance)) = self
            .follow(&initial, &steps)
            .ok()
            .and_then(|()| self.audit.violation())
        else {
            return false;
        };
        (self.trace, self.instance) = (trace, Some(instance));
        true
    }

    /// A move that is no longer enabled is left out, and one that cannot give its row gives another.
    fn follow(&mut self, initial: &[Value], steps: &[Vec<Move>]) -> Result<(), EvalError> {
        self.computation.start_at(initial)?;
        self.audit.start(self.computation);
        for step in steps {
            if self.audit.has_found() {
                break;
            }
            let ((machine, cells), mut possible) = (self.computation.parts(), Vec::new());
            for made in step {
                let offers = machine.offers(made.processor, cells)?;
                let Some(&offer) = offers
                    .iter()
                    .find(|&&offer| offer == made.offer)
                    .or(offers.first())
                else {
                    continue;
                };
                let mut row = None;
                machine.outcomes(made.processor, offer, cells, |_, outcome, _| {
                    if row.is_none() || outcome == made.row {
                        row = Some(outcome.to_vec());
                    }
                })?;
                possible.extend(row.map(|row| Move {
                    processor: made.processor,
                    offer,
                    row,
                }));
            }
            if !possible.is_empty() {
                self.computation.step(&possible)?;
                self.audit.step(self.computation);
            }
        }
        Ok(())
    }
}
