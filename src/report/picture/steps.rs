//! Which steps are drawn: `0,3,5..8,last`.

use std::ops::RangeInclusive;
use std::str::FromStr;

/// The value of `--at`.
#[derive(Clone, Debug, Default)]
pub struct StepSelection {
    ranges: Vec<RangeInclusive<u64>>,
    pub has_last: bool,
}

impl StepSelection {
    pub fn contains(&self, step: u64) -> bool {
        self.ranges.iter().any(|range| range.contains(&step))
    }

    /// Whether this is one range or one step, and so has no gaps.
    pub fn is_stretch(&self) -> bool {
        self.ranges.len() + usize::from(self.has_last) == 1
    }

    /// A step that was asked for, and that a computation of this length does not have.
    pub fn beyond(&self, length: u64) -> Option<u64> {
        self.ranges
            .iter()
            .map(|range| *range.start())
            .find(|&start| start > length)
    }

    pub fn all() -> Self {
        Self {
            ranges: vec![0..=u64::MAX],
            has_last: false,
        }
    }
}

impl FromStr for StepSelection {
    type Err = String;

    /// Reads a list of steps, of ranges whose end may be left open, and of `last`.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut steps = Self::default();
        for word in text.split(',').map(str::trim) {
            if word == "last" {
                steps.has_last = true;
                continue;
            }
            match range(word) {
                Some(range) if !range.is_empty() => steps.ranges.push(range),
                _ => {
                    return Err(
                        "expected steps such as `0,3,5..8,last`, where 0 is the start".into(),
                    );
                }
            }
        }
        Ok(steps)
    }
}

/// The steps of `3`, `5..8`, `5..` or `5..last`.
fn range(word: &str) -> Option<RangeInclusive<u64>> {
    let number = |text: &str| text.parse::<u64>().ok();
    Some(match word.split_once("..") {
        None => number(word)?..=number(word)?,
        Some((first, "" | "last")) => number(first)?..=u64::MAX,
        Some((first, last)) => number(first)?..=number(last)?,
    })
}
