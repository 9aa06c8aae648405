//! What `always T` asks beside the truth of `T`: of a terminal configuration, and in order not to be vacuous.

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

    fn negated(self) -> Truth {
        match self {
            Truth::False => Truth::True,
            Truth::Unknown => Truth::Unknown,
            Truth::True => Truth::False,
        }
    }

    fn and(self, other: impl FnOnce() -> Result<Truth>) -> Result<Truth> {
        Ok(if self == Truth::False { self } else { self.min(other()?) })
    }

    fn or(self, other: impl FnOnce() -> Result<Truth>) -> Result<Truth> {
        Ok(if self == Truth::True { self } else { self.max(other()?) })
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
                self.members(set)?.into_iter().map(meets).collect::<Result<Vec<_>>>()?.contains(&true)
            }
            (_, Some((head, body))) => self.entering(head, &term.parts)?.meets_premise(body)?,
            _ => unreachable!("{term:?}"),
        })
    }

    fn is_known(&self, term: &Term) -> bool {
        let is_unknown = |(name, value): &(&str, Value)| *value == Value::Unknown && term.mentions(name);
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
            (("chained", [a, first, b, second, c]), _) => {
                self.compared(a, first, b)?.and(|| self.compared(b, second, c))
            }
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
                    truth = if sign == "∀" { truth.and(next)? } else { truth.or(next)? };
                }
                Ok(truth)
            }
            (_, Some((head, body))) => {
                let mut scene = Scene { names: Vec::new(), ..*self };
                for (name, argument) in head.parts.iter().zip(&term.parts) {
                    let value = if self.is_known(argument) { self.value(argument)? } else { Value::Unknown };
                    scene = scene.with(&name.head, value);
                }
                scene.without_step(body)
            }
            _ => Ok(Truth::Unknown),
        }
    }

    fn compared(&self, a: &'a Term, sign: &Term, b: &'a Term) -> Result<Truth> {
        // Each known side is evaluated, since it may fault.
        let side = |term| self.is_known(term).then(|| self.int(term)).transpose();
        Ok(match (side(a)?, side(b)?) {
            (Some(a), Some(b)) => Truth::of(relates(&sign.head, a.cmp(&b))),
            _ => Truth::Unknown,
        })
    }
}
