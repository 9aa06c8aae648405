//! `attractor stats`

use std::path::PathBuf;
use std::sync::Mutex;

use clap::{ValueEnum, value_parser};
use indicatif::{ProgressBar, ProgressStyle};

use super::run::text_or_file;
use super::terminal::{self, Output};
use super::watch::Limits;
use super::{Status, ledger, presentation, setup};
use crate::base::control::{Control, Stop};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::limits;
use crate::base::model::{Daemon, Fairness, Measure};
use crate::base::text::{counted, flag, grouped};
use crate::simulate::{Request, Strategy};
use crate::study::shard;
use crate::study::stats::{Batch, Bench, Campaign, Cell, Claim, Plan, Precision, Progress, Search};
use crate::study::{Instance, SweepRequest, within_sweep};
use crate::typing::{Protocol, WELL_DEFINED};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  attractor stats k-state three-state -g ring:20 --daemon all
  attractor stats tc -g ring:8..512x2 -g grid:2x2..32x32x2 --no-claims --plot rounds.svg
  attractor stats dolev-bfs -g grid:10x10 --faults 1,2,4 --precision 5%
  attractor stats k-state -g ring:20 --search steps --save worst")]
pub struct Args {
    /// Protocol files, or the names of shipped protocols
    #[arg(required = true, value_name = "PROTOCOL")]
    protocols: Vec<PathBuf>,

    /// How many trials on each network; with `--precision`, how many at least
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = value_parser!(u64).range(1..))]
    trials: u64,

    /// Add trials until each mean's 95% interval is within this share of it, such as 1%
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    precision: Option<f64>,

    /// Give up on the precision after so many trials on a network
    #[arg(
        long,
        value_name = "N",
        default_value_t = 1_000_000,
        requires = "precision"
    )]
    max_trials: u64,

    /// Any daemons of `run`, or `all` four [default: the protocol's own]
    #[arg(long, value_parser = parse_daemons)]
    daemon: Vec<Daemons>,

    /// Changes nothing here: a random daemon is fair with probability 1
    #[arg(long, hide_short_help = true)]
    fairness: Option<Fairness>,

    /// The start of every trial, as in `run` [default: random]
    #[arg(long, value_name = "START")]
    init: Option<String>,

    /// Count up to where this holds [default: `Legitimate`, else until no processor is enabled]
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    until: Option<String>,

    /// Give a trial up after this many steps [default: 100,000 + 10 n²]
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,

    /// Measure recovery: stabilize, and then give K processors random states
    #[arg(long, value_name = "K,…", value_delimiter = ',', value_parser = value_parser!(u32).range(1..))]
    faults: Vec<u32>,

    /// Monitor only this claim; may be repeated
    #[arg(long, value_name = "NAME")]
    claim: Vec<String>,

    /// Monitor no claim, which is much faster where claims read the whole network
    #[arg(long, conflicts_with_all = ["claim", "linger"])]
    no_claims: bool,

    /// Monitor a trial for so many moves after it has stabilized [default: 20 + 8 n]
    #[arg(long, value_name = "MOVES")]
    linger: Option<u64>,

    /// Also look for the start and the schedule that make this count largest
    #[arg(long, value_name = "MEASURE", conflicts_with = "faults")]
    search: Option<Measure>,

    /// A number that is large where much is left to do, to guide the search
    #[arg(
        long,
        value_name = "EXPR",
        requires = "search",
        allow_hyphen_values = true
    )]
    potential: Option<String>,

    /// How many independent searches on each network
    #[arg(long, value_name = "N", default_value_t = 2, requires = "search", value_parser = value_parser!(u32).range(1..=10_000))]
    searches: u32,

    /// How many million moves each search may make
    #[arg(long, value_name = "MILLIONS", default_value_t = 8.0, requires = "search", value_parser = parse_effort)]
    effort: f64,

    #[command(flatten)]
    limits: Limits,

    #[command(flatten)]
    options: setup::Options,

    #[command(flatten)]
    presentation: presentation::Args,

    #[command(flatten)]
    ledger: ledger::Args,
}

#[derive(Clone)]
struct Daemons(Vec<Strategy>);

pub fn run(mut args: Args, out: &mut Output) -> Result<Status> {
    if args.ledger.is_shard() && args.presentation.writes_files() {
        let error = Diagnostic::error("a shard has only a part of what `--plot` and `--save` need");
        return Err(error.help("give them to `attractor merge`").into());
    }
    let mut ledger = args.ledger.open(&mut args.options, true)?;
    if args.options.seed.is_none() && args.presentation.format == Some(presentation::Format::Csv) {
        terminal::note(format!("the seed is {}", args.options.seed()));
    }
    args.options.seed = Some(args.options.seed());
    let init = args
        .init
        .clone()
        .map(|value| text_or_file("--init", value))
        .transpose()?;
    let (sources, cells): (Vec<_>, Vec<_>) =
        args.limits.prepare(|| args.cells())?.into_iter().unzip();
    let plan = args.plan(cells)?;
    let (done, left) = ledger.begin::<Batch>(plan.jobs(), || {
        let (format, mut all) = (
            args.presentation.format.unwrap_or_default(),
            serde_json::json!(plan),
        );
        all["init"] = shard::digest(init.iter().flat_map(|(_, text)| text.lines())).into();
        let instances = sources.iter().map(|source| &source.0);
        let manifest = ledger::manifest(
            "stats",
            (plan.jobs(), Some(plan.seed)),
            format,
            instances,
            all,
        );
        shard::Manifest {
            scopes: plan
                .cells
                .iter()
                .filter_map(|cell| cell.scope.clone())
                .collect(),
            ..manifest
        }
    })?;

    let (control, pool) = (&args.limits.control, args.options.pool()?);
    let desk = Mutex::new((done, &mut ledger, &mut *out));
    let worked = args.limits.watch(pool.current_num_threads(), |line| {
        let bar = Bar::new(line, control);
        let prepare = |place: usize| {
            let (instance, strategy): &(Instance, Strategy) = &sources[place];
            let (strategy, init, until) =
                (Some(strategy.clone()), init.clone(), args.until.clone());
            let request = Request {
                strategy,
                init,
                until,
                max_steps: args.max_steps,
                ..Request::default()
            };
            let mut machine = instance.bind()?;
            machine.obey(control.clone());
            Bench::new(
                (&plan, &plan.cells[place]),
                machine,
                &request,
                instance.header("", None),
                &bar,
            )
        };
        pool.install(|| {
            Campaign::new(&plan, &prepare, &bar).work(&left, |job, batch| {
                let (done, ledger, out) = &mut *desk.lock().expect("no holder panics");
                ledger
                    .record(job, &batch, out)
                    .map(|()| drop(done.insert(job, batch)))
            })
        })
    });
    let (done, ..) = desk.into_inner().expect("no holder panics");
    let is_interrupted = control.halted().is_some() && worked.is_err();
    let status = match worked {
        Err(error) if !is_interrupted => return Err(error),
        _ if !args.ledger.is_shard() => args.presentation.present(&plan, done, out)?,
        _ if done.values().any(Batch::fails) => Status::Fails,
        _ if is_interrupted => Status::Undecided,
        _ => Status::Done,
    };
    if is_interrupted {
        let way = if ledger.is_kept() {
            "the same command goes on from here"
        } else {
            "with `--results FILE` it could be resumed"
        };
        let cause = match control.halted() {
            Some(Stop::Interrupted) | None => "the campaign was interrupted".to_owned(),
            Some(stop) => format!("the campaign was stopped: {stop}"),
        };
        terminal::note(format!("{cause}; {way}"));
    }
    Ok(status)
}

impl Args {
    fn plan(&self, cells: Vec<Cell>) -> Result<Plan> {
        let most = limits::TRIALS / cells.len() as u64;
        if self.trials > most {
            let (cells, limit) = (counted(cells.len(), "case"), grouped(limits::TRIALS));
            let error = Diagnostic::error(format!(
                "{} on {cells} are past the limit of {limit} in all",
                counted(self.trials, "trial")
            ));
            return Err(error
                .help("lower `--trials`, or run several campaigns")
                .into());
        }
        let (searches, effort) = (self.searches, self.effort);
        Ok(Plan {
            seed: self.options.seed(),
            trials: self
                .precision
                .map_or(self.trials, |_| self.trials.min(self.max_trials).max(2)),
            precision: self.precision.map(|share| Precision {
                share,
                max_trials: self.max_trials.min(most),
            }),
            search: self.search.map(|measure| Search {
                measure,
                searches,
                effort,
                potential: self.potential.clone(),
            }),
            until: self
                .until
                .as_ref()
                .map(|until| (until.clone(), flag("--until", until))),
            max_steps: self.max_steps,
            linger: self.linger,
            cells,
        })
    }

    /// By protocol, then network, constants, identifiers, daemon and faults.
    fn cells(&self) -> Result<Vec<((Instance, Strategy), Cell)>> {
        let protocols: Vec<Protocol> = self
            .protocols
            .iter()
            .map(|path| setup::load(path))
            .collect::<Result<_>>()?;
        self.check_claims(&protocols)?;
        let (networks, mut cells) = (self.options.networks()?, Vec::new());
        let has =
            |protocol: &Protocol, name: &str| protocol.constants().any(|constant| constant == name);
        for (path, protocol) in self.protocols.iter().zip(&protocols) {
            let mut options = self.options.clone();
            options.set.retain(|(name, _)| {
                has(protocol, name) || !protocols.iter().any(|other| has(other, name))
            });
            // Trials sample, so a census stays the list of its graphs.
            let request = SweepRequest {
                widens_census: false,
                ..options.request(&networks)
            };
            let sweep = setup::sweep(&request, path, protocol)?;
            if sweep.skipped > 0 {
                terminal::note(format!(
                    "skipped {} that the `Assume` of {} excludes",
                    counted(sweep.skipped, "case"),
                    protocol.name()
                ));
            }
            let has_namesake = protocols
                .iter()
                .filter(|other| other.name() == protocol.name())
                .count()
                > 1;
            let name = if has_namesake {
                path.to_string_lossy()
            } else {
                protocol.name().into()
            };
            for instance in &sweep.instances {
                self.add_cells(&name, instance, &options, &mut cells)?;
            }
        }
        Ok(cells)
    }

    fn add_cells(
        &self,
        name: &str,
        instance: &Instance,
        options: &setup::Options,
        cells: &mut Vec<((Instance, Strategy), Cell)>,
    ) -> Result<()> {
        let (machine, protocol, network) =
            (instance.bind()?, &instance.protocol, &instance.network);
        if let Some(count) = self.faults.iter().find(|&&count| count > network.size()) {
            let (title, size) = (network.title(), counted(network.size(), "processor"));
            return Err(Diagnostic::error(format!(
                "`--faults {count}` cannot strike: `{title}` has only {size}"
            ))
            .into());
        }
        let is_chosen = |name: &String| options.set.iter().any(|(given, _)| given == name);
        let set = instance
            .set
            .iter()
            .filter(|(name, _)| is_chosen(name))
            .map(|(name, value)| format!("{name}={value}"));
        let ids = instance.ids.as_ref().filter(|_| options.sweeps_ids());
        let ids = ids.map(|ids| {
            format!(
                "ids={}",
                ids.iter().map(i64::to_string).collect::<Vec<_>>().join(",")
            )
        });
        let is_asked = |name: &str| {
            !self.no_claims
                && (self.claim.is_empty() || self.claim.iter().any(|asked| asked == name))
        };
        let cell = Cell {
            protocol: name.to_owned(),
            network: network.title().to_owned(),
            size: network.size(),
            daemon: String::new(),
            constants: machine
                .constants()
                .into_iter()
                .map(|(name, value)| (name.to_owned(), machine.json(value)))
                .collect(),
            settings: set
                .chain(ids)
                .chain(instance.inputs.iter().cloned())
                .collect(),
            faults: None,
            command: String::new(),
            actions: protocol.labels.clone(),
            claims: Claim::list(protocol, is_asked),
            scope: Some(
                instance
                    .scope
                    .asking(protocol, |name| name == WELL_DEFINED || is_asked(name)),
            ),
        };
        let own = Strategy::Random(protocol.assumed.daemon);
        let strategies = self
            .daemon
            .iter()
            .flat_map(|daemons| &daemons.0)
            .chain(self.daemon.is_empty().then_some(&own));
        for strategy in strategies {
            let mut words = vec![format!("attractor run {}", instance.arguments())];
            words.extend((*strategy != own).then(|| flag("--daemon", &strategy.to_string())));
            words.extend(self.init.as_ref().map(|init| flag("--init", init)));
            for faults in self
                .faults
                .iter()
                .copied()
                .map(Some)
                .chain(self.faults.is_empty().then_some(None))
            {
                let cell = Cell {
                    daemon: strategy.to_string(),
                    faults,
                    command: words.join(" "),
                    ..cell.clone()
                };
                cells.push(((instance.clone(), strategy.clone()), cell));
            }
        }
        within_sweep(cells.len(), 0)
    }

    fn check_claims(&self, protocols: &[Protocol]) -> Result<()> {
        let names = || {
            protocols
                .iter()
                .flat_map(|protocol| &protocol.claims)
                .map(|claim| &*claim.name)
                .chain([WELL_DEFINED])
        };
        match self
            .claim
            .iter()
            .find(|asked| names().all(|name| name != *asked))
        {
            Some(unknown) => Err(
                Diagnostic::error(format!("there is no claim \"{unknown}\""))
                    .suggest(unknown, names())
                    .into(),
            ),
            None => Ok(()),
        }
    }
}

/// A bar with an estimate of the time left.
struct Bar<'a> {
    line: &'a ProgressBar,
    control: &'a Control,
}

impl<'a> Bar<'a> {
    fn new(line: &'a ProgressBar, control: &'a Control) -> Self {
        let style = ProgressStyle::with_template(
            "{elapsed_precise} {wide_bar} {percent:>3}%, about {eta} left",
        );
        line.set_style(style.expect("the template is right"));
        line.set_length(0);
        Self { line, control }
    }
}

impl Progress for Bar<'_> {
    fn expect(&self, parts: u64) {
        self.line.inc_length(parts);
    }

    fn advance(&self, parts: u64) -> bool {
        if parts > 0 {
            self.line.inc(parts);
        }
        self.control.halted().is_none()
    }
}

fn parse_daemons(text: &str) -> Result<Daemons, String> {
    Ok(Daemons(match text {
        "all" => Daemon::value_variants()
            .iter()
            .copied()
            .map(Strategy::Random)
            .collect(),
        _ if text.starts_with("greedy:") => vec![text.parse()?],
        _ => text
            .split(',')
            .map(|word| word.trim().parse())
            .collect::<Result<_, _>>()?,
    }))
}

fn parse_share(text: &str) -> Result<f64, &'static str> {
    let (number, scale) = text
        .strip_suffix('%')
        .map_or((text, 1.0), |percent| (percent, 100.0));
    let share = number
        .trim()
        .parse::<f64>()
        .ok()
        .map(|number| number / scale);
    share
        .filter(|&share| 0.0 < share && share < 1.0)
        .ok_or("expected a share below 100%, such as `1%` or `0.01`")
}

fn parse_effort(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&effort| 0.0 < effort && effort <= 1e9)
        .ok_or("expected a positive number, such as `50`")
}
