//! The edges of the seeded families. A seed's network is frozen, so floats meet only exactly rounded operations.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use super::adjacency::Edge;
use crate::base::rng::Rng;

/// A uniformly drawn labelled tree, decoded from a random Prüfer sequence in linear time.
pub fn tree(n: u32, rng: &mut Rng) -> Vec<Edge> {
    let mut parents: Vec<u32> = (2..n).map(|_| rng.below(n.into()) as u32).collect();
    if n > 1 {
        parents.push(n - 1);
    }
    let mut children = vec![0; n as usize];
    for &parent in &parents {
        children[parent as usize] += 1;
    }
    // Each parent takes the least leaf: a node that the scan has passed and that has just become a
    // leaf, or else the next that the scan finds.
    let mut unscanned = 0..n;
    let mut freed = None;
    let mut edges = Vec::with_capacity(parents.len());
    for parent in parents {
        let leaf = freed
            .or_else(|| unscanned.find(|&p| children[p as usize] == 0))
            .expect("a tree has a leaf");
        edges.push((leaf, parent));
        children[parent as usize] -= 1;
        freed = (children[parent as usize] == 0 && parent < unscanned.start).then_some(parent);
    }
    edges
}

/// The edges that a random model drew, and those that were added to connect them.
pub struct ConnectedEdges {
    pub drawn: Vec<Edge>,
    pub joins: Vec<Edge>,
}

/// Draws how many pairs in a row get no edge, which is geometrically distributed. `misses[i]` is the
/// chance of missing `2^i` pairs. A logarithm would be simpler, but is not rounded alike everywhere.
fn skipped_pairs(misses: &[f64], rng: &mut Rng) -> u64 {
    let drawn = rng.unit();
    let mut chance = 1.0;
    let mut skipped = 0;
    for (bit, miss) in misses.iter().enumerate().rev() {
        if chance * miss > drawn {
            chance *= miss;
            skipped += 1 << bit;
        }
    }
    skipped
}

/// An Erdős–Rényi graph, which has each pair with probability `p`, and random edges that join its
/// components. As in the method of Batagelj and Brandes, one draw skips to the next edge.
pub fn gnp(n: u32, p: f64, rng: &mut Rng) -> ConnectedEdges {
    // The chances of missing 1, 2, 4, … pairs in a row, which let one draw skip to the next edge.
    let misses: Vec<f64> = std::iter::successors(Some(1.0 - p), |miss| Some(miss * miss))
        .take(48)
        .collect();
    let mut edges = Vec::new();
    let mut row = 1;
    let mut column = 0;
    loop {
        column += skipped_pairs(&misses, rng);
        while row < n && column >= row.into() {
            column -= u64::from(row);
            row += 1;
        }
        if row >= n {
            break;
        }
        edges.push((column as u32, row));
        column += 1;
    }
    let mut order: Vec<u32> = (0..n).collect();
    rng.shuffle(&mut order);
    let bridges = (1..order.len()).map(|i| (order[i], order[rng.below(i as u64) as usize]));
    let joins = joining(n, &edges, bridges);
    ConnectedEdges {
        drawn: edges,
        joins,
    }
}

/// A Barabási–Albert graph: a star of `m + 1` nodes, after which each newcomer picks `m` others in
/// proportion to their degrees.
pub fn barabasi(n: u32, m: u32, rng: &mut Rng) -> Vec<Edge> {
    let mut edges: Vec<Edge> = (1..=m).map(|p| (0, p)).collect();
    let mut picked_by = vec![0; n as usize];
    for newcomer in m + 1..n {
        let earlier = edges.len();
        while edges.len() < earlier + m as usize {
            // A node is the end of as many edges as its degree.
            let end = rng.below(2 * earlier as u64) as usize;
            let (one, other) = edges[end / 2];
            let p = if end.is_multiple_of(2) { one } else { other };
            if picked_by[p as usize] != newcomer {
                picked_by[p as usize] = newcomer;
                edges.push((p, newcomer));
            }
        }
    }
    edges
}

/// The chance that two points of the unit square are within `radius`, or a little more.
pub fn chance_within(radius: f64) -> f64 {
    if radius > 1.0 {
        return 1.0;
    }
    radius * radius * (std::f64::consts::PI - radius * (8.0 / 3.0 - radius * 0.5))
}

/// A unit disk graph, which links the points within `radius` of each other, and short edges that
/// join its components.
pub fn disk(points: &[(f64, f64)], radius: f64) -> ConnectedEdges {
    // Cells are at least a radius wide, so a point's neighbours are in the nine around it.
    let fits = |side: &usize| *side as f64 * radius < 1.0;
    let side = (1..=points.len().isqrt())
        .take_while(fits)
        .last()
        .unwrap_or(1);
    let band = |coordinate: f64| ((coordinate * side as f64) as usize).min(side - 1);
    let mut cells = vec![Vec::new(); side * side];
    let mut edges = Vec::new();
    for (p, &(x, y)) in (0..).zip(points) {
        let around = |band: usize| band.saturating_sub(1)..side.min(band + 2);
        for (row, column) in around(band(y)).cartesian_product(around(band(x))) {
            for &q in &cells[row * side + column] {
                let (other_x, other_y) = points[q as usize];
                let dx = x - other_x;
                let dy = y - other_y;
                if dx * dx + dy * dy <= radius * radius {
                    edges.push((q, p));
                }
            }
        }
        cells[band(y) * side + band(x)].push(p);
    }
    // A walk to and fro along the rows passes from each point to a near one.
    for row in cells.chunks_mut(side).skip(1).step_by(2) {
        row.reverse();
    }
    let walk = cells.concat();
    let joins = joining(
        points.len() as u32,
        &edges,
        walk.into_iter().tuple_windows(),
    );
    ConnectedEdges {
        drawn: edges,
        joins,
    }
}

/// Of the `bridges`, each that joins two components which `edges` and the earlier bridges leave
/// apart.
fn joining(n: u32, edges: &[Edge], bridges: impl Iterator<Item = Edge>) -> Vec<Edge> {
    let mut components = UnionFind::new(n as usize);
    for &(p, q) in edges {
        components.union(p, q);
    }
    bridges.filter(|&(p, q)| components.union(p, q)).collect()
}
