//! Replays a witness on the VM, confirms that it shows what it is said to, and tells how.
//!
//! Nothing here knows an engine: it reads the claim and the trace alone.

use super::checked::Checked;
use super::result::{Figure, Subject, Witness};
use crate::base::model::{Fairness, Measure};
use crate::syntax::ast::Form;
use crate::system::{Clause, EvalContext, State, System, Value, Vm};
use crate::trace::Counts;
use crate::typing::{Claim, Local, Op, Term, Uses};

/// How a computation breaks a claim, or attains a worst case.
pub struct ValidatedWitness<'a> {
    /// `fault`, `deadlock`, `loop` or, for any other, `computation`.
    pub kind: &'static str,
    /// One sentence, without a capital or a full stop.
    pub reason: String,
    /// The predicate to blame, and the number of steps before it is evaluated.
    pub culprit: Option<(&'a Term, usize)>,
    /// Those whom its loop starves, and the least fairness that forbids that.
    pub starved: Option<(Fairness, Vec<u32>)>,
    /// For each configuration, whether it is legitimate, if that is defined.
    pub legitimate: Vec<Option<bool>>,
}

/// A replayed witness.
struct Replayed<'a> {
    machine: Vm,
    witness: &'a Witness,
    configurations: Vec<Vec<Value>>,
    counts: Counts,
    kind: &'static str,
}

type Doubt = String;

fn ensure(fact: bool, doubt: &str) -> Result<(), Doubt> {
    if fact { Ok(()) } else { Err(doubt.to_owned()) }
}

impl<'a> ValidatedWitness<'a> {
    pub fn of(checked: &'a Checked, subject: Subject, witness: &'a Witness) -> Result<Self, Doubt> {
        let (protocol, findings) = (&*checked.machine.protocol, &checked.findings);
        let mut replayed = Replayed::new(checked, witness)?;
        let starved = witness.trace.starved(&mut replayed.machine);
        let is_fair = |fairness| starved.as_ref().is_none_or(|starved| fairness < starved.0);
        let (measure, value) = match subject {
            Subject::WellDefined => (None, None),
            Subject::Claim(claim) => (
                if let Form::Worst { measure, .. } = protocol.claims[claim].form {
                    Some(measure)
                } else {
                    None
                },
                findings.claims[&claim]
                    .tightest
                    .map(|measured| measured.value),
            ),
            Subject::Worst(measure) => (
                Some(measure),
                findings.worst[&measure].as_ref().ok().map(|w| w.value),
            ),
            Subject::Expected => (
                None,
                findings
                    .expected
                    .iter()
                    .flatten()
                    .next()
                    .map(|worst| worst.value),
            ),
        };
        let (reason, culprit) = match (subject, &protocol.legitimate) {
            (Subject::Claim(claim), _) => {
                replayed.refute(&protocol.claims[claim], measure, value)?
            }
            (Subject::Worst(_) | Subject::Expected, Some(target)) => {
                replayed.attain(target, measure, value)?
            }
            _ => (
                witness
                    .fault
                    .as_ref()
                    .ok_or("it names no fault")?
                    .message()
                    .to_owned(),
                None,
            ),
        };
        let needed = match (measure, value) {
            (Some(Measure::Rounds), _) => Fairness::Weak,
            (_, Some(_)) => Fairness::None,
            _ => checked.question.fairness,
        };
        ensure(is_fair(needed), "its loop is not fair")?;
        // Without a count of them, the sets that `Legitimate` names may not have been found.
        let legitimate = protocol
            .legitimate
            .as_ref()
            .filter(|_| findings.legitimate.is_some());
        let legitimate = legitimate.map_or_else(Vec::new, |term| replayed.truths(term));
        Ok(Self {
            kind: replayed.kind,
            reason,
            culprit,
            starved,
            legitimate,
        })
    }

    /// The culprit taken apart, with the value of each clause.
    pub fn clauses(&self, checked: &Checked, witness: &Witness) -> Option<Clause> {
        let ((term, at), replayed) = (self.culprit?, Replayed::new(checked, witness).ok()?);
        Some(replayed.scene(at, &mut Vec::new(), |scene| {
            checked.machine.why(term, &witness.binding, scene)
        }))
    }
}

/// A stretch of `between` in a witness. Steps are numbered from 1.
struct SeenStretch {
    first: usize,
    count: u64,
    closed_by: Option<Closer>,
}

enum Closer {
    Step(usize),
    /// The configuration after so many steps.
    Configuration(usize),
}

impl SeenStretch {
    /// What it counts, in a computation of so many steps.
    fn tell(&self, counted: &str, length: usize) -> String {
        let (first, steps) = (self.first, crate::base::text::counted(self.count, "step"));
        match self.closed_by {
            Some(Closer::Step(end)) => {
                format!("from step {first} until step {end}, {counted} holds on {steps}")
            }
            Some(Closer::Configuration(end)) => {
                format!("in steps {first} to {end}, {counted} holds on {steps}")
            }
            None if first > length => {
                "a stretch opens at the end, and no count is low enough".to_owned()
            }
            None => {
                format!(
                    "from step {first} on, {counted} holds on {steps}, and the stretch is still open"
                )
            }
        }
    }
}

type Told<'t> = Result<(String, Option<(&'t Term, usize)>), Doubt>;

impl<'a> Replayed<'a> {
    fn new(checked: &Checked, witness: &'a Witness) -> Result<Self, Doubt> {
        let (mut machine, mut configurations) = (checked.machine.clone(), Vec::new());
        let counts = witness
            .trace
            .play(&mut machine, checked.question.daemon, |_, _, cells| {
                configurations.push(cells.to_vec());
                Ok(())
            });
        let kind = if witness.fault.is_some() {
            "fault"
        } else {
            "computation"
        };
        Ok(Self {
            machine,
            witness,
            configurations,
            kind,
            counts: counts.map_err(|error| error.to_string())?,
        })
    }

    fn last(&self) -> usize {
        self.witness.trace.steps.len()
    }

    /// The configuration after so many steps, with the next step if there is one.
    fn scene<T>(
        &self,
        at: usize,
        moves: &mut Vec<(u32, u32)>,
        look: impl FnOnce(&EvalContext<'_>) -> T,
    ) -> T {
        look(&scene(
            self.witness,
            &self.configurations,
            &self.machine,
            at,
            moves,
        ))
    }

    /// The truth of a term in each configuration, or on each step if it speaks of one. A fault is `None`.
    fn truths(&mut self, term: &Term) -> Vec<Option<bool>> {
        let (parameters, arguments): (Vec<Local>, Vec<Value>) =
            self.witness.binding.iter().copied().unzip();
        let (code, mut moves) = (self.machine.compile(term, &parameters), Vec::new());
        let each = (0..self.last() + usize::from(!term.uses.any(Uses::STEP))).map(|at| {
            let scene = scene(
                self.witness,
                &self.configurations,
                &self.machine,
                at,
                &mut moves,
            );
            self.machine.holds(code, &arguments, &scene).ok()
        });
        each.collect()
    }

    fn enabled(&mut self, at: usize) -> Vec<bool> {
        let cells = &self.configurations[at];
        (0..self.machine.size())
            .map(|p| {
                self.machine
                    .offers(p, cells)
                    .is_ok_and(|offers| !offers.is_empty())
            })
            .collect()
    }

    fn quote(&self, term: &Term) -> String {
        let protocol = &self.machine.protocol;
        // A bound without `until` is about `Legitimate`, which its text does not name.
        let is_legitimate = protocol
            .legitimate
            .as_ref()
            .is_some_and(|legitimate| matches!(term.op, Op::Call(_)) && legitimate.op == term.op);
        let written = protocol.sources.quote(term.span);
        let is_implied = is_legitimate && !written.contains("Legitimate");
        format!("`{}`", if is_implied { "Legitimate" } else { &written })
    }

    /// How the computation is complete, and the first of the configurations in which it stays.
    fn ending(&mut self) -> Result<(String, usize), Doubt> {
        let last = self.last();
        self.kind = if self.witness.trace.loop_start.is_some() {
            "loop"
        } else {
            "deadlock"
        };
        let Some(start) = self.witness.trace.loop_start else {
            ensure(
                !self.enabled(last).contains(&true),
                "it neither ends nor loops",
            )?;
            return Ok(("no processor is enabled at the end".to_owned(), last));
        };
        let steps = if start + 1 == last {
            format!("step {last}")
        } else {
            format!("steps {} to {last}", start + 1)
        };
        let chance = match self.machine.protocol.is_randomized() {
            true => " (and however the draws fall, the daemon can keep to such steps)",
            false => "",
        };
        Ok((format!("{steps} can repeat for ever{chance}"), start))
    }

    /// The computation is complete, and from this place on the term is false.
    fn never<'t>(&mut self, term: &'t Term, from: usize, how: &str) -> Told<'t> {
        let (ending, stays) = self.ending()?;
        let truths = self.truths(term);
        ensure(
            truths[from.min(stays)..]
                .iter()
                .all(|&truth| truth == Some(false)),
            "it meets its target",
        )?;
        Ok((
            format!("{ending}, and {} {how}", self.quote(term)),
            Some((term, stays)),
        ))
    }

    fn unsettled<'t>(&mut self, term: &'t Term) -> Told<'t> {
        let (ending, stays) = self.ending()?;
        let wrong = self.truths(term)[stays..]
            .iter()
            .position(|&truth| truth == Some(false))
            .ok_or("it settles")?;
        let again = if stays == self.last() {
            "there"
        } else {
            "again and again"
        };
        Ok((
            format!("{ending}, and {} is false {again}", self.quote(term)),
            Some((term, stays + wrong)),
        ))
    }

    fn refute<'t>(
        &mut self,
        claim: &'t Claim,
        measure: Option<Measure>,
        value: Option<Figure>,
    ) -> Told<'t> {
        let last = self.last();
        let starts_well = claim
            .from
            .as_ref()
            .is_none_or(|from| self.truths(from)[0] == Some(true));
        ensure(starts_well, "it starts outside `from`")?;
        let quotes: Vec<String> = claim
            .form
            .predicates()
            .into_iter()
            .map(|term| self.quote(term))
            .collect();
        match &claim.form {
            Form::Always(term) => {
                let truths = self.truths(term);
                if truths.last() != Some(&Some(false)) {
                    return self.false_at_terminal(claim, &quotes[0]);
                }
                let place = match (term.uses.any(Uses::STEP), last) {
                    (true, _) => format!("on step {last}"),
                    (false, 0) => "in this configuration".to_owned(),
                    (false, _) => format!("after step {last}"),
                };
                Ok((
                    format!("{} is false {place}", quotes[0]),
                    Some((term, truths.len() - 1)),
                ))
            }
            Form::Closed(term) => {
                ensure(
                    self.truths(term).ends_with(&[Some(true), Some(false)]),
                    "its last step does not leave",
                )?;
                Ok((
                    format!("step {last} leads out of {}", quotes[0]),
                    Some((term, last)),
                ))
            }
            Form::Eventually(term) => self.never(term, 0, "never holds"),
            Form::EventuallyAlways(term) => self.unsettled(term),
            Form::Attractor { target, basin } => {
                ensure(
                    self.truths(basin).contains(&Some(true)),
                    "it never meets the basin",
                )?;
                self.unsettled(target)
            }
            Form::InfinitelyOften(_) | Form::Silent if self.witness.trace.loop_start.is_none() => {
                ensure(!matches!(claim.form, Form::Silent), "it is finite")?;
                Ok((self.ending()?.0, None))
            }
            Form::InfinitelyOften(term) => self.never(term, last, "never holds in the loop"),
            Form::Silent => Ok((self.ending()?.0, None)),
            Form::LeadsTo(cause, effect) => {
                let since = self
                    .truths(effect)
                    .iter()
                    .rposition(|&truth| truth != Some(false))
                    .map_or(0, |at| at + 1);
                let at = self.truths(cause)[since..]
                    .iter()
                    .position(|&truth| truth == Some(true));
                let at = since + at.ok_or("the premise does not hold")?;
                let place = if at == 0 {
                    "at the start".to_owned()
                } else {
                    format!("after step {at}")
                };
                let (reason, culprit) = self.never(effect, at, "never follows")?;
                Ok((
                    format!("{} holds {place}, but {reason}", quotes[0]),
                    culprit,
                ))
            }
            Form::Possibly(term) => {
                ensure(
                    self.truths(term)[last] == Some(false),
                    "it ends in its target",
                )?;
                Ok((
                    format!(
                        "no computation from the last configuration meets {}",
                        quotes[0]
                    ),
                    Some((term, last)),
                ))
            }
            Form::Connected(term) => {
                ensure(
                    self.truths(term)[last] == Some(true),
                    "it ends outside the predicate",
                )?;
                Ok((
                    format!(
                        "no computation leads from the last configuration to another of {}",
                        quotes[0]
                    ),
                    None,
                ))
            }
            Form::Between {
                opens,
                closes,
                counted,
                comparison,
                bound,
            } => {
                let bound = self
                    .machine
                    .bound(bound, &self.witness.binding)
                    .map_err(|_| "its bound faults")?;
                let is_wrong = |stretch: &&SeenStretch| {
                    let order = bound.order_of(stretch.count);
                    if stretch.closed_by.is_some() {
                        !comparison.accepts(order)
                    } else {
                        comparison.is_exceeded_by(order)
                    }
                };
                let stretches = self.stretches(opens, closes.as_ref(), counted);
                let mut wrong = stretches.iter().rev().filter(is_wrong);
                let stretch = wrong.find(|stretch| value == Some(Figure::Count(stretch.count)));
                Ok((
                    stretch
                        .ok_or("no stretch has its count")?
                        .tell(&quotes[quotes.len() - 1], last),
                    None,
                ))
            }
            Form::Worst { until, .. } | Form::Expected { until, .. } => {
                self.attain(until, measure, value)
            }
        }
    }

    /// The computation ends in a terminal configuration, in which a claim on steps is false whatever the step.
    fn false_at_terminal<'t>(&mut self, claim: &'t Claim, quote: &str) -> Told<'t> {
        let last = self.last();
        let demanded = &claim
            .at_terminal
            .as_ref()
            .ok_or("the predicate holds at its end")?
            .args[1];
        ensure(
            !self.enabled(last).contains(&true),
            "it does not end in a terminal configuration",
        )?;
        ensure(
            self.truths(demanded)[last] == Some(false),
            "the predicate holds at its end",
        )?;
        let reason = format!(
            "no processor is enabled at the end, and what {quote} says of that configuration is false"
        );
        Ok((reason, Some((demanded, last))))
    }

    /// The stretches of `between`, in order. Only the last can be open.
    fn stretches(
        &mut self,
        opens: &Term,
        closes: Option<&Term>,
        counted: &Term,
    ) -> Vec<SeenStretch> {
        let last = self.last();
        let mut holds = |term: &Term| -> Vec<bool> {
            self.truths(term)
                .iter()
                .map(|&truth| truth == Some(true))
                .collect()
        };
        let (opening, counting) = (holds(opens), holds(counted));
        let closing = closes.map_or(Vec::new(), holds);
        let opens_on_step = opens.uses.any(Uses::STEP);
        let closes_on_step = closes.is_some_and(|closes| closes.uses.any(Uses::STEP));
        // A place is a configuration, or the step from it.
        let opens_at = |at: usize| {
            opening.get(at) == Some(&true) && (opens_on_step || at == 0 || !opening[at - 1])
        };
        let closes_at = |at: usize| closing.get(at) == Some(&true);

        let stretch_from = |first: usize| {
            // The step from an opening configuration comes after it, and so can end the stretch.
            if !opens_on_step && closes_on_step && closes_at(first) {
                return SeenStretch {
                    first: first + 1,
                    count: 0,
                    closed_by: Some(Closer::Step(first + 1)),
                };
            }
            let end = (first + 1..=last).find(|&at| opens_at(at) || closes_at(at));
            let count = counting[first..end.unwrap_or(last)]
                .iter()
                .filter(|&&counts| counts)
                .count() as u64;
            let closed_by = end.map(|end| {
                match opens_at(end) && !opens_on_step || closes_at(end) && !closes_on_step {
                    true => Closer::Configuration(end),
                    false => Closer::Step(end + 1),
                }
            });
            SeenStretch {
                first: first + 1,
                count,
                closed_by,
            }
        };
        (0..=last)
            .filter(|&at| opens_at(at))
            .map(stretch_from)
            .collect()
    }

    fn attain<'t>(
        &mut self,
        target: &'t Term,
        measure: Option<Measure>,
        value: Option<Figure>,
    ) -> Told<'t> {
        let quote = self.quote(target);
        match value.ok_or("it has no value")? {
            Figure::Unbounded => self.never(target, 0, "never holds"),
            Figure::Count(count) => {
                let first = self
                    .truths(target)
                    .iter()
                    .position(|&truth| truth != Some(false));
                ensure(
                    first == Some(self.last()),
                    "it does not end where it first meets its target",
                )?;
                ensure(
                    self.counts.of(measure.unwrap_or(Measure::Steps)) == count,
                    "its length is another",
                )?;
                Ok((format!("this reaches {quote} after {}", self.counts), None))
            }
            expected => Ok((
                format!("from this start, reaching {quote} can take {expected} steps on average"),
                None,
            )),
        }
    }
}

fn scene<'s>(
    witness: &Witness,
    configurations: &'s [Vec<Value>],
    machine: &System,
    at: usize,
    moves: &'s mut Vec<(u32, u32)>,
) -> EvalContext<'s> {
    let state = |at: usize| State {
        cells: &configurations[at],
        reachable: witness.reachable.get(at).copied().unwrap_or(0),
    };
    let Some(step) = witness.trace.steps.get(at) else {
        return EvalContext::at(state(at));
    };
    moves.clear();
    moves.extend(step.iter().map(|made| {
        (
            made.processor,
            machine.protocol.actions[made.offer.action as usize].label,
        )
    }));
    EvalContext {
        before: state(at),
        after: state(at + 1),
        moves,
    }
}
