//! Stress minimization by stochastic gradient descent, after Zheng, Pawar and Goodman: one pair of
//! nodes at a time moves towards its distance in the graph.

use crate::base::rng::{Rng, stream};
use crate::report::picture::geometry::{Point, point};
use crate::report::picture::graph::DrawnGraph;

/// Two nodes, and their distance in the graph.
struct NodePair {
    a: usize,
    b: usize,
    distance: f64,
}

const PASSES: u32 = 30;
/// Small graphs get several starts, up to this many pairs in all.
const PAIRS: usize = 20_000;

/// The best of some descents from random starts. It depends on no seed of the user's, so a network
/// looks the same in every run.
pub fn place(graph: &DrawnGraph) -> Vec<Point> {
    let mut pairs = Vec::new();
    for a in 0..graph.size() {
        for (b, &distance) in graph.distances(a)[..a].iter().enumerate() {
            pairs.push(NodePair {
                a,
                b,
                distance: distance as f64,
            });
        }
    }
    let mut rng = Rng::new(0, stream::NETWORK);
    let attempts = (PAIRS / pairs.len().max(1)).clamp(1, 12);
    let (_, best) = (0..attempts)
        .map(|_| {
            let positions = descend(graph.size(), &mut pairs, &mut rng);
            (rounded_stress(&positions, &pairs), positions)
        })
        .min_by_key(|&(stress, _)| stress)
        .expect("there is an attempt");
    landscape(best, graph.root)
}

/// The sum of the squared relative errors of all distances, in hundredths. Rounding keeps the choice
/// between equally good layouts the same on every platform.
fn rounded_stress(positions: &[Point], pairs: &[NodePair]) -> u64 {
    let error = |&NodePair { a, b, distance }: &NodePair| {
        ((positions[a] - positions[b]).length() / distance - 1.0).powi(2)
    };
    (pairs.iter().map(error).sum::<f64>() * 100.0) as u64
}

/// One descent from random positions. Each pass moves every pair, by a rate that decays
/// exponentially.
fn descend(size: usize, pairs: &mut [NodePair], rng: &mut Rng) -> Vec<Point> {
    let mut positions: Vec<Point> = (0..size).map(|_| point(rng.unit(), rng.unit())).collect();
    let mut rate = pairs
        .iter()
        .map(|pair| pair.distance * pair.distance)
        .fold(1.0, f64::max);
    let decay = (0.05 / rate).powf(1.0 / f64::from(PASSES - 1));
    for _ in 0..PASSES {
        rng.shuffle(pairs);
        for &NodePair { a, b, distance } in &*pairs {
            let between = positions[a] - positions[b];
            let share = (rate / (distance * distance)).min(1.0);
            let pull = between.unit() * (share * (between.length() - distance) / 2.0);
            positions[a] = positions[a] - pull;
            positions[b] = positions[b] + pull;
        }
        rate *= decay;
    }
    positions
}

/// Turns a drawing so that it is wider than high, with the root on the left.
fn landscape(positions: Vec<Point>, root: usize) -> Vec<Point> {
    let centre = Point::mean(positions.iter().copied()).unwrap_or_default();
    // Power iteration finds the principal axis, along which the nodes spread most.
    let mut axis = point(1.0, 0.0);
    for _ in 0..30 {
        let weighted = positions
            .iter()
            .map(|&at| (at - centre) * (at - centre).dot(axis));
        axis = (Point::mean(weighted).unwrap_or_default() + axis * 1e-6).unit();
    }
    let is_root_on_right = (positions[root] - centre).dot(axis) > 0.0;
    let axis = axis * if is_root_on_right { -1.25 } else { 1.25 };
    positions
        .iter()
        .map(|&at| point(at.dot(axis), at.dot(axis.normal())))
        .collect()
}
