//! Decides one instance of a claim, by the search that its form needs.

use std::sync::Arc;

use super::between::{Between, Stretches};
use super::expectation::expectation;
use super::liveness::{Trap, apart, confined};
use super::longest::longest;
use super::path::{Next, Path, approach, search};
use super::rounds::most_rounds;
use super::set::Set;
use super::steps::{Explorer, Step};
use super::terms::{Evaluated, find_step};
use super::{Checker, Halt};
use crate::base::model::{Fairness, Measure};
use crate::check::{Decision, Figure, Measured, Stop, Verdict, Witness, Worst};
use crate::syntax::ast::Form;
use crate::system::Binding;
use crate::typing::Claim;

impl Checker<'_> {
    pub fn decide(
        &mut self,
        claim: &Claim,
        binding: &Binding,
        instance: &Evaluated,
    ) -> Result<Decision, Halt> {
        let (graph, budget) = (self.graph, self.graph.budget);
        let Evaluated {
            starts,
            met,
            states,
            steps,
            bound,
            at_terminal,
            stretch,
        } = instance;
        if starts.is_empty() {
            return Ok(Decision::VACUOUS);
        }
        let outside = |set: &Set| met.without(set, budget).map(Arc::new);
        let go_to = |x| approach(graph, starts, met, |y| y == x);
        let any = Trap::within(starts, met, self.fairness, graph.is_randomized);
        let (mut vacuously, mut tightest, mut unreached) = (false, None, None);
        let path = match &claim.form {
            Form::Always(_) if steps.is_empty() => {
                let occurs = claim
                    .premise
                    .as_ref()
                    .map(|premise| self.terms.truth(premise, binding, met));
                vacuously = occurs.transpose()?.is_some_and(|occurs| occurs.is_empty());
                let is_wrong = |x| !states[0].contains(x);
                (!met.is_within(&states[0]))
                    .then(|| approach(graph, starts, met, is_wrong))
                    .transpose()?
            }
            Form::Always(_) => {
                if let Some(premise) = &claim.premise {
                    let premise = self.terms.plan(premise, binding, met)?;
                    vacuously = find_step(graph, met, &premise, |occurs| occurs)?.is_none();
                }
                let mut reader = steps[0].reader(graph);
                let wrong = find_step(graph, met, &steps[0], |holds| !holds)?;
                let is_wrong =
                    |explorer: &Explorer<'_>, step| Ok(!reader.holds_on(explorer, step)?);
                match (wrong, at_terminal) {
                    (Some((x, _)), _) => Some(self.wrong_step(starts, x, is_wrong)?),
                    (None, Some(right)) if !met.is_within(right) => {
                        Some(approach(graph, starts, met, |x| !right.contains(x))?)
                    }
                    _ => None,
                }
            }
            Form::Closed(_) => {
                let inside = &states[0];
                vacuously = inside.is_empty();
                let leaves = |explorer: &mut Explorer<'_>, x| {
                    Ok(explorer
                        .successors(x)?
                        .iter()
                        .any(|&y| !inside.contains(y))
                        .then_some(x))
                };
                let is_wrong = |explorer: &Explorer<'_>, step: Step| {
                    Ok(inside.contains(explorer.at) && !inside.contains(step.to))
                };
                let wrong = graph.scan(inside, || graph.explorer(), leaves)?;
                wrong
                    .map(|x| self.wrong_step(starts, x, is_wrong))
                    .transpose()?
            }
            Form::Eventually(_) => self.avoiding(starts, &states[0])?,
            Form::LeadsTo(..) => {
                vacuously = states[0].is_empty();
                let rest = self.avoiding(&states[0], &states[1])?;
                rest.map(|rest| go_to(rest.start).map(|prefix| prefix.then(rest)))
                    .transpose()?
            }
            Form::EventuallyAlways(_) => self.not_settling(any, &*outside(&states[0])?)?,
            Form::Attractor { .. } => {
                let [target, basin, reached] = &states[..] else {
                    unreachable!("it has three sets")
                };
                vacuously = basin.is_empty();
                let any = Trap::within(basin, reached, any.fairness, any.surely);
                let rest = self.not_settling(any, &reached.without(target, budget)?)?;
                rest.map(|rest| go_to(rest.start).map(|prefix| prefix.then(rest)))
                    .transpose()?
            }
            Form::InfinitelyOften(_) if steps.is_empty() => self.liveness.find(Trap {
                stays: &*outside(&states[0])?,
                ..any
            })?,
            Form::InfinitelyOften(_) => self.liveness.find(Trap {
                avoided: Some(&steps[0]),
                ..any
            })?,
            Form::Silent => self.liveness.find(Trap { ends: None, ..any })?,
            Form::Possibly(_) => {
                let region = outside(&states[0])?;
                let lost = if self.liveness.drains(&region)? {
                    None
                } else {
                    Some(confined(graph, &region)?)
                };
                let lost = lost.filter(|lost| !lost.is_empty());
                lost.map(|lost| approach(graph, starts, met, |x| lost.contains(x)))
                    .transpose()?
            }
            Form::Connected(_) => {
                vacuously = states[0].is_empty();
                let apart = apart(graph, &states[0])?;
                unreached = apart
                    .map(|(_, other)| graph.space.cursor().seek(&graph.machine, other).to_vec());
                apart.map(|(x, _)| go_to(x)).transpose()?
            }
            &Form::Between { comparison, .. } => {
                let bound = bound.expect("it has a bound");
                let (opening_starts, marks) = stretch.as_ref().expect("it has stretches");
                let judged = Between {
                    graph,
                    opening_starts,
                    marks,
                    comparison,
                    bound,
                }
                .judge(starts, met)?;
                vacuously = matches!(judged, Stretches::None);
                let (count, path) = match judged {
                    Stretches::None => (None, None),
                    Stretches::Right(count) => (count, None),
                    Stretches::Wrong(count, path) => (Some(count), Some(path)),
                };
                tightest = count.map(|count| Measured {
                    value: Figure::Count(count),
                    comparison,
                    bound,
                });
                path
            }
            &(Form::Worst { comparison, .. } | Form::Expected { comparison, .. }) => {
                let measure = if let Form::Worst { measure, .. } = claim.form {
                    Some(measure)
                } else {
                    None
                };
                let (value, path) = self.worst_path(starts, &states[0], measure)?;
                let measured = tightest.insert(Measured {
                    value,
                    comparison,
                    bound: bound.expect("it has a bound"),
                });
                let too_close = || {
                    Stop::Beyond(format!(
                        "the expectation, {value}, is too close to the bound to tell"
                    ))
                };
                (!measured.is_within_bound().ok_or_else(too_close)?).then_some(path)
            }
        };
        let verdict = match path {
            Some(path) => Verdict::Fails(Box::new(Witness {
                binding: binding.clone(),
                unreached,
                ..self.witness(&path)?
            })),
            None => Verdict::Holds { vacuously },
        };
        Ok(Decision { verdict, tightest })
    }

    /// A shortest computation that ends with a wrong step. There is one from `known`.
    fn wrong_step(
        &self,
        starts: &Set,
        known: u64,
        mut is_wrong: impl FnMut(&Explorer<'_>, Step) -> Result<bool, Halt>,
    ) -> Result<Path, Halt> {
        let mut explorer = self.graph.explorer();
        let sources = starts
            .contains(known)
            .then_some(known)
            .into_iter()
            .chain(starts.iter());
        let path = search(
            self.graph,
            sources,
            |x| starts.contains(x),
            (),
            |x, (), next| {
                explorer.expand(x)?;
                for &step in &explorer.steps {
                    next.push((step, Next::goal_if(is_wrong(&explorer, step)?)));
                }
                Ok(())
            },
        )?;
        Ok(path.expect("a wrong step was seen"))
    }

    /// The starts outside a target, and all that computations from them meet before it.
    fn before(&self, starts: &Set, target: &Set) -> Result<(Arc<Set>, Arc<Set>), Halt> {
        let (graph, starts) = (
            self.graph,
            Arc::new(starts.without(target, self.graph.budget)?),
        );
        let region = graph.reach(&starts, &graph.all.without(target, graph.budget)?)?;
        Ok((starts, region))
    }

    /// A fair computation that never meets a target.
    fn avoiding(&mut self, starts: &Set, target: &Set) -> Result<Option<Path>, Halt> {
        let (starts, region) = self.before(starts, target)?;
        if self.liveness.drains(&region)? {
            return Ok(None);
        }
        self.liveness.find(Trap::within(
            &starts,
            &region,
            self.fairness,
            self.graph.is_randomized,
        ))
    }

    /// A fair computation that ends in `wrong`, or passes it again and again.
    fn not_settling(&mut self, any: Trap<'_>, wrong: &Set) -> Result<Option<Path>, Halt> {
        self.liveness.find(Trap {
            ends: Some(wrong),
            passes: wrong,
            ..any
        })
    }

    /// The worst case in a measure, or else the largest expected number of steps, from some starts.
    fn worst_path(
        &mut self,
        starts: &Set,
        target: &Set,
        measure: Option<Measure>,
    ) -> Result<(Figure, Path), Halt> {
        let (graph, (open, region)) = (self.graph, self.before(starts, target)?);
        if open.is_empty() {
            return Ok((
                Figure::Count(0),
                Path::at(starts.iter().next().expect("there is a start")),
            ));
        }
        let is_expectation = measure.is_none() && graph.is_randomized;
        let bounded = match measure {
            _ if is_expectation => None,
            Some(Measure::Rounds) => most_rounds(graph, &open, &region)?,
            _ => longest(graph, &open, &region, measure.unwrap_or(Measure::Steps))?,
        };
        if let Some((count, path)) = bounded {
            return Ok((Figure::Count(count), path));
        }
        let fairness = if measure == Some(Measure::Rounds) {
            Fairness::Weak
        } else {
            Fairness::None
        };
        match self
            .liveness
            .find(Trap::within(&open, &region, fairness, is_expectation))?
        {
            Some(path) => Ok((Figure::Unbounded, path)),
            None => {
                assert!(
                    is_expectation,
                    "an unbounded worst case has a computation that shows it"
                );
                expectation(graph, &open, &region)
            }
        }
    }

    /// The same from all configurations.
    pub fn worst(&mut self, target: &Set, measure: Option<Measure>) -> Result<Worst, Halt> {
        let (value, path) = self.worst_path(&self.graph.all, target, measure)?;
        Ok(Worst {
            value,
            witness: Some(self.witness(&path)?),
        })
    }
}
