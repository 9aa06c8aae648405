//! The central daemon's draw from a long list, which asks the memory early for what the next moves will need.
//!
//! On a large network a move is a chain of cache misses: the list, the processor, its readers.

use prefetch_index::prefetch_index;

use super::engine::Engine;
use crate::base::rng::Rng;

/// A list up to this length is drawn from directly.
pub const SHORT_LIST: usize = 1 << 14;

/// The bound of a draw is a multiple of this, so that a word gives the same place while the list changes a little.
const GRAIN: usize = 1 << 10;

impl Engine {
    pub(super) fn draw_from_long_list(&self, rng: &mut Rng) -> u32 {
        let list = self.enabled.list();
        let bound = list.len().next_multiple_of(GRAIN) as u64;
        let place_in = |draws| rng.foresee(draws, bound).map(|place| place as usize);
        let mover_in = |draws| list.get(place_in(draws)?).copied();
        if let Some(place) = place_in(6) {
            prefetch_index(list, place);
        }
        if let Some(p) = mover_in(4) {
            self.prefetch(p);
            self.machine.prefetch(p, &self.cells);
        }
        if let Some((p, views)) = mover_in(2).zip(self.views.as_ref()) {
            views.prefetch_known(p);
            views
                .readers_of(p)
                .skip(1)
                .for_each(|number| self.prefetch(views.reader(p, number)));
        }
        loop {
            if let Some(&p) = list.get(rng.below(bound) as usize) {
                return p;
            }
        }
    }

    #[inline(always)]
    fn prefetch(&self, p: u32) {
        self.enabled.prefetch(p);
        self.views.iter().for_each(|views| views.prefetch(p));
    }
}
