//! Keeps the numbering of processors from actions, so that an anonymous protocol stays anonymous.
//!
//! A set that is drawn from one processor's surroundings is visited in that processor's local order. Any other
//! set of processors ascends by position. This finds where the order of such a set could show: in a tie of
//! `argmin` or `argmax`, in a `for` loop, and in the set of an action under `priority`.

mod leaks;
mod members;
