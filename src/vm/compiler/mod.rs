//! Compiles the IR to instructions. Conditions become jumps, and so evaluate left to right and stop
//! early.

mod conditions;
mod emitter;
mod entry_points;
mod folds;
mod statements;
mod values;
