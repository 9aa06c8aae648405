//! `attractor mutate`

use std::sync::Arc;

use rayon::prelude::*;

use super::Status;
use super::checking::{self, Format, Job};
use super::setup::{self, Instance};
use super::terminal::{self, Output};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::report::mutation::{Fate, json, text};
use crate::text::listed;
use crate::verify::{Breach, Checked, Question, Stop, Verdict};
use crate::workbench::{Mutant, Twins, mutants};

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
    let mut instances = args.checking.limits.prepare(|| args.setup.sweep())?.instances;
    let pool = args.setup.options.pool()?;
    instances.sort_by_key(|instance| (instance.network.size(), instance.network.edges()));
    let (protocol, checking) = (instances[0].protocol.clone(), &args.checking);
    let (questions, mutants) = (checking.questions(&protocol, &args.claim)?, mutants(&protocol));
    let fates = checking.limits.watch(pool.current_num_threads(), |line| {
        let mut jobs = Vec::new();
        let digest = |job: &Job<'_>, checked| {
            Ok((job.instance.clone(), what_holds(&checked)?, checked.stops().next().cloned()))
        };
        checking.sweep(&pool, &Job::all(&instances, &questions), digest, |job| {
            jobs.push(job);
            Ok(true)
        })?;
        let is_lost = |claim: &&usize| jobs.iter().any(|job| !job.1.claims.contains(claim));
        let lost: Vec<_> =
            questions[0].claims.iter().filter(is_lost).map(|&claim| &protocol.claims[claim].name).collect();
        if !lost.is_empty() {
            let names = listed(lost.iter().map(|name| format!("\"{name}\"")), "and");
            let is_hopeless = |job: &(_, Question, Option<Stop>)| job.1.claims.is_empty() && job.2.is_none();
            if jobs.iter().all(is_hopeless) {
                let error = Diagnostic::error(format!("no claim holds before anything is dropped: {names}"));
                return Err(error.help("`attractor check` shows why").into());
            }
            let note = format!("a claim cannot notice where it does not hold to begin with: {names}");
            line.suspend(|| terminal::note(note));
        }
        let fate = |mutant| {
            line.inc(1);
            line.set_prefix(format!("{} of {} mutants; ", line.position(), mutants.len()));
            args.fate(mutant, &jobs)
        };
        pool.install(|| mutants.par_iter().with_max_len(1).map(fate).collect::<Result<Vec<_>>>())
    })?;
    let results: Vec<_> = mutants.iter().zip(&fates).collect();
    match args.format {
        Format::Text => out.print(text(&protocol, instances.len(), &results, out.colour)),
        Format::Json => results.iter().for_each(|(mutant, fate)| out.line(json(mutant, fate))),
    }
    let stop = fates.iter().find_map(|fate| if let Fate::Unknown(stop) = fate { Some(stop) } else { None });
    out.flush();
    Ok(stop.inspect(|stop| checking.advise(stop)).map_or(Status::Done, |_| Status::Undecided))
}

/// The claims that hold before anything is dropped. Only those can notice.
fn what_holds(checked: &Checked) -> Result<Question> {
    if let Some(witness) = checked.findings.well_defined.witness() {
        let fault = witness.fault.as_ref().expect("it fails by a fault");
        let error: Error = checked.machine.explain(fault, Some(&witness.trace.initial));
        return Err(error.helped("mend this first: the protocol has this fault before anything is dropped"));
    }
    let mut question = checked.question.clone();
    question.claims.retain(|claim| matches!(checked.findings.claims[claim].verdict, Verdict::Holds { .. }));
    Ok(question)
}

impl Args {
    /// `jobs` go from the smallest network, each with why a claim of the original was not decided there.
    fn fate(&self, mutant: &Mutant, jobs: &[(Instance, Question, Option<Stop>)]) -> Result<Fate> {
        let protocol = match mutant.of(&jobs[0].0.protocol) {
            Ok(protocol) => Arc::new(protocol),
            Err(error) => return Ok(Fate::Refused(error.diagnostics[0].message.clone())),
        };
        let (mut stop, mut moves_differ) = (None, false);
        for (original, question, undecided) in jobs {
            let protocol = match original.set.is_empty() {
                true => protocol.clone(),
                false => Arc::new(protocol.with_constants("--set", &original.set)?),
            };
            let instance = Instance { protocol, ..original.clone() };
            let machine = match instance.bind() {
                Ok(machine) => machine,
                Err(error) => return Ok(Fate::Refused(error.diagnostics[0].message.clone())),
            };
            let checked = self.checking.check(&Job { instance: &instance, question: question.clone() })?;
            let mut refuted = checked
                .verdicts()
                .filter_map(|(subject, name, verdict)| Some((subject, name, verdict.witness()?)));
            if let Some((subject, name, witness)) = refuted.next() {
                let breach = Breach::of(&checked, subject, witness).expect("it has been confirmed");
                let (claim, network) = (name.to_owned(), instance.network.title().to_owned());
                return Ok(Fate::Noticed {
                    claim,
                    network,
                    flags: instance.flags,
                    kind: breach.kind,
                    reason: breach.reason,
                });
            }
            stop = stop.or(checked.stops().next().cloned()).or(undecided.clone());
            moves_differ = moves_differ || {
                let twins = Twins::new([original.bind()?, machine]).ok().flatten();
                twins.is_none_or(|mut twins| !matches!(twins.difference(&self.checking.budget()), Ok(None)))
            };
        }
        Ok(stop.map_or(Fate::Unnoticed { moves_differ }, Fate::Unknown))
    }
}
