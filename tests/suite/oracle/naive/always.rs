//! What `always T` asks beside the truth of `T`: of a terminal configuration, and in order not to be vacuous.

use std::ops::RangeInclusive;

use super::evaluate::Scene;
use super::value::{Result, Value, relates};
use crate::oracle::term::{Protocol, Term};

/// Kleene's three truth values. A conjunction is the least of its operands, and a disjunction the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    False,
    Unknown,
    True,
}

impl Truth {
    fn of(truth: bool) -> Truth {
        if truth { Truth::True } else { Truth::False }
    }

    /// What is known of a condition that has one of these outcomes.
    fn of_all(outcomes: impl IntoIterator<Item = bool>) -> Truth {
        let outcomes: Vec<bool> = outcomes.into_iter().collect();
        match (outcomes.contains(&true), outcomes.contains(&false)) {
            (true, true) => Truth::Unknown,
            (may_hold, _) => Truth::of(may_hold),
        }
    }

    fn negated(self) -> Truth {
        match self {
            Truth::False => Truth::True,
            Truth::Unknown => Truth::Unknown,
            Truth::True => Truth::False,
        }
    }

    fn and(self, other: impl FnOnce() -> Result<Truth>) -> Result<Truth> {
        Ok(if self == Truth::False {
            self
        } else {
            self.min(other()?)
        })
    }

    fn or(self, other: impl FnOnce() -> Result<Truth>) -> Result<Truth> {
        Ok(if self == Truth::True {
            self
        } else {
            self.max(other()?)
        })
    }
}

/// The head and the body of the predicate that a term uses, if it is such a use.
fn predicate<'a>(protocol: &'a Protocol, term: &Term) -> Option<(&'a Term, &'a Term)> {
    match protocol.entry(&term.head)?.split() {
        ("predicate" | "property", [head, body]) => Some((head, body)),
        _ => None,
    }
}

/// Whether a quantifier's set is itself a premise, and not just a part of the network.
fn selects(protocol: &Protocol, set: &Term) -> bool {
    matches!(set.head.as_str(), "filter" | "image")
        || protocol.reads_a_configuration(set)
        || protocol.speaks_of_a_step(set)
}

fn has_premise(protocol: &Protocol, term: &Term) -> bool {
    match term.split() {
        ("⇒", _) => true,
        ("∧", [a, b]) => has_premise(protocol, a) && has_premise(protocol, b),
        ("∀", [_, set, body]) => selects(protocol, set) || has_premise(protocol, body),
        _ => predicate(protocol, term).is_some_and(|(_, body)| has_premise(protocol, body)),
    }
}

impl<'a> Scene<'a> {
    /// Whether a condition that is true here is so for another reason than that its premises are false.
    pub fn meets_premise(&self, term: &'a Term) -> Result<bool> {
        let protocol = &self.world.protocol;
        Ok(match (term.split(), predicate(protocol, term)) {
            _ if !has_premise(protocol, term) => true,
            // A conclusion with a name is a statement of its own.
            (("⇒", [a, b]), _) => {
                self.holds(a)? && (predicate(protocol, b).is_some() || self.meets_premise(b)?)
            }
            (("∧", [a, b]), _) => self.meets_premise(a)? || self.meets_premise(b)?,
            (("∀", [name, set, body]), _) => {
                let meets = |member| self.with(&name.head, member).meets_premise(body);
                self.members(set)?
                    .into_iter()
                    .map(meets)
                    .collect::<Result<Vec<_>>>()?
                    .contains(&true)
            }
            (_, Some((head, body))) => self.entering(head, &term.parts)?.meets_premise(body)?,
            _ => unreachable!("{term:?}"),
        })
    }

    fn is_known(&self, term: &Term) -> bool {
        let is_unknown = |(name, value): &(&str, Value)| {
            matches!(value, Value::Unknown | Value::Counted(..)) && term.mentions(name)
        };
        !self.world.protocol.speaks_of_a_step(term) && !self.names.iter().any(is_unknown)
    }

    /// The truth of a condition where there is no step, so that what speaks of one is unknown.
    pub fn without_step(&self, term: &'a Term) -> Result<Truth> {
        if self.is_known(term) {
            return self.holds(term).map(Truth::of);
        }
        match (term.split(), predicate(&self.world.protocol, term)) {
            (("¬", [a]), _) => self.without_step(a).map(Truth::negated),
            (("∧", [a, b]), _) => self.without_step(a)?.and(|| self.without_step(b)),
            (("∨", [a, b]), _) => self.without_step(a)?.or(|| self.without_step(b)),
            (("⇒", [a, b]), _) => self.without_step(a)?.negated().or(|| self.without_step(b)),
            (("chained", [a, first, b, second, c]), _) => self
                .compared(a, &first.head, b)?
                .and(|| self.compared(b, &second.head, c)),
            (("if", [test, yes, no]), _) => match self.without_step(test)? {
                Truth::True => self.without_step(yes),
                Truth::False => self.without_step(no),
                Truth::Unknown => {
                    let (yes, no) = (self.without_step(yes)?, self.without_step(no)?);
                    Ok(if yes == no { yes } else { Truth::Unknown })
                }
            },
            ((sign @ ("∀" | "∃"), [name, set, body]), _) if self.is_known(set) => {
                let mut truth = Truth::of(sign == "∀");
                for member in self.members(set)? {
                    let next = || self.with(&name.head, member).without_step(body);
                    truth = if sign == "∀" {
                        truth.and(next)?
                    } else {
                        truth.or(next)?
                    };
                }
                Ok(truth)
            }
            (("∃!", [name, set, body]), _) => Ok(match self.counts(name, set, body)? {
                Some(counts) => Truth::of_all(counts.map(|count| count == 1)),
                None => Truth::Unknown,
            }),
            ((sign @ ("=" | "≠" | "<" | "≤" | ">" | "≥"), [a, b]), _) => {
                self.compared(a, sign, b)
            }
            (_, Some((head, body))) => self
                .entering_without_step(head, &term.parts)?
                .without_step(body),
            _ => Ok(Truth::Unknown),
        }
    }

    /// The scene of a definition's body, in which an argument that speaks of the step is unknown.
    fn entering_without_step(&self, head: &'a Term, arguments: &'a [Term]) -> Result<Scene<'a>> {
        let mut scene = Scene {
            names: Vec::new(),
            ..*self
        };
        for (name, argument) in head.parts.iter().zip(arguments) {
            let value = if self.is_known(argument) {
                self.value(argument)?
            } else if let Some(sizes) = self.sizes(argument)? {
                Value::Counted(sizes.into_inner(), self.is_count(argument))
            } else {
                Value::Unknown
            };
            scene = scene.with(&name.head, value);
        }
        Ok(scene)
    }

    /// How many members of a known set may satisfy a condition.
    fn counts(
        &self,
        name: &'a Term,
        set: &'a Term,
        test: &'a Term,
    ) -> Result<Option<RangeInclusive<i64>>> {
        if !self.is_known(set) {
            return Ok(None);
        }
        let truth = |member| self.with(&name.head, member).without_step(test);
        let truths = self
            .members(set)?
            .into_iter()
            .map(truth)
            .collect::<Result<Vec<_>>>()?;
        let at_least = |least| truths.iter().filter(|&&truth| truth >= least).count() as i64;
        Ok(Some(at_least(Truth::True)..=at_least(Truth::Unknown)))
    }

    /// The values that a count may have, or the sizes that a filter may have.
    fn sizes(&self, term: &'a Term) -> Result<Option<RangeInclusive<i64>>> {
        if let Some((_, value)) = self.names.iter().rfind(|(name, _)| *name == term.head) {
            let Value::Counted((least, most), _) = *value else {
                return Ok(None);
            };
            return Ok(Some(least..=most));
        }
        match (
            term.split(),
            self.world.protocol.entry(&term.head).map(Term::split),
        ) {
            (("#", [set]), _) => self.sizes(set),
            (("filter", [name, set, test]), _) => self.counts(name, set, test),
            (("image", [name, set, test, image]), _) if image == name => {
                self.counts(name, set, test)
            }
            (_, Some(("macro" | "measure", [head, body]))) => {
                self.entering_without_step(head, &term.parts)?.sizes(body)
            }
            _ => Ok(None),
        }
    }

    /// Whether a term that has [`Self::sizes`] is a number, and not the set itself.
    fn is_count(&self, term: &'a Term) -> bool {
        match self.names.iter().rfind(|(name, _)| *name == term.head) {
            Some((_, value)) => matches!(value, Value::Counted(_, true)),
            None => match self.world.protocol.entry(&term.head).map(Term::split) {
                Some(("macro" | "measure", [head, body])) => self
                    .entering_without_step(head, &term.parts)
                    .is_ok_and(|scene| scene.is_count(body)),
                _ => term.head == "#",
            },
        }
    }

    /// Every value that one side of a comparison may have, if it is known or is a count.
    fn candidates(&self, term: &'a Term) -> Result<Option<Vec<Value>>> {
        if self.is_known(term) {
            return Ok(Some(vec![self.value(term)?]));
        }
        let counts = self.sizes(term)?.filter(|_| self.is_count(term));
        Ok(counts.map(|counts| counts.map(Value::Int).collect()))
    }

    /// Tries every pair of the values that the sides may have. Each known side is evaluated, since it may fault.
    fn compared(&self, a: &'a Term, sign: &str, b: &'a Term) -> Result<Truth> {
        let (Some(lefts), Some(rights)) = (self.candidates(a)?, self.candidates(b)?) else {
            return Ok(Truth::Unknown);
        };
        let mut outcomes = Vec::new();
        for left in &lefts {
            for right in &rights {
                outcomes.push(match sign {
                    "=" => left == right,
                    "≠" => left != right,
                    _ => relates(sign, left.order(right)?),
                });
            }
        }
        Ok(Truth::of_all(outcomes))
    }
}
