//! Evaluates the sets in the declaration of a variable: its indices, its domain, and what it is drawn from.

use rustc_hash::FxHashMap;

use crate::base::diagnostic::Span;
use crate::ir::{Binary, Expr, Local};
use crate::vm::{Code, EvalContext, EvalError, Heap, Members, Slice, Value, Vm};

/// A constant set with more members than this is used as it lies in the heap, and not sorted for each processor.
const LARGE_SET: u32 = 64;

/// A set in a declaration.
pub(super) struct DeclaredSet<'a> {
    expr: &'a Expr,
    /// The operands of its unions, compiled apart so that a range is never listed.
    parts: Vec<Code>,
    /// The set's value, once found, if it is the same for all processors.
    constant: Option<Members>,
}

/// The lists of members that lie in the heap, so that equal domains get equal descriptions.
#[derive(Default)]
pub(super) struct MemberLists {
    stored: FxHashMap<Vec<Value>, Slice>,
    /// The list that is being built.
    pending: Vec<Value>,
}

/// Evaluates a part of a declaration at a processor and, if the code takes one, an index.
pub(super) fn evaluate_at(
    vm: &mut Vm,
    code: Code,
    p: u32,
    index: Value,
) -> Result<Value, EvalError> {
    let arguments = [Value::Processor(p), index];
    vm.evaluate(
        code,
        &arguments[..code.arity as usize],
        &EvalContext::default(),
    )
}

impl<'a> DeclaredSet<'a> {
    /// `parameters` are the variable's owner, and its index if it has one.
    pub fn compile(vm: &mut Vm, expr: &'a Expr, parameters: &[Local]) -> Self {
        let mut parts = Vec::new();
        let mut stack = vec![expr];
        while let Some(part) = stack.pop().map(Expr::unfolded) {
            match part.as_binary(Binary::Union) {
                Some((first, second)) => stack.extend([second, first]),
                None => parts.push(vm.compile(part, parameters)),
            }
        }
        Self {
            expr,
            parts,
            constant: None,
        }
    }

    pub fn span(&self) -> Span {
        self.expr.span
    }

    /// The members of the set at one processor and index.
    pub fn members(
        &mut self,
        vm: &mut Vm,
        p: u32,
        index: Value,
        lists: &mut MemberLists,
    ) -> Result<Members, EvalError> {
        if let Some(members) = self.constant {
            return Ok(members);
        }
        let members = self
            .evaluate(vm, p, index, lists)
            .map_err(|error| error.at(self.span()))?;
        if self.expr.is_closed() && !self.expr.ty.may_hold_processor() {
            self.constant = Some(members);
        }
        Ok(members)
    }

    /// Evaluates each part. The first range, or `V`, becomes the span, and the other members are listed.
    fn evaluate(
        &self,
        vm: &mut Vm,
        p: u32,
        index: Value,
        lists: &mut MemberLists,
    ) -> Result<Members, EvalError> {
        let mut members = Members::default();
        lists.pending.clear();
        for &code in &self.parts {
            let part = evaluate_at(vm, code, p, index)?;
            members.is_local |= part.orderer() == Some(p);
            match vm.set(part)? {
                Value::Set(listed)
                    if self.parts.len() == 1
                        && listed.length > LARGE_SET
                        && vm.heap.is_lasting(listed) =>
                {
                    return Ok(Members { listed, ..members });
                }
                Value::Range(range) if members.span == 0 => {
                    let (low, high) = vm.heap.ends(range);
                    members.is_unbounded = low == i64::MIN || high == i64::MAX;
                    members.first = Value::Int(low);
                    members.span = vm.heap.count(part);
                }
                Value::Everyone => {
                    members.first = Value::Processor(0);
                    members.span = vm.size().into();
                }
                _ => {
                    vm.heap.list(part, &mut lists.pending)?;
                    if !lists.pending.iter().all(|member| member.is_scalar()) {
                        vm.keep();
                    }
                }
            }
        }
        make_relative(vm, p, &mut members, &mut lists.pending);
        members.listed = lists.store_pending(&mut vm.heap)?;
        Ok(members)
    }
}

/// Sorts the listed members, and takes out those that `members` can describe without naming them: the span,
/// `p` itself, and its neighbours if all are there. Processors of one degree then get equal descriptions.
fn make_relative(vm: &Vm, p: u32, members: &mut Members, listed: &mut Vec<Value>) {
    let heap = &vm.heap;
    listed.retain(|&member| members.index_in_span(member).is_none());
    listed.sort_unstable_by(|&a, &b| heap.ascending(a, b));
    listed.dedup_by(|a, b| heap.equal(*a, *b));

    let is_neighbour = |member: &Value| matches!(heap.port(p, *member), Some(1..));
    let degree = vm.network.neighbours(p).len();
    if listed.iter().filter(|member| is_neighbour(member)).count() == degree {
        members.neighbours = degree as u32;
        listed.retain(|member| !is_neighbour(member));
    }
    members.own = listed.contains(&Value::Processor(p));
    listed.retain(|&member| member != Value::Processor(p));
    members.below = listed.partition_point(|&member| member < members.first) as u32;
}

impl MemberLists {
    /// Where the pending list lies in the heap for good. It is stored if it is new.
    fn store_pending(&mut self, heap: &mut Heap) -> Result<Slice, EvalError> {
        if let Some(&slice) = self.stored.get(&self.pending) {
            return Ok(slice);
        }
        heap.clear();
        let slice = heap.put(&self.pending)?;
        heap.keep();
        self.stored.insert(self.pending.clone(), slice);
        Ok(slice)
    }
}
