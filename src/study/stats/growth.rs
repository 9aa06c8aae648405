//! Cells that differ in the size of their networks alone, and how their counts grow with it.

use std::collections::{BTreeMap, HashMap};

use super::plan::MEASURES;
use super::report::CellResult;
use super::statistics::{Distribution, Fit};
use crate::base::model::Measure;

pub struct GrowthSeries {
    /// The family of its networks, as `ring` or `gnp:n,0.1`.
    pub family: String,
    /// By the size of their networks, the places of its rows.
    pub points: BTreeMap<u32, Vec<usize>>,
    /// For steps, moves and rounds: of the means, at the sizes at which every trial stabilized.
    pub fits: [Option<Fit>; 3],
    /// Those sizes, ascending.
    pub finished: Vec<u32>,
}

/// The name of a network's family, and its parameters after the size.
fn family(network: &str) -> (&str, &str) {
    let is_name =
        |name: &str| name.len() > 1 && name.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    match network
        .split_once(':')
        .filter(|(name, _)| is_name(name) && *name != "adj")
    {
        Some((name, rest)) => {
            let unseeded = rest.split('@').next().unwrap_or(rest);
            (
                name,
                unseeded
                    .split_once(',')
                    .map_or("", |(_, parameters)| parameters),
            )
        }
        None => ("graphs", ""),
    }
}

impl GrowthSeries {
    /// A parameter such as the `P` of `gnp` splits a family only if it has two values at one size.
    pub fn of(rows: &[CellResult<'_>]) -> Vec<Self> {
        let (mut parameters, mut is_split) = (HashMap::new(), HashMap::<&str, bool>::new());
        for row in rows {
            let (name, own) = family(&row.cell.network);
            *is_split.entry(name).or_default() |=
                *parameters.entry((name, row.cell.size)).or_insert(own) != own;
        }
        let (mut all, mut places) = (Vec::<Self>::new(), HashMap::new());
        for (place, CellResult { cell, .. }) in rows.iter().enumerate() {
            let (name, own) = family(&cell.network);
            let family = if is_split[name] {
                format!("{name}:n,{own}")
            } else {
                name.to_owned()
            };
            let key = (
                &cell.protocol,
                &cell.daemon,
                &cell.settings,
                cell.faults,
                family.clone(),
            );
            let series = *places.entry(key).or_insert(all.len());
            all.extend((series == all.len()).then(|| Self {
                family,
                points: BTreeMap::new(),
                fits: [None; 3],
                finished: Vec::new(),
            }));
            all[series].points.entry(cell.size).or_default().push(place);
        }
        for series in &mut all {
            let points = series.curve(rows, Measure::Steps);
            series.finished = points
                .filter(|(.., is_whole)| *is_whole)
                .map(|(size, ..)| size)
                .collect();
            series.fits = MEASURES.map(|measure| {
                let whole = series.curve(rows, measure).filter(|point| point.2);
                Fit::of(whole.map(|(size, distribution, _)| (size.into(), distribution.mean)))
            });
        }
        all
    }

    /// For each size: the trials on all its networks, and whether every one of them stabilized.
    pub fn curve(
        &self,
        rows: &[CellResult<'_>],
        measure: Measure,
    ) -> impl Iterator<Item = (u32, Distribution, bool)> {
        self.points.iter().filter_map(move |(&size, places)| {
            let trials = || places.iter().flat_map(|&place| &rows[place].batch.trials);
            let distribution = Distribution::of(trials(), |trial| Some(trial.counts.of(measure)))?;
            let is_whole = distribution.sorted.len() == trials().count();
            Some((size, distribution, is_whole))
        })
    }

    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.points.values().flatten().copied()
    }

    /// Whether it has several sizes.
    pub fn grows(&self) -> bool {
        self.points.len() > 1
    }
}
