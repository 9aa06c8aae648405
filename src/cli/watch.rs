//! `--timeout`, `--memory` and Ctrl-C: a thread watches the work, halts it at a limit, and shows its progress.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::{Status, terminal};
use crate::base::control::{Control, Progress, Stop};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::memory;
use crate::base::text::printable;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

const TICK: Duration = Duration::from_millis(50);

/// A quicker job shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);

/// A vast check that ends sooner than this needs no caution.
const CAUTION_AFTER: Duration = Duration::from_secs(1);

/// The input may always take this long, so that a very short timeout still gives a report.
const LEAST_PREPARATION: Duration = Duration::from_secs(1);

/// For so long after a halt, the remaining cases of a sweep are still listed, each as unknown.
const WIND_DOWN: Duration = Duration::from_millis(250);

/// What the program itself may take beside `--memory`: its code, its stacks, the protocol and the report.
const OVERHEAD_BYTES: u64 = 64_000_000;

#[derive(clap::Args, Clone, Debug)]
#[group(id = "limits")]
pub struct Limits {
    /// Give up rather than use more than this for one network, as in 500M or 16G
    /// [default: 3/4 of what the process may have]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<u64>,

    /// Give up after this long, and report what is known by then
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,

    #[arg(skip)]
    pub control: Arc<Control>,

    #[arg(skip = Instant::now())]
    start: Instant,

    #[arg(skip)]
    halted_at: OnceLock<Instant>,
}

impl Limits {
    /// The bytes for one network. The flag cannot promise more than the system gives.
    pub fn memory(&self) -> u64 {
        self.memory.unwrap_or(u64::MAX).min(memory::allowance())
    }

    pub fn can_raise_memory(&self) -> bool {
        self.memory() < memory::allowance()
    }

    /// Whether a sweep must start no further case. Even listing them all as unknown could take minutes.
    pub fn is_too_late(&self) -> bool {
        self.halted_at
            .get()
            .is_some_and(|halted| halted.elapsed() >= WIND_DOWN)
    }

    /// Reads the input, and builds and binds the networks. Nothing is decided yet, so nothing can be lost:
    /// at a limit the program ends at once, wherever the job is.
    pub fn prepare<T>(&self, job: impl FnOnce() -> Result<T>) -> Result<T> {
        let tick = || match self.passed(1) {
            Some(Stop::Timeout) if self.start.elapsed() < LEAST_PREPARATION => {}
            Some(stop) => {
                terminal::report(&stop.error("while the networks were being prepared"));
                std::process::exit(Status::Undecided as i32);
            }
            None => {}
        };
        ticking(tick, job)
    }

    /// Runs a job that works on so many networks side by side, and halts the control at a limit.
    ///
    /// The job gets the line of progress, to print around it and to set its prefix.
    pub fn watch<T>(
        &self,
        threads: usize,
        job: impl FnOnce(&ProgressBar) -> Result<T>,
    ) -> Result<T> {
        let style = ProgressStyle::with_template("{elapsed_precise} {prefix}{wide_msg}");
        let line = ProgressBar::no_length().with_style(style.expect("the template is right"));
        let mut display = Display::new(&line);
        let tick = || {
            if let Some(stop) = self.passed(threads) {
                self.control.halt(stop);
                self.halted_at.get_or_init(Instant::now);
            }
            display.show(self.control.progress());
        };
        let result = ticking(tick, || job(&line));
        line.finish_and_clear();
        result
    }

    /// The limit that the process has passed, if any.
    fn passed(&self, threads: usize) -> Option<Stop> {
        let bytes = self
            .memory
            .unwrap_or(u64::MAX)
            .saturating_mul(threads as u64);
        if IS_INTERRUPTED.load(Relaxed) {
            Some(Stop::Interrupted)
        } else if memory::is_exhausted(bytes.saturating_add(OVERHEAD_BYTES)) {
            Some(Stop::Memory(self.memory()))
        } else if self
            .timeout
            .is_some_and(|timeout| self.start.elapsed() >= timeout)
        {
            Some(Stop::Timeout)
        } else {
            None
        }
    }
}

/// Runs a job, while another thread calls `tick` many times a second. A second Ctrl-C ends the program at once.
fn ticking<T>(mut tick: impl FnMut() + Send, job: impl FnOnce() -> Result<T>) -> Result<T> {
    // It is an error only if an earlier job has set it.
    let _ = ctrlc::set_handler(|| {
        if IS_INTERRUPTED.swap(true, Relaxed) {
            std::process::exit(130);
        }
    });
    // Growth is measured from the first time that this is asked.
    memory::allowance();
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let watcher = std::thread::Builder::new().spawn_scoped(scope, move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                tick();
            }
        });
        watcher.map_err(|cause| Diagnostic::error(format!("cannot start a thread: {cause}")))?;
        let _running = running;
        job()
    })
}

/// The line of progress, and the one caution that a command may give.
struct Display<'a> {
    line: &'a ProgressBar,
    start: Instant,
    pass_start: Instant,
    done: u64,
    caution_since: Option<Instant>,
    has_cautioned: bool,
}

impl<'a> Display<'a> {
    fn new(line: &'a ProgressBar) -> Self {
        let start = Instant::now();
        Self {
            line,
            start,
            pass_start: start,
            done: 0,
            caution_since: None,
            has_cautioned: false,
        }
    }

    fn show(&mut self, progress: Progress) {
        if progress.done < self.done || progress.done == 0 {
            self.pass_start = Instant::now();
        }
        self.done = progress.done;
        if self.start.elapsed() >= PATIENCE {
            let estimate = estimate(progress.done, progress.parts, self.pass_start.elapsed());
            self.line
                .set_message(printable(&progress.task).into_owned() + &estimate);
        }
        match progress.caution {
            Some(caution) => self.caution(caution),
            None => self.caution_since = None,
        }
    }

    fn caution(&mut self, caution: String) {
        let since = self.caution_since.get_or_insert_with(Instant::now);
        if since.elapsed() >= CAUTION_AFTER && !self.has_cautioned {
            self.has_cautioned = true;
            let note = Diagnostic::remark(caution)
                .help("take a smaller network, ask for less with `--claim`, or set a `--timeout`")
                .help("`attractor stats` tests the claims on random runs, at any size");
            self.line.suspend(|| terminal::report(&note.into()));
        }
    }
}

/// How far the present pass is, and how long its rest will take at the same pace.
fn estimate(done: u64, parts: u64, spent: Duration) -> String {
    if done == 0 || done >= parts {
        return String::new();
    }
    let left = spent.mul_f64(((parts - done) as f64 / done as f64).min(1e6));
    format!(
        ": {}% of this pass, about {} left",
        100 * done / parts,
        indicatif::HumanDuration(left)
    )
}

fn parse_size(text: &str) -> Result<u64, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit = unit.to_ascii_lowercase();
    let unit = unit.strip_suffix('b').unwrap_or(&unit);
    let (prefix, base) = unit
        .strip_suffix('i')
        .map_or((unit, 1000f64), |prefix| (prefix, 1024.0));
    let power = ["", "k", "m", "g", "t"]
        .iter()
        .position(|&known| known == prefix);
    let bytes = number
        .trim()
        .parse::<f64>()
        .ok()
        .zip(power)
        .map(|(number, power)| number * base.powi(power as i32));
    bytes
        .filter(|&bytes| bytes >= 1.0)
        .map(|bytes| bytes as u64)
        .ok_or("expected a size such as 500M or 16G")
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.strip_suffix('s').unwrap_or(text).parse().ok();
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds")
}
