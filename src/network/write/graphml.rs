//! Writes GraphML.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;

use super::listing::{GraphListing, WrittenValues};
use crate::base::text::xml;
use crate::network::graph::Network;
use crate::network::read::{LOCAL_ORDER, is_number, without_controls};

impl Network {
    /// The network in GraphML, with all its attributes.
    pub(crate) fn to_graphml(&self) -> String {
        let mut listing = GraphListing::new(self, without_controls);
        // igraph has no room for both a node's id and an attribute `id`.
        if self.keys_imply_ids(&listing) {
            for values in listing.nodes.values_mut() {
                values.retain(|(name, _)| *name != "id");
            }
        }
        let graph = self.details.attributes.graph.iter();
        let graph: WrittenValues = graph.map(|(name, value)| (&**name, value.into())).collect();
        let declarations = KeyDeclarations::new(&listing, &graph);
        let key = |p: u32| xml(&listing.keys[p as usize]);
        let direction = if listing.is_directed {
            "directed"
        } else {
            "undirected"
        };

        let mut text = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        text += "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
        text += &declarations.key_elements();
        let data = declarations.data_elements("graph", &graph);
        text += &format!("  <graph edgedefault=\"{direction}\">{data}\n");
        for p in self.processors() {
            let data = declarations.data_elements("node", listing.of_node(p));
            text += &format!("    <node id=\"{}\">{data}</node>\n", key(p));
        }
        for &(p, q) in &listing.edges {
            let data = declarations.data_elements("edge", listing.of_edge(p, q));
            text += &format!(
                "    <edge source=\"{}\" target=\"{}\">{data}</edge>\n",
                key(p),
                key(q)
            );
        }
        text + "  </graph>\n</graphml>\n"
    }

    /// Whether the attribute `id` only repeats the nodes' keys, from which a reader gets it again.
    fn keys_imply_ids(&self, listing: &GraphListing) -> bool {
        let spellings = self
            .node_attribute_names()
            .filter(|name| name.eq_ignore_ascii_case("id"));
        let is_implied = |p: u32| self.node_attribute("id", p) == Some(&*listing.keys[p as usize]);
        self.has_own_ids() && spellings.count() == 1 && self.processors().all(is_implied)
    }
}

/// The `<key>` of each attribute, by the element that owns the attribute and by its name.
#[derive(Default)]
struct KeyDeclarations<'a> {
    keys: BTreeMap<(&'a str, &'a str), WrittenKey>,
}

#[derive(Clone, Copy)]
struct WrittenKey {
    id: usize,
    kind: GraphmlType,
}

impl<'a> KeyDeclarations<'a> {
    /// Declares the attributes of all nodes and edges, and those of the `graph`.
    fn new(listing: &GraphListing<'a>, graph: &WrittenValues<'a>) -> Self {
        let mut declarations = Self::default();
        for values in listing.nodes.values() {
            declarations.declare("node", values);
        }
        for values in listing.links.values() {
            declarations.declare("edge", values);
        }
        declarations.declare("graph", graph);
        declarations
    }

    /// Declares the attributes of one element, or widens their types to hold its values too.
    fn declare(&mut self, owner: &'a str, values: &WrittenValues<'a>) {
        for (name, value) in values {
            let is_name = ["label", "name", LOCAL_ORDER].contains(name);
            let kind = if is_name {
                GraphmlType::String
            } else {
                GraphmlType::of(value)
            };
            let id = self.keys.len();
            let key = self
                .keys
                .entry((owner, *name))
                .or_insert(WrittenKey { id, kind });
            key.kind = key.kind.widened(kind);
        }
    }

    /// A `<key>` line for each attribute, in the order of their ids.
    fn key_elements(&self) -> String {
        let mut text = String::new();
        for ((owner, name), WrittenKey { id, kind }) in
            self.keys.iter().sorted_by_key(|(_, key)| key.id)
        {
            let name = xml(name);
            let kind = kind.name();
            text += &format!(
                "  <key id=\"d{id}\" for=\"{owner}\" attr.name=\"{name}\" attr.type=\"{kind}\"/>\n"
            );
        }
        text
    }

    /// The `<data>` elements of one node, edge or graph, which `owner` names.
    fn data_elements(&self, owner: &str, values: &[(&str, Cow<str>)]) -> String {
        let mut text = String::new();
        for (name, value) in values {
            let WrittenKey { id, kind } = self.keys[&(owner, *name)];
            let value = if kind == GraphmlType::Boolean {
                value.to_lowercase()
            } else {
                xml(value)
            };
            text += &format!("<data key=\"d{id}\">{value}</data>");
        }
        text
    }
}

/// The type that an attribute is declared with.
#[derive(Clone, Copy, PartialEq, Eq)]
enum GraphmlType {
    Boolean,
    Long,
    Double,
    String,
}

impl GraphmlType {
    /// The narrowest type in which a value survives.
    fn of(value: &str) -> Self {
        let digits = value.trim_start_matches(['-', '+']);
        // A code such as `007`, or a whole number past 64 bits, would not survive as a number.
        let is_padded =
            digits.starts_with('0') && digits[1..].starts_with(|c: char| c.is_ascii_digit());
        let is_whole = digits.bytes().all(|byte| byte.is_ascii_digit());
        match value {
            "true" | "false" | "True" | "False" => Self::Boolean,
            _ if is_padded => Self::String,
            _ if value.parse::<i64>().is_ok() => Self::Long,
            _ if !is_whole && is_number(value) => Self::Double,
            _ => Self::String,
        }
    }

    /// The narrowest type that holds the values of both.
    fn widened(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Long, Self::Double) | (Self::Double, Self::Long) => Self::Double,
            _ => Self::String,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Long => "long",
            Self::Double => "double",
            Self::String => "string",
        }
    }
}
