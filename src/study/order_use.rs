//! Whether a protocol depends on the order in which a set of processors is visited.
//!
//! It does through `port` and `≻_p`, through ties in `argmin` and `argmax`, through a `for` whose turns do not
//! commute, through `priority` among the instances of an action, and through a quantifier whose early stop
//! may hide a fault.

use std::collections::HashSet;

use super::observed::{outer_binders, terms};
use crate::base::model::Comparison;
use crate::syntax::deeper;
use crate::typing::{
    Binary, Fold, Given, Holds, Literal, Local, Op, Protocol, Term, Type, Unary, Uses, Variable,
};

#[derive(Clone, Copy, Debug, Default)]
pub struct OrderUse {
    pub local_orders: bool,
    pub numbering: bool,
}

/// The order in which a set of processors is visited.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    LocalOrder,
    Position,
    Unknown,
}

struct Analysis<'a> {
    protocol: &'a Protocol,
    /// The bound names whose value may be `⊥` or a symbol.
    special: HashSet<Local>,
    /// The pairs of bound names that stand for neighbours, in both directions.
    adjacent: HashSet<(Local, Local)>,
    usage: OrderUse,
}

pub fn analyse(protocol: &Protocol) -> OrderUse {
    let mut analysis = Analysis {
        protocol,
        special: HashSet::new(),
        adjacent: HashSet::new(),
        usage: OrderUse::default(),
    };
    for (local, set) in outer_binders(protocol) {
        analysis.bind_member(local, set);
    }
    for term in terms(protocol) {
        term.walk(&mut |term| analysis.note_binding(term));
        term.walk(&mut |term| analysis.inspect(term));
    }
    for action in protocol.actions.iter().filter(|action| action.has_priority) {
        if let Some((_, set)) = &action.binder {
            analysis.depends_on_order_of(set);
        }
    }
    analysis.usage
}

impl Analysis<'_> {
    fn note_binding(&mut self, term: &Term) {
        match term.op {
            Op::Each(local) => self.bind_member(local, &term.args[0]),
            Op::Let(local) if self.may_be_special(&term.args[0]) => {
                self.special.insert(local);
            }
            _ => {}
        }
    }

    fn bind_member(&mut self, local: Local, set: &Term) {
        if has_special_values(&set.ty.member()) {
            self.special.insert(local);
        }
        let source = source_of(set);
        if source.op == Op::Unary(Unary::Neighbours)
            && let Op::Local(owner) = source.args[0].op
        {
            self.adjacent.extend([(local, owner), (owner, local)]);
        }
    }

    fn inspect(&mut self, term: &Term) {
        match (term.op, &term.args[..]) {
            (Op::Binary(Binary::Port), _) => self.usage.local_orders = true,
            (Op::Fold(Fold::ArgMin | Fold::ArgMax), [nest]) if may_tie(nest) => {
                self.depends_on_order_of(&nest.args[0]);
            }
            (Op::Each(local), [set, body])
                if body.uses.any(Uses::WRITE) && !turns_commute(local, body) =>
            {
                self.depends_on_order_of(set);
            }
            (Op::Fold(Fold::All | Fold::Some | Fold::One), [nest]) => self.inspect_quantifier(nest),
            _ => {}
        }
    }

    /// A quantifier stops once its answer is known, so a neighbour that comes first can hide another's fault.
    fn inspect_quantifier(&mut self, mut nest: &Term) {
        while let (Op::Each(_) | Op::When, [head, body]) = (nest.op, &nest.args[..]) {
            let is_locally_ordered =
                head.ty.holds_processor() && self.visit(head) != Visit::Position;
            if is_locally_ordered && self.may_fault_within(body, &[]) {
                self.usage.local_orders = true;
            }
            nest = body;
        }
    }

    fn depends_on_order_of(&mut self, set: &Term) {
        if set.ty.holds_processor() {
            self.usage.local_orders |= self.visit(set) != Visit::Position;
            self.usage.numbering |= self.visit(set) != Visit::LocalOrder;
        }
    }

    fn visit(&self, set: &Term) -> Visit {
        let source = source_of(set);
        match (source.op, &source.args[..]) {
            (Op::Unary(Unary::Neighbours | Unary::Children), _) => Visit::LocalOrder,
            (Op::Given(Given::Everyone) | Op::Chain(_), _) => Visit::Position,
            (Op::Binary(Binary::Union), [neighbours, added] | [added, neighbours])
                if has_place_in_order_of(added, source_of(neighbours)) =>
            {
                Visit::LocalOrder
            }
            (Op::Read(variable), _) => match &self.protocol.variables[variable as usize] {
                Variable {
                    holds: Holds::Subset,
                    domain,
                    ..
                } => self.visit(domain),
                _ => Visit::Unknown,
            },
            _ => Visit::Unknown,
        }
    }

    /// Whether any part of a term may fault. `tested` are terms that are known not to be `⊥` here.
    fn may_fault_within<'t>(&self, term: &'t Term, tested: &[&'t Term]) -> bool {
        if self.may_fault(term, tested) {
            return true;
        }
        // After a step, the same text may have another value.
        let outer = if term.op == Op::Prime { &[] } else { tested };
        let mut tested = outer.to_vec();
        for (index, operand) in term.args.iter().enumerate() {
            if deeper(|| self.may_fault_within(operand, &tested)) {
                return true;
            }
            match (term.op, index) {
                (Op::And, _) | (Op::Implies | Op::When | Op::If, 0) => {
                    note_tests(operand, true, &mut tested)
                }
                (Op::Or, _) => note_tests(operand, false, &mut tested),
                (Op::If, 1) => {
                    tested.truncate(outer.len());
                    note_tests(&term.args[0], false, &mut tested);
                }
                _ => {}
            }
        }
        false
    }

    /// Whether the operator of a term can fault for some members of a set and not for others.
    fn may_fault(&self, term: &Term, tested: &[&Term]) -> bool {
        let is_special = |operand: &Term| {
            let is_tested =
                operand.ty.symbols == 0 && tested.iter().any(|known| are_alike(known, operand));
            self.may_be_special(operand) && !is_tested
        };
        use Binary::{Compare, Difference, Element, Intersection, Member, Modulo, Power, Quotient};
        match (term.op, &term.args[..]) {
            (Op::Unary(Unary::Only | Unary::Min | Unary::Max | Unary::InReach), _) => true,
            (Op::Fold(Fold::Kth | Fold::ArgMin | Fold::ArgMax), _) => true,
            (Op::Binary(Element | Power | Binary::Take | Binary::Agree), _) => true,
            (Op::Binary(Quotient | Modulo), [dividend, divisor]) => {
                is_special(dividend) || !is_constant(divisor)
            }
            (Op::Input(_), [owner, neighbour]) => !self.are_adjacent(owner, neighbour),
            (Op::Read(variable), [owner, index]) => {
                !(self.is_indexed_by_neighbours(variable) && self.are_adjacent(owner, index))
            }
            (Op::Binary(Compare(Comparison::Equal | Comparison::Unequal)), _) => false,
            (
                Op::Binary(Member | Binary::Subset | Binary::Union | Intersection | Difference),
                [.., set],
            ) => is_special(set),
            (Op::Binary(Compare(_) | Binary::Least | Binary::Greatest), operands) => operands
                .iter()
                .any(|operand| is_special(operand) || has_special_parts(&operand.ty)),
            (Op::Fold(Fold::Sum), [nest]) => has_special_values(&nest.ty),
            (Op::If | Op::Each(_) | Op::When | Op::Chain(_), [head, ..]) => is_special(head),
            (
                Op::Let(_)
                | Op::Call(_)
                | Op::Prime
                | Op::Tuple
                | Op::Sequence
                | Op::Set
                | Op::Fold(_),
                _,
            ) => false,
            (_, operands) => operands.iter().any(is_special),
        }
    }

    /// The type of a parameter always allows `⊥` and symbols, so a bound name is judged by its binding.
    fn may_be_special(&self, term: &Term) -> bool {
        match term.op {
            Op::Local(local) => self.special.contains(&local),
            _ => has_special_values(&term.ty),
        }
    }

    fn are_adjacent(&self, first: &Term, second: &Term) -> bool {
        matches!((first.op, second.op), (Op::Local(a), Op::Local(b)) if self.adjacent.contains(&(a, b)))
    }

    fn is_indexed_by_neighbours(&self, variable: u32) -> bool {
        let variable = &self.protocol.variables[variable as usize];
        variable.index.as_ref().is_some_and(|(_, set)| {
            set.op == Op::Unary(Unary::Neighbours) && set.args[0].op == Op::Local(variable.owner)
        })
    }
}

fn has_special_values(ty: &Type) -> bool {
    ty.bottom || ty.symbols != 0
}

fn has_special_parts(ty: &Type) -> bool {
    ty.parts()
        .iter()
        .any(|part| has_special_values(part) || has_special_parts(part))
}

fn is_constant(term: &Term) -> bool {
    term.is_closed() && term.uses == Uses::NOTHING
}

/// The set from which a set is taken by filters, and whose order it keeps.
fn source_of(mut set: &Term) -> &Term {
    loop {
        set = match (set.op, &set.args[..]) {
            (Op::Call(_) | Op::Let(_), [.., body]) => body,
            (Op::Fold(Fold::Filter), [nest]) => &nest.args[0],
            (Op::Binary(Binary::Difference), [kept, _]) => kept,
            _ => return set,
        };
    }
}

/// Adds the terms that are not `⊥` wherever a condition has this truth value.
fn note_tests<'t>(condition: &'t Term, truth: bool, tested: &mut Vec<&'t Term>) {
    let comparison = if truth {
        Comparison::Unequal
    } else {
        Comparison::Equal
    };
    let connective = if truth { Op::And } else { Op::Or };
    match &condition.args[..] {
        [value, bottom]
            if condition.op == Op::Binary(Binary::Compare(comparison))
                && bottom.op == Op::Literal(Literal::Bottom) =>
        {
            tested.push(value)
        }
        parts if condition.op == connective => {
            for part in parts {
                deeper(|| note_tests(part, truth, tested));
            }
        }
        _ => {}
    }
}

fn are_alike(first: &Term, second: &Term) -> bool {
    first.op == second.op
        && first.args.len() == second.args.len()
        && deeper(|| {
            first
                .args
                .iter()
                .zip(&second.args)
                .all(|(a, b)| are_alike(a, b))
        })
}

/// Whether `neighbours` is some `N_p`, and `added` lists nothing but `⊥` and `p`.
fn has_place_in_order_of(added: &Term, neighbours: &Term) -> bool {
    let is_owner =
        |member: &Term| matches!(member.op, Op::Local(_)) && member.op == neighbours.args[0].op;
    neighbours.op == Op::Unary(Unary::Neighbours)
        && added.op == Op::Set
        && added
            .args
            .iter()
            .all(|member| member.op == Op::Literal(Literal::Bottom) || is_owner(member))
}

/// Whether two members can have the same key in the nest of an `argmin` or an `argmax`.
fn may_tie(nest: &Term) -> bool {
    let Op::Each(member) = nest.op else {
        return false;
    };
    let mut key = &nest.args[1];
    while key.op == Op::When {
        key = &key.args[1];
    }
    let is_unique = |term: &Term| {
        let term = term.unfolded();
        matches!(term.op, Op::Unary(Unary::Id) | Op::Binary(Binary::Port))
            && term.args[0].op == Op::Local(member)
            && term.args[1..].iter().all(|owner| !owner.mentions(member))
    };
    let key = key.unfolded();
    !(is_unique(key) || key.op == Op::Tuple && key.args.iter().any(is_unique))
}

/// Whether each turn of a `for` touches only its own entries of the variables that the loop assigns.
fn turns_commute(member: Local, body: &Term) -> bool {
    let assigned = body.assigned();
    let is_own = |index: &Term| index.op == Op::Local(member);
    let conflict = body.find(&mut |term| match (term.op, &term.args[..]) {
        (Op::Assign(_), [index, _]) => !is_own(index),
        (Op::Assign(_), _) => true,
        (Op::Read(variable), [_, index]) => assigned.contains(&variable) && !is_own(index),
        _ => false,
    });
    // A choice may depend on the draws of earlier turns.
    let mixes_choice_and_chance = body.uses.any(Uses::CHOICE) && body.uses.any(Uses::CHANCE);
    conflict.is_none() && !mixes_choice_and_chance
}
