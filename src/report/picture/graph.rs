//! The part of a network that is drawn: all of it, or the processors nearest to the root.

use rustc_hash::FxHashMap;

use crate::base::limits;
use crate::network::Network;

/// The drawn processors as nodes, numbered in the order of a ring or a line, and otherwise by
/// position.
pub struct DrawnGraph {
    /// The processor of each node.
    pub processors: Vec<u32>,
    pub neighbours: Vec<Vec<usize>>,
    pub root: usize,
    nodes: FxHashMap<u32, usize>,
}

impl DrawnGraph {
    /// The whole network, or as many of the processors nearest to the root as may be drawn.
    pub fn of(network: &Network) -> Self {
        let mut processors: Vec<u32> = network.processors().collect();
        if processors.len() > limits::DRAWN_PROCESSORS {
            let depths = network.distances(network.root());
            processors.sort_by_key(|&p| depths[p as usize]);
            processors.truncate(limits::DRAWN_PROCESSORS);
        }
        processors.sort_unstable_by_key(|&p| (network.index(p), p));
        let nodes: FxHashMap<u32, usize> = processors.iter().copied().zip(0..).collect();
        let near = |&p: &u32| {
            network
                .neighbours(p)
                .iter()
                .filter_map(|q| nodes.get(q).copied())
                .collect()
        };
        Self {
            neighbours: processors.iter().map(near).collect(),
            root: nodes[&network.root()],
            processors,
            nodes,
        }
    }

    pub fn size(&self) -> usize {
        self.processors.len()
    }

    /// The node of a processor, if it is drawn.
    pub fn node(&self, p: u32) -> Option<usize> {
        self.nodes.get(&p).copied()
    }

    /// Each link once, with its smaller end first.
    pub fn links(&self) -> impl Iterator<Item = (usize, usize)> {
        self.neighbours
            .iter()
            .enumerate()
            .flat_map(|(a, near)| near.iter().filter(move |&&b| a < b).map(move |&b| (a, b)))
    }

    /// The distance of each node from one of them, by breadth-first search.
    pub fn distances(&self, from: usize) -> Vec<usize> {
        let mut distances = vec![usize::MAX; self.size()];
        let mut queue = std::collections::VecDeque::from([from]);
        distances[from] = 0;
        while let Some(a) = queue.pop_front() {
            for &b in &self.neighbours[a] {
                if distances[b] == usize::MAX {
                    distances[b] = distances[a] + 1;
                    queue.push_back(b);
                }
            }
        }
        distances
    }
}
