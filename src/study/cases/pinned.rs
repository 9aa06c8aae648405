//! What a snapshot of a check keeps: all that the report says, except what an engine is free to choose.
//!
//! An engine chooses its witnesses, and with them the instance of a claim that it shows to fail, the count of
//! that instance, and the view in which two actions overlap.

use serde_json::Value as Json;

use crate::base::text::grouped;
use crate::study::phrases::{
    ALL_LEGITIMATE, ALMOST_SURELY, ASKED, HELD_FIXED, LEFT_OUT, TRIED, VARIANT,
};

/// The keys of a check's object that depend on the engine.
const ENGINE_KEYS: [&str; 3] = ["engine", "counterexamples", "attained"];

/// The text or the JSON lines of a check, without what depends on the engine.
pub fn without_engine(report: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    let mut is_in_view = false;
    for line in report.lines() {
        if !lines.is_empty() && ends_summary(line) {
            break;
        }
        if is_in_view && line.starts_with("  ") {
            continue;
        }
        let overlap = line.split_once(" can be enabled together, as at ");
        is_in_view = overlap.is_some();
        lines.push(match (overlap, serde_json::from_str(line)) {
            (_, Ok(Json::Object(check))) => object_without_engine(check).to_string(),
            (Some((actions, _)), _) => format!("{actions} can be enabled together."),
            _ => line_without_engine(line),
        });
    }
    lines.join("\n").trim_end().to_owned() + "\n"
}

/// Whether a line starts a witness, or a message from standard error.
fn ends_summary(line: &str) -> bool {
    ["\"", "The worst ", "The expected ", "warning: ", "note: "]
        .iter()
        .any(|start| line.starts_with(start))
}

fn line_without_engine(line: &str) -> String {
    if let Some((sizes, _)) = line
        .rsplit_once(" (")
        .filter(|_| line.ends_with(" engine)"))
    {
        return sizes.to_owned();
    }
    if !line.starts_with("  ") || line.starts_with("  attractor ") {
        return line.to_owned();
    }
    let cells: Vec<&str> = line
        .split("  ")
        .map(str::trim)
        .filter(|cell| !cell.is_empty())
        .collect();
    let is_broken_bound = |cell: &&str| {
        let count = cell.split_once(", not ").map(|(count, _)| count);
        count.is_some_and(|count| count == "unbounded" || count.parse::<f64>().is_ok())
    };
    match cells[..] {
        // The reason for `unknown` names what the engine lacked.
        ["fails" | "unknown", name, remark] if !["holds", "fails", "unknown"].contains(&name) => {
            line.strip_suffix(remark)
                .unwrap_or(line)
                .trim_end()
                .to_owned()
        }
        _ => cells
            .iter()
            .copied()
            .filter(is_broken_bound)
            .fold(line.to_owned(), |line, cell| {
                line.replacen(
                    cell,
                    &format!("{:width$}", "fails", width = cell.chars().count()),
                    1,
                )
            }),
    }
}

fn object_without_engine(mut check: serde_json::Map<String, Json>) -> Json {
    check.retain(|key, _| !ENGINE_KEYS.contains(&key.as_str()));
    let verdicts = check.get("claims").cloned().unwrap_or_default();
    if let Some(Json::Object(bounds)) = check.get_mut("bounds") {
        bounds.retain(|claim, _| verdicts[claim] == "holds");
    }
    if let Some(Json::Object(reasons)) = check.get_mut("unknown") {
        reasons
            .values_mut()
            .for_each(|reason| *reason = "unknown".into());
    }
    check.into()
}

/// Whether two reports say the same, however their columns are padded.
pub fn agree(first: &str, second: &str) -> bool {
    let words = |text: &'_ str| -> Vec<String> {
        text.lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
            .collect()
    };
    words(first) == words(second)
}

/// The lines of a report that say what it leaves out.
pub fn caveats(report: &str) -> impl Iterator<Item = &str> {
    report.lines().filter(|line| {
        [HELD_FIXED, ASKED, LEFT_OUT]
            .iter()
            .any(|start| line.starts_with(start))
    })
}

/// Whether a report may have several cases for one graph of a census.
pub fn varies_cases(report: &str) -> bool {
    let has_graph =
        |line| serde_json::from_str::<Json>(line).is_ok_and(|check| check.get("graph").is_some());
    report
        .lines()
        .any(|line| line.starts_with(TRIED) || has_graph(line))
}

/// A report of version 1 with its counts as they are written now, the longest as powers of ten.
pub fn with_short_counts(report: &str) -> String {
    let shortened = |word: &str| {
        let digits = word.replace(',', "");
        let is_count = word.contains(',')
            && !word.ends_with(',')
            && digits.bytes().all(|byte| byte.is_ascii_digit());
        if is_count && digits.len() > u64::MAX.to_string().len() {
            grouped(digits)
        } else {
            word.to_owned()
        }
    };
    report
        .lines()
        .map(|line| line.split(' ').map(shortened).collect::<Vec<_>>().join(" ") + "\n")
        .collect()
}

/// A report without the statements that a snapshot of version 1, such as `pinned`, could not hold.
pub fn as_version_1(report: &str, pinned: &str) -> String {
    let is_newer = |line: &str| {
        let starts = [
            VARIANT,
            HELD_FIXED,
            ASKED,
            TRIED,
            LEFT_OUT,
            ALL_LEGITIMATE,
            "Where these hold, it is ",
        ];
        starts.iter().any(|start| line.starts_with(start))
    };
    // Version 1 said "Every claim" of those that `--claim` had picked.
    let had_every_claim = pinned
        .lines()
        .any(|line| line.starts_with("Every claim holds in "));
    let picks_claims = report.lines().any(|line| line.starts_with(ASKED));
    let mut old_objects = pinned
        .lines()
        .filter_map(|line| serde_json::from_str::<Json>(line).ok());
    let mut lines = Vec::new();
    for line in report.lines().filter(|line| !is_newer(line)) {
        let holding = line
            .strip_prefix("These hold in ")
            .and_then(|rest| rest.split_once(':'));
        lines.push(match (holding, serde_json::from_str(line)) {
            (_, Ok(Json::Object(mut check))) => {
                let old = old_objects.next();
                check.retain(|key, _| old.as_ref().is_none_or(|old| old.get(key).is_some()));
                Json::Object(check).to_string()
            }
            (Some((cases, _)), _) if had_every_claim && picks_claims => {
                format!("Every claim holds in {cases}.")
            }
            _ => line
                .strip_suffix(ALMOST_SURELY)
                .unwrap_or(line)
                .trim_end()
                .to_owned(),
        });
    }
    lines.join("\n").trim_end().to_owned() + "\n"
}
