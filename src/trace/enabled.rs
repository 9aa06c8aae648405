//! The enabled processors, kept up to date in constant time, and the rounds that they define.

use prefetch_index::prefetch_index;

use super::Counts;
use crate::network::Network;

/// The order of the list is part of what a seed means: a newcomer goes last, and the last fills a gap.
#[derive(Clone, Debug, Default)]
pub struct Enabled {
    /// The first `length` count. It never grows, so that a step calls nothing.
    list: Vec<u32>,
    length: usize,
    /// Twice a processor's place in the list, plus the parity of the last round that it holds up no longer.
    places: Vec<u32>,
    /// How many processors the round in progress waits for.
    waiting: u32,
    counts: Counts,
}

const DISABLED: u32 = u32::MAX;

impl Enabled {
    /// Nobody is enabled, and no step has been made.
    pub fn reset(&mut self, size: u32) {
        self.list.resize(size as usize, 0);
        self.places.clear();
        self.places.resize(size as usize, DISABLED);
        (self.length, self.waiting, self.counts) = (0, 0, Counts::default());
    }

    #[inline]
    pub fn list(&self) -> &[u32] {
        &self.list[..self.length]
    }

    #[inline]
    pub fn contains(&self, p: u32) -> bool {
        self.places[p as usize] != DISABLED
    }

    #[inline(always)]
    pub fn prefetch(&self, p: u32) {
        prefetch_index(&self.places, p as usize);
    }

    #[inline]
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// Whether the next step begins a round.
    #[inline]
    pub fn is_between_rounds(&self) -> bool {
        self.waiting == 0
    }

    #[inline(always)]
    pub fn set(&mut self, p: u32, is_enabled: bool) {
        let place = self.places[p as usize];
        if is_enabled == (place != DISABLED) {
            return;
        }
        if is_enabled {
            self.places[p as usize] = (self.length as u32) << 1 | self.parity();
            self.list[self.length] = p;
            self.length += 1;
        } else {
            self.waiting -= (place ^ self.parity()) & 1;
            self.length -= 1;
            let last = self.list[self.length];
            self.list[place as usize >> 1] = last;
            self.places[last as usize] = place & !1 | self.places[last as usize] & 1;
            self.places[p as usize] = DISABLED;
        }
    }

    /// Counts a step. Its moves follow, and then the guards that it has changed.
    #[inline(always)]
    pub fn begin_step(&mut self) {
        self.counts.steps += 1;
        if self.waiting == 0 {
            self.counts.rounds += 1;
            self.waiting = self.length as u32;
        }
    }

    /// Counts the move of an enabled processor.
    #[inline(always)]
    pub fn moved(&mut self, p: u32) {
        let (place, parity) = (self.places[p as usize], self.parity());
        self.counts.moves += 1;
        self.waiting -= (place ^ parity) & 1;
        self.places[p as usize] = place & !1 | parity;
    }

    #[inline(always)]
    fn parity(&self) -> u32 {
        self.counts.rounds as u32 & 1
    }

    /// Ends the round in progress, as a transient fault does.
    pub fn end_round(&mut self) {
        for &p in &self.list[..self.length] {
            self.places[p as usize] = self.places[p as usize] & !1 | self.parity();
        }
        self.waiting = 0;
    }
}

/// The processors that can read those that changed, each once.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    list: Vec<u32>,
    is_listed: Vec<bool>,
}

impl Surroundings {
    /// Those processors, and then all within a distance of them, breadth first in local order.
    pub fn of(
        &mut self,
        network: &Network,
        distance: u32,
        changed: impl Iterator<Item = u32>,
    ) -> &[u32] {
        self.is_listed.resize(network.size() as usize, false);
        self.list
            .drain(..)
            .for_each(|p| self.is_listed[p as usize] = false);
        changed.for_each(|p| self.add(p));
        let mut layer = 0..self.list.len();
        for _ in 0..distance.min(network.size()) {
            for place in layer.clone() {
                network
                    .neighbours(self.list[place])
                    .iter()
                    .for_each(|&q| self.add(q));
            }
            layer = layer.end..self.list.len();
        }
        &self.list
    }

    #[inline]
    fn add(&mut self, p: u32) {
        if !std::mem::replace(&mut self.is_listed[p as usize], true) {
            self.list.push(p);
        }
    }
}
