//! Ranges of integers as flags spell them: `3..8`, `10..100+10`, and `8..1024*2` or `8..1024x2`.

/// The integers from `first` to at most `last`, each of which the stride makes of the one before.
#[derive(Clone, Copy, Debug)]
pub struct StridedRange {
    first: i64,
    last: i64,
    stride: Stride,
}

#[derive(Clone, Copy, Debug)]
enum Stride {
    Add(i64),
    Multiply(i64),
}

/// Why a text is no range. Each flag words these for what its numbers mean.
pub enum RangeError<E> {
    /// An end or the stride is no number that the flag takes.
    Number(E),
    Empty,
    NeverAdvances,
}

/// Splits what follows `..` into the last number and the stride with its sign, which may be empty.
pub fn split_stride(text: &str) -> (&str, &str) {
    text.split_at(text.find(['+', '*', 'x']).unwrap_or(text.len()))
}

impl StridedRange {
    /// Reads the texts before and after `..`. `number` reads each end, and the stride.
    pub fn parse<E>(
        first: &str,
        rest: &str,
        number: impl Fn(&str) -> Result<i64, E>,
    ) -> Result<Self, RangeError<E>> {
        let number = |text| number(text).map_err(RangeError::Number);
        let (last, stride) = split_stride(rest);
        let range = Self {
            first: number(first)?,
            last: number(last)?,
            stride: match stride.split_at_checked(1) {
                Some(("+", term)) => Stride::Add(number(term)?),
                Some((_, factor)) => Stride::Multiply(number(factor)?),
                None => Stride::Add(1),
            },
        };
        if range.first > range.last {
            return Err(RangeError::Empty);
        }
        if !range.advances() {
            return Err(RangeError::NeverAdvances);
        }
        Ok(range)
    }

    /// Whether every value is larger than the one before.
    fn advances(self) -> bool {
        match self.stride {
            Stride::Add(term) => term > 0,
            Stride::Multiply(factor) => factor > 1 && self.first > 0,
        }
    }

    /// The values in ascending order. There may be too many to list, so a caller takes only up to its limit.
    pub fn values(self) -> impl Iterator<Item = i64> {
        let next = move |value: &i64| match self.stride {
            Stride::Add(term) => value.checked_add(term),
            Stride::Multiply(factor) => value.checked_mul(factor),
        };
        std::iter::successors(Some(self.first), next).take_while(move |&value| value <= self.last)
    }
}
