//! From the text of a `.gc` file to a tree that keeps every span.

mod advice;
mod ambiguity;
pub mod ast;
pub mod comment;
pub mod division;
mod entry;
mod expression;
mod extent;
pub mod format;
mod layout;
mod mistake;
pub mod node;
mod reader;
pub mod signs;
mod statement;

use std::collections::{HashMap, HashSet};

pub use reader::{Outline, read_expression, read_file, read_start};

use crate::base::diagnostic::{Diagnostic, Span};

/// Turns parse trees into the syntax tree, and collects what it refuses on the way.
#[derive(Default)]
struct Builder<'a> {
    text: &'a str,
    diagnostics: Vec<Diagnostic>,
    /// Names whose declaration was refused.
    unread: HashSet<String>,
    /// For each name, the last byte so far at which it stands alone in an expression.
    last_uses: HashMap<String, u32>,
}

impl<'a> Builder<'a> {
    fn text(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    fn name(&self, node: &node::Node) -> ast::Name {
        let text = self.text(node.span);
        let text = match node.rule {
            node::Rule::string => text.trim_matches(['"', '“', '”']),
            _ if text == "∆" => "Δ",
            _ => text,
        };
        ast::Name {
            text: text.to_owned(),
            span: node.span,
        }
    }
}

/// Runs one level of a recursion over a tree, on a fresh stack if the caller's is nearly full.
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, level)
}
