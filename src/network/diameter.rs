//! The diameter, from far fewer searches than one a processor.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::adjacency::Adjacency;
use super::graph::Network;
use crate::base::diagnostic::{Cause, Diagnostic, Error, Result};
use crate::base::limits;

/// Single searches made before the rest go 64 at a time. Most real graphs need fewer.
const SINGLE_SEARCHES: usize = 40;

impl Network {
    /// The largest distance in a connected network, unless finding it would take too long.
    pub(crate) fn diameter(&self) -> Result<u32> {
        let bounds = self
            .derived
            .diameter
            .get_or_init(|| self.diameter_bounds(limits::DIAMETER_WORK));
        let (low, high) = bounds.clone().into_inner();
        if low == high {
            return Ok(low);
        }
        let message = format!("the diameter of `{}` takes too long to find", self.title);
        let help = format!("it is between {low} and {high}: use a constant in its place");
        Err(Error::from(Diagnostic::error(message).help(help)).because(Cause::Limit))
    }

    /// What is known of the diameter after following about `work` links.
    pub(crate) fn diameter_bounds(&self, work: u64) -> RangeInclusive<u32> {
        let exactly = |diameter| diameter..=diameter;
        let is_complete = || {
            self.adjacency
                .degrees()
                .all(|degree| degree + 1 == self.size() as usize)
        };
        if self.is_symmetric || self.is_ring() || is_complete() {
            // All processors have the same eccentricity, which is the root's.
            exactly(self.height())
        } else if self.is_tree() {
            // In a tree, the processor that is farthest from any other ends a longest path.
            let depths = self.distances(self.root);
            let deepest = self
                .processors()
                .max_by_key(|&p| depths[p as usize])
                .unwrap_or(0);
            exactly(self.distances(deepest).into_iter().max().unwrap_or(0))
        } else {
            bound_eccentricities(&self.adjacency, work)
        }
    }
}

/// A processor that may yet be an end of a longer path than any found, with bounds on its eccentricity.
struct DiameterCandidate {
    p: u32,
    low: u32,
    high: u32,
}

/// Bounds the diameter by the algorithm of Takes and Kosters: each breadth-first search bounds every
/// eccentricity, by the triangle inequality. It stops after following about `work` links.
fn bound_eccentricities(graph: &Adjacency, mut work: u64) -> RangeInclusive<u32> {
    let mut bounds = EccentricityBounds::new(graph);
    for search in 0..SINGLE_SEARCHES {
        // The first two searches are made at any cost, so that there are bounds to report.
        if bounds.candidates.is_empty() || search >= 2 && work == 0 {
            break;
        }
        let source = if search % 2 == 0 {
            bounds.most_central()
        } else {
            bounds.most_peripheral()
        };
        bounds.search_from(source);
        work = work.saturating_sub(2 * graph.edges() as u64 + u64::from(graph.size()));
    }
    bounds.search_from_all_candidates(work)
}

/// What the searches so far have shown of the eccentricities.
struct EccentricityBounds<'g> {
    graph: &'g Adjacency,
    candidates: Vec<DiameterCandidate>,
    /// The largest eccentricity found.
    longest: u32,
    /// The best lower bound of each processor, candidate or not, and `u32::MAX` once it has been a source.
    lows: Vec<u32>,
}

impl<'g> EccentricityBounds<'g> {
    /// The bounds before any search, in which every processor is a candidate.
    fn new(graph: &'g Adjacency) -> Self {
        let unbounded = |p| DiameterCandidate {
            p,
            low: 0,
            high: u32::MAX,
        };
        Self {
            graph,
            candidates: graph.processors().map(unbounded).collect(),
            longest: 0,
            lows: vec![0; graph.size() as usize],
        }
    }

    /// The processor that seems the most central, whose search gives the best upper bounds.
    fn most_central(&self) -> u32 {
        let degree = |p| self.graph.neighbours(p).len();
        self.graph
            .processors()
            .min_by_key(|&p| (self.lows[p as usize], Reverse(degree(p))))
            .expect("a candidate is left")
    }

    /// The candidate that seems the most remote, whose search may find a longer path.
    fn most_peripheral(&self) -> u32 {
        let by_bounds = self
            .candidates
            .iter()
            .max_by_key(|candidate| (candidate.high, candidate.low));
        by_bounds.expect("a candidate is left").p
    }

    /// Tightens all bounds by one search, and drops the candidates that cannot beat `longest`.
    fn search_from(&mut self, source: u32) {
        let distances = self.graph.distances(source);
        let eccentricity = distances.iter().copied().max().unwrap_or(0);
        self.longest = self.longest.max(eccentricity);
        for (low, &distance) in self.lows.iter_mut().zip(&distances) {
            *low = distance.max(eccentricity - distance).max(*low);
        }
        self.lows[source as usize] = u32::MAX;
        self.candidates.retain_mut(|candidate| {
            let p = candidate.p as usize;
            candidate.low = self.lows[p];
            candidate.high = candidate.high.min(eccentricity + distances[p]);
            candidate.high > self.longest
        });
    }

    /// Searches from the remaining candidates, 64 at a time and the highest bounds first, until
    /// none is left or the work runs out. Returns what is then known of the diameter.
    fn search_from_all_candidates(self, mut work: u64) -> RangeInclusive<u32> {
        let Self {
            graph,
            mut candidates,
            mut longest,
            ..
        } = self;
        candidates.sort_by_key(|candidate| candidate.high);
        while !candidates.is_empty() {
            let rest = candidates.len().saturating_sub(64);
            let Some(found) = largest_eccentricity(graph, &candidates[rest..], &mut work) else {
                break;
            };
            longest = longest.max(found);
            candidates.truncate(rest);
            candidates.retain(|candidate| candidate.high > longest);
        }
        longest
            ..=candidates
                .last()
                .map_or(longest, |candidate| candidate.high)
    }
}

/// The searches that have reached a processor, a bit for each.
#[derive(Clone, Copy, Default)]
struct Arrivals {
    seen: u64,
    /// The searches that reached it in the level that is being built.
    fresh: u64,
}

/// The largest eccentricity of up to 64 processors, by a bit-parallel breadth-first search from all
/// at once. It is `None` if the work runs out.
fn largest_eccentricity(
    graph: &Adjacency,
    sources: &[DiameterCandidate],
    work: &mut u64,
) -> Option<u32> {
    let mut marks = vec![Arrivals::default(); graph.size() as usize];
    let mut frontier: Vec<(u32, u64)> = Vec::new();
    for (bit, source) in sources.iter().enumerate() {
        marks[source.p as usize].seen = 1 << bit;
        frontier.push((source.p, 1 << bit));
    }
    let mut depth = 0;
    let mut reached = Vec::new();
    loop {
        for (p, searches) in frontier.drain(..) {
            *work = work.checked_sub(graph.neighbours(p).len() as u64)?;
            for &q in graph.neighbours(p) {
                let Arrivals { seen, fresh } = &mut marks[q as usize];
                let arriving = searches & !*seen;
                if arriving != 0 && *fresh == 0 {
                    reached.push(q);
                }
                *seen |= arriving;
                *fresh |= arriving;
            }
        }
        if reached.is_empty() {
            return Some(depth);
        }
        depth += 1;
        frontier.extend(
            reached
                .drain(..)
                .map(|q| (q, std::mem::take(&mut marks[q as usize].fresh))),
        );
    }
}
