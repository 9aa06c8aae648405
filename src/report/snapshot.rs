//! How what a case prints differs from its snapshot.

use std::time::Duration;

use similar::{Change, ChangeTag, TextDiff};

use super::table::Tone;
use crate::base::text::{counted, printable};

/// What follows a changed step has seldom anything to say, so only the first hunks are shown.
const SHOWN_HUNKS: usize = 3;

/// The most removed lines of a hunk that are shown, and the most added ones.
const SHOWN_LINES: usize = 6;

/// The first lines that differ, as an indented unified diff.
pub fn difference(pinned: &str, now: &str, colour: bool) -> String {
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(2))
        .diff_lines(pinned, now);
    let mut lines = column_names(pinned, now);
    let mut hidden = 0;
    for (index, hunk) in diff.grouped_ops(1).iter().enumerate() {
        let changes = hunk.iter().flat_map(|op| diff.iter_changes(op));
        if index >= SHOWN_HUNKS {
            hidden += changes
                .filter(|change| change.tag() != ChangeTag::Equal)
                .count();
            continue;
        }
        if index > 0 {
            lines.push("  …".to_owned());
        }
        hidden += add_hunk(changes, &mut lines, colour);
    }
    if hidden > 0 {
        lines.push(format!(
            "  … and {} that differ",
            counted(hidden, "more line")
        ));
    }
    lines
        .iter()
        .map(|line| format!("    {line}").trim_end().to_owned() + "\n")
        .collect()
}

/// Adds the first lines of a hunk, and returns how many changed lines it leaves out.
fn add_hunk<'a>(
    changes: impl Iterator<Item = Change<&'a str>>,
    lines: &mut Vec<String>,
    colour: bool,
) -> usize {
    let mut removed = 0;
    let mut added = 0;
    for change in changes {
        let (sign, tone, rank) = match change.tag() {
            ChangeTag::Delete => {
                removed += 1;
                ('-', Tone::Bad, removed)
            }
            ChangeTag::Insert => {
                added += 1;
                ('+', Tone::Good, added)
            }
            ChangeTag::Equal => (' ', Tone::Plain, removed.max(added)),
        };
        if rank <= SHOWN_LINES {
            let line = format!("{sign} {}", printable(change.value().trim_end()));
            lines.push(tone.paint(line.trim_end(), colour));
        }
    }
    removed.saturating_sub(SHOWN_LINES) + added.saturating_sub(SHOWN_LINES)
}

/// The lines that name the columns of a trace, if they lie too far above the first difference to be shown with it.
fn column_names(pinned: &str, now: &str) -> Vec<String> {
    let pairs = pinned.lines().zip(now.lines());
    let same: Vec<&str> = pairs
        .take_while(|(old, new)| old == new)
        .map(|(line, _)| line)
        .collect();
    let names = same.iter().position(|line| line.starts_with("round  step"));
    let Some(names) = names.filter(|names| names + 2 < same.len()) else {
        return Vec::new();
    };
    let heading = same[names.saturating_sub(1)..=names]
        .iter()
        .filter(|line| !line.is_empty());
    heading
        .map(|line| format!("  {}", printable(line)))
        .collect()
}
