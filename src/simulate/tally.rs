//! A quantifier, a count or a sum over processors, kept as a total of one share for each processor.

use crate::base::limits;
use crate::ir::{
    Binary, Comprehension, Elsewhere, Expr, ExprKind, Fold, Generator, Given, Local, Type, Unary,
    Uses,
};
use crate::system::{Code, EvalContext, Value, Vm};
use crate::trace::Surroundings;

#[derive(Clone)]
pub struct Tally {
    kind: Fold,
    /// `None` if the total is the number of enabled processors, which the executor knows already.
    shares: Option<Shares>,
}

/// What each processor adds to a total. For `∀` that is 1 where the body is false.
#[derive(Clone)]
struct Shares {
    /// Gives the share of the processor that is its argument.
    code: Code,
    /// How far from a processor its share reads.
    radius: u32,
    reads_root: bool,
    /// By processor. Empty until the shares are first computed.
    each: Vec<i64>,
    /// The sum of the shares that are not [`DOUBTFUL`].
    total: i64,
    doubtful: u32,
}

/// The share of a body that is an error, or that might overflow the sum. Only the whole expression can
/// tell what follows from it.
const DOUBTFUL: i64 = i64::MIN;

/// No sum of shares up to this size can overflow.
const LARGEST_SHARE: u64 = i64::MAX as u64 / (limits::PROCESSORS as u64 + 1);

impl Tally {
    /// The tally of a closed fold over a constant set of processors, if its body reads only near each
    /// processor, and perhaps the root.
    pub fn of(vm: &mut Vm, expr: &Expr) -> Option<Self> {
        let (kind, over) = expr.as_aggregate()?;
        let (processor, set) = over.first_binder();
        let is_over_processors = set.uses == Uses::NOTHING && set.ty == Type::set(Type::PROCESSOR);
        if !is_over_processors || !expr.is_closed() || !expr.uses.any(Uses::STATE) {
            return None;
        }
        let share = share(kind, over);
        if is_enabledness(kind, &share, processor) {
            return Some(Self { kind, shares: None });
        }
        let reach = vm.protocol.reach(&share, processor);
        if reach.elsewhere == Elsewhere::Anywhere {
            return None;
        }
        let shares = Shares {
            code: vm.compile(&share, &[processor]),
            radius: reach.hops.unwrap_or(0),
            reads_root: reach.elsewhere == Elsewhere::Root,
            each: Vec::new(),
            total: 0,
            doubtful: 0,
        };
        Some(Self {
            kind,
            shares: Some(shares),
        })
    }

    pub fn has_shares(&self) -> bool {
        self.shares.is_some()
    }

    /// Makes the next update compute every share.
    pub fn forget(&mut self) {
        if let Some(shares) = &mut self.shares {
            shares.each.clear();
        }
    }

    /// Computes again the shares that may depend on the `changed` processors.
    #[inline]
    pub fn update(
        &mut self,
        vm: &mut Vm,
        context: &EvalContext<'_>,
        changed: &ProcessorSet,
        near: &mut Surroundings,
    ) {
        let Some(shares) = &mut self.shares else {
            return;
        };
        if shares.each.is_empty() || shares.reads_root && changed.contains(vm.network.root()) {
            shares.reset(vm.size());
            for p in vm.network.processors() {
                shares.recompute(vm, context, p, self.kind);
            }
        } else {
            for &p in near.of(&vm.network, shares.radius, changed.list.iter().copied()) {
                shares.recompute(vm, context, p, self.kind);
            }
        }
    }

    /// Whether [`Self::value`] is the value of the fold.
    #[inline]
    pub fn is_sure(&self) -> bool {
        self.shares
            .as_ref()
            .is_none_or(|shares| shares.doubtful == 0)
    }

    #[inline]
    pub fn value(&self, enabled_count: usize) -> Value {
        let total = self
            .shares
            .as_ref()
            .map_or(enabled_count as i64, |shares| shares.total);
        match self.kind {
            Fold::All => Value::Bool(total == 0),
            Fold::Some => Value::Bool(total > 0),
            Fold::One => Value::Bool(total == 1),
            _ => Value::Int(total),
        }
    }
}

impl Shares {
    fn reset(&mut self, processors: u32) {
        self.each.clear();
        self.each.resize(processors as usize, 0);
        self.total = 0;
        self.doubtful = 0;
    }

    /// Replaces the share of `p` in the total by its present one.
    fn recompute(&mut self, vm: &mut Vm, context: &EvalContext<'_>, p: u32, kind: Fold) {
        let counted = kind != Fold::All;
        let share = match vm.evaluate(self.code, &[Value::Processor(p)], context) {
            Ok(Value::Bool(truth)) => i64::from(truth == counted),
            Ok(Value::Int(number)) if number.unsigned_abs() <= LARGEST_SHARE => number,
            _ => DOUBTFUL,
        };
        match std::mem::replace(&mut self.each[p as usize], share) {
            DOUBTFUL => self.doubtful -= 1,
            old => self.total -= old,
        }
        match share {
            DOUBTFUL => self.doubtful += 1,
            _ => self.total += share,
        }
    }
}

/// What the processor that the first generator binds contributes to a fold, for any processor of the
/// network: a truth value, or a number.
fn share(kind: Fold, over: &Comprehension) -> Expr {
    let (processor, set) = over.first_binder();
    let span = over.body.span;
    let inner = over.inner_generators();
    let next_loop = inner
        .iter()
        .position(|generator| matches!(generator, Generator::Each { .. }));
    let (conditions, loops) = inner.split_at(next_loop.unwrap_or(inner.len()));

    let mut share = Expr::clone(&over.body);
    if !loops.is_empty() {
        let inner_kind = if kind == Fold::One { Fold::Count } else { kind };
        let ty = if matches!(kind, Fold::All | Fold::Some) {
            Type::BOOL
        } else {
            Type::INT
        };
        share = Expr::fold(
            inner_kind,
            Comprehension::new(loops.to_vec(), share),
            ty,
            span,
        );
    }

    let only_if = |condition: Expr, share: Expr| {
        let nothing = match kind {
            Fold::Sum => Expr::integer(0, span),
            _ => Expr::truth(kind == Fold::All, span),
        };
        Expr::conditional(condition, share, nothing, Type::ANY, span)
    };
    for condition in conditions.iter().rev() {
        share = only_if(condition.expr().clone(), share);
    }
    if !set.unfolded().is_given(Given::Everyone) {
        let processor = Expr::local(processor, Type::PROCESSOR, span);
        share = only_if(
            Expr::binary(Binary::Member, processor, set.clone(), Type::BOOL, span),
            share,
        );
    }
    share
}

/// Whether a share is 1 exactly where its processor is enabled.
fn is_enabledness(kind: Fold, share: &Expr, processor: Local) -> bool {
    let counted = match (kind, &share.kind) {
        (Fold::All, ExprKind::Not(negated)) => negated,
        (Fold::All, _) => return false,
        _ => share,
    };
    counted
        .as_unary(Unary::Enabled)
        .is_some_and(|operand| operand.is_local(processor))
}

/// A set of processors that is emptied at the cost of its size (a sparse set).
#[derive(Clone)]
pub struct ProcessorSet {
    list: Vec<u32>,
    is_member: Vec<bool>,
}

impl ProcessorSet {
    pub fn new(processors: u32) -> Self {
        Self {
            list: Vec::new(),
            is_member: vec![false; processors as usize],
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    #[inline]
    pub fn insert(&mut self, p: u32) {
        if !std::mem::replace(&mut self.is_member[p as usize], true) {
            self.list.push(p);
        }
    }

    /// An empty set answers without touching `is_member`, which saves a cache miss in a large network.
    #[inline]
    pub fn contains(&self, p: u32) -> bool {
        !self.is_empty() && self.is_member[p as usize]
    }

    pub fn clear(&mut self) {
        for p in self.list.drain(..) {
            self.is_member[p as usize] = false;
        }
    }
}
