//! Stress minimization by stochastic gradient descent: one pair of nodes at a time moves towards its distance.

use crate::base::rng::{Rng, stream};
use crate::report::picture::geometry::{Point, point};
use crate::report::picture::graph::Graph;

/// Two nodes, and their distance in the graph.
type Pair = (usize, usize, f64);

const PASSES: u32 = 30;
/// Small graphs get several starts, up to this many pairs in all.
const PAIRS: usize = 20_000;

/// It depends on no seed of the user's, so a network looks the same in every run.
pub fn place(graph: &Graph) -> Vec<Point> {
    let earlier = |a| {
        graph
            .distances(a)
            .into_iter()
            .take(a)
            .enumerate()
            .map(move |(b, d)| (a, b, d as f64))
    };
    let mut pairs: Vec<Pair> = (0..graph.size()).flat_map(earlier).collect();
    let mut rng = Rng::new(0, stream::NETWORK);
    let attempts = (0..(PAIRS / pairs.len().max(1)).clamp(1, 12)).map(|_| {
        let places = descend(graph.size(), &mut pairs, &mut rng);
        let error =
            |&(a, b, distance): &Pair| ((places[a] - places[b]).length() / distance - 1.0).powi(2);
        // Rounding keeps the choice between equally good ones the same on every platform.
        (
            (pairs.iter().map(error).sum::<f64>() * 100.0) as u64,
            places,
        )
    });
    let (_, places) = attempts
        .min_by_key(|attempt| attempt.0)
        .expect("there is an attempt");
    lying(places, graph.root)
}

fn descend(size: usize, pairs: &mut [Pair], rng: &mut Rng) -> Vec<Point> {
    let mut places: Vec<Point> = (0..size).map(|_| point(rng.unit(), rng.unit())).collect();
    let mut rate = pairs.iter().map(|pair| pair.2 * pair.2).fold(1.0, f64::max);
    let decay = (0.05 / rate).powf(1.0 / f64::from(PASSES - 1));
    for _ in 0..PASSES {
        rng.shuffle(pairs);
        for &(a, b, distance) in &*pairs {
            let between = places[a] - places[b];
            let share = (rate / (distance * distance)).min(1.0);
            let pull = between.unit() * (share * (between.length() - distance) / 2.0);
            (places[a], places[b]) = (places[a] - pull, places[b] + pull);
        }
        rate *= decay;
    }
    places
}

/// Turns a drawing so that it is wider than high, with the root on the left.
fn lying(places: Vec<Point>, root: usize) -> Vec<Point> {
    let centre = Point::mean(places.iter().copied()).unwrap_or_default();
    let towards_widest = |axis: Point, _| {
        let weighted = places
            .iter()
            .map(|&at| (at - centre) * (at - centre).dot(axis));
        (Point::mean(weighted).unwrap_or_default() + axis * 1e-6).unit()
    };
    let axis = (0..30).fold(point(1.0, 0.0), towards_widest);
    let axis = axis
        * if (places[root] - centre).dot(axis) > 0.0 {
            -1.25
        } else {
            1.25
        };
    places
        .iter()
        .map(|&at| point(at.dot(axis), at.dot(axis.normal())))
        .collect()
}
