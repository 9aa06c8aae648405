//! Compiles a condition to jumps, without a register for its value (short-circuit code).

use super::emitter::{Compiler, Jumps, UNPATCHED};
use crate::base::diagnostic::Span;
use crate::ir::{Binary, Comprehension, Connective, Expr, ExprKind, Fold, Literal};
use crate::syntax::deeper;
use crate::vm::instruction::Instruction;

impl Compiler<'_> {
    /// Jumps if the value of a condition is `when`, and otherwise falls through.
    pub fn branch(&mut self, condition: &Expr, when: bool) -> Jumps {
        if self.lifetime(condition).is_some() {
            self.branch_on_value(condition, when)
        } else {
            deeper(|| self.jumps(condition, when))
        }
    }

    /// Computes a condition as a value, and jumps if that equals `when`. The jump is yet to be patched.
    fn branch_on_value(&mut self, condition: &Expr, when: bool) -> Jumps {
        let test = self.value(condition);
        vec![self.emit(
            Instruction::Branch {
                test,
                when,
                target: UNPATCHED,
            },
            condition.span,
        )]
    }

    /// Like [`Self::branch`], but does not keep the value of the condition as a whole.
    pub fn jumps(&mut self, condition: &Expr, when: bool) -> Jumps {
        match &condition.kind {
            ExprKind::Literal(Literal::Bool(truth)) if *truth != when => Jumps::new(),
            ExprKind::Not(operand) => self.branch(operand, !when),
            ExprKind::Logical { op, left, right } => self.connective(*op, left, right, when),
            &ExprKind::Binary {
                op: Binary::Compare(comparison),
                ref left,
                ref right,
            } => {
                let a = self.value(left);
                let b = self.value(right);
                let compare = Instruction::Compare {
                    comparison,
                    a,
                    b,
                    when,
                    target: UNPATCHED,
                };
                vec![self.emit(compare, condition.span)]
            }
            ExprKind::Let { name, value, body } => {
                let value = self.value(value);
                self.with(*name, value, |compiler| compiler.branch(body, when))
            }
            ExprKind::Call { body, .. } => self.branch(body, when),
            ExprKind::Fold {
                kind: kind @ (Fold::All | Fold::Some),
                over,
            } => self.quantifier(*kind, over, when, condition.span),
            _ => self.branch_on_value(condition, when),
        }
    }

    /// Emits a short-circuit connective, and gives the jumps that are taken if its result equals `when`.
    fn connective(&mut self, op: Connective, left: &Expr, right: &Expr, when: bool) -> Jumps {
        let mut decided_early = self.branch(left, op.deciding_operand());
        let by_right = self.branch(right, when);
        if op.decided_result() == when {
            decided_early.extend(by_right);
            decided_early
        } else {
            self.patch(decided_early);
            by_right
        }
    }

    /// `∃` leaves its loops at the first true body, and `∀` at the first false one.
    /// The jumps that are returned are taken if the quantifier's result equals `when`.
    fn quantifier(&mut self, kind: Fold, over: &Comprehension, when: bool, span: Span) -> Jumps {
        let deciding = kind == Fold::Some;
        let mut decided_early = Jumps::new();
        self.loops(&over.generators, true, &mut |compiler| {
            decided_early.extend(compiler.branch(&over.body, deciding));
        });
        if deciding == when {
            return decided_early;
        }
        let exhausted = self.emit_jump(span);
        self.patch(decided_early);
        vec![exhausted]
    }
}
