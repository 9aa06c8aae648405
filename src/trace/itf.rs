//! Apalache's Informal Trace Format: each variable is a map from processors, in every state.

use serde_json::{Value as Json, json};

use super::json::VERSION;
use super::{Frame, Header, Kind, Summary, Writer};
use crate::system::{System, Value};
use crate::typing::{Base, Type};

pub struct ItfWriter {
    header: Header,
    states: usize,
    /// The state that the last one repeats.
    loop_state: Option<usize>,
}

impl ItfWriter {
    pub fn new(header: Header) -> Self {
        Self {
            header,
            states: 0,
            loop_state: None,
        }
    }
}

impl Writer for ItfWriter {
    fn frame(&mut self, machine: &System, frame: &Frame, cells: &[Value], out: &mut String) {
        let (protocol, network) = (&machine.protocol, &machine.network);
        if frame.kind == Kind::Start {
            let meta = json!({
                "format": "ITF",
                "format-description": "https://apalache-mc.org/docs/adr/015adr-trace.html",
                "source": self.header.file,
                "description": format!("{} on {}, {} daemon", protocol.name(), network.title(), self.header.daemon),
                "version": VERSION.to_string(),
                "seed": self.header.seed.map(|seed| seed.to_string()),
            });
            let names: Json = protocol
                .variables
                .iter()
                .map(|variable| &*variable.name.text)
                .collect();
            *out += &format!("{{\"#meta\":{meta},\"vars\":{names},\"states\":[\n");
        } else {
            *out += ",\n";
        }
        let mut state = json!({"#meta": {"index": self.states}});
        if frame.kind != Kind::Start {
            let changes = frame.changes.iter().map(|change| match change.offer {
                Some(_) => format!("{}:{}", network.name(change.processor), change.action),
                None => network.name(change.processor).into_owned(),
            });
            state["#meta"][if frame.kind == Kind::Step {
                "moves"
            } else {
                "faults"
            }] = changes.collect();
        }
        for (number, variable) in (0..).zip(&protocol.variables) {
            let at = |p| {
                let value = |slot| {
                    typed(
                        machine.slot_json(slot, &cells[machine.row(p)]),
                        &variable.ty,
                    )
                };
                let mut values = machine.slots_of(p, number).iter().map(value);
                let Some((_, set)) = &variable.index else {
                    return values.next().unwrap_or_default();
                };
                map(machine
                    .indices(p, number)
                    .map(|index| typed(machine.printer().json(index), &set.ty.member()))
                    .zip(values))
            };
            state[&variable.name.text] = map(network
                .processors()
                .map(|p| (network.name(p).into(), at(p))));
        }
        *out += &state.to_string();
        if self.header.loop_start == Some(frame.counts.steps as usize) {
            self.loop_state = Some(self.states);
        }
        self.states += 1;
    }

    fn finish(&mut self, _: &System, _: &Summary, _: &[Value], out: &mut String) {
        *out += &format!(
            "\n]{}}}\n",
            self.loop_state
                .map(|state| format!(",\"loop\":{state}"))
                .unwrap_or_default()
        );
    }
}

fn map(entries: impl Iterator<Item = (Json, Json)>) -> Json {
    json!({"#map": entries.map(|(key, value)| json!([key, value])).collect::<Json>()})
}

/// The format has no null, and tells integers, tuples and sets by their tags.
fn typed(plain: Json, ty: &Type) -> Json {
    match plain {
        Json::Null => "⊥".into(),
        Json::Number(number) => json!({"#bigint": number.to_string()}),
        Json::Array(parts) => {
            let parts: Json = parts
                .into_iter()
                .zip(ty.parts().iter().cycle())
                .map(|(part, ty)| typed(part, ty))
                .collect();
            match ty.base {
                Base::Tuple(_) => json!({"#tup": parts}),
                Base::Set(_) => json!({"#set": parts}),
                _ => parts,
            }
        }
        _ => plain,
    }
}
