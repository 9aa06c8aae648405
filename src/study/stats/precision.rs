//! Whether some trials give their means as precisely as was asked.

use super::batch::Trial;
use super::plan::{MEASURES, Precision};
use super::statistics::Distribution;

impl Precision {
    /// How many times too wide the widest interval is. `None` if too few trials stabilized to have one.
    pub(super) fn excess(self, trials: &[Trial]) -> Option<f64> {
        let mut excess: f64 = 0.0;
        for measure in MEASURES {
            let distribution = Distribution::of(trials, |trial| Some(trial.counts.of(measure)))?;
            let margin = distribution.margin?;
            if margin != 0.0 {
                excess = excess.max(margin / (self.share * distribution.mean));
            }
        }
        Some(excess)
    }
}
