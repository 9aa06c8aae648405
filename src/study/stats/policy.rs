//! Daemons with a few parameters, for the search to tune. None knows anything of the protocol.

use std::sync::Arc;

use crate::base::diagnostic::Error;
use crate::base::model::StepRule;
use crate::base::rng::Rng;
use crate::network::Network;
use crate::simulate::{Computation, Tracked};
use crate::system::{EvalError, Value};
use crate::trace::Surroundings;

/// Ranks the enabled processors by what their moves gain, then by their last moves, then by keys.
#[derive(Clone)]
pub struct Policy {
    /// The step from which it is in force.
    pub from: u64,
    gain: Gain,
    /// 1 favours the one that moved last, -1 the one that moved longest ago, and 0 neither.
    recency: i64,
    /// A key for each processor, which breaks ties. With none, keys are drawn at each step.
    keys: Option<Arc<[u32]>>,
    width: Width,
    /// For the draws of its steps.
    seed: u64,
}

/// What a policy tries to make large by each move.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Gain {
    Nothing,
    /// The number of enabled processors: a computation that keeps many enabled tends to last long.
    Enabled,
    /// The value of `--potential`.
    Potential,
}

/// Who moves with the first, where the daemon lets several.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Width {
    Nobody,
    Half,
    All,
}

/// Where a policy ranks an enabled processor. The greatest moves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct MoverRank {
    gain: i64,
    recency: i64,
    key: u32,
    processor: u32,
}

/// Picks steps by a policy.
pub struct PolicyDriver {
    /// A copy of the computation, in which moves are tried out and taken back.
    lookahead: Computation,
    potential: Option<Tracked>,
    /// For each processor, how its move changes the number enabled, until a step nearby may have changed that.
    gains: Vec<Option<i64>>,
    /// For each processor, the step of its last move.
    last_moves: Vec<i64>,
    rng: Rng,
    ranked: Vec<MoverRank>,
    picked: Vec<u32>,
    is_picked: Vec<bool>,
    surroundings: Surroundings,
    /// The row that a move which is tried out has replaced.
    saved_row: Vec<Value>,
    /// Moves made or tried, and what costs as much.
    pub work: u64,
    /// An error in `--potential`, which is wrong input and not the protocol's.
    pub refusal: Option<Error>,
}

/// A uniform draw from a list, in which a choice may repeat to weigh more.
fn one_of<T: Copy>(choices: &[T], rng: &mut Rng) -> T {
    choices[rng.below(choices.len() as u64) as usize]
}

/// Draws an order of the processors, as a key for each: by position, by distance from the root, or shuffled,
/// and in either direction. `None` stands for keys that are drawn anew at each step.
fn draw_keys(network: &Network, rng: &mut Rng) -> Option<Arc<[u32]>> {
    let size = network.size();
    let mut order: Vec<u32> = network.processors().collect();
    match rng.below(6) {
        0 => return None,
        1 | 2 => rng.shuffle(&mut order),
        3 => {
            let distances = network.distances(network.root());
            order.sort_by_key(|&p| distances[p as usize]);
        }
        _ => {
            let first = if rng.coin() {
                0
            } else {
                rng.below(size.into())
            };
            order.rotate_left(first as usize);
        }
    }
    if rng.coin() {
        order.reverse();
    }
    // The keys are spread out, so that a key which is drawn later can fall between any two.
    let mut keys = vec![0; order.len()];
    for (rank, p) in (0..).zip(order) {
        keys[p as usize] = rank * (u32::MAX / size);
    }
    Some(keys.into())
}

impl PolicyDriver {
    /// `lookahead` is the copy in which moves are tried out, and tracks nothing but the potential.
    pub fn new(lookahead: Computation, potential: Option<Tracked>) -> Self {
        let size = lookahead.vm().size() as usize;
        Self {
            lookahead,
            potential,
            gains: vec![None; size],
            last_moves: vec![0; size],
            rng: Rng::new(0, 0),
            ranked: Vec::new(),
            picked: Vec::new(),
            is_picked: vec![false; size],
            surroundings: Surroundings::default(),
            saved_row: Vec::new(),
            work: 0,
            refusal: None,
        }
    }

    /// A random policy that is in force from the step `from`.
    pub fn draw(&self, from: u64, rng: &mut Rng) -> Policy {
        let keys = draw_keys(&self.lookahead.vm().network, rng);
        let blank = Policy {
            from,
            gain: Gain::Nothing,
            recency: 0,
            keys,
            width: Width::Nobody,
            seed: 0,
        };
        self.with_new_parameters(blank, rng)
    }

    /// Draws all of a policy anew but its keys, among what can make a difference under the daemon.
    fn with_new_parameters(&self, policy: Policy, rng: &mut Rng) -> Policy {
        let rule = self.lookahead.daemon().rule();
        let gains: &[Gain] = if rule.moves_all() {
            &[Gain::Nothing]
        } else if self.potential.is_some() {
            &[
                Gain::Nothing,
                Gain::Enabled,
                Gain::Potential,
                Gain::Potential,
            ]
        } else {
            &[Gain::Nothing, Gain::Enabled]
        };
        let widths: &[Width] = match rule {
            StepRule::All => &[Width::All],
            StepRule::One => &[Width::Nobody],
            StepRule::Any { .. } => &[Width::Nobody, Width::Nobody, Width::Half, Width::All],
        };
        let gain = one_of(gains, rng);
        let width = one_of(widths, rng);
        let recency = one_of(&[-1, 0, 1], rng);
        let seed = rng.below(u64::MAX);
        Policy {
            gain,
            width,
            recency,
            seed,
            ..policy
        }
    }

    /// A policy that differs in one respect.
    pub fn vary(&self, policy: Policy, rng: &mut Rng) -> Policy {
        match (rng.below(4), &policy.keys) {
            (0, _) => self.draw(policy.from, rng),
            (1, _) => self.with_new_parameters(policy, rng),
            (2, Some(keys)) => {
                let mut keys = keys.to_vec();
                let p = rng.below(keys.len() as u64) as usize;
                keys[p] = rng.below(u32::MAX.into()) as u32;
                Policy {
                    keys: Some(keys.into()),
                    ..policy
                }
            }
            _ => Policy {
                keys: draw_keys(&self.lookahead.vm().network, rng),
                ..policy
            },
        }
    }

    /// Puts a policy in force.
    pub fn adopt(&mut self, policy: &Policy, computation: &Computation) -> Result<(), EvalError> {
        if computation.counts().steps == 0 {
            self.last_moves.fill(0);
        }
        self.rng = Rng::new(policy.seed, 0);
        self.gains.fill(None);
        self.work += self.gains.len() as u64 / 2;
        if policy.gain == Gain::Nothing {
            Ok(())
        } else {
            self.lookahead.start_at(computation.cells())
        }
    }

    /// Makes one step of a computation that is not terminal.
    pub fn step(
        &mut self,
        policy: &Policy,
        computation: &mut Computation,
    ) -> Result<(), EvalError> {
        self.rank_enabled(policy, computation)?;
        self.pick(policy.width, computation);
        self.work += self.picked.len() as u64 + self.ranked.len() as u64 / 32;
        computation.begin();
        for &p in &self.picked {
            computation.stage_any(p, &mut self.rng)?;
        }
        computation.commit()?;
        for &p in &self.picked {
            self.last_moves[p as usize] = computation.counts().steps as i64;
        }
        if policy.gain == Gain::Nothing {
            return Ok(());
        }
        self.follow_step(computation)
    }

    /// Ranks each enabled processor, and tries out the moves whose gains are not known.
    fn rank_enabled(
        &mut self,
        policy: &Policy,
        computation: &Computation,
    ) -> Result<(), EvalError> {
        self.ranked.clear();
        for &p in computation.enabled().list() {
            let gain = match self.gains[p as usize] {
                _ if policy.gain == Gain::Nothing => 0,
                Some(gain) => gain,
                None => self.try_out(p, policy.gain)?,
            };
            let key = match &policy.keys {
                Some(keys) => keys[p as usize],
                None => self.rng.below(u32::MAX.into()) as u32,
            };
            let recency = policy.recency * self.last_moves[p as usize];
            self.ranked.push(MoverRank {
                gain,
                recency,
                key,
                processor: p,
            });
        }
        Ok(())
    }

    /// Repeats the computation's last step in the copy where moves are tried out, so that the two agree again.
    /// Forgets the cached [`Gain`] of each move near the movers, which the step may have changed.
    fn follow_step(&mut self, computation: &Computation) -> Result<(), EvalError> {
        let system = computation.vm();
        // A gain depends on the guards of a processor's readers, and so on all that those read.
        let radius = system.protocol.assumed.distance.saturating_mul(2);
        for &q in self
            .surroundings
            .of(&system.network, radius, self.picked.iter().copied())
        {
            self.gains[q as usize] = None;
        }
        self.lookahead.begin();
        for (p, action) in computation.staged() {
            self.lookahead
                .stage_row(p, action, &computation.cells()[system.row(p)]);
        }
        self.lookahead.commit()
    }

    /// Picks the best ranked processor and then, down the ranks, the others that `width` and the daemon admit.
    fn pick(&mut self, width: Width, computation: &Computation) {
        self.picked.clear();
        if width == Width::Nobody {
            if let Some(best) = self.ranked.iter().max() {
                self.picked.push(best.processor);
            }
            return;
        }
        self.ranked.sort_unstable();
        let excludes_neighbours = computation.daemon().rule().excludes_neighbours();
        for rank in self.ranked.iter().rev() {
            let p = rank.processor;
            let neighbours = computation.vm().network.neighbours(p);
            if excludes_neighbours && neighbours.iter().any(|&q| self.is_picked[q as usize]) {
                continue;
            }
            if self.picked.is_empty() || width == Width::All || self.rng.coin() {
                self.is_picked[p as usize] = true;
                self.picked.push(p);
            }
        }
        for &p in &self.picked {
            self.is_picked[p as usize] = false;
        }
        self.picked.sort_unstable();
    }

    /// What a move of `p` gains. It is made in the lookahead, and taken back.
    fn try_out(&mut self, p: u32, gain: Gain) -> Result<i64, EvalError> {
        let range = self.lookahead.vm().row(p);
        self.lookahead.cells()[range].clone_into(&mut self.saved_row);
        let enabled_before = self.lookahead.enabled().list().len() as i64;
        self.lookahead.begin();
        self.lookahead.stage_any(p, &mut self.rng)?;
        self.lookahead.commit()?;
        let score = match self.potential {
            Some(potential) if gain == Gain::Potential => self.evaluate_potential(potential)?,
            _ => {
                let change = self.lookahead.enabled().list().len() as i64 - enabled_before;
                self.gains[p as usize] = Some(change);
                change
            }
        };
        self.work += enabled_before as u64 / 64;
        self.lookahead.begin();
        self.lookahead.stage_row(p, None, &self.saved_row);
        self.lookahead.commit()?;
        Ok(score)
    }

    /// The value of `--potential` in the lookahead, where a true condition is 1. An error is noted as a refusal.
    fn evaluate_potential(&mut self, potential: Tracked) -> Result<i64, EvalError> {
        self.work += 1;
        let score = self
            .lookahead
            .value(potential)
            .and_then(|value| match value {
                Value::Bool(truth) => Ok(truth.into()),
                value => self.lookahead.vm().integer(value),
            });
        if let Err(error) = &score {
            self.refusal = Some(self.lookahead.vm().refusal(error));
        }
        score
    }
}
