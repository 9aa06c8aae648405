//! The computed table: a direct-mapped cache of the results of operations, which grows as it is missed.

use super::types::{EMPTY, NodeId, slot};
use crate::check::{Budget, Lease, Stop};

/// Two operands, and the tag of an operation or a third operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CacheKey {
    first: NodeId,
    second: NodeId,
    tag: u32,
}

pub const AND: u32 = 1;
pub const OR: u32 = 2;
pub const MINUS: u32 = 3;

/// Marks a tag that is the third operand of an if-then-else.
const IS_OPERAND: u32 = 1 << 31;

impl CacheKey {
    #[inline(always)]
    pub fn new(tag: u32, first: NodeId, second: NodeId) -> Self {
        Self { first, second, tag }
    }

    #[inline(always)]
    pub fn if_then_else(condition: NodeId, then: NodeId, otherwise: NodeId) -> Self {
        Self::new(IS_OPERAND | otherwise, condition, then)
    }

    #[inline(always)]
    fn slot(self, size: usize) -> usize {
        slot(self.first, self.second, self.tag, size)
    }
}

#[derive(Clone, Copy)]
struct CacheEntry {
    key: CacheKey,
    result: NodeId,
}

/// No operation has the tag 0.
const VACANT: CacheEntry = CacheEntry {
    key: CacheKey {
        first: EMPTY,
        second: EMPTY,
        tag: 0,
    },
    result: EMPTY,
};

const FIRST_SIZE: usize = 1 << 9;

/// A larger cache loses more in the processor's own caches than it gains, unless the nodes are many more.
const USUAL_SIZE: usize = 1 << 21;

pub struct Cache {
    /// The number of entries is a power of two.
    entries: Vec<CacheEntry>,
    max_size: usize,
    misses: u64,
    next_tag: u32,
    lease: Lease,
}

fn bytes(size: usize) -> u64 {
    (size * size_of::<CacheEntry>()) as u64
}

impl Cache {
    pub fn new(budget: &Budget) -> Result<Self, Stop> {
        Ok(Self {
            lease: budget.lease(bytes(FIRST_SIZE))?,
            entries: vec![VACANT; FIRST_SIZE],
            max_size: (budget.memory / 6 / bytes(1)).min(1 << 30) as usize,
            misses: 0,
            next_tag: MINUS + 1,
        })
    }

    /// The first of `count` unused tags, or `None` if they have run out.
    pub fn new_tags(&mut self, count: usize) -> Option<u32> {
        let end = self
            .next_tag
            .checked_add(count.try_into().ok()?)
            .filter(|&end| end < IS_OPERAND)?;
        Some(std::mem::replace(&mut self.next_tag, end))
    }

    #[inline(always)]
    pub fn get(&self, key: CacheKey) -> Option<NodeId> {
        let entry = &self.entries[key.slot(self.entries.len())];
        (entry.key == key).then_some(entry.result)
    }

    #[inline(always)]
    pub fn insert(&mut self, key: CacheKey, result: NodeId) {
        let slot = key.slot(self.entries.len());
        self.entries[slot] = CacheEntry { key, result };
    }

    /// The cache doubles once it has been missed as often as it has entries.
    pub fn note_misses(&mut self, misses: u32, nodes: usize) {
        self.misses += u64::from(misses);
        let size = self.entries.len();
        let most = USUAL_SIZE.max(nodes / 4).min(self.max_size);
        let is_too_small = self.misses > size as u64 && 2 * size <= most;
        if is_too_small && self.lease.grow_to(bytes(2 * size)).is_ok() {
            // A key's new slot is its old one in either half. The copy in the other half is never found.
            self.entries.extend_from_within(..);
            self.misses = 0;
        }
    }

    /// Forgets every entry that names a node which is about to be freed.
    pub fn retain(&mut self, is_live: impl Fn(NodeId) -> bool) {
        for entry in &mut self.entries {
            let CacheKey { first, second, tag } = entry.key;
            let third = if tag & IS_OPERAND == 0 {
                EMPTY
            } else {
                tag ^ IS_OPERAND
            };
            if !(is_live(first) && is_live(second) && is_live(third) && is_live(entry.result)) {
                *entry = VACANT;
            }
        }
    }
}
