//! The typed tree: names are resolved, and every macro stands expanded where it is used.

use std::collections::HashSet;
use std::ops::BitOr;

use super::types::Type;
use crate::base::diagnostic::Span;
use crate::base::model::Comparison;
use crate::syntax::deeper;

/// A bound name. Numbers are never reused, and a binder's is lower than those inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Local(pub u32);

/// An expression or a statement.
#[derive(Clone, Debug)]
pub struct Term {
    pub op: Op,
    pub args: Vec<Term>,
    pub ty: Type,
    pub span: Span,
    pub uses: Uses,
    /// The outermost name that it uses and does not bind.
    outermost: Option<Local>,
}

/// What a term does with its arguments, which are listed in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Literal(Literal),
    Local(Local),
    Given(Given),
    /// An index into [`Protocol::fixed`](super::Protocol::fixed).
    Constant(u32),
    /// `[owner]` or `[owner, neighbour]`, likewise.
    Input(u32),
    /// `[owner]` or `[owner, index]`
    Read(u32),
    Unary(Unary),
    Binary(Binary),
    /// Whether any processor made a move of this label.
    AnyFired(u32),
    /// An index into [`Protocol::reachables`](super::Protocol::reachables).
    Reachable(u32),
    Not,
    And,
    Or,
    Implies,
    /// `[condition, then, otherwise]`
    If,
    Prime,
    /// `[value, body]`
    Let(Local),
    /// `[body]` of the definition whose name has this span. Its arguments are in `Let`s around it.
    Call(Span),
    Tuple,
    Sequence,
    Set,
    /// `[nest]`, or `[k, nest]` for `Kth`. A nest is `Each`s and `When`s around the term to fold.
    Fold(Fold),
    /// `[set, nest or statement]`
    Each(Local),
    /// `[condition, nest]`
    When,
    /// `[start, successor of the local]`
    Chain(Local),
    /// Statements in order.
    Block,
    /// `[value]` or `[index, value]`, to a variable of the processor that moves.
    Assign(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Bottom,
    Bool(bool),
    Int(i64),
    Symbol(u32),
    Processor(u32),
}

/// What the network gives without an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Given {
    Size,
    Edges,
    Root,
    MaxDegree,
    Diameter,
    Height,
    Everyone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    Abs,
    Size,
    Only,
    Min,
    Max,
    Choose,
    Random,
    Neighbours,
    Degree,
    Id,
    Left,
    Right,
    Index,
    Parent,
    Children,
    /// The processor itself, or a fault if the one that moves may not read it.
    InReach,
    Enabled,
    /// Whether an action of this label is enabled.
    Offers(u32),
    Moved,
    Fired(u32),
    /// Whether the processor is as this named configuration has it.
    At(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Quotient,
    Modulo,
    Power,
    Least,
    Greatest,
    Compare(Comparison),
    Member,
    Subset,
    Union,
    Intersection,
    Difference,
    Product,
    Range,
    Append,
    /// `[sequence or tuple, place from 1]`
    Element,
    /// `[sequence, most elements]`
    Take,
    /// Of two writes at once, each a pair of an index and a value: the second value, or a fault if they clash.
    Agree,
    /// `[q, p]`: the place of `q` in `p`'s local order: 0 for `⊥`, the neighbours from 1, and then `p`.
    Port,
    Distance,
    /// By this link input.
    WeightedDistance(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    All,
    Some,
    One,
    /// Adds integers.
    Sum,
    /// Counts the times that a condition holds.
    Count,
    /// The members for which a condition holds, in the order of their set.
    Filter,
    Image,
    Kth,
    ArgMin,
    ArgMax,
}

/// What a term's value depends on, beyond the network and its bound names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uses(u8);

impl Uses {
    pub const NOTHING: Self = Self(0);
    /// The configuration.
    pub const STATE: Self = Self(1);
    /// The step: who moved, or the configuration after it.
    pub const STEP: Self = Self(2);
    pub const CHOICE: Self = Self(4);
    pub const CHANCE: Self = Self(8);
    /// `reachable`, which only a search can tell.
    pub const SEARCH: Self = Self(16);
    /// It is a statement that assigns.
    pub const WRITE: Self = Self(32);

    pub fn any(self, of: Self) -> bool {
        self.0 & of.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Uses {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Op {
    pub fn uses(self) -> Uses {
        match self {
            Self::Read(_) | Self::Unary(Unary::Enabled | Unary::Offers(_) | Unary::At(_)) => {
                Uses::STATE
            }
            // It depends on who moves, and so is no constant.
            Self::Unary(Unary::InReach) => Uses::STATE,
            Self::Reachable(_) => Uses::STATE | Uses::SEARCH,
            Self::Prime | Self::AnyFired(_) | Self::Unary(Unary::Moved | Unary::Fired(_)) => {
                Uses::STEP
            }
            Self::Unary(Unary::Choose) => Uses::CHOICE,
            Self::Unary(Unary::Random) => Uses::CHANCE,
            Self::Assign(_) => Uses::WRITE,
            _ => Uses::NOTHING,
        }
    }
}

impl Term {
    pub fn new(op: Op, args: Vec<Self>, ty: Type, span: Span) -> Self {
        let uses = args.iter().fold(op.uses(), |uses, arg| uses | arg.uses);
        let outermost = match op {
            Op::Local(local) => Some(local),
            Op::Let(own) | Op::Each(own) | Op::Chain(own) => {
                let inside = args[1].outermost.filter(|&local| local < own);
                args[0].outermost.into_iter().chain(inside).min()
            }
            _ => args.iter().filter_map(|arg| arg.outermost).min(),
        };
        Self {
            op,
            args,
            ty,
            span,
            uses,
            outermost,
        }
    }

    /// Whether it binds every name that it uses.
    pub fn is_closed(&self) -> bool {
        self.outermost.is_none()
    }

    /// The first term within this one, itself included, that passes a test.
    pub fn find(&self, test: &mut impl FnMut(&Self) -> bool) -> Option<&Self> {
        if test(self) {
            Some(self)
        } else {
            deeper(|| self.args.iter().find_map(|arg| arg.find(test)))
        }
    }

    /// Calls `visit` on this term and on all within it.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        self.find(&mut |term| {
            visit(term);
            false
        });
    }

    /// The variables that a statement may assign.
    pub fn assigned(&self) -> HashSet<u32> {
        let mut variables = HashSet::new();
        self.walk(&mut |term| {
            if let Op::Assign(variable) = term.op {
                variables.insert(variable);
            }
        });
        variables
    }

    pub fn mentions(&self, local: Local) -> bool {
        self.find(&mut |term| term.op == Op::Local(local)).is_some()
    }

    /// The body of the definition that this term names, through any number of them.
    pub fn unfolded(&self) -> &Self {
        let mut term = self;
        while let Op::Call(_) = term.op {
            term = &term.args[0];
        }
        term
    }
}
