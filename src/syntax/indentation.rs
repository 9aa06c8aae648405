//! Refuses text whose lines and indentation suggest another structure than the grammar gives it.

use std::iter::successors;

use itertools::Itertools;
use unicode_width::UnicodeWidthChar;

use super::ast::{Binary, Expr, ExprKind, Statement, StatementKind};
use super::builder::AstBuilder;
use super::node::{Node, Rule, skip_gap};
use super::precedence::is_connective;
use crate::base::diagnostic::{Diagnostic, Span};

/// The formatter indents nested expressions no further, so that there is always room on the line.
pub const DEEPEST_INDENT: usize = 80;

const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// Two neighbouring operands between which a line ends.
struct LineBreak {
    before: Span,
    after: Span,
}

/// The word that an `if` or a `for` starts with.
fn control_word(statement: &Statement) -> &'static str {
    if let StatementKind::For(..) = statement.kind {
        "for"
    } else {
        "if"
    }
}

impl AstBuilder<'_> {
    /// Refuses a statement that looks as if it belonged to the `if` or `for` before it.
    pub fn check_indentation(&mut self, earlier: &Statement, later: &Statement) {
        let bodies: Vec<&Statement> = last_bodies(earlier).collect();
        let Some((body, outer_bodies)) = bodies.split_last() else {
            return;
        };
        let Some(column) = self.indentation(later.span) else {
            return;
        };
        // Braces settle it, unless a line without them, other than `else if`, leads to them.
        let is_else_if =
            |inner: &&Statement| self.line_before(inner.span).trim_end().ends_with("else");
        if matches!(body.kind, StatementKind::Block(_)) && outer_bodies.iter().all(is_else_if) {
            return;
        }
        if self.seems_nested(column, earlier, &bodies) {
            let word = control_word(earlier);
            let error = Diagnostic::ambiguity(format!(
                "this statement is indented as if it were under the `{word}`"
            ))
            .at(later.span, format!("but it runs after the `{word}`"))
            .at(body.span, "without braces, only one statement is under it")
            .help(format!(
                "put `{{ … }}` around both statements, or line this one up with the `{word}`"
            ));
            self.diagnostics.push(error);
        }
    }

    /// Whether a line that starts at `column` seems to belong to `control`, an `if` or a `for` that
    /// ends with these nested `bodies`.
    fn seems_nested(&self, column: usize, control: &Statement, bodies: &[&Statement]) -> bool {
        let opening = self.line_before(control.span);
        let is_as_deep_as = |body: &&Statement| {
            self.indentation(body.span)
                .is_some_and(|body| margin(opening) < body && body <= column)
        };
        // A body after a `then` or an `else` may hang left of its `if`.
        let is_aligned_with =
            |body: &&Statement| column != width(opening) && column == self.column(body.span);
        column > width(opening)
            || bodies.iter().any(is_as_deep_as)
            || bodies.iter().any(is_aligned_with)
    }

    /// Refuses an `else` that stands under this `if`, and belongs to one inside it.
    pub fn check_else(&mut self, outer: &Node) {
        if outer.has(Rule::else_) {
            return;
        }
        let is_open = |node: &&Node| matches!(node.rule, Rule::branch | Rule::repetition);
        let inside = successors(Some(outer), |node| node.children.last().filter(is_open));
        let is_under = |column| {
            let opening = self.line_before(outer.span);
            column == width(opening)
                || opening.trim_end().ends_with("else") && column == margin(opening)
        };
        let is_misplaced = |word: &Node| self.indentation(word.span).is_some_and(is_under);
        let mut words = inside
            .skip(1)
            .filter_map(|inner| Some((inner, inner.find(Rule::else_)?)));
        if let Some((inner, word)) = words.find(|(_, word)| is_misplaced(word)) {
            let error = Diagnostic::ambiguity(
                "this `else` is indented as if it belonged to the outer `if`",
            )
            .at(word.span, "")
            .at(inner.children[0].span, "but it belongs to this one")
            .help("put `{ … }` around the inner `if`, with or without the `else`");
            self.diagnostics.push(error);
        }
    }

    /// Refuses `if c then a; b`, in which only braces or a new line can show that `b` always runs.
    pub fn check_same_line(&mut self, earlier: &Statement, later: &Statement) {
        let Some(body) = last_bodies(earlier).last() else {
            return;
        };
        if matches!(body.kind, StatementKind::Block(_)) || self.is_broken(earlier.span, later.span)
        {
            return;
        }
        let whole = earlier.span.to(later.span);
        let head = self.text_between(whole.start, body.span.start);
        let inner = self.text(body.span);
        let next = self.text(later.span);
        let readings = [
            format!("{head}{{ {inner}; {next} }}"),
            format!("{head}{{ {inner} }}; {next}"),
        ];
        let message = format!(
            "it is not clear where this `{}` ends",
            control_word(earlier)
        );
        self.ambiguous(&message, whole, readings);
    }

    /// Refuses a connective beside a tighter one at which a line breaks, if the lines make that one look looser.
    pub fn check_line_breaks(&mut self, sign: Binary, left: &Expr, right: &Expr) {
        if !is_connective(sign) {
            return;
        }
        let whole = left.span.to(right.span);
        let continuation = self.continuation(left.span, right.span);
        // A connective that breaks its line too is plain, unless it hangs under the last line of its operand.
        let belongs_to_last_line = |line_break: &LineBreak| {
            continuation.is_none()
                || continuation > self.continuation(line_break.before, line_break.after)
        };
        // A line that hangs under the operand continues it. One that goes back to the other operand does not.
        let leaves_operand = |line_break: &LineBreak| {
            let column = self.column(line_break.after);
            column < self.column(right.span).min(DEEPEST_INDENT)
                && (continuation.is_none() || column <= self.column(left.span))
        };
        let in_left = self
            .line_breaks(left, sign)
            .pop()
            .filter(belongs_to_last_line);
        let apparent_and_parsed = if let Some(line_break) = in_left {
            [line_break.after.to(right.span), left.span]
        } else if let Some(line_break) = self
            .line_breaks(right, sign)
            .into_iter()
            .find(leaves_operand)
        {
            [left.span.to(line_break.before), right.span]
        } else {
            return;
        };
        let message = "the lines group this in one way, and precedence in another";
        self.ambiguous_grouping(message, whole, apparent_and_parsed);
    }

    /// The line breaks in a chain of one connective other than `outer`.
    fn line_breaks(&self, chain: &Expr, outer: Binary) -> Vec<LineBreak> {
        let ExprKind::Binary(sign, ..) = chain.kind else {
            return Vec::new();
        };
        if !is_connective(sign) || sign == outer {
            return Vec::new();
        }
        let mut operands = Vec::new();
        let mut pending = vec![chain];
        while let Some(expr) = pending.pop() {
            match &expr.kind {
                ExprKind::Binary(own, left, right) if *own == sign => {
                    pending.extend([&**right, &**left])
                }
                _ => operands.push(expr.span),
            }
        }
        operands
            .into_iter()
            .tuple_windows()
            .filter(|&(before, after)| self.is_broken(before, after))
            .map(|(before, after)| LineBreak { before, after })
            .collect()
    }

    /// Whether a line breaks between two operands, and the next starts no further right than a column.
    pub fn is_outdented(&self, before: Span, after: Span, column: impl FnOnce() -> usize) -> bool {
        self.continuation(before, after)
            .is_some_and(|own| own <= column().min(DEEPEST_INDENT))
    }

    /// If a line breaks between two operands, the margin of the line that the operator or else the second starts.
    fn continuation(&self, before: Span, after: Span) -> Option<usize> {
        if !self.is_broken(before, after) {
            return None;
        }
        let at = skip_gap(self.text, before.end as usize);
        let operator = Span::new(before.file, at..at);
        let starts_line = if self.is_broken(before, operator) {
            operator
        } else {
            after
        };
        Some(margin(self.line_before(starts_line)))
    }

    /// Whether a line ends between two spans.
    fn is_broken(&self, before: Span, after: Span) -> bool {
        self.text[before.end as usize..after.start as usize].contains(LINE_ENDS)
    }

    /// The column at which a span starts, from 0.
    pub fn column(&self, span: Span) -> usize {
        width(self.line_before(span))
    }

    /// The text between the start of a span's line and the span.
    fn line_before(&self, span: Span) -> &str {
        self.text[..span.start as usize]
            .rsplit(LINE_ENDS)
            .next()
            .unwrap_or_default()
    }

    /// The margin of a span's line, if nothing but a comment stands before the span on it.
    fn indentation(&self, span: Span) -> Option<usize> {
        let before = self.text[..span.start as usize]
            .trim_end_matches(|c: char| !LINE_ENDS.contains(&c) && c.is_whitespace());
        let follows_comment = || {
            let comment = self
                .line_before(span)
                .trim()
                .strip_prefix("/*")
                .and_then(|rest| rest.split_once("*/"));
            comment.is_some_and(|(_, rest)| rest.is_empty())
        };
        (before.ends_with(LINE_ENDS) || before.ends_with("*/") && follows_comment())
            .then(|| margin(self.line_before(span)))
    }
}

/// The statement with which an `if` or a `for` ends.
fn last_body(statement: &Statement) -> Option<&Statement> {
    match &statement.kind {
        StatementKind::If(_, then, otherwise) => Some(otherwise.as_ref().unwrap_or(then)),
        StatementKind::For(_, body) => Some(body),
        _ => None,
    }
}

/// The statements with which an `if` or a `for` ends, from the outermost inwards.
fn last_bodies(statement: &Statement) -> impl Iterator<Item = &Statement> {
    successors(last_body(statement), |body| last_body(body))
}

/// The columns that the blanks at the start of a line take.
fn margin(line: &str) -> usize {
    width(&line[..line.len() - line.trim_start().len()])
}

/// The columns that the start of a line takes, with a tab stop at every eighth.
fn width(text: &str) -> usize {
    const TAB: usize = 8;
    text.chars().fold(0, |column, c| match c {
        '\t' => (column / TAB + 1) * TAB,
        _ => column + c.width().unwrap_or(0),
    })
}
