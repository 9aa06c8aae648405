//! Expressions and statements that come from flags, and not from the protocol's file.
//!
//! Typing one adds its text, bound names and `reachable` sets to the protocol. The shared system is never
//! changed: the VM that asks gets a private copy of the protocol, which only appends to the original, so the
//! tables and the code stay valid. Clones that are made of the VM afterwards share that copy.

use std::sync::Arc;

use crate::base::diagnostic::Result;
use crate::typing::{Open, Outside, Start};
use crate::vm::{System, Vm};

impl Vm {
    /// Types an expression from the command line, in which processors may be named.
    pub fn type_expression(&mut self, outside: Outside<'_>) -> Result<Open> {
        let network = &self.system.network;
        let open = Arc::make_mut(&mut self.system.protocol)
            .expression(outside, &|name| network.find(name))?;
        self.check_ids()?;
        Ok(open)
    }

    /// Types a configuration that is spelled out on the command line.
    pub fn type_start(&mut self, outside: Outside<'_>) -> Result<Start> {
        let network = &self.system.network;
        let start =
            Arc::make_mut(&mut self.system.protocol).start(outside, &|name| network.find(name))?;
        self.check_ids()?;
        Ok(start)
    }
}

impl System {
    /// Refuses a network whose identifiers cannot serve, if the protocol reads identifiers.
    pub(super) fn check_ids(&self) -> Result<()> {
        if self.protocol.uses_ids {
            self.network.check_ids()
        } else {
            Ok(())
        }
    }
}
