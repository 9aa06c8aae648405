//! Many checks as one table. What is the same in every row is said once.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value as Json;

use super::rows::{Row, graph, rows};
use super::{ALL_LEGITIMATE, ALMOST_SURELY};
use crate::base::text::{counted, grouped, listed, printable};
use crate::report::scope::{self, Case};
use crate::report::table::{Cell, Tone, table};
use crate::study::Scope;

/// Rows that are printed. JSON has them all.
const ROWS: usize = 100;

/// Up to so many claims are named even where all hold.
const NAMED_CLAIMS: usize = 2;

/// A title, and the cell of each row.
type Column = (String, Vec<Cell>);

/// What the objects of a sweep's checks do not tell.
#[derive(Clone, Copy, Default)]
pub struct Omitted {
    /// The cases that `Assume` excludes.
    pub skipped: usize,
    /// The cases that a halt has kept from being started.
    pub unreached: usize,
    /// Whether `--claim` was given. It matters for stored results that have no scope.
    pub picks_claims: bool,
}

/// `checks` are the objects of [`Report::json`](super::Report::json).
pub fn sweep(checks: &[Json], omitted: Omitted, colour: bool) -> String {
    let rows = rows(checks);
    let checks: Vec<&Json> = rows.iter().flat_map(|row| row.0.iter().copied()).collect();
    let scopes: Vec<Option<Scope>> = checks
        .iter()
        .map(|check| Scope::deserialize(*check).ok())
        .collect();
    let cases: Vec<Case<'_>> = (scopes.iter().zip(&checks))
        .filter_map(|(scope, check)| {
            Some(Case {
                scope: scope.as_ref()?,
                processors: check["processors"].as_u64()?,
            })
        })
        .collect();

    let (title, mut columns) = title_and_settings(&rows, &checks);
    // A network or a model is named once for all its rows.
    let is_naming = |column: &&Column| ["network", "daemon", "fairness"].contains(&&*column.0);
    let naming = columns
        .iter()
        .take_while(is_naming)
        .count()
        .min(columns.len().saturating_sub(1));
    let (everywhere, claims) = claims(&rows, &checks);
    columns.extend(
        counts(&rows, &checks)
            .into_iter()
            .chain(claims)
            .chain(figures(&rows, &checks)),
    );

    let mut lines = vec![Tone::Heading.paint(&title, colour)];
    lines.extend(scope::heading(&cases));
    let mut out = format!(
        "{}\n\n{}",
        lines.join("\n"),
        table(&cells(&columns, rows.len(), naming), colour)
    );
    if rows.len() > ROWS {
        out += &format!(
            "  and {}, which `--format json` lists\n",
            counted(rows.len() - ROWS, "more row")
        );
    }

    // A sweep that was cut short has not covered what its sentences would say.
    let is_whole = omitted.unreached == 0;
    let asks_all = cases.first().map_or(!omitted.picks_claims, |case| {
        case.scope.not_asked.is_empty()
    });
    let mut lines = Vec::from_iter(what_holds(&checks, &everywhere, asks_all).filter(|_| is_whole));
    lines.extend(remarks(&checks, omitted.skipped));
    if is_whole {
        lines.extend(scope::closing(&cases));
    } else {
        lines.push(not_reached(omitted.unreached));
    }
    if cases.len() < checks.len() {
        lines.push("Some of these results do not record what was held fixed.".to_owned());
    }
    lines.extend(what_does_not_hold(&checks));
    out + "\n" + &lines.join("\n") + "\n"
}

/// Tells of the cases that a halt has kept from being started.
pub fn not_reached(cases: usize) -> String {
    format!(
        "Not reached, and so undecided: {}.",
        counted(cases, "more case")
    )
}

pub(super) fn text(value: &Json) -> String {
    printable(
        &value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned),
    )
    .into_owned()
}

/// The keys under one key of any check, in the order in which they first appear.
pub fn keys<'a>(checks: &[&'a Json], under: &str) -> Vec<&'a str> {
    let all = checks
        .iter()
        .filter_map(|check| check[under].as_object())
        .flat_map(|object| object.keys());
    let mut seen = BTreeSet::new();
    all.map(String::as_str)
        .filter(|key| seen.insert(*key))
        .collect()
}

pub(super) fn has_verdict(check: &Json, word: &str) -> bool {
    check["claims"]
        .as_object()
        .is_some_and(|claims| claims.values().any(|verdict| verdict == word))
}

pub(super) fn size(check: &Json) -> (Option<u64>, usize, String) {
    let configurations = check["configurations"].to_string();
    (
        check["processors"].as_u64(),
        configurations.len(),
        configurations,
    )
}

/// The headings and the rows that are printed. The first `naming` columns are blank where they repeat.
fn cells(columns: &[Column], rows: usize, naming: usize) -> Vec<Vec<Cell>> {
    let heading = |(name, cells): &Column| Cell {
        is_right: cells[0].is_right,
        ..Cell::new(name, Tone::Heading)
    };
    let mut all = vec![columns.iter().map(heading).collect::<Vec<_>>()];
    for row in 0..rows.min(ROWS) {
        let is_repeated = |column: &&Column| row > 0 && column.1[row] == column.1[row - 1];
        let repeated = columns[..naming].iter().take_while(is_repeated).count();
        let mut cells: Vec<Cell> = columns
            .iter()
            .map(|(_, cells)| cells[row].clone())
            .collect();
        cells[..repeated].fill(Cell::default());
        all.push(cells);
    }
    all
}

fn column(name: &str, rows: &[Row<'_>], cell: impl Fn(&Row<'_>) -> Cell) -> Column {
    (name.to_owned(), rows.iter().map(cell).collect())
}

/// The title has the settings that all rows share. Each of the others has a column.
fn title_and_settings(rows: &[Row<'_>], checks: &[&Json]) -> (String, Vec<Column>) {
    let plain = |key: &str| column(key, rows, |row| Cell::plain(text(&row.first()[key])));
    let network = column("network", rows, |row| Cell::plain(text(graph(row.first()))));
    let mut settings = vec![network, plain("daemon"), plain("fairness")];
    for name in keys(checks, "constants") {
        settings.push(column(name, rows, |row| {
            row.range(|check| &check["constants"][name], text)
        }));
    }
    if rows
        .iter()
        .all(|row| row.0.len() == 1 && !row.first()["ids"].is_null())
    {
        settings.push(plain("ids"));
    }
    if !checks[0]["seed"].is_null() {
        settings.push(plain("seed"));
    }

    let mut title = vec![text(&checks[0]["protocol"])];
    let mut columns = Vec::new();
    for (name, cells) in settings {
        let only = &cells[0].text;
        match name.as_str() {
            _ if cells.iter().any(|cell| cell.text != *only) => columns.push((name, cells)),
            "network" => title[0] += &format!(" on {only}"),
            "daemon" => title.push(format!("{only} daemon")),
            "fairness" => title.push(super::fairness_words(only)),
            _ => title.push(format!("{name} = {only}")),
        }
    }
    (title.join(", "), columns)
}

fn counts(rows: &[Row<'_>], checks: &[&Json]) -> Vec<Column> {
    let mut columns = Vec::new();
    if rows.len() < checks.len() {
        columns.push(column("cases", rows, |row| {
            Cell::number(grouped(row.0.len()))
        }));
    }
    let show = |count: &Json| {
        if count.is_null() {
            "?".to_owned()
        } else {
            grouped(count)
        }
    };
    for key in ["configurations", "legitimate"] {
        if checks.iter().any(|check| !check[key].is_null()) {
            columns.push(column(key, rows, |row| {
                row.range(|check| &check[key], show)
            }));
        }
    }
    columns
}

/// The claims that plainly hold everywhere, and a column for each of the others and for each with a bound.
fn claims<'a>(rows: &[Row<'_>], checks: &[&'a Json]) -> (Vec<&'a str>, Vec<Column>) {
    let (mut everywhere, mut columns) = (Vec::new(), Vec::new());
    for name in keys(checks, "claims") {
        let column = column(name, rows, |row| row.verdict(name));
        if column.1.iter().all(|cell| cell.text == "holds") {
            everywhere.push(name);
        } else {
            columns.push(column);
        }
    }
    (everywhere, columns)
}

fn figures(rows: &[Row<'_>], checks: &[&Json]) -> Vec<Column> {
    let figure = |under: &str, key: &str| {
        column(&format!("{under} {key}"), rows, |row| {
            row.largest(|check| &check[under][key])
        })
    };
    let expected = (!checks[0]["expected"].is_null()).then(|| figure("expected", "steps"));
    keys(checks, "worst")
        .into_iter()
        .map(|measure| figure("worst", measure))
        .chain(expected)
        .collect()
}

fn first_unknown(check: &Json) -> Option<&Json> {
    check["unknown"].as_object()?.values().next()
}

/// `everywhere` are the claims that have no column.
fn what_holds(checks: &[&Json], everywhere: &[&str], asks_all: bool) -> Option<String> {
    let throughout = match checks.len() {
        1 => "the one case".to_owned(),
        cases => format!("all {}", counted(cases, "case")),
    };
    let asked = keys(checks, "claims");
    let all_hold = checks
        .iter()
        .all(|check| !has_verdict(check, "fails") && first_unknown(check).is_none());
    let are_few = asked.len() == everywhere.len() && asked.len() <= NAMED_CLAIMS;
    if all_hold && asks_all && !are_few {
        return Some(format!("Every claim holds in {throughout}."));
    }
    let holding = if all_hold { &asked[..] } else { everywhere };
    (!holding.is_empty()).then(|| {
        format!(
            "These hold in {throughout}: {}.",
            printable(&holding.join(", "))
        )
    })
}

fn remarks(checks: &[&Json], skipped: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut almost_surely = keys(checks, "claims");
    almost_surely.retain(|&name| {
        checks
            .iter()
            .any(|check| lists(check, "with_probability_1", &name.into()))
    });
    if !almost_surely.is_empty() {
        let names = printable(&almost_surely.join(", ")).into_owned();
        lines.push(format!("Where these hold, it is {ALMOST_SURELY}: {names}."));
    }
    let trivial = checks
        .iter()
        .filter(|check| check["legitimate"] == check["configurations"])
        .count();
    if trivial > 0 {
        lines.push(format!(
            "{ALL_LEGITIMATE} in {} of {}.",
            grouped(trivial),
            counted(checks.len(), "case")
        ));
    }
    let mut idle = checks[0]["never_enabled"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    idle.retain(|label| {
        checks
            .iter()
            .all(|check| lists(check, "never_enabled", label))
    });
    if !idle.is_empty() {
        lines.push(format!(
            "Never enabled: {}.",
            listed(idle.iter().map(text), "and")
        ));
    }
    if skipped > 0 {
        lines.push(format!(
            "Skipped, as `Assume` excludes them: {}.",
            grouped(skipped)
        ));
    }
    lines
}

fn lists(check: &Json, key: &str, item: &Json) -> bool {
    check[key]
        .as_array()
        .is_some_and(|items| items.contains(item))
}

fn what_does_not_hold(checks: &[&Json]) -> Vec<String> {
    let mut lines = Vec::new();
    let reasons: Vec<&Json> = checks
        .iter()
        .filter_map(|check| first_unknown(check))
        .collect();
    if let Some(first) = reasons.first() {
        lines.push(format!(
            "Undecided in {}; in the first, {}.",
            grouped(reasons.len()),
            text(first)
        ));
    }
    let failing: Vec<_> = checks
        .iter()
        .filter(|check| has_verdict(check, "fails"))
        .collect();
    if let Some(smallest) = failing.iter().min_by_key(|check| size(check)) {
        let (failing, all) = (grouped(failing.len()), counted(checks.len(), "case"));
        lines.push(format!(
            "A claim fails in {failing} of {all}. To see why in the smallest:"
        ));
        lines.push(format!("  {}", text(&smallest["command"])));
    }
    lines
}
