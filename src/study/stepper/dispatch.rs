//! Runs one line of the prompt.

use super::commands::first_word;
use super::session::{SHOWN, Stepper};
use crate::base::diagnostic::{Error, Result};

impl Stepper {
    /// Runs any command but `trace`, `save` and `quit`, and returns its answer. One that fails changes nothing.
    pub fn obey(&mut self, line: &str) -> Result<String> {
        let (command, rest) = first_word(line);
        match command {
            "moves" | "" => Ok(self.moves()),
            "show" => Ok(self.configuration()),
            "why" => self.why(rest),
            "eval" | "print" => self.evaluate(None, rest),
            "at" => {
                let (p, expression) = self.processor(rest, "at")?;
                self.evaluate(Some(p), expression)
            }
            "set" => self.change(|stepper| stepper.set(rest)),
            "undo" => self.change(|stepper| stepper.undo(rest)),
            "run" => self.change(|stepper| stepper.run(rest)),
            "until" => self.change(|stepper| stepper.until(rest)),
            "do" => self.change(|stepper| stepper.script(rest)),
            _ => self.change(|stepper| stepper.script(line).map_err(with_hint_at_help)),
        }
    }

    /// Runs a command that changes the computation, and tells its steps and where they lead.
    /// If it fails, its steps and faults are taken back.
    fn change(&mut self, command: impl FnOnce(&mut Self) -> Result<()>) -> Result<String> {
        let steps_before = self.steps();
        let faults_before = self.trace.corruptions.len();
        let changed = command(self);
        let mut made = std::mem::take(&mut self.made);
        if let Err(error) = changed {
            self.trace.steps.truncate(steps_before);
            self.trace.corruptions.truncate(faults_before);
            self.rewind()?;
            return Err(error);
        }
        if made.len() > SHOWN {
            made.splice(SHOWN / 2..made.len() - SHOWN / 2, ["…\n".to_owned()]);
        }
        if !made.is_empty() {
            made.push("\n".to_owned());
        }
        Ok(made.concat() + &self.state())
    }
}

/// A line that is no command is read as steps. If its first word is no processor either, it may be a slip.
fn with_hint_at_help(error: Error) -> Error {
    if error.diagnostics[0]
        .message
        .starts_with("there is no processor")
    {
        error.helped("`help` lists the commands")
    } else {
        error
    }
}
