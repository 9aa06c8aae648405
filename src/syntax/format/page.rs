//! The lines being written. It takes the tokens in order, so a layout can neither drop nor move one.

use unicode_width::UnicodeWidthChar;

use super::tokens::{Remark, Token};
use crate::syntax::node::Node;

/// Columns in a line.
pub const WIDTH: usize = 110;

pub const INDENT: usize = 2;

#[derive(Default)]
struct Line {
    code: String,
    comment: Option<String>,
}

pub struct Page {
    tokens: Vec<Token>,
    next: usize,
    lines: Vec<Line>,
    line: Line,
    /// The width of the line so far.
    filled: usize,
    /// Whether the line holds only its indentation.
    fresh: bool,
    /// Where the text goes on after a comment has ended its line.
    pub margin: usize,
}

fn width(text: &str) -> usize {
    text.chars().map(|c| c.width().unwrap_or(0)).sum()
}

impl Page {
    pub fn new(tokens: Vec<Token>) -> Self {
        Self {
            tokens,
            next: 0,
            lines: Vec::new(),
            line: Line::default(),
            filled: 0,
            fresh: true,
            margin: 0,
        }
    }

    fn first(&self, node: &Node) -> usize {
        self.tokens
            .partition_point(|token| token.end <= node.span.start)
    }

    fn starts_line(&self, token: usize) -> bool {
        self.tokens[token].follows_control
            || !self.tokens[token].above.is_empty()
            || (token > 0 && self.tokens[token - 1].trailing.is_some())
    }

    /// Whether there is a blank line between a node and the token before it.
    pub fn is_set_apart(&self, node: &Node) -> bool {
        let token = &self.tokens[self.first(node)];
        token.after_blank || token.above.iter().any(|remark| remark.after_blank)
    }

    /// The width of some nodes and of the signs that cling to the last, if they can stand on one line.
    pub fn measure(&self, nodes: &[Node]) -> Option<usize> {
        let (first, end) = (self.first(nodes.first()?), nodes.last()?.span.end);
        let mut total = width(&self.tokens[first].text);
        for (i, token) in self.tokens.iter().enumerate().skip(first + 1) {
            let is_beyond = token.end > end || token.text.is_empty();
            if is_beyond && (token.spaced || self.starts_line(i)) {
                break;
            }
            total += usize::from(token.spaced) + width(&token.text);
            if total > WIDTH || self.starts_line(i) {
                return None;
            }
        }
        Some(total)
    }

    /// Whether a comment stands between a node and the token before it, and ends the line.
    pub fn is_interrupted(&self, node: &Node) -> bool {
        self.starts_line(self.first(node))
    }

    /// Whether the nodes that come next fit on the rest of the line.
    pub fn fits(&self, nodes: &[Node]) -> bool {
        (self.fresh || !self.starts_line(self.next))
            && self
                .measure(nodes)
                .is_some_and(|width| self.column() + width <= WIDTH)
    }

    /// Where the next token would start on this line.
    pub fn column(&self) -> usize {
        self.filled + usize::from(!self.fresh && self.tokens[self.next].spaced)
    }

    pub fn row(&self) -> usize {
        self.lines.len()
    }

    /// Lets the next token start at a column, if the line has not passed it.
    pub fn pad_to(&mut self, column: usize) {
        self.write(&" ".repeat(column.saturating_sub(self.column())));
    }

    pub fn new_line(&mut self, column: usize) {
        let line = std::mem::take(&mut self.line);
        self.lines.extend((!self.fresh).then_some(line));
        (self.filled, self.fresh) = (0, true);
        self.write(&" ".repeat(column));
    }

    /// One blank line, however often it is asked for, and none at the top.
    pub fn blank_line(&mut self) {
        self.new_line(0);
        if self.lines.last().is_some_and(|last| !last.code.is_empty()) {
            self.lines.push(Line::default());
        }
    }

    fn write(&mut self, text: &str) {
        self.line.code.push_str(text);
        self.filled += width(text);
    }

    /// Takes the comments above the next token, with whether a blank line follows them.
    pub fn take_remarks(&mut self) -> (Vec<Remark>, bool) {
        let token = &mut self.tokens[self.next];
        (std::mem::take(&mut token.above), token.after_blank)
    }

    pub fn remark(&mut self, remark: &Remark, column: usize) {
        self.new_line(column);
        self.write(&remark.text);
        self.fresh = false;
        self.new_line(column);
    }

    /// Writes the comments above the next token, and so settles where that starts.
    pub fn settle(&mut self) -> usize {
        if !self.fresh && self.starts_line(self.next) {
            self.new_line(self.margin);
        }
        for remark in self.take_remarks().0 {
            self.remark(&remark, self.filled);
        }
        self.column()
    }

    /// Writes the nodes that come next, and breaks the line only where a comment does.
    pub fn put(&mut self, nodes: &[Node]) {
        let end = nodes.last().map_or(0, |last| last.span.end);
        while self.tokens[self.next].end <= end && self.next + 1 < self.tokens.len() {
            let space = self.settle() - self.filled;
            let token = &self.tokens[self.next];
            self.line.comment = token.trailing.clone();
            self.write(&format!("{:space$}{}", "", token.text));
            (self.next, self.fresh) = (self.next + 1, false);
        }
    }

    /// The text, with the comments that end adjacent lines aligned.
    pub fn finish(mut self) -> String {
        self.new_line(0);
        let mut text = String::new();
        for run in self
            .lines
            .chunk_by(|a, b| a.comment.is_some() == b.comment.is_some())
        {
            let column = run
                .iter()
                .map(|line| width(&line.code))
                .filter(|&width| width <= WIDTH)
                .max();
            for Line { code, comment } in run {
                text.push_str(code.trim_end());
                if let Some(comment) = comment {
                    text.push_str(&" ".repeat(column.unwrap_or(0).saturating_sub(width(code)) + 1));
                    text.push_str(comment);
                }
                text.push('\n');
            }
        }
        text
    }
}
