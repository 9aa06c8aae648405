//! `attractor compare`

use std::path::PathBuf;

use rayon::prelude::*;

use super::checking::{self, Format, Job};
use super::terminal::{self, Output};
use super::{Status, setup};
use crate::base::diagnostic::Result;
use crate::base::model::Measure;
use crate::base::text::quoted;
use crate::check::{self, CheckRequest, Checked, Verdict};
use crate::report::check::{Report, not_reached};
use crate::report::comparison::{Compared, Moves, json, text};
use crate::study::compare::MoveDiff;
use crate::study::{Flags, Instance, Pairs};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attractor compare tc variant.gc -g all:2..4
  attractor compare k-state three-state -g ring:6")]
pub struct Args {
    /// A protocol file, or the name of a shipped protocol
    first: PathBuf,

    /// The one to compare it with
    second: PathBuf,

    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    checking: checking::Args,

    #[command(flatten)]
    options: setup::Options,
}

/// On a network with more configurations, only the moves are compared.
const CHECKED: u64 = 1 << 26;

pub fn run(args: Args, out: &mut Output) -> Result<Status> {
    let checking = &args.checking;
    let Pairs {
        pairs,
        exclusion,
        notes,
    } = checking.limits.prepare(|| args.pairs())?;
    notes.iter().for_each(terminal::note);
    let pool = args.options.pool()?;
    let [first, second] = pairs[0]
        .each_ref()
        .map(|instance| checking.questions(&instance.protocol, &[]));
    let questions: Vec<[CheckRequest; 2]> =
        first?.into_iter().zip(second?).map(Into::into).collect();
    let cases: Vec<_> = pairs
        .iter()
        .flat_map(|pair| questions.iter().map(move |questions| (pair, questions)))
        .collect();
    let compared = checking.limits.watch(pool.current_num_threads(), |_| {
        // The first case is always reported, so that there is a report.
        let reached = cases.par_iter().with_max_len(1).enumerate();
        let reached = reached.filter(|&(index, _)| index == 0 || !checking.limits.is_too_late());
        let each = reached.map(|(_, (pair, questions))| args.compare(pair, questions));
        pool.install(|| each.collect::<Vec<_>>())
            .into_iter()
            .collect::<Result<Vec<_>>>()
    })?;
    let unreached = cases.len() - compared.len();
    match args.format {
        Format::Text => {
            let names = pairs[0].each_ref().map(|instance| instance.protocol.name());
            let names = if names[0] == names[1] {
                pairs[0].each_ref().map(|instance| &*instance.file)
            } else {
                names
            };
            out.print(text(names, &compared, exclusion, unreached, out.colour));
        }
        Format::Json => compared
            .iter()
            .for_each(|compared| out.line(json(compared, exclusion))),
    }
    out.flush();
    if unreached > 0 && args.format == Format::Json {
        terminal::note(not_reached(unreached));
    }
    if compared.iter().any(|case| case.checks.is_none()) {
        terminal::note(
            "where there are more than 2²⁶ configurations, the claims are left to `attractor check`",
        );
    }
    Ok(if compared.iter().any(Compared::differs) {
        Status::Fails
    } else if unreached > 0 || compared.iter().any(Compared::is_undecided) {
        Status::Undecided
    } else {
        Status::Done
    })
}

impl Args {
    fn pairs(&self) -> Result<Pairs> {
        let protocols = [setup::load(&self.first)?, setup::load(&self.second)?];
        let files = [self.first.to_string_lossy(), self.second.to_string_lossy()];
        let networks = self.options.networks()?;
        self.options
            .request(&networks)
            .pairs([&files[0], &files[1]], protocols.each_ref())
    }

    fn compare(&self, pair: &[Instance; 2], questions: &[CheckRequest; 2]) -> Result<Compared> {
        let (machines, budget) = ([pair[0].bind()?, pair[1].bind()?], self.checking.budget());
        let largest =
            check::configurations(&machines[0])?.max(check::configurations(&machines[1])?);
        let (is_small, mut agreement) = (largest <= CHECKED.into(), None);
        let moves = MoveDiff::new(machines, &budget).and_then(|twins| {
            let Some(mut twins) = twins else {
                return Ok(Moves::OtherVariables);
            };
            let moves = twins
                .difference(&budget)?
                .map_or(Moves::Same, Moves::Differ);
            agreement = is_small
                .then(|| twins.agreement(questions.each_ref().map(|q| q.daemon), &budget))
                .flatten();
            Ok(moves)
        });
        let check = |side: usize| -> Result<Checked> {
            let (instance, mut question) = (&pair[side], questions[side].clone());
            if instance.protocol.legitimate.is_some() {
                question.worst = vec![Measure::Steps, Measure::Moves, Measure::Rounds];
                question.expected = instance.protocol.is_randomized();
            }
            self.checking.check(&Job { instance, question })
        };
        let report =
            |side: usize| check(side).map(|checked| Report::new(&pair[side], checked, None));
        let reports = if is_small {
            Some([report(0)?, report(1)?])
        } else {
            None
        };
        let scope = |side: usize| pair[side].scope.asking(&pair[side].protocol, |_| is_small);
        let (differing, undecided) = reports.as_ref().map(shared_claims).unwrap_or_default();
        Ok(Compared {
            network: pair[0].network.title().to_owned(),
            processors: pair[0].network.size(),
            command: command(pair, questions),
            scopes: [scope(0), scope(1)],
            moves: moves.unwrap_or_else(Moves::Unknown),
            agreement,
            differing,
            undecided,
            checks: reports.map(|reports| reports.each_ref().map(Report::figures)),
        })
    }
}

/// Of the claims that both have: those that hold for one and fail for the other, and those that a limit left open.
fn shared_claims([first, second]: &[Report; 2]) -> (Vec<String>, Vec<String>) {
    let is_open = |verdict: &Verdict| {
        verdict
            .stop()
            .is_some_and(|stop| *stop != check::Stop::EvalError)
    };
    let (mut differing, mut undecided) = (Vec::new(), Vec::new());
    for (_, name, own) in first.checked.verdicts() {
        let Some((.., other)) = second
            .checked
            .verdicts()
            .find(|(_, other, _)| *other == name)
        else {
            continue;
        };
        if is_open(own) || is_open(other) {
            undecided.push(name.to_owned());
        } else if own.word() != other.word() {
            differing.push(name.to_owned());
        }
    }
    (differing, undecided)
}

/// The command that compares the two in this case alone.
fn command([first, second]: &[Instance; 2], questions: &[CheckRequest; 2]) -> String {
    let mut set = first.flags.set.clone();
    set.extend(
        second
            .flags
            .set
            .iter()
            .filter(|setting| !first.flags.set.contains(setting))
            .cloned(),
    );
    let flags = Flags {
        set,
        ..first.flags.clone()
    };
    let mut command = format!(
        "attractor compare {} {} {flags}",
        quoted(&first.file),
        quoted(&second.file)
    );
    let assumed = [first.protocol.assumed, second.protocol.assumed];
    if questions
        .iter()
        .zip(assumed)
        .any(|(question, assumed)| question.daemon != assumed.daemon)
    {
        command += &format!(" --daemon {}", questions[0].daemon);
    }
    if questions
        .iter()
        .zip(assumed)
        .any(|(question, assumed)| question.fairness != assumed.fairness)
    {
        command += &format!(" --fairness {}", questions[0].fairness);
    }
    command
}
