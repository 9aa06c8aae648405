//! Networks: rooted graphs with frozen local orders, from families and from files.

mod adjacency;
mod attributes;
mod census;
mod components;
mod diameter;
mod families;
#[cfg(any(fuzzing, test))]
pub(crate) mod fuzz;
mod load;
mod lookup;
mod names;
mod random;
mod read;
mod relabel;
mod saved;
mod scale;
mod shape;
mod spec;
#[cfg(test)]
mod tests;
mod write;

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::Hash;
use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, OnceLock};

use self::adjacency::Adjacency;
use self::attributes::Attributes;
pub(crate) use self::load::{Disconnected, Loader};
use self::names::Names;
pub(crate) use self::read::Format;
pub(crate) use self::scale::Scale;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::limits;
use crate::base::rng::{Rng, stream};
use crate::base::text::grouped;

/// A connected undirected graph with a root, and a fixed order on each processor's neighbours.
#[derive(Clone, Debug)]
pub struct Network {
    title: String,
    adjacency: Adjacency,
    root: u32,
    /// What a file says beyond its edges.
    details: Arc<Details>,
    /// `None` where the identifiers are the positions.
    ids: Option<Vec<i64>>,
    /// On `ring:N` the right of `i` is `i + 1`, whatever the root and the local orders.
    turns_upwards: bool,
    /// Every processor is known to have the same eccentricity.
    is_symmetric: bool,
    /// The census that listed it, in which it stands for all its renamings.
    census: Option<census::Census>,
    derived: Derived,
}

#[derive(Clone, Debug, Default)]
struct Details {
    names: Names,
    attributes: Attributes,
}

/// What is computed on first use.
#[derive(Clone, Debug, Default)]
struct Derived {
    max_degree: OnceLock<usize>,
    height: OnceLock<u32>,
    diameter: OnceLock<RangeInclusive<u32>>,
    places: OnceLock<Vec<shape::Place>>,
    parents: OnceLock<Vec<u32>>,
}

impl Network {
    /// A network whose processors go by their positions, rooted at 0.
    fn new(title: String, adjacency: Adjacency) -> Self {
        static NONE: OnceLock<Arc<Details>> = OnceLock::new();
        Self {
            title,
            adjacency,
            root: 0,
            details: NONE.get_or_init(Arc::default).clone(),
            ids: None,
            turns_upwards: false,
            is_symmetric: false,
            census: None,
            derived: Derived::default(),
        }
    }

    /// A network whose title spells it out.
    fn spelled(adjacency: Adjacency) -> Self {
        Self::new(format!("adj:{adjacency}"), adjacency)
    }

    fn with_details(self, keys: Vec<Arc<str>>, attributes: Attributes) -> Self {
        let names = Names::new(keys, &attributes.nodes);
        let network = Self {
            details: Arc::new(Details { names, attributes }),
            ..self
        };
        Self {
            ids: network.ids_from_attribute().ok().flatten(),
            ..network
        }
    }

    fn with_root(self, root: u32) -> Self {
        Self {
            root,
            derived: Derived::default(),
            ..self
        }
    }

    /// What reports call it. Given to `-g`, it names the same graph again.
    pub(crate) fn title(&self) -> &str {
        &self.title
    }

    /// Its edges and local orders, spelled `adj:1,2/0,2/0,1`.
    pub(crate) fn adjacency(&self) -> String {
        format!("adj:{}", self.adjacency)
    }

    #[inline]
    pub(crate) fn size(&self) -> u32 {
        self.adjacency.size()
    }

    pub(crate) fn processors(&self) -> Range<u32> {
        self.adjacency.processors()
    }

    pub(crate) fn edges(&self) -> usize {
        self.adjacency.edges()
    }

    #[inline]
    pub(crate) fn root(&self) -> u32 {
        self.root
    }

    /// In `p`'s local order.
    #[inline]
    pub(crate) fn neighbours(&self, p: u32) -> &[u32] {
        self.adjacency.neighbours(p)
    }

    /// The place of `q` in `p`'s local order, from 0.
    #[inline]
    pub(crate) fn port(&self, p: u32, q: u32) -> Option<usize> {
        self.adjacency.port(p, q)
    }

    pub(crate) fn distances(&self, from: u32) -> Vec<u32> {
        self.adjacency.distances(from)
    }

    /// No two processors have the same name. It is the user's text, and may hold anything.
    pub(crate) fn name(&self, p: u32) -> Cow<'_, str> {
        self.details.names.name(p)
    }

    /// The processor with this name, else with this id in the file, else the only one with this label.
    pub(crate) fn find(&self, text: &str) -> Option<u32> {
        self.details.names.find(text, self.size())
    }

    pub(crate) fn node_attribute(&self, name: &str, p: u32) -> Option<&str> {
        self.details.attributes.nodes.get(name, p)
    }

    pub(crate) fn link_attribute(&self, name: &str, p: u32, q: u32) -> Option<&str> {
        self.details
            .attributes
            .links
            .get(name, (p.min(q), p.max(q)))
    }

    pub(crate) fn graph_attribute(&self, name: &str) -> Option<&str> {
        self.details.attributes.graph.get(name).map(String::as_str)
    }

    pub(crate) fn node_attribute_names(&self) -> impl Iterator<Item = &str> {
        self.details.attributes.nodes.names()
    }

    pub(crate) fn link_attribute_names(&self) -> impl Iterator<Item = &str> {
        self.details.attributes.links.names()
    }

    pub(crate) fn graph_attribute_names(&self) -> impl Iterator<Item = &str> {
        self.details.attributes.graph.keys().map(String::as_str)
    }

    /// The identifier `id_p`. Whoever uses it calls [`Self::check_ids`] first.
    #[inline]
    pub(crate) fn id(&self, p: u32) -> i64 {
        self.ids
            .as_ref()
            .map_or(i64::from(p), |ids| ids[p as usize])
    }

    /// Refuses an `id` attribute that does not give every processor an integer of its own.
    pub(crate) fn check_ids(&self) -> Result<()> {
        if self.ids.is_none() {
            self.ids_from_attribute().map_err(|cause| {
                Diagnostic::error(format!(
                    "the `id` attributes of `{}` cannot serve as identifiers",
                    self.title
                ))
                .note(cause)
                .help("give every node an integer of its own, or use `--ids shuffle`")
            })?;
        }
        Ok(())
    }

    fn ids_from_attribute(&self) -> Result<Option<Vec<i64>>, String> {
        let spellings = || {
            self.node_attribute_names()
                .filter(|name| name.eq_ignore_ascii_case("id"))
        };
        // Names ascend, so the last is `id` itself if that is present.
        let Some(attribute) = spellings().last() else {
            return Ok(None);
        };
        let id = |p| match self.node_attribute(attribute, p) {
            Some(text) => text
                .trim()
                .parse()
                .map_err(|_| format!("`{}` has the id `{text}`", self.name(p))),
            None => Err(format!("`{}` has no id", self.name(p))),
        };
        let ids: Vec<i64> = self.processors().map(id).collect::<Result<_, _>>()?;
        match first_repeat(&ids) {
            Some((p, q)) => Err(format!(
                "`{}` and `{}` both have the id {}",
                self.name(p),
                self.name(q),
                ids[p as usize]
            )),
            None => Ok(Some(ids)),
        }
    }

    /// The same network with these identifiers: distinct, and one for each processor.
    pub(crate) fn with_ids(&self, ids: Vec<i64>) -> Self {
        assert_eq!(ids.len(), self.size() as usize);
        Self {
            ids: Some(ids),
            ..self.clone()
        }
    }

    /// The same network with its identifiers dealt out again.
    pub(crate) fn with_shuffled_ids(&self, seed: u64) -> Self {
        let mut ids: Vec<i64> = self.processors().map(|p| self.id(p)).collect();
        Rng::new(seed, stream::IDS).shuffle(&mut ids);
        self.with_ids(ids)
    }
}

/// The positions of the first item that occurs twice.
fn first_repeat<T: Hash + Eq>(items: &[T]) -> Option<(u32, u32)> {
    let mut seen = HashMap::with_capacity(items.len());
    (0..)
        .zip(items)
        .find_map(|(later, item)| Some((seen.insert(item, later)?, later)))
}

/// Refuses a size, found or only declared, that is past the limits.
fn within_limits(processors: u64, edges: u64) -> Result<(), Diagnostic> {
    at_most(processors, limits::PROCESSORS, "nodes in a network")?;
    at_most(edges, limits::EDGES, "edges in a network")
}

/// Refuses too many networks, or too many processors and edges in them all.
fn within_sweep(networks: usize, size: u64) -> Result<(), Diagnostic> {
    let checked = at_most(networks as u64, limits::NETWORKS, "networks in a sweep").and(at_most(
        size,
        limits::SWEEP_SIZE,
        "nodes and edges in a sweep",
    ));
    checked.map_err(|refusal| {
        refusal.help("split the sweep, or give a range a stride: `10..1000+10`, `8..1024*2`")
    })
}

/// Whether a node attribute of this name says which node is the root.
fn marks_root(attribute: &str) -> bool {
    ["root", "is_root"]
        .iter()
        .any(|name| attribute.eq_ignore_ascii_case(name))
}

fn at_most(count: u64, limit: usize, what: &str) -> Result<(), Diagnostic> {
    if count <= limit as u64 {
        return Ok(());
    }
    Err(Diagnostic::error(format!(
        "this is past the limit of {} {what}",
        grouped(limit)
    )))
}
