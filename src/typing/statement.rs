//! Types statements.

use std::collections::HashSet;

use super::collection::clauses;
use super::term::{Binary, Given, Local, Op, Term};
use super::typer::{Typer, Want, unknown};
use super::types::{Base, Type};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::syntax::ast::{Expr, ExprKind, Statement, StatementKind};

impl Typer<'_> {
    /// `mover` is the processor that runs it.
    pub fn statement(&mut self, statement: &Statement, mover: Local) -> Term {
        let span = statement.span;
        self.nested(1, span, |typer| {
            let (op, args) = match &statement.kind {
                StatementKind::Skip => (Op::Block, Vec::new()),
                StatementKind::Block(inner) => (
                    Op::Block,
                    inner
                        .iter()
                        .map(|one| typer.statement(one, mover))
                        .collect(),
                ),
                StatementKind::If(condition, then, otherwise) => {
                    let (condition, then) = (
                        typer.operand(condition, Want::Bool),
                        typer.statement(then, mover),
                    );
                    let otherwise = match otherwise {
                        Some(otherwise) => typer.statement(otherwise, mover),
                        None => Term::new(Op::Block, Vec::new(), Type::NEVER, span),
                    };
                    (Op::If, vec![condition, then, otherwise])
                }
                StatementKind::For(binders, body) => {
                    return typer
                        .nest(&clauses(binders), &mut |typer| typer.statement(body, mover));
                }
                StatementKind::Assign(pairs) => {
                    return typer.nested(2 * pairs.len(), span, |typer| {
                        typer.assignments(pairs, mover, span)
                    });
                }
            };
            typer.term(op, args, Type::NEVER, span)
        })
    }

    fn assignments(&mut self, pairs: &[(Expr, Expr)], mover: Local, span: Span) -> Term {
        let mut writes: Vec<Term> = pairs
            .iter()
            .map(|(target, value)| self.assignment(target, value, mover))
            .collect();
        if writes.len() == 1 {
            return writes.remove(0);
        }
        self.refuse_repeated_targets(pairs, &writes);

        // All are read before any is written.
        let mut values = Vec::new();
        for value in writes.iter_mut().flat_map(|write| &mut write.args) {
            let local = self.fresh();
            let name = Term::new(Op::Local(local), Vec::new(), value.ty.clone(), value.span);
            values.push((local, std::mem::replace(value, name)));
        }
        let mut block = Vec::new();
        for (index, write) in writes.iter().enumerate() {
            let mut args = write.args.clone();
            if let [entry, value] = &mut args[..] {
                for earlier in writes[..index]
                    .iter()
                    .filter(|earlier| earlier.op == write.op)
                {
                    *value = unless_it_clashes(entry, value, earlier, write.span);
                }
            }
            block.push(Term::new(write.op, args, write.ty.clone(), write.span));
        }
        let block = Term::new(Op::Block, block, Type::NEVER, span);
        values.into_iter().rfold(block, |body, (local, value)| {
            self.binding(local, value, body)
        })
    }

    fn refuse_repeated_targets(&mut self, pairs: &[(Expr, Expr)], writes: &[Term]) {
        let mut seen = HashSet::new();
        for ((target, _), write) in pairs.iter().zip(writes) {
            let Op::Assign(variable) = write.op else {
                continue;
            };
            let index = match &write.args[..] {
                [index, _] => Some(self.protocol.sources.quote(index.span)),
                _ => None,
            };
            if !seen.insert((variable, index)) {
                self.refuse(
                    Diagnostic::error("this variable is assigned twice at once")
                        .at(target.span, "")
                        .help("to assign it twice in turn, separate the two with `;`"),
                );
            }
        }
    }

    fn assignment(&mut self, target: &Expr, value: &Expr, mover: Local) -> Term {
        let (mut place, value) = (self.expression(target), self.expression(value));
        let Op::Read(variable) = place.op else {
            if self.is_refused(&place) {
                return unknown(target.span);
            }
            let help = match (place.op, &target.kind) {
                (Op::Input(_), _) => "inputs are read-only",
                (_, ExprKind::Index(..)) => "assign the whole tuple or sequence",
                _ => "only what `Variables` declares can be assigned",
            };
            let error =
                Diagnostic::error(format!("`{}` is not a variable", self.quote(target.span)));
            return self.refuse(error.at(target.span, "").help(help));
        };
        if place.args.is_empty() || self.is_refused(&place) {
            return unknown(target.span);
        }
        let owner = place.args.remove(0);
        if owner.op != Op::Local(mover) && !self.is_refused(&owner) {
            let error = Diagnostic::error("a processor writes only its own variables")
                .at(
                    target.span,
                    format!("this belongs to `{}`", self.quote(owner.span)),
                )
                .help(match owner.op {
                    Op::Given(Given::Root) => {
                        "the root too calls itself `p`, under `Actions for p = r`"
                    }
                    _ => "let the other processor read a variable of `p`, and act on it",
                });
            return self.refuse(error);
        }
        let value = self.assignable(value, variable, target.span);
        let span = target.span.to(value.span);
        place.args.push(value);
        self.term(Op::Assign(variable), place.args, Type::NEVER, span)
    }

    /// Refuses a value that no domain of the variable can hold.
    pub fn assignable(&mut self, value: Term, variable: u32, target: Span) -> Term {
        let declared = &self.protocol.variables[variable as usize];
        let (name, ty) = (declared.name.text.clone(), declared.ty.clone());
        let value = self.adapt(value, &ty);
        if value.ty.overlaps(&ty) {
            return value;
        }
        let error = Diagnostic::error(format!("`{name}` cannot hold this value"))
            .at(value.span, format!("this is {}", self.describe(&value.ty)))
            .at(target, format!("this holds {}", self.describe(&ty)));
        self.refuse(error)
    }
}

/// The value for an entry of a variable, or a fault if an earlier write of the same assignment gives that
/// entry another.
fn unless_it_clashes(entry: &Term, value: &Term, earlier: &Term, span: Span) -> Term {
    let [earlier_entry, earlier_value] = &earlier.args[..] else {
        return value.clone();
    };
    let tuple = |entry: &Term, value: &Term| {
        let ty = Type::of(Base::Tuple([entry.ty.clone(), value.ty.clone()].into()));
        Term::new(Op::Tuple, vec![entry.clone(), value.clone()], ty, span)
    };
    let operands = vec![tuple(earlier_entry, earlier_value), tuple(entry, value)];
    Term::new(Op::Binary(Binary::Agree), operands, value.ty.clone(), span)
}
