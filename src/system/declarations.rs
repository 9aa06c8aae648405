//! Evaluates the domains at every processor, and lays the variables out in rows of cells.

use rustc_hash::FxHashMap;

use crate::base::limits;
use crate::base::text::grouped;
use crate::ir::{Binary, Expr, Holds, Local, Variable};
use crate::vm::{
    Code, EvalContext, EvalError, Holding, Layout, Members, Shape, Slice, Slot, Value, Vm,
    single_cells,
};

/// A set in a declaration: the operands of its unions, compiled apart so that a range is never listed.
struct Declared<'a> {
    term: &'a Expr,
    parts: Vec<Code>,
    /// Its value, once found, if it is the same for all.
    constant: Option<Members>,
}

struct Declaration<'a> {
    indices: Option<Declared<'a>>,
    domain: Declared<'a>,
    drawn: Option<Declared<'a>>,
    longest: Option<Code>,
}

/// The lists that have been stored.
#[derive(Default)]
struct Known {
    lists: FxHashMap<Vec<Value>, Slice>,
    spare: Vec<Value>,
}

impl Vm {
    pub(super) fn lay_out(&mut self) -> Result<Layout, EvalError> {
        let protocol = self.system.protocol.clone();
        let singles = single_cells(&protocol);
        let mut declarations: Vec<_> = protocol
            .variables
            .iter()
            .map(|variable| self.declaration(variable))
            .collect();
        let mut layout = Layout {
            starts: vec![0],
            ..Layout::default()
        };
        let (mut known, mut numbers) = (Known::default(), FxHashMap::<Shape, u32>::default());
        let mut shape = Shape::default();
        for p in self.system.network.processors() {
            let mut width = singles.iter().flatten().count() as u64;
            shape.slots.clear();
            shape.variables.clear();
            for ((variable, declaration), single) in (0..).zip(&mut declarations).zip(&singles) {
                let fits = |cells: u64| match cells.saturating_add(layout.cells() as u64)
                    <= limits::CELLS as u64
                {
                    true => Ok(()),
                    false => {
                        Err(too_many_cells().at(protocol.variables[variable as usize].name.span))
                    }
                };
                let indices = declaration
                    .indices
                    .as_mut()
                    .map(|set| self.declared(set, p, Value::Bottom, &mut known));
                let (first, indices) = (shape.slots.len() as u32, indices.transpose()?);
                let count = indices.map_or(1, |indices| indices.count());
                fits(count.saturating_mul(SLOT_CELLS))?;
                for number in 0..count {
                    let index =
                        indices.map_or(Value::Bottom, |indices| indices.get(&self.heap, p, number));
                    let slot = self.slot(variable, declaration, p, index, &mut known)?;
                    shape.slots.push(Slot {
                        cell: single.unwrap_or(width as u32),
                        ..slot
                    });
                    width = width.saturating_add(if single.is_some() { 0 } else { slot.width() });
                    fits(width)?;
                }
                shape.variables.push(crate::vm::VariableSlots {
                    slots: first..shape.slots.len() as u32,
                    indices: indices.unwrap_or_default(),
                });
            }
            let last = layout
                .shape_of
                .last()
                .copied()
                .filter(|&last| layout.shapes[last as usize] == shape);
            let number = last
                .or_else(|| numbers.get(&shape).copied())
                .unwrap_or_else(|| {
                    numbers.insert(shape.clone(), layout.shapes.len() as u32);
                    layout.shapes.push(shape.clone());
                    layout.shapes.len() as u32 - 1
                });
            layout.shape_of.push(number);
            layout.starts.push((layout.cells() as u64 + width) as u32);
        }
        let width = layout.row(0).len();
        layout.width = self
            .system
            .network
            .processors()
            .all(|p| layout.row(p).len() == width)
            .then_some(width);
        Ok(layout)
    }

    fn declaration<'a>(&mut self, variable: &'a Variable) -> Declaration<'a> {
        let parameters: Vec<Local> = [variable.owner]
            .into_iter()
            .chain(variable.index.iter().map(|i| i.0))
            .collect();
        let mut declare = |term: &'a Expr| {
            let (mut left, mut parts) = (vec![term], Vec::new());
            while let Some(part) = left.pop().map(Expr::unfolded) {
                match part.as_binary(Binary::Union) {
                    Some((first, second)) => left.extend([second, first]),
                    None => parts.push(self.compile(part, &parameters)),
                }
            }
            Declared {
                term,
                parts,
                constant: None,
            }
        };
        let indices = variable.index.as_ref().map(|(_, set)| declare(set));
        let (domain, drawn) = (
            declare(&variable.domain),
            variable.drawn.as_ref().map(declare),
        );
        let longest = if let Holds::Sequence(longest) = &variable.holds {
            Some(longest)
        } else {
            None
        };
        Declaration {
            indices,
            domain,
            drawn,
            longest: longest.map(|term| self.compile(term, &parameters)),
        }
    }

    fn at_index(&mut self, code: Code, p: u32, index: Value) -> Result<Value, EvalError> {
        self.evaluate(
            code,
            &[Value::Processor(p), index][..code.arity as usize],
            &EvalContext::default(),
        )
    }

    fn slot(
        &mut self,
        variable: u32,
        declaration: &mut Declaration<'_>,
        p: u32,
        index: Value,
        known: &mut Known,
    ) -> Result<Slot, EvalError> {
        let span = declaration.domain.term.span;
        let members = self.declared(&mut declaration.domain, p, index, known)?;
        let holding = match (
            declaration.longest,
            &self.system.protocol.variables[variable as usize].holds,
        ) {
            (Some(code), _) => {
                let longest = self.at_index(code, p, index)?;
                match self.integer(longest).map_err(|fault| fault.at(span))? {
                    ..0 => {
                        return Err(
                            EvalError::new("the length of this sequence is negative").at(span)
                        );
                    }
                    longest => Holding::Sequence(longest.min(u32::MAX.into()) as u32),
                }
            }
            (None, Holds::Subset) => Holding::Subset,
            (None, _) => Holding::Member,
        };
        let mut drawn = members;
        let mut last = span;
        if let Some(declared) = &mut declaration.drawn {
            (drawn, last) = (
                self.declared(declared, p, index, known)?,
                declared.term.span,
            );
            if !self.includes(&members, &drawn, p) {
                return Err(
                    EvalError::new("this has members outside the variable's domain").at(last),
                );
            }
        }
        if holding == Holding::Member && drawn.count() == 0 {
            return Err(EvalError::new(format!(
                "this set is empty at processor {}",
                self.show(Value::Processor(p))
            ))
            .at(last));
        }
        Ok(Slot {
            variable,
            cell: 0,
            holding,
            members,
            drawn,
        })
    }

    fn includes(&self, whole: &Members, part: &Members, p: u32) -> bool {
        let member = |number| part.get(&self.heap, p, number);
        let span = u64::from(part.below)..part.span.saturating_add(part.below.into());
        let ends = [span.start, span.end.saturating_sub(1)];
        let is_inside = part.span > 0
            && ends
                .iter()
                .all(|&end| whole.index_in_span(member(end)).is_some());
        let skipped = if is_inside { span } else { 0..0 };
        (0..skipped.start)
            .chain(skipped.end..part.count())
            .all(|number| whole.find(&self.heap, p, member(number)).is_some())
    }

    fn declared(
        &mut self,
        set: &mut Declared<'_>,
        p: u32,
        index: Value,
        known: &mut Known,
    ) -> Result<Members, EvalError> {
        if let Some(members) = set.constant {
            return Ok(members);
        }
        let members = self
            .gather_members(set, p, index, known)
            .map_err(|fault| fault.at(set.term.span))?;
        if set.term.is_closed() && !set.term.ty.may_hold_processor() {
            set.constant = Some(members);
        }
        Ok(members)
    }

    fn gather_members(
        &mut self,
        set: &Declared<'_>,
        p: u32,
        index: Value,
        known: &mut Known,
    ) -> Result<Members, EvalError> {
        let mut members = Members::default();
        let listed = &mut known.spare;
        listed.clear();
        for &code in &set.parts {
            let part = self.at_index(code, p, index)?;
            members.is_local |= part.orderer() == Some(p);
            match self.set(part)? {
                // A large constant is shared, not copied for each processor.
                Value::Set(slice)
                    if set.parts.len() == 1 && slice.length > 64 && self.heap.is_lasting(slice) =>
                {
                    return Ok(Members {
                        listed: slice,
                        ..members
                    });
                }
                Value::Range(range) if members.span == 0 => {
                    let (low, high) = self.heap.ends(range);
                    members.is_unbounded = low == i64::MIN || high == i64::MAX;
                    (members.first, members.span) = (Value::Int(low), self.heap.count(part));
                }
                Value::Everyone => {
                    (members.first, members.span) = (Value::Processor(0), self.size().into())
                }
                _ => {
                    self.heap.list(part, listed)?;
                    if !listed.iter().all(|member| member.is_scalar()) {
                        self.heap.keep();
                    }
                }
            }
        }
        listed.retain(|&member| members.index_in_span(member).is_none());
        listed.sort_unstable_by(|&a, &b| self.heap.ascending(a, b));
        listed.dedup_by(|a, b| self.heap.equal(*a, *b));

        let is_neighbour = |member: &Value| matches!(self.heap.port(p, *member), Some(1..));
        let degree = self.system.network.neighbours(p).len();
        if listed.iter().filter(|member| is_neighbour(member)).count() == degree {
            members.neighbours = degree as u32;
            listed.retain(|member| !is_neighbour(member));
        }
        members.own = listed.contains(&Value::Processor(p));
        listed.retain(|&member| member != Value::Processor(p));
        members.below = listed.partition_point(|&member| member < members.first) as u32;
        members.listed = match known.lists.get(listed) {
            Some(&slice) => slice,
            None => {
                self.heap.clear();
                let slice = self.heap.put(listed)?;
                self.heap.keep();
                known.lists.insert(listed.clone(), slice);
                slice
            }
        };
        Ok(members)
    }
}

/// The memory that describing one slot takes, in cells.
const SLOT_CELLS: u64 = (2 * size_of::<Slot>() / size_of::<Value>()) as u64;

fn too_many_cells() -> EvalError {
    EvalError::limit(format!(
        "a configuration would hold more than the limit of {} values",
        grouped(limits::CELLS)
    ))
}
