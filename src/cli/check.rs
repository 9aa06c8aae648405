//! `attractor check`

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value as Json, json};

use super::checking::{self, Job};
use super::gallery::{FullReport, Gallery};
use super::pictures::PictureArgs;
use super::terminal::{self, Output};
use super::{Status, ledger, setup, traces};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files;
use crate::base::model::{Fairness, Measure};
use crate::base::text::{counted, quoted};
use crate::check::{CheckRequest, Stop, Subject, Verdict};
use crate::report::check::{Exhibit, Omitted, Report, not_reached, sweep};
use crate::report::picture::Medium;
use crate::study::{Instance, Sweep};
use crate::typing::Protocol;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attractor check tc -g ring:4
  attractor check tc -g all:2..4 --claim convergence --worst rounds
  attractor check k-state -g ring:5 --set K=2..6 --daemon all")]
pub struct Args {
    /// Check only this claim; may be repeated
    #[arg(long, value_name = "NAME")]
    claim: Vec<String>,

    /// Add the exact worst case to `Legitimate`, with a computation that attains it
    #[arg(long, value_name = "MEASURES", value_delimiter = ',')]
    worst: Vec<Measure>,

    /// Add the largest expected number of steps to `Legitimate`
    #[arg(long)]
    expected: bool,

    /// Write each counterexample and worst case into this folder, as a trace that `replay` takes
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,

    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    checking: checking::Args,

    #[command(flatten)]
    setup: setup::Args,

    #[command(flatten)]
    ledger: ledger::Args,

    #[command(flatten)]
    picture: PictureArgs,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Format {
    /// A report, or one table for a sweep
    #[default]
    Text,
    /// One object a check, a line each
    Json,
    /// A page that plays the first counterexample; with `--save`, one for each
    Html,
    /// Likewise a strip of panels
    Svg,
    /// The same for LaTeX
    Tikz,
    /// One configuration for Graphviz
    Dot,
}

pub fn run(mut args: Args, out: &mut Output) -> Result<Status> {
    let uses_seed = args.setup.options.uses_seed();
    let mut ledger = args.ledger.open(&mut args.setup.options, uses_seed)?;
    let Sweep {
        instances, skipped, ..
    } = args.checking.limits.prepare(|| args.setup.sweep())?;
    let questions = args.questions(&instances[0].protocol)?;
    let (jobs, pool) = (Job::all(&instances, &questions), args.setup.options.pool()?);
    let (checking, is_alone) = (&args.checking, jobs.len() == 1 && skipped == 0);
    let gallery = args.gallery(&instances[0], ledger.is_recording())?;
    args.save.as_deref().map_or(Ok(()), files::make_folder)?;
    let seed = uses_seed.then(|| args.setup.options.seed());
    let (done, left) = ledger.begin(jobs.len(), || {
        let models: Json = questions
            .iter()
            .map(|question| json!([question.daemon, question.fairness]))
            .collect();
        let flags = json!({"claim": args.claim, "worst": args.worst, "expected": args.expected});
        let plan = json!({"flags": flags, "models": models, "skipped": skipped});
        ledger::manifest(
            "check",
            (jobs.len(), seed),
            args.format,
            instances.iter(),
            plan,
        )
    })?;
    let mut results = Results::new((!args.ledger.is_shard()).then_some(args.format));
    done.into_iter()
        .for_each(|(place, result)| results.add(place, result, out));
    let pending: Vec<_> = left
        .iter()
        .map(|&place| Job {
            question: jobs[place].question.clone(),
            ..jobs[place]
        })
        .collect();
    // What is recorded may be merged in any format.
    let (is_recorded, mut stop) = (ledger.is_recording(), None);
    let colour = out.colour && !is_recorded;
    let unreached = checking.limits.watch(pool.current_num_threads(), |line| {
        let digest = |job: &Job<'_>, checked| {
            let place = left[pending.element_offset(job).expect("it is one of them")];
            let report = Report::new(job.instance, checked, seed);
            let traces = || {
                report
                    .exhibits()
                    .map(|exhibit| (exhibit.name.clone(), exhibit.saved()))
            };
            let saved = args
                .save
                .as_ref()
                .map(|folder| traces::save(folder, (!is_alone).then_some(place), traces()));
            let saved = saved.transpose()?.unwrap_or_default();
            if let Some(gallery) = &gallery {
                gallery.add(&report, place, &saved, || {
                    args.in_full(job, &report, &saved, false)
                })?;
            }
            let mut result = if is_recorded || args.format == Format::Json {
                report.json()
            } else {
                report.figures()
            };
            if is_alone && (is_recorded || args.format == Format::Text) {
                result["text"] = args.in_full(job, &report, &saved, colour)?.text.into();
            }
            Ok((place, result, report.checked.stops().cloned().collect()))
        };
        checking.sweep(
            &pool,
            &pending,
            digest,
            |(place, result, stops): (usize, Json, Vec<Stop>)| {
                let is_to_redo = stops.contains(&Stop::Interrupted)
                    || ledger.is_kept() && stops.contains(&Stop::Timeout);
                line.suspend(|| {
                    let recorded = if is_to_redo {
                        Ok(())
                    } else {
                        ledger.record(place, &result, out)
                    };
                    recorded.map(|()| results.add(place, result, out))
                })?;
                stop = stop.take().or(stops.into_iter().next());
                let done = left.partition_point(|&other| other <= place);
                line.set_prefix(format!("{done} of {} done; ", left.len()));
                Ok(out.is_open())
            },
        )
    })?;
    let status = results.finish(
        Omitted {
            skipped,
            unreached,
            picks_claims: !args.claim.is_empty(),
        },
        out,
    );
    gallery.into_iter().for_each(|gallery| gallery.show(out));
    let halt = checking.limits.control.halted().filter(|_| unreached > 0);
    stop.as_ref().or(halt).inspect(|stop| checking.advise(stop));
    Ok(status)
}

/// Prints the results of all the shards of a sweep.
pub fn merged(plan: &Json, all: BTreeMap<usize, Json>, is_json: bool, out: &mut Output) -> Status {
    let mut results = Results::new(Some(if is_json { Format::Json } else { Format::Text }));
    all.into_iter()
        .for_each(|(place, result)| results.add(place, result, out));
    let skipped = plan["skipped"].as_u64().unwrap_or(0) as usize;
    let picks_claims = plan["flags"]["claim"]
        .as_array()
        .is_some_and(|claims| !claims.is_empty());
    results.finish(
        Omitted {
            skipped,
            unreached: 0,
            picks_claims,
        },
        out,
    )
}

/// Prints the objects of checks in the order of their places. One that stands alone has its `text`.
#[derive(Default)]
struct Results {
    /// `None` for a shard, which only has an exit status.
    format: Option<Format>,
    waiting: BTreeMap<usize, Json>,
    checks: Vec<Json>,
    is_told: bool,
}

impl Results {
    fn new(format: Option<Format>) -> Self {
        Self {
            format,
            ..Self::default()
        }
    }

    fn add(&mut self, place: usize, result: Json, out: &mut Output) {
        self.waiting
            .insert(self.format.map_or(self.checks.len(), |_| place), result);
        while let Some(Json::Object(mut result)) = self.waiting.remove(&self.checks.len()) {
            match (self.format, result.shift_remove("text")) {
                (Some(Format::Json), _) => out.line(json!(result)),
                (Some(Format::Text), Some(Json::String(text))) => {
                    out.print(text);
                    self.is_told = true;
                }
                _ => {}
            }
            out.flush();
            result.retain(|key, _| key != "counterexamples" && key != "attained");
            self.checks.push(result.into());
        }
    }

    fn finish(mut self, omitted: Omitted, out: &mut Output) -> Status {
        // Results of an earlier command may lie behind cases that this one did not reach.
        for result in std::mem::take(&mut self.waiting).into_values() {
            self.add(self.checks.len(), result, out);
        }
        if self.format == Some(Format::Text) && !self.is_told {
            out.print(sweep(&self.checks, omitted, out.colour));
        } else if !matches!(self.format, None | Some(Format::Text | Format::Json)) {
            // A picture takes the place of the verdicts.
            terminal::aside(&sweep(&self.checks, omitted, false));
        } else {
            if omitted.skipped > 0 {
                terminal::note(format!(
                    "skipped {} that `Assume` excludes",
                    counted(omitted.skipped, "case")
                ));
            }
            if omitted.unreached > 0 {
                terminal::note(not_reached(omitted.unreached));
            }
        }
        out.flush();
        let under = |key| {
            self.checks
                .iter()
                .filter_map(move |check| check[key].as_object())
                .flat_map(|object| object.values())
        };
        match (
            under("claims").any(|verdict| verdict == "fails"),
            under("unknown").next(),
        ) {
            (true, _) => Status::Fails,
            (false, Some(_)) => Status::Undecided,
            (false, None) if omitted.unreached > 0 => Status::Undecided,
            (false, None) => Status::Done,
        }
    }
}

impl Args {
    fn gallery(&self, instance: &Instance, is_recorded: bool) -> Result<Option<Gallery>> {
        let medium = match self.format {
            Format::Text | Format::Json => return self.picture.refuse().map(|()| None),
            Format::Html => Medium::Html,
            Format::Svg => Medium::Svg,
            Format::Tikz => Medium::Tikz,
            Format::Dot => Medium::Dot,
        };
        if is_recorded {
            let error = Diagnostic::error("a check that is sharded or resumed draws no picture");
            return Err(error
                .help("use `--save DIR`, and draw a trace with `attractor replay`")
                .into());
        }
        Gallery::new(medium, self.picture.options(), &instance.bind()?).map(Some)
    }

    fn questions(&self, protocol: &Protocol) -> Result<Vec<CheckRequest>> {
        if protocol.legitimate.is_none() && (self.expected || !self.worst.is_empty()) {
            let error = Diagnostic::error(format!(
                "{} has no `Legitimate` to count up to",
                protocol.name()
            ));
            return Err(error
                .help("define it under `Specification`, or claim `steps until P ≤ …`")
                .into());
        }
        let mut questions = self.checking.questions(protocol, &self.claim)?;
        for question in &mut questions {
            (question.worst, question.expected) = (self.worst.clone(), self.expected);
        }
        Ok(questions)
    }

    fn in_full(
        &self,
        job: &Job<'_>,
        report: &Report,
        saved: &[PathBuf],
        colour: bool,
    ) -> Result<FullReport> {
        let mut text = report.summary(colour);
        let mut mended_by = Vec::new();
        for (place, exhibit) in report.exhibits().enumerate() {
            let replay = saved
                .get(place)
                .map(|path| format!("attractor replay {}", quoted(&path.to_string_lossy())));
            let by_saving = || "add `--save DIR`, and give `attractor replay` the file".to_owned();
            let replay = replay.or_else(|| exhibit.command());
            let replay =
                replay.or_else(|| (!exhibit.witness.trace.steps.is_empty()).then(by_saving));
            mended_by.push(self.mending_fairness(job, &exhibit)?);
            text += &format!("\n{}", exhibit.text(mended_by[place], replay, colour));
        }
        Ok(FullReport { text, mended_by })
    }

    /// The fairness under which a claim holds that a starving loop refutes, if there is any.
    fn mending_fairness(&self, job: &Job<'_>, exhibit: &Exhibit<'_>) -> Result<Option<Fairness>> {
        let (Subject::Claim(claim), Some((least, _))) = (exhibit.subject, &exhibit.breach.starved)
        else {
            return Ok(None);
        };
        for fairness in [Fairness::Weak, Fairness::Strong]
            .into_iter()
            .filter(|fairness| fairness >= least)
        {
            let question = CheckRequest {
                fairness,
                ..job.question.only(claim)
            };
            let checked = self.checking.check(&Job { question, ..*job })?;
            if matches!(
                checked.findings.claims[&claim].verdict,
                Verdict::Holds { .. }
            ) {
                return Ok(Some(fairness));
            }
        }
        Ok(None)
    }
}
