//! What each form of claim means, in sets.

use super::Result;
use super::paths::Path;
use super::prover::{Prover, Scope, Unread};
use super::set::Set;
use super::steps::Direction::{Backwards, Forwards};
use super::stretches::Stretches;
use crate::check::{Decision, Measured, Verdict, Witness};
use crate::syntax::ast::Form;
use crate::system::{Binding, Ratio};
use crate::typing::{Claim, Marks, Term, Uses};

/// One instance of a claim, all of whose conditions have been read without a fault.
pub struct Instance {
    pub binding: Binding,
    scope: Scope,
    form: Form<Set, Ratio>,
    /// Whether the condition of `always` or `infinitely often` speaks of a step.
    is_of_steps: bool,
    /// Where [`Claim::premise`] and [`Claim::at_terminal`] hold.
    premise: Option<Set>,
    at_terminal: Option<Set>,
    /// For `between`: where a computation starts within a stretch, and the marks of steps.
    stretch: Option<(Set, Marks<Set>)>,
}

impl<'a> Prover<'a> {
    pub fn instance(&mut self, claim: &'a Claim, binding: Binding) -> Result<Instance, Unread> {
        let mut scope = self.everywhere();
        if let Some(from) = &claim.from {
            scope.starts = self.read(from, &scope, &binding)?.and(&scope.starts)?;
            scope.met = self.onwards(&scope.starts)?;
        }
        if let Form::Attractor { basin, .. } = &claim.form {
            let via = self.read(basin, &scope, &binding)?.and(&scope.met)?;
            (scope.met, scope.via) = (self.onwards(&via)?, Some(via));
        }
        let read = |this: &mut Self, term: &'a Term| this.read(term, &scope, &binding);
        let settle = |this: &mut Self, bound| {
            this.evaluator
                .machine
                .bound(bound, &binding)
                .map_err(|fault| this.anywhere(fault))
        };
        let form = match &claim.form {
            Form::Always(t) => Form::Always(read(self, t)?),
            Form::Closed(p) => Form::Closed(read(self, p)?),
            Form::Eventually(p) => Form::Eventually(read(self, p)?),
            Form::EventuallyAlways(p) | Form::Attractor { target: p, .. } => {
                Form::EventuallyAlways(read(self, p)?)
            }
            Form::InfinitelyOften(t) => Form::InfinitelyOften(read(self, t)?),
            Form::LeadsTo(p, q) => Form::LeadsTo(read(self, p)?, read(self, q)?),
            Form::Possibly(p) => Form::Possibly(read(self, p)?),
            Form::Connected(p) => Form::Connected(read(self, p)?),
            Form::Silent => Form::Silent,
            Form::Between {
                opens,
                closes,
                counted,
                comparison,
                bound,
            } => Form::Between {
                opens: read(self, opens)?,
                closes: closes
                    .as_ref()
                    .map(|closes| read(self, closes))
                    .transpose()?,
                counted: read(self, counted)?,
                comparison: *comparison,
                bound: settle(self, bound)?,
            },
            &Form::Worst {
                measure,
                ref until,
                comparison,
                ref bound,
            } => Form::Worst {
                measure,
                until: read(self, until)?,
                comparison,
                bound: settle(self, bound)?,
            },
            &Form::Expected {
                ref until,
                comparison,
                ref bound,
            } => Form::Expected {
                until: read(self, until)?,
                comparison,
                bound: settle(self, bound)?,
            },
        };
        let is_of_steps = matches!(&claim.form, Form::Always(t) | Form::InfinitelyOften(t) if t.uses.any(Uses::STEP));
        let at_terminal = claim
            .at_terminal
            .as_ref()
            .map(|term| read(self, term))
            .transpose()?;
        // The faults of these are those of the written conditions, which have been looked for.
        let mut derived = |term| {
            self.evaluator
                .condition(term, &binding)
                .map(|(holds, _)| holds)
        };
        let premise = claim.premise.as_ref().map(&mut derived).transpose()?;
        let stretch = match &claim.stretch {
            Some(stretch) => Some((
                derived(&stretch.opens_at_start)?,
                stretch.marks.try_map(derived)?,
            )),
            None => None,
        };
        Ok(Instance {
            binding,
            scope,
            form,
            is_of_steps,
            premise,
            at_terminal,
            stretch,
        })
    }

    pub fn decide(&mut self, instance: &Instance) -> Result<Decision> {
        let Instance {
            scope, is_of_steps, ..
        } = instance;
        let met = &scope.met;
        if met.is_empty() {
            return Ok(Decision::VACUOUS);
        }
        let refutation = match &instance.form {
            Form::Always(t) if *is_of_steps => {
                match (self.path_through(scope, &t.not()?)?, &instance.at_terminal) {
                    (None, Some(right)) => self.path_into(scope, &met.minus(right)?)?,
                    (path, _) => path,
                }
            }
            Form::Always(p) => self.path_into(scope, &met.minus(p)?)?,
            Form::Closed(p) => self.escape(scope, &p.and(met)?)?,
            Form::Eventually(p) => self.avoiding(&scope.starts, p)?,
            Form::EventuallyAlways(p) | Form::Attractor { target: p, .. } => {
                self.unsettled(scope, p)?
            }
            Form::InfinitelyOften(t) => self.giving_up(scope, t, *is_of_steps)?,
            Form::LeadsTo(p, q) => match self.avoiding(&p.and(met)?, q)? {
                Some(rest) => Some(self.path_to(scope, &rest.first)?.then(rest)),
                None => None,
            },
            Form::Possibly(p) => self.path_into(scope, &self.hopeless(met, p)?)?,
            Form::Connected(p) => match self.disconnection(scope, &p.and(met)?)? {
                Some(witness) => return Ok(Verdict::Fails(Box::new(witness)).into()),
                None => None,
            },
            Form::Silent => self.endless(scope)?,
            Form::Between {
                comparison, bound, ..
            } => {
                let (opens_at_start, marks) = instance.stretch.as_ref().expect("it has stretches");
                let stretches = Stretches::new(self.steps, scope, opens_at_start, marks)?;
                return self.judge_stretches(scope, &stretches, *comparison, *bound);
            }
            &Form::Worst {
                measure,
                ref until,
                comparison,
                bound,
            } => {
                let worst = self.worst(measure, &scope.starts, until)?;
                let measured = Measured {
                    value: worst.value,
                    comparison,
                    bound,
                };
                let verdict = match measured.is_within_bound() {
                    Some(true) => Verdict::Holds { vacuously: false },
                    _ => Verdict::Fails(Box::new(worst.witness.unwrap_or_default())),
                };
                return Ok(Decision {
                    verdict,
                    tightest: Some(measured),
                });
            }
            Form::Expected { .. } => return Err(self.no_expectation()),
        };
        Ok(Decision::from(match refutation {
            Some(path) => Verdict::Fails(Box::new(self.witness(&path))),
            None => Verdict::Holds {
                vacuously: !self.has_premise(instance)?,
            },
        }))
    }

    fn has_premise(&self, instance: &Instance) -> Result<bool> {
        let met = &instance.scope.met;
        match (&instance.form, &instance.premise) {
            (Form::Closed(p) | Form::Connected(p) | Form::LeadsTo(p, _), _) => p.meets(met),
            (_, Some(t)) if instance.is_of_steps => {
                Ok(!self.steps.such_that(t)?.image(met, Forwards)?.is_empty())
            }
            (_, Some(p)) => p.meets(met),
            (_, None) => Ok(true),
        }
    }

    /// A computation that ends in a part of what a scope meets, unless that is empty.
    pub fn path_into(&self, scope: &Scope, end: &Set) -> Result<Option<Path>> {
        (!end.is_empty())
            .then(|| self.path_to(scope, end))
            .transpose()
    }

    /// A computation whose last step leaves a set.
    fn escape(&self, scope: &Scope, set: &Set) -> Result<Option<Path>> {
        let outside = self.steps.image(set, Forwards)?.minus(set)?;
        let mut path = self.path_into(scope, &self.steps.image(&outside, Backwards)?.and(set)?)?;
        path.as_mut()
            .map(|path| path.step(self.steps, &outside))
            .transpose()?;
        Ok(path)
    }

    /// The part of a closed set that cannot reach a goal.
    fn hopeless(&self, closed: &Set, goal: &Set) -> Result<Set> {
        let within = |closed: &Set| closed.minus(&self.steps.closure(goal, closed, Backwards)?);
        // Every configuration leads to a terminal one or to a fair cycle.
        let ends = within(&self.recurrent.or(&self.moves.terminal)?.and(closed)?)?;
        if ends.is_empty() {
            Ok(ends)
        } else {
            within(closed)
        }
    }

    /// Shows two configurations of a set, of which the first cannot reach the second.
    fn disconnection(&mut self, scope: &Scope, set: &Set) -> Result<Option<Witness>> {
        let one = self.space.one_of(set)?;
        let reached = self.onwards(&one)?;
        let (ends, unreached) = match set.minus(&reached)? {
            rest if rest.is_empty() => (
                set.minus(&self.steps.closure(&one, &reached, Backwards)?)?,
                one,
            ),
            rest => (one, rest),
        };
        let Some(path) = self.path_into(scope, &ends)? else {
            return Ok(None);
        };
        let unreached = unreached
            .least()
            .map(|bits| self.space.encoding.cells(self.evaluator.machine, &bits));
        Ok(Some(Witness {
            unreached,
            ..self.witness(&path)
        }))
    }
}
