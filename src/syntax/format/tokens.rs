//! The tokens of a file, each with the comments around it and with whether a space precedes it.

use super::spelling::Spelling;
use crate::syntax::comment::comments;
use crate::syntax::expression::{Level, infix};
use crate::syntax::node::{Node, Rule};
use crate::syntax::{Outline, deeper};

#[derive(Default)]
pub struct Token {
    /// Where it ends in the source.
    pub end: u32,
    /// With the `/* */` comments that stand before it on its line.
    pub text: String,
    pub spaced: bool,
    /// Whether it starts a statement that would seem to belong to an `if` or a `for` before it on its line.
    pub follows_control: bool,
    /// Whether a blank line stands directly above it.
    pub after_blank: bool,
    /// The comments on lines of their own above it.
    pub above: Vec<Remark>,
    /// The comment that ends its line.
    pub trailing: Option<String>,
}

pub struct Remark {
    pub text: String,
    pub after_blank: bool,
    pub indented: bool,
}

/// The last token is empty, and holds the comments that end the file.
pub fn read(outline: &Outline, text: &str, spelling: &Spelling) -> Vec<Token> {
    let mut reader = Reader {
        text,
        spelling,
        tokens: Vec::new(),
        at: 0,
    };
    outline
        .nodes
        .iter()
        .for_each(|(_, node)| reader.node(node, true));
    reader.push(text.len()..text.len(), String::new(), false);
    reader.tokens
}

struct Reader<'a> {
    text: &'a str,
    spelling: &'a Spelling,
    tokens: Vec<Token>,
    at: usize,
}

impl Reader<'_> {
    fn node(&mut self, node: &Node, spaced: bool) {
        let written = &self.text[node.span.range()];
        if node.children.is_empty() {
            let spelled = self.spelling.spell(node.rule, written);
            // `not x` is not the name `notx`, and `| |` is not `||`.
            let last = self.tokens.last().map_or("", |last| &last.text);
            let would_join = (last == "not" || last.ends_with("*/ not"))
                || (last.ends_with('|') && spelled.starts_with('|'));
            return self.push(node.span.range(), spelled, spaced || would_join);
        }
        let is_empty_set =
            node.rule == Rule::set && node.children.len() == 2 && !written.contains('/');
        if is_empty_set && self.spelling.is_unicode() {
            return self.push(node.span.range(), "∅".to_owned(), spaced);
        }
        let spaces = spaces(node);
        for (i, child) in node.children.iter().enumerate() {
            let first_token = self.tokens.len();
            deeper(|| self.node(child, if i == 0 { spaced } else { spaces[i - 1] }));
            if node.rule == Rule::statements && i >= 2 {
                self.tokens[first_token].follows_control =
                    ends_without_brace(&node.children[i - 2]);
            }
            // Directly after `between`, the word `and` announces the end of the stretch.
            if (node.rule, child.rule) == (Rule::opening, Rule::and)
                && self.text[child.span.range()] != *"and"
            {
                let sign = &mut self.tokens[first_token].text;
                if let Some(comments) = sign.strip_suffix("and") {
                    *sign = format!("{comments}/\\");
                }
            }
        }
    }

    /// Adds a token, and shares out the comments before it between it and the one before.
    fn push(&mut self, place: std::ops::Range<usize>, text: String, spaced: bool) {
        let mut token = Token {
            end: place.end as u32,
            text,
            spaced,
            ..Token::default()
        };
        let mut line: Option<(Remark, bool)> = None;
        let end = std::iter::once(place.start..place.start);
        for comment in comments(self.text, self.at..place.start).chain(end) {
            let blanks = self.text[self.at..comment.start]
                .replace("\r\n", "\n")
                .replace('\r', "\n");
            let breaks = blanks.matches('\n').count();
            let is_over = |(remark, _): &mut (Remark, bool)| {
                breaks > 0 || remark.text.contains('\n') || comment.start == self.text.len()
            };
            match (line.take_if(is_over), self.tokens.last_mut()) {
                (Some((remark, true)), Some(last)) => last.trailing = Some(remark.text),
                (over, _) => token.above.extend(over.map(|(remark, _)| remark)),
            }
            let written = self.text[comment.clone()].replace("\r\n", "\n");
            let written = written
                .split('\n')
                .map(str::trim_end)
                .collect::<Vec<_>>()
                .join("\n");
            match &mut line {
                Some((remark, _)) => remark.text = format!("{} {written}", remark.text),
                None => {
                    let indented = breaks > 0 && !blanks.ends_with('\n');
                    let follows_token = breaks == 0
                        && self
                            .tokens
                            .last()
                            .is_some_and(|t| t.end as usize == self.at);
                    line = Some((
                        Remark {
                            text: written,
                            after_blank: breaks > 1,
                            indented,
                        },
                        follows_token,
                    ));
                }
            }
            self.at = comment.end;
        }
        // What is left is the token's own line.
        if let Some((before, _)) = line {
            token.after_blank = before.after_blank;
            token.spaced |= !before.text.is_empty();
            token.text.insert_str(0, &before.text);
        }
        self.at = place.end;
        self.tokens.push(token);
    }
}

/// Whether a statement is an `if` or a `for` whose last body has no braces.
fn ends_without_brace(statement: &Node) -> bool {
    let is_control = |node: &Node| matches!(node.rule, Rule::branch | Rule::repetition);
    let bodies = std::iter::successors(Some(statement), |node| {
        node.children.last().filter(|_| is_control(node))
    });
    is_control(statement) && bodies.last().is_some_and(|body| body.rule != Rule::block)
}

/// Whether a space stands between each child of a node and the next.
fn spaces(node: &Node) -> Vec<bool> {
    use Rule::*;
    if matches!(node.rule, expression | opening) {
        return spaces_among_operators(&node.children);
    }
    let is_spaced = |pair: &[Node]| match (node.rule, pair[0].rule, pair[1].rule) {
        (block, ..) | (_, comma, _) | (_, _, generator) => true,
        (term | reference | field | subscript | extreme | head | bars | after | before, ..) => {
            false
        }
        (_, open | open_brace | open_bracket, _) => false,
        (_, _, open | open_bracket | close | close_brace | close_bracket | comma | semicolon) => {
            false
        }
        _ => true,
    };
    node.children.windows(2).map(is_spaced).collect()
}

/// The parts of a flat expression, each with its level if it is an infix operator.
pub fn levels(parts: &[Node]) -> impl Iterator<Item = Option<Level>> {
    let before = std::iter::once(None).chain(parts.iter().map(|part| Some(part.rule)));
    parts
        .iter()
        .zip(before)
        .map(|(part, before)| (before == Some(Rule::term)).then(|| infix(part.rule).0))
}

/// Operators are spaced, but for prefix signs, `^`, and a range with the arithmetic at its ends: `0..K-1`.
fn spaces_among_operators(parts: &[Node]) -> Vec<bool> {
    let parts: Vec<(Rule, Option<Level>)> = parts
        .iter()
        .map(|part| part.rule)
        .zip(levels(parts))
        .collect();
    let ends_arithmetic = |&(rule, level): &(Rule, Option<Level>)| {
        matches!(rule, Rule::quantifier | Rule::conditional)
            || level.is_some_and(|level| level < Level::Range)
    };
    let mut tight = Vec::new();
    for stretch in parts.split_inclusive(ends_arithmetic) {
        let has = |wanted| stretch.iter().any(|&(rule, _)| rule == wanted);
        let is_range = has(Rule::range) && !has(Rule::modulo) && !has(Rule::quotient);
        tight.extend(stretch.iter().map(|&(rule, level)| {
            rule == Rule::power || (is_range && level.is_some_and(|level| level >= Level::Range))
        }));
    }
    let is_prefix = |i: usize| matches!(parts[i], (Rule::not | Rule::minus | Rule::size, None));
    (1..parts.len())
        .map(|i| !(tight[i - 1] || tight[i] || is_prefix(i - 1)))
        .collect()
}
