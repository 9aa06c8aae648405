//! Local states and moves as text and as JSON.

use serde_json::Value as Json;

use crate::vm::{EnabledAction, EvalError, Holding, Slot, System, Value, Vm};

impl System {
    pub fn show_slot(&self, slot: &Slot, row: &[Value]) -> String {
        let parts = || self.printer().show_all(slot.parts(row).iter().copied());
        match slot.holding {
            Holding::Member => self.printer().show(row[slot.cell as usize]),
            Holding::Subset if slot.parts(row).is_empty() => "∅".to_owned(),
            Holding::Subset => format!("{{{}}}", parts()),
            Holding::Sequence(_) => format!("[{}]", parts()),
        }
    }

    pub fn slot_json(&self, slot: &Slot, row: &[Value]) -> Json {
        match slot.holding {
            Holding::Member => self.printer().json(row[slot.cell as usize]),
            _ => slot
                .parts(row)
                .iter()
                .map(|&part| self.printer().json(part))
                .collect(),
        }
    }

    /// The value of a variable in a row; with indices, as `[a: 1, b: 0]`.
    pub fn show_variable(&self, p: u32, variable: u32, row: &[Value]) -> String {
        let slots = self.slots_of(p, variable);
        if self.protocol.variables[variable as usize].index.is_none() {
            return self.show_slot(&slots[0], row);
        }
        let entry = |(index, slot)| {
            format!(
                "{}: {}",
                self.printer().show(index),
                self.show_slot(slot, row)
            )
        };
        format!(
            "[{}]",
            self.indices(p, variable)
                .zip(slots)
                .map(entry)
                .collect::<Vec<_>>()
                .join(", ")
        )
    }

    /// The same as JSON; with indices, an object.
    pub fn variable_json(&self, p: u32, variable: u32, row: &[Value]) -> Json {
        let slots = self.slots_of(p, variable);
        if self.protocol.variables[variable as usize].index.is_none() {
            return self.slot_json(&slots[0], row);
        }
        self.indices(p, variable)
            .zip(slots)
            .map(|(index, slot)| (self.key(index), self.slot_json(slot, row)))
            .collect()
    }

    /// An index as the key of an object.
    pub(super) fn key(&self, index: Value) -> String {
        if let Value::Processor(q) = index {
            self.network.name(q).into_owned()
        } else {
            self.printer().show(index)
        }
    }

    /// For each variable, its value at each processor.
    pub fn configuration_json(&self, cells: &[Value]) -> Json {
        let column = |variable| -> Json {
            self.network
                .processors()
                .map(|p| self.variable_json(p, variable, &cells[self.row(p)]))
                .collect()
        };
        (0..)
            .zip(&self.protocol.variables)
            .map(|(number, variable)| (&variable.name.text, column(number)))
            .collect()
    }

    /// What differs between two local states, as `C := 1, D := ⊥`.
    pub fn show_writes(&self, p: u32, before: &[Value], after: &[Value]) -> String {
        let changed = self
            .slots(p)
            .iter()
            .filter(|slot| before[slot.cells()] != after[slot.cells()]);
        let write = |slot| {
            format!(
                "{} := {}",
                self.show_slot_name(p, slot),
                self.show_slot(slot, after)
            )
        };
        changed.map(write).collect::<Vec<_>>().join(", ")
    }

    /// A local state, as `C = 0, D = ⊥`.
    pub fn show_row(&self, p: u32, row: &[Value]) -> String {
        let variables = (0..).zip(&self.protocol.variables);
        let shown = variables.map(|(number, variable)| {
            format!(
                "{} = {}",
                variable.name.text,
                self.show_variable(p, number, row)
            )
        });
        shown.collect::<Vec<_>>().join(", ")
    }
}

impl Vm {
    /// An enabled action as traces write it: `label`, or `label(q)`.
    pub fn show_offer(
        &mut self,
        p: u32,
        offer: EnabledAction,
        cells: &[Value],
    ) -> Result<String, EvalError> {
        let argument = self.argument(p, offer, cells)?;
        let label = self.system.protocol.label(offer.action);
        Ok(argument.map_or(label.to_owned(), |argument| {
            format!("{label}({})", self.show(argument))
        }))
    }

    /// The enabled actions that are written so. A bare label stands for every `label(q)`.
    pub fn offers_named(
        &mut self,
        p: u32,
        name: &str,
        cells: &[Value],
    ) -> Result<Vec<EnabledAction>, EvalError> {
        let (mut named, offers) = (Vec::new(), self.offers(p, cells)?.to_vec());
        for offer in offers {
            if self.system.protocol.label(offer.action) == name
                || self.show_offer(p, offer, cells)? == name
            {
                named.push(offer);
            }
        }
        Ok(named)
    }

    /// Each enabled action with what it can write, as `Flip: x := 0 (1/2) or x := 1 (1/2)`.
    pub fn show_moves(&mut self, p: u32, cells: &[Value]) -> Result<Vec<String>, EvalError> {
        const WAYS: usize = 6;
        let mut moves = Vec::new();
        for offer in self.offers(p, cells)?.to_vec() {
            let mut ways = Vec::new();
            self.outcomes(p, offer, cells, |machine, row, picks| {
                let writes = machine.show_writes(p, &cells[machine.row(p)], row);
                let odds: f64 = picks
                    .iter()
                    .filter(|pick| pick.by_chance)
                    .map(|pick| pick.count as f64)
                    .product();
                let chance = if odds > 1.0 {
                    format!(" (1/{odds})")
                } else {
                    String::new()
                };
                let way = format!(
                    "{}{chance}",
                    if writes.is_empty() {
                        "no change"
                    } else {
                        &writes
                    }
                );
                if ways.len() <= WAYS && (odds > 1.0 || !ways.contains(&way)) {
                    ways.push(if ways.len() == WAYS {
                        "…".to_owned()
                    } else {
                        way
                    });
                }
            })?;
            moves.push(format!(
                "{}: {}",
                self.show_offer(p, offer, cells)?,
                ways.join(" or ")
            ));
        }
        Ok(moves)
    }
}
