//! One row a trial, for R and pandas.

use itertools::Itertools;

use crate::base::text::csv_row;
use crate::study::stats::{MEASURES, PlanCell, StatsReport, Trial};

/// The columns that depend on the cells. A cell that lacks a constant or an action leaves its field empty.
struct CsvColumns<'a> {
    has_faults: bool,
    constants: Vec<&'a String>,
    actions: Vec<&'a String>,
}

/// Hands each line to `sink`.
pub fn csv(report: &StatsReport<'_>, mut sink: impl FnMut(String)) {
    let columns = CsvColumns::of(&report.plan.cells);
    sink(csv_row(columns.titles()));
    let first_seed = report.plan.first_seed();
    for row in &report.rows {
        for (number, trial) in (0..).zip(&row.batch.trials) {
            sink(csv_row(columns.fields(
                row.cell,
                trial,
                number,
                first_seed + number,
            )));
        }
    }
}

impl<'a> CsvColumns<'a> {
    fn of(cells: &'a [PlanCell]) -> Self {
        Self {
            has_faults: cells.iter().any(|cell| cell.faults.is_some()),
            constants: cells
                .iter()
                .flat_map(|cell| cell.constants.keys())
                .unique()
                .collect(),
            actions: cells
                .iter()
                .flat_map(|cell| &cell.actions)
                .unique()
                .collect(),
        }
    }

    fn titles(&self) -> Vec<String> {
        let common =
            "protocol network n daemon settings trial seed stabilized ending steps moves rounds";
        let mut titles: Vec<String> = common.split(' ').map(str::to_owned).collect();
        if self.has_faults {
            titles.extend(["faults", "fault_step", "others", "spread"].map(str::to_owned));
        }
        titles.extend(self.constants.iter().map(|name| format!("constant_{name}")));
        titles.extend(self.actions.iter().map(|label| format!("moves_{label}")));
        titles.push("violated".to_owned());
        titles
    }

    /// The fields of one trial, in the order of the titles. `number` counts from 0.
    fn fields(&self, cell: &PlanCell, trial: &Trial, number: u64, seed: u64) -> Vec<String> {
        let mut fields = vec![
            cell.protocol.clone(),
            cell.network.clone(),
            cell.size.to_string(),
            cell.daemon.clone(),
            cell.settings.join(" "),
            (number + 1).to_string(),
            seed.to_string(),
            trial.has_stabilized().to_string(),
            trial.ending.word().to_owned(),
        ];
        fields.extend(MEASURES.map(|measure| trial.counts.of(measure).to_string()));
        if self.has_faults {
            fields.push(or_empty(cell.faults));
            fields.push(or_empty(trial.recovery.map(|recovery| recovery.lead)));
            fields.push(or_empty(trial.recovery.map(|recovery| recovery.others)));
            fields.push(or_empty(trial.recovery.map(|recovery| recovery.spread)));
        }
        for &name in &self.constants {
            let value = cell.constants.get(name);
            let word = value.and_then(|value| value.as_str());
            fields.push(word.map_or_else(|| or_empty(value), str::to_owned));
        }
        for &label in &self.actions {
            let index = cell.actions.iter().position(|own| own == label);
            fields.push(or_empty(index.and_then(|index| trial.actions.get(index))));
        }
        let violated = trial
            .violated
            .iter()
            .filter_map(|&index| cell.claims.get(index));
        fields.push(violated.map(|claim| &claim.name).join("; "));
        fields
    }
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
