//! The values of inputs: a graph file's attributes, or else the defaults.

use crate::base::diagnostic::{Diagnostic, Error, Result};
use crate::base::text::{counted, listed, quoted};
use crate::ir::{Base, Fixed};
use crate::network::Network;
use crate::vm::{Code, EvalContext, InputValues, System, Value, Vm};

/// The most attributes of a file that a warning lists.
const SHOWN_ATTRIBUTES: usize = 8;

impl System {
    /// A sentence for each input that a graph file seems meant to give, and does not give everywhere.
    pub fn gaps_in_inputs(&self) -> impl Iterator<Item = &str> {
        let inputs = if self.network.is_from_file() {
            &self.inputs[..]
        } else {
            &[]
        };
        inputs.iter().filter_map(|input| input.gap.as_deref())
    }

    /// The values of an input in a few words. `None` if the protocol has no such input, or it has no values.
    pub fn describe_input(&self, name: &str) -> Option<String> {
        let mut all = self.protocol.fixed.iter().zip(&self.inputs);
        let (fixed, input) =
            all.rfind(|(fixed, _)| fixed.name.text == name && !fixed.parameters.is_empty())?;
        let first = *input.values.first()?;
        if !input
            .values
            .iter()
            .all(|&value| self.lasting.equal(value, first))
        {
            return Some("as given".to_owned());
        }
        let everywhere = if is_on_links(fixed) {
            "on every link"
        } else {
            "at every processor"
        };
        Some(format!("{} {everywhere}", self.printer().show(first)))
    }
}

/// Whether an input is `w_p[q]`, and not `w_p`.
fn is_on_links(input: &Fixed) -> bool {
    input.parameters.len() == 2
}

/// Finds the value of an input at each processor, or at each end of each link.
pub(super) fn read_input(vm: &mut Vm, fixed: &Fixed) -> Result<InputValues> {
    let network = vm.network.clone();
    let source = InputSource::find(vm, &network, fixed)?;
    let mut input = InputValues {
        gap: source.naming_gap(),
        ..InputValues::default()
    };
    if source.attribute.is_none() && fixed.value.is_closed() {
        let value = vm
            .settle(&fixed.value, &[])
            .map_err(|error| vm.refusal(&error))?;
        input.values.push(value);
        input.is_symmetric = true;
        return Ok(input);
    }
    let defaulted = source.read_values(vm, &mut input)?;
    if source.attribute.is_some() && defaulted > 0 {
        let name = &fixed.name.text;
        let owners = counted(defaulted, source.owner_noun());
        let gap = format!(
            "`{name}` takes its default at {owners} of `{}`",
            network.title()
        );
        input.gap = Some(match input.gap {
            Some(earlier) => format!("{earlier}; {gap}"),
            None => gap,
        });
    }
    input.is_symmetric = is_on_links(fixed) && is_symmetric(&network, &input);
    Ok(input)
}

/// Whether both ends of every link have the same value.
fn is_symmetric(network: &Network, input: &InputValues) -> bool {
    let value = |p: u32, q| Some(input.values[input.starts[p as usize] + network.port(p, q)?]);
    network.processors().all(|p| {
        network
            .neighbours(p)
            .iter()
            .all(|&q| value(p, q) == value(q, p))
    })
}

/// An input, and the attribute of the network that gives its values, if one does.
struct InputSource<'a> {
    network: &'a Network,
    fixed: &'a Fixed,
    attribute: Option<&'a str>,
}

impl<'a> InputSource<'a> {
    /// Finds the attribute of the network that gives an input, if any. Fails if the network leaves in doubt which
    /// attribute is meant.
    fn find(system: &System, network: &'a Network, fixed: &'a Fixed) -> Result<Self> {
        let protocol = &system.protocol;
        let is_declared = |name: &str| protocol.fixed.iter().any(|other| other.name.text == name);
        let attribute = network
            .attribute_for_input(&fixed.name.text, is_on_links(fixed), is_declared)
            .map_err(|doubt| protocol.error(doubt.at(fixed.name.span, "this input")))?;
        Ok(Self {
            network,
            fixed,
            attribute,
        })
    }

    /// What a graph file calls the things that have this input.
    fn owner_noun(&self) -> &'static str {
        if is_on_links(self.fixed) {
            "edge"
        } else {
            "node"
        }
    }

    /// A warning if the attribute is spelt otherwise than the input, or if the file has only other attributes.
    fn naming_gap(&self) -> Option<String> {
        let name = &self.fixed.name.text;
        let title = self.network.title();
        let owner = self.owner_noun();
        if let Some(attribute) = self.attribute {
            return (attribute != name).then(|| {
                format!("`{name}` takes the {owner} attribute `{attribute}` of `{title}`")
            });
        }
        let others: Vec<&str> = if is_on_links(self.fixed) {
            self.network.link_attribute_names().collect()
        } else {
            self.network.node_attribute_names().collect()
        };
        if others.is_empty() {
            return None;
        }
        let shown = others.iter().take(SHOWN_ATTRIBUTES);
        let others = listed(shown.map(|other| format!("`{other}`")), "and");
        Some(format!(
            "`{name}` takes its default: no {owner} of `{title}` has it, though some have {others}"
        ))
    }

    /// Fills in the values of the input, and counts the nodes or edges that take the default.
    fn read_values(&self, vm: &mut Vm, input: &mut InputValues) -> Result<usize> {
        let default = vm.compile(&self.fixed.value, &self.fixed.parameters);
        let mut defaulted = 0;
        for p in self.network.processors() {
            // An input of processors is read as if on a link from each to itself.
            let mut far_ends = std::slice::from_ref(&p);
            if is_on_links(self.fixed) {
                far_ends = self.network.neighbours(p);
                input.starts.push(input.values.len());
            }
            for &q in far_ends {
                let text = self.text(p, q);
                if text.is_none() && p <= q {
                    defaulted += 1;
                }
                let value = match text {
                    Some(text) => vm
                        .parse(text, &self.fixed.ty)
                        .ok_or_else(|| self.unreadable(vm, p, q, text))?,
                    None => evaluate_default(vm, default, p, q)?,
                };
                input.values.push(value);
            }
        }
        Ok(defaulted)
    }

    /// The text of the attribute at `p`, or on its link to `q`, unless that is missing or blank.
    fn text(&self, p: u32, q: u32) -> Option<&'a str> {
        let attribute = self.attribute?;
        let text = if is_on_links(self.fixed) {
            self.network.link_attribute(attribute, p, q)?
        } else {
            self.network.node_attribute(attribute, p)?
        };
        Some(text.trim()).filter(|text| !text.is_empty())
    }

    /// The error for a text that is no value of the input's type.
    fn unreadable(&self, system: &System, p: u32, q: u32, text: &str) -> Error {
        let Self { network, fixed, .. } = self;
        let name = &fixed.name.text;
        let owner = if p == q {
            format!("node `{}`", network.name(p))
        } else {
            format!("the edge `{}`–`{}`", network.name(p), network.name(q))
        };
        let is_fraction = text
            .parse()
            .is_ok_and(|number: f64| number.is_finite() && number.fract() != 0.0);
        let help = if fixed.ty.base == Base::Int && is_fraction {
            let flag = quoted(&format!("{name}=100"));
            format!("values are whole numbers: `--scale {flag}` multiplies them by 100 and rounds")
        } else {
            "mend the file, or rename the input so that it takes its default".to_owned()
        };
        let ty = fixed.ty.describe(&system.protocol.symbols);
        let error = Diagnostic::error(format!(
            "in `{}`, {owner} has `{name}` = `{text}`",
            network.title()
        ))
        .at(fixed.name.span, format!("this input is {ty}"))
        .help(help);
        system.protocol.error(error)
    }
}

/// The default of an input at `p`, or on its link to `q`, kept for good.
fn evaluate_default(vm: &mut Vm, default: Code, p: u32, q: u32) -> Result<Value> {
    let ends = [Value::Processor(p), Value::Processor(q)];
    let arguments = &ends[..default.arity as usize];
    let value = vm
        .evaluate(default, arguments, &EvalContext::default())
        .map_err(|error| vm.refusal(&error))?;
    if !value.is_scalar() {
        vm.keep();
    }
    Ok(value)
}
