//! The value of a term, kept up to date at the cost of what has changed.
//!
//! A fold over processors whose body reads only nearby is a tally. What is left of the term is evaluated
//! again only when a tally has changed, or a processor that it read.

use super::engine::Engine;
use crate::syntax::deeper;
use crate::system::{Code, EvalContext, EvalError, State, Value, Vm};
use crate::trace::Surroundings;
use crate::typing::{Binary, Elsewhere, Fold, Given, Local, Op, Term, Type, Unary, Uses};

#[derive(Clone)]
pub struct Gauge {
    whole: Code,
    /// The term with a parameter in place of each tally.
    rest: Code,
    tallies: Vec<Tally>,
    arguments: Vec<Value>,
    /// The last value if it may still be right, with the number enabled and the reachable sets that it saw.
    known: Option<(Value, usize, u64)>,
    /// Those that the last evaluation read.
    read: Marks,
    /// Those that have changed since the tallies were right.
    changed: Marks,
    has_shares: bool,
    surroundings: Surroundings,
    spare: Vec<(u32, u32)>,
}

#[derive(Clone)]
struct Tally {
    fold: Fold,
    /// `None` if it counts the enabled processors, which are known already.
    shares: Option<Shares>,
}

/// What each processor adds to a tally. For `∀` that is 1 where the body is false.
#[derive(Clone)]
struct Shares {
    code: Code,
    radius: u32,
    reads_root: bool,
    /// Empty until they are first found.
    each: Vec<i64>,
    total: i64,
    doubtful: u32,
}

/// The share of a body that faults, or that might overflow the sum. Only the whole term can tell what follows.
const DOUBTFUL: i64 = i64::MIN;

/// A set of processors that is emptied at the cost of its size.
#[derive(Clone, Default)]
struct Marks {
    list: Vec<u32>,
    is_marked: Vec<bool>,
}

impl Marks {
    #[inline]
    fn insert(&mut self, p: u32) {
        if !std::mem::replace(&mut self.is_marked[p as usize], true) {
            self.list.push(p);
        }
    }

    #[inline]
    fn contains(&self, p: u32) -> bool {
        !self.list.is_empty() && self.is_marked[p as usize]
    }

    fn clear(&mut self) {
        self.list
            .drain(..)
            .for_each(|p| self.is_marked[p as usize] = false);
    }
}

impl Gauge {
    /// `term` is closed, and speaks of one configuration.
    pub fn new(machine: &mut Vm, term: &Term) -> Self {
        let mut tallies = Vec::new();
        let rest = without_tallies(machine, term, &mut tallies);
        let parameters: Vec<Local> = (0..tallies.len()).map(parameter).collect();
        let marks = || Marks {
            list: Vec::new(),
            is_marked: vec![false; machine.size() as usize],
        };
        Self {
            read: marks(),
            changed: marks(),
            whole: machine.compile(term, &[]),
            rest: machine.compile(&rest, &parameters),
            arguments: vec![Value::Bottom; tallies.len()],
            has_shares: tallies.iter().any(|tally| tally.shares.is_some()),
            tallies,
            known: None,
            surroundings: Surroundings::default(),
            spare: Vec::new(),
        }
    }

    /// Any processor may have changed.
    pub fn forget(&mut self) {
        self.known = None;
        self.tallies
            .iter_mut()
            .filter_map(|tally| tally.shares.as_mut())
            .for_each(|shares| shares.each.clear());
    }

    #[inline(always)]
    pub fn touch(&mut self, p: u32) {
        if self.read.contains(p) {
            self.known = None;
        }
        if self.has_shares {
            self.changed.insert(p);
        }
    }

    /// Whether its last value came from no processor's state, but at most from how many are enabled.
    #[inline(always)]
    pub fn is_blind(&self) -> bool {
        self.known.is_some() && !self.has_shares && self.read.list.is_empty()
    }

    /// A compound value lasts until the next evaluation.
    #[inline(always)]
    pub fn value(&mut self, engine: &mut Engine, reachable: u64) -> Result<Value, EvalError> {
        match self.known {
            Some((value, enabled, bits))
                if self.changed.list.is_empty()
                    && enabled == engine.enabled.list().len()
                    && bits == reachable =>
            {
                Ok(value)
            }
            _ => self.update(engine, reachable),
        }
    }

    fn update(&mut self, engine: &mut Engine, reachable: u64) -> Result<Value, EvalError> {
        let Engine {
            machine,
            cells,
            enabled,
            ..
        } = engine;
        let (scene, enabled) = (
            EvalContext::at(State { cells, reachable }),
            enabled.list().len(),
        );
        let (mut known, mut is_sure) =
            (self.known.take().filter(|known| known.2 == reachable), true);
        for (tally, argument) in self.tallies.iter_mut().zip(&mut self.arguments) {
            let total = tally.shares.as_mut().map_or(enabled as i64, |shares| {
                shares.update(
                    machine,
                    &scene,
                    &self.changed,
                    &mut self.surroundings,
                    tally.fold,
                );
                is_sure &= shares.doubtful == 0;
                shares.total
            });
            let value = match tally.fold {
                Fold::All => Value::Bool(total == 0),
                Fold::Some => Value::Bool(total > 0),
                Fold::One => Value::Bool(total == 1),
                _ => Value::Int(total),
            };
            known = known.filter(|_| *argument == value);
            *argument = value;
        }
        self.changed.clear();
        let found = is_sure.then(|| {
            known
                .map(|known| known.0)
                .or_else(|| self.evaluate_rest(machine, &scene))
        });
        let Some(value) = found.flatten() else {
            return machine.evaluate(self.whole, &[], &scene);
        };
        self.known = value.is_scalar().then_some((value, enabled, reachable));
        Ok(value)
    }

    fn evaluate_rest(&mut self, machine: &mut Vm, scene: &EvalContext<'_>) -> Option<Value> {
        machine.reads = Some(std::mem::take(&mut self.spare));
        let value = machine.evaluate(self.rest, &self.arguments, scene);
        self.spare = machine.reads.take().unwrap_or_default();
        self.read.clear();
        self.spare
            .drain(..)
            .for_each(|(owner, _)| self.read.insert(owner));
        value.ok()
    }
}

impl Shares {
    fn update(
        &mut self,
        machine: &mut Vm,
        scene: &EvalContext<'_>,
        changed: &Marks,
        near: &mut Surroundings,
        fold: Fold,
    ) {
        if self.each.is_empty() || self.reads_root && changed.contains(machine.network.root()) {
            self.each.clear();
            self.each.resize(machine.size() as usize, 0);
            (self.total, self.doubtful) = (0, 0);
            machine
                .network
                .processors()
                .for_each(|p| self.count(machine, scene, p, fold));
        } else {
            let near = near.of(&machine.network, self.radius, changed.list.iter().copied());
            near.iter()
                .for_each(|&p| self.count(machine, scene, p, fold));
        }
    }

    fn count(&mut self, machine: &mut Vm, scene: &EvalContext<'_>, p: u32, fold: Fold) {
        const LARGEST: u64 = i64::MAX as u64 / (crate::base::limits::PROCESSORS as u64 + 1);
        let share = match machine.evaluate(self.code, &[Value::Processor(p)], scene) {
            Ok(Value::Bool(truth)) => i64::from(truth != (fold == Fold::All)),
            Ok(Value::Int(number)) if number.unsigned_abs() <= LARGEST => number,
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

/// A name that no text binds.
fn parameter(tally: usize) -> Local {
    Local(u32::MAX - tally as u32)
}

fn without_tallies(machine: &mut Vm, term: &Term, tallies: &mut Vec<Tally>) -> Term {
    if let Some(tally) = tally(machine, term) {
        let mut name = Term::new(
            Op::Local(parameter(tallies.len())),
            Vec::new(),
            term.ty.clone(),
            term.span,
        );
        // So that the compiler takes nothing around it for a constant.
        name.uses = Uses::STATE;
        tallies.push(tally);
        return name;
    }
    let args = term
        .args
        .iter()
        .map(|arg| deeper(|| without_tallies(machine, arg, tallies)))
        .collect();
    Term::new(term.op, args, term.ty.clone(), term.span)
}

fn tally(machine: &mut Vm, term: &Term) -> Option<Tally> {
    let (fold, nest) = match (term.op, term.args.first()?.unfolded()) {
        (Op::Fold(fold @ (Fold::All | Fold::Some | Fold::One | Fold::Count | Fold::Sum)), nest) => {
            (fold, nest)
        }
        (Op::Unary(Unary::Size), set) if set.op == Op::Fold(Fold::Filter) => {
            (Fold::Count, &set.args[0])
        }
        _ => return None,
    };
    let (Op::Each(local), [set, body]) = (nest.op, &nest.args[..]) else {
        return None;
    };
    let is_fixed = set.uses == Uses::NOTHING && set.ty == Type::set(Type::PROCESSOR);
    if !term.is_closed() || !term.uses.any(Uses::STATE) || !is_fixed {
        return None;
    }
    let make = |op, args, ty| Term::new(op, args, ty, term.span);
    let mut body = body.clone();
    if set.unfolded().op != Op::Given(Given::Everyone) {
        let member = make(Op::Local(local), Vec::new(), Type::PROCESSOR);
        let is_member = make(
            Op::Binary(Binary::Member),
            vec![member, set.clone()],
            Type::BOOL,
        );
        body = make(Op::When, vec![is_member, body], Type::BOOL);
    }
    let counted = if fold == Fold::All {
        body.args.first().filter(|_| body.op == Op::Not)
    } else {
        Some(&body)
    };
    if counted.is_some_and(|test| {
        test.op == Op::Unary(Unary::Enabled) && test.args[0].op == Op::Local(local)
    }) {
        return Some(Tally { fold, shares: None });
    }
    let share = make(
        Op::Fold(if fold == Fold::One { Fold::Count } else { fold }),
        vec![body],
        term.ty.clone(),
    );
    let reach = machine.protocol.reach(&share, local);
    (reach.elsewhere != Elsewhere::Anywhere).then(|| {
        let (radius, reads_root) = (reach.hops.unwrap_or(0), reach.elsewhere == Elsewhere::Root);
        let code = machine.compile(&share, &[local]);
        Tally {
            fold,
            shares: Some(Shares {
                code,
                radius,
                reads_root,
                each: Vec::new(),
                total: 0,
                doubtful: 0,
            }),
        }
    })
}
