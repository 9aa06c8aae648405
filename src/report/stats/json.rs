//! One object a cell.

use serde_json::{Map, Value as Json, json};

use crate::report::scope;
use crate::study::stats::{
    CellResult, Distribution, Fit, GrowthSeries, MEASURES, Measurement, StatsReport, Violation,
};

/// The value of the key `stats`.
const VERSION: u64 = 1;

pub fn json(report: &StatsReport<'_>) -> String {
    let mut objects: Vec<Json> = report.rows.iter().map(row).collect();
    for series in report.series.iter().filter(|series| series.grows()) {
        let growth = growth(series);
        series
            .rows()
            .for_each(|place| objects[place]["growth"] = growth.clone());
    }
    objects.iter().map(|object| format!("{object}\n")).collect()
}

/// An integer if it is whole.
fn number(value: f64) -> Json {
    if value.fract() == 0.0 && value.abs() < 1e15 {
        json!(value as i64)
    } else {
        json!(value)
    }
}

fn row(row: &CellResult<'_>) -> Json {
    let (cell, plan) = (row.cell, row.plan);
    let mut object = json!({
        "stats": VERSION,
        "protocol": cell.protocol,
        "network": cell.network,
        "n": cell.size,
        "daemon": cell.daemon,
        "constants": cell.constants,
        "settings": cell.settings,
        "seed": plan.seed,
        "trials": row.batch.trials.len(),
        "stabilized": row.stabilized,
    });
    for measure in MEASURES {
        object[measure.word()] = json!({"mean": null, "median": null, "max": null});
    }
    for (name, values) in &row.quantities {
        object[name] = distribution(values, row.command(values.extreme));
    }
    object["actions"] = row
        .actions()
        .map(|(label, mean)| (label, number(mean)))
        .collect();
    object["claims"] = row
        .claims()
        .map(|(claim, _, verdict)| (&claim.name, verdict.word()))
        .collect();
    let exercised = row.claims().filter(|(claim, ..)| claim.is_refutable);
    object["exercised"] = exercised
        .map(|(claim, tally, _)| (&claim.name, tally.exercised))
        .collect();

    let shortfalls = row.shortfalls().map(|(ending, trials, first)| {
        (
            ending.word().to_owned(),
            json!({"trials": trials, "command": row.command(first)}),
        )
    });
    let bounds = row.bounds().map(|Measurement { claim, bound, measured, claimed, unfinished }| {
        let (key, measure) = (if bound.is_expected { "mean" } else { "max" }, bound.measure);
        let mut object =
            json!({"measure": measure, key: number(measured), "sign": bound.sign, "bound": number(claimed)});
        if unfinished > 0 {
            object["unfinished"] = unfinished.into();
        }
        (claim.to_owned(), object)
    });
    let violations = row
        .claims()
        .enumerate()
        .filter_map(|(place, (claim, tally, _))| {
            Some((
                claim.name.clone(),
                violation(tally.violation.as_ref()?, row.violations(place)),
            ))
        });
    let unknown = row
        .claims()
        .filter_map(|(claim, tally, _)| Some((claim.name.clone(), tally.unknown.clone()?.into())));
    let sections: [(_, Map<_, _>); 4] = [
        ("unstabilized", shortfalls.collect()),
        ("bounds", bounds.collect()),
        ("violations", violations.collect()),
        ("unknown", unknown.collect()),
    ];
    for (key, section) in sections
        .into_iter()
        .filter(|(_, section)| !section.is_empty())
    {
        object[key] = section.into();
    }
    let extras = [
        ("faults", cell.faults.map(Json::from)),
        ("precise", row.is_precise.map(Json::from)),
    ];
    for (key, value) in extras
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)))
    {
        object[key] = value;
    }
    add_search(row, &mut object);
    if let Some(scope) = &cell.scope {
        scope::add_keys(&mut object, scope);
    }
    object
}

/// The `max` of the measure becomes the largest that was seen, by a trial or by the search.
fn add_search(row: &CellResult<'_>, object: &mut Json) {
    let Some((search, found)) = row.plan.search.as_ref().zip(row.batch.found.as_ref()) else {
        return;
    };
    let by_trials = row.distribution(search.measure).map(Distribution::max);
    object["search"] = json!({
        "measure": search.measure,
        "lower_bound": if found.is_unbounded { json!("unbounded") } else { json!(found.count) },
        "trials_max": by_trials,
        "trace": found.evidence.lines,
    });
    if Some(found.count) > by_trials {
        let measure = &mut object[search.measure.word()];
        (measure["max"], measure["command"]) = (found.count.into(), Json::Null);
    }
}

fn distribution(values: &Distribution, command: String) -> Json {
    json!({
        "mean": number(values.mean),
        "interval": values.margin.map(|margin| [values.mean - margin, values.mean + margin].map(number)),
        "deviation": values.deviation.map(number),
        "min": values.min(),
        "median": number(values.median()),
        "p95": values.percentile(95),
        "max": values.max(),
        "command": command,
    })
}

fn violation(violation: &Violation, trials: usize) -> Json {
    let Violation {
        detail,
        steps,
        command,
        shrunk,
    } = violation;
    let trace = shrunk.as_ref().map(|shrunk| &shrunk.lines);
    json!({"trials": trials, "detail": detail, "steps": steps, "command": command, "trace": trace})
}

fn growth(series: &GrowthSeries) -> Json {
    let mut object =
        json!({"family": series.family, "sizes": series.finished.len(), "n": series.finished});
    for (measure, fit) in MEASURES.into_iter().zip(series.fits) {
        object[measure.word()] = fit
            .map(|Fit { exponent, margin }| json!({"exponent": exponent, "margin": margin}))
            .into();
    }
    object
}
