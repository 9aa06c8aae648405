//! Which format a file has. A flag or an extension is obeyed; the content decides only where it leaves no doubt.

use std::path::Path;

use super::edges::DIRECTIVE;
use super::foreign::Foreign;
use super::format::Format;
use super::source::{Result, error, lines};
use super::{csv, dot, edges, gml, graph6, lookalikes};
use crate::base::keyword::Keyword;

/// The format that the extension names, if it names one. `g.dot.gz` is DOT.
pub fn by_extension(path: &str) -> Result<Option<Format>> {
    let lower = path.to_lowercase();
    let extension = Path::new(lower.strip_suffix(".gz").unwrap_or(&lower)).extension();
    let Some(extension) = extension.and_then(|extension| extension.to_str()) else {
        return Ok(None);
    };
    match Foreign::of_extension(extension) {
        Some(foreign) => Err(foreign.refuse(path)),
        None => Ok(Format::from_word(extension)),
    }
}

/// The format that a text is in, for standard input and for extensions such as `.txt` that say
/// nothing.
pub fn by_content(path: &str, text: &str) -> Result<Format> {
    if let Some(format) = by_signature(text) {
        return Ok(format);
    }
    if let Some(foreign) = Foreign::of_signature(text) {
        return Err(foreign.refuse(path));
    }
    if text.starts_with(DIRECTIVE) {
        return Ok(Format::Edges);
    }
    if let Some(layout) = lookalikes::find(text) {
        return Err(layout.refuse_lookalike(path).help(AS_EDGES));
    }
    if let Some(line) = lookalikes::find_sizes(text) {
        return Err(error(
            text,
            line,
            "this line may be an edge, or give the numbers of nodes and edges",
        )
        .help("if it gives the sizes, put `#` before it")
        .help(AS_EDGES));
    }
    list_or_table(text)
}

/// The way out for a true edge list that looks like something else.
pub const AS_EDGES: &str = "if every line is an edge, add `--graph-format edges`";

/// The format that a text announces by the way it starts.
pub fn by_signature(text: &str) -> Option<Format> {
    let is_comment =
        |line: &str| line.starts_with(['#', '%']) || line.starts_with("c ") || line == "c";
    let first = lines(text)
        .find(|line| !is_comment(line))
        .unwrap_or_default();
    let banner: String = text
        .trim_start()
        .trim_start_matches('%')
        .chars()
        .take(12)
        .collect();
    if banner.eq_ignore_ascii_case("MatrixMarket") {
        Some(Format::MatrixMarket)
    } else if is_graphml(text) {
        Some(Format::Graphml)
    } else if dot::starts(text) {
        Some(Format::Dot)
    } else if gml::starts(text) {
        Some(Format::Gml)
    } else if is_json(text) {
        Some(Format::NodeLink)
    } else if is_dimacs_header(first) {
        Some(Format::Dimacs)
    } else if graph6::starts(text) {
        Some(Format::Graph6)
    } else {
        None
    }
}

/// Whether a text is XML, and not of another format for graphs.
fn is_graphml(text: &str) -> bool {
    let is_xml = ["<?xml", "<!", "<graphml"]
        .iter()
        .any(|start| text.trim_start().starts_with(start));
    is_xml && Foreign::of_signature(text).is_none()
}

/// Whether a text starts as JSON does. A matrix in brackets is JSON too, but is left to be refused
/// as a matrix.
fn is_json(text: &str) -> bool {
    let mut signs = text.chars().filter(|c| !c.is_whitespace());
    match (signs.next(), signs.next()) {
        (Some('{'), Some(second)) => {
            second == '"' || text.trim_end().ends_with('}') && !text.contains("} {")
        }
        (Some('['), Some('{' | '[' | '(')) => lookalikes::find_matrix(text).is_none(),
        _ => false,
    }
}

/// Whether a line is like `p edge 5 7`.
fn is_dimacs_header(line: &str) -> bool {
    let is_count = |word: &str| word.parse::<u64>().is_ok();
    match line.split_whitespace().take(5).collect::<Vec<_>>()[..] {
        ["p" | "P", kind, nodes, edges] => {
            kind.len() > 1 && !is_count(kind) && is_count(nodes) && is_count(edges)
        }
        _ => false,
    }
}

/// `Edges` if spaces separate the ends of an edge, and `Csv` if commas or the like do.
fn list_or_table(text: &str) -> Result<Format> {
    let rows = || lines(text).filter(|line| !edges::is_comment(line));
    let (Some(first), Some(last)) = (rows().next(), rows().last()) else {
        return Ok(Format::Edges);
    };
    if !edges::holds_separator(last) && !edges::holds_separator(first) {
        return Ok(Format::Edges);
    }
    if csv::has_header(text) || edges::holds_separator(first) && rows().any(csv::is_delimited) {
        return Ok(Format::Csv);
    }
    if rows().all(edges::could_be_row_of_table) {
        return Err(error(
            text,
            first,
            "the ends of an edge may be separated by spaces here, or as in CSV",
        )
        .help("add `--graph-format edges` for spaces, or `--graph-format csv`"));
    }
    Ok(Format::Edges)
}
