//! The bytecode of a protocol's actions, which is the same on every network.

use crate::ir::{Atom, Given, Protocol};
use crate::vm::{Program, Value, single_cells};

/// What is put in a register when a protocol is bound, like its constants.
pub const PRELOADED: [Given; 5] = [
    Given::Size,
    Given::Edges,
    Given::Root,
    Given::MaxDegree,
    Given::Everyone,
];

/// The guard and the statement of each action, disassembled.
pub fn listing(protocol: &Protocol) -> String {
    let mut program = Program::new(single_cells(protocol));
    let constants = (0..)
        .zip(&protocol.fixed)
        .filter(|(_, fixed)| fixed.parameters.is_empty());
    for atom in PRELOADED
        .map(Atom::Given)
        .into_iter()
        .chain(constants.map(|(place, _)| Atom::Constant(place)))
    {
        program.preload(atom, Value::Bottom);
    }
    let mut parts = Vec::new();
    for (number, action) in (0..).zip(&protocol.actions) {
        let guard = program.guard(number, action);
        let statement =
            program.statement(&action.statement, action.processor, action.binder.as_ref());
        let only = action
            .only
            .as_ref()
            .map(|only| format!(" for {}", protocol.sources.quote(only.span)));
        let title = format!("{}{}", protocol.label(number), only.unwrap_or_default());
        for (part, code) in [("guard", guard), ("statement", statement)] {
            parts.push(format!(
                "{}, {part}\n{}",
                crate::base::text::printable(&title),
                program.disassemble(code, protocol)
            ));
        }
    }
    parts.join("\n")
}
