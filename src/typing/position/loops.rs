//! Tells from the form of a loop's body that its turns can be taken in any order.

use std::collections::{HashMap, HashSet};

use crate::typing::term::{Binary, Local, Op, Term};

/// How the turns of a loop write one variable, if any order of the turns gives the same result.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Commuting {
    /// Each turn writes the entry of its own member.
    OwnEntry,
    /// Each combines the variable with something by an operator, and perhaps takes the remainder by a constant.
    Accumulation { operator: Op, modulus: Option<Op> },
    /// Each writes this literal.
    Constant(Op),
}

pub struct Loop<'a> {
    pub body: &'a Term,
    pub member: Local,
    pub mover: Local,
    /// The reads that are surely of another processor than the mover, and so see no turn's writes.
    pub foreign_reads: &'a HashSet<*const Term>,
}

impl Loop<'_> {
    pub fn commutes(&self) -> bool {
        let names = self.names_of_member();
        let is_own_entry = |index: &Term| names.contains(&index.op);
        let mut writes: HashMap<u32, Commuting> = HashMap::new();
        let mut accumulators: HashSet<*const Term> = HashSet::new();
        let clash = self.body.find(&mut |term| {
            let Op::Assign(variable) = term.op else {
                return false;
            };
            let kind = match &term.args[..] {
                [index, _] if is_own_entry(index) => Commuting::OwnEntry,
                [value] if matches!(value.op, Op::Literal(_)) => Commuting::Constant(value.op),
                [value] => {
                    let Some((kind, accumulator)) = self.accumulation(value, variable) else {
                        return true;
                    };
                    accumulators.insert(accumulator);
                    kind
                }
                _ => return true,
            };
            *writes.entry(variable).or_insert(kind) != kind
        });
        let mut sees_other_turn = |term: &Term| {
            matches!(term.op, Op::Read(variable) if writes.contains_key(&variable))
                && !term.args.get(1).is_some_and(is_own_entry)
                && !accumulators.contains(&std::ptr::from_ref(term))
                && !self.foreign_reads.contains(&std::ptr::from_ref(term))
        };
        clash.is_none() && self.body.find(&mut sees_other_turn).is_none()
    }

    /// A simultaneous assignment holds its indices under names of their own.
    fn names_of_member(&self) -> Vec<Op> {
        let mut names = vec![Op::Local(self.member)];
        self.body.walk(&mut |term| {
            if let Op::Let(local) = term.op
                && names.contains(&term.args[0].op)
            {
                names.push(Op::Local(local));
            }
        });
        names
    }

    /// For `x_p + e`, `(x_p + e) mod K` and their like: how it accumulates, and the `x_p`.
    fn accumulation<'t>(&self, value: &'t Term, variable: u32) -> Option<(Commuting, &'t Term)> {
        let (combined, modulus) = match (value.op, &value.args[..]) {
            (Op::Binary(Binary::Modulo), [sum, modulus])
                if family(sum.op) == Some(Op::Binary(Binary::Add))
                    && matches!(modulus.op, Op::Literal(_) | Op::Constant(_) | Op::Given(_)) =>
            {
                (sum, Some(modulus.op))
            }
            _ => (value, None),
        };
        let operator = family(combined.op)?;
        let is_own = |term: &Term| {
            term.op == Op::Read(variable)
                && matches!(&term.args[..], [owner] if owner.op == Op::Local(self.mover))
        };
        let mut operands = vec![combined];
        while let Some(operand) = operands.pop() {
            match operand.op {
                _ if is_own(operand) => {
                    return Some((Commuting::Accumulation { operator, modulus }, operand));
                }
                op if family(op) != Some(operator) => {}
                Op::Binary(Binary::Subtract | Binary::Difference) => {
                    operands.push(&operand.args[0])
                }
                _ => operands.extend(&operand.args),
            }
        }
        None
    }
}

/// The operator that stands for all whose repetitions commute with those of this one.
fn family(op: Op) -> Option<Op> {
    use Binary::*;
    match op {
        Op::Binary(Subtract) => Some(Op::Binary(Add)),
        Op::And
        | Op::Or
        | Op::Binary(Add | Multiply | Least | Greatest | Union | Intersection | Difference) => {
            Some(op)
        }
        _ => None,
    }
}
