//! Networks as files that read back with the same nodes, root and local orders.

mod kind;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use self::kind::Kind;
use super::adjacency::{Adjacency, Edge};
use super::read::{DIRECTIVE, LOCAL_ORDER, dot_strings, without_controls, word};
use super::{Network, marks_root};
use crate::base::text::xml;

type Values<'a> = Vec<(&'a str, Cow<'a, str>)>;

/// What every format writes: edges in an order, and the attributes of each node and edge.
struct Listing<'a> {
    /// What each node is called in the file.
    keys: Vec<Cow<'a, str>>,
    /// Each from its tail to its head, if `is_directed`.
    edges: Vec<Edge>,
    is_directed: bool,
    nodes: BTreeMap<u32, Values<'a>>,
    links: BTreeMap<Edge, Values<'a>>,
}

impl<'a> Listing<'a> {
    /// `writable` gives the nearest text to a name that the format can hold.
    fn new(network: &'a Network, writable: fn(&str) -> Cow<'_, str>) -> Self {
        let keys = distinct(
            network
                .processors()
                .map(|p| network.details.names.key(p))
                .collect(),
            writable,
        );
        let (mut edges, misordered) = network.edge_order();
        let is_directed = network.follows_arrows();
        if is_directed {
            for edge in edges
                .iter_mut()
                .filter(|(p, q)| network.right(*p) != Some(*q))
            {
                *edge = (edge.1, edge.0);
            }
        }

        let attributes = &network.details.attributes;
        let mut nodes = BTreeMap::<u32, Values>::new();
        let mut give = |p, name, value| nodes.entry(p).or_default().push((name, value));
        give(network.root, "root", "true".into());
        for (p, name, value) in attributes
            .nodes
            .values()
            .filter(|(_, name, _)| !marks_root(name))
        {
            give(p, name, value.into());
        }
        for p in misordered {
            give(
                p,
                LOCAL_ORDER,
                words(network.neighbours(p).iter().map(|&q| &keys[q as usize])).into(),
            );
        }

        let mut links = BTreeMap::<Edge, Values>::new();
        // The edges point as the ring turns, and DOT's `dir` would turn them round again.
        let is_kept = |name| !(is_directed && attributes.is_from_dot && name == "dir");
        for (edge, name, value) in attributes
            .links
            .values()
            .filter(|&(_, name, _)| is_kept(name))
        {
            links.entry(edge).or_default().push((name, value.into()));
        }
        Self {
            keys,
            edges,
            is_directed,
            nodes,
            links,
        }
    }

    fn of_node(&self, p: u32) -> &[(&'a str, Cow<'a, str>)] {
        self.nodes.get(&p).map_or(&[], Vec::as_slice)
    }

    fn of_edge(&self, p: u32, q: u32) -> &[(&'a str, Cow<'a, str>)] {
        self.links
            .get(&(p.min(q), p.max(q)))
            .map_or(&[], Vec::as_slice)
    }
}

/// The names as a format can hold them. One that has to change is kept apart from the others by primes.
fn distinct(mut names: Vec<Cow<'_, str>>, writable: fn(&str) -> Cow<'_, str>) -> Vec<Cow<'_, str>> {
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

impl Network {
    /// The edges in an order that gives the local orders. These can wait on each other in a circle,
    /// and then no order does: the processors that it fails are returned too.
    fn edge_order(&self) -> (Vec<Edge>, Vec<u32>) {
        let mut edges = Vec::with_capacity(self.edges());
        // For each processor, how many edges at the head of its order are written or given up.
        let mut done = vec![0; self.size() as usize];
        let mut waiting = vec![false; self.size() as usize];
        for start in self.processors() {
            let mut stack = vec![start];
            waiting[start as usize] = true;
            while let Some(&p) = stack.last() {
                let next = self.neighbours(p).get(done[p as usize]).copied();
                // A processor above the bottom is there only until it reaches its edge to the one below.
                let below = stack.len().checked_sub(2).map(|i| stack[i]);
                let Some(q) = next.filter(|&q| Some(q) != below) else {
                    waiting[p as usize] = false;
                    stack.pop();
                    continue;
                };
                let port = self.port(q, p).expect("links go both ways");
                if done[q as usize] < port && !waiting[q as usize] {
                    waiting[q as usize] = true;
                    stack.push(q);
                    continue;
                }
                done[p as usize] += 1;
                if done[q as usize] <= port {
                    edges.push((p.min(q), p.max(q)));
                    done[q as usize] += usize::from(done[q as usize] == port);
                }
            }
        }
        // An edge that broke a circle was listed by both its ends.
        let mut seen = rustc_hash::FxHashSet::default();
        edges.retain(|&edge| seen.insert(edge));
        let implied = Adjacency::from_edges(self.size(), edges.iter().copied());
        (
            edges,
            self.processors()
                .filter(|&p| implied.neighbours(p) != self.neighbours(p))
                .collect(),
        )
    }

    pub(crate) fn to_dot(&self) -> String {
        use dot_strings::{identifier, protect};
        let listing = Listing::new(self, dot_strings::writable);
        let key = |p: u32| identifier(&listing.keys[p as usize]);
        let pair = |name: &str, value: &str| format!("{}={}", identifier(name), identifier(value));
        let list = |pairs: Vec<String>| {
            if pairs.is_empty() {
                String::new()
            } else {
                format!(" [{}]", pairs.join(", "))
            }
        };
        let (kind, operator) = if listing.is_directed {
            ("digraph", "->")
        } else {
            ("graph", "--")
        };

        let mut text = format!("{kind} {{\n");
        // The file is in UTF-8, whatever an attribute from another format says.
        for (name, value) in self
            .details
            .attributes
            .graph
            .iter()
            .filter(|(name, _)| *name != "charset")
        {
            text += &format!("  {};\n", pair(name, value));
        }
        for p in self.processors() {
            let pairs = listing
                .of_node(p)
                .iter()
                .map(|(name, value)| pair(name, &protect(name, value)));
            text += &format!("  {}{};\n", key(p), list(pairs.collect()));
        }
        for &(p, q) in &listing.edges {
            let pairs = listing
                .of_edge(p, q)
                .iter()
                .map(|(name, value)| pair(name, value));
            text += &format!(
                "  {} {operator} {}{};\n",
                key(p),
                key(q),
                list(pairs.collect())
            );
        }
        text + "}\n"
    }

    pub(crate) fn to_graphml(&self) -> String {
        let mut listing = Listing::new(self, without_controls);
        // Whole numbers as node ids give the attribute `id` again, and igraph has no room for both.
        let is_implied = |p: u32| self.node_attribute("id", p) == Some(&*listing.keys[p as usize]);
        let spellings = self
            .node_attribute_names()
            .filter(|name| name.eq_ignore_ascii_case("id"))
            .count();
        if self.has_own_ids() && spellings == 1 && self.processors().all(is_implied) {
            listing
                .nodes
                .values_mut()
                .for_each(|values| values.retain(|(name, _)| *name != "id"));
        }
        let graph: Values = self
            .details
            .attributes
            .graph
            .iter()
            .map(|(name, value)| (&**name, value.into()))
            .collect();
        let owners = (listing.nodes.values().map(|values| ("node", values)))
            .chain(listing.links.values().map(|values| ("edge", values)))
            .chain([("graph", &graph)]);
        let keys = graphml_keys(owners);

        let mut text = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        text += "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
        let mut declarations: Vec<_> = keys.iter().collect();
        declarations.sort_by_key(|(_, key)| key.id);
        for ((owner, name), Key { id, kind }) in declarations {
            let (name, kind) = (xml(name), kind.name());
            text += &format!(
                "  <key id=\"d{id}\" for=\"{owner}\" attr.name=\"{name}\" attr.type=\"{kind}\"/>\n"
            );
        }
        let data = |owner, values: &[(&str, Cow<str>)]| -> String {
            let datum = |(name, value): &(&str, Cow<str>)| {
                let Key { id, kind } = keys[&(owner, *name)];
                let value = if kind == Kind::Boolean {
                    value.to_lowercase()
                } else {
                    xml(value)
                };
                format!("<data key=\"d{id}\">{value}</data>")
            };
            values.iter().map(datum).collect()
        };
        let key = |p: u32| xml(&listing.keys[p as usize]);
        let direction = if listing.is_directed {
            "directed"
        } else {
            "undirected"
        };
        text += &format!(
            "  <graph edgedefault=\"{direction}\">{}\n",
            data("graph", &graph)
        );
        for p in self.processors() {
            text += &format!(
                "    <node id=\"{}\">{}</node>\n",
                key(p),
                data("node", listing.of_node(p))
            );
        }
        for &(p, q) in &listing.edges {
            let data = data("edge", listing.of_edge(p, q));
            text += &format!(
                "    <edge source=\"{}\" target=\"{}\">{data}</edge>\n",
                key(p),
                key(q)
            );
        }
        text + "  </graph>\n</graphml>\n"
    }

    /// Whether an edge list keeps all that its attributes say.
    pub(crate) fn fits_edge_list(&self) -> bool {
        let is_kept = |(_, name, value): (Edge, &str, &str)| name == "weight" && is_finite(value);
        self.node_attribute_names()
            .all(|name| ["label", "root"].contains(&name))
            && self.details.attributes.links.values().all(is_kept)
    }

    /// An edge list, which keeps no attribute but a numeric `weight`. The rest goes in comments.
    pub(crate) fn to_edge_list(&self) -> String {
        let (edges, misordered) = self.edge_order();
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
            if let Some(weight) = weight.filter(|weight| is_finite(weight)) {
                text += &format!(" {weight}");
            }
            text.push('\n');
        }
        text
    }
}

fn is_finite(text: &str) -> bool {
    text.parse().is_ok_and(f64::is_finite)
}

fn words<'a>(names: impl Iterator<Item = &'a Cow<'a, str>>) -> String {
    names.map(|name| word(name)).collect::<Vec<_>>().join(" ")
}

/// The declaration of an attribute in GraphML.
#[derive(Clone, Copy)]
struct Key {
    id: usize,
    kind: Kind,
}

/// For each kind of owner and each of its attributes, a key whose type holds all the values.
fn graphml_keys<'a>(
    owners: impl Iterator<Item = (&'a str, &'a Values<'a>)>,
) -> BTreeMap<(&'a str, &'a str), Key> {
    let mut keys = BTreeMap::new();
    for (owner, values) in owners {
        for (name, value) in values {
            let is_name = ["label", "name", LOCAL_ORDER].contains(name);
            let kind = if is_name {
                Kind::String
            } else {
                Kind::of(value)
            };
            let id = keys.len();
            let key = keys.entry((owner, *name)).or_insert(Key { id, kind });
            key.kind = key.kind.widened(kind);
        }
    }
    keys
}
