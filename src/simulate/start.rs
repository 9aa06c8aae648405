//! The ways to start: the value of `--init`.

use crate::base::diagnostic::{Diagnostic, Result, Span};
use crate::base::rng::Rng;
use crate::base::text::{counted, listed};
use crate::system::{Code, System, Value, Vm};
use crate::typing::{self, Outside, Uses};

/// Whatever a start gives no value is drawn.
#[derive(Clone, Debug, Default)]
pub enum Start {
    #[default]
    Random,
    Named(u32),
    Statement(Code),
    /// Some cells, and whether the slot that starts at each has been given.
    Given(Vec<Value>, Vec<bool>),
}

impl Start {
    /// `origin` is what messages call the text.
    pub fn parse(machine: &mut Vm, origin: &str, text: &str) -> Result<Self> {
        let protocol = machine.protocol.clone();
        let names = protocol
            .configurations
            .iter()
            .map(|named| named.name.text.as_str());
        let word = text.trim();
        match (word, names.clone().position(|name| name == word)) {
            (_, Some(named)) => return Ok(Self::Named(named as u32)),
            ("random", _) => return Ok(Self::Random),
            ("graph", _) => return from_graph(machine),
            _ if word != "skip" && word.chars().all(char::is_alphanumeric) => {
                let ways = ["random", "graph"].into_iter().chain(names);
                let known = listed(ways.clone().map(|way| format!("`{way}`")), "and");
                let error =
                    Diagnostic::error(format!("{} has no configuration `{word}`", protocol.name()));
                let note = format!(
                    "`--init` takes {known}, a list such as `S = [3, 1, 0]`, or a statement such as `S_p := 0`"
                );
                return Err(error.note(note).suggest(word, ways).into());
            }
            _ if word.starts_with(|c: char| c == '[' || c.is_ascii_digit()) => {
                let error =
                    Diagnostic::error(format!("`{origin}` gives values, and names no variable"));
                return Err(error
                    .help("write a list for each variable, as in `S = [3, 1, 0]`")
                    .into());
            }
            _ => {}
        }
        let outside = Outside {
            allowed: Uses::CHOICE | Uses::CHANCE,
            ..Outside::value(origin, text)
        };
        let columns = match machine.start(outside)? {
            typing::Start::Statement(statement) => {
                return Ok(Self::Statement(machine.compile_statement(&statement)));
            }
            typing::Start::Columns(columns) => columns,
        };
        let mut given = Given::new(machine);
        for column in columns {
            let name = &protocol.variables[column.variable as usize].name.text;
            let miscounted = |machine: &System, span: Span, found: usize, needed: String| {
                let error = Diagnostic::error(format!(
                    "this lists {}, and {needed}",
                    counted(found, "value")
                ));
                Err(machine.protocol.error(error.at(span, "")))
            };
            if column.values.len() != machine.size() as usize {
                let needed = format!("the network has {}", counted(machine.size(), "processor"));
                return miscounted(machine, column.span, column.values.len(), needed);
            }
            for (p, (span, terms)) in (0..).zip(&column.values) {
                let slots = machine.slots_of(p, column.variable).len();
                if terms.len() != slots {
                    let needed = format!(
                        "`{name}` has {slots} at processor {}",
                        machine.show_processor(p)
                    );
                    return miscounted(machine, *span, terms.len(), needed);
                }
                for (index, term) in terms.iter().enumerate() {
                    let value = machine
                        .settle(term, &[])
                        .map_err(|fault| machine.refusal(&fault))?;
                    let set = given.set(machine, p, column.variable, index, value);
                    set.map_err(|error| machine.protocol.error(error.at(term.span, "")))?;
                }
            }
        }
        Ok(Self::Given(given.cells, given.is_given))
    }

    /// Writes a configuration. Processors take their draws in the order of their positions.
    pub fn fill(&self, machine: &mut Vm, cells: &mut [Value], rng: &mut Rng) -> Result<()> {
        let mut written = Vec::new();
        let filled = machine.network.processors().try_for_each(|p| {
            let place = machine.row(p);
            written.clear();
            match self {
                Self::Random => {}
                Self::Named(named) => {
                    let (row, writes) = machine.configure(*named, p, cells)?;
                    cells[place.clone()].copy_from_slice(row);
                    written.extend(writes);
                }
                Self::Statement(code) => {
                    let (row, writes) = machine.apply(*code, p, cells, rng)?;
                    cells[place.clone()].copy_from_slice(row);
                    written.extend(writes);
                }
                Self::Given(values, is_given) => {
                    cells[place.clone()].copy_from_slice(&values[place.clone()]);
                    written.extend(
                        machine
                            .slots(p)
                            .iter()
                            .map(|slot| is_given[place.start + slot.cell as usize]),
                    );
                }
            }
            let mut open = machine
                .slots(p)
                .iter()
                .enumerate()
                .filter(|&(number, _)| written.get(number) != Some(&true));
            open.try_for_each(|(_, slot)| {
                machine.draw_slot(p, slot, &mut cells[place.clone()], rng)
            })
        });
        filled.map_err(|fault| machine.refusal(&fault))
    }
}

struct Given {
    cells: Vec<Value>,
    is_given: Vec<bool>,
}

impl Given {
    fn new(machine: &System) -> Self {
        Self {
            cells: vec![Value::Bottom; machine.cells()],
            is_given: vec![false; machine.cells()],
        }
    }

    fn set(
        &mut self,
        machine: &mut Vm,
        p: u32,
        variable: u32,
        index: usize,
        value: Value,
    ) -> Result<(), Diagnostic> {
        let (slot, place) = (machine.slots_of(p, variable)[index], machine.row(p));
        let is_new = !std::mem::replace(&mut self.is_given[place.start + slot.cell as usize], true);
        if is_new && machine.assign(p, &slot, value, &mut self.cells[place]) == Ok(true) {
            return Ok(());
        }
        let (name, p) = (machine.show_slot_name(p, &slot), machine.show_processor(p));
        Err(Diagnostic::error(match is_new {
            true => format!(
                "{} is outside the domain of `{name}` at processor {p}",
                machine.show(value)
            ),
            false => format!("`{name}` is given twice at processor {p}"),
        }))
    }
}

/// The start that the nodes' `init` attributes give, as in SASA's files: `init="x=1; y=2"`.
fn from_graph(machine: &mut Vm) -> Result<Start> {
    let (network, protocol, mut given) = (
        machine.network.clone(),
        machine.protocol.clone(),
        Given::new(machine),
    );
    let Some(attribute) = network
        .node_attribute_names()
        .filter(|name| name.eq_ignore_ascii_case("init"))
        .last()
    else {
        let error = Diagnostic::error(format!(
            "no node of `{}` has an `init` attribute",
            network.title()
        ));
        return Err(error
            .help("write `a [init=\"x=1; y=2\"]` in a DOT file, or start in another way")
            .into());
    };
    for p in network.processors() {
        let text = network
            .node_attribute(attribute, p)
            .unwrap_or_default()
            .trim();
        let bare = text
            .strip_prefix('{')
            .and_then(|text| text.strip_suffix('}'))
            .unwrap_or(text);
        let read = bare
            .split([';', ','])
            .filter(|entry| !entry.trim().is_empty())
            .try_for_each(|entry| {
                let unreadable =
                    || Diagnostic::error(format!("`{}` is not NAME=VALUE", entry.trim()));
                let (name, value) = entry
                    .split_once('=')
                    .map(|(name, value)| (name.trim(), value.trim()))
                    .ok_or_else(unreadable)?;
                let names = protocol
                    .variables
                    .iter()
                    .map(|variable| variable.name.text.as_str());
                let unknown = || {
                    Diagnostic::error(format!("{} has no variable `{name}`", protocol.name()))
                        .suggest(name, names.clone())
                };
                let number = names
                    .clone()
                    .position(|known| known == name)
                    .ok_or_else(unknown)?;
                let variable = &protocol.variables[number];
                let value = machine
                    .parse(value, &variable.ty)
                    .filter(|_| variable.index.is_none())
                    .ok_or_else(|| {
                        let error =
                            Diagnostic::error(format!("`{value}` is not a value of `{name}`"));
                        error.help("an attribute gives single values; `--init @FILE` gives any")
                    })?;
                given.set(machine, p, number as u32, 0, value)
            });
        read.map_err(|error| {
            error.note(format!(
                "in `{}`, node `{}` has `init` = `{text}`",
                network.title(),
                network.name(p)
            ))
        })?;
    }
    Ok(Start::Given(given.cells, given.is_given))
}
