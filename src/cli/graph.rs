//! `attractor graph`: what was read, or the network written out again.

use super::networks;
use super::status::Status;
use super::terminal::{self, Output};
use crate::base::diagnostic::Result;
use crate::base::{limits, rng};
use crate::network::{Disconnected, Network};
use crate::report::network::NetworkReport;

/// Links followed in search of a diameter without `--exact`: under a second's worth.
const QUICK_DIAMETER_WORK: u64 = 100_000_000;

/// Processors whose local orders are listed without `--all`, and neighbours listed for each.
const LISTED: usize = 50;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attractor graph backbone.gml --root Denver
  attractor graph gnp:30,0.2 --seed 7 --format dot > mine.dot")]
pub struct GraphArgs {
    /// A graph file (`-` is standard input), or a family: ring:5, grid:3x4, ring:3..8, all:4, …
    #[arg(value_name = "NET", required_unless_present = "flagged")]
    graphs: Vec<String>,

    /// As other commands name a network
    #[arg(short = 'g', long = "graph", value_name = "NET", hide = true)]
    flagged: Vec<String>,

    #[command(flatten)]
    options: networks::NetworkOptions,

    /// The seed of a random family and of `--order shuffle` [default: a fresh one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Describe the network, or write it as a graph file
    #[arg(long, value_enum, default_value_t = GraphFormat::Text)]
    format: GraphFormat,

    /// List every local order, however large the network
    #[arg(long)]
    all: bool,

    /// Search for up to a minute where a diameter is slow to find
    #[arg(long)]
    exact: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum GraphFormat {
    Text,
    Json,
    Dot,
    Graphml,
    Edges,
}

/// Describes the named networks, or writes one in a format for graphs.
pub fn run(args: GraphArgs, out: &mut Output) -> Result<Status> {
    let chosen = networks::NetworkArgs {
        graphs: [args.graphs, args.flagged].concat(),
        options: args.options,
    };
    let seed = args.seed.unwrap_or_else(rng::fresh_seed);
    let networks = chosen.load(seed, Disconnected::KeepWhole)?;
    if args.seed.is_none() && chosen.uses_seed() {
        terminal::note(format!("the seed is {seed}"));
    }
    let work = if args.exact {
        limits::DIAMETER_WORK
    } else {
        QUICK_DIAMETER_WORK
    };
    match args.format {
        GraphFormat::Dot => out.print(Network::only(networks)?.to_dot()),
        GraphFormat::Graphml => out.print(Network::only(networks)?.to_graphml()),
        GraphFormat::Edges => {
            let network = Network::only(networks)?;
            if !network.fits_edge_list() {
                terminal::note("an edge list keeps no attribute but a numeric `weight`");
            }
            out.print(network.to_edge_list());
        }
        GraphFormat::Json => {
            for network in &networks {
                if out.is_open() {
                    out.line(NetworkReport::new(network, work).json());
                }
            }
        }
        GraphFormat::Text => describe(
            &networks,
            work,
            if args.all { usize::MAX } else { LISTED },
            out,
        ),
    }
    Ok(Status::Done)
}

/// Describes each network with `listed` local orders, for as long as anybody reads.
fn describe(networks: &[Network], diameter_work: u64, listed: usize, out: &mut Output) {
    for (index, network) in networks.iter().enumerate() {
        if !out.is_open() {
            break;
        }
        if index > 0 {
            out.line("");
        }
        let report = NetworkReport::new(network, diameter_work);
        out.print(report.description());
        report.local_orders(listed, |line| out.line(line));
    }
}
