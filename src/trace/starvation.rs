//! The processors that the loop of a trace is unfair to.

use super::record::Trace;
use crate::base::model::Fairness;
use crate::base::text::listed;
use crate::system::{System, Vm};

impl Trace {
    /// The least fairness that forbids the loop, and the processors that the loop starves in that sense.
    pub fn starved(&self, vm: &mut Vm) -> Option<(Fairness, Vec<u32>)> {
        let looped = &self.steps[self.loop_start?..];
        // The last configuration is also the first of the loop.
        let mut cells = self.last(vm);
        let mut times_enabled = vec![0; vm.size() as usize];
        for step in looped {
            for p in vm.network.processors() {
                if vm
                    .enabled_actions(p, &cells)
                    .is_ok_and(|actions| !actions.is_empty())
                {
                    times_enabled[p as usize] += 1;
                }
            }
            for made in step {
                cells[vm.row(made.processor)].copy_from_slice(&made.row);
            }
        }
        // A processor that moves in the loop is not starved.
        for made in looped.iter().flatten() {
            times_enabled[made.processor as usize] = 0;
        }
        for (fairness, least_times) in [(Fairness::Weak, looped.len()), (Fairness::Strong, 1)] {
            let is_starved = |&p: &u32| times_enabled[p as usize] >= least_times;
            let starved: Vec<u32> = vm.network.processors().filter(is_starved).collect();
            if !starved.is_empty() {
                return Some((fairness, starved));
            }
        }
        None
    }
}

/// What [`Trace::starved`] has found, in words.
pub fn starvation(system: &System, fairness: Fairness, starved: &[u32]) -> String {
    let names = listed(starved.iter().map(|&p| system.show_processor(p)), "and");
    let when = if fairness == Fairness::Weak {
        "throughout"
    } else {
        "again and again in"
    };
    if starved.len() == 1 {
        format!("processor {names} is enabled {when} the loop, and never moves")
    } else {
        format!("processors {names} are enabled {when} the loop, and never move")
    }
}
