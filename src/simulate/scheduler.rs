//! Picks the next step of a run. How a daemon draws is frozen: `docs/running.md` states it, and seeds rely on it.

use super::computation::Computation;
use super::greedy::stage_greedy_move;
use super::queue::WaitingQueue;
use super::strategy::Strategy;
use crate::base::diagnostic::Result;
use crate::base::model::StepRule;
use crate::base::rng::Rng;
use crate::network::Network;
use crate::system::{Code, EvalError};

/// A strategy, with what it remembers between steps.
#[derive(Clone)]
pub struct Scheduler {
    method: PickMethod,
    /// The movers of the step that is being picked.
    picked: Vec<u32>,
    /// Scratch space for [`Self::drop_neighbours`], which is all false between steps.
    is_kept: Vec<bool>,
}

#[derive(Clone)]
enum PickMethod {
    Random(StepRule),
    Queue(WaitingQueue),
    /// With the code of the score.
    Greedy(Code),
}

impl Scheduler {
    /// A scheduler that follows a strategy. Fails if the score of a greedy strategy is not a number.
    pub fn new(strategy: &Strategy, computation: &mut Computation) -> Result<Self> {
        let method = match strategy {
            Strategy::Random(daemon) => PickMethod::Random(daemon.rule()),
            Strategy::RoundRobin => PickMethod::Queue(WaitingQueue::round_robin()),
            Strategy::OldestFirst => PickMethod::Queue(WaitingQueue::oldest_first()),
            Strategy::Greedy(text) => {
                let (vm, _) = computation.parts();
                let score = Strategy::score(vm, "--daemon greedy", text)?;
                PickMethod::Greedy(vm.compile(&score, &[]))
            }
        };
        Ok(Self {
            method,
            picked: Vec::new(),
            is_kept: Vec::new(),
        })
    }

    /// Stages the next step of a computation that is not terminal.
    #[inline(always)]
    pub fn pick(&mut self, computation: &mut Computation, rng: &mut Rng) -> Result<(), EvalError> {
        // One random mover is the commonest case, and the only one that is inlined in the loop of a run.
        let PickMethod::Random(StepRule::One) = self.method else {
            return self.pick_otherwise(computation, rng);
        };
        let p = computation.draw_enabled(rng);
        computation.begin();
        computation.stage_any(p, rng)
    }

    fn pick_otherwise(
        &mut self,
        computation: &mut Computation,
        rng: &mut Rng,
    ) -> Result<(), EvalError> {
        self.picked.clear();
        match self.method {
            PickMethod::Greedy(score) => return stage_greedy_move(score, computation, rng),
            PickMethod::Queue(ref mut queue) => self.picked.push(queue.next_mover(computation)),
            PickMethod::Random(rule) => self.draw_movers(rule, computation, rng),
        }
        self.picked.sort_unstable();
        computation.begin();
        for &p in &self.picked {
            computation.stage_any(p, rng)?;
        }
        Ok(())
    }

    /// Draws a set for a rule that lets several move: a coin for each enabled processor, until some has heads.
    fn draw_movers(&mut self, rule: StepRule, computation: &Computation, rng: &mut Rng) {
        let enabled = computation.enabled().list();
        if rule.moves_all() || enabled.len() == 1 {
            self.picked.extend_from_slice(enabled);
            return;
        }
        while self.picked.is_empty() {
            self.picked.extend(enabled.iter().filter(|_| rng.coin()));
        }
        if rule.excludes_neighbours() {
            self.drop_neighbours(&computation.vm().network, rng);
        }
    }

    /// Goes through the picked processors in a random order, and keeps each that has no neighbour kept before it.
    fn drop_neighbours(&mut self, network: &Network, rng: &mut Rng) {
        let is_kept = &mut self.is_kept;
        is_kept.resize(network.size() as usize, false);
        rng.shuffle(&mut self.picked);
        self.picked.retain(|&p| {
            let is_free = !network.neighbours(p).iter().any(|&q| is_kept[q as usize]);
            is_kept[p as usize] = is_free;
            is_free
        });
        for &p in &self.picked {
            is_kept[p as usize] = false;
        }
    }
}
