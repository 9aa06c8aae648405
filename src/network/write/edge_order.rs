//! An order of the edges from which a reader gets the same local orders again.

use rustc_hash::FxHashSet;

use crate::network::adjacency::{Adjacency, Edge};
use crate::network::graph::Network;

/// The edges of a network, in the order in which to write them.
pub struct EdgeOrder {
    /// Each with its smaller end first.
    pub edges: Vec<Edge>,
    /// The processors whose local order is not that of the edges, and must be written out. Local
    /// orders can wait on each other in a circle, and then no order of the edges gives them all.
    pub misordered: Vec<u32>,
}

impl EdgeOrder {
    /// Orders a network's edges, and finds the processors whose local order a reader would get
    /// wrong.
    pub fn of(network: &Network) -> Self {
        let mut edges = sort_topologically(network);
        // An edge that broke a circle was listed by both its ends.
        let mut seen = FxHashSet::default();
        edges.retain(|&edge| seen.insert(edge));
        let implied = Adjacency::from_edges(network.size(), edges.iter().copied());
        let misordered = network
            .processors()
            .filter(|&p| implied.neighbours(p) != network.neighbours(p))
            .collect();
        Self { edges, misordered }
    }
}

/// Lists each edge after those that precede it in the local order of either end, by depth-first
/// search. Where that is impossible, an edge is listed early, and may then be listed again.
fn sort_topologically(network: &Network) -> Vec<Edge> {
    let mut edges = Vec::with_capacity(network.edges());
    // For each processor, how many edges at the head of its order are written or given up.
    let mut done = vec![0; network.size() as usize];
    let mut is_on_stack = vec![false; network.size() as usize];
    for start in network.processors() {
        let mut stack = vec![start];
        is_on_stack[start as usize] = true;
        while let Some(&p) = stack.last() {
            let next = network.neighbours(p).get(done[p as usize]).copied();
            // A processor above the bottom is there only until it reaches its edge to the one below.
            let below = stack.len().checked_sub(2).map(|i| stack[i]);
            let Some(q) = next.filter(|&q| Some(q) != below) else {
                is_on_stack[p as usize] = false;
                stack.pop();
                continue;
            };
            let port = network.port(q, p).expect("links go both ways");
            if done[q as usize] < port && !is_on_stack[q as usize] {
                is_on_stack[q as usize] = true;
                stack.push(q);
                continue;
            }
            done[p as usize] += 1;
            if done[q as usize] <= port {
                edges.push((p.min(q), p.max(q)));
            }
            if done[q as usize] == port {
                done[q as usize] += 1;
            }
        }
    }
    edges
}
