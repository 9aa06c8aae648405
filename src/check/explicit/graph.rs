//! The graph of configurations and steps, and the passes over it that threads share.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::Halt;
use super::menus::{Menus, Outcome};
use super::set::Set;
use super::space::Space;
use super::steps::{Explorer, Processors};
use crate::base::model::Daemon;
use crate::check::overlaps::Overlaps;
use crate::check::{Budget, Coverage};
use crate::system::Vm;

pub struct Graph<'a> {
    pub machine: Vm,
    pub space: Space,
    pub menus: Menus,
    pub daemon: Daemon,
    pub is_randomized: bool,
    pub neighbours: Vec<Processors>,
    pub all: Arc<Set>,
    pub budget: &'a Budget,
}

/// Words of a set that a thread takes at a time.
const BLOCK: usize = 1 << 8;

impl<'a> Graph<'a> {
    pub fn new(machine: &Vm, daemon: Daemon, budget: &'a Budget) -> Result<Self, Halt> {
        let space = Space::new(machine)?;
        // The least that any claim needs, so that a hopeless check ends at once.
        budget.lease(space.size / 2)?;
        let network = &machine.network;
        let around = |p| network.neighbours(p).iter().map(|q| 1 << q).sum();
        let mut machine = machine.clone();
        machine.obey(budget.control.clone());
        Ok(Self {
            menus: Menus::new(&space, &machine, budget)?,
            daemon,
            is_randomized: machine.protocol.is_randomized(),
            neighbours: network.processors().map(around).collect(),
            all: Arc::new(Set::full(space.size, budget)?),
            machine,
            space,
            budget,
        })
    }

    pub fn explorer(&self) -> Explorer<'_> {
        Explorer::new(self)
    }

    pub fn nothing(&self) -> Result<Set, Halt> {
        Ok(self.all.emptied(self.budget)?)
    }

    /// What `visit` finds, or how it halts, at the first member where it does either.
    pub fn scan<S, T: Send>(
        &self,
        set: &Set,
        state: impl Fn() -> S + Sync + Send,
        visit: impl Fn(&mut S, u64) -> Result<Option<T>, Halt> + Sync,
    ) -> Result<Option<T>, Halt> {
        self.scan_blocks(state, |state, words| {
            for x in set.in_words(words) {
                self.budget.go_on()?;
                if let Some(found) = visit(state, x)? {
                    return Ok(Some(found));
                }
            }
            Ok(None)
        })
    }

    /// The same, for a `visit` that takes some words of a set at a time.
    pub fn scan_blocks<S, T: Send>(
        &self,
        state: impl Fn() -> S + Sync + Send,
        visit: impl Fn(&mut S, Range<usize>) -> Result<Option<T>, Halt> + Sync,
    ) -> Result<Option<T>, Halt> {
        let words = self.all.words().len();
        let (next, blocks) = (AtomicUsize::new(0), words.div_ceil(BLOCK));
        // Blocks are handed out in order. Threads that start half the space apart meet the same configurations
        // at the same time, since a move of the last processor leads from one half to the other.
        let work = |_| {
            let mut own = None;
            let taken = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            let found = taken.take_while(|&block| block < blocks).find_map(|block| {
                let words = block * BLOCK..words.min((block + 1) * BLOCK);
                let advanced = self.budget.advance(1).map_err(Halt::from);
                Some((
                    block,
                    advanced
                        .and_then(|()| visit(own.get_or_insert_with(&state), words))
                        .transpose()?,
                ))
            });
            next.store(blocks, Relaxed);
            found
        };
        self.budget.pass(blocks as u64);
        let found = (0..rayon::current_num_threads().min(blocks))
            .into_par_iter()
            .filter_map(work);
        found
            .min_by_key(|found| found.0)
            .map(|found| found.1)
            .transpose()
    }

    pub fn for_each<S>(
        &self,
        set: &Set,
        state: impl Fn() -> S + Sync + Send,
        visit: impl Fn(&mut S, u64) -> Result<(), Halt> + Sync,
    ) -> Result<(), Halt> {
        self.scan(set, state, |state, x| visit(state, x).map(|()| None::<()>))
            .map(drop)
    }

    /// The members that pass a test.
    pub fn select<S>(
        &self,
        set: &Set,
        state: impl Fn() -> S + Sync + Send,
        test: impl Fn(&mut S, u64) -> Result<bool, Halt> + Sync,
    ) -> Result<Set, Halt> {
        // Each word is one thread's alone.
        let selected = set.copied(self.budget)?;
        self.for_each(set, state, |state, x| {
            test(state, x)
                .map(|stays| (!stays).then(|| selected.remove_loosely(x)))
                .map(drop)
        })?;
        Ok(selected)
    }

    /// The least set that holds `seeds`, and all that `next` gives for its members.
    pub fn spread<S>(
        &self,
        seeds: &Set,
        state: impl Fn() -> S + Sync + Send,
        next: impl Fn(&mut S, u64, &mut dyn FnMut(u64)) -> Result<(), Halt> + Sync,
    ) -> Result<Set, Halt> {
        /// Past this, a search leaves what it finds for the next pass, so that it needs no more memory.
        const STACK: usize = 1 << 16;
        let (found, mut seeds) = (seeds.copied(self.budget)?, seeds.copied(self.budget)?);
        while !seeds.is_empty() {
            let later = self.nothing()?;
            self.for_each(
                &seeds,
                || (state(), Vec::new()),
                |(state, stack), seed| {
                    stack.push(seed);
                    while let Some(x) = stack.pop() {
                        self.budget.go_on()?;
                        next(state, x, &mut |y| match found.insert(y) {
                            true if stack.len() < STACK => stack.push(y),
                            true => drop(later.insert(y)),
                            false => {}
                        })?;
                    }
                    Ok(())
                },
            )?;
            seeds = later;
        }
        Ok(found)
    }

    /// What computations from `starts` meet while they stay within a set that holds the starts.
    pub fn reach(&self, starts: &Arc<Set>, within: &Set) -> Result<Arc<Set>, Halt> {
        if within.is_within(starts) {
            return Ok(starts.clone());
        }
        let next = |explorer: &mut Explorer<'_>, x, add: &mut dyn FnMut(u64)| {
            explorer
                .successors(x)?
                .iter()
                .filter(|&&y| within.contains(y))
                .for_each(|&y| add(y));
            Ok(())
        };
        self.spread(starts, || self.explorer(), next).map(Arc::new)
    }

    /// Which actions are ever enabled, and which together. It runs every action that has no table in every
    /// configuration, so no later pass meets a fault in an action.
    pub fn cover(&self) -> Result<Coverage, Halt> {
        let blank = || Seen::new(self.machine.protocol.actions.len());
        let mut seen = blank();
        let mut untabled = Vec::new();
        for (p, table) in (0..).zip(&self.menus.tables) {
            let Some(table) = table else {
                untabled.push(p);
                continue;
            };
            for (menu, x) in table.all() {
                self.budget.go_on()?;
                seen.note(p, menu, x);
            }
        }
        let seen = Mutex::new(seen);
        if !untabled.is_empty() {
            let visit = |(explorer, own): &mut (Explorer<'_>, Seen), x| {
                explorer.load(x)?;
                for &p in &untabled {
                    if own.note(p, explorer.menu(p), x) {
                        seen.lock()
                            .expect("no holder panics")
                            .note(p, explorer.menu(p), x);
                    }
                }
                Ok(())
            };
            self.for_each(&self.all, || (self.explorer(), blank()), visit)?;
        }
        let Seen {
            enabled, overlaps, ..
        } = seen.into_inner().expect("no holder panics");
        let mut cursor = self.space.cursor();
        let with_cells = |(pair, (x, p))| (pair, (p, Arc::from(cursor.seek(&self.machine, x))));
        let pairs = overlaps.pairs.into_iter().map(with_cells).collect();
        Ok(Coverage {
            enabled,
            overlaps: Overlaps {
                pairs,
                has_more: overlaps.has_more,
            },
        })
    }
}

/// The coverage so far.
struct Seen {
    enabled: Vec<bool>,
    /// For two actions, the least configuration and processor seen to have both enabled.
    overlaps: Overlaps<(u64, u32)>,
    /// A buffer for the actions of one menu.
    actions: Vec<u32>,
}

impl Seen {
    fn new(actions: usize) -> Self {
        Self {
            enabled: vec![false; actions],
            overlaps: Overlaps::default(),
            actions: Vec::new(),
        }
    }

    /// Says whether the menu shows something new.
    fn note(&mut self, p: u32, menu: &[Outcome], x: u64) -> bool {
        self.actions.clear();
        self.actions
            .extend(menu.iter().map(|outcome| outcome.offer.action));
        self.actions.dedup();
        let mut is_news = self.overlaps.note(&self.actions, |known| {
            known.map_or((x, p), |&known| known.min((x, p)))
        });
        for &action in &self.actions {
            is_news |= !std::mem::replace(&mut self.enabled[action as usize], true);
        }
        is_news
    }
}
