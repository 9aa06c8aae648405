//! Instructions for a register machine, the compiler from typed terms, and the disassembler.
//!
//! Nothing recurses, so every term has a register of its own and there are no frames.

mod access;
mod choice;
mod collections;
mod compiler;
mod context;
mod disassembler;
mod distances;
mod domain;
mod error;
mod evaluation;
mod heap;
mod instruction;
mod interpreter;
mod layout;
mod machine;
mod moves;
mod operators;
mod printer;
mod system;
mod value;

use std::collections::HashMap;
use std::ops::Range;

pub use self::choice::{Chooser, EnabledAction, NoChoice, Pick};
pub use self::context::{EvalContext, State};
pub use self::domain::{Holding, Members, Slot};
pub use self::error::EvalError;
pub use self::heap::Heap;
pub use self::instruction::{Gather, Instruction, Register};
pub use self::layout::{Layout, Shape, VariableSlots, single_cells};
pub use self::machine::Vm;
pub use self::system::{Actions, Input, System};
pub use self::value::{Slice, Value};
use crate::base::diagnostic::Span;
use crate::typing::{Local, Op};

/// The register of the processor that moves.
pub const MOVER: Register = Register(0);

/// All the code of a protocol that is bound to a network. More can be added at any time.
#[derive(Clone, Debug)]
pub struct Program {
    pub instructions: Vec<Instruction>,
    /// The text that each instruction comes from.
    pub spans: Vec<Span>,
    pub registers: Vec<Value>,
    /// The registers that hold a literal, a constant or a given name for good.
    preloaded: HashMap<Op, Register>,
    /// Where each bound name is live, so that a fault can show its value.
    pub scopes: Vec<(Range<u32>, Local, Register)>,
    /// For each variable that takes one cell, its place in a processor's row.
    cells: Vec<Option<u32>>,
}

/// A stretch of instructions that ends with `Return`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Code {
    pub start: u32,
    pub end: u32,
    /// The first of the consecutive registers of its parameters.
    pub parameters: Register,
    pub arity: u32,
}

impl Program {
    pub fn new(cells: Vec<Option<u32>>) -> Self {
        Self {
            instructions: Vec::new(),
            spans: Vec::new(),
            registers: vec![Value::Bottom],
            preloaded: HashMap::new(),
            scopes: Vec::new(),
            cells,
        }
    }

    fn register(&mut self, value: Value) -> Register {
        self.registers.push(value);
        Register(self.registers.len() as u32 - 1)
    }

    /// From now on, terms of this kind compile to this value.
    pub fn preload(&mut self, op: Op, value: Value) -> Register {
        let register = self.register(value);
        self.preloaded.insert(op, register);
        register
    }

    pub fn preloaded(&self, op: Op) -> Option<Value> {
        self.preloaded
            .get(&op)
            .map(|register| self.registers[register.index()])
    }
}
