//! What a graph file says about its nodes, its edges and itself.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::adjacency::Edge;

/// For each attribute's name, the nodes or edges that have it, ascending, with their values.
#[derive(Clone, Debug, Default)]
pub struct AttributeColumns<K> {
    by_name: BTreeMap<String, Vec<(K, Arc<str>)>>,
}

impl<K: Copy + Ord> AttributeColumns<K> {
    /// The value that a node or an edge has for an attribute.
    pub fn get(&self, name: &str, owner: K) -> Option<&str> {
        let column = self.by_name.get(name)?;
        let index = column.binary_search_by_key(&owner, |&(own, _)| own).ok()?;
        let (_, value) = &column[index];
        Some(value)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    /// Every value, as its owner, its name and its text.
    pub fn values(&self) -> impl Iterator<Item = (K, &str, &str)> {
        self.by_name.iter().flat_map(|(name, column)| {
            column
                .iter()
                .map(|(owner, text)| (*owner, &**name, &**text))
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// The values of each attribute, to be rewritten.
    pub fn columns_mut(&mut self) -> impl Iterator<Item = (&str, &mut [(K, Arc<str>)])> {
        self.by_name
            .iter_mut()
            .map(|(name, column)| (&**name, &mut column[..]))
    }

    /// Gives the values of one attribute to another too.
    pub fn copy(&mut self, from: &str, to: &str) {
        if let Some(column) = self.by_name.get(from) {
            self.by_name.insert(to.to_owned(), column.clone());
        }
    }

    fn drop_empty_values(&mut self) {
        self.by_name.retain(|_, column| {
            column.retain(|(_, value)| !value.is_empty());
            !column.is_empty()
        });
    }

    /// Removes an attribute, and returns its values.
    pub fn take(&mut self, name: &str) -> Vec<(K, Arc<str>)> {
        self.by_name.remove(name).unwrap_or_default()
    }

    /// Adds a value. Nothing can be looked up before [`Self::sort_and_merge`].
    pub fn push(&mut self, name: &str, owner: K, value: Arc<str>) {
        match self.by_name.get_mut(name) {
            Some(column) => column.push((owner, value)),
            None => {
                self.by_name.insert(name.to_owned(), vec![(owner, value)]);
            }
        }
    }

    /// Sorts each column and keeps one value for each owner. Returns the names of the attributes
    /// for which some owner had different values.
    pub fn sort_and_merge(&mut self, keep: Keep) -> Vec<String> {
        let mut disputed = Vec::new();
        for (name, column) in &mut self.by_name {
            if keep == Keep::Last {
                column.reverse();
            }
            column.sort_by_key(|&(owner, _)| owner);
            let mut pairs = column.iter().tuple_windows();
            if pairs
                .any(|((owner, value), (next, next_value))| owner == next && value != next_value)
            {
                disputed.push(name.clone());
            }
            column.dedup_by_key(|&mut (owner, _)| owner);
        }
        disputed
    }

    /// Drops some owners and renumbers the rest, which must stay in their order.
    pub fn renumber(&mut self, new: impl Fn(K) -> Option<K>) {
        self.by_name.retain(|_, column| {
            column.retain_mut(|(owner, _)| {
                let Some(renumbered) = new(*owner) else {
                    return false;
                };
                *owner = renumbered;
                true
            });
            !column.is_empty()
        });
    }
}

/// Which value stays where a file gives several for one attribute of one owner.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    First,
    Last,
}

/// All attributes of a network.
#[derive(Clone, Debug, Default)]
pub struct Attributes {
    pub nodes: AttributeColumns<u32>,
    /// An edge is named with its smaller end first.
    pub links: AttributeColumns<Edge>,
    pub graph: BTreeMap<String, String>,
    /// The directed edges that may lie on a ring, each from its tail to its head.
    pub arrows: Vec<Edge>,
    /// In DOT, Graphviz gives some names a meaning of its own.
    pub is_from_dot: bool,
    /// In a saved trace, the attributes that were reserved when it ran, and whether each is on links.
    pub withheld: Option<Vec<(String, bool)>>,
}

impl Attributes {
    /// Drops the empty values, by which DOT, among others, says that there is none.
    pub fn drop_empty_values(&mut self) {
        self.nodes.drop_empty_values();
        self.links.drop_empty_values();
        self.graph.retain(|_, value| !value.is_empty());
    }

    /// Drops some nodes with their edges, and renumbers the rest, which must stay in their order.
    pub fn renumber(&mut self, new: impl Fn(u32) -> Option<u32>) {
        self.nodes.renumber(&new);
        self.links.renumber(|(p, q)| new(p).zip(new(q)));
        self.arrows = self
            .arrows
            .iter()
            .filter_map(|&(p, q)| new(p).zip(new(q)))
            .collect();
    }
}

/// Whether a node attribute of this name says which node is the root.
pub fn marks_root(attribute: &str) -> bool {
    ["root", "is_root"]
        .iter()
        .any(|name| attribute.eq_ignore_ascii_case(name))
}
