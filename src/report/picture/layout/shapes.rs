//! Layouts for networks of a known shape.

use crate::report::picture::geometry::{Point, point};
use crate::report::picture::graph::DrawnGraph;

/// The longest row of a line. A tree may have twice as many leaves.
const WIDEST: usize = 10;

/// The layout of the shape that a graph has, if it has one.
pub fn recognized(graph: &DrawnGraph) -> Option<Vec<Point>> {
    let size = graph.size();
    let links = graph.links().count();
    let of_degree = |degree| {
        graph
            .neighbours
            .iter()
            .filter(|near| near.len() == degree)
            .count()
    };
    if links + 1 == size {
        let is_small =
            of_degree(1) <= 2 * WIDEST && graph.distances(graph.root).iter().all(|&d| d < WIDEST);
        let is_fan = graph.neighbours.iter().any(|near| near.len() > 6);
        return line(graph).or_else(|| (is_small && !is_fan).then(|| tree(graph)));
    }
    if of_degree(2) == size {
        return Some(circle(graph));
    }
    let is_dense = 3 * links > size * (size - 1) && size > 4 || 2 * links == size * (size - 1);
    lattice(graph)
        .or_else(|| two_circles(graph))
        .or_else(|| is_dense.then(|| circle(graph)))
}

/// The radius at which so many points are 1 apart.
fn radius(points: usize) -> f64 {
    0.5 / Point::on_dial(0.5 / points.max(2) as f64).x
}

/// All nodes on a circle, clockwise from the root at the top.
pub fn circle(graph: &DrawnGraph) -> Vec<Point> {
    let size = graph.size();
    // Chords need more room than the rim does.
    let room = if graph.links().count() > size {
        1.4
    } else {
        1.0
    };
    let radius = radius(size) * room;
    (0..size)
        .map(|a| Point::on_dial((a as f64 - graph.root as f64) / size as f64) * radius)
        .collect()
}

/// A ring with a spoke from each node to an inner one, as Petersen's graph is drawn.
fn two_circles(graph: &DrawnGraph) -> Option<Vec<Point>> {
    let half = graph.size() / 2;
    let has_spoke = |a: usize| {
        [(a + 1) % half, a + half]
            .iter()
            .all(|b| graph.neighbours[a].contains(b))
    };
    let is_cubic = graph.neighbours.iter().all(|near| near.len() == 3);
    let position =
        |a| Point::on_dial(a as f64 / half as f64) * (radius(half) * 1.2 + f64::from(a < half));
    (is_cubic && (0..half).all(has_spoke)).then(|| (0..graph.size()).map(position).collect())
}

/// The nodes in rows: those of a grid or a path as such, and any others in a square.
pub fn grid(graph: &DrawnGraph) -> Vec<Point> {
    let shaped = lattice(graph).or_else(|| line(graph));
    shaped.unwrap_or_else(|| rows(graph, (graph.size() as f64).sqrt().ceil() as usize))
}

/// The nodes in their order, in rows of this length.
fn rows(graph: &DrawnGraph, columns: usize) -> Vec<Point> {
    (0..graph.size())
        .map(|a| point((a % columns) as f64, (a / columns) as f64))
        .collect()
}

/// A grid or a torus whose nodes are numbered row by row.
fn lattice(graph: &DrawnGraph) -> Option<Vec<Point>> {
    let size = graph.size();
    let links = graph.links().count();
    let fits = |&columns: &usize| {
        let rows = size / columns;
        // A link joins neighbouring cells, or the two ends of a row or a column.
        let is_straight = |(a, b): (usize, usize)| {
            let is_in_one_row = a / columns == b / columns;
            let steps = if is_in_one_row {
                [1, columns - 1]
            } else {
                [columns, size - columns]
            };
            steps.contains(&(b - a))
        };
        size.is_multiple_of(columns)
            && links + rows + columns >= 2 * size
            && graph.links().all(is_straight)
    };
    (2..=size / 2)
        .find(fits)
        .map(|columns| rows(graph, columns))
}

/// A path from left to right, which winds if it is long.
fn line(graph: &DrawnGraph) -> Option<Vec<Point>> {
    let is_end = |&a: &usize| graph.neighbours[a].len() < 2;
    let end = std::iter::once(graph.root)
        .chain(0..graph.size())
        .find(is_end)?;
    let columns = WIDEST.max((2 * graph.size()).isqrt());
    let position = |along: usize| {
        let row = along / columns;
        let mut column = along % columns;
        if row % 2 == 1 {
            column = columns - 1 - column;
        }
        point(column as f64, row as f64)
    };
    let is_path = graph.neighbours.iter().all(|near| near.len() <= 2);
    is_path.then(|| graph.distances(end).into_iter().map(position).collect())
}

/// The breadth-first tree: the leaves side by side in local order, and each parent above its children.
pub fn tree(graph: &DrawnGraph) -> Vec<Point> {
    let depths = graph.distances(graph.root);
    let parent = |b: usize| {
        graph.neighbours[b]
            .iter()
            .copied()
            .find(|&a| depths[a] < depths[b])
    };
    let parents: Vec<Option<usize>> = (0..graph.size()).map(parent).collect();
    let children = |a: usize| {
        graph.neighbours[a]
            .iter()
            .copied()
            .filter(|&b| parents[b] == Some(a))
            .collect()
    };
    let mut positions: Vec<Point> = depths
        .iter()
        .map(|&depth| point(0.0, depth as f64))
        .collect();
    // A depth-first search, which comes back to each parent once its children are placed.
    let mut stack = vec![(graph.root, false)];
    let mut leaves = 0.0;
    while let Some((a, is_back)) = stack.pop() {
        let children: Vec<usize> = children(a);
        let (Some(&first), Some(&last)) = (children.first(), children.last()) else {
            positions[a].x = leaves;
            leaves += 1.0;
            continue;
        };
        if is_back {
            positions[a].x = positions[first].x.midpoint(positions[last].x);
        } else {
            stack.push((a, true));
            stack.extend(children.iter().rev().map(|&b| (b, false)));
        }
    }
    positions
}
