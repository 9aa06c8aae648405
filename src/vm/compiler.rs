//! Compiles typed terms. Conditions become jumps, and so evaluate left to right and stop early.

use std::collections::HashMap;

use super::Instruction::{self, *};
use super::{Code, Gather, MOVER, Program, Register, Value};
use crate::base::diagnostic::Span;
use crate::base::model::Comparison;
use crate::syntax::deeper;
use crate::typing::{self, Action, Fold, Literal, Local, Op, Term, Uses};

/// Jumps that wait for their target.
type Jumps = Vec<usize>;

struct Compiler<'a> {
    program: &'a mut Program,
    locals: HashMap<Local, Register>,
    start: u32,
    /// Whether the mover may have written to its own variables.
    pending: bool,
    /// Whether one evaluation sees the same configuration throughout.
    steady: bool,
    loops: usize,
    /// Whether the code lies within a `Once` that keeps its result for good.
    lasting: bool,
}

impl Program {
    fn compiler(&mut self, steady: bool) -> Compiler<'_> {
        let start = self.instructions.len() as u32;
        Compiler {
            program: self,
            locals: HashMap::new(),
            start,
            pending: false,
            steady,
            loops: 0,
            lasting: false,
        }
    }

    /// Code that gives the value of a term, given values for these names.
    pub fn expression(&mut self, term: &Term, parameters: &[Local]) -> Code {
        let first = Register(self.registers.len() as u32);
        let mut compiler = self.compiler(true);
        let registers: Vec<Register> = parameters.iter().map(|_| compiler.fresh()).collect();
        compiler
            .locals
            .extend(parameters.iter().copied().zip(registers));
        let result = compiler.value(term);
        Code {
            parameters: first,
            arity: parameters.len() as u32,
            ..compiler.finish(result, term.span)
        }
    }

    /// Code that offers an action wherever its guard is true. With `priority` it stops at the first.
    pub fn guard(&mut self, number: u32, action: &Action) -> Code {
        let mut compiler = self.compiler(false);
        compiler.locals.insert(action.processor, MOVER);
        let mut done = Jumps::new();
        let mut offer = |compiler: &mut Compiler<'_>, cursor| {
            let disabled = compiler.branch(&action.guard, false);
            compiler.emit(
                Offer {
                    action: number,
                    cursor,
                },
                action.guard.span,
            );
            if action.has_priority && cursor.is_some() {
                done.push(compiler.emit(Jump { target: 0 }, action.guard.span));
            }
            compiler.land(disabled);
        };
        match &action.binder {
            Some((local, set)) => {
                let set = (compiler.value(set), set.span);
                compiler.visit(*local, set, true, |compiler, cursor| {
                    offer(compiler, Some(cursor))
                });
            }
            None => offer(&mut compiler, None),
        }
        compiler.land(done);
        compiler.finish(MOVER, action.guard.span)
    }

    /// Code for a statement that `mover` runs, with the binder of its action if it has one.
    pub fn statement(
        &mut self,
        statement: &Term,
        mover: Local,
        binder: Option<&(Local, Term)>,
    ) -> Code {
        let mut compiler = self.compiler(false);
        compiler.locals.insert(mover, MOVER);
        if let Some((local, members)) = binder {
            let (set, to) = (compiler.value(members), compiler.fresh());
            compiler.emit(Argument { to, set }, members.span);
            compiler.locals.insert(*local, to);
        }
        compiler.statement(statement);
        compiler.finish(MOVER, statement.span)
    }
}

impl Compiler<'_> {
    fn finish(mut self, from: Register, span: Span) -> Code {
        self.emit(Return { from }, span);
        let (start, end) = (self.start, self.here());
        let mut named: Vec<_> = self
            .locals
            .into_iter()
            .filter(|&(_, register)| register != MOVER)
            .collect();
        named.sort_by_key(|&(local, _)| local);
        self.program.scopes.extend(
            named
                .into_iter()
                .map(|(local, register)| (start..end, local, register)),
        );
        Code {
            start,
            end,
            parameters: MOVER,
            arity: 0,
        }
    }

    fn fresh(&mut self) -> Register {
        self.program.register(Value::Bottom)
    }

    fn literal(&mut self, literal: Literal) -> Register {
        let known = self.program.preloaded.get(&Op::Literal(literal)).copied();
        known.unwrap_or_else(|| self.program.preload(Op::Literal(literal), literal.into()))
    }

    fn here(&self) -> u32 {
        self.program.instructions.len() as u32
    }

    fn emit(&mut self, instruction: Instruction, span: Span) -> usize {
        self.program.instructions.push(instruction);
        self.program.spans.push(span);
        self.program.instructions.len() - 1
    }

    /// Emits an instruction that puts its result in a fresh register.
    fn result(
        &mut self,
        span: Span,
        instruction: impl FnOnce(Register) -> Instruction,
    ) -> Register {
        let to = self.fresh();
        self.emit(instruction(to), span);
        to
    }

    fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.here();
        for jump in jumps {
            *self.program.instructions[jump]
                .target_mut()
                .expect("only jumps wait") = here;
        }
    }

    fn with<T>(
        &mut self,
        local: Local,
        register: Register,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let start = self.here();
        self.locals.insert(local, register);
        let made = body(self);
        self.locals.remove(&local);
        self.program
            .scopes
            .push((start..self.here(), local, register));
        made
    }

    /// Whether a term's value is worth keeping: for good, or for the rest of one evaluation.
    fn keeps(&self, term: &Term) -> Option<bool> {
        let is_free =
            matches!(term.op, Op::Literal(_)) || self.program.preloaded.contains_key(&term.op);
        if is_free || self.lasting && self.loops == 0 || !term.is_closed() {
            return None;
        }
        match term.uses {
            Uses::NOTHING => Some(true),
            _ => (self.steady && self.loops > 0 && matches!(term.op, Op::Fold(_) | Op::Chain(_)))
                .then_some(false),
        }
    }

    fn value(&mut self, term: &Term) -> Register {
        let Some(lasting) = self.keeps(term) else {
            return deeper(|| self.computed(term));
        };
        let stamp = self.fresh();
        let known = self.emit(Once { stamp, target: 0 }, term.span);
        let outer = (
            std::mem::replace(&mut self.lasting, lasting),
            std::mem::take(&mut self.loops),
        );
        let from = deeper(|| self.computed(term));
        (self.lasting, self.loops) = outer;
        self.emit(
            Keep {
                stamp,
                from,
                lasting,
            },
            term.span,
        );
        self.land([known]);
        from
    }

    fn computed(&mut self, term: &Term) -> Register {
        let (span, args) = (term.span, &term.args[..]);
        if let Some(&register) = self.program.preloaded.get(&term.op) {
            return register;
        }
        match term.op {
            Op::Literal(literal) => self.literal(literal),
            Op::Local(local) => self.locals[&local],
            Op::Given(given) => self.result(span, |to| Given { to, given }),
            Op::Input(input) => {
                let (owner, neighbour) = (self.value(&args[0]), args.get(1).map(|q| self.value(q)));
                self.result(span, |to| Input {
                    to,
                    input,
                    owner,
                    neighbour,
                })
            }
            Op::Read(variable) => {
                let (owner, index) = (
                    self.value(&args[0]),
                    args.get(1).map(|index| self.value(index)),
                );
                let (cell, pending) = (self.program.cells[variable as usize], self.pending);
                self.result(span, |to| match cell {
                    Some(cell) if !pending => Read { to, owner, cell },
                    _ => Load {
                        to,
                        variable,
                        owner,
                        index,
                        pending,
                    },
                })
            }
            Op::Unary(typing::Unary::Size) if args[0].unfolded().op == Op::Fold(Fold::Filter) => {
                self.fold(Fold::Count, &args[0].unfolded().args, span)
            }
            Op::Unary(op) => {
                let a = self.value(&args[0]);
                self.result(span, |to| Unary { op, to, a })
            }
            Op::Binary(typing::Binary::Product) => self.listed(Gather::Product, term),
            Op::Binary(op) => {
                let (a, b) = (self.value(&args[0]), self.value(&args[1]));
                self.result(span, |to| Binary { op, to, a, b })
            }
            Op::AnyFired(label) => self.result(span, |to| AnyFired { to, label }),
            Op::Reachable(set) => self.result(span, |to| Reachable { to, set }),
            Op::Not | Op::And | Op::Or | Op::Implies | Op::Fold(Fold::All | Fold::Some) => {
                let otherwise = self.jumps(term, false);
                self.either(otherwise, span, [true, false], |compiler, truth| {
                    compiler.literal(Literal::Bool(truth))
                })
            }
            Op::If => {
                let otherwise = self.branch(&args[0], false);
                self.either(otherwise, span, [&args[1], &args[2]], Self::value)
            }
            Op::Prime => {
                self.emit(Time { after: true }, span);
                let value = self.value(&args[0]);
                self.emit(Time { after: false }, span);
                value
            }
            Op::Let(local) => {
                let value = self.value(&args[0]);
                self.with(local, value, |compiler| compiler.value(&args[1]))
            }
            Op::Call(_) => self.value(&args[0]),
            Op::Tuple => self.listed(Gather::Tuple, term),
            Op::Sequence => self.listed(Gather::Sequence, term),
            Op::Set => self.listed(Gather::Set, term),
            Op::Fold(fold) => self.fold(fold, args, span),
            Op::Chain(local) => self.chain(local, term),
            Op::Constant(_) | Op::Each(_) | Op::When | Op::Block | Op::Assign(_) => {
                unreachable!("constants are preloaded, and the rest have no value")
            }
        }
    }

    /// The first of two values, or the second where `otherwise` jumps.
    fn either<T>(
        &mut self,
        otherwise: Jumps,
        span: Span,
        [first, second]: [T; 2],
        value: impl Fn(&mut Self, T) -> Register,
    ) -> Register {
        let (to, from) = (self.fresh(), value(self, first));
        self.emit(Copy { to, from }, span);
        let done = self.emit(Jump { target: 0 }, span);
        self.land(otherwise);
        let from = value(self, second);
        self.emit(Copy { to, from }, span);
        self.land([done]);
        to
    }

    /// Jumps if a condition is `when`, and goes on if it is not.
    fn branch(&mut self, term: &Term, when: bool) -> Jumps {
        if self.keeps(term).is_some() {
            self.test(term, when)
        } else {
            deeper(|| self.jumps(term, when))
        }
    }

    fn test(&mut self, term: &Term, when: bool) -> Jumps {
        let test = self.value(term);
        vec![self.emit(
            Branch {
                test,
                when,
                target: 0,
            },
            term.span,
        )]
    }

    fn jumps(&mut self, term: &Term, when: bool) -> Jumps {
        let args = &term.args[..];
        match term.op {
            Op::Literal(Literal::Bool(truth)) if truth != when => Jumps::new(),
            Op::Not => self.branch(&args[0], !when),
            Op::And | Op::Or | Op::Implies => {
                // The left operand being `stops` settles the whole as `settled`.
                let (stops, settled) = (term.op == Op::Or, term.op != Op::And);
                let (mut early, late) = (self.branch(&args[0], stops), self.branch(&args[1], when));
                if settled != when {
                    self.land(early.drain(..));
                }
                early.extend(late);
                early
            }
            Op::Binary(typing::Binary::Compare(comparison)) => {
                let (a, b) = (self.value(&args[0]), self.value(&args[1]));
                vec![self.emit(
                    Compare {
                        comparison,
                        a,
                        b,
                        when,
                        target: 0,
                    },
                    term.span,
                )]
            }
            Op::Let(local) => {
                let value = self.value(&args[0]);
                self.with(local, value, |compiler| compiler.branch(&args[1], when))
            }
            Op::Call(_) => self.branch(&args[0], when),
            Op::Fold(fold @ (Fold::All | Fold::Some)) => {
                let (settled, mut early) = (fold == Fold::Some, Jumps::new());
                self.nest(&args[0], true, &mut |compiler, body| {
                    early.extend(compiler.branch(body, settled))
                });
                if settled == when {
                    return early;
                }
                let exhausted = self.emit(Jump { target: 0 }, term.span);
                self.land(early);
                vec![exhausted]
            }
            _ => self.test(term, when),
        }
    }

    fn listed(&mut self, gather: Gather, term: &Term) -> Register {
        let mark = self.result(term.span, |to| Mark { to });
        term.args.iter().for_each(|part| self.push(part));
        self.result(term.span, |to| Collect {
            gather,
            to,
            mark,
            with: mark,
        })
    }

    fn push(&mut self, part: &Term) {
        let from = self.value(part);
        self.emit(Push { from }, part.span);
    }

    /// Runs `body` for each member of a set, and gives it the cursor.
    fn visit(
        &mut self,
        local: Local,
        set: (Register, Span),
        frees: bool,
        body: impl FnOnce(&mut Self, Register),
    ) {
        let ((set, span), to, cursor, _mark) = (set, self.fresh(), self.fresh(), self.fresh());
        self.emit(Start { cursor }, span);
        let next = self.emit(
            Next {
                to,
                set,
                cursor,
                frees,
                target: 0,
            },
            span,
        );
        self.loops += 1;
        self.with(local, to, |compiler| body(compiler, cursor));
        self.loops -= 1;
        self.emit(
            Jump {
                target: next as u32,
            },
            span,
        );
        self.land([next]);
    }

    /// Compiles the loops and conditions of a nest, and `leaf` for the term inside them.
    fn nest(&mut self, nest: &Term, frees: bool, leaf: &mut dyn FnMut(&mut Self, &Term)) {
        deeper(|| match nest.op {
            Op::Each(local) => {
                let set = (self.value(&nest.args[0]), nest.span);
                self.visit(local, set, frees, |compiler, _| {
                    compiler.nest(&nest.args[1], frees, leaf)
                });
            }
            Op::When => {
                let skipped = self.branch(&nest.args[0], false);
                self.nest(&nest.args[1], frees, leaf);
                self.land(skipped);
            }
            _ => leaf(self, nest),
        });
    }

    fn fold(&mut self, fold: Fold, args: &[Term], span: Span) -> Register {
        let gather = match fold {
            Fold::Sum | Fold::Count | Fold::One => return self.total(fold, &args[0], span),
            Fold::Filter => Gather::Subset,
            Fold::Kth => Gather::Kth,
            Fold::ArgMin => Gather::ArgMin,
            Fold::ArgMax => Gather::ArgMax,
            _ => Gather::Set,
        };
        let nest = &args[args.len() - 1];
        let Op::Each(local) = nest.op else {
            unreachable!("a nest starts with a binder")
        };
        let rank = (fold == Fold::Kth).then(|| self.value(&args[0]));
        let set = self.value(&nest.args[0]);
        let mark = self.result(span, |to| Mark { to });
        // What is gathered must outlive its turn, unless it is a scalar or a member of the set.
        let frees = fold == Fold::Filter
            || matches!(nest.ty.base, typing::Base::Int | typing::Base::Processor);
        self.visit(local, (set, nest.span), frees, |compiler, _| {
            compiler.nest(&nest.args[1], frees, &mut |compiler, leaf| {
                let mut skipped = Jumps::new();
                match fold {
                    Fold::Filter => skipped = compiler.branch(leaf, false),
                    _ => compiler.push(leaf),
                }
                if matches!(fold, Fold::Filter | Fold::ArgMin | Fold::ArgMax) {
                    compiler.emit(
                        Push {
                            from: compiler.locals[&local],
                        },
                        span,
                    );
                }
                compiler.land(skipped);
            });
        });
        self.result(span, |to| Collect {
            gather,
            to,
            mark,
            with: rank.unwrap_or(set),
        })
    }

    fn total(&mut self, fold: Fold, nest: &Term, span: Span) -> Register {
        let [zero, one] = [0, 1].map(|number| self.literal(Literal::Int(number)));
        let total = self.result(span, |to| Copy { to, from: zero });
        let mut second = Jumps::new();
        self.nest(nest, true, &mut |compiler, leaf| {
            let (skipped, b) = match fold {
                Fold::Sum => (Jumps::new(), compiler.value(leaf)),
                _ => (compiler.branch(leaf, false), one),
            };
            compiler.emit(
                Binary {
                    op: typing::Binary::Add,
                    to: total,
                    a: total,
                    b,
                },
                leaf.span,
            );
            if fold == Fold::One {
                let more = Compare {
                    comparison: Comparison::Greater,
                    a: total,
                    b: one,
                    when: true,
                    target: 0,
                };
                second.push(compiler.emit(more, span));
            }
            compiler.land(skipped);
        });
        self.land(second);
        let op = typing::Binary::Compare(Comparison::Equal);
        if fold == Fold::One {
            self.result(span, |to| Binary {
                op,
                to,
                a: total,
                b: one,
            })
        } else {
            total
        }
    }

    fn chain(&mut self, local: Local, term: &Term) -> Register {
        let (span, from) = (term.span, self.value(&term.args[0]));
        let (link, mark) = (
            self.result(span, |to| Copy { to, from }),
            self.result(span, |to| Mark { to }),
        );
        let follow = self.emit(
            Follow {
                from: link,
                mark,
                target: 0,
            },
            span,
        );
        let from = self.with(local, link, |compiler| compiler.value(&term.args[1]));
        self.emit(Copy { to: link, from }, span);
        self.emit(
            Jump {
                target: follow as u32,
            },
            span,
        );
        self.land([follow]);
        self.result(span, |to| Collect {
            gather: Gather::Set,
            to,
            mark,
            with: mark,
        })
    }

    fn statement(&mut self, term: &Term) {
        let args = &term.args[..];
        deeper(|| match term.op {
            Op::If => {
                let otherwise = self.branch(&args[0], false);
                self.statement(&args[1]);
                let has_else = !args[2].args.is_empty();
                let done = has_else.then(|| self.emit(Jump { target: 0 }, term.span));
                self.land(otherwise);
                self.statement(&args[2]);
                self.land(done);
            }
            Op::Each(_) => {
                self.pending |= term.uses.any(Uses::WRITE);
                self.nest(term, false, &mut Self::statement);
            }
            Op::Let(local) => {
                let value = self.value(&args[0]);
                self.with(local, value, |compiler| compiler.statement(&args[1]));
            }
            Op::Assign(variable) => {
                let index = (args.len() == 2).then(|| self.value(&args[0]));
                let from = self.value(&args[args.len() - 1]);
                self.emit(
                    Write {
                        variable,
                        index,
                        from,
                    },
                    term.span,
                );
                self.pending = true;
            }
            _ => args.iter().for_each(|inner| self.statement(inner)),
        });
    }
}
