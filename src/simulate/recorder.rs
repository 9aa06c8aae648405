//! Turns a run into frames for a writer, as it goes.

use super::{Computation, Observer, Tracked};
use crate::base::diagnostic::Result;
use crate::system::EvalError;
use crate::trace::{Change, Frame, Kind, Summary, Watched, Writer};
use crate::typing::Outside;

pub struct Recorder<'a> {
    writer: &'a mut dyn Writer,
    /// Takes each piece of text, and says whether anybody still reads.
    sink: &'a mut dyn FnMut(&str) -> bool,
    watches: Vec<Tracked>,
    changes: Vec<Change>,
    text: String,
}

impl<'a> Recorder<'a> {
    pub fn new(
        computation: &mut Computation,
        watches: &[String],
        writer: &'a mut dyn Writer,
        sink: &'a mut dyn FnMut(&str) -> bool,
    ) -> Result<Self> {
        let track = |text: &String| {
            let watch = computation
                .parts()
                .0
                .expression(Outside::value("--watch", text))?;
            computation.track(&watch.term)
        };
        let watches = watches.iter().map(track).collect::<Result<_>>()?;
        Ok(Self {
            writer,
            sink,
            watches,
            changes: Vec::new(),
            text: String::new(),
        })
    }

    fn write(
        &mut self,
        computation: &Computation,
        kind: Kind,
        legitimate: Option<bool>,
        watched: Vec<Watched>,
    ) -> bool {
        let (counts, changes) = (computation.counts(), std::mem::take(&mut self.changes));
        let frame = Frame {
            kind,
            counts,
            changes,
            legitimate,
            watched,
            notes: Vec::new(),
        };
        self.text.clear();
        self.writer.frame(
            computation.machine(),
            &frame,
            computation.cells(),
            &mut self.text,
        );
        (self.sink)(&self.text)
    }

    pub fn finish(mut self, computation: &Computation, summary: &Summary) {
        self.text.clear();
        self.writer.finish(
            computation.machine(),
            summary,
            computation.cells(),
            &mut self.text,
        );
        (self.sink)(&self.text);
    }

    fn unknown(&self) -> Vec<Watched> {
        vec![
            Watched {
                text: "?".to_owned(),
                ..Watched::default()
            };
            self.watches.len()
        ]
    }
}

impl Observer for Recorder<'_> {
    fn before(&mut self, computation: &mut Computation) -> Result<(), EvalError> {
        computation.changes().map(|changes| self.changes = changes)
    }

    fn after(
        &mut self,
        computation: &mut Computation,
        kind: Kind,
        legitimate: Option<bool>,
    ) -> Result<bool, EvalError> {
        let mut watched = self.unknown();
        let seen = self
            .watches
            .iter()
            .zip(&mut watched)
            .try_for_each(|(&watch, shown)| {
                computation
                    .value(watch)
                    .map(|value| *shown = Watched::of(computation.machine(), value))
            });
        let goes_on = self.write(computation, kind, legitimate, watched);
        seen.map(|()| goes_on)
    }

    fn broken(&mut self, computation: &Computation, kind: Kind) {
        self.write(computation, kind, None, self.unknown());
    }
}
