//! Python's tuples and dictionaries, as NetworkX prints nodes and attributes in its edge lists.

use super::source::{Result, error};

/// The characters that are outside every string, each as its byte offset, itself, and the number of
/// brackets around it.
fn structure(text: &str) -> impl Iterator<Item = (usize, char, usize)> {
    let mut depth = 0_usize;
    let mut quote = None;
    let mut is_escaped = false;
    text.char_indices().filter_map(move |(at, c)| {
        if let Some(open) = quote {
            if c == open && !is_escaped {
                quote = None;
            }
            is_escaped = c == '\\' && !is_escaped;
            return None;
        }
        match c {
            '\'' | '"' => quote = Some(c),
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        let around = depth;
        depth += usize::from(matches!(c, '(' | '[' | '{'));
        Some((at, c, around))
    })
}

/// The start of `text`, which opens a bracket, up to where that is closed.
fn bracketed(text: &str) -> Option<&str> {
    let (end, close, _) = structure(text).skip(1).find(|&(_, _, depth)| depth == 0)?;
    Some(&text[..end + close.len_utf8()])
}

/// The tuple that `text` starts with, such as the node `(0, 1)` of a grid.
pub fn tuple(text: &str) -> Option<&str> {
    // Without a bound, a line of many open brackets would be searched once for each.
    const LONGEST: usize = 300;
    if !text.starts_with('(') {
        return None;
    }
    let tuple = bracketed(&text[..text.floor_char_boundary(LONGEST)])?;
    let ends_word = text[tuple.len()..]
        .chars()
        .next()
        .is_none_or(char::is_whitespace);
    (ends_word && tuple.contains(',')).then_some(tuple)
}

/// Whether a cell opens a dictionary of attributes, and is not just a name with a brace.
pub fn opens_dictionary(cell: &str) -> bool {
    cell.strip_prefix('{')
        .is_some_and(|rest| rest.trim_start().starts_with(['\'', '"', '}']))
}

/// The names and values of a dictionary. A refusal points at `line`, which is a slice of `text`.
pub fn entries<'a>(text: &str, line: &str, dictionary: &'a str) -> Result<Vec<(&'a str, String)>> {
    let refusal = || {
        error(
            text,
            line,
            "the attributes of this edge are not a dictionary",
        )
        .help("write them as `{'weight': 3}`, at the end of the line")
    };
    let whole = bracketed(dictionary)
        .filter(|whole| whole.ends_with('}'))
        .ok_or_else(refusal)?;
    let after = dictionary[whole.len()..].trim_start();
    if !after.is_empty() && !after.starts_with('#') {
        return Err(refusal());
    }
    let mut entries = Vec::new();
    for entry in split(&whole[1..whole.len() - 1], ',')
        .into_iter()
        .filter(|entry| !entry.is_empty())
    {
        let [name, value] = split(entry, ':')[..] else {
            return Err(refusal());
        };
        entries.push((inside_quotes(name).unwrap_or(name), plain(value)));
    }
    Ok(entries)
}

/// The trimmed parts between the separators that no bracket or string holds.
fn split(text: &str, separator: char) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    for (at, _, _) in structure(text).filter(|&(_, c, depth)| c == separator && depth == 0) {
        parts.push(text[start..at].trim());
        start = at + 1;
    }
    parts.push(text[start..].trim());
    parts
}

fn inside_quotes(text: &str) -> Option<&str> {
    ['\'', '"']
        .into_iter()
        .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

/// A value as other formats spell it. It is empty where Python has none.
fn plain(value: &str) -> String {
    // NumPy 2 prints its scalars with their types: `np.int64(3)`.
    let is_wrapped =
        value.starts_with("np.") || value.starts_with("numpy.") || value.starts_with("Decimal(");
    let wrapped = value
        .split_once('(')
        .and_then(|(_, rest)| rest.strip_suffix(')'))
        .filter(|_| is_wrapped);
    match wrapped.unwrap_or(value) {
        "None" | "nan" => String::new(),
        "True" | "np.True_" => "true".into(),
        "False" | "np.False_" => "false".into(),
        value => inside_quotes(value).map_or_else(|| value.to_owned(), unescape),
    }
}

/// The text that the inside of a Python string stands for. Rare escapes stay as they are written.
fn unescape(string: &str) -> String {
    let mut text = String::new();
    let mut chars = string.chars();
    while let Some(c) = chars.next() {
        let escaped = if c == '\\' { chars.next() } else { None };
        match escaped {
            None => text.push(c),
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some(escaped @ ('\'' | '"' | '\\')) => text.push(escaped),
            Some(other) => text.extend(['\\', other]),
        }
    }
    text
}
