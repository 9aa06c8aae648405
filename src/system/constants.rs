//! The first part of binding: the values that the network gives, and the protocol's constants and inputs.

use std::sync::Arc;

use super::inputs::read_input;
use crate::base::diagnostic::Result;
use crate::ir::{Atom, FixedId, Given, Protocol};
use crate::network::Network;
use crate::vm::{Heap, InputValues, Program, System, Vm, single_cells};

/// The given names that are cheap to find, and so get a register for good, as constants do.
pub(super) const PRELOADED: [Given; 5] = [
    Given::Size,
    Given::Edges,
    Given::Root,
    Given::MaxDegree,
    Given::Everyone,
];

/// A VM that knows the network's given names, and whose system has no constants, layout or actions yet.
pub(super) fn unbound_vm(protocol: Arc<Protocol>, network: Arc<Network>) -> Result<Vm> {
    let mut vm = Vm::new(System {
        layout: Arc::default(),
        inputs: Vec::new(),
        actions: Arc::default(),
        program: Arc::new(Program::new(single_cells(&protocol))),
        lasting: Heap::new(network.clone()),
        protocol,
        network,
    });
    for given in PRELOADED {
        let value = vm.given(given).map_err(|error| vm.refusal(&error))?;
        vm.program.preload(Atom::Given(given), value);
    }
    Ok(vm)
}

/// Gives values to those of the protocol's first `count` constants and inputs that have none yet.
pub(super) fn settle_fixed(vm: &mut Vm, count: usize) -> Result<()> {
    let protocol = vm.protocol.clone();
    for index in vm.inputs.len()..count.min(protocol.fixed.len()) {
        let fixed = &protocol.fixed[index];
        let input = if fixed.parameters.is_empty() {
            let value = vm
                .settle(&fixed.value, &[])
                .map_err(|error| vm.refusal(&error))?;
            vm.program
                .preload(Atom::Constant(FixedId::new(index)), value);
            InputValues::default()
        } else {
            read_input(vm, fixed)?
        };
        vm.system.inputs.push(Arc::new(input));
    }
    Ok(())
}
