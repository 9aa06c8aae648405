//! Runs bytecode on every configuration at once, by branching on what it reads.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Result;
use super::set::Set;
use super::space::Space;
use crate::base::limits;
use crate::base::rng::Rng;
use crate::base::text::grouped;
use crate::check::{Lease, Stop};
use crate::syntax::deeper;
use crate::system::{Value, Vm};

/// What one run counts against the budget's effort.
const RUN_WORK: u64 = 200;

/// A node in a hash table that may just have doubled, and its copy in the finished tree.
const NODE_BYTES: u64 = 128;

/// After this many runs, a tree's size is estimated from as many random configurations as `PROBES`.
const RUNS_BEFORE_ESTIMATE: u64 = 1 << 14;
const PROBES: u64 = 256;

/// What a run gives.
pub trait Leaf: Clone + Eq + Hash {
    /// The bytes that it holds on the heap.
    fn heap_bytes(&self) -> usize;
}

impl Leaf for Option<Value> {
    fn heap_bytes(&self) -> usize {
        0
    }
}

impl Leaf for Option<Vec<u64>> {
    fn heap_bytes(&self) -> usize {
        self.as_ref()
            .map_or(0, |words| size_of::<u64>() * words.capacity())
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node<T> {
    Leaf(T),
    /// A field, and the node for each of its values.
    Fork(usize, Vec<u32>),
}

/// What a run gives in every configuration: a decision tree whose equal parts are shared.
pub struct Tree<T> {
    /// Children come before their parents.
    nodes: Vec<Node<T>>,
    root: u32,
    _lease: Lease,
}

impl<T: Leaf> Tree<T> {
    /// `run` may depend on the fields `known`, and on those that the machine says that it read.
    pub fn grow(
        space: &Space,
        machine: &mut Vm,
        known: &[usize],
        run: impl FnMut(&mut Vm, &[Value]) -> Result<T>,
    ) -> Result<Self> {
        let encoding = &space.encoding;
        let cells = encoding.cells(machine, &vec![false; encoding.levels as usize]);
        let (met, is_met) = (Vec::new(), vec![false; encoding.fields.len()]);
        machine.reads = Some(Vec::new());
        let numbers = FxHashMap::default();
        let lease = space.store.budget.empty_lease();
        let mut grower = Grower {
            space,
            machine,
            run,
            known,
            cells,
            met,
            is_met,
            numbers,
            lease,
            runs: 0,
        };
        let root = grower.run_from(0);
        grower.machine.reads = None;
        let root = root?;
        let mut nodes: Vec<_> = grower.numbers.into_iter().collect();
        nodes.sort_unstable_by_key(|node| node.1);
        Ok(Self {
            root,
            nodes: nodes.into_iter().map(|node| node.0).collect(),
            _lease: grower.lease,
        })
    }

    pub fn leaves(&self) -> impl Iterator<Item = &T> {
        self.nodes.iter().filter_map(|node| {
            if let Node::Leaf(leaf) = node {
                Some(leaf)
            } else {
                None
            }
        })
    }

    /// The set that, in each configuration, is what `meaning` makes of its leaf.
    pub fn set(&self, space: &Space, mut meaning: impl FnMut(&T) -> Result<Set>) -> Result<Set> {
        let mut sets: Vec<Set> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            space.store.budget.go_on()?;
            sets.push(match node {
                Node::Leaf(leaf) => meaning(leaf)?,
                Node::Fork(field, children) => {
                    let children = children
                        .iter()
                        .map(|&child| sets[child as usize].clone())
                        .collect();
                    space.by_value(space.encoding.fields[*field].bits, children)?
                }
            });
        }
        Ok(sets.swap_remove(self.root as usize))
    }

    /// The configurations whose leaf passes a test.
    pub fn such_that(&self, space: &Space, test: impl Fn(&T) -> bool) -> Result<Set> {
        match self.leaves().any(&test) {
            true => self.set(space, |leaf| Ok(space.store.constant(test(leaf)))),
            false => Ok(space.none.clone()),
        }
    }
}

struct Grower<'a, T, Run> {
    space: &'a Space,
    machine: &'a mut Vm,
    run: Run,
    /// Every run counts as having read these.
    known: &'a [usize],
    /// A field that is not being branched on has its first value.
    cells: Vec<Value>,
    /// The fields that the last run read, in the order in which it first did.
    met: Vec<usize>,
    is_met: Vec<bool>,
    numbers: FxHashMap<Node<T>, u32>,
    lease: Lease,
    runs: u64,
}

impl<T: Leaf, Run: FnMut(&mut Vm, &[Value]) -> Result<T>> Grower<'_, T, Run> {
    fn number(&mut self, node: Node<T>) -> Result<u32> {
        let next = self.numbers.len() as u32;
        match self.numbers.entry(node) {
            Entry::Occupied(known) => Ok(*known.get()),
            Entry::Vacant(new) => {
                let heap_bytes = match new.key() {
                    Node::Leaf(leaf) => leaf.heap_bytes(),
                    Node::Fork(_, children) => size_of::<u32>() * children.capacity(),
                };
                self.lease.grow_by(NODE_BYTES + heap_bytes as u64)?;
                Ok(*new.insert(next))
            }
        }
    }

    fn count_run(&mut self) -> Result<()> {
        self.space.store.budget.spend(RUN_WORK)?;
        self.runs += 1;
        if self.runs > limits::DIAGRAM_VIEWS
            || self.runs == RUNS_BEFORE_ESTIMATE && self.is_hopeless()?
        {
            let limit = grouped(limits::DIAGRAM_VIEWS);
            return Err(Stop::Beyond(format!(
                "an action or a condition has more than the limit of {limit} views"
            )));
        }
        Ok(())
    }

    /// Whether the views are all but certain to pass their limit, by Knuth's estimate of a tree's size: the
    /// mean, over random configurations, of the number of values that the fields which were read can take.
    /// Each probe is capped, which only lowers the estimate, so that no rare one decides it.
    fn is_hopeless(&mut self) -> Result<bool> {
        let encoding = &self.space.encoding;
        let cap = 8 * limits::DIAGRAM_VIEWS;
        let mut rng = Rng::new(0, 0);
        let mut cells = self.cells.clone();
        let mut total = 0;
        for _ in 0..PROBES {
            for field in &encoding.fields {
                field.write(self.machine, rng.below(field.values), &mut cells);
            }
            (self.run)(self.machine, &cells)?;
            let reads = self.machine.reads.replace(Vec::new()).unwrap_or_default();
            let read = reads
                .into_iter()
                .map(|(owner, cell)| self.field_of(owner, cell));
            let fields: BTreeSet<usize> = read.chain(self.known.iter().copied()).collect();
            let values = fields
                .into_iter()
                .map(|field| encoding.fields[field].values);
            total += values.fold(1, u64::saturating_mul).min(cap);
        }
        Ok(total / PROBES > limits::DIAGRAM_VIEWS / 2 * 3)
    }

    fn field_of(&self, owner: u32, cell: u32) -> usize {
        self.space.encoding.field_of[self.machine.row(owner).start + cell as usize]
    }

    /// The tree of the configurations that agree with `cells` on the first `fixed` fields met.
    fn run_from(&mut self, fixed: usize) -> Result<u32> {
        self.count_run()?;
        let leaf = (self.run)(self.machine, &self.cells)?;
        let mut reads = self.machine.reads.take().unwrap_or_default();
        let field_of = |(owner, cell)| {
            self.space.encoding.field_of[self.machine.row(owner).start + cell as usize]
        };
        for field in self
            .known
            .iter()
            .copied()
            .chain(reads.drain(..).map(field_of))
        {
            if !std::mem::replace(&mut self.is_met[field], true) {
                self.met.push(field);
            }
        }
        self.machine.reads = Some(reads);

        // The run stands for the first value of each new field. Try the others, the last field first.
        let mut node = self.number(Node::Leaf(leaf))?;
        while let Some(&number) = self.met.get(fixed..).and_then(<[usize]>::last) {
            let (field, depth) = (&self.space.encoding.fields[number], self.met.len());
            let mut children = vec![node];
            for digit in 1..field.values {
                field.write(self.machine, digit, &mut self.cells);
                children.push(deeper(|| self.run_from(depth))?);
            }
            field.write(self.machine, 0, &mut self.cells);
            self.is_met[number] = false;
            self.met.pop();
            if children.iter().any(|&child| child != node) {
                node = self.number(Node::Fork(number, children))?;
            }
        }
        Ok(node)
    }
}
