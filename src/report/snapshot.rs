//! How what a case prints differs from its snapshot.

use similar::{ChangeTag, TextDiff};

use super::table::Tone;
use crate::base::text::{counted, printable};

/// The lines that differ, from the first. What follows a changed step has seldom anything to say.
pub fn difference(pinned: &str, now: &str, colour: bool) -> String {
    const SHOWN: usize = 6;
    let diff = TextDiff::configure()
        .timeout(std::time::Duration::from_secs(2))
        .diff_lines(pinned, now);
    let (mut lines, mut hidden) = (Vec::new(), 0);
    for (place, group) in diff.grouped_ops(1).iter().enumerate() {
        let (mut removed, mut added) = (0, 0);
        lines.extend((place == 1 || place == 2).then(|| "  …".to_owned()));
        for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
            let (sign, tone) = match change.tag() {
                ChangeTag::Equal => (' ', Tone::Plain),
                ChangeTag::Delete => ('-', Tone::Bad),
                ChangeTag::Insert => ('+', Tone::Good),
            };
            (removed, added) = (
                removed + usize::from(sign == '-'),
                added + usize::from(sign == '+'),
            );
            if place > 2
                || (if sign == '-' { removed } else { added }) > SHOWN
                || sign == ' ' && removed > SHOWN
            {
                hidden += usize::from(sign != ' ');
            } else {
                lines.push(tone.paint(
                    format!("{sign} {}", printable(change.value().trim_end())).trim_end(),
                    colour,
                ));
            }
        }
    }
    lines.extend(
        (hidden > 0).then(|| format!("  … and {} that differ", counted(hidden, "more line"))),
    );
    // The columns of a trace are named once, far above.
    let same: Vec<&str> = pinned
        .lines()
        .zip(now.lines())
        .take_while(|(a, b)| a == b)
        .map(|(a, _)| a)
        .collect();
    if let Some(names) = same
        .iter()
        .position(|line| line.starts_with("round  step"))
        .filter(|at| at + 2 < same.len())
    {
        let heading = same[names.saturating_sub(1)..=names]
            .iter()
            .filter(|line| !line.is_empty());
        lines.splice(0..0, heading.map(|line| format!("  {}", printable(line))));
    }
    lines
        .iter()
        .map(|line| format!("    {line}").trim_end().to_owned() + "\n")
        .collect()
}
