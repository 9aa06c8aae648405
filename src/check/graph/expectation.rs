//! The largest expected number of steps before a computation leaves a region, between proved bounds.
//!
//! Iteration only makes a guess `v`. If one more step of it changes no value by more than `δ`, rounding
//! included, then `v / (1 + δ)` lies below the true values and `v / (1 - δ)` above them.

use std::ops::ControlFlow::Continue;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Halt;
use super::components::components;
use super::graph::Graph;
use super::path::Path;
use super::set::{Chart, Set};
use super::steps::Explorer;
use super::walk::Walk;
use crate::check::{Figure, Stop};

/// Iteration ends when no value changes by more than this.
const SETTLED: f64 = 1e-12;

/// The expectation from the worst of `starts`, which lie in the region and are not empty.
/// No daemon can keep a computation in the region with a positive probability.
pub fn expectation(graph: &Graph<'_>, starts: &Set, region: &Set) -> Result<(Figure, Path), Halt> {
    let values = guess(graph, region)?;
    // The bits of positive floats are in the order of their values.
    let largest = AtomicU64::new(0);
    let roundings = f64::from(3 * graph.machine.size() + 16);
    graph.for_each(
        region,
        || graph.explorer(),
        |explorer, x| {
            explorer.expand(x)?;
            let mean = |lottery: std::ops::Range<usize>| {
                exact_sum(lottery.map(|place| term(explorer, &values, place)))
            };
            let next = 1.0 + explorer.lotteries().map(mean).fold(0.0, f64::max);
            let change = (next - values[x]).abs() + roundings * f64::EPSILON * next;
            largest.fetch_max(change.to_bits(), Relaxed);
            Ok(())
        },
    )?;
    let change = f64::from_bits(largest.into_inner()) + 4.0 * f64::EPSILON;
    if change.is_nan() || change >= 0.5 {
        return Err(Stop::Beyond("the expectation is too large to bound".to_owned()).into());
    }
    let worst = starts
        .iter()
        .min_by(|&x, &y| values[y].total_cmp(&values[x]))
        .expect("there is a start");
    Ok((
        Figure::Within(
            values[worst] / (1.0 + change),
            values[worst] / (1.0 - change),
        ),
        Path::at(worst),
    ))
}

fn chance(explorer: &Explorer<'_>, place: usize) -> f64 {
    explorer.chances.get(place).copied().unwrap_or(1.0)
}

fn term(explorer: &Explorer<'_>, values: &Chart<f64>, place: usize) -> f64 {
    values
        .get(explorer.steps[place].to)
        .map_or(0.0, |value| value * chance(explorer, place))
}

/// Kahan's summation, whose error does not grow with the number of terms.
fn exact_sum(terms: impl Iterator<Item = f64>) -> f64 {
    let add = |(sum, lost): (f64, f64), term: f64| {
        let next = sum + (term - lost);
        (next, (next - sum) - (term - lost))
    };
    terms.fold((0.0, 0.0), add).0
}

/// Iterates on one component at a time, each after those that it leads to.
fn guess(graph: &Graph<'_>, region: &Set) -> Result<Chart<f64>, Halt> {
    let mut values = Chart::<f64>::new(region, graph.budget)?;
    components(graph, Walk::within(region), |component, walker| {
        let (explorer, mut has_changed) = (&mut walker.explorer, true);
        while std::mem::take(&mut has_changed) {
            for &x in component.members.iter().rev() {
                graph.budget.go_on()?;
                explorer.expand(x)?;
                // Waiting in place is solved for, since it can be very long.
                let solved = |lottery: std::ops::Range<usize>| {
                    let away = lottery.filter(|&place| explorer.steps[place].to != x);
                    let add = |(sum, all), place| {
                        (
                            sum + term(explorer, &values, place),
                            all + chance(explorer, place),
                        )
                    };
                    let (sum, all) = away.fold((1.0, 0.0), add);
                    sum / all
                };
                let value = explorer.lotteries().map(solved).fold(values[x], f64::max);
                has_changed |= component.members.len() > 1 && value - values[x] > SETTLED;
                values[x] = value;
            }
        }
        Ok(Continue(()))
    })?;
    Ok(values)
}
