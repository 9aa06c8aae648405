//! What `compare` prints.

use serde_json::{Value as Json, json};

use super::check::{ALMOST_SURELY, keys, not_reached};
use super::scope::{self, Case};
use super::table::{Cell, Tone, table};
use crate::base::text::{counted, grouped, listed, printable};
use crate::check::Stop;
use crate::study::compare::{Agreement, Difference};
use crate::study::{Exclusion, Scope};

/// Two protocols on one network.
pub struct Compared {
    pub network: String,
    pub processors: u32,
    /// The command for this case alone.
    pub command: String,
    pub scopes: [Scope; 2],
    pub moves: Moves,
    pub agreement: Option<Agreement>,
    /// The claims that both have, and on which their verdicts differ.
    pub differing: Vec<String>,
    /// The claims that both have, and that a limit left undecided for one.
    pub undecided: Vec<String>,
    /// The objects of their checks, unless the network is too large.
    pub checks: Option<[Json; 2]>,
}

pub enum Moves {
    Same,
    Differ(Difference),
    OtherVariables,
    Unknown(Stop),
}

impl Compared {
    pub fn differs(&self) -> bool {
        matches!(self.moves, Moves::Differ(_) | Moves::OtherVariables) || !self.differing.is_empty()
    }

    pub fn is_undecided(&self) -> bool {
        matches!(self.moves, Moves::Unknown(_)) || !self.undecided.is_empty()
    }
}

pub fn json(compared: &Compared, exclusion: Exclusion) -> Json {
    let (word, difference) = match &compared.moves {
        Moves::Same => ("same", None),
        Moves::Differ(difference) => ("differ", Some(difference)),
        Moves::OtherVariables => ("other variables", None),
        Moves::Unknown(_) => ("unknown", None),
    };
    let difference = difference.map(|Difference { processor, view, moves, .. }| {
        json!({"processor": processor, "view": view.iter().cloned().collect::<Json>(), "moves": moves})
    });
    json!({
        "compare": 1,
        "network": compared.network,
        "moves": word,
        "difference": difference,
        "same_legitimate": compared.agreement.map(|agreement| agreement.same_configurations),
        "same_moves_when_legitimate": compared.agreement.map(|agreement| agreement.same_moves),
        "checks": compared.checks,
        "different_verdicts": compared.differing,
        "scopes": compared.scopes,
        "excluded": exclusion,
        "command": compared.command,
    })
}

/// `cases` go from the smallest network. A halt has kept `unreached` more from being started.
pub fn text(
    names: [&str; 2],
    cases: &[Compared],
    exclusion: Exclusion,
    unreached: usize,
    colour: bool,
) -> String {
    let names = names.map(printable);
    let place = if let [only] = cases {
        format!("on {}", only.network)
    } else {
        format!("in {}", counted(cases.len(), "case"))
    };
    let title = format!("{} and {} {}", names[0], names[1], printable(&place));
    let scopes: Vec<Case<'_>> = cases
        .iter()
        .flat_map(|case| {
            case.scopes.iter().map(|scope| Case {
                scope,
                processors: case.processors.into(),
            })
        })
        .collect();
    let mut heading = vec![Tone::Heading.paint(&title, colour)];
    for (name, scope) in names.iter().zip(&cases[0].scopes) {
        heading.extend(scope::changes(scope).map(|changes| format!("{name} {changes}.")));
    }
    heading.extend(scope::held_fixed(&scopes));
    let mut parts = vec![
        heading.join("\n") + "\n",
        moves([&names[0], &names[1]], cases, unreached, colour),
    ];
    parts.extend(agreement(cases));
    parts.extend(verdicts(cases, colour));
    let sides = [0, 1].map(|side| {
        cases
            .iter()
            .filter_map(|case| Some(&case.checks.as_ref()?[side]))
            .collect::<Vec<_>>()
    });
    if !sides[0].is_empty() {
        let corner = if sides[0].len() > 1 {
            "(of numbers, the largest)"
        } else {
            ""
        };
        let mut rows = vec![
            [corner, &names[0], &names[1]]
                .map(|name| Cell::new(name, Tone::Heading))
                .to_vec(),
        ];
        let mut row = |name: &str, cell: &dyn Fn(&[&Json]) -> Cell| {
            rows.push(vec![Cell::plain(name), cell(&sides[0]), cell(&sides[1])]);
        };
        for key in ["daemon", "fairness"] {
            row(key, &|checks| words(checks.iter().map(|check| &check[key])));
        }
        row("states of a processor", &|checks| {
            largest(checks.iter().map(|check| &check["states"][1]))
        });
        for key in ["configurations", "legitimate"] {
            row(key, &|checks| {
                largest(checks.iter().map(|check| &check[key]))
            });
        }
        let both = sides.concat();
        for claim in keys(&both, "claims") {
            row(claim, &|checks| verdict(checks, claim));
        }
        let expected = keys(&both, "expected")
            .into_iter()
            .take(1)
            .map(|key| ("expected", key));
        for (under, key) in keys(&both, "worst")
            .into_iter()
            .map(|key| ("worst", key))
            .chain(expected)
        {
            row(&format!("{under} {key}"), &|checks| {
                largest(checks.iter().map(|check| &check[under][key]))
            });
        }
        parts.push(table(&rows, colour));
    }
    let mut closing = omissions(cases, exclusion);
    if unreached > 0 {
        closing.push(not_reached(unreached));
    } else if cases.len() > 1 {
        closing.extend(scope::closing(&scopes));
    }
    if cases.len() > 1
        && let Some(case) = cases.iter().find(|case| case.differs())
    {
        closing.push(format!(
            "To see the smallest case that differs:\n  {}",
            printable(&case.command)
        ));
    }
    if !closing.is_empty() {
        parts.push(closing.join("\n") + "\n");
    }
    parts.join("\n")
}

/// The sentence that names the claims on which the two differ.
fn verdicts(cases: &[Compared], colour: bool) -> Option<String> {
    let mut names: Vec<&str> = Vec::new();
    for name in cases.iter().flat_map(|case| &case.differing) {
        if !names.contains(&name.as_str()) {
            names.push(name);
        }
    }
    let quoted = listed(
        names.iter().map(|name| format!("\"{}\"", printable(name))),
        "and",
    );
    (!names.is_empty())
        .then(|| Tone::Bad.paint(&format!("Their verdicts differ on {quoted}."), colour) + "\n")
}

/// The networks and cases that were named, and on which the two were not compared, or not in full.
fn omissions(cases: &[Compared], exclusion: Exclusion) -> Vec<String> {
    let mut lines = Vec::new();
    if exclusion.skipped_networks > 0 {
        let (skipped, all) = (
            grouped(exclusion.skipped_networks),
            counted(exclusion.networks, "network"),
        );
        lines.push(format!(
            "Skipped, as the `Assume` of one of them excludes them: {skipped} of {all}."
        ));
    } else if exclusion.skipped_cases > 0 {
        let skipped = counted(exclusion.skipped_cases, "case");
        lines.push(format!(
            "Skipped, as the `Assume` of one of them excludes them: {skipped}."
        ));
    }
    let unchecked = cases.iter().filter(|case| case.checks.is_none()).count();
    if unchecked > 0 {
        lines.push(format!(
            "No claim was asked in {} of {}.",
            grouped(unchecked),
            counted(cases.len(), "case")
        ));
    }
    lines
}

fn moves(names: [&str; 2], cases: &[Compared], unreached: usize, colour: bool) -> String {
    let differing = cases.iter().filter_map(|case| match &case.moves {
        Moves::Differ(difference) => Some((&case.network, difference)),
        _ => None,
    });
    let Some((network, difference)) = differing.clone().next() else {
        return match cases
            .iter()
            .map(|case| &case.moves)
            .find(|moves| !matches!(moves, Moves::Same))
        {
            None if unreached > 0 => {
                "They make the same moves in the cases that were reached.\n".to_owned()
            }
            None => Tone::Good.paint("They make the same moves in every view.", colour) + "\n",
            Some(Moves::Unknown(stop)) => {
                format!("Whether they make the same moves is unknown: {stop}.\n")
            }
            Some(_) => {
                "Their variables or domains differ, so their moves are not compared.\n".to_owned()
            }
        };
    };
    let share = if cases.len() > 1 {
        format!(" in {} of them", differing.count())
    } else {
        String::new()
    };
    let verdict = Tone::Bad.paint(&format!("They move differently{share}."), colour);
    let view = difference
        .view
        .iter()
        .map(|(name, values)| vec![Cell::plain(format!("{name}:")), Cell::plain(values)]);
    let moves = names.iter().zip(&difference.moves).map(|(name, moves)| {
        vec![
            Cell::plain(name),
            Cell::plain(if moves.is_empty() {
                "is not enabled".to_owned()
            } else {
                moves.join("; or ")
            }),
        ]
    });
    format!(
        "{verdict} The smallest view is that of processor {} on {}:\n{}\n{}",
        difference.processor,
        printable(network),
        table(&view.collect::<Vec<_>>(), colour),
        table(&moves.collect::<Vec<_>>(), colour),
    )
}

fn agreement(cases: &[Compared]) -> Option<String> {
    let known: Vec<_> = cases
        .iter()
        .filter_map(|case| Some((printable(&case.network), case.agreement?)))
        .collect();
    let first = |fails: fn(&Agreement) -> bool| {
        known
            .iter()
            .find(|(_, agreement)| fails(agreement))
            .map(|case| &case.0)
    };
    let text = match (
        first(|both| !both.same_configurations),
        first(|both| !both.same_moves),
    ) {
        (None, None) => {
            "They have the same legitimate configurations, and make the same moves in them"
                .to_owned()
        }
        (None, Some(on)) => {
            format!(
                "They have the same legitimate configurations, but move differently in one on {on}"
            )
        }
        (Some(on), None) => {
            format!(
                "Their legitimate configurations differ on {on}; in the first's they move alike"
            )
        }
        (Some(on), Some(_)) => {
            format!("Their legitimate configurations differ on {on}, and so do their moves in them")
        }
    };
    let share = if known.len() < cases.len() {
        format!(" (known in {})", counted(known.len(), "case"))
    } else {
        String::new()
    };
    (!known.is_empty()).then(|| format!("{text}{share}.\n"))
}

fn words<'a>(values: impl Iterator<Item = &'a Json>) -> Cell {
    let words: std::collections::BTreeSet<&str> = values.filter_map(Json::as_str).collect();
    Cell::plain(Vec::from_iter(words).join(", "))
}

/// `unbounded` is larger than `unknown`, and that than any number.
fn largest<'a>(values: impl Iterator<Item = &'a Json>) -> Cell {
    let size = |value: &Json| {
        value.as_f64().unwrap_or(if value == "unbounded" {
            f64::INFINITY
        } else {
            f64::MAX
        })
    };
    match values
        .filter(|value| !value.is_null())
        .max_by(|a, b| size(a).total_cmp(&size(b)))
    {
        Some(Json::String(word)) => Cell::plain(word),
        Some(count) if count.is_u64() => Cell::plain(grouped(count)),
        other => Cell::plain(other.map_or("-".to_owned(), Json::to_string)),
    }
}

fn verdict(checks: &[&Json], claim: &str) -> Cell {
    let is_almost_sure = |check: &&Json| {
        check["with_probability_1"]
            .as_array()
            .is_some_and(|names| names.contains(&claim.into()))
    };
    let count = |word| {
        checks
            .iter()
            .filter(|check| check["claims"][claim] == word)
            .count()
    };
    match ["fails", "unknown", "holds"]
        .map(|word| (word, count(word)))
        .into_iter()
        .find(|found| found.1 > 0)
    {
        Some((word, count)) if count < checks.len() => {
            Cell::new(format!("{word} in {count}"), Tone::of_verdict(word))
        }
        Some(("holds", _)) if checks.iter().any(is_almost_sure) => {
            Cell::new(format!("holds {ALMOST_SURELY}"), Tone::Good)
        }
        Some((word, _)) => Cell::new(word, Tone::of_verdict(word)),
        None => Cell::plain("-"),
    }
}
