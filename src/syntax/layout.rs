//! Refuses text whose lines and indentation suggest another structure than the grammar gives it.

use unicode_width::UnicodeWidthChar;

use super::Builder;
use super::ast::{Binary, Expr, ExprKind, Statement, StatementKind};
use super::node::{Node, Rule, skip_gap};
use crate::base::diagnostic::{Diagnostic, Span};

/// The formatter indents nested expressions no further, so that there is always room on the line.
pub const DEEPEST_INDENT: usize = 80;

const LINE_ENDS: [char; 2] = ['\n', '\r'];

pub fn is_connective(sign: Binary) -> bool {
    matches!(
        sign,
        Binary::And | Binary::Or | Binary::Implies | Binary::Iff
    )
}

fn control_word(statement: &Statement) -> &'static str {
    if let StatementKind::For(..) = statement.kind {
        "for"
    } else {
        "if"
    }
}

impl Builder<'_> {
    /// Refuses a statement that looks as if it belonged to the `if` or `for` before it.
    pub fn check_indentation(&mut self, earlier: &Statement, later: &Statement) {
        let word = control_word(earlier);
        let bodies: Vec<&Statement> =
            std::iter::successors(last_body(earlier), |body| last_body(body)).collect();
        let (Some((body, between)), Some(column)) =
            (bodies.split_last(), self.indentation(later.span))
        else {
            return;
        };
        // Braces settle it, unless a line without them, other than `else if`, leads to them.
        let is_else_if =
            |inner: &&Statement| self.line_before(inner.span).trim_end().ends_with("else");
        let is_braced =
            matches!(body.kind, StatementKind::Block(_)) && between.iter().all(is_else_if);
        let opening = self.line_before(earlier.span);
        let is_beside = |body: &&Statement| {
            self.indentation(body.span)
                .is_some_and(|body| margin(opening) < body && body <= column)
        };
        // A body after a `then` or an `else` that hangs left of its `if`.
        let is_under =
            |body: &&Statement| column != width(opening) && column == self.column(body.span);
        if !is_braced
            && (column > width(opening)
                || bodies.iter().any(is_beside)
                || bodies.iter().any(is_under))
        {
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

    /// Refuses an `else` that stands under this `if`, and belongs to one inside it.
    pub fn check_else(&mut self, outer: &Node) {
        let is_open = |node: &&Node| matches!(node.rule, Rule::branch | Rule::repetition);
        let inside =
            std::iter::successors(Some(outer), |node| node.children.last().filter(is_open));
        let is_under = |column| {
            let opening = self.line_before(outer.span);
            column == width(opening)
                || opening.trim_end().ends_with("else") && column == margin(opening)
        };
        let is_misplaced = |word: &Node| self.indentation(word.span).is_some_and(is_under);
        let mut words = inside
            .skip(1)
            .filter_map(|inner| Some((inner, inner.find(Rule::else_)?)));
        if !outer.has(Rule::else_)
            && let Some((inner, word)) = words.find(|(_, word)| is_misplaced(word))
        {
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
        let Some(body) = std::iter::successors(last_body(earlier), |body| last_body(body)).last()
        else {
            return;
        };
        if matches!(body.kind, StatementKind::Block(_)) || self.is_broken(earlier.span, later.span)
        {
            return;
        }
        let whole = earlier.span.to(later.span);
        let head = self.text(Span {
            end: body.span.start,
            ..whole
        });
        let (inner, next) = (self.text(body.span), self.text(later.span));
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
        let belongs_to_last_line = |&&(before, after): &&(Span, Span)| {
            continuation.is_none_or(|own| Some(own) > self.continuation(before, after))
        };
        // A line that hangs under the operand continues it. One that goes back to the other operand does not.
        let leaves_operand = |&&(_, after): &&(Span, Span)| {
            let column = self.column(after);
            column < self.column(right.span).min(DEEPEST_INDENT)
                && (continuation.is_none() || column <= self.column(left.span))
        };
        let (parsed, apparent) = if let Some((_, after)) = self
            .line_breaks(left, sign)
            .last()
            .filter(belongs_to_last_line)
        {
            (left.span, after.to(right.span))
        } else if let Some(&(before, _)) = self.line_breaks(right, sign).iter().find(leaves_operand)
        {
            (right.span, left.span.to(before))
        } else {
            return;
        };
        let readings = [self.grouping(whole, apparent), self.grouping(whole, parsed)];
        self.ambiguous(
            "the lines group this in one way, and precedence in another",
            whole,
            readings,
        );
    }

    /// The operands before and after each line break, in a chain of one connective other than `outer`.
    fn line_breaks(&self, chain: &Expr, outer: Binary) -> Vec<(Span, Span)> {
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
        let pairs = operands.windows(2).map(|pair| (pair[0], pair[1]));
        pairs
            .filter(|&(before, after)| self.is_broken(before, after))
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
        Some(margin(self.line_before(
            if self.is_broken(before, operator) {
                operator
            } else {
                after
            },
        )))
    }

    fn is_broken(&self, before: Span, after: Span) -> bool {
        self.text[before.end as usize..after.start as usize].contains(LINE_ENDS)
    }

    pub fn column(&self, span: Span) -> usize {
        width(self.line_before(span))
    }

    fn line_before(&self, span: Span) -> &str {
        self.text[..span.start as usize]
            .rsplit(LINE_ENDS)
            .next()
            .unwrap_or_default()
    }

    /// The column of what starts a line, perhaps after a comment.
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

fn margin(line: &str) -> usize {
    width(&line[..line.len() - line.trim_start().len()])
}

fn width(text: &str) -> usize {
    text.chars().fold(0, |column, c| {
        if c == '\t' {
            column / 8 * 8 + 8
        } else {
            column + c.width().unwrap_or(0)
        }
    })
}
