//! A network inside a saved trace, complete without its file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::adjacency::Adjacency;
use super::attributes::{Attributes, Keep};
use super::spec::Spec;
use super::{Network, first_repeat};
use crate::base::diagnostic::{Diagnostic, Result};

/// Whatever the title alone would give is left out.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Saved {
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
            Some(members[0].build(seed.unwrap_or(0)).0)
        }
        Spec::Spelled(adjacency) => Some(Network::spelled(adjacency)),
        _ => None,
    }
}

impl Network {
    /// Its title where that says everything, and otherwise an object.
    pub(crate) fn to_json(&self) -> Value {
        self.to_json_for(&[])
    }

    /// As [`Self::to_json`], with what gives these inputs the same values again.
    pub(crate) fn to_json_for(&self, inputs: &[&str]) -> Value {
        let bare = Saved {
            title: self.title.clone(),
            ..Saved::default()
        };
        let mut saved = Saved {
            title: self.title.clone(),
            root: self.root,
            ids: self.ids.clone(),
            ..Saved::default()
        };
        let attributes = &self.details.attributes;
        let is_same = |plain: Self| {
            self.processors()
                .all(|p| plain.neighbours(p) == self.neighbours(p))
                && plain
                    .details
                    .attributes
                    .nodes
                    .values()
                    .eq(attributes.nodes.values())
                && plain
                    .details
                    .attributes
                    .links
                    .values()
                    .eq(attributes.links.values())
        };
        if !self.details.names.keys.is_empty() || !generated(&self.title).is_some_and(is_same) {
            saved.neighbours = Some(self.adjacency.to_string());
            saved.nodes = self
                .details
                .names
                .keys
                .iter()
                .map(|key| key.to_string())
                .collect();
            for (p, name, value) in attributes.nodes.values() {
                saved
                    .node_attributes
                    .entry(name.into())
                    .or_default()
                    .push((p, value.into()));
            }
            for ((p, q), name, value) in attributes.links.values() {
                saved
                    .link_attributes
                    .entry(name.into())
                    .or_default()
                    .push((p, q, value.into()));
            }
            saved.graph_attributes = attributes.graph.clone();
            saved.withheld = self.withheld_from(inputs);
            saved.arrow = attributes
                .arrows
                .first()
                .copied()
                .filter(|_| self.follows_arrows());
        }
        if saved == bare {
            bare.title.into()
        } else {
            serde_json::to_value(saved).expect("its keys are strings")
        }
    }

    /// Rebuilds what [`Self::to_json`] wrote. It opens no file.
    pub(crate) fn from_json(json: &Value) -> Result<Self> {
        let saved = match json {
            Value::String(title) => Ok(Saved {
                title: title.clone(),
                ..Saved::default()
            }),
            _ => Saved::deserialize(json).map_err(|cause| cause.to_string()),
        };
        saved.and_then(Saved::rebuild).map_err(|cause| {
            Diagnostic::error(format!("the saved network is damaged: {cause}"))
                .help("save the trace again")
                .into()
        })
    }
}

impl Saved {
    fn rebuild(self) -> Result<Network, String> {
        let require = |holds: bool, otherwise: &str| {
            if holds {
                Ok(())
            } else {
                Err(otherwise.to_owned())
            }
        };
        let mut network = match &self.neighbours {
            None => generated(&self.title)
                .ok_or_else(|| format!("`{}` names no single network", self.title))?,
            Some(lists) => Network::new(
                self.title,
                Adjacency::parse(lists).map_err(|refusal| refusal.message)?,
            ),
        };
        let size = network.size();
        require(self.root < size, "its root is not one of its processors")?;
        require(network.is_connected(), "it is not connected")?;
        if self.neighbours.is_some() {
            network.turns_upwards = network.title == format!("ring:{size}");
            let upwards = |p| network.port(p, (p + 1) % size).is_some();
            require(
                !network.turns_upwards || network.is_ring() && network.processors().all(upwards),
                "it is not the ring it names",
            )?;
            require(
                [0, size as usize].contains(&self.nodes.len()),
                "it does not name each node",
            )?;
            require(
                first_repeat(&self.nodes).is_none(),
                "two nodes have one name",
            )?;
            let mut attributes = Attributes {
                graph: self.graph_attributes,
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
                    require(
                        p < q && q < size && network.port(p, q).is_some(),
                        "an attribute belongs to no edge",
                    )?;
                    attributes.links.push(&name, (p, q), value.into());
                }
            }
            attributes.withheld = Some(self.withheld);
            if let Some((p, q)) = self.arrow {
                require(
                    p < size && network.port(p, q).is_some(),
                    "its arrow is not an edge",
                )?;
                attributes.arrows.push((p, q));
            }
            let disputed = [
                attributes.nodes.settle(Keep::First),
                attributes.links.settle(Keep::First),
            ];
            require(
                disputed.iter().all(Vec::is_empty),
                "an attribute has two values",
            )?;
            network =
                network.with_details(self.nodes.into_iter().map(Into::into).collect(), attributes);
        }
        if let Some(ids) = self.ids {
            require(
                ids.len() == size as usize && first_repeat(&ids).is_none(),
                "its ids are not one a processor",
            )?;
            network.ids = Some(ids);
        }
        Ok(network.with_root(self.root))
    }
}
