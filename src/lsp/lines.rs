//! Between byte offsets and an editor's positions, whose columns count UTF-16 units.

use lsp_types::{Position, Range};

/// A text with the byte at which each of its lines starts.
pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    /// A line ends with LF, CRLF or CR.
    pub fn new(text: &'a str) -> Self {
        let ends = text
            .match_indices(['\n', '\r'])
            .filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        Self {
            text,
            starts: std::iter::once(0)
                .chain(ends.map(|(at, _)| at + 1))
                .collect(),
        }
    }

    /// The line and the column of a byte.
    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        Position::new(
            line as u32,
            self.text[self.starts[line]..offset].encode_utf16().count() as u32,
        )
    }

    pub fn range(&self, bytes: std::ops::Range<usize>) -> Range {
        Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    /// The byte at a position. One past the end of its line, or of the text, means that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else {
            return self.text.len();
        };
        let mut column = 0;
        let is_reached = |c: char| {
            column += c.len_utf16();
            column > position.character as usize || c == '\n' || c == '\r'
        };
        self.text[start..]
            .find(is_reached)
            .map_or(self.text.len(), |length| start + length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units_and_every_line_end_counts_once() {
        let lines = LineIndex::new("a∧𝒩b\r\nc\rd\n");
        let places = [
            (0, 0, 0),
            (1, 0, 1),
            (4, 0, 2),
            (8, 0, 4),
            (9, 0, 5),
            (11, 1, 0),
            (13, 2, 0),
            (15, 3, 0),
        ];
        for (offset, line, column) in places {
            assert_eq!(lines.position(offset), Position::new(line, column));
            assert_eq!(lines.offset(Position::new(line, column)), offset);
        }
        for (offset, line, column) in [(4, 0, 3), (9, 0, 99), (12, 1, 99), (15, 99, 0)] {
            assert_eq!(lines.offset(Position::new(line, column)), offset);
        }
    }
}
