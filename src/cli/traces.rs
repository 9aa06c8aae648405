//! The formats in which `run` and `replay` print a trace.

use super::pictures::PictureArgs;
use super::terminal;
use crate::base::diagnostic::Result;
use crate::report::picture::{Medium, PictureWriter};
use crate::system::Vm;
use crate::trace::{CsvWriter, Header, ItfWriter, JsonWriter, TextWriter, Writer};

#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TraceFormat {
    /// A table with one step a line
    #[default]
    Text,
    /// One object a line, which `replay` reads
    Json,
    /// One row a move
    Csv,
    /// Apalache's Informal Trace Format
    Itf,
    /// A page on which to play the computation
    Html,
    /// A strip of panels
    Svg,
    /// The same for LaTeX
    Tikz,
    /// One configuration for Graphviz
    Dot,
}

impl TraceFormat {
    /// The writer of a trace in this format. A format that is no picture refuses the options for pictures.
    pub fn writer(self, vm: &Vm, header: Header, options: &PictureArgs) -> Result<Box<dyn Writer>> {
        let picture = |medium, header| {
            Ok(Box::new(PictureWriter::new(medium, vm, header, &options.options())?) as _)
        };
        let plain: Box<dyn Writer> = match self {
            Self::Text => Box::new(TextWriter::new(header)),
            Self::Json => Box::new(JsonWriter::new(header)),
            Self::Csv => Box::new(CsvWriter(header)),
            Self::Itf => Box::new(ItfWriter::new(header)),
            Self::Html => return picture(Medium::Html, header),
            Self::Svg => return picture(Medium::Svg, header),
            Self::Tikz => return picture(Medium::Tikz, header),
            Self::Dot => return picture(Medium::Dot, header),
        };
        options.refuse().map(|()| plain)
    }
}

/// Tells what a writer that has finished has left out.
pub fn note_omissions(writer: &dyn Writer) -> Result<()> {
    for omission in writer.omissions()? {
        terminal::note(omission);
    }
    Ok(())
}
