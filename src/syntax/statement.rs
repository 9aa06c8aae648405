//! Builds statements.

use super::ast::{Statement, StatementKind};
use super::node::{Node, Rule};
use super::{Builder, deeper};
use crate::base::text::counted;

fn inner_statements(node: &Node) -> impl Iterator<Item = &Node> {
    let is_statement = |rule| {
        matches!(
            rule,
            Rule::skip | Rule::block | Rule::branch | Rule::repetition | Rule::assignment
        )
    };
    node.children
        .iter()
        .filter(move |child| is_statement(child.rule))
}

impl Builder<'_> {
    pub fn statement(&mut self, node: &Node) -> Statement {
        let list = node.find(Rule::statements).unwrap_or(node);
        let inner: Vec<Statement> = deeper(|| {
            inner_statements(list)
                .map(|child| self.statement(child))
                .collect()
        });
        let kind = match node.rule {
            Rule::skip => StatementKind::Skip,
            Rule::assignment => self.assignment(node),
            Rule::branch | Rule::repetition => {
                let mut inner = inner.into_iter().map(Box::new);
                let body = inner.next().expect("the grammar requires a body");
                match node.find(Rule::binders) {
                    Some(binders) => StatementKind::For(self.binders(binders), body),
                    None => {
                        self.check_else(node);
                        StatementKind::If(
                            self.expression(node.get(Rule::expression)),
                            body,
                            inner.next(),
                        )
                    }
                }
            }
            _ => {
                for pair in inner.windows(2) {
                    self.check_same_line(&pair[0], &pair[1]);
                    self.check_indentation(&pair[0], &pair[1]);
                }
                StatementKind::Block(inner)
            }
        };
        Statement {
            kind,
            span: node.span,
        }
    }

    fn assignment(&mut self, node: &Node) -> StatementKind {
        let targets: Vec<_> = node
            .get(Rule::targets)
            .all(Rule::term)
            .map(|target| self.term(target))
            .collect();
        let values: Vec<_> = node
            .all(Rule::expression)
            .map(|value| self.expression(value))
            .collect();
        if targets.len() != values.len() {
            let (targets, values) = (
                counted(targets.len(), "variable"),
                counted(values.len(), "value"),
            );
            self.refuse(
                format!("this assigns {values} to {targets}"),
                node.span,
                "give one value for each variable",
            );
        }
        StatementKind::Assign(targets.into_iter().zip(values).collect())
    }
}
