//! nauty's graph6: a graph on each line, as its size and then its upper triangle, six bits a character.

use super::{Result, error, lines, span};
use crate::base::diagnostic::Diagnostic;
use crate::base::text::counted;
use crate::network::adjacency::Adjacency;
use crate::network::{Network, within_limits, within_sweep};

const BANNER: &str = ">>graph6<<";

/// Whether the first lines of a text are graph6. One alone could be a row of a table, such as `D|e`.
pub fn starts(text: &str) -> bool {
    let mut graphs = graphs(text).take(10).peekable();
    let has_banner = text.trim_start().starts_with(BANNER);
    has_banner || graphs.peek().is_some() && graphs.all(|line| decode(text, line).is_ok())
}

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

pub fn read(text: &str, path: &str) -> Result<Vec<Network>> {
    let count = graphs(text).count();
    within_sweep(count, 0)?;
    if count == 0 {
        return Err(Diagnostic::error(format!("`{path}` holds no graph")));
    }
    let (mut networks, mut size) = (Vec::new(), 0);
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

fn decode(text: &str, line: &str) -> Result<Adjacency> {
    if let Some(stray) = line.matches(|c| !('?'..='~').contains(&c)).next() {
        return Err(error(
            text,
            stray,
            "graph6 has only the characters from `?` to `~`",
        )
        .help("write one graph on each line"));
    }
    let (size, triangle) = match line.as_bytes() {
        [b'~', b'~', rest @ ..] => rest.split_at_checked(6),
        [b'~', rest @ ..] => rest.split_at_checked(3),
        bytes => bytes.split_at_checked(1),
    }
    .ok_or_else(|| error(text, line, "this graph is cut short"))?;
    let size = size
        .iter()
        .fold(0, |size, byte| size << 6 | u64::from(byte - b'?'));
    let edges = triangle
        .iter()
        .map(|byte| u64::from((byte - b'?').count_ones()))
        .sum();
    within_limits(size, edges).map_err(|refusal| refusal.at(span(text, line), "declared here"))?;
    if size == 0 {
        return Err(error(text, line, "this graph has no nodes"));
    }
    let needed = (size * (size - 1) / 2).div_ceil(6);
    if triangle.len() as u64 != needed {
        let (nodes, needed, found) = (
            counted(size, "node"),
            counted(needed, "character"),
            triangle.len(),
        );
        return Err(error(
            text,
            line,
            format!("a graph of {nodes} takes {needed} after its size, not {found}"),
        ));
    }
    let bits = triangle
        .iter()
        .flat_map(|byte| (0..6).rev().map(move |bit| (byte - b'?') >> bit & 1 == 1));
    let pairs = (1..size as u32).flat_map(|q| (0..q).map(move |p| (p, q)));
    Ok(Adjacency::from_edges(
        size as u32,
        pairs
            .zip(bits)
            .filter_map(|(pair, is_edge)| is_edge.then_some(pair)),
    ))
}
