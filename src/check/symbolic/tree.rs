//! Runs bytecode on every configuration at once, by branching on what it reads.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Result;
use super::set::Set;
use super::space::SymbolicSpace;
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
enum TreeNode<T> {
    Leaf(T),
    /// A field, and the node for each of its values.
    Fork(usize, Vec<u32>),
}

/// What a run gives in every configuration: a decision tree whose equal parts are shared.
pub struct DecisionTree<T> {
    /// Children come before their parents.
    nodes: Vec<TreeNode<T>>,
    root: u32,
    _lease: Lease,
}

impl<T: Leaf> DecisionTree<T> {
    /// Tabulates `run` on all configurations. It may depend on the fields `known`, and on those that the VM logs as read.
    pub fn grow(
        space: &SymbolicSpace,
        vm: &mut Vm,
        known: &[usize],
        run: impl FnMut(&mut Vm, &[Value]) -> Result<T>,
    ) -> Result<Self> {
        let encoding = &space.encoding;
        vm.reads = Some(Vec::new());
        let mut builder = TreeBuilder {
            space,
            cells: encoding.cells(vm, &vec![false; encoding.levels as usize]),
            vm,
            run,
            known,
            met: Vec::new(),
            is_met: vec![false; encoding.fields.len()],
            numbers: FxHashMap::default(),
            lease: space.store.budget.empty_lease(),
            runs: 0,
        };
        let root = builder.subtree(0);
        builder.vm.reads = None;
        let root = root?;
        let mut nodes: Vec<_> = builder.numbers.into_iter().collect();
        nodes.sort_unstable_by_key(|&(_, number)| number);
        Ok(Self {
            root,
            nodes: nodes.into_iter().map(|(node, _)| node).collect(),
            _lease: builder.lease,
        })
    }

    /// The different results of the run.
    pub fn leaves(&self) -> impl Iterator<Item = &T> {
        self.nodes.iter().filter_map(|node| match node {
            TreeNode::Leaf(leaf) => Some(leaf),
            TreeNode::Fork(..) => None,
        })
    }

    /// The set that, in each configuration, is what `meaning` makes of its leaf.
    pub fn set(
        &self,
        space: &SymbolicSpace,
        mut meaning: impl FnMut(&T) -> Result<Set>,
    ) -> Result<Set> {
        let mut sets: Vec<Set> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            space.store.budget.go_on()?;
            sets.push(match node {
                TreeNode::Leaf(leaf) => meaning(leaf)?,
                TreeNode::Fork(field, children) => {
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
    pub fn such_that(&self, space: &SymbolicSpace, test: impl Fn(&T) -> bool) -> Result<Set> {
        if !self.leaves().any(&test) {
            return Ok(space.none.clone());
        }
        self.set(space, |leaf| Ok(space.store.constant(test(leaf))))
    }
}

/// Builds a [`DecisionTree`] depth first, with one run for each leaf.
struct TreeBuilder<'a, T, Run> {
    space: &'a SymbolicSpace,
    vm: &'a mut Vm,
    run: Run,
    /// Every run counts as having read these.
    known: &'a [usize],
    /// A field that is not being branched on has its first value.
    cells: Vec<Value>,
    /// The fields that the last run read, in the order in which it first did.
    met: Vec<usize>,
    is_met: Vec<bool>,
    numbers: FxHashMap<TreeNode<T>, u32>,
    lease: Lease,
    runs: u64,
}

impl<T: Leaf, Run: FnMut(&mut Vm, &[Value]) -> Result<T>> TreeBuilder<'_, T, Run> {
    /// The number of a node, which is the same for all that are equal.
    fn number(&mut self, node: TreeNode<T>) -> Result<u32> {
        let next = self.numbers.len() as u32;
        match self.numbers.entry(node) {
            Entry::Occupied(known) => Ok(*known.get()),
            Entry::Vacant(new) => {
                let heap_bytes = match new.key() {
                    TreeNode::Leaf(leaf) => leaf.heap_bytes(),
                    TreeNode::Fork(_, children) => size_of::<u32>() * children.capacity(),
                };
                self.lease.grow_by(NODE_BYTES + heap_bytes as u64)?;
                Ok(*new.insert(next))
            }
        }
    }

    /// Charges one run to the budget, and gives up on a tree that is too large.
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
                field.write(self.vm, rng.below(field.values), &mut cells);
            }
            (self.run)(self.vm, &cells)?;
            let reads = self.vm.reads.replace(Vec::new()).unwrap_or_default();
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
        self.space.encoding.field_of[self.vm.row(owner).start + cell as usize]
    }

    /// Adds to `met` the fields that the last run was the first to read.
    fn note_reads(&mut self) {
        let mut reads = self.vm.reads.take().unwrap_or_default();
        for &field in self.known {
            self.meet(field);
        }
        for (owner, cell) in reads.drain(..) {
            self.meet(self.field_of(owner, cell));
        }
        self.vm.reads = Some(reads);
    }

    #[inline]
    fn meet(&mut self, field: usize) {
        if !self.is_met[field] {
            self.is_met[field] = true;
            self.met.push(field);
        }
    }

    /// The tree of the configurations that agree with `cells` on the first `fixed` fields met.
    fn subtree(&mut self, fixed: usize) -> Result<u32> {
        self.count_run()?;
        let leaf = (self.run)(self.vm, &self.cells)?;
        self.note_reads();

        // The run stands for the first value of each new field. Try the others, the last field first.
        let mut node = self.number(TreeNode::Leaf(leaf))?;
        while self.met.len() > fixed {
            let depth = self.met.len();
            let index = self.met[depth - 1];
            let field = &self.space.encoding.fields[index];
            let mut children = vec![node];
            for digit in 1..field.values {
                field.write(self.vm, digit, &mut self.cells);
                children.push(deeper(|| self.subtree(depth))?);
            }
            field.write(self.vm, 0, &mut self.cells);
            self.is_met[index] = false;
            self.met.pop();
            if children.iter().any(|&child| child != node) {
                node = self.number(TreeNode::Fork(index, children))?;
            }
        }
        Ok(node)
    }
}
