//! Compiles an expression for its value, and hoists what need not be computed again.

use super::emitter::{Compiler, Jumps, UNPATCHED};
use crate::base::diagnostic::Span;
use crate::ir::{Expr, ExprKind, ListKind, Literal, Uses, VariableId};
use crate::syntax::deeper;
use crate::vm::instruction::{Gather, Instruction, Register};

/// How long the value of an expression is kept once it is computed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    /// For good, since it is a constant.
    Program,
    /// For the rest of one evaluation, since it is a costly invariant of the loops around it.
    Evaluation,
}

impl Compiler<'_> {
    /// Compiles an expression, and gives the register that will hold its value.
    pub fn value(&mut self, expr: &Expr) -> Register {
        deeper(|| match self.lifetime(expr) {
            Some(lifetime) => self.compute_once(expr, lifetime),
            None => self.compute(expr),
        })
    }

    /// How long the value of an expression is worth keeping, if at all.
    pub fn lifetime(&self, expr: &Expr) -> Option<Lifetime> {
        let costs_nothing = expr.as_literal().is_some() || self.preloaded(expr).is_some();
        let runs_once = self.is_in_constant && self.loop_depth == 0;
        if costs_nothing || runs_once || !expr.is_closed() {
            return None;
        }
        if expr.uses == Uses::NOTHING {
            return Some(Lifetime::Program);
        }
        let is_costly = expr.is_fold() || matches!(expr.kind, ExprKind::Chain { .. });
        (is_costly && self.is_steady && self.loop_depth > 0).then_some(Lifetime::Evaluation)
    }

    fn preloaded(&self, expr: &Expr) -> Option<Register> {
        self.program.preloaded.get(&expr.as_atom()?).copied()
    }

    /// Computes a value lazily and in place, so that an error in it occurs only where it is needed.
    fn compute_once(&mut self, expr: &Expr, lifetime: Lifetime) -> Register {
        let lasting = lifetime == Lifetime::Program;
        let stamp = self.fresh_register();
        let already_known = self.emit(
            Instruction::Once {
                stamp,
                target: UNPATCHED,
            },
            expr.span,
        );
        let was_in_constant = std::mem::replace(&mut self.is_in_constant, lasting);
        let outer_loops = std::mem::take(&mut self.loop_depth);
        let from = self.compute(expr);
        self.is_in_constant = was_in_constant;
        self.loop_depth = outer_loops;
        self.emit(
            Instruction::Keep {
                stamp,
                from,
                lasting,
            },
            expr.span,
        );
        self.patch([already_known]);
        from
    }

    /// Emits the code for an expression, by its kind, and gives the register that holds its value.
    fn compute(&mut self, expr: &Expr) -> Register {
        let span = expr.span;
        if let Some(register) = self.preloaded(expr) {
            return register;
        }
        if let Some((kind, over)) = expr.as_aggregate() {
            return self.aggregate(expr, kind, over);
        }
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(*literal),
            ExprKind::Local(name) => self.locals[name],
            ExprKind::Hole(number) => self.holes[*number],
            ExprKind::Constant(_) => unreachable!("constants are preloaded"),
            &ExprKind::Given(given) => {
                self.emit_result(span, |to| Instruction::Given { to, given })
            }
            &ExprKind::AnyFired(label) => {
                self.emit_result(span, |to| Instruction::AnyFired { to, label })
            }
            &ExprKind::Reachable(set) => {
                self.emit_result(span, |to| Instruction::Reachable { to, set })
            }
            ExprKind::Input {
                input,
                owner,
                neighbour,
            } => {
                let owner = self.value(owner);
                let neighbour = neighbour.as_deref().map(|neighbour| self.value(neighbour));
                self.emit_result(span, |to| Instruction::Input {
                    to,
                    input: *input,
                    owner,
                    neighbour,
                })
            }
            ExprKind::Read {
                variable,
                owner,
                index,
            } => self.read(*variable, owner, index.as_deref(), span),
            ExprKind::Unary { op, operand } => {
                let a = self.value(operand);
                self.emit_result(span, |to| Instruction::Unary { op: *op, to, a })
            }
            ExprKind::Binary { op, left, right } => {
                let a = self.value(left);
                let b = self.value(right);
                self.emit_result(span, |to| Instruction::Binary { op: *op, to, a, b })
            }
            ExprKind::Not(_) | ExprKind::Logical { .. } => self.truth_from_jumps(expr),
            ExprKind::If {
                condition,
                then,
                otherwise,
            } => {
                let to_otherwise = self.branch(condition, false);
                self.select(&**then, to_otherwise, otherwise, span, Self::value)
            }
            ExprKind::Prime(operand) => {
                self.emit(Instruction::Time { after: true }, span);
                let value = self.value(operand);
                self.emit(Instruction::Time { after: false }, span);
                value
            }
            ExprKind::Let { name, value, body } => {
                let value = self.value(value);
                self.with(*name, value, |compiler| compiler.value(body))
            }
            ExprKind::Call { body, .. } => self.value(body),
            ExprKind::List { kind, items } => self.list(*kind, items, span),
            ExprKind::Fold { kind, over } => self.collection(*kind, over, span),
            ExprKind::Kth { rank, over } => self.kth(rank, over, span),
            ExprKind::Chain { name, start, next } => self.chain(*name, start, next, span),
        }
    }

    /// A variable of one cell has a faster instruction, which does not see the mover's own writes.
    fn read(
        &mut self,
        variable: VariableId,
        owner: &Expr,
        index: Option<&Expr>,
        span: Span,
    ) -> Register {
        let owner = self.value(owner);
        let index = index.map(|index| self.value(index));
        let pending = self.may_have_written;
        match self.program.cells[variable.index()] {
            Some(cell) if !pending => {
                self.emit_result(span, |to| Instruction::Read { to, owner, cell })
            }
            _ => self.emit_result(span, |to| Instruction::Load {
                to,
                variable,
                owner,
                index,
                pending,
            }),
        }
    }

    /// The value of a condition that is compiled to jumps.
    pub fn truth_from_jumps(&mut self, condition: &Expr) -> Register {
        let if_false = self.jumps(condition, false);
        self.select(true, if_false, false, condition.span, |compiler, truth| {
            compiler.literal(Literal::Bool(truth))
        })
    }

    /// Joins two branches in one register: the value of `first` where control falls through, and that
    /// of `second` where `to_second` jumps.
    fn select<T>(
        &mut self,
        first: T,
        to_second: Jumps,
        second: T,
        span: Span,
        value: impl Fn(&mut Self, T) -> Register,
    ) -> Register {
        let to = self.fresh_register();
        let from = value(self, first);
        self.emit(Instruction::Copy { to, from }, span);
        let done = self.emit_jump(span);
        self.patch(to_second);
        let from = value(self, second);
        self.emit(Instruction::Copy { to, from }, span);
        self.patch([done]);
        to
    }

    /// Emits code that pushes the items, and collects them into one value of the given kind.
    fn list(&mut self, kind: ListKind, items: &[Expr], span: Span) -> Register {
        let gather = match kind {
            ListKind::Tuple => Gather::Tuple,
            ListKind::Sequence => Gather::Sequence,
            ListKind::Set => Gather::Set,
            ListKind::Product => Gather::Product,
        };
        let mark = self.emit_result(span, |to| Instruction::Mark { to });
        for item in items {
            self.push(item);
        }
        self.emit_result(span, |to| Instruction::Collect {
            gather,
            to,
            mark,
            with: mark,
        })
    }

    /// Puts a value on the stack from which `Collect` gathers.
    pub fn push(&mut self, item: &Expr) {
        let from = self.value(item);
        self.emit(Instruction::Push { from }, item.span);
    }
}
