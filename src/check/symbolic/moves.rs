//! Each processor's moves as a relation, and back again as moves of a trace.

use std::cell::LazyCell;
use std::sync::Arc;

use super::Result;
use super::set::Set;
use super::space::Space;
use super::tree::Tree;
use crate::check::{Coverage, Witness};
use crate::system::{EnabledAction, EvalError, System, Value, Vm};
use crate::trace::{Move, Trace};

/// What the processors can do.
pub struct Moves {
    /// By processor: its view, that it moves, the label, and its state afterwards.
    pub relations: Vec<Set>,
    pub enabled: Vec<Set>,
    pub terminal: Set,
    /// The configurations in which a guard, or an enabled statement, faults.
    faulty: Set,
    pub coverage: Coverage,
}

/// Shows `visit` every move of a processor.
fn each_move(
    machine: &mut Vm,
    p: u32,
    cells: &[Value],
    mut visit: impl FnMut(&System, EnabledAction, &[Value]),
) -> Result<(), EvalError> {
    for offer in machine.offers(p, cells)?.to_vec() {
        machine.outcomes(p, offer, cells, |machine, row, _| {
            visit(machine, offer, row)
        })?;
    }
    Ok(())
}

fn label(machine: &System, offer: EnabledAction) -> u32 {
    machine.protocol.actions[offer.action as usize].label
}

/// Nothing for a fault. A fault that is only a limit decides nothing.
pub fn unless_faulty<T>(result: Result<T, EvalError>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(fault) => fault.stop().map_or(Ok(None), Err),
    }
}

impl Moves {
    pub fn new(space: &Space, machine: &mut Vm) -> Result<Self> {
        let (mut relations, mut enabled, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        let mut coverage = Coverage {
            enabled: vec![false; machine.protocol.actions.len()],
            ..Coverage::default()
        };
        for p in machine.network.processors() {
            let fields = space.encoding.fields_of(p);
            // What a move does not write it copies, without a read.
            let own: Vec<usize> = space.encoding.blocks[p as usize].fields.clone().collect();
            // A leaf lists, for each move, its label and then the new value of each field.
            let tree = Tree::grow(space, machine, &own, |machine, cells| {
                let (mut leaf, mut actions) = (Vec::new(), Vec::new());
                let ran = each_move(machine, p, cells, |machine, offer, row| {
                    actions.push(offer.action);
                    leaf.push(label(machine, offer).into());
                    leaf.extend(
                        fields
                            .iter()
                            .map(|field| machine.digit(p, &field.slot, row)),
                    );
                });
                actions.dedup();
                actions
                    .iter()
                    .for_each(|&action| coverage.enabled[action as usize] = true);
                let here = LazyCell::new(|| (p, Arc::from(cells)));
                coverage
                    .overlaps
                    .note(&actions, |known| known.unwrap_or_else(|| &here).clone());
                unless_faulty(ran.map(|()| leaf))
            })?;
            relations.push(tree.set(space, |leaf: &Option<Vec<u64>>| {
                let mut moves = leaf.iter().flat_map(|leaf| leaf.chunks(1 + fields.len()));
                moves.try_fold(space.none.clone(), |others, made| {
                    let mut step = space.fired(p, made[0] as u32)?;
                    for (field, &digit) in fields.iter().zip(&made[1..]) {
                        step = space.spelling(field.bits.after(), digit, &step)?;
                    }
                    others.or(&step)
                })
            })?);
            enabled.push(tree.such_that(space, |leaf| {
                leaf.as_ref().is_some_and(|moves| !moves.is_empty())
            })?);
            faults.push(tree.such_that(space, Option::is_none)?);
        }
        let somewhere = |sets: &[Set]| {
            space
                .encoding
                .order
                .iter()
                .rev()
                .try_fold(space.none.clone(), |all, &p| all.or(&sets[p as usize]))
        };
        let terminal = space.configurations.minus(&somewhere(&enabled)?)?;
        let faulty = space.configurations.and(&somewhere(&faults)?)?;
        Ok(Self {
            relations,
            enabled,
            terminal,
            faulty,
            coverage,
        })
    }

    /// A configuration in which an action faults, if there is one.
    pub fn fault(&self, space: &Space, machine: &mut Vm) -> Option<Witness> {
        let cells = space.encoding.cells(machine, &self.faulty.least()?);
        let fault = machine
            .network
            .processors()
            .find_map(|p| each_move(machine, p, &cells, |_, _, _| {}).err());
        Some(Witness {
            trace: Trace::new(cells, Vec::new(), None),
            reachable: vec![0],
            fault,
            ..Witness::default()
        })
    }
}

/// The moves of a step that is given as an assignment.
pub fn moves_of(space: &Space, machine: &mut Vm, step: &[bool]) -> Vec<Move> {
    let cells = space.encoding.cells(machine, step);
    let mut moves = Vec::new();
    for (processor, block) in (0..)
        .zip(&space.encoding.blocks)
        .filter(|(_, block)| step[block.moved as usize])
    {
        let (fields, mut found) = (space.encoding.fields_of(processor), None);
        let ran = each_move(machine, processor, &cells, |machine, offer, row| {
            let mut digits = fields
                .iter()
                .map(|field| (field.bits, machine.digit(processor, &field.slot, row)));
            if u64::from(label(machine, offer)) == block.label.read(step)
                && digits.all(|(bits, digit)| bits.after().read(step) == digit)
            {
                found.get_or_insert_with(|| Move {
                    processor,
                    offer,
                    row: row.to_vec(),
                });
            }
        });
        moves.push(
            ran.ok()
                .and(found)
                .expect("the relation holds only moves that the machine made"),
        );
    }
    moves
}
