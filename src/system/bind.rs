//! Binds a protocol to a network: its assumptions, constants, inputs, domains and actions.

use std::sync::Arc;

use super::identifiers::IdentifierSet;
use super::listing::PRELOADED;
use crate::base::diagnostic::{Diagnostic, Error, Result};
use crate::base::model::Topology;
use crate::ir::{Atom, Protocol};
use crate::network::Network;
use crate::syntax::ast::Assumption;
use crate::vm::{Heap, Program, System, Value, Vm, single_cells};

/// Why a protocol's `Assume` excludes a network. A sweep skips it; alone it is an error.
pub struct Unsuited(pub Error);

impl System {
    pub fn new(protocol: Arc<Protocol>, network: Arc<Network>) -> Result<Self> {
        Self::if_suited(protocol, network)?.map_err(|unsuited| unsuited.0)
    }

    pub fn if_suited(
        protocol: Arc<Protocol>,
        network: Arc<Network>,
    ) -> Result<Result<Self, Unsuited>> {
        if let Some(error) = wrong_shape(&protocol, &network) {
            return Ok(Err(Unsuited(protocol.error(error))));
        }
        match IdentifierSet::of(&protocol, &network) {
            Ok(None) => Vm::bind(protocol, network),
            Ok(Some(set)) => {
                let network = set.label(&protocol, network)?;
                Vm::bind(protocol, network)
            }
            // The set need not make sense on a network that a `require` excludes.
            Err(error) => match Vm::bind(protocol, network) {
                Ok(Err(unsuited)) => Ok(Err(unsuited)),
                _ => Err(error),
            },
        }
    }
}

impl Vm {
    /// A VM that knows the network's given names, and nothing of the protocol yet.
    pub(super) fn unbound(protocol: Arc<Protocol>, network: Arc<Network>) -> Result<Self> {
        let mut machine = Self::new(System {
            layout: Arc::default(),
            inputs: Vec::new(),
            actions: Arc::default(),
            program: Arc::new(Program::new(single_cells(&protocol))),
            lasting: Heap::new(network.clone()),
            protocol,
            network,
        });
        for given in PRELOADED {
            let value = machine
                .given(given)
                .map_err(|fault| machine.refusal(&fault))?;
            machine.program.preload(Atom::Given(given), value);
        }
        Ok(machine)
    }

    fn bind(protocol: Arc<Protocol>, network: Arc<Network>) -> Result<Result<System, Unsuited>> {
        let mut machine = Self::unbound(protocol.clone(), network)?;
        machine.check_ids()?;
        for requirement in &protocol.requirements {
            machine.fix_up_to(requirement.after)?;
            let condition = &requirement.condition;
            if machine
                .settle(condition, &[])
                .map_err(|fault| machine.refusal(&fault))?
                != Value::Bool(true)
            {
                let (name, text) = (protocol.name(), protocol.sources.quote(condition.span));
                let error = Diagnostic::error(format!("{name} requires {text}")).at(
                    condition.span,
                    format!("this is false on `{}`", machine.network.title()),
                );
                return Ok(Err(Unsuited(protocol.error(error))));
            }
        }
        machine.fix_up_to(protocol.fixed.len())?;
        machine.system.layout =
            Arc::new(machine.lay_out().map_err(|fault| machine.refusal(&fault))?);
        machine.system.actions = Arc::new(
            machine
                .assign_actions()
                .map_err(|fault| machine.refusal(&fault))?,
        );
        Ok(Ok(System {
            program: Arc::new(machine.program),
            lasting: machine.heap.freeze(),
            ..machine.system
        }))
    }

    pub(super) fn fix_up_to(&mut self, end: usize) -> Result<()> {
        let protocol = self.protocol.clone();
        for (place, fixed) in protocol
            .fixed
            .iter()
            .enumerate()
            .take(end)
            .skip(self.inputs.len())
        {
            let mut input = Arc::default();
            if fixed.parameters.is_empty() {
                let value = self
                    .settle(&fixed.value, &[])
                    .map_err(|fault| self.refusal(&fault))?;
                self.program.preload(Atom::Constant(place as u32), value);
            } else {
                input = Arc::new(self.read_input(fixed)?);
            }
            self.system.inputs.push(input);
        }
        Ok(())
    }
}

fn wrong_shape(protocol: &Protocol, network: &Network) -> Option<Diagnostic> {
    let needed = protocol.assumed.network;
    let example = match needed {
        Topology::Ring if !network.is_ring() => "try `-g ring:5`",
        Topology::Line if network.is_tree() && network.max_degree() <= 2 && !network.is_line() => {
            "the root of a line is one of its ends: choose it with `--root`"
        }
        Topology::Line if !network.is_line() => "try `-g path:5`",
        Topology::Tree if !network.is_tree() => "try `-g random-tree:10`",
        _ => return None,
    };
    let assumed = protocol
        .document
        .assumptions
        .iter()
        .rfind(|(assumption, _)| matches!(assumption, Assumption::Network(_)));
    let error = Diagnostic::error(format!(
        "{} needs a {needed}, and `{}` is not one",
        protocol.name(),
        network.title()
    ));
    Some(
        assumed
            .into_iter()
            .fold(error, |error, (_, span)| error.at(*span, ""))
            .help(example),
    )
}
