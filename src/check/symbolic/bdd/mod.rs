//! Reduced ordered binary decision diagrams that grow on demand, can be cancelled, and fail cleanly.
//!
//! Invariant: nodes are freed only in [`Diagrams::collecting`], never inside a plain operation. Whatever must
//! outlive such a call is reachable from a root or from a pinned node.

mod apply;
mod cache;
mod image;
mod inspect;
mod nodes;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use self::cache::{Cache, Key};
pub use self::image::{Fate, Renaming, Rules, StageView};
use self::nodes::Nodes;
use crate::check::{Budget, Stop};

/// The position of a Boolean variable in the diagrams, from the top. It never changes.
pub type Level = u32;

/// The index of a node. Two sets are equal exactly if their nodes are.
pub type NodeId = u32;

pub const EMPTY: NodeId = 0;
pub const FULL: NodeId = 1;

/// Why an operation has no result. It is smaller than a [`Stop`], so that results stay in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    OutOfMemory,
    /// The budget's effort is spent, or the command was halted.
    Stopped,
}

pub type Outcome<T = NodeId> = Result<T, Failure>;

/// What a step of an image, or a new node, counts against the budget's effort.
const OPERATION_WORK: u64 = 200;

/// Steps between two looks at the budget.
const POLL_INTERVAL: u32 = 1 << 10;

/// Nodes in use at the first garbage collection. Dead nodes are worth keeping, since the cache can revive them.
const FIRST_COLLECTION: usize = 3 << 19;

/// That number doubles with each collection up to this. Past it, it only follows the live nodes.
const GENEROUS_COLLECTION: usize = 3 << 21;

/// All the diagrams of one check.
pub struct Diagrams {
    nodes: Nodes,
    cache: Cache,
    /// The nodes that sets hold, each with the number of its holders.
    roots: FxHashMap<NodeId, u32>,
    /// The intermediate results of a saturation in progress.
    pinned: Vec<NodeId>,
    /// The number of nodes in use at which garbage is next collected.
    next_collection: usize,
    /// By what factor the live nodes may grow before that.
    slack: usize,
    /// Steps since the budget was last looked at.
    steps: u32,
    /// Operations that the budget has not yet been charged for.
    uncharged: u64,
    budget: Budget,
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
            .ok_or_else(|| self.explain(Failure::OutOfMemory))
    }

    /// Runs an operation whose operands are retained.
    pub fn run(&mut self, operation: impl Fn(&mut Self) -> Outcome) -> Result<NodeId, Stop> {
        self.uncharged += 1;
        let outcome = self.poll().and_then(|()| self.collecting(operation));
        outcome.map_err(|failure| self.explain(failure))
    }

    fn explain(&self, failure: Failure) -> Stop {
        match failure {
            Failure::OutOfMemory => Stop::Memory(self.budget.memory),
            Failure::Stopped => self
                .budget
                .spend(0)
                .expect_err("the budget has just refused"),
        }
    }

    /// Runs an operation, and collects garbage before it if that is due or the operation finds no room.
    fn collecting(&mut self, operation: impl Fn(&mut Self) -> Outcome) -> Outcome {
        if self.nodes.in_use() > self.next_collection {
            self.collect_garbage()?;
        }
        let pinned = self.pinned.len();
        let mut outcome = operation(self);
        self.pinned.truncate(pinned);
        if outcome == Err(Failure::OutOfMemory) {
            self.collect_garbage()?;
            // In a table that stays fuller than this, nearly all the time would go into collections.
            if self.nodes.in_use() <= self.nodes.capacity() / 4 * 3 {
                outcome = operation(self);
                self.pinned.truncate(pinned);
            }
        }
        outcome
    }

    #[cold]
    fn collect_garbage(&mut self) -> Outcome<()> {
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
    fn step(&mut self) -> Outcome<()> {
        self.steps += 1;
        if self.steps < POLL_INTERVAL {
            Ok(())
        } else {
            self.poll()
        }
    }

    #[cold]
    fn poll(&mut self) -> Outcome<()> {
        self.cache
            .note_misses(std::mem::take(&mut self.steps), self.nodes.capacity());
        let operations = std::mem::take(&mut self.uncharged) + self.nodes.take_created();
        self.budget
            .spend(OPERATION_WORK * operations)
            .map_err(|_| Failure::Stopped)
    }

    /// The cached result for a key, or else the computed one.
    #[inline(always)]
    fn cached(&mut self, key: Key, compute: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        self.step()?;
        let result = compute(self)?;
        self.cache.insert(key, result);
        Ok(result)
    }
}

/// Hashes three words to an index below `size`, which is a power of two of at most 2³².
#[inline(always)]
fn slot(a: u32, b: u32, c: u32, size: usize) -> usize {
    let pair = (u64::from(a) << 32 | u64::from(b)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (pair ^ pair >> 32 ^ u64::from(c)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (mixed >> 32) as usize & (size - 1)
}
