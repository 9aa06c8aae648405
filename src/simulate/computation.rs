//! A computation in progress, and the terms that are tracked along it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::engine::Engine;
use super::foresight::SHORT_LIST;
use super::gauge::Gauge;
use super::reachable::{self, ReachableSet, hash_row};
use super::reachable_search;
use crate::base::diagnostic::{Error, Result};
use crate::base::model::Daemon;
use crate::base::rng::Rng;
use crate::system::{Chooser, EnabledAction, EvalError, Starts, State, Value, Vm};
use crate::trace::{Change, Counts, Enabled, Move};
use crate::typing::{Op, Term};

/// It is set up once and started many times. A clone, for another thread, shares the reachable sets.
///
/// After a fault it has to be started again, or restored.
#[derive(Clone)]
pub struct Computation {
    engine: Engine,
    daemon: Daemon,
    has_started: bool,
    gauges: Vec<Gauge>,
    /// By their numbers in the protocol: those that a tracked term uses.
    sets: Vec<Option<Arc<ReachableSet>>>,
    /// The sets that the configuration is known to lie in, which no step leaves, and the others.
    inside: u64,
    outside: u64,
    /// Right as long as `outside` is not empty.
    hash: u64,
}

/// A term whose value a computation keeps up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tracked(usize);

/// A point to come back to, with its counts and its round.
#[derive(Clone)]
pub struct Checkpoint {
    cells: Vec<Value>,
    enabled: Enabled,
}

impl Computation {
    /// Every step must obey `daemon`, which gives `reachable` its meaning.
    pub fn new(machine: Vm, daemon: Daemon) -> Self {
        Self::on(Engine::new(machine, true), daemon)
    }

    pub(super) fn on(engine: Engine, daemon: Daemon) -> Self {
        Self {
            engine,
            daemon,
            has_started: false,
            gauges: Vec::new(),
            sets: Vec::new(),
            inside: 0,
            outside: 0,
            hash: 0,
        }
    }

    #[inline]
    pub fn machine(&self) -> &Vm {
        &self.engine.machine
    }

    /// For evaluating something in the present configuration.
    #[inline]
    pub fn parts(&mut self) -> (&mut Vm, &[Value]) {
        (&mut self.engine.machine, &self.engine.cells)
    }

    pub fn daemon(&self) -> Daemon {
        self.daemon
    }

    #[inline]
    pub fn cells(&self) -> &[Value] {
        &self.engine.cells
    }

    #[inline]
    pub fn enabled(&self) -> &Enabled {
        &self.engine.enabled
    }

    #[inline]
    pub fn counts(&self) -> Counts {
        self.engine.enabled.counts()
    }

    #[inline]
    pub fn is_terminal(&self) -> bool {
        self.enabled().list().is_empty()
    }

    /// A fault in the present configuration, with its source and its view.
    pub fn explain(&self, fault: &EvalError) -> Error {
        self.machine().explain(fault, Some(self.cells()))
    }

    /// Starts, or starts again, in this configuration.
    pub fn start_at(&mut self, cells: &[Value]) -> Result<(), EvalError> {
        self.engine.cells.copy_from_slice(cells);
        self.load()
    }

    /// Likewise, and draws what the start leaves open.
    pub fn start(&mut self, start: &Starts, rng: &mut Rng) -> Result<()> {
        self.fill(start, rng)?;
        self.load().map_err(|fault| self.explain(&fault))
    }

    pub(super) fn fill(&mut self, start: &Starts, rng: &mut Rng) -> Result<()> {
        start.draw(&mut self.engine.machine, &mut self.engine.cells, rng)
    }

    pub(super) fn load(&mut self) -> Result<(), EvalError> {
        self.has_started = true;
        self.gauges.iter_mut().for_each(Gauge::forget);
        self.engine.load().inspect(|()| self.locate())
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            cells: self.engine.cells.clone(),
            enabled: self.engine.enabled.clone(),
        }
    }

    /// The same draws give the same steps from here as they did.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<(), EvalError> {
        let started = self.start_at(&checkpoint.cells);
        self.engine.enabled.clone_from(&checkpoint.enabled);
        started
    }

    /// Tracks a closed term that speaks of one configuration.
    pub fn track(&mut self, term: &Term) -> Result<Tracked> {
        self.prepare(term)?;
        self.gauges.push(Gauge::new(&mut self.engine.machine, term));
        Ok(Tracked(self.gauges.len() - 1))
    }

    /// Explores the reachable sets that a term uses, so that [`Self::state`] tells them. A limit may stop that.
    pub fn prepare(&mut self, term: &Term) -> Result<()> {
        let protocol = self.machine().protocol.clone();
        self.sets.resize(protocol.reachables.len(), None);
        let mut needed = vec![false; self.sets.len()];
        let note = |term: &Term, needed: &mut [bool]| {
            term.walk(&mut |term| {
                if let Op::Reachable(set) = term.op {
                    needed[set as usize] = true;
                }
            });
        };
        note(term, &mut needed);
        for (set, start) in protocol.reachables.iter().enumerate().rev() {
            if needed[set] {
                note(start, &mut needed);
            }
        }
        let missing: Vec<usize> = (0..needed.len())
            .filter(|&set| needed[set] && self.sets[set].is_none())
            .collect();
        if missing.is_empty() {
            return Ok(());
        }
        let back = self.has_started.then(|| self.checkpoint());
        let explored = missing.into_iter().try_for_each(|set| {
            let found = reachable_search::explore(&mut self.engine, self.daemon, set, &self.sets);
            self.sets[set] = Some(Arc::new(found.map_err(|fault| self.explain(&fault))?));
            Ok(())
        });
        back.map_or(Ok(()), |back| self.restore(&back))
            .map_err(|fault| self.explain(&fault))?;
        explored
    }

    /// A compound value lasts until the next evaluation.
    #[inline(always)]
    pub fn value(&mut self, term: Tracked) -> Result<Value, EvalError> {
        self.gauges[term.0].value(&mut self.engine, self.inside)
    }

    /// The truth of a condition.
    #[inline(always)]
    pub fn holds(&mut self, condition: Tracked) -> Result<bool, EvalError> {
        let value = self.value(condition)?;
        self.machine().truth(value)
    }

    /// The configuration, with the reachable sets that have been prepared.
    pub fn state(&self) -> State<'_> {
        State {
            cells: self.cells(),
            reachable: self.inside,
        }
    }

    /// An enabled processor, each as likely as any other.
    #[inline(always)]
    pub(super) fn draw(&self, rng: &mut Rng) -> u32 {
        match self.enabled().list() {
            list if list.len() <= SHORT_LIST => list[rng.below(list.len() as u64) as usize],
            _ => self.engine.draw_from_long_list(rng),
        }
    }

    /// Drops what is staged. Moves are then staged by ascending processor.
    #[inline(always)]
    pub fn begin(&mut self) {
        self.engine.begin();
    }

    /// Stages a move of an enabled processor, and draws among its enabled actions.
    #[inline(always)]
    pub fn stage_any(&mut self, p: u32, rng: &mut Rng) -> Result<(), EvalError> {
        self.engine.stage_any(p, rng)
    }

    /// Stages an enabled action.
    pub fn stage(
        &mut self,
        p: u32,
        offer: EnabledAction,
        chooser: &mut dyn Chooser,
    ) -> Result<(), EvalError> {
        self.engine.stage(p, offer, chooser)
    }

    /// Stages a move whose outcome is known or, with no offer, a corruption. One commit makes only one kind.
    pub fn stage_row(&mut self, p: u32, offer: Option<EnabledAction>, row: &[Value]) {
        self.engine.stage_row(p, offer, row);
    }

    /// Stages random states for some random processors, no more than there are. They are drawn by Floyd's method.
    pub fn stage_faults(&mut self, count: u32, rng: &mut Rng) -> Result<(), EvalError> {
        let (size, mut victims) = (self.machine().size(), BTreeSet::new());
        for last in size - count..size {
            if !victims.insert(rng.below(u64::from(last) + 1) as u32) {
                victims.insert(last);
            }
        }
        self.begin();
        victims.into_iter().try_for_each(|p| {
            let mut row = self.cells()[self.machine().row(p)].to_vec();
            self.machine()
                .draw(p, &mut row, rng)
                .map(|()| self.stage_row(p, None, &row))
        })
    }

    /// The processors and the offers that are staged, or that were just committed.
    #[inline]
    pub fn staged(&self) -> impl Iterator<Item = (u32, Option<EnabledAction>)> + Clone {
        self.engine
            .staged
            .iter()
            .map(|staged| (staged.processor, staged.offer))
    }

    /// The same as the step of a trace.
    pub fn moves(&self) -> Vec<Move> {
        let made = |&staged: &super::engine::Staged| {
            Some(Move {
                processor: staged.processor,
                offer: staged.offer?,
                row: self.engine.row_of(staged),
            })
        };
        self.engine.staged.iter().filter_map(made).collect()
    }

    /// What is staged and not yet committed, for a frame.
    pub fn changes(&mut self) -> Result<Vec<Change>, EvalError> {
        let (count, engine) = (self.engine.staged.len(), &mut self.engine);
        let change = |place| {
            let staged: super::engine::Staged = engine.staged[place];
            let row = engine.row_of(staged);
            Change::new(
                &mut engine.machine,
                &engine.cells,
                staged.processor,
                staged.offer,
                &row,
            )
        };
        (0..count).map(change).collect()
    }

    /// Makes what is staged. A fault is one of a guard in the new configuration.
    #[inline(always)]
    pub fn commit(&mut self) -> Result<(), EvalError> {
        for gauge in &mut self.gauges {
            self.engine
                .staged
                .iter()
                .for_each(|staged| gauge.touch(staged.processor));
        }
        let is_fault = self
            .engine
            .staged
            .first()
            .is_some_and(|staged| staged.offer.is_none());
        if self.outside != 0 {
            self.rehash();
        }
        let committed = self.engine.commit();
        if is_fault {
            self.locate();
        } else if self.outside != 0 {
            self.rehash();
            self.look_up();
        }
        committed
    }

    /// Whether the list is short, and no tracked term can change unless its length does.
    #[inline(always)]
    pub(super) fn may_sprint(&self) -> bool {
        self.outside == 0
            && self.enabled().list().len() <= SHORT_LIST
            && self.gauges.iter().all(Gauge::is_blind)
    }

    /// Makes at least one step of the random central daemon, and more as long as no tracked term can change.
    pub(super) fn sprint(&mut self, last: u64, rng: &mut Rng) -> Result<(), EvalError> {
        self.engine.sprint(last, rng)?;
        if self.engine.staged.is_empty() {
            Ok(())
        } else {
            self.engine.commit()
        }
    }

    /// Makes a step whose moves are known.
    pub fn step(&mut self, moves: &[Move]) -> Result<(), EvalError> {
        self.begin();
        moves
            .iter()
            .for_each(|made| self.stage_row(made.processor, Some(made.offer), &made.row));
        self.commit()
    }

    /// Evaluates something as if one processor had another row.
    pub(super) fn supposing<T>(
        &mut self,
        p: u32,
        row: &mut [Value],
        ask: impl FnOnce(&mut Vm, &[Value]) -> T,
    ) -> T {
        let Engine { machine, cells, .. } = &mut self.engine;
        cells[machine.row(p)].swap_with_slice(row);
        let answer = ask(machine, cells);
        cells[machine.row(p)].swap_with_slice(row);
        answer
    }

    /// Takes the rows of the staged processors out of the hash, or puts them in.
    fn rehash(&mut self) {
        let Engine {
            machine,
            cells,
            staged,
            ..
        } = &self.engine;
        for staged in staged {
            self.hash ^= hash_row(staged.processor, &cells[machine.row(staged.processor)]);
        }
    }

    fn locate(&mut self) {
        self.inside = 0;
        self.outside = self
            .sets
            .iter()
            .rfold(0, |bits, set| bits << 1 | u64::from(set.is_some()));
        if self.outside != 0 {
            self.hash = reachable::hash(self.machine(), self.cells());
            self.look_up();
        }
    }

    fn look_up(&mut self) {
        let Engine {
            machine,
            cells,
            enabled,
            ..
        } = &self.engine;
        let holds = |set: &Arc<ReachableSet>| {
            enabled.list().len() <= set.most_enabled && set.contains(machine, self.hash, cells)
        };
        for (number, set) in self.sets.iter().enumerate() {
            if self.outside >> number & 1 == 1 && set.as_ref().is_some_and(holds) {
                self.inside |= 1 << number;
            }
        }
        self.outside &= !self.inside;
    }
}
