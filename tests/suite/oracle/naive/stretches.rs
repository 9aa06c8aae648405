//! The stretches of `between`.

use std::collections::BTreeSet;

use super::closure;
use super::evaluate::Names;
use super::space::{Region, Space, Step};
use super::value::{Result, relates};
use crate::oracle::term::Term;

/// Whether a stretch with this count breaks the claim. One that has not ended can break only `≤` and `<`.
pub fn is_wrong(count: i64, has_ended: bool, sign: &str, bound: i64) -> bool {
    match sign {
        _ if has_ended => !relates(sign, count.cmp(&bound)),
        "≤" => count > bound,
        "<" => count >= bound,
        _ => false,
    }
}

/// Where a condition of `between` holds. It speaks of steps or of configurations, so one of these is empty.
#[derive(Default)]
struct Occurrences {
    steps: BTreeSet<Step>,
    configurations: Region,
}

/// The count of a stretch, and the configuration that it has come to unless it has ended.
pub type Stretch = (i64, Option<usize>);

impl Space<'_> {
    fn occurrences(&self, met: &Region, names: &Names, condition: &Term) -> Result<Occurrences> {
        Ok(match self.world.protocol.speaks_of_a_step(condition) {
            true => Occurrences {
                steps: self.steps_satisfying(met, names, condition)?,
                ..Default::default()
            },
            false => Occurrences {
                configurations: self.satisfying(met, names, condition)?,
                ..Default::default()
            },
        })
    }

    /// Every stretch of every finite computation, where `cap` stands for any greater count too.
    pub fn stretches(
        &self,
        starts: &Region,
        names: &Names,
        [t, w, u]: [&Term; 3],
        cap: i64,
    ) -> Result<BTreeSet<Stretch>> {
        let met = self.met(starts);
        let (t, w) = (
            self.occurrences(&met, names, t)?,
            self.occurrences(&met, names, w)?,
        );
        let u = self.steps_satisfying(&met, names, u)?;
        let makes_t_true = |&(choice, to): &Step| {
            t.configurations.contains(&to) && !t.configurations.contains(&self.choices[choice].from)
        };
        let taking = |step: Step, count: i64| {
            let goes_on = !makes_t_true(&step) && !w.configurations.contains(&step.1);
            (
                (count + i64::from(u.contains(&step))).min(cap),
                goes_on.then_some(step.1),
            )
        };

        let mut opened: Vec<Stretch> = t.steps.iter().map(|&step| taking(step, 0)).collect();
        opened.extend(
            (starts & &t.configurations)
                .into_iter()
                .map(|start| (0, Some(start))),
        );
        opened.extend(
            self.steps(&met)
                .into_iter()
                .filter(makes_t_true)
                .map(|(_, to)| (0, Some(to))),
        );
        Ok(closure(opened, |&(count, at)| {
            let next = |step| match t.steps.contains(&step) || w.steps.contains(&step) {
                true => (count, None),
                false => taking(step, count),
            };
            at.into_iter()
                .flat_map(|at| self.steps_from(at))
                .map(next)
                .collect()
        }))
    }
}
