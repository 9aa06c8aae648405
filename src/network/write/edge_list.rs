//! Writes edge lists.

use super::edge_order::EdgeOrder;
use super::listing::{distinct, words};
use crate::network::adjacency::Edge;
use crate::network::graph::Network;
use crate::network::read::{DIRECTIVE, is_number, without_controls};

impl Network {
    /// Whether an edge list keeps all that its attributes say.
    pub(crate) fn fits_edge_list(&self) -> bool {
        let is_kept = |(_, name, value): (Edge, &str, &str)| name == "weight" && is_number(value);
        self.node_attribute_names()
            .all(|name| ["label", "root"].contains(&name))
            && self.details.attributes.links.values().all(is_kept)
    }

    /// An edge list, which keeps no attribute but a numeric `weight`. The rest goes in comments.
    pub(crate) fn to_edge_list(&self) -> String {
        let EdgeOrder { edges, misordered } = EdgeOrder::of(self);
        let all = distinct(
            self.processors().map(|p| self.name(p)).collect(),
            without_controls,
        );
        let names = |processors: &[u32]| words(processors.iter().map(|&p| &all[p as usize]));
        let mut text = format!("{DIRECTIVE} nodes {}\n", words(all.iter()));
        text += &format!("{DIRECTIVE} root {}\n", names(&[self.root]));
        if self.follows_arrows()
            && let Some(right) = self.right(self.root)
        {
            text += &format!("{DIRECTIVE} arrow {}\n", names(&[self.root, right]));
        }
        for p in misordered {
            text += &format!(
                "{DIRECTIVE} order {} {}\n",
                names(&[p]),
                names(self.neighbours(p))
            );
        }
        let column = self
            .link_attribute_names()
            .filter(|name| name.eq_ignore_ascii_case("weight"))
            .last();
        for (p, q) in edges {
            text += &names(&[p, q]);
            let weight = column.and_then(|name| self.link_attribute(name, p, q));
            if let Some(weight) = weight.filter(|weight| is_number(weight)) {
                text += &format!(" {weight}");
            }
            text.push('\n');
        }
        text
    }
}
