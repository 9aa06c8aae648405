//! Incremental evaluation: the value of an expression, kept up to date at the cost of what has changed.
//!
//! Each fold over processors whose body reads only nearby is cut out, and kept as a [`Tally`]. The rest
//! is evaluated again only when a tally has changed, or a processor that the rest read.

use super::executor::Executor;
use super::tally::{ProcessorSet, Tally};
use crate::ir::Expr;
use crate::system::{Code, EvalContext, EvalError, State, Value, Vm};
use crate::trace::Surroundings;

#[derive(Clone)]
pub struct IncrementalExpr {
    /// The expression as it is, which alone says what an error is.
    whole: Code,
    /// The expression with a hole in place of each tally.
    rest: Code,
    tallies: Vec<Tally>,
    /// The last value of each tally.
    arguments: Vec<Value>,
    /// The last value, if it may still be right.
    cached: Option<Cached>,
    /// The processors that the last evaluation of `rest` read.
    read: ProcessorSet,
    /// The processors that have changed since the tallies were right.
    changed: ProcessorSet,
    /// Whether any tally needs to know `changed`.
    has_shares: bool,
    surroundings: Surroundings,
    /// The VM's log of reads, kept here to save its allocation.
    read_log: Vec<(u32, u32)>,
}

/// A value, with what it depends on besides the states of processors.
#[derive(Clone, Copy)]
struct Cached {
    value: Value,
    enabled_count: usize,
    /// A bit for each reachable set that held the configuration.
    reachable: u64,
}

impl IncrementalExpr {
    /// `expr` is closed, and speaks of one configuration.
    pub fn new(vm: &mut Vm, expr: &Expr) -> Self {
        let cut = expr.cut(|part| Tally::of(vm, part));
        let tallies: Vec<Tally> = cut.pieces.into_iter().map(|piece| piece.chosen).collect();
        Self {
            whole: vm.compile(expr, &[]),
            rest: vm.compile(&cut.rest, &[]),
            arguments: vec![Value::Bottom; tallies.len()],
            cached: None,
            read: ProcessorSet::new(vm.size()),
            changed: ProcessorSet::new(vm.size()),
            has_shares: tallies.iter().any(Tally::has_shares),
            tallies,
            surroundings: Surroundings::default(),
            read_log: Vec::new(),
        }
    }

    /// Notes that any processor may have changed.
    pub fn forget(&mut self) {
        self.cached = None;
        for tally in &mut self.tallies {
            tally.forget();
        }
    }

    /// Notes that the state of `p` has changed.
    #[inline(always)]
    pub fn touch(&mut self, p: u32) {
        if self.read.contains(p) {
            self.cached = None;
        }
        if self.has_shares {
            self.changed.insert(p);
        }
    }

    /// Whether the last value came from no processor's state, but at most from how many are enabled.
    #[inline(always)]
    pub fn is_blind(&self) -> bool {
        self.cached.is_some() && !self.has_shares && self.read.is_empty()
    }

    /// The value in the executor's configuration. A compound value lasts until the next evaluation.
    #[inline(always)]
    pub fn value(&mut self, executor: &mut Executor, reachable: u64) -> Result<Value, EvalError> {
        match self.cached {
            Some(cached)
                if self.changed.is_empty()
                    && cached.enabled_count == executor.enabled.list().len()
                    && cached.reachable == reachable =>
            {
                Ok(cached.value)
            }
            _ => self.update(executor, reachable),
        }
    }

    /// Brings the tallies up to date, and evaluates the rest unless they are as they were.
    fn update(&mut self, executor: &mut Executor, reachable: u64) -> Result<Value, EvalError> {
        let enabled_count = executor.enabled.list().len();
        let vm = &mut executor.vm;
        let context = EvalContext::at(State {
            cells: &executor.cells,
            reachable,
        });
        let mut cached = self
            .cached
            .take()
            .filter(|cached| cached.reachable == reachable);
        let mut is_sure = true;
        for (tally, argument) in self.tallies.iter_mut().zip(&mut self.arguments) {
            tally.update(vm, &context, &self.changed, &mut self.surroundings);
            is_sure &= tally.is_sure();
            let value = tally.value(enabled_count);
            if *argument != value {
                *argument = value;
                cached = None;
            }
        }
        self.changed.clear();

        let value = match cached {
            _ if !is_sure => None,
            Some(cached) => Some(cached.value),
            None => self.evaluate_rest(vm, &context),
        };
        let Some(value) = value else {
            return vm.evaluate(self.whole, &[], &context);
        };
        if value.is_scalar() {
            self.cached = Some(Cached {
                value,
                enabled_count,
                reachable,
            });
        }
        Ok(value)
    }

    /// Evaluates the rest, and notes whose state it read. `None` for an error.
    fn evaluate_rest(&mut self, vm: &mut Vm, context: &EvalContext<'_>) -> Option<Value> {
        vm.reads = Some(std::mem::take(&mut self.read_log));
        let value = vm.evaluate(self.rest, &self.arguments, context);
        self.read_log = vm.reads.take().unwrap_or_default();
        self.read.clear();
        for (owner, _) in self.read_log.drain(..) {
            self.read.insert(owner);
        }
        value.ok()
    }
}
