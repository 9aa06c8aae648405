//! The one definition of a move: which actions are enabled, and what running one does.

use super::choice::{Chooser, EnabledAction, NoChoice, Odometer, Pick};
use super::context::EvalContext;
use super::error::EvalError;
use super::machine::Vm;
use super::system::System;
use super::value::Value;
use super::{Code, MOVER};
use crate::base::limits;
use crate::base::text::grouped;
use crate::typing::Open;

impl Vm {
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
                .is_some_and(|first| self.system.protocol.outranks(first.action, action))
            {
                break;
            }
            self.run(
                self.system.actions.guards[action as usize],
                &scene,
                &mut NoChoice,
            )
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
            label.is_none_or(|label| {
                self.system.protocol.actions[offer.action as usize].label == label
            })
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
        let Some(code) = self.system.actions.sets[offer.action as usize] else {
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
            self.system.actions.statements[offer.action as usize],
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
        mut outcome: impl FnMut(&System, &[Value], &[Pick]),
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
            .at(self.system.protocol.actions[offer.action as usize]
                .statement
                .span)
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
            self.system.actions.configurations[named as usize],
            p,
            cells,
            &mut NoChoice,
        )?;
        let named = &self.system.protocol.configurations[named as usize];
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
        self.mover
            .row
            .extend_from_slice(&cells[self.system.layout.row(p)]);
        self.mover.written.clear();
        self.mover
            .written
            .resize(self.system.layout.slots(p).len(), None);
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
}
