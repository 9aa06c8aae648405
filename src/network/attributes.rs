//! What a graph file says about its nodes, its edges and itself.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::adjacency::Edge;

/// For each attribute's name, the nodes or edges that have it, ascending, with their values.
#[derive(Clone, Debug, Default)]
pub struct Columns<K>(BTreeMap<String, Vec<(K, Arc<str>)>>);

impl<K: Copy + Ord> Columns<K> {
    pub fn get(&self, name: &str, owner: K) -> Option<&str> {
        let column = self.0.get(name)?;
        Some(&column[column.binary_search_by_key(&owner, |entry| entry.0).ok()?].1)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Every value, as its owner, its name and its text.
    pub fn values(&self) -> impl Iterator<Item = (K, &str, &str)> {
        self.0.iter().flat_map(|(name, column)| {
            column
                .iter()
                .map(|(owner, text)| (*owner, &**name, &**text))
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The values of each attribute, to be rewritten.
    pub fn columns_mut(&mut self) -> impl Iterator<Item = (&str, &mut [(K, Arc<str>)])> {
        self.0
            .iter_mut()
            .map(|(name, column)| (&**name, &mut column[..]))
    }

    /// Gives the values of one attribute to another too.
    pub fn copy(&mut self, from: &str, to: &str) {
        self.0.extend(
            self.0
                .get(from)
                .map(|column| (to.to_owned(), column.clone())),
        );
    }

    fn drop_empty_values(&mut self) {
        self.0.retain(|_, column| {
            column.retain(|(_, value)| !value.is_empty());
            !column.is_empty()
        });
    }

    pub fn take(&mut self, name: &str) -> Vec<(K, Arc<str>)> {
        self.0.remove(name).unwrap_or_default()
    }

    /// Adds a value. Nothing can be looked up before [`Self::settle`].
    pub fn push(&mut self, name: &str, owner: K, value: Arc<str>) {
        match self.0.get_mut(name) {
            Some(column) => column.push((owner, value)),
            None => drop(self.0.insert(name.to_owned(), vec![(owner, value)])),
        }
    }

    /// Keeps one value for each owner, and returns the names of those that had different ones.
    pub fn settle(&mut self, keep: Keep) -> Vec<String> {
        let mut disputed = Vec::new();
        for (name, column) in &mut self.0 {
            if keep == Keep::Last {
                column.reverse();
            }
            column.sort_by_key(|entry| entry.0);
            if column
                .windows(2)
                .any(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1)
            {
                disputed.push(name.clone());
            }
            column.dedup_by_key(|entry| entry.0);
        }
        disputed
    }

    /// Drops some owners and renumbers the rest, which must stay in their order.
    pub fn renumber(&mut self, new: impl Fn(K) -> Option<K>) {
        self.0.retain(|_, column| {
            column.retain_mut(|(owner, _)| new(*owner).map(|new| *owner = new).is_some());
            !column.is_empty()
        });
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    First,
    Last,
}

#[derive(Clone, Debug, Default)]
pub struct Attributes {
    pub nodes: Columns<u32>,
    /// An edge is named with its smaller end first.
    pub links: Columns<Edge>,
    pub graph: BTreeMap<String, String>,
    /// The directed edges that may lie on a ring, each from its tail to its head.
    pub arrows: Vec<Edge>,
    /// In DOT, Graphviz gives some names a meaning of its own.
    pub is_from_dot: bool,
    /// In a saved trace, the attributes that were reserved when it ran, and whether each is on links.
    pub withheld: Option<Vec<(String, bool)>>,
}

impl Attributes {
    /// An empty value is how DOT, among others, says that there is none.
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
