//! Orders the processors so that few links cross any cut: a diagram must remember what crosses.

use crate::network::Network;

/// Links that the search for an order may look at.
const EFFORT: usize = 1 << 22;

pub fn order(network: &Network) -> Vec<u32> {
    let size = network.size() as usize;
    let mut tries = EFFORT / (size + 2 * network.edges());
    let starts = [network.root()]
        .into_iter()
        .chain(network.processors())
        .take(1 + tries / size / 2);
    let costed = |order: Vec<u32>| (cost(network, &order), order);
    let orders = starts.map(|start| costed(grown(network, start)));
    let (mut least, mut best) = orders
        .reduce(|a, b| if b.0 < a.0 { b } else { a })
        .expect("the root is a start");

    // Move one processor at a time, for as long as that helps.
    let mut moves = (0..size)
        .flat_map(|from| (0..size).map(move |to| (from, to)))
        .cycle();
    let mut in_vain = 0;
    while tries > 0
        && in_vain < size * size
        && let Some((from, to)) = moves.next()
    {
        let mut order = best.clone();
        let p = order.remove(from);
        order.insert(to, p);
        (tries, in_vain) = (tries - 1, in_vain + 1);
        let cost = cost(network, &order);
        if cost < least {
            (least, best, in_vain) = (cost, order, 0);
        }
    }
    best
}

/// Always adds the neighbour that widens the cut least, and of those the one most lately met.
fn grown(network: &Network, start: u32) -> Vec<u32> {
    let (mut order, mut border) = (Vec::new(), vec![start]);
    let mut is_placed = vec![false; network.size() as usize];
    loop {
        let widening = |&p: &u32| {
            network
                .neighbours(p)
                .iter()
                .map(|&q| if is_placed[q as usize] { -1 } else { 1 })
                .sum::<i64>()
        };
        let Some(p) = border.iter().rev().copied().min_by_key(widening) else {
            return order;
        };
        order.push(p);
        is_placed[p as usize] = true;
        border.retain(|&q| q != p && network.port(p, q).is_none());
        border.extend(
            network
                .neighbours(p)
                .iter()
                .rev()
                .filter(|&&q| !is_placed[q as usize]),
        );
    }
}

/// An estimate of a diagram's size: each link across a cut, and each processor at one, doubles its width.
fn cost(network: &Network, order: &[u32]) -> f64 {
    let mut place = vec![0; order.len()];
    order
        .iter()
        .enumerate()
        .for_each(|(number, &p)| place[p as usize] = number);
    let mut changes = vec![0i32; order.len()];
    let mut crosses = |from: usize, to: usize| {
        changes[from] += 1;
        changes[to] -= 1;
    };
    for (own, &p) in order.iter().enumerate() {
        let places = network.neighbours(p).iter().map(|&q| place[q as usize]);
        places
            .clone()
            .filter(|&other| other > own)
            .for_each(|other| crosses(own, other));
        crosses(own, places.fold(own, usize::max));
    }
    let widths = changes.iter().scan(0, |width, change| {
        *width += change;
        Some(2f64.powi(*width))
    });
    widths.sum()
}
