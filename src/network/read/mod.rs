//! Graph files, one reader a format.

mod bytes;
mod csv;
mod dimacs;
mod dot;
mod draft;
mod edges;
mod foreign;
mod gml;
mod graph6;
mod graphml;
mod header;
mod lookalikes;
mod matrix_market;
mod node_link;
mod numbers;
mod pieces;
mod python;
mod recognize;
mod words;

use std::path::Path;

pub use self::dot::strings as dot_strings;
use self::draft::Draft;
pub use self::draft::LOCAL_ORDER;
pub use self::edges::DIRECTIVE;
use self::foreign::Foreign;
pub use self::words::{without_controls, word};
use super::Network;
use crate::base::diagnostic::{Diagnostic, Error, Sources, Span};
use crate::base::keyword::keywords;
use crate::base::{files, limits};

type Result<T> = std::result::Result<T, Diagnostic>;

keywords! {
    /// The formats of graph files, as `--graph-format` and extensions spell them.
    Format {
        Dot = "dot" | "gv",
        Edges = "edges" | "edgelist" | "edge-list" | "ncol",
        Csv = "csv" | "tsv",
        Gml = "gml",
        Graphml = "graphml" | "graphmlz",
        Graph6 = "graph6" | "g6",
        Dimacs = "dimacs" | "col" | "clq" | "gr",
        MatrixMarket = "matrix-market" | "mtx" | "mm" | "matrixmarket",
        NodeLink = "node-link" | "json" | "node_link",
    }
}

/// The graphs of a file, each rooted at its first node. `-` is standard input.
pub fn file(
    path: &str,
    flag: Option<Format>,
    notes: &mut Vec<String>,
) -> crate::base::diagnostic::Result<Vec<Network>> {
    let text = bytes::text(
        path,
        files::read_bytes(Path::new(path), limits::GRAPH_BYTES)?,
    )?;
    networks(path, text, flag, notes)
}

/// The graphs of a text. `flag` is the format that the user named.
pub fn networks(
    path: &str,
    text: String,
    flag: Option<Format>,
    notes: &mut Vec<String>,
) -> crate::base::diagnostic::Result<Vec<Network>> {
    choose_and_read(path, &text, flag, notes).map_err(|refusal| {
        let mut sources = Sources::default();
        sources.add(if path == "-" { "standard input" } else { path }, text);
        Error::new(&sources, [refusal])
    })
}

fn choose_and_read(
    path: &str,
    text: &str,
    flag: Option<Format>,
    notes: &mut Vec<String>,
) -> Result<Vec<Network>> {
    if text.trim().is_empty() {
        return Err(Diagnostic::error(format!("`{path}` is empty")));
    }
    let named = if flag.is_some() {
        flag
    } else {
        recognize::by_extension(path)?
    };
    let Some(format) = named else {
        let format = recognize::by_content(path, text)?;
        return read(path, text, format, notes).map_err(|refusal| match refusal.span() {
            Some(_) => refusal.note(format!(
                "it was read as `{}`; `--graph-format` chooses another",
                format.word()
            )),
            None => refusal,
        });
    };
    // `.edges` is given to matrices too, and no edge list means what one would be read as.
    if flag.is_none()
        && format == Format::Edges
        && let Some(matrix) = lookalikes::find_matrix(text)
    {
        return Err(recognize::refuse_lookalike(path, matrix).help(recognize::AS_EDGES));
    }
    read(path, text, format, notes)
        .map_err(|refusal| with_apparent_format(refusal, path, text, format))
}

fn read(path: &str, text: &str, format: Format, notes: &mut Vec<String>) -> Result<Vec<Network>> {
    let draft = match format {
        Format::Graph6 => return graph6::read(text, path),
        Format::Dot => dot::read(text),
        Format::Edges => edges::read(text, path).map(Draft::noting_similar_names),
        Format::Csv => csv::read(text, path).map(Draft::noting_similar_names),
        Format::Gml => gml::read(text),
        Format::Graphml => graphml::read(text),
        Format::Dimacs => dimacs::read(text),
        Format::MatrixMarket => matrix_market::read(text),
        Format::NodeLink => node_link::read(text, path),
    };
    Ok(vec![draft?.finish(path, notes)?])
}

/// Adds to the refusal of a file in a named format what else it seems to be.
fn with_apparent_format(refusal: Diagnostic, path: &str, text: &str, named: Format) -> Diagnostic {
    let layout = || {
        if named == Format::Edges {
            lookalikes::find(text)
        } else {
            None
        }
    };
    match recognize::by_signature(text) {
        Some(apparent) if apparent == named => refusal,
        Some(apparent) => refusal.help(format!(
            "it looks like a file for `--graph-format {}`",
            apparent.word()
        )),
        None => match Foreign::of_signature(text).or_else(layout) {
            Some(foreign) => refusal
                .note(format!(
                    "it seems to be {}, which is not read",
                    foreign.name
                ))
                .help(foreign.conversion(path)),
            None => refusal,
        },
    }
}

/// The lines that are not blank, trimmed.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

/// The place of `part`, which is a slice of `text`.
fn span(text: &str, part: &str) -> Span {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    Span::new(0, start..start + part.len())
}

/// An error at `part`, which is a slice of `text`.
fn error(text: &str, part: &str, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).at(span(text, part), "")
}

/// A whole number that a header declares. One too large to hold is past every limit.
fn declared(text: &str, word: &str) -> Result<u64> {
    if !word.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(error(text, word, "expected a whole number"));
    }
    Ok(word.parse().unwrap_or(u64::MAX))
}

fn is_number(word: &str) -> bool {
    word.parse::<f64>().is_ok_and(f64::is_finite)
}
