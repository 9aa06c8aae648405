//! Graphs that are not connected.

use petgraph::unionfind::UnionFind;

use super::Network;
use super::adjacency::Adjacency;
use crate::base::diagnostic::Diagnostic;
use crate::base::text::{counted, grouped};

impl Network {
    /// The largest first, each ascending.
    pub(crate) fn components(&self) -> Vec<Vec<u32>> {
        let mut sets = UnionFind::new(self.size() as usize);
        for p in self.processors() {
            for &q in self.neighbours(p) {
                sets.union(p, q);
            }
        }
        let mut components = vec![Vec::new(); self.size() as usize];
        for (p, leader) in (0..).zip(sets.into_labeling()) {
            components[leader as usize].push(p);
        }
        components.retain(|component| !component.is_empty());
        components.sort_by_key(|component| (std::cmp::Reverse(component.len()), component[0]));
        components
    }

    /// A line for each of the largest components.
    pub(crate) fn component_lines(&self, components: &[Vec<u32>]) -> Vec<String> {
        const SHOWN: usize = 10;
        let line = |nodes: &Vec<u32>| {
            format!(
                "{}: {}",
                counted(nodes.len(), "node"),
                self.some_names(nodes)
            )
        };
        let more = (components.len() > SHOWN)
            .then(|| format!("and {} more", grouped(components.len() - SHOWN)));
        components
            .iter()
            .take(SHOWN)
            .map(line)
            .chain(more)
            .collect()
    }

    pub(super) fn refuse_components(&self) -> Diagnostic {
        let components = self.components();
        let message = format!(
            "`{}` is not connected: it has {} components",
            self.title,
            grouped(components.len())
        );
        let refusal = self
            .component_lines(&components)
            .into_iter()
            .fold(Diagnostic::error(message), Diagnostic::note);
        refusal.help("join them, or keep the first alone with `--largest-component`")
    }

    /// The network of some whole components, given ascending. It keeps the root if that is among them.
    pub(super) fn restricted_to(&self, kept: &[u32]) -> Self {
        let mut positions = vec![None; self.size() as usize];
        (0..)
            .zip(kept)
            .for_each(|(new, &p)| positions[p as usize] = Some(new));
        let position = |p: u32| positions[p as usize];
        let lists = kept
            .iter()
            .map(|&p| self.neighbours(p).iter().filter_map(|&q| position(q)));
        let keys = kept
            .iter()
            .map(|&p| self.details.names.key(p).into())
            .collect();
        let mut attributes = self.details.attributes.clone();
        attributes.renumber(position);
        Self::new(self.title.clone(), Adjacency::from_lists(lists))
            .with_details(keys, attributes)
            .with_root(position(self.root).unwrap_or(0))
    }
}
