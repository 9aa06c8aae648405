//! Which states can reach which, read off the strongly connected components.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

use super::components::components;
use super::passes::Passes;
use super::set::StateSet;
use super::state_graph::{Explorer, Halt, StateGraph};
use super::subgraph::Subgraph;

/// The members of a region from which no path leaves it.
pub fn cannot_leave(graph: &impl StateGraph, region: &StateSet) -> Result<StateSet, Halt> {
    let confined = graph.empty_set()?;
    // A component comes after all those that it reaches, so theirs is known.
    components(Subgraph::induced(graph, region), |component, explorer| {
        let is_way_out = |&next: &u64| !confined.contains(next) && !component.contains(next);
        for &member in component.members {
            graph.budget().go_on()?;
            if explorer.whole.successors(member)?.iter().any(is_way_out) {
                return Ok(Continue(()));
            }
        }
        confined.insert_all(component.members);
        Ok(Continue(()))
    })?;
    Ok(confined)
}

/// Two members of a set, the first of which cannot reach the second, if there are such.
pub fn disconnected_pair(
    graph: &impl StateGraph,
    set: &Arc<StateSet>,
) -> Result<Option<(u64, u64)>, Halt> {
    let reached = graph.reach(set, graph.states())?;
    let mut pair = None;
    // The first component with a member of the set reaches no other component that has one.
    components(Subgraph::induced(graph, &reached), |component, _| {
        let Some(&inside) = component.members.iter().find(|&&state| set.contains(state)) else {
            return Ok(Continue(()));
        };
        let outside = set.iter().find(|&state| !component.contains(state));
        pair = outside.map(|outside| (inside, outside));
        Ok(Break(()))
    })?;
    Ok(pair)
}
