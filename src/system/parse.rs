//! Values from text: from the JSON of a trace, and from the attributes of a graph.

use serde_json::Value as Json;

use crate::ir::{Base, Type, VariableId};
use crate::vm::{Gather, Slot, System, Value, Vm};

impl System {
    /// A scalar of a type, as graph files and spreadsheets write it.
    pub fn parse(&self, text: &str, ty: &Type) -> Option<Value> {
        let is_one_of = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        let plain = match ty.base {
            Base::Int => whole_number(text).map(Value::Int),
            Base::Bool if is_one_of(&["true", "yes", "1", "1.0"]) => Some(Value::Bool(true)),
            Base::Bool if is_one_of(&["false", "no", "0", "0.0"]) => Some(Value::Bool(false)),
            Base::Processor => self.network.find(text).map(Value::Processor),
            _ => None,
        };
        if plain.is_some() {
            return plain;
        }
        if ty.symbols != 0
            && let Some(symbol) = self.symbol_named(text)
        {
            return Some(symbol);
        }
        (ty.bottom && is_one_of(&["⊥", "bot", "null"])).then_some(Value::Bottom)
    }

    fn symbol_named(&self, name: &str) -> Option<Value> {
        let index = self
            .protocol
            .symbols
            .iter()
            .position(|symbol| symbol == name)?;
        Some(Value::Symbol(index as u32))
    }
}

/// `12`, or `12.0` and `1.2e1` where a float holds them exactly.
fn whole_number(text: &str) -> Option<i64> {
    if let Ok(number) = text.parse() {
        return Some(number);
    }
    let number: f64 = text.parse().ok()?;
    let is_exact = number.fract() == 0.0 && number.abs() < (1u64 << f64::MANTISSA_DIGITS) as f64;
    is_exact.then_some(number as i64)
}

impl Vm {
    /// Gives a variable of a row the value that `variable_json` wrote, and says whether its domain holds that.
    pub fn assign_json(
        &mut self,
        p: u32,
        variable: VariableId,
        json: &Json,
        row: &mut [Value],
    ) -> bool {
        let protocol = self.protocol.clone();
        let declared = &protocol.variables[variable];
        let slots = self.slots_of(p, variable).to_vec();
        if declared.index.is_none() {
            return self.assign_slot_json(p, &slots[0], &declared.ty, json, row);
        }
        let Some(entries) = json
            .as_object()
            .filter(|entries| entries.len() == slots.len())
        else {
            return false;
        };
        let keys: Vec<String> = self
            .indices(p, variable)
            .map(|index| self.key(index))
            .collect();
        slots.iter().zip(keys).all(|(slot, key)| {
            entries
                .get(&key)
                .is_some_and(|json| self.assign_slot_json(p, slot, &declared.ty, json, row))
        })
    }

    /// Gives one slot a value from JSON. A processor may have the name of a symbol, so both readings are tried.
    fn assign_slot_json(
        &mut self,
        p: u32,
        slot: &Slot,
        ty: &Type,
        json: &Json,
        row: &mut [Value],
    ) -> bool {
        for prefers_symbols in [false, true] {
            self.begin();
            if let Some(value) = self.read_json(json, ty, prefers_symbols)
                && self.assign(p, slot, value, row) == Ok(true)
            {
                return true;
            }
        }
        false
    }

    /// Builds the value that some JSON stands for, where `ty` tells tuples, sequences and sets apart.
    /// A string that names both a symbol and a processor is the symbol if `prefers_symbols`.
    fn read_json(&mut self, json: &Json, ty: &Type, prefers_symbols: bool) -> Option<Value> {
        match json {
            Json::Null => Some(Value::Bottom),
            Json::Bool(truth) => Some(Value::Bool(*truth)),
            Json::Number(number) => number.as_i64().map(Value::Int),
            Json::String(name) => {
                let symbol = self.symbol_named(name);
                let processor = match ty.base {
                    Base::Processor => self.network.find(name).map(Value::Processor),
                    _ => None,
                };
                if prefers_symbols {
                    symbol.or(processor)
                } else {
                    processor.or(symbol)
                }
            }
            Json::Array(parts) => {
                let gather = match &ty.base {
                    Base::Tuple(types) if types.len() == parts.len() => Gather::Tuple,
                    Base::Sequence(_) => Gather::Sequence,
                    Base::Set(_) => Gather::Set,
                    _ => return None,
                };
                let mark = self.stack.len();
                for (part, ty) in parts.iter().zip(ty.parts().iter().cycle()) {
                    let part = self.read_json(part, ty, prefers_symbols)?;
                    self.stack.push(part);
                }
                self.collect(gather, mark, Value::Bottom).ok()
            }
            Json::Object(_) => None,
        }
    }
}
