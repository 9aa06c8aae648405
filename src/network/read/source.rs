//! What all readers need of their text: its lines, and errors that point into it.

use crate::base::diagnostic::{Diagnostic, Span};

pub type Result<T> = std::result::Result<T, Diagnostic>;

/// The lines that are not blank, trimmed.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

/// The span of `part`, which is a slice of `text`.
pub fn span(text: &str, part: &str) -> Span {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    Span::new(0, start..start + part.len())
}

/// An error at `part`, which is a slice of `text`.
pub fn error(text: &str, part: &str, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).at(span(text, part), "")
}

/// A whole number that a header declares. One too large to hold is past every limit.
pub fn declared(text: &str, word: &str) -> Result<u64> {
    if !word.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(error(text, word, "expected a whole number"));
    }
    Ok(word.parse().unwrap_or(u64::MAX))
}

/// Whether a word is a finite number, as programs write them.
pub fn is_number(word: &str) -> bool {
    word.parse::<f64>().is_ok_and(f64::is_finite)
}
