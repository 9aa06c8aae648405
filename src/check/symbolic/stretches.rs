//! Decides `between`: where a stretch can be with each count.

use std::slice::from_ref;

use super::Result;
use super::paths::Path;
use super::prover::{Prover, Scope};
use super::set::Set;
use super::steps::Direction::{Backwards, Forwards};
use super::steps::Steps;
use crate::base::limits;
use crate::base::model::Comparison;
use crate::base::text::grouped;
use crate::check::{Decision, Figure, Measured, Stop, Verdict};
use crate::system::Ratio;
use crate::typing::Marks;

/// The steps by what they do to a stretch. A pair is indexed by what its steps add to the count.
pub struct Stretches<'a> {
    /// All that computations meet.
    met: Set,
    /// The starts at which a stretch is open already.
    opening_starts: Set,
    /// A stretch is open after them, and was not before.
    opening: [Steps<'a>; 2],
    /// Each is a whole stretch.
    whole: [Steps<'a>; 2],
    inner: [Steps<'a>; 2],
    closing: [Steps<'a>; 2],
}

/// Where a stretch can be with one count.
struct Layer {
    /// After the step that opened it.
    opened: Set,
    /// There, at a start, or after the step that made the count.
    entered: Set,
    all: Set,
}

impl<'a> Stretches<'a> {
    pub fn new(
        steps: &Steps<'a>,
        scope: &Scope,
        opens_at_start: &Set,
        marks: &Marks<Set>,
    ) -> Result<Self> {
        let none = &steps.space.none;
        // The steps of `counting` by whether they count, and those of `uncounted` with the first kind.
        let pair = |counting: &Set, uncounted: &Set| -> Result<_> {
            let adding_nothing = counting.minus(&marks.counts)?.or(uncounted)?;
            Ok([
                steps.such_that(&adding_nothing)?,
                steps.such_that(&counting.and(&marks.counts)?)?,
            ])
        };
        let ends_before = marks.opens_before.or(&marks.closes_before)?;
        let ends_after = marks
            .opens_after
            .or(&marks.closes_after)?
            .minus(&ends_before)?;
        Ok(Self {
            met: scope.met.clone(),
            opening_starts: scope.starts.and(opens_at_start)?,
            opening: pair(
                &marks.opens_before.minus(&marks.closes_after)?,
                &marks.opens_after,
            )?,
            whole: pair(&marks.opens_before.and(&marks.closes_after)?, none)?,
            inner: pair(&ends_before.or(&ends_after)?.not()?, none)?,
            closing: pair(&ends_after, &ends_before)?,
        })
    }

    /// The layer that follows some others, without the configurations of `known`.
    fn next_layer(&self, layers: &[Layer], known: &Set) -> Result<Layer> {
        let space = self.inner[0].space;
        let opened = match self.opening.get(layers.len()) {
            Some(steps) => steps.image(&self.met, Forwards)?,
            None => space.none.clone(),
        };
        let entered = match layers.last() {
            Some(last) => opened.or(&self.inner[1].image(&last.all, Forwards)?)?,
            None => opened.or(&self.opening_starts)?,
        };
        let all = self.inner[0]
            .closure(&entered, &space.any, Forwards)?
            .minus(known)?;
        Ok(Layer {
            opened,
            entered,
            all,
        })
    }

    /// The steps of a stretch that closes with the count of the last layer, if there is one.
    fn closed(&self, layers: &[Layer]) -> Result<Option<Closing<'_, 'a>>> {
        let count = layers.len() - 1;
        let mut ways = vec![(Some(count), &self.closing[0])];
        ways.extend(
            count
                .checked_sub(1)
                .map(|before| (Some(before), &self.closing[1])),
        );
        ways.extend(self.whole.get(count).map(|steps| (None, steps)));
        for (layer, steps) in ways {
            let sources = layer.map_or(&self.met, |layer| &layers[layer].all);
            let targets = steps.image(sources, Forwards)?;
            if !targets.is_empty() {
                let from = steps.image(&targets, Backwards)?.and(sources)?;
                return Ok(Some(Closing { layer, from, steps }));
            }
        }
        Ok(None)
    }

    /// The steps of a stretch that has the count of the last layer when it comes to `end`.
    fn leading_to(&self, layers: &[Layer], end: &Set) -> Result<Path> {
        let space = self.inner[0].space;
        let mut path = Path::at(space, end)?;
        for (count, layer) in layers.iter().enumerate().rev() {
            path =
                Path::shortest(&self.inner[0], &layer.entered, &path.first, &space.any)?.then(path);
            if count == 0 && path.first.meets(&self.opening_starts)? {
                break;
            }
            if path.first.meets(&layer.opened)? {
                return Ok(
                    Path::through(&self.opening[count], from_ref(&self.met), &path.first)?
                        .then(path),
                );
            }
            path = Path::through(
                &self.inner[1],
                from_ref(&layers[count - 1].all),
                &path.first,
            )?
            .then(path);
        }
        Ok(path)
    }
}

/// The last step of a stretch.
struct Closing<'s, 'a> {
    /// The count before it. `None` if it is also the first.
    layer: Option<usize>,
    from: Set,
    steps: &'s Steps<'a>,
}

impl Prover<'_> {
    pub fn judge_stretches(
        &mut self,
        scope: &Scope,
        stretches: &Stretches<'_>,
        comparison: Comparison,
        bound: Ratio,
    ) -> Result<Decision> {
        let measured = |count| Measured {
            value: Figure::Count(count),
            comparison,
            bound,
        };
        let mut layers: Vec<Layer> = Vec::new();
        let mut decision = Decision::VACUOUS;
        // The least count that an open stretch reaches beyond an upper bound.
        let mut excess = None;
        // All counts above the bound compare alike, so a configuration needs only the least of them.
        let mut above = self.space.none.clone();
        for count in 0..limits::DIAGRAM_VALUES {
            let layer = stretches.next_layer(&layers, &above)?;
            let is_open = !layer.all.is_empty();
            if count >= bound.next_count() {
                above = above.or(&layer.all)?;
            }
            layers.push(layer);

            let is_right = comparison.accepts(bound.order_of(count));
            let closing = stretches.closed(&layers)?;
            if let Some(closing) = closing.as_ref().filter(|_| !is_right) {
                let mut stretch = match closing.layer {
                    Some(layer) => stretches.leading_to(&layers[..=layer], &closing.from)?,
                    None => Path::at(self.space, &closing.from)?,
                };
                stretch.step(closing.steps, &self.space.any)?;
                return self.refuted_by(scope, stretch, measured(count));
            }
            if is_open && comparison.is_exceeded_by(bound.order_of(count)) {
                excess.get_or_insert(count);
            } else if closing.is_some() || is_open && comparison.is_upper_bound() {
                let verdict = Verdict::Holds { vacuously: false };
                decision = decision.and(Decision {
                    verdict,
                    tightest: Some(measured(count)),
                });
            }
            if !is_open && count > 0 {
                let Some(count) = excess else {
                    return Ok(decision);
                };
                let stretch = stretches
                    .leading_to(&layers[..=count as usize], &layers[count as usize].all)?;
                return self.refuted_by(scope, stretch, measured(count));
            }
        }
        Err(Stop::Beyond(format!(
            "a count exceeds the limit of {}",
            grouped(limits::DIAGRAM_VALUES)
        )))
    }

    /// The failure that a computation shows which ends with the steps of a wrong stretch.
    fn refuted_by(&mut self, scope: &Scope, stretch: Path, measured: Measured) -> Result<Decision> {
        let path = self.path_to(scope, &stretch.first)?.then(stretch);
        Ok(Decision {
            verdict: Verdict::Fails(Box::new(self.witness(&path))),
            tightest: Some(measured),
        })
    }
}
