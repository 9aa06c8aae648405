//! DOT's identifiers, read and written.
//!
//! In a quoted string only `\"` and a backslash before a line break are escapes. Labels have further ones.

use std::borrow::Cow;

use html_escape::decode_html_entities;
use pest::iterators::Pair;

use super::grammar::Rule;
use crate::network::read::draft::LOCAL_ORDER;
use crate::network::read::words::without_controls;

/// The text that an identifier stands for.
pub fn text(id: Pair<'_, Rule>) -> Cow<'_, str> {
    fn inside(text: &str) -> &str {
        &text[1..text.len() - 1]
    }
    match id.as_rule() {
        Rule::string => id
            .into_inner()
            .map(|part| unquote(inside(part.as_str())))
            .collect(),
        Rule::html => inside(id.as_str()).into(),
        _ => id.as_str().into(),
    }
}

/// The text that the inside of a quoted string stands for.
fn unquote(quoted: &str) -> String {
    let mut text = String::new();
    let mut chars = quoted.chars().filter(|&c| c != '\r');
    while let Some(c) = chars.next() {
        let escaped = if c == '\\' { chars.next() } else { None };
        match escaped {
            None => text.push(c),
            Some('\n') => {}
            Some('"') => text.push('"'),
            Some(other) => text.extend(['\\', other]),
        }
    }
    text
}

/// Whether Graphviz would split a bare word in two, as it does `2a` and `10.0.0.1`.
pub fn is_bad_numeral(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit() || c == '.' || c == '-') && !is_numeral(word)
}

fn is_numeral(word: &str) -> bool {
    let digits = word.strip_prefix('-').unwrap_or(word).replacen('.', "", 1);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// The value of a node's attribute, if its escapes make it differ from what is written.
///
/// In a label `\N` is the node's name, `\G` the graph's, and `\n`, `\l` and `\r` end lines.
pub fn expand(name: &str, value: &str, node: &str, graph: &str) -> Option<String> {
    if name == LOCAL_ORDER {
        return Some(value.replace(r"\\", r"\"));
    }
    if name != "label" || !value.contains(['\\', '&']) {
        return None;
    }
    let mut label = String::new();
    let mut chars = value.chars();
    while let Some(c) = chars.next() {
        let escaped = if c == '\\' { chars.next() } else { None };
        match escaped {
            None => label.push(c),
            Some('\\') => label.push('\\'),
            Some('N') => label += node,
            Some('G') => label += graph,
            Some('n' | 'l' | 'r') => label.push(' '),
            Some(other) => label.extend(['\\', other]),
        }
    }
    Some(decode_html_entities(&label).into_owned())
}

/// The value of a node's attribute as it is written, so that [`expand`] gives it back.
pub fn protect<'a>(name: &str, value: &'a str) -> Cow<'a, str> {
    match name {
        "label" if decode_html_entities(value) != value => {
            value.replace('\\', r"\\").replace('&', "&amp;").into()
        }
        "label" | LOCAL_ORDER => value.replace('\\', r"\\").into(),
        _ => value.into(),
    }
}

/// The nearest text that an identifier can stand for.
pub fn writable(text: &str) -> Cow<'_, str> {
    let text = without_controls(text);
    if can_be_quoted(&text) || !text.contains(['<', '>']) {
        text
    } else {
        text.replace('\\', r"\\").into()
    }
}

/// Whether quotes can hold a text. A backslash that has no partner would escape a quote or a line
/// break after it.
fn can_be_quoted(text: &str) -> bool {
    text.split(['"', '\n'])
        .all(|part| (part.len() - part.trim_end_matches('\\').len()).is_multiple_of(2))
}

/// The identifier that stands for [`writable`] of a text.
pub fn identifier(text: &str) -> String {
    const KEYWORDS: [&str; 6] = ["node", "edge", "graph", "digraph", "subgraph", "strict"];
    let text = writable(text);
    let is_name = text.starts_with(|c: char| !c.is_ascii_digit())
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !KEYWORDS
            .iter()
            .any(|keyword| text.eq_ignore_ascii_case(keyword));
    let is_count = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    if is_name || is_count {
        text.into_owned()
    } else if can_be_quoted(&text) {
        format!("\"{}\"", text.replace('"', "\\\""))
    } else {
        format!("<{text}>")
    }
}
