//! One row a trial, for R and pandas.

use crate::base::text::csv_row;
use crate::study::stats::{MEASURES, PlanCell, StatsReport};

/// The names that any cell has, each once and in order.
fn union<'a, I: Iterator<Item = &'a String>>(
    cells: &'a [PlanCell],
    names: impl Fn(&'a PlanCell) -> I,
) -> Vec<&'a String> {
    let mut seen = std::collections::HashSet::new();
    cells
        .iter()
        .flat_map(names)
        .filter(|name| seen.insert(*name))
        .collect()
}

/// Hands each line to `sink`.
pub fn csv(report: &StatsReport<'_>, mut sink: impl FnMut(String)) {
    let (cells, first_seed) = (&report.plan.cells, report.plan.first_seed());
    let (constants, actions) = (
        union(cells, |cell| cell.constants.keys()),
        union(cells, |cell| cell.actions.iter()),
    );
    let words = |words: &str| {
        words
            .split_whitespace()
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let has_faults = cells.iter().any(|cell| cell.faults.is_some());
    let mut titles =
        words("protocol network n daemon settings trial seed stabilized ending steps moves rounds");
    titles.extend(words(if has_faults {
        "faults fault_step others spread"
    } else {
        ""
    }));
    titles.extend(constants.iter().map(|name| format!("constant_{name}")));
    titles.extend(actions.iter().map(|label| format!("moves_{label}")));
    sink(csv_row(titles.into_iter().chain(words("violated"))));

    let text = |value: Option<u64>| value.map(|value| value.to_string()).unwrap_or_default();
    for row in &report.rows {
        let cell = row.cell;
        let constant = |name: &&String| {
            cell.constants.get(*name).map(|value| {
                value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned)
            })
        };
        let places: Vec<_> = actions
            .iter()
            .map(|&label| cell.actions.iter().position(|own| own == label))
            .collect();
        for (number, trial) in (0..).zip(&row.batch.trials) {
            let mut fields = vec![
                cell.protocol.clone(),
                cell.network.clone(),
                cell.size.to_string(),
            ];
            fields.extend([cell.daemon.clone(), cell.settings.join(" ")]);
            fields.extend([number + 1, first_seed + number].map(|value| value.to_string()));
            fields.extend([
                trial.has_stabilized().to_string(),
                trial.ending.word().to_owned(),
            ]);
            fields.extend(MEASURES.map(|measure| trial.counts.of(measure).to_string()));
            if has_faults {
                let figures = trial
                    .recovery
                    .map(|recovery| [recovery.lead, recovery.others, recovery.spread]);
                fields.push(text(cell.faults.map(u64::from)));
                fields.extend([0, 1, 2].map(|place| text(figures.map(|figures| figures[place]))));
            }
            fields.extend(
                constants
                    .iter()
                    .map(|name| constant(name).unwrap_or_default()),
            );
            fields.extend(
                places
                    .iter()
                    .map(|place| text(place.and_then(|place| trial.actions.get(place).copied()))),
            );
            let violated = trial
                .violated
                .iter()
                .filter_map(|&place| Some(cell.claims.get(place)?.name.as_str()));
            fields.push(violated.collect::<Vec<_>>().join("; "));
            sink(csv_row(fields));
        }
    }
}
