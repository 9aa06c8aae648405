//! Where the processors stand.

mod choice;
mod coordinates;
mod separation;
mod shapes;
mod stress;

pub use self::choice::Layout;
