//! What `stats` prints: tables, JSON, CSV and a plot. Each is a function of the report alone.

mod claims;
mod csv;
mod json;
mod plot;
mod tables;

pub use self::csv::csv;
pub use self::json::json;
pub use self::plot::plot;
pub use self::tables::text;
use crate::base::text::{counted, grouped};
use crate::study::stats::{CampaignPlan, GrowthSeries, PlanCell};

/// One of the respects in which cells differ.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Facet {
    Protocol,
    Network,
    Settings,
    Daemon,
    Faults,
}

impl Facet {
    /// Those in which the cells of a plan differ, and those in which they agree.
    fn split(plan: &CampaignPlan) -> (Vec<Self>, Vec<Self>) {
        let all = [
            Self::Protocol,
            Self::Network,
            Self::Settings,
            Self::Daemon,
            Self::Faults,
        ];
        all.into_iter().partition(|facet| {
            plan.cells
                .iter()
                .any(|cell| facet.of(cell) != facet.of(&plan.cells[0]))
        })
    }

    fn title(self) -> &'static str {
        match self {
            Self::Protocol => "protocol",
            Self::Network => "network",
            Self::Settings => "with",
            Self::Daemon => "daemon",
            Self::Faults => "faults",
        }
    }

    fn of(self, cell: &PlanCell) -> String {
        match self {
            Self::Protocol => cell.protocol.clone(),
            Self::Network => cell.network.clone(),
            Self::Settings => cell.settings.join(" "),
            Self::Daemon => cell.daemon.clone(),
            Self::Faults => cell
                .faults
                .map(|count| count.to_string())
                .unwrap_or_default(),
        }
    }

    /// For a sentence. With a series, its family stands for the network.
    fn phrase(facets: &[Self], cell: &PlanCell, series: Option<&GrowthSeries>) -> String {
        let words = facets
            .iter()
            .map(|facet| match (facet, series, cell.faults) {
                (Self::Network, Some(series), _) => series.family.clone(),
                (Self::Daemon, ..) => format!("{} daemon", cell.daemon),
                (Self::Faults, _, Some(count)) => counted(count, "fault"),
                _ => facet.of(cell),
            });
        words
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// With so many decimals, and its thousands separated.
fn decimal(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$}");
    text.split_once('.').map_or_else(
        || grouped(&text),
        |(whole, part)| format!("{}.{part}", grouped(whole)),
    )
}

/// With at most two decimals, and fewer if it is large.
fn short(number: f64) -> String {
    let text = decimal(number, if number.abs() < 100.0 { 2 } else { 1 });
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}
