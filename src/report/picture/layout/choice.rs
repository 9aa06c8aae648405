//! The layouts that `--layout` chooses among.

use super::separation::separated;
use super::{coordinates, shapes, stress};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::keyword::keywords;
use crate::network::Network;
use crate::report::picture::geometry::Point;
use crate::report::picture::graph::DrawnGraph;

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
    /// A position for each node, such that a typical link is 1 long and no two nodes are much closer.
    pub fn place(self, network: &Network, graph: &DrawnGraph) -> Result<Vec<Point>> {
        let positions = match self {
            Self::Auto => coordinates::given(network, graph)
                .or_else(|| shapes::recognized(graph))
                .unwrap_or_else(|| stress::place(graph)),
            Self::Circle => shapes::circle(graph),
            Self::Grid => shapes::grid(graph),
            Self::Tree => shapes::tree(graph),
            Self::Stress => stress::place(graph),
            Self::Coordinates => {
                coordinates::given(network, graph).ok_or_else(|| no_coordinates(network))?
            }
        };
        Ok(separated(positions))
    }
}

fn no_coordinates(network: &Network) -> Diagnostic {
    let message = format!("`{}` gives no coordinates to draw it by", network.title());
    let help =
        "give most nodes `pos`, `x` and `y`, or `longitude` and `latitude`; or drop `--layout`";
    Diagnostic::error(message).help(help)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placed(spec: &str, layout: Layout) -> (DrawnGraph, Vec<Point>) {
        let network = Network::parse(spec).unwrap();
        let graph = DrawnGraph::of(&network);
        let positions = layout.place(&network, &graph).unwrap();
        (graph, positions)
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
                let (_, positions) = placed(spec, layout);
                for (a, &at) in positions.iter().enumerate() {
                    assert!(at.length().is_finite(), "{spec} {layout:?}");
                    assert!(
                        positions[..a]
                            .iter()
                            .all(|&other| (at - other).length() > 0.8),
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
            let (graph, positions) = placed(spec, Layout::Auto);
            assert!(
                graph
                    .links()
                    .all(|(a, b)| ((positions[a] - positions[b]).length() - 1.0).abs() < 1e-9),
                "{spec}"
            );
        }
    }

    #[test]
    fn a_tree_hangs_in_levels_from_its_root() {
        let (graph, positions) = placed("binary-tree:12", Layout::Auto);
        let depths: Vec<f64> = graph
            .distances(graph.root)
            .into_iter()
            .map(|depth| depth as f64)
            .collect();
        assert_eq!(positions.iter().map(|at| at.y).collect::<Vec<_>>(), depths);
    }

    #[test]
    fn stress_unfolds_a_grid() {
        let (graph, positions) = placed("grid:6x6", Layout::Stress);
        let length = |(a, b): (usize, usize)| (positions[a] - positions[b]).length();
        let longest = graph.links().map(length).fold(0.0, f64::max);
        let pairs = (0..graph.size()).flat_map(|b| (0..b).map(move |a| (a, b)));
        // Only neighbours are as close as neighbours.
        assert_eq!(
            pairs.filter(|&pair| length(pair) <= longest).count(),
            graph.links().count()
        );
    }
}
