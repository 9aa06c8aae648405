//! The search for a long computation: simulated annealing over a start and a sequence of policies.

use super::interruption::go_on;
use super::plan::SearchPlan;
use super::policy::{Policy, PolicyDriver};
use crate::base::control::Control;
use crate::base::diagnostic::Result;
use crate::base::limits;
use crate::base::model::Measure;
use crate::base::rng::Rng;
use crate::simulate::{Computation, Simulation, Strategy};
use crate::system::Starts;
use crate::system::{EvalError, Value};
use crate::trace::{Counts, Trace};

/// What one search adds to the progress of its campaign.
pub const PARTS: u64 = 200_000;

/// The share of the effort that goes to fresh candidates, of which the best is annealed.
const OPENING: f64 = 0.01;

/// The share of its count that a candidate may lose at first, and still be taken.
const TEMPERATURE: f64 = 0.02;

/// The most policies that a candidate goes through.
const POLICIES: usize = 8;

/// The longest computation that a search has played.
pub struct LongestRun {
    pub trace: Trace,
    pub count: u64,
    pub is_unbounded: bool,
    /// What goes wrong at the end of the trace, or in a step from there.
    pub error: Option<EvalError>,
}

/// A point of the search space, which determines one computation.
#[derive(Clone)]
struct SearchCandidate {
    start: Vec<Value>,
    /// By the steps from which they are in force, the first from 0.
    policies: Vec<Policy>,
}

#[derive(Clone, Copy, Default)]
struct Score {
    counts: Counts,
    is_unbounded: bool,
    loop_start: Option<usize>,
}

struct Searcher<'a> {
    run: &'a mut Simulation,
    search: &'a SearchPlan,
    driver: PolicyDriver,
    repeats: CycleDetector,
}

/// Finds a configuration that comes again, by Brent's method, at a constant cost for each move.
#[derive(Default)]
struct CycleDetector {
    saved: Vec<Value>,
    /// The counts when it was saved.
    counts: Counts,
    /// For each processor, whether its state differs from the saved one.
    differs: Vec<bool>,
    differing: usize,
    /// How often the saved configuration has come again.
    times: u32,
}

/// Runs one search. Its effort is counted in moves, so that its result depends on the seed alone.
pub fn search(
    run: &mut Simulation,
    search: &SearchPlan,
    rng: &mut Rng,
    control: &Control,
) -> Result<LongestRun> {
    let mut searcher = Searcher::new(run, search)?;
    let best = searcher.anneal(rng, control)?;
    match searcher.driver.refusal.take() {
        Some(refusal) => Err(refusal),
        None => searcher.record(&best),
    }
}

impl<'a> Searcher<'a> {
    fn new(run: &'a mut Simulation, search: &'a SearchPlan) -> Result<Self> {
        // The potential is read before the VM is copied, since either copy may have to show an error in it.
        let read = |text: &String| Strategy::score(run.computation.parts().0, "--potential", text);
        let potential = search.potential.as_ref().map(read).transpose()?;
        let mut lookahead =
            Computation::new(run.computation.vm().clone(), run.computation.daemon());
        let potential = potential.map(|term| lookahead.track(&term)).transpose()?;
        Ok(Self {
            run,
            search,
            driver: PolicyDriver::new(lookahead, potential),
            repeats: CycleDetector::default(),
        })
    }

    /// Plays candidates until the effort is spent, and returns the best. One that is unbounded, or meets an
    /// error of evaluation, ends the search at once.
    fn anneal(&mut self, rng: &mut Rng, control: &Control) -> Result<SearchCandidate> {
        let measure = self.search.measure;
        let count = |score: &Score| score.counts.of(measure) as f64;
        let mut next = self.draw(rng)?;
        let mut best = next.clone();
        let mut best_score = Score::default();
        let mut current = next.clone();
        let mut current_score = Score::default();
        let mut played = 0.0;
        let mut reported_parts = 0;
        loop {
            let Ok(score) = self.play(&next, None) else {
                best = next;
                break;
            };
            played += 1.0;
            let spent = self.share_spent(played);
            if score.is_unbounded || count(&score) > count(&best_score) {
                best = next.clone();
                best_score = score;
            }
            let tolerated_loss = if spent < OPENING {
                0.0
            } else {
                TEMPERATURE * (1.0 - spent) * rng.unit()
            };
            if count(&score) >= count(&current_score) * (1.0 - tolerated_loss) {
                current = next;
                current_score = score;
            }
            if score.is_unbounded || spent >= 1.0 {
                break;
            }
            let parts = (spent * PARTS as f64) as u64;
            control.advance_sweep(parts - reported_parts);
            reported_parts = parts;
            go_on(control)?;
            next = if spent < OPENING {
                self.draw(rng)?
            } else {
                self.vary(&current, current_score.counts.steps, rng)?
            };
        }
        control.advance_sweep(PARTS - reported_parts);
        Ok(best)
    }

    /// The share of the effort that is spent once so many candidates have been played.
    fn share_spent(&self, played: f64) -> f64 {
        let millions_of_moves = self.driver.work as f64 / 1e6;
        // On a small network, short computations need not use all the moves.
        let size = f64::from(self.run.computation.vm().size());
        millions_of_moves.max(played / 200.0 / size) / self.search.effort
    }

    /// A fresh candidate, with a single policy.
    fn draw(&mut self, rng: &mut Rng) -> Result<SearchCandidate> {
        Ok(SearchCandidate {
            start: self.draw_start(rng)?,
            policies: vec![self.driver.draw(0, rng)],
        })
    }

    fn draw_start(&mut self, rng: &mut Rng) -> Result<Vec<Value>> {
        let (vm, cells) = self.run.computation.parts();
        let mut start = cells.to_vec();
        self.run.start.draw(vm, &mut start, rng).map(|()| start)
    }

    /// A candidate near one whose computation has so many steps.
    fn vary(
        &mut self,
        candidate: &SearchCandidate,
        steps: u64,
        rng: &mut Rng,
    ) -> Result<SearchCandidate> {
        let mut next = candidate.clone();
        // Where `--init` has fixed the start, or a part of it, little is left to vary there.
        let is_free = matches!(self.run.start, Starts::Every);
        loop {
            match rng.below(if is_free { 100 } else { 25 }) {
                0..20 => self.vary_policies(&mut next.policies, steps, rng),
                way => self.vary_start(&mut next.start, way >= 75, rng)?,
            }
            if rng.below(4) > 0 {
                return Ok(next);
            }
        }
    }

    /// Draws one state again. With `shifts`, a stretch of states first slides along to make room for it.
    fn vary_start(&mut self, start: &mut [Value], shifts: bool, rng: &mut Rng) -> Result<()> {
        let fresh = self.draw_start(rng)?;
        let vm = self.run.computation.vm();
        let mut to = rng.below(vm.size().into()) as u32;
        let p = rng.below(vm.size().into()) as u32;
        while shifts && to != p {
            let from = if to < p { to + 1 } else { to - 1 };
            if let (Some(_), Some(states)) = (vm.states(from), vm.states(to)) {
                let number = vm.number(from, &start[vm.row(from)]);
                vm.decode(to, number % states, &mut start[vm.row(to)]);
            }
            to = from;
        }
        start[vm.row(p)].copy_from_slice(&fresh[vm.row(p)]);
        Ok(())
    }

    /// Adds a policy, drops one, moves the step from which one is in force, or changes one.
    fn vary_policies(&self, policies: &mut Vec<Policy>, steps: u64, rng: &mut Rng) {
        let index = rng.below(policies.len() as u64) as usize;
        match rng.below(7) {
            0 if policies.len() < POLICIES => {
                policies.push(self.driver.draw(1 + rng.below(steps + 1), rng))
            }
            1 if index > 0 => drop(policies.remove(index)),
            2 if index > 0 => {
                let span = steps / 16 + 1;
                policies[index].from = (policies[index].from + rng.below(2 * span + 1))
                    .saturating_sub(span)
                    .max(1);
            }
            _ => policies[index] = self.driver.vary(policies[index].clone(), rng),
        }
        policies.sort_by_key(|policy| policy.from);
    }

    /// Plays a candidate again, and keeps its trace.
    fn record(&mut self, candidate: &SearchCandidate) -> Result<LongestRun> {
        let mut trace = Trace::new(candidate.start.clone(), Vec::new(), None);
        let (score, error) = match self.play(candidate, Some(&mut trace)) {
            Ok(score) => (score, None),
            Err(error) if error.is_limit() => return Err(self.run.computation.explain(&error)),
            Err(error) => (Score::default(), Some(error)),
        };
        trace.loop_start = score.loop_start;
        let daemon = self.run.computation.daemon();
        let count = trace
            .validate(self.run.computation.parts().0, daemon)?
            .of(self.search.measure);
        Ok(LongestRun {
            trace,
            count,
            is_unbounded: score.is_unbounded,
            error,
        })
    }

    /// Runs a candidate until it stabilizes, or shows that it need not.
    fn play(
        &mut self,
        candidate: &SearchCandidate,
        mut trace: Option<&mut Trace>,
    ) -> Result<Score, EvalError> {
        self.run.computation.start_at(&candidate.start)?;
        self.repeats.save(&self.run.computation);
        let most = self.driver.work + (self.search.effort * 1e6) as u64;
        let mut policy = &candidate.policies[0];
        let mut later = &candidate.policies[..];
        loop {
            let has_arrived = self.run.has_arrived()?;
            let computation = &mut self.run.computation;
            let counts = computation.counts();
            if has_arrived
                || computation.is_terminal()
                || counts.steps == self.run.max_steps
                || counts.moves >= limits::KEPT_MOVES as u64
                || self.driver.work > most
            {
                return Ok(Score {
                    counts,
                    is_unbounded: !has_arrived && computation.is_terminal(),
                    loop_start: None,
                });
            }
            while let [next, rest @ ..] = later
                && next.from <= counts.steps
            {
                self.driver.adopt(next, computation)?;
                policy = next;
                later = rest;
            }
            let stepped = self.driver.step(policy, computation);
            if let Some(trace) = trace
                .as_mut()
                .filter(|_| computation.counts().steps > counts.steps)
            {
                trace.steps.push(computation.moves());
            }
            stepped?;
            if self.repeats.is_back(computation) {
                // Rounds are unbounded only if a whole one lies within the loop.
                let counts = computation.counts();
                let then = self.repeats.counts;
                let is_unbounded =
                    self.search.measure != Measure::Rounds || counts.rounds >= then.rounds + 2;
                if is_unbounded || self.repeats.times >= 3 && later.is_empty() {
                    return Ok(Score {
                        counts,
                        is_unbounded,
                        loop_start: is_unbounded.then_some(then.steps as usize),
                    });
                }
            }
        }
    }
}

impl CycleDetector {
    /// Makes the present configuration the one to come back to.
    fn save(&mut self, computation: &Computation) {
        computation.cells().clone_into(&mut self.saved);
        self.differs.clear();
        self.differs.resize(computation.vm().size() as usize, false);
        self.counts = computation.counts();
        self.differing = 0;
        self.times = 0;
    }

    /// Whether the last step has led back to the configuration that is saved.
    fn is_back(&mut self, computation: &Computation) -> bool {
        for (p, _) in computation.staged() {
            let row = computation.vm().row(p);
            let differs = self.saved[row.clone()] != computation.cells()[row];
            self.differing += usize::from(differs);
            self.differing -=
                usize::from(std::mem::replace(&mut self.differs[p as usize], differs));
        }
        let is_back = self.differing == 0;
        self.times += u32::from(is_back);
        if !is_back && computation.counts().steps > 2 * self.counts.steps {
            self.save(computation);
        }
        is_back
    }
}
