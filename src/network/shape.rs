//! Rings, lines and trees, and the directions that they have.

use prefetch_index::prefetch_index;

use super::adjacency::UNREACHED;
use super::graph::{Network, Sides};

/// Stands for a missing neighbour in the tables, where an `Option` would double their size.
const NOBODY: u32 = u32::MAX;

#[inline]
fn unless_nobody(p: u32) -> Option<u32> {
    (p != NOBODY).then_some(p)
}

impl Network {
    /// Whether the root reaches every processor. Only `attractor graph` ever sees a network where
    /// it does not.
    pub(crate) fn is_connected(&self) -> bool {
        self.height() != UNREACHED
    }

    /// The largest distance from the root.
    pub(crate) fn height(&self) -> u32 {
        *self
            .derived
            .height
            .get_or_init(|| self.distances(self.root).into_iter().max().unwrap_or(0))
    }

    pub(crate) fn max_degree(&self) -> usize {
        *self
            .derived
            .max_degree
            .get_or_init(|| self.adjacency.degrees().max().unwrap_or(0))
    }

    pub(crate) fn is_ring(&self) -> bool {
        self.edges() == self.size() as usize && self.max_degree() == 2 && self.is_connected()
    }

    pub(crate) fn is_tree(&self) -> bool {
        self.edges() + 1 == self.size() as usize && self.is_connected()
    }

    /// Whether the network is a path with the root at an end.
    pub(crate) fn is_line(&self) -> bool {
        self.max_degree() <= 2 && self.neighbours(self.root).len() <= 1 && self.is_tree()
    }

    /// Starts to load the sides of `p` into the cache, if any protocol has asked for sides.
    #[inline(always)]
    pub(crate) fn prefetch(&self, p: u32) {
        if let Some(sides) = self.derived.sides.get() {
            prefetch_index(sides, p as usize);
            prefetch_index(sides, p as usize + 1);
        }
    }

    /// The neighbour to the left. It is `None` at the root of a line, and on what is neither a ring
    /// nor a line.
    #[inline]
    pub(crate) fn left(&self, p: u32) -> Option<u32> {
        unless_nobody(self.sides().get(p as usize)?.left)
    }

    /// The neighbour to the right. It is `None` at the far end of a line, and on what is neither a
    /// ring nor a line.
    #[inline]
    pub(crate) fn right(&self, p: u32) -> Option<u32> {
        unless_nobody(self.sides().get(p as usize)?.right)
    }

    /// The number of steps to the right from the root to `p`. It is 0 on what is neither a ring nor
    /// a line.
    #[inline]
    pub(crate) fn index(&self, p: u32) -> u32 {
        self.sides()
            .get(p as usize)
            .map_or(0, |current| current.index)
    }

    /// The first neighbour that is nearer to the root.
    #[inline]
    pub(crate) fn parent(&self, p: u32) -> Option<u32> {
        unless_nobody(self.derived.parents.get_or_init(|| self.find_parents())[p as usize])
    }

    fn find_parents(&self) -> Vec<u32> {
        let depths = self.distances(self.root);
        let parent = |p| {
            self.neighbours(p)
                .iter()
                .find(|&&q| depths[q as usize] < depths[p as usize])
        };
        self.processors()
            .map(|p| parent(p).copied().unwrap_or(NOBODY))
            .collect()
    }

    #[inline]
    fn sides(&self) -> &[Sides] {
        self.derived.sides.get_or_init(|| self.find_sides())
    }

    /// Whether this is a ring from a file whose arrows all point the same way round, which is then
    /// to the right.
    pub(super) fn follows_arrows(&self) -> bool {
        let arrows = &self.details.attributes.arrows;
        !arrows.is_empty()
            && self.is_ring()
            && arrows.iter().all(|&(p, q)| self.right(p) == Some(q))
    }

    /// The first neighbour of `p` that is not `known`, or `NOBODY`.
    fn other_neighbour(&self, p: u32, known: u32) -> u32 {
        self.neighbours(p)
            .iter()
            .copied()
            .find(|&q| q != known)
            .unwrap_or(NOBODY)
    }

    /// Orients a ring or a line. Right is upwards on `ring:N`, with the arrows of a file if they
    /// agree, and otherwise towards the root's first neighbour.
    fn find_sides(&self) -> Vec<Sides> {
        if !self.is_ring() && !self.is_line() {
            return Vec::new();
        }
        if self.turns_upwards {
            return self.walk_towards((self.root + 1) % self.size());
        }
        let sides = self.walk_towards(self.other_neighbour(self.root, NOBODY));
        let arrows = &self.details.attributes.arrows;
        let all_point_left =
            !arrows.is_empty() && arrows.iter().all(|&(p, q)| sides[p as usize].left == q);
        if all_point_left && self.is_ring() {
            self.walk_towards(sides[self.root as usize].left)
        } else {
            sides
        }
    }

    /// The sides of every processor if `first` is to the right of the root.
    fn walk_towards(&self, first: u32) -> Vec<Sides> {
        let other = |p, known| self.other_neighbour(p, known);
        let mut current = Sides {
            left: other(self.root, first),
            right: first,
            index: 0,
        };
        let mut sides = vec![current; self.size() as usize];
        let mut previous = self.root;
        for index in 1..self.size() {
            let p = current.right;
            current = Sides {
                left: previous,
                right: other(p, previous),
                index,
            };
            sides[p as usize] = current;
            previous = p;
        }
        sides
    }
}
