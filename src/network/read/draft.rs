//! A graph while it is read, and how it becomes simple and undirected.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::source::{Result, declared, error, is_number, span};
use super::words;
use crate::base::diagnostic::Diagnostic;
use crate::base::text::{counted, grouped};
use crate::network::adjacency::{Adjacency, Edge};
use crate::network::attributes::{Attributes, Keep};
use crate::network::graph::Network;
use crate::network::size_limits::{within_attribute_limit, within_limits};

/// The node attribute that lists a node's neighbours, where no order of the edges gives its local order.
pub const LOCAL_ORDER: &str = "local_order";

/// The nodes, edges and attributes that a reader has found so far.
#[derive(Default)]
pub struct Draft {
    /// What the file calls each node.
    keys: Vec<Arc<str>>,
    /// The node that has each key.
    positions: FxHashMap<Arc<str>, u32>,
    edges: Vec<Edge>,
    loops: usize,
    attributes: Attributes,
    /// The number of attribute values so far.
    values: u64,
    /// Boxes that a drawing puts around nodes, ascending. Those without edges are not processors.
    pub groups: Vec<u32>,
    pub notes: Vec<String>,
}

impl Draft {
    /// A draft with the nodes `1..=N`, from the words `nodes` and `edges` of a `header`. Also
    /// returns the number of edges that the header declares.
    pub fn numbered(text: &str, header: &str, nodes: &str, edges: &str) -> Result<(Self, u64)> {
        let nodes = declared(text, nodes)?;
        let edges = declared(text, edges)?;
        within_limits(nodes, edges)
            .map_err(|refusal| refusal.at(span(text, header), "declared here"))?;
        let keys = (1..=nodes).map(|p| p.to_string().into()).collect();
        Ok((
            Self {
                keys,
                ..Self::default()
            },
            edges,
        ))
    }

    /// The node that a word numbers, from 1.
    pub fn numbered_node(&self, text: &str, word: &str) -> Result<u32> {
        match word.parse::<u32>() {
            Ok(number) if (1..=self.size()).contains(&number) => Ok(number - 1),
            _ => Err(error(
                text,
                word,
                format!("expected a node from 1 to {}", self.size()),
            )),
        }
    }

    /// An edge between numbered nodes, with its weight if it has one.
    pub fn numbered_edge(
        &mut self,
        text: &str,
        ends: [&str; 2],
        weight: Option<&str>,
    ) -> Result<()> {
        let p = self.numbered_node(text, ends[0])?;
        let q = self.numbered_node(text, ends[1])?;
        match weight {
            Some(weight) if !is_number(weight) => {
                Err(error(text, weight, "expected a number as the weight"))
            }
            _ => self.edge(p, q, weight.map(|weight| ("weight", weight))),
        }
    }

    /// Holds the edges read against those that a header declares. Some headers count each edge twice.
    pub fn expect_edges(&mut self, text: &str, header: &str, declared: u64) -> Result<()> {
        let found = self.edges_read() as u64;
        let message = format!(
            "the header declares {}, but the file has {}",
            counted(declared, "edge"),
            grouped(found)
        );
        if found < declared && 2 * found != declared {
            return Err(error(text, header, message)
                .help("if the file is not cut short, correct the header"));
        }
        if found != declared {
            self.notes.push(message);
        }
        Ok(())
    }

    pub fn size(&self) -> u32 {
        self.keys.len() as u32
    }

    pub fn edges_read(&self) -> usize {
        self.edges.len() + self.loops
    }

    pub fn key(&self, p: u32) -> &str {
        &self.keys[p as usize]
    }

    pub fn find(&self, key: &str) -> Option<u32> {
        self.positions.get(key).copied()
    }

    /// The node with this key, which is added if it is new.
    pub fn node(&mut self, key: &str) -> Result<u32> {
        if let Some(p) = self.find(key) {
            return Ok(p);
        }
        let p = self.size();
        let key = Arc::<str>::from(key);
        within_limits(u64::from(p) + 1, 0)?;
        self.positions.insert(key.clone(), p);
        self.keys.push(key);
        Ok(p)
    }

    /// Adds a node of a format that declares each one once, here in the slice `at`.
    pub fn declare(&mut self, text: &str, at: &str, key: &str) -> Result<u32> {
        if self.find(key).is_some() {
            return Err(error(text, at, format!("two nodes have the id `{key}`"))
                .help("give each node an id of its own"));
        }
        self.node(key)
    }

    /// The declared node that an edge names, in the slice `at` of the text.
    pub fn end(&self, text: &str, at: &str, key: &str) -> Result<u32> {
        self.find(key).ok_or_else(|| {
            error(text, at, format!("no node has the id `{key}`"))
                .help("an edge names its ends by the ids of declared nodes")
        })
    }

    /// Adds an edge with its attributes. A loop is only counted.
    pub fn edge<N: AsRef<str>, V: Into<Arc<str>>>(
        &mut self,
        p: u32,
        q: u32,
        values: impl IntoIterator<Item = (N, V)>,
    ) -> Result<()> {
        within_limits(0, self.edges_read() as u64 + 1)?;
        if p == q {
            self.loops += 1;
            return Ok(());
        }
        self.edges.push((p, q));
        for (name, value) in values {
            self.count_value()?;
            self.attributes
                .links
                .push(name.as_ref(), (p.min(q), p.max(q)), value.into());
        }
        Ok(())
    }

    /// Records that the edge between `p` and `q` points at `q`.
    pub fn arrow(&mut self, p: u32, q: u32) {
        self.attributes.arrows.push((p, q));
    }

    /// Records that each edge so far points at the end that was named second.
    pub fn direct_all_edges(&mut self) {
        self.attributes.arrows.clone_from(&self.edges);
    }

    pub fn mark_as_dot(&mut self) {
        self.attributes.is_from_dot = true;
    }

    /// The values of each edge attribute, to be rewritten.
    pub fn edge_columns(&mut self) -> impl Iterator<Item = (&str, &mut [(Edge, Arc<str>)])> {
        self.attributes.links.columns_mut()
    }

    /// Gives a node an attribute. A later value replaces an earlier one, and an empty one removes
    /// it.
    pub fn set(&mut self, p: u32, name: &str, value: impl Into<Arc<str>>) -> Result<()> {
        let name = if name.eq_ignore_ascii_case("label") {
            "label"
        } else {
            name
        };
        self.attributes.nodes.push(name, p, value.into());
        self.count_value()
    }

    pub fn set_on_graph(&mut self, name: &str, value: &str) {
        self.attributes
            .graph
            .insert(name.to_owned(), value.to_owned());
    }

    /// Makes keys that are all distinct integers the attribute `id`, unless the file has its own.
    pub fn use_keys_as_ids(&mut self) -> Result<()> {
        let has_ids = self
            .attributes
            .nodes
            .names()
            .any(|name| name.eq_ignore_ascii_case("id"));
        let is_id = |p| self.key(p).parse::<i64>().is_ok() || self.groups.binary_search(&p).is_ok();
        if !has_ids && (0..self.size()).all(is_id) {
            for p in 0..self.size() {
                self.set(p, "id", self.keys[p as usize].clone())?;
            }
        }
        Ok(())
    }

    /// Notes two nodes whose names look alike. Where nodes are never declared, a slip in typing a
    /// name makes a new node.
    pub fn noting_similar_names(mut self) -> Self {
        if let Some((one, other)) = self.similar_keys() {
            let note = format!("`{one}` and `{other}` look alike, but are two nodes");
            self.notes.push(note);
        }
        self
    }

    /// The first two keys that are the same once they are [`folded`].
    fn similar_keys(&self) -> Option<(&str, &str)> {
        // Folding leaves these as they are, so `positions` finds them.
        let is_plain = |key: &str| {
            key.bytes()
                .all(|byte| byte.is_ascii_digit() || byte.is_ascii_lowercase())
        };
        let mut by_folded = FxHashMap::default();
        for key in self.keys.iter().filter(|key| !is_plain(key)) {
            let folded = folded(key);
            if let Some(p) = self.find(&folded)
                && folded != **key
            {
                return Some((self.key(p), key));
            }
            if let Some(other) = by_folded.insert(folded, key) {
                return Some((other, key));
            }
        }
        None
    }

    /// Uses the attribute `name` as the label of nodes whose keys are serial numbers, as igraph and
    /// Graphviz's converters write them.
    fn label_numbered_nodes_by_name(&mut self) {
        let is_serial =
            |key: &Arc<str>| key.strip_prefix('n').unwrap_or(key).parse::<u64>().is_ok();
        let nodes = &mut self.attributes.nodes;
        if nodes.has("name") && !nodes.has("label") && self.keys.iter().all(is_serial) {
            nodes.copy("name", "label");
        }
    }

    /// Counts one more attribute value against the limit.
    fn count_value(&mut self) -> Result<()> {
        self.values += 1;
        within_attribute_limit(self.values)
    }

    /// The simple undirected graph of what was read. `notes` is told all that was dropped on the way.
    pub fn finish(mut self, path: &str, notes: &mut Vec<String>) -> Result<Network> {
        self.attributes.nodes.sort_and_merge(Keep::Last);
        let disputed = self.attributes.links.sort_and_merge(Keep::First);
        self.attributes.drop_empty_values();
        self.label_numbered_nodes_by_name();
        let adjacency = Adjacency::from_edges(self.size(), self.edges.iter().copied());
        let adjacency = self.apply_local_orders(adjacency);

        let was_directed = !self.attributes.arrows.is_empty();
        // Only the arrows of a ring matter, and a ring may be one component of several.
        let could_be_on_ring = |p| adjacency.neighbours(p).len() == 2;
        self.attributes
            .arrows
            .retain(|&(p, q)| p != q && could_be_on_ring(p) && could_be_on_ring(q));

        let keys = std::mem::take(&mut self.keys);
        let attributes = std::mem::take(&mut self.attributes);
        let network = Network::new(path.to_owned(), adjacency).with_details(keys, attributes);
        self.note_simplifications(&network, was_directed, &disputed);
        let network = self.without_bare_groups(network);
        if network.size() == 0 {
            return Err(Diagnostic::error(format!("`{path}` has no nodes")));
        }
        notes.extend(self.notes.iter().map(|note| format!("{path}: {note}")));
        Ok(network)
    }

    /// Notes the directions, parallel edges and loops that the network lacks, and the `disputed`
    /// attributes in which merged edges differed.
    fn note_simplifications(&mut self, network: &Network, was_directed: bool, disputed: &[String]) {
        let mut changes = Vec::new();
        if was_directed {
            let remark = if network.follows_arrows() {
                " (the ring turns with its arrows)"
            } else {
                ""
            };
            changes.push(format!("dropped the directions{remark}"));
        }
        let merged = self.edges.len() - network.edges();
        if merged > 0 {
            changes.push(format!(
                "merged {}",
                counted(merged, "parallel or reverse edge")
            ));
        }
        if self.loops > 0 {
            changes.push(format!("dropped {}", counted(self.loops, "loop")));
        }
        if !changes.is_empty() {
            self.notes.push(changes.join(", "));
        }
        if !disputed.is_empty() {
            let names = disputed.join("`, `");
            self.notes.push(format!(
                "merged edges differ in `{names}`, and the first value is kept"
            ));
        }
    }

    /// Drops the groups that have no edges, as they are only boxes in a drawing.
    fn without_bare_groups(&mut self, network: Network) -> Network {
        self.groups
            .retain(|&group| network.neighbours(group).is_empty());
        if self.groups.is_empty() {
            return network;
        }
        let shown = self.groups.iter().take(6);
        let keys: Vec<_> = shown.map(|&p| network.details.names.key(p)).collect();
        let count = counted(self.groups.len(), "group");
        self.notes.push(format!(
            "a group without edges is not a processor: dropped {count} (`{}`)",
            keys.join("`, `")
        ));
        let is_kept = |p: &u32| self.groups.binary_search(p).is_err();
        let kept: Vec<u32> = network.processors().filter(is_kept).collect();
        network.restricted_to(&kept)
    }

    /// Reorders the neighbours of each node that has a [`LOCAL_ORDER`]. The neighbours that it
    /// lists come first, so that edges can be added to a written file.
    fn apply_local_orders(&mut self, adjacency: Adjacency) -> Adjacency {
        let orders: FxHashMap<u32, Arc<str>> = self
            .attributes
            .nodes
            .take(LOCAL_ORDER)
            .into_iter()
            .collect();
        let mut stale = Vec::new();
        let adjacency = adjacency.reordered(|p, order| {
            let Some(listed) = orders.get(&p) else { return };
            let ranks: FxHashMap<_, usize> = words::split(listed)
                .map(|word| word.text)
                .zip(0..)
                .collect();
            let rank = |q: &u32| ranks.get(self.key(*q)).copied();
            order.sort_by_cached_key(|q| rank(q).unwrap_or(usize::MAX));
            if order.iter().filter_map(rank).count() < ranks.len() {
                stale.push(p);
            }
        });
        if let Some(&p) = stale.first() {
            self.notes.push(format!(
                "the local order of `{}` lists a node that is not its neighbour",
                self.key(p)
            ));
        }
        adjacency
    }
}

/// A name without what a slip may change: its case, its Unicode form, its spacing, the punctuation
/// around it, and a final `.0`.
fn folded(name: &str) -> String {
    let lower: String = name.nfkc().flat_map(char::to_lowercase).collect();
    let whole = lower.strip_suffix(".0").unwrap_or(&lower);
    let bare = whole.trim_matches(['.', '#', ',', ';', ':']);
    bare.split_whitespace().collect::<Vec<_>>().join(" ")
}
