//! Typed statements.

use std::collections::HashSet;

use super::expr::Expr;
use super::ids::{Local, VariableId};
use super::uses::Uses;
use crate::base::diagnostic::Span;
use crate::syntax::deeper;

/// A statement. It is built by [`Stmt::new`] and never changed, since it caches its effects.
#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
    pub uses: Uses,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Statements in order. `skip` is the empty block.
    Block(Vec<Stmt>),
    If {
        condition: Expr,
        then: Box<Stmt>,
        otherwise: Box<Stmt>,
    },
    For {
        name: Local,
        set: Expr,
        body: Box<Stmt>,
    },
    Let {
        name: Local,
        value: Expr,
        body: Box<Stmt>,
    },
    /// `x_p := value` or `x_p[index] := value`, where `p` is the processor that moves.
    Assign {
        variable: VariableId,
        index: Option<Expr>,
        value: Expr,
    },
}

/// An expression or a statement, for walks that meet both.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Expr(&'a Expr),
    Stmt(&'a Stmt),
}

impl<'a> Node<'a> {
    /// The expressions in it that are part of no other expression, in order.
    pub fn expressions(self) -> Vec<&'a Expr> {
        let mut found = Vec::new();
        let mut pending = vec![self];
        while let Some(node) = pending.pop() {
            match node {
                Node::Expr(expr) => found.push(expr),
                Node::Stmt(statement) => pending.extend(statement.children().into_iter().rev()),
            }
        }
        found
    }
}

impl Stmt {
    pub fn new(kind: StmtKind, span: Span) -> Self {
        let mut uses = match kind {
            StmtKind::Assign { .. } => Uses::WRITE,
            _ => Uses::NOTHING,
        };
        for child in kind.children() {
            uses |= match child {
                Node::Expr(expr) => expr.uses,
                Node::Stmt(statement) => statement.uses,
            };
        }
        Self { kind, span, uses }
    }

    pub fn skip(span: Span) -> Self {
        Self::new(StmtKind::Block(Vec::new()), span)
    }

    pub fn is_skip(&self) -> bool {
        matches!(&self.kind, StmtKind::Block(inner) if inner.is_empty())
    }

    /// The direct parts, in the order in which they are first evaluated.
    pub fn children(&self) -> Vec<Node<'_>> {
        self.kind.children()
    }

    /// The expressions in it that are part of no other expression, in order.
    pub fn expressions(&self) -> Vec<&Expr> {
        Node::Stmt(self).expressions()
    }

    /// This statement and all within it, in preorder.
    pub fn statements(&self) -> Vec<&Self> {
        let mut found = Vec::new();
        let mut pending = vec![Node::Stmt(self)];
        while let Some(node) = pending.pop() {
            if let Node::Stmt(statement) = node {
                found.push(statement);
                pending.extend(statement.children().into_iter().rev());
            }
        }
        found
    }

    /// The variables that it may assign.
    pub fn assigned(&self) -> HashSet<VariableId> {
        let mut variables = HashSet::new();
        for statement in self.statements() {
            if let StmtKind::Assign { variable, .. } = statement.kind {
                variables.insert(variable);
            }
        }
        variables
    }

    /// The same statement with each of its [`Self::expressions`] rewritten.
    pub fn map_expressions(&self, rewrite: &mut impl FnMut(&Expr) -> Expr) -> Self {
        let kind = deeper(|| match &self.kind {
            StmtKind::Block(inner) => StmtKind::Block(
                inner
                    .iter()
                    .map(|one| one.map_expressions(rewrite))
                    .collect(),
            ),
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => StmtKind::If {
                condition: rewrite(condition),
                then: Box::new(then.map_expressions(rewrite)),
                otherwise: Box::new(otherwise.map_expressions(rewrite)),
            },
            StmtKind::For { name, set, body } => StmtKind::For {
                name: *name,
                set: rewrite(set),
                body: Box::new(body.map_expressions(rewrite)),
            },
            StmtKind::Let { name, value, body } => StmtKind::Let {
                name: *name,
                value: rewrite(value),
                body: Box::new(body.map_expressions(rewrite)),
            },
            StmtKind::Assign {
                variable,
                index,
                value,
            } => StmtKind::Assign {
                variable: *variable,
                index: index.as_ref().map(&mut *rewrite),
                value: rewrite(value),
            },
        });
        Self::new(kind, self.span)
    }
}

impl StmtKind {
    /// The expressions and statements directly within this one.
    fn children(&self) -> Vec<Node<'_>> {
        match self {
            Self::Block(inner) => inner.iter().map(Node::Stmt).collect(),
            Self::If {
                condition,
                then,
                otherwise,
            } => {
                vec![
                    Node::Expr(condition),
                    Node::Stmt(then),
                    Node::Stmt(otherwise),
                ]
            }
            Self::For { set, body, .. } => vec![Node::Expr(set), Node::Stmt(body)],
            Self::Let { value, body, .. } => vec![Node::Expr(value), Node::Stmt(body)],
            Self::Assign { index, value, .. } => {
                index.iter().chain([value]).map(Node::Expr).collect()
            }
        }
    }
}

// A simultaneous assignment nests one `Let` for each value, so statements can be deep too.
impl Clone for Stmt {
    fn clone(&self) -> Self {
        Self {
            kind: deeper(|| self.kind.clone()),
            ..*self
        }
    }
}

impl Drop for Stmt {
    fn drop(&mut self) {
        let kind = std::mem::replace(&mut self.kind, StmtKind::Block(Vec::new()));
        deeper(|| drop(kind));
    }
}
