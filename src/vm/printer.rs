//! Values as text and as JSON.

use serde_json::Value as Json;

use super::heap::Heap;
use super::value::Value;
use crate::base::text::printable;

/// The most members of a set that are shown in text.
const SHOWN: usize = 50;

/// Writes the values whose parts lie in one heap.
#[derive(Clone, Copy)]
pub struct ValuePrinter<'a> {
    pub(super) symbols: &'a [String],
    pub(super) heap: &'a Heap,
}

impl ValuePrinter<'_> {
    /// A value as the language writes it, safe for a terminal.
    pub fn show(&self, value: Value) -> String {
        match value {
            Value::Bottom => "⊥".to_owned(),
            Value::Bool(truth) => truth.to_string(),
            Value::Int(number) => number.to_string(),
            Value::Symbol(symbol) => self.symbols[symbol as usize].clone(),
            Value::Processor(p) => printable(&self.heap.network.name(p)).into_owned(),
            Value::Tuple(parts) => {
                format!("({})", self.show_all(self.heap.get(parts).iter().copied()))
            }
            Value::Sequence(parts) => {
                format!("[{}]", self.show_all(self.heap.get(parts).iter().copied()))
            }
            Value::Range(range) if self.heap.count(value) > 3 => {
                let (low, high) = self.heap.ends(range);
                format!("{{{low}..{high}}}")
            }
            _ if self.heap.count(value) == 0 => "∅".to_owned(),
            _ => {
                let members = self.show_all(self.heap.members(value).take(SHOWN));
                let more = if self.heap.count(value) > SHOWN as u64 {
                    ", …"
                } else {
                    ""
                };
                format!("{{{members}{more}}}")
            }
        }
    }

    /// Values with commas between them.
    pub fn show_all(&self, values: impl Iterator<Item = Value>) -> String {
        values
            .map(|value| self.show(value))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// A value as JSON: `⊥` is `null`, processors and symbols are strings, and compound values are arrays.
    /// A range too long to list is its text.
    pub fn json(&self, value: Value) -> Json {
        match value {
            Value::Bottom => Json::Null,
            Value::Bool(truth) => truth.into(),
            Value::Int(number) => number.into(),
            Value::Symbol(_) => self.show(value).into(),
            Value::Processor(p) => self.heap.network.name(p).into(),
            Value::Tuple(parts) | Value::Sequence(parts) => self
                .heap
                .get(parts)
                .iter()
                .map(|&part| self.json(part))
                .collect(),
            Value::Range(_) if self.heap.count(value) > 1 << 16 => self.show(value).into(),
            _ => self
                .heap
                .members(value)
                .map(|member| self.json(member))
                .collect(),
        }
    }
}
