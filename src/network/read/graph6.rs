//! nauty's graph6: a graph on each line, as its size and then its upper triangle, six bits a character.

use super::source::{Result, error, lines, span};
use crate::base::diagnostic::Diagnostic;
use crate::base::text::counted;
use crate::network::adjacency::Adjacency;
use crate::network::graph::Network;
use crate::network::size_limits::{within_limits, within_sweep};

const BANNER: &str = ">>graph6<<";

/// Whether the first lines of a text are graph6. One alone could be a row of a table, such as `D|e`.
pub fn starts(text: &str) -> bool {
    let mut graphs = graphs(text).take(10).peekable();
    let has_banner = text.trim_start().starts_with(BANNER);
    has_banner || graphs.peek().is_some() && graphs.all(|line| decode(text, line).is_ok())
}

/// The lines that hold a graph, without any banner.
fn graphs(text: &str) -> impl Iterator<Item = &str> {
    let bare = lines(text).map(|line| line.strip_prefix(BANNER).unwrap_or(line));
    // nauty reports on lines that start with `>A` and `>Z`.
    bare.filter(|line| {
        !line.is_empty()
            && !["#", ">A", ">Z"]
                .iter()
                .any(|start| line.starts_with(start))
    })
}

/// Reads every graph. The only one of a file is titled by its path, and any other by its edges.
pub fn read(text: &str, path: &str) -> Result<Vec<Network>> {
    let count = graphs(text).count();
    within_sweep(count, 0)?;
    if count == 0 {
        return Err(Diagnostic::error(format!("`{path}` holds no graph")));
    }
    let mut networks = Vec::new();
    let mut size = 0;
    for line in graphs(text) {
        let graph = decode(text, line)?;
        size += u64::from(graph.size()) + graph.edges() as u64;
        within_sweep(count, size)?;
        networks.push(if count == 1 && path != "-" {
            Network::new(path.to_owned(), graph)
        } else {
            Network::spelled(graph)
        });
    }
    Ok(networks)
}

/// Decodes one graph. `line` is a slice of `text`.
fn decode(text: &str, line: &str) -> Result<Adjacency> {
    if let Some(stray) = line.matches(|c| !('?'..='~').contains(&c)).next() {
        let message = "graph6 has only the characters from `?` to `~`";
        return Err(error(text, stray, message).help("write one graph on each line"));
    }
    let (size, triangle) =
        split_size(line.as_bytes()).ok_or_else(|| error(text, line, "this graph is cut short"))?;
    let edges = triangle
        .iter()
        .map(|&byte| u64::from(six_bits(byte).count_ones()))
        .sum();
    within_limits(size, edges).map_err(|refusal| refusal.at(span(text, line), "declared here"))?;
    if size == 0 {
        return Err(error(text, line, "this graph has no nodes"));
    }
    let needed = (size * (size - 1) / 2).div_ceil(6);
    if triangle.len() as u64 != needed {
        let nodes = counted(size, "node");
        let needed = counted(needed, "character");
        let found = triangle.len();
        let message = format!("a graph of {nodes} takes {needed} after its size, not {found}");
        return Err(error(text, line, message));
    }
    let bits = triangle
        .iter()
        .flat_map(|&byte| (0..6).rev().map(move |bit| six_bits(byte) >> bit & 1 == 1));
    let pairs = (1..size as u32).flat_map(|q| (0..q).map(move |p| (p, q)));
    let edges = pairs
        .zip(bits)
        .filter_map(|(pair, is_edge)| is_edge.then_some(pair));
    Ok(Adjacency::from_edges(size as u32, edges))
}

/// The number of nodes that a graph starts with, and the rest. The number takes one character, or
/// three after `~`, or six after `~~`.
fn split_size(graph: &[u8]) -> Option<(u64, &[u8])> {
    let (digits, rest) = match graph {
        [b'~', b'~', rest @ ..] => rest.split_at_checked(6)?,
        [b'~', rest @ ..] => rest.split_at_checked(3)?,
        _ => graph.split_at_checked(1)?,
    };
    let size = digits
        .iter()
        .fold(0, |size, &digit| size << 6 | u64::from(six_bits(digit)));
    Some((size, rest))
}

fn six_bits(character: u8) -> u8 {
    character - b'?'
}
