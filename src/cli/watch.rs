//! `--timeout`, `--memory` and Ctrl-C: a thread watches the work, halts it at a limit, and shows its progress.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use indicatif::ProgressBar;

use super::progress::ProgressLine;
use super::status::Status;
use super::terminal;
use crate::base::control::{Control, Stop};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::memory;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

const TICK: Duration = Duration::from_millis(50);

/// The input may always take this long, so that a very short timeout still gives a report.
const LEAST_PREPARATION: Duration = Duration::from_secs(1);

/// For so long after a halt, the remaining cases of a sweep are still listed, each as unknown.
/// To list them all could take minutes.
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
}

impl Limits {
    /// The bytes for one network. The flag cannot promise more than the system gives.
    pub fn memory(&self) -> u64 {
        self.memory.unwrap_or(u64::MAX).min(memory::allowance())
    }

    pub fn can_raise_memory(&self) -> bool {
        self.memory() < memory::allowance()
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
    /// The job gets the line of progress, to print around it.
    pub fn watch<T>(
        &self,
        threads: usize,
        job: impl FnOnce(&ProgressBar) -> Result<T>,
    ) -> Result<T> {
        let mut progress = ProgressLine::new();
        let line = progress.line.clone();
        let mut halted_at = None;
        let tick = || {
            if let Some(stop) = self.passed(threads) {
                self.control.halt(stop);
                halted_at.get_or_insert_with(Instant::now);
            }
            if halted_at.is_some_and(|halted| halted.elapsed() >= WIND_DOWN) {
                self.control.abandon();
            }
            progress.update(&self.control);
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

fn parse_size(text: &str) -> Result<u64, &'static str> {
    match text.trim().parse() {
        Ok(ByteSize(bytes)) if bytes > 0 => Ok(bytes),
        _ => Err("expected a size such as 500M or 16G"),
    }
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.strip_suffix('s').unwrap_or(text).parse().ok();
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds")
}
