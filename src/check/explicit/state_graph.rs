//! The dense graph as the graph algorithms see it.

use std::ops::Range;
use std::sync::Arc;

use super::graph::DenseGraph;
use super::predicate::{Predicate, Reader};
use super::shifts::Shifts;
use super::steps::DenseExplorer;
use crate::check::budget::Budget;
use crate::check::graph::set::StateSet;
use crate::check::graph::state_graph::{
    Explorer, Halt, Processors, StateGraph, Step, StepReader, SuccessorTable,
};

impl StateGraph for DenseGraph<'_> {
    type Explorer<'g>
        = DenseExplorer<'g>
    where
        Self: 'g;
    type StepCondition = Predicate;
    type StepReader<'g>
        = Reader<'g>
    where
        Self: 'g;

    fn states(&self) -> &Arc<StateSet> {
        &self.all
    }

    fn processors(&self) -> u32 {
        self.machine.size()
    }

    fn is_randomized(&self) -> bool {
        self.is_randomized
    }

    #[inline]
    fn budget(&self) -> &Budget {
        self.budget
    }

    fn explorer(&self) -> DenseExplorer<'_> {
        DenseExplorer::new(self)
    }

    fn step_reader<'g>(&'g self, condition: &'g Predicate) -> Reader<'g> {
        condition.reader(self)
    }

    fn successor_table(&self) -> Option<impl SuccessorTable> {
        if self.daemon.rule().moves_one() {
            Shifts::new(&self.space, &self.menus)
        } else {
            None
        }
    }
}

impl Explorer for DenseExplorer<'_> {
    #[inline(always)]
    fn load(&mut self, state: u64) -> Result<Processors, Halt> {
        DenseExplorer::load(self, state)
    }

    #[inline(always)]
    fn expand(&mut self, state: u64) -> Result<&[Step], Halt> {
        DenseExplorer::expand(self, state)
    }

    #[inline(always)]
    fn successors(&mut self, state: u64) -> Result<&[u64], Halt> {
        DenseExplorer::successors(self, state)
    }

    #[inline(always)]
    fn is_terminal(&mut self, state: u64) -> Result<bool, Halt> {
        DenseExplorer::is_terminal(self, state)
    }

    #[inline]
    fn enabled(&self) -> Processors {
        self.enabled
    }

    #[inline]
    fn steps(&self) -> &[Step] {
        &self.steps
    }

    #[inline]
    fn distributions(&self) -> impl Iterator<Item = Range<usize>> {
        self.lotteries()
    }

    #[inline]
    fn probability(&self, index: usize) -> f64 {
        self.chances.get(index).copied().unwrap_or(1.0)
    }
}

impl StepReader<DenseExplorer<'_>> for Reader<'_> {
    #[inline(always)]
    fn holds_on(&mut self, explorer: &DenseExplorer<'_>, step: Step) -> Result<bool, Halt> {
        Reader::holds_on(self, explorer, step)
    }
}

impl SuccessorTable for Shifts {
    #[inline(always)]
    fn successors(&self, state: u64, within: &StateSet, room: &mut [u64]) -> Option<usize> {
        Shifts::successors(self, state, within, room)
    }
}
