//! The flags that bind a protocol to constants, networks and identifiers, which several commands share.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::networks::{self, flag, quoted};
use super::terminal;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::limits;
use crate::machine::{Machine, Unsuited};
use crate::memory;
use crate::network::Network;
use crate::rng::fresh_seed;
use crate::text::{grouped, listed};
use crate::trace::Header;
use crate::typing::{Base, Protocol};

#[derive(clap::Args, Clone, Debug)]
#[group(id = "setup")]
pub struct Args {
    /// A protocol file, or the name of a shipped protocol
    pub protocol: PathBuf,

    #[command(flatten)]
    pub options: Options,
}

/// The same without the protocol, for a command that takes several.
#[derive(clap::Args, Clone, Debug)]
#[group(id = "setup-options")]
pub struct Options {
    /// Give a constant another value; commands that sweep also take `K=2..9` and `K=2,4,8`
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_setting)]
    pub set: Vec<(String, String)>,

    /// The identifiers: `given`, `shuffle`, `shuffle@SEED`, a list such as `2,0,1`, or `all` their orders
    #[arg(long, value_parser = Ids::parse, default_value = "given", hide_default_value = true, allow_hyphen_values = true)]
    ids: Ids,

    /// The seed of every random choice [default: drawn, and printed]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,

    /// How many threads to use; no result depends on it [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    #[command(flatten)]
    pub networks: networks::Args,

    #[arg(skip)]
    drawn: OnceLock<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Ids {
    Given,
    Shuffled(Option<u64>),
    Listed(Vec<i64>),
    All,
}

/// The names of constants, each with the text of its value.
pub type Settings = Vec<(String, String)>;

/// A protocol with its constants, on one network that it suits.
#[derive(Clone)]
pub struct Instance {
    /// The protocol, as the command line named it.
    pub file: String,
    pub protocol: Arc<Protocol>,
    pub network: Arc<Network>,
    /// The values that `--set` or the graph file gave.
    pub set: Settings,
    /// The identifiers, if `--ids` changed them.
    pub ids: Option<Vec<i64>>,
    /// What gives this instance alone on a command line, under any seed: `tc -g ring:5 --set K=3`.
    pub flags: String,
}

/// Every combination, by network, then constants, then identifiers. There is at least one.
pub struct Sweep {
    pub instances: Vec<Instance>,
    /// How many the protocol's `Assume` excludes.
    pub skipped: usize,
}

impl Instance {
    /// Machines are made when they are needed, since a sweep may be long.
    pub fn bind(&self) -> Result<Machine> {
        Machine::new(self.protocol.clone(), self.network.clone())
    }

    /// The header of a trace of it.
    pub fn header(&self, daemon: impl fmt::Display, seed: Option<u64>) -> Header {
        Header {
            file: self.file.clone(),
            set: self.set.clone(),
            daemon: daemon.to_string(),
            seed,
            ..Header::default()
        }
    }
}

/// Reads a protocol, and prints its warnings.
pub fn load(path: &Path) -> Result<Protocol> {
    let protocol = Protocol::load(path)?;
    let own = path.with_extension("gc");
    if !path.is_file() && own.is_file() {
        terminal::note(format!(
            "`{}` is the shipped protocol, and not the file `{}`",
            path.display(),
            own.display()
        ));
    }
    if !protocol.warnings.is_empty() {
        terminal::report(&Error::new(&protocol.sources, protocol.warnings.clone()));
    }
    Ok(protocol)
}

impl Args {
    /// For a command that takes a single instance.
    pub fn one(&self) -> Result<(Instance, Machine)> {
        let (protocol, options) = (load(&self.protocol)?, &self.options);
        let network = Arc::new(options.networks.one(options.seed())?);
        let mut instances = options.combine(&self.protocol, &protocol, &[network])?;
        if instances.len() > 1 {
            let error = Diagnostic::error(format!(
                "`--set` and `--ids` give {} combinations, and this command takes one",
                grouped(instances.len())
            ));
            return Err(error.help("give single values; `check` and `stats` take ranges").into());
        }
        let machine = instances[0].bind()?;
        machine.gaps_in_inputs().for_each(terminal::note);
        Ok((instances.remove(0), machine))
    }

    pub fn sweep(&self) -> Result<Sweep> {
        let protocol = load(&self.protocol)?;
        self.options.sweep(&self.protocol, &protocol, &self.options.networks()?)
    }
}

impl Options {
    /// `--seed`, or one that is drawn once.
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| *self.drawn.get_or_init(fresh_seed))
    }

    /// Whether another seed would give other instances.
    pub fn uses_seed(&self) -> bool {
        self.networks.uses_seed() || self.ids == Ids::Shuffled(None)
    }

    pub fn sweeps_ids(&self) -> bool {
        self.ids == Ids::All
    }

    pub fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        self.threads.map_or_else(cores, usize::from).min(memory::most_threads())
    }

    /// As many threads as `--threads` asks for.
    pub fn pool(&self) -> Result<rayon::ThreadPool> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads())
            .stack_size(memory::THREAD_STACK)
            .build();
        pool.map_err(|cause| {
            Diagnostic::error(format!("cannot start the threads: {cause}")).help("lower `--threads`").into()
        })
    }

    /// Reads the networks. Standard input can be read only once.
    pub fn networks(&self) -> Result<Vec<Arc<Network>>> {
        Ok(self.networks.many(self.seed())?.into_iter().map(Arc::new).collect())
    }

    /// The instances that the protocol's `Assume` allows. It is an error if there are none.
    pub fn sweep(&self, path: &Path, protocol: &Protocol, networks: &[Arc<Network>]) -> Result<Sweep> {
        let (mut sweep, mut first) = (Sweep { instances: Vec::new(), skipped: 0 }, None);
        let mut told = std::collections::HashSet::new();
        for instance in self.combine(path, protocol, networks)? {
            let bound = Machine::if_suited(instance.protocol.clone(), instance.network.clone());
            let place = |error: Error| match instance.set.is_empty() {
                true => error,
                false => error.prefixed(&format!("with `{}`", instance.flags)),
            };
            match bound.map_err(place)? {
                Ok(machine) => {
                    machine
                        .gaps_in_inputs()
                        .filter(|&gap| told.insert(gap.to_owned()))
                        .for_each(terminal::note);
                    sweep.instances.push(instance);
                }
                Err(Unsuited(error)) => {
                    sweep.skipped += 1;
                    first.get_or_insert(error);
                }
            }
        }
        first.filter(|_| sweep.instances.is_empty()).map_or(Ok(sweep), Err)
    }

    fn combine(&self, path: &Path, protocol: &Protocol, networks: &[Arc<Network>]) -> Result<Vec<Instance>> {
        let file = path.to_string_lossy().into_owned();
        let variants = self.settings(protocol)?.into_iter().map(|set| Ok((with(protocol, &set)?, set)));
        let variants: Vec<(Arc<Protocol>, Settings)> = variants.collect::<Result<_>>()?;
        let uses_ids = protocol.uses_ids || variants.iter().any(|(protocol, _)| protocol.uses_ids);
        if self.ids == Ids::All && !uses_ids {
            terminal::note(format!(
                "{} does not use identifiers, so one order of them is enough",
                protocol.name()
            ));
        }
        let (mut instances, mut size) = (Vec::new(), 0);
        for network in networks {
            let own = from_graph(protocol, network, &self.set);
            let orders = self.orders(network, uses_ids)?;
            size += orders.len().saturating_sub(1) * (network.size() as usize + network.edges());
            within_sweep(instances.len() + variants.len() * orders.len(), size)?;
            let renamed = |ids: &Option<Vec<i64>>| {
                ids.clone().map_or(network.clone(), |ids| Arc::new(network.with_ids(ids)))
            };
            let renamed: Vec<_> = orders.iter().map(renamed).collect();
            for (variant, given) in &variants {
                let variant = if own.is_empty() {
                    variant.clone()
                } else {
                    Arc::new(variant.with_constants("the graph attribute", &own)?)
                };
                for (ids, network) in orders.iter().zip(&renamed) {
                    let mut flags = vec![quoted(&file), self.networks.flags(network, self.seed())];
                    flags.extend(given.iter().map(|(name, value)| flag("--set", &format!("{name}={value}"))));
                    flags.extend(ids.as_ref().map(|ids| self.ids_flag(ids)));
                    instances.push(Instance {
                        file: file.clone(),
                        protocol: variant.clone(),
                        network: network.clone(),
                        set: [&given[..], &own].concat(),
                        ids: ids.clone(),
                        flags: flags.join(" "),
                    });
                }
            }
        }
        Ok(instances)
    }

    /// Every combination of the values of `--set`, the last changing fastest.
    fn settings(&self, protocol: &Protocol) -> Result<Vec<Settings>> {
        let mut settings = vec![Settings::new()];
        for (place, (name, text)) in self.set.iter().enumerate() {
            if self.set[..place].iter().any(|(earlier, _)| earlier == name) {
                let error = Diagnostic::error(format!("`--set` gives `{name}` twice"));
                return Err(error.help(format!("to try several values, write `--set {name}=2,4,8`")).into());
            }
            let is_integer =
                protocol.fixed.iter().any(|fixed| fixed.name.text == *name && fixed.ty.base == Base::Int);
            let values = if is_integer { swept(name, text)? } else { vec![text.clone()] };
            within_sweep(settings.len().saturating_mul(values.len()), 0)?;
            let longer =
                |set: &Settings, value: &String| [&set[..], &[(name.clone(), value.clone())]].concat();
            settings =
                settings.iter().flat_map(|set| values.iter().map(|value| longer(set, value))).collect();
        }
        Ok(settings)
    }

    /// The identifiers to try. `None` stands for the network's own.
    fn orders(&self, network: &Network, uses_ids: bool) -> Result<Vec<Option<Vec<i64>>>> {
        let ids_of = |network: &Network| network.processors().map(|p| network.id(p)).collect::<Vec<_>>();
        Ok(match &self.ids {
            Ids::Shuffled(seed) => {
                vec![Some(ids_of(&network.with_shuffled_ids(seed.unwrap_or(self.seed()))))]
            }
            Ids::Listed(ids) if ids.len() == network.size() as usize => vec![Some(ids.clone())],
            Ids::Listed(ids) => {
                let (title, size) = (network.title(), grouped(network.size()));
                return Err(Diagnostic::error(format!(
                    "`--ids` lists {}, and `{title}` needs {size}",
                    ids.len()
                ))
                .into());
            }
            Ids::All if uses_ids => {
                within_sweep((1..=network.size() as usize).fold(1, usize::saturating_mul), 0)?;
                let mut ids = ids_of(network);
                ids.sort_unstable();
                std::iter::successors(Some(ids), |ids| next_order(ids)).map(Some).collect()
            }
            Ids::Given | Ids::All => vec![None],
        })
    }

    fn ids_flag(&self, ids: &[i64]) -> String {
        match self.ids {
            Ids::Shuffled(seed) => format!("--ids shuffle@{}", seed.unwrap_or(self.seed())),
            _ => flag("--ids", &ids.iter().map(i64::to_string).collect::<Vec<_>>().join(",")),
        }
    }
}

fn with(protocol: &Protocol, set: &Settings) -> Result<Arc<Protocol>> {
    Ok(Arc::new(if set.is_empty() { protocol.clone() } else { protocol.with_constants("--set", set)? }))
}

/// The constants that the attributes of a graph give, as in SASA's files, and that `--set` does not.
fn from_graph(protocol: &Protocol, network: &Network, set: &Settings) -> Settings {
    let is_constant = |name: &str| protocol.constants().any(|constant| constant == name);
    let value = |name: &str| {
        let mut others = network.graph_attribute_names().filter(|other| !is_constant(other));
        let alike = || network.graph_attribute(others.find(|other| other.eq_ignore_ascii_case(name))?);
        Some((name.to_owned(), network.graph_attribute(name).or_else(alike)?.trim().to_owned()))
    };
    let is_open = |name: &&str| set.iter().all(|(given, _)| given != name);
    let own: Settings = protocol.constants().filter(is_open).filter_map(value).collect();
    if !own.is_empty() {
        let values = listed(own.iter().map(|(name, value)| format!("{name} = {value}")), "and");
        terminal::note(format!("`{}` gives {values}", network.title()));
    }
    own
}

/// The values of `2..9`, `2,4,8` or `n-1,n`. A text with brackets or a binder is one expression.
fn swept(name: &str, text: &str) -> Result<Vec<String>> {
    let integer = |text: &str| text.trim().parse::<i64>().ok();
    if text.contains(['(', '[', '{', '⟨', '|', ':']) {
        return Ok(vec![text.to_owned()]);
    }
    let mut values = Vec::new();
    for part in text.split(',') {
        let Some((low, high)) = part.split_once("..") else {
            values.push(integer(part).map_or(part.trim().to_owned(), |value| value.to_string()));
            continue;
        };
        let Some((low, high)) = integer(low).zip(integer(high)) else {
            return Err(Diagnostic::error(format!(
                "the ends of the range in `--set {name}={text}` must be numbers"
            ))
            .help(format!("expressions can be listed, as in `--set {name}=n-1,n,n+1`"))
            .into());
        };
        if low > high {
            return Err(Diagnostic::error(format!("the range in `--set {name}={text}` is empty"))
                .help("put the lower end first")
                .into());
        }
        within_sweep(values.len().saturating_add(high.abs_diff(low) as usize).saturating_add(1), 0)?;
        values.extend((low..=high).map(|value| value.to_string()));
    }
    Ok(values)
}

pub fn within_sweep(instances: usize, size: usize) -> Result<()> {
    if instances <= limits::NETWORKS && size <= limits::SWEEP_SIZE {
        return Ok(());
    }
    let error = Diagnostic::error(format!(
        "this is past the limit of {} combinations in a sweep",
        grouped(limits::NETWORKS)
    ));
    Err(error.help("narrow `--set`, or use `--ids shuffle` in place of `--ids all`").into())
}

/// The next permutation in lexicographic order.
fn next_order(ids: &[i64]) -> Option<Vec<i64>> {
    let pivot = ids.windows(2).rposition(|pair| pair[0] < pair[1])?;
    let mut next = ids.to_vec();
    next.swap(pivot, ids.iter().rposition(|&id| id > ids[pivot])?);
    next[pivot + 1..].reverse();
    Some(next)
}

fn parse_setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, such as `K=5`")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

impl Ids {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let list = text.split(',').map(|id| id.trim().parse()).collect::<Result<Vec<i64>, _>>();
        match (text, text.strip_prefix("shuffle@").map(str::parse), list) {
            ("given", ..) => Ok(Self::Given),
            ("all", ..) => Ok(Self::All),
            ("shuffle", ..) => Ok(Self::Shuffled(None)),
            (_, Some(Ok(seed)), _) => Ok(Self::Shuffled(Some(seed))),
            (.., Ok(ids)) if ids.iter().collect::<std::collections::HashSet<_>>().len() == ids.len() => {
                Ok(Self::Listed(ids))
            }
            (.., Ok(_)) => Err("identifiers must be distinct"),
            _ => Err("expected `given`, `shuffle`, `shuffle@SEED`, `all`, or a list such as `2,0,1`"),
        }
    }
}
