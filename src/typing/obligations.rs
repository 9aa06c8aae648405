//! What a claim asks beyond its written conditions, derived once for the engines and the monitors.

use std::collections::HashSet;

use super::term::{Fold, Literal, Local, Op, Term, Unary, Uses};
use super::typer::{Typer, literal};
use super::types::Type;
use crate::base::diagnostic::Span;
use crate::syntax::deeper;

/// The conditions of `between`, as marks on steps. One that cannot occur is the literal `false`.
#[derive(Clone, Debug)]
pub struct Stretch {
    /// Of a configuration: a computation that starts here starts within a stretch.
    pub opens_at_start: Term,
    pub marks: Marks<Term>,
}

/// What a step does to the stretches of `between`. An opening also ends the stretch that was open.
#[derive(Clone, Copy, Debug)]
pub struct Marks<T> {
    /// It is the first step of a stretch.
    pub opens_before: T,
    /// It makes the opening condition true, so the step after it is the first.
    pub opens_after: T,
    /// It ends a stretch, and is no part of it.
    pub closes_before: T,
    /// It is the last step of a stretch.
    pub closes_after: T,
    pub counts: T,
}

/// A stretch after a step, with its count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StretchState {
    Open(u64),
    Closed(u64),
}

impl<T> Marks<T> {
    pub fn try_map<'a, U, E>(
        &'a self,
        mut convert: impl FnMut(&'a T) -> Result<U, E>,
    ) -> Result<Marks<U>, E> {
        Ok(Marks {
            opens_before: convert(&self.opens_before)?,
            opens_after: convert(&self.opens_after)?,
            closes_before: convert(&self.closes_before)?,
            closes_after: convert(&self.closes_after)?,
            counts: convert(&self.counts)?,
        })
    }

    /// In the order of the fields.
    pub fn all(&self) -> [&T; 5] {
        [
            &self.opens_before,
            &self.opens_after,
            &self.closes_before,
            &self.closes_after,
            &self.counts,
        ]
    }
}

impl Marks<bool> {
    /// What the step makes of a stretch that was open with a count.
    pub fn continued(self, count: u64) -> StretchState {
        if self.opens_before || self.closes_before {
            return StretchState::Closed(count);
        }
        let count = count + u64::from(self.counts);
        if self.opens_after || self.closes_after {
            StretchState::Closed(count)
        } else {
            StretchState::Open(count)
        }
    }

    /// The stretch that the step opens, if it opens one.
    pub fn opened(self) -> Option<StretchState> {
        let count = u64::from(self.counts);
        match (self.opens_before, self.closes_after) {
            (true, true) => Some(StretchState::Closed(count)),
            (true, false) => Some(StretchState::Open(count)),
            (false, _) => self.opens_after.then_some(StretchState::Open(0)),
        }
    }
}

impl Stretch {
    pub fn new(opens: &Term, closes: Option<&Term>, counted: &Term) -> Self {
        let never = || truth(false, opens.span);
        let mut stretch = Self {
            opens_at_start: never(),
            marks: Marks {
                opens_before: never(),
                opens_after: never(),
                closes_before: never(),
                closes_after: never(),
                counts: counted.clone(),
            },
        };
        if opens.uses.any(Uses::STEP) {
            stretch.marks.opens_before = opens.clone();
        } else {
            stretch.opens_at_start = opens.clone();
            stretch.marks.opens_after = and(not(opens.clone()), after_step(opens));
        }
        match closes {
            Some(closes) if closes.uses.any(Uses::STEP) => {
                stretch.marks.closes_before = closes.clone()
            }
            Some(closes) => stretch.marks.closes_after = after_step(closes),
            None => {}
        }
        stretch
    }
}

fn truth(value: bool, span: Span) -> Term {
    literal(Literal::Bool(value), span)
}

fn as_truth(term: &Term) -> Option<bool> {
    if let Op::Literal(Literal::Bool(value)) = term.op {
        Some(value)
    } else {
        None
    }
}

fn condition(op: Op, args: Vec<Term>, span: Span) -> Term {
    Term::new(op, args, Type::BOOL, span)
}

fn after_step(term: &Term) -> Term {
    if term.uses.any(Uses::STATE) {
        condition(Op::Prime, vec![term.clone()], term.span)
    } else {
        term.clone()
    }
}

fn not(term: Term) -> Term {
    let span = term.span;
    match as_truth(&term) {
        Some(value) => truth(!value, span),
        None => condition(Op::Not, vec![term], span),
    }
}

fn and(left: Term, right: Term) -> Term {
    connect(Op::And, left, right)
}

fn or(left: Term, right: Term) -> Term {
    connect(Op::Or, left, right)
}

/// `left ∧ right` or `left ∨ right`, without an operand that is a literal.
fn connect(op: Op, left: Term, right: Term) -> Term {
    let deciding = Some(op == Op::Or);
    match (as_truth(&left), as_truth(&right)) {
        (value, _) if value == deciding => left,
        (_, value) if value == deciding => right,
        (Some(_), _) => right,
        (_, Some(_)) => left,
        _ => {
            let span = if left.span.file == right.span.file {
                left.span.to(right.span)
            } else {
                left.span
            };
            condition(op, vec![left, right], span)
        }
    }
}

/// A `Let`, a `Call` or a loop with another body.
fn with_body(term: &Term, body: Term) -> Term {
    // The engines remember the value of a definition by its name, so another body must not keep that.
    if let Op::Call(_) = term.op {
        return body;
    }
    let mut args = term.args[..term.args.len() - 1].to_vec();
    args.push(body);
    condition(term.op, args, term.span)
}

/// The body of a quantifier, within all its loops.
fn innermost(mut nest: &Term) -> &Term {
    while let Op::Each(_) = nest.op {
        nest = &nest.args[1];
    }
    nest
}

/// What must occur for `always T` to say anything: `A` for `A ⇒ B`, and `∃ q : A` for `∀ q : A ⇒ B`.
/// It is the literal `true` if there is no such thing.
pub fn premise(term: &Term) -> Term {
    let args = &term.args[..];
    deeper(|| match term.op {
        // A conclusion that has a name is a statement of its own, however that is defined.
        Op::Implies if matches!(args[1].op, Op::Call(_) | Op::Let(_)) => args[0].clone(),
        Op::Implies => and(args[0].clone(), premise(&args[1])),
        Op::And => or(premise(&args[0]), premise(&args[1])),
        Op::Call(_) | Op::Let(_) => match premise(&args[args.len() - 1]) {
            inner if as_truth(&inner).is_some() => inner,
            inner => with_body(term, inner),
        },
        Op::Fold(Fold::All) => match premise(&args[0]) {
            inner if as_truth(&inner).is_some() => inner,
            inner => condition(Op::Fold(Fold::Some), vec![inner], term.span),
        },
        Op::Each(_) => {
            let inner = premise(&args[1]);
            let is_of_network =
                !args[0].uses.any(Uses::STATE | Uses::STEP) && !matches!(args[0].op, Op::Fold(_));
            if is_of_network && as_truth(&inner).is_some() {
                inner
            } else {
                with_body(term, inner)
            }
        }
        _ => truth(true, term.span),
    })
}

/// Reads a condition on steps in a configuration that has none, with each part that speaks of the step unknown.
#[derive(Default)]
struct WithoutStep {
    /// The names whose values depend on the step.
    unknown: HashSet<Local>,
}

impl WithoutStep {
    fn is_known(&self, term: &Term) -> bool {
        let mut is_unknown_name =
            |part: &Term| matches!(part.op, Op::Local(local) if self.unknown.contains(&local));
        !term.uses.any(Uses::STEP)
            && (self.unknown.is_empty() || term.find(&mut is_unknown_name).is_none())
    }

    /// The term with its unknown parts taken so as to make it `favoured`, as in Kleene's three-valued logic.
    fn resolve(&mut self, term: &Term, favoured: bool) -> Term {
        if self.is_known(term) {
            return term.clone();
        }
        let args = &term.args[..];
        deeper(|| match term.op {
            Op::Not => not(self.resolve(&args[0], !favoured)),
            Op::And | Op::Or => connect(
                term.op,
                self.resolve(&args[0], favoured),
                self.resolve(&args[1], favoured),
            ),
            Op::Implies => or(
                not(self.resolve(&args[0], !favoured)),
                self.resolve(&args[1], favoured),
            ),
            Op::If => {
                let (then, otherwise) = (
                    self.resolve(&args[1], favoured),
                    self.resolve(&args[2], favoured),
                );
                if self.is_known(&args[0]) {
                    condition(Op::If, vec![args[0].clone(), then, otherwise], term.span)
                } else {
                    connect(if favoured { Op::Or } else { Op::And }, then, otherwise)
                }
            }
            Op::Let(local) if !self.is_known(&args[0]) => {
                self.unknown.insert(local);
                self.resolve(&args[1], favoured)
            }
            Op::Each(_) if !self.is_known(&args[0]) => truth(favoured, term.span),
            Op::Each(_) => with_body(term, self.resolve(&args[1], favoured)),
            Op::Fold(fold @ (Fold::All | Fold::Some)) => {
                let nest = self.resolve(&args[0], favoured);
                // Over an empty set, `∀` is true and `∃` is false whatever their bodies are.
                let empty_is_favoured = (fold == Fold::All) == favoured;
                let deciding = if empty_is_favoured {
                    innermost(&nest)
                } else {
                    &nest
                };
                if as_truth(deciding) == Some(favoured) {
                    truth(favoured, term.span)
                } else {
                    with_body(term, nest)
                }
            }
            Op::Let(_) | Op::Call(_) => {
                let body = self.resolve(&args[args.len() - 1], favoured);
                if as_truth(&body) == Some(favoured) {
                    body
                } else {
                    with_body(term, body)
                }
            }
            _ => truth(favoured, term.span),
        })
    }
}

impl Typer<'_> {
    /// For `always T` of steps: `terminal ⇒ R`, where `R` is what `T` demands whatever the step.
    /// No step leaves a terminal configuration, so without this `always A ∧ B'` could hold where `always A` fails.
    pub fn at_terminal(&mut self, term: &Term) -> Option<Term> {
        if !term.uses.any(Uses::STEP) {
            return None;
        }
        let demanded = WithoutStep::default().resolve(term, true);
        // A constant says nothing of a configuration. If it is false, the first step shows that.
        if as_truth(&demanded) == Some(true)
            || demanded.is_closed() && !demanded.uses.any(Uses::STATE)
        {
            return None;
        }
        let terminal = self.everywhere(Unary::Enabled, false, term.span);
        Some(condition(Op::Implies, vec![terminal, demanded], term.span))
    }
}
