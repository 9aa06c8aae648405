//! Configurations and steps as assignments to Boolean variables.
//!
//! Each processor has a block of levels: whether it moves, the label of its move, and the bits of its
//! slots, each followed by its value after the step.

use std::ops::Range;
use std::rc::Rc;

use num_bigint::BigUint;

use super::Result;
use super::image::{Fate, Stage};
use super::order::order;
use super::set::{Level, Set, Store};
use crate::base::limits;
use crate::base::text::grouped;
use crate::check::Stop;
use crate::system::{Slot, System, Value};

/// A number in binary, highest bit first.
#[derive(Clone, Copy)]
pub struct Bits {
    first: Level,
    width: u32,
    stride: u32,
}

impl Bits {
    fn holding(values: u64, first: Level, stride: u32) -> Self {
        Self {
            first,
            width: values.next_power_of_two().ilog2(),
            stride,
        }
    }

    fn end(self) -> Level {
        self.first + self.width * self.stride
    }

    pub fn levels(self) -> impl DoubleEndedIterator<Item = Level> + Clone {
        (0..self.width).map(move |bit| self.first + bit * self.stride)
    }

    /// The same bits after the step.
    pub fn after(self) -> Self {
        Self {
            first: self.first + 1,
            ..self
        }
    }

    pub fn read(self, assignment: &[bool]) -> u64 {
        self.levels().fold(0, |number, level| {
            number << 1 | u64::from(assignment[level as usize])
        })
    }
}

/// One slot of one processor.
pub struct Field {
    pub owner: u32,
    pub slot: Slot,
    pub values: u64,
    pub bits: Bits,
}

impl Field {
    pub fn write(&self, machine: &System, digit: u64, cells: &mut [Value]) {
        machine.decode_digit(
            self.owner,
            &self.slot,
            digit,
            &mut cells[machine.row(self.owner)],
        );
    }
}

#[derive(Clone)]
pub struct Block {
    pub moved: Level,
    pub label: Bits,
    pub fields: Range<usize>,
}

/// Where everything lies among the levels.
pub struct Encoding {
    /// The processors from the top down.
    pub order: Vec<u32>,
    /// By processor.
    pub blocks: Vec<Block>,
    pub fields: Vec<Field>,
    /// By cell of a configuration.
    pub field_of: Vec<usize>,
    pub levels: Level,
}

impl Encoding {
    pub fn new(machine: &System) -> Result<Self> {
        let beyond = |what: &str, limit: u64| Stop::Beyond(format!("{what} {}", grouped(limit)));
        let too_large = || {
            beyond(
                "the bits of a configuration exceed the limit of",
                limits::DIAGRAM_BITS,
            )
        };
        if u64::from(machine.size()) > limits::DIAGRAM_BITS {
            return Err(too_large());
        }
        let order = order(&machine.network);
        let (mut blocks, mut fields, mut field_of) =
            (Vec::new(), Vec::new(), vec![0; machine.cells()]);
        let (mut end, mut width) = (0, 0);
        for &owner in &order {
            let (moved, first) = (end, fields.len());
            let label = Bits::holding(machine.protocol.labels.len() as u64, moved + 1, 1);
            end = label.end();
            for &slot in machine.slots(owner) {
                let values = slot
                    .states()
                    .filter(|&values| values <= limits::DIAGRAM_VALUES)
                    .ok_or_else(|| {
                        beyond(
                            "the values of a variable exceed the limit of",
                            limits::DIAGRAM_VALUES,
                        )
                    })?;
                let bits = Bits::holding(values, end, 2);
                (end, width) = (bits.end(), width + u64::from(bits.width));
                if width > limits::DIAGRAM_BITS {
                    return Err(too_large());
                }
                field_of[machine.row(owner)][slot.cells()].fill(fields.len());
                fields.push(Field {
                    owner,
                    slot,
                    values,
                    bits,
                });
            }
            blocks.push((
                owner,
                Block {
                    moved,
                    label,
                    fields: first..fields.len(),
                },
            ));
        }
        blocks.sort_by_key(|block| block.0);
        let blocks = blocks.into_iter().map(|block| block.1).collect();
        Ok(Self {
            order,
            blocks,
            fields,
            field_of,
            levels: end,
        })
    }

    pub fn fields_of(&self, p: u32) -> &[Field] {
        &self.fields[self.blocks[p as usize].fields.clone()]
    }

    /// The levels of a processor's local state before the step.
    pub fn state_of(&self, p: u32) -> impl DoubleEndedIterator<Item = Level> {
        self.fields_of(p)
            .iter()
            .flat_map(|field| field.bits.levels())
    }

    /// The levels of a configuration before the step.
    pub fn state(&self) -> impl DoubleEndedIterator<Item = Level> {
        self.fields.iter().flat_map(|field| field.bits.levels())
    }

    /// The levels that say whether and how a processor moves.
    pub fn move_of(&self, p: u32) -> Range<Level> {
        let block = &self.blocks[p as usize];
        block.moved..block.label.end()
    }

    /// The configuration that an assignment has before the step.
    pub fn cells(&self, machine: &System, assignment: &[bool]) -> Vec<Value> {
        let mut cells = vec![Value::Bottom; machine.cells()];
        self.fields
            .iter()
            .for_each(|field| field.write(machine, field.bits.read(assignment), &mut cells));
        cells
    }
}

/// The sets of one protocol on one network.
pub struct Space {
    pub encoding: Encoding,
    pub store: Rc<Store>,
    pub none: Set,
    /// All assignments, with those whose bits spell no value of a domain.
    pub any: Set,
    pub configurations: Set,
    delay: Stage,
}

impl Space {
    pub fn new(encoding: Encoding, store: Rc<Store>) -> Result<Self> {
        let (none, any) = (store.constant(false), store.constant(true));
        let delay = Stage::new(
            any.clone(),
            encoding
                .state()
                .map(|level| (level, Fate::Becomes(level + 1))),
        )?;
        let mut configurations = any.clone();
        for field in encoding.fields.iter().rev() {
            let below = configurations.clone();
            for (place, level) in field.bits.levels().rev().enumerate() {
                let bit = store.variable(level)?;
                configurations = match (field.values - 1) >> place & 1 {
                    1 => bit.select(&configurations, &below)?,
                    _ => configurations.minus(&bit)?,
                };
            }
        }
        Ok(Self {
            encoding,
            store,
            none,
            any,
            configurations,
            delay,
        })
    }

    /// The steps that end in a set of configurations.
    pub fn after(&self, set: &Set) -> Result<Set> {
        self.delay.apply(set)
    }

    pub fn count(&self, configurations: &Set) -> Result<BigUint> {
        configurations.count(self.encoding.state().count() as u32)
    }

    /// The part of `rest` in which these variables, given from the bottom up, have these values.
    fn cube(&self, mut literals: impl Iterator<Item = (Level, bool)>, rest: &Set) -> Result<Set> {
        literals.try_fold(rest.clone(), |rest, (level, truth)| {
            let bit = self.store.variable(level)?;
            if truth {
                rest.and(&bit)
            } else {
                rest.minus(&bit)
            }
        })
    }

    /// The part of `rest` in which some bits spell a number.
    pub fn spelling(&self, bits: Bits, number: u64, rest: &Set) -> Result<Set> {
        self.cube(
            bits.levels()
                .rev()
                .enumerate()
                .map(|(place, level)| (level, number >> place & 1 == 1)),
            rest,
        )
    }

    /// `sets[i]` where some bits spell `i`. A number past the end counts as the last.
    pub fn by_value(&self, bits: Bits, mut sets: Vec<Set>) -> Result<Set> {
        let last = sets.last().expect("a domain has a value").clone();
        for level in bits.levels().rev() {
            let bit = self.store.variable(level)?;
            let pairs = sets
                .chunks(2)
                .map(|pair| bit.select(pair.get(1).unwrap_or(&last), &pair[0]));
            sets = pairs.collect::<Result<_>>()?;
        }
        Ok(sets.swap_remove(0))
    }

    /// The steps in which a processor moves.
    pub fn moved(&self, p: u32) -> Result<Set> {
        self.store.variable(self.encoding.blocks[p as usize].moved)
    }

    pub fn fired(&self, p: u32, label: u32) -> Result<Set> {
        self.spelling(
            self.encoding.blocks[p as usize].label,
            label.into(),
            &self.moved(p)?,
        )
    }

    /// The steps in which a processor does not move, and so keeps its state.
    pub fn idle(&self, p: u32) -> Result<Set> {
        let same = self
            .encoding
            .state_of(p)
            .rev()
            .try_fold(self.any.clone(), |rest, level| {
                let after = self.store.variable(level + 1)?;
                self.store
                    .variable(level)?
                    .select(&rest.and(&after)?, &rest.minus(&after)?)
            })?;
        same.minus(&self.moved(p)?)
    }

    /// The least configuration of a set, if it has one, as a set.
    pub fn one_of(&self, configurations: &Set) -> Result<Set> {
        let Some(least) = configurations.least() else {
            return Ok(self.none.clone());
        };
        self.cube(
            self.encoding
                .state()
                .rev()
                .map(|level| (level, least[level as usize])),
            &self.any,
        )
    }
}
