//! The one definition of a step: which sets of enabled processors a daemon's rule allows to move together.

use std::ops::Range;

use crate::base::model::StepRule;
use crate::network::Network;

/// Why a set of enabled processors is not a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepViolation {
    NobodyMoves,
    SeveralMove,
    NeighboursMove(u32, u32),
    SomeAreIdle,
}

impl StepRule {
    /// Whether `movers` may move together. They ascend, and are among the `enabled` processors that are enabled.
    pub fn allows(
        self,
        network: &Network,
        movers: &[u32],
        enabled: usize,
    ) -> Result<(), StepViolation> {
        if movers.is_empty() {
            return Err(StepViolation::NobodyMoves);
        }
        if self.moves_one() && movers.len() > 1 {
            return Err(StepViolation::SeveralMove);
        }
        if self.moves_all() && movers.len() < enabled {
            return Err(StepViolation::SomeAreIdle);
        }
        if self.excludes_neighbours() {
            for &p in movers {
                let mut neighbours = network.neighbours(p).iter();
                if let Some(&q) = neighbours.find(|q| movers.binary_search(q).is_ok()) {
                    return Err(StepViolation::NeighboursMove(p, q));
                }
            }
        }
        Ok(())
    }
}

/// One mover of a step, and which of its outcomes it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selected {
    pub processor: u32,
    pub outcome: usize,
}

/// Goes through the steps from one configuration: each allowed set of movers, with an outcome for each.
///
/// It also stops at candidates that are not allowed, so that a caller can bound its work where nearly all
/// of them are refused. Its memory is used again for the next configuration.
pub struct StepEnumerator {
    rule: StepRule,
    /// Each enabled processor, with the caller's numbers for its outcomes.
    enabled: Vec<(u32, Range<usize>)>,
    /// Where several may move, a digit for each enabled processor: 0 if it is idle, else its outcome from 1.
    digits: Vec<usize>,
    /// Where one moves, its index in `enabled`.
    mover: usize,
    selection: Vec<Selected>,
    has_begun: bool,
}

impl StepEnumerator {
    pub fn new(rule: StepRule) -> Self {
        Self {
            rule,
            enabled: Vec::new(),
            digits: Vec::new(),
            mover: 0,
            selection: Vec::new(),
            has_begun: false,
        }
    }

    /// Forgets the last configuration.
    pub fn clear(&mut self) {
        self.enabled.clear();
        self.digits.clear();
        self.selection.clear();
        self.mover = 0;
        self.has_begun = false;
    }

    /// Adds an enabled processor, which has at least one outcome.
    #[inline]
    pub fn add(&mut self, processor: u32, outcomes: Range<usize>) {
        self.enabled.push((processor, outcomes));
    }

    /// Goes to the next candidate, and says whether there is one.
    #[inline]
    pub fn advance(&mut self) -> bool {
        if self.rule.moves_one() {
            self.next_single_move()
        } else {
            self.next_set_of_moves()
        }
    }

    /// The moves of the present candidate, in the order in which their processors were added.
    #[inline]
    pub fn selection(&self) -> &[Selected] {
        &self.selection
    }

    /// Whether the present candidate is a step. It already has a size that the rule allows, unless it is empty.
    #[inline]
    pub fn is_allowed(&self, network: &Network) -> bool {
        let has_moving_neighbour = |one: &Selected| {
            let mut others = self.selection.iter();
            others.any(|other| network.port(one.processor, other.processor).is_some())
        };
        let has_conflict =
            self.rule.excludes_neighbours() && self.selection.iter().any(has_moving_neighbour);
        !self.selection.is_empty() && !has_conflict
    }

    /// How many processors were looked at to make the present candidate.
    #[inline]
    pub fn work(&self) -> usize {
        self.digits.len()
    }

    /// Advances to the next step in which one processor moves: the mover's next outcome, or else the next enabled
    /// processor's first. Returns whether there is one.
    #[inline]
    fn next_single_move(&mut self) -> bool {
        if let Some(last) = self.selection.pop() {
            let outcome = last.outcome + 1;
            if outcome < self.enabled[self.mover].1.end {
                self.selection.push(Selected { outcome, ..last });
                return true;
            }
            self.mover += 1;
        }
        let Some((processor, outcomes)) = self.enabled.get(self.mover) else {
            return false;
        };
        self.selection.push(Selected {
            processor: *processor,
            outcome: outcomes.start,
        });
        true
    }

    /// Counts up in a mixed radix, the first processor fastest.
    fn next_set_of_moves(&mut self) -> bool {
        let least = usize::from(self.rule.moves_all());
        if self.has_begun {
            let mut digits = self.enabled.iter().zip(&self.digits);
            let Some(next) = digits.position(|((_, outcomes), &digit)| digit < outcomes.len())
            else {
                return false;
            };
            self.digits[..next].fill(least);
            self.digits[next] += 1;
        } else {
            self.digits.resize(self.enabled.len(), least);
            self.has_begun = true;
        }
        self.selection.clear();
        for ((processor, outcomes), &digit) in self.enabled.iter().zip(&self.digits) {
            if digit > 0 {
                self.selection.push(Selected {
                    processor: *processor,
                    outcome: outcomes.start + digit - 1,
                });
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::base::keyword::Keyword;
    use crate::base::model::Daemon;

    /// The movers of each step, where every enabled processor has `outcomes` outcomes.
    fn steps(daemon: Daemon, network: &Network, enabled: &[u32], outcomes: usize) -> Vec<Vec<u32>> {
        let mut enumerator = StepEnumerator::new(daemon.rule());
        for &p in enabled {
            enumerator.add(p, 10..10 + outcomes);
        }
        let mut steps = Vec::new();
        while enumerator.advance() {
            if enumerator.is_allowed(network) {
                steps.push(
                    enumerator
                        .selection()
                        .iter()
                        .map(|one| one.processor)
                        .collect(),
                );
            }
        }
        steps
    }

    #[test]
    fn the_steps_of_a_ring_have_the_known_counts() {
        let ring = Network::parse("ring:5").unwrap();
        // A ring of five has 5 independent sets of one processor, and 5 of two.
        for (daemon, count) in [
            (Daemon::Central, 5 * 2),
            (Daemon::LocallyCentral, 5 * 2 + 5 * 4),
            (Daemon::Distributed, 243 - 1),
            (Daemon::Synchronous, 32),
        ] {
            assert_eq!(
                steps(daemon, &ring, &[0, 1, 2, 3, 4], 2).len(),
                count,
                "{daemon}"
            );
        }
    }

    #[test]
    fn the_enumerated_sets_are_the_allowed_ones() {
        let network = Network::parse("path:5").unwrap();
        for &daemon in Daemon::ALL {
            for enabled in network.processors().powerset() {
                let is_allowed = |movers: &Vec<u32>| {
                    daemon
                        .rule()
                        .allows(&network, movers, enabled.len())
                        .is_ok()
                };
                let allowed = enabled.iter().copied().powerset().filter(is_allowed);
                let enumerated = steps(daemon, &network, &enabled, 1).into_iter();
                assert_eq!(
                    enumerated.sorted().collect_vec(),
                    allowed.sorted().collect_vec(),
                    "{daemon}"
                );
            }
        }
    }
}
