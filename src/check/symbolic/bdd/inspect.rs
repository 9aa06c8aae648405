//! Questions about a diagram, which make no nodes.

use num_bigint::BigUint;
use rustc_hash::{FxHashMap, FxHashSet};

use super::diagrams::Diagrams;
use super::types::{EMPTY, FULL, Level, NodeId};
use crate::check::{Lease, Stop};

/// What a traversal takes for each node that it remembers, in a hash table that may just have doubled.
const SEEN_BYTES: u64 = 16;
const COUNT_BYTES: u64 = 96;

impl Diagrams {
    /// The level of the first variable. A constant lies below all.
    #[inline]
    pub fn top(&self, root: NodeId) -> Level {
        self.nodes.level(root)
    }

    /// Whether the diagram accepts an assignment, which is given by level.
    pub fn contains(&self, root: NodeId, assignment: &[bool]) -> bool {
        let mut id = root;
        while id > FULL {
            let node = self.nodes.get(id);
            id = if assignment[node.level as usize] {
                node.high
            } else {
                node.low
            };
        }
        id == FULL
    }

    /// The least assignment to `levels` variables that the diagram accepts, by level.
    pub fn least(&self, root: NodeId, levels: Level) -> Option<Vec<bool>> {
        if root == EMPTY {
            return None;
        }
        let mut assignment = vec![false; levels as usize];
        let mut id = root;
        while id != FULL {
            let node = self.nodes.get(id);
            let must_be_true = node.low == EMPTY;
            assignment[node.level as usize] = must_be_true;
            id = if must_be_true { node.high } else { node.low };
        }
        Some(assignment)
    }

    /// Each node of the diagram once, with its terminals.
    pub fn descendants(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        let mut seen = FxHashSet::from_iter([root]);
        let mut stack = vec![root];
        std::iter::from_fn(move || {
            let id = stack.pop()?;
            if id > FULL {
                let node = self.nodes.get(id);
                stack.extend(
                    [node.low, node.high]
                        .into_iter()
                        .filter(|&child| seen.insert(child)),
                );
            }
            Some(id)
        })
    }

    /// The variables that the diagram depends on, ascending.
    pub fn support(&self, root: NodeId) -> Result<Vec<Level>, Stop> {
        let mut lease = self.budget.empty_lease();
        let mut levels = FxHashSet::default();
        for id in self.descendants(root).filter(|&id| id > FULL) {
            self.budget.go_on()?;
            lease.grow_by(SEEN_BYTES)?;
            levels.insert(self.top(id));
        }
        let mut levels = Vec::from_iter(levels);
        levels.sort_unstable();
        Ok(levels)
    }

    /// The number of accepted assignments to `variables` variables, which include the whole support.
    pub fn count(&self, root: NodeId, variables: u32) -> Result<BigUint, Stop> {
        let all = BigUint::from(1u8) << variables;
        let mut counts = FxHashMap::from_iter([(EMPTY, BigUint::ZERO), (FULL, all)]);
        self.count_into(root, &mut counts, &mut self.budget.empty_lease())?;
        Ok(counts.remove(&root).expect("it has been counted"))
    }

    /// Adds to `counts` that of a node, and of all below it.
    fn count_into(
        &self,
        id: NodeId,
        counts: &mut FxHashMap<NodeId, BigUint>,
        lease: &mut Lease,
    ) -> Result<(), Stop> {
        if counts.contains_key(&id) {
            return Ok(());
        }
        self.budget.go_on()?;
        let node = self.nodes.get(id);
        self.count_into(node.low, counts, lease)?;
        self.count_into(node.high, counts, lease)?;
        // Neither child depends on this variable, so half of each one's assignments lead to it.
        let count: BigUint = (&counts[&node.low] + &counts[&node.high]) >> 1;
        lease.grow_by(COUNT_BYTES + count.bits() / 8)?;
        counts.insert(id, count);
        Ok(())
    }
}
