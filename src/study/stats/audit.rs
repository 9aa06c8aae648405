//! All the monitors of a cell, along one computation.

use std::collections::VecDeque;

use super::batch::ClaimTally;
use super::monitor::{Monitor, MonitorOutcome};
use super::plan::PlanCell;
use super::probe::Past;
use crate::base::diagnostic::{Cause, Result};
use crate::base::limits;
use crate::simulate::Computation;
use crate::system::Value;
use crate::trace::{Counts, Move, Trace};

/// Feeds a computation to the monitors of the claims that a cell asks for.
pub struct Audit {
    /// Each with the index of its claim in the cell.
    pub monitors: Vec<(usize, Monitor)>,
    /// One for each claim of the cell, which says if a limit keeps it from being monitored.
    pub blank: Vec<ClaimTally>,
    past: Past,
    /// The counts of the computation when the monitors started.
    origin: Counts,
    focus: Option<Focus>,
}

/// One monitor runs alone, and the last steps before its violation are kept.
#[derive(Default)]
struct Focus {
    monitor: usize,
    /// The configuration before the kept steps.
    initial: Vec<Value>,
    steps: VecDeque<Vec<Move>>,
    /// The number of moves in those.
    moves: usize,
}

impl Audit {
    /// A claim that passes a limit is left unmonitored, and any other error is passed on.
    pub fn new(computation: &mut Computation, cell: &PlanCell) -> Result<Self> {
        let protocol = computation.vm().protocol.clone();
        let mut monitors = Vec::new();
        let mut blank = vec![ClaimTally::default(); cell.claims.len()];
        for claim in &protocol.claims {
            let Some(index) = cell
                .claims
                .iter()
                .position(|wanted| wanted.name == claim.name)
            else {
                continue;
            };
            match Monitor::new(computation, claim) {
                Ok(Some(monitor)) => monitors.push((index, monitor)),
                Ok(None) => {}
                Err(error) if error.cause == Cause::Limit => {
                    blank[index].unknown =
                        error.diagnostics.first().map(|first| first.message.clone());
                }
                Err(error) => return Err(error),
            }
        }
        Ok(Self {
            monitors,
            blank,
            past: Past::default(),
            origin: Counts::default(),
            focus: None,
        })
    }

    /// Makes every monitor forget the computation so far.
    pub fn reset(&mut self) {
        for (_, monitor) in &mut self.monitors {
            monitor.reset();
        }
    }

    /// Takes the present configuration as the start. It begins a round.
    pub fn start(&mut self, computation: &mut Computation) {
        self.reset();
        self.origin = computation.counts();
        if self.monitors.is_empty() {
            return;
        }
        computation.cells().clone_into(&mut self.past.cells);
        self.past.moves.clear();
        if let Some(focus) = &mut self.focus {
            *focus = Focus {
                monitor: focus.monitor,
                initial: self.past.cells.clone(),
                ..Focus::default()
            };
        }
        self.read(computation);
    }

    /// The counts since the start.
    pub fn counts(&self, computation: &Computation) -> Counts {
        let now = computation.counts();
        let then = self.origin;
        Counts {
            steps: now.steps - then.steps,
            moves: now.moves - then.moves,
            rounds: now.rounds - then.rounds,
        }
    }

    /// Reads the step that has just been committed.
    #[inline]
    pub fn step(&mut self, computation: &mut Computation) {
        if self.monitors.is_empty() || self.has_found() {
            return;
        }
        let actions = &computation.vm().protocol.actions;
        let labelled = computation
            .staged()
            .filter_map(|(p, action)| Some((p, actions[action?.number as usize].label)));
        self.past.moves.clear();
        self.past.moves.extend(labelled);
        if let Some(focus) = &mut self.focus {
            focus.record(computation);
        }
        self.read(computation);
    }

    /// Shows the active monitors the present configuration, which then becomes the past one.
    fn read(&mut self, computation: &mut Computation) {
        let counts = self.counts(computation);
        let active = match &self.focus {
            Some(focus) => focus.monitor..focus.monitor + 1,
            None => 0..self.monitors.len(),
        };
        for (_, monitor) in &mut self.monitors[active] {
            monitor.read(computation, &self.past, counts);
        }
        for &(mover, _) in &self.past.moves {
            let row = computation.vm().row(mover);
            self.past.cells[row.clone()].copy_from_slice(&computation.cells()[row]);
        }
        self.past.reachable = computation.state().reachable;
    }

    /// Takes what each monitor has seen.
    pub fn outcomes(&mut self) -> Vec<MonitorOutcome> {
        self.monitors
            .iter_mut()
            .map(|(_, monitor)| std::mem::take(&mut monitor.outcome))
            .collect()
    }

    /// From now on, runs only this monitor and records for [`Self::violation`]; or runs them all again.
    pub fn focus(&mut self, monitor: Option<usize>) {
        self.focus = monitor.map(|monitor| Focus {
            monitor,
            ..Focus::default()
        });
    }

    /// Whether the monitor in focus has ended.
    pub fn has_found(&self) -> bool {
        self.focus.as_ref().is_some_and(|focus| {
            let (_, monitor) = &self.monitors[focus.monitor];
            monitor.outcome.end.is_some()
        })
    }

    /// The steps that led to the violation in focus, and the index of its instance.
    pub fn violation(&mut self) -> Option<(Trace, usize)> {
        let focus = self.focus.as_mut()?;
        let (_, monitor) = &mut self.monitors[focus.monitor];
        let instance = monitor.outcome.end.take()?.cause.ok()?;
        let initial = std::mem::take(&mut focus.initial);
        let steps = std::mem::take(&mut focus.steps);
        Some((Trace::new(initial, steps.into(), None), instance))
    }
}

impl Focus {
    /// Keeps the step that has just been committed. Past the limit, the oldest steps are played into `initial`.
    fn record(&mut self, computation: &Computation) {
        let step = computation.moves();
        self.moves += step.len();
        self.steps.push_back(step);
        while self.moves > limits::KEPT_MOVES && self.steps.len() > 1 {
            for made in self.steps.pop_front().into_iter().flatten() {
                self.initial[computation.vm().row(made.processor)].copy_from_slice(&made.row);
                self.moves -= 1;
            }
        }
    }
}
