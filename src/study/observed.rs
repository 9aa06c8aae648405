//! What a protocol can see of a network, beyond its links and its root.
//!
//! The analysis reads the whole text: domains, constants, actions and claims. Where it is unsure, it answers
//! that the protocol can see the thing, which costs time and never a verdict.

use super::identifier_use::{self, IdentifierUse};
use super::order_use;
use crate::syntax::ast::Form;
use crate::typing::{Binary, Fraction, Holds, Local, Op, Protocol, Term, Unary};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Observed {
    pub identifiers: IdentifierUse,
    pub local_orders: bool,
    /// Whether it tells left from right, so that a ring differs from its mirror image.
    pub orientation: bool,
    /// Whether it breaks a tie by the positions of processors, as `argmin` over `V` does.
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
        for term in terms(protocol) {
            term.walk(&mut |term| match term.op {
                Op::Unary(Unary::Left | Unary::Right | Unary::Index) => observed.orientation = true,
                Op::Input(index) | Op::Binary(Binary::WeightedDistance(index)) => {
                    let input = &protocol.fixed[index as usize];
                    let is_on_links = input.parameters.len() == 2;
                    observed.add_input(Input {
                        name: input.name.text.clone(),
                        is_on_links,
                    });
                }
                _ => {}
            });
        }
        observed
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

/// Every outermost term of a protocol. Constants and domains come before the terms that use them.
pub(super) fn terms(protocol: &Protocol) -> Vec<&Term> {
    let mut terms: Vec<&Term> = protocol.fixed.iter().map(|fixed| &fixed.value).collect();
    terms.extend(&protocol.identifiers);
    terms.extend(
        protocol
            .requirements
            .iter()
            .map(|requirement| &requirement.condition),
    );
    for variable in &protocol.variables {
        terms.extend(variable.index.as_ref().map(|(_, set)| set));
        terms.push(&variable.domain);
        terms.extend(&variable.drawn);
        if let Holds::Sequence(longest) = &variable.holds {
            terms.push(longest);
        }
    }
    for action in &protocol.actions {
        terms.extend(&action.only);
        terms.extend(action.binder.as_ref().map(|(_, set)| set));
        terms.extend([&action.guard, &action.statement]);
    }
    terms.extend(protocol.configurations.iter().map(|named| &named.statement));
    terms.extend(&protocol.legitimate);
    terms.extend(&protocol.reachables);
    for claim in &protocol.claims {
        terms.extend(claim.binders.iter().map(|(_, _, set)| set));
        terms.extend(&claim.from);
        terms.extend(claim.form.predicates());
    }
    terms.extend(bound_terms(protocol));
    terms
}

/// The terms in the bounds of claims.
pub(super) fn bound_terms(protocol: &Protocol) -> Vec<&Term> {
    let mut fractions = Vec::new();
    for claim in &protocol.claims {
        if let Form::Between { bound, .. }
        | Form::Worst { bound, .. }
        | Form::Expected { bound, .. } = &claim.form
        {
            fractions.push(bound);
        }
    }
    let mut terms = Vec::new();
    while let Some(fraction) = fractions.pop() {
        match fraction {
            Fraction::Whole(term) => terms.push(term),
            Fraction::Arithmetic(_, operands, _) => fractions.extend(operands.iter()),
            Fraction::If(condition, branches) => {
                terms.push(condition);
                fractions.extend(branches.iter());
            }
        }
    }
    terms
}

/// The names that are bound outside any term, each with its set: those of indices, actions and claims.
pub(super) fn outer_binders(protocol: &Protocol) -> Vec<(Local, &Term)> {
    let indices = protocol
        .variables
        .iter()
        .filter_map(|variable| variable.index.as_ref());
    let parameters = protocol
        .actions
        .iter()
        .filter_map(|action| action.binder.as_ref());
    let mut binders: Vec<(Local, &Term)> = indices
        .chain(parameters)
        .map(|(local, set)| (*local, set))
        .collect();
    for claim in &protocol.claims {
        binders.extend(claim.binders.iter().map(|(_, local, set)| (*local, set)));
    }
    binders
}
