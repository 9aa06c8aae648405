//! Finds a fair cycle, or shows that there is none.
//!
//! A cycle that meets a duty again and again lies within what follows from meeting it. Cutting a set down
//! to that, for each duty in turn until nothing changes, is the method of Emerson and Lei, run forwards.

use super::Result;
use super::moves::Moves;
use super::paths::SymbolicPath;
use super::set::Set;
use super::steps::Direction::{Backwards, Forwards};
use super::steps::StepRelation;
use crate::base::model::{Daemon, Fairness};
use crate::syntax::deeper;

/// Splits for each pair of processors. There are exponentially many cases, but most are soon empty.
const SPLITS: usize = 8;

/// What a cycle must do: an acceptance condition.
#[derive(Clone, Copy)]
enum Duty<'a> {
    Step,
    Visit(&'a Set),
    Move(u32),
    /// The processor moves, or is disabled somewhere.
    Weak(u32),
    /// The processor moves, or is disabled throughout.
    Strong(u32),
}

/// Where to look for a fair cycle.
pub struct CycleSearch<'a> {
    pub steps: &'a StepRelation<'a>,
    pub moves: &'a Moves,
    pub daemon: Daemon,
    pub fairness: Fairness,
    pub region: &'a Set,
    /// A path that starts and ends in the region, and stays in this set, stays in the region.
    /// It is the simpler set, and so the cheaper one to keep to.
    pub fence: &'a Set,
    /// If given, the cycle must pass this set.
    pub visiting: Option<&'a Set>,
}

/// A strongly connected set in which some cycle does all duties.
pub struct FairComponent<'a> {
    pub configurations: Set,
    duties: Vec<Duty<'a>>,
}

/// One case of the search: the steps that a cycle may take, what it must do, and where it can lie.
#[derive(Clone)]
struct CycleCase<'a, 's> {
    steps: &'s StepRelation<'s>,
    duties: Vec<Duty<'a>>,
    /// Every such cycle lies in this set. No path leaves it and stays within the fence.
    hull: Set,
    fence: Set,
}

impl<'a> CycleSearch<'a> {
    /// A component with a fair cycle, if there is one. Cases are split by `processors`, in this order.
    pub fn component(&self, processors: &[u32]) -> Result<Option<FairComponent<'a>>> {
        let case = CycleCase {
            steps: self.steps,
            duties: self.visiting.map(Duty::Visit).into_iter().collect(),
            hull: self.region.minus(&self.moves.terminal)?,
            fence: self.fence.clone(),
        };
        if self.daemon.rule().moves_all() {
            // No enabled processor waits, so every cycle is fair.
            return self.narrowed(case, [Duty::Step])?.source_component();
        }
        if self.fairness == Fairness::None {
            return self.split_without_fairness(case, processors);
        }
        self.split(case, processors, &mut (SPLITS * processors.len().pow(2)))
    }

    /// Finds a component with a cycle where there is no fairness, so that any cycle will do. Looks first for a cycle
    /// on which the first of the `undecided` processors moves, and then among the steps without it.
    fn split_without_fairness(
        &self,
        case: CycleCase<'a, '_>,
        undecided: &[u32],
    ) -> Result<Option<FairComponent<'a>>> {
        let Some((&p, rest)) = undecided.split_first().filter(|_| !case.hull.is_empty()) else {
            return Ok(None);
        };
        let moving = self.narrowed(case.clone(), [Duty::Move(p)])?;
        if let Some(found) = moving.source_component()? {
            return Ok(Some(found));
        }
        let steps = &case.steps.without(p)?;
        deeper(|| self.split_without_fairness(CycleCase { steps, ..case }, rest))
    }

    /// Tries both cases for the next of the `undecided` processors: on a cycle it moves, or it stands still. Either
    /// says much more than that it is treated fairly. When `splits` runs out, fairness is demanded of the rest directly.
    fn split(
        &self,
        case: CycleCase<'a, '_>,
        undecided: &[u32],
        splits: &mut usize,
    ) -> Result<Option<FairComponent<'a>>> {
        if undecided.is_empty() || *splits == 0 || case.hull.is_empty() {
            let duties = undecided.iter().map(|&p| self.fairness_to(p));
            return self.narrowed(case, duties)?.source_component();
        }
        let p = undecided[0];
        let rest = &undecided[1..];
        *splits -= 1;
        let moving = self.narrowed(case.clone(), [Duty::Move(p)])?;
        if let Some(found) = deeper(|| self.split(moving, rest, splits))? {
            return Ok(Some(found));
        }
        let steps = &case.steps.without(p)?;
        let still = self.narrowed(CycleCase { steps, ..case }, [self.fairness_to(p)])?;
        deeper(|| self.split(still, rest, splits))
    }

    /// What weak or strong fairness owes a processor.
    fn fairness_to(&self, p: u32) -> Duty<'a> {
        if self.fairness == Fairness::Strong {
            Duty::Strong(p)
        } else {
            Duty::Weak(p)
        }
    }

    /// Adds duties to a case, and cuts its hull down until all of it follows from each duty.
    fn narrowed<'s>(
        &self,
        mut case: CycleCase<'a, 's>,
        more: impl IntoIterator<Item = Duty<'a>>,
    ) -> Result<CycleCase<'a, 's>> {
        // The new duties go first, since the hull already follows from the old ones.
        let mut turn = case.duties.len();
        case.duties.extend(more);
        let steps_of_mover = |duty: &Duty<'_>| match *duty {
            Duty::Move(p) | Duty::Weak(p) | Duty::Strong(p) => case.steps.with(p).map(Some),
            Duty::Step | Duty::Visit(_) => Ok(None),
        };
        let movers = case.duties.iter().map(steps_of_mover);
        let movers = movers.collect::<Result<Vec<_>>>()?;
        let mut unchanged = 0;
        while !case.hull.is_empty() && unchanged < movers.len() {
            turn %= movers.len();
            let duty = case.duties[turn];
            let kept = self.after_duty(&case, duty, movers[turn].as_ref().unwrap_or(case.steps))?;
            if let Duty::Strong(_) = duty {
                // This cut can remove configurations that the hull leads to, so the old fence no longer holds.
                case.fence = kept.clone();
            }
            unchanged = if kept == case.hull { unchanged + 1 } else { 0 };
            // A hull that one duty has finished with is simpler than those on the way to it.
            if unchanged > 0 || !matches!(duty, Duty::Move(_)) {
                turn += 1;
            }
            case.hull = kept;
        }
        Ok(case)
    }

    /// The part of a hull that follows from doing a duty within it. `dutiful` are the steps that do the duty.
    fn after_duty(
        &self,
        case: &CycleCase<'_, '_>,
        duty: Duty<'_>,
        dutiful: &StepRelation<'_>,
    ) -> Result<Set> {
        let hull = &case.hull;
        let disabled = |p: u32| hull.minus(&self.moves.enabled[p as usize]);
        let stepped = || dutiful.image(hull, Forwards)?.and(hull);
        let just_done = match duty {
            Duty::Step => return stepped(),
            Duty::Visit(set) => hull.and(set)?,
            Duty::Weak(p) => stepped()?.or(&disabled(p)?)?,
            Duty::Move(_) | Duty::Strong(_) => stepped()?,
        };
        let following = if just_done == *hull {
            just_done
        } else {
            let onwards = case.steps.closure(&just_done, &case.fence, Forwards)?;
            onwards.and(hull)?
        };
        match duty {
            Duty::Strong(p) => following.or(&disabled(p)?),
            _ => Ok(following),
        }
    }

    /// Ends a path, which has come to a component, with a loop that does the component's duties.
    pub fn go_round(&self, component: &FairComponent<'_>, path: &mut SymbolicPath) -> Result<()> {
        let inside = &component.configurations;
        let nowhere = &self.steps.space.none;
        let loop_start = path.steps.len();
        let home = path.last.clone();
        for &duty in &component.duties {
            match duty {
                Duty::Step => path.step(self.steps, inside)?,
                Duty::Visit(set) => path.walk(self.steps, set, inside)?,
                Duty::Weak(p) => {
                    let disabled = inside.minus(&self.moves.enabled[p as usize])?;
                    self.serve(p, &disabled, inside, path, loop_start)?;
                }
                Duty::Strong(p) if !inside.meets(&self.moves.enabled[p as usize])? => {}
                Duty::Move(p) | Duty::Strong(p) => {
                    self.serve(p, nowhere, inside, path, loop_start)?;
                }
            }
        }
        path.walk(self.steps, &home, inside)?;
        path.loop_start = Some(loop_start);
        Ok(())
    }

    /// Extends a path `inside` a component until a processor has moved, or an `excused` configuration has been met,
    /// since step `loop_start`.
    fn serve(
        &self,
        p: u32,
        excused: &Set,
        inside: &Set,
        path: &mut SymbolicPath,
        loop_start: usize,
    ) -> Result<()> {
        let moved = self.steps.space.encoding.blocks[p as usize].moved;
        let serves = |step: &Vec<bool>| step[moved as usize] || excused.contains(step);
        if path.steps[loop_start..].iter().any(serves) {
            return Ok(());
        }
        let moving = self.steps.with(p)?;
        let chances = moving.image(inside, Backwards)?.or(excused)?;
        path.walk(self.steps, &chances, inside)?;
        if !path.last.meets(excused)? {
            path.step(&moving, inside)?;
        }
        Ok(())
    }
}

impl<'a> CycleCase<'a, '_> {
    /// A component that nothing else in the hull leads to. All of it follows from every duty, so it does them all.
    fn source_component(self) -> Result<Option<FairComponent<'a>>> {
        let mut upstream = self.hull;
        while !upstream.is_empty() {
            let pivot = self.steps.space.one_of(&upstream)?;
            let ancestors = self.steps.closure(&pivot, &upstream, Backwards)?;
            upstream = ancestors.minus(&self.steps.closure(&pivot, &ancestors, Forwards)?)?;
            if upstream.is_empty() {
                return Ok(Some(FairComponent {
                    configurations: ancestors,
                    duties: self.duties,
                }));
            }
        }
        Ok(None)
    }
}
