//! The coordinates that a graph file gives.

use super::separation::CLOSEST;
use crate::network::Network;
use crate::report::picture::geometry::{Area, Point, point};
use crate::report::picture::graph::DrawnGraph;

/// The positions from the first kind of coordinates that most nodes have: geographic, `pos`, `x`
/// and `y`, or yEd's.
pub fn given(network: &Network, graph: &DrawnGraph) -> Option<Vec<Point>> {
    let attribute = |name: &str, p| {
        let mut spellings = network
            .node_attribute_names()
            .filter(|own| own.eq_ignore_ascii_case(name));
        spellings.find_map(|own| network.node_attribute(own, p))
    };
    let pair = |x, y, p| Some(point(number(attribute(x, p)?)?, number(attribute(y, p)?)?));
    let upwards = |at: Point| point(at.x, -at.y);
    let readers: [&dyn Fn(u32) -> Option<Point>; 5] = [
        &|p| pair("longitude", "latitude", p).map(mercator),
        &|p| pair("lon", "lat", p).map(mercator),
        &|p| {
            let mut parts = attribute("pos", p)?
                .trim_matches(['(', ')', '[', ']', '!', ' '])
                .split(',');
            Some(upwards(point(
                number(parts.next()?)?,
                number(parts.next()?)?,
            )))
        },
        &|p| pair("x", "y", p).map(upwards),
        &|p| pair("graphics.x", "graphics.y", p),
    ];
    readers.iter().find_map(|read| {
        let positions: Vec<Option<Point>> = graph.processors.iter().map(|&p| read(p)).collect();
        let most_are_given = 2 * positions.iter().flatten().count() > positions.len();
        if !most_are_given {
            return None;
        }
        scaled(graph, completed(graph, positions))
    })
}

/// A coordinate, if it is a number of a size that can be computed with.
fn number(text: &str) -> Option<f64> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.abs() < 1e15)
}

/// The Mercator projection of a longitude and a latitude, with north at the top.
fn mercator(degrees: Point) -> Point {
    point(
        degrees.x.to_radians(),
        -degrees.y.clamp(-85.0, 85.0).to_radians().tan().asinh(),
    )
}

/// Puts each node that has no coordinates between its neighbours.
fn completed(graph: &DrawnGraph, mut positions: Vec<Option<Point>>) -> Vec<Point> {
    // The graph is connected, so each pass places another node.
    while positions.contains(&None) {
        for a in 0..positions.len() {
            positions[a] = positions[a]
                .or_else(|| Point::mean(graph.neighbours[a].iter().filter_map(|&b| positions[b])));
        }
    }
    positions.into_iter().flatten().collect()
}

/// Scales positions so that most nodes are clear of each other, unless a few far ones would make
/// the rest tiny. It is `None` if all lie on one spot.
fn scaled(graph: &DrawnGraph, positions: Vec<Point>) -> Option<Vec<Point>> {
    let nearest = |&at: &Point| {
        positions
            .iter()
            .map(|&other| (at - other).length())
            .filter(|&gap| gap > 0.0)
            .min_by(f64::total_cmp)
    };
    let mut gaps: Vec<f64> = positions.iter().map(nearest).collect::<Option<_>>()?;
    gaps.sort_by(f64::total_cmp);
    let whole = Area::around(positions.iter().map(|&at| Area::square(at, 0.0)));
    let widest = 3.0 * (graph.size() as f64).sqrt();
    let scale = (CLOSEST / gaps[gaps.len() / 2]).min(widest / whole.size.length());
    Some(
        positions
            .iter()
            .map(|&at| (at - whole.centre) * scale)
            .collect(),
    )
}
