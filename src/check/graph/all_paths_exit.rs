//! Shows that every computation leaves a set, whatever the fairness, with one bit a configuration.

use std::ops::Range;

use super::Halt;
use super::graph::Graph;
use super::set::Set;
use super::shifts::Shifts;
use super::steps::Explorer;
use crate::check::Lease;

/// Marks the entries of the stack that are on the path.
const ON_PATH: u64 = 1 << 63;

/// Whether the region holds neither a terminal configuration nor a cycle.
///
/// If so, `finish` has been called on each member after all its successors in the region. Threads search
/// depth first and share what is done, so it may be called twice on one.
pub fn drain(
    graph: &Graph<'_>,
    region: &Set,
    finish: impl Fn(&mut Explorer<'_>, u64) -> Result<(), Halt> + Sync,
) -> Result<bool, Halt> {
    let open = region.copied(graph.budget)?;
    let shifts = graph
        .daemon
        .rule()
        .moves_one()
        .then(|| Shifts::new(&graph.space, &graph.menus))
        .flatten();
    let search = || Search {
        graph,
        open: &open,
        explorer: graph.explorer(),
        stack: vec![0; 1 << 10],
        lease: None,
    };
    let stuck = graph.scan_blocks(search, |search, words| {
        Ok((!search.empty(words, shifts.as_ref(), &finish)?).then_some(()))
    })?;
    Ok(stuck.is_none())
}

struct Search<'a> {
    graph: &'a Graph<'a>,
    /// What is not yet done.
    open: &'a Set,
    explorer: Explorer<'a>,
    /// The path, and above each of its configurations the successors that wait.
    stack: Vec<u64>,
    lease: Option<Lease>,
}

impl Search<'_> {
    /// Finishes all that is open in some words, unless it is stuck.
    ///
    /// Nothing marks the path in the set. A search that has met a cycle goes round it, and Brent's method sees
    /// that: each configuration is compared with the one at the last depth that was a power of two.
    #[inline(never)]
    fn empty(
        &mut self,
        words: Range<usize>,
        shifts: Option<&Shifts>,
        finish: &impl Fn(&mut Explorer<'_>, u64) -> Result<(), Halt>,
    ) -> Result<bool, Halt> {
        let (open, mut anchors) = (self.open, [0; 64]);
        'roots: for mut x in open.in_words(words) {
            let (mut height, mut depth) = (0, 0u64);
            loop {
                let quickly = match (shifts, self.stack.get_mut(height + 1..)) {
                    (Some(shifts), Some(room)) => shifts.successors(x, open, room),
                    _ => None,
                };
                let Some(count) =
                    quickly.map_or_else(|| self.successors(x, height + 1), |n| Ok(Some(n)))?
                else {
                    return Ok(false);
                };
                if count > 0 {
                    if depth > 0 && anchors[depth.ilog2() as usize] == x {
                        return Ok(false);
                    }
                    self.graph.budget.go_on()?;
                    depth += 1;
                    anchors[if depth.is_power_of_two() {
                        depth.ilog2() as usize
                    } else {
                        63
                    }] = x;
                    self.stack[height] = x | ON_PATH;
                    height += count;
                    x = self.stack[height];
                    continue;
                }
                finish(&mut self.explorer, x)?;
                open.remove_loosely(x);
                loop {
                    let Some(below) = height.checked_sub(1) else {
                        continue 'roots;
                    };
                    (height, x) = (below, self.stack[below]);
                    if x & ON_PATH != 0 {
                        finish(&mut self.explorer, x ^ ON_PATH)?;
                        open.remove_loosely(x ^ ON_PATH);
                        depth -= 1;
                    } else if open.contains(x) {
                        break;
                    }
                }
            }
        }
        Ok(true)
    }

    /// Puts the open successors on the stack from this place, and counts them. `None` if there is no step.
    #[inline(never)]
    fn successors(&mut self, x: u64, first: usize) -> Result<Option<usize>, Halt> {
        self.graph.budget.go_on()?;
        let successors = self.explorer.successors(x)?;
        if self.stack.len() < first + successors.len() + 64 {
            let room = 2 * (first + successors.len() + 64);
            self.lease = None;
            self.lease = Some(self.graph.budget.lease(8 * room as u64)?);
            self.stack.resize(room, 0);
        }
        let (room, mut count) = (&mut self.stack[first..], 0);
        for &y in successors {
            room[count] = y;
            count += usize::from(self.open.contains(y));
        }
        Ok((!successors.is_empty()).then_some(count))
    }
}
