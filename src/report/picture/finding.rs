//! What a check has to say of a computation that it found.

use crate::base::diagnostic::Error;
use crate::base::model::Fairness;

/// A page shows this beside the computation.
pub struct Finding {
    /// The claim's, or as `worst steps`.
    pub name: String,
    /// The protocol, the network and the model in force.
    pub title: String,
    pub fairness: Fairness,
    /// The exact value beside the claim's bound.
    pub measured: Option<String>,
    /// What is undefined, if that breaks the claim.
    pub error: Option<Error>,
    /// The text report of the whole check.
    pub report: String,
}
