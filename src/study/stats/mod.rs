//! Experiments: many seeded trials, claims as monitors, recovery from faults, and the search for bad cases.
//!
//! A [`Plan`] is cut into jobs, and each job gives a [`Batch`] that depends on the plan alone. A [`Report`]
//! is made from the plan and the batches, wherever and in whatever order they were computed.

mod audit;
mod batch;
mod bench;
mod growth;
mod monitor;
mod plan;
mod policy;
mod probe;
mod report;
mod search;
mod shrink;
mod statistics;
mod work;

pub use self::batch::{Batch, Ending, Evidence, Found, Reading, Tally, Trial, Violation};
pub use self::bench::Bench;
pub use self::growth::Series;
pub use self::plan::{Bound, Cell, Claim, Plan, Precision, Search};
pub use self::report::{Measurement, Report, Row, Verdict};
pub use self::statistics::{Distribution, Fit};
pub use self::work::{Campaign, Progress};
use crate::base::model::Measure;

pub const MEASURES: [Measure; 3] = [Measure::Steps, Measure::Moves, Measure::Rounds];
