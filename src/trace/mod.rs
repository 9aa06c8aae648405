//! Computations as data: steps, rounds, replay, and the formats in which they are written.
//!
//! A counterexample is an ordinary [`Trace`]. A run never builds one: it hands each [`Frame`] to a [`Writer`].

mod csv;
mod enabled;
mod frame;
mod itf;
mod json;
mod read;
mod replay;
mod starvation;
mod text;

pub use self::csv::CsvWriter;
pub use self::enabled::{Enabled, Surroundings};
pub use self::frame::{Change, Frame, Header, Kind, Summary, Watched, Writer};
pub use self::itf::ItfWriter;
pub use self::json::JsonWriter;
pub use self::read::Saved;
pub use self::replay::{Replay, check_daemon, disabled};
pub use self::starvation::starvation;
pub use self::text::{TextWriter, configuration, describe, title};
use crate::base::diagnostic::{Diagnostic, Error, Result};
use crate::base::model::{Daemon, Measure};
use crate::system::{EnabledAction, System, Value, Vm};

/// One processor runs one enabled action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub processor: u32,
    pub offer: EnabledAction,
    /// The processor's local state afterwards.
    pub row: Vec<Value>,
}

/// A transient fault: a processor gets a local state by no move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Corruption {
    /// The number of steps before it.
    pub after: usize,
    pub processor: u32,
    pub row: Vec<Value>,
}

/// A finite computation, or a prefix and a loop.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    pub initial: Vec<Value>,
    /// The moves of each step, by ascending processor.
    pub steps: Vec<Vec<Move>>,
    /// The last configuration is the one after this many steps, so `steps[loop_start..]` can repeat for ever.
    pub loop_start: Option<usize>,
    /// In the order in which they strike.
    pub corruptions: Vec<Corruption>,
}

/// The length of a computation. A round that has begun counts as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Counts {
    pub steps: u64,
    pub moves: u64,
    pub rounds: u64,
}

impl Counts {
    pub fn of(self, measure: Measure) -> u64 {
        match measure {
            Measure::Steps => self.steps,
            Measure::Moves => self.moves,
            Measure::Rounds => self.rounds,
        }
    }
}

impl std::fmt::Display for Counts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let counts = [
            (self.steps, "step"),
            (self.moves, "move"),
            (self.rounds, "round"),
        ];
        f.write_str(
            &counts
                .map(|(count, noun)| crate::base::text::counted(count, noun))
                .join(", "),
        )
    }
}

impl Trace {
    pub fn new(initial: Vec<Value>, steps: Vec<Vec<Move>>, loop_start: Option<usize>) -> Self {
        Self {
            initial,
            steps,
            loop_start,
            corruptions: Vec::new(),
        }
    }

    /// Re-runs it on the VM: each move is enabled and can give its row, each step obeys the daemon, and the
    /// loop closes. The guards of the last configuration are not evaluated, so it may be one that faults.
    pub fn validate(&self, machine: &mut Vm, daemon: Daemon) -> Result<Counts> {
        self.play(machine, daemon, |_, _, _| Ok(()))
    }

    /// Validates it, and shows `visit` each frame with the configuration that it ends in.
    pub fn play(
        &self,
        machine: &mut Vm,
        daemon: Daemon,
        mut visit: impl FnMut(&mut Vm, Frame, &[Value]) -> Result<()>,
    ) -> Result<Counts> {
        let mut replay = Replay::new(machine, self.initial.clone(), daemon);
        let mut corruptions = self.corruptions.iter().peekable();
        let mut looped = None;
        for done in 0..=self.steps.len() {
            let frame = match done.checked_sub(1) {
                Some(last) => replay.step(machine, &self.steps[last])?,
                None => Frame::default(),
            };
            visit(machine, frame, replay.cells())?;
            let struck =
                std::iter::from_fn(|| corruptions.next_if(|corruption| corruption.after == done));
            let struck: Vec<_> = struck
                .map(|corruption| (corruption.processor, &corruption.row[..]))
                .collect();
            if !struck.is_empty() {
                let frame = replay.corrupt(machine, &struck);
                visit(machine, frame, replay.cells())?;
            }
            if self.loop_start == Some(done) && done < self.steps.len() {
                looped = Some(replay.cells().to_vec());
            }
        }
        match self.loop_start {
            Some(start) if looped.as_deref() != Some(replay.cells()) => {
                Err(difference(Diagnostic::error(format!(
                    "the loop does not come back to the configuration after step {start}"
                ))))
            }
            _ => Ok(replay.counts()),
        }
    }

    /// Validates and writes it. `annotate` may fill in a frame's `legitimate`, `watched` and `notes`.
    pub fn write(
        &self,
        machine: &mut Vm,
        daemon: Daemon,
        writer: &mut dyn Writer,
        mut annotate: impl FnMut(&mut Vm, &mut Frame, &[Value]) -> Result<()>,
    ) -> Result<String> {
        let (mut text, mut summary) = (String::new(), Summary::default());
        self.play(machine, daemon, |machine, mut frame, cells| {
            annotate(machine, &mut frame, cells)?;
            summary.note(&frame);
            writer.frame(machine, &frame, cells, &mut text);
            Ok(())
        })?;
        summary.starved = self.starved(machine);
        writer.finish(machine, &summary, &self.last(machine), &mut text);
        Ok(text)
    }

    /// The configuration that it ends in.
    pub fn last(&self, machine: &System) -> Vec<Value> {
        let mut cells = self.initial.clone();
        let mut corruptions = self.corruptions.iter().peekable();
        for done in 0..=self.steps.len() {
            for made in done
                .checked_sub(1)
                .map_or(&[][..], |last| &self.steps[last])
            {
                cells[machine.row(made.processor)].copy_from_slice(&made.row);
            }
            while let Some(corruption) = corruptions.next_if(|corruption| corruption.after == done)
            {
                cells[machine.row(corruption.processor)].copy_from_slice(&corruption.row);
            }
        }
        cells
    }
}

/// What shows that a trace is no computation of the protocol.
fn difference(diagnostic: Diagnostic) -> Error {
    Error::from(diagnostic).because(crate::base::diagnostic::Cause::EvalError)
}
