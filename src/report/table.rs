//! Aligned columns for the terminal.

use unicode_width::UnicodeWidthStr;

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
    pub fn of_verdict(word: &str) -> Self {
        match word {
            "holds" => Self::Good,
            "fails" => Self::Bad,
            _ => Self::Doubtful,
        }
    }

    pub fn paint(self, text: &str, colour: bool) -> String {
        let code = match self {
            Self::Good if colour => "32",
            Self::Bad if colour => "1;31",
            Self::Doubtful if colour => "33",
            Self::Heading if colour => "1",
            _ => return text.to_owned(),
        };
        format!("\x1b[{code}m{text}\x1b[0m")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cell {
    pub text: String,
    pub tone: Tone,
    pub is_right: bool,
}

impl Cell {
    pub fn new(text: impl ToString, tone: Tone) -> Self {
        Self {
            text: crate::base::text::printable(&text.to_string()).into_owned(),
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
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width = |column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell: &Cell| cell.text.width())
            .max()
    };
    let widths: Vec<usize> = (0..columns).filter_map(width).collect();
    let padded = |(cell, width): (&Cell, &usize)| {
        let (text, room) = (
            cell.tone.paint(&cell.text, colour),
            " ".repeat(width - cell.text.width()),
        );
        if cell.is_right {
            format!("  {room}{text}")
        } else {
            format!("  {text}{room}")
        }
    };
    let line = |row: &Vec<Cell>| {
        row.iter()
            .zip(&widths)
            .map(padded)
            .collect::<String>()
            .trim_end()
            .to_owned()
            + "\n"
    };
    rows.iter().map(line).collect()
}
