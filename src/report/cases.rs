//! What `test` prints.

use std::path::Path;

use super::snapshot::difference;
use super::table::Tone;
use crate::base::text::{counted, printable};
use crate::study::cases::{CaseOutcome, CaseResult, CaseTotals};

/// The line that names a file of cases.
pub fn heading(path: &Path, colour: bool) -> String {
    Tone::Heading.paint(&printable(&path.to_string_lossy()), colour)
}

/// The line that says how a case ended, and under it the details.
pub fn case(result: &CaseResult, colour: bool) -> String {
    let (word, tone, details) = match &result.outcome {
        CaseOutcome::Passed { caveats } => ("ok", Tone::Good, indented(caveats)),
        CaseOutcome::Accepted { caveats } => ("accepted", Tone::Good, indented(caveats)),
        CaseOutcome::New => ("new", Tone::Bad, indented(["it has no snapshot yet"])),
        CaseOutcome::Differs { stored, now } => {
            ("differs", Tone::Bad, difference(stored, now, colour))
        }
        CaseOutcome::Broken(message) => ("broken", Tone::Bad, indented(message.lines())),
    };
    let word = tone.paint(&format!("{word:8}"), colour);
    format!("  {word} {}\n{details}", printable(&result.name))
}

/// The line on a snapshot that belongs to no case.
pub fn stale(path: &Path, colour: bool) -> String {
    let word = Tone::Doubtful.paint("stale   ", colour);
    let path = path.to_string_lossy();
    format!(
        "  {word} {} belongs to no case, and can be deleted",
        printable(&path)
    )
}

/// The closing line, as in `3 cases: 2 passed, 1 failed.`
pub fn summary(totals: &CaseTotals) -> String {
    let counts = [
        (totals.passed, "passed"),
        (totals.accepted, "accepted"),
        (totals.failed + totals.broken, "failed"),
    ];
    let counts: Vec<String> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, word)| format!("{count} {word}"))
        .collect();
    let mut line = format!("{}: {}.", counted(totals.all(), "case"), counts.join(", "));
    if totals.failed > 0 {
        line += " If what they print now is right, add `--accept`.";
    }
    line
}

fn indented(lines: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    lines
        .into_iter()
        .map(|line| format!("    {line}\n"))
        .collect()
}
