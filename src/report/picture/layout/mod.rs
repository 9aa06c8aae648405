//! Where the processors stand.

mod coordinates;
mod shapes;
mod stress;

use super::geometry::Point;
use super::graph::Graph;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::keyword::keywords;
use crate::network::Network;

keywords! {
    /// How the processors of a picture are placed.
    Layout {
        /// The file's coordinates, else the shape that the network has, else stress
        Auto = "auto",
        /// Clockwise from the root
        Circle = "circle",
        /// In rows
        Grid = "grid",
        /// In levels below the root
        Tree = "tree",
        /// As the graph file says
        Coordinates = "coordinates",
        /// Distances on paper follow distances in the network
        Stress = "stress",
    }
}

impl Layout {
    /// A place for each node, such that a typical link is 1 long and no two nodes are much closer.
    pub fn place(self, network: &Network, graph: &Graph) -> Result<Vec<Point>> {
        let given = || coordinates::given(network, graph);
        let places = match self {
            Self::Auto => {
                given().or_else(|| shapes::recognized(graph)).unwrap_or_else(|| stress::place(graph))
            }
            Self::Circle => shapes::circle(graph),
            Self::Grid => shapes::grid(graph),
            Self::Tree => shapes::tree(graph),
            Self::Stress => stress::place(graph),
            Self::Coordinates => given().ok_or_else(|| {
                Diagnostic::error(format!("`{}` gives no coordinates to draw it by", network.title())).help(
                    "give most nodes `pos`, `x` and `y`, or `longitude` and `latitude`; or drop `--layout`",
                )
            })?,
        };
        Ok(separated(places))
    }
}

/// The least distance between two nodes, which leaves room for an arrow.
pub const CLOSEST: f64 = 0.85;

/// Pushes apart the nodes that are too close, and spreads the whole if they are crowded.
fn separated(mut places: Vec<Point>) -> Vec<Point> {
    for pass in 1..=200 {
        let mut is_clear = true;
        for a in 0..places.len() {
            for b in 0..a {
                let between = places[a] - places[b];
                if between.dot(between) < (0.98 * CLOSEST).powi(2) {
                    let way = if between.length() < 1e-6 {
                        Point::on_dial(a as f64 * 0.382)
                    } else {
                        between.unit()
                    };
                    let push = way * ((CLOSEST - between.length()) / 2.0);
                    (places[a], places[b], is_clear) = (places[a] + push, places[b] - push, false);
                }
            }
        }
        if is_clear {
            break;
        } else if pass % 10 == 0 {
            places.iter_mut().for_each(|at| *at = *at * 1.08);
        }
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placed(spec: &str, layout: Layout) -> (Graph, Vec<Point>) {
        let network = Network::parse(spec).unwrap();
        let graph = Graph::of(&network);
        let places = layout.place(&network, &graph).unwrap();
        (graph, places)
    }

    #[test]
    fn no_layout_puts_two_processors_on_each_other() {
        let specs = "path:1 path:2 path:30 ring:3 star:40 complete:9 torus:3x4 hypercube:4 binary-tree:31 petersen \
            random-tree:60@1 gnp:40,0.2@1 barabasi:80,2@1 disk:60,0.2@1";
        for spec in specs.split(' ') {
            for layout in [
                Layout::Auto,
                Layout::Circle,
                Layout::Grid,
                Layout::Tree,
                Layout::Stress,
            ] {
                let (_, places) = placed(spec, layout);
                for (a, &at) in places.iter().enumerate() {
                    assert!(at.length().is_finite(), "{spec} {layout:?}");
                    assert!(
                        places[..a].iter().all(|&other| (at - other).length() > 0.8),
                        "{spec} {layout:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn rings_lines_and_grids_have_links_of_one_length() {
        for spec in [
            "ring:7",
            "adj:2,3/2,3/0,1/0,1",
            "path:5",
            "path:40",
            "grid:3x5",
            "grid:5x2",
        ] {
            let (graph, places) = placed(spec, Layout::Auto);
            assert!(
                graph
                    .links()
                    .all(|(a, b)| ((places[a] - places[b]).length() - 1.0).abs() < 1e-9),
                "{spec}"
            );
        }
    }

    #[test]
    fn a_tree_hangs_in_levels_from_its_root() {
        let (graph, places) = placed("binary-tree:12", Layout::Auto);
        let depths: Vec<f64> = graph
            .distances(graph.root)
            .into_iter()
            .map(|depth| depth as f64)
            .collect();
        assert_eq!(places.iter().map(|at| at.y).collect::<Vec<_>>(), depths);
    }

    #[test]
    fn stress_unfolds_a_grid() {
        let (graph, places) = placed("grid:6x6", Layout::Stress);
        let length = |(a, b): (usize, usize)| (places[a] - places[b]).length();
        let longest = graph.links().map(length).fold(0.0, f64::max);
        let pairs = (0..graph.size()).flat_map(|b| (0..b).map(move |a| (a, b)));
        // Only neighbours are as close as neighbours.
        assert_eq!(
            pairs.filter(|&pair| length(pair) <= longest).count(),
            graph.links().count()
        );
    }
}
