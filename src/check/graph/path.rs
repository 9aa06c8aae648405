//! Shortest computations, and their traces.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Halt;
use super::graph::Graph;
use super::set::{Set, bits};
use super::steps::Step;
use super::walk::Walk;
use crate::trace::{Move, Trace};

#[derive(Clone, Debug)]
pub struct Path {
    pub start: u64,
    pub steps: Vec<Step>,
    pub loop_start: Option<usize>,
}

impl Path {
    pub fn at(start: u64) -> Self {
        Self {
            start,
            steps: Vec::new(),
            loop_start: None,
        }
    }

    pub fn end(&self) -> u64 {
        self.steps.last().map_or(self.start, |step| step.to)
    }

    pub fn configurations(&self) -> impl Iterator<Item = u64> {
        [self.start]
            .into_iter()
            .chain(self.steps.iter().map(|step| step.to))
    }

    /// Goes on along a path that starts at this one's end.
    pub fn then(mut self, rest: Self) -> Self {
        self.loop_start = rest.loop_start.map(|start| start + self.steps.len());
        self.steps.extend(rest.steps);
        self
    }

    pub fn trace(&self, graph: &Graph<'_>) -> Result<Trace, Halt> {
        let (machine, mut cursor, mut explorer) =
            (&graph.machine, graph.space.cursor(), graph.explorer());
        let moves: u64 = self
            .steps
            .iter()
            .map(|step| u64::from(step.movers.count_ones()))
            .sum();
        graph
            .budget
            .lease(moves * (96 + 16 * machine.row(0).len() as u64))?;
        let mut trace = Trace::new(
            cursor.seek(machine, self.start).to_vec(),
            Vec::new(),
            self.loop_start,
        );
        for (x, &step) in self.configurations().zip(&self.steps) {
            explorer.expand(x)?;
            let cells = cursor.seek(machine, step.to);
            let made = |processor| {
                let offer = explorer.outcome(step, processor).offer;
                Move {
                    processor,
                    offer,
                    row: cells[machine.row(processor)].to_vec(),
                }
            };
            trace.steps.push(bits(step.movers).map(made).collect());
        }
        Ok(trace)
    }
}

/// Where a step leads in a search whose nodes are configurations with something remembered of the past.
pub enum Next<M> {
    Node(M),
    Goal,
}

/// A shortest path that ends with a step to [`Next::Goal`], and has at least one.
///
/// It starts with the memory `blank` in one of `sources`, which `is_source` tells without their being stored.
pub fn search<M: Copy + Eq + Hash>(
    graph: &Graph<'_>,
    mut sources: impl Iterator<Item = u64>,
    is_source: impl Fn(u64) -> bool,
    blank: M,
    mut expand: impl FnMut(u64, M, &mut Vec<(Step, Next<M>)>) -> Result<(), Halt>,
) -> Result<Option<Path>, Halt> {
    let (mut parents, mut queue) = (
        FxHashMap::<(u64, M), (u64, M, Step)>::default(),
        VecDeque::new(),
    );
    let (mut lease, mut next) = (graph.budget.lease(0)?, Vec::new());
    while let Some((x, memory)) = sources
        .next()
        .map(|x| (x, blank))
        .or_else(|| queue.pop_front())
    {
        graph.budget.go_on()?;
        expand(x, memory, &mut next)?;
        // Steps of few movers are easier to read.
        next.sort_by_key(|(step, _)| step.movers.count_ones());
        for (step, next) in next.drain(..) {
            let Next::Node(remembered) = next else {
                let (mut path, mut node) = (vec![step], (x, memory));
                while let Some(&(x, memory, step)) = parents.get(&node) {
                    path.push(step);
                    node = (x, memory);
                }
                path.reverse();
                return Ok(Some(Path {
                    start: node.0,
                    steps: path,
                    loop_start: None,
                }));
            };
            if !(remembered == blank && is_source(step.to))
                && let Entry::Vacant(entry) = parents.entry((step.to, remembered))
            {
                queue.push_back(*entry.key());
                entry.insert((x, memory, step));
            }
        }
        lease.grow_to(96 * parents.capacity() as u64)?;
    }
    Ok(None)
}

/// A shortest path, perhaps without a step, from a set to a goal that it reaches within a region.
pub fn approach(
    graph: &Graph<'_>,
    sources: &Set,
    region: &Set,
    goal: impl Fn(u64) -> bool,
) -> Result<Path, Halt> {
    if let Some(start) = sources.iter().find(|&x| goal(x)) {
        return Ok(Path::at(start));
    }
    let mut walker = Walk::within(region).walker(graph);
    let path = search(
        graph,
        sources.iter(),
        |x| sources.contains(x),
        (),
        |x, (), next| {
            next.extend(
                walker
                    .expand(x)?
                    .iter()
                    .map(|&step| (step, Next::goal_if(goal(step.to)))),
            );
            Ok(())
        },
    )?;
    Ok(path.expect("the goal is reachable"))
}

impl Next<()> {
    pub fn goal_if(is_goal: bool) -> Self {
        if is_goal { Self::Goal } else { Self::Node(()) }
    }
}
