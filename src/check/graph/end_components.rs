//! The sets in which a fair path can stay for ever, and a fair loop through one.
//!
//! Where chance takes part they are the maximal end components of a Markov decision process (de Alfaro). Strong
//! fairness is a Streett condition, and is decided by the same refinement of components (Emerson and Lei).

use std::ops::ControlFlow;

use super::components::{Component, components};
use super::passes::Passes;
use super::path::{Next, Path, breadth_first_from};
use super::set::{StateMap, StateSet};
use super::state_graph::{Explorer, Halt, Processors, StateGraph};
use super::subgraph::{Subgraph, SubgraphExplorer};
use crate::base::model::Fairness;

/// Who is enabled and who moves, in a loop or in all the loops of a component.
struct Activity {
    always_enabled: Processors,
    ever_enabled: Processors,
    moved: Processors,
}

impl Activity {
    const NONE: Self = Self {
        always_enabled: Processors::MAX,
        ever_enabled: 0,
        moved: 0,
    };

    /// Adds a state in which these processors are enabled.
    fn visit(&mut self, enabled: Processors) {
        self.always_enabled &= enabled;
        self.ever_enabled |= enabled;
    }

    /// The processors that the fairness obliges to move, and that do not.
    fn starved(&self, fairness: Fairness) -> Processors {
        match fairness {
            Fairness::None => 0,
            Fairness::Weak => self.always_enabled & !self.moved,
            Fairness::Strong => self.ever_enabled & !self.moved,
        }
    }
}

/// What keeps a strongly connected component from being a fair end component.
struct Defects {
    /// The processors that a loop through all of it starves.
    starved: Processors,
    /// Whether a distribution leads both into it and out of it.
    leaks: bool,
}

/// The states to search again, with the components that they lay in.
struct Refinement {
    region: StateSet,
    parts: StateMap<u32>,
}

/// Shows `visit` each largest set within which a fair path of the subgraph can pass everywhere for ever.
///
/// A component is no such set if chance can lead out of it, or if it starves a processor. It may still hold some,
/// so it is searched again without the distributions and the states that are to blame.
pub fn fair_end_components<G: StateGraph>(
    subgraph: Subgraph<'_, G>,
    fairness: Fairness,
    mut visit: impl FnMut(&[u64]) -> ControlFlow<()>,
) -> Result<(), Halt> {
    let mut refinement: Option<Refinement> = None;
    loop {
        let again = subgraph.graph.empty_set()?;
        let searched = match &refinement {
            Some(Refinement { region, parts }) => Subgraph {
                region,
                parts: Some(parts),
                ..subgraph
            },
            None => subgraph,
        };
        let parts = components(searched, |component, explorer| {
            if !component.is_cyclic {
                return Ok(ControlFlow::Continue(()));
            }
            let Defects { starved, leaks } = if subgraph.surely {
                defects_under_chance(component, explorer, fairness)?
            } else {
                defects(component, explorer, fairness)?
            };
            if starved == 0 && !leaks {
                return Ok(visit(component.members));
            }
            // Under weak fairness a starved processor is always enabled, and so starves in every part too.
            if starved == 0 || fairness == Fairness::Strong {
                for &member in component.members {
                    if explorer.whole.load(member)? & starved == 0 {
                        again.insert(member);
                    }
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        match parts {
            Some(parts) if !again.is_empty() => {
                refinement = Some(Refinement {
                    region: again,
                    parts,
                });
            }
            _ => return Ok(()),
        }
    }
}

/// The defects of a component in which the daemon picks every step.
fn defects<G: StateGraph>(
    component: &Component<'_>,
    explorer: &mut SubgraphExplorer<'_, G>,
    fairness: Fairness,
) -> Result<Defects, Halt> {
    let mut activity = Activity::NONE;
    for &member in component.members {
        explorer.expand(member)?;
        activity.visit(explorer.whole.enabled());
        for step in &explorer.steps {
            if step.movers & !activity.moved != 0 && component.contains(step.to) {
                activity.moved |= step.movers;
            }
        }
        // Only under strong fairness can a further state add a starved processor.
        if fairness != Fairness::Strong && activity.starved(fairness) == 0 {
            break;
        }
    }
    Ok(Defects {
        starved: activity.starved(fairness),
        leaks: false,
    })
}

/// The defects of a component in which the daemon picks distributions. Only one that stays inside serves its movers.
fn defects_under_chance<G: StateGraph>(
    component: &Component<'_>,
    explorer: &mut SubgraphExplorer<'_, G>,
    fairness: Fairness,
) -> Result<Defects, Halt> {
    let mut activity = Activity::NONE;
    let mut leaks = false;
    for &member in component.members {
        explorer.expand(member)?;
        activity.visit(explorer.whole.enabled());
        for range in &explorer.distributions {
            let steps = &explorer.steps[range.clone()];
            let inside = steps.iter().filter(|step| component.contains(step.to));
            match inside.count() {
                0 => {}
                count if count == steps.len() => activity.moved |= steps[0].movers,
                _ => leaks = true,
            }
        }
    }
    Ok(Defects {
        starved: activity.starved(fairness),
        leaks,
    })
}

/// A short fair loop from `entry` that passes a wanted state. The subgraph's region is a fair end component.
///
/// The loop is built greedily: each leg is a shortest path to something that is still owed, and the last leads home.
pub fn fair_loop<G: StateGraph>(
    subgraph: Subgraph<'_, G>,
    fairness: Fairness,
    entry: u64,
    is_wanted: impl Fn(u64) -> bool,
) -> Result<Path, Halt> {
    let mut explorer = subgraph.explorer();
    let mut ahead = subgraph.graph.explorer();
    let mut path = Path::at(entry);
    let mut has_passed = is_wanted(entry);
    let mut activity = Activity::NONE;
    activity.visit(ahead.load(entry)?);
    loop {
        let starved = activity.starved(fairness);
        let owes_nothing = starved == 0 && has_passed;
        if owes_nothing && path.end() == entry && !path.steps.is_empty() {
            path.loop_start = Some(0);
            return Ok(path);
        }
        let leg = breadth_first_from(subgraph.graph, path.end(), (), |state, (), edges| {
            for &step in explorer.expand(state)? {
                let mut served = step.movers;
                if fairness == Fairness::Weak && starved != 0 {
                    // Weak fairness owes nothing to a processor that is disabled once in the loop.
                    served |= !ahead.load(step.to)?;
                }
                let is_goal = served & starved != 0
                    || !has_passed && is_wanted(step.to)
                    || owes_nothing && step.to == entry;
                edges.push((step, Next::goal_if(is_goal)));
            }
            Ok(())
        })?;
        let leg = leg.expect("a fair end component is connected, and starves nobody");
        for step in leg.steps {
            activity.visit(ahead.load(step.to)?);
            activity.moved |= step.movers;
            has_passed |= is_wanted(step.to);
            path.steps.push(step);
        }
    }
}
