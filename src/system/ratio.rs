//! The exact value of the bound of a claim.

use std::cmp::Ordering;
use std::fmt;

use num_rational::Rational64;

use crate::ir::Binary;
use crate::vm::EvalError;

/// Wide enough that one sum, product or quotient of 64-bit fractions cannot overflow.
type Wide = num_rational::Ratio<i128>;

/// A fraction whose numerator and denominator, in lowest terms, fit 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ratio(Rational64);

impl Ratio {
    pub(crate) fn whole(number: i64) -> Self {
        Self(Rational64::from_integer(number))
    }

    /// How a count compares with the bound.
    pub fn order_of(self, count: u64) -> Ordering {
        // Monitors ask this at every step, so it multiplies where the crate's comparison would divide.
        let scaled = i128::from(count) * i128::from(*self.0.denom());
        scaled.cmp(&i128::from(*self.0.numer()))
    }

    /// The least count that is above the bound.
    pub fn next_count(self) -> u64 {
        u64::try_from(self.widen().floor().to_integer()).map_or(0, |floor| floor + 1)
    }

    /// The bound as a float, for plots and for comparing with a mean.
    pub fn approximate(self) -> f64 {
        *self.0.numer() as f64 / *self.0.denom() as f64
    }

    /// `self op other`, for the operators that a bound may use.
    pub(super) fn combine(self, op: Binary, other: Self) -> Result<Self, EvalError> {
        let (left, right) = (self.widen(), other.widen());
        let result = match op {
            Binary::Add => left + right,
            Binary::Subtract => left - right,
            Binary::Multiply => left * right,
            Binary::Least => left.min(right),
            Binary::Greatest => left.max(right),
            Binary::Quotient if *right.numer() <= 0 => {
                return Err(EvalError::new(format!(
                    "the divisor {other} is not positive"
                )));
            }
            Binary::Quotient => left / right,
            _ => return self.power(other),
        };
        Self::narrow(result).ok_or_else(EvalError::overflow)
    }

    fn power(self, exponent: Self) -> Result<Self, EvalError> {
        if *exponent.0.numer() < 0 || !exponent.0.is_integer() {
            return Err(EvalError::new(format!(
                "the power {exponent} is not a natural number"
            )));
        }
        let exponent = u32::try_from(*exponent.0.numer()).map_err(|_| EvalError::overflow())?;
        let raise = |part: &i64| part.checked_pow(exponent).ok_or_else(EvalError::overflow);
        // Powers of coprime numbers are coprime.
        Ok(Self(Rational64::new_raw(
            raise(self.0.numer())?,
            raise(self.0.denom())?,
        )))
    }

    fn widen(self) -> Wide {
        Wide::new_raw((*self.0.numer()).into(), (*self.0.denom()).into())
    }

    fn narrow(wide: Wide) -> Option<Self> {
        let numerator = i64::try_from(*wide.numer()).ok()?;
        let denominator = i64::try_from(*wide.denom()).ok()?;
        Some(Self(Rational64::new_raw(numerator, denominator)))
    }
}

/// `3`, or `7/2`.
impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fraction(numerator: i64, denominator: i64) -> Ratio {
        Ratio(Rational64::new(numerator, denominator))
    }

    #[test]
    fn only_a_result_in_lowest_terms_can_overflow() {
        let half_of_most = fraction(i64::MAX, 2);
        let most = Ratio::whole(i64::MAX);
        assert_eq!(half_of_most.combine(Binary::Add, half_of_most), Ok(most));
        assert_eq!(
            most.combine(Binary::Add, Ratio::whole(1)),
            Err(EvalError::overflow())
        );
        let power = |base| Ratio::whole(base).combine(Binary::Power, Ratio::whole(63));
        assert_eq!(power(-2), Ok(Ratio::whole(i64::MIN)));
        assert_eq!(power(2), Err(EvalError::overflow()));
    }

    #[test]
    fn the_next_count_is_above_the_floor() {
        assert_eq!(fraction(7, 2).next_count(), 4);
        assert_eq!(fraction(4, 1).next_count(), 5);
        assert_eq!(fraction(-1, 2).next_count(), 0);
    }
}
