//! Local states from the JSON that `show` writes.

use serde_json::Value as Json;

use crate::typing::{Base, Type};
use crate::vm::Gather;
use crate::vm::{Value, Vm};

impl Vm {
    /// Gives a variable of a row the value that [`Self::variable_json`] wrote, if its domain holds that.
    pub fn assign_json(&mut self, p: u32, variable: u32, json: &Json, row: &mut [Value]) -> bool {
        let protocol = self.system.protocol.clone();
        let (declared, slots) = (
            &protocol.variables[variable as usize],
            self.slots_of(p, variable).to_vec(),
        );
        let values: Vec<Option<&Json>> = match (&declared.index, json) {
            (None, _) => vec![Some(json)],
            (_, Json::Object(entries)) if entries.len() == slots.len() => self
                .indices(p, variable)
                .map(|index| entries.get(&self.key(index)))
                .collect(),
            _ => return false,
        };
        slots.iter().zip(values).all(|(slot, json)| {
            // A processor may have the name of a symbol.
            [false, true].into_iter().any(|prefers_symbols| {
                self.begin();
                let value =
                    json.and_then(|json| self.read_json(json, &declared.ty, prefers_symbols));
                value.is_some_and(|value| self.assign(p, slot, value, row) == Ok(true))
            })
        })
    }

    fn read_json(&mut self, json: &Json, ty: &Type, prefers_symbols: bool) -> Option<Value> {
        match json {
            Json::Null => Some(Value::Bottom),
            Json::Bool(truth) => Some(Value::Bool(*truth)),
            Json::Number(number) => number.as_i64().map(Value::Int),
            Json::String(name) => {
                let symbol = self
                    .system
                    .protocol
                    .symbols
                    .iter()
                    .position(|symbol| symbol == name);
                let symbol = symbol.map(|symbol| Value::Symbol(symbol as u32));
                let processor = self
                    .system
                    .network
                    .find(name)
                    .filter(|_| ty.base == Base::Processor)
                    .map(Value::Processor);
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
