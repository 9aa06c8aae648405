//! An expression as a flat list in prefix notation, so that expressions can be compared and hashed
//! without their types and spans.

use super::expr::{Atom, Expr, ExprKind, Generator};
use super::ids::{FixedId, LabelId, Local, ReachableId, VariableId};
use super::operators::{Binary, Connective, Fold, ListKind, Unary};
use crate::base::diagnostic::Span;

/// One operation or generator, without its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Token {
    Atom(Atom),
    Hole(usize),
    Input(FixedId),
    Read(VariableId),
    AnyFired(LabelId),
    Reachable(ReachableId),
    Unary(Unary),
    Binary(Binary),
    Not,
    Logical(Connective),
    If,
    Prime,
    Let(Local),
    Call(Span),
    /// With the number of items.
    List(ListKind, usize),
    Fold(Fold),
    Kth,
    Each(Local),
    When,
    Chain(Local),
}

impl Token {
    /// The name that the token uses or binds.
    pub fn name_mut(&mut self) -> Option<&mut Local> {
        match self {
            Self::Atom(Atom::Local(name))
            | Self::Let(name)
            | Self::Each(name)
            | Self::Chain(name) => Some(name),
            _ => None,
        }
    }
}

impl Expr {
    /// The tokens in preorder. The generators of a fold follow it at once, and so fix its arity.
    pub fn spelling(&self) -> Vec<Token> {
        self.spelling_within(usize::MAX)
            .expect("no list is that long")
    }

    /// The spelling, unless it has more than `most` tokens.
    pub fn spelling_within(&self, most: usize) -> Option<Vec<Token>> {
        let mut tokens = Vec::new();
        let is_too_long = self.contains(|expr| {
            tokens.push(expr.token());
            if let Some(over) = expr.comprehension() {
                tokens.extend(over.generators.iter().map(|generator| match generator {
                    Generator::Each { name, .. } => Token::Each(*name),
                    Generator::When(_) => Token::When,
                }));
            }
            tokens.len() > most
        });
        (!is_too_long).then_some(tokens)
    }

    /// Whether both are spelt alike, with the same bound names.
    pub fn is_alike(&self, other: &Self) -> bool {
        self.token() == other.token() && self.spelling() == other.spelling()
    }

    /// The token for the top node of the expression, without its children.
    fn token(&self) -> Token {
        match self.kind {
            ExprKind::Literal(literal) => Token::Atom(Atom::Literal(literal)),
            ExprKind::Local(name) => Token::Atom(Atom::Local(name)),
            ExprKind::Given(given) => Token::Atom(Atom::Given(given)),
            ExprKind::Constant(constant) => Token::Atom(Atom::Constant(constant)),
            ExprKind::Hole(number) => Token::Hole(number),
            ExprKind::Input { input, .. } => Token::Input(input),
            ExprKind::Read { variable, .. } => Token::Read(variable),
            ExprKind::AnyFired(label) => Token::AnyFired(label),
            ExprKind::Reachable(set) => Token::Reachable(set),
            ExprKind::Unary { op, .. } => Token::Unary(op),
            ExprKind::Binary { op, .. } => Token::Binary(op),
            ExprKind::Not(_) => Token::Not,
            ExprKind::Logical { op, .. } => Token::Logical(op),
            ExprKind::If { .. } => Token::If,
            ExprKind::Prime(_) => Token::Prime,
            ExprKind::Let { name, .. } => Token::Let(name),
            ExprKind::Call { definition, .. } => Token::Call(definition),
            ExprKind::List { kind, ref items } => Token::List(kind, items.len()),
            ExprKind::Fold { kind, .. } => Token::Fold(kind),
            ExprKind::Kth { .. } => Token::Kth,
            ExprKind::Chain { name, .. } => Token::Chain(name),
        }
    }
}
