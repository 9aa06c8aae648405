//! A cell that is ready for its trials. Each draws exactly as `run` does with the same seed.

use std::ops::Range;

use super::audit::Audit;
use super::batch::Recovery;
use super::batch::{
    Batch, ClaimTally, Evidence, Reading, SearchResult, Trial, TrialEnding, Violation,
};
use super::interruption::{go_on, interrupted};
use super::monitor::MonitorEnd;
use super::plan::{CampaignPlan, PlanCell, SearchPlan};
use super::search;
use super::shrink::shrink;
use crate::base::control::Control;
use crate::base::diagnostic::Result;
use crate::base::rng::{Rng, stream};
use crate::network::Network;
use crate::simulate::{Request, Run};
use crate::system::{EvalError, Vm};
use crate::trace::{Header, Trace};

pub struct TrialRunner<'a> {
    plan: &'a CampaignPlan,
    cell: &'a PlanCell,
    control: &'a Control,
    run: Run,
    audit: Audit,
    header: Header,
    has_moved: Vec<bool>,
    /// For each claim, the first trial whose violation this bench has described. Later ones need not be.
    described: Vec<u64>,
}

/// What cuts a trial short.
enum TrialHalt {
    EvalError(EvalError),
    Interrupted,
}

impl From<EvalError> for TrialHalt {
    fn from(fault: EvalError) -> Self {
        Self::EvalError(fault)
    }
}

impl<'a> TrialRunner<'a> {
    /// `header` is that of the traces which it writes.
    pub fn new(
        (plan, cell): (&'a CampaignPlan, &'a PlanCell),
        machine: Vm,
        request: &Request,
        header: Header,
        control: &'a Control,
    ) -> Result<Self> {
        let mut run = Run::new(machine, request)?;
        let audit = Audit::new(&mut run.computation, cell)?;
        let header = Header {
            daemon: run.computation.daemon().to_string(),
            ..header
        };
        let (has_moved, described) = (
            vec![false; cell.size as usize],
            vec![u64::MAX; cell.claims.len()],
        );
        Ok(Self {
            plan,
            cell,
            control,
            run,
            audit,
            header,
            has_moved,
            described,
        })
    }

    pub(super) fn trials(&mut self, numbers: Range<u64>) -> Result<Batch> {
        let (mut batch, first_seed) = (Batch::default(), self.plan.first_seed());
        for number in numbers {
            let (mut trial, fault) = self.trial(first_seed + number)?;
            let (plan, cell, lead) = (
                self.plan,
                self.cell,
                trial.recovery.map(|recovery| recovery.lead),
            );
            let command = |steps| Some(plan.command(cell, number, lead, steps));
            let fault = fault.map(|(steps, fault)| Violation {
                detail: fault.message().to_owned(),
                steps,
                command: command(trial.has_stabilized().then_some(steps + 1)),
                shrunk: None,
            });
            let again = |bench: &mut Self| bench.trial(first_seed + number).map(drop);
            let (claims, violated) = self.judge(Some(number), fault, &command, &again)?;
            trial.violated = violated;
            batch.add(Batch {
                trials: vec![trial],
                claims,
                found: None,
            });
            self.control.advance_sweep(cell.size.into());
            go_on(self.control)?;
        }
        Ok(batch)
    }

    /// One search, whose best computation the monitors then read.
    pub(super) fn search(&mut self, search: &SearchPlan, number: u32) -> Result<Batch> {
        let mut rng = Rng::new(self.plan.seed, stream::trial(number.into()));
        let best = search::search(&mut self.run, search, &mut rng, self.control)?;
        let again = |bench: &mut Self| {
            let followed = bench.follow(&best.trace);
            // A guard may fault at the end of the trace, and that is known already.
            followed.or_else(|fault| {
                best.fault
                    .as_ref()
                    .map(drop)
                    .ok_or_else(|| bench.run.computation.explain(&fault))
            })
        };
        again(self)?;
        let evidence = self.evidence(&best.trace, None)?;
        let fault = best.fault.as_ref().map(|fault| Violation {
            detail: fault.message().to_owned(),
            steps: evidence.steps,
            command: None,
            shrunk: Some(evidence.clone()),
        });
        let (claims, _) = self.judge(None, fault, &|_| None, &again)?;
        let found = SearchResult {
            count: best.count,
            is_unbounded: best.is_unbounded,
            evidence,
        };
        Ok(Batch {
            trials: Vec::new(),
            claims,
            found: Some(found),
        })
    }

    /// Shows a trace to the monitors. A loop goes round for as long as a run may last.
    fn follow(&mut self, trace: &Trace) -> Result<(), EvalError> {
        let computation = &mut self.run.computation;
        self.audit.reset();
        computation.start_at(&trace.initial)?;
        self.audit.start(computation);
        let cycle = trace
            .loop_start
            .map_or(&[][..], |start| &trace.steps[start..]);
        let most = usize::try_from(self.run.max_steps)
            .unwrap_or(usize::MAX)
            .min(crate::base::limits::KEPT_MOVES);
        trace
            .steps
            .iter()
            .chain(cycle.iter().cycle().take(most))
            .try_for_each(|step| {
                computation
                    .step(step)
                    .map(|()| self.audit.step(computation))
            })
    }

    /// What the monitors have seen of a trial, or of a search, and the claims that it violates.
    /// `again` repeats it, and `command` does so for a user.
    fn judge(
        &mut self,
        trial: Option<u64>,
        mut fault: Option<Violation>,
        command: &dyn Fn(Option<u64>) -> Option<String>,
        again: &dyn Fn(&mut Self) -> Result<()>,
    ) -> Result<(Vec<ClaimTally>, Vec<usize>)> {
        let (mut tallies, mut violated, weight) = (
            self.audit.blank.clone(),
            Vec::new(),
            u64::from(trial.is_some()),
        );
        for (monitor, outcome) in self.audit.outcomes().into_iter().enumerate() {
            let place = self.audit.monitors[monitor].0;
            let tally = &mut tallies[place];
            tally.exercised = weight * u64::from(outcome.is_exercised);
            if self.cell.claims[place].bound.is_some() && outcome.reading.is_none() {
                tally.unfinished = tally.exercised;
            }
            tally.reading = outcome.reading.map(|reading| Reading {
                total: weight * reading.count,
                ..reading
            });
            let Some(MonitorEnd { steps, cause: end }) = outcome.end else {
                continue;
            };
            let violation = |detail| Violation {
                detail,
                steps,
                command: command(Some(steps)),
                shrunk: None,
            };
            match end {
                Ok(instance) => {
                    violated.push(place);
                    if trial.is_none_or(|trial| trial < self.described[place]) {
                        self.described[place] = trial.unwrap_or(self.described[place]);
                        let (detail, shrunk) = self.describe(monitor, instance, again)?;
                        tally.violation = Some(Violation {
                            shrunk,
                            ..violation(detail)
                        });
                    }
                }
                Err(cause) => {
                    tally.unknown = Some(cause.message().to_owned());
                    let detail = format!(
                        "in \"{}\", {}",
                        self.cell.claims[place].name,
                        cause.message()
                    );
                    fault = fault.or_else(|| (!cause.is_limit()).then(|| violation(detail)));
                }
            }
        }
        violated.splice(..0, fault.is_some().then_some(0));
        tallies[0] = ClaimTally {
            exercised: weight,
            violation: fault,
            ..ClaimTally::default()
        };
        Ok((tallies, violated))
    }

    /// The instance that is violated, and a short trace that shows it.
    fn describe(
        &mut self,
        monitor: usize,
        instance: usize,
        again: &dyn Fn(&mut Self) -> Result<()>,
    ) -> Result<(String, Option<Evidence>)> {
        self.audit.focus(Some(monitor));
        let recorded = again(self).map(|()| self.audit.violation());
        let shrunk =
            recorded.map(|found| shrink(&mut self.run.computation, &mut self.audit, found?.0));
        self.audit.focus(None);
        let (shrunk, (place, monitor)) = (shrunk?, &self.audit.monitors[monitor]);
        let detail = monitor.show(
            self.run.computation.machine(),
            shrunk.as_ref().map_or(instance, |shrunk| shrunk.1),
        );
        let claim = Some(self.cell.claims[*place].name.clone());
        Ok((
            detail,
            shrunk
                .map(|(trace, _)| self.evidence(&trace, claim))
                .transpose()?,
        ))
    }

    fn evidence(&mut self, trace: &Trace, claim: Option<String>) -> Result<Evidence> {
        let daemon = self.run.computation.daemon();
        Evidence::new(
            trace,
            self.run.computation.parts().0,
            daemon,
            Header {
                claim,
                ..self.header.clone()
            },
        )
    }

    /// A trial, and its fault with the steps before that.
    fn trial(&mut self, seed: u64) -> Result<(Trial, Option<(u64, EvalError)>)> {
        let mut rng = Rng::new(seed, stream::trial(0));
        let mut trial = Trial {
            ending: TrialEnding::Fault,
            actions: vec![0; self.cell.actions.len()],
            ..Trial::default()
        };
        self.audit.reset();
        let started = self.run.begin(&mut rng)?.map_err(TrialHalt::from);
        match started.and_then(|()| self.proceed(&mut rng, &mut trial)) {
            Ok(()) => Ok((trial, None)),
            Err(TrialHalt::Interrupted) => Err(interrupted()),
            Err(TrialHalt::EvalError(fault)) if fault.is_limit() => {
                Err(self.run.computation.explain(&fault))
            }
            Err(TrialHalt::EvalError(fault)) => {
                let lead = trial.recovery.map_or(0, |recovery| recovery.lead);
                Ok((
                    trial,
                    Some((self.run.computation.counts().steps - lead, fault)),
                ))
            }
        }
    }

    fn proceed(&mut self, rng: &mut Rng, trial: &mut Trial) -> Result<(), TrialHalt> {
        let mut victims = Vec::new();
        if let Some(count) = self.cell.faults {
            let ending = self.stabilize(rng, |_| {});
            let computation = &mut self.run.computation;
            if !matches!(ending, Ok(TrialEnding::Stabilized)) {
                trial.counts = computation.counts();
                return ending.map(|ending| trial.ending = ending);
            }
            trial.recovery = Some(Recovery {
                lead: computation.counts().steps,
                others: 0,
                spread: 0,
            });
            computation.stage_faults(count, rng)?;
            victims.extend(computation.staged().map(|(p, _)| p));
            computation.commit()?;
            self.has_moved.fill(false);
        }
        self.audit.start(&mut self.run.computation);
        let ending = self.stabilize(rng, |bench| {
            let computation = &mut bench.run.computation;
            for (p, offer) in computation
                .staged()
                .filter_map(|(p, offer)| Some((p, offer?)))
            {
                trial.actions[computation.machine().protocol.actions[offer.action as usize].label
                    as usize] += 1;
                bench.has_moved[p as usize] = true;
            }
            bench.audit.step(computation);
        });
        trial.counts = self.audit.counts(&self.run.computation);
        if let Some(recovery) = &mut trial.recovery {
            (recovery.others, recovery.spread) = reach(
                &self.run.computation.machine().network,
                victims,
                &self.has_moved,
            );
        }
        trial.ending = ending?;
        if trial.has_stabilized() && !self.audit.monitors.is_empty() {
            self.linger(rng)
        } else {
            Ok(())
        }
    }

    fn stabilize(
        &mut self,
        rng: &mut Rng,
        mut stepped: impl FnMut(&mut Self),
    ) -> Result<TrialEnding, TrialHalt> {
        let mut steps = 0;
        while !self.run.has_arrived()? {
            if self.run.computation.is_terminal() {
                return Ok(TrialEnding::Deadlock);
            } else if steps == self.run.max_steps {
                return Ok(TrialEnding::MaxSteps);
            }
            self.step(rng)?;
            stepped(self);
            steps += 1;
        }
        Ok(TrialEnding::Stabilized)
    }

    /// Goes on, for the claims that speak of legitimate configurations: a token can go round twice.
    fn linger(&mut self, rng: &mut Rng) -> Result<(), TrialHalt> {
        let moves = self
            .plan
            .linger
            .unwrap_or(20 + 8 * u64::from(self.cell.size));
        let last = self.run.computation.counts().moves.saturating_add(moves);
        while self.run.computation.counts().moves < last && !self.run.computation.is_terminal() {
            self.step(rng)?;
            self.audit.step(&mut self.run.computation);
        }
        Ok(())
    }

    #[inline]
    fn step(&mut self, rng: &mut Rng) -> Result<(), TrialHalt> {
        if self.run.computation.counts().steps.is_multiple_of(64) && self.control.halted().is_some()
        {
            return Err(TrialHalt::Interrupted);
        }
        Ok(self.run.step(rng)?)
    }
}

/// How many processors moved without being victims, and how far from the victims the farthest is.
fn reach(network: &Network, victims: Vec<u32>, has_moved: &[bool]) -> (u64, u64) {
    let mut is_seen = vec![false; has_moved.len()];
    victims.iter().for_each(|&p| is_seen[p as usize] = true);
    let (mut layer, mut distance, mut others, mut spread) = (victims, 0, 0, 0);
    while !layer.is_empty() {
        let next = layer.iter().flat_map(|&p| network.neighbours(p)).copied();
        layer = next
            .filter(|&q| !std::mem::replace(&mut is_seen[q as usize], true))
            .collect();
        distance += 1;
        let moved = layer.iter().filter(|&&q| has_moved[q as usize]).count() as u64;
        (others, spread) = (others + moved, if moved > 0 { distance } else { spread });
    }
    (others, spread)
}
