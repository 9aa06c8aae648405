//! A part of the graph: the steps that stay within a region and avoid a predicate.

use std::ops::Range;

use super::Halt;
use super::graph::Graph;
use super::predicate::{Predicate, Reader};
use super::set::{Chart, Set};
use super::steps::{Explorer, Step};

#[derive(Clone, Copy)]
pub struct Walk<'a> {
    pub region: &'a Set,
    pub avoided: Option<&'a Predicate>,
    /// Whether a step counts only if the daemon can make sure of the walk: all of its lottery must count.
    pub surely: bool,
    /// If given, a step counts only between configurations with the same number.
    pub parts: Option<&'a Chart<u32>>,
}

pub struct Walker<'a> {
    walk: Walk<'a>,
    reader: Option<Reader<'a>>,
    pub explorer: Explorer<'a>,
    pub steps: Vec<Step>,
    /// The lotteries among `steps`, if the walk is to be sure.
    pub lotteries: Vec<Range<usize>>,
}

impl<'a> Walk<'a> {
    pub fn within(region: &'a Set) -> Self {
        Self {
            region,
            avoided: None,
            surely: false,
            parts: None,
        }
    }

    pub fn walker(self, graph: &'a Graph<'a>) -> Walker<'a> {
        let reader = self.avoided.map(|avoided| avoided.reader(graph));
        Walker {
            walk: self,
            reader,
            explorer: graph.explorer(),
            steps: Vec::new(),
            lotteries: Vec::new(),
        }
    }

    /// Whether where a step leads is all that matters.
    pub fn is_plain(&self) -> bool {
        self.avoided.is_none() && !self.surely
    }

    #[inline]
    pub fn allows(&self, x: u64, y: u64) -> bool {
        self.region.contains(y) && self.parts.is_none_or(|parts| parts[x] == parts[y])
    }
}

impl Walker<'_> {
    /// Goes to a configuration, and lists the steps that count.
    pub fn expand(&mut self, x: u64) -> Result<&[Step], Halt> {
        let Self {
            walk,
            reader,
            explorer,
            steps,
            lotteries,
        } = self;
        explorer.expand(x)?;
        steps.clear();
        lotteries.clear();
        let mut counts = |step: Step| -> Result<bool, Halt> {
            Ok(walk.allows(x, step.to)
                && !reader
                    .as_mut()
                    .map_or(Ok(false), |r| r.holds_on(explorer, step))?)
        };
        if !walk.surely {
            for &step in &explorer.steps {
                steps.extend(counts(step)?.then_some(step));
            }
            return Ok(steps);
        }
        'lotteries: for lottery in explorer.lotteries() {
            let lottery = &explorer.steps[lottery];
            for &step in lottery {
                if !counts(step)? {
                    continue 'lotteries;
                }
            }
            lotteries.push(steps.len()..steps.len() + lottery.len());
            steps.extend(lottery);
        }
        Ok(steps)
    }

    /// Shows `visit` where the steps that count lead.
    #[inline]
    pub fn successors(&mut self, x: u64, mut visit: impl FnMut(u64)) -> Result<(), Halt> {
        let walk = self.walk;
        match walk.is_plain() {
            true => self
                .explorer
                .successors(x)?
                .iter()
                .filter(|&&y| walk.allows(x, y))
                .for_each(|&y| visit(y)),
            false => self.expand(x)?.iter().for_each(|step| visit(step.to)),
        }
        Ok(())
    }
}
