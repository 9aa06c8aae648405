//! Evaluates conditions on sets of configurations, and remembers what several claims may ask for.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::graph::DenseGraph;
use super::planner::{ExprShape, PredicateCache, shape};
use super::predicate::{Plan, Predicate};
use crate::check::graph::passes::Passes;
use crate::check::graph::set::StateSet;
use crate::check::graph::state_graph::Halt;
use crate::check::solver::Computations;
use crate::ir::Expr;
use crate::system::{Binding, Vm};

pub struct ConditionCache<'a> {
    graph: &'a DenseGraph<'a>,
    /// The VM that holds the values of the bindings.
    pub vm: &'a mut Vm,
    predicates: PredicateCache,
    /// For a condition without free names, all the configurations that satisfy it.
    satisfying: FxHashMap<ExprShape, Arc<StateSet>>,
    /// For a condition without free names, all the configurations that those lead to.
    reached: FxHashMap<ExprShape, Arc<StateSet>>,
}

impl<'a> ConditionCache<'a> {
    /// If expressions may be `evaluated_again`, the values of costly ones are remembered too.
    pub fn new(graph: &'a DenseGraph<'a>, vm: &'a mut Vm, evaluated_again: bool) -> Self {
        let mut predicates = PredicateCache::default();
        predicates.remembers = evaluated_again;
        predicates.reachable = vec![None; vm.protocol.reachables.len()];
        Self {
            graph,
            vm,
            predicates,
            satisfying: FxHashMap::default(),
            reached: FxHashMap::default(),
        }
    }

    /// The sets that the protocol's `reachable`s name, as far as they have been needed.
    pub fn reachable(&self) -> &[Option<Arc<StateSet>>] {
        &self.predicates.reachable
    }

    /// Prepares a condition for evaluation on the configurations of a set, or on their steps.
    pub fn plan(
        &mut self,
        condition: &Expr,
        binding: &Binding,
        among: &StateSet,
    ) -> Result<Predicate, Halt> {
        self.find_reachable_sets(condition)?;
        self.predicates
            .plan(self.graph, self.vm, condition, binding, among.count())
    }

    /// Computes the sets that the `reachable`s of a condition name, unless they are known.
    fn find_reachable_sets(&mut self, condition: &Expr) -> Result<(), Halt> {
        for set in condition.reachable_sets() {
            if self.predicates.reachable[set.index()].is_none() {
                let from = &self.graph.vm.protocol.reachables[set];
                let computations = self.starting_in(from, &Binding::new())?;
                self.predicates.reachable[set.index()] = Some(computations.reached);
            }
        }
        Ok(())
    }

    /// The members of a set in which a condition holds.
    pub fn satisfying(
        &mut self,
        condition: &Expr,
        binding: &Binding,
        among: &Arc<StateSet>,
    ) -> Result<Arc<StateSet>, Halt> {
        let graph = self.graph;
        let key = cache_key(condition);
        let is_everywhere = Arc::ptr_eq(among, &graph.all);
        let restricted = |set: &Arc<StateSet>| {
            if is_everywhere {
                Ok(set.clone())
            } else {
                Ok(Arc::new(set.and(among, graph.budget)?))
            }
        };
        if let Some(known) = key.as_ref().and_then(|key| self.satisfying.get(key)) {
            return restricted(known);
        }
        let predicate = self.plan(condition, binding, among)?;
        let set = match &predicate.plan {
            Plan::Within(set) => restricted(set)?,
            Plan::Constant(word) if word.as_truth() == Some(true) => among.clone(),
            _ => Arc::new(predicate.select(graph, among)?),
        };
        if is_everywhere && let Some(key) = key {
            self.satisfying.insert(key, set.clone());
        }
        Ok(set)
    }

    /// The computations that start where a condition holds.
    pub fn starting_in(
        &mut self,
        from: &Expr,
        binding: &Binding,
    ) -> Result<Computations<Arc<StateSet>>, Halt> {
        let graph = self.graph;
        let key = cache_key(from);
        let starts = self.satisfying(from, binding, &graph.all)?;
        if let Some(known) = key.as_ref().and_then(|key| self.reached.get(key)) {
            return Ok(Computations::new(starts, known.clone()));
        }
        let reached = graph.reach(&starts, &graph.all)?;
        if let Some(key) = key {
            self.reached.insert(key, reached.clone());
        }
        Ok(Computations::new(starts, reached))
    }
}

/// The key under which a condition is cached, which all conditions that are written alike share. A condition with a
/// free name has none, and is not cached.
fn cache_key(condition: &Expr) -> Option<ExprShape> {
    condition.is_closed().then(|| shape(condition, &[]))
}
