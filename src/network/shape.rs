//! Rings, lines and trees, and the directions that they have.

use prefetch_index::prefetch_index;

use super::Network;
use super::adjacency::UNREACHED;

/// A processor's place on a ring or a line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    left: u32,
    right: u32,
    index: u32,
}

const NOBODY: u32 = u32::MAX;

#[inline]
fn somebody(p: u32) -> Option<u32> {
    (p != NOBODY).then_some(p)
}

impl Network {
    /// Only `attractor graph` ever sees a network that is not connected.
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

    /// Whether it is a path with the root at an end.
    pub(crate) fn is_line(&self) -> bool {
        self.max_degree() <= 2 && self.neighbours(self.root).len() <= 1 && self.is_tree()
    }

    /// Asks the memory for the sides of `p`, if they are in use.
    #[inline(always)]
    pub(crate) fn prefetch(&self, p: u32) {
        if let Some(places) = self.derived.places.get() {
            prefetch_index(places, p as usize);
            prefetch_index(places, p as usize + 1);
        }
    }

    /// `None` at the root of a line, and on what is neither a ring nor a line.
    #[inline]
    pub(crate) fn left(&self, p: u32) -> Option<u32> {
        somebody(self.places().get(p as usize)?.left)
    }

    /// `None` at the far end of a line, and on what is neither a ring nor a line.
    #[inline]
    pub(crate) fn right(&self, p: u32) -> Option<u32> {
        somebody(self.places().get(p as usize)?.right)
    }

    /// 0 at the root and rising to the right. It is 0 on what is neither a ring nor a line.
    #[inline]
    pub(crate) fn index(&self, p: u32) -> u32 {
        self.places().get(p as usize).map_or(0, |place| place.index)
    }

    /// The first neighbour that is nearer to the root.
    #[inline]
    pub(crate) fn parent(&self, p: u32) -> Option<u32> {
        somebody(self.derived.parents.get_or_init(|| self.find_parents())[p as usize])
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
    fn places(&self) -> &[Place] {
        self.derived.places.get_or_init(|| self.walk_right())
    }

    /// Whether it is a ring from a file whose arrows all point the same way round. It turns that way.
    pub(super) fn follows_arrows(&self) -> bool {
        let arrows = &self.details.attributes.arrows;
        !arrows.is_empty()
            && self.is_ring()
            && arrows.iter().all(|&(p, q)| self.right(p) == Some(q))
    }

    fn other_neighbour(&self, p: u32, known: u32) -> u32 {
        self.neighbours(p)
            .iter()
            .copied()
            .find(|&q| q != known)
            .unwrap_or(NOBODY)
    }

    fn walk_right(&self) -> Vec<Place> {
        if !self.is_ring() && !self.is_line() {
            return Vec::new();
        }
        if self.turns_upwards {
            return self.walk_towards((self.root + 1) % self.size());
        }
        let places = self.walk_towards(self.other_neighbour(self.root, NOBODY));
        let arrows = &self.details.attributes.arrows;
        let all_point_left =
            !arrows.is_empty() && arrows.iter().all(|&(p, q)| places[p as usize].left == q);
        if all_point_left && self.is_ring() {
            self.walk_towards(places[self.root as usize].left)
        } else {
            places
        }
    }

    /// The places that follow if `first` is to the right of the root.
    fn walk_towards(&self, first: u32) -> Vec<Place> {
        let other = |p, known| self.other_neighbour(p, known);
        let mut place = Place {
            left: other(self.root, first),
            right: first,
            index: 0,
        };
        let mut places = vec![place; self.size() as usize];
        let mut previous = self.root;
        for index in 1..self.size() {
            let p = place.right;
            place = Place {
                left: previous,
                right: other(p, previous),
                index,
            };
            places[p as usize] = place;
            previous = p;
        }
        places
    }
}
