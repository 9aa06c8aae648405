//! The processors that the loop of a trace is unfair to.

use super::Trace;
use crate::base::model::Fairness;
use crate::base::text::listed;
use crate::system::{System, Vm};

impl Trace {
    /// The least fairness that forbids its loop, and those whom the loop starves in that sense.
    pub fn starved(&self, machine: &mut Vm) -> Option<(Fairness, Vec<u32>)> {
        let looped = &self.steps[self.loop_start?..];
        // The last configuration is also the first of the loop.
        let mut cells = self.last(machine);
        let mut times_enabled = vec![0; machine.size() as usize];
        for step in looped {
            for (p, times) in (0..).zip(&mut times_enabled) {
                *times += usize::from(
                    machine
                        .offers(p, &cells)
                        .is_ok_and(|offers| !offers.is_empty()),
                );
            }
            for made in step {
                cells[machine.row(made.processor)].copy_from_slice(&made.row);
            }
        }
        for made in looped.iter().flatten() {
            times_enabled[made.processor as usize] = 0;
        }
        [(Fairness::Weak, looped.len()), (Fairness::Strong, 1)]
            .into_iter()
            .find_map(|(fairness, least)| {
                let starved = (0..machine.size()).filter(|&p| times_enabled[p as usize] >= least);
                let starved: Vec<u32> = starved.collect();
                (!starved.is_empty()).then_some((fairness, starved))
            })
    }
}

/// What [`Trace::starved`] has found, in words.
pub fn starvation(machine: &System, fairness: Fairness, starved: &[u32]) -> String {
    let names = listed(starved.iter().map(|&p| machine.show_processor(p)), "and");
    let (who, moves) = match starved.len() {
        1 => (format!("processor {names} is"), "moves"),
        _ => (format!("processors {names} are"), "move"),
    };
    let when = if fairness == Fairness::Weak {
        "throughout"
    } else {
        "again and again in"
    };
    format!("{who} enabled {when} the loop, and never {moves}")
}
