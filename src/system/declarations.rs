//! Evaluates the declarations of the variables at every processor, and lays the variables out in rows of cells.

use rustc_hash::FxHashMap;

use super::declared_sets::{DeclaredSet, MemberLists, evaluate_at};
use crate::base::limits;
use crate::base::text::grouped;
use crate::ir::{Holds, Variable, VariableId};
use crate::vm::{
    Code, EvalError, Heap, Holding, Layout, Members, RowShape, Slot, Value, VariableSlots, Vm,
    single_cells,
};

/// The memory that describing one slot takes, in cells.
const SLOT_CELLS: u64 = (2 * size_of::<Slot>() / size_of::<Value>()) as u64;

/// The layout of a configuration. The constants and the inputs must have their values.
pub(super) fn lay_out(vm: &mut Vm) -> Result<Layout, EvalError> {
    let protocol = vm.protocol.clone();
    let singles = single_cells(&protocol);
    let single_count = singles.iter().flatten().count() as u64;
    let mut declarations = Vec::new();
    for (number, variable) in VariableId::all().zip(&protocol.variables) {
        declarations.push(CompiledDeclaration::new(
            vm,
            number,
            variable,
            singles[number.index()],
        ));
    }
    let mut builder = LayoutBuilder::default();
    builder.layout.starts.push(0);
    for p in vm.network.processors() {
        builder.begin_row(single_count);
        for declaration in &mut declarations {
            builder.add_variable(vm, p, declaration)?;
        }
        builder.end_row();
    }
    let mut layout = builder.layout;
    let width = layout.row(0).len();
    if vm
        .network
        .processors()
        .all(|p| layout.row(p).len() == width)
    {
        layout.width = Some(width);
    }
    Ok(layout)
}

/// Builds a layout, a row at a time.
#[derive(Default)]
struct LayoutBuilder {
    layout: Layout,
    /// The index of each shape in the layout.
    shape_numbers: FxHashMap<RowShape, u32>,
    lists: MemberLists,
    /// The shape of the present row so far.
    shape: RowShape,
    /// The cells of the present row so far.
    width: u64,
}

impl LayoutBuilder {
    /// Begins a row whose first cells are reserved for the variables that take one each.
    fn begin_row(&mut self, single_cells: u64) {
        self.shape.slots.clear();
        self.shape.variables.clear();
        self.width = single_cells;
    }

    /// Adds the slots of a variable to the row of `p`: one, or one for each index.
    fn add_variable(
        &mut self,
        vm: &mut Vm,
        p: u32,
        declaration: &mut CompiledDeclaration<'_>,
    ) -> Result<(), EvalError> {
        let indices = match &mut declaration.indices {
            Some(set) => Some(set.members(vm, p, Value::Bottom, &mut self.lists)?),
            None => None,
        };
        let count = indices.map_or(1, |indices| indices.count());
        self.check_room(count.saturating_mul(SLOT_CELLS), declaration.variable)?;
        let first = self.shape.slots.len() as u32;
        for number in 0..count {
            let index = indices.map_or(Value::Bottom, |indices| indices.get(&vm.heap, p, number));
            let cell = declaration.single_cell.unwrap_or(self.width as u32);
            let slot = declaration.slot(vm, p, index, cell, &mut self.lists)?;
            if declaration.single_cell.is_none() {
                self.width = self.width.saturating_add(slot.width());
            }
            self.shape.slots.push(slot);
            self.check_room(self.width, declaration.variable)?;
        }
        self.shape.variables.push(VariableSlots {
            slots: first..self.shape.slots.len() as u32,
            indices: indices.unwrap_or_default(),
        });
        Ok(())
    }

    /// An error that blames a variable, if the finished rows and `more` cells would pass the limit.
    fn check_room(&self, more: u64, variable: &Variable) -> Result<(), EvalError> {
        if more.saturating_add(self.layout.cells() as u64) <= limits::CELLS as u64 {
            return Ok(());
        }
        let most = grouped(limits::CELLS);
        let message = format!("a configuration would hold more than the limit of {most} values");
        Err(EvalError::limit(message).at(variable.name.span))
    }

    fn end_row(&mut self) {
        let number = self.intern_shape();
        let end = self.layout.cells() as u64 + self.width;
        self.layout.shape_of.push(number);
        self.layout.starts.push(end as u32);
    }

    /// The index of the present shape, which is stored if it is new. Most rows are like the last, so that is tried first.
    fn intern_shape(&mut self) -> u32 {
        if let Some(&last) = self.layout.shape_of.last()
            && self.layout.shapes[last as usize] == self.shape
        {
            return last;
        }
        if let Some(&number) = self.shape_numbers.get(&self.shape) {
            return number;
        }
        let number = self.layout.shapes.len() as u32;
        self.shape_numbers.insert(self.shape.clone(), number);
        self.layout.shapes.push(self.shape.clone());
        number
    }
}

/// The declaration of a variable, ready to be evaluated at any processor.
struct CompiledDeclaration<'a> {
    number: VariableId,
    variable: &'a Variable,
    /// The variable's cell in every row, if it takes just one.
    single_cell: Option<u32>,
    indices: Option<DeclaredSet<'a>>,
    domain: DeclaredSet<'a>,
    drawn: Option<DeclaredSet<'a>>,
    /// The greatest length, if the variable holds a sequence.
    longest: Option<Code>,
}

impl<'a> CompiledDeclaration<'a> {
    /// Compiles the sets in a variable's declaration, as functions of its owner and of its index, if it has one.
    fn new(
        vm: &mut Vm,
        number: VariableId,
        variable: &'a Variable,
        single_cell: Option<u32>,
    ) -> Self {
        let mut parameters = vec![variable.owner];
        if let Some((index, _)) = &variable.index {
            parameters.push(*index);
        }
        let mut compile = |set| DeclaredSet::compile(vm, set, &parameters);
        let indices = variable.index.as_ref().map(|(_, set)| compile(set));
        let domain = compile(&variable.domain);
        let drawn = variable.drawn.as_ref().map(compile);
        let longest = match &variable.holds {
            Holds::Sequence(longest) => Some(vm.compile(longest, &parameters)),
            Holds::Member | Holds::Subset => None,
        };
        Self {
            number,
            variable,
            single_cell,
            indices,
            domain,
            drawn,
            longest,
        }
    }

    /// The slot of the variable at one processor and index. It is an error if no value can be drawn for it.
    fn slot(
        &mut self,
        vm: &mut Vm,
        p: u32,
        index: Value,
        cell: u32,
        lists: &mut MemberLists,
    ) -> Result<Slot, EvalError> {
        let members = self.domain.members(vm, p, index, lists)?;
        let holding = self.holding(vm, p, index)?;
        let mut drawn = members;
        if let Some(set) = &mut self.drawn {
            drawn = set.members(vm, p, index, lists)?;
            if !includes(&vm.heap, p, &members, &drawn) {
                let error = EvalError::new("this has members outside the variable's domain");
                return Err(error.at(set.span()));
            }
        }
        if holding == Holding::Member && drawn.count() == 0 {
            let set = self.drawn.as_ref().unwrap_or(&self.domain);
            let message = format!("this set is empty at processor {}", vm.show_processor(p));
            return Err(EvalError::new(message).at(set.span()));
        }
        Ok(Slot {
            variable: self.number,
            cell,
            holding,
            members,
            drawn,
        })
    }

    /// Whether the slot holds a member, a subset or a sequence, and how long that may be.
    fn holding(&self, vm: &mut Vm, p: u32, index: Value) -> Result<Holding, EvalError> {
        let Some(code) = self.longest else {
            let is_subset = matches!(self.variable.holds, Holds::Subset);
            return Ok(if is_subset {
                Holding::Subset
            } else {
                Holding::Member
            });
        };
        let span = self.domain.span();
        let value = evaluate_at(vm, code, p, index)?;
        let longest = vm.integer(value).map_err(|error| error.at(span))?;
        if longest < 0 {
            return Err(EvalError::new("the length of this sequence is negative").at(span));
        }
        Ok(Holding::Sequence(
            u32::try_from(longest).unwrap_or(u32::MAX),
        ))
    }
}

/// Whether `part ⊆ whole` at `p`. A span that lies within the other's is judged by its ends, as it may be vast.
fn includes(heap: &Heap, p: u32, whole: &Members, part: &Members) -> bool {
    let member = |number| part.get(heap, p, number);
    let is_in_span = |number| whole.index_in_span(member(number)).is_some();
    let span = u64::from(part.below)..part.span.saturating_add(part.below.into());
    let is_span_inside = !span.is_empty() && is_in_span(span.start) && is_in_span(span.end - 1);
    let skipped = if is_span_inside { span } else { 0..0 };
    let mut others = (0..skipped.start).chain(skipped.end..part.count());
    others.all(|number| whole.find(heap, p, member(number)).is_some())
}
