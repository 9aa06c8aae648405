//! Looks for a fair computation that ends, or goes on for ever, where it should not.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

use super::Halt;
use super::components::components;
use super::drain::drain;
use super::fairness::{fair_components, tour};
use super::graph::Graph;
use super::path::{Path, approach};
use super::predicate::Predicate;
use super::set::Set;
use super::steps::Explorer;
use super::walk::Walk;
use crate::base::model::Fairness;

/// A kind of bad computation. It starts in `starts`, and stays in `region`, all of which they reach.
#[derive(Clone, Copy)]
pub struct Trap<'a> {
    pub starts: &'a Set,
    pub region: &'a Set,
    /// Where it may end, if it may.
    pub ends: Option<&'a Set>,
    /// If it is infinite: where it stays in the end, and what it passes again and again.
    pub stays: &'a Set,
    pub passes: &'a Set,
    /// What it does only finitely often.
    pub avoided: Option<&'a Predicate>,
    pub fairness: Fairness,
    /// Whether it must have a positive probability, and not just be possible.
    pub surely: bool,
}

impl<'a> Trap<'a> {
    /// Any computation that never leaves a region.
    pub fn within(starts: &'a Set, region: &'a Set, fairness: Fairness, surely: bool) -> Self {
        Self {
            starts,
            region,
            ends: Some(region),
            stays: region,
            passes: region,
            avoided: None,
            fairness,
            surely,
        }
    }
}

/// What the searches of one check have learnt for each other.
pub struct Liveness<'a> {
    graph: &'a Graph<'a>,
    /// The fairness of the claims, if there are enough of them to repay a search of the whole graph.
    shared: Option<Fairness>,
    /// Where a fair computation can stay for ever. Every fair loop of every claim lies within.
    recurrent: Option<Set>,
    /// The largest region known to hold no cycle and no terminal configuration.
    drained: Option<Arc<Set>>,
    terminal: Option<Set>,
}

/// In a region larger than this, the first fair component will do. In a smaller one, the smallest is shown.
const CHOOSY: u64 = 1 << 20;

/// Starts from which a loop is tried, to find a short one.
const TRIES: usize = 24;

impl<'a> Liveness<'a> {
    pub fn new(graph: &'a Graph<'a>, shared: Option<Fairness>) -> Self {
        Self {
            graph,
            shared,
            recurrent: None,
            drained: None,
            terminal: None,
        }
    }

    /// Whether every computation leaves a region, fair or not.
    pub fn drains(&mut self, region: &Arc<Set>) -> Result<bool, Halt> {
        if self
            .drained
            .as_ref()
            .is_some_and(|drained| region.is_within(drained))
        {
            return Ok(true);
        }
        let drains = drain(self.graph, region, |_, _| Ok(()))?;
        if drains
            && self
                .drained
                .as_ref()
                .is_none_or(|drained| drained.count() < region.count())
        {
            self.drained = Some(region.clone());
        }
        Ok(drains)
    }

    /// Those of `stays` that may lie on a fair loop.
    fn candidates(&mut self, trap: &Trap<'_>) -> Result<Set, Halt> {
        let (graph, budget) = (self.graph, self.graph.budget);
        let applies = self.shared.is_some_and(|shared| shared <= trap.fairness);
        if let Some(fairness) = self.shared.filter(|_| applies && self.recurrent.is_none())
            && trap.stays.count() > graph.space.size / 8
        {
            // Every cycle passes outside a drained region.
            let outside = self
                .drained
                .as_ref()
                .map(|drained| graph.all.without(drained, budget))
                .transpose()?;
            let region = graph.reach(&outside.map_or(graph.all.clone(), Arc::new), &graph.all)?;
            let recurrent = graph.nothing()?;
            fair_components(graph, Walk::within(&region), fairness, |members| {
                members.iter().for_each(|&x| _ = recurrent.insert(x));
                Continue(())
            })?;
            self.recurrent = Some(recurrent);
        }
        Ok(trap.stays.and(
            self.recurrent
                .as_ref()
                .filter(|_| applies)
                .unwrap_or(&graph.all),
            budget,
        )?)
    }

    fn terminal(&mut self) -> Result<&Set, Halt> {
        let graph = self.graph;
        let find = || graph.select(&graph.all, || graph.explorer(), Explorer::is_terminal);
        let terminal = self.terminal.take().map_or_else(find, Ok)?;
        Ok(self.terminal.insert(terminal))
    }

    /// A computation of this kind with a shortest prefix, if there is any.
    pub fn find(&mut self, trap: Trap<'_>) -> Result<Option<Path>, Halt> {
        let graph = self.graph;
        let bad = match trap.ends {
            Some(ends) => self.terminal()?.and(ends, graph.budget)?,
            None => graph.nothing()?,
        };
        if let Some(start) = bad.iter().find(|&x| trap.starts.contains(x)) {
            return Ok(Some(Path::at(start)));
        }
        let candidates = self.candidates(&trap)?;
        let walk = Walk {
            avoided: trap.avoided,
            surely: trap.surely,
            ..Walk::within(&candidates)
        };
        let (mut smallest, is_choosy) = (None::<Vec<u64>>, candidates.count() <= CHOOSY);
        fair_components(graph, walk, trap.fairness, |members| {
            if members.iter().any(|&x| trap.passes.contains(x)) {
                members.iter().for_each(|&x| _ = bad.insert(x));
                let is_smaller = smallest
                    .as_ref()
                    .is_none_or(|smallest| members.len() < smallest.len());
                if is_smaller && members.iter().any(|&x| trap.starts.contains(x)) {
                    smallest = Some(members.to_vec());
                }
            }
            if smallest.is_some() && !is_choosy {
                Break(())
            } else {
                Continue(())
            }
        })?;
        if let Some(members) = smallest {
            let tries = if members.len() as u64 <= CHOOSY / TRIES as u64 {
                TRIES
            } else {
                1
            };
            let entries = members
                .iter()
                .copied()
                .filter(|&x| trap.starts.contains(x))
                .take(tries);
            return self.shortest_loop(walk, &trap, &members, entries).map(Some);
        }
        if bad.is_empty() {
            return Ok(None);
        }
        let prefix = approach(graph, trap.starts, trap.region, |x| bad.contains(x))?;
        let (entry, mut component) = (prefix.end(), Vec::new());
        if graph.explorer().is_terminal(entry)? {
            return Ok(Some(prefix));
        }
        fair_components(
            graph,
            Walk {
                region: &bad,
                ..walk
            },
            trap.fairness,
            |members| {
                component.extend(if members.contains(&entry) {
                    members
                } else {
                    &[]
                });
                if component.is_empty() {
                    Continue(())
                } else {
                    Break(())
                }
            },
        )?;
        Ok(Some(prefix.then(self.shortest_loop(
            walk,
            &trap,
            &component,
            [entry].into_iter(),
        )?)))
    }

    fn shortest_loop(
        &self,
        walk: Walk<'_>,
        trap: &Trap<'_>,
        component: &[u64],
        entries: impl Iterator<Item = u64>,
    ) -> Result<Path, Halt> {
        let region = self.graph.nothing()?;
        component.iter().for_each(|&x| _ = region.insert(x));
        let walk = Walk {
            region: &region,
            ..walk
        };
        let loops = entries.map(|entry| {
            tour(self.graph, walk, trap.fairness, entry, |x| {
                trap.passes.contains(x)
            })
        });
        let loops = loops.collect::<Result<Vec<_>, _>>()?;
        Ok(loops
            .into_iter()
            .min_by_key(|path| path.steps.len())
            .expect("there is an entry"))
    }
}

/// The members of a region from which no computation leaves it.
pub fn confined(graph: &Graph<'_>, region: &Set) -> Result<Set, Halt> {
    let confined = graph.nothing()?;
    components(graph, Walk::within(region), |component, walker| {
        for &x in component.members {
            graph.budget.go_on()?;
            if walker
                .explorer
                .successors(x)?
                .iter()
                .any(|&y| !confined.contains(y) && !component.contains(y))
            {
                return Ok(Continue(()));
            }
        }
        component
            .members
            .iter()
            .for_each(|&x| _ = confined.insert(x));
        Ok(Continue(()))
    })?;
    Ok(confined)
}

/// Two members of a set, the first of which cannot reach the second.
pub fn apart(graph: &Graph<'_>, set: &Arc<Set>) -> Result<Option<(u64, u64)>, Halt> {
    let mut apart = None;
    // The first component with a member reaches no other that has one.
    components(
        graph,
        Walk::within(&*graph.reach(set, &graph.all)?),
        |component, _| {
            let Some(&inside) = component.members.iter().find(|&&x| set.contains(x)) else {
                return Ok(Continue(()));
            };
            apart = set
                .iter()
                .find(|&x| !component.contains(x))
                .map(|outside| (inside, outside));
            Ok(Break(()))
        },
    )?;
    Ok(apart)
}
