//! What a check is asked.

use crate::base::model::{Daemon, Fairness, Measure};
use crate::ir::Protocol;

/// What to decide about a protocol on one network. An error in an action is always looked for.
#[derive(Clone, Debug)]
pub struct CheckRequest {
    pub daemon: Daemon,
    pub fairness: Fairness,
    /// Indices into the protocol's claims, ascending.
    pub claims: Vec<usize>,
    /// Whether `well-defined` is asked, and so the other claims too are searched for errors.
    pub well_defined: bool,
    /// The worst cases to `Legitimate`.
    pub worst: Vec<Measure>,
    /// Whether the largest expected number of steps to `Legitimate` is asked.
    pub expected: bool,
}

impl CheckRequest {
    /// Every claim, in the model that the protocol assumes.
    pub fn of(protocol: &Protocol) -> Self {
        Self {
            daemon: protocol.assumed.daemon,
            fairness: protocol.assumed.fairness,
            claims: (0..protocol.claims.len()).collect(),
            well_defined: true,
            worst: Vec::new(),
            expected: false,
        }
    }

    /// One claim alone, in the same model.
    pub fn only(&self, claim: usize) -> Self {
        Self {
            claims: vec![claim],
            well_defined: false,
            worst: Vec::new(),
            expected: false,
            ..*self
        }
    }
}
