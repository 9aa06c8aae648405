//! A connected graph whose root is 0, as each processor's neighbours in its local order.

#[derive(Clone)]
pub struct Network {
    pub neighbours: Vec<Vec<usize>>,
    pub distance: Vec<Vec<i64>>,
    /// The identifiers, unless they are the positions.
    pub ids: Option<Vec<usize>>,
}

impl Network {
    pub fn new(neighbours: Vec<Vec<usize>>) -> Network {
        let mut network = Network {
            neighbours,
            distance: Vec::new(),
            ids: None,
        };
        network.distance = network.distances(|_, _| 1);
        network
    }

    pub fn ring(size: usize) -> Network {
        let around = |p: usize| {
            let mut pair = vec![(p + 1) % size, (p + size - 1) % size];
            pair.sort();
            pair
        };
        Network::new((0..size).map(around).collect())
    }

    pub fn size(&self) -> usize {
        self.neighbours.len()
    }

    pub fn id(&self, p: usize) -> usize {
        self.ids.as_ref().map_or(p, |ids| ids[p])
    }

    /// Floyd and Warshall's shortest paths.
    pub fn distances(&self, length: impl Fn(usize, usize) -> i64) -> Vec<Vec<i64>> {
        let size = self.size();
        let direct = |p: usize, q: usize| match self.neighbours[p].contains(&q) {
            true => length(p, q),
            false if p == q => 0,
            false => i64::MAX / 2,
        };
        let mut table: Vec<Vec<i64>> = (0..size)
            .map(|p| (0..size).map(|q| direct(p, q)).collect())
            .collect();
        for via in 0..size {
            for p in 0..size {
                for q in 0..size {
                    table[p][q] = table[p][q].min(table[p][via] + table[via][q]);
                }
            }
        }
        table
    }

    /// The processors of a ring or a line, from the root to the right.
    fn row(&self) -> Vec<usize> {
        let mut row = vec![0];
        while let Some(&next) = self.neighbours[row[row.len() - 1]]
            .iter()
            .find(|q| !row.contains(q))
        {
            row.push(next);
        }
        row
    }

    pub fn index(&self, p: usize) -> usize {
        self.row().iter().position(|&q| q == p).unwrap()
    }

    pub fn right(&self, p: usize) -> Option<usize> {
        let is_ring = self.neighbours[0].len() == 2;
        self.row()
            .get(self.index(p) + 1)
            .copied()
            .or(is_ring.then_some(0))
    }

    pub fn left(&self, p: usize) -> Option<usize> {
        self.neighbours[p]
            .iter()
            .copied()
            .find(|&q| self.right(q) == Some(p))
    }

    pub fn parent(&self, p: usize) -> Option<usize> {
        self.neighbours[p]
            .iter()
            .copied()
            .find(|&q| self.distance[0][q] < self.distance[0][p])
    }
}

/// The flags that give it.
impl std::fmt::Display for Network {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let list = |list: &Vec<usize>| {
            list.iter()
                .map(usize::to_string)
                .collect::<Vec<_>>()
                .join(",")
        };
        write!(
            out,
            "-g adj:{}",
            self.neighbours
                .iter()
                .map(list)
                .collect::<Vec<_>>()
                .join("/")
        )?;
        self.ids
            .iter()
            .try_for_each(|ids| write!(out, " --ids {}", list(ids)))
    }
}
