//! Pictures of a computation: a page to explore, strips of panels for papers, and DOT.
//!
//! A `Timeline` records what is shown, a `Drawing` places and colours it, and each format writes the two.

mod abbreviation;
mod arrangement;
mod dot;
mod drawing;
mod finding;
mod geometry;
mod graph;
mod layout;
mod legend;
mod marks;
mod numbered;
mod options;
mod page;
mod palette;
mod probe;
mod sizes;
mod steps;
mod strip;
mod svg;
mod tikz;
mod timeline;
mod writer;

pub use self::finding::Finding;
pub use self::layout::Layout;
pub use self::options::{Medium, PictureOptions};
pub use self::steps::StepSelection;
pub use self::writer::PictureWriter;
