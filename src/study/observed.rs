//! What a protocol can see of a network, beyond its links and its root.
//!
//! The analysis reads the whole text: domains, constants, actions and claims. Where it is unsure, it answers
//! that the protocol can see the thing, which costs time and never a verdict.

use super::identifier_use::{self, IdentifierUse};
use super::order_use;
use crate::ir::{Expr, ExprKind, Node, Protocol, Unary};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Observed {
    pub identifiers: IdentifierUse,
    pub local_orders: bool,
    /// Whether the protocol tells left from right, so that a ring differs from its mirror image.
    pub orientation: bool,
    /// Whether the protocol breaks a tie by the positions of processors, as `argmin` over `V` does.
    pub numbering: bool,
    pub inputs: Vec<Input>,
}

/// An input that the protocol reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub name: String,
    pub is_on_links: bool,
}

impl Observed {
    pub fn of(protocol: &Protocol) -> Self {
        let orders = order_use::analyse(protocol);
        let mut observed = Self {
            identifiers: identifier_use::analyse(protocol),
            local_orders: orders.local_orders,
            numbering: orders.numbering,
            ..Self::default()
        };
        for root in protocol.roots().into_iter().flat_map(Node::expressions) {
            root.walk(&mut |expr| observed.note(protocol, expr));
        }
        observed
    }

    /// Notes whether one operation tells left from right, or reads an input.
    fn note(&mut self, protocol: &Protocol, expr: &Expr) {
        if let ExprKind::Unary {
            op: Unary::Left | Unary::Right | Unary::Index,
            ..
        } = expr.kind
        {
            self.orientation = true;
        }
        let Some(fixed) = expr.fixed() else { return };
        let fixed = &protocol.fixed[fixed];
        let is_input = !fixed.parameters.is_empty();
        if is_input {
            self.add_input(Input {
                name: fixed.name.text.clone(),
                is_on_links: fixed.parameters.len() == 2,
            });
        }
    }

    /// Adds what another protocol can see.
    pub fn include(&mut self, other: Self) {
        self.identifiers = self.identifiers.max(other.identifiers);
        self.local_orders |= other.local_orders;
        self.orientation |= other.orientation;
        self.numbering |= other.numbering;
        for input in other.inputs {
            self.add_input(input);
        }
    }

    pub fn reads_identifiers(&self) -> bool {
        self.identifiers != IdentifierUse::None
    }

    fn add_input(&mut self, input: Input) {
        if !self.inputs.contains(&input) {
            self.inputs.push(input);
        }
    }
}
