//! The values that one variable of one processor can hold, numbered.

use num_bigint::BigUint;

use super::heap::Heap;
use super::{EvalError, Machine, Value};
use crate::base::rng::Rng;
use crate::vm::Slice;

/// A finite or infinite set, as seen from a processor, so that processors of one degree can share it.
///
/// Its members are numbered: the listed ones below the span, the span, the other listed ones,
/// the processor itself, and its neighbours in local order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Members {
    pub listed: Slice,
    pub below: u32,
    /// The first value of the span: an integer, or processor 0.
    pub first: Value,
    pub span: u64,
    pub own: bool,
    pub neighbours: u32,
    /// Whether a subset of it is visited in the processor's local order.
    pub is_local: bool,
    pub is_unbounded: bool,
}

impl Members {
    #[inline]
    pub fn count(&self) -> u64 {
        self.span.saturating_add(
            u64::from(self.listed.length) + u64::from(self.own) + u64::from(self.neighbours),
        )
    }

    #[inline]
    pub fn place_in_span(&self, value: Value) -> Option<u64> {
        let place = match (self.first, value) {
            (Value::Int(first), Value::Int(number)) if number >= first => number.abs_diff(first),
            (Value::Processor(_), Value::Processor(q)) => q.into(),
            _ => return None,
        };
        // The span of `ℤ` is one short of its size.
        (place < self.span || self.span == u64::MAX).then_some(place)
    }

    /// The number of a value in normal form, and the value as the domain holds it.
    #[inline]
    pub fn find(&self, heap: &Heap, p: u32, value: Value) -> Option<(u64, Value)> {
        if let Some(place) = self.place_in_span(value) {
            return Some((place.saturating_add(self.below.into()), value));
        }
        if let Some(place) = heap.search(self.listed, value) {
            let skipped = if place < self.below as usize {
                0
            } else {
                self.span
            };
            return Some((
                skipped.saturating_add(place as u64),
                heap.get(self.listed)[place],
            ));
        }
        let place = match heap.port(p, value) {
            _ if self.own && value == Value::Processor(p) => 0,
            Some(port @ 1..) if self.neighbours > 0 => port as u64 - 1 + u64::from(self.own),
            _ => return None,
        };
        Some((
            self.span
                .saturating_add(place + u64::from(self.listed.length)),
            value,
        ))
    }

    pub fn get(&self, heap: &Heap, p: u32, number: u64) -> Value {
        let (listed, below) = (heap.get(self.listed), u64::from(self.below));
        if number < below {
            return listed[number as usize];
        }
        match (number - below, self.first) {
            (place, Value::Int(first)) if place < self.span => {
                Value::Int(first.wrapping_add_unsigned(place))
            }
            (place, _) if place < self.span => Value::Processor(place as u32),
            _ => match (number - self.span).checked_sub(listed.len() as u64) {
                None => listed[(number - self.span) as usize],
                Some(0) if self.own => Value::Processor(p),
                Some(place) => heap
                    .member(Value::Neighbours(p), place - u64::from(self.own))
                    .expect("it is a member"),
            },
        }
    }
}

/// One variable of a processor, or one index of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub variable: u32,
    /// Its first cell in the row. A subset or a sequence has its length there, and its members after it.
    pub cell: u32,
    pub holding: Holding,
    pub(super) members: Members,
    /// What a random start draws from.
    pub(super) drawn: Members,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holding {
    Member,
    Subset,
    Sequence(u32),
}

impl Slot {
    pub fn width(&self) -> u64 {
        match self.holding {
            Holding::Member => 1,
            Holding::Subset => self.members.count().saturating_add(1),
            Holding::Sequence(longest) => u64::from(longest) + 1,
        }
    }

    #[inline]
    pub fn cells(&self) -> std::ops::Range<usize> {
        self.cell as usize..self.cell as usize + self.width() as usize
    }

    pub fn is_unbounded(&self) -> bool {
        self.members.is_unbounded
    }

    /// How many values it can hold, if that fits a word.
    #[inline]
    pub fn states(&self) -> Option<u64> {
        let count = Some(self.members.count()).filter(|_| !self.is_unbounded())?;
        match self.holding {
            Holding::Member => Some(count),
            Holding::Subset => 2u64.checked_pow(count.try_into().ok()?),
            Holding::Sequence(longest) => (0..longest).try_fold(1u64, |shorter, _| {
                shorter.checked_mul(count)?.checked_add(1)
            }),
        }
    }

    /// The same, of any size.
    pub fn exact_states(&self) -> Option<BigUint> {
        let count = BigUint::from(Some(self.members.count()).filter(|_| !self.is_unbounded())?);
        Some(match self.holding {
            Holding::Member => count,
            Holding::Subset => BigUint::from(1u8) << self.members.count(),
            Holding::Sequence(longest) if self.members.count() < 2 => count * longest + 1u8,
            Holding::Sequence(longest) => (count.pow(longest + 1) - 1u8) / (count - 1u8),
        })
    }

    /// The members that a subset or a sequence holds in a row.
    pub(super) fn parts<'a>(&self, row: &'a [Value]) -> &'a [Value] {
        let Value::Int(length) = row[self.cell as usize] else {
            unreachable!("its first cell is its length")
        };
        &row[self.cell as usize + 1..][..length as usize]
    }

    /// Unused cells hold `⊥`, so that equal states have equal rows.
    pub(super) fn fill(&self, row: &mut [Value], parts: impl Iterator<Item = Value>) {
        let (length, cells) = row[self.cells()]
            .split_first_mut()
            .expect("a slot has a cell");
        cells.fill(Value::Bottom);
        *length = Value::Int(
            cells
                .iter_mut()
                .zip(parts)
                .map(|(cell, part)| *cell = part)
                .count() as i64,
        );
    }
}

impl Machine {
    /// The number of local states of a processor, if it fits a word.
    pub fn states(&self, p: u32) -> Option<u64> {
        self.slots(p)
            .iter()
            .try_fold(1u64, |states, slot| states.checked_mul(slot.states()?))
    }

    /// The same, of any size. `None` if a variable is unbounded.
    pub fn exact_states(&self, p: u32) -> Option<BigUint> {
        self.slots(p).iter().map(Slot::exact_states).product()
    }

    /// The number of a local state, below [`Self::states`]. The first slot is the lowest digit.
    pub fn number(&self, p: u32, row: &[Value]) -> u64 {
        let digit = |number, slot: &Slot| {
            number * slot.states().expect("states are counted") + self.digit(p, slot, row)
        };
        self.slots(p).iter().rfold(0, digit)
    }

    /// The number of the value of one slot, below [`Slot::states`].
    pub fn digit(&self, p: u32, slot: &Slot, row: &[Value]) -> u64 {
        let number = |&value: &Value| {
            slot.members
                .find(&self.heap, p, value)
                .expect("a row keeps to its domains")
                .0
        };
        match slot.holding {
            Holding::Member => number(&row[slot.cell as usize]),
            Holding::Subset => slot
                .parts(row)
                .iter()
                .map(|member| 1 << number(member))
                .sum(),
            Holding::Sequence(_) => slot.parts(row).iter().rfold(0, |rest, part| {
                rest * slot.members.count() + number(part) + 1
            }),
        }
    }

    /// Writes the local state with this number.
    #[inline(always)]
    pub fn decode(&self, p: u32, mut number: u64, row: &mut [Value]) {
        let Some((last, others)) = self.slots(p).split_last() else {
            return;
        };
        for slot in others {
            let states = slot.states().expect("states are counted");
            self.decode_digit(p, slot, number % states, row);
            number /= states;
        }
        self.decode_digit(p, last, number, row);
    }

    #[inline(always)]
    pub fn decode_digit(&self, p: u32, slot: &Slot, digit: u64, row: &mut [Value]) {
        // An integer goes straight to its cell: by way of a returned value, the store stalls a run.
        match (slot.holding, &slot.members) {
            (
                Holding::Member,
                &Members {
                    first: Value::Int(first),
                    below: 0,
                    span,
                    ..
                },
            ) if digit < span => {
                row[slot.cell as usize] = Value::Int(first.wrapping_add_unsigned(digit));
            }
            _ => self.decode_any(p, slot, digit, row),
        }
    }

    #[inline(never)]
    fn decode_any(&self, p: u32, slot: &Slot, mut digit: u64, row: &mut [Value]) {
        let (count, member) = (slot.members.count(), |number| {
            slot.members.get(&self.heap, p, number)
        });
        match slot.holding {
            Holding::Member => row[slot.cell as usize] = member(digit),
            Holding::Subset => slot.fill(
                row,
                (0..count).filter(|bit| digit >> bit & 1 == 1).map(member),
            ),
            Holding::Sequence(_) => {
                let next = || {
                    let rest = digit.checked_sub(1)?;
                    digit = rest / count;
                    Some(member(rest % count))
                };
                slot.fill(row, std::iter::from_fn(next));
            }
        }
    }

    /// Draws a local state, a slot at a time: a uniform member; each member of a subset by a coin;
    /// a uniform length and then uniform elements.
    pub fn draw(&self, p: u32, row: &mut [Value], rng: &mut Rng) -> Result<(), EvalError> {
        self.slots(p)
            .iter()
            .try_for_each(|slot| self.draw_slot(p, slot, row, rng))
    }

    pub fn draw_slot(
        &self,
        p: u32,
        slot: &Slot,
        row: &mut [Value],
        rng: &mut Rng,
    ) -> Result<(), EvalError> {
        if slot.drawn.is_unbounded {
            let name = &self.protocol.variables[slot.variable as usize].name;
            let help = "add `drawn from 0..n` to its declaration, or give it a value with `--init`";
            return Err(EvalError::new(format!(
                "`{}` is unbounded, and cannot be drawn: {help}",
                name.text
            ))
            .at(name.span));
        }
        let own = |value| {
            slot.members
                .find(&self.heap, p, value)
                .expect("draws were checked against the domain")
                .1
        };
        let (count, member) = (slot.drawn.count(), |number| {
            own(slot.drawn.get(&self.heap, p, number))
        });
        match slot.holding {
            Holding::Member => row[slot.cell as usize] = member(rng.below(count)),
            Holding::Subset => {
                let all =
                    (0..slot.members.count()).map(|number| slot.members.get(&self.heap, p, number));
                slot.fill(
                    row,
                    all.filter(|&value| {
                        slot.drawn.find(&self.heap, p, value).is_some() && rng.coin()
                    }),
                );
            }
            Holding::Sequence(longest) => {
                let length = if count == 0 {
                    0
                } else {
                    rng.below(u64::from(longest) + 1)
                };
                slot.fill(row, (0..length).map(|_| member(rng.below(count))));
            }
        }
        Ok(())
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
}
