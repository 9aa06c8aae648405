//! A timeline as one HTML file. Its scripts only show the data that is written here, which `data.js` describes.

mod guards;
mod html;
mod listing;
mod network;
mod outcome;
mod series;

pub use self::html::write;
pub use self::outcome::{Note, PageContext};
