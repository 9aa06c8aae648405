//! The rows of a sweep's table. The cases that differ only in identifiers, local orders or inputs share one.

use std::collections::HashMap;

use serde_json::Value as Json;

use super::sweep::{has_verdict, size, text};
use crate::base::text::grouped;
use crate::report::table::{Cell, Tone};

/// The objects of some checks on one graph. There is at least one.
pub struct Row<'a>(pub Vec<&'a Json>);

/// The graph of a check, whatever its local orders.
pub fn graph(check: &Json) -> &Json {
    check.get("graph").unwrap_or(&check["network"])
}

/// Graphs with a failure come first, from the smallest. Within one, the rows of a model stay together.
pub fn rows(checks: &[Json]) -> Vec<Row<'_>> {
    let mut graphs: Vec<&[Json]> = checks.chunk_by(|a, b| graph(a) == graph(b)).collect();
    graphs.sort_by_cached_key(|checks| {
        let size = checks
            .iter()
            .filter(|check| has_verdict(check, "fails"))
            .map(size)
            .min();
        (size.is_none(), size)
    });
    graphs.into_iter().flat_map(rows_of_graph).collect()
}

fn rows_of_graph(checks: &[Json]) -> Vec<Row<'_>> {
    let mut models = Vec::new();
    let mut rows: Vec<(usize, Row<'_>)> = Vec::new();
    let mut shared = HashMap::new();
    for check in checks {
        let model = (&check["daemon"], &check["fairness"]);
        if !models.contains(&model) {
            models.push(model);
        }
        let rank = models.iter().position(|&known| known == model).unwrap_or(0);
        let index = match check.get("graph") {
            Some(_) => *shared
                .entry((rank, check["set"].to_string()))
                .or_insert(rows.len()),
            None => rows.len(),
        };
        if index == rows.len() {
            rows.push((rank, Row(Vec::new())));
        }
        rows[index].1.0.push(check);
    }
    rows.sort_by_key(|(rank, _)| *rank);
    rows.into_iter().map(|(_, row)| row).collect()
}

impl Row<'_> {
    pub fn first(&self) -> &Json {
        self.0[0]
    }

    /// The one value that the checks have, or the least and the greatest.
    pub fn range(&self, value: impl Fn(&Json) -> &Json, show: impl Fn(&Json) -> String) -> Cell {
        let values = || self.0.iter().map(|check| value(check));
        let ends = values()
            .min_by(|a, b| order(a, b))
            .zip(values().max_by(|a, b| order(a, b)));
        match ends {
            Some((least, most)) if least != most => {
                Cell::number(format!("{} to {}", show(least), show(most)))
            }
            _ => Cell::number(show(value(self.first()))),
        }
    }

    /// The worst of a figure.
    pub fn largest(&self, value: impl Fn(&Json) -> &Json) -> Cell {
        let most = self
            .0
            .iter()
            .map(|check| value(check))
            .max_by(|a, b| order(a, b));
        Cell::number(most.map(text).unwrap_or_default())
    }

    /// How often a claim fails or is unknown, or else its count nearest to the bound.
    pub fn verdict(&self, claim: &str) -> Cell {
        let verdict = |check: &Json| {
            check["claims"][claim]
                .as_str()
                .unwrap_or("holds")
                .to_owned()
        };
        for word in ["fails", "unknown"]
            .into_iter()
            .filter(|_| self.0.len() > 1)
        {
            let count = self.0.iter().filter(|check| verdict(check) == word).count();
            if count > 0 {
                return Cell::new(
                    format!("{word} in {}", grouped(count)),
                    Tone::of_verdict(word),
                );
            }
        }
        let is_vacuous = |check: &Json| {
            check["vacuous"]
                .as_array()
                .is_some_and(|names| names.contains(&claim.into()))
        };
        let exercised = self.0.iter().filter(|check| !is_vacuous(check));
        let slack = |check: &Json| slack(&check["bounds"][claim]);
        let Some(tightest) = exercised.min_by(|a, b| slack(a).total_cmp(&slack(b))) else {
            return Cell::new("vacuous", Tone::Doubtful);
        };
        let word = verdict(tightest);
        let measured = tightest["bounds"][claim]["text"]
            .as_str()
            .filter(|_| word != "unknown");
        Cell::new(measured.unwrap_or(&word), Tone::of_verdict(&word))
    }
}

/// `unbounded` is larger than `unknown`, and that than any number.
fn order(a: &Json, b: &Json) -> std::cmp::Ordering {
    let magnitude = |value: &Json| {
        value.as_f64().unwrap_or(if value == "unbounded" {
            f64::INFINITY
        } else {
            f64::MAX
        })
    };
    magnitude(a)
        .total_cmp(&magnitude(b))
        .then_with(|| a.to_string().cmp(&b.to_string()))
}

/// How far a count is from its bound, which is written as an integer or a fraction.
fn slack(measured: &Json) -> f64 {
    let distance = || {
        let bound = measured["bound"].as_str()?;
        let (numerator, denominator) = bound.split_once('/').unwrap_or((bound, "1"));
        let bound = numerator.parse::<f64>().ok()? / denominator.parse::<f64>().ok()?;
        Some((measured["value"].as_f64()? - bound).abs())
    };
    distance().unwrap_or(f64::INFINITY)
}
