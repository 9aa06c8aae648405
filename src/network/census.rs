//! Every network of a size, once up to renaming, those with the fewest edges first.

use super::adjacency::{Adjacency, UNREACHED};

/// A kind of network that can be listed in full for a small size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Census {
    /// Connected rooted graphs.
    Graphs,
    /// Rooted trees.
    Trees,
    /// Connected rooted graphs with every local order.
    Orders,
}

impl Census {
    /// The largest size whose networks fit in a sweep.
    pub fn largest(self) -> u32 {
        match self {
            Self::Graphs => 8,
            Self::Trees => 17,
            Self::Orders => 5,
        }
    }

    /// Every network of this kind with `n` processors, those with the fewest edges first.
    pub fn list(self, n: u32) -> Vec<Adjacency> {
        let mut found = match self {
            Self::Graphs => graphs(n as usize),
            Self::Trees => trees(n as usize),
            Self::Orders => {
                let mut found = Vec::new();
                extend_orders(n, &mut Vec::new(), 1, &mut found);
                found
            }
        };
        found.sort_by_key(Adjacency::edges);
        found
    }
}

/// A graph on the positions from some `first` up, as each position's set of neighbours.
type Matrix = [u8; 8];

/// The connected rooted graphs with `n` nodes, by Read's orderly generation.
///
/// Read a graph as a binary number whose digits, lowest first, are the pairs 01, 02, …, 12, 13, ….
/// Of all its renamings we keep the least. The high digits of a least graph, which describe its last
/// positions, are least too; so graphs are grown from the last position down, and the root comes last.
fn graphs(n: usize) -> Vec<Adjacency> {
    let mut grown = vec![Matrix::default()];
    for first in (0..n).rev() {
        let rows = 0..1 << (n - first - 1);
        grown = grown
            .into_iter()
            .flat_map(|matrix| rows.clone().map(move |row| with_row(matrix, first, n, row)))
            .filter(|matrix| is_least(matrix, first, n, &mut Vec::new()))
            .collect();
    }
    let lists = |matrix: Matrix| {
        (0..n).map(move |p| (0..n as u32).filter(move |q| matrix[p] >> q & 1 == 1))
    };
    grown
        .into_iter()
        .map(|matrix| Adjacency::from_lists(lists(matrix)))
        .filter(|graph| !graph.distances(0).contains(&UNREACHED))
        .collect()
}

/// Adds the position `first` to a graph on the later ones. Bit `i` of `row` links it to `first + 1 + i`.
fn with_row(mut matrix: Matrix, first: usize, n: usize, row: usize) -> Matrix {
    matrix[first] = (row << (first + 1)) as u8;
    for q in first + 1..n {
        matrix[q] |= (matrix[first] >> q & 1) << first;
    }
    matrix
}

/// Whether no renaming that fills the last positions with `placed`, and keeps the root, is smaller.
fn is_least(matrix: &Matrix, first: usize, n: usize, placed: &mut Vec<usize>) -> bool {
    if placed.len() == n - first {
        return true;
    }
    let position = n - 1 - placed.len();
    let own_row = u32::from(matrix[position]) >> (position + 1);
    // Only the root may take the position 0.
    let candidates = if position == 0 { 0..1 } else { first.max(1)..n };
    for p in candidates {
        // The row that `position` would have if `p` took it.
        let row = placed
            .iter()
            .fold(0, |row, &q| row << 1 | u32::from(matrix[p] >> q & 1));
        if placed.contains(&p) || row > own_row {
            continue;
        }
        placed.push(p);
        if row < own_row || !is_least(matrix, first, n, placed) {
            return false;
        }
        placed.pop();
    }
    true
}

/// The rooted trees with `n` nodes, by the algorithm of Beyer and Hedetniemi. A tree is written as
/// the depths of its nodes in preorder, and these sequences descend from the path to the star.
fn trees(n: usize) -> Vec<Adjacency> {
    let mut depths: Vec<usize> = (0..n).collect();
    let mut found = Vec::new();
    loop {
        let parent = |p: usize| {
            depths[..p]
                .iter()
                .rposition(|&depth| depth < depths[p])
                .unwrap_or(0)
        };
        found.push(Adjacency::ascending(
            n as u32,
            (1..n).map(|p| (parent(p) as u32, p as u32)),
        ));
        let Some(last) = depths.iter().rposition(|&depth| depth > 1) else {
            return found;
        };
        // The next tree repeats the subtree of that node's parent until the nodes run out.
        let period = last - parent(last);
        for p in last..n {
            depths[p] = depths[p - period];
        }
    }
}

/// Adds to `found` every network with local orders that starts with `lists`.
///
/// A root and local orders leave a network no symmetry, so numbering it breadth first names it once.
/// `lists` are the local orders of the first processors, which have met `met` processors in all.
fn extend_orders(n: u32, lists: &mut Vec<Vec<u32>>, met: u32, found: &mut Vec<Adjacency>) {
    match lists.len() as u32 {
        p if p == n => found.push(Adjacency::from_lists(
            lists.iter().map(|list| list.iter().copied()),
        )),
        p if p < met => {
            lists.push(Vec::new());
            extend_last_order(n, lists, met, found);
            lists.pop();
        }
        _ => {}
    }
}

/// Tries each way to end or to continue the last of `lists`. It may end once it agrees with the
/// earlier lists, and may go on with any processor met so far, or with the next new one.
fn extend_last_order(n: u32, lists: &mut Vec<Vec<u32>>, met: u32, found: &mut Vec<Adjacency>) {
    let p = lists.len() as u32 - 1;
    let has = |lists: &[Vec<u32>], p: u32, q: u32| lists[p as usize].contains(&q);
    if (0..p).all(|q| has(lists, q, p) == has(lists, p, q)) {
        extend_orders(n, lists, met, found);
    }
    for q in 0..n.min(met + 1) {
        if (q > p || has(lists, q, p)) && !has(lists, p, q) {
            lists[p as usize].push(q);
            extend_last_order(n, lists, met.max(q + 1), found);
            lists[p as usize].pop();
        }
    }
}
