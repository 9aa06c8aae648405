//! The values that `--input` gives to an input.

use super::observed::Input;
use super::observed::Observed;
use super::{assignments, settings};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text::{counted, grouped, listed};
use crate::network::Network;

/// One use of `--input`.
#[derive(Clone, Debug)]
pub struct InputValues {
    input: Input,
    /// What follows the `=`.
    text: String,
    values: Vec<String>,
    /// Whether `values` has one for each processor or link in turn, and is not a set to choose from.
    is_listed: bool,
}

impl InputValues {
    /// Reads each `NAME=1..3`, `NAME=1,2,5`, `NAME=4` or `NAME=[1,2,1]`.
    pub(super) fn parse_all(flags: &[(String, String)], observed: &Observed) -> Result<Vec<Self>> {
        let mut all: Vec<Self> = Vec::new();
        for (name, text) in flags {
            if all.iter().any(|earlier| earlier.name() == name) {
                let error = Diagnostic::error(format!("`--input` gives `{name}` twice"));
                return Err(error
                    .help(format!(
                        "to try several values, write `--input {name}=1,2,5`"
                    ))
                    .into());
            }
            all.push(Self::parse(find(name, observed)?, text)?);
        }
        Ok(all)
    }

    /// Reads the values after `--input NAME=`: one assignment in brackets, or else the values to sweep.
    fn parse(input: Input, text: &str) -> Result<Self> {
        let list = text
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        let values = match list {
            Some(list) => list
                .split_terminator(',')
                .map(|value| value.trim().to_owned())
                .collect(),
            None => settings::swept("--input", &input.name, text)?,
        };
        if values
            .iter()
            .any(|value| value.is_empty() || value.contains(['{', '[', '(', ',']))
        {
            let name = &input.name;
            return Err(Diagnostic::error(format!(
                "cannot read the values in `--input {name}={text}`"
            ))
            .help(format!(
                "to try every assignment, write `{name}=1..3` or `{name}=1,2,5`"
            ))
            .help(format!("to give one assignment, write `{name}=[1,2,1]`"))
            .into());
        }
        Ok(Self {
            input,
            text: text.to_owned(),
            values,
            is_listed: list.is_some(),
        })
    }

    pub fn name(&self) -> &str {
        &self.input.name
    }

    pub(super) fn is_listed(&self) -> bool {
        self.is_listed
    }

    /// The set of values as it was written, if there is a choice.
    pub(super) fn range(&self) -> Option<&str> {
        (!self.is_listed && self.values.len() > 1).then_some(&self.text)
    }

    /// How many values an assignment has: one for each link, or for each processor.
    fn slots(&self, network: &Network) -> usize {
        if self.input.is_on_links {
            network.edges()
        } else {
            network.size() as usize
        }
    }

    /// The number of assignments on a network. It saturates.
    pub(super) fn count(&self, network: &Network) -> usize {
        let slots = u32::try_from(self.slots(network)).unwrap_or(u32::MAX);
        if self.is_listed {
            1
        } else {
            self.values.len().saturating_pow(slots)
        }
    }

    /// Every assignment, by processor or by link.
    pub(super) fn assignments(&self, network: &Network) -> Result<Vec<Vec<&str>>> {
        let values: Vec<&str> = self.values.iter().map(String::as_str).collect();
        let slots = self.slots(network);
        if !self.is_listed {
            return Ok(assignments::product(vec![values; slots]).collect());
        }
        if values.len() != slots {
            let owners = counted(
                slots,
                if self.input.is_on_links {
                    "link"
                } else {
                    "processor"
                },
            );
            let name = self.name();
            let title = network.title();
            let given = grouped(values.len());
            let message = format!("`--input {name}` lists {given}, and `{title}` has {owners}");
            let help =
                "list one value for each, or drop the brackets to try every assignment of these";
            return Err(Diagnostic::error(message).help(help).into());
        }
        Ok(vec![values])
    }

    /// The network with one assignment as its attribute.
    pub(super) fn apply(&self, assignment: &[&str], network: &Network) -> Network {
        if self.input.is_on_links {
            network.with_link_attribute(self.name(), assignment)
        } else {
            network.with_node_attribute(self.name(), assignment)
        }
    }

    /// The value of `--input` that gives one assignment.
    pub(super) fn spell(&self, assignment: &[&str]) -> String {
        match assignment {
            [first, rest @ ..] if rest.iter().all(|value| value == first) => {
                format!("{}={first}", self.name())
            }
            _ => format!("{}=[{}]", self.name(), assignment.join(",")),
        }
    }
}

/// The input of this name, if the protocol reads it.
fn find(name: &str, observed: &Observed) -> Result<Input> {
    let names = || observed.inputs.iter().map(|input| input.name.as_str());
    let found = observed.inputs.iter().find(|input| input.name == name);
    found.cloned().ok_or_else(|| {
        let known = match listed(names().map(|name| format!("`{name}`")), "and") {
            known if known.is_empty() => "it reads none; `--set` replaces a constant".to_owned(),
            known => format!("it reads {known}"),
        };
        let error = Diagnostic::error(format!("the protocol reads no input `{name}`"));
        error.note(known).suggest(name, names()).into()
    })
}
