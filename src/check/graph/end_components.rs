//! The sets in which a fair computation can stay for ever, and a fair loop through one.

use std::ops::ControlFlow;

use super::Halt;
use super::components::{Component, components};
use super::graph::Graph;
use super::path::{Next, Path, search};
use super::set::{Chart, Set};
use super::steps::Processors;
use super::walk::{Walk, Walker};
use crate::base::model::Fairness;

/// Who is enabled and who moves, in a loop or in all the loops of a component.
struct Service {
    always_enabled: Processors,
    ever_enabled: Processors,
    moved: Processors,
}

impl Service {
    const NONE: Self = Self {
        always_enabled: Processors::MAX,
        ever_enabled: 0,
        moved: 0,
    };

    fn meet(&mut self, enabled: Processors) {
        self.always_enabled &= enabled;
        self.ever_enabled |= enabled;
    }

    fn starved(&self, fairness: Fairness) -> Processors {
        match fairness {
            Fairness::None => 0,
            Fairness::Weak => self.always_enabled & !self.moved,
            Fairness::Strong => self.ever_enabled & !self.moved,
        }
    }
}

/// Shows `visit` each largest set within which a fair computation of the walk can pass everywhere for ever.
///
/// A component is none if chance can lead out of it, or if it starves a processor. It may still hold some,
/// so it is searched again without the lotteries and the configurations that are to blame.
pub fn fair_components(
    graph: &Graph<'_>,
    walk: Walk<'_>,
    fairness: Fairness,
    mut visit: impl FnMut(&[u64]) -> ControlFlow<()>,
) -> Result<(), Halt> {
    let mut refined: Option<(Set, Chart<u32>)> = None;
    loop {
        let again = graph.nothing()?;
        let walk = refined.as_ref().map_or(walk, |(region, parts)| Walk {
            region,
            parts: Some(parts),
            ..walk
        });
        let parts = components(graph, walk, |component, walker| {
            if !component.is_cyclic {
                return Ok(ControlFlow::Continue(()));
            }
            let (starved, leaks) = judge(component, walker, walk.surely, fairness)?;
            if starved == 0 && !leaks {
                return Ok(visit(component.members));
            }
            // A processor that is always enabled is so in every part.
            if starved == 0 || fairness == Fairness::Strong {
                for &x in component.members {
                    if walker.explorer.load(x)? & starved == 0 {
                        again.insert(x);
                    }
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        match parts.filter(|_| !again.is_empty()) {
            Some(parts) => refined = Some((again, parts)),
            None => return Ok(()),
        }
    }
}

/// Those whom every loop through all of a component starves, and whether a lottery leads both in and out.
fn judge(
    component: &Component<'_>,
    walker: &mut Walker<'_>,
    surely: bool,
    fairness: Fairness,
) -> Result<(Processors, bool), Halt> {
    let (mut service, mut leaks) = (Service::NONE, false);
    for &x in component.members {
        walker.expand(x)?;
        service.meet(walker.explorer.enabled);
        if surely {
            for lottery in walker
                .lotteries
                .iter()
                .map(|lottery| &walker.steps[lottery.clone()])
            {
                let inside = lottery
                    .iter()
                    .filter(|step| component.contains(step.to))
                    .count();
                service.moved |= if inside == lottery.len() {
                    lottery[0].movers
                } else {
                    0
                };
                leaks |= 0 < inside && inside < lottery.len();
            }
            continue;
        }
        for step in &walker.steps {
            if step.movers & !service.moved != 0 && component.contains(step.to) {
                service.moved |= step.movers;
            }
        }
        if fairness != Fairness::Strong && service.starved(fairness) == 0 {
            break;
        }
    }
    Ok((service.starved(fairness), leaks))
}

/// A short fair loop from `entry`, which passes `wanted`. The walk's region is a fair component.
pub fn tour(
    graph: &Graph<'_>,
    walk: Walk<'_>,
    fairness: Fairness,
    entry: u64,
    wanted: impl Fn(u64) -> bool,
) -> Result<Path, Halt> {
    let (mut walker, mut ahead) = (walk.walker(graph), graph.explorer());
    let (mut path, mut service, mut has_passed) = (Path::at(entry), Service::NONE, wanted(entry));
    service.meet(ahead.load(entry)?);
    loop {
        let (here, starved) = (path.end(), service.starved(fairness));
        let is_due = starved != 0 || !has_passed;
        if !is_due && here == entry && !path.steps.is_empty() {
            return Ok(Path {
                loop_start: Some(0),
                ..path
            });
        }
        let leg = search(
            graph,
            [here].into_iter(),
            |x| x == here,
            (),
            |x, (), next| {
                for &step in walker.expand(x)? {
                    let disabled = if fairness == Fairness::Weak && starved != 0 {
                        !ahead.load(step.to)?
                    } else {
                        0
                    };
                    let serves =
                        (step.movers | disabled) & starved != 0 || !has_passed && wanted(step.to);
                    next.push((step, Next::goal_if(serves || !is_due && step.to == entry)));
                }
                Ok(())
            },
        )?;
        for step in leg
            .expect("a fair component is connected, and starves nobody")
            .steps
        {
            service.meet(ahead.load(step.to)?);
            service.moved |= step.movers;
            has_passed |= wanted(step.to);
            path.steps.push(step);
        }
    }
}
