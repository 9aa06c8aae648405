//! The search for a long computation: annealing over a start and a sequence of policies.

use super::interruption::go_on;
use super::plan::SearchPlan;
use super::policy::{Driver, Policy};
use crate::base::control::Control;
use crate::base::diagnostic::Result;
use crate::base::limits;
use crate::base::model::Measure;
use crate::base::rng::Rng;
use crate::simulate::{Computation, Run, Strategy};
use crate::system::Starts;
use crate::system::{EvalError, Value};
use crate::trace::{Counts, Trace};

/// What one search adds to the progress of its campaign.
pub const PARTS: u64 = 200_000;

/// The share of the effort that goes to fresh candidates, of which the best is annealed.
const OPENING: f64 = 0.01;

/// The share of its count that a candidate may lose at first, and still be taken.
const TEMPERATURE: f64 = 0.02;

const POLICIES: usize = 8;

pub struct Best {
    pub trace: Trace,
    pub count: u64,
    pub is_unbounded: bool,
    /// What goes wrong at the end of the trace, or in a step from there.
    pub fault: Option<EvalError>,
}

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
    run: &'a mut Run,
    search: &'a SearchPlan,
    driver: Driver,
    repeats: Repeats,
}

/// Finds a configuration that comes again, by Brent's method, at a constant cost for each move.
#[derive(Default)]
struct Repeats {
    saved: Vec<Value>,
    counts: Counts,
    differs: Vec<bool>,
    differing: usize,
    times: u32,
}

pub fn search(
    run: &mut Run,
    search: &SearchPlan,
    rng: &mut Rng,
    control: &Control,
) -> Result<Best> {
    // It is read before the machine is copied, since either copy may have to show a fault in it.
    let read = |text: &String| Strategy::score(run.computation.parts().0, "--potential", text);
    let potential = search.potential.as_ref().map(read).transpose()?;
    let mut shadow = Computation::new(run.computation.machine().clone(), run.computation.daemon());
    let potential = potential.map(|term| shadow.track(&term));
    let (potential, size) = (potential.transpose()?, f64::from(shadow.machine().size()));
    let driver = Driver::new(shadow, potential);
    let mut searcher = Searcher {
        run,
        search,
        driver,
        repeats: Repeats::default(),
    };
    let count = |score: &Score| score.counts.of(search.measure) as f64;

    let first = searcher.draw(rng)?;
    let (mut best, mut current) = (
        (first.clone(), Score::default()),
        (first.clone(), Score::default()),
    );
    let (mut next, mut tried, mut told) = (first, 0.0, 0);
    loop {
        let Ok(score) = searcher.play(&next, None) else {
            best.0 = next;
            break;
        };
        tried += 1.0;
        // On a small network, short computations need not use all the moves.
        let spent = (searcher.driver.work as f64 / 1e6).max(tried / 200.0 / size) / search.effort;
        if score.is_unbounded || count(&score) > count(&best.1) {
            best = (next.clone(), score);
        }
        let slack = if spent < OPENING {
            0.0
        } else {
            TEMPERATURE * (1.0 - spent) * rng.unit()
        };
        if count(&score) >= count(&current.1) * (1.0 - slack) {
            current = (next, score);
        }
        if score.is_unbounded || spent >= 1.0 {
            break;
        }
        let parts = (spent * PARTS as f64) as u64;
        control.advance_sweep(parts - told);
        told = parts;
        go_on(control)?;
        next = if spent < OPENING {
            searcher.draw(rng)
        } else {
            searcher.vary(&current.0, current.1.counts.steps, rng)
        }?;
    }
    control.advance_sweep(PARTS - told);
    searcher
        .driver
        .refusal
        .take()
        .map_or_else(|| searcher.record(&best.0), Err)
}

impl Searcher<'_> {
    fn draw(&mut self, rng: &mut Rng) -> Result<SearchCandidate> {
        Ok(SearchCandidate {
            start: self.draw_start(rng)?,
            policies: vec![self.driver.draw(0, rng)],
        })
    }

    fn draw_start(&mut self, rng: &mut Rng) -> Result<Vec<Value>> {
        let (machine, cells) = self.run.computation.parts();
        let mut start = cells.to_vec();
        self.run
            .start
            .draw(machine, &mut start, rng)
            .map(|()| start)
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
        let machine = self.run.computation.machine();
        let [mut to, p] = [(); 2].map(|()| rng.below(machine.size().into()) as u32);
        while shifts && to != p {
            let from = if to < p { to + 1 } else { to - 1 };
            if let (Some(_), Some(states)) = (machine.states(from), machine.states(to)) {
                let number = machine.number(from, &start[machine.row(from)]);
                machine.decode(to, number % states, &mut start[machine.row(to)]);
            }
            to = from;
        }
        start[machine.row(p)].copy_from_slice(&fresh[machine.row(p)]);
        Ok(())
    }

    fn vary_policies(&self, policies: &mut Vec<Policy>, steps: u64, rng: &mut Rng) {
        let place = rng.below(policies.len() as u64) as usize;
        match rng.below(7) {
            0 if policies.len() < POLICIES => {
                policies.push(self.driver.draw(1 + rng.below(steps + 1), rng))
            }
            1 if place > 0 => drop(policies.remove(place)),
            2 if place > 0 => {
                let span = steps / 16 + 1;
                policies[place].from = (policies[place].from + rng.below(2 * span + 1))
                    .saturating_sub(span)
                    .max(1);
            }
            _ => policies[place] = self.driver.vary(policies[place].clone(), rng),
        }
        policies.sort_by_key(|policy| policy.from);
    }

    fn record(&mut self, candidate: &SearchCandidate) -> Result<Best> {
        let mut trace = Trace::new(candidate.start.clone(), Vec::new(), None);
        let (score, fault) = match self.play(candidate, Some(&mut trace)) {
            Ok(score) => (score, None),
            Err(fault) if fault.is_limit() => return Err(self.run.computation.explain(&fault)),
            Err(fault) => (Score::default(), Some(fault)),
        };
        trace.loop_start = score.loop_start;
        let daemon = self.run.computation.daemon();
        let count = trace
            .validate(self.run.computation.parts().0, daemon)?
            .of(self.search.measure);
        Ok(Best {
            trace,
            count,
            is_unbounded: score.is_unbounded,
            fault,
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
        let (mut policy, mut later) = (&candidate.policies[0], &candidate.policies[..]);
        loop {
            let (has_arrived, computation) = (self.run.has_arrived()?, &mut self.run.computation);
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
                (policy, later) = (next, rest);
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
                let (counts, then) = (computation.counts(), self.repeats.counts);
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

impl Repeats {
    fn save(&mut self, computation: &Computation) {
        computation.cells().clone_into(&mut self.saved);
        self.differs.clear();
        self.differs
            .resize(computation.machine().size() as usize, false);
        (self.counts, self.differing, self.times) = (computation.counts(), 0, 0);
    }

    /// Whether the last step has led back to the configuration that is saved.
    fn is_back(&mut self, computation: &Computation) -> bool {
        for (p, _) in computation.staged() {
            let row = computation.machine().row(p);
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
