//! Whether a protocol sees only the order of the identifiers, or also their values.
//!
//! It sees only the order if identifiers are stored, compared with each other and passed on, and never meet
//! another number. Then two assignments in the same order give the same verdicts.

use std::collections::HashMap;

use super::observed::{bound_terms, outer_binders, terms};
use crate::syntax::deeper;
use crate::typing::{Base, Binary, Fold, Holds, Local, Op, Protocol, Term, Unary};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum IdentifierUse {
    #[default]
    None,
    Order,
    Values,
}

/// Where a value holds identifiers. A set or a sequence has the content of its members.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Content {
    /// `⊥`, a symbol or an empty set, which can stand beside anything.
    Neutral,
    Plain,
    Identifier,
    /// A tuple with an identifier in some component.
    Tuple(Vec<Content>),
}

#[derive(Default)]
struct Analysis {
    usage: IdentifierUse,
    locals: HashMap<Local, Content>,
    constants: HashMap<u32, Content>,
    variables: HashMap<u32, Content>,
    /// The content of the indices of each variable that has them.
    indices: HashMap<u32, Content>,
}

pub fn analyse(protocol: &Protocol) -> IdentifierUse {
    let mut analysis = Analysis::default();
    for (index, fixed) in (0..).zip(&protocol.fixed) {
        if fixed.parameters.is_empty() {
            let content = analysis.content(&fixed.value);
            analysis.constants.insert(index, content);
        } else {
            // A graph file may put other numbers beside the default of an input.
            analysis.expect_plain(&fixed.value);
        }
    }
    for (index, variable) in (0..).zip(&protocol.variables) {
        if let Some((local, set)) = &variable.index {
            let content = analysis.bind(*local, set);
            analysis.indices.insert(index, content);
        }
        let content = analysis.common(std::iter::once(&variable.domain).chain(&variable.drawn));
        analysis.variables.insert(index, content);
        if let Holds::Sequence(longest) = &variable.holds {
            analysis.expect_plain(longest);
        }
    }
    for (local, set) in outer_binders(protocol) {
        analysis.bind(local, set);
    }
    for term in terms(protocol) {
        analysis.content(term);
    }
    for term in bound_terms(protocol) {
        analysis.expect_plain(term);
    }
    analysis.usage
}

impl Content {
    fn has_identifier(&self) -> bool {
        matches!(self, Self::Identifier | Self::Tuple(_))
    }

    fn tuple(components: Vec<Self>) -> Self {
        if components.iter().any(Self::has_identifier) {
            Self::Tuple(components)
        } else {
            Self::Plain
        }
    }
}

impl Analysis {
    fn content(&mut self, term: &Term) -> Content {
        deeper(|| self.content_by_operator(term))
    }

    fn content_by_operator(&mut self, term: &Term) -> Content {
        let known = |content: Option<&Content>| content.cloned().unwrap_or(Content::Plain);
        match (term.op, &term.args[..]) {
            (Op::Literal(_), _) if term.ty.base == Base::Never => Content::Neutral,
            (Op::Local(local), _) => known(self.locals.get(&local)),
            (Op::Constant(index), _) => known(self.constants.get(&index)),
            (Op::Unary(Unary::Id), [owner]) => {
                self.content(owner);
                self.usage = self.usage.max(IdentifierUse::Order);
                Content::Identifier
            }
            (Op::Read(variable), [owner, index @ ..]) => {
                self.content(owner);
                self.match_index(variable, index);
                known(self.variables.get(&variable))
            }
            (Op::Assign(variable), [index @ .., value]) => {
                self.match_index(variable, index);
                let content = self.content(value);
                self.unify(content, known(self.variables.get(&variable)));
                Content::Neutral
            }
            (Op::Let(local) | Op::Each(local), [value, body]) => {
                self.bind(local, value);
                self.content(body)
            }
            (Op::If | Op::When, [condition, branches @ ..]) => {
                self.content(condition);
                self.common(branches)
            }
            (Op::Tuple | Op::Binary(Binary::Product), components) => Content::tuple(
                components
                    .iter()
                    .map(|component| self.content(component))
                    .collect(),
            ),
            (Op::Binary(Binary::Element | Binary::Take), [whole, number]) => {
                self.part(term, whole, number)
            }
            (Op::Binary(Binary::Compare(_) | Binary::Member | Binary::Subset), operands)
            | (Op::Unary(Unary::Size), operands) => {
                self.common(operands);
                Content::Plain
            }
            (Op::Fold(Fold::Kth), [rank, nest]) => {
                self.expect_plain(rank);
                self.content(nest)
            }
            (Op::Fold(Fold::Filter | Fold::ArgMin | Fold::ArgMax), [nest]) => {
                self.content(nest);
                match nest.op {
                    Op::Each(local) => known(self.locals.get(&local)),
                    _ => Content::Plain,
                }
            }
            (op, operands) if passes_values_on(op) => self.common(operands),
            (op, operands) => {
                for operand in operands {
                    self.expect_plain(operand);
                }
                if op == Op::Block {
                    Content::Neutral
                } else {
                    Content::Plain
                }
            }
        }
    }

    /// A component of a tuple, an element of a sequence, or the start of one.
    fn part(&mut self, term: &Term, whole: &Term, number: &Term) -> Content {
        self.expect_plain(number);
        let content = self.content(whole);
        let is_of_tuple =
            term.op == Op::Binary(Binary::Element) && matches!(whole.ty.base, Base::Tuple(_));
        match (content, number.op) {
            (
                Content::Tuple(mut components),
                Op::Literal(crate::typing::Literal::Int(position)),
            ) if is_of_tuple => components.swap_remove(position as usize - 1),
            (content, _) => content,
        }
    }

    fn bind(&mut self, local: Local, value: &Term) -> Content {
        let content = self.content(value);
        self.locals.insert(local, content.clone());
        content
    }

    fn match_index(&mut self, variable: u32, index: &[Term]) {
        let content = self.common(index);
        let declared = self
            .indices
            .get(&variable)
            .cloned()
            .unwrap_or(Content::Neutral);
        self.unify(content, declared);
    }

    fn expect_plain(&mut self, term: &Term) {
        if self.content(term).has_identifier() {
            self.usage = IdentifierUse::Values;
        }
    }

    /// The content of terms whose values are compared, or can stand in for each other.
    fn common<'t>(&mut self, terms: impl IntoIterator<Item = &'t Term>) -> Content {
        let mut common = Content::Neutral;
        for term in terms {
            let content = self.content(term);
            common = self.unify(common, content);
        }
        common
    }

    fn unify(&mut self, first: Content, second: Content) -> Content {
        match (first, second) {
            (Content::Neutral, other) | (other, Content::Neutral) => other,
            (Content::Tuple(first), Content::Tuple(second)) if first.len() == second.len() => {
                Content::tuple(
                    first
                        .into_iter()
                        .zip(second)
                        .map(|(a, b)| self.unify(a, b))
                        .collect(),
                )
            }
            (first, second) if first == second => first,
            _ => {
                self.usage = IdentifierUse::Values;
                Content::Plain
            }
        }
    }
}

/// Whether the result is made of the operands or their members, which it at most compares.
fn passes_values_on(op: Op) -> bool {
    use Binary::{Append, Difference, Greatest, Intersection, Least, Union};
    matches!(
        op,
        Op::Prime
            | Op::Call(_)
            | Op::Set
            | Op::Sequence
            | Op::Fold(Fold::Image)
            | Op::Unary(Unary::Only | Unary::Min | Unary::Max | Unary::Choose | Unary::Random)
            | Op::Binary(Least | Greatest | Union | Intersection | Difference | Append)
    )
}
