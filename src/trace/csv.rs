//! A trace as a tidy table: a row for each processor at the start, and then one for each move or corruption.

use super::{Frame, Header, Kind, Summary, Writer};
use crate::base::text::csv_row;
use crate::system::{System, Value};

pub struct CsvWriter(pub Header);

impl Writer for CsvWriter {
    fn frame(&mut self, machine: &System, frame: &Frame, cells: &[Value], out: &mut String) {
        let variables = &machine.protocol.variables;
        let mut rows: Vec<(u32, &str)> = frame
            .changes
            .iter()
            .map(|change| (change.processor, &*change.action))
            .collect();
        if frame.kind == Kind::Start {
            let names = variables
                .iter()
                .map(|variable| &variable.name.text)
                .chain(&self.0.watches);
            let titles = [
                "step",
                "round",
                "event",
                "processor",
                "action",
                "legitimate",
            ];
            *out += &csv_row(titles.into_iter().chain(names.map(String::as_str)));
            rows.extend(machine.network.processors().map(|p| (p, "")));
        }
        let event = match frame.kind {
            Kind::Start => "start",
            Kind::Step => "move",
            Kind::Fault => "fault",
        };
        for (p, action) in rows {
            let fixed = [
                frame.counts.steps.to_string(),
                frame.counts.rounds.to_string(),
                event.to_owned(),
                machine.show_processor(p),
                action.to_owned(),
                frame
                    .legitimate
                    .map(|truth| truth.to_string())
                    .unwrap_or_default(),
            ];
            let values = (0..variables.len() as u32)
                .map(|variable| machine.show_variable(p, variable, &cells[machine.row(p)]));
            *out += &csv_row(
                fixed
                    .into_iter()
                    .chain(values)
                    .chain(frame.watched.iter().map(|value| value.text.clone())),
            );
        }
    }

    fn finish(&mut self, _: &System, _: &Summary, _: &[Value], _: &mut String) {}
}
