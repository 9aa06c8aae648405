//! The flags that choose networks, which several commands share.

use std::fmt;

use super::terminal;
use crate::base::diagnostic::Result;
use crate::base::text::flag;
use crate::network::{Disconnected, Format, Loader, Network, Scale};
use crate::study::LocalOrders;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Networks")]
#[group(id = "networks")]
pub struct NetworkArgs {
    /// A graph file (`-` is standard input), or a family: ring:5, grid:3x4, ring:3..8, all:4, …
    #[arg(short, long = "graph", value_name = "NET", required = true)]
    pub graphs: Vec<String>,

    #[command(flatten)]
    pub options: NetworkOptions,
}

/// How a network is read, whichever it is.
#[derive(clap::Args, Clone, Debug, Default)]
#[group(id = "network-options")]
pub struct NetworkOptions {
    /// The format of a graph file, in place of what its extension says
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    graph_format: Option<Format>,

    /// Multiply an attribute of a graph file and round it, as `weight=100` makes 250 of 2.5
    #[arg(long, value_name = "NAME=FACTOR")]
    scale: Vec<Scale>,

    /// The root, by id or label [default: the node with a true `root` attribute, else the first]
    #[arg(long, value_name = "NODE", allow_negative_numbers = true)]
    root: Option<String>,

    /// The local orders: `given`, `shuffle` to draw them from the seed, or `shuffle@SEED`
    #[arg(long, value_parser = OrderFlag::parse)]
    order: Option<OrderFlag>,

    /// Keep only the largest component of a graph that is not connected
    #[arg(long)]
    largest_component: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum OrderFlag {
    #[default]
    Given,
    Shuffled(Option<u64>),
}

impl OrderFlag {
    fn parse(text: &str) -> Result<Self, &'static str> {
        match (text, text.strip_prefix("shuffle@").map(str::parse)) {
            ("given", _) => Ok(Self::Given),
            ("shuffle", _) => Ok(Self::Shuffled(None)),
            (_, Some(Ok(seed))) => Ok(Self::Shuffled(Some(seed))),
            _ => Err("expected `given`, `shuffle` or `shuffle@SEED`"),
        }
    }

    fn seed(self, default: u64) -> Option<u64> {
        match self {
            Self::Given => None,
            Self::Shuffled(own) => Some(own.unwrap_or(default)),
        }
    }
}

impl fmt::Display for OrderFlag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Given => f.write_str("given"),
            Self::Shuffled(None) => f.write_str("shuffle"),
            Self::Shuffled(Some(seed)) => write!(f, "shuffle@{seed}"),
        }
    }
}

impl NetworkArgs {
    /// Every network that was named, at least one. Notes on them go to standard error.
    pub fn many(&self, seed: u64) -> Result<Vec<Network>> {
        self.load(seed, Disconnected::Refuse)
    }

    /// For a command that takes a single network.
    pub fn one(&self, seed: u64) -> Result<Network> {
        Network::only(self.many(seed)?)
    }

    /// `disconnected` applies unless `--largest-component` was given.
    pub fn load(&self, seed: u64, disconnected: Disconnected) -> Result<Vec<Network>> {
        let options = &self.options;
        let mut loader = Loader {
            format: options.graph_format,
            root: options.root.as_deref(),
            scales: &options.scale,
            disconnected: if options.largest_component {
                Disconnected::KeepLargest
            } else {
                disconnected
            },
            seed,
            shuffle: options.order.unwrap_or_default().seed(seed),
            notes: Vec::new(),
        };
        let networks = loader.load(&self.graphs);
        const SHOWN: usize = 20;
        for note in loader.notes.iter().take(SHOWN) {
            terminal::note(note);
        }
        if loader.notes.len() > SHOWN {
            terminal::note(format!(
                "{} more notes on networks are not shown",
                loader.notes.len() - SHOWN
            ));
        }
        networks
    }

    /// What `--order` holds fixed, if it was given.
    pub fn local_orders(&self) -> Option<LocalOrders> {
        self.options.order.map(|order| match order {
            OrderFlag::Given => LocalOrders::Given,
            OrderFlag::Shuffled(_) => LocalOrders::Shuffled,
        })
    }

    /// Whether another seed would give other networks.
    pub fn uses_seed(&self) -> bool {
        self.options.order == Some(OrderFlag::Shuffled(None))
            || self.graphs.iter().any(|text| Network::uses_seed(text))
    }

    /// The flags, quoted for a shell, that give this one of the networks again under any `--seed`.
    /// `seed` is the one that it was loaded with.
    pub fn flags(&self, network: &Network, seed: u64) -> String {
        let options = &self.options;
        let mut flags = vec![flag("-g", network.title())];
        if network.is_from_file() {
            if let Some(format) = options.graph_format {
                flags.push(flag("--graph-format", format.word()));
            }
            for scale in &options.scale {
                flags.push(flag("--scale", &scale.to_string()));
            }
        }
        if let Some(root) = &options.root {
            flags.push(flag("--root", root));
        }
        // The title of a spelled network has its local orders already.
        if !network.is_spelled()
            && let Some(seed) = options.order.unwrap_or_default().seed(seed)
        {
            flags.push(format!("--order {}", OrderFlag::Shuffled(Some(seed))));
        }
        if options.largest_component {
            flags.push("--largest-component".to_owned());
        }
        flags.join(" ")
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct NetworkCommand {
        #[command(flatten)]
        networks: NetworkArgs,
    }

    fn args(flags: &str) -> NetworkArgs {
        NetworkCommand::parse_from(shlex::split(&format!("attractor {flags}")).unwrap()).networks
    }

    #[test]
    fn the_flags_of_a_network_give_it_again_under_another_seed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("it's $a file.dot");
        std::fs::write(&path, "a -1 0.5\n-1 c\nc a\nc d\n").unwrap();
        let file = flag("-g", path.to_str().unwrap())
            + " --graph-format edges --root -1 --scale weight=10";
        for flags in [
            "-g gnp:8..9,0.5 -g all:4 --root 2",
            "-g adj:1,2,3/0/0/0/ --largest-component",
            &file,
        ] {
            let chosen = args(&format!("{flags} --order shuffle"));
            assert!(chosen.uses_seed());
            for network in chosen.many(7).unwrap() {
                let again = args(&chosen.flags(&network, 7));
                assert!(!again.uses_seed());
                assert_eq!(again.one(8).unwrap().to_json(), network.to_json());
            }
        }
    }
}
