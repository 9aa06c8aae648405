//! `attractor compare`

use std::collections::HashMap;
use std::path::PathBuf;

use rayon::prelude::*;

use super::Status;
use super::checking::{self, Format, Job};
use super::setup::{self, Instance};
use super::terminal::{self, Output};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::Measure;
use crate::report::comparison::{Compared, Moves, json, text};
use crate::verify::{self, Checked, Question};
use crate::workbench::Twins;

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
    let pairs = checking.limits.prepare(|| args.pairs())?;
    let pool = args.options.pool()?;
    let [first, second] = pairs[0].each_ref().map(|instance| checking.questions(&instance.protocol, &[]));
    let questions: Vec<[Question; 2]> = first?.into_iter().zip(second?).map(Into::into).collect();
    let cases: Vec<_> =
        pairs.iter().flat_map(|pair| questions.iter().map(move |questions| (pair, questions))).collect();
    let compared = checking.limits.watch(pool.current_num_threads(), |_| {
        let each = cases.par_iter().with_max_len(1).map(|(pair, questions)| args.compare(pair, questions));
        pool.install(|| each.collect::<Vec<_>>()).into_iter().collect::<Result<Vec<_>>>()
    })?;
    match args.format {
        Format::Text => {
            let names = pairs[0].each_ref().map(|instance| instance.protocol.name());
            let names = if names[0] == names[1] {
                pairs[0].each_ref().map(|instance| &*instance.file)
            } else {
                names
            };
            out.print(text(names, &compared, out.colour));
        }
        Format::Json => compared.iter().for_each(|compared| out.line(json(compared))),
    }
    out.flush();
    if compared.iter().any(|case| case.checks.is_none()) {
        terminal::note(
            "where there are more than 2²⁶ configurations, the claims are left to `attractor check`",
        );
    }
    let stop = compared
        .iter()
        .find_map(|case| if let Moves::Unknown(stop) = &case.moves { Some(stop) } else { None });
    Ok(match stop {
        _ if compared.iter().any(|case| matches!(case.moves, Moves::Differ(_) | Moves::OtherVariables)) => {
            Status::Fails
        }
        Some(_) => Status::Undecided,
        None => Status::Done,
    })
}

impl Args {
    /// The instances that both protocols allow, from the smallest. `--set` goes to each that has the constant.
    fn pairs(&self) -> Result<Vec<[Instance; 2]>> {
        let (mut protocols, networks) =
            ([setup::load(&self.first)?, setup::load(&self.second)?], self.options.networks()?);
        // Both meet every order of the identifiers, if either needs to.
        let uses_ids = protocols.iter().any(|protocol| protocol.uses_ids);
        protocols.iter_mut().for_each(|protocol| protocol.uses_ids = uses_ids);
        let has = |side: usize, name: &str| protocols[side].constants().any(|constant| constant == name);
        let sweep = |side: usize, path| {
            let mut options = self.options.clone();
            options.set.retain(|(name, _)| has(side, name) || !has(1 - side, name));
            options.sweep(path, &protocols[side], &networks).map(|sweep| sweep.instances)
        };
        let key = |instance: &Instance| {
            let shared = instance.set.iter().filter(|(name, _)| has(0, name) && has(1, name));
            (instance.network.title().to_owned(), instance.ids.clone(), shared.cloned().collect::<Vec<_>>())
        };
        let mut others = HashMap::<_, Vec<Instance>>::new();
        sweep(1, &self.second)?
            .into_iter()
            .for_each(|other| others.entry(key(&other)).or_default().push(other));
        let mut pairs = Vec::new();
        for own in sweep(0, &self.first)? {
            pairs.extend(
                others.get(&key(&own)).into_iter().flatten().map(|other| [own.clone(), other.clone()]),
            );
        }
        pairs.sort_by_key(|[own, _]| (own.network.size(), own.network.edges()));
        if pairs.is_empty() {
            return Err(Diagnostic::error("no network suits both protocols")
                .help("see their `Assume`")
                .into());
        }
        Ok(pairs)
    }

    fn compare(&self, pair: &[Instance; 2], questions: &[Question; 2]) -> Result<Compared> {
        let (machines, budget) = ([pair[0].bind()?, pair[1].bind()?], self.checking.budget());
        let largest = verify::configurations(&machines[0])?.max(verify::configurations(&machines[1])?);
        let (is_small, mut agreement) = (largest <= CHECKED.into(), None);
        let moves = Twins::new(machines).and_then(|twins| {
            let Some(mut twins) = twins else { return Ok(Moves::OtherVariables) };
            let moves = twins.difference(&budget)?.map_or(Moves::Same, Moves::Differ);
            agreement =
                is_small.then(|| twins.agreement(questions.each_ref().map(|q| q.daemon), &budget)).flatten();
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
        let figures = |side| check(side).map(|checked| pair[side].report(checked, None).figures());
        let checks = if is_small { Some([figures(0)?, figures(1)?]) } else { None };
        let network = pair[0].network.title().to_owned();
        Ok(Compared { network, moves: moves.unwrap_or_else(Moves::Unknown), agreement, checks })
    }
}
