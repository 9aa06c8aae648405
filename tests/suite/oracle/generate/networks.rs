//! Small networks with random numbers and local orders.

use crate::oracle::dice::Dice;
use crate::oracle::naive::network::Network;

/// A ring needs a size of three.
pub fn network(dice: &mut Dice, shape: &str, size: usize) -> Network {
    let is_row = matches!(shape, "ring" | "line");
    // A large network has a hub, whose neighbours do not fit in a machine word.
    let hub = (size > 64).then(|| dice.below(2));
    let mut earlier = |p: usize| hub.map_or_else(|| dice.below(p), |hub| hub.min(p - 1));
    let mut edges: Vec<_> = (1..size)
        .map(|p| (p, if is_row { p - 1 } else { earlier(p) }))
        .collect();
    match shape {
        "ring" => edges.push((size - 1, 0)),
        "any" => {
            edges.extend((0..dice.below(2 * size)).map(|_| (dice.below(size), dice.below(size))))
        }
        _ => {}
    }
    let mut numbers: Vec<usize> = (0..size).collect();
    dice.shuffle(&mut numbers[1..]);
    let mut neighbours = vec![Vec::new(); size];
    for (p, q) in edges.into_iter().map(|(p, q)| (numbers[p], numbers[q])) {
        if p != q && !neighbours[p].contains(&q) {
            neighbours[p].push(q);
            neighbours[q].push(p);
        }
    }
    neighbours.iter_mut().for_each(|list| dice.shuffle(list));
    Network::new(neighbours)
}
