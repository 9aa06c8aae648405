//! Dependence analysis of `for` loops: whether the turns can be taken in any order.

use std::collections::{HashMap, HashSet};

use crate::ir::expr::{Atom, Expr, ExprKind};
use crate::ir::ids::{Local, VariableId};
use crate::ir::operators::{Binary, Connective, Literal};
use crate::ir::stmt::{Stmt, StmtKind};

/// How the turns of a loop bear on each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turns {
    /// Each turn touches only its own entries, so the order changes neither the result nor which
    /// expressions are evaluated.
    Independent,
    /// Every order that ends without an error gives the same result. The order may decide whether
    /// there is an error, as in an overflow or an early stop of `∧`.
    Commuting,
    /// The result may depend on the order.
    Ordered,
}

pub struct Loop<'a> {
    /// The name that the loop binds.
    pub member: Local,
    pub body: &'a Stmt,
    /// The processor that runs the loop. Without it, no accumulation is recognized.
    pub mover: Option<Local>,
    /// The reads that are surely of another processor than the mover, and so see no turn's writes.
    pub foreign_reads: &'a HashSet<*const Expr>,
}

/// A way to write a variable in which any order of the turns gives the same result.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Write {
    /// Each turn writes the entry of its own member.
    OwnEntry,
    /// Each turn combines the variable with something, and perhaps takes the remainder by a constant.
    Reduction {
        operator: Reduction,
        modulus: Option<Atom>,
    },
    /// Each turn writes this literal.
    Constant(Literal),
}

/// An operator whose repeated applications to one accumulator commute.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reduction {
    Binary(Binary),
    Logical(Connective),
}

impl Loop<'_> {
    /// Classifies the loop. The order of its turns may matter unless each variable is written in one of the ways of
    /// [`Write`], and no turn reads what another has written.
    pub fn turns(&self) -> Turns {
        let aliases = self.aliases_of_member();
        let is_own_entry =
            |index: &Expr| index.as_local().is_some_and(|name| aliases.contains(&name));

        let mut writes: HashMap<VariableId, Write> = HashMap::new();
        let mut accumulators: HashSet<*const Expr> = HashSet::new();
        for statement in self.body.statements() {
            let StmtKind::Assign {
                variable,
                index,
                value,
            } = &statement.kind
            else {
                continue;
            };
            let write = if let Some(index) = index {
                if !is_own_entry(index) {
                    return Turns::Ordered;
                }
                Write::OwnEntry
            } else if let Some(literal) = value.as_literal() {
                Write::Constant(literal)
            } else if let Some((write, accumulator)) = self.reduction(value, *variable) {
                accumulators.insert(accumulator);
                write
            } else {
                return Turns::Ordered;
            };
            if *writes.entry(*variable).or_insert(write) != write {
                return Turns::Ordered;
            }
        }

        let sees_other_turn = |expr: &Expr| {
            let ExprKind::Read {
                variable, index, ..
            } = &expr.kind
            else {
                return false;
            };
            let address = std::ptr::from_ref(expr);
            writes.contains_key(variable)
                && !index.as_deref().is_some_and(is_own_entry)
                && !accumulators.contains(&address)
                && !self.foreign_reads.contains(&address)
        };
        if self
            .body
            .expressions()
            .iter()
            .any(|expr| expr.contains(sees_other_turn))
        {
            Turns::Ordered
        } else if writes.values().all(|write| *write == Write::OwnEntry) {
            Turns::Independent
        } else {
            Turns::Commuting
        }
    }

    /// The names that stand for the member. A simultaneous assignment holds its indices under names
    /// of their own.
    fn aliases_of_member(&self) -> HashSet<Local> {
        let mut aliases = HashSet::from([self.member]);
        let mut note = |name: Local, value: &Expr| {
            if value
                .as_local()
                .is_some_and(|known| aliases.contains(&known))
            {
                aliases.insert(name);
            }
        };
        for statement in self.body.statements() {
            if let StmtKind::Let { name, value, .. } = &statement.kind {
                note(*name, value);
            }
        }
        for root in self.body.expressions() {
            root.walk(&mut |expr| {
                if let ExprKind::Let { name, value, .. } = &expr.kind {
                    note(*name, value);
                }
            });
        }
        aliases
    }

    /// For `x_p + e`, `(x_p + e) mod K` and their like: how `value` accumulates, and the read of `x_p`.
    fn reduction<'e>(&self, value: &'e Expr, variable: VariableId) -> Option<(Write, &'e Expr)> {
        let mover = self.mover?;
        let (combined, modulus) = match value.as_binary(Binary::Modulo) {
            Some((sum, modulus))
                if Reduction::of(sum) == Some(Reduction::Binary(Binary::Add))
                    && modulus.is_closed() =>
            {
                (sum, Some(modulus.as_atom()?))
            }
            _ => (value, None),
        };
        let operator = Reduction::of(combined)?;
        let mut operands = vec![combined];
        while let Some(operand) = operands.pop() {
            match &operand.kind {
                ExprKind::Read {
                    variable: read,
                    owner,
                    index: None,
                } if *read == variable && owner.is_local(mover) => {
                    return Some((Write::Reduction { operator, modulus }, operand));
                }
                _ if Reduction::of(operand) != Some(operator) => {}
                // What is taken away does not accumulate.
                ExprKind::Binary {
                    op: Binary::Subtract | Binary::Difference,
                    left,
                    ..
                } => operands.push(left),
                _ => operands.extend(operand.children()),
            }
        }
        None
    }
}

impl Reduction {
    /// The reduction that the top operator of `expr` belongs to. Subtraction counts as addition.
    fn of(expr: &Expr) -> Option<Self> {
        use Binary::{Add, Difference, Greatest, Intersection, Least, Multiply, Subtract, Union};
        match expr.kind {
            ExprKind::Binary { op: Subtract, .. } => Some(Self::Binary(Add)),
            ExprKind::Binary {
                op: op @ (Add | Multiply | Least | Greatest | Union | Intersection | Difference),
                ..
            } => Some(Self::Binary(op)),
            ExprKind::Logical {
                op: op @ (Connective::And | Connective::Or),
                ..
            } => Some(Self::Logical(op)),
            _ => None,
        }
    }
}
