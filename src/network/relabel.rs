//! The same rooted graph with other local orders or attributes, and the symmetries among those.

use std::sync::Arc;

use itertools::Itertools;

use super::adjacency::Adjacency;
use super::attributes::Keep;
use super::census::Census;
use super::{Derived, Network};

impl Network {
    /// The census that listed it, if any.
    pub(crate) fn census(&self) -> Option<Census> {
        self.census
    }

    /// Whether its census lists its graph in every local order.
    pub(crate) fn is_of_all_orders(&self) -> bool {
        self.census == Some(Census::Orders)
    }

    /// The identifiers, by position.
    pub(crate) fn ids(&self) -> Vec<i64> {
        self.processors().map(|p| self.id(p)).collect()
    }

    /// Whether a file or a flag gave the identifiers.
    pub(crate) fn has_own_ids(&self) -> bool {
        self.ids.is_some()
    }

    /// The renamings that keep the links and the root, each as the image of every processor.
    /// A star has factorially many, so this is for small networks.
    pub(crate) fn automorphisms(&self) -> Vec<Vec<u32>> {
        let mut found = Vec::new();
        self.extend_automorphism(&mut Vec::new(), &mut found);
        found
    }

    fn extend_automorphism(&self, images: &mut Vec<u32>, found: &mut Vec<Vec<u32>>) {
        let p = images.len() as u32;
        if p == self.size() {
            found.push(images.clone());
            return;
        }
        let are_linked = |a, b| self.port(a, b).is_some();
        for image in self.processors() {
            let keeps_root = (p == self.root) == (image == self.root);
            let keeps_links = (0..)
                .zip(&*images)
                .all(|(q, &other)| are_linked(p, q) == are_linked(image, other));
            if keeps_root && keeps_links && !images.contains(&image) {
                images.push(image);
                self.extend_automorphism(images, found);
                images.pop();
            }
        }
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
        let all = self.processors().map(orders_of).multi_cartesian_product();
        all.filter(|orders| {
            automorphisms
                .iter()
                .all(|images| *orders <= renamed(orders, images))
        })
        .map(|orders| {
            let adjacency = Adjacency::from_lists(orders);
            Self {
                title: format!("adj:{adjacency}"),
                adjacency,
                derived: Derived::default(),
                ..self.clone()
            }
        })
    }

    /// The same network with an attribute on every node, by position.
    pub(crate) fn with_node_attribute(&self, name: &str, values: &[&str]) -> Self {
        let mut network = self.clone();
        let nodes = &mut Arc::make_mut(&mut network.details).attributes.nodes;
        for (p, &value) in self.processors().zip(values) {
            nodes.push(name, p, value.into());
        }
        nodes.settle(Keep::Last);
        if name.eq_ignore_ascii_case("id") {
            // The attribute would otherwise be taken for the identifiers.
            network.ids = Some(self.ids());
        }
        network
    }

    /// The same network with an attribute on every link, in the ascending order of their pairs of ends.
    pub(crate) fn with_link_attribute(&self, name: &str, values: &[&str]) -> Self {
        let later = |p| {
            self.neighbours(p)
                .iter()
                .filter(move |&&q| p < q)
                .map(move |&q| (p, q))
        };
        let mut network = self.clone();
        let links = &mut Arc::make_mut(&mut network.details).attributes.links;
        for (link, &value) in self.processors().flat_map(later).sorted().zip(values) {
            links.push(name, link, value.into());
        }
        links.settle(Keep::Last);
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
