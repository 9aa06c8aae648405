//! Parses a file one statement at a time, so that the parser's memory does not grow with the file.

use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;
use pest::{Parser, RuleType};

use super::source::{Result, error};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::text::listed;

/// A pest grammar that is applied to one statement after another.
pub trait PiecewiseGrammar<R: RuleType>: Parser<R> {
    /// What a user calls a rule that was expected.
    fn describe(rule: R) -> &'static str;

    /// A likely cause of an error just before `rest`.
    fn hint(rest: &str) -> Option<&'static str>;

    /// Parses `rule` at the start of `rest`, which is the end of `text`, and moves past it.
    fn next<'a>(rule: R, text: &str, rest: &mut &'a str) -> Result<Pair<'a, R>> {
        let mut pairs =
            Self::parse(rule, rest).map_err(|failure| Self::explain(failure, text, rest))?;
        let pair = pairs.next().expect("the rule is not silent");
        *rest = &rest[pair.as_span().end()..];
        Ok(pair)
    }

    /// Words pest's failure on `rest`, which is the end of `text`.
    fn explain(failure: pest::error::Error<R>, text: &str, rest: &str) -> Diagnostic {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = failure.location;
        let rest = &rest[at..];
        let found = first_word(rest);
        let ErrorVariant::ParsingError { positives, .. } = failure.variant else {
            return too_deep(text, found);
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
            let message = format!("expected {expected}, but the file ends");
            return error(text, &last[last.len()..], message)
                .help("check that it is not cut short");
        }
        let refusal = error(text, found, format!("expected {expected}, found `{found}`"));
        match Self::hint(rest) {
            Some(hint) => refusal.help(hint),
            None => refusal,
        }
    }
}

/// The word that a text starts with, cut to 40 letters, or else its first sign.
fn first_word(text: &str) -> &str {
    let letters = text
        .chars()
        .take(40)
        .take_while(|c| c.is_alphanumeric())
        .count();
    &text[..text.chars().take(letters.max(1)).map(char::len_utf8).sum()]
}

/// The error for something nested past the limit, which starts at the slice `at` of `text`.
pub fn too_deep(text: &str, at: &str) -> Diagnostic {
    error(
        text,
        first_word(at),
        format!(
            "this is nested past the limit of {} levels",
            limits::NESTING
        ),
    )
}
