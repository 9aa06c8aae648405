//! Finds the `//` comments that Python would read as a division, such as that of `x_p // 2`.

use super::node::{Node, Rule};
use crate::base::diagnostic::{Diagnostic, Span};

/// A comment that follows a value on its line, and whose text starts with a divisor.
#[derive(Clone, Debug)]
pub struct PossibleDivision {
    /// The last token of the value before it.
    pub dividend: Span,
    /// From `//` to the end of the divisor.
    pub span: Span,
    /// The names in the divisor. If one of them means nothing, the comment is prose.
    pub names: Vec<String>,
    divisor: String,
}

impl PossibleDivision {
    /// The error that shows how to write either reading.
    pub fn refusal(&self) -> Diagnostic {
        let divisor = &self.divisor;
        Diagnostic::ambiguity("`//` starts a comment, and does not divide")
            .at(self.span, "this can be read in two ways")
            .help(format!(
                "write `div {divisor}` to divide, or `/* {divisor} */` for a comment"
            ))
    }
}

/// The comments in an entry, or just after it, that could be meant as divisions.
pub fn possible_divisions(text: &str, entry: &Node) -> Vec<PossibleDivision> {
    let ends_value = |token: &&Node| {
        use Rule::*;
        matches!(
            token.rule,
            integer | name | close | close_brace | close_bracket | bar | prime
        )
    };
    entry
        .tokens()
        .filter(ends_value)
        .filter_map(|token| division_after(text, token.span))
        .collect()
}

/// The `//` comment directly after `token`, if it could be meant to divide the token.
fn division_after(text: &str, token: Span) -> Option<PossibleDivision> {
    // Nobody divides 0.
    if &text[token.range()] == "0" {
        return None;
    }
    let rest = text[token.end as usize..].trim_start_matches([' ', '\t']);
    let slashes = text.len() - rest.len();
    let comment = rest.strip_prefix("//")?;
    let line_end = slashes + 2 + comment.find(['\n', '\r']).unwrap_or(comment.len());
    let division = Node::parse(Rule::division, token.file, &text[..line_end], slashes + 2).ok()?;
    if is_prose(text, &division) {
        return None;
    }
    let divisor = division.get(Rule::divisor);
    let names = divisor.tokens().filter(|token| token.rule == Rule::name);
    Some(PossibleDivision {
        dividend: token,
        span: Span::new(token.file, slashes..divisor.span.end as usize),
        names: names
            .map(|name| text[name.span.range()].to_owned())
            .collect(),
        divisor: text[divisor.span.range()].to_owned(),
    })
}

/// Whether a comment that parses as a division is one of the common remarks that do so.
fn is_prose(text: &str, division: &Node) -> bool {
    let has_name = |node: &Node| node.tokens().any(|token| token.rule == Rule::name);
    let divisor = division.get(Rule::divisor);
    let written = &text[divisor.span.range()];

    // `// 0 or 1`
    let lists_values = !division.has(Rule::union)
        && division
            .find(Rule::expression)
            .is_some_and(|condition| !has_name(condition));
    // `// (1)`
    let numbers_a_rule =
        written.starts_with('(') && divisor.tokens().count() == 3 && !has_name(divisor);
    let describes_the_value = matches!(written, "height" | "diameter");
    lists_values || numbers_a_rule || describes_the_value
}
