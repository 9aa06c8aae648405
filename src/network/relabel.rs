//! The same rooted graph with other local orders or attributes, and the symmetries among those.

use std::sync::Arc;

use itertools::Itertools;
use petgraph::algo::subgraph_isomorphisms_iter;
use petgraph::graph::UnGraph;

use super::adjacency::Adjacency;
use super::attributes::Keep;
use super::census::Census;
use super::graph::{Derived, Network};

impl Network {
    /// The census that listed it, if any.
    pub(crate) fn census(&self) -> Option<Census> {
        self.census
    }

    /// Whether the network comes from a census that lists each graph in every local order.
    pub(crate) fn is_of_all_orders(&self) -> bool {
        self.census == Some(Census::Orders)
    }

    /// The renamings that keep the links and the root, each as the image of every processor, in
    /// lexicographic order. They are the isomorphisms of the graph with itself, found by VF2.
    /// A star has factorially many, so this is for small networks.
    pub(crate) fn automorphisms(&self) -> Vec<Vec<u32>> {
        let mut graph = UnGraph::<bool, ()>::default();
        for p in self.processors() {
            graph.add_node(p == self.root);
        }
        graph.extend_with_edges(self.adjacency.links());

        let graph = &graph;
        let mut both_or_neither_root = |a: &bool, b: &bool| a == b;
        let mut any_links = |_: &(), _: &()| true;
        subgraph_isomorphisms_iter(&graph, &graph, &mut both_or_neither_root, &mut any_links)
            .expect("a graph is no larger than itself")
            .map(|images| images.into_iter().map(|image| image as u32).collect())
            .sorted()
            .collect()
    }

    /// The number of ways to order the neighbours of all processors. It saturates.
    pub(crate) fn count_local_orders(&self) -> u64 {
        self.adjacency
            .degrees()
            .flat_map(|degree| 1..=degree as u64)
            .fold(1, u64::saturating_mul)
    }

    /// A network of a census in every local order, but once for those that `automorphisms` map to each other.
    pub(crate) fn in_all_local_orders(
        &self,
        automorphisms: &[Vec<u32>],
    ) -> impl Iterator<Item = Self> {
        let orders_of = |p| {
            self.neighbours(p)
                .iter()
                .copied()
                .permutations(self.neighbours(p).len())
        };
        let is_least_of_orbit = |orders: &Vec<Vec<u32>>| {
            automorphisms
                .iter()
                .all(|images| *orders <= renamed(orders, images))
        };
        self.processors()
            .map(orders_of)
            .multi_cartesian_product()
            .filter(is_least_of_orbit)
            .map(|orders| self.with_local_orders(orders))
    }

    /// The same network with these local orders, and a title that spells them out.
    fn with_local_orders(&self, orders: Vec<Vec<u32>>) -> Self {
        let adjacency = Adjacency::from_lists(orders);
        Self {
            title: format!("adj:{adjacency}"),
            adjacency,
            derived: Derived::default(),
            ..self.clone()
        }
    }

    /// The same network with an attribute on every node, by position.
    pub(crate) fn with_node_attribute(&self, name: &str, values: &[&str]) -> Self {
        let mut network = self.clone();
        let nodes = &mut Arc::make_mut(&mut network.details).attributes.nodes;
        for (p, &value) in self.processors().zip(values) {
            nodes.push(name, p, value.into());
        }
        nodes.sort_and_merge(Keep::Last);
        if name.eq_ignore_ascii_case("id") {
            // The attribute would otherwise be taken for the identifiers.
            network.ids = Some(self.ids());
        }
        network
    }

    /// The same network with an attribute on every link, in the ascending order of their pairs of ends.
    pub(crate) fn with_link_attribute(&self, name: &str, values: &[&str]) -> Self {
        let mut network = self.clone();
        let links = &mut Arc::make_mut(&mut network.details).attributes.links;
        for (link, &value) in self.adjacency.links().sorted().zip(values) {
            links.push(name, link, value.into());
        }
        links.sort_and_merge(Keep::Last);
        network
    }
}

/// The local orders after each processor `p` has been renamed to `images[p]`.
fn renamed(orders: &[Vec<u32>], images: &[u32]) -> Vec<Vec<u32>> {
    let mut renamed = vec![Vec::new(); orders.len()];
    for (order, &image) in orders.iter().zip(images) {
        renamed[image as usize] = order.iter().map(|&q| images[q as usize]).collect();
    }
    renamed
}
