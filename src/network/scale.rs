//! `--scale`: whole numbers from fractional attributes, as protocols have no others.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use num_bigint::{BigInt, Sign};

use super::attributes::AttributeColumns;
use super::graph::Network;
use super::lookup;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text::{counted, listed};

/// An attribute of nodes or edges, and the factor by which to multiply it.
#[derive(Clone, Debug)]
pub struct Scale {
    name: String,
    written_factor: String,
    factor: Decimal,
}

impl FromStr for Scale {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const USAGE: &str = "expected an attribute and a positive factor, such as `weight=100`";
        let (name, written) = text.rsplit_once('=').ok_or(USAGE)?;
        let factor = Decimal::parse(written)
            .filter(|factor| factor.digits.sign() == Sign::Plus)
            .ok_or(USAGE)?;
        Ok(Self {
            name: name.trim().to_owned(),
            written_factor: written.trim().to_owned(),
            factor,
        })
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.written_factor)
    }
}

/// `digits × 10^exponent`. In binary floating point, 1.005 × 100 would round down.
#[derive(Clone, Debug)]
struct Decimal {
    digits: BigInt,
    exponent: i32,
}

impl Decimal {
    /// Reads a number as programs print floats: `12`, `0.25` or `1e-3`.
    fn parse(text: &str) -> Option<Self> {
        // Past every float that a program prints, and small enough to keep the arithmetic quick.
        const LARGEST: usize = 400;
        let text = text.trim();
        if text.len() > LARGEST || text.parse::<f64>().is_err() {
            return None;
        }
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent = exponent
            .parse::<i32>()
            .ok()
            .filter(|exponent| exponent.unsigned_abs() <= LARGEST as u32)?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        Some(Self {
            digits: format!("{whole}{fraction}").parse().ok()?,
            exponent: exponent - fraction.len() as i32,
        })
    }

    /// The whole number nearest to the product, with halves away from zero, and whether it is exact.
    fn times(&self, factor: &Self) -> (BigInt, bool) {
        let product = &self.digits * &factor.digits;
        let exponent = self.exponent + factor.exponent;
        let power = BigInt::from(10).pow(exponent.unsigned_abs());
        if exponent >= 0 {
            return (product * power, true);
        }
        let is_exact = (&product % &power).sign() == Sign::NoSign;
        let half = &power / 2;
        let shifted = if product.sign() == Sign::Minus {
            product - half
        } else {
            product + half
        };
        (shifted / power, is_exact)
    }
}

/// What scaling did to an attribute's values.
#[derive(Default)]
struct Losses {
    /// How many had a fraction left.
    rounded: usize,
    /// How many of the rounded ones became 0.
    vanished: usize,
}

impl Losses {
    fn describe(&self, attribute: &str) -> String {
        let rounded = format!(
            "rounded {} of `{attribute}`",
            counted(self.rounded, "value")
        );
        match self.vanished {
            0 => rounded,
            vanished => format!("{rounded}, {vanished} of them to 0"),
        }
    }
}

impl Scale {
    /// Multiplies and rounds each value of the attribute `name`, or says which is no fit number.
    fn apply<K: Copy + Ord>(
        &self,
        columns: &mut AttributeColumns<K>,
        name: &str,
        losses: &mut Losses,
    ) -> Result<(), String> {
        let values = columns
            .columns_mut()
            .filter(|(own, _)| *own == name)
            .flat_map(|(_, values)| values);
        for (_, value) in values {
            let number =
                Decimal::parse(value).ok_or_else(|| format!("`{value}` is not a number"))?;
            let (whole, is_exact) = number.times(&self.factor);
            let whole =
                i64::try_from(whole).map_err(|_| format!("`{value}` would be past 64 bits"))?;
            losses.rounded += usize::from(!is_exact);
            losses.vanished += usize::from(!is_exact && whole == 0);
            *value = whole.to_string().into();
        }
        Ok(())
    }
}

impl Network {
    /// The same network with these attributes multiplied and rounded.
    pub(super) fn scaled(mut self, scales: &[Scale], notes: &mut Vec<String>) -> Result<Self> {
        let mut done = Vec::new();
        for scale in scales {
            let name = self.attribute_to_scale(scale)?;
            let refuse = |cause| {
                Diagnostic::error(format!(
                    "cannot scale `{name}` of `{}`: {cause}",
                    self.title
                ))
            };
            if done.contains(&name) {
                return Err(refuse("`--scale` names it twice".to_owned())
                    .help("give one factor")
                    .into());
            }
            let attributes = &mut Arc::make_mut(&mut self.details).attributes;
            let mut losses = Losses::default();
            scale
                .apply(&mut attributes.nodes, &name, &mut losses)
                .map_err(refuse)?;
            scale
                .apply(&mut attributes.links, &name, &mut losses)
                .map_err(refuse)?;
            if losses.rounded > 0 {
                notes.push(format!("{}: {}", self.title, losses.describe(&name)));
            }
            done.push(name);
        }
        if !scales.is_empty() {
            self.read_ids();
        }
        Ok(self)
    }

    /// The name of the attribute that a scale means, as the file spells it.
    fn attribute_to_scale(&self, scale: &Scale) -> Result<String, Diagnostic> {
        let mut names: Vec<&str> = self
            .link_attribute_names()
            .chain(self.node_attribute_names())
            .collect();
        names.sort_unstable();
        names.dedup();
        if let [name] = lookup::spellings(&scale.name, names.iter().copied())[..] {
            return Ok(name.to_owned());
        }
        let refusal = Diagnostic::error(format!(
            "`{}` has no attribute `{}` to scale",
            self.title, scale.name
        ));
        if names.is_empty() {
            return Err(refusal.help("leave `--scale` out"));
        }
        Err(refusal.help(format!(
            "it has {}",
            listed(names.iter().take(20).map(|name| format!("`{name}`")), "and")
        )))
    }
}
