//! What every layer shares. Nothing here knows a protocol or a network.

pub mod control;
pub mod diagnostic;
pub mod files;
pub mod keyword;
pub mod limits;
pub mod memory;
pub mod model;
pub mod range;
pub mod rng;
pub mod text;
