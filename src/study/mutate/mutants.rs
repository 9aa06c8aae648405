//! A protocol without one of its clauses or actions. The text is edited, as its author would edit it.

use std::collections::BTreeSet;

use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::document::Text;
use crate::ir::Protocol;
use crate::syntax::ast::{Binary, Body, Entry, Expr, ExprKind, Statement, StatementKind};
use crate::syntax::deeper;

#[derive(Clone, Debug)]
pub struct Mutant {
    /// The name of the definition, or the label of the action.
    pub within: String,
    /// `None` for a whole action.
    pub clause: Option<String>,
    pub line: usize,
    span: Span,
    /// What stands in its place: `true` for a conjunct, `false` for a disjunct or a guard.
    neutral: bool,
}

/// One for each action, and for each conjunct and disjunct that an action uses, in the order of the text.
pub fn mutants(protocol: &Protocol) -> Vec<Mutant> {
    let mut used = BTreeSet::new();
    for action in &protocol.actions {
        for root in action.expressions() {
            root.walk(&mut |expr| {
                if let Some(name) = expr.definition() {
                    used.insert(name);
                }
            });
        }
    }
    let document = &protocol.document;
    let replaced = document
        .replaced
        .iter()
        .filter(|entry| used.contains(&entry.name.span));
    let mut mutants = Vec::new();
    for entry in replaced.chain(&document.entries) {
        let mut clauses = Vec::new();
        match &entry.body {
            Body::Definition { value, .. } if used.contains(&entry.name.span) => {
                find_clauses(value, &mut clauses)
            }
            Body::Action {
                binder,
                guard,
                statement,
                ..
            } => {
                mutants.push(Mutant {
                    clause: None,
                    ..Mutant::new(protocol, entry, (guard.span, false))
                });
                binder
                    .iter()
                    .map(|binder| &binder.set)
                    .chain([guard])
                    .for_each(|expr| find_clauses(expr, &mut clauses));
                find_in_statement(statement, &mut clauses);
            }
            _ => {}
        }
        mutants.extend(
            clauses
                .into_iter()
                .map(|clause| Mutant::new(protocol, entry, clause)),
        );
    }
    mutants
}

fn find_clauses(expr: &Expr, clauses: &mut Vec<(Span, bool)>) {
    let connective = |expr: &Expr| match expr.kind {
        ExprKind::Binary(op @ (Binary::And | Binary::Or), ..) => Some(op),
        _ => None,
    };
    for part in expr.parts() {
        if connective(expr).is_some() && connective(part) != connective(expr) {
            clauses.push((part.span, connective(expr) == Some(Binary::And)));
        }
        deeper(|| find_clauses(part, clauses));
    }
}

fn find_in_statement(statement: &Statement, clauses: &mut Vec<(Span, bool)>) {
    let (expressions, inner): (Vec<&Expr>, Vec<&Statement>) = match &statement.kind {
        StatementKind::Skip => return,
        StatementKind::Assign(pairs) => (pairs.iter().map(|pair| &pair.1).collect(), Vec::new()),
        StatementKind::Block(inner) => (Vec::new(), inner.iter().collect()),
        StatementKind::If(test, then, otherwise) => (
            vec![test],
            [&**then].into_iter().chain(otherwise.as_deref()).collect(),
        ),
        StatementKind::For(binders, body) => (
            binders.iter().map(|binder| &binder.set).collect(),
            vec![body],
        ),
    };
    expressions
        .into_iter()
        .for_each(|expr| find_clauses(expr, clauses));
    inner
        .into_iter()
        .for_each(|statement| deeper(|| find_in_statement(statement, clauses)));
}

impl Mutant {
    fn new(protocol: &Protocol, entry: &Entry, (span, neutral): (Span, bool)) -> Self {
        let (within, clause) = (entry.name.text.clone(), Some(protocol.sources.quote(span)));
        Self {
            within,
            clause,
            line: protocol.sources.line(span),
            span,
            neutral,
        }
    }

    /// The protocol without it, and with the constants of its files.
    pub fn of(&self, protocol: &Protocol) -> Result<Protocol> {
        let mut files = (0..).map(|file| {
            let source = protocol.sources.file(file);
            let mut text = source.text.clone();
            if file == self.span.file {
                text.replace_range(self.span.range(), &format!(" {} ", self.neutral));
            }
            Text {
                name: source.name.clone(),
                identity: file.to_string(),
                text,
            }
        });
        let mut next = || files.next().expect("the numbers do not end");
        Protocol::read_edited(next(), &mut |_, _| Ok::<_, Diagnostic>(next()))
    }
}
