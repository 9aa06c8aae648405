//! What an expression is evaluated in.

use super::value::Value;
use crate::ir::LabelId;

/// A configuration as a term sees it.
#[derive(Clone, Copy, Default)]
pub struct State<'a> {
    pub cells: &'a [Value],
    /// Bit `i` says whether the configuration lies in the protocol's `i`-th reachable set. The caller finds that out.
    pub reachable: u64,
}

/// What a term is evaluated in: a configuration, or a step.
#[derive(Clone, Copy, Default)]
pub struct EvalContext<'a> {
    pub before: State<'a>,
    pub after: State<'a>,
    /// The processor and the label of each move, by ascending processor.
    pub moves: &'a [(u32, LabelId)],
}

impl<'a> EvalContext<'a> {
    /// One configuration, for a term that does not use `reachable`.
    pub fn of(cells: &'a [Value]) -> Self {
        Self::at(State {
            cells,
            reachable: 0,
        })
    }

    /// One configuration, with its reachable sets.
    pub fn at(state: State<'a>) -> Self {
        Self {
            before: state,
            after: state,
            moves: &[],
        }
    }
}
