//! The most rounds that a computation takes before it leaves a region.
//!
//! A step *serves* those who move in it, and those who are disabled before or after it. A round is a shortest
//! stretch that serves everyone, and as many of them fit into a computation when they are cut from its end
//! as from its start. So each configuration gets a [`Prospect`] from those of its successors, and the
//! processors that a round still waits for need not be part of the state.

use std::ops::ControlFlow::{Break, Continue};

use rustc_hash::FxHashMap;

use super::Halt;
use super::components::components;
use super::graph::Graph;
use super::path::{Next, Path, search};
use super::set::{Chart, Set};
use super::steps::Processors;
use super::walk::Walk;

/// The best that computations from a configuration can do within the region.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Prospect {
    /// The most rounds that one completes.
    rounds: u32,
    /// Whom those that complete so many leave unserved before the first of them. No set holds another.
    unserved: Vec<Processors>,
}

impl Prospect {
    fn add(&mut self, rounds: u32, unserved: Processors) {
        if rounds > self.rounds {
            self.rounds = rounds;
            self.unserved.clear();
        }
        if rounds == self.rounds && self.unserved.iter().all(|known| known & !unserved != 0) {
            self.unserved.retain(|known| unserved & !known != 0);
            self.unserved.push(unserved);
        }
    }

    /// Adds what another promises after a stretch that serves all but `missed`, and can be made twice
    /// or leaves no more than `again` for the next round.
    fn add_after(&mut self, missed: Processors, again: Processors, later: &Self) {
        if later.rounds + 1 >= self.rounds {
            for unserved in &later.unserved {
                match unserved & missed {
                    0 => self.add(later.rounds + 1, again),
                    still => self.add(later.rounds, still),
                }
            }
        }
    }

    /// The most rounds that can be completed while the current one waits for these.
    fn given(&self, waiting: Processors) -> u32 {
        self.rounds + u32::from(self.unserved.iter().any(|unserved| unserved & waiting == 0))
    }
}

/// The different prospects, and the place among them of that of each configuration, from 1.
struct Prospects {
    all: Vec<Prospect>,
    places: Chart<u32>,
}

impl Prospects {
    fn of(&self, x: u64) -> &Prospect {
        &self.all[self.places[x] as usize - 1]
    }
}

/// The worst case from `starts`, which lie in the region and are not empty. `None` if it is unbounded.
pub fn most_rounds(
    graph: &Graph<'_>,
    starts: &Set,
    region: &Set,
) -> Result<Option<(u64, Path)>, Halt> {
    let Some(prospects) = prospects(graph, region)? else {
        return Ok(None);
    };
    let rounds = |x| prospects.of(x).rounds;
    let worst = starts
        .iter()
        .min_by_key(|&x| std::cmp::Reverse(rounds(x)))
        .expect("there is a start");
    let (mut path, mut explorer, mut ahead) = (Path::at(worst), graph.explorer(), graph.explorer());
    // One round at a time, and then the one that leaves the region.
    for left in (0..=rounds(worst)).rev() {
        let here = path.end();
        let leg = search(
            graph,
            [here].into_iter(),
            |x| x == here,
            Processors::MAX,
            |x, waiting, next| {
                explorer.expand(x)?;
                for &step in &explorer.steps {
                    let is_inside = region.contains(step.to);
                    if left == 0 {
                        next.push((
                            step,
                            if is_inside {
                                Next::Node(waiting)
                            } else {
                                Next::Goal
                            },
                        ));
                    } else if is_inside && rounds(step.to) + 1 >= left {
                        match waiting & explorer.enabled & !step.movers & ahead.load(step.to)? {
                            0 => next.push((step, Next::Goal)),
                            still if prospects.of(step.to).given(still) >= left => {
                                next.push((step, Next::Node(still)))
                            }
                            _ => {}
                        }
                    }
                }
                Ok(())
            },
        )?;
        path = path.then(leg.expect("a prospect can be attained"));
    }
    Ok(Some((u64::from(rounds(worst)) + 1, path)))
}

/// `None` if the region holds a terminal configuration, or a cycle that completes rounds.
fn prospects(graph: &Graph<'_>, region: &Set) -> Result<Option<Prospects>, Halt> {
    let mut prospects = Prospects {
        all: Vec::new(),
        places: Chart::new(region, graph.budget)?,
    };
    let (mut known, mut lease, mut bytes) = (FxHashMap::default(), graph.budget.lease(0)?, 0);
    let (mut exits, mut best) = (Prospect::default(), Prospect::default());
    let searched = components(graph, Walk::within(region), |component, walker| {
        let mut starved = Processors::MAX;
        exits.rounds = 0;
        exits.unserved.clear();
        for &x in component.members {
            walker.expand(x)?;
            let enabled = walker.explorer.enabled;
            starved &= enabled;
            exits.add(0, enabled);
            for step in &walker.steps {
                match prospects.places[step.to] {
                    0 => starved &= !step.movers,
                    place => exits.add_after(
                        enabled & !step.movers,
                        enabled,
                        &prospects.all[place as usize - 1],
                    ),
                }
            }
        }
        if starved == 0 {
            return Ok(Break(()));
        }
        // From any member, a computation can take every step of the component, twice, and then any exit.
        best.rounds = 0;
        best.unserved.clear();
        best.add_after(starved, starved, &exits);
        best.unserved.sort_unstable();
        let place = known.get(&best).copied().unwrap_or_else(|| {
            bytes += 160 + 16 * best.unserved.len() as u64;
            prospects.all.push(best.clone());
            *known
                .entry(best.clone())
                .or_insert(prospects.all.len() as u32)
        });
        lease.grow_to(bytes)?;
        component
            .members
            .iter()
            .for_each(|&x| prospects.places[x] = place);
        Ok(Continue(()))
    })?;
    Ok(searched.map(|_| prospects))
}
