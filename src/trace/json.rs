//! The trace that programs read, and that `replay` takes: one JSON object a line.

use serde_json::{Map, Value as Json, json};

use super::{Change, Frame, Header, Kind, Summary, Writer};
use crate::system::{System, Value};

/// The value of the key `trace`.
pub const VERSION: u64 = 1;

pub struct JsonWriter {
    header: Header,
    /// The last line, which the faults after its step may still join.
    held: Option<Json>,
}

impl JsonWriter {
    pub fn new(header: Header) -> Self {
        Self { header, held: None }
    }

    fn first_line(&self, machine: &System, cells: &[Value]) -> Json {
        let Header {
            file,
            set,
            daemon,
            seed,
            loop_start,
            claim,
            ..
        } = &self.header;
        let network = &machine.network;
        let constants = machine
            .constants()
            .into_iter()
            .map(|(name, value)| (name, machine.printer().json(value)));
        let inputs: Vec<&str> = machine
            .protocol
            .fixed
            .iter()
            .map(|fixed| fixed.name.text.as_str())
            .collect();
        let mut line = json!({
            "trace": VERSION,
            "protocol": machine.protocol.name(),
            "file": file,
            "network": network.to_json_for(&inputs),
            "constants": constants.collect::<Json>(),
            "daemon": daemon,
            "seed": seed,
            "processors": network.processors().map(|p| network.name(p)).collect::<Json>(),
            "initial": machine.configuration_json(cells),
        });
        let set = (!set.is_empty()).then(|| set.iter().cloned().collect::<Json>());
        extend(
            &mut line,
            [
                ("set", set),
                ("loop", loop_start.map(Json::from)),
                ("claim", claim.clone().map(Json::from)),
            ],
        );
        line
    }
}

impl Writer for JsonWriter {
    fn frame(&mut self, machine: &System, frame: &Frame, cells: &[Value], out: &mut String) {
        let changes = frame
            .changes
            .iter()
            .map(|change| change_json(machine, change));
        let mut line = match (frame.kind, &mut self.held) {
            (Kind::Start, _) => self.first_line(machine, cells),
            (Kind::Fault, Some(held)) => {
                let earlier = held
                    .get_mut("faults")
                    .and_then(Json::as_array_mut)
                    .map(std::mem::take);
                held["faults"] = earlier.into_iter().flatten().chain(changes).collect();
                return;
            }
            _ => {
                json!({"step": frame.counts.steps, "round": frame.counts.rounds, "moves": changes.collect::<Json>()})
            }
        };
        let watched = self
            .header
            .watches
            .iter()
            .zip(&frame.watched)
            .map(|(title, value)| (title, value.json.clone()));
        let watch = (!frame.watched.is_empty()).then(|| watched.collect());
        let notes = (!frame.notes.is_empty()).then(|| frame.notes.clone().into());
        extend(&mut line, [("watch", watch), ("notes", notes)]);
        out.extend(self.held.replace(line).map(|line| format!("{line}\n")));
    }

    fn finish(&mut self, machine: &System, summary: &Summary, cells: &[Value], out: &mut String) {
        out.extend(self.held.take().map(|line| format!("{line}\n")));
        let mut line = json!(summary.counts);
        line["legitimate"] = summary.legitimate.into();
        extend(
            &mut line,
            [
                ("stabilized", summary.stabilized.map(|counts| json!(counts))),
                (
                    "ending",
                    summary.ending.as_ref().map(|ending| ending.0.into()),
                ),
                ("seed", self.header.seed.map(Json::from)),
            ],
        );
        // As text, a value at a time: a tree of a million values would outweigh the run.
        *out += line.to_string().strip_suffix('}').unwrap_or_default();
        *out += ",\"final\":{";
        for (number, variable) in (0..).zip(&machine.protocol.variables) {
            *out += &format!(
                "{}{}:[",
                if number == 0 { "" } else { "," },
                json!(variable.name.text)
            );
            for p in machine.network.processors() {
                let value = machine.variable_json(p, number, &cells[machine.row(p)]);
                *out += &format!("{}{value}", if p == 0 { "" } else { "," });
            }
            out.push(']');
        }
        *out += "}}\n";
    }
}

fn extend<const N: usize>(line: &mut Json, entries: [(&str, Option<Json>); N]) {
    for (key, value) in entries {
        if let Some(value) = value {
            line[key] = value;
        }
    }
}

fn change_json(machine: &System, change: &Change) -> Json {
    let p = change.processor;
    let write = |variable: u32| {
        let name = &machine.protocol.variables[variable as usize].name.text;
        (
            name.clone(),
            machine.variable_json(p, variable, &change.after),
        )
    };
    let mut object = json!({"processor": machine.network.name(p)});
    let writes: Map<_, _> = change.variables(machine).map(write).collect();
    let action = change.offer.map(|_| change.action.clone().into());
    extend(
        &mut object,
        [("action", action), ("writes", Some(writes.into()))],
    );
    object
}
