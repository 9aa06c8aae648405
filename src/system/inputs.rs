//! The values of inputs: a graph file's attributes, or else the defaults.

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text::{counted, listed, quoted};
use crate::ir::{Base, Fixed};
use crate::vm::{EvalContext, Input, System, Value, Vm};

impl System {
    /// A sentence for each input that a graph file seems meant to give, and does not give everywhere.
    pub fn gaps_in_inputs(&self) -> impl Iterator<Item = &str> {
        let is_from_file = self.network.is_from_file();
        self.inputs
            .iter()
            .filter_map(|input| input.gap.as_deref())
            .filter(move |_| is_from_file)
    }

    /// The values of an input in a few words. `None` if the protocol has no such input, or it has no values.
    pub fn describe_input(&self, name: &str) -> Option<String> {
        let mut named = self
            .protocol
            .fixed
            .iter()
            .zip(&self.inputs)
            .filter(|(fixed, _)| fixed.name.text == name);
        let (fixed, input) = named.rfind(|(fixed, _)| !fixed.parameters.is_empty())?;
        let first = *input.values.first()?;
        if input
            .values
            .iter()
            .any(|&value| !self.lasting.equal(value, first))
        {
            return Some("as given".to_owned());
        }
        let place = if fixed.parameters.len() == 2 {
            "on every link"
        } else {
            "at every processor"
        };
        Some(format!("{} {place}", self.printer().show(first)))
    }

    fn unreadable(&self, fixed: &Fixed, p: u32, q: u32, text: &str) -> crate::Error {
        let name = |p| self.network.name(p);
        let owner = if p == q {
            format!("node `{}`", name(p))
        } else {
            format!("the edge `{}`–`{}`", name(p), name(q))
        };
        let error = Diagnostic::error(format!(
            "in `{}`, {owner} has `{}` = `{text}`",
            self.network.title(),
            fixed.name.text
        ))
        .at(
            fixed.name.span,
            format!(
                "this input is {}",
                fixed.ty.describe(&self.protocol.symbols)
            ),
        );
        self.protocol.error(match text.parse::<f64>() {
            Ok(number)
                if fixed.ty.base == Base::Int && number.is_finite() && number.fract() != 0.0 =>
            {
                let flag = quoted(&format!("{}=100", fixed.name.text));
                error.help(format!(
                    "values are whole numbers: `--scale {flag}` multiplies them by 100 and rounds"
                ))
            }
            _ => error.help("mend the file, or rename the input so that it takes its default"),
        })
    }
}

impl Vm {
    pub(super) fn read_input(&mut self, fixed: &Fixed) -> Result<Input> {
        let (network, name, on_links) = (
            self.system.network.clone(),
            &fixed.name.text,
            fixed.parameters.len() == 2,
        );
        let names: Vec<&str> = match on_links {
            true => network.link_attribute_names().collect(),
            false => network.node_attribute_names().collect(),
        };
        let is_declared = |known: &str| {
            self.system
                .protocol
                .fixed
                .iter()
                .any(|other| other.name.text == known)
        };
        let attribute = network
            .attribute_for_input(name, on_links, is_declared)
            .map_err(|refusal| {
                self.system
                    .protocol
                    .error(refusal.at(fixed.name.span, "this input"))
            })?;
        let (title, owner) = (network.title(), if on_links { "edge" } else { "node" });
        let gap = match attribute {
            Some(attribute) if attribute != name => Some(format!(
                "`{name}` takes the {owner} attribute `{attribute}` of `{title}`"
            )),
            None if !names.is_empty() => {
                let others = listed(names.iter().take(8).map(|name| format!("`{name}`")), "and");
                Some(format!(
                    "`{name}` takes its default: no {owner} of `{title}` has it, though some have {others}"
                ))
            }
            _ => None,
        };
        if attribute.is_none() && fixed.value.is_closed() {
            let value = self
                .settle(&fixed.value, &[])
                .map_err(|fault| self.refusal(&fault))?;
            return Ok(Input {
                values: vec![value],
                starts: Vec::new(),
                is_symmetric: true,
                gap,
            });
        }
        let default = self.compile(&fixed.value, &fixed.parameters);
        let (mut input, mut lacking) = (
            Input {
                gap,
                ..Input::default()
            },
            0,
        );
        for p in network.processors() {
            input.starts.extend(on_links.then_some(input.values.len()));
            for &q in if on_links {
                network.neighbours(p)
            } else {
                std::slice::from_ref(&p)
            } {
                let text = attribute.and_then(|attribute| match on_links {
                    true => network.link_attribute(attribute, p, q),
                    false => network.node_attribute(attribute, p),
                });
                let value = match text.map(str::trim).filter(|text| !text.is_empty()) {
                    Some(text) => self
                        .parse(text, &fixed.ty)
                        .ok_or_else(|| self.unreadable(fixed, p, q, text))?,
                    None => {
                        lacking += usize::from(p <= q);
                        let arguments = &[p, q].map(Value::Processor)[..fixed.parameters.len()];
                        self.evaluate(default, arguments, &EvalContext::default())
                            .map_err(|fault| self.refusal(&fault))?
                    }
                };
                if !value.is_scalar() {
                    self.heap.keep();
                }
                input.values.push(value);
            }
        }
        if attribute.is_some() && lacking > 0 {
            let gap = format!(
                "`{name}` takes its default at {} of `{title}`",
                counted(lacking, owner)
            );
            input.gap = Some(
                input
                    .gap
                    .map_or(gap.clone(), |taken| format!("{taken}; {gap}")),
            );
        }
        let at = |p: u32, q| {
            network
                .port(p, q)
                .map(|port| input.values[input.starts[p as usize] + port])
        };
        input.is_symmetric = on_links
            && network
                .processors()
                .all(|p| network.neighbours(p).iter().all(|&q| at(p, q) == at(q, p)));
        Ok(input)
    }
}
