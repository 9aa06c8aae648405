//! Tells apart what the daemon decides in a move from what chance does.

use crate::base::limits;
use crate::ir::Uses;
use crate::syntax::deeper;
use crate::vm::{EnabledAction, EvalError, Pick, Value, Vm};

/// The ends among which chance picks, each with its odds: its chance is one in so many. Ends may repeat.
pub type Lottery = Vec<(u64, u64)>;

impl Vm {
    /// The lotteries among which the daemon may pick when an enabled action runs. `end` numbers a new row.
    pub fn lotteries(
        &mut self,
        p: u32,
        offer: EnabledAction,
        cells: &[Value],
        end: impl Fn(&super::System, &[Value]) -> u64,
    ) -> Result<Vec<Lottery>, EvalError> {
        let statement = &self.system.protocol.actions[offer.action as usize].statement;
        let (span, is_random) = (statement.span, statement.uses.any(Uses::CHANCE));
        let (mut certain, mut drawn) = (Vec::new(), Vec::new());
        self.outcomes(p, offer, cells, |machine, row, picks| match is_random {
            true => drawn.push((end(machine, row), picks.to_vec())),
            false => certain.push(vec![(end(machine, row), 1)]),
        })?;
        certain.sort_unstable();
        certain.dedup();
        let too_many = || {
            EvalError::limit("this mixes `choose` and `random` in too many ways to list").at(span)
        };
        if is_random {
            lotteries(&drawn, 0).ok_or_else(too_many)
        } else {
            Ok(certain)
        }
    }
}

/// One lottery for each way to answer every `choose`, given the draws before it. The ends share their
/// first `depth` picks.
fn lotteries(ends: &[(u64, Vec<Pick>)], depth: usize) -> Option<Vec<Lottery>> {
    let Some(pick) = ends[0].1.get(depth) else {
        return Some(vec![vec![(ends[0].0, 1)]]);
    };
    let size = |all: &[Lottery]| all.iter().map(Vec::len).sum::<usize>();
    let mut all = if pick.by_chance {
        vec![Lottery::new()]
    } else {
        Vec::new()
    };
    for branch in ends.chunk_by(|a, b| a.1[depth] == b.1[depth]) {
        let mut inner = deeper(|| lotteries(branch, depth + 1))?;
        if !pick.by_chance {
            all.append(&mut inner);
            continue;
        }
        for (_, odds) in inner.iter_mut().flatten() {
            *odds = odds.checked_mul(pick.count)?;
        }
        match &inner[..] {
            [only] => all.iter_mut().for_each(|lottery| lottery.extend(only)),
            _ if size(&all) * inner.len() + size(&inner) * all.len() > limits::OUTCOMES => {
                return None;
            }
            _ => {
                all = all
                    .iter()
                    .flat_map(|a| inner.iter().map(|b| [&a[..], b].concat()))
                    .collect()
            }
        }
    }
    all.sort_unstable();
    all.dedup();
    (size(&all) <= limits::OUTCOMES).then_some(all)
}
