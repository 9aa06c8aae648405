//! Tables of edges, as spreadsheets and Gephi save them.

use csv::{ReaderBuilder, StringRecord};

use super::draft::Draft;
use super::header::TableHeader;
use super::numbers::{self, is_written_number};
use super::source::{Result, error, is_number};
use super::{lookalikes, python};
use crate::base::diagnostic::Diagnostic;

const SEPARATORS: [u8; 4] = *b"\t;,|";

/// How far down a header is looked for, below a title and remarks.
const HEADER_ROWS: usize = 50;

const NAME_THE_ENDS: &str = "give the table a header with the columns `source` and `target`";

struct CsvRow<'a> {
    /// The row as it is written.
    raw: &'a str,
    record: StringRecord,
}

impl CsvRow<'_> {
    /// The cells, trimmed, and without the empty ones at the end.
    fn cells(&self) -> Vec<&str> {
        let mut cells: Vec<&str> = self.record.iter().map(bare).collect();
        // NetworkX does not quote its dictionary, whatever separators that holds.
        if let Some(third) = cells.get(2)
            && python::opens_dictionary(third)
            && !third.ends_with('}')
            && self.raw.ends_with('}')
            && let Some(start) = self.raw.find(third)
        {
            cells.truncate(2);
            cells.push(&self.raw[start..]);
        }
        while cells.last() == Some(&"") {
            cells.pop();
        }
        cells
    }

    fn is_comment(&self) -> bool {
        // `#rust,#go` is an edge.
        self.raw
            .strip_prefix(['#', '%'])
            .is_some_and(|rest| rest.starts_with([' ', '#', '%']) || self.cells().len() < 2)
    }
}

/// A cell without its blanks, and without quotes that follow a space, which the parser takes as text.
fn bare(cell: &str) -> &str {
    let inside = cell
        .trim()
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    match inside {
        Some(inside) if cell.starts_with(' ') => inside.trim(),
        _ => cell.trim(),
    }
}

/// The rows that are not blank.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = CsvRow<'_>> {
    let mut reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let next = move || {
        let start = reader.position().byte() as usize;
        let mut record = StringRecord::new();
        let is_read = reader
            .read_record(&mut record)
            .expect("the text is UTF-8 in memory");
        is_read.then(|| CsvRow {
            raw: text[start..reader.position().byte() as usize].trim(),
            record,
        })
    };
    std::iter::from_fn(next).filter(|row| row.record.iter().any(|cell| !cell.trim().is_empty()))
}

/// Whether a line is `a,b` or `a; b`, which cannot be two names between spaces as `0,0 0,1` is.
pub fn is_delimited(line: &str) -> bool {
    let before_dictionary = line.split_once('{').map_or(line, |(before, _)| before);
    let without_escapes = before_dictionary.replace(r"\\", "").replace("\\\"", "");
    let unquoted: Vec<&str> = without_escapes.split('"').step_by(2).collect();
    // Each quoted name counts as one word.
    let outline = unquoted.join("x");
    let mut cells = outline.split([',', ';', '|']).map(str::trim);
    let is_tuple = line.starts_with('(');
    !is_tuple && cells.clone().count() > 1 && cells.all(|cell| !cell.contains(char::is_whitespace))
}

/// Whether a row names the ends of an edge, with another separator than a tab.
pub fn has_header(text: &str) -> bool {
    SEPARATORS[1..]
        .iter()
        .any(|&separator| !matches!(find_header(text, separator), Ok(None)))
}

/// The header among the first rows, with the number of rows up to and including it.
fn find_header(text: &str, separator: u8) -> Result<Option<(usize, TableHeader)>> {
    for (row, count) in rows(text, separator).take(HEADER_ROWS).zip(1..) {
        if let Some(header) = TableHeader::recognize(text, row.raw, &row.cells())? {
            return Ok(Some((count, header)));
        }
    }
    Ok(None)
}

/// Reads a table of edges. Its separator is the first that yields a header, or else the commonest.
pub fn read(text: &str, path: &str) -> Result<Draft> {
    let (separator, mut draft) = read_rows(text, path)?;
    numbers::normalize(text, &mut draft, separator == b';')?;
    Ok(draft)
}

/// The separator of a table, and its edges with their values as they are written.
fn read_rows(text: &str, path: &str) -> Result<(u8, Draft)> {
    for separator in SEPARATORS {
        if let Some((skipped, header)) = find_header(text, separator)? {
            let draft = below_header(text, &header, rows(text, separator).skip(skipped))?;
            return Ok((separator, draft));
        }
    }
    if let Some(layout) = lookalikes::find(text) {
        let way_out = format!("if every row is an edge, {NAME_THE_ENDS}");
        return Err(layout.refuse_lookalike(path).help(way_out));
    }
    let separator = commonest_separator(text);
    Ok((separator, without_known_header(text, separator)?))
}

/// The rows that are neither blank nor comments.
fn data(text: &str, separator: u8) -> impl Iterator<Item = CsvRow<'_>> {
    rows(text, separator).filter(|row| !row.is_comment())
}

/// The separator that gives the most of the first rows two cells or more.
fn commonest_separator(text: &str) -> u8 {
    let fit = |&separator: &u8| {
        // A separator within NetworkX's dictionary separates no ends.
        let has_ends = |row: &CsvRow| row.cells().len() > 1 && !row.cells()[0].contains("{'");
        data(text, separator)
            .take(HEADER_ROWS)
            .filter(has_ends)
            .count()
    };
    SEPARATORS.into_iter().rev().max_by_key(fit).unwrap_or(b',')
}

/// Reads a table whose first row is an edge, or a header with other names than `source` and
/// `target`.
fn without_known_header(text: &str, separator: u8) -> Result<Draft> {
    let table = || data(text, separator).skip_while(|row| row.cells().len() < 2);
    let Some(first) = table().next() else {
        let refusal = error(text, &text[..0], "no row has two columns");
        return Err(refusal
            .help("separate them by commas, semicolons or tabs, or use `--graph-format edges`"));
    };
    let cells = first.cells();
    // pandas and R number the rows, in a first column without a name.
    let has_index = cells[0].is_empty() || cells[0] == "Unnamed: 0";
    let skipped = usize::from(has_index);
    let names = &cells[skipped..];

    // An edge of a connected graph meets another; a header meets none.
    let meets_first = |row: CsvRow| {
        row.cells()
            .iter()
            .take(2)
            .any(|cell| cells[..2].contains(cell))
    };
    let is_apart = || table().nth(1).is_some() && !table().skip(1).any(meets_first);
    if are_default_names(names) && (has_index || is_apart()) {
        return by_position(text, skipped, || table().skip(1));
    }
    let has_weight = cells.get(2).is_some_and(|cell| is_weight(cell));
    if !has_index && (is_number(cells[0]) || has_weight || !is_apart()) {
        return by_position(text, 0, table);
    }
    let is_index = |row: CsvRow| row.cells()[0].parse::<u64>().is_ok();
    if !starts_with_ends(names) || has_index && !table().skip(1).all(is_index) {
        return Err(unknown_ends(text, &first));
    }
    let mut header = TableHeader::with_ends([skipped, skipped + 1], &cells);
    header.names[..skipped].fill(String::new());
    let mut draft = below_header(text, &header, table().skip(1))?;
    draft.notes.push(format!(
        "took `{}` and `{}` as the names of the columns, and not as an edge",
        names[0], names[1]
    ));
    Ok(draft)
}

/// Whether the first two of these columns can only be the ends: all there are, or a pair such as `city1, city2`.
fn starts_with_ends(names: &[&str]) -> bool {
    fn stem(name: &str) -> Option<&str> {
        name.char_indices().last().map(|(last, _)| &name[..last])
    }
    match names {
        [_, second, ..] if second.eq_ignore_ascii_case("weight") => false,
        [_, _] => true,
        [first, second, ..] => stem(first) == stem(second),
        _ => false,
    }
}

/// Whether these are what pandas and R call columns that have no names.
fn are_default_names(names: &[&str]) -> bool {
    matches!(
        names,
        ["0", "1"] | ["0", "1", "2"] | ["V1", "V2"] | ["V1", "V2", "V3"]
    )
}

fn is_weight(cell: &str) -> bool {
    is_written_number(cell) || python::opens_dictionary(cell)
}

/// Reads rows that have `skipped` columns, then two ends, and perhaps a weight.
fn by_position<'a, Rows>(text: &str, skipped: usize, rows: impl Fn() -> Rows) -> Result<Draft>
where
    Rows: Iterator<Item = CsvRow<'a>>,
{
    let is_edge = |row: &CsvRow| match row.cells().get(skipped + 2..).unwrap_or_default() {
        [] => true,
        [weight] => is_weight(weight),
        _ => false,
    };
    match rows().find(|row| !is_edge(row)) {
        Some(row) => Err(unknown_ends(text, &row)),
        None => below_header(text, &TableHeader::positional(skipped), rows()),
    }
}

fn unknown_ends(text: &str, row: &CsvRow) -> Diagnostic {
    error(
        text,
        row.raw,
        "cannot tell which columns are the ends of an edge",
    )
    .help(NAME_THE_ENDS)
}

/// Reads rows whose columns `header` describes.
fn below_header<'a>(
    text: &str,
    header: &TableHeader,
    rows: impl Iterator<Item = CsvRow<'a>>,
) -> Result<Draft> {
    let mut draft = Draft::default();
    for row in rows {
        let cells = row.cells();
        let ends = header
            .ends
            .map(|end| cells.get(end).copied().unwrap_or_default());
        let refuse = |message, help| {
            Err(error(text, row.raw.lines().next().unwrap_or(row.raw), message).help(help))
        };
        if header.is_repeated_by(&cells) || row.is_comment() {
            continue;
        } else if row.raw.contains('\n') && row.raw.matches('"').count() % 2 == 1 {
            return refuse(
                "a quote in this row is never closed",
                "close it, or remove it",
            );
        } else if ends.contains(&"") {
            return refuse(
                "this row lacks an end of its edge",
                "fill it in, or remove the row",
            );
        } else if cells.len() > header.names.len() {
            return refuse(
                "this row has more columns than the header",
                "put a value that holds the separator in double quotes",
            );
        }
        header.add(&mut draft, text, row.raw, &cells)?;
    }
    Ok(draft)
}
