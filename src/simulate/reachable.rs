//! The configurations of one `reachable(P)`, as a run stores them.
//!
//! Each is stored as its difference from an earlier one, and found by a hash that a move updates in constant
//! time (Zobrist hashing). A match of hashes is always confirmed cell by cell.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::system::{System, Value};

/// What one processor's state adds to the hash of a configuration.
#[inline]
pub fn hash_row(p: u32, row: &[Value]) -> u64 {
    // SplitMix64's finalizer, so that rows cannot cancel by a pattern.
    let word = FxBuildHasher.hash_one((p, row));
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

/// The hash of a configuration: the exclusive or of its rows' hashes.
pub fn hash(system: &System, cells: &[Value]) -> u64 {
    system
        .network
        .processors()
        .fold(0, |hash, p| hash ^ hash_row(p, &cells[system.row(p)]))
}

/// A set of configurations, as a forest in which each node holds the rows that differ from its parent's.
#[derive(Default)]
pub struct ReachableSet {
    nodes: Vec<StoredNode>,
    writers: Vec<u32>,
    values: Vec<Value>,
    /// From a hash to its node. A configuration whose hash is taken has the next key that is free.
    index: FxHashMap<u64, u32>,
    /// The most processors enabled in any member. A configuration with more need not be looked up.
    pub most_enabled: usize,
}

struct StoredNode {
    /// The node's own number if its values are a whole configuration.
    parent: u32,
    /// Where the processors whose rows it holds start in `writers`.
    writers: u32,
    /// Where those rows start in `values`.
    values: u32,
}

impl ReachableSet {
    /// Whether the configuration with this hash is a member.
    pub fn contains(&self, system: &System, hash: u64, cells: &[Value]) -> bool {
        self.index.contains_key(&hash) && self.free_key(system, hash, cells).is_none()
    }

    /// The key under which a configuration would be stored, or `None` if it is a member.
    pub fn free_key(&self, system: &System, hash: u64, cells: &[Value]) -> Option<u64> {
        let mut key = hash;
        let mut stored = Vec::new();
        while let Some(&node) = self.index.get(&key) {
            self.rebuild(system, node, &mut stored);
            if stored == cells {
                return None;
            }
            key = key.wrapping_add(1);
        }
        Some(key)
    }

    /// Stores a whole configuration under a free key, and gives its node.
    pub fn insert_whole(&mut self, key: u64, cells: &[Value]) -> u32 {
        let node = self.push_node(key, self.nodes.len() as u32);
        self.values.extend_from_slice(cells);
        node
    }

    /// Stores, under a free key, a configuration that differs from `parent` only at the `writers`.
    pub fn insert_difference(
        &mut self,
        system: &System,
        key: u64,
        parent: u32,
        writers: impl Iterator<Item = u32>,
        cells: &[Value],
    ) -> u32 {
        let node = self.push_node(key, parent);
        for p in writers {
            self.writers.push(p);
            self.values.extend_from_slice(&cells[system.row(p)]);
        }
        node
    }

    fn push_node(&mut self, key: u64, parent: u32) -> u32 {
        let node = self.nodes.len() as u32;
        self.nodes.push(StoredNode {
            parent,
            writers: self.writers.len() as u32,
            values: self.values.len() as u32,
        });
        self.index.insert(key, node);
        node
    }

    /// The number of cells that are stored, which measures the set's memory.
    pub fn stored_cells(&self) -> usize {
        self.values.len()
    }

    /// The node that a node is stored as a difference from, unless it is stored whole.
    pub fn parent(&self, node: u32) -> Option<u32> {
        Some(self.nodes[node as usize].parent).filter(|&parent| parent != node)
    }

    /// Writes the configuration of a node: its root's, and then each difference on the way down.
    pub fn rebuild(&self, system: &System, node: u32, cells: &mut Vec<Value>) {
        let mut path: Vec<u32> =
            std::iter::successors(Some(node), |&node| self.parent(node)).collect();
        let root = path.pop().unwrap_or(node);
        cells.clear();
        cells.extend_from_slice(&self.values_from(root)[..system.cells()]);
        for node in path.into_iter().rev() {
            let mut values = self.values_from(node);
            for &p in self.writers_of(node) {
                let range = system.row(p);
                let (row, rest) = values.split_at(range.len());
                cells[range].copy_from_slice(row);
                values = rest;
            }
        }
    }

    /// The processors at which a node differs from its parent.
    pub fn writers_of(&self, node: u32) -> &[u32] {
        let start = self.nodes[node as usize].writers as usize;
        let next = self.nodes.get(node as usize + 1);
        let end = next.map_or(self.writers.len(), |next| next.writers as usize);
        &self.writers[start..end]
    }

    /// The rows of a node's writers, followed by those of later nodes.
    pub fn values_from(&self, node: u32) -> &[Value] {
        &self.values[self.nodes[node as usize].values as usize..]
    }
}
