//! The families of networks, each with its parameters and its edges.

use super::adjacency::Adjacency;
use super::attributes::Attributes;
use super::graph::Network;
use super::random::{self, ConnectedEdges};
use super::size_limits::within_limits;
use crate::base::diagnostic::Diagnostic;
use crate::base::rng::{Rng, stream};

/// How each family is written, for messages.
pub const USAGES: [&str; 17] = [
    "ring:N",
    "path:N",
    "star:N",
    "complete:N",
    "grid:RxC",
    "torus:RxC",
    "hypercube:D",
    "binary-tree:N",
    "petersen",
    "random-tree:N",
    "gnp:N,P",
    "barabasi:N,M",
    "disk:N,RADIUS",
    "all:N",
    "trees:N",
    "all-orders:N",
    "adj:1,2/0,2/0,1",
];

/// One member of a family, not yet built.
#[derive(Clone, Copy, Debug)]
pub enum Member {
    Ring(u32),
    Path(u32),
    Star(u32),
    Complete(u32),
    Grid(u32, u32),
    Torus(u32, u32),
    Hypercube(u32),
    BinaryTree(u32),
    Petersen,
    RandomTree(u32),
    Gnp(u32, f64),
    Barabasi(u32, u32),
    Disk(u32, f64),
}

impl Member {
    pub fn is_random(self) -> bool {
        matches!(
            self,
            Self::RandomTree(_) | Self::Gnp(..) | Self::Barabasi(..) | Self::Disk(..)
        )
    }

    /// The argument of `-g` that names just this member.
    fn title(self, seed: u64) -> String {
        match self {
            Self::Ring(n) => format!("ring:{n}"),
            Self::Path(n) => format!("path:{n}"),
            Self::Star(n) => format!("star:{n}"),
            Self::Complete(n) => format!("complete:{n}"),
            Self::Grid(rows, columns) => format!("grid:{rows}x{columns}"),
            Self::Torus(rows, columns) => format!("torus:{rows}x{columns}"),
            Self::Hypercube(dimension) => format!("hypercube:{dimension}"),
            Self::BinaryTree(n) => format!("binary-tree:{n}"),
            Self::Petersen => "petersen".into(),
            Self::RandomTree(n) => format!("random-tree:{n}@{seed}"),
            Self::Gnp(n, p) => format!("gnp:{n},{p}@{seed}"),
            Self::Barabasi(n, m) => format!("barabasi:{n},{m}@{seed}"),
            Self::Disk(n, radius) => format!("disk:{n},{radius}@{seed}"),
        }
    }

    /// About how many processors and edges it has. The first is exact within the limits, and the
    /// second is the expected number for a random member.
    fn extent(self) -> (u64, u64) {
        let pairs = |n: u32| u64::from(n) * u64::from(n.saturating_sub(1)) / 2;
        match self {
            Self::Ring(n) => (n.into(), n.into()),
            Self::Path(n) | Self::Star(n) | Self::BinaryTree(n) | Self::RandomTree(n) => {
                (n.into(), n.into())
            }
            Self::Complete(n) => (n.into(), pairs(n)),
            Self::Grid(rows, columns) | Self::Torus(rows, columns) => {
                let n = u64::from(rows) * u64::from(columns);
                (n, n.saturating_mul(2))
            }
            Self::Hypercube(dimension) => {
                let n = 1 << dimension.min(40);
                (n, n / 2 * u64::from(dimension.min(40)))
            }
            Self::Petersen => (10, 15),
            Self::Gnp(n, p) => (n.into(), (pairs(n) as f64 * p) as u64),
            Self::Barabasi(n, m) => (n.into(), u64::from(n.saturating_sub(m)) * u64::from(m)),
            Self::Disk(n, radius) => (
                n.into(),
                (pairs(n) as f64 * random::chance_within(radius)) as u64,
            ),
        }
    }

    /// Refuses parameters that give no network, or too large a one. Returns its processors plus its edges.
    pub fn check(self) -> Result<u64, Diagnostic> {
        let (processors, edges) = self.extent();
        let refuse = |message: &str| Err(Diagnostic::error(message));
        match self {
            Self::Ring(0..3) => Err(Diagnostic::error("a ring needs at least 3 processors")
                .help("two processors and their link are `path:2`")),
            _ if processors == 0 => refuse("a network needs at least one processor"),
            Self::Gnp(_, p) if !(0.0..=1.0).contains(&p) => {
                refuse("the probability P must be between 0 and 1")
            }
            Self::Barabasi(n, m) if !(1..n).contains(&m) => {
                refuse("M must be at least 1 and less than N")
            }
            Self::Disk(_, radius) if !(0.0..f64::INFINITY).contains(&radius) => {
                refuse("the radius must be a distance in the unit square, such as 0.2")
            }
            _ => within_limits(processors, edges).map(|()| processors + edges),
        }
    }

    /// Builds a member that has been checked, and counts the edges that were added to connect it.
    pub fn build(self, seed: u64) -> (Network, usize) {
        let (processors, _) = self.extent();
        let n = processors as u32;
        let rng = &mut Rng::new(seed, stream::NETWORK);
        let mut points = Vec::new();
        let mut added = 0;
        let mut connected = |ConnectedEdges { drawn, joins }| {
            added = joins.len();
            Adjacency::ascending(n, drawn.iter().chain(&joins).copied())
        };
        let adjacency = match self {
            Self::Ring(_) => Adjacency::ascending(n, (0..n).map(|p| (p, (p + 1) % n))),
            Self::Path(_) => Adjacency::ascending(n, (1..n).map(|p| (p - 1, p))),
            Self::Star(_) => Adjacency::ascending(n, (1..n).map(|p| (0, p))),
            Self::Complete(_) => {
                Adjacency::from_lists((0..n).map(|p| (0..n).filter(move |&q| q != p)))
            }
            Self::Grid(rows, columns) => lattice(rows, columns, false),
            Self::Torus(rows, columns) => lattice(rows, columns, true),
            Self::Hypercube(dimension) => {
                Adjacency::from_lists((0..n).map(|p| (0..dimension).map(move |bit| p ^ (1 << bit))))
                    .reordered(|_, order| order.sort_unstable())
            }
            Self::BinaryTree(_) => Adjacency::ascending(n, (1..n).map(|p| ((p - 1) / 2, p))),
            Self::Petersen => {
                let edges =
                    (0..5).flat_map(|p| [(p, (p + 1) % 5), (p, p + 5), (p + 5, (p + 2) % 5 + 5)]);
                Adjacency::ascending(n, edges)
            }
            Self::RandomTree(_) => Adjacency::ascending(n, random::tree(n, rng).iter().copied()),
            Self::Gnp(_, p) => connected(random::gnp(n, p, rng)),
            Self::Barabasi(_, m) => {
                Adjacency::ascending(n, random::barabasi(n, m, rng).iter().copied())
            }
            Self::Disk(_, radius) => {
                points = (0..n).map(|_| (rng.unit(), rng.unit())).collect();
                connected(random::disk(&points, radius))
            }
        };
        let mut network = Network::new(self.title(seed), adjacency);
        network.turns_upwards = matches!(self, Self::Ring(_));
        network.is_symmetric = matches!(self, Self::Torus(..) | Self::Hypercube(_));
        if !points.is_empty() {
            network = network.with_details(Vec::new(), positions(&points));
        }
        (network, added)
    }
}

/// A grid, or a torus if it `wraps`. Processors are numbered row by row.
fn lattice(rows: u32, columns: u32, wraps: bool) -> Adjacency {
    let edges = (0..rows * columns).flat_map(move |p| {
        let row = p / columns;
        let column = p % columns;
        let across =
            (wraps || column + 1 < columns).then_some(row * columns + (column + 1) % columns);
        let down = (wraps || row + 1 < rows).then_some((row + 1) % rows * columns + column);
        [across, down]
            .into_iter()
            .flatten()
            .filter(move |&q| q != p)
            .map(move |q| (p, q))
    });
    Adjacency::ascending(rows * columns, edges)
}

/// The node attribute `pos` for these points, so that pictures draw the nodes where they lie.
fn positions(points: &[(f64, f64)]) -> Attributes {
    let mut attributes = Attributes::default();
    for (p, (x, y)) in (0..).zip(points) {
        attributes
            .nodes
            .push("pos", p, format!("{x:.6},{y:.6}").into());
    }
    attributes
}
