//! What the user asks of a picture.

use super::layout::Layout;
use super::steps::StepSelection;

/// The file formats of pictures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Html,
    Svg,
    Tikz,
    Dot,
}

impl Medium {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Html => "html",
            Self::Svg => "svg",
            Self::Tikz => "tex",
            Self::Dot => "dot",
        }
    }
}

/// What a picture shows, and how. What is `None` is chosen to suit the computation.
#[derive(Clone, Debug, Default)]
pub struct PictureOptions {
    /// The steps to draw.
    pub at: Option<StepSelection>,
    /// A condition that marks the processors where it holds.
    pub highlight: Option<String>,
    /// The variable that colours the processors.
    pub colour: Option<String>,
    pub layout: Option<Layout>,
    /// The panels in a row of a figure.
    pub columns: Option<u16>,
}
