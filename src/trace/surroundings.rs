//! The processors whose guards a step may have changed.

use crate::network::Network;

/// Lists the processors near some others. Its memory is used again, so a call costs only what it lists.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    list: Vec<u32>,
    is_listed: Vec<bool>,
}

impl Surroundings {
    /// The `changed` processors, and then all within a distance of them: each once, breadth first in local order.
    pub fn of(
        &mut self,
        network: &Network,
        distance: u32,
        changed: impl Iterator<Item = u32>,
    ) -> &[u32] {
        self.is_listed.resize(network.size() as usize, false);
        for p in self.list.drain(..) {
            self.is_listed[p as usize] = false;
        }
        for p in changed {
            self.add(p);
        }
        let mut layer = 0..self.list.len();
        for _ in 0..distance.min(network.size()) {
            for index in layer.clone() {
                for &q in network.neighbours(self.list[index]) {
                    self.add(q);
                }
            }
            layer = layer.end..self.list.len();
        }
        &self.list
    }

    #[inline]
    fn add(&mut self, p: u32) {
        if !self.is_listed[p as usize] {
            self.is_listed[p as usize] = true;
            self.list.push(p);
        }
    }
}
