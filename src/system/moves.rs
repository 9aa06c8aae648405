//! The one definition of a move: which actions are enabled, and what running one does.

use prefetch_index::prefetch_index;
use rustc_hash::FxHashMap;

use super::domain::{Holding, Slot};
use super::{Code, EvalContext, EvalError, Machine, Value};
use crate::base::limits;
use crate::base::rng::Rng;
use crate::base::text::grouped;
use crate::typing::Open;
use crate::vm::MOVER;

/// An enabled action. For `label(q ∈ S)`, `member` is the place of `q` in `S`; otherwise it is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EnabledAction {
    pub action: u32,
    pub member: u32,
}

/// Decides `choose` and `random`.
pub trait Chooser {
    /// A place below `count` in the set, which `random` asks for if `by_chance`.
    fn pick(&mut self, count: u64, by_chance: bool) -> u64;
}

impl Chooser for Rng {
    fn pick(&mut self, count: u64, _: bool) -> u64 {
        self.below(count)
    }
}

/// For code that the type checker has found to hold no choice.
pub(super) struct NoChoice;

impl Chooser for NoChoice {
    fn pick(&mut self, _: u64, _: bool) -> u64 {
        0
    }
}

/// One `choose` or `random` of a move, and how it went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pick {
    pub place: u64,
    pub count: u64,
    pub by_chance: bool,
}

/// Goes through all sequences of picks, the last pick fastest.
#[derive(Default)]
struct Odometer {
    picks: Vec<Pick>,
    used: usize,
}

impl Chooser for Odometer {
    fn pick(&mut self, count: u64, by_chance: bool) -> u64 {
        if self.used == self.picks.len() {
            self.picks.push(Pick {
                place: 0,
                count,
                by_chance,
            });
        }
        self.used += 1;
        self.picks[self.used - 1].place
    }
}

impl Odometer {
    fn advance(&mut self) -> bool {
        self.used = 0;
        while self
            .picks
            .pop_if(|last| last.place + 1 == last.count)
            .is_some()
        {}
        self.picks.last_mut().map(|last| last.place += 1).is_some()
    }
}

/// The compiled actions, and which of them each processor has.
#[derive(Debug, Default)]
pub(super) struct Actions {
    guards: Vec<Code>,
    statements: Vec<Code>,
    /// The set of each action that has a binder.
    sets: Vec<Option<Code>>,
    configurations: Vec<Code>,
    lists: Vec<Vec<u32>>,
    list_of: Vec<u32>,
}

/// The processor whose action is being evaluated.
#[derive(Clone, Debug, Default)]
pub(super) struct Mover {
    pub processor: u32,
    pub offers: Vec<EnabledAction>,
    pub member: u32,
    /// Its row, with the writes so far.
    row: Vec<Value>,
    /// For each of its slots, the instruction that last wrote it.
    written: Vec<Option<u32>>,
}

impl Machine {
    pub(super) fn assign_actions(&mut self) -> Result<Actions, EvalError> {
        let protocol = self.protocol.clone();
        let mut actions = Actions::default();
        let mut conditions = Vec::new();
        for (number, action) in (0..).zip(&protocol.actions) {
            actions.guards.push(self.program.guard(number, action));
            actions.statements.push(self.program.statement(
                &action.statement,
                action.processor,
                action.binder.as_ref(),
            ));
            actions.sets.push(
                action
                    .binder
                    .as_ref()
                    .map(|(_, set)| self.compile(set, &[action.processor])),
            );
            conditions.push(
                action
                    .only
                    .as_ref()
                    .map(|only| self.compile(only, &[action.processor])),
            );
        }
        for named in &protocol.configurations {
            actions.configurations.push(self.program.statement(
                &named.statement,
                named.processor,
                None,
            ));
        }
        let (mut numbers, mut list) = (FxHashMap::<Vec<u32>, u32>::default(), Vec::new());
        for p in self.network.processors() {
            list.clear();
            for (action, condition) in (0..).zip(&conditions) {
                let applies = condition.map_or(Ok(true), |code| {
                    self.holds(code, &[Value::Processor(p)], &EvalContext::default())
                });
                list.extend(applies?.then_some(action));
            }
            actions
                .list_of
                .push(numbers.get(&list).copied().unwrap_or_else(|| {
                    numbers.insert(list.clone(), actions.lists.len() as u32);
                    actions.lists.push(list.clone());
                    actions.lists.len() as u32 - 1
                }));
        }
        Ok(actions)
    }

    /// The actions that `Actions for` gives a processor.
    #[inline]
    pub fn actions_of(&self, p: u32) -> &[u32] {
        &self.actions.lists[self.actions.list_of[p as usize] as usize]
    }

    /// A number that is equal for processors that have the same actions.
    pub fn role(&self, p: u32) -> u32 {
        self.actions.list_of[p as usize]
    }

    /// Asks the memory for what a move of `p` will read.
    #[inline(always)]
    pub fn prefetch(&self, p: u32, cells: &[Value]) {
        let row = self.row(p);
        prefetch_index(cells, row.start.wrapping_sub(1));
        prefetch_index(cells, row.end);
        prefetch_index(&self.actions.list_of, p as usize);
        self.layout.prefetch(p);
        self.network.prefetch(p);
    }

    /// Makes `p` the processor from which read distance is measured.
    #[inline]
    pub fn stand_at(&mut self, p: u32) {
        self.mover.processor = p;
        self.put(MOVER, Value::Processor(p));
    }

    /// The enabled actions of a processor, in the order of the text, without those that another outranks.
    #[inline]
    pub fn offers(&mut self, p: u32, cells: &[Value]) -> Result<&[EnabledAction], EvalError> {
        self.begin();
        self.evaluate_guards(p, cells)?;
        Ok(&self.mover.offers)
    }

    #[inline]
    fn evaluate_guards(&mut self, p: u32, cells: &[Value]) -> Result<(), EvalError> {
        self.stand_at(p);
        self.mover.offers.clear();
        let scene = EvalContext::of(cells);
        for place in 0..self.actions_of(p).len() {
            let action = self.actions_of(p)[place];
            if self
                .mover
                .offers
                .first()
                .is_some_and(|first| self.protocol.outranks(first.action, action))
            {
                break;
            }
            self.run(self.actions.guards[action as usize], &scene, &mut NoChoice)
                .map_err(|fault| fault.in_action(p, action))?;
        }
        Ok(())
    }

    pub(super) fn is_offered(
        &mut self,
        p: u32,
        label: Option<u32>,
        cells: &[Value],
    ) -> Result<bool, EvalError> {
        self.evaluate_guards(p, cells)?;
        let is_meant = |offer: &EnabledAction| {
            label.is_none_or(|label| self.protocol.actions[offer.action as usize].label == label)
        };
        Ok(self.mover.offers.iter().any(is_meant))
    }

    /// The `q` of an offer of `label(q ∈ S)`.
    pub fn argument(
        &mut self,
        p: u32,
        offer: EnabledAction,
        cells: &[Value],
    ) -> Result<Option<Value>, EvalError> {
        let Some(code) = self.actions.sets[offer.action as usize] else {
            return Ok(None);
        };
        self.stand_at(p);
        let set = self.evaluate(code, &[Value::Processor(p)], &EvalContext::of(cells))?;
        Ok(self.heap.member(self.set(set)?, offer.member.into()))
    }

    /// Runs an enabled action, and gives the processor's new row.
    #[inline]
    pub fn make(
        &mut self,
        p: u32,
        offer: EnabledAction,
        cells: &[Value],
        chooser: &mut dyn Chooser,
    ) -> Result<&[Value], EvalError> {
        self.begin();
        self.mover.member = offer.member;
        let made = self.execute(
            self.actions.statements[offer.action as usize],
            p,
            cells,
            chooser,
        );
        made.map_err(|fault| fault.in_action(p, offer.action))?;
        Ok(&self.mover.row)
    }

    /// The row that [`Self::make`] gave last.
    #[inline]
    pub fn made(&self) -> &[Value] {
        &self.mover.row
    }

    /// Runs an enabled action in every way that its `choose` and `random` can go.
    /// `outcome` gets the machine, the new row and the picks that gave it. Rows may repeat.
    pub fn outcomes(
        &mut self,
        p: u32,
        offer: EnabledAction,
        cells: &[Value],
        mut outcome: impl FnMut(&Self, &[Value], &[Pick]),
    ) -> Result<(), EvalError> {
        let mut odometer = Odometer::default();
        for _ in 0..limits::OUTCOMES {
            self.make(p, offer, cells, &mut odometer)?;
            outcome(self, &self.mover.row, &odometer.picks);
            if !odometer.advance() {
                return Ok(());
            }
        }
        let fault = EvalError::limit(format!(
            "this has more than the limit of {} outcomes",
            grouped(limits::OUTCOMES)
        ));
        Err(fault
            .at(self.protocol.actions[offer.action as usize].statement.span)
            .in_action(p, offer.action))
    }

    /// Compiles a statement from the command line, for [`Self::apply`].
    pub fn compile_statement(&mut self, statement: &Open) -> Code {
        self.program
            .statement(&statement.term, statement.processor, None)
    }

    /// Runs a statement at one processor. Gives its new row, and for each slot whether it was written.
    pub fn apply(
        &mut self,
        statement: Code,
        p: u32,
        cells: &[Value],
        chooser: &mut dyn Chooser,
    ) -> Result<(&[Value], impl Iterator<Item = bool> + use<'_>), EvalError> {
        self.begin();
        self.execute(statement, p, cells, chooser)?;
        Ok((
            &self.mover.row,
            self.mover.written.iter().map(Option::is_some),
        ))
    }

    /// Likewise for a named configuration, which leaves only newer variables unwritten.
    pub fn configure(
        &mut self,
        named: u32,
        p: u32,
        cells: &[Value],
    ) -> Result<(&[Value], impl Iterator<Item = bool> + use<'_>), EvalError> {
        self.begin();
        self.execute_named(named, p, cells)?;
        Ok((
            &self.mover.row,
            self.mover.written.iter().map(Option::is_some),
        ))
    }

    fn execute_named(&mut self, named: u32, p: u32, cells: &[Value]) -> Result<(), EvalError> {
        self.execute(
            self.actions.configurations[named as usize],
            p,
            cells,
            &mut NoChoice,
        )?;
        let named = &self.protocol.configurations[named as usize];
        let mut slots = self.slots(p).iter().zip(&self.mover.written);
        match slots.find(|(slot, written)| written.is_none() && !named.free[slot.variable as usize])
        {
            Some((slot, _)) => {
                let (name, p) = (self.show_slot_name(p, slot), self.show(Value::Processor(p)));
                Err(
                    EvalError::new(format!("this gives `{name}` no value at processor {p}"))
                        .at(named.statement.span),
                )
            }
            None => Ok(()),
        }
    }

    pub(super) fn is_at(&mut self, named: u32, p: u32, cells: &[Value]) -> Result<bool, EvalError> {
        (0..self.row(p).len() as u32).for_each(|cell| self.note_read(p, cell));
        self.execute_named(named, p, cells)?;
        Ok(self.mover.row == cells[self.row(p)])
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

    #[inline]
    fn execute(
        &mut self,
        code: Code,
        p: u32,
        cells: &[Value],
        chooser: &mut dyn Chooser,
    ) -> Result<(), EvalError> {
        self.stand_at(p);
        self.mover.row.clear();
        self.mover.row.extend_from_slice(&cells[self.layout.row(p)]);
        self.mover.written.clear();
        self.mover.written.resize(self.layout.slots(p).len(), None);
        self.run(code, &EvalContext::of(cells), chooser)?;

        let mut row = std::mem::take(&mut self.mover.row);
        for number in 0..self.mover.written.len() {
            let Some(instruction) = self.mover.written[number] else {
                continue;
            };
            let slot = self.slots(p)[number];
            let (value, span) = (
                row[slot.cell as usize],
                self.program.spans[instruction as usize],
            );
            if !self
                .pack(p, &slot, value, &mut row)
                .map_err(|fault| fault.at(span))?
            {
                let (value, name, p) = (
                    self.show(value),
                    self.show_slot_name(p, &slot),
                    self.show(Value::Processor(p)),
                );
                return Err(EvalError::new(format!(
                    "{value} is outside the domain of `{name}` at processor {p}"
                ))
                .at(span));
            }
        }
        self.mover.row = row;
        Ok(())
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
        self.mover.row[self.layout.slots(p)[number].cell as usize] = value;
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
        let slot = &self.layout.slots(owner)[number];
        let row = match pending && owner == self.mover.processor {
            true => &self.mover.row[..],
            false => &cells[self.layout.row(owner)],
        };
        if let Some(reads) = &mut self.reads {
            reads.push((owner, slot.cell));
        }
        match slot.holding {
            Holding::Member => Ok(row[slot.cell as usize]),
            _ => Self::unpack(&mut self.heap, &mut self.stack, owner, slot, row),
        }
    }
}
