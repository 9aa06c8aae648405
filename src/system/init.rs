//! Reads the value of `--init` as a set of starts.

use super::starts::{PartialConfiguration, Starts};
use crate::base::diagnostic::{Diagnostic, Error, Result, Span};
use crate::base::text::{counted, listed};
use crate::ir::{ConfigurationId, Protocol, Uses, VariableId};
use crate::typing::{self, Column, Outside};
use crate::vm::{System, Value, Vm};

impl Starts {
    /// Reads a name, `random`, `graph`, lists of values or a statement. `origin` is what messages call the text.
    pub fn parse(vm: &mut Vm, origin: &str, text: &str) -> Result<Self> {
        let word = text.trim();
        if let Some(named) = configuration_names(&vm.protocol).position(|name| name == word) {
            return Ok(Self::Named(ConfigurationId::new(named)));
        }
        if word == "random" {
            return Ok(Self::Every);
        }
        if word == "graph" {
            return from_graph(vm).map(Self::Given);
        }
        if word != "skip" && word.chars().all(char::is_alphanumeric) {
            return Err(unknown_configuration(&vm.protocol, word));
        }
        if word.starts_with(|c: char| c == '[' || c.is_ascii_digit()) {
            let error =
                Diagnostic::error(format!("`{origin}` gives values, and names no variable"))
                    .help("write a list for each variable, as in `S = [3, 1, 0]`");
            return Err(error.into());
        }
        let outside = Outside {
            allowed: Uses::CHOICE | Uses::CHANCE,
            ..Outside::value(origin, text)
        };
        match vm.type_start(outside)? {
            typing::Start::Statement(statement) => {
                Ok(Self::Statement(vm.compile_statement(&statement)))
            }
            typing::Start::Columns(columns) => {
                let mut given = PartialConfiguration::empty(vm);
                for column in &columns {
                    given.set_column(vm, column)?;
                }
                Ok(Self::Given(given))
            }
        }
    }
}

fn configuration_names(protocol: &Protocol) -> impl Iterator<Item = &str> + Clone {
    protocol
        .configurations
        .iter()
        .map(|named| named.name.text.as_str())
}

/// The error for a word after `--init` that names no configuration, with those that there are.
fn unknown_configuration(protocol: &Protocol, word: &str) -> Error {
    let words = ["random", "graph"]
        .into_iter()
        .chain(configuration_names(protocol));
    let known = listed(words.clone().map(|word| format!("`{word}`")), "and");
    let note = format!(
        "`--init` takes {known}, a list such as `S = [3, 1, 0]`, or a statement such as `S_p := 0`"
    );
    Diagnostic::error(format!("{} has no configuration `{word}`", protocol.name()))
        .note(note)
        .suggest(word, words)
        .into()
}

/// The error for a list of `found` values, where `needed` says how many it should have.
fn wrong_length(system: &System, span: Span, found: usize, needed: &str) -> Error {
    let message = format!("this lists {}, and {needed}", counted(found, "value"));
    system
        .protocol
        .error(Diagnostic::error(message).at(span, ""))
}

impl PartialConfiguration {
    fn empty(system: &System) -> Self {
        Self {
            cells: vec![Value::Bottom; system.cells()],
            is_given: vec![false; system.cells()],
        }
    }

    /// Takes the values of one variable at all processors, as in `S = [3, 1, 0]`.
    fn set_column(&mut self, vm: &mut Vm, column: &Column) -> Result<()> {
        if column.values.len() != vm.size() as usize {
            let needed = format!("the network has {}", counted(vm.size(), "processor"));
            return Err(wrong_length(vm, column.span, column.values.len(), &needed));
        }
        for (p, (span, terms)) in (0..).zip(&column.values) {
            let slots = vm.slots_of(p, column.variable).len();
            if terms.len() != slots {
                let name = &vm.protocol.variables[column.variable].name.text;
                let needed = format!("`{name}` has {slots} at processor {}", vm.show_processor(p));
                return Err(wrong_length(vm, *span, terms.len(), &needed));
            }
            for (index, term) in terms.iter().enumerate() {
                let value = vm.settle(term, &[]).map_err(|error| vm.refusal(&error))?;
                self.set(vm, p, column.variable, index, value)
                    .map_err(|error| vm.protocol.error(error.at(term.span, "")))?;
            }
        }
        Ok(())
    }

    /// Takes one `NAME=VALUE` of a node's `init` attribute.
    fn set_entry(&mut self, vm: &mut Vm, p: u32, entry: &str) -> Result<(), Diagnostic> {
        let Some((name, text)) = entry.split_once('=') else {
            return Err(Diagnostic::error(format!("`{entry}` is not NAME=VALUE")));
        };
        let (name, text) = (name.trim(), text.trim());
        let protocol = &vm.protocol;
        let names = protocol
            .variables
            .iter()
            .map(|variable| variable.name.text.as_str());
        let Some(number) = names.clone().position(|known| known == name) else {
            let message = format!("{} has no variable `{name}`", protocol.name());
            return Err(Diagnostic::error(message).suggest(name, names));
        };
        let variable = &protocol.variables[number];
        match vm.parse(text, &variable.ty) {
            Some(value) if variable.index.is_none() => {
                self.set(vm, p, VariableId::new(number), 0, value)
            }
            _ => Err(
                Diagnostic::error(format!("`{text}` is not a value of `{name}`"))
                    .help("an attribute gives single values; `--init @FILE` gives any"),
            ),
        }
    }

    /// Gives the `index`-th slot of a variable a value, unless it has one or its domain lacks it.
    fn set(
        &mut self,
        vm: &mut Vm,
        p: u32,
        variable: VariableId,
        index: usize,
        value: Value,
    ) -> Result<(), Diagnostic> {
        let slot = vm.slots_of(p, variable)[index];
        let range = vm.row(p);
        let was_given =
            std::mem::replace(&mut self.is_given[range.start + slot.cell as usize], true);
        if !was_given && vm.assign(p, &slot, value, &mut self.cells[range]) == Ok(true) {
            return Ok(());
        }
        let name = vm.show_slot_name(p, &slot);
        let owner = vm.show_processor(p);
        Err(Diagnostic::error(if was_given {
            format!("`{name}` is given twice at processor {owner}")
        } else {
            format!(
                "{} is outside the domain of `{name}` at processor {owner}",
                vm.show(value)
            )
        }))
    }
}

/// The values that the nodes' `init` attributes give, as in SASA's files: `init="x=1; y=2"`.
fn from_graph(vm: &mut Vm) -> Result<PartialConfiguration> {
    let network = vm.network.clone();
    let title = network.title();
    let attributes = network.node_attribute_names();
    let Some(attribute) = attributes
        .filter(|name| name.eq_ignore_ascii_case("init"))
        .last()
    else {
        let error = Diagnostic::error(format!("no node of `{title}` has an `init` attribute"))
            .help("write `a [init=\"x=1; y=2\"]` in a DOT file, or start in another way");
        return Err(error.into());
    };
    let mut given = PartialConfiguration::empty(vm);
    for p in network.processors() {
        let text = network
            .node_attribute(attribute, p)
            .unwrap_or_default()
            .trim();
        let unbraced = text
            .strip_prefix('{')
            .and_then(|text| text.strip_suffix('}'));
        let entries = unbraced.unwrap_or(text).split([';', ',']).map(str::trim);
        for entry in entries.filter(|entry| !entry.is_empty()) {
            given.set_entry(vm, p, entry).map_err(|error| {
                let node = network.name(p);
                error.note(format!("in `{title}`, node `{node}` has `init` = `{text}`"))
            })?;
        }
    }
    Ok(given)
}
