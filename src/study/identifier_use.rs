//! Whether a protocol sees only the order of the identifiers, or also their values.
//!
//! It sees only the order if identifiers are stored, compared with each other and passed on, and never meet
//! another number. Then two assignments in the same order give the same verdicts. The analysis is a type
//! inference by unification, in which identifiers are a type of their own.

use std::collections::HashMap;

use crate::ir::analysis::passes_values_on;
use crate::ir::{
    Base, Binary, Comprehension, Expr, ExprKind, FixedId, Fold, Generator, Holds, ListKind, Local,
    Node, Protocol, Stmt, StmtKind, Unary, VariableId,
};
use crate::syntax::deeper;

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
    /// Values among which there is no identifier.
    Plain,
    Identifier,
    /// A tuple with an identifier in some component.
    Tuple(Vec<Content>),
}

#[derive(Default)]
struct Inference {
    usage: IdentifierUse,
    locals: HashMap<Local, Content>,
    constants: HashMap<FixedId, Content>,
    variables: HashMap<VariableId, Content>,
    /// The content of the indices of each variable that has them.
    indices: HashMap<VariableId, Content>,
}

/// What a protocol can see of the identifiers. Where that is not evident, the answer is their values.
pub fn analyse(protocol: &Protocol) -> IdentifierUse {
    let mut inference = Inference::default();
    inference.declare_fixed(protocol);
    inference.declare_variables(protocol);
    for (name, set) in protocol.outer_binders() {
        inference.bind(name, set);
    }
    for root in protocol.roots() {
        match root {
            Node::Expr(expr) => _ = inference.content(expr),
            Node::Stmt(statement) => inference.check_statement(statement),
        }
    }
    for expr in protocol.bound_expressions() {
        inference.expect_plain(expr);
    }
    inference.usage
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

impl Inference {
    fn declare_fixed(&mut self, protocol: &Protocol) {
        for (id, fixed) in FixedId::all().zip(&protocol.fixed) {
            if fixed.parameters.is_empty() {
                let content = self.content(&fixed.value);
                self.constants.insert(id, content);
            } else {
                // A graph file may put other numbers beside the default of an input.
                self.expect_plain(&fixed.value);
            }
        }
    }

    /// A variable holds identifiers where its domain does.
    fn declare_variables(&mut self, protocol: &Protocol) {
        for (id, variable) in VariableId::all().zip(&protocol.variables) {
            if let Some((name, set)) = &variable.index {
                let content = self.bind(*name, set);
                self.indices.insert(id, content);
            }
            let content = self.common(std::iter::once(&variable.domain).chain(&variable.drawn));
            self.variables.insert(id, content);
            if let Holds::Sequence(longest) = &variable.holds {
                self.expect_plain(longest);
            }
        }
    }

    /// Infers the types within a statement: an assignment unifies its value with its variable.
    fn check_statement(&mut self, statement: &Stmt) {
        for statement in statement.statements() {
            match &statement.kind {
                StmtKind::Block(_) => {}
                StmtKind::If { condition, .. } => _ = self.content(condition),
                StmtKind::For {
                    name, set: value, ..
                }
                | StmtKind::Let { name, value, .. } => {
                    self.bind(*name, value);
                }
                StmtKind::Assign {
                    variable,
                    index,
                    value,
                } => {
                    let declared = self.entry_of(*variable, index.as_ref());
                    let assigned = self.content(value);
                    self.unify(assigned, declared);
                }
            }
        }
    }

    /// Where the value of an expression holds identifiers. Notes how they are used on the way.
    fn content(&mut self, expr: &Expr) -> Content {
        deeper(|| match &expr.kind {
            ExprKind::Literal(_) if expr.ty.base == Base::Never => Content::Neutral,
            ExprKind::Local(name) => or_plain(self.locals.get(name)),
            ExprKind::Constant(constant) => or_plain(self.constants.get(constant)),
            ExprKind::Unary {
                op: Unary::Id,
                operand,
            } => {
                self.content(operand);
                self.usage = self.usage.max(IdentifierUse::Order);
                Content::Identifier
            }
            ExprKind::Read {
                variable,
                owner,
                index,
            } => {
                self.content(owner);
                self.entry_of(*variable, index.as_deref())
            }
            ExprKind::Let { name, value, body } => {
                self.bind(*name, value);
                self.content(body)
            }
            ExprKind::If {
                condition,
                then,
                otherwise,
            } => {
                self.content(condition);
                self.common([&**then, otherwise])
            }
            ExprKind::List {
                kind: ListKind::Tuple | ListKind::Product,
                items,
            } => Content::tuple(items.iter().map(|item| self.content(item)).collect()),
            ExprKind::Binary {
                op: Binary::Element | Binary::Take,
                left,
                right,
            } => self.part(left, right),
            ExprKind::Binary {
                op: Binary::Compare(_) | Binary::Member | Binary::Subset,
                ..
            }
            | ExprKind::Unary {
                op: Unary::Size, ..
            } => {
                self.common(expr.children());
                Content::Plain
            }
            ExprKind::Fold { kind, over } => self.fold(*kind, over),
            ExprKind::Kth { rank, over } => {
                self.expect_plain(rank);
                self.fold(Fold::Image, over)
            }
            _ if passes_values_on(expr) => self.common(expr.children()),
            _ => {
                for operand in expr.children() {
                    self.expect_plain(operand);
                }
                Content::Plain
            }
        })
    }

    fn fold(&mut self, kind: Fold, over: &Comprehension) -> Content {
        for generator in &over.generators {
            match generator {
                Generator::Each { name, set } => self.bind(*name, set),
                Generator::When(condition) => self.content(condition),
            };
        }
        if kind.is_aggregate() {
            self.expect_plain(&over.body);
            return Content::Plain;
        }
        let body = self.content(&over.body);
        let (member, _) = over.first_binder();
        if kind.selects_members() {
            or_plain(self.locals.get(&member))
        } else {
            body
        }
    }

    /// A component of a tuple, an element of a sequence, or the start of one.
    fn part(&mut self, whole: &Expr, number: &Expr) -> Content {
        self.expect_plain(number);
        let is_of_tuple = matches!(whole.ty.base, Base::Tuple(_));
        match (self.content(whole), number.as_integer()) {
            (Content::Tuple(mut components), Some(position)) if is_of_tuple => {
                components.swap_remove(position as usize - 1)
            }
            (content, _) => content,
        }
    }

    /// Binds a name to a value, or to each member of a set.
    fn bind(&mut self, name: Local, value: &Expr) -> Content {
        let content = self.content(value);
        self.locals.insert(name, content.clone());
        content
    }

    /// The content of a variable. An index is compared with the declared ones, and must be like them.
    fn entry_of(&mut self, variable: VariableId, index: Option<&Expr>) -> Content {
        let used = self.common(index);
        if let Some(declared) = self.indices.get(&variable) {
            self.unify(used, declared.clone());
        }
        or_plain(self.variables.get(&variable))
    }

    /// Notes that an expression is used as a number, so that an identifier in it shows its value.
    fn expect_plain(&mut self, expr: &Expr) {
        if self.content(expr).has_identifier() {
            self.usage = IdentifierUse::Values;
        }
    }

    /// The content of expressions whose values are compared, or can stand in for each other.
    fn common<'e>(&mut self, alternatives: impl IntoIterator<Item = &'e Expr>) -> Content {
        let mut common = Content::Neutral;
        for alternative in alternatives {
            let content = self.content(alternative);
            common = self.unify(common, content);
        }
        common
    }

    /// The content that both have. An identifier beside another number shows its value.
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

fn or_plain(known: Option<&Content>) -> Content {
    known.cloned().unwrap_or(Content::Plain)
}
