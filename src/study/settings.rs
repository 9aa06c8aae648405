//! The values of constants, from `--set` and from the attributes of a graph.

use std::sync::Arc;

use super::assignments;
use super::size::within_sweep;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::limits;
use crate::base::range::{RangeError, StridedRange};
use crate::ir::{Base, Protocol};
use crate::network::Network;

/// The names of constants, each with the text of its value.
pub type Settings = Vec<(String, String)>;

/// A protocol with one value for each constant that `--set` names.
#[derive(Clone)]
pub struct Variant {
    pub protocol: Arc<Protocol>,
    pub set: Settings,
}

/// Every combination of the values of `--set`, the last changing fastest.
pub fn variants(protocol: &Protocol, set: &Settings) -> Result<Vec<Variant>> {
    let mut choices: Vec<Settings> = Vec::new();
    for (index, (name, text)) in set.iter().enumerate() {
        if set[..index].iter().any(|(earlier, _)| earlier == name) {
            let error = Diagnostic::error(format!("`--set` gives `{name}` twice"));
            return Err(error
                .help(format!("to try several values, write `--set {name}=2,4,8`"))
                .into());
        }
        let is_integer = protocol
            .fixed
            .iter()
            .any(|fixed| fixed.name.text == *name && fixed.ty.base == Base::Int);
        let values = if is_integer {
            swept("--set", name, text)?
        } else {
            vec![text.clone()]
        };
        choices.push(
            values
                .into_iter()
                .map(|value| (name.clone(), value))
                .collect(),
        );
    }
    within_sweep(
        choices.iter().map(Vec::len).fold(1, usize::saturating_mul),
        0,
    )?;
    let variant = |set: Settings| {
        let protocol = if set.is_empty() {
            protocol.clone()
        } else {
            protocol.with_constants("--set", &set)?
        };
        Ok(Variant {
            protocol: Arc::new(protocol),
            set,
        })
    };
    assignments::product(choices).map(variant).collect()
}

impl Variant {
    /// The protocol, with the constants that a graph gives too.
    pub fn with_attributes(&self, attributes: &Settings) -> Result<Arc<Protocol>> {
        if attributes.is_empty() {
            return Ok(self.protocol.clone());
        }
        self.protocol
            .with_constants("the graph attribute", attributes)
            .map(Arc::new)
    }
}

/// The constants that the attributes of a graph give, as in SASA's files, and that `--set` does not.
pub fn from_graph(protocol: &Protocol, network: &Network, set: &Settings) -> Settings {
    let is_constant = |name: &str| protocol.constants().any(|constant| constant == name);
    let value = |name: &str| {
        let attribute = network.attribute_for_constant(name, is_constant)?;
        let value = network
            .graph_attribute(attribute)
            .filter(|_| !network.is_for_graphviz(attribute))?;
        Some((name.to_owned(), value.trim().to_owned()))
    };
    open_constants(protocol, set).filter_map(value).collect()
}

/// A note for each constant whose namesake in a graph file only says how to draw the graph.
pub fn left_to_graphviz(protocol: &Protocol, network: &Network, set: &Settings) -> Vec<String> {
    let is_constant = |name: &str| protocol.constants().any(|constant| constant == name);
    let note = |name: &str| {
        let attribute = network.attribute_for_constant(name, is_constant)?;
        let title = network.title();
        let note = format!(
            "`{attribute}` in `{title}` is for Graphviz; `--set` gives the constant {name}"
        );
        network.is_for_graphviz(attribute).then_some(note)
    };
    open_constants(protocol, set).filter_map(note).collect()
}

fn open_constants<'a>(protocol: &'a Protocol, set: &'a Settings) -> impl Iterator<Item = &'a str> {
    protocol
        .constants()
        .filter(|name| set.iter().all(|(given, _)| given != name))
}

/// The values of `2..9`, `2..64x2`, `2,4,8` or `n-1,n`. A text with brackets or a binder is one expression.
pub fn swept(flag: &str, name: &str, text: &str) -> Result<Vec<String>> {
    if text.contains(['(', '[', '{', '⟨', '|', ':']) {
        return Ok(vec![text.to_owned()]);
    }
    let integer = |text: &str| text.trim().parse::<i64>();
    let mut values = Vec::new();
    for part in text.split(',') {
        let Some((first, rest)) = part.split_once("..") else {
            values.push(integer(part).map_or(part.trim().to_owned(), |value| value.to_string()));
            continue;
        };
        // In `-2..+2` the plus is the sign of the last value, and starts no stride.
        let rest = rest.trim_start();
        let range = StridedRange::parse(first, rest.strip_prefix('+').unwrap_or(rest), integer)
            .map_err(|error| range_refusal(&error, &format!("{flag} {name}"), text))?;
        let within_limit = range.values().take(limits::NETWORKS + 1);
        values.extend(within_limit.map(|value| value.to_string()));
        within_sweep(values.len(), 0)?;
    }
    Ok(values)
}

/// The message for a wrong range in `text`. `setting` is the flag with the name, as in `--set K`.
fn range_refusal<E>(error: &RangeError<E>, setting: &str, text: &str) -> Diagnostic {
    let range = format!("the range in `{setting}={text}`");
    match error {
        RangeError::Number(_) => Diagnostic::error(format!("the ends of {range} must be numbers"))
            .help(format!(
                "expressions can be listed, as in `{setting}=n-1,n,n+1`"
            )),
        RangeError::Empty => {
            Diagnostic::error(format!("{range} is empty")).help("put the lower end first")
        }
        RangeError::NeverAdvances => Diagnostic::error(format!("{range} never advances")).help(
            format!("write `{setting}=10..100+10` or `{setting}=2..64x2`"),
        ),
    }
}

/// The part of `--set` that goes to one of several protocols: the constants that it has. A name that none
/// of them has is kept, so that it is refused.
pub fn settings_for(set: &Settings, protocol: &Protocol, all: &[&Protocol]) -> Settings {
    let has = |protocol: &Protocol, name: &str| protocol.constants().any(|own| own == name);
    set.iter()
        .filter(|(name, _)| has(protocol, name) || !all.iter().any(|other| has(other, name)))
        .cloned()
        .collect()
}
