//! From what the user typed to networks with their roots and local orders.

use std::path::Path;

use super::graph::Network;
use super::read::{self, Format};
use super::root::{marked_root, named_root};
use super::scale::Scale;
use super::size_limits::within_sweep;
use super::spec::{self, Spec};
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
    pub(crate) fn only(mut networks: Vec<Self>) -> Result<Self> {
        if networks.len() == 1 {
            return Ok(networks.remove(0));
        }
        let example = networks.first().map_or("ring:5", Self::title);
        let refusal = Diagnostic::error(format!(
            "one network is needed here, not {}",
            networks.len()
        ))
        .help(format!("name one of them, such as `{example}`"));
        Err(refusal.into())
    }

    /// Whether the network that `-g` names depends on `--seed`.
    pub(crate) fn uses_seed(text: &str) -> bool {
        Spec::parse(text).is_ok_and(|spec| spec.uses_seed())
    }

    /// Whether the network's title is a path, or `-`.
    pub(crate) fn is_from_file(&self) -> bool {
        matches!(Spec::parse(&self.title), Ok(Spec::File))
    }

    /// Whether the network's title gives its local orders.
    pub(crate) fn is_spelled(&self) -> bool {
        self.title.starts_with("adj:") && self.details.names.keys.is_empty()
    }
}

impl Loader<'_> {
    /// The networks that these arguments of `-g` name, in order.
    pub fn load(&mut self, texts: &[impl AsRef<str>]) -> Result<Vec<Network>> {
        let mut networks = Vec::new();
        let mut size = 0;
        for text in texts {
            for network in self.build(text.as_ref())? {
                size += u64::from(network.size()) + network.edges() as u64;
                within_sweep(networks.len() + 1, size)?;
                networks.push(self.prepare(network)?);
            }
        }
        Ok(networks)
    }

    /// The networks of one argument, as their family or their file gives them.
    fn build(&mut self, text: &str) -> Result<Vec<Network>> {
        Ok(match Spec::parse(text)? {
            Spec::Members(members, seed) => {
                let built = members
                    .iter()
                    .map(|member| member.build(seed.unwrap_or(self.seed)));
                let (networks, added): (Vec<_>, Vec<_>) = built.unzip();
                let added: usize = added.iter().sum();
                if added > 0 {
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

    /// Gives a network its root, deals with any other components, and shuffles its local orders if
    /// asked.
    fn prepare(&mut self, mut network: Network) -> Result<Network> {
        let root = match self.root {
            Some(text) => Some(named_root(&network, text, &mut self.notes)?),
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

    /// The largest component, which must hold the `root` if the user or the file named one.
    fn keep_largest(&mut self, whole: Network, root: Option<u32>) -> Result<Network> {
        let components = whole.components();
        let title = whole.title();
        let kept = &components[0];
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
