//! `attractor mutate`

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::checking::{self, Format, Job};
use super::terminal::{self, Output};
use super::{Status, setup};
use crate::base::diagnostic::{Diagnostic, Error, Result};
use crate::base::text::listed;
use crate::check::{CheckRequest, Checked, Stop, ValidatedWitness, Verdict};
use crate::report::mutation::{Extent, Fate, json, text};
use crate::study::compare::MoveDiff;
use crate::study::mutate::{Mutant, mutants};
use crate::study::{Instance, Sweep};
use crate::system::Vm;
use crate::typing::Protocol;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attractor mutate tc -g all:2..4
  attractor mutate k-state -g ring:3..5 --claim convergence")]
pub struct Args {
    /// Let only this claim notice; may be repeated
    #[arg(long, value_name = "NAME")]
    claim: Vec<String>,

    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    checking: checking::Args,

    #[command(flatten)]
    setup: setup::Args,
}

pub fn run(args: Args, out: &mut Output) -> Result<Status> {
    let Sweep {
        mut instances,
        skipped,
        ..
    } = args.checking.limits.prepare(|| args.setup.sweep())?;
    let pool = args.setup.options.pool()?;
    instances.sort_by_key(|instance| (instance.network.size(), instance.network.edges()));
    let (protocol, checking) = (instances[0].protocol.clone(), &args.checking);
    let (questions, mutants) = (
        checking.questions(&protocol, &args.claim)?,
        mutants(&protocol),
    );
    let fates = checking.limits.watch(pool.current_num_threads(), |line| {
        let mut baselines = Vec::new();
        let digest = |job: &Job<'_>, checked| Baseline::new(job.instance, &checked);
        checking.sweep(
            &pool,
            &Job::all(&instances, &questions),
            digest,
            |baseline| {
                baselines.push(baseline);
                Ok(true)
            },
        )?;
        let notes = notes_on_lost_claims(&protocol, &baselines)?;
        line.suspend(|| notes.iter().for_each(terminal::note));
        let fate = |mutant| {
            line.inc(1);
            line.set_prefix(format!(
                "{} of {} mutants; ",
                line.position(),
                mutants.len()
            ));
            args.fate(mutant, &baselines)
        };
        pool.install(|| {
            mutants
                .par_iter()
                .with_max_len(1)
                .map(fate)
                .collect::<Result<Vec<_>>>()
        })
    })?;
    let results: Vec<_> = mutants.iter().zip(&fates).collect();
    let extent = Extent::new(&instances, &questions[0], skipped);
    match args.format {
        Format::Text => out.print(text(&protocol, &extent, &results, out.colour)),
        Format::Json => results
            .iter()
            .for_each(|(mutant, fate)| out.line(json(mutant, fate, &extent))),
    }
    let stop = fates.iter().find_map(|fate| {
        if let Fate::Unknown(stop) = fate {
            Some(stop)
        } else {
            None
        }
    });
    out.flush();
    Ok(stop
        .inspect(|stop| checking.advise(stop))
        .map_or(Status::Done, |_| Status::Undecided))
}

/// The verdicts in one case before anything is dropped.
struct Baseline {
    instance: Instance,
    /// The claims that hold. Only those can notice.
    holding: CheckRequest,
    failing: Vec<usize>,
    undecided: Vec<usize>,
    /// Why something was not decided.
    stop: Option<Stop>,
}

impl Baseline {
    fn new(instance: &Instance, checked: &Checked) -> Result<Self> {
        if let Some(witness) = checked.findings.well_defined.witness() {
            let fault = witness.fault.as_ref().expect("it fails by a fault");
            let error: Error = checked.machine.explain(fault, Some(&witness.trace.initial));
            return Err(error.helped(
                "mend this first: the protocol has this fault before anything is dropped",
            ));
        }
        let mut baseline = Self {
            instance: instance.clone(),
            holding: CheckRequest {
                claims: Vec::new(),
                ..checked.question.clone()
            },
            failing: Vec::new(),
            undecided: Vec::new(),
            stop: checked.stops().next().cloned(),
        };
        for (&claim, decision) in &checked.findings.claims {
            match decision.verdict {
                Verdict::Holds { .. } => baseline.holding.claims.push(claim),
                Verdict::Fails(_) => baseline.failing.push(claim),
                Verdict::Unknown(_) => baseline.undecided.push(claim),
            }
        }
        Ok(baseline)
    }
}

/// Names the claims that cannot notice everywhere. It is an error if every claim fails in every case.
fn notes_on_lost_claims(protocol: &Protocol, baselines: &[Baseline]) -> Result<Vec<String>> {
    let names = |claims: fn(&Baseline) -> &Vec<usize>| {
        let claims: BTreeSet<usize> = baselines.iter().flat_map(claims).copied().collect();
        listed(
            claims
                .into_iter()
                .map(|claim| format!("\"{}\"", protocol.claims[claim].name)),
            "and",
        )
    };
    let failing = names(|baseline| &baseline.failing);
    let undecided = names(|baseline| &baseline.undecided);
    let mut notes = Vec::new();
    if !failing.is_empty() {
        if baselines
            .iter()
            .all(|baseline| baseline.holding.claims.is_empty() && baseline.stop.is_none())
        {
            let error = Diagnostic::error(format!(
                "no claim holds before anything is dropped: {failing}"
            ));
            return Err(error.help("`attractor check` shows why").into());
        }
        notes.push(format!(
            "a claim cannot notice where it does not hold to begin with: {failing}"
        ));
    }
    if !undecided.is_empty() {
        notes.push(format!(
            "a claim cannot notice where it is undecided to begin with: {undecided}"
        ));
    }
    Ok(notes)
}

impl Args {
    /// `baselines` go from the smallest network.
    fn fate(&self, mutant: &Mutant, baselines: &[Baseline]) -> Result<Fate> {
        // After a halt, `baselines` may lack the cases that were not reached.
        let control = &self.checking.limits.control;
        if let Err(halt) = control.go_on() {
            return Ok(Fate::Unknown(halt));
        }
        let protocol = match mutant.of(&baselines[0].instance.protocol) {
            Ok(protocol) => Arc::new(protocol),
            Err(error) => return Ok(Fate::Refused(error.diagnostics[0].message.clone())),
        };
        let (mut stop, mut moves_differ) = (None, Some(false));
        for Baseline {
            instance: original,
            holding: question,
            stop: undecided,
            ..
        } in baselines
        {
            if let Err(halt) = control.go_on() {
                return Ok(Fate::Unknown(halt));
            }
            let protocol = match original.set.is_empty() {
                true => protocol.clone(),
                false => Arc::new(protocol.with_constants("--set", &original.set)?),
            };
            let instance = Instance {
                protocol,
                ..original.clone()
            };
            let machine = match instance.bind() {
                Ok(machine) => machine,
                Err(error) => return Ok(Fate::Refused(error.diagnostics[0].message.clone())),
            };
            let checked = self.checking.check(&Job {
                instance: &instance,
                question: question.clone(),
            })?;
            let mut refuted = checked
                .verdicts()
                .filter_map(|(subject, name, verdict)| Some((subject, name, verdict.witness()?)));
            if let Some((subject, name, witness)) = refuted.next() {
                let breach = ValidatedWitness::of(&checked, subject, witness)
                    .expect("it has been confirmed");
                let (claim, network) = (name.to_owned(), instance.network.title().to_owned());
                return Ok(Fate::Noticed {
                    claim,
                    network,
                    flags: instance.arguments(),
                    kind: breach.kind,
                    reason: breach.reason,
                });
            }
            stop = stop
                .or(checked.stops().next().cloned())
                .or(undecided.clone());
            if moves_differ != Some(true) {
                match self.moves_differ([original.bind()?, machine]) {
                    Ok(true) => moves_differ = Some(true),
                    Ok(false) => {}
                    Err(_) => moves_differ = None,
                }
            }
        }
        Ok(stop.map_or(Fate::Unnoticed { moves_differ }, Fate::Unknown))
    }

    fn moves_differ(&self, machines: [Vm; 2]) -> Result<bool, Stop> {
        let budget = self.checking.budget();
        let Some(mut twins) = MoveDiff::new(machines, &budget)? else {
            return Ok(true);
        };
        Ok(twins.difference(&budget)?.is_some())
    }
}
