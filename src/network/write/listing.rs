//! What the writers of all formats share: the names, the order of the edges, and the attributes.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use super::edge_order::EdgeOrder;
use crate::network::adjacency::Edge;
use crate::network::attributes::marks_root;
use crate::network::graph::Network;
use crate::network::read::{LOCAL_ORDER, word};

/// The names and values of the attributes of one node, edge or graph.
pub type WrittenValues<'a> = Vec<(&'a str, Cow<'a, str>)>;

/// What every format writes: edges in an order, and the attributes of each node and edge.
pub struct GraphListing<'a> {
    /// What each node is called in the file.
    pub keys: Vec<Cow<'a, str>>,
    /// Each from its tail to its head, if `is_directed`.
    pub edges: Vec<Edge>,
    /// Whether the network is a ring that turns with the arrows of its file.
    pub is_directed: bool,
    pub nodes: BTreeMap<u32, WrittenValues<'a>>,
    pub links: BTreeMap<Edge, WrittenValues<'a>>,
}

impl<'a> GraphListing<'a> {
    /// `writable` gives the nearest text to a name that the format can hold.
    pub fn new(network: &'a Network, writable: fn(&str) -> Cow<'_, str>) -> Self {
        let keys = network.processors().map(|p| network.details.names.key(p));
        let keys = distinct(keys.collect(), writable);
        let EdgeOrder {
            mut edges,
            misordered,
        } = EdgeOrder::of(network);
        let is_directed = network.follows_arrows();
        if is_directed {
            for (tail, head) in &mut edges {
                if network.right(*tail) != Some(*head) {
                    std::mem::swap(tail, head);
                }
            }
        }
        let mut nodes = node_values(network);
        for p in misordered {
            let order = words(network.neighbours(p).iter().map(|&q| &keys[q as usize]));
            nodes
                .entry(p)
                .or_default()
                .push((LOCAL_ORDER, order.into()));
        }
        Self {
            keys,
            edges,
            is_directed,
            nodes,
            links: link_values(network, is_directed),
        }
    }

    pub fn of_node(&self, p: u32) -> &[(&'a str, Cow<'a, str>)] {
        self.nodes.get(&p).map_or(&[], Vec::as_slice)
    }

    pub fn of_edge(&self, p: u32, q: u32) -> &[(&'a str, Cow<'a, str>)] {
        self.links
            .get(&(p.min(q), p.max(q)))
            .map_or(&[], Vec::as_slice)
    }
}

/// The names as a format can hold them. One that has to change is kept apart from the others by primes.
pub fn distinct(
    mut names: Vec<Cow<'_, str>>,
    writable: fn(&str) -> Cow<'_, str>,
) -> Vec<Cow<'_, str>> {
    if names.iter().all(|name| writable(name) == *name) {
        return names;
    }
    let mut taken: HashSet<String> = names.iter().map(|name| name.to_string()).collect();
    for name in names.iter_mut().filter(|name| writable(name) != **name) {
        let mut changed = writable(name).into_owned();
        while !taken.insert(changed.clone()) {
            changed.push('\'');
        }
        *name = changed.into();
    }
    names
}

/// Names between spaces, quoted where they need it.
pub fn words<'a>(names: impl Iterator<Item = &'a Cow<'a, str>>) -> String {
    names.map(|name| word(name)).collect::<Vec<_>>().join(" ")
}

/// The attributes of each node. The present root is marked, whichever the file marked.
fn node_values(network: &Network) -> BTreeMap<u32, WrittenValues<'_>> {
    let mut nodes = BTreeMap::from([(network.root, vec![("root", "true".into())])]);
    for (p, name, value) in network.details.attributes.nodes.values() {
        if !marks_root(name) {
            nodes.entry(p).or_default().push((name, value.into()));
        }
    }
    nodes
}

/// The attributes of each edge.
fn link_values(network: &Network, is_directed: bool) -> BTreeMap<Edge, WrittenValues<'_>> {
    let attributes = &network.details.attributes;
    // The edges point as the ring turns, and DOT's `dir` would turn them round again.
    let drops_dir = is_directed && attributes.is_from_dot;
    let mut links = BTreeMap::<Edge, WrittenValues>::new();
    for (edge, name, value) in attributes.links.values() {
        if !(drops_dir && name == "dir") {
            links.entry(edge).or_default().push((name, value.into()));
        }
    }
    links
}
