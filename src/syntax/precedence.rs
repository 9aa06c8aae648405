//! The operators that the grammar's tokens stand for, and how tightly each binds.

use super::ast::Binary;
use super::node::Rule;
use crate::base::model::Comparison;

/// How tightly operators bind, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Whole,
    Iff,
    Implies,
    Or,
    And,
    Not,
    Relation,
    Sets,
    Range,
    Modulo,
    Sum,
    Product,
    Sign,
    Power,
}

/// The operator that an infix token stands for, or `None` for a relation such as `≤` or `∈`.
pub fn binary_operator(rule: Rule) -> Option<Binary> {
    Some(match rule {
        Rule::iff => Binary::Iff,
        Rule::implies => Binary::Implies,
        Rule::or => Binary::Or,
        Rule::and => Binary::And,
        Rule::union => Binary::Union,
        Rule::intersection => Binary::Intersection,
        Rule::difference => Binary::Difference,
        Rule::range => Binary::Range,
        Rule::modulo => Binary::Modulo,
        Rule::append => Binary::Append,
        Rule::plus => Binary::Add,
        Rule::minus => Binary::Subtract,
        Rule::times => Binary::Multiply,
        Rule::quotient => Binary::Quotient,
        Rule::ratio => Binary::Ratio,
        Rule::power => Binary::Power,
        _ => return None,
    })
}

/// How tightly an infix token binds.
pub fn infix_level(rule: Rule) -> Precedence {
    binary_operator(rule).map_or(Precedence::Relation, level_of)
}

/// How tightly an operator binds.
pub fn level_of(operator: Binary) -> Precedence {
    match operator {
        Binary::Iff => Precedence::Iff,
        Binary::Implies => Precedence::Implies,
        Binary::Or => Precedence::Or,
        Binary::And => Precedence::And,
        Binary::Union | Binary::Intersection | Binary::Difference => Precedence::Sets,
        Binary::Range => Precedence::Range,
        Binary::Modulo => Precedence::Modulo,
        Binary::Append | Binary::Add | Binary::Subtract => Precedence::Sum,
        Binary::Multiply | Binary::Quotient | Binary::Ratio => Precedence::Product,
        Binary::Power => Precedence::Power,
    }
}

/// The comparison that a token stands for, if it is one.
pub fn comparison(rule: Rule) -> Option<Comparison> {
    Some(match rule {
        Rule::equal => Comparison::Equal,
        Rule::unequal => Comparison::Unequal,
        Rule::less => Comparison::Less,
        Rule::at_most => Comparison::AtMost,
        Rule::greater => Comparison::Greater,
        Rule::at_least => Comparison::AtLeast,
        _ => return None,
    })
}

/// Whether an operator joins two conditions.
pub fn is_connective(sign: Binary) -> bool {
    matches!(
        sign,
        Binary::And | Binary::Or | Binary::Implies | Binary::Iff
    )
}
