//! Who moves next. How a daemon draws is frozen: `docs/running.md` states it, and a seed relies on it.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use super::Computation;
use crate::base::diagnostic::{Diagnostic, Result, nearest};
use crate::base::keyword::Keyword;
use crate::base::model::{Daemon, StepRule};
use crate::base::rng::Rng;
use crate::system::{Code, EnabledAction, EvalContext, EvalError, Value, Vm};
use crate::trace::Surroundings;
use crate::typing::{Base, Outside, Term, Uses};

/// The value of `--daemon` in a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Strategy {
    Random(Daemon),
    RoundRobin,
    OldestFirst,
    Greedy(String),
}

impl Strategy {
    /// The daemon whose steps it makes.
    pub fn daemon(&self) -> Daemon {
        if let Self::Random(daemon) = self {
            *daemon
        } else {
            Daemon::Central
        }
    }

    /// Types the value of a flag as a number that a daemon is to make large.
    pub fn score(machine: &mut Vm, flag: &str, text: &str) -> Result<Term> {
        let score = machine
            .expression(Outside {
                allowed: Uses::STATE,
                ..Outside::value(flag, text)
            })?
            .term;
        if !matches!(score.ty.base, Base::Int | Base::Bool) {
            let what = score.ty.describe(&machine.protocol.symbols);
            let error = Diagnostic::error(format!("`{flag}` needs a number to make large"));
            return Err(machine
                .protocol
                .error(error.at(score.span, format!("this is {what}"))));
        }
        Ok(score)
    }
}

impl FromStr for Strategy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text, text.strip_prefix("greedy:")) {
            ("round-robin", _) => Ok(Self::RoundRobin),
            ("oldest-first", _) => Ok(Self::OldestFirst),
            (_, Some(score)) => Ok(Self::Greedy(score.to_owned())),
            _ => Daemon::from_word_in_any_case(text)
                .map(Self::Random)
                .ok_or_else(|| {
                    let random = Daemon::ALL.iter().map(|daemon| daemon.word());
                    let all: Vec<&str> = random
                        .chain(["round-robin", "oldest-first", "greedy:EXPR"])
                        .collect();
                    let meant = nearest(text, all.iter().copied())
                        .map(|meant| format!("; did you mean `{meant}`?"));
                    format!(
                        "expected {}{}",
                        crate::base::text::listed(all, "or"),
                        meant.unwrap_or_default()
                    )
                }),
        }
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Random(daemon) => daemon.fmt(f),
            Self::RoundRobin => f.write_str("round-robin"),
            Self::OldestFirst => f.write_str("oldest-first"),
            Self::Greedy(score) => write!(f, "greedy:{score}"),
        }
    }
}

/// A strategy at work.
#[derive(Clone)]
pub struct Scheduler {
    way: Way,
    picked: Vec<u32>,
    is_picked: Vec<bool>,
}

#[derive(Clone)]
enum Way {
    Random(StepRule),
    Queue(Queue),
    Greedy(Code),
}

impl Scheduler {
    pub fn new(strategy: &Strategy, computation: &mut Computation) -> Result<Self> {
        let (machine, _) = computation.parts();
        let way = match strategy {
            Strategy::Random(daemon) => Way::Random(daemon.rule()),
            Strategy::RoundRobin => Way::Queue(Queue::default()),
            Strategy::OldestFirst => Way::Queue(Queue {
                by_age: true,
                ..Queue::default()
            }),
            Strategy::Greedy(text) => {
                let score = Strategy::score(machine, "--daemon greedy", text)?;
                Way::Greedy(machine.compile(&score, &[]))
            }
        };
        Ok(Self {
            way,
            picked: Vec::new(),
            is_picked: Vec::new(),
        })
    }

    /// Stages the next step of a computation that is not terminal.
    #[inline(always)]
    pub fn pick(&mut self, computation: &mut Computation, rng: &mut Rng) -> Result<(), EvalError> {
        let Way::Random(StepRule::One) = self.way else {
            return self.pick_otherwise(computation, rng);
        };
        let p = computation.draw(rng);
        computation.begin();
        computation.stage_any(p, rng)
    }

    fn pick_otherwise(
        &mut self,
        computation: &mut Computation,
        rng: &mut Rng,
    ) -> Result<(), EvalError> {
        let enabled = computation.enabled().list();
        self.picked.clear();
        match &mut self.way {
            Way::Greedy(score) => return pick_greedily(*score, computation, rng),
            Way::Queue(queue) => self.picked.push(queue.next(computation)),
            Way::Random(rule) if rule.moves_all() || enabled.len() == 1 => {
                self.picked.extend_from_slice(enabled);
            }
            Way::Random(rule) => {
                while self.picked.is_empty() {
                    self.picked.extend(enabled.iter().filter(|_| rng.coin()));
                }
                if rule.excludes_neighbours() {
                    self.drop_neighbours(computation, rng);
                }
            }
        }
        self.picked.sort_unstable();
        computation.begin();
        self.picked
            .iter()
            .try_for_each(|&p| computation.stage_any(p, rng))
    }

    fn drop_neighbours(&mut self, computation: &Computation, rng: &mut Rng) {
        let (network, is_picked) = (&computation.machine().network, &mut self.is_picked);
        is_picked.resize(network.size() as usize, false);
        rng.shuffle(&mut self.picked);
        self.picked.retain(|&p| {
            is_picked[p as usize] = !network.neighbours(p).iter().any(|&q| is_picked[q as usize]);
            is_picked[p as usize]
        });
        self.picked
            .iter()
            .for_each(|&p| is_picked[p as usize] = false);
    }
}

/// The enabled processors by position, or by the step since which they have waited and then by position.
#[derive(Clone, Default)]
struct Queue {
    by_age: bool,
    waiting: BTreeSet<(u64, u32)>,
    since: Vec<Option<u64>>,
    /// The last one picked, and the number of that step.
    last: Option<(u32, u64)>,
    surroundings: Surroundings,
}

impl Queue {
    fn next(&mut self, computation: &Computation) -> u32 {
        let (machine, steps) = (computation.machine(), computation.counts().steps);
        self.last = self.last.filter(|last| last.1 == steps);
        if self.last.is_none() {
            self.waiting.clear();
            self.since = vec![None; machine.size() as usize];
        }
        let moved = || computation.staged().map(|(p, offer)| offer.and(Some(p)));
        let changed = match self.last {
            Some((p, _)) if moved().eq([Some(p)]) => p..p + 1,
            _ => machine.network.processors(),
        };
        for &p in self
            .surroundings
            .of(&machine.network, machine.protocol.assumed.distance, changed)
        {
            match (computation.enabled().contains(p), self.since[p as usize]) {
                (true, None) => {
                    let since = *self.since[p as usize].insert(if self.by_age { steps } else { 0 });
                    self.waiting.insert((since, p));
                }
                (false, Some(since)) => {
                    self.waiting.remove(&(since, p));
                    self.since[p as usize] = None;
                }
                _ => {}
            }
        }
        let after = self
            .last
            .filter(|_| !self.by_age)
            .map_or(0, |last| last.0 + 1);
        let next = self
            .waiting
            .range((0, after)..)
            .next()
            .or(self.waiting.first());
        let (since, p) = *next.expect("some processor is enabled");
        self.waiting.remove(&(since, p));
        (self.since[p as usize], self.last) = (None, Some((p, steps + 1)));
        p
    }
}

/// The daemon decides `choose` too. It cannot foresee `random`, and goes by the mean of such a move.
fn pick_greedily(
    score: Code,
    computation: &mut Computation,
    rng: &mut Rng,
) -> Result<(), EvalError> {
    /// A mean as its whole part and the rest, so that large integers compare exactly.
    type Score = (i64, f64);
    let mut best: Vec<(Score, u32, EnabledAction, Option<Vec<Value>>)> = Vec::new();
    let mut enabled = computation.enabled().list().to_vec();
    enabled.sort_unstable();
    for p in enabled {
        let (machine, cells) = computation.parts();
        for offer in machine.offers(p, cells)?.to_vec() {
            let (mut outcomes, mut by_chance, (machine, cells)) =
                (Vec::new(), false, computation.parts());
            machine.outcomes(p, offer, cells, |_, row, picks| {
                by_chance |= picks.iter().any(|pick| pick.by_chance && pick.count > 1);
                outcomes.push((
                    row.to_vec(),
                    picks
                        .iter()
                        .fold(1.0, |chance, pick| chance / pick.count as f64),
                    0,
                ));
            })?;
            for (row, _, value) in &mut outcomes {
                *value = computation.supposing(p, row, |machine, cells| {
                    match machine.evaluate(score, &[], &EvalContext::of(cells))? {
                        Value::Bool(truth) => Ok(truth.into()),
                        value => machine.integer(value),
                    }
                })?;
            }
            let mean: f64 = outcomes
                .iter()
                .map(|(_, chance, value)| chance * *value as f64)
                .sum();
            let candidates = match by_chance {
                true => vec![((mean.floor() as i64, mean - mean.floor()), p, offer, None)],
                false => outcomes
                    .into_iter()
                    .map(|(row, _, value)| ((value, 0.0), p, offer, Some(row)))
                    .collect(),
            };
            for candidate in candidates {
                if best.first().is_some_and(|best| best.0 < candidate.0) {
                    best.clear();
                }
                if best.first().is_none_or(|best| best.0 == candidate.0) {
                    best.push(candidate);
                }
            }
        }
    }
    computation.begin();
    match best.swap_remove(rng.below(best.len() as u64) as usize) {
        (_, p, offer, Some(row)) => computation.stage_row(p, Some(offer), &row),
        (_, p, offer, None) => computation.stage(p, offer, rng)?,
    }
    Ok(())
}
