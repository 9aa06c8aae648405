//! Evaluates the domains at every processor, and lays the variables out in rows of cells.

use std::ops::Range;

use prefetch_index::prefetch_index;
use rustc_hash::FxHashMap;

use super::domain::{Holding, Members, Slot};
use super::{Code, EvalContext, EvalError, Machine, Value};
use crate::base::limits;
use crate::base::text::grouped;
use crate::typing::{Binary, Holds, Local, Op, Protocol, Term, Type, Variable};
use crate::vm::Slice;

#[derive(Debug, Default)]
pub struct Layout {
    /// Where each row starts, and where the last ends.
    starts: Vec<u32>,
    shape_of: Vec<u32>,
    shapes: Vec<Shape>,
    /// The width of every row, if all are as wide. It saves a large network a look-up that would miss the cache.
    width: Option<usize>,
}

/// The variables of a processor. Many processors have the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Shape {
    slots: Vec<Slot>,
    /// For each variable, its slots and its indices.
    variables: Vec<(Range<u32>, Members)>,
}

impl Layout {
    pub fn cells(&self) -> usize {
        self.starts.last().map_or(0, |&end| end as usize)
    }

    #[inline]
    pub fn start(&self, p: u32) -> usize {
        self.width.map_or_else(
            || self.starts[p as usize] as usize,
            |width| p as usize * width,
        )
    }

    #[inline]
    pub fn row(&self, p: u32) -> Range<usize> {
        self.start(p)..self.start(p + 1)
    }

    #[inline]
    fn shape(&self, p: u32) -> &Shape {
        if let [only] = &self.shapes[..] {
            only
        } else {
            &self.shapes[self.shape_of[p as usize] as usize]
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, p: u32) {
        if self.shapes.len() > 1 {
            prefetch_index(&self.shape_of, p as usize);
        }
    }

    #[inline]
    pub fn slots(&self, p: u32) -> &[Slot] {
        &self.shape(p).slots
    }
}

/// The variables that take one cell come first in a row, so their places are the same in all.
pub fn single_cells(protocol: &Protocol) -> Vec<Option<u32>> {
    let mut cells = 0..;
    let is_single =
        |variable: &Variable| variable.index.is_none() && matches!(variable.holds, Holds::Member);
    protocol
        .variables
        .iter()
        .map(|variable| is_single(variable).then(|| cells.next()).flatten())
        .collect()
}

/// A set in a declaration: the operands of its unions, compiled apart so that a range is never listed.
struct Declared<'a> {
    term: &'a Term,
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

impl Machine {
    #[inline]
    pub fn slots(&self, p: u32) -> &[Slot] {
        self.layout.slots(p)
    }

    /// A number that is equal for processors whose local states are numbered alike, each as seen from itself.
    /// `None` if a domain holds a processor by its position.
    pub fn relative_shape(&self, p: u32) -> Option<u32> {
        let is_relative = |members: &Members, ty: &Type| {
            let is_plain =
                |member: &Value| member.is_scalar() && !matches!(member, Value::Processor(_));
            !ty.may_hold_processor()
                || members.span == 0 && self.heap.get(members.listed).iter().all(is_plain)
        };
        let (shape, variables) = (self.layout.shape(p), &self.protocol.variables);
        let mut indices = variables.iter().zip(&shape.variables);
        let is_all = shape
            .slots
            .iter()
            .all(|slot| is_relative(&slot.members, &variables[slot.variable as usize].ty))
            && indices.all(|(variable, (_, set))| {
                variable
                    .index
                    .iter()
                    .all(|index| is_relative(set, &index.1.ty))
            });
        is_all.then(|| self.layout.shape_of[p as usize])
    }

    /// The least value, if every processor has just one variable, and all hold the same range of integers.
    pub fn least_of_lone_range(&self) -> Option<i64> {
        let [Shape { slots, .. }] = &self.layout.shapes[..] else {
            return None;
        };
        let [
            Slot {
                holding: Holding::Member,
                members,
                ..
            },
        ] = slots[..]
        else {
            return None;
        };
        let Value::Int(least) = members.first else {
            return None;
        };
        (members.count() == members.span).then_some(least)
    }

    /// The slots of one variable: one, or one for each index.
    pub fn slots_of(&self, p: u32, variable: u32) -> &[Slot] {
        let shape = self.layout.shape(p);
        let slots = &shape.variables[variable as usize].0;
        &shape.slots[slots.start as usize..slots.end as usize]
    }

    /// The indices of a variable, in the order of its slots.
    pub fn indices(&self, p: u32, variable: u32) -> impl Iterator<Item = Value> {
        let indices = &self.layout.shape(p).variables[variable as usize].1;
        (0..indices.count()).map(move |number| indices.get(&self.heap, p, number))
    }

    /// The place among `p`'s slots of a variable, or of one index of it.
    #[inline]
    pub(super) fn slot_number(
        &mut self,
        p: u32,
        variable: u32,
        index: Option<Value>,
    ) -> Result<usize, EvalError> {
        let (slots, indices) = &self.layout.shape(p).variables[variable as usize];
        let Some(index) = index else {
            return Ok(slots.start as usize);
        };
        let index = self.heap.normal(index, &mut self.stack)?;
        match indices.find(&self.heap, p, index) {
            Some((place, _)) => Ok(slots.start as usize + place as usize),
            None => {
                let name = &self.protocol.variables[variable as usize].name.text;
                let (index, p) = (self.show(index), self.show(Value::Processor(p)));
                Err(EvalError::new(format!(
                    "{index} is not an index of `{name}` at processor {p}"
                )))
            }
        }
    }

    pub(super) fn lay_out(&mut self) -> Result<Layout, EvalError> {
        let protocol = self.protocol.clone();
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
        for p in self.network.processors() {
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
                shape
                    .variables
                    .push((first..shape.slots.len() as u32, indices.unwrap_or_default()));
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
        let mut declare = |term: &'a Term| {
            let (mut left, mut parts) = (vec![term], Vec::new());
            while let Some(part) = left.pop().map(Term::unfolded) {
                match part.op {
                    Op::Binary(Binary::Union) => left.extend(part.args.iter().rev()),
                    _ => parts.push(self.compile(part, &parameters)),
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
            &self.protocol.variables[variable as usize].holds,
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
                .all(|&end| whole.place_in_span(member(end)).is_some());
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
        listed.retain(|&member| members.place_in_span(member).is_none());
        listed.sort_unstable_by(|&a, &b| self.heap.ascending(a, b));
        listed.dedup_by(|a, b| self.heap.equal(*a, *b));

        let is_neighbour = |member: &Value| matches!(self.heap.port(p, *member), Some(1..));
        let degree = self.network.neighbours(p).len();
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
