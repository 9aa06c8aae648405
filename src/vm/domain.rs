//! The values that one variable of one processor can hold, numbered.

use num_bigint::BigUint;

use super::heap::Heap;
use super::value::{Slice, Value};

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
    pub members: Members,
    /// What a random start draws from.
    pub drawn: Members,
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
    pub fn parts<'a>(&self, row: &'a [Value]) -> &'a [Value] {
        let Value::Int(length) = row[self.cell as usize] else {
            unreachable!("its first cell is its length")
        };
        &row[self.cell as usize + 1..][..length as usize]
    }

    /// Unused cells hold `⊥`, so that equal states have equal rows.
    pub fn fill(&self, row: &mut [Value], parts: impl Iterator<Item = Value>) {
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
