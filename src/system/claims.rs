//! The parts of a claim that the network settles: its instances and its bound.

use std::cmp::Ordering;
use std::fmt;

use crate::base::limits;
use crate::base::text::grouped;
use crate::typing::{Binary, Claim, Fraction, Local};
use crate::vm::{EvalError, Value, Vm};

/// Values for the names that a claim's `for` binds.
pub type Binding = Vec<(Local, Value)>;

/// An exact fraction in lowest terms, with a positive denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ratio {
    numerator: i64,
    denominator: i64,
}

impl Ratio {
    fn new(numerator: i128, denominator: i128) -> Option<Self> {
        let (mut common, mut rest) = (numerator.abs(), denominator.abs());
        while rest != 0 {
            (common, rest) = (rest, common % rest);
        }
        let lowest =
            |part: i128| i64::try_from(part.checked_div(common * denominator.signum())?).ok();
        Some(Self {
            numerator: lowest(numerator)?,
            denominator: lowest(denominator)?,
        })
    }

    /// How a count compares with it.
    pub fn order_of(self, count: u64) -> Ordering {
        (i128::from(count) * i128::from(self.denominator)).cmp(&self.numerator.into())
    }

    /// The least count that is above it.
    pub fn next_count(self) -> u64 {
        u64::try_from(self.numerator.div_euclid(self.denominator)).map_or(0, |floor| floor + 1)
    }

    pub fn approximate(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }

    fn combine(self, op: Binary, other: Self) -> Result<Self, EvalError> {
        let [a, b, c, d] = [
            self.numerator,
            self.denominator,
            other.numerator,
            other.denominator,
        ]
        .map(i128::from);
        let power = |base: i128| base.checked_pow(u32::try_from(c).ok()?);
        let result = match op {
            Binary::Add => Self::new(a * d + c * b, b * d),
            Binary::Subtract => Self::new(a * d - c * b, b * d),
            Binary::Multiply => Self::new(a * c, b * d),
            Binary::Least => Some(if a * d <= c * b { self } else { other }),
            Binary::Greatest => Some(if a * d >= c * b { self } else { other }),
            Binary::Quotient if c <= 0 => {
                return Err(EvalError::new(format!(
                    "the divisor {other} is not positive"
                )));
            }
            Binary::Quotient => Self::new(a * d, b * c),
            _ if c < 0 || d != 1 => {
                return Err(EvalError::new(format!(
                    "the power {other} is not a natural number"
                )));
            }
            _ => power(a)
                .zip(power(b))
                .filter(|&(a, _)| a != i128::MIN)
                .and_then(|(a, b)| Self::new(a, b)),
        };
        result.ok_or_else(|| EvalError::new("this overflows 64 bits"))
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.denominator {
            1 => write!(f, "{}", self.numerator),
            denominator => write!(f, "{}/{denominator}", self.numerator),
        }
    }
}

impl Vm {
    /// One binding for each instance of a claim. A claim without `for` has one, which is empty.
    pub fn instances(&mut self, claim: &Claim) -> Result<Vec<Binding>, EvalError> {
        let mut instances = vec![Binding::new()];
        for (_, local, set) in &claim.binders {
            for outer in std::mem::take(&mut instances) {
                let members = self.settle_members(set, &outer)?;
                if instances.len() + members.len() > limits::INSTANCES {
                    let most = grouped(limits::INSTANCES);
                    let message = format!("this claim has more than the limit of {most} instances");
                    return Err(EvalError::limit(message).at(set.span));
                }
                instances.extend(
                    members
                        .into_iter()
                        .map(|member| [&outer[..], &[(*local, member)]].concat()),
                );
            }
        }
        Ok(instances)
    }

    /// The value of the bound of a claim.
    pub fn bound(
        &mut self,
        bound: &Fraction,
        binding: &[(Local, Value)],
    ) -> Result<Ratio, EvalError> {
        match bound {
            Fraction::Whole(term) => {
                let value = self.settle(term, binding)?;
                let numerator = self.integer(value).map_err(|fault| fault.at(term.span))?;
                Ok(Ratio {
                    numerator,
                    denominator: 1,
                })
            }
            Fraction::If(condition, branches) => {
                let value = self.settle(condition, binding)?;
                let holds = self
                    .truth(value)
                    .map_err(|fault| fault.at(condition.span))?;
                crate::syntax::deeper(|| self.bound(&branches[usize::from(!holds)], binding))
            }
            Fraction::Arithmetic(op, operands, span) => crate::syntax::deeper(|| {
                let (left, right) = (
                    self.bound(&operands[0], binding)?,
                    self.bound(&operands[1], binding)?,
                );
                left.combine(*op, right).map_err(|fault| fault.at(*span))
            }),
        }
    }

    /// An instance as `q = 3, s = 0`.
    pub fn show_binding(&self, binding: &[(Local, Value)]) -> String {
        let name = |local: Local| {
            self.system.protocol.locals[local.0 as usize]
                .as_deref()
                .unwrap_or_default()
        };
        let each = binding
            .iter()
            .map(|&(local, value)| format!("{} = {}", name(local), self.show(value)));
        each.collect::<Vec<_>>().join(", ")
    }
}
