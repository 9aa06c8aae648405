//! Orders the processors so that few links cross any cut: a diagram must remember what crosses.

use crate::network::Network;

/// Links that the search for an order may look at.
const EFFORT: usize = 1 << 22;

/// A good order of the processors: the best of several greedy ones, improved by local search.
pub fn processor_order(network: &Network) -> Vec<u32> {
    let size = network.size() as usize;
    // Each try computes the cost of one order.
    let tries = EFFORT / (size + 2 * network.edges());
    let (_, best) = std::iter::once(network.root())
        .chain(network.processors())
        .take(1 + tries / size / 2)
        .map(|start| greedy_order(network, start))
        .map(|order| (cost(network, &order), order))
        .min_by(|(a, _), (b, _)| a.total_cmp(b))
        .expect("the root is a start");
    improved(network, best, tries)
}

/// Moves one processor at a time to another position, until no such move helps or the tries run out.
fn improved(network: &Network, mut best: Vec<u32>, tries: usize) -> Vec<u32> {
    let size = best.len();
    let mut least = cost(network, &best);
    let mut in_vain = 0;
    let moves = (0..size).flat_map(|from| (0..size).map(move |to| (from, to)));
    for (from, to) in moves.cycle().take(tries) {
        if in_vain == size * size {
            break;
        }
        let mut order = best.clone();
        let p = order.remove(from);
        order.insert(to, p);
        let cost = cost(network, &order);
        if cost < least {
            least = cost;
            best = order;
            in_vain = 0;
        } else {
            in_vain += 1;
        }
    }
    best
}

/// Grows an order from a start. It always adds the neighbour that widens the cut least, and of those the one
/// most lately met.
fn greedy_order(network: &Network, start: u32) -> Vec<u32> {
    let mut order = Vec::new();
    let mut border = vec![start];
    let mut is_placed = vec![false; network.size() as usize];
    loop {
        let widening = |&p: &u32| -> i64 {
            let change = |&q: &u32| if is_placed[q as usize] { -1 } else { 1 };
            network.neighbours(p).iter().map(change).sum()
        };
        let Some(p) = border.iter().rev().copied().min_by_key(widening) else {
            return order;
        };
        order.push(p);
        is_placed[p as usize] = true;
        // The neighbours of `p` go to the end of the border, as the most lately met.
        border.retain(|&q| q != p && network.port(p, q).is_none());
        let neighbours = network.neighbours(p).iter().rev();
        border.extend(neighbours.filter(|&&q| !is_placed[q as usize]));
    }
}

/// An estimate of a diagram's size: each link across a cut, and each processor at one, doubles its width.
fn cost(network: &Network, order: &[u32]) -> f64 {
    let mut positions = vec![0; order.len()];
    for (position, &p) in order.iter().enumerate() {
        positions[p as usize] = position;
    }
    // By how much the cut after each position differs from the cut before it.
    let mut changes = vec![0i32; order.len()];
    let mut add_crossing = |from: usize, to: usize| {
        changes[from] += 1;
        changes[to] -= 1;
    };
    for (own, &p) in order.iter().enumerate() {
        let mut farthest = own;
        for &q in network.neighbours(p) {
            let other = positions[q as usize];
            if other > own {
                add_crossing(own, other);
                farthest = farthest.max(other);
            }
        }
        add_crossing(own, farthest);
    }
    let mut width = 0;
    let mut size = 0.0;
    for change in changes {
        width += change;
        size += 2f64.powi(width);
    }
    size
}
