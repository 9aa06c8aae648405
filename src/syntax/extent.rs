//! A quantifier and an `else` take in all that follows. This refuses where a reader may end them sooner.

use super::Builder;
use super::ast::{Binary, Binder, Expr, ExprKind, Quantifier};
use super::expression::{Level, level_of};
use super::layout::is_connective;
use crate::base::diagnostic::Span;

/// What lies between a quantifier and a connective in its body.
struct Scope<'e> {
    quantifiers: Vec<(Quantifier, &'e [Binder])>,
    /// The connectives in whose right operand it stands.
    connectives: Vec<Binary>,
    /// The last byte at which a name of these quantifiers is used.
    last_use: u32,
}

impl Scope<'_> {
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

impl Builder<'_> {
    /// Refuses a last operand that uses none of the bound names, if it would mean something else outside.
    /// The quantifier is an operand of something at the level `floor`.
    pub fn check_quantifier(&mut self, whole: &Expr, floor: Level) {
        let mut scope = Scope {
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
                    let keeps_its_place = floor == Level::Whole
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

    fn refuse_stray_operand(&mut self, whole: &Expr, kept: Span) {
        let ExprKind::Quantified(_, binders, body) = &whole.kind else {
            return;
        };
        let message = format!(
            "what ends this quantifier does not use `{}`",
            binders[0].name.text
        );
        let readings = [
            self.grouping(whole.span, whole.span.to(kept)),
            self.grouping(whole.span, body.span),
        ];
        self.ambiguous(&message, whole.span, readings);
    }

    /// Refuses an operator after `else` that looks as if it applied to the whole `if`.
    /// That is an operand of something at the level `floor`, and `word` is its `else`.
    pub fn check_conditional(&mut self, whole: &Expr, word: Span, floor: Level) {
        let ExprKind::If(_, _, otherwise) = &whole.kind else {
            return;
        };
        let Some((kept, level, last)) = split(otherwise) else {
            return;
        };
        // The operator before the `if` would have ended its operand here. `A ∧ if … else B ∧ C` is common
        // in specifications, and means what the parser takes it for.
        let leaves_operand = level < floor || level == floor && level > Level::And;
        let kept = if leaves_operand || ends_with_conditional(last) {
            Some(kept)
        } else {
            let mut operators =
                std::iter::successors(Some(&**otherwise), |expr| split(expr).map(|parts| parts.0));
            operators.find_map(|expr| {
                let (left, _, right) = split(expr)?;
                let is_outdented = self.is_outdented(left.span, right.span, || {
                    self.column(whole.span).min(self.column(word))
                });
                (is_outdented || starts_with_neutral(expr)).then_some(left)
            })
        };
        let Some(kept) = kept else { return };
        let readings = [
            self.grouping(whole.span, whole.span.to(kept.span)),
            self.grouping(whole.span, otherwise.span),
        ];
        self.ambiguous(
            "it is not clear where this `else` ends",
            whole.span,
            readings,
        );
    }
}

/// The first operand, the level and the last operand of an infix operator.
fn split(expr: &Expr) -> Option<(&Expr, Level, &Expr)> {
    match &expr.kind {
        ExprKind::Binary(sign, left, right) => Some((left, level_of(*sign), right)),
        ExprKind::Chain(first, links) => Some((first, Level::Relation, &links.last()?.1)),
        _ => None,
    }
}

fn ends_with_conditional(operand: &Expr) -> bool {
    let last = std::iter::successors(Some(operand), |expr| split(expr).map(|parts| parts.2)).last();
    last.is_some_and(|last| matches!(last.kind, ExprKind::If(..)))
}

/// Whether it is `0 + x`, `false ∨ P` or the like, which nobody writes unless the constant ends an `if`.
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
