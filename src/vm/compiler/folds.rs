//! Compiles loops over sets, and the folds that are made of them.

use super::emitter::{Compiler, Jumps, UNPATCHED};
use crate::base::diagnostic::Span;
use crate::base::model::Comparison;
use crate::ir::{Base, Binary, Comprehension, Expr, Fold, Generator, Literal, Local};
use crate::syntax::deeper;
use crate::vm::instruction::{Gather, Instruction, Register};

impl Compiler<'_> {
    /// A loop that binds `name` to each member of `set`. `body` gets the register of the cursor.
    /// With `frees`, each turn frees what the one before it put on the heap.
    pub fn for_each(
        &mut self,
        name: Local,
        set: Register,
        span: Span,
        frees: bool,
        body: impl FnOnce(&mut Self, Register),
    ) {
        let member = self.fresh_register();
        let cursor = self.fresh_register();
        // The loop keeps the height of the heap in the register after its cursor.
        self.fresh_register();
        self.emit(Instruction::Start { cursor }, span);
        let next = self.emit(
            Instruction::Next {
                to: member,
                set,
                cursor,
                frees,
                target: UNPATCHED,
            },
            span,
        );
        self.loop_depth += 1;
        self.with(name, member, |compiler| body(compiler, cursor));
        self.loop_depth -= 1;
        self.close_loop(next, span);
    }

    /// The loops and the conditions of some generators, with `body` inside them all.
    /// With `frees`, each turn frees what the one before it put on the heap.
    pub fn loops(
        &mut self,
        generators: &[Generator],
        frees: bool,
        body: &mut dyn FnMut(&mut Self),
    ) {
        deeper(|| match generators {
            [] => body(self),
            [Generator::Each { name, set }, inner @ ..] => {
                let members = self.value(set);
                self.for_each(*name, members, set.span, frees, |compiler, _| {
                    compiler.loops(inner, frees, body)
                });
            }
            [Generator::When(condition), inner @ ..] => {
                let skipped = self.branch(condition, false);
                self.loops(inner, frees, body);
                self.patch(skipped);
            }
        });
    }

    /// The value of `whole`, which is a quantifier, a sum or a count.
    pub fn aggregate(&mut self, whole: &Expr, kind: Fold, over: &Comprehension) -> Register {
        match kind {
            Fold::All | Fold::Some => self.truth_from_jumps(whole),
            Fold::One => {
                let a = self.total(kind, over, whole.span);
                let b = self.literal(Literal::Int(1));
                let op = Binary::Compare(Comparison::Equal);
                self.emit_result(whole.span, |to| Instruction::Binary { op, to, a, b })
            }
            _ => self.total(kind, over, whole.span),
        }
    }

    /// The sum of the bodies, or the number of true ones. For `∃!`, the count stops at 2.
    fn total(&mut self, kind: Fold, over: &Comprehension, span: Span) -> Register {
        let zero = self.literal(Literal::Int(0));
        let one = self.literal(Literal::Int(1));
        let total = self.emit_result(span, |to| Instruction::Copy { to, from: zero });
        let add = |b| Instruction::Binary {
            op: Binary::Add,
            to: total,
            a: total,
            b,
        };
        let body = &*over.body;
        let mut found_second = Jumps::new();
        self.loops(&over.generators, true, &mut |compiler| {
            if kind == Fold::Sum {
                let summand = compiler.value(body);
                compiler.emit(add(summand), body.span);
                return;
            }
            let skipped = compiler.branch(body, false);
            compiler.emit(add(one), body.span);
            if kind == Fold::One {
                let comparison = Comparison::Greater;
                let exceeds_one = Instruction::Compare {
                    comparison,
                    a: total,
                    b: one,
                    when: true,
                    target: UNPATCHED,
                };
                found_second.push(compiler.emit(exceeds_one, span));
            }
            compiler.patch(skipped);
        });
        self.patch(found_second);
        total
    }

    /// A filter, an image, an `argmin` or an `argmax`.
    pub fn collection(&mut self, kind: Fold, over: &Comprehension, span: Span) -> Register {
        let gather = match kind {
            Fold::Filter => Gather::Subset,
            Fold::ArgMin => Gather::ArgMin,
            Fold::ArgMax => Gather::ArgMax,
            _ => Gather::Set,
        };
        self.gather(gather, over, None, span)
    }

    pub fn kth(&mut self, rank: &Expr, over: &Comprehension, span: Span) -> Register {
        let rank = self.value(rank);
        self.gather(Gather::Kth, over, Some(rank), span)
    }

    /// Pushes what each binding contributes, and then collects it. `Collect` also gets the rank of a
    /// `kth`, or else the set, whose order a subset keeps.
    fn gather(
        &mut self,
        gather: Gather,
        over: &Comprehension,
        rank: Option<Register>,
        span: Span,
    ) -> Register {
        let (name, members) = over.first_binder();
        let set = self.value(members);
        let mark = self.emit_result(span, |to| Instruction::Mark { to });
        // What is pushed must outlive its turn, unless it is a scalar or a member of the set.
        let frees = matches!(gather, Gather::Subset)
            || matches!(over.body.ty.base, Base::Int | Base::Processor);
        self.for_each(name, set, members.span, frees, |compiler, _| {
            let push_member = Instruction::Push {
                from: compiler.locals[&name],
            };
            compiler.loops(
                over.inner_generators(),
                frees,
                &mut |compiler| match gather {
                    Gather::Subset => {
                        let skipped = compiler.branch(&over.body, false);
                        compiler.emit(push_member, span);
                        compiler.patch(skipped);
                    }
                    Gather::ArgMin | Gather::ArgMax => {
                        compiler.push(&over.body);
                        compiler.emit(push_member, span);
                    }
                    _ => compiler.push(&over.body),
                },
            );
        });
        let with = rank.unwrap_or(set);
        self.emit_result(span, |to| Instruction::Collect {
            gather,
            to,
            mark,
            with,
        })
    }

    /// Follows `next` from `start` on, until it gives `⊥` or a processor that was met before.
    pub fn chain(&mut self, name: Local, start: &Expr, next: &Expr, span: Span) -> Register {
        let start = self.value(start);
        let link = self.emit_result(span, |to| Instruction::Copy { to, from: start });
        let mark = self.emit_result(span, |to| Instruction::Mark { to });
        let follow = self.emit(
            Instruction::Follow {
                from: link,
                mark,
                target: UNPATCHED,
            },
            span,
        );
        let next = self.with(name, link, |compiler| compiler.value(next));
        self.emit(
            Instruction::Copy {
                to: link,
                from: next,
            },
            span,
        );
        self.close_loop(follow, span);
        self.emit_result(span, |to| Instruction::Collect {
            gather: Gather::Set,
            to,
            mark,
            with: mark,
        })
    }
}
