//! The axes of a plot.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::prelude::Ranged;

/// An axis that is linear from zero, or logarithmic, with ticks at round numbers.
#[derive(Clone, Copy)]
pub struct Axis {
    pub low: f64,
    pub high: f64,
    pub is_log: bool,
}

impl Axis {
    /// For shares in percent, with a little room above 100.
    pub const PERCENT: Self = Self {
        low: 0.0,
        high: 102.0,
        is_log: false,
    };

    /// An axis with room for all the values. It is logarithmic if it may be, and they differ more than tenfold.
    pub fn spanning(values: impl Iterator<Item = f64>, may_be_log: bool) -> Self {
        let (low, high) = values.fold((f64::MAX, 1.0), |(low, high), value| {
            (value.min(low), value.max(high))
        });
        if may_be_log && low > 0.0 && high > 10.0 * low {
            let room = (high / low).powf(0.04);
            return Self {
                low: low / room,
                high: high * room,
                is_log: true,
            };
        }
        Self {
            low: low.min(0.0),
            high: 1.04 * high,
            is_log: false,
        }
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        let [low, high, value] =
            [self.low, self.high, *value].map(|value| if self.is_log { value.ln() } else { value });
        first + (f64::from(last - first) * (value - low) / (high - low)).round() as i32
    }

    /// The ticks: multiples of 1, 2 or 5 times a power of ten.
    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        let round = |digits: &'static [f64]| {
            (-2..20)
                .flat_map(move |power| digits.iter().map(move |digit| digit * 10f64.powi(power)))
        };
        if self.is_log {
            let digits: &[f64] = if self.high > 2000.0 * self.low {
                &[1.0]
            } else {
                &[1.0, 2.0, 5.0]
            };
            return round(digits)
                .filter(|tick| self.range().contains(tick))
                .collect();
        }
        let step = round(&[1.0, 2.0, 5.0])
            .find(|step| 8.0 * step >= self.high - self.low)
            .unwrap_or(self.high);
        (0..=8)
            .map(|count| f64::from(count) * step)
            .filter(|&tick| tick <= self.high)
            .collect()
    }

    fn range(&self) -> Range<f64> {
        self.low..self.high
    }
}
