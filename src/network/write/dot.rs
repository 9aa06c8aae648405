//! Writes DOT.

use super::listing::GraphListing;
use crate::network::graph::Network;
use crate::network::read::dot_strings::{identifier, protect, writable};

impl Network {
    /// The network in DOT, with all its attributes.
    pub(crate) fn to_dot(&self) -> String {
        let listing = GraphListing::new(self, writable);
        let key = |p: u32| identifier(&listing.keys[p as usize]);
        let (kind, operator) = if listing.is_directed {
            ("digraph", "->")
        } else {
            ("graph", "--")
        };

        let mut text = format!("{kind} {{\n");
        for (name, value) in &self.details.attributes.graph {
            // The file is in UTF-8, whatever an attribute from another format says.
            if name != "charset" {
                text += &format!("  {};\n", assignment(name, value));
            }
        }
        for p in self.processors() {
            let values = listing.of_node(p).iter();
            let list =
                bracketed(values.map(|(name, value)| assignment(name, &protect(name, value))));
            text += &format!("  {}{list};\n", key(p));
        }
        for &(p, q) in &listing.edges {
            let values = listing.of_edge(p, q).iter();
            let list = bracketed(values.map(|(name, value)| assignment(name, value)));
            text += &format!("  {} {operator} {}{list};\n", key(p), key(q));
        }
        text + "}\n"
    }
}

fn assignment(name: &str, value: &str) -> String {
    format!("{}={}", identifier(name), identifier(value))
}

/// ` [a=1, b=2]`, or nothing if there are no assignments.
fn bracketed(assignments: impl Iterator<Item = String>) -> String {
    let assignments: Vec<String> = assignments.collect();
    if assignments.is_empty() {
        return String::new();
    }
    format!(" [{}]", assignments.join(", "))
}
