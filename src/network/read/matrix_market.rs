//! Matrix Market's sparse matrices, in which each entry is an edge.

use super::draft::Draft;
use super::source::{Result, declared, error, lines};

/// Reads a square matrix in coordinate form. Its edges are directed if the banner says `general`.
pub fn read(text: &str) -> Result<Draft> {
    let banner = lines(text)
        .take_while(|line| line.starts_with('%'))
        .find(|line| line.to_lowercase().contains("matrixmarket"));
    let says = |word| {
        banner.filter(|banner| {
            banner
                .split_whitespace()
                .any(|own| own.eq_ignore_ascii_case(word))
        })
    };
    if let Some(banner) = says("array") {
        return Err(error(text, banner, "a dense matrix is not read")
            .help("save it as a sparse one, in `coordinate` form"));
    }
    let mut lines = lines(text).filter(|line| !line.starts_with(['%', '#']));
    let header = lines.next().unwrap_or(&text[..0]);
    let [rows, columns, entries] = header.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err(
            error(text, header, "expected the line `ROWS COLUMNS ENTRIES`")
                .help("start a comment with `%`"),
        );
    };
    if declared(text, rows)? != declared(text, columns)? {
        return Err(error(text, header, "the matrix is not square")
            .help("a graph has one row and one column for each node"));
    }
    let (mut draft, edges) = Draft::numbered(text, header, rows, entries)?;
    let is_complex = says("complex").is_some();
    let mut words = Vec::new();
    for line in lines {
        words.clear();
        words.extend(line.split_whitespace());
        match words[..] {
            [p, q] => draft.numbered_edge(text, [p, q], None)?,
            [p, q, weight] => draft.numbered_edge(text, [p, q], Some(weight))?,
            [p, q, _, _] if is_complex => draft.numbered_edge(text, [p, q], None)?,
            _ => {
                return Err(error(text, line, "expected an entry")
                    .help("write `ROW COLUMN` or `ROW COLUMN VALUE`"));
            }
        }
    }
    if says("general").is_some() {
        draft.direct_all_edges();
    }
    draft.expect_edges(text, header, edges)?;
    Ok(draft)
}
