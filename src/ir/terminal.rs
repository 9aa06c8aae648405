//! What a condition on steps demands of a terminal configuration.
//!
//! No step leaves a terminal configuration, so without this `always A ∧ B'` could hold where
//! `always A` fails. The condition is read in Kleene's three-valued logic, with each part that
//! speaks of the step unknown, and must not be false. A count is known as an interval: it lies
//! between the count of the members that surely satisfy its condition, and that of those that may.

use std::collections::HashMap;

use super::expr::{Comprehension, Expr, ExprKind, Generator};
use super::ids::Local;
use super::logic::{and, not, or, with_body};
use super::operators::{Binary, Connective, Fold, Unary};
use super::types::{Base, Type};
use super::uses::Uses;
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::base::model::Comparison;
use crate::syntax::deeper;

/// What `condition` demands of a configuration whatever the step, if it speaks of steps and demands
/// anything.
pub fn demand(condition: &Expr) -> Option<Expr> {
    if !condition.uses.any(Uses::STEP) {
        return None;
    }
    let mut rewriter = WithoutStep {
        unknown: HashMap::new(),
        room: limits::EXPANDED_TERMS,
    };
    let demand = rewriter.resolve(condition, true);
    // A constant says nothing of a configuration. If it is false, the first step shows that.
    let is_constant = demand.is_closed() && !demand.uses.any(Uses::STATE);
    (!is_constant).then_some(demand)
}

/// Rewrites conditions on steps to conditions on one configuration.
struct WithoutStep {
    /// The names whose values depend on the step. A count, or a filter, has the interval of its size.
    unknown: HashMap<Local, Option<Interval>>,
    /// How many more nodes intervals may have. Each one copies its condition, so counts within counts
    /// would grow exponentially. Once there is no room, a count is simply unknown.
    room: usize,
}

/// The least and the greatest value that a number may have, whatever the step.
#[derive(Clone)]
struct Interval {
    least: Expr,
    most: Expr,
}

impl Interval {
    fn exactly(value: &Expr) -> Self {
        Self {
            least: value.clone(),
            most: value.clone(),
        }
    }

    /// The condition that `self ⋈ other` holds for some values of the intervals if `favoured`, and
    /// otherwise that it holds for all of them.
    fn compare(self, comparison: Comparison, other: Self, favoured: bool, span: Span) -> Expr {
        let test = |left, comparison, right| {
            Expr::binary(Binary::Compare(comparison), left, right, Type::BOOL, span)
        };
        match (comparison, favoured) {
            (Comparison::Unequal, _) => {
                not(self.compare(Comparison::Equal, other, !favoured, span))
            }
            // `=` accepts `⊥` and symbols, which `≤` does not. Only a known value can be one.
            (Comparison::Equal, true) if may_be_no_number(&self.least) => {
                other.contains(self.least, span)
            }
            (Comparison::Equal, true) if may_be_no_number(&other.least) => {
                self.contains(other.least, span)
            }
            (Comparison::Equal, true) => and(
                test(self.least, Comparison::AtMost, other.most),
                test(self.most, Comparison::AtLeast, other.least),
            ),
            (Comparison::Equal, false) => and(
                test(self.least, comparison, other.most),
                test(self.most, comparison, other.least),
            ),
            (Comparison::Less | Comparison::AtMost, true)
            | (Comparison::Greater | Comparison::AtLeast, false) => {
                test(self.least, comparison, other.most)
            }
            (Comparison::Less | Comparison::AtMost, false)
            | (Comparison::Greater | Comparison::AtLeast, true) => {
                test(self.most, comparison, other.least)
            }
        }
    }

    /// `value ∈ least..most`
    fn contains(self, value: Expr, span: Span) -> Expr {
        let range = Expr::binary(
            Binary::Range,
            self.least,
            self.most,
            Type::set(Type::INT),
            span,
        );
        Expr::binary(Binary::Member, value, range, Type::BOOL, span)
    }
}

fn may_be_no_number(value: &Expr) -> bool {
    value.ty != Type::INT
}

impl WithoutStep {
    /// Whether the value of an expression does not depend on the step.
    fn is_known(&self, expr: &Expr) -> bool {
        let is_unknown_name = |part: &Expr| {
            part.as_local()
                .is_some_and(|name| self.unknown.contains_key(&name))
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
                self.bind_unknown(*name, value);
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
            ExprKind::Fold {
                kind: Fold::One,
                over,
            } => match self.count(over, span) {
                Some(count) => {
                    let one = Interval::exactly(&Expr::integer(1, span));
                    count.compare(Comparison::Equal, one, favoured, span)
                }
                None => Expr::truth(favoured, span),
            },
            ExprKind::Binary {
                op: Binary::Compare(comparison),
                left,
                right,
            } => match (self.operand(left), self.operand(right)) {
                (Some(left), Some(right)) => left.compare(*comparison, right, favoured, span),
                _ => Expr::truth(favoured, span),
            },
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

    fn bind_unknown(&mut self, name: Local, value: &Expr) {
        let interval = self.size(value);
        self.unknown.insert(name, interval);
    }

    /// The interval of one side of a comparison, if that side is known or is a count.
    fn operand(&mut self, side: &Expr) -> Option<Interval> {
        if self.is_known(side) {
            Some(Interval::exactly(side))
        } else if side.ty.base == Base::Int {
            self.size(side)
        } else {
            None
        }
    }

    /// The interval of a count, or of the size of a filter, through any macros and names.
    fn size(&mut self, expr: &Expr) -> Option<Interval> {
        deeper(|| match &expr.kind {
            ExprKind::Fold {
                kind: Fold::Count | Fold::Filter,
                over,
            } => self.count(over, expr.span),
            ExprKind::Unary {
                op: Unary::Size,
                operand: inner,
            }
            | ExprKind::Call { body: inner, .. } => self.size(inner),
            ExprKind::Let { name, value, body } if !self.is_known(value) => {
                self.bind_unknown(*name, value);
                self.size(body)
            }
            ExprKind::Let { body, .. } => {
                let Interval { least, most } = self.size(body)?;
                Some(Interval {
                    least: with_body(expr, least),
                    most: with_body(expr, most),
                })
            }
            ExprKind::Local(name) if self.room > 0 => {
                let interval = self.unknown.get(name)?.clone()?;
                self.if_room_for(interval)
            }
            _ => None,
        })
    }

    /// The interval of the number of bindings for which the body is true, if all the sets are known.
    fn count(&mut self, over: &Comprehension, span: Span) -> Option<Interval> {
        if self.room == 0 || !over.binders().all(|(_, set)| self.is_known(set)) {
            return None;
        }
        let least = self.resolve_count(over, false, span);
        let most = self.resolve_count(over, true, span);
        self.if_room_for(Interval { least, most })
    }

    /// The count with each unknown part of its conditions taken so as to make them `favoured`.
    fn resolve_count(&mut self, over: &Comprehension, favoured: bool, span: Span) -> Expr {
        let mut generators = over.generators.clone();
        for generator in &mut generators {
            if let Generator::When(condition) = generator {
                *condition = self.resolve(condition, favoured);
            }
        }
        let body = self.resolve(&over.body, favoured);
        Expr::fold(
            Fold::Count,
            Comprehension::new(generators, body),
            Type::INT,
            span,
        )
    }

    /// Charges an interval to the room that is left.
    fn if_room_for(&mut self, interval: Interval) -> Option<Interval> {
        let mut nodes = 0;
        interval.least.walk(&mut |_| nodes += 1);
        interval.most.walk(&mut |_| nodes += 1);
        self.room = self.room.saturating_sub(nodes);
        (self.room > 0).then_some(interval)
    }
}
