//! Numbers as spreadsheets write them, where `.` and `,` each may mark decimals or thousands.

use std::borrow::Cow;
use std::sync::Arc;

use super::draft::Draft;
use super::source::{Result, error, is_number};
use crate::base::diagnostic::Diagnostic;
use crate::network::adjacency::Edge;

/// Whether a word is a number with either decimal mark.
pub fn is_written_number(word: &str) -> bool {
    reading(word, '.').is_some() || reading(word, ',').is_some()
}

/// The number in its plain form, if `mark` is the decimal mark and any other sign groups thousands.
fn reading(word: &str, mark: char) -> Option<Cow<'_, str>> {
    if is_number(word) && (mark == '.' || !word.contains('.')) {
        return Some(word.into());
    }
    let (whole, fraction) = word.split_once(mark).unwrap_or((word, ""));
    let (sign, digits) = whole.split_at(usize::from(whole.starts_with(['-', '+'])));
    let groups: Vec<&str> = digits
        .split(['.', ',', ' ', '\u{a0}', '\u{202f}', '\'', '’'])
        .collect();
    let leads_groups = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
    if groups.len() > 1 && !(leads_groups && groups[1..].iter().all(|group| group.len() == 3)) {
        return None;
    }
    let point = if fraction.is_empty() { "" } else { "." };
    let plain = format!("{sign}{}{point}{fraction}", groups.concat());
    is_number(&plain).then_some(plain.into())
}

/// Rewrites each numeric column of edge attributes in plain form, and refuses one that has two readings.
///
/// `expects_comma` is for tables that are separated by semicolons, as they are where commas mark decimals.
pub fn normalize(text: &str, draft: &mut Draft, expects_comma: bool) -> Result<()> {
    let mut notes = Vec::new();
    for (name, column) in draft.edge_columns() {
        let Some(mark) = decimal_mark(text, column, expects_comma)? else {
            continue;
        };
        let mut example = None;
        for (_, value) in column {
            if let Some(Cow::Owned(plain)) = reading(value, mark) {
                example.get_or_insert_with(|| {
                    format!("read `{value}` in the column `{name}` as {plain}")
                });
                *value = plain.into();
            }
        }
        notes.extend(example);
    }
    draft.notes.extend(notes);
    Ok(())
}

/// Whether `.` or `,` marks the decimals of a column. It is `None` for a column of plain integers,
/// or of anything but numbers.
/// `expects_comma` is as in [`normalize`].
fn decimal_mark(
    text: &str,
    column: &[(Edge, Arc<str>)],
    expects_comma: bool,
) -> Result<Option<char>> {
    let values = || {
        column
            .iter()
            .map(|(_, value)| &**value)
            .filter(|value| !value.is_empty())
    };
    let has_mark = |value: &&str| value.contains(['.', ',']);
    let fits = |mark| values().all(|value| reading(value, mark).is_some());
    if values().all(|value| value.parse::<i64>().is_ok()) {
        return Ok(None);
    }
    match (fits('.'), fits(',')) {
        (false, false) => return Ok(None),
        (true, false) => return Ok(Some('.')),
        (false, true) => return Ok(Some(',')),
        (true, true) => {}
    }
    // A program that prints `250` for a whole number does not pad another to `1.500`.
    let has_unmarked = !values().all(|value| has_mark(&value));
    let is_in_doubt =
        |value: &&str| expects_comma || value.contains(',') || has_unmarked && value.ends_with('0');
    match values().filter(has_mark).find(is_in_doubt) {
        Some(value) => Err(refuse_two_readings(text, value)),
        None => Ok(Some('.')),
    }
}

/// The error for a value such as `1,500`, whose mark may group thousands or start decimals.
fn refuse_two_readings(text: &str, value: &str) -> Diagnostic {
    let large = value.replace(['.', ','], "");
    let decimal = value.replace(',', ".");
    let small = decimal.trim_end_matches('0').trim_end_matches('.');
    let is_digit = |c: char| c.is_ascii_digit();
    // The draft no longer knows where the value stood, so it is sought again.
    let is_whole_cell = |&(at, _): &(usize, &str)| {
        !text[..at].ends_with(is_digit) && !text[at + value.len()..].starts_with(is_digit)
    };
    let cell = text
        .match_indices(value)
        .find(is_whole_cell)
        .map_or(&text[..0], |(_, cell)| cell);
    error(text, cell, format!("`{value}` may be {large} or {small}")).help(format!(
        "for {large}, save the file without thousands separators; for {small}, write `{value}0`"
    ))
}
