//! The respects in which the cells of a campaign differ.

use itertools::Itertools;

use crate::base::text::counted;
use crate::study::stats::{CampaignPlan, GrowthSeries, PlanCell};

/// One of the respects in which cells differ.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Facet {
    Protocol,
    Network,
    Settings,
    Daemon,
    Faults,
}

impl Facet {
    const ALL: [Self; 5] = [
        Self::Protocol,
        Self::Network,
        Self::Settings,
        Self::Daemon,
        Self::Faults,
    ];

    /// The facets in which the cells of a plan differ.
    pub fn varying(plan: &CampaignPlan) -> Vec<Self> {
        Self::ALL
            .into_iter()
            .filter(|facet| !facet.is_shared(plan))
            .collect()
    }

    /// The facets in which all the cells of a plan agree.
    pub fn shared(plan: &CampaignPlan) -> Vec<Self> {
        Self::ALL
            .into_iter()
            .filter(|facet| facet.is_shared(plan))
            .collect()
    }

    fn is_shared(self, plan: &CampaignPlan) -> bool {
        plan.cells.iter().map(|cell| self.of(cell)).all_equal()
    }

    /// The heading of its column.
    pub fn title(self) -> &'static str {
        match self {
            Self::Protocol => "protocol",
            Self::Network => "network",
            Self::Settings => "with",
            Self::Daemon => "daemon",
            Self::Faults => "faults",
        }
    }

    /// The facet's value in a cell, which may be empty.
    pub fn of(self, cell: &PlanCell) -> String {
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

    /// Some facets of a cell as part of a sentence. With a series, its family stands for the network.
    pub fn phrase(facets: &[Self], cell: &PlanCell, series: Option<&GrowthSeries>) -> String {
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
