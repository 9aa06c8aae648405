//! Cells that differ in the size of their networks alone, and how their counts grow with it.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexMap;

use super::cell_result::CellResult;
use super::plan::MEASURES;
use super::statistics::{Distribution, Fit};
use crate::base::model::Measure;

/// One protocol, with one daemon and one setting, on the networks of one family.
pub struct GrowthSeries {
    /// The family of its networks, as `ring` or `gnp:n,0.1`.
    pub family: String,
    /// The indices of its rows, by the size of their networks.
    pub points: BTreeMap<u32, Vec<usize>>,
    /// For steps, moves and rounds: the fit of the means at the sizes in `finished`.
    pub fits: [Option<Fit>; 3],
    /// The sizes at which every trial stabilized, ascending.
    pub finished: Vec<u32>,
}

/// The trials on all the networks of one size.
pub struct GrowthPoint {
    pub size: u32,
    pub distribution: Distribution,
    pub has_all_stabilized: bool,
}

/// The name of a network's family, and its parameters after the size. Files and spelled graphs are one family.
fn family_and_parameters(network: &str) -> (&str, &str) {
    let is_family = |name: &str| {
        name.len() > 1 && name != "adj" && name.chars().all(|c| c.is_ascii_lowercase() || c == '-')
    };
    let Some((name, rest)) = network.split_once(':').filter(|(name, _)| is_family(name)) else {
        return ("graphs", "");
    };
    let unseeded = rest.split('@').next().unwrap_or(rest);
    let (_size, parameters) = unseeded.split_once(',').unwrap_or((unseeded, ""));
    (name, parameters)
}

/// The families that have two values of a parameter, such as the `P` of `gnp`, at one size.
fn split_families<'a>(rows: &[CellResult<'a>]) -> HashSet<&'a str> {
    let mut first_parameters = HashMap::new();
    let mut split = HashSet::new();
    for row in rows {
        let (name, parameters) = family_and_parameters(&row.cell.network);
        if *first_parameters
            .entry((name, row.cell.size))
            .or_insert(parameters)
            != parameters
        {
            split.insert(name);
        }
    }
    split
}

impl GrowthSeries {
    /// Sorts the rows into series. A parameter splits a family only if it has two values at one size, since
    /// it may otherwise be a function of the size.
    pub fn of(rows: &[CellResult<'_>]) -> Vec<Self> {
        let split = split_families(rows);
        let mut series: IndexMap<_, BTreeMap<u32, Vec<usize>>> = IndexMap::new();
        for (index, CellResult { cell, .. }) in rows.iter().enumerate() {
            let (name, parameters) = family_and_parameters(&cell.network);
            let family = if split.contains(name) {
                format!("{name}:n,{parameters}")
            } else {
                name.to_owned()
            };
            let key = (
                family,
                &cell.protocol,
                &cell.daemon,
                &cell.settings,
                cell.faults,
            );
            series
                .entry(key)
                .or_default()
                .entry(cell.size)
                .or_default()
                .push(index);
        }
        series
            .into_iter()
            .map(|((family, ..), points)| Self::fitted(family, points, rows))
            .collect()
    }

    /// Fits a power law to each measure. Sizes at which some trial did not stabilize would bias it, and are left out.
    fn fitted(family: String, points: BTreeMap<u32, Vec<usize>>, rows: &[CellResult<'_>]) -> Self {
        let unfitted = Self {
            family,
            points,
            fits: [None; 3],
            finished: Vec::new(),
        };
        let whole = |measure| {
            unfitted
                .curve(rows, measure)
                .filter(|point| point.has_all_stabilized)
        };
        let means =
            |measure| whole(measure).map(|point| (point.size.into(), point.distribution.mean));
        Self {
            finished: whole(Measure::Steps).map(|point| point.size).collect(),
            fits: MEASURES.map(|measure| Fit::of(means(measure))),
            ..unfitted
        }
    }

    /// A point for each size at which any trial stabilized.
    pub fn curve(
        &self,
        rows: &[CellResult<'_>],
        measure: Measure,
    ) -> impl Iterator<Item = GrowthPoint> {
        self.points.iter().filter_map(move |(&size, indices)| {
            let trials = || indices.iter().flat_map(|&index| &rows[index].batch.trials);
            let distribution = Distribution::of(trials(), |trial| Some(trial.counts.of(measure)))?;
            let has_all_stabilized = distribution.sorted.len() == trials().count();
            Some(GrowthPoint {
                size,
                distribution,
                has_all_stabilized,
            })
        })
    }

    pub fn fit(&self, measure: Measure) -> Option<Fit> {
        self.fits[MEASURES.iter().position(|&own| own == measure)?]
    }

    /// The indices of its rows, from the smallest network. There is at least one.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.points.values().flatten().copied()
    }

    /// Whether the series has several sizes.
    pub fn grows(&self) -> bool {
        self.points.len() > 1
    }
}
