//! Means with their intervals, quantiles, and the fit of a power law.

use super::batch::Trial;

/// A quantity over the trials that stabilized.
#[derive(Clone, Debug)]
pub struct Distribution {
    pub sorted: Vec<u64>,
    pub mean: f64,
    /// Of the sample. `None` for a single value.
    pub deviation: Option<f64>,
    /// Half the width of the mean's 95% confidence interval.
    pub margin: Option<f64>,
    /// The first trial that has the largest value.
    pub extreme: usize,
}

/// The fit of a power law, `y ≈ c · nᵉ`.
#[derive(Clone, Copy, Debug)]
pub struct Fit {
    pub exponent: f64,
    /// Half the width of its 95% confidence interval, which needs three points.
    pub margin: Option<f64>,
}

impl Distribution {
    /// `None` if no trial that stabilized has a value.
    pub fn of<'a>(
        trials: impl IntoIterator<Item = &'a Trial>,
        value: impl Fn(&Trial) -> Option<u64>,
    ) -> Option<Self> {
        let mut sorted = Vec::new();
        let mut extreme = None;
        let mut largest = None;
        for (number, trial) in trials.into_iter().enumerate() {
            if trial.has_stabilized()
                && let Some(value) = value(trial)
            {
                sorted.push(value);
                if Some(value) > largest {
                    largest = Some(value);
                    extreme = Some(number);
                }
            }
        }
        let extreme = extreme?;
        sorted.sort_unstable();
        let count = sorted.len() as f64;
        let mean = sorted.iter().map(|&value| u128::from(value)).sum::<u128>() as f64 / count;
        let squares: f64 = sorted
            .iter()
            .map(|&value| (value as f64 - mean) * (value as f64 - mean))
            .sum();
        let deviation = (sorted.len() > 1).then(|| (squares / (count - 1.0)).sqrt());
        let margin =
            deviation.map(|deviation| student(sorted.len() - 1) * deviation / count.sqrt());
        Some(Self {
            sorted,
            mean,
            deviation,
            margin,
            extreme,
        })
    }

    pub fn min(&self) -> u64 {
        self.sorted[0]
    }

    pub fn max(&self) -> u64 {
        self.sorted[self.sorted.len() - 1]
    }

    pub fn median(&self) -> f64 {
        let count = self.sorted.len();
        (self.sorted[(count - 1) / 2] as f64).midpoint(self.sorted[count / 2] as f64)
    }

    /// The least value that so many percent of the trials do not exceed.
    pub fn percentile(&self, percent: usize) -> u64 {
        self.sorted[(self.sorted.len() * percent).div_ceil(100).max(1) - 1]
    }

    /// How many values fall in each of at most so many bins, of equal whole widths from the least value on.
    pub fn histogram(&self, bins: u64) -> Vec<usize> {
        let width = (self.max() - self.min()) / bins + 1;
        let bin = |value: u64| ((value - self.min()) / width) as usize;
        let mut counts = vec![0; bin(self.max()) + 1];
        for &value in &self.sorted {
            counts[bin(value)] += 1;
        }
        counts
    }
}

impl Fit {
    /// Least squares on the logarithms of points with distinct `n`. It takes two that are positive.
    pub fn of(points: impl Iterator<Item = (f64, f64)>) -> Option<Self> {
        let logs: Vec<(f64, f64)> = points
            .filter(|&(_, y)| y > 0.0)
            .map(|(n, y)| (n.ln(), y.ln()))
            .collect();
        let freedom = logs.len().checked_sub(2)?;
        let sum =
            |term: &dyn Fn(f64, f64) -> f64| logs.iter().map(|&(x, y)| term(x, y)).sum::<f64>();
        let mean_x = sum(&|x, _| x) / logs.len() as f64;
        let mean_y = sum(&|_, y| y) / logs.len() as f64;
        let spread = sum(&|x, _| (x - mean_x).powi(2));
        let exponent = sum(&|x, y| (x - mean_x) * (y - mean_y)) / spread;
        let residual = sum(&|x, y| (y - mean_y - exponent * (x - mean_x)).powi(2));
        let margin =
            (freedom > 0).then(|| student(freedom) * (residual / freedom as f64 / spread).sqrt());
        // Logarithms may differ between platforms in their last digits. Adding 0 turns -0 into 0.
        let rounded = |number: f64| (number * 1000.0).round() / 1000.0 + 0.0;
        Some(Self {
            exponent: rounded(exponent),
            margin: margin.map(rounded),
        })
    }
}

/// The 97.5% point of Student's distribution: from a table, and then by Fisher's expansion around the normal's.
fn student(freedom: usize) -> f64 {
    const TABLE: [f64; 6] = [12.706205, 4.302653, 3.182446, 2.776445, 2.570582, 2.446912];
    const EXPANSION: [f64; 5] = [1.959964, 2.372271, 2.822499, 2.555850, 1.589534];
    let expanded = || {
        EXPANSION
            .iter()
            .rfold(0.0, |sum, term| term + sum / freedom as f64)
    };
    TABLE.get(freedom - 1).copied().unwrap_or_else(expanded)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::stats::TrialEnding;
    use crate::trace::Counts;

    #[test]
    fn students_points_are_those_of_the_printed_tables() {
        for (freedom, point) in [
            (1, 12.706),
            (6, 2.447),
            (7, 2.365),
            (10, 2.228),
            (30, 2.042),
            (120, 1.980),
        ] {
            assert!(
                (student(freedom) - point).abs() < 0.0006,
                "{freedom}: {}",
                student(freedom)
            );
        }
    }

    #[test]
    fn a_distribution_is_that_of_the_trials_that_stabilized() {
        let trial = |steps| Trial {
            counts: Counts {
                steps,
                ..Counts::default()
            },
            ..Trial::default()
        };
        let mut trials = [4, 9, 2, 4, 9, 5, 4, 3, 99].map(trial);
        trials[8].ending = TrialEnding::MaxSteps;
        let found = Distribution::of(&trials, |trial| Some(trial.counts.steps)).unwrap();
        assert_eq!(
            (
                found.mean,
                found.median(),
                found.min(),
                found.max(),
                found.extreme
            ),
            (5.0, 4.0, 2, 9, 1)
        );
        assert_eq!(
            [25, 75, 76].map(|percent| found.percentile(percent)),
            [3, 5, 9]
        );
        assert!((found.margin.unwrap() - 2.365 * (48.0_f64 / 7.0 / 8.0).sqrt()).abs() < 0.001);
        assert_eq!(found.histogram(4), [2, 4, 0, 2]);
    }

    #[test]
    fn a_fit_finds_the_exponent_of_a_power() {
        let fit = Fit::of(
            [2.0, 4.0, 8.0, 50.0_f64]
                .into_iter()
                .map(|n| (n, 3.0 * n.powf(1.5))),
        )
        .unwrap();
        assert_eq!((fit.exponent, fit.margin), (1.5, Some(0.0)));
        // The logarithms (0, 0), (1, 2), (2, 2) have the slope 1, with a standard error of 1/√3.
        let fit = Fit::of(
            [(0.0, 0.0), (1.0, 2.0), (2.0, 2.0_f64)]
                .into_iter()
                .map(|(x, y)| (f64::exp(x), y.exp())),
        );
        assert_eq!(
            fit.map(|fit| (fit.exponent, fit.margin)),
            Some((1.0, Some(7.336)))
        );
    }
}
