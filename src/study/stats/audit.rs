//! All the monitors of a cell, along one computation.

use std::collections::VecDeque;

use super::batch::ClaimTally;
use super::monitor::{Monitor, Outcome};
use super::plan::PlanCell;
use super::probe::Past;
use crate::base::diagnostic::{Cause, Result};
use crate::base::limits;
use crate::simulate::Computation;
use crate::system::Value;
use crate::trace::{Counts, Move, Trace};

pub struct Audit {
    /// Each with the place of its claim in the cell.
    pub monitors: Vec<(usize, Monitor)>,
    /// One for each claim of the cell, which says if a limit keeps it from being monitored.
    pub blank: Vec<ClaimTally>,
    past: Past,
    origin: Counts,
    focus: Option<Focus>,
}

/// One monitor runs alone, and the last steps before its violation are kept.
#[derive(Default)]
struct Focus {
    monitor: usize,
    initial: Vec<Value>,
    steps: VecDeque<Vec<Move>>,
    moves: usize,
}

impl Audit {
    pub fn new(computation: &mut Computation, cell: &PlanCell) -> Result<Self> {
        let protocol = computation.machine().protocol.clone();
        let (mut monitors, mut blank) =
            (Vec::new(), vec![ClaimTally::default(); cell.claims.len()]);
        for claim in &protocol.claims {
            let Some(place) = cell
                .claims
                .iter()
                .position(|wanted| wanted.name == claim.name)
            else {
                continue;
            };
            match Monitor::new(computation, claim) {
                Ok(monitor) => monitors.extend(monitor.map(|monitor| (place, monitor))),
                Err(error) if error.cause == Cause::Limit => {
                    blank[place].unknown =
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

    pub fn reset(&mut self) {
        self.monitors
            .iter_mut()
            .for_each(|(_, monitor)| monitor.reset());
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
        let (now, then) = (computation.counts(), self.origin);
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
        let actions = &computation.machine().protocol.actions;
        let labelled = computation
            .staged()
            .filter_map(|(p, offer)| Some((p, actions[offer?.action as usize].label)));
        self.past.moves.clear();
        self.past.moves.extend(labelled);
        self.focus
            .iter_mut()
            .for_each(|focus| focus.record(computation));
        self.read(computation);
    }

    fn read(&mut self, computation: &mut Computation) {
        let counts = self.counts(computation);
        let active = self.focus.as_ref().map_or(0..self.monitors.len(), |focus| {
            focus.monitor..focus.monitor + 1
        });
        self.monitors[active]
            .iter_mut()
            .for_each(|(_, monitor)| monitor.read(computation, &self.past, counts));
        for row in self
            .past
            .moves
            .iter()
            .map(|made| computation.machine().row(made.0))
        {
            self.past.cells[row.clone()].copy_from_slice(&computation.cells()[row]);
        }
        self.past.reachable = computation.state().reachable;
    }

    /// Takes what each monitor has seen.
    pub fn outcomes(&mut self) -> Vec<Outcome> {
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
        self.focus
            .as_ref()
            .is_some_and(|focus| self.monitors[focus.monitor].1.outcome.end.is_some())
    }

    /// The steps that led to the violation in focus, and the place of its instance.
    pub fn violation(&mut self) -> Option<(Trace, usize)> {
        let Focus {
            monitor,
            initial,
            steps,
            ..
        } = self.focus.as_mut()?;
        let instance = self.monitors[*monitor].1.outcome.end.take()?.1.ok()?;
        Some((
            Trace::new(std::mem::take(initial), std::mem::take(steps).into(), None),
            instance,
        ))
    }
}

impl Focus {
    fn record(&mut self, computation: &Computation) {
        let step = computation.moves();
        self.moves += step.len();
        self.steps.push_back(step);
        while self.moves > limits::KEPT_MOVES && self.steps.len() > 1 {
            for made in self.steps.pop_front().into_iter().flatten() {
                self.initial[computation.machine().row(made.processor)].copy_from_slice(&made.row);
                self.moves -= 1;
            }
        }
    }
}
