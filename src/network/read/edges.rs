//! Edge lists: two names on each line, and perhaps a weight.

use super::draft::{Draft, LOCAL_ORDER};
use super::header::TableHeader;
use super::numbers::{self, is_written_number};
use super::source::{Result, error, is_number, lines, span};
use super::words::{self, ListWord};
use super::{csv, lookalikes, python};

/// Starts a comment that gives what edges cannot: `nodes`, `root`, a local `order`, or a ring's `arrow`.
pub const DIRECTIVE: &str = "# attractor:";

const QUOTE: &str = "put a name with spaces in double quotes, and `#` before a title";

pub fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '%']) || line == "//" || line.starts_with("// ")
}

/// Whether a line has a sign that separates the cells of a table.
pub fn holds_separator(line: &str) -> bool {
    line.contains([',', ';', '|'])
}

/// Whether a line reads as a row of a table too, as `Leeds,UK York 3` does.
///
/// These do not: `"Leeds,UK" York`, `(0, 0) (0, 1)`, `0,0 0,1` and `a b 2,5`.
pub fn could_be_row_of_table(line: &str) -> bool {
    let mut words = Vec::new();
    split(line, &mut words);
    let is_point = |word: &ListWord| word.raw.contains(',') && word.raw.split(',').all(is_number);
    if line.contains('\t') || words.len() >= 2 && words[..2].iter().all(is_point) {
        return false;
    }
    words.iter().enumerate().any(|(i, word)| {
        let is_enclosed = word.is_quoted() || word.raw.starts_with(['(', '{']);
        let is_weight = i >= 2 && is_written_number(word.raw);
        holds_separator(word.raw) && !is_enclosed && !is_weight
    })
}

/// Whether an edge list is really CSV, as some are published. `a,b` has no reading as two words,
/// and `a, b` on every line is not meant as two.
fn is_table(text: &str) -> bool {
    let mut rows = lines(text).filter(|line| !is_comment(line));
    let Some(first) = rows.next().filter(|first| csv::is_delimited(first)) else {
        return false;
    };
    !first.contains(char::is_whitespace) || rows.all(csv::is_delimited)
}

/// Reads an edge list, with or without a header.
pub fn read(text: &str, path: &str) -> Result<Draft> {
    // A file that we wrote has no header, whatever its nodes are called, and its numbers are plain.
    let is_ours = text.starts_with(DIRECTIVE);
    if !is_ours && is_table(text) {
        return csv::read(text, path);
    }
    let first = lines(text).find(|line| !is_comment(line));
    let mut list = EdgeListReader::new(text, first.unwrap_or_default(), !is_ours)?;
    for line in lines(text) {
        if let Some(directive) = line.strip_prefix(DIRECTIVE) {
            apply_directive(&mut list.draft, text, directive)?;
        } else if !is_comment(line) {
            list.line(line)?;
        }
    }
    if !is_ours {
        numbers::normalize(text, &mut list.draft, false)?;
        list.note_doubts();
    }
    Ok(list.draft)
}

/// Reads the lines of an edge list into a draft.
struct EdgeListReader<'a> {
    text: &'a str,
    draft: Draft,
    header: TableHeader,
    has_header: bool,
    first_line: &'a str,
    /// The number of cells in the first line.
    columns: usize,
    /// Whether some line has had another number of cells.
    is_ragged: bool,
    /// The cells of the present line, kept to save an allocation for each.
    cells: Vec<ListWord<'a>>,
}

impl<'a> EdgeListReader<'a> {
    /// A reader whose columns are those of the first line, which may be a header.
    fn new(text: &'a str, first_line: &'a str, may_have_header: bool) -> Result<Self> {
        let mut cells = Vec::new();
        split(first_line, &mut cells);
        let header = if may_have_header {
            TableHeader::recognize(text, first_line, &cells)?
        } else {
            None
        };
        Ok(Self {
            text,
            draft: Draft::default(),
            has_header: header.is_some(),
            header: header.unwrap_or_else(|| TableHeader::positional(0)),
            first_line,
            columns: cells.len(),
            is_ragged: false,
            cells,
        })
    }

    /// Adds the edge on a line.
    fn line(&mut self, line: &'a str) -> Result<()> {
        let operator = split(line, &mut self.cells);
        if self.header.is_repeated_by(&self.cells) {
            return Ok(());
        }
        self.check_cells(line)?;
        let has_dictionary = self
            .cells
            .get(2)
            .is_some_and(|cell| cell.raw.starts_with('{'));
        self.is_ragged |= self.cells.len() != self.columns && !has_dictionary;
        let (p, q) = self
            .header
            .add(&mut self.draft, self.text, line, &self.cells)?;
        match operator {
            Some("->" | "-->" | "→") => self.draft.arrow(p, q),
            Some("<-" | "←") => self.draft.arrow(q, p),
            _ => {}
        }
        Ok(())
    }

    /// Refuses the present line if it is no edge, or does not fit the columns.
    fn check_cells(&self, line: &str) -> Result<()> {
        let refuse = |message: &str, help| Err(error(self.text, line, message).help(help));
        let count = self.cells.len();
        if self.has_header {
            let fits = count <= self.columns && self.header.ends.iter().all(|&end| end < count);
            return if fits {
                Ok(())
            } else {
                refuse("this line does not fit the header", QUOTE)
            };
        }
        match &self.cells[..] {
            [] | [_] => refuse(
                "an edge needs two ends",
                "write two names on each line, or start a comment with `#`",
            ),
            [_, _, last] if python::opens_dictionary(last.raw) => Ok(()),
            [_, _, rest @ ..] if !rest.iter().all(|word| is_written_number(&word.text)) => {
                refuse("expected two names, and then only numbers", QUOTE)
            }
            _ if count != self.columns && count.max(self.columns) > 3 => Err(error(
                self.text,
                line,
                "the lines have different numbers of columns",
            )
            .at(span(self.text, self.first_line), "the first line")
            .help("write one edge on each line, not a node with all its neighbours")),
            _ => Ok(()),
        }
    }

    /// Notes what had to be guessed in a list without a header.
    fn note_doubts(&mut self) {
        if self.has_header {
            return;
        }
        let notes = &mut self.draft.notes;
        if self.columns > 3 {
            notes.push("read the third column as `weight`, and ignored the rest".into());
        }
        if self.is_ragged {
            notes.push(
                "only some lines have a third column; read it as `weight`, and not as another neighbour"
                    .into(),
            );
        }
        if let Some(line) = lookalikes::find_sizes(self.text) {
            notes.push(format!(
                "read the first line, `{line}`, as an edge; if it gives the sizes, put `#` before it"
            ));
        }
    }
}

/// Splits a line into cells, and returns the operator between its ends if it has one, as in `a -> b`.
///
/// The `{'weight': 3}` with which NetworkX ends a line is one cell.
fn split<'a>(line: &'a str, cells: &mut Vec<ListWord<'a>>) -> Option<&'a str> {
    const OPERATORS: [&str; 8] = ["-", "--", "->", "-->", "→", "<-", "←", "<->"];
    cells.clear();
    let mut dictionary = None;
    for word in words::split(line) {
        let rest = &line[span(line, word.raw).start as usize..];
        if cells.len() >= 2 && python::opens_dictionary(rest) {
            dictionary = Some(ListWord::bare(rest));
            break;
        }
        cells.push(word);
    }
    let mut operator = None;
    if cells.len() > 2 && OPERATORS.contains(&cells[1].raw) {
        operator = Some(cells.remove(1).raw);
    } else if cells.len() > 2
        && !cells.iter().any(ListWord::is_quoted)
        && !cells.iter().all(|word| is_number(word.raw))
    {
        // Between tabs, a name may hold spaces.
        let content = &line[..span(line, cells[cells.len() - 1].raw).end as usize];
        if content.contains('\t') {
            *cells = content
                .split('\t')
                .map(str::trim)
                .filter(|cell| !cell.is_empty())
                .map(ListWord::bare)
                .collect();
        }
    }
    cells.extend(dictionary);
    operator
}

/// Applies what follows [`DIRECTIVE`] on a line.
fn apply_directive(draft: &mut Draft, text: &str, directive: &str) -> Result<()> {
    let words: Vec<ListWord> = words::split(directive).collect();
    let keyword = words.first().map(|word| word.raw);
    match (keyword, words.get(1..).unwrap_or_default()) {
        (Some("nodes"), nodes) => {
            for node in nodes {
                draft.node(&node.text)?;
            }
        }
        (Some("root"), [root]) => {
            let p = draft.node(&root.text)?;
            draft.set(p, "root", "true")?;
        }
        (Some("order"), [node, ..]) => {
            let p = draft.node(&node.text)?;
            let neighbours = &directive[span(directive, node.raw).end as usize..];
            draft.set(p, LOCAL_ORDER, neighbours)?;
        }
        (Some("arrow"), [tail, head]) => {
            let p = draft.node(&tail.text)?;
            let q = draft.node(&head.text)?;
            draft.arrow(p, q);
        }
        _ => {
            let message = "expected `nodes A B …`, `root A`, `order A B C …` or `arrow A B`";
            return Err(error(text, directive, message));
        }
    }
    Ok(())
}
