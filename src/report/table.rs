//! Aligned columns for the terminal.

use nu_ansi_term::{Color, Style};
use unicode_width::UnicodeWidthStr;

use crate::base::text::printable;
use crate::study::check::VerdictKind;

/// What a piece of text means, which a terminal shows as a colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Good,
    Bad,
    Doubtful,
    Heading,
}

impl Tone {
    pub fn of_verdict(verdict: VerdictKind) -> Self {
        match verdict {
            VerdictKind::Holds => Self::Good,
            VerdictKind::Fails => Self::Bad,
            VerdictKind::Unknown => Self::Doubtful,
        }
    }

    /// The text in this tone's style, or as it is if there is no `colour`.
    pub fn paint(self, text: &str, colour: bool) -> String {
        if !colour {
            return text.to_owned();
        }
        let style = match self {
            Self::Plain => Style::new(),
            Self::Good => Color::Green.normal(),
            Self::Bad => Color::Red.bold(),
            Self::Doubtful => Color::Yellow.normal(),
            Self::Heading => Style::new().bold(),
        };
        style.paint(text).to_string()
    }
}

/// One cell of a table, whose text is safe to print.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cell {
    pub text: String,
    pub tone: Tone,
    pub is_right: bool,
}

impl Cell {
    pub fn new(text: impl ToString, tone: Tone) -> Self {
        Self {
            text: printable(&text.to_string()).into_owned(),
            tone,
            is_right: false,
        }
    }

    pub fn plain(text: impl ToString) -> Self {
        Self::new(text, Tone::Plain)
    }

    /// A number, which is aligned to the right.
    pub fn number(text: impl ToString) -> Self {
        Self {
            is_right: true,
            ..Self::plain(text)
        }
    }
}

/// The rows, each on a line that starts with two spaces. A row may be short, or empty.
pub fn table(rows: &[Vec<Cell>], colour: bool) -> String {
    let widths = column_widths(rows);
    let mut text = String::new();
    for row in rows {
        let cells = row.iter().zip(&widths);
        let line: String = cells
            .map(|(cell, &width)| padded(cell, width, colour))
            .collect();
        text += line.trim_end();
        text.push('\n');
    }
    text
}

fn column_widths(rows: &[Vec<Cell>]) -> Vec<usize> {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.text.width().max(*width);
        }
    }
    widths
}

/// A cell in a column of some width, after the two spaces that part the columns.
fn padded(cell: &Cell, width: usize, colour: bool) -> String {
    let text = cell.tone.paint(&cell.text, colour);
    let padding = " ".repeat(width - cell.text.width());
    if cell.is_right {
        format!("  {padding}{text}")
    } else {
        format!("  {text}{padding}")
    }
}
