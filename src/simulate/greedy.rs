//! The greedy strategy, which makes the move after which a score is largest.
//!
//! The daemon decides each `choose` too. It cannot foresee `random`, and rates such a move by its mean score.

use super::computation::Computation;
use crate::base::rng::Rng;
use crate::system::{Code, EnabledAction, EvalContext, EvalError, Value};

/// A mean as its whole part and the rest, so that large integers compare exactly.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct MeanScore {
    whole: i64,
    fraction: f64,
}

/// A move that the daemon could make.
struct RatedMove {
    score: MeanScore,
    processor: u32,
    action: EnabledAction,
    /// The new row, unless chance decides it.
    row: Option<Vec<Value>>,
}

/// Stages a move with the best score, drawn uniformly among those that tie.
pub fn stage_greedy_move(
    score: Code,
    computation: &mut Computation,
    rng: &mut Rng,
) -> Result<(), EvalError> {
    let mut enabled = computation.enabled().list().to_vec();
    enabled.sort_unstable();
    let mut best = Vec::new();
    for p in enabled {
        let (vm, cells) = computation.parts();
        for action in vm.enabled_actions(p, cells)?.to_vec() {
            for rated in rate_action(score, computation, p, action)? {
                keep_if_best(&mut best, rated);
            }
        }
    }
    let chosen = best.swap_remove(rng.below(best.len() as u64) as usize);
    computation.begin();
    match chosen.row {
        Some(row) => computation.stage_row(chosen.processor, Some(chosen.action), &row),
        None => computation.stage(chosen.processor, chosen.action, rng)?,
    }
    Ok(())
}

/// Keeps `best` the list of the moves that share the highest score so far.
fn keep_if_best(best: &mut Vec<RatedMove>, rated: RatedMove) {
    if best
        .first()
        .is_some_and(|leader| leader.score < rated.score)
    {
        best.clear();
    }
    if best
        .first()
        .is_none_or(|leader| leader.score == rated.score)
    {
        best.push(rated);
    }
}

/// Rates each outcome of an enabled action or, if it draws by `random`, the action as a whole.
fn rate_action(
    score: Code,
    computation: &mut Computation,
    processor: u32,
    action: EnabledAction,
) -> Result<Vec<RatedMove>, EvalError> {
    let mut outcomes = Vec::new();
    let mut is_random = false;
    let (vm, cells) = computation.parts();
    vm.outcomes(processor, action, cells, |_, row, picks| {
        is_random |= picks.iter().any(|pick| pick.by_chance && pick.count > 1);
        let probability = picks
            .iter()
            .fold(1.0, |product, pick| product / pick.count as f64);
        outcomes.push((row.to_vec(), probability));
    })?;

    let mut rated = Vec::new();
    let mut mean = 0.0;
    for (mut row, probability) in outcomes {
        let whole = score_with_row(score, computation, processor, &mut row)?;
        mean += probability * whole as f64;
        rated.push(RatedMove {
            score: MeanScore {
                whole,
                fraction: 0.0,
            },
            processor,
            action,
            row: Some(row),
        });
    }
    if is_random {
        let score = MeanScore {
            whole: mean.floor() as i64,
            fraction: mean - mean.floor(),
        };
        return Ok(vec![RatedMove {
            score,
            processor,
            action,
            row: None,
        }]);
    }
    Ok(rated)
}

/// The score if `p` had this row. A true condition scores 1.
fn score_with_row(
    score: Code,
    computation: &mut Computation,
    p: u32,
    row: &mut [Value],
) -> Result<i64, EvalError> {
    computation.supposing(p, row, |vm, cells| {
        match vm.evaluate(score, &[], &EvalContext::of(cells))? {
            Value::Bool(truth) => Ok(truth.into()),
            value => vm.integer(value),
        }
    })
}
