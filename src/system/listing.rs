//! The bytecode of a protocol's actions, which is the same on every network.

use super::constants::PRELOADED;
use crate::base::text::printable;
use crate::ir::{Atom, FixedId, Protocol};
use crate::vm::{Program, Value, single_cells};

/// The guard and the statement of each action, disassembled.
pub fn listing(protocol: &Protocol) -> String {
    let mut program = program_without_values(protocol);
    let mut sections = Vec::new();
    for (number, action) in (0..).zip(&protocol.actions) {
        let guard = program.guard(number, action);
        let statement =
            program.statement(&action.statement, action.processor, action.binder.as_ref());
        let mut title = protocol.label(number).to_owned();
        if let Some(only) = &action.only {
            title += &format!(" for {}", protocol.sources.quote(only.span));
        }
        for (part, code) in [("guard", guard), ("statement", statement)] {
            let instructions = program.disassemble(code, protocol);
            sections.push(format!("{}, {part}\n{instructions}", printable(&title)));
        }
    }
    sections.join("\n")
}

/// An empty program with the registers that binding would preload, each holding `⊥` for want of a network.
fn program_without_values(protocol: &Protocol) -> Program {
    let mut program = Program::new(single_cells(protocol));
    for given in PRELOADED {
        program.preload(Atom::Given(given), Value::Bottom);
    }
    for (index, fixed) in FixedId::all().zip(&protocol.fixed) {
        if fixed.parameters.is_empty() {
            program.preload(Atom::Constant(index), Value::Bottom);
        }
    }
    program
}
