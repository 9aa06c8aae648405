//! The edges of the seeded families. A seed's network is frozen, so floats meet only exactly rounded operations.

use petgraph::unionfind::UnionFind;

use super::adjacency::Edge;
use crate::base::rng::Rng;

/// A uniformly drawn labelled tree, from its Prüfer sequence.
pub fn tree(n: u32, rng: &mut Rng) -> Vec<Edge> {
    let mut parents: Vec<u32> = (2..n).map(|_| rng.below(n.into()) as u32).collect();
    parents.extend((n > 1).then_some(n - 1));
    let mut children = vec![0; n as usize];
    parents
        .iter()
        .for_each(|&parent| children[parent as usize] += 1);
    let (mut unscanned, mut freed) = (0..n, None);
    let attach_least_leaf = |parent: u32| {
        let leaf = freed
            .or_else(|| unscanned.find(|&p| children[p as usize] == 0))
            .expect("a tree has a leaf");
        children[parent as usize] -= 1;
        freed = (children[parent as usize] == 0 && parent < unscanned.start).then_some(parent);
        (leaf, parent)
    };
    parents.into_iter().map(attach_least_leaf).collect()
}

/// Each pair with probability `p`, and the random edges that then join the components.
pub fn gnp(n: u32, p: f64, rng: &mut Rng) -> (Vec<Edge>, Vec<Edge>) {
    // The chances of missing 1, 2, 4, … pairs in a row, which let one draw skip to the next edge.
    let misses: Vec<f64> = std::iter::successors(Some(1.0 - p), |miss| Some(miss * miss))
        .take(48)
        .collect();
    let mut edges = Vec::new();
    let (mut row, mut column) = (1, 0);
    loop {
        let (drawn, mut chance) = (rng.unit(), 1.0);
        for (bit, miss) in misses.iter().enumerate().rev() {
            if chance * miss > drawn {
                chance *= miss;
                column += 1u64 << bit;
            }
        }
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
    (edges, joins)
}

/// A star of `m + 1`, and then each newcomer picks `m` others in proportion to their degrees.
pub fn barabasi(n: u32, m: u32, rng: &mut Rng) -> Vec<Edge> {
    let mut edges: Vec<Edge> = (1..=m).map(|p| (0, p)).collect();
    let mut picked_by = vec![0; n as usize];
    for newcomer in m + 1..n {
        let earlier = edges.len();
        while edges.len() < earlier + m as usize {
            let end = rng.below(2 * earlier as u64) as usize;
            let p = <[u32; 2]>::from(edges[end / 2])[end % 2];
            if std::mem::replace(&mut picked_by[p as usize], newcomer) != newcomer {
                edges.push((p, newcomer));
            }
        }
    }
    edges
}

/// The chance that two points of the unit square are within `radius`, or a little more.
pub fn chance_within(radius: f64) -> f64 {
    let r = radius.min(1.0);
    if radius > 1.0 {
        1.0
    } else {
        r * r * (std::f64::consts::PI - r * (8.0 / 3.0 - r * 0.5))
    }
}

/// Points within `radius` of each other, and the short edges that then join the components.
pub fn disk(points: &[(f64, f64)], radius: f64) -> (Vec<Edge>, Vec<Edge>) {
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
        for cell in
            around(band(y)).flat_map(|row| around(band(x)).map(move |column| row * side + column))
        {
            for &q in &cells[cell] {
                let (dx, dy) = (x - points[q as usize].0, y - points[q as usize].1);
                if dx * dx + dy * dy <= radius * radius {
                    edges.push((q, p));
                }
            }
        }
        cells[band(y) * side + band(x)].push(p);
    }
    // A walk to and fro along the rows passes from each point to a near one.
    cells
        .chunks_mut(side)
        .skip(1)
        .step_by(2)
        .for_each(<[_]>::reverse);
    let walk = cells.concat();
    let joins = joining(
        points.len() as u32,
        &edges,
        walk.windows(2).map(|pair| (pair[0], pair[1])),
    );
    (edges, joins)
}

/// Those of the `bridges` that join what is still apart.
fn joining(n: u32, edges: &[Edge], bridges: impl Iterator<Item = Edge>) -> Vec<Edge> {
    let mut components = UnionFind::new(n as usize);
    for &(p, q) in edges {
        components.union(p, q);
    }
    bridges.filter(|&(p, q)| components.union(p, q)).collect()
}
