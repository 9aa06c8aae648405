//! What a condition on steps demands of a terminal configuration.
//!
//! No step leaves a terminal configuration, so without this `always A ∧ B'` could hold where
//! `always A` fails. The condition is read in Kleene's three-valued logic, with each part that
//! speaks of the step unknown, and must not be false.

use std::collections::HashSet;

use super::expr::{Comprehension, Expr, ExprKind};
use super::ids::Local;
use super::logic::{and, not, or, with_body};
use super::operators::{Connective, Fold};
use super::types::Type;
use super::uses::Uses;
use crate::base::diagnostic::Span;
use crate::syntax::deeper;

/// What `condition` demands of a configuration whatever the step, if it speaks of steps and demands
/// anything.
pub fn demand(condition: &Expr) -> Option<Expr> {
    if !condition.uses.any(Uses::STEP) {
        return None;
    }
    let demand = WithoutStep::default().resolve(condition, true);
    // A constant says nothing of a configuration. If it is false, the first step shows that.
    let is_constant = demand.is_closed() && !demand.uses.any(Uses::STATE);
    (!is_constant).then_some(demand)
}

/// Rewrites conditions on steps to conditions on one configuration.
#[derive(Default)]
struct WithoutStep {
    /// The names whose values depend on the step.
    unknown: HashSet<Local>,
}

impl WithoutStep {
    /// Whether the value of an expression does not depend on the step.
    fn is_known(&self, expr: &Expr) -> bool {
        let is_unknown_name = |part: &Expr| {
            part.as_local()
                .is_some_and(|name| self.unknown.contains(&name))
        };
        !expr.uses.any(Uses::STEP) && (self.unknown.is_empty() || !expr.contains(is_unknown_name))
    }

    /// The condition with its unknown parts taken so as to make it `favoured`. With `true` the
    /// result says that the condition may hold, and with `false` that it surely holds.
    fn resolve(&mut self, condition: &Expr, favoured: bool) -> Expr {
        if self.is_known(condition) {
            return condition.clone();
        }
        let span = condition.span;
        deeper(|| match &condition.kind {
            ExprKind::Not(operand) => not(self.resolve(operand, !favoured)),
            ExprKind::Logical { op, left, right } => match op {
                Connective::And => and(self.resolve(left, favoured), self.resolve(right, favoured)),
                Connective::Or => or(self.resolve(left, favoured), self.resolve(right, favoured)),
                Connective::Implies => or(
                    not(self.resolve(left, !favoured)),
                    self.resolve(right, favoured),
                ),
            },
            ExprKind::If {
                condition: test,
                then,
                otherwise,
            } => {
                let then = self.resolve(then, favoured);
                let otherwise = self.resolve(otherwise, favoured);
                if self.is_known(test) {
                    Expr::conditional(Expr::clone(test), then, otherwise, Type::BOOL, span)
                } else if favoured {
                    or(then, otherwise)
                } else {
                    and(then, otherwise)
                }
            }
            ExprKind::Let { name, value, body } if !self.is_known(value) => {
                self.unknown.insert(*name);
                self.resolve(body, favoured)
            }
            ExprKind::Let { body, .. } | ExprKind::Call { body, .. } => {
                let body = self.resolve(body, favoured);
                if body.as_truth() == Some(favoured) {
                    body
                } else {
                    with_body(condition, body)
                }
            }
            ExprKind::Fold {
                kind: kind @ (Fold::All | Fold::Some),
                over,
            } => self.resolve_quantifier(*kind, over, favoured, span),
            _ => Expr::truth(favoured, span),
        })
    }

    /// [`Self::resolve`] for `∀` and `∃`. From the first unknown set inwards, all is unknown.
    fn resolve_quantifier(
        &mut self,
        kind: Fold,
        over: &Comprehension,
        favoured: bool,
        span: Span,
    ) -> Expr {
        let known = over
            .generators
            .iter()
            .take_while(|generator| self.is_known(generator.expr()));
        let generators: Vec<_> = known.cloned().collect();
        let body = match over.generators.get(generators.len()) {
            Some(unknown) => Expr::truth(favoured, unknown.expr().span),
            None => self.resolve(&over.body, favoured),
        };
        // Over an empty set, `∀` is true and `∃` is false whatever their bodies are.
        let empty_is_favoured = (kind == Fold::All) == favoured;
        if generators.is_empty() || empty_is_favoured && body.as_truth() == Some(favoured) {
            return Expr::truth(favoured, span);
        }
        Expr::fold(kind, Comprehension::new(generators, body), Type::BOOL, span)
    }
}
