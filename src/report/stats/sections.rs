//! The text of `stats` while it is being written: a sequence of titled tables.

use super::facet::Facet;
use crate::report::table::{Cell, Tone, table};
use crate::study::stats::{CellResult, StatsReport};

pub struct StatsText<'a> {
    pub report: &'a StatsReport<'a>,
    /// What tells the rows apart.
    pub facets: Vec<Facet>,
    pub colour: bool,
    pub text: String,
}

impl StatsText<'_> {
    /// Adds a table, unless it has no rows. The title and the headings may be empty.
    pub fn section(&mut self, title: &str, headings: Vec<Cell>, mut rows: Vec<Vec<Cell>>) {
        if rows.is_empty() {
            return;
        }
        self.text.push('\n');
        if !title.is_empty() {
            self.text += &format!("{title}\n");
        }
        if !headings.is_empty() {
            rows.insert(0, headings);
        }
        self.text += &table(&rows, self.colour);
    }

    /// The headings of the facets, then of some columns of words, and then of some columns of numbers.
    pub fn headings(&self, over_words: &[&str], over_numbers: &[&str]) -> Vec<Cell> {
        let heading = |name: &str| Cell::new(name, Tone::Heading);
        let mut cells: Vec<Cell> = self
            .facets
            .iter()
            .map(|facet| heading(facet.title()))
            .collect();
        cells.extend(over_words.iter().map(|name| heading(name)));
        cells.extend(over_numbers.iter().map(|name| Cell {
            is_right: true,
            ..heading(name)
        }));
        cells
    }

    /// The facets of a row, and then some more cells.
    pub fn line(&self, row: &CellResult<'_>, more: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
        self.facets
            .iter()
            .map(|facet| Cell::plain(facet.of(row.cell)))
            .chain(more)
            .collect()
    }
}
