//! Where results and messages go.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};

use crate::base::diagnostic::{Diagnostic, Error, Result};

fn in_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Prints diagnostics on standard error.
pub fn report(error: &Error) {
    aside(&error.render(in_colour(&io::stderr())));
}

/// Prints any text on standard error.
pub fn aside(text: &str) {
    // With standard error gone, there is nobody left to tell.
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Prints a note on standard error.
pub fn note(message: impl Into<String>) {
    report(&Diagnostic::remark(message).into());
}

/// Where a command's results go. It remembers the first failure to write, so printing needs no `?`.
pub struct Output<'a> {
    sink: Box<dyn Write + Send + 'a>,
    failure: Option<io::Error>,
    pub colour: bool,
}

impl<'a> Output<'a> {
    pub fn standard() -> Self {
        Self {
            colour: in_colour(&io::stdout()),
            ..Self::to(BufWriter::new(io::stdout()))
        }
    }

    pub fn to(sink: impl Write + Send + 'a) -> Self {
        Self {
            sink: Box::new(sink),
            failure: None,
            colour: false,
        }
    }

    pub fn print(&mut self, text: impl Display) {
        if self.is_open() {
            self.failure = write!(self.sink, "{text}").err();
        }
    }

    pub fn line(&mut self, text: impl Display) {
        self.print(format_args!("{text}\n"));
    }

    /// Prints without delay, for a reader that waits for each result.
    pub fn print_now(&mut self, text: impl Display) {
        self.print(text);
        self.flush();
    }

    pub fn flush(&mut self) {
        if self.is_open() {
            self.failure = self.sink.flush().err();
        }
    }

    /// Whether anybody still reads.
    pub fn is_open(&self) -> bool {
        self.failure.is_none()
    }

    /// A closed pipe is no error; a full disk is.
    pub fn finish(mut self) -> Result<()> {
        self.flush();
        match self
            .failure
            .filter(|failure| failure.kind() != io::ErrorKind::BrokenPipe)
        {
            Some(failure) => {
                Err(Diagnostic::error(format!("cannot write the output: {failure}")).into())
            }
            None => Ok(()),
        }
    }
}
