//! From what the user typed to networks with their roots and local orders.

use std::path::Path;

use super::read::{self, Format};
use super::spec::{self, Spec};
use super::{Network, Scale, within_sweep};
use crate::base::diagnostic::{Diagnostic, Error, Result};
use crate::base::rng::{Rng, stream};
use crate::base::text::counted;

/// What to do with a graph that is not connected.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Disconnected {
    #[default]
    Refuse,
    KeepLargest,
    /// Only to describe it: no protocol can run on it.
    KeepWhole,
}

/// Gathers the networks of one command, and the notes for its user.
#[derive(Default)]
pub struct Loader<'a> {
    pub format: Option<Format>,
    pub root: Option<&'a str>,
    /// For the networks that come from files.
    pub scales: &'a [Scale],
    pub disconnected: Disconnected,
    /// For the random families that name none.
    pub seed: u64,
    /// The seed of the local orders, if they are shuffled.
    pub shuffle: Option<u64>,
    pub notes: Vec<String>,
}

impl Network {
    /// Builds a network as `-g` does, from a family such as `ring:5` or from the path of a graph file.
    ///
    /// A random family takes the seed 0, unless it names one: `random-tree:20@7`.
    ///
    /// ```
    /// assert!(attractor::Network::parse("grid:3x4").is_ok());
    /// assert!(attractor::Network::parse("ring:2").is_err());
    /// ```
    pub fn parse(network: &str) -> Result<Self, Error> {
        Self::only(Loader::default().load(&[network])?)
    }

    /// The network of a list that must hold just one.
    pub(crate) fn only(networks: Vec<Self>) -> Result<Self> {
        <[Self; 1]>::try_from(networks)
            .map(|[network]| network)
            .map_err(|networks| {
                let refusal = Diagnostic::error(format!(
                    "one network is needed here, not {}",
                    networks.len()
                ));
                let example = networks.first().map_or("ring:5", Self::title);
                refusal
                    .help(format!("name one of them, such as `{example}`"))
                    .into()
            })
    }

    /// Whether the network that `-g` names depends on `--seed`.
    pub(crate) fn uses_seed(text: &str) -> bool {
        Spec::parse(text).is_ok_and(|spec| spec.uses_seed())
    }

    /// Whether its title is a path, or `-`.
    pub(crate) fn is_from_file(&self) -> bool {
        matches!(Spec::parse(&self.title), Ok(Spec::File))
    }

    /// Whether its title gives its local orders.
    pub(crate) fn is_spelled(&self) -> bool {
        self.title.starts_with("adj:") && self.details.names.keys.is_empty()
    }
}

impl Loader<'_> {
    pub fn load(&mut self, texts: &[impl AsRef<str>]) -> Result<Vec<Network>> {
        let (mut networks, mut size) = (Vec::new(), 0);
        for text in texts {
            for network in self.build(text.as_ref())? {
                size += u64::from(network.size()) + network.edges() as u64;
                within_sweep(networks.len() + 1, size)?;
                networks.push(self.prepare(network)?);
            }
        }
        Ok(networks)
    }

    fn build(&mut self, text: &str) -> Result<Vec<Network>> {
        Ok(match Spec::parse(text)? {
            Spec::Members(members, seed) => {
                let built = members
                    .iter()
                    .map(|member| member.build(seed.unwrap_or(self.seed)));
                let (networks, added): (Vec<_>, Vec<_>) = built.unzip();
                if let added @ 1.. = added.iter().sum::<usize>() {
                    self.notes.push(format!(
                        "{text}: added {} to join components",
                        counted(added, "edge")
                    ));
                }
                networks
            }
            Spec::Census(census, sizes) => {
                let listed = |adjacency| Network {
                    census: Some(census),
                    ..Network::spelled(adjacency)
                };
                sizes
                    .into_iter()
                    .flat_map(|n| census.list(n))
                    .map(listed)
                    .collect()
            }
            Spec::Spelled(adjacency) => vec![Network::spelled(adjacency)],
            Spec::File if text != "-" && matches!(Path::new(text).try_exists(), Ok(false)) => {
                return Err(spec::unknown(text).into());
            }
            Spec::File => {
                let networks = read::file(text, self.format, &mut self.notes)?;
                networks
                    .into_iter()
                    .map(|network| network.scaled(self.scales, &mut self.notes))
                    .collect::<Result<_>>()?
            }
        })
    }

    fn prepare(&mut self, mut network: Network) -> Result<Network> {
        let root = match self.root {
            Some(text) => Some(self.named_root(&network, text)?),
            None => marked_root(&network)?,
        };
        network = network.with_root(root.unwrap_or(0));
        if !network.is_connected() {
            network = match self.disconnected {
                Disconnected::Refuse => return Err(network.refuse_components().into()),
                Disconnected::KeepLargest => self.keep_largest(network, root)?,
                Disconnected::KeepWhole => network,
            };
        }
        if let Some(seed) = self.shuffle {
            network.adjacency = network
                .adjacency
                .shuffled(&mut Rng::new(seed, stream::ORDERS));
            if network.is_spelled() {
                network.title = network.adjacency();
            }
        }
        Ok(network)
    }

    fn named_root(&mut self, network: &Network, text: &str) -> Result<u32> {
        let (title, names) = (network.title(), &network.details.names);
        if let Some(root) = network
            .find(text)
            .or_else(|| network.find_by_other_name(text))
        {
            let others = names
                .labelled(text)
                .chain(network.processors().filter(|&p| names.key(p) == text));
            if others.into_iter().any(|p| p != root) && !names.keys.is_empty() {
                let key = names.key(root);
                self.notes.push(format!(
                    "{title}: `{text}` is an id and a label; the root is the node with id {key}"
                ));
            }
            return Ok(root);
        }
        let namesakes: Vec<u32> = names.labelled(text).collect();
        if !namesakes.is_empty() {
            let message = format!(
                "{} nodes of `{title}` have the label `{text}`",
                namesakes.len()
            );
            return Err(Diagnostic::error(message)
                .help(format!("give an id: {}", network.some_names(&namesakes)))
                .into());
        }
        let refusal = Diagnostic::error(format!("`{title}` has no node `{text}` to be the root"));
        let known = names.labels.iter().chain(&names.keys).map(|name| &**name);
        let all: Vec<u32> = network.processors().collect();
        Err(refusal
            .note(format!("its nodes are {}", network.some_names(&all)))
            .suggest(text, known)
            .into())
    }

    fn keep_largest(&mut self, whole: Network, root: Option<u32>) -> Result<Network> {
        let components = whole.components();
        let (title, kept) = (whole.title(), &components[0]);
        let dropped = counted(whole.size() as usize - kept.len(), "node");
        self.notes.push(format!(
            "{title}: kept the largest of {} components, and dropped {dropped}",
            components.len()
        ));
        if let Some(root) = root.filter(|root| kept.binary_search(root).is_err()) {
            let message = format!(
                "the root `{}` is not in the largest component of `{title}`",
                whole.name(root)
            );
            let help = format!("give `--root` one of {}", whole.some_names(kept));
            return Err(Diagnostic::error(message).help(help).into());
        }
        Ok(whole.restricted_to(kept))
    }
}

/// The node with a true `root` attribute, else the graph's `root`, else the only node whose SASA `algo` names a root.
fn marked_root(network: &Network) -> Result<Option<u32>> {
    let refuse = |message| {
        Err(Diagnostic::error(message)
            .help("mark one node with `root=true`, or use `--root`")
            .into())
    };
    let (title, attributes) = (network.title(), &network.details.attributes.nodes);
    let mut marked = Vec::new();
    for (p, name, value) in attributes
        .values()
        .filter(|(_, name, _)| super::marks_root(name))
    {
        match value.trim().to_lowercase().as_str() {
            "true" | "yes" | "1" | "1.0" => marked.push(p),
            "false" | "no" | "0" | "0.0" | "" | "nan" => {}
            _ => {
                return refuse(format!(
                    "`{name}` of `{}` in `{title}` is `{value}`, not true or false",
                    network.name(p)
                ));
            }
        }
    }
    marked.dedup();
    if marked.len() > 1 {
        return refuse(format!(
            "`{title}` has several roots: {}",
            network.some_names(&marked)
        ));
    }
    let names_root = |algo: &str| {
        let file = algo
            .rsplit('/')
            .next()
            .unwrap_or(algo)
            .to_lowercase()
            .replace(['_', '-'], "");
        file.contains("root")
            && !["nonroot", "notroot", "noroot"]
                .iter()
                .any(|other| file.contains(other))
    };
    let by_algo: Vec<u32> = network
        .processors()
        .filter(|&p| attributes.get("algo", p).is_some_and(names_root))
        .collect();
    let named = network
        .graph_attribute("root")
        .and_then(|name| network.find(name));
    Ok(marked
        .first()
        .copied()
        .or(named)
        .or(by_algo.first().copied().filter(|_| by_algo.len() == 1)))
}
