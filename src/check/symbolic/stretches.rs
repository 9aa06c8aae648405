//! Decides `between`: where a stretch can be with each count.

use std::slice::from_ref;

use super::Result;
use super::paths::SymbolicPath;
use super::set::Set;
use super::steps::Direction::{Backwards, Forwards};
use super::steps::StepRelation;
use crate::base::control::Stop;
use crate::base::limits;
use crate::base::text::grouped;
use crate::check::query::Bound;
use crate::check::solver::{Computations, StretchCounts};
use crate::ir::Marks;

/// The steps by what they do to a stretch. A pair is indexed by what its steps add to the count.
pub struct Stretches<'a> {
    /// All that computations meet.
    reached: Set,
    /// The starts at which a stretch is open already.
    opening_starts: Set,
    /// The steps after which a new stretch is open.
    opening: [StepRelation<'a>; 2],
    /// The steps that are a whole stretch each.
    whole: [StepRelation<'a>; 2],
    /// The steps that keep a stretch open.
    inner: [StepRelation<'a>; 2],
    /// The steps that end a stretch which was open.
    closing: [StepRelation<'a>; 2],
}

/// Where a stretch can be with one count.
struct StretchLayer {
    /// After the step that opened it.
    opened: Set,
    /// Where the stretch first has the count: in `opened`, at a start, or after a counted step.
    entered: Set,
    /// All that uncounted steps lead to from there.
    all: Set,
}

impl<'a> Stretches<'a> {
    /// Sorts the steps by their marks, as [`Marks::continued`] and [`Marks::opened`] do one step.
    pub fn new(
        steps: &StepRelation<'a>,
        computations: &Computations<Set>,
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
            reached: computations.reached.clone(),
            opening_starts: computations.starts.and(opens_at_start)?,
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
    fn next_layer(&self, layers: &[StretchLayer], known: &Set) -> Result<StretchLayer> {
        let space = self.inner[0].space;
        let opened = match self.opening.get(layers.len()) {
            Some(steps) => steps.image(&self.reached, Forwards)?,
            None => space.none.clone(),
        };
        let entered = match layers.last() {
            Some(last) => opened.or(&self.inner[1].image(&last.all, Forwards)?)?,
            None => opened.or(&self.opening_starts)?,
        };
        let all = self.inner[0]
            .closure(&entered, &space.any, Forwards)?
            .minus(known)?;
        Ok(StretchLayer {
            opened,
            entered,
            all,
        })
    }

    /// The steps of a stretch that closes with the count of the last layer, if there is one.
    fn closed(&self, layers: &[StretchLayer]) -> Result<Option<Closing<'_, 'a>>> {
        let count = layers.len() - 1;
        // Each way to close: the count before the last step, and the steps that make up the rest.
        let mut ways = vec![(Some(count), &self.closing[0])];
        if count > 0 {
            ways.push((Some(count - 1), &self.closing[1]));
        }
        if let Some(steps) = self.whole.get(count) {
            ways.push((None, steps));
        }
        for (layer, steps) in ways {
            let sources = layer.map_or(&self.reached, |layer| &layers[layer].all);
            let targets = steps.image(sources, Forwards)?;
            if !targets.is_empty() {
                let from = steps.image(&targets, Backwards)?.and(sources)?;
                return Ok(Some(Closing { layer, from, steps }));
            }
        }
        Ok(None)
    }

    /// The steps of a stretch that has the count of the last layer when it comes to `end`.
    /// They are found from the end, one count at a time.
    fn leading_to(&self, layers: &[StretchLayer], end: &Set) -> Result<SymbolicPath> {
        let space = self.inner[0].space;
        let mut path = SymbolicPath::at(space, end)?;
        for (count, layer) in layers.iter().enumerate().rev() {
            let uncounted =
                SymbolicPath::shortest(&self.inner[0], &layer.entered, &path.first, &space.any)?;
            path = uncounted.then(path);
            if count == 0 && path.first.meets(&self.opening_starts)? {
                break;
            }
            if path.first.meets(&layer.opened)? {
                let opening = SymbolicPath::through(
                    &self.opening[count],
                    from_ref(&self.reached),
                    &path.first,
                )?;
                return Ok(opening.then(path));
            }
            let before = from_ref(&layers[count - 1].all);
            let counted = SymbolicPath::through(&self.inner[1], before, &path.first)?;
            path = counted.then(path);
        }
        Ok(path)
    }
}

/// The last step of a stretch.
struct Closing<'s, 'a> {
    /// The count before it. `None` if it is also the first.
    layer: Option<usize>,
    from: Set,
    steps: &'s StepRelation<'a>,
}

impl Stretches<'_> {
    /// Goes through the counts in order. The path of a wrong stretch holds the steps of that stretch alone.
    pub fn compare_with(&self, bound: Bound) -> Result<StretchCounts<SymbolicPath>> {
        let mut layers: Vec<StretchLayer> = Vec::new();
        let mut counts = StretchCounts::NoStretch;
        // The least count that an open stretch reaches beyond an upper bound.
        let mut excess = None;
        // All counts above the bound compare alike, so a configuration needs only the least of them.
        let mut above = self.inner[0].space.none.clone();
        for count in 0..limits::DIAGRAM_VALUES {
            let layer = self.next_layer(&layers, &above)?;
            let is_open = !layer.all.is_empty();
            if count >= bound.value.next_count() {
                above = above.or(&layer.all)?;
            }
            layers.push(layer);

            let closing = self.closed(&layers)?;
            if let Some(closing) = &closing
                && !bound.accepts(count)
            {
                let stretch = self.closed_stretch(&layers, closing)?;
                return Ok(StretchCounts::Wrong(count, stretch));
            }
            let is_judged = closing.is_some() || is_open && bound.comparison.is_upper_bound();
            if is_open && bound.refuses_open_stretch(count) {
                excess.get_or_insert(count);
            } else if is_judged && counts.is_nearer(count, bound) {
                counts = StretchCounts::Right(Some(count));
            }
            if !is_open && count > 0 {
                // A stretch that closes is the better witness, so one that stays open is reported only now.
                let Some(count) = excess else {
                    return Ok(counts);
                };
                let last = count as usize;
                let stretch = self.leading_to(&layers[..=last], &layers[last].all)?;
                return Ok(StretchCounts::Wrong(count, stretch));
            }
        }
        let most = grouped(limits::DIAGRAM_VALUES);
        Err(Stop::Beyond(format!("a count exceeds the limit of {most}")))
    }

    /// The steps of a stretch that ends with a given closing step.
    fn closed_stretch(
        &self,
        layers: &[StretchLayer],
        closing: &Closing<'_, '_>,
    ) -> Result<SymbolicPath> {
        let space = self.inner[0].space;
        let mut stretch = match closing.layer {
            Some(layer) => self.leading_to(&layers[..=layer], &closing.from)?,
            None => SymbolicPath::at(space, &closing.from)?,
        };
        stretch.step(closing.steps, &space.any)?;
        Ok(stretch)
    }
}
