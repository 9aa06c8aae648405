//! The configurations of one `reachable(P)`, explored forwards.
//!
//! Each is stored as its difference from an earlier one, and found by a hash that a move updates in constant
//! time. A match of hashes is always confirmed cell by cell.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::engine::Engine;
use crate::base::limits;
use crate::base::model::Daemon;
use crate::system::{EvalContext, EvalError, Slot, State, System, Value};
use crate::typing::{Fold, Op, Term, Unary};

/// The hash of a configuration is the exclusive or of these.
#[inline]
pub fn hash_row(p: u32, row: &[Value]) -> u64 {
    // SplitMix64's finalizer, so that rows cannot cancel by a pattern.
    let word = FxBuildHasher.hash_one((p, row));
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

pub fn hash(machine: &System, cells: &[Value]) -> u64 {
    machine
        .network
        .processors()
        .fold(0, |hash, p| hash ^ hash_row(p, &cells[machine.row(p)]))
}

#[derive(Default)]
pub struct Reachable {
    nodes: Vec<Node>,
    writers: Vec<u32>,
    values: Vec<Value>,
    /// One whose hash is taken has the next that is free.
    index: FxHashMap<u64, u32>,
    /// A configuration in which more are enabled need not be looked up.
    pub most_enabled: usize,
}

struct Node {
    /// Its own number if its values are a whole configuration.
    parent: u32,
    /// Where its writers and its values start.
    writers: u32,
    values: u32,
}

impl Reachable {
    pub fn contains(&self, machine: &System, hash: u64, cells: &[Value]) -> bool {
        self.index.contains_key(&hash) && self.free_hash(machine, hash, cells).is_none()
    }

    /// The key under which a configuration would be stored, unless it is there.
    fn free_hash(&self, machine: &System, mut hash: u64, cells: &[Value]) -> Option<u64> {
        let mut stored = Vec::new();
        while let Some(&node) = self.index.get(&hash) {
            self.rebuild(machine, node, &mut stored);
            if stored == cells {
                return None;
            }
            hash = hash.wrapping_add(1);
        }
        Some(hash)
    }

    fn rebuild(&self, machine: &System, node: u32, cells: &mut Vec<Value>) {
        let parent =
            |&node: &u32| Some(self.nodes[node as usize].parent).filter(|&parent| parent != node);
        let mut path: Vec<u32> = std::iter::successors(Some(node), parent).collect();

        cells.clear();
        cells.extend_from_slice(&self.values_of(path.pop().unwrap_or(node))[..machine.cells()]);
        for node in path.into_iter().rev() {
            let mut values = self.values_of(node);
            for row in self.writers_of(node).iter().map(|&p| machine.row(p)) {
                cells[row.clone()]
                    .copy_from_slice(values.split_off(..row.len()).unwrap_or_default());
            }
        }
    }

    fn writers_of(&self, node: u32) -> &[u32] {
        let end = self
            .nodes
            .get(node as usize + 1)
            .map_or(self.writers.len(), |next| next.writers as usize);
        &self.writers[self.nodes[node as usize].writers as usize..end]
    }

    /// The rows of its writers, and then those of later nodes.
    fn values_of(&self, node: u32) -> &[Value] {
        &self.values[self.nodes[node as usize].values as usize..]
    }

    /// Explores from where the protocol's `number`-th start holds. `earlier` has the sets that this start uses.
    /// It leaves the engine in some other configuration.
    pub fn explore(
        engine: &mut Engine,
        daemon: Daemon,
        number: usize,
        earlier: &[Option<Arc<Self>>],
    ) -> Result<Self, EvalError> {
        let start = engine.machine.protocol.reachables[number].clone();
        let mut search = Search {
            engine,
            daemon,
            set: Self::default(),
            open: Vec::new(),
            work: 0,
            ways: Ways::default(),
        };
        search
            .seed(&start, earlier)
            .and_then(|()| search.run())
            .map_err(|fault| fault.at(start.span))?;
        Ok(search.set)
    }
}

struct Search<'a> {
    engine: &'a mut Engine,
    daemon: Daemon,
    set: Reachable,
    open: Vec<Open>,
    work: usize,
    ways: Ways,
}

/// A configuration whose successors are not yet known.
#[derive(Clone, Copy)]
struct Open {
    node: u32,
    hash: u64,
    /// The rows to write on the way from a whole configuration. It is kept below the number of processors.
    depth: usize,
}

/// The rows that each enabled processor can get, and those that one step gives.
#[derive(Default)]
struct Ways {
    movers: Vec<(u32, Range<usize>)>,
    starts: Vec<usize>,
    rows: Vec<Value>,
    /// For each mover 0 if it stays, else the place of its row from 1.
    digits: Vec<usize>,
    step: Vec<(u32, usize)>,
}

impl Search<'_> {
    fn spend(&mut self, work: usize) -> Result<(), EvalError> {
        self.work = self.work.saturating_add(work);
        let size = self.engine.cells.len();
        if self.work <= limits::EXPLORED_WORK + 256 * size
            && self.set.values.len() <= limits::EXPLORED_CELLS + 16 * size
        {
            return Ok(());
        }
        Err(EvalError::limit(
            "too many configurations are reachable from here for a run to list them",
        ))
    }

    fn seed(&mut self, start: &Term, earlier: &[Option<Arc<Reachable>>]) -> Result<(), EvalError> {
        let code = self.engine.machine.compile(start, &[]);
        for named in
            named_in(start).map_or(vec![None], |named| named.into_iter().map(Some).collect())
        {
            let free = self.fix(named)?;
            let count = free
                .iter()
                .try_fold(1u64, |count, (_, slot)| count.checked_mul(slot.states()?));
            let count = count.unwrap_or(u64::MAX);
            self.spend((count as usize).saturating_mul(self.engine.cells.len().max(1)))?;
            for mut number in 0..count {
                let Engine { machine, cells, .. } = &mut *self.engine;
                for (p, slot) in &free {
                    let states = slot.states().unwrap_or(1);
                    machine.decode_digit(*p, slot, number % states, &mut cells[machine.row(*p)]);
                    number /= states;
                }
                let hash = hash(machine, cells);
                let is_in = |set: &Option<Arc<Reachable>>| {
                    set.as_ref()
                        .is_some_and(|set| set.contains(machine, hash, cells))
                };
                let reachable = earlier
                    .iter()
                    .rfold(0, |bits, set| bits << 1 | u64::from(is_in(set)));
                if machine.holds(code, &[], &EvalContext::at(State { cells, reachable }))? {
                    self.add(hash, None)?;
                }
            }
        }
        Ok(())
    }

    /// Gives the engine's cells the values of a named configuration, and lists the slots that are still free.
    fn fix(&mut self, named: Option<u32>) -> Result<Vec<(u32, Slot)>, EvalError> {
        let (Engine { machine, cells, .. }, mut free) = (&mut *self.engine, Vec::new());
        let mut written = Vec::new();
        for p in machine.network.processors() {
            if let Some(named) = named {
                let place = machine.row(p);
                let (row, writes) = machine.configure(named, p, cells)?;
                cells[place].copy_from_slice(row);
                written.splice(.., writes);
            }
            let slots = machine.slots(p).iter().enumerate();
            free.extend(
                slots
                    .filter(|&(number, _)| written.get(number) != Some(&true))
                    .map(|(_, slot)| (p, *slot)),
            );
        }
        Ok(free)
    }

    /// Stores the engine's cells unless they are known: whole, or as the step from a parent.
    fn add(&mut self, hash: u64, parent: Option<Open>) -> Result<(), EvalError> {
        let (Engine { machine, cells, .. }, set, step) =
            (&*self.engine, &mut self.set, &self.ways.step);
        let Some(key) = set.free_hash(machine, hash, cells) else {
            return self.spend(2 * cells.len() + 16);
        };
        let node = set.nodes.len() as u32;
        let parent = parent.filter(|parent| parent.depth + step.len() <= machine.size() as usize);
        let (writers, values) = (set.writers.len() as u32, set.values.len() as u32);
        set.nodes.push(Node {
            parent: parent.map_or(node, |parent| parent.node),
            writers,
            values,
        });
        set.index.insert(key, node);
        if parent.is_some() {
            set.writers.extend(step.iter().map(|&(p, _)| p));
            set.values
                .extend(step.iter().flat_map(|&(p, _)| &cells[machine.row(p)]));
        } else {
            set.values.extend_from_slice(cells);
        }
        self.open.push(Open {
            node,
            hash,
            depth: parent.map_or(0, |parent| parent.depth + step.len()),
        });
        self.spend(1)
    }

    fn run(&mut self) -> Result<(), EvalError> {
        let mut last = None;
        while let Some(open) = self.open.pop() {
            let engine = &mut *self.engine;
            if last.replace(open.node) == Some(self.set.nodes[open.node as usize].parent) {
                engine.begin();
                let mut values = self.set.values_of(open.node);
                for &p in self.set.writers_of(open.node) {
                    engine.stage_row(
                        p,
                        None,
                        values
                            .split_off(..engine.machine.row(p).len())
                            .unwrap_or_default(),
                    );
                }
                engine.commit()?;
            } else {
                self.set
                    .rebuild(&engine.machine, open.node, &mut engine.cells);
                engine.load()?;
                self.spend(8 * self.engine.cells.len())?;
            }
            self.list_ways()?;
            self.expand(open)?;
        }
        Ok(())
    }

    fn list_ways(&mut self) -> Result<(), EvalError> {
        let Ways {
            movers,
            starts,
            rows,
            ..
        } = &mut self.ways;
        movers.clear();
        starts.clear();
        rows.clear();
        for place in 0..self.engine.enabled.list().len() {
            let (p, first) = (self.engine.enabled.list()[place], starts.len());
            self.engine.list_rows(p, rows, starts)?;
            movers.push((p, first..starts.len()));
        }
        self.set.most_enabled = self.set.most_enabled.max(movers.len());
        self.spend(4 * self.ways.starts.len())
    }

    fn expand(&mut self, open: Open) -> Result<(), EvalError> {
        if self.daemon == Daemon::Central {
            for mover in 0..self.ways.movers.len() {
                let (p, ways) = self.ways.movers[mover].clone();
                for way in ways {
                    self.ways.step.splice(.., [(p, self.ways.starts[way])]);
                    self.follow(open)?;
                }
            }
            return Ok(());
        }
        let least = usize::from(self.daemon == Daemon::Synchronous);
        self.ways
            .digits
            .splice(.., std::iter::repeat_n(least, self.ways.movers.len()));
        loop {
            let Ways {
                movers,
                starts,
                digits,
                step,
                ..
            } = &mut self.ways;
            let chosen = movers.iter().zip(&*digits).filter(|(_, digit)| **digit > 0);
            step.splice(
                ..,
                chosen.map(|((p, ways), digit)| (*p, starts[ways.start + digit - 1])),
            );
            let network = &self.engine.machine.network;
            let clashes =
                |&(p, _): &(u32, usize)| step.iter().any(|&(q, _)| network.port(p, q).is_some());
            if !step.is_empty()
                && (self.daemon != Daemon::LocallyCentral || !step.iter().any(clashes))
            {
                self.follow(open)?;
            }
            self.spend(self.ways.movers.len())?;
            let Ways { movers, digits, .. } = &mut self.ways;
            let Some(next) = movers
                .iter()
                .zip(&*digits)
                .position(|((_, ways), &digit)| digit < ways.len())
            else {
                return Ok(());
            };
            digits[..next].fill(least);
            digits[next] += 1;
        }
    }

    /// Adds the successor by one step, which is made in the cells and taken back.
    fn follow(&mut self, parent: Open) -> Result<(), EvalError> {
        let hash = parent.hash ^ self.swap();
        let added = self.add(hash, Some(parent));
        self.swap();
        added
    }

    /// Exchanges the rows of the step with those in the cells, and gives the change in the hash.
    fn swap(&mut self) -> u64 {
        let (Engine { machine, cells, .. }, Ways { rows, step, .. }) =
            (&mut *self.engine, &mut self.ways);
        step.iter().fold(0, |change, &(p, start)| {
            let old = &mut cells[machine.row(p)];
            let new = &mut rows[start..][..old.len()];
            old.swap_with_slice(new);
            change ^ hash_row(p, old) ^ hash_row(p, new)
        })
    }
}

/// Named configurations, one of which holds wherever a condition does.
fn named_in(term: &Term) -> Option<Vec<u32>> {
    let term = term.unfolded();
    let inner = |place: usize| crate::syntax::deeper(|| named_in(&term.args[place]));
    match term.op {
        Op::Or => Some([inner(0)?, inner(1)?].concat()),
        Op::And => inner(0).or_else(|| inner(1)),
        Op::Fold(Fold::All) => match term.args[0].args.get(1)?.op {
            Op::Unary(Unary::At(named)) => Some(vec![named]),
            _ => None,
        },
        _ => None,
    }
}
