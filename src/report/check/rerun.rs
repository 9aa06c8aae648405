//! Spells a trace as the `run` command that makes the same steps.

use itertools::Itertools;

use crate::base::model::Daemon;
use crate::base::text::quoted;
use crate::ir::{Uses, VariableId};
use crate::study::Instance;
use crate::system::{Slot, System, Value, Vm};
use crate::trace::Trace;

/// A longer schedule is no command to paste.
const LONGEST_COMMAND: usize = 600;

/// The command that makes the steps of a trace, if a short schedule can spell them all.
pub fn run_command(instance: &Instance, vm: &Vm, daemon: Daemon, trace: &Trace) -> Option<String> {
    if trace.steps.is_empty() || !schedule_says_all(vm) {
        return None;
    }
    let start = quoted(&spelled_start(vm, &trace.initial)?);
    let schedule = quoted(&spelled_schedule(vm, daemon, trace)?);
    let mut command = format!("attractor run {}", instance.arguments());
    if daemon != vm.protocol.assumed.daemon {
        command += &format!(" --daemon {daemon}");
    }
    command += &format!(" --init {start} --schedule {schedule}");
    (command.len() <= LONGEST_COMMAND).then_some(command)
}

/// Whether a processor and a label determine a move, and the names need no quotes.
fn schedule_says_all(system: &System) -> bool {
    let mut actions = system.protocol.actions.iter();
    let chooses = actions.any(|action| action.statement.uses.any(Uses::CHOICE | Uses::CHANCE));
    let is_plain = |p| system.network.name(p).chars().all(char::is_alphanumeric);
    !chooses && system.network.processors().all(is_plain)
}

/// The steps of a trace as `--schedule` takes them, as in `0:A 1:B+2:B`.
fn spelled_schedule(vm: &Vm, daemon: Daemon, trace: &Trace) -> Option<String> {
    let mut steps = Vec::new();
    let played = trace.play(&mut vm.clone(), daemon, |vm, frame, _| {
        let changes = frame.changes.iter();
        let mut moves =
            changes.map(|change| format!("{}:{}", vm.network.name(change.processor), change.label));
        steps.push(moves.join("+"));
        Ok(())
    });
    played.ok()?;
    // The first frame is the start, which has no moves.
    Some(steps.join(" ").trim_start().to_owned())
}

/// A configuration as `--init` takes it, if its values are simple.
fn spelled_start(system: &System, cells: &[Value]) -> Option<String> {
    let list = |items: Vec<String>| format!("[{}]", items.join(","));
    let mut assignments = Vec::new();
    for (number, variable) in VariableId::all().zip(&system.protocol.variables) {
        let value_at = |p| {
            let slots = system.slots_of(p, number).iter();
            let mut values = slots.map(|slot| spelled_value(system, slot, &cells[system.row(p)]));
            if variable.index.is_some() {
                values.collect::<Option<_>>().map(list)
            } else {
                values.next()?
            }
        };
        let values = system
            .network
            .processors()
            .map(value_at)
            .collect::<Option<_>>()?;
        assignments.push(format!("{} = {}", variable.name.text, list(values)));
    }
    Some(assignments.join("; "))
}

/// The value of one slot. `None` for a collection of processors, whose names would need quotes inside it.
fn spelled_value(system: &System, slot: &Slot, row: &[Value]) -> Option<String> {
    let ty = &system.protocol.variables[slot.variable].ty;
    let text = system.show_slot(slot, row);
    match row[slot.cell as usize] {
        Value::Processor(q) if text != q.to_string() => Some(format!("\"{text}\"")),
        _ => (ty.is_scalar() || !ty.holds_processor()).then_some(text),
    }
}
