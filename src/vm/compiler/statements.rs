//! Compiles statements.

use super::emitter::Compiler;
use crate::ir::{Stmt, StmtKind, Uses};
use crate::syntax::deeper;
use crate::vm::instruction::Instruction;

impl Compiler<'_> {
    /// Emits the code of a statement.
    pub fn statement(&mut self, statement: &Stmt) {
        let span = statement.span;
        deeper(|| match &statement.kind {
            StmtKind::Block(inner) => {
                for one in inner {
                    self.statement(one);
                }
            }
            StmtKind::If {
                condition,
                then,
                otherwise,
            } => {
                let to_otherwise = self.branch(condition, false);
                self.statement(then);
                if otherwise.is_skip() {
                    self.patch(to_otherwise);
                } else {
                    let done = self.emit_jump(span);
                    self.patch(to_otherwise);
                    self.statement(otherwise);
                    self.patch([done]);
                }
            }
            StmtKind::For { name, set, body } => {
                // A read at the top of the body may come after a write of the turn before.
                self.may_have_written |= statement.uses.any(Uses::WRITE);
                let members = self.value(set);
                self.for_each(*name, members, span, false, |compiler, _| {
                    compiler.statement(body)
                });
            }
            StmtKind::Let { name, value, body } => {
                let value = self.value(value);
                self.with(*name, value, |compiler| compiler.statement(body));
            }
            &StmtKind::Assign {
                variable,
                ref index,
                ref value,
            } => {
                let index = index.as_ref().map(|index| self.value(index));
                let from = self.value(value);
                self.emit(
                    Instruction::Write {
                        variable,
                        index,
                        from,
                    },
                    span,
                );
                self.may_have_written = true;
            }
        });
    }
}
