//! The stretches of a computation over which `between` counts, and the steps that delimit them.

use super::expr::Expr;
use super::logic::{after_step, and, not};
use super::uses::Uses;

/// The conditions of `between`, as marks on steps. A mark that cannot occur is the literal `false`.
#[derive(Clone, Debug)]
pub struct Stretch {
    /// Of a configuration: a computation that starts here starts within a stretch.
    pub opens_at_start: Expr,
    pub marks: Marks<Expr>,
}

/// What a step does to the stretches of `between`. An opening also ends the stretch that was open.
#[derive(Clone, Copy, Debug)]
pub struct Marks<T> {
    /// The step is the first of a stretch.
    pub opens_before: T,
    /// The step makes the opening condition true, so the step after it is the first.
    pub opens_after: T,
    /// The step ends a stretch, and is no part of it.
    pub closes_before: T,
    /// The step is the last of a stretch.
    pub closes_after: T,
    pub counts: T,
}

/// A stretch after a step, with its count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StretchState {
    Open(u64),
    Closed(u64),
}

impl<T> Marks<T> {
    pub fn try_map<'a, U, E>(
        &'a self,
        mut convert: impl FnMut(&'a T) -> Result<U, E>,
    ) -> Result<Marks<U>, E> {
        Ok(Marks {
            opens_before: convert(&self.opens_before)?,
            opens_after: convert(&self.opens_after)?,
            closes_before: convert(&self.closes_before)?,
            closes_after: convert(&self.closes_after)?,
            counts: convert(&self.counts)?,
        })
    }

    /// The five marks, in the order of the fields.
    pub fn all(&self) -> [&T; 5] {
        [
            &self.opens_before,
            &self.opens_after,
            &self.closes_before,
            &self.closes_after,
            &self.counts,
        ]
    }
}

impl Marks<bool> {
    /// What the step makes of a stretch that was open with a count.
    pub fn continued(self, count: u64) -> StretchState {
        if self.opens_before || self.closes_before {
            return StretchState::Closed(count);
        }
        let count = count + u64::from(self.counts);
        if self.opens_after || self.closes_after {
            StretchState::Closed(count)
        } else {
            StretchState::Open(count)
        }
    }

    /// The stretch that the step opens, if it opens one.
    pub fn opened(self) -> Option<StretchState> {
        let count = u64::from(self.counts);
        match (self.opens_before, self.closes_after) {
            (true, true) => Some(StretchState::Closed(count)),
            (true, false) => Some(StretchState::Open(count)),
            (false, _) => self.opens_after.then_some(StretchState::Open(0)),
        }
    }
}

impl Stretch {
    /// A condition on steps marks the step itself. A condition on configurations marks the step
    /// that leads into it.
    pub fn new(opens: &Expr, closes: Option<&Expr>, counted: &Expr) -> Self {
        let never = || Expr::truth(false, opens.span);
        let mut opens_at_start = never();
        let mut marks = Marks {
            opens_before: never(),
            opens_after: never(),
            closes_before: never(),
            closes_after: never(),
            counts: counted.clone(),
        };
        if opens.uses.any(Uses::STEP) {
            marks.opens_before = opens.clone();
        } else {
            opens_at_start = opens.clone();
            marks.opens_after = and(not(opens.clone()), after_step(opens));
        }
        match closes {
            Some(closes) if closes.uses.any(Uses::STEP) => marks.closes_before = closes.clone(),
            Some(closes) => marks.closes_after = after_step(closes),
            None => {}
        }
        Self {
            opens_at_start,
            marks,
        }
    }
}
