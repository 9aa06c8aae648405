//! Evaluates the predicates of claims from tables, as far as those go.
//!
//! A plan either gives the value that the VM would, or is unsure. Then the VM evaluates the whole predicate,
//! so faults and rare values have one definition.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::graph::DenseGraph;
use super::space::Cursor;
use super::steps::DenseExplorer;
use super::views::{Keys, Lanes, Table};
use crate::base::model::Comparison;
use crate::check::Lease;
use crate::check::graph::set::{StateSet, bits};
use crate::check::graph::state_graph::Halt;
use crate::check::graph::state_graph::Step;
use crate::system::{Code, EvalContext, State, System, Value, Vm};
use crate::typing::Binary;

/// A scalar value in four bytes. Small integers stand for themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word(i32);

impl Word {
    const LARGE: i32 = 1 << 29;
    pub const FALSE: Self = Self(Self::LARGE);
    pub const TRUE: Self = Self(Self::LARGE + 1);
    pub const UNSURE: Self = Self(i32::MAX);

    pub fn of(value: Value) -> Self {
        match value {
            Value::Int(number) => Self::number(number),
            Value::Bool(truth) => Self::truth(truth),
            Value::Bottom => Self(Self::LARGE + 2),
            Value::Processor(p) => Self(Self::LARGE + 3 + 2 * p as i32),
            Value::Symbol(symbol) => Self(Self::LARGE + 4 + 2 * symbol as i32),
            _ => Self::UNSURE,
        }
    }

    #[inline]
    pub fn number(number: i64) -> Self {
        if number.unsigned_abs() < Self::LARGE as u64 {
            Self(number as i32)
        } else {
            Self::UNSURE
        }
    }

    #[inline]
    pub fn truth(truth: bool) -> Self {
        Self(Self::LARGE + i32::from(truth))
    }

    #[inline]
    pub fn as_number(self) -> Option<i64> {
        (self.0 < Self::LARGE).then_some(self.0.into())
    }

    #[inline]
    pub fn as_truth(self) -> Option<bool> {
        (self.0 & !1 == Self::LARGE).then_some(self.0 & 1 == 1)
    }

    /// A count, and one more truth. Once unsure it stays so. It has no branch, so that columns are vectorized.
    #[inline(always)]
    pub fn counting(self, truth: Self) -> Self {
        let is_truth = truth.0 & !1 == Self::LARGE;
        if is_truth & (self != Self::UNSURE) {
            Self(self.0.wrapping_add(truth.0 & 1))
        } else {
            Self::UNSURE
        }
    }

    #[inline]
    pub fn sure(self) -> Option<Self> {
        (self != Self::UNSURE).then_some(self)
    }
}

pub enum Plan {
    Constant(Word),
    /// With the place of its support among the predicate's keys.
    Table(Arc<Table<Word>>, usize),
    Within(Arc<StateSet>),
    /// A part that speaks of one configuration, with its arguments.
    Run(Code, Vec<Value>),
    Remembered(Arc<Memory>, Box<Plan>),
    Not(Box<Plan>),
    /// `∨` if the parts are tried until one is true, and `∧` if until one is false.
    Until(bool, Vec<Plan>),
    If(Box<[Plan; 3]>),
    /// The number of the parts that are true.
    Count(Vec<Plan>),
    Sum(Vec<Plan>),
    Abs(Box<Plan>),
    /// A comparison, `+`, `-` or `*`.
    Binary(Binary, Box<[Plan; 2]>),
    Among(Box<Plan>, Vec<i64>),
    After(Box<Plan>),
    /// Whether one of these processors moves, by this label if there is one.
    Moves(u64, Option<u32>),
}

/// The values of a costly term, a byte a configuration, filled in as they are found.
pub struct Memory {
    bytes: Vec<AtomicU8>,
    _lease: Lease,
}

impl Memory {
    /// The byte of the integer 0. Below the integers lie "not known", false and true.
    const ZERO: i64 = 64;

    pub fn new(size: u64, _lease: Lease) -> Self {
        Self {
            bytes: (0..size).map(|_| AtomicU8::new(0)).collect(),
            _lease,
        }
    }

    fn recall(&self, x: u64, find: impl FnOnce() -> Word) -> Word {
        let byte = &self.bytes[x as usize];
        match byte.load(Relaxed) {
            0 => {
                let word = find();
                let small = |number| {
                    u8::try_from(number + Self::ZERO)
                        .ok()
                        .filter(|&byte| byte > 2)
                };
                let truth = word.as_truth().map(|truth| 1 + u8::from(truth));
                byte.store(
                    truth.or(word.as_number().and_then(small)).unwrap_or(0),
                    Relaxed,
                );
                word
            }
            known @ 1..=2 => Word::truth(known == 2),
            known => Word::number(i64::from(known) - Self::ZERO),
        }
    }
}

/// A condition on a configuration or on a step.
pub struct Predicate {
    pub plan: Plan,
    pub keys: Keys,
    /// It holds the code of the whole and of the parts.
    pub machine: Vm,
    pub whole: Code,
    pub arguments: Vec<Value>,
    /// The sets that `reachable` names, by their places in the protocol.
    pub reachable: Vec<Option<Arc<StateSet>>>,
}

/// The bits of [`State::reachable`].
pub fn reachable_bits(sets: &[Option<Arc<StateSet>>], x: u64) -> u64 {
    let bit = |(place, set): (usize, &Option<Arc<StateSet>>)| {
        Some(u64::from(set.as_ref()?.contains(x)) << place)
    };
    sets.iter().enumerate().filter_map(bit).sum()
}

/// What one thread needs to evaluate a predicate.
pub struct Reader<'a> {
    predicate: &'a Predicate,
    machine: Option<Box<Vm>>,
    /// Before and after the step.
    sides: [Side<'a>; 2],
}

struct Side<'a> {
    at: u64,
    keys: Vec<Lanes>,
    cursor: Cursor<'a>,
}

type Taken<'a> = Option<(&'a DenseExplorer<'a>, Step)>;

impl Predicate {
    pub fn reader<'a>(&'a self, graph: &'a DenseGraph<'_>) -> Reader<'a> {
        let side = || Side {
            at: u64::MAX,
            keys: self.keys.blank(),
            cursor: graph.space.cursor(),
        };
        Reader {
            predicate: self,
            machine: None,
            sides: [side(), side()],
        }
    }
}

impl Reader<'_> {
    #[inline]
    pub fn holds_at(&mut self, x: u64) -> Result<bool, Halt> {
        self.go(0, x);
        self.decide(None)
    }

    /// On one of the steps that the explorer has listed.
    pub fn holds_on(&mut self, explorer: &DenseExplorer<'_>, step: Step) -> Result<bool, Halt> {
        self.go(0, explorer.at);
        self.go(1, step.to);
        self.decide(Some((explorer, step)))
    }

    #[inline]
    fn go(&mut self, side: usize, x: u64) {
        let side = &mut self.sides[side];
        if std::mem::replace(&mut side.at, x) != x {
            self.predicate.keys.find(x, &mut side.keys);
        }
    }

    #[inline]
    fn decide(&mut self, taken: Taken<'_>) -> Result<bool, Halt> {
        self.value(&self.predicate.plan, 0, taken)
            .as_truth()
            .map_or_else(|| self.interpret(taken), Ok)
    }

    fn interpret(&mut self, taken: Taken<'_>) -> Result<bool, Halt> {
        let Predicate {
            machine,
            whole,
            arguments,
            reachable,
            ..
        } = self.predicate;
        let machine = self
            .machine
            .get_or_insert_with(|| Box::new(machine.clone()));
        let (x, [before, after]) = (self.sides[0].at, &mut self.sides);
        let mut scene = EvalContext::at(before.state(machine, reachable));
        let mut moves = Vec::new();
        if let Some((explorer, step)) = taken {
            moves.extend(bits(step.movers).map(|p| (p, label(machine, explorer, step, p))));
            (scene.after, scene.moves) = (after.state(machine, reachable), &moves);
        }
        machine
            .holds(*whole, arguments, &scene)
            .map_err(|fault| Halt::at(x, taken.map(|taken| taken.1), fault))
    }

    #[inline(always)]
    fn value(&mut self, plan: &Plan, side: usize, taken: Taken<'_>) -> Word {
        match plan {
            Plan::Table(table, key) => {
                table.entries[self.sides[side].keys.as_flattened()[*key] as usize]
            }
            Plan::Constant(word) => *word,
            _ => self.compound(plan, side, taken).unwrap_or(Word::UNSURE),
        }
    }

    fn compound(&mut self, plan: &Plan, side: usize, taken: Taken<'_>) -> Option<Word> {
        let x = self.sides[side].at;
        let mut value = |plan: &Plan| self.value(plan, side, taken);
        Some(match plan {
            Plan::Table(..) | Plan::Constant(_) => value(plan),
            Plan::Within(set) => Word::truth(set.contains(x)),
            Plan::Remembered(memory, plan) => memory.recall(x, || value(plan)),
            Plan::Not(plan) => Word::truth(!value(plan).as_truth()?),
            Plan::Until(end, parts) => {
                let ending = parts
                    .iter()
                    .map(value)
                    .find(|&word| word != Word::truth(!end));
                ending.map_or(Some(!end), Word::as_truth).map(Word::truth)?
            }
            Plan::If(parts) => {
                let branch = if value(&parts[0]).as_truth()? { 1 } else { 2 };
                value(&parts[branch])
            }
            Plan::Count(parts) => parts
                .iter()
                .map(value)
                .fold(Word::number(0), Word::counting),
            Plan::Sum(parts) => Word::number(
                parts
                    .iter()
                    .try_fold(0, |n, part| Some(n + value(part).as_number()?))?,
            ),
            Plan::Abs(plan) => Word::number(value(plan).as_number()?.abs()),
            Plan::Binary(op, operands) => combine(
                *op,
                value(&operands[0]).sure()?,
                value(&operands[1]).sure()?,
            )?,
            Plan::Among(plan, members) => Word::truth(members.contains(&value(plan).as_number()?)),
            Plan::After(plan) => self.value(plan, 1, taken),
            Plan::Moves(processors, wanted) => {
                let (explorer, step) = taken?;
                let own = |p| label(&self.predicate.machine, explorer, step, p);
                Word::truth(
                    bits(step.movers & processors)
                        .any(|p| wanted.is_none_or(|wanted| own(p) == wanted)),
                )
            }
            Plan::Run(code, arguments) => {
                let machine = self
                    .machine
                    .get_or_insert_with(|| Box::new(self.predicate.machine.clone()));
                let scene =
                    EvalContext::at(self.sides[side].state(machine, &self.predicate.reachable));
                Word::of(machine.evaluate(*code, arguments, &scene).ok()?)
            }
        })
    }
}

impl Side<'_> {
    fn state(&mut self, machine: &System, reachable: &[Option<Arc<StateSet>>]) -> State<'_> {
        State {
            cells: self.cursor.seek(machine, self.at),
            reachable: reachable_bits(reachable, self.at),
        }
    }
}

fn label(machine: &System, explorer: &DenseExplorer<'_>, step: Step, p: u32) -> u32 {
    machine.protocol.actions[explorer.outcome(step, p).offer.action as usize].label
}

#[inline(always)]
pub fn combine(op: Binary, a: Word, b: Word) -> Option<Word> {
    Some(match op {
        Binary::Compare(Comparison::Equal) => Word::truth(a == b),
        Binary::Compare(Comparison::Unequal) => Word::truth(a != b),
        Binary::Compare(comparison) => {
            Word::truth(comparison.accepts(a.as_number()?.cmp(&b.as_number()?)))
        }
        Binary::Add => Word::number(a.as_number()? + b.as_number()?),
        Binary::Subtract => Word::number(a.as_number()? - b.as_number()?),
        Binary::Multiply => Word::number(a.as_number()? * b.as_number()?),
        _ => return None,
    })
}

impl Plan {
    /// Whether it plainly gives a truth value everywhere, so that no search for a fault is needed.
    pub fn is_sure(&self) -> bool {
        let has_value = |plan: &Self| match if let Self::After(plan) = plan {
            plan
        } else {
            plan
        } {
            Self::Table(table, _) => !table.entries.contains(&Word::UNSURE),
            _ => false,
        };
        match self {
            Self::Within(_) | Self::Moves(..) => true,
            Self::Not(plan) => plan.is_sure(),
            Self::Until(_, parts) => parts.iter().all(Self::is_sure),
            Self::Binary(Binary::Compare(Comparison::Equal | Comparison::Unequal), operands) => {
                operands.iter().all(has_value)
            }
            _ => false,
        }
    }
}
