//! How the reports of `stats` write fractions.

use crate::base::text::grouped;

/// A number with so many decimals, and its thousands separated.
pub fn decimal(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$}");
    text.split_once('.').map_or_else(
        || grouped(&text),
        |(whole, part)| format!("{}.{part}", grouped(whole)),
    )
}

/// A number with at most two decimals, and fewer if it is large.
pub fn short(number: f64) -> String {
    let text = decimal(number, if number.abs() < 100.0 { 2 } else { 1 });
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}
