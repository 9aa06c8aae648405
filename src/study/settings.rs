//! The values of constants, from `--set` and from the attributes of a graph.

use std::sync::Arc;

use super::{assignments, within_sweep};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::network::Network;
use crate::typing::{Base, Protocol};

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

/// The values of `2..9`, `2,4,8` or `n-1,n`. A text with brackets or a binder is one expression.
pub fn swept(flag: &str, name: &str, text: &str) -> Result<Vec<String>> {
    let integer = |text: &str| text.trim().parse::<i64>().ok();
    if text.contains(['(', '[', '{', '⟨', '|', ':']) {
        return Ok(vec![text.to_owned()]);
    }
    let mut values = Vec::new();
    for part in text.split(',') {
        let Some((low, high)) = part.split_once("..") else {
            values.push(integer(part).map_or(part.trim().to_owned(), |value| value.to_string()));
            continue;
        };
        let Some((low, high)) = integer(low).zip(integer(high)) else {
            return Err(Diagnostic::error(format!(
                "the ends of the range in `{flag} {name}={text}` must be numbers"
            ))
            .help(format!(
                "expressions can be listed, as in `{flag} {name}=n-1,n,n+1`"
            ))
            .into());
        };
        if low > high {
            return Err(
                Diagnostic::error(format!("the range in `{flag} {name}={text}` is empty"))
                    .help("put the lower end first")
                    .into(),
            );
        }
        within_sweep(
            values
                .len()
                .saturating_add(high.abs_diff(low) as usize)
                .saturating_add(1),
            0,
        )?;
        values.extend((low..=high).map(|value| value.to_string()));
    }
    Ok(values)
}
