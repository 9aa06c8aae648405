//! The comments between two tokens, which the grammar skips.

use std::ops::Range;

/// The comments in a stretch of text that holds no token.
pub fn comments(text: &str, gap: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut at = gap.start;
    std::iter::from_fn(move || {
        let start = at + text[at..gap.end].find('/')?;
        let rest = &text[start..gap.end];
        at = start + comment_length(rest).unwrap_or(rest.len());
        Some(start..at)
    })
}

/// The length in bytes of the comment that `text` starts with, or `None` for a `/*` that is never
/// closed. A `//` comment ends before its line break.
pub fn comment_length(text: &str) -> Option<usize> {
    match text.strip_prefix("/*") {
        Some(inside) => inside.find("*/").map(|end| end + "/**/".len()),
        None => Some(text.find(['\n', '\r']).unwrap_or(text.len())),
    }
}
