//! The flags of pictures, which `run`, `replay` and `check` share.

use crate::base::diagnostic::{Diagnostic, Result};
use crate::report::picture::{Layout, PictureOptions, StepSelection};

#[derive(clap::Args, Clone, Debug, Default)]
#[group(id = "picture")]
#[command(next_help_heading = "Pictures")]
pub struct PictureArgs {
    /// The steps to draw, such as `0,3,5..8,last`; a page takes one range, and DOT one step
    #[arg(long, value_name = "STEPS")]
    at: Option<StepSelection>,

    /// Mark the processors where this holds: a predicate such as `Token`, or a condition on `p`
    #[arg(long, value_name = "PREDICATE", allow_hyphen_values = true)]
    highlight: Option<String>,

    /// The variable that colours the processors [default: the first with few values]
    #[arg(long, alias = "color", value_name = "VARIABLE")]
    colour: Option<String>,

    /// Where the processors stand [default: auto]
    #[arg(long, value_enum)]
    layout: Option<Layout>,

    /// How many panels a row of a figure has [default: as many as fit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    columns: Option<u16>,
}

impl PictureArgs {
    pub fn options(&self) -> PictureOptions {
        PictureOptions {
            at: self.at.clone(),
            highlight: self.highlight.clone(),
            colour: self.colour.clone(),
            layout: self.layout,
            columns: self.columns,
        }
    }

    /// Refuses any of the flags. It is for a format that draws no picture.
    pub fn refuse(&self) -> Result<()> {
        let flags = [
            ("--at", self.at.is_some()),
            ("--highlight", self.highlight.is_some()),
            ("--colour", self.colour.is_some()),
            ("--layout", self.layout.is_some()),
            ("--columns", self.columns.is_some()),
        ];
        let Some((flag, _)) = flags.iter().find(|(_, is_given)| *is_given) else {
            return Ok(());
        };
        let error = Diagnostic::error(format!("`{flag}` is for pictures, and this format is none"));
        Err(error.help("add `--format html`, or drop the flag").into())
    }
}
