//! Errors of evaluation as diagnostics for the user.

use crate::base::diagnostic::{Cause, Diagnostic, Error};
use crate::base::text::counted;
use crate::vm::{EvalError, System, Value};

/// The most neighbours whose states an error lists.
const SHOWN_NEIGHBOURS: usize = 12;

impl System {
    /// An error with its source text and, given the configuration, the view of the processor that met it.
    pub fn explain(&self, error: &EvalError, cells: Option<&[Value]>) -> Error {
        let mut diagnostic = Diagnostic::error(error.message());
        if let Some(span) = error.span() {
            let label = match error.bound_names() {
                [] => String::new(),
                names => format!("with {}", names.join(", ")),
            };
            diagnostic = diagnostic.at(span, label);
        }
        if let Some((p, action)) = error.action() {
            let label = self.protocol.label(action);
            let mut note = format!("in action {label} of processor {}", self.show_processor(p));
            if let Some(cells) = cells {
                note += ", whose view is";
                note += &self.show_view(p, cells);
            }
            diagnostic = diagnostic.note(note);
        }
        let cause = if error.is_limit() {
            Cause::Limit
        } else {
            Cause::EvalError
        };
        self.protocol.error(diagnostic).because(cause)
    }

    /// An error that arises before there is any configuration, and so means that the input is wrong.
    pub fn refusal(&self, error: &EvalError) -> Error {
        self.explain(error, None).because(Cause::Input)
    }

    /// The local states of `p` and its first neighbours, each on a new line.
    fn show_view(&self, p: u32, cells: &[Value]) -> String {
        let neighbours = self.network.neighbours(p);
        let mut text = String::new();
        for &q in std::iter::once(&p).chain(neighbours.iter().take(SHOWN_NEIGHBOURS)) {
            let state = self.show_row(q, &cells[self.row(q)]);
            text += &format!("\n  {}: {state}", self.show_processor(q));
        }
        if neighbours.len() > SHOWN_NEIGHBOURS {
            let hidden = neighbours.len() - SHOWN_NEIGHBOURS;
            text += &format!("\n  and {}", counted(hidden, "more neighbour"));
        }
        text
    }
}
