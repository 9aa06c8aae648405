//! `attractor graph`: what was read, or the network written out again.

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::networks;
use super::status::Status;
use super::terminal::{self, Output};
use crate::base::diagnostic::Result;
use crate::base::text::{grouped, printable};
use crate::base::{limits, rng};
use crate::network::{Disconnected, Network};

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
        GraphFormat::Json | GraphFormat::Text => {
            for (i, network) in networks.iter().enumerate() {
                if !out.is_open() {
                    break;
                }
                let diameter = network
                    .is_connected()
                    .then(|| network.diameter_bounds(work).into_inner());
                if args.format == GraphFormat::Json {
                    out.line(to_json(network, diameter));
                } else {
                    out.print(if i == 0 { "" } else { "\n" });
                    describe(network, diameter, out);
                    list_orders(network, if args.all { usize::MAX } else { LISTED }, out);
                }
            }
        }
    }
    Ok(Status::Done)
}

fn to_json(network: &Network, diameter: Option<(u32, u32)>) -> Value {
    let mut object = json!({
        "network": network.title(),
        "nodes": network.size(),
        "edges": network.edges(),
        "connected": network.is_connected(),
        "max_degree": network.max_degree(),
        "diameter": diameter.filter(|(low, high)| low == high).map(|(low, _)| low),
        "root": network.name(network.root()),
    });
    match diameter {
        None => object["components"] = network.components().len().into(),
        Some((low, high)) if low < high => object["diameter_between"] = json!([low, high]),
        Some(_) => {}
    }
    object
}

fn describe(network: &Network, diameter: Option<(u32, u32)>, out: &mut Output) {
    out.line(printable(network.title()));
    let mut row =
        |name: &str, value: &str| out.line(format_args!("  {name:<18}{}", printable(value)));
    row("nodes", &grouped(network.size()));
    row("edges", &grouped(network.edges()));
    let least = network
        .processors()
        .map(|p| network.neighbours(p).len())
        .min()
        .unwrap_or(0);
    row("degree", &between(least, network.max_degree()));
    row("root", &network.name(network.root()));
    if let Some((low, high)) = diameter {
        row("height", &grouped(network.height()));
        let remark = if low < high {
            " (`--exact` searches longer)"
        } else {
            ""
        };
        row("diameter", &(between(low as usize, high as usize) + remark));
    } else {
        let components = network.components();
        row(
            "connected",
            &format!("no: {} components", grouped(components.len())),
        );
        network
            .component_lines(&components)
            .iter()
            .for_each(|line| row("", line));
    }
    let shapes = [
        ("ring", network.is_ring()),
        ("line", network.is_line()),
        ("tree", network.is_tree()),
    ];
    let lists: [(&str, Vec<&str>); 4] = [
        (
            "shape",
            shapes
                .iter()
                .filter(|shape| shape.1)
                .map(|shape| shape.0)
                .collect(),
        ),
        ("node attributes", network.node_attribute_names().collect()),
        ("edge attributes", network.link_attribute_names().collect()),
        (
            "graph attributes",
            network.graph_attribute_names().collect(),
        ),
    ];
    lists
        .iter()
        .filter(|(_, items)| !items.is_empty())
        .for_each(|(name, items)| row(name, &items.join(", ")));
}

fn between(low: usize, high: usize) -> String {
    if low == high {
        grouped(low)
    } else {
        format!("{} to {}", grouped(low), grouped(high))
    }
}

fn list_orders(network: &Network, most: usize, out: &mut Output) {
    let name = |p| printable(&network.name(p)).into_owned();
    let more = |count: usize| {
        (count > most).then(|| format!("… {} more (`--all` lists them)", grouped(count - most)))
    };
    let width = network
        .processors()
        .take(most)
        .map(|p| name(p).width())
        .max()
        .unwrap_or(0)
        .min(40);
    out.line("  local orders");
    for p in network.processors().take(most) {
        let order = network.neighbours(p);
        let names: Vec<String> = order
            .iter()
            .take(most)
            .map(|&q| name(q))
            .chain(more(order.len()))
            .collect();
        let padding = " ".repeat(width.saturating_sub(name(p).width()));
        out.line(format!("    {}{padding}  {}", name(p), names.join(", ")).trim_end());
    }
    more(network.size() as usize).inspect(|more| out.line(format_args!("    {more}")));
}
