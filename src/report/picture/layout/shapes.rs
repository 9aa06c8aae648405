//! Layouts for networks of a known shape.

use crate::report::picture::geometry::{Point, point};
use crate::report::picture::graph::Graph;

/// The longest row of a line. A tree may have twice as many leaves.
const WIDEST: usize = 10;

/// The layout of the shape that a graph has, if it has one.
pub fn recognized(graph: &Graph) -> Option<Vec<Point>> {
    let (size, links) = (graph.size(), graph.links().count());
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

pub fn circle(graph: &Graph) -> Vec<Point> {
    let size = graph.size();
    // Chords need more room than the rim does.
    let radius = radius(size)
        * if graph.links().count() > size {
            1.4
        } else {
            1.0
        };
    (0..size)
        .map(|a| Point::on_dial((a as f64 - graph.root as f64) / size as f64) * radius)
        .collect()
}

/// A ring with a spoke from each node to an inner one, as Petersen's graph is drawn.
fn two_circles(graph: &Graph) -> Option<Vec<Point>> {
    let half = graph.size() / 2;
    let has_spoke = |a: usize| {
        [(a + 1) % half, a + half]
            .iter()
            .all(|b| graph.neighbours[a].contains(b))
    };
    let is_cubic = graph.neighbours.iter().all(|near| near.len() == 3);
    let place =
        |a| Point::on_dial(a as f64 / half as f64) * (radius(half) * 1.2 + f64::from(a < half));
    (is_cubic && (0..half).all(has_spoke)).then(|| (0..graph.size()).map(place).collect())
}

pub fn grid(graph: &Graph) -> Vec<Point> {
    let shaped = lattice(graph).or_else(|| line(graph));
    shaped.unwrap_or_else(|| rows(graph, (graph.size() as f64).sqrt().ceil() as usize))
}

fn rows(graph: &Graph, columns: usize) -> Vec<Point> {
    (0..graph.size())
        .map(|a| point((a % columns) as f64, (a / columns) as f64))
        .collect()
}

/// A grid or a torus whose nodes are numbered row by row.
fn lattice(graph: &Graph) -> Option<Vec<Point>> {
    let (size, links) = (graph.size(), graph.links().count());
    let fits = |&columns: &usize| {
        let rows = size / columns;
        let is_straight = |(a, b): (usize, usize)| match a / columns == b / columns {
            true => [1, columns - 1].contains(&(b - a)),
            false => [columns, size - columns].contains(&(b - a)),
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
fn line(graph: &Graph) -> Option<Vec<Point>> {
    let is_end = |&a: &usize| graph.neighbours[a].len() < 2;
    let end = std::iter::once(graph.root)
        .chain(0..graph.size())
        .find(is_end)?;
    let columns = WIDEST.max((2 * graph.size()).isqrt());
    let place = |along: usize| {
        let (row, column) = (along / columns, along % columns);
        point(
            if row % 2 == 0 {
                column
            } else {
                columns - 1 - column
            } as f64,
            row as f64,
        )
    };
    let is_path = graph.neighbours.iter().all(|near| near.len() <= 2);
    is_path.then(|| graph.distances(end).into_iter().map(place).collect())
}

/// The breadth-first tree: the leaves side by side in local order, and each parent above its children.
pub fn tree(graph: &Graph) -> Vec<Point> {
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
    let mut places: Vec<Point> = depths
        .iter()
        .map(|&depth| point(0.0, depth as f64))
        .collect();
    let (mut stack, mut leaves) = (vec![(graph.root, false)], 0.0);
    while let Some((a, is_back)) = stack.pop() {
        let children: Vec<usize> = children(a);
        match children[..] {
            [] => (places[a].x, leaves) = (leaves, leaves + 1.0),
            [first, ..] if is_back => {
                places[a].x = places[first]
                    .x
                    .midpoint(places[children[children.len() - 1]].x)
            }
            _ => stack.extend(
                [(a, true)]
                    .into_iter()
                    .chain(children.iter().rev().map(|&b| (b, false))),
            ),
        }
    }
    places
}
