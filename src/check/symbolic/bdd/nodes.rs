//! The node table: hash consing, growth within a budget, and mark-and-sweep garbage collection.

use super::types::{BddFailure, BddResult, EMPTY, FULL, Level, NodeId, slot};
use crate::check::{Budget, Lease, Stop};

#[derive(Clone, Copy)]
pub struct BddNode {
    pub level: Level,
    /// Where the variable is false.
    pub low: NodeId,
    pub high: NodeId,
    /// The next node in its bucket, or in the free list.
    next: NodeId,
}

/// Ends a bucket and the free list. A terminal node is in neither.
const END: NodeId = EMPTY;

const TERMINAL: BddNode = BddNode {
    level: Level::MAX,
    low: EMPTY,
    high: EMPTY,
    next: END,
};

const FIRST_CAPACITY: usize = 1 << 9;

/// The cache takes the top bit of an index.
const MAX_CAPACITY: usize = 1 << 31;

/// A node, its share of the buckets, and its mark.
const NODE_BYTES: u64 = 21;

/// Nodes that a pass over the table handles between two looks at the budget.
const CHUNK: usize = 1 << 16;

pub struct Nodes {
    nodes: Vec<BddNode>,
    /// The first node of each chain of the unique table. Their number is a power of two.
    buckets: Vec<NodeId>,
    first_free: NodeId,
    /// The number of nodes that the lease covers.
    capacity: usize,
    in_use: usize,
    created: u64,
    lease: Lease,
    budget: Budget,
}

/// A set of nodes, a bit each.
pub struct NodeSet(Vec<u64>);

impl NodeSet {
    #[inline]
    pub fn contains(&self, node: NodeId) -> bool {
        self.0[node as usize / 64] >> (node % 64) & 1 == 1
    }

    fn insert(&mut self, node: NodeId) {
        self.0[node as usize / 64] |= 1 << (node % 64);
    }
}

impl Nodes {
    pub fn new(budget: &Budget) -> Result<Self, Stop> {
        Ok(Self {
            lease: budget.lease(FIRST_CAPACITY as u64 * NODE_BYTES)?,
            nodes: vec![TERMINAL; 2],
            buckets: vec![END; FIRST_CAPACITY],
            first_free: END,
            capacity: FIRST_CAPACITY,
            in_use: 2,
            created: 0,
            budget: budget.clone(),
        })
    }

    pub fn in_use(&self) -> usize {
        self.in_use
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The number of nodes created since the last call.
    pub fn take_created(&mut self) -> u64 {
        std::mem::take(&mut self.created)
    }

    #[inline(always)]
    pub fn get(&self, node: NodeId) -> BddNode {
        self.nodes[node as usize]
    }

    /// A terminal lies below all variables.
    #[inline(always)]
    pub fn level(&self, node: NodeId) -> Level {
        self.get(node).level
    }

    /// The low and the high cofactor at a level, which is not below the node's own.
    #[inline(always)]
    pub fn cofactors(&self, id: NodeId, level: Level) -> (NodeId, NodeId) {
        let node = self.get(id);
        if node.level == level {
            (node.low, node.high)
        } else {
            (id, id)
        }
    }

    /// The one node with this level and these children, which is created if it is new.
    #[inline]
    pub fn make(&mut self, level: Level, low: NodeId, high: NodeId) -> BddResult {
        if low == high {
            return Ok(low);
        }
        let mut id = self.buckets[slot(low, high, level, self.buckets.len())];
        while id != END {
            let node = self.get(id);
            if node.low == low && node.high == high && node.level == level {
                return Ok(id);
            }
            id = node.next;
        }
        let id = self.allocate()?;
        self.nodes[id as usize] = BddNode {
            level,
            low,
            high,
            next: END,
        };
        self.link(id);
        Ok(id)
    }

    /// [`Self::make`] for the result of an operation. That is often one of its operands, which were just read,
    /// while a look into the unique table misses the processor's cache.
    #[inline(always)]
    pub fn remake(
        &mut self,
        operands: [NodeId; 2],
        level: Level,
        low: NodeId,
        high: NodeId,
    ) -> BddResult {
        for id in operands {
            let node = self.get(id);
            if node.low == low && node.high == high && node.level == level {
                return Ok(id);
            }
        }
        self.make(level, low, high)
    }

    /// A free node: the first of the free list, or else a new one at the end.
    #[inline]
    fn allocate(&mut self) -> BddResult {
        if self.in_use == self.capacity {
            self.grow()?;
        }
        self.in_use += 1;
        self.created += 1;
        let id = self.first_free;
        if id == END {
            self.nodes.push(TERMINAL);
            return Ok(self.nodes.len() as NodeId - 1);
        }
        self.first_free = self.get(id).next;
        Ok(id)
    }

    /// Enters a node in the unique table.
    #[inline]
    fn link(&mut self, id: NodeId) {
        let node = &mut self.nodes[id as usize];
        let bucket = slot(node.low, node.high, node.level, self.buckets.len());
        node.next = std::mem::replace(&mut self.buckets[bucket], id);
    }

    /// Doubles a full table or, near the end of the budget, adds a smaller part.
    #[cold]
    fn grow(&mut self) -> BddResult<()> {
        let candidates = [1, 2, 4, 8].map(|part| self.capacity + self.capacity / part);
        let most = self.max_capacity();
        let mut allowed = candidates.into_iter().filter(|&capacity| capacity <= most);
        let granted =
            allowed.find(|&capacity| self.lease.grow_to(capacity as u64 * NODE_BYTES).is_ok());
        self.capacity = granted.ok_or(BddFailure::OutOfMemory)?;
        self.nodes.reserve_exact(self.capacity - self.nodes.len());

        let buckets = 1 << self.capacity.ilog2();
        if buckets > self.buckets.len() {
            // The old buckets go first, so that the two never take room together.
            self.buckets = Vec::new();
            self.buckets = vec![END; buckets];
            for id in FULL + 1..self.nodes.len() as NodeId {
                self.poll(id as usize)?;
                self.link(id);
            }
        }
        Ok(())
    }

    /// The table never shrinks, so it leaves a quarter of the budget to the cache and to traversals.
    fn max_capacity(&self) -> usize {
        (self.budget.memory / 4 * 3 / NODE_BYTES).min(MAX_CAPACITY as u64) as usize
    }

    /// Looks for a halt now and then during a pass over the table.
    /// A pass that is stopped leaves the buckets incomplete. That is harmless: no operation starts after a halt.
    #[inline]
    fn poll(&self, progress: usize) -> BddResult<()> {
        if progress.is_multiple_of(CHUNK) && self.budget.go_on().is_err() {
            return Err(BddFailure::Stopped);
        }
        Ok(())
    }

    /// The nodes that can be reached from some roots, and the terminals.
    pub fn mark(&self, roots: impl Iterator<Item = NodeId>) -> BddResult<NodeSet> {
        let mut marks = NodeSet(vec![0; self.nodes.len().div_ceil(64)]);
        marks.insert(EMPTY);
        marks.insert(FULL);
        let mut stack: Vec<NodeId> = roots.collect();
        let mut marked = 0;
        while let Some(id) = stack.pop() {
            if !marks.contains(id) {
                marks.insert(id);
                marked += 1;
                self.poll(marked)?;
                let node = self.get(id);
                stack.extend([node.low, node.high]);
            }
        }
        Ok(marks)
    }

    /// Frees the nodes that are not live. The free list ascends, so that nodes made together lie together.
    pub fn sweep(&mut self, live: &NodeSet) -> BddResult<()> {
        self.buckets.fill(END);
        self.first_free = END;
        self.in_use = 2;
        for id in (FULL + 1..self.nodes.len() as NodeId).rev() {
            self.poll(id as usize)?;
            if live.contains(id) {
                self.link(id);
                self.in_use += 1;
            } else {
                self.nodes[id as usize].next = std::mem::replace(&mut self.first_free, id);
            }
        }
        Ok(())
    }
}
