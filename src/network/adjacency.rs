//! Who is next to whom, and in which local order.

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use crate::base::diagnostic::Diagnostic;
use crate::base::rng::Rng;

pub type Edge = (u32, u32);

/// The distance to a processor of another component.
pub const UNREACHED: u32 = u32::MAX;

/// Up to this degree, a scan finds a neighbour faster than a search does.
const SCANNED_DEGREE: usize = 16;

/// A simple undirected graph, as every processor's neighbours one after the other.
#[derive(Clone, Debug)]
pub struct Adjacency {
    starts: Vec<u32>,
    neighbours: Vec<u32>,
    /// Each processor's ports, sorted by the neighbour that they lead to.
    sorted_ports: OnceLock<Vec<u32>>,
}

impl Adjacency {
    /// From lists that are known to be symmetric and simple.
    pub fn from_lists(lists: impl IntoIterator<Item = impl IntoIterator<Item = u32>>) -> Self {
        let (mut starts, mut neighbours) = (vec![0], Vec::new());
        for list in lists {
            neighbours.extend(list);
            starts.push(neighbours.len() as u32);
        }
        Self {
            starts,
            neighbours,
            sorted_ports: OnceLock::new(),
        }
    }

    /// From edges without loops. A local order is that in which the edges first appear.
    pub fn from_edges(size: u32, edges: impl Iterator<Item = Edge> + Clone) -> Self {
        let mut ends = vec![0; size as usize];
        for (p, q) in edges.clone() {
            ends[p as usize] += 1;
            ends[q as usize] += 1;
        }
        let total = ends
            .iter_mut()
            .fold(0, |start, degree| start + std::mem::replace(degree, start));
        let mut neighbours = vec![0; total as usize];
        for (p, q) in edges.flat_map(|(p, q)| [(p, q), (q, p)]) {
            neighbours[ends[p as usize] as usize] = q;
            ends[p as usize] += 1;
        }

        let mut starts = vec![0; size as usize + 1];
        let mut last_listed_by = vec![u32::MAX; size as usize];
        let (mut read, mut kept) = (0, 0);
        for (p, end) in (0..).zip(ends) {
            for i in std::mem::replace(&mut read, end)..end {
                let q = neighbours[i as usize];
                if std::mem::replace(&mut last_listed_by[q as usize], p) != p {
                    neighbours[kept] = q;
                    kept += 1;
                }
            }
            starts[p as usize + 1] = kept as u32;
        }
        neighbours.truncate(kept);
        Self {
            starts,
            neighbours,
            sorted_ports: OnceLock::new(),
        }
    }

    /// From edges without loops, with ascending local orders.
    pub fn ascending(size: u32, edges: impl Iterator<Item = Edge> + Clone) -> Self {
        Self::from_edges(size, edges).reordered(|_, order| order.sort_unstable())
    }

    /// Reads what [`Display`](fmt::Display) writes: `1,2/0,2/0,1`.
    pub fn parse(text: &str) -> Result<Self, Diagnostic> {
        let size = text.split('/').count();
        super::within_limits(size as u64, text.matches(',').count() as u64 / 2)?;
        let neighbour = |p: usize, word: &str| match word.trim().parse::<u32>() {
            Ok(q) if q as usize == p => Err(format!("processor {p} lists itself")),
            Ok(q) if (q as usize) < size => Ok(q),
            _ => Err(format!(
                "processor {p} lists `{word}`, but the processors are 0 to {}",
                size - 1
            )),
        };
        let list = |(p, list): (usize, &str)| {
            list.split_terminator(',')
                .map(|word| neighbour(p, word))
                .collect::<Result<Vec<_>, _>>()
        };
        let lists: Result<Vec<_>, _> = text.split('/').enumerate().map(list).collect();
        let adjacency = Self::from_lists(lists.map_err(Diagnostic::error)?);
        for p in adjacency.processors() {
            for (port, &q) in adjacency.neighbours(p).iter().enumerate() {
                if adjacency.port(p, q) != Some(port) {
                    return Err(Diagnostic::error(format!("processor {p} lists {q} twice")));
                } else if adjacency.port(q, p).is_none() {
                    let message = format!("processor {p} lists {q}, but {q} does not list {p}");
                    return Err(Diagnostic::error(message));
                }
            }
        }
        Ok(adjacency)
    }

    /// The same edges, with each local order permuted by `reorder`.
    pub fn reordered(mut self, mut reorder: impl FnMut(u32, &mut [u32])) -> Self {
        for p in self.processors() {
            let slots = self.slots(p);
            reorder(p, &mut self.neighbours[slots]);
        }
        Self {
            sorted_ports: OnceLock::new(),
            ..self
        }
    }

    pub fn shuffled(self, rng: &mut Rng) -> Self {
        self.reordered(|_, order| rng.shuffle(order))
    }

    #[inline]
    pub fn size(&self) -> u32 {
        self.starts.len() as u32 - 1
    }

    pub fn processors(&self) -> Range<u32> {
        0..self.size()
    }

    pub fn edges(&self) -> usize {
        self.neighbours.len() / 2
    }

    #[inline]
    fn slots(&self, p: u32) -> Range<usize> {
        self.starts[p as usize] as usize..self.starts[p as usize + 1] as usize
    }

    #[inline]
    pub fn neighbours(&self, p: u32) -> &[u32] {
        &self.neighbours[self.slots(p)]
    }

    pub fn degrees(&self) -> impl Iterator<Item = usize> {
        self.starts
            .windows(2)
            .map(|pair| (pair[1] - pair[0]) as usize)
    }

    #[inline]
    pub fn port(&self, p: u32, q: u32) -> Option<usize> {
        let order = self.neighbours(p);
        if order.len() <= SCANNED_DEGREE {
            return order.iter().position(|&neighbour| neighbour == q);
        }
        let ports = &self.sorted_ports.get_or_init(|| self.sort_ports())[self.slots(p)];
        let found = ports
            .binary_search_by_key(&q, |&port| order[port as usize])
            .ok()?;
        Some(ports[found] as usize)
    }

    fn sort_ports(&self) -> Vec<u32> {
        let mut ports = Vec::with_capacity(self.neighbours.len());
        for p in self.processors() {
            let order = self.neighbours(p);
            ports.extend(0..order.len() as u32);
            ports[self.slots(p)].sort_unstable_by_key(|&port| order[port as usize]);
        }
        ports
    }

    pub fn distances(&self, from: u32) -> Vec<u32> {
        let mut distances = vec![UNREACHED; self.size() as usize];
        distances[from as usize] = 0;
        let mut queue = std::collections::VecDeque::from([from]);
        while let Some(p) = queue.pop_front() {
            let next = distances[p as usize] + 1;
            for &q in self.neighbours(p) {
                if distances[q as usize] == UNREACHED {
                    distances[q as usize] = next;
                    queue.push_back(q);
                }
            }
        }
        distances
    }
}

impl fmt::Display for Adjacency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for p in self.processors() {
            f.write_str(if p == 0 { "" } else { "/" })?;
            for (port, q) in self.neighbours(p).iter().enumerate() {
                write!(f, "{}{q}", if port == 0 { "" } else { "," })?;
            }
        }
        Ok(())
    }
}
