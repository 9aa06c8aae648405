//! Evaluates the predicates of a claim on all that its computations meet. This is where faults show.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Halt;
use super::graph::Graph;
use super::planner::{Shape, Shelf, shape};
use super::predicate::{Plan, Predicate};
use super::set::Set;
use super::steps::Step;
use crate::syntax::ast::Form;
use crate::system::{Binding, Ratio, Vm};
use crate::typing::{Claim, Marks, Op, Term, Uses};

pub struct Terms<'a> {
    graph: &'a Graph<'a>,
    /// It holds the values of the bindings.
    pub machine: Vm,
    pub shelf: Shelf,
    /// For terms without free names: where they hold, and what computations meet from there.
    truths: FxHashMap<Shape, Arc<Set>>,
    closures: FxHashMap<Shape, Arc<Set>>,
}

/// One instance of a claim, in which nothing faults.
pub struct Evaluated {
    pub starts: Arc<Set>,
    pub met: Arc<Set>,
    /// The form's predicates in the order of the text. Those on steps are in `steps`.
    pub states: Vec<Arc<Set>>,
    pub steps: Vec<Predicate>,
    pub bound: Option<Ratio>,
    /// Where [`Claim::at_terminal`] holds.
    pub at_terminal: Option<Arc<Set>>,
    /// For `between`: the starts that lie within a stretch, and the marks of steps.
    pub stretch: Option<(Arc<Set>, Marks<Predicate>)>,
}

impl<'a> Terms<'a> {
    pub fn new(graph: &'a Graph<'a>, machine: Vm, remembers: bool) -> Self {
        let mut shelf = Shelf::default();
        (shelf.remembers, shelf.reachable) =
            (remembers, vec![None; machine.protocol.reachables.len()]);
        Self {
            graph,
            machine,
            shelf,
            truths: FxHashMap::default(),
            closures: FxHashMap::default(),
        }
    }

    pub fn plan(&mut self, term: &Term, binding: &Binding, among: &Set) -> Result<Predicate, Halt> {
        let mut named = Vec::new();
        term.walk(&mut |term| {
            named.extend(if let Op::Reachable(set) = term.op {
                Some(set as usize)
            } else {
                None
            })
        });
        for set in named {
            if self.shelf.reachable[set].is_none() {
                let from = &self.graph.machine.protocol.reachables[set];
                self.shelf.reachable[set] = Some(self.from(from, &Binding::new())?.1);
            }
        }
        self.shelf
            .plan(self.graph, &self.machine, term, binding, among.count())
    }

    /// The members of a set in which a term holds.
    pub fn truth(
        &mut self,
        term: &Term,
        binding: &Binding,
        among: &Arc<Set>,
    ) -> Result<Arc<Set>, Halt> {
        let (graph, shape) = (self.graph, term.is_closed().then(|| shape(term, &[])));
        let is_all = Arc::ptr_eq(among, &graph.all);
        let within = |set: &Arc<Set>| {
            Ok(if is_all {
                set.clone()
            } else {
                Arc::new(set.and(among, graph.budget)?)
            })
        };
        if let Some(known) = shape.as_ref().and_then(|shape| self.truths.get(shape)) {
            return within(known);
        }
        let predicate = self.plan(term, binding, among)?;
        let truth = match &predicate.plan {
            Plan::Within(set) => within(set)?,
            Plan::Constant(word) if word.as_truth() == Some(true) => among.clone(),
            _ => Arc::new(predicate.select(graph, among)?),
        };
        self.truths
            .extend(shape.filter(|_| is_all).map(|shape| (shape, truth.clone())));
        Ok(truth)
    }

    /// Where a term holds, and what computations meet from there.
    fn from(&mut self, term: &Term, binding: &Binding) -> Result<(Arc<Set>, Arc<Set>), Halt> {
        let (graph, shape) = (self.graph, term.is_closed().then(|| shape(term, &[])));
        let starts = self.truth(term, binding, &graph.all)?;
        let known = shape
            .as_ref()
            .and_then(|shape| self.closures.get(shape))
            .cloned();
        let met = known.map_or_else(|| graph.reach(&starts, &graph.all), Ok)?;
        self.closures
            .extend(shape.map(|shape| (shape, met.clone())));
        Ok((starts, met))
    }

    pub fn evaluate(&mut self, claim: &Claim, binding: &Binding) -> Result<Evaluated, Halt> {
        let graph = self.graph;
        let (starts, met) = match &claim.from {
            Some(from) => self.from(from, binding)?,
            None => (graph.all.clone(), graph.all.clone()),
        };
        let mut evaluated = Evaluated {
            starts,
            met,
            states: Vec::new(),
            steps: Vec::new(),
            bound: None,
            at_terminal: None,
            stretch: None,
        };
        if let Form::Attractor { target, basin } = &claim.form {
            let basin = self.truth(basin, binding, &evaluated.met)?;
            let reached = graph.reach(&basin, &graph.all)?;
            evaluated.states = vec![self.truth(target, binding, &reached)?, basin, reached];
            return Ok(evaluated);
        }
        for term in claim.form.predicates() {
            if !term.uses.any(Uses::STEP) {
                evaluated
                    .states
                    .push(self.truth(term, binding, &evaluated.met)?);
            } else {
                let predicate = self.plan(term, binding, &evaluated.met)?;
                if !predicate.plan.is_sure() {
                    find_step(graph, &evaluated.met, &predicate, |_| false)?;
                }
                evaluated.steps.push(predicate);
            }
        }
        if let Some(term) = &claim.at_terminal {
            evaluated.at_terminal = Some(self.truth(term, binding, &evaluated.met)?);
        }
        if let Some(stretch) = &claim.stretch {
            let opening_starts = self.truth(&stretch.opens_at_start, binding, &evaluated.starts)?;
            let marks = stretch
                .marks
                .try_map(|term| self.plan(term, binding, &evaluated.met))?;
            evaluated.stretch = Some((opening_starts, marks));
        }
        if let Form::Between { bound, .. }
        | Form::Worst { bound, .. }
        | Form::Expected { bound, .. } = &claim.form
        {
            evaluated.bound = Some(
                self.machine
                    .bound(bound, binding)
                    .map_err(|fault| Halt::at(0, None, fault))?,
            );
        }
        Ok(evaluated)
    }
}

/// The first configuration of a set with a step on which the truth of a predicate is `wanted`.
pub fn find_step(
    graph: &Graph<'_>,
    among: &Set,
    predicate: &Predicate,
    wanted: impl Fn(bool) -> bool + Sync,
) -> Result<Option<(u64, Step)>, Halt> {
    graph.scan(
        among,
        || (graph.explorer(), predicate.reader(graph)),
        |(explorer, reader), x| {
            explorer.expand(x)?;
            for &step in &explorer.steps {
                if wanted(reader.holds_on(explorer, step)?) {
                    return Ok(Some((x, step)));
                }
            }
            Ok(None)
        },
    )
}
