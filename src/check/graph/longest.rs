//! The most steps or moves that a computation makes before it leaves a region.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Halt;
use super::drain::drain;
use super::graph::Graph;
use super::path::Path;
use super::set::{Chart, Set};
use super::steps::Step;
use crate::base::model::Measure;
use crate::check::Stop;

/// The worst case from `starts`, which lie in the region and are not empty. `None` if it is unbounded.
pub fn longest(
    graph: &Graph<'_>,
    starts: &Set,
    region: &Set,
    measure: Measure,
) -> Result<Option<(u64, Path)>, Halt> {
    let lengths = Chart::<AtomicU32>::new(region, graph.budget)?;
    let from = |x| {
        lengths
            .get(x)
            .map_or(0, |length| u64::from(length.load(Relaxed)))
    };
    let by = |step: &Step| {
        from(step.to)
            + if measure == Measure::Moves {
                step.movers.count_ones().into()
            } else {
                1
            }
    };
    let is_bounded = drain(graph, region, |explorer, x| {
        let length = match measure {
            Measure::Moves => explorer.expand(x)?.iter().map(by).max(),
            _ => explorer.successors(x)?.iter().map(|&y| from(y) + 1).max(),
        };
        let too_long = |_| Stop::Beyond("a computation is too long to count".to_owned());
        lengths[x].store(length.unwrap_or(0).try_into().map_err(too_long)?, Relaxed);
        Ok(())
    })?;
    if !is_bounded {
        return Ok(None);
    }
    let worst = starts
        .iter()
        .min_by_key(|&x| std::cmp::Reverse(from(x)))
        .expect("there is a start");
    let (mut path, mut explorer) = (Path::at(worst), graph.explorer());
    while region.contains(path.end()) {
        let (length, steps) = (from(path.end()), explorer.expand(path.end())?);
        let attaining = steps.iter().filter(|step| by(step) == length);
        path.steps.push(
            *attaining
                .min_by_key(|step| step.movers.count_ones())
                .expect("a step attains it"),
        );
    }
    Ok(Some((from(worst), path)))
}
