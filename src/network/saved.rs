//! A network inside a saved trace, complete without its file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::adjacency::Adjacency;
use super::attributes::{Attributes, Keep};
use super::graph::{Details, Network};
use super::names::first_repeat;
use super::spec::Spec;
use crate::base::diagnostic::{Diagnostic, Result};

/// A network as its JSON object. Whatever the title alone would give is left out.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SavedNetwork {
    title: String,
    #[serde(skip_serializing_if = "is_default")]
    neighbours: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    root: u32,
    #[serde(skip_serializing_if = "is_default")]
    nodes: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    ids: Option<Vec<i64>>,
    #[serde(skip_serializing_if = "is_default")]
    node_attributes: BTreeMap<String, Vec<(u32, String)>>,
    #[serde(skip_serializing_if = "is_default")]
    link_attributes: BTreeMap<String, Vec<(u32, u32, String)>>,
    #[serde(skip_serializing_if = "is_default")]
    graph_attributes: BTreeMap<String, String>,
    /// A processor and its right, on a ring that turns with the arrows of its file.
    #[serde(skip_serializing_if = "is_default")]
    arrow: Option<(u32, u32)>,
    /// The attributes that an input in another letter case did not take, and whether each is on links.
    #[serde(skip_serializing_if = "is_default")]
    withheld: Vec<(String, bool)>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The one network that a title names without a file.
fn generated(title: &str) -> Option<Network> {
    match Spec::parse(title).ok()? {
        Spec::Members(members, seed) if members.len() == 1 => {
            let (network, _) = members[0].build(seed.unwrap_or(0));
            Some(network)
        }
        Spec::Spelled(adjacency) => Some(Network::spelled(adjacency)),
        _ => None,
    }
}

impl Network {
    /// The network as it is saved: its title where that says everything, and otherwise an object.
    pub(crate) fn to_json(&self) -> Value {
        self.to_json_for(&[])
    }

    /// The network as [`Self::to_json`] saves it, with what gives these inputs the same values again.
    pub(crate) fn to_json_for(&self, inputs: &[&str]) -> Value {
        let mut saved = SavedNetwork {
            root: self.root,
            ids: self.ids.clone(),
            ..SavedNetwork::titled(&self.title)
        };
        if !self.is_as_generated() {
            saved.describe_graph(self, inputs);
        }
        if saved == SavedNetwork::titled(&self.title) {
            return saved.title.into();
        }
        serde_json::to_value(saved).expect("its keys are strings")
    }

    /// Whether the network's title alone gives the same local orders, names and attributes again.
    fn is_as_generated(&self) -> bool {
        if !self.details.names.keys.is_empty() {
            return false;
        }
        let Some(plain) = generated(&self.title) else {
            return false;
        };
        let own = &self.details.attributes;
        let generated = &plain.details.attributes;
        self.processors()
            .all(|p| plain.neighbours(p) == self.neighbours(p))
            && generated.nodes.values().eq(own.nodes.values())
            && generated.links.values().eq(own.links.values())
    }

    /// Rebuilds what [`Self::to_json`] wrote. It opens no file.
    pub(crate) fn from_json(json: &Value) -> Result<Self> {
        let saved = match json {
            Value::String(title) => Ok(SavedNetwork::titled(title)),
            _ => SavedNetwork::deserialize(json).map_err(|cause| cause.to_string()),
        };
        saved.and_then(SavedNetwork::rebuild).map_err(|cause| {
            Diagnostic::error(format!("the saved network is damaged: {cause}"))
                .help("save the trace again")
                .into()
        })
    }
}

impl SavedNetwork {
    fn titled(title: &str) -> Self {
        Self {
            title: title.to_owned(),
            ..Self::default()
        }
    }

    /// Fills in the edges, names and attributes of a network that its title does not give.
    fn describe_graph(&mut self, network: &Network, inputs: &[&str]) {
        let Details { names, attributes } = &*network.details;
        self.neighbours = Some(network.adjacency.to_string());
        self.nodes = names.keys.iter().map(|key| key.to_string()).collect();
        for (p, name, value) in attributes.nodes.values() {
            let column = self.node_attributes.entry(name.into()).or_default();
            column.push((p, value.into()));
        }
        for ((p, q), name, value) in attributes.links.values() {
            let column = self.link_attributes.entry(name.into()).or_default();
            column.push((p, q, value.into()));
        }
        self.graph_attributes = attributes.graph.clone();
        self.withheld = network.withheld_from(inputs);
        if network.follows_arrows() {
            self.arrow = attributes.arrows.first().copied();
        }
    }

    /// The network that was saved, or what is wrong with the record. Nothing in it is trusted.
    fn rebuild(mut self) -> Result<Network, String> {
        let mut network = match &self.neighbours {
            None => generated(&self.title)
                .ok_or_else(|| format!("`{}` names no single network", self.title))?,
            Some(lists) => {
                let adjacency = Adjacency::parse(lists).map_err(|refusal| refusal.message)?;
                Network::new(self.title.clone(), adjacency)
            }
        };
        let root = self.root;
        let ids = self.ids.take();
        require(
            root < network.size(),
            "its root is not one of its processors",
        )?;
        require(network.is_connected(), "it is not connected")?;
        if self.neighbours.is_some() {
            network = self.restore_details(network)?;
        }
        if let Some(ids) = ids {
            let are_fit = ids.len() == network.size() as usize && first_repeat(&ids).is_none();
            require(are_fit, "its ids are not one a processor")?;
            network.ids = Some(ids);
        }
        Ok(network.with_root(root))
    }

    /// Gives a network that has only its edges the saved orientation, names and attributes.
    fn restore_details(mut self, mut network: Network) -> Result<Network, String> {
        let size = network.size();
        if network.title == format!("ring:{size}") {
            let is_linked_upwards = |p| network.port(p, (p + 1) % size).is_some();
            let is_that_ring = network.is_ring() && network.processors().all(is_linked_upwards);
            require(is_that_ring, "it is not the ring it names")?;
            network.turns_upwards = true;
        }
        let keys = std::mem::take(&mut self.nodes);
        require(
            keys.is_empty() || keys.len() == size as usize,
            "it does not name each node",
        )?;
        require(first_repeat(&keys).is_none(), "two nodes have one name")?;
        let attributes = self.into_attributes(&network)?;
        Ok(network.with_details(keys.into_iter().map(Into::into).collect(), attributes))
    }

    /// The saved attributes, each checked to belong to a node or an edge of the network.
    fn into_attributes(self, network: &Network) -> Result<Attributes, String> {
        let size = network.size();
        let is_edge = |p, q| p < size && network.port(p, q).is_some();
        let mut attributes = Attributes {
            graph: self.graph_attributes,
            withheld: Some(self.withheld),
            ..Attributes::default()
        };
        for (name, values) in self.node_attributes {
            for (p, value) in values {
                require(p < size, "an attribute belongs to no node")?;
                attributes.nodes.push(&name, p, value.into());
            }
        }
        for (name, values) in self.link_attributes {
            for (p, q, value) in values {
                require(p < q && is_edge(p, q), "an attribute belongs to no edge")?;
                attributes.links.push(&name, (p, q), value.into());
            }
        }
        if let Some((p, q)) = self.arrow {
            require(is_edge(p, q), "its arrow is not an edge")?;
            attributes.arrows.push((p, q));
        }
        let mut disputed = attributes.nodes.sort_and_merge(Keep::First);
        disputed.extend(attributes.links.sort_and_merge(Keep::First));
        require(disputed.is_empty(), "an attribute has two values")?;
        Ok(attributes)
    }
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds {
        Ok(())
    } else {
        Err(otherwise.to_owned())
    }
}
