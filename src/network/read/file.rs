//! From a path to its graphs: chooses the format, and calls its reader.

use std::path::Path;

use super::draft::Draft;
use super::foreign::Foreign;
use super::format::Format;
use super::{
    bytes, csv, dimacs, dot, edges, gml, graph6, graphml, lookalikes, matrix_market, node_link,
    recognize,
};
use crate::base::diagnostic::{Diagnostic, Error, Result, Sources};
use crate::base::{files, limits};
use crate::network::graph::Network;

/// The graphs of a file, each rooted at its first node. `-` is standard input.
pub fn file(path: &str, flag: Option<Format>, notes: &mut Vec<String>) -> Result<Vec<Network>> {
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
) -> Result<Vec<Network>> {
    choose_and_read(path, &text, flag, notes).map_err(|refusal| {
        let mut sources = Sources::default();
        sources.add(if path == "-" { "standard input" } else { path }, text);
        Error::new(&sources, [refusal])
    })
}

/// Reads a text in the format that the flag names, else the extension, else the content.
fn choose_and_read(
    path: &str,
    text: &str,
    flag: Option<Format>,
    notes: &mut Vec<String>,
) -> Result<Vec<Network>, Diagnostic> {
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
        return Err(matrix.refuse_lookalike(path).help(recognize::AS_EDGES));
    }
    read(path, text, format, notes)
        .map_err(|refusal| with_apparent_format(refusal, path, text, format))
}

/// Calls the reader of a format.
fn read(
    path: &str,
    text: &str,
    format: Format,
    notes: &mut Vec<String>,
) -> Result<Vec<Network>, Diagnostic> {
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
    let layout = || match named {
        Format::Edges => lookalikes::find(text),
        _ => None,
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
