//! Each processor's moves as a relation, and back again as moves of a trace.

use std::cell::LazyCell;
use std::sync::Arc;

use super::Result;
use super::set::Set;
use super::space::Space;
use super::tree::Tree;
use crate::check::{Coverage, Witness};
use crate::system::{EnabledAction, EvalError, System, Value, Vm};
use crate::trace::Move;

/// What the processors can do.
pub struct Moves {
    /// By processor: its view, that it moves, the label, and its state afterwards.
    pub relations: Vec<Set>,
    /// By processor: the configurations in which it is enabled.
    pub enabled: Vec<Set>,
    pub terminal: Set,
    /// The configurations in which a guard, or an enabled statement, has an error.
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

/// `None` for an error of the protocol. One that only reports a limit or a halt decides nothing, and is passed on.
pub fn unless_faulty<T>(result: Result<T, EvalError>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(fault) => fault.stop().map_or(Ok(None), Err),
    }
}

/// The moves of one processor in one view: for each, its label and then the new value of each field.
/// `None` if an action has an error there.
type MoveList = Option<Vec<u64>>;

/// Runs the actions of a processor in each of its views, and adds what they exercise to `coverage`.
fn move_tree(
    space: &Space,
    machine: &mut Vm,
    p: u32,
    coverage: &mut Coverage,
) -> Result<Tree<MoveList>> {
    let fields = space.encoding.fields_of(p);
    // What a move does not write it copies, without a read.
    let own: Vec<usize> = space.encoding.blocks[p as usize].fields.clone().collect();
    Tree::grow(space, machine, &own, |machine, cells| {
        let mut list = Vec::new();
        let mut actions = Vec::new();
        let ran = each_move(machine, p, cells, |machine, offer, row| {
            actions.push(offer.action);
            list.push(label(machine, offer).into());
            list.extend(
                fields
                    .iter()
                    .map(|field| machine.digit(p, &field.slot, row)),
            );
        });
        actions.dedup();
        for &action in &actions {
            coverage.enabled[action as usize] = true;
        }
        let here = LazyCell::new(|| (p, Arc::from(cells)));
        let first_example = |known: Option<&_>| Clone::clone(known.unwrap_or_else(|| &*here));
        coverage.overlaps.note(&actions, first_example);
        unless_faulty(ran.map(|()| list))
    })
}

/// The steps in which a processor makes one of the moves of a list.
fn steps_of(space: &Space, p: u32, list: &MoveList) -> Result<Set> {
    let fields = space.encoding.fields_of(p);
    let mut steps = space.none.clone();
    for made in list.iter().flat_map(|list| list.chunks(1 + fields.len())) {
        let mut step = space.fired(p, made[0] as u32)?;
        for (field, &digit) in fields.iter().zip(&made[1..]) {
            step = space.spelling(field.bits.after(), digit, &step)?;
        }
        steps = steps.or(&step)?;
    }
    Ok(steps)
}

/// The union of one set for each processor. It is built from the bottom up, which keeps the parts small.
fn at_some_processor(space: &Space, sets: &[Set]) -> Result<Set> {
    let mut union = space.none.clone();
    for &p in space.encoding.order.iter().rev() {
        union = union.or(&sets[p as usize])?;
    }
    Ok(union)
}

impl Moves {
    pub fn new(space: &Space, machine: &mut Vm) -> Result<Self> {
        let mut relations = Vec::new();
        let mut enabled = Vec::new();
        let mut errors = Vec::new();
        let mut coverage = Coverage {
            enabled: vec![false; machine.protocol.actions.len()],
            ..Coverage::default()
        };
        for p in machine.network.processors() {
            let tree = move_tree(space, machine, p, &mut coverage)?;
            let has_move = |list: &MoveList| list.as_ref().is_some_and(|list| !list.is_empty());
            relations.push(tree.set(space, |list| steps_of(space, p, list))?);
            enabled.push(tree.such_that(space, has_move)?);
            errors.push(tree.such_that(space, Option::is_none)?);
        }
        let all = &space.configurations;
        Ok(Self {
            terminal: all.minus(&at_some_processor(space, &enabled)?)?,
            faulty: all.and(&at_some_processor(space, &errors)?)?,
            relations,
            enabled,
            coverage,
        })
    }

    /// A configuration in which an action has an error, if there is one.
    pub fn error_witness(&self, space: &Space, machine: &mut Vm) -> Option<Witness> {
        let cells = space.encoding.cells(machine, &self.faulty.least()?);
        let mut processors = machine.network.processors();
        let error = processors.find_map(|p| each_move(machine, p, &cells, |_, _, _| {}).err());
        let error = error.expect("diagrams hold only the errors of the VM");
        Some(Witness::of_error_in_action(cells, error))
    }
}

/// The moves of a step that is given as an assignment.
pub fn moves_of(space: &Space, machine: &mut Vm, step: &[bool]) -> Vec<Move> {
    let cells = space.encoding.cells(machine, step);
    let mut moves = Vec::new();
    for (p, block) in (0..).zip(&space.encoding.blocks) {
        if step[block.moved as usize] {
            let made = matching_move(space, machine, p, &cells, step);
            moves.push(made.expect("the relation holds only moves that the VM made"));
        }
    }
    moves
}

/// The first move of a processor from `cells` that has the label and the new state which a step gives it.
fn matching_move(
    space: &Space,
    machine: &mut Vm,
    processor: u32,
    cells: &[Value],
    step: &[bool],
) -> Option<Move> {
    let wanted_label = space.encoding.blocks[processor as usize].label.read(step);
    let fields = space.encoding.fields_of(processor);
    let mut found = None;
    each_move(machine, processor, cells, |machine, offer, row| {
        let has_state = fields.iter().all(|field| {
            field.bits.after().read(step) == machine.digit(processor, &field.slot, row)
        });
        if found.is_none() && has_state && u64::from(label(machine, offer)) == wanted_label {
            let row = row.to_vec();
            found = Some(Move {
                processor,
                offer,
                row,
            });
        }
    })
    .ok()?;
    found
}
