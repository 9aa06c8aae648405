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
    /// With none, they are drawn at each step.
    keys: Option<Arc<[u32]>>,
    width: Width,
    /// For the draws of its steps.
    seed: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Gain {
    Nothing,
    /// Processors that are enabled: what keeps many of them so tends to last long.
    Enabled,
    Potential,
}

/// Who moves with the first, where the daemon lets several.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Width {
    Nobody,
    Half,
    All,
}

/// Picks steps by a policy.
pub struct Driver {
    /// Follows the computation, and tries moves out.
    shadow: Computation,
    potential: Option<Tracked>,
    gains: Vec<Option<i64>>,
    last_moves: Vec<i64>,
    rng: Rng,
    ranked: Vec<((i64, i64, u32), u32)>,
    picked: Vec<u32>,
    is_picked: Vec<bool>,
    surroundings: Surroundings,
    row: Vec<Value>,
    /// Moves made or tried, and what costs as much.
    pub work: u64,
    /// A fault in `--potential`, which is wrong input and not the protocol's.
    pub refusal: Option<Error>,
}

fn one_of<T: Copy>(choices: &[T], rng: &mut Rng) -> T {
    choices[rng.below(choices.len() as u64) as usize]
}

/// By position, by distance from the root, or by chance; in either direction.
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
        _ => order.rotate_left(if rng.coin() {
            0
        } else {
            rng.below(size.into()) as usize
        }),
    }
    if rng.coin() {
        order.reverse();
    }
    let mut keys = vec![0; order.len()];
    (0..)
        .zip(order)
        .for_each(|(rank, p)| keys[p as usize] = rank * (u32::MAX / size));
    Some(keys.into())
}

impl Driver {
    /// `shadow` tracks nothing but the potential.
    pub fn new(shadow: Computation, potential: Option<Tracked>) -> Self {
        let size = shadow.machine().size() as usize;
        Self {
            shadow,
            potential,
            gains: vec![None; size],
            last_moves: vec![0; size],
            rng: Rng::new(0, 0),
            ranked: Vec::new(),
            picked: Vec::new(),
            is_picked: vec![false; size],
            surroundings: Surroundings::default(),
            row: Vec::new(),
            work: 0,
            refusal: None,
        }
    }

    pub fn draw(&self, from: u64, rng: &mut Rng) -> Policy {
        let keys = draw_keys(&self.shadow.machine().network, rng);
        let blank = Policy {
            from,
            gain: Gain::Nothing,
            recency: 0,
            keys,
            width: Width::Nobody,
            seed: 0,
        };
        self.with_new_manner(blank, rng)
    }

    fn with_new_manner(&self, policy: Policy, rng: &mut Rng) -> Policy {
        let gains = [
            Gain::Nothing,
            Gain::Enabled,
            Gain::Potential,
            Gain::Potential,
        ];
        let (gains, widths) = match (
            self.shadow.daemon().rule(),
            &gains[..if self.potential.is_some() { 4 } else { 2 }],
        ) {
            (StepRule::All, _) => (&gains[..1], &[Width::All][..]),
            (StepRule::One, gains) => (gains, &[Width::Nobody][..]),
            (_, gains) => (
                gains,
                &[Width::Nobody, Width::Nobody, Width::Half, Width::All][..],
            ),
        };
        let (gain, width, recency) = (
            one_of(gains, rng),
            one_of(widths, rng),
            one_of(&[-1, 0, 1], rng),
        );
        Policy {
            gain,
            width,
            recency,
            seed: rng.below(u64::MAX),
            ..policy
        }
    }

    /// A policy that differs in one respect.
    pub fn vary(&self, policy: Policy, rng: &mut Rng) -> Policy {
        match (rng.below(4), &policy.keys) {
            (0, _) => self.draw(policy.from, rng),
            (1, _) => self.with_new_manner(policy, rng),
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
                keys: draw_keys(&self.shadow.machine().network, rng),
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
            self.shadow.start_at(computation.cells())
        }
    }

    /// Makes one step of a computation that is not terminal.
    pub fn step(
        &mut self,
        policy: &Policy,
        computation: &mut Computation,
    ) -> Result<(), EvalError> {
        self.ranked.clear();
        for &p in computation.enabled().list() {
            let gain = match self.gains[p as usize] {
                _ if policy.gain == Gain::Nothing => 0,
                Some(gain) => gain,
                None => self.try_out(p, policy.gain)?,
            };
            let key = policy.keys.as_ref().map_or_else(
                || self.rng.below(u32::MAX.into()) as u32,
                |keys| keys[p as usize],
            );
            self.ranked
                .push(((gain, policy.recency * self.last_moves[p as usize], key), p));
        }
        self.pick(policy.width, computation);
        self.work += self.picked.len() as u64 + self.ranked.len() as u64 / 32;
        computation.begin();
        self.picked
            .iter()
            .try_for_each(|&p| computation.stage_any(p, &mut self.rng))?;
        computation.commit()?;
        self.picked
            .iter()
            .for_each(|&p| self.last_moves[p as usize] = computation.counts().steps as i64);
        if policy.gain == Gain::Nothing {
            return Ok(());
        }
        let machine = computation.machine();
        // A gain depends on the guards of those who read a processor.
        let radius = machine.protocol.assumed.distance.saturating_mul(2);
        let near = self
            .surroundings
            .of(&machine.network, radius, self.picked.iter().copied());
        near.iter().for_each(|&q| self.gains[q as usize] = None);
        self.shadow.begin();
        computation.staged().for_each(|(p, offer)| {
            self.shadow
                .stage_row(p, offer, &computation.cells()[machine.row(p)])
        });
        self.shadow.commit()
    }

    fn pick(&mut self, width: Width, computation: &Computation) {
        self.picked.clear();
        if width == Width::Nobody {
            return self
                .picked
                .extend(self.ranked.iter().max().map(|first| first.1));
        }
        self.ranked.sort_unstable();
        let keeps_apart = computation.daemon().rule().excludes_neighbours();
        for &(_, p) in self.ranked.iter().rev() {
            let neighbours = computation.machine().network.neighbours(p);
            let is_barred = keeps_apart && neighbours.iter().any(|&q| self.is_picked[q as usize]);
            if !is_barred && (self.picked.is_empty() || width == Width::All || self.rng.coin()) {
                self.is_picked[p as usize] = true;
                self.picked.push(p);
            }
        }
        self.picked
            .iter()
            .for_each(|&p| self.is_picked[p as usize] = false);
        self.picked.sort_unstable();
    }

    /// What a move gains. It is made in the shadow, and taken back.
    fn try_out(&mut self, p: u32, gain: Gain) -> Result<i64, EvalError> {
        let shadow = &mut self.shadow;
        shadow.cells()[shadow.machine().row(p)].clone_into(&mut self.row);
        let before = shadow.enabled().list().len() as i64;
        shadow.begin();
        shadow.stage_any(p, &mut self.rng)?;
        shadow.commit()?;
        let score = match self.potential.filter(|_| gain == Gain::Potential) {
            Some(potential) => {
                self.work += 1;
                let score = shadow.value(potential).and_then(|value| match value {
                    Value::Bool(truth) => Ok(truth.into()),
                    value => shadow.machine().integer(value),
                });
                score.inspect_err(|fault| self.refusal = Some(shadow.machine().refusal(fault)))?
            }
            None => *self.gains[p as usize].insert(shadow.enabled().list().len() as i64 - before),
        };
        self.work += before as u64 / 64;
        shadow.begin();
        shadow.stage_row(p, None, &self.row);
        shadow.commit().map(|()| score)
    }
}
