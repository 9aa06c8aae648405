//! What `graph` says of a network.

use std::ops::RangeInclusive;

use serde_json::{Value as Json, json};
use unicode_width::UnicodeWidthStr;

use crate::base::text::{grouped, printable};
use crate::network::Network;

/// Names that are wider than this are not aligned.
const WIDEST_NAME: usize = 40;

/// A network, with what is known of its diameter.
pub struct NetworkReport<'a> {
    network: &'a Network,
    /// Bounds on the diameter. `None` if the network is not connected.
    diameter: Option<RangeInclusive<u32>>,
}

impl<'a> NetworkReport<'a> {
    /// `work` is how many links may be followed in search of the diameter.
    pub fn new(network: &'a Network, work: u64) -> Self {
        Self {
            network,
            diameter: network
                .is_connected()
                .then(|| network.diameter_bounds(work)),
        }
    }

    pub fn json(&self) -> Json {
        let network = self.network;
        let mut object = json!({
            "network": network.title(),
            "nodes": network.size(),
            "edges": network.edges(),
            "connected": network.is_connected(),
            "max_degree": network.max_degree(),
            "diameter": null,
            "root": network.name(network.root()),
        });
        match self.diameter.clone().map(RangeInclusive::into_inner) {
            None => object["components"] = network.components().len().into(),
            Some((low, high)) if low < high => object["diameter_between"] = json!([low, high]),
            Some((exact, _)) => object["diameter"] = exact.into(),
        }
        object
    }

    /// The title, and a line for each fact.
    pub fn description(&self) -> String {
        let mut text = format!("{}\n", printable(self.network.title()));
        for (name, value) in [self.sizes(), self.distances(), self.lists()].concat() {
            text += &format!("  {name:<18}{}\n", printable(&value));
        }
        text
    }

    fn sizes(&self) -> Vec<(&'static str, String)> {
        let network = self.network;
        let degrees = network.processors().map(|p| network.neighbours(p).len());
        vec![
            ("nodes", grouped(network.size())),
            ("edges", grouped(network.edges())),
            (
                "degree",
                between(degrees.min().unwrap_or(0), network.max_degree()),
            ),
            ("root", network.name(network.root()).to_string()),
        ]
    }

    /// The height and the diameter or, where there are none, the components.
    fn distances(&self) -> Vec<(&'static str, String)> {
        let network = self.network;
        let Some((low, high)) = self.diameter.clone().map(RangeInclusive::into_inner) else {
            let components = network.components();
            let mut facts = vec![(
                "connected",
                format!("no: {} components", grouped(components.len())),
            )];
            facts.extend(
                network
                    .component_lines(&components)
                    .into_iter()
                    .map(|line| ("", line)),
            );
            return facts;
        };
        let mut diameter = between(low as usize, high as usize);
        if low < high {
            diameter += " (`--exact` searches longer)";
        }
        vec![
            ("height", grouped(network.height())),
            ("diameter", diameter),
        ]
    }

    /// The shapes that the network has, and the names of its attributes, where there are any.
    fn lists(&self) -> Vec<(&'static str, String)> {
        let network = self.network;
        let shapes = [
            ("ring", network.is_ring()),
            ("line", network.is_line()),
            ("tree", network.is_tree()),
        ];
        let shapes = shapes
            .into_iter()
            .filter(|&(_, has_it)| has_it)
            .map(|(shape, _)| shape);
        let lists: [(&str, Vec<&str>); 4] = [
            ("shape", shapes.collect()),
            ("node attributes", network.node_attribute_names().collect()),
            ("edge attributes", network.link_attribute_names().collect()),
            (
                "graph attributes",
                network.graph_attribute_names().collect(),
            ),
        ];
        let lists = lists.into_iter().filter(|(_, items)| !items.is_empty());
        lists
            .map(|(name, items)| (name, items.join(", ")))
            .collect()
    }

    /// Hands `line` the local orders of at most so many processors, each with at most so many neighbours.
    pub fn local_orders(&self, most: usize, mut line: impl FnMut(&str)) {
        let network = self.network;
        let name = |p| printable(&network.name(p)).into_owned();
        let more = |count: usize| format!("… {} more (`--all` lists them)", grouped(count - most));
        let widths = network.processors().take(most).map(|p| name(p).width());
        let width = widths.max().unwrap_or(0).min(WIDEST_NAME);
        line("  local orders");
        for p in network.processors().take(most) {
            let order = network.neighbours(p);
            let mut names: Vec<String> = order.iter().take(most).map(|&q| name(q)).collect();
            if order.len() > most {
                names.push(more(order.len()));
            }
            let padding = " ".repeat(width.saturating_sub(name(p).width()));
            line(format!("    {}{padding}  {}", name(p), names.join(", ")).trim_end());
        }
        if network.size() as usize > most {
            line(&format!("    {}", more(network.size() as usize)));
        }
    }
}

/// `3`, or `2 to 5`.
fn between(low: usize, high: usize) -> String {
    if low == high {
        grouped(low)
    } else {
        format!("{} to {}", grouped(low), grouped(high))
    }
}
