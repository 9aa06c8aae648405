//! Tells from the form of an expression that it separates the members of a set.

use crate::ir::expr::{Comprehension, Expr, ExprKind};
use crate::ir::ids::Local;
use crate::ir::operators::{Binary, ListKind, Unary};
use crate::ir::uses::Uses;
use crate::syntax::deeper;

/// Whether it is evident that `expr` has a different value for each value of `name`.
pub fn is_injective(expr: &Expr, name: Local) -> bool {
    let injective = |part: &Expr| is_injective(part, name);
    let is_fixed = |part: &Expr| !part.mentions(name);
    let is_factor = |part: &Expr| part.as_integer().is_some_and(|factor| factor != 0);
    deeper(|| match &expr.kind {
        ExprKind::Local(own) => *own == name,
        ExprKind::Call { body, .. } => injective(body),
        ExprKind::Let { value, body, .. } => is_fixed(value) && injective(body),
        ExprKind::List {
            kind: ListKind::Tuple | ListKind::Sequence,
            items,
        } => items.iter().any(injective),
        ExprKind::Unary {
            op:
                Unary::Id | Unary::Index | Unary::Negate | Unary::Left | Unary::Right | Unary::InReach,
            operand,
        } => injective(operand),
        ExprKind::Binary { op, left, right } => match op {
            Binary::Port => is_fixed(right) && injective(left),
            Binary::Add | Binary::Subtract => {
                is_fixed(right) && injective(left) || is_fixed(left) && injective(right)
            }
            Binary::Multiply => {
                is_factor(right) && injective(left) || is_factor(left) && injective(right)
            }
            _ => false,
        },
        _ => false,
    })
}

/// Whether two members may have the same key in the comprehension of an `argmin` or an `argmax`.
pub fn may_tie(over: &Comprehension) -> bool {
    let (member, _) = over.first_binder();
    !breaks_every_tie(&over.body, member)
}

/// Whether `key` surely differs for any two values of `member`. One such part is enough for a tuple or a sequence.
fn breaks_every_tie(key: &Expr, member: Local) -> bool {
    let key = key.unfolded();
    match &key.kind {
        ExprKind::List {
            kind: ListKind::Tuple | ListKind::Sequence,
            items,
        } => items
            .iter()
            .any(|item| deeper(|| breaks_every_tie(item, member))),
        // Each member gets a draw of its own, which can make up for any difference.
        _ => is_injective(key, member) && !key.uses.any(Uses::CHOICE | Uses::CHANCE),
    }
}
