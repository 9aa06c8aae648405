//! The columns of a table of edges, found by their names.

use std::sync::Arc;

use super::draft::Draft;
use super::{Result, python};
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

#[derive(Debug)]
pub struct Header {
    pub ends: [usize; 2],
    /// Every column's name. A column without one is not read.
    pub names: Vec<String>,
    /// Whether NetworkX's `{'weight': 3}` may stand in place of a weight.
    holds_dictionaries: bool,
}

/// `Source`, `source_id` and `#FromNodeId` give `source`, `source` and `from`.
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

impl Header {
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

    pub fn with_ends(ends: [usize; 2], names: &[impl AsRef<str>]) -> Self {
        Self {
            ends,
            names: names.iter().map(|name| name.as_ref().to_owned()).collect(),
            holds_dictionaries: false,
        }
    }

    /// `None` if this row names no source and target, and an error's message if it names several.
    pub fn recognize(cells: &[impl AsRef<str>]) -> Option<std::result::Result<Self, String>> {
        let columns = |known: &[&str]| {
            let named = |&i: &usize| known.contains(&&*stem(cells[i].as_ref()));
            let mut columns: Vec<usize> = (0..cells.len()).filter(named).collect();
            // `Source` wins over `Source name` and `Origin`.
            let is_exact = |&i: &usize| cells[i].as_ref().eq_ignore_ascii_case(known[0]);
            if columns.iter().any(is_exact) {
                columns.retain(is_exact);
            }
            columns
        };
        match (&columns(&SOURCES)[..], &columns(&TARGETS)[..]) {
            ([], _) | (_, []) => None,
            (&[source], &[target]) => Some(Ok(Self::with_ends([source, target], cells))),
            (&[one, other, ..], _) | (_, &[one, other, ..]) => {
                let (one, other) = (cells[one].as_ref(), cells[other].as_ref());
                Some(Err(format!(
                    "the columns `{one}` and `{other}` name the same end of an edge"
                )))
            }
        }
    }

    /// Whether a row is this header again, as where files were joined.
    pub fn is_repeated_by(&self, cells: &[impl AsRef<str>]) -> bool {
        self.ends.iter().all(|&end| {
            cells
                .get(end)
                .is_some_and(|cell| cell.as_ref() == self.names[end])
        }) && !self.names[self.ends[0]].is_empty()
    }

    /// Adds the edge of a row that has both its ends, and returns those. `row` is its place in `text`.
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
        for (i, (name, cell)) in self
            .names
            .iter()
            .zip(cells.iter().map(AsRef::as_ref))
            .enumerate()
        {
            if self.ends.contains(&i) || name.is_empty() {
                continue;
            }
            if self.holds_dictionaries && python::opens_dictionary(cell) {
                let entries = python::entries(text, row, cell)?;
                values.extend(
                    entries
                        .into_iter()
                        .map(|(name, value)| (name, value.into())),
                );
            } else {
                values.push((name, cell.into()));
            }
        }
        draft.edge(
            p,
            q,
            values.into_iter().filter(|(_, value)| !value.is_empty()),
        )?;
        Ok((p, q))
    }
}
