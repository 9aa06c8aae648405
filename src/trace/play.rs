//! Plays a whole trace on the VM, to validate it or to write it.

use super::counts::Counts;
use super::frame::{Frame, Summary, Writer};
use super::record::Trace;
use super::replay::{Replay, mismatch};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::model::Daemon;
use crate::system::{Value, Vm};

impl Trace {
    /// Checks that each move is enabled and can give its row, that each step obeys the daemon, and that the
    /// loop closes. The guards of the last configuration are not evaluated, so they may have an error.
    pub fn validate(&self, vm: &mut Vm, daemon: Daemon) -> Result<Counts> {
        self.play(vm, daemon, |_, _, _| Ok(()))
    }

    /// Validates the trace, and shows `visit` each frame with the configuration that it ends in.
    pub fn play(
        &self,
        vm: &mut Vm,
        daemon: Daemon,
        mut visit: impl FnMut(&mut Vm, Frame, &[Value]) -> Result<()>,
    ) -> Result<Counts> {
        let mut replay = Replay::new(vm, self.initial.clone(), daemon);
        let mut corruptions = self.corruptions.iter().peekable();
        let mut at_loop_start = None;
        for done in 0..=self.steps.len() {
            let frame = match done {
                0 => Frame::default(),
                _ => replay.step(vm, &self.steps[done - 1])?,
            };
            visit(vm, frame, replay.cells())?;
            let mut struck = Vec::new();
            while let Some(corruption) = corruptions.next_if(|corruption| corruption.after == done)
            {
                struck.push((corruption.processor, &corruption.row[..]));
            }
            if !struck.is_empty() {
                let frame = replay.corrupt(vm, &struck);
                visit(vm, frame, replay.cells())?;
            }
            if self.loop_start == Some(done) && done < self.steps.len() {
                at_loop_start = Some(replay.cells().to_vec());
            }
        }
        if let Some(start) = self.loop_start
            && at_loop_start.as_deref() != Some(replay.cells())
        {
            let message =
                format!("the loop does not come back to the configuration after step {start}");
            return Err(mismatch(Diagnostic::error(message)));
        }
        Ok(replay.counts())
    }

    /// Validates and writes the trace. `annotate` may fill in a frame's `legitimate`, `watched` and `notes`.
    pub fn write(
        &self,
        vm: &mut Vm,
        daemon: Daemon,
        writer: &mut dyn Writer,
        mut annotate: impl FnMut(&mut Vm, &mut Frame, &[Value]) -> Result<()>,
    ) -> Result<String> {
        let mut text = String::new();
        let mut summary = Summary::default();
        self.play(vm, daemon, |vm, mut frame, cells| {
            annotate(vm, &mut frame, cells)?;
            summary.note(&frame);
            writer.frame(vm, &frame, cells, &mut text);
            Ok(())
        })?;
        summary.starved = self.starved(vm);
        writer.finish(vm, &summary, &self.last(vm), &mut text);
        Ok(text)
    }
}
