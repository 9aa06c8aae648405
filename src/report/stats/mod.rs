//! What `stats` prints: tables, JSON, CSV and a plot. Each is a function of the report alone.

mod axis;
mod chart;
mod claims;
mod csv;
mod facet;
mod json;
mod numbers;
mod plot;
mod sections;
mod tables;

pub use self::csv::csv;
pub use self::json::json;
pub use self::plot::plot;
pub use self::tables::text;
