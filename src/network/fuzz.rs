//! What must hold of the readers of networks, whatever their input.

use super::graph::Network;
use super::spec::Spec;
use super::{Format, read};
use crate::base::diagnostic::Result;
use crate::base::limits;

/// The first graph of a text.
fn first(format: Option<Format>, text: String) -> Result<Network> {
    Ok(read::networks("file", text, format, &mut Vec::new())?.remove(0))
}

/// Checks that what is read can be written, and reads back with the same local orders.
pub fn file(format: Format, text: &str) -> Result<()> {
    // A header may declare millions of nodes, which are slow to build and show nothing new.
    let is_large = |nodes: usize| (1_000..=limits::PROCESSORS).contains(&nodes);
    if text
        .split(|c: char| !c.is_ascii_digit())
        .any(|number| number.parse().is_ok_and(is_large))
    {
        return Ok(());
    }
    // Guessing the format must not panic either.
    first(None, text.to_owned()).ok();
    let network = first(Some(format), text.to_owned())?;
    let written = [
        (Format::Dot, network.to_dot()),
        (Format::Edges, network.to_edge_list()),
        (Format::Graphml, network.to_graphml()),
    ];
    for (format, text) in written {
        assert_eq!(
            first(Some(format), text.clone()).unwrap().adjacency(),
            network.adjacency(),
            "{text}"
        );
    }
    Ok(())
}

/// Checks that parsing a family does not panic. It is not built, as a few characters can name a
/// sweep that takes minutes.
pub fn family(text: &str) -> Result<()> {
    Ok(Spec::parse(text).map(drop)?)
}
