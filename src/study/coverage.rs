//! Which identifiers and local orders a sweep tries on each graph.
//!
//! A census such as `all:4` stands for every network of its size, so its graphs are tried with all that the
//! protocol can tell apart. Cases that an automorphism of the rooted graph maps to each other are tried once.

use std::sync::Arc;

use super::assignments;
use super::identifier_use::IdentifierUse;
use super::observed::Observed;
use super::scope::{Aspect, Scope};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::limits;
use crate::base::text::{flag, grouped};
use crate::network::Network;
use crate::system::IdentifierSet;

/// The value of `--ids`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ids {
    Given,
    /// With its own seed, if it has one.
    Shuffled(Option<u64>),
    Listed(Vec<i64>),
    All,
}

/// The value of `--order`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalOrders {
    Given,
    Shuffled,
}

/// Which identifiers are tried on a graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum IdCoverage {
    #[default]
    One,
    /// Every order of the default identifiers.
    Orders,
    /// Every injective assignment from the protocol's set.
    Assignments,
}

/// What is tried on each graph of one size.
#[derive(Clone, Copy, Debug, Default)]
pub struct CaseCoverage {
    pub ids: IdCoverage,
    pub tries_local_orders: bool,
}

/// A graph, and what bears on the cases that it gives for one value of the constants.
pub struct SweptGraph<'a> {
    pub network: &'a Arc<Network>,
    pub identifiers: Option<IdentifierSet>,
}

/// The flags and the protocol, as far as they bear on the coverage.
pub struct CoveragePolicy<'a> {
    pub observed: &'a Observed,
    pub ids: Option<&'a Ids>,
    pub local_orders: Option<LocalOrders>,
    pub seed: u64,
    /// Whether a flag ties inputs to positions, so that no symmetry is left.
    pub has_listed_inputs: bool,
    /// Whether a census stands for all identifiers and local orders.
    pub widens_census: bool,
}

/// A graph with its local orders and identifiers.
pub struct Labelled {
    pub network: Arc<Network>,
    /// The identifiers and their flag, if they are not the default.
    pub ids: Option<(Vec<i64>, String)>,
}

impl CoveragePolicy<'_> {
    /// The widest coverage that the limits allow. The graphs are those of one size of a census, or just one.
    pub fn coverage(&self, graphs: &[&SweptGraph<'_>]) -> CaseCoverage {
        let has_set = graphs.iter().any(|graph| graph.identifiers.is_some());
        let widest = if has_set {
            IdCoverage::Assignments
        } else {
            IdCoverage::Orders
        };
        let reads_ids = self.observed.reads_identifiers();
        let ids = if reads_ids && self.ids == Some(&Ids::All) {
            widest
        } else {
            IdCoverage::One
        };
        let mut coverage = CaseCoverage {
            ids,
            tries_local_orders: false,
        };

        let network = graphs[0].network;
        let is_small_census =
            network.census().is_some() && network.size() <= limits::WIDENED_PROCESSORS;
        if !self.widens_census || !is_small_census {
            return coverage;
        }
        if self.observed.local_orders && self.local_orders.is_none() && !network.is_of_all_orders()
        {
            coverage.tries_local_orders =
                count_local_orders(graphs) <= limits::WIDENED_LOCAL_ORDERS;
        }
        if reads_ids && self.ids.is_none() {
            let wider = [widest, IdCoverage::Orders].map(|ids| CaseCoverage { ids, ..coverage });
            return wider
                .into_iter()
                .find(|&wider| self.fits(wider, graphs))
                .unwrap_or(coverage);
        }
        coverage
    }

    /// Whether a coverage gives few enough cases on these graphs to be tried unasked.
    fn fits(&self, coverage: CaseCoverage, graphs: &[&SweptGraph<'_>]) -> bool {
        let counts = graphs.iter().map(|graph| self.count(coverage, graph));
        counts.fold(0, u64::saturating_add) <= limits::WIDENED_CASES
    }

    /// Whether the sweep, and not a flag, gives a graph several cases.
    pub fn widens(&self, coverage: CaseCoverage) -> bool {
        coverage.tries_local_orders || coverage.ids != IdCoverage::One && self.ids.is_none()
    }

    /// The number of cases on a graph. It saturates.
    pub fn count(&self, coverage: CaseCoverage, graph: &SweptGraph<'_>) -> u64 {
        let size = graph.network.size();
        let ids = match (coverage.ids, &graph.identifiers) {
            (IdCoverage::One, _) => 1,
            (IdCoverage::Assignments, Some(set)) => assignments::count_injective(set.count(), size),
            _ => assignments::count_injective(size.into(), size),
        };
        let orders = if coverage.tries_local_orders {
            graph.network.count_local_orders()
        } else {
            1
        };
        // No automorphism but the identity keeps all local orders, or all identifiers.
        ids.saturating_mul(orders) / self.symmetries(coverage, graph.network).len().max(1) as u64
    }

    /// The automorphisms by which cases may be merged, if any: those keep all that is held fixed.
    fn symmetries(&self, coverage: CaseCoverage, network: &Network) -> Vec<Vec<u32>> {
        let observed = self.observed;
        let holds_ids = observed.reads_identifiers() && coverage.ids == IdCoverage::One;
        // A ring takes its orientation from the local order of its root.
        let reads_orders = observed.local_orders || observed.orientation;
        let holds_orders = reads_orders && !coverage.tries_local_orders;
        let is_asymmetric =
            holds_ids || holds_orders || observed.numbering || self.has_listed_inputs;
        if is_asymmetric || !self.widens(coverage) {
            Vec::new()
        } else {
            network.automorphisms()
        }
    }

    /// The cases on a graph, of which there are [`Self::count`].
    pub fn cases(&self, coverage: CaseCoverage, graph: &SweptGraph<'_>) -> Result<Vec<Labelled>> {
        let mut symmetries = self.symmetries(coverage, graph.network);
        let mut networks = vec![graph.network.clone()];
        if coverage.tries_local_orders {
            networks = graph
                .network
                .in_all_local_orders(&symmetries)
                .map(Arc::new)
                .collect();
            symmetries.clear();
        }
        let assignments = self.identifiers(coverage.ids, graph, &symmetries)?;
        let mut cases = Vec::new();
        for network in networks {
            if assignments.is_empty() {
                cases.push(Labelled { network, ids: None });
                continue;
            }
            for ids in &assignments {
                let network = Arc::new(network.with_ids(ids.clone()));
                cases.push(Labelled {
                    network,
                    ids: Some((ids.clone(), self.ids_flag(ids))),
                });
            }
        }
        Ok(cases)
    }

    /// The assignments to try, or none for the default.
    fn identifiers(
        &self,
        coverage: IdCoverage,
        graph: &SweptGraph<'_>,
        symmetries: &[Vec<u32>],
    ) -> Result<Vec<Vec<i64>>> {
        let size = graph.network.size();
        let mut values = match (coverage, self.ids, &graph.identifiers) {
            (IdCoverage::Assignments, _, Some(set)) => set.least(set.count() as usize),
            (IdCoverage::Orders | IdCoverage::Assignments, ..) => graph.default_network().ids(),
            (_, Some(Ids::Shuffled(seed)), _) => {
                return Ok(vec![
                    graph
                        .default_network()
                        .with_shuffled_ids(seed.unwrap_or(self.seed))
                        .ids(),
                ]);
            }
            (_, Some(Ids::Listed(ids)), _) if ids.len() == size as usize => {
                return Ok(vec![ids.clone()]);
            }
            (_, Some(Ids::Listed(ids)), _) => {
                let title = graph.network.title();
                let size = grouped(size);
                let message = format!("`--ids` lists {}, and `{title}` needs {size}", ids.len());
                return Err(Diagnostic::error(message).into());
            }
            _ => return Ok(Vec::new()),
        };
        values.sort_unstable();
        let all = assignments::injective(&values, size);
        Ok(all
            .filter(|ids| assignments::is_canonical(ids, symmetries))
            .collect())
    }

    /// The `--ids` that gives these identifiers again.
    fn ids_flag(&self, ids: &[i64]) -> String {
        match self.ids {
            Some(Ids::Shuffled(seed)) => format!("--ids shuffle@{}", seed.unwrap_or(self.seed)),
            _ => flag(
                "--ids",
                &ids.iter().map(i64::to_string).collect::<Vec<_>>().join(","),
            ),
        }
    }

    /// The scope of a case, as to its identifiers and orders. `network` has the identifiers in force.
    pub fn scope(
        &self,
        coverage: CaseCoverage,
        graph: &SweptGraph<'_>,
        network: &Network,
    ) -> Scope {
        let mut scope = Scope::default();
        match (coverage.ids, &graph.identifiers) {
            _ if !self.observed.reads_identifiers() => {}
            (IdCoverage::One, _) => {
                scope
                    .held_fixed
                    .insert(Aspect::Identifiers, describe_ids(&network.ids()));
            }
            (IdCoverage::Assignments, Some(set)) => {
                scope.varied.insert(
                    Aspect::Identifiers,
                    format!("every assignment from {}", set.text()),
                );
            }
            _ => {
                scope
                    .varied
                    .insert(Aspect::Identifiers, "every order".to_owned());
                if self.observed.identifiers == IdentifierUse::Values {
                    scope
                        .held_fixed
                        .insert(Aspect::IdentifierValues, describe_values(network.ids()));
                }
            }
        }
        let is_shuffled = self.local_orders == Some(LocalOrders::Shuffled);
        let is_listed_whole = network.is_of_all_orders() && network.root() == 0 && !is_shuffled;
        if self.observed.local_orders && (coverage.tries_local_orders || is_listed_whole) {
            scope
                .varied
                .insert(Aspect::LocalOrders, "every one".to_owned());
        } else if self.observed.local_orders && network.max_degree() > 1 {
            let how = if is_shuffled { "shuffled" } else { "as given" };
            scope.held_fixed.insert(Aspect::LocalOrders, how.to_owned());
        }
        if self.observed.numbering && network.size() > 1 {
            scope
                .held_fixed
                .insert(Aspect::Numbering, "as given".to_owned());
        }
        scope
    }
}

impl SweptGraph<'_> {
    /// The network with its default identifiers.
    fn default_network(&self) -> Network {
        match &self.identifiers {
            Some(set) if !self.network.has_own_ids() => self
                .network
                .with_ids(set.least(self.network.size() as usize)),
            _ => Network::clone(self.network),
        }
    }
}

/// The number of ways to give local orders to some graphs, up to their automorphisms. The sum saturates.
fn count_local_orders(graphs: &[&SweptGraph<'_>]) -> u64 {
    let up_to_symmetry = |graph: &&SweptGraph<'_>| {
        graph.network.count_local_orders() / graph.network.automorphisms().len() as u64
    };
    graphs
        .iter()
        .map(up_to_symmetry)
        .fold(0, u64::saturating_add)
}

/// The most identifiers that a report lists.
const LISTED_IDS: usize = 16;

/// The identifiers of the processors in turn, or a summary of them if they are many.
fn describe_ids(ids: &[i64]) -> String {
    if ids.len() <= LISTED_IDS {
        ids.iter()
            .map(i64::to_string)
            .collect::<Vec<_>>()
            .join(", ")
    } else if ids.is_sorted() {
        format!("ascending from {} to {}", ids[0], ids[ids.len() - 1])
    } else {
        "in one order".to_owned()
    }
}

/// The set of the identifiers, whatever their order.
fn describe_values(mut ids: Vec<i64>) -> String {
    ids.sort_unstable();
    if ids.iter().copied().eq(0..ids.len() as i64) {
        "0 to n − 1".to_owned()
    } else {
        describe_ids(&ids)
    }
}
