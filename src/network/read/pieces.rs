//! Parses a file one statement at a time, so that the parser's memory does not grow with the file.

use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;
use pest::{Parser, RuleType};

use super::{Result, error};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::text::listed;

pub trait Grammar<R: RuleType>: Parser<R> {
    /// What a user calls a rule that was expected.
    fn describe(rule: R) -> &'static str;

    /// A likely cause of an error just before `rest`.
    fn hint(rest: &str) -> Option<&'static str>;

    /// Parses `rule` at the start of `rest`, which is the end of `text`, and moves past it.
    fn next<'a>(rule: R, text: &str, rest: &mut &'a str) -> Result<Pair<'a, R>> {
        let failure = match Self::parse(rule, rest) {
            Ok(mut pairs) => {
                let pair = pairs.next().expect("the rule is not silent");
                *rest = &rest[pair.as_span().end()..];
                return Ok(pair);
            }
            Err(failure) => failure,
        };
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = failure.location;
        let rest = &rest[at..];
        let found = first_word(rest);
        let ErrorVariant::ParsingError { positives, .. } = failure.variant else {
            return Err(too_deep(text, found));
        };
        let mut expected: Vec<&str> = positives.into_iter().map(Self::describe).collect();
        expected.sort_unstable_by(|a, b| b.cmp(a));
        expected.dedup();
        let expected = if expected.is_empty() {
            "something else".into()
        } else {
            listed(expected, "or")
        };
        if found.is_empty() {
            let last = text.trim_end();
            return Err(error(
                text,
                &last[last.len()..],
                format!("expected {expected}, but the file ends"),
            )
            .help("check that it is not cut short"));
        }
        let refusal = error(text, found, format!("expected {expected}, found `{found}`"));
        Err(Self::hint(rest).into_iter().fold(refusal, Diagnostic::help))
    }
}

/// Or else the first sign.
fn first_word(text: &str) -> &str {
    let letters = text
        .chars()
        .take(40)
        .take_while(|c| c.is_alphanumeric())
        .count();
    &text[..text.chars().take(letters.max(1)).map(char::len_utf8).sum()]
}

pub fn too_deep(text: &str, place: &str) -> Diagnostic {
    error(
        text,
        first_word(place),
        format!(
            "this is nested past the limit of {} levels",
            limits::NESTING
        ),
    )
}
