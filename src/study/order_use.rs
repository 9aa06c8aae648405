//! Whether a protocol depends on the order in which a set of processors is visited.
//!
//! It does through `port` and `≻_p`, through ties in `argmin` and `argmax`, through a `for` whose turns are
//! not independent, through `priority` among the instances of an action, and through a quantifier whose
//! early stop may hide an error.

use std::collections::HashSet;

use super::fallibility::{Fallibility, unfiltered};
use crate::ir::analysis::{Loop, Turns, may_tie};
use crate::ir::{
    Binary, Comprehension, Expr, ExprKind, Fold, Given, Holds, ListKind, Literal, Local, Node,
    Protocol, Stmt, StmtKind, Unary, Uses,
};

#[derive(Clone, Copy, Debug, Default)]
pub struct OrderUse {
    pub local_orders: bool,
    pub numbering: bool,
}

/// The order in which a set of processors is visited.
///
/// The type checker's `position` asks a weaker question, whether the positions can show, and so may take
/// a set to be in local order when it has at most one member. Here both kinds of order must be ruled out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum VisitOrder {
    Local,
    ByPosition,
    Unknown,
}

struct OrderSurvey<'a> {
    protocol: &'a Protocol,
    fallibility: Fallibility<'a>,
    usage: OrderUse,
}

/// The orders that a protocol may depend on. Where that is not evident, the answer is that it does.
pub fn analyse(protocol: &Protocol) -> OrderUse {
    let mut survey = OrderSurvey {
        protocol,
        fallibility: Fallibility::of(protocol),
        usage: OrderUse::default(),
    };
    for root in protocol.roots() {
        if let Node::Stmt(statement) = root {
            survey.inspect_loops(statement);
        }
        for expr in root.expressions() {
            expr.walk(&mut |part| survey.inspect(part));
        }
    }
    for action in protocol.actions.iter().filter(|action| action.has_priority) {
        if let Some((_, set)) = &action.binder {
            survey.depends_on_order_of(set);
        }
    }
    survey.usage
}

impl OrderSurvey<'_> {
    fn inspect_loops(&mut self, statement: &Stmt) {
        for statement in statement.statements() {
            if let StmtKind::For { name, set, body } = &statement.kind
                && depends_on_order_of_turns(*name, body)
            {
                self.depends_on_order_of(set);
            }
        }
    }

    /// Notes whether one operation depends on an order.
    fn inspect(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Binary {
                op: Binary::Port, ..
            } => self.usage.local_orders = true,
            ExprKind::Fold {
                kind: Fold::ArgMin | Fold::ArgMax,
                over,
            } if may_tie(over) => {
                let (_, set) = over.first_binder();
                self.depends_on_order_of(set);
            }
            ExprKind::Fold {
                kind: Fold::All | Fold::Some | Fold::One,
                over,
            } => self.inspect_quantifier(over),
            _ => {}
        }
    }

    /// A quantifier stops once its answer is known, so a neighbour that comes first can hide another's error.
    fn inspect_quantifier(&mut self, over: &Comprehension) {
        for (index, generator) in over.generators.iter().enumerate() {
            let set = generator.expr();
            let may_be_local =
                set.ty.holds_processor() && self.order_of(set) != VisitOrder::ByPosition;
            if may_be_local
                && self
                    .fallibility
                    .may_fail(&over.generators[index + 1..], &over.body)
            {
                self.usage.local_orders = true;
            }
        }
    }

    fn depends_on_order_of(&mut self, set: &Expr) {
        if set.ty.holds_processor() {
            let order = self.order_of(set);
            self.usage.local_orders |= order != VisitOrder::ByPosition;
            self.usage.numbering |= order != VisitOrder::Local;
        }
    }

    /// The order in which a set's members are visited, as far as the form of its expression tells.
    fn order_of(&self, set: &Expr) -> VisitOrder {
        match &unfiltered(set).kind {
            ExprKind::Unary {
                op: Unary::Neighbours | Unary::Children,
                ..
            } => VisitOrder::Local,
            ExprKind::Given(Given::Everyone) | ExprKind::Chain { .. } => VisitOrder::ByPosition,
            ExprKind::Binary {
                op: Binary::Union,
                left,
                right,
            } if extends_neighbourhood(left, right) || extends_neighbourhood(right, left) => {
                VisitOrder::Local
            }
            ExprKind::Read { variable, .. } => {
                let variable = &self.protocol.variables[*variable];
                match variable.holds {
                    Holds::Subset => self.order_of(&variable.domain),
                    _ => VisitOrder::Unknown,
                }
            }
            _ => VisitOrder::Unknown,
        }
    }
}

/// Whether `neighbours` is drawn from some `N_p`, and `added` lists nothing but `⊥` and `p`, which have
/// ranks in the local order of `p`.
fn extends_neighbourhood(neighbours: &Expr, added: &Expr) -> bool {
    let Some(owner) = unfiltered(neighbours).as_unary(Unary::Neighbours) else {
        return false;
    };
    let has_rank = |member: &Expr| {
        member.as_literal() == Some(Literal::Bottom)
            || owner.as_local().is_some_and(|name| member.is_local(name))
    };
    added
        .as_list(ListKind::Set)
        .is_some_and(|members| members.iter().all(has_rank))
}

/// Whether the order of the turns of a `for` may show in a verdict. Turns that merely commute are not
/// enough, since `well-defined` also tells whether there is an error.
fn depends_on_order_of_turns(member: Local, body: &Stmt) -> bool {
    if !body.uses.any(Uses::WRITE) {
        return false;
    }
    // A choice may depend on the draws of earlier turns.
    let mixes_choice_and_chance = body.uses.contains(Uses::CHOICE | Uses::CHANCE);
    let for_loop = Loop {
        member,
        body,
        mover: None,
        foreign_reads: &HashSet::new(),
    };
    mixes_choice_and_chance || for_loop.turns() != Turns::Independent
}
