//! Graphs that are not connected.

use petgraph::unionfind::UnionFind;

use super::adjacency::Adjacency;
use super::graph::Network;
use crate::base::diagnostic::Diagnostic;
use crate::base::text::{counted, grouped};

impl Network {
    /// The connected components, the largest first, each with its processors ascending.
    pub(crate) fn components(&self) -> Vec<Vec<u32>> {
        let mut sets = UnionFind::new(self.size() as usize);
        for (p, q) in self.adjacency.links() {
            sets.union(p, q);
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
        let mut lines: Vec<String> = components.iter().take(SHOWN).map(line).collect();
        if components.len() > SHOWN {
            lines.push(format!("and {} more", grouped(components.len() - SHOWN)));
        }
        lines
    }

    /// The error for a network that is not connected, which lists its components.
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
        for (new, &p) in (0..).zip(kept) {
            positions[p as usize] = Some(new);
        }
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
