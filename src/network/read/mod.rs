//! Graph files, one reader a format.
//!
//! `file` decodes a file, has `recognize` name its format, and calls that format's reader. A reader
//! fills a `draft`, which becomes the network.

mod bytes;
mod csv;
mod dimacs;
mod dot;
mod draft;
mod edges;
mod file;
mod foreign;
mod format;
mod gml;
mod graph6;
mod graphml;
mod header;
mod lookalikes;
mod matrix_market;
mod node_link;
mod numbers;
mod piecewise;
mod python;
mod recognize;
mod source;
mod words;

pub use self::dot::strings as dot_strings;
pub use self::draft::LOCAL_ORDER;
pub use self::edges::DIRECTIVE;
pub use self::file::file;
#[cfg(any(fuzzing, test))]
pub use self::file::networks;
pub use self::format::Format;
pub use self::source::is_number;
pub use self::words::{without_controls, word};
