//! Each processor's moves as a relation, and back again as moves of a trace.

use std::cell::LazyCell;
use std::sync::Arc;

use super::Result;
use super::set::Set;
use super::space::SymbolicSpace;
use super::tree::DecisionTree;
use crate::check::{Coverage, Witness};
use crate::ir::LabelId;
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
    errors: Set,
    pub coverage: Coverage,
}

/// Shows `visit` every move of a processor.
fn each_move(
    vm: &mut Vm,
    p: u32,
    cells: &[Value],
    mut visit: impl FnMut(&System, EnabledAction, &[Value]),
) -> Result<(), EvalError> {
    for action in vm.enabled_actions(p, cells)?.to_vec() {
        vm.outcomes(p, action, cells, |vm, row, _| visit(vm, action, row))?;
    }
    Ok(())
}

fn label(system: &System, action: EnabledAction) -> LabelId {
    system.protocol.actions[action.number as usize].label
}

/// `None` for an error of the protocol. One that only reports a limit or a halt decides nothing, and is passed on.
pub fn unless_error<T>(result: Result<T, EvalError>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) => error.stop().map_or(Ok(None), Err),
    }
}

/// The moves of one processor in one view: for each, its label and then the new value of each field.
/// `None` if an action has an error there.
type MoveList = Option<Vec<u64>>;

/// Runs the actions of a processor in each of its views, and adds what they exercise to `coverage`.
fn move_tree(
    space: &SymbolicSpace,
    vm: &mut Vm,
    p: u32,
    coverage: &mut Coverage,
) -> Result<DecisionTree<MoveList>> {
    let fields = space.encoding.fields_of(p);
    // What a move does not write it copies, without a read.
    let own: Vec<usize> = space.encoding.blocks[p as usize].fields.clone().collect();
    DecisionTree::grow(space, vm, &own, |vm, cells| {
        let mut list = Vec::new();
        let mut actions = Vec::new();
        let ran = each_move(vm, p, cells, |vm, action, row| {
            actions.push(action.number);
            list.push(label(vm, action).index() as u64);
            list.extend(fields.iter().map(|field| vm.digit(p, &field.slot, row)));
        });
        actions.dedup();
        for &action in &actions {
            coverage.enabled[action as usize] = true;
        }
        let here = LazyCell::new(|| (p, Arc::from(cells)));
        let first_example = |known: Option<&_>| Clone::clone(known.unwrap_or_else(|| &*here));
        coverage.overlaps.note(&actions, first_example);
        unless_error(ran.map(|()| list))
    })
}

/// The steps in which a processor makes one of the moves of a list.
fn steps_of(space: &SymbolicSpace, p: u32, list: &MoveList) -> Result<Set> {
    let fields = space.encoding.fields_of(p);
    let mut steps = space.none.clone();
    for made in list.iter().flat_map(|list| list.chunks(1 + fields.len())) {
        let mut step = space.fired(p, LabelId::new(made[0] as usize))?;
        for (field, &digit) in fields.iter().zip(&made[1..]) {
            step = space.spelling(field.bits.after(), digit, &step)?;
        }
        steps = steps.or(&step)?;
    }
    Ok(steps)
}

/// The union of one set for each processor. It is built from the bottom up, which keeps the parts small.
fn at_some_processor(space: &SymbolicSpace, sets: &[Set]) -> Result<Set> {
    let mut union = space.none.clone();
    for &p in space.encoding.order.iter().rev() {
        union = union.or(&sets[p as usize])?;
    }
    Ok(union)
}

impl Moves {
    /// Builds, for each processor, the relation of its moves and the set where it is enabled, and from all processors
    /// the terminal configurations and those with an error of evaluation.
    pub fn new(space: &SymbolicSpace, vm: &mut Vm) -> Result<Self> {
        let mut relations = Vec::new();
        let mut enabled = Vec::new();
        let mut errors = Vec::new();
        let mut coverage = Coverage {
            enabled: vec![false; vm.protocol.actions.len()],
            ..Coverage::default()
        };
        for p in vm.network.processors() {
            let tree = move_tree(space, vm, p, &mut coverage)?;
            let has_move = |list: &MoveList| list.as_ref().is_some_and(|list| !list.is_empty());
            relations.push(tree.set(space, |list| steps_of(space, p, list))?);
            enabled.push(tree.such_that(space, has_move)?);
            errors.push(tree.such_that(space, Option::is_none)?);
        }
        let all = &space.configurations;
        Ok(Self {
            terminal: all.minus(&at_some_processor(space, &enabled)?)?,
            errors: all.and(&at_some_processor(space, &errors)?)?,
            relations,
            enabled,
            coverage,
        })
    }

    /// A configuration in which an action has an error, if there is one.
    pub fn error_witness(&self, space: &SymbolicSpace, vm: &mut Vm) -> Option<Witness> {
        let cells = space.encoding.cells(vm, &self.errors.least()?);
        let mut processors = vm.network.processors();
        let error = processors.find_map(|p| each_move(vm, p, &cells, |_, _, _| {}).err());
        let error = error.expect("diagrams hold only the errors of the VM");
        Some(Witness::of_error_in_action(cells, error))
    }
}

/// The moves of a step that is given as an assignment.
pub fn moves_of(space: &SymbolicSpace, vm: &mut Vm, step: &[bool]) -> Vec<Move> {
    let cells = space.encoding.cells(vm, step);
    let mut moves = Vec::new();
    for (p, block) in (0..).zip(&space.encoding.blocks) {
        if step[block.moved as usize] {
            let made = matching_move(space, vm, p, &cells, step);
            moves.push(made.expect("the relation holds only moves that the VM made"));
        }
    }
    moves
}

/// The first move of a processor from `cells` that has the label and the new state which a step gives it.
fn matching_move(
    space: &SymbolicSpace,
    vm: &mut Vm,
    processor: u32,
    cells: &[Value],
    step: &[bool],
) -> Option<Move> {
    let wanted_label = space.encoding.blocks[processor as usize].label.read(step);
    let fields = space.encoding.fields_of(processor);
    let mut found = None;
    each_move(vm, processor, cells, |vm, action, row| {
        let has_state = fields
            .iter()
            .all(|field| field.bits.after().read(step) == vm.digit(processor, &field.slot, row));
        if found.is_none() && has_state && label(vm, action).index() as u64 == wanted_label {
            let row = row.to_vec();
            found = Some(Move {
                processor,
                action,
                row,
            });
        }
    })
    .ok()?;
    found
}
