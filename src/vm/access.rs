//! Reading and writing variables and inputs.

use super::domain::{Holding, Slot};
use super::error::EvalError;
use super::heap::Heap;
use super::machine::Vm;
use super::system::Input;
use super::value::Value;

impl Vm {
    /// The place among `p`'s slots of a variable, or of one index of it.
    #[inline]
    pub(super) fn slot_number(
        &mut self,
        p: u32,
        variable: u32,
        index: Option<Value>,
    ) -> Result<usize, EvalError> {
        let (slots, indices) = &self.system.layout.shape(p).variables[variable as usize];
        let Some(index) = index else {
            return Ok(slots.start as usize);
        };
        let index = self.heap.normal(index, &mut self.stack)?;
        match indices.find(&self.heap, p, index) {
            Some((place, _)) => Ok(slots.start as usize + place as usize),
            None => {
                let name = &self.system.protocol.variables[variable as usize].name.text;
                let (index, p) = (self.show(index), self.show(Value::Processor(p)));
                Err(EvalError::new(format!(
                    "{index} is not an index of `{name}` at processor {p}"
                )))
            }
        }
    }

    #[inline]
    pub(super) fn write(
        &mut self,
        variable: u32,
        index: Option<Value>,
        value: Value,
        at: u32,
    ) -> Result<(), EvalError> {
        let p = self.mover.processor;
        let number = self.slot_number(p, variable, index)?;
        self.mover.row[self.system.layout.slots(p)[number].cell as usize] = value;
        self.mover.written[number] = Some(at);
        Ok(())
    }

    pub(super) fn load(
        &mut self,
        variable: u32,
        owner: u32,
        index: Option<Value>,
        pending: bool,
        cells: &[Value],
    ) -> Result<Value, EvalError> {
        let number = self.slot_number(owner, variable, index)?;
        let slot = &self.system.layout.slots(owner)[number];
        let row = match pending && owner == self.mover.processor {
            true => &self.mover.row[..],
            false => &cells[self.system.layout.row(owner)],
        };
        if let Some(reads) = &mut self.reads {
            reads.push((owner, slot.cell));
        }
        match slot.holding {
            Holding::Member => Ok(row[slot.cell as usize]),
            _ => Self::unpack(&mut self.heap, &mut self.stack, owner, slot, row),
        }
    }

    #[inline]
    pub fn input(&self, input: u32, p: u32, neighbour: Option<Value>) -> Result<Value, EvalError> {
        let Input { values, starts, .. } = &*self.system.inputs[input as usize];
        let port = neighbour.map(|q| match self.heap.port(p, q) {
            Some(port @ 1..) => Ok(port - 1),
            _ => Err(self.no_neighbour(q, Value::Processor(p))),
        });
        Ok(match (port.transpose()?, &values[..]) {
            (_, &[same]) => same,
            (Some(port), _) => values[starts[p as usize] + port],
            (None, _) => values[p as usize],
        })
    }

    /// The value of a slot. A subset or a sequence lasts until the next evaluation.
    pub(super) fn unpack(
        heap: &mut Heap,
        stack: &mut Vec<Value>,
        p: u32,
        slot: &Slot,
        row: &[Value],
    ) -> Result<Value, EvalError> {
        let head = row[slot.cell as usize];
        match (slot.holding, head) {
            (Holding::Subset, Value::Int(_)) => {
                let mark = stack.len();
                stack.extend_from_slice(slot.parts(row));
                heap.set(stack, mark, slot.members.is_local.then_some(p))
            }
            (Holding::Sequence(_), Value::Int(_)) => heap.put(slot.parts(row)).map(Value::Sequence),
            // What a statement has written is visited as it will be once the move has ended.
            (Holding::Subset, _)
                if slot.members.is_local && head.is_set() && head.orderer() != Some(p) =>
            {
                let mark = stack.len();
                heap.list(head, stack)?;
                heap.set(stack, mark, Some(p))
            }
            // A member, or what a statement has written and the end of the move has not yet packed.
            _ => Ok(head),
        }
    }

    /// Puts a value into the cells of a slot, and says whether its domain holds it.
    #[inline]
    pub(super) fn pack(
        &mut self,
        p: u32,
        slot: &Slot,
        value: Value,
        row: &mut [Value],
    ) -> Result<bool, EvalError> {
        let mark = self.stack.len();
        match (slot.holding, value) {
            (Holding::Member, _) => {
                let value = self.heap.normal(value, &mut self.stack)?;
                let found = slot.members.find(&self.heap, p, value);
                return Ok(found
                    .map(|(_, value)| row[slot.cell as usize] = value)
                    .is_some());
            }
            (Holding::Subset, _) if value.is_set() && self.heap.count(value) < slot.width() => {
                self.heap.list(value, &mut self.stack)?;
            }
            (Holding::Sequence(longest), Value::Sequence(parts)) if parts.length <= longest => {
                self.stack.extend_from_slice(self.heap.get(parts));
            }
            _ => return Ok(false),
        }
        let find = |value: &Value| slot.members.find(&self.heap, p, *value);
        let parts = &mut self.stack[mark..];
        let fits = parts.iter().all(|part| find(part).is_some());
        if fits {
            if slot.holding == Holding::Subset {
                parts.sort_unstable_by_key(find);
            }
            slot.fill(row, parts.iter().filter_map(find).map(|(_, part)| part));
        }
        self.stack.truncate(mark);
        Ok(fits)
    }

    /// Gives one slot of a row a value, and says whether its domain holds it.
    pub fn assign(
        &mut self,
        p: u32,
        slot: &Slot,
        value: Value,
        row: &mut [Value],
    ) -> Result<bool, EvalError> {
        self.pack(p, slot, value, row)
    }
}
