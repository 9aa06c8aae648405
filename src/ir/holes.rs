//! Cuts subexpressions out of an expression, so that another evaluator can supply their values.

use super::expr::{Expr, ExprKind};
use super::types::Type;
use super::uses::Uses;
use crate::base::diagnostic::Span;

/// An expression with holes, and what was cut out of it.
pub struct Cut<T> {
    pub rest: Expr,
    /// One for each hole, in the order of their numbers.
    pub pieces: Vec<Piece<T>>,
}

pub struct Piece<T> {
    /// What the caller made of the subexpression.
    pub chosen: T,
    /// Whether the piece stood under a prime, so that its hole takes the value after the step.
    pub is_primed: bool,
}

impl Expr {
    pub fn hole(number: usize, ty: Type, span: Span) -> Self {
        Self::new(ExprKind::Hole(number), ty, span)
    }

    /// How many values an evaluation must supply for the holes.
    pub fn hole_count(&self) -> usize {
        let mut count = 0;
        if self.uses.any(Uses::HOLE) {
            self.walk(&mut |expr| {
                if let ExprKind::Hole(number) = expr.kind {
                    count = count.max(number + 1);
                }
            });
        }
        count
    }

    /// Replaces by a hole each outermost subexpression for which `choose` gives something.
    ///
    /// A hole has one value in an evaluation, so `choose` must not take a subexpression that uses
    /// a name which this expression binds.
    pub fn cut<'e, T>(&'e self, mut choose: impl FnMut(&'e Self) -> Option<T>) -> Cut<T> {
        let mut pieces = Vec::new();
        let rest = self.cut_into(&mut pieces, false, &mut choose);
        Cut { rest, pieces }
    }

    /// Replaces each outermost part that `choose` takes by a hole, and appends it to `pieces`. `is_primed` tells
    /// whether this expression stands under a prime.
    fn cut_into<'e, T>(
        &'e self,
        pieces: &mut Vec<Piece<T>>,
        is_primed: bool,
        choose: &mut impl FnMut(&'e Self) -> Option<T>,
    ) -> Self {
        if let Some(chosen) = choose(self) {
            let hole = Self::hole(pieces.len(), self.ty.clone(), self.span);
            pieces.push(Piece { chosen, is_primed });
            return hole;
        }
        let is_primed = is_primed || matches!(self.kind, ExprKind::Prime(_));
        self.map_children(|child| child.cut_into(pieces, is_primed, choose))
    }
}
