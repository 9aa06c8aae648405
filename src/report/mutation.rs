//! What `mutate` prints.

use serde_json::{Value as Json, json};

use super::scope::{self, Case};
use super::table::{Cell, Tone, table};
use crate::base::text::{counted, grouped, printable};
use crate::check::{CheckRequest, Stop};
use crate::study::mutate::Mutant;
use crate::study::{Instance, Scope};
use crate::typing::Protocol;

/// What became of a protocol without one clause.
pub enum Fate {
    /// The first claim that fails on the smallest network where any does.
    Noticed {
        claim: String,
        network: String,
        flags: String,
        kind: &'static str,
        reason: String,
    },
    Unnoticed {
        /// `None` if that was not decided.
        moves_differ: Option<bool>,
    },
    Unknown(Stop),
    /// It is no protocol any more.
    Refused(String),
}

/// The cases on which the mutants were tried.
pub struct Extent<'a> {
    cases: Vec<Case<'a>>,
    /// The claims that may notice, and all that any case holds fixed or varies.
    scope: Scope,
    skipped: usize,
}

impl<'a> Extent<'a> {
    /// `skipped` counts the cases that `Assume` excludes.
    pub fn new(instances: &'a [Instance], question: &CheckRequest, skipped: usize) -> Self {
        let case = |instance: &'a Instance| Case {
            scope: &instance.scope,
            processors: instance.network.size().into(),
        };
        let cases: Vec<Case<'a>> = instances.iter().map(case).collect();
        let scope = scope::merged(&cases).answering(&instances[0].protocol, question);
        Self {
            cases,
            scope,
            skipped,
        }
    }

    fn heading(&self) -> Vec<String> {
        let mut lines = Vec::from_iter(scope::variant(&self.scope));
        lines.extend(scope::held_fixed(&self.cases));
        if !self.scope.not_asked.is_empty() {
            lines.push(format!(
                "{}only {}.",
                scope::ASKED,
                printable(&self.scope.asked.join(", "))
            ));
        }
        lines
    }

    fn closing(&self) -> Vec<String> {
        let mut lines = if self.cases.len() > 1 {
            scope::closing(&self.cases)
        } else {
            Vec::new()
        };
        if self.skipped > 0 {
            lines.push(format!(
                "Skipped, as `Assume` excludes them: {}.",
                grouped(self.skipped)
            ));
        }
        lines
    }
}

/// Characters of a clause that are shown.
const WIDEST: usize = 44;

pub fn text(
    protocol: &Protocol,
    extent: &Extent<'_>,
    results: &[(&Mutant, &Fate)],
    colour: bool,
) -> String {
    let heading =
        ["in", "without", "what breaks first", "on"].map(|name| Cell::new(name, Tone::Heading));
    let mut rows = vec![heading.to_vec()];
    for (place, (mutant, fate)) in results.iter().enumerate() {
        let is_same =
            place > 0 && mutant.clause.is_some() && results[place - 1].0.within == mutant.within;
        let mut clause = mutant
            .clause
            .clone()
            .unwrap_or_else(|| "the whole action".to_owned());
        if clause.chars().count() > WIDEST {
            clause = clause.chars().take(WIDEST - 1).chain(['…']).collect();
        }
        let mut row = vec![
            Cell::plain(if is_same { "" } else { &mutant.within }),
            Cell::plain(clause),
        ];
        row.extend(match fate {
            Fate::Noticed {
                claim,
                network,
                kind,
                ..
            } => vec![
                Cell::plain(if ["deadlock", "loop"].contains(kind) {
                    format!("{claim}, by a {kind}")
                } else {
                    claim.clone()
                }),
                Cell::plain(network),
            ],
            Fate::Unnoticed {
                moves_differ: Some(true),
            } => {
                vec![Cell::new("nothing, though the moves change", Tone::Bad)]
            }
            Fate::Unnoticed { moves_differ: None } => vec![Cell::new("nothing", Tone::Doubtful)],
            Fate::Unnoticed {
                moves_differ: Some(false),
            } => {
                vec![Cell::new("nothing: the moves are the same", Tone::Doubtful)]
            }
            Fate::Unknown(stop) => vec![Cell::new(format!("unknown: {stop}"), Tone::Doubtful)],
            Fate::Refused(message) => vec![Cell::plain(format!("it is refused: {message}"))],
        });
        rows.push(row);
    }
    let count = |wanted: &str| {
        results
            .iter()
            .filter(|(_, fate)| fate.word() == wanted)
            .count()
    };
    let title = format!(
        "{} without each clause in turn, in {}",
        protocol.name(),
        counted(extent.cases.len(), "case")
    );
    let heading = [vec![Tone::Heading.paint(&title, colour)], extent.heading()].concat();
    let mut text = format!("{}\n\n{}\n", heading.join("\n"), table(&rows, colour));
    text += &format!(
        "The claims notice {} of {}.\n",
        count("noticed"),
        results.len()
    );
    if count("unknown") > 0 {
        text += &format!("Undecided: {} of {}.\n", count("unknown"), results.len());
    }
    if count("unnoticed") > 0 {
        text += "Where nothing breaks, the clause is needless, or needed only on other networks, or a claim is missing.\n";
    }
    text.extend(extent.closing().into_iter().map(|line| line + "\n"));
    text
}

impl Fate {
    fn word(&self) -> &'static str {
        match self {
            Self::Noticed { .. } => "noticed",
            Self::Unnoticed { .. } => "unnoticed",
            Self::Unknown(_) => "unknown",
            Self::Refused(_) => "refused",
        }
    }
}

pub fn json(mutant: &Mutant, fate: &Fate, extent: &Extent<'_>) -> Json {
    let mut object = json!({"mutate": 1, "in": mutant.within, "without": mutant.clause, "line": mutant.line, "fate": fate.word()});
    let more = match fate {
        Fate::Noticed {
            claim,
            network,
            flags,
            kind,
            reason,
        } => {
            json!({"claim": claim, "network": network, "flags": flags, "by": kind, "reason": reason})
        }
        Fate::Unnoticed { moves_differ } => json!({"moves_differ": moves_differ}),
        Fate::Unknown(stop) => json!({"reason": stop.to_string()}),
        Fate::Refused(message) => json!({"reason": message}),
    };
    more.as_object()
        .into_iter()
        .flatten()
        .for_each(|(key, value)| object[key] = value.clone());
    object["cases"] = extent.cases.len().into();
    object["skipped"] = extent.skipped.into();
    scope::add_keys(&mut object, &extent.scope);
    object
}
