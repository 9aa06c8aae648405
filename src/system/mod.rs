//! A protocol bound to a network: local states, the VM, and the one definition of a move.
//!
//! A configuration is a slice of [`Value`]s, its *cells*. Each processor has a *row* of them.

mod bind;
mod claims;
mod domain;
mod error;
mod heap;
mod identifiers;
mod inputs;
mod layout;
mod listing;
mod lotteries;
mod moves;
mod operations;
mod parse;
mod paths;
mod show;
mod vm;
mod why;

use std::ops::Range;
use std::sync::Arc;

pub use self::bind::Unsuited;
pub use self::claims::{Binding, Ratio};
pub use self::domain::{Holding, Slot};
pub use self::error::EvalError;
use self::heap::Heap;
pub use self::identifiers::IdentifierSet;
use self::inputs::Input;
use self::layout::Layout;
pub use self::listing::listing;
pub use self::moves::{Chooser, EnabledAction, Pick};
pub use self::why::Clause;
use crate::base::control::Control;
use crate::base::diagnostic::Result;
use crate::network::Network;
use crate::typing::{Fixed, Local, Op, Open, Outside, Protocol, Start, Term};
pub use crate::vm::{Code, Value};
use crate::vm::{Program, Slice};

/// What evaluates a protocol on one network. Each thread takes a clone, which shares all that is large.
#[derive(Clone)]
pub struct Machine {
    pub protocol: Arc<Protocol>,
    pub network: Arc<Network>,
    layout: Arc<Layout>,
    /// By their places among the protocol's constants and inputs.
    inputs: Vec<Arc<Input>>,
    actions: Arc<moves::Actions>,
    program: Program,
    heap: Heap,
    distances: paths::Distances,
    /// The parts of the values that are being built.
    stack: Vec<Value>,
    /// Counts evaluations, so that what one has kept is not used by the next.
    epoch: i64,
    /// How many members this evaluation has visited.
    visits: u64,
    /// Once this is halted, every evaluation ends in a fault that is a limit.
    control: Arc<Control>,
    mover: moves::Mover,
    /// While this is `Some`, every read of a variable adds its owner, and a cell of it in that one's row.
    pub reads: Option<Vec<(u32, u32)>>,
}

/// A configuration as a term sees it.
#[derive(Clone, Copy, Default)]
pub struct State<'a> {
    pub cells: &'a [Value],
    /// Bit `i` says whether it lies in the protocol's `i`-th reachable set. The caller finds that out.
    pub reachable: u64,
}

/// What a term is evaluated in: a configuration, or a step.
#[derive(Clone, Copy, Default)]
pub struct EvalContext<'a> {
    pub before: State<'a>,
    pub after: State<'a>,
    /// The processor and the label of each move, by ascending processor.
    pub moves: &'a [(u32, u32)],
}

impl<'a> EvalContext<'a> {
    /// One configuration, for a term that does not use `reachable`.
    pub fn of(cells: &'a [Value]) -> Self {
        Self::at(State {
            cells,
            reachable: 0,
        })
    }

    pub fn at(state: State<'a>) -> Self {
        Self {
            before: state,
            after: state,
            moves: &[],
        }
    }
}

impl Machine {
    pub fn size(&self) -> u32 {
        self.network.size()
    }

    /// From now on, a halt of `control` ends the evaluations of this machine and of its clones.
    pub fn obey(&mut self, control: Arc<Control>) {
        self.control = control;
    }

    pub fn control(&self) -> &Control {
        &self.control
    }

    /// Does some work under another control, and then obeys its own again.
    pub fn obeying<T>(&mut self, control: Arc<Control>, work: impl FnOnce(&mut Self) -> T) -> T {
        let own = std::mem::replace(&mut self.control, control);
        let result = work(self);
        self.control = own;
        result
    }

    /// Does some short work that no halt may end, such as repeating an evaluation for a witness.
    pub fn uninterrupted<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.obeying(Arc::default(), work)
    }

    /// The number of cells in a configuration.
    pub fn cells(&self) -> usize {
        self.layout.cells()
    }

    /// The cells of one processor.
    #[inline]
    pub fn row(&self, p: u32) -> Range<usize> {
        self.layout.row(p)
    }

    /// Compiles a term whose free names are `parameters`.
    pub fn compile(&mut self, term: &Term, parameters: &[Local]) -> Code {
        self.program.expression(term, parameters)
    }

    /// The value of compiled code. A compound value lasts until the next evaluation, unless it is kept.
    #[inline]
    pub fn evaluate(
        &mut self,
        code: Code,
        arguments: &[Value],
        scene: &EvalContext<'_>,
    ) -> Result<Value, EvalError> {
        self.begin();
        self.program.registers[code.parameters.index()..][..arguments.len()]
            .copy_from_slice(arguments);
        self.run(code, scene, &mut moves::NoChoice)
    }

    /// The truth of a compiled condition.
    #[inline]
    pub fn holds(
        &mut self,
        code: Code,
        arguments: &[Value],
        scene: &EvalContext<'_>,
    ) -> Result<bool, EvalError> {
        let value = self.evaluate(code, arguments, scene)?;
        self.truth(value)
            .map_err(|fault| fault.at(self.program.spans[code.end as usize - 1]))
    }

    /// The value of a term that reads no variable, kept for good.
    pub fn settle(&mut self, term: &Term, bound: &[(Local, Value)]) -> Result<Value, EvalError> {
        let (parameters, arguments): (Vec<Local>, Vec<Value>) = bound.iter().copied().unzip();
        let code = self.compile(term, &parameters);
        let value = self.evaluate(code, &arguments, &EvalContext::default())?;
        self.heap.keep();
        Ok(value)
    }

    /// The members of a set that reads no variable, in the order in which it is visited.
    pub fn settle_members(
        &mut self,
        set: &Term,
        bound: &[(Local, Value)],
    ) -> Result<Vec<Value>, EvalError> {
        let value = self.settle(set, bound)?;
        self.members(value).map_err(|fault| fault.at(set.span))
    }

    /// The number of members, if it is a set.
    pub fn count(&self, set: Value) -> Option<u64> {
        set.is_set().then(|| self.heap.count(set))
    }

    pub fn members(&self, set: Value) -> Result<Vec<Value>, EvalError> {
        let mut members = Vec::new();
        self.heap.list(self.set(set)?, &mut members)?;
        Ok(members)
    }

    /// A value as a list that does not point into the heap. Values with equal lists behave alike.
    pub fn spelled(&self, value: Value) -> Vec<Value> {
        let (head, parts) = match value {
            Value::Tuple(parts) => (Value::Tuple(Slice::default()), parts),
            Value::Sequence(parts) => (Value::Sequence(Slice::default()), parts),
            Value::Set(parts) => (Value::Set(Slice::default()), parts),
            Value::Around(parts, p) => (Value::Around(Slice::default(), p), parts),
            Value::Range(start) => (Value::Range(0), Slice { start, length: 2 }),
            _ => return vec![value],
        };
        let spelled = self
            .heap
            .get(parts)
            .iter()
            .flat_map(|&part| self.spelled(part));
        [head, Value::Int(parts.length.into())]
            .into_iter()
            .chain(spelled)
            .collect()
    }

    /// Makes the value of the last evaluation last for good.
    pub fn keep(&mut self) {
        self.heap.keep();
    }

    /// The name and the value of each constant, in the order of the text.
    pub fn constants(&self) -> Vec<(&str, Value)> {
        let replaced = &self.protocol.document.replaced;
        let is_replaced =
            |fixed: &Fixed| replaced.iter().any(|old| old.name.span == fixed.name.span);
        let value = |name| {
            let place = self
                .protocol
                .fixed
                .iter()
                .position(|fixed| fixed.name.text == name && !is_replaced(fixed))?;
            Some((name, self.program.preloaded(Op::Constant(place as u32))?))
        };
        self.protocol.constants().filter_map(value).collect()
    }

    /// Types an expression from the command line, in which processors may be named.
    pub fn expression(&mut self, outside: Outside<'_>) -> Result<Open> {
        let network = &self.network;
        let open =
            Arc::make_mut(&mut self.protocol).expression(outside, &|name| network.find(name))?;
        self.check_ids().map(|()| open)
    }

    /// Types a configuration that is spelled out on the command line.
    pub fn start(&mut self, outside: Outside<'_>) -> Result<Start> {
        let network = &self.network;
        let start = Arc::make_mut(&mut self.protocol).start(outside, &|name| network.find(name))?;
        self.check_ids().map(|()| start)
    }

    fn check_ids(&self) -> Result<()> {
        if self.protocol.uses_ids {
            self.network.check_ids()
        } else {
            Ok(())
        }
    }
}
