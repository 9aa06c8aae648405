//! Finds a fair cycle, or shows that there is none.
//!
//! A cycle that meets a duty again and again lies within what follows from meeting it. Cutting a set down
//! to that, for each duty in turn until nothing changes, is the method of Emerson and Lei, run forwards.

use super::Result;
use super::moves::Moves;
use super::paths::Path;
use super::set::Set;
use super::steps::Direction::{Backwards, Forwards};
use super::steps::Steps;
use crate::base::model::{Daemon, Fairness};
use crate::syntax::deeper;

/// Splits for each pair of processors. There are exponentially many cases, but most are soon empty.
const SPLITS: usize = 8;

/// What a cycle must do.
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

/// Where to look for a cycle.
pub struct Search<'a> {
    pub steps: &'a Steps<'a>,
    pub moves: &'a Moves,
    pub daemon: Daemon,
    pub fairness: Fairness,
    pub region: &'a Set,
    /// A path that starts and ends in the region, and stays in this, stays in the region.
    /// It is the simpler set, and so the cheaper one to keep to.
    pub fence: &'a Set,
    pub visiting: Option<&'a Set>,
}

/// A strongly connected set in which some cycle does all duties.
pub struct Component<'a> {
    pub configurations: Set,
    duties: Vec<Duty<'a>>,
}

/// A kind of cycle: the steps that it may take, what it must do, and where it can lie.
#[derive(Clone)]
struct Case<'a, 's> {
    steps: &'s Steps<'s>,
    duties: Vec<Duty<'a>>,
    /// No path leaves it and stays within the fence.
    hull: Set,
    fence: Set,
}

impl<'a> Search<'a> {
    /// Cases are split by `processors`, in this order.
    pub fn component(&self, processors: &[u32]) -> Result<Option<Component<'a>>> {
        let (hull, fence) = (self.region.minus(&self.moves.terminal)?, self.fence.clone());
        let case = Case {
            steps: self.steps,
            duties: self.visiting.map(Duty::Visit).into_iter().collect(),
            hull,
            fence,
        };
        if self.daemon.rule().moves_all() {
            return self.narrowed(case, [Duty::Step])?.source();
        }
        self.split(case, processors, &mut (SPLITS * processors.len().pow(2)))
    }

    /// On a cycle a processor moves, or it stands still. Either says much more than that it is treated fairly.
    /// When `splits` runs out, the cases that are open are settled without more.
    fn split(
        &self,
        case: Case<'a, '_>,
        undecided: &[u32],
        splits: &mut usize,
    ) -> Result<Option<Component<'a>>> {
        let owed = |&p: &u32| match self.fairness {
            Fairness::None => None,
            Fairness::Weak => Some(Duty::Weak(p)),
            Fairness::Strong => Some(Duty::Strong(p)),
        };
        let is_fair = self.fairness != Fairness::None;
        let Some((&p, rest)) = undecided
            .split_first()
            .filter(|_| *splits > 0 && !case.hull.is_empty())
        else {
            // Without fairness, all stand still here.
            return if is_fair {
                self.narrowed(case, undecided.iter().filter_map(owed))?
                    .source()
            } else {
                Ok(None)
            };
        };
        *splits -= usize::from(is_fair);
        let moving = self.narrowed(case.clone(), [Duty::Move(p)])?;
        let found = if is_fair {
            deeper(|| self.split(moving, rest, splits))?
        } else {
            moving.source()?
        };
        if found.is_some() {
            return Ok(found);
        }
        let steps = &case.steps.without(p)?;
        let still = Case { steps, ..case };
        deeper(|| {
            self.split(
                if is_fair {
                    self.narrowed(still, owed(&p))?
                } else {
                    still
                },
                rest,
                splits,
            )
        })
    }

    /// Adds duties, and cuts the hull down until all of it follows from each.
    fn narrowed<'s>(
        &self,
        mut case: Case<'a, 's>,
        more: impl IntoIterator<Item = Duty<'a>>,
    ) -> Result<Case<'a, 's>> {
        let mut turn = case.duties.len();
        case.duties.extend(more);
        let mover = |duty: &Duty<'_>| match *duty {
            Duty::Move(p) | Duty::Weak(p) | Duty::Strong(p) => case.steps.with(p).map(Some),
            Duty::Step | Duty::Visit(_) => Ok(None),
        };
        let movers: Vec<_> = case.duties.iter().map(mover).collect::<Result<_>>()?;
        let mut unchanged = 0;
        while !case.hull.is_empty() && unchanged < movers.len() {
            turn %= movers.len();
            let (duty, hull) = (case.duties[turn], &case.hull);
            let disabled = |p: u32| hull.minus(&self.moves.enabled[p as usize]);
            let stepped = || {
                movers[turn]
                    .as_ref()
                    .unwrap_or(case.steps)
                    .image(hull, Forwards)?
                    .and(hull)
            };
            let done = match duty {
                Duty::Visit(set) => hull.and(set)?,
                Duty::Weak(p) => stepped()?.or(&disabled(p)?)?,
                Duty::Step | Duty::Move(_) | Duty::Strong(_) => stepped()?,
            };
            let mut kept = match duty {
                Duty::Step => done,
                _ if done == *hull => done,
                _ => case
                    .steps
                    .closure(&done, &case.fence, Forwards)?
                    .and(hull)?,
            };
            if let Duty::Strong(p) = duty {
                kept = kept.or(&disabled(p)?)?;
                case.fence = kept.clone();
            }
            unchanged = if kept == *hull { unchanged + 1 } else { 0 };
            // A hull that one duty has finished with is simpler than those on the way to it.
            if unchanged > 0 || !matches!(duty, Duty::Move(_)) {
                turn += 1;
            }
            case.hull = kept;
        }
        Ok(case)
    }

    /// Ends a path, which has come to a component, with a loop that does the duties.
    pub fn go_round(&self, component: &Component<'_>, path: &mut Path) -> Result<()> {
        let (steps, inside) = (self.steps, &component.configurations);
        let (start, home) = (path.steps.len(), path.last.clone());
        for &duty in &component.duties {
            let p = match duty {
                Duty::Step => {
                    path.step(steps, inside)?;
                    continue;
                }
                Duty::Visit(set) => {
                    path.walk(steps, set, inside)?;
                    continue;
                }
                Duty::Move(p) | Duty::Weak(p) | Duty::Strong(p) => p,
            };
            let (enabled, moved) = (
                &self.moves.enabled[p as usize],
                steps.space.encoding.blocks[p as usize].moved,
            );
            let excused = match duty {
                Duty::Weak(_) => inside.minus(enabled)?,
                Duty::Strong(_) if !inside.meets(enabled)? => continue,
                _ => steps.space.none.clone(),
            };
            if path.steps[start..]
                .iter()
                .any(|step| step[moved as usize] || excused.contains(step))
            {
                continue;
            }
            let mover = steps.with(p)?;
            path.walk(
                steps,
                &mover.image(inside, Backwards)?.or(&excused)?,
                inside,
            )?;
            if !path.last.meets(&excused)? {
                path.step(&mover, inside)?;
            }
        }
        path.walk(steps, &home, inside)?;
        path.loop_start = Some(start);
        Ok(())
    }
}

impl<'a> Case<'a, '_> {
    /// A component that nothing else in the hull leads to. All of it follows from every duty, so it does them all.
    fn source(self) -> Result<Option<Component<'a>>> {
        let mut upstream = self.hull;
        while !upstream.is_empty() {
            let one = self.steps.space.one_of(&upstream)?;
            let sources = self.steps.closure(&one, &upstream, Backwards)?;
            upstream = sources.minus(&self.steps.closure(&one, &sources, Forwards)?)?;
            if upstream.is_empty() {
                return Ok(Some(Component {
                    configurations: sources,
                    duties: self.duties,
                }));
            }
        }
        Ok(None)
    }
}
