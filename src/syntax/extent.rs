//! A quantifier and an `else` take in all that follows. This refuses where a reader may end them sooner.

use std::iter::successors;

use super::ast::{Binary, Binder, Expr, ExprKind, Quantifier};
use super::builder::AstBuilder;
use super::precedence::{Precedence, is_connective, level_of};
use crate::base::diagnostic::Span;

/// What lies between a quantifier and a connective in its body.
struct QuantifierScope<'e> {
    quantifiers: Vec<(Quantifier, &'e [Binder])>,
    /// The connectives in whose right operand it stands.
    connectives: Vec<Binary>,
    /// The last byte at which a name of these quantifiers is used.
    last_use: u32,
}

impl QuantifierScope<'_> {
    /// Whether `Q x : (A ⊙ B)` equals `(Q x : A) ⊙ B` for every `B` without `x`.
    fn distributes_over(&self, sign: Binary) -> bool {
        let distributes = |&(quantifier, binders): &(Quantifier, &[Binder])| {
            let is_never_empty = binders
                .iter()
                .all(|binder| binder.set.as_name().is_some_and(|set| set.text == "V"));
            match (quantifier, sign) {
                (Quantifier::All, Binary::Or)
                | (Quantifier::Some | Quantifier::One, Binary::And) => true,
                (Quantifier::All, Binary::And) | (Quantifier::Some, Binary::Or) => is_never_empty,
                _ => false,
            }
        };
        self.connectives.iter().all(|&outer| outer == sign)
            && self.quantifiers.iter().all(distributes)
    }

    /// Whether a `⇒` here is that of `∀ x : P ⇒ Q`, which everyone reads as restricting `x`.
    fn is_restriction(&self, sign: Binary) -> bool {
        sign == Binary::Implies
            && self.connectives.iter().all(|&outer| outer == sign)
            && self
                .quantifiers
                .iter()
                .all(|&(quantifier, _)| quantifier == Quantifier::All)
    }
}

impl AstBuilder<'_> {
    /// Refuses a last operand that uses none of the bound names, if it would mean something else outside.
    /// The quantifier is an operand of something at the level `floor`.
    pub fn check_quantifier(&mut self, whole: &Expr, floor: Precedence) {
        let mut scope = QuantifierScope {
            quantifiers: Vec::new(),
            connectives: Vec::new(),
            last_use: 0,
        };
        let mut inner = whole;
        loop {
            match &inner.kind {
                ExprKind::Quantified(quantifier, binders, body) => {
                    let uses = binders
                        .iter()
                        .filter_map(|binder| self.last_uses.get(&binder.name.text));
                    scope.last_use = uses.copied().fold(scope.last_use, u32::max);
                    scope.quantifiers.push((*quantifier, binders));
                    inner = body;
                }
                ExprKind::Binary(sign, _, right)
                    if is_connective(*sign) && scope.last_use >= right.span.start =>
                {
                    scope.connectives.push(*sign);
                    inner = right;
                }
                ExprKind::Binary(sign, left, right) if is_connective(*sign) => {
                    let is_outdented =
                        self.is_outdented(left.span, right.span, || self.column(whole.span));
                    // Outside, the operand would still be part of what the quantifier is part of,
                    // unless its line goes back to that.
                    let keeps_its_place = floor == Precedence::Whole
                        || floor == level_of(*sign)
                        || floor < level_of(*sign) && !is_outdented;
                    if keeps_its_place && scope.distributes_over(*sign) {
                        inner = left;
                        continue;
                    }
                    if is_outdented || !scope.is_restriction(*sign) {
                        self.refuse_stray_operand(whole, left.span);
                    }
                    return;
                }
                _ => return,
            }
        }
    }

    /// Refuses the quantifier `whole`, which may be meant to end with the operand at `kept`.
    fn refuse_stray_operand(&mut self, whole: &Expr, kept: Span) {
        let ExprKind::Quantified(_, binders, body) = &whole.kind else {
            return;
        };
        let message = format!(
            "what ends this quantifier does not use `{}`",
            binders[0].name.text
        );
        self.ambiguous_grouping(&message, whole.span, [whole.span.to(kept), body.span]);
    }

    /// Refuses an operator after `else` that looks as if it applied to the whole `if`.
    /// The `if` is an operand of something at the level `floor`, and `word` is its `else`.
    pub fn check_conditional(&mut self, whole: &Expr, word: Span, floor: Precedence) {
        let ExprKind::If(_, _, otherwise) = &whole.kind else {
            return;
        };
        let Some(top) = Infix::of(otherwise) else {
            return;
        };
        // The operator before the `if` would have ended its operand here. `A ∧ if … else B ∧ C` is
        // common in specifications, and means what the parser takes it for.
        let leaves_operand = top.level < floor || top.level == floor && top.level > Precedence::And;
        let apparent_else = if leaves_operand || ends_with_conditional(top.last) {
            Some(top.first)
        } else {
            self.apparent_else(otherwise, whole.span, word)
        };
        if let Some(apparent) = apparent_else {
            let parts = [whole.span.to(apparent.span), otherwise.span];
            self.ambiguous_grouping("it is not clear where this `else` ends", whole.span, parts);
        }
    }

    /// The start of `otherwise` after which the `if` at `whole` seems to end, because the next line
    /// is outdented or the start is a neutral constant.
    fn apparent_else<'e>(&self, otherwise: &'e Expr, whole: Span, word: Span) -> Option<&'e Expr> {
        let column = || self.column(whole).min(self.column(word));
        let mut expr = otherwise;
        loop {
            let Infix { first, last, .. } = Infix::of(expr)?;
            if self.is_outdented(first.span, last.span, column) || starts_with_neutral(expr) {
                return Some(first);
            }
            expr = first;
        }
    }
}

/// The outer operands of a binary operator or of a chain of relations.
struct Infix<'e> {
    first: &'e Expr,
    level: Precedence,
    last: &'e Expr,
}

impl<'e> Infix<'e> {
    /// The parts of an expression, if an infix operator is at its top.
    fn of(expr: &'e Expr) -> Option<Self> {
        match &expr.kind {
            ExprKind::Binary(sign, first, last) => Some(Self {
                first,
                level: level_of(*sign),
                last,
            }),
            ExprKind::Chain(first, links) => {
                let (_, last) = links.last()?;
                Some(Self {
                    first,
                    level: Precedence::Relation,
                    last,
                })
            }
            _ => None,
        }
    }
}

/// Whether the last operand of an expression is an `if`.
fn ends_with_conditional(operand: &Expr) -> bool {
    let last = successors(Some(operand), |expr| Some(Infix::of(expr)?.last)).last();
    last.is_some_and(|last| matches!(last.kind, ExprKind::If(..)))
}

/// Whether an expression is `0 + x`, `false ∨ P` or the like, which nobody writes unless the
/// constant ends an `if`.
fn starts_with_neutral(expr: &Expr) -> bool {
    let ExprKind::Binary(sign, left, _) = &expr.kind else {
        return false;
    };
    match &left.kind {
        ExprKind::Integer(0) => *sign != Binary::Range,
        ExprKind::Integer(1) => *sign == Binary::Multiply,
        ExprKind::Boolean(_) => true,
        ExprKind::Set(items) | ExprKind::Sequence(items) => items.is_empty(),
        _ => false,
    }
}
