//! The diameter, from far fewer searches than one a processor.

use std::ops::RangeInclusive;

use super::Network;
use super::adjacency::Adjacency;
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
        if self.is_symmetric
            || self.is_ring()
            || self
                .adjacency
                .degrees()
                .all(|d| d + 1 == self.size() as usize)
        {
            exactly(self.height())
        } else if self.is_tree() {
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
struct Candidate {
    p: u32,
    low: u32,
    high: u32,
}

/// After Takes and Kosters: one search bounds every eccentricity, by the triangle inequality.
fn bound_eccentricities(graph: &Adjacency, mut work: u64) -> RangeInclusive<u32> {
    let mut candidates: Vec<_> = graph
        .processors()
        .map(|p| Candidate {
            p,
            low: 0,
            high: u32::MAX,
        })
        .collect();
    let mut longest = 0;
    // The best lower bound of each processor, candidate or not: the central ones bound the others best.
    let mut lows = vec![0; candidates.len()];
    for search in 0..SINGLE_SEARCHES {
        let degree = |p| graph.neighbours(p).len();
        let source = if search % 2 == 0 {
            graph
                .processors()
                .min_by_key(|&p| (lows[p as usize], !degree(p)))
        } else {
            candidates
                .iter()
                .max_by_key(|c| (c.high, c.low))
                .map(|c| c.p)
        };
        let Some(source) = source.filter(|_| !candidates.is_empty() && (search < 2 || work > 0))
        else {
            break;
        };
        let distances = graph.distances(source);
        let eccentricity = distances.iter().copied().max().unwrap_or(0);
        longest = longest.max(eccentricity);
        for (low, &distance) in lows.iter_mut().zip(&distances) {
            *low = distance.max(eccentricity - distance).max(*low);
        }
        lows[source as usize] = u32::MAX;
        candidates.retain_mut(|c| {
            (c.low, c.high) = (
                lows[c.p as usize],
                c.high.min(eccentricity + distances[c.p as usize]),
            );
            c.high > longest
        });
        work = work.saturating_sub(2 * graph.edges() as u64 + u64::from(graph.size()));
    }
    candidates.sort_by_key(|c| c.high);
    while !candidates.is_empty() {
        let rest = candidates.len().saturating_sub(64);
        let Some(found) = largest_eccentricity(graph, &candidates[rest..], &mut work) else {
            break;
        };
        longest = longest.max(found);
        candidates.truncate(rest);
        candidates.retain(|c| c.high > longest);
    }
    longest..=candidates.last().map_or(longest, |c| c.high)
}

/// Searches from up to 64 processors at once, a bit for each. `None` if the work runs out.
fn largest_eccentricity(graph: &Adjacency, sources: &[Candidate], work: &mut u64) -> Option<u32> {
    // For each processor, the searches that have reached it, and those that did so in the last level.
    let mut marks = vec![(0u64, 0u64); graph.size() as usize];
    let mut frontier: Vec<(u32, u64)> = sources
        .iter()
        .zip(0..)
        .map(|(c, bit)| (c.p, 1 << bit))
        .collect();
    frontier
        .iter()
        .for_each(|&(p, bit)| marks[p as usize].0 = bit);
    let (mut depth, mut reached) = (0, Vec::new());
    loop {
        for (p, searches) in frontier.drain(..) {
            *work = work.checked_sub(graph.neighbours(p).len() as u64)?;
            for &q in graph.neighbours(p) {
                let (seen, fresh) = &mut marks[q as usize];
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
                .map(|q| (q, std::mem::take(&mut marks[q as usize].1))),
        );
    }
}
