//! The lines being written. The printer takes the tokens in order, so a layout can neither drop nor move one.

use unicode_width::UnicodeWidthChar;

use super::tokens::{Comment, FormatToken};
use crate::syntax::node::Node;

/// Columns in a line.
pub const WIDTH: usize = 110;

pub const INDENT: usize = 2;

#[derive(Default)]
struct PrintedLine {
    code: String,
    comment: Option<String>,
}

/// Writes a file's tokens to lines, where the layout tells it to.
pub struct LinePrinter {
    tokens: Vec<FormatToken>,
    /// The index of the first token that is not yet written.
    next: usize,
    lines: Vec<PrintedLine>,
    line: PrintedLine,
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

impl LinePrinter {
    pub fn new(tokens: Vec<FormatToken>) -> Self {
        Self {
            tokens,
            next: 0,
            lines: Vec::new(),
            line: PrintedLine::default(),
            filled: 0,
            fresh: true,
            margin: 0,
        }
    }

    /// The index of a node's first token.
    fn first_token(&self, node: &Node) -> usize {
        self.tokens
            .partition_point(|token| token.end <= node.span.start)
    }

    /// Whether a token must start a line, because of a comment or of the `if` or `for` before it.
    fn starts_line(&self, token: usize) -> bool {
        self.tokens[token].follows_control
            || !self.tokens[token].above.is_empty()
            || (token > 0 && self.tokens[token - 1].trailing.is_some())
    }

    /// Whether there is a blank line between a node and the token before it.
    pub fn is_set_apart(&self, node: &Node) -> bool {
        let token = &self.tokens[self.first_token(node)];
        token.after_blank || token.above.iter().any(|comment| comment.after_blank)
    }

    /// The width of some nodes and of the signs that cling to the last, if they can stand on one line.
    pub fn measure(&self, nodes: &[Node]) -> Option<usize> {
        let first_token = self.first_token(nodes.first()?);
        let end = nodes.last()?.span.end;
        let mut total = width(&self.tokens[first_token].text);
        for (i, token) in self.tokens.iter().enumerate().skip(first_token + 1) {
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
        self.starts_line(self.first_token(node))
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

    /// The number of lines that are finished.
    pub fn row(&self) -> usize {
        self.lines.len()
    }

    /// Lets the next token start at a column, if the line has not passed it.
    pub fn pad_to(&mut self, column: usize) {
        self.write(&" ".repeat(column.saturating_sub(self.column())));
    }

    /// Ends the line, unless it is empty, and indents the next to a column.
    pub fn new_line(&mut self, column: usize) {
        let line = std::mem::take(&mut self.line);
        if !self.fresh {
            self.lines.push(line);
        }
        self.filled = 0;
        self.fresh = true;
        self.write(&" ".repeat(column));
    }

    /// Leaves one blank line, however often it is called, and none at the top.
    pub fn blank_line(&mut self) {
        self.new_line(0);
        if self.lines.last().is_some_and(|last| !last.code.is_empty()) {
            self.lines.push(PrintedLine::default());
        }
    }

    fn write(&mut self, text: &str) {
        self.line.code.push_str(text);
        self.filled += width(text);
    }

    /// Takes the comments above the next token, for the caller to write.
    pub fn take_comments(&mut self) -> Vec<Comment> {
        std::mem::take(&mut self.tokens[self.next].above)
    }

    /// Whether the source has a blank line directly above the next token.
    pub fn next_follows_blank(&self) -> bool {
        self.tokens[self.next].after_blank
    }

    /// Writes a comment on a line of its own.
    pub fn write_comment(&mut self, comment: &Comment, column: usize) {
        self.new_line(column);
        self.write(&comment.text);
        self.fresh = false;
        self.new_line(column);
    }

    /// Writes the comments above the next token, and returns the column at which the token starts.
    pub fn start_token(&mut self) -> usize {
        if !self.fresh && self.starts_line(self.next) {
            self.new_line(self.margin);
        }
        for comment in self.take_comments() {
            self.write_comment(&comment, self.filled);
        }
        self.column()
    }

    /// Writes the nodes that come next, and breaks the line only where a comment does.
    pub fn put(&mut self, nodes: &[Node]) {
        let end = nodes.last().map_or(0, |last| last.span.end);
        while self.tokens[self.next].end <= end && self.next + 1 < self.tokens.len() {
            let space = self.start_token() - self.filled;
            let token = &self.tokens[self.next];
            self.line.comment = token.trailing.clone();
            self.write(&format!("{:space$}{}", "", token.text));
            self.next += 1;
            self.fresh = false;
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
            for PrintedLine { code, comment } in run {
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
