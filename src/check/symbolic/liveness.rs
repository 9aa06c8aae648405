//! Computations that go on, or end, without doing what they should, and the longest that do.

use super::Result;
use super::cycles::Search;
use super::paths::Path;
use super::prover::{Prover, Scope};
use super::set::Set;
use super::steps::Direction::Forwards;
use super::steps::Steps;
use crate::base::model::{Fairness, Measure};
use crate::check::{Figure, Stop, Worst};

/// Configurations that computations can stay in, and how to keep to them.
struct Region {
    configurations: Set,
    /// A path between two of them that stays in this stays among them.
    fence: Set,
}

impl Prover<'_> {
    /// A whole computation from some starts that never meets a goal.
    pub fn avoiding(&mut self, starts: &Set, goal: &Set) -> Result<Option<Path>> {
        let region = self.short_of(starts, goal)?;
        let path = self.staying(starts, &region, self.question.fairness)?;
        if path.is_none() && *starts == self.space.configurations {
            self.learn(goal)?;
        }
        self.unless_by_chance(path)
    }

    /// A whole computation that does not stay in a set from any point on.
    pub fn unsettled(&mut self, scope: &Scope, set: &Set) -> Result<Option<Path>> {
        let outside = scope.met.minus(set)?;
        if let Some(path) = self.path_into(scope, &outside.and(&self.moves.terminal)?)? {
            return Ok(Some(path));
        }
        // A cycle that leaves a closed set never enters it.
        let is_closed = !self
            .steps
            .image(&self.recurrent.and(&scope.met)?.and(set)?, Forwards)?
            .meets(&outside)?;
        let region = if is_closed {
            Region {
                configurations: outside.clone(),
                ..self.whole(scope)
            }
        } else {
            self.whole(scope)
        };
        let path = self.fair_lasso(scope, self.steps, &region, (!is_closed).then_some(&outside))?;
        if path.is_none() {
            self.learn(&outside.not()?)?;
        }
        Ok(path)
    }

    /// A computation that ends, or that meets a condition only finitely often.
    pub fn giving_up(
        &self,
        scope: &Scope,
        condition: &Set,
        is_of_steps: bool,
    ) -> Result<Option<Path>> {
        if let Some(path) = self.path_into(scope, &scope.met.and(&self.moves.terminal)?)? {
            return Ok(Some(path));
        }
        let others = condition.not()?;
        if is_of_steps {
            return self.fair_lasso(
                scope,
                &self.steps.such_that(&others)?,
                &self.whole(scope),
                None,
            );
        }
        self.fair_lasso(
            scope,
            self.steps,
            &Region {
                configurations: scope.met.and(&others)?,
                fence: others,
            },
            None,
        )
    }

    pub fn endless(&self, scope: &Scope) -> Result<Option<Path>> {
        self.fair_lasso(scope, self.steps, &self.whole(scope), None)
    }

    /// The worst case from some starts to a goal, whatever the fairness.
    pub fn worst(&mut self, measure: Measure, starts: &Set, goal: &Set) -> Result<Worst> {
        if measure == Measure::Rounds
            || measure == Measure::Moves && !self.question.daemon.rule().moves_one()
        {
            return Err(Stop::Beyond(format!(
                "the symbolic engine counts steps, and not {measure}"
            )));
        }
        if let Some(path) = self.staying(starts, &self.short_of(starts, goal)?, Fairness::None)? {
            return Ok(Worst {
                value: Figure::Unbounded,
                witness: Some(self.witness(&path)),
            });
        }
        // Layer k is where a computation can be after k steps without having met the goal.
        let (mut layers, mut layer) = (Vec::new(), starts.minus(goal)?);
        while !layer.is_empty() {
            let next = self.steps.image(&layer, Forwards)?.minus(goal)?;
            layers.push(std::mem::replace(&mut layer, next));
        }
        let end = layers
            .last()
            .map_or(Ok(starts.clone()), |last| self.steps.image(last, Forwards))?;
        let witness = self.witness(&Path::through(self.steps, &layers, &end)?);
        Ok(Worst {
            value: Figure::Count(layers.len() as u64),
            witness: Some(witness),
        })
    }

    /// Every fair cycle has been shown to meet this set, and so lies in what it leads to.
    fn learn(&mut self, set: &Set) -> Result<()> {
        let met = self.recurrent.and(set)?;
        if met != self.recurrent {
            self.recurrent = self.onwards(&met)?;
        }
        Ok(())
    }

    fn whole(&self, scope: &Scope) -> Region {
        Region {
            configurations: scope.met.clone(),
            fence: self.space.any.clone(),
        }
    }

    /// Where computations from some starts can be before they meet a goal.
    fn short_of(&self, starts: &Set, goal: &Set) -> Result<Region> {
        let (goal, outside) = (
            goal.and(&self.space.configurations)?,
            self.space.configurations.minus(goal)?,
        );
        let configurations = self.steps.closure(starts, &outside, Forwards)?;
        let is_for_good = !self.steps.image(&goal, Forwards)?.meets(&configurations)?
            && !self.onwards(&goal)?.meets(&configurations)?;
        Ok(Region {
            configurations,
            fence: if is_for_good {
                self.space.any.clone()
            } else {
                outside
            },
        })
    }

    /// A whole computation that stays in a region, all of which it can reach within it.
    fn staying(&self, starts: &Set, region: &Region, fairness: Fairness) -> Result<Option<Path>> {
        let inside = &region.configurations;
        let path_to = |end: &Set| Path::shortest(self.steps, &starts.and(inside)?, end, inside);
        let stuck = inside.and(&self.moves.terminal)?;
        if stuck.is_empty() {
            self.lasso(self.steps, region, None, fairness, path_to)
        } else {
            path_to(&stuck).map(Some)
        }
    }

    fn fair_lasso(
        &self,
        scope: &Scope,
        steps: &Steps<'_>,
        region: &Region,
        visiting: Option<&Set>,
    ) -> Result<Option<Path>> {
        let path = self.lasso(steps, region, visiting, self.question.fairness, |end| {
            self.path_to(scope, end)
        })?;
        self.unless_by_chance(path)
    }

    /// A computation that ends with a fair loop of some steps within a region.
    fn lasso(
        &self,
        steps: &Steps<'_>,
        region: &Region,
        visiting: Option<&Set>,
        fairness: Fairness,
        path_to: impl FnOnce(&Set) -> Result<Path>,
    ) -> Result<Option<Path>> {
        let (moves, daemon, fence) = (self.moves, self.question.daemon, &region.fence);
        let known = if fairness == self.question.fairness {
            &self.recurrent
        } else {
            &self.space.any
        };
        let region = &region.configurations.and(known)?;
        let search = Search {
            steps,
            moves,
            daemon,
            fairness,
            region,
            fence,
            visiting,
        };
        let mut processors = self.space.encoding.order.clone();
        let network = &self.evaluator.machine.network;
        let distances = network.distances(network.root());
        processors.sort_by_key(|&p| distances[p as usize]);
        let Some(component) = search.component(&processors)? else {
            return Ok(None);
        };
        let mut path = path_to(&component.configurations)?;
        search.go_round(&component, &mut path).map(|()| Some(path))
    }

    /// Where moves draw at random, a loop refutes nothing: it may have probability 0.
    fn unless_by_chance(&self, path: Option<Path>) -> Result<Option<Path>> {
        if path.as_ref().is_some_and(|path| path.loop_start.is_some())
            && self.evaluator.machine.protocol.is_randomized()
        {
            return Err(Stop::Beyond(
                "the symbolic engine does not weigh the chances of a cycle".to_owned(),
            ));
        }
        Ok(path)
    }
}
