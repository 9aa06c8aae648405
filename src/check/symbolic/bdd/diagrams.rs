//! The manager of all diagrams: it holds the roots, collects garbage and charges the budget.
//!
//! Invariant: nodes are freed only in [`Diagrams::collecting`], never inside a plain operation. Whatever must
//! outlive such a call is reachable from a root or from a pinned node.

use rustc_hash::FxHashMap;

use super::cache::{Cache, CacheKey};
use super::nodes::Nodes;
use super::types::{BddFailure, BddResult, NodeId};
use crate::base::control::Stop;
use crate::check::budget::Budget;

/// What a step of an image, or a new node, counts against the budget's effort.
const OPERATION_WORK: u64 = 200;

/// StepRelation between two looks at the budget.
const POLL_INTERVAL: u32 = 1 << 10;

/// Nodes in use at the first garbage collection. Dead nodes are worth keeping, since the cache can revive them.
const FIRST_COLLECTION: usize = 3 << 19;

/// The threshold for a garbage collection doubles with each collection up to this. Past it, it only follows the live
/// nodes.
const GENEROUS_COLLECTION: usize = 3 << 21;

/// All the diagrams of one check.
pub struct Diagrams {
    pub(super) nodes: Nodes,
    cache: Cache,
    /// The nodes that sets hold, each with the number of its holders.
    roots: FxHashMap<NodeId, u32>,
    /// The intermediate results of a saturation in progress.
    pub(super) pinned: Vec<NodeId>,
    /// The number of nodes in use at which garbage is next collected.
    pub(super) next_collection: usize,
    /// By what factor the live nodes may grow before that.
    pub(super) slack: usize,
    /// StepRelation since the budget was last looked at.
    steps: u32,
    /// Operations that the budget has not yet been charged for.
    pub(super) uncharged: u64,
    pub(super) budget: Budget,
}

impl Diagrams {
    pub fn new(budget: &Budget) -> Result<Self, Stop> {
        Ok(Self {
            nodes: Nodes::new(budget)?,
            cache: Cache::new(budget)?,
            roots: FxHashMap::default(),
            pinned: Vec::new(),
            next_collection: FIRST_COLLECTION,
            slack: 3,
            steps: 0,
            uncharged: 0,
            budget: budget.clone(),
        })
    }

    /// Keeps a node alive until it is released.
    pub fn retain(&mut self, node: NodeId) {
        *self.roots.entry(node).or_default() += 1;
    }

    pub fn release(&mut self, node: NodeId) {
        let holders = self.roots.get_mut(&node).expect("it was retained");
        *holders -= 1;
        if *holders == 0 {
            self.roots.remove(&node);
        }
    }

    /// The first of `count` numbers that no other operation has in the cache.
    pub fn new_tags(&mut self, count: usize) -> Result<u32, Stop> {
        self.cache
            .new_tags(count)
            .ok_or_else(|| self.explain(BddFailure::OutOfMemory))
    }

    /// Runs an operation whose operands are retained.
    pub fn run(&mut self, operation: impl Fn(&mut Self) -> BddResult) -> Result<NodeId, Stop> {
        self.uncharged += 1;
        let outcome = self.poll().and_then(|()| self.collecting(operation));
        outcome.map_err(|failure| self.explain(failure))
    }

    /// The stop that a failure stands for.
    fn explain(&self, failure: BddFailure) -> Stop {
        match failure {
            BddFailure::OutOfMemory => Stop::Memory(self.budget.memory),
            BddFailure::Stopped => self
                .budget
                .spend(0)
                .expect_err("the budget has just refused"),
        }
    }

    /// Runs an operation, and collects garbage before it if that is due or the operation finds no room.
    pub(super) fn collecting(&mut self, operation: impl Fn(&mut Self) -> BddResult) -> BddResult {
        if self.nodes.in_use() > self.next_collection {
            self.collect_garbage()?;
        }
        let pinned = self.pinned.len();
        let mut outcome = operation(self);
        self.pinned.truncate(pinned);
        if outcome == Err(BddFailure::OutOfMemory) {
            self.collect_garbage()?;
            // In a table that stays fuller than this, nearly all the time would go into collections.
            if self.nodes.in_use() <= self.nodes.capacity() / 4 * 3 {
                outcome = operation(self);
                self.pinned.truncate(pinned);
            }
        }
        outcome
    }

    /// Frees the nodes that no root or pinned node leads to, and sets when this is next due.
    #[cold]
    fn collect_garbage(&mut self) -> BddResult<()> {
        let live = self
            .nodes
            .mark(self.roots.keys().chain(&self.pinned).copied())?;
        self.cache.retain(|node| live.contains(node));
        self.nodes.sweep(&live)?;
        let doubled = (2 * self.next_collection).min(GENEROUS_COLLECTION);
        self.next_collection = self
            .next_collection
            .max(doubled)
            .max(self.slack * self.nodes.in_use());
        Ok(())
    }

    /// Counts a step that was not in the cache.
    #[inline]
    pub(super) fn step(&mut self) -> BddResult<()> {
        self.steps += 1;
        if self.steps < POLL_INTERVAL {
            Ok(())
        } else {
            self.poll()
        }
    }

    /// Charges the budget for the work since the last call, and lets the cache grow.
    #[cold]
    fn poll(&mut self) -> BddResult<()> {
        self.cache
            .note_misses(std::mem::take(&mut self.steps), self.nodes.capacity());
        let operations = std::mem::take(&mut self.uncharged) + self.nodes.take_created();
        self.budget
            .spend(OPERATION_WORK * operations)
            .map_err(|_| BddFailure::Stopped)
    }

    /// The cached result for a key, or else the computed one.
    #[inline(always)]
    pub(super) fn cached(
        &mut self,
        key: CacheKey,
        compute: impl FnOnce(&mut Self) -> BddResult,
    ) -> BddResult {
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        self.step()?;
        let result = compute(self)?;
        self.cache.insert(key, result);
        Ok(result)
    }
}
