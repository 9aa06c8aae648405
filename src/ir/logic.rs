//! Builds conditions, and folds away the operands that are `true` or `false`.

use super::expr::{Expr, ExprKind};
use super::operators::Connective;
use super::uses::Uses;

pub fn not(operand: Expr) -> Expr {
    let span = operand.span;
    match operand.as_truth() {
        Some(value) => Expr::truth(!value, span),
        None => Expr::negation(operand, span),
    }
}

pub fn and(left: Expr, right: Expr) -> Expr {
    connect(Connective::And, left, right)
}

pub fn or(left: Expr, right: Expr) -> Expr {
    connect(Connective::Or, left, right)
}

/// `left ∧ right` or `left ∨ right`.
fn connect(op: Connective, left: Expr, right: Expr) -> Expr {
    let deciding = Some(op.deciding_operand());
    match (left.as_truth(), right.as_truth()) {
        (value, _) if value == deciding => left,
        (_, value) if value == deciding => right,
        (Some(_), _) => right,
        (_, Some(_)) => left,
        (None, None) => {
            let is_one_file = left.span.file == right.span.file;
            let span = if is_one_file {
                left.span.to(right.span)
            } else {
                left.span
            };
            Expr::logical(op, left, right, span)
        }
    }
}

/// The value of `expr` after the step.
pub fn after_step(expr: &Expr) -> Expr {
    if expr.uses.any(Uses::STATE) {
        Expr::prime(expr.clone(), expr.span)
    } else {
        expr.clone()
    }
}

/// Puts `body` in the place of the body of `wrapper`, which is a `Let` or a `Call`.
///
/// A `Call` is dropped: the engines remember the value of a macro by its name, so another body must
/// not keep that name.
pub fn with_body(wrapper: &Expr, body: Expr) -> Expr {
    let ExprKind::Let { name, value, .. } = &wrapper.kind else {
        return body;
    };
    let ty = body.ty.clone();
    let kind = ExprKind::Let {
        name: *name,
        value: value.clone(),
        body: Box::new(body),
    };
    Expr::new(kind, ty, wrapper.span)
}
