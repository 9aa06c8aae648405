//! Experiments: many seeded trials, claims as monitors, recovery from faults, and the search for bad cases.
//!
//! A [`Plan`] is cut into jobs, and each job gives a [`Batch`] that depends on the plan alone. A [`Report`]
//! is made from the plan and the batches, wherever and in whatever order they were computed.

mod audit;
mod batch;
mod bench;
mod campaign;
mod growth;
mod interruption;
mod monitor;
mod plan;
mod policy;
mod precision;
mod probe;
mod report;
mod request;
mod search;
mod shrink;
mod statistics;

pub use self::batch::{Batch, Ending, Tally, Violation};
pub use self::campaign::Campaign;
pub use self::growth::Series;
pub use self::plan::{Bound, Cell, MEASURES, Plan, Precision, Search};
pub use self::report::{Measurement, Report, Row, Verdict};
pub use self::request::{Experiment, StatsRequest};
pub use self::statistics::{Distribution, Fit};
