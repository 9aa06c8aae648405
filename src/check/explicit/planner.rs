//! Takes a predicate apart into the local conditions that tables can hold.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::graph::DenseGraph;
use super::predicate::{Memory, Plan, Predicate, Word};
use super::space::Support;
use super::views::{Keys, Table, tabulate};
use crate::base::model::Comparison;
use crate::check::graph::set::StateSet;
use crate::check::graph::state_graph::Halt;
use crate::system::{Binding, Code, EvalContext, Value, Vm};
use crate::typing::{Binary, Fold, Given, Local, Op, Term, Unary, Uses};

/// A term with values for its free names, the same for all terms that are written alike.
pub type Shape = Vec<(Op, usize, Value)>;

pub fn shape(term: &Term, binding: &[(Local, Value)]) -> Shape {
    let (mut shape, mut names) = (Shape::new(), FxHashMap::default());
    term.walk(&mut |term| {
        let mut renamed = |local| {
            let fresh = Local(names.len() as u32);
            *names.entry(local).or_insert(fresh)
        };
        let given = binding
            .iter()
            .find(|(local, _)| term.op == Op::Local(*local));
        let op = match term.op {
            Op::Local(_) if given.is_some() => Op::Block,
            Op::Local(local) => Op::Local(renamed(local)),
            Op::Let(local) => Op::Let(renamed(local)),
            Op::Each(local) => Op::Each(renamed(local)),
            Op::Chain(local) => Op::Chain(renamed(local)),
            op => op,
        };
        shape.push((
            op,
            term.args.len(),
            given.map_or(Value::Bottom, |given| given.1),
        ));
    });
    shape
}

/// What the predicates of one check share.
#[derive(Default)]
pub struct Shelf {
    tables: FxHashMap<Shape, Arc<Table<Word>>>,
    memories: FxHashMap<Shape, Arc<Memory>>,
    /// Whether terms may be evaluated again, so that costly ones are worth a [`Memory`].
    pub remembers: bool,
    pub reachable: Vec<Option<Arc<StateSet>>>,
}

/// Parts in one plan, how deep they lie, and views in one table. Past them, the VM evaluates.
const PARTS: usize = 5_000;
const DEPTH: usize = 60;
const VIEWS: u64 = 1 << 20;
const MEMORIES: usize = 8;

struct Planner<'a> {
    graph: &'a DenseGraph<'a>,
    shelf: &'a mut Shelf,
    machine: Vm,
    binding: Binding,
    supports: Vec<Support>,
    /// The number of configurations that it will be asked about.
    asked: u64,
    parts: usize,
    depth: usize,
    /// How many `Run`s so far have no memory above them.
    runs: usize,
}

impl Shelf {
    /// The sets that the term's `reachable`s name must be on the shelf. `machine` holds the bound values.
    pub fn plan(
        &mut self,
        graph: &DenseGraph<'_>,
        machine: &Vm,
        term: &Term,
        binding: &[(Local, Value)],
        asked: u64,
    ) -> Result<Predicate, Halt> {
        let (machine, binding, supports) = (machine.clone(), binding.to_vec(), Vec::new());
        let mut planner = Planner {
            graph,
            shelf: self,
            machine,
            binding,
            supports,
            asked,
            parts: 0,
            depth: 0,
            runs: 0,
        };
        let (whole, arguments) = planner.compile(term);
        let plan = planner.plan(term)?;
        let Planner {
            machine, supports, ..
        } = planner;
        let keys = Keys::new(&graph.space, &supports, graph.budget)?;
        Ok(Predicate {
            plan,
            keys,
            machine,
            whole,
            arguments,
            reachable: self.reachable.clone(),
        })
    }
}

impl Planner<'_> {
    fn compile(&mut self, term: &Term) -> (Code, Vec<Value>) {
        let (parameters, arguments): (Vec<Local>, Vec<Value>) =
            self.binding.iter().copied().unzip();
        (self.machine.compile(term, &parameters), arguments)
    }

    fn constant(&mut self, term: &Term) -> Option<Value> {
        (term.uses == Uses::NOTHING).then(|| self.machine.settle(term, &self.binding).ok())?
    }

    /// The members of a constant set, if the plan has room for them.
    fn members(&mut self, set: &Term) -> Option<Vec<Value>> {
        let set = self.constant(set)?;
        self.parts = self
            .parts
            .saturating_add(self.machine.count(set)?.try_into().ok()?);
        (self.parts < PARTS).then(|| self.machine.members(set).ok())?
    }

    fn with<T>(&mut self, local: Local, value: Value, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.binding.push((local, value));
        let made = inside(self);
        self.binding.pop();
        made
    }

    fn plan(&mut self, term: &Term) -> Result<Plan, Halt> {
        if term.uses == Uses::NOTHING {
            return Ok(Plan::Constant(
                self.constant(term).map_or(Word::UNSURE, Word::of),
            ));
        }
        if let Some(table) = self.table(term)? {
            return Ok(table);
        }
        let runs = self.runs;
        (self.parts, self.depth) = (self.parts.saturating_add(1), self.depth + 1);
        let parts = if self.parts < PARTS && self.depth < DEPTH {
            self.take_apart(term)?
        } else {
            None
        };
        self.depth -= 1;
        Ok(match parts {
            _ if term.uses.any(Uses::STEP) => parts.unwrap_or(Plan::Constant(Word::UNSURE)),
            Some(plan) if self.runs == runs => plan,
            _ => {
                let plan = parts.unwrap_or_else(|| {
                    let (code, arguments) = self.compile(term);
                    Plan::Run(code, arguments)
                });
                let plan = if term.is_closed() {
                    self.remembered(term, plan)
                } else {
                    plan
                };
                self.runs = runs + usize::from(!matches!(plan, Plan::Remembered(..)));
                plan
            }
        })
    }

    /// A table of a term that seems to read a few processors.
    fn table(&mut self, term: &Term) -> Result<Option<Plan>, Halt> {
        let mut roams = |term: &Term| matches!(term.op, Op::Given(Given::Everyone) | Op::Chain(_));
        if term.uses != Uses::STATE || term.find(&mut roams).is_some() {
            return Ok(None);
        }
        let shape = shape(term, &self.binding);
        let mut table = self.shelf.tables.get(&shape).cloned();
        if table.is_none() {
            let ((code, arguments), most) =
                (self.compile(term), (self.asked / 4).clamp(256, VIEWS));
            let evaluate = |machine: &mut Vm, _, cells: &[Value]| {
                Ok(machine
                    .evaluate(code, &arguments, &EvalContext::of(cells))
                    .map_or(Word::UNSURE, Word::of))
            };
            let DenseGraph { space, budget, .. } = self.graph;
            table = tabulate(space, &mut self.machine, 0, most, budget, evaluate)?.map(Arc::new);
            // A compound value that this plan made means nothing to another.
            let is_shared = shape.iter().all(|part| part.2.is_scalar());
            self.shelf.tables.extend(
                table
                    .clone()
                    .filter(|_| is_shared)
                    .map(|table| (shape, table)),
            );
        }
        Ok(table.map(|table| {
            let key = self
                .supports
                .iter()
                .position(|&support| support == table.support);
            let key = key.unwrap_or_else(|| {
                self.supports.push(table.support);
                self.supports.len() - 1
            });
            Plan::Table(table, key)
        }))
    }

    fn remembered(&mut self, term: &Term, plan: Plan) -> Plan {
        let (shape, size, budget) = (shape(term, &[]), self.graph.space.size, self.graph.budget);
        let memories = &mut self.shelf.memories;
        let is_worth = self.shelf.remembers && self.asked >= size / 16 && memories.len() < MEMORIES;
        if is_worth && size <= budget.memory / 32 && !memories.contains_key(&shape) {
            memories.extend(
                budget
                    .lease(size)
                    .map(|lease| (shape.clone(), Arc::new(Memory::new(size, lease)))),
            );
        }
        match memories.get(&shape) {
            Some(memory) => Plan::Remembered(memory.clone(), Box::new(plan)),
            None => plan,
        }
    }

    /// In a predicate on steps, each configuration is asked about many times.
    fn operand(&mut self, whole: &Term, place: usize) -> Result<Plan, Halt> {
        let term = &whole.args[place];
        let plan = self.plan(term)?;
        let is_costly = matches!(
            plan,
            Plan::Until(..) | Plan::Count(_) | Plan::Sum(_) | Plan::Binary(..)
        );
        let is_again = whole.uses.any(Uses::STEP) && !term.uses.any(Uses::STEP) && term.is_closed();
        Ok(if is_costly && is_again {
            self.remembered(term, plan)
        } else {
            plan
        })
    }

    fn take_apart(&mut self, term: &Term) -> Result<Option<Plan>, Halt> {
        let args = &term.args[..];
        Ok(Some(match term.op {
            Op::Call(_) => self.plan(&args[0])?,
            Op::Let(local) => match self.constant(&args[0]) {
                Some(value) => self.with(local, value, |planner| planner.plan(&args[1]))?,
                None => return Ok(None),
            },
            Op::Reachable(set) => {
                return Ok(self.shelf.reachable[set as usize].clone().map(Plan::Within));
            }
            Op::Not => Plan::Not(Box::new(self.operand(term, 0)?)),
            Op::And | Op::Or => until(
                term.op == Op::Or,
                [self.operand(term, 0)?, self.operand(term, 1)?],
            ),
            Op::Implies => until(
                true,
                [
                    Plan::Not(Box::new(self.operand(term, 0)?)),
                    self.operand(term, 1)?,
                ],
            ),
            Op::If => Plan::If(Box::new([
                self.operand(term, 0)?,
                self.operand(term, 1)?,
                self.operand(term, 2)?,
            ])),
            Op::Prime => Plan::After(Box::new(self.operand(term, 0)?)),
            Op::Unary(Unary::Abs) => Plan::Abs(Box::new(self.operand(term, 0)?)),
            Op::AnyFired(label) => Plan::Moves(u64::MAX, Some(label)),
            Op::Unary(op @ (Unary::Moved | Unary::Fired(_))) => {
                let Some(Value::Processor(p)) = self.constant(&args[0]) else {
                    return Ok(None);
                };
                Plan::Moves(
                    1 << p,
                    if let Unary::Fired(label) = op {
                        Some(label)
                    } else {
                        None
                    },
                )
            }
            Op::Binary(
                op @ (Binary::Compare(_) | Binary::Add | Binary::Subtract | Binary::Multiply),
            ) if args.iter().all(|arg| arg.ty.is_scalar()) => Plan::Binary(
                op,
                Box::new([self.operand(term, 0)?, self.operand(term, 1)?]),
            ),
            Op::Binary(Binary::Member) if args[0].ty.is_scalar() => {
                let number = |member| {
                    if let Value::Int(number) = member {
                        Some(number)
                    } else {
                        None
                    }
                };
                let members = self
                    .members(&args[1])
                    .and_then(|members| members.into_iter().map(number).collect());
                let Some(members) = members else {
                    return Ok(None);
                };
                Plan::Among(Box::new(self.operand(term, 0)?), members)
            }
            Op::Unary(Unary::Size) if args[0].unfolded().op == Op::Fold(Fold::Filter) => {
                return self.fold(Fold::Count, &args[0].unfolded().args[0]);
            }
            Op::Fold(fold @ (Fold::All | Fold::Some | Fold::Count | Fold::Sum)) => {
                return self.fold(fold, &args[0]);
            }
            Op::Fold(Fold::One) => {
                let Some(count) = self.fold(Fold::Count, &args[0])? else {
                    return Ok(None);
                };
                Plan::Binary(
                    Binary::Compare(Comparison::Equal),
                    Box::new([count, Plan::Constant(Word::number(1))]),
                )
            }
            _ => return Ok(None),
        }))
    }

    fn fold(&mut self, fold: Fold, nest: &Term) -> Result<Option<Plan>, Halt> {
        let Some(parts) = self.unroll(fold, nest)? else {
            return Ok(None);
        };
        Ok(Some(match fold {
            Fold::Count => Plan::Count(parts),
            Fold::Sum => Plan::Sum(parts),
            _ => until(fold == Fold::Some, parts),
        }))
    }

    /// One part for each binding of a nest, if its sets are constant.
    fn unroll(&mut self, fold: Fold, nest: &Term) -> Result<Option<Vec<Plan>>, Halt> {
        match nest.op {
            Op::Each(local) => {
                let Some(members) = self.members(&nest.args[0]) else {
                    return Ok(None);
                };
                let mut parts = Vec::new();
                for member in members {
                    match self.with(local, member, |planner| planner.unroll(fold, &nest.args[1]))? {
                        Some(inner) => parts.extend(inner),
                        None => return Ok(None),
                    }
                }
                Ok(Some(parts))
            }
            Op::When if matches!(nest.args[1].op, Op::Each(_)) => Ok(None),
            Op::When => {
                let condition = self.plan(&nest.args[0])?;
                let neutral = if fold == Fold::Sum {
                    Word::number(0)
                } else {
                    Word::truth(fold == Fold::All)
                };
                let only = self
                    .unroll(fold, &nest.args[1])?
                    .and_then(|parts| <[Plan; 1]>::try_from(parts).ok());
                Ok(only.map(|[only]| {
                    vec![Plan::If(Box::new([
                        condition,
                        only,
                        Plan::Constant(neutral),
                    ]))]
                }))
            }
            _ => Ok(Some(vec![self.plan(nest)?])),
        }
    }
}

/// Joins parts by one connective, flatly and without those that cannot end it.
fn until(end: bool, parts: impl IntoIterator<Item = Plan>) -> Plan {
    let flat = parts.into_iter().flat_map(|part| match part {
        Plan::Until(inner, parts) if inner == end => parts,
        Plan::Constant(word) if word == Word::truth(!end) => Vec::new(),
        part => vec![part],
    });
    Plan::Until(end, flat.collect())
}
