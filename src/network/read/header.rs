//! The columns of a table of edges, found by their names.

use std::sync::Arc;

use super::draft::Draft;
use super::python;
use super::source::{Result, error};
use crate::network::adjacency::Edge;

/// Names of the two ends that nobody gives to a node.
const SOURCES: [&str; 5] = ["source", "from", "src", "origin", "sender"];
const TARGETS: [&str; 8] = [
    "target",
    "to",
    "dst",
    "dest",
    "destination",
    "tgt",
    "receiver",
    "recipient",
];

/// What each column of a table of edges holds.
#[derive(Debug)]
pub struct TableHeader {
    /// The columns of the source and of the target.
    pub ends: [usize; 2],
    /// Every column's name. A column without one is not read.
    pub names: Vec<String>,
    /// Whether NetworkX's `{'weight': 3}` may stand in place of a weight.
    holds_dictionaries: bool,
}

/// A column's name without its case, its signs and its usual suffixes: `Source`, `source_id` and
/// `#FromNodeId` give `source`, `source` and `from`.
fn stem(name: &str) -> String {
    let letters = name
        .to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "");
    let suffixes = ["id", "name", "node", "vertex"];
    suffixes
        .iter()
        .fold(&*letters, |stem, suffix| {
            stem.strip_suffix(suffix).unwrap_or(stem)
        })
        .to_owned()
}

/// The columns whose [`stem`] is among the `known` names. The first of those wins if it is written
/// exactly, as `Source` does over `Source name` and `Origin`.
fn columns_named(known: &[&str], cells: &[impl AsRef<str>]) -> Vec<usize> {
    let is_known = |&i: &usize| known.contains(&&*stem(cells[i].as_ref()));
    let is_exact = |&i: &usize| cells[i].as_ref().eq_ignore_ascii_case(known[0]);
    let mut columns: Vec<usize> = (0..cells.len()).filter(is_known).collect();
    if columns.iter().any(is_exact) {
        columns.retain(is_exact);
    }
    columns
}

impl TableHeader {
    /// For columns without names: `skipped` of them, then two ends, and perhaps a weight.
    pub fn positional(skipped: usize) -> Self {
        let mut names = vec![String::new(); skipped + 2];
        names.push("weight".to_owned());
        Self {
            ends: [skipped, skipped + 1],
            names,
            holds_dictionaries: true,
        }
    }

    /// A header with these names, whose columns `ends` hold the source and the target.
    pub fn with_ends(ends: [usize; 2], names: &[impl AsRef<str>]) -> Self {
        Self {
            ends,
            names: names.iter().map(|name| name.as_ref().to_owned()).collect(),
            holds_dictionaries: false,
        }
    }

    /// The header that a row is, if its `cells` name a source and a target. Several columns for one
    /// end are refused. `row` is a slice of `text`.
    pub fn recognize(text: &str, row: &str, cells: &[impl AsRef<str>]) -> Result<Option<Self>> {
        let sources = columns_named(&SOURCES, cells);
        let targets = columns_named(&TARGETS, cells);
        match (&sources[..], &targets[..]) {
            ([], _) | (_, []) => Ok(None),
            (&[source], &[target]) => Ok(Some(Self::with_ends([source, target], cells))),
            (&[one, other, ..], _) | (_, &[one, other, ..]) => {
                let one = cells[one].as_ref();
                let other = cells[other].as_ref();
                let message =
                    format!("the columns `{one}` and `{other}` name the same end of an edge");
                Err(error(text, row, message).help("rename one of them"))
            }
        }
    }

    /// Whether a row is this header again, as where files were joined.
    pub fn is_repeated_by(&self, cells: &[impl AsRef<str>]) -> bool {
        let repeats = |&end: &usize| {
            cells
                .get(end)
                .is_some_and(|cell| cell.as_ref() == self.names[end])
        };
        self.ends.iter().all(repeats) && !self.names[self.ends[0]].is_empty()
    }

    /// Adds the edge of a row that has both its ends, and returns those. `row` is a slice of `text`.
    pub fn add(
        &self,
        draft: &mut Draft,
        text: &str,
        row: &str,
        cells: &[impl AsRef<str>],
    ) -> Result<Edge> {
        let p = draft.node(cells[self.ends[0]].as_ref())?;
        let q = draft.node(cells[self.ends[1]].as_ref())?;
        let mut values: Vec<(&str, Arc<str>)> = Vec::new();
        for (i, (name, cell)) in self.names.iter().zip(cells).enumerate() {
            let cell = cell.as_ref();
            if self.ends.contains(&i) || name.is_empty() {
                continue;
            }
            if self.holds_dictionaries && python::opens_dictionary(cell) {
                for (name, value) in python::entries(text, row, cell)? {
                    values.push((name, value.into()));
                }
            } else {
                values.push((name, cell.into()));
            }
        }
        values.retain(|(_, value)| !value.is_empty());
        draft.edge(p, q, values)?;
        Ok((p, q))
    }
}
