//! Types sets, tuples, sequences, and all that visits the members of a set.

use super::term::{Binary, Fold, Literal, Local, Op, Term};
use super::typer::{Typer, Want, literal};
use super::types::{Base, Type};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::syntax::ast::{self, Binder, Expr, ExprKind, Generator, Quantifier};

/// One level of a nest of loops.
#[derive(Clone, Copy)]
pub enum Clause<'e> {
    Each(&'e ast::Name, &'e Expr),
    When(&'e Expr),
}

pub fn clauses(binders: &[Binder]) -> Vec<Clause<'_>> {
    binders
        .iter()
        .map(|binder| Clause::Each(&binder.name, &binder.set))
        .collect()
}

impl Typer<'_> {
    pub fn listed(&mut self, op: Op, items: &[Expr], span: Span) -> Term {
        let items = items.iter().map(|item| self.expression(item)).collect();
        self.listing(op, items, span)
    }

    pub fn listing(&mut self, op: Op, items: Vec<Term>, span: Span) -> Term {
        if op == Op::Tuple {
            let ty = Type::of(Base::Tuple(
                items.iter().map(|item| item.ty.clone()).collect(),
            ));
            return self.term(op, items, ty, span);
        }
        let model = items
            .iter()
            .map(|item| &item.ty)
            .find(|ty| ty.base == Base::Processor)
            .cloned();
        let items = match model {
            Some(ty) => items
                .into_iter()
                .map(|item| self.adapt(item, &ty))
                .collect(),
            None => items,
        };
        let mut member = (Type::NEVER, span);
        for item in &items {
            let witness = if member.0.base == Base::Never {
                item.span
            } else {
                member.1
            };
            member = (
                self.join((&member.0, member.1), (&item.ty, item.span)),
                witness,
            );
        }
        let ty = if op == Op::Set {
            Type::set(member.0)
        } else {
            Type::sequence(member.0)
        };
        self.term(op, items, ty, span)
    }

    pub fn of_sets(&mut self, op: Binary, operands: [Term; 2], span: Span) -> Term {
        let [left, right] = operands.map(|operand| self.want(operand, Want::Set));
        let both = self.join((&left.ty, left.span), (&right.ty, right.span));
        let ty = if op == Binary::Union {
            both
        } else {
            left.ty.clone()
        };
        self.binary(op, [left, right], Type::set(ty.member()), span)
    }

    /// `A × B` holds pairs, and `A × B × C` triples.
    pub fn product(&mut self, written: &Expr, operands: [Term; 2], span: Span) -> Term {
        let [left, right] = operands.map(|operand| self.want(operand, Want::Set));
        let continues = matches!(written.kind, ExprKind::Binary(ast::Binary::Multiply, ..));
        let mut factors = if continues && left.op == Op::Binary(Binary::Product) {
            left.args
        } else {
            vec![left]
        };
        factors.push(right);
        let ty = Type::of(Base::Tuple(
            factors.iter().map(|factor| factor.ty.member()).collect(),
        ));
        self.term(Op::Binary(Binary::Product), factors, Type::set(ty), span)
    }

    pub fn element(&mut self, whole: &Expr, index: &Expr, span: Span) -> Term {
        let (whole, index) = (self.expression(whole), self.expression(index));
        let ty = match (&whole.ty.base, index.op) {
            _ if whole.ty.is_open() => {
                let ty = whole.ty.member();
                return self.binary(Binary::Element, [whole, index], ty, span);
            }
            (Base::Sequence(_), _) => whole.ty.member(),
            (Base::Tuple(parts), Op::Literal(Literal::Int(place)))
                if (1..=parts.len() as i64).contains(&place) =>
            {
                parts[place as usize - 1].clone()
            }
            (Base::Tuple(parts), _) => {
                let error =
                    Diagnostic::error(format!("expected a number from 1 to {}", parts.len()));
                return self.refuse(
                    error
                        .at(index.span, "")
                        .note("the components of a tuple are counted from 1"),
                );
            }
            _ => {
                let error =
                    Diagnostic::error(format!("`{}` takes no index", self.quote(whole.span)))
                        .at(whole.span, format!("this is {}", self.describe(&whole.ty)))
                        .help("a variable with an index is declared `x_p[q ∈ N_p] ∈ SET`");
                return self.refuse(error);
            }
        };
        let index = self.want(index, Want::Int);
        self.binary(Binary::Element, [whole, index], ty, span)
    }

    /// Types `body` inside loops and conditions. The nest has the type of its body.
    pub fn nest(
        &mut self,
        clauses: &[Clause<'_>],
        body: &mut dyn FnMut(&mut Self) -> Term,
    ) -> Term {
        let Some((&clause, rest)) = clauses.split_first() else {
            return body(self);
        };
        let (Clause::Each(_, head) | Clause::When(head)) = clause;
        self.nested(1, head.span, |typer| {
            typer.scoped(|typer| {
                let (op, head) = match typer.as_binder(clause) {
                    Clause::When(condition) => (Op::When, typer.operand(condition, Want::Bool)),
                    Clause::Each(name, set) => {
                        let (local, set) =
                            typer.bind_member(name, set, |typer| typer.operand(set, Want::Set));
                        (Op::Each(local), set)
                    }
                };
                let inner = typer.nest(rest, body);
                let (ty, span) = (inner.ty.clone(), head.span);
                typer.term(op, vec![head, inner], ty, span)
            })
        })
    }

    /// Binds a name to the members of a set. In `a, b ∈ S`, the set does not see `a`.
    pub fn bind_member(
        &mut self,
        name: &ast::Name,
        set: &Expr,
        check: impl FnOnce(&mut Self) -> Term,
    ) -> (Local, Term) {
        let bindings = &mut self.scope.bindings;
        let first = bindings
            .iter()
            .position(|binding| binding.set == Some(set.span));
        let fellows = bindings.split_off(first.unwrap_or(bindings.len()));
        let members = check(self);
        self.scope.bindings.extend(fellows);
        let local = self.bind_fresh(name, members.ty.member());
        self.note_value(local, &members);
        self.scope
            .bindings
            .last_mut()
            .expect("it was just bound")
            .set = Some(set.span);
        (local, members)
    }

    /// A condition `u ∈ T` binds `u` if nothing else does.
    fn as_binder<'e>(&self, clause: Clause<'e>) -> Clause<'e> {
        match clause {
            Clause::When(condition) => condition
                .as_membership()
                .filter(|(name, _)| !self.is_known(&name.text))
                .map_or(clause, |(name, set)| Clause::Each(name, set)),
            Clause::Each(..) => clause,
        }
    }

    /// `head : generator`, where `check` types the head.
    pub fn generated(
        &mut self,
        head: &Expr,
        generator: &Generator,
        check: impl Fn(&mut Self, Term) -> Term,
    ) -> Term {
        self.refuse_doubtful_binders(head, generator);
        let mut clauses = clauses(&generator.binders);
        clauses.extend(generator.conditions.iter().map(Clause::When));
        self.nest(&clauses, &mut |typer| {
            let head = typer.expression(head);
            check(typer, head)
        })
    }

    /// In `f : q ∈ S, m ∈ T`, a reader takes `m` for a new name, even if it has a meaning. `r ∈ T` is
    /// a test of the root, unless `r` is used again.
    fn refuse_doubtful_binders(
        &mut self,
        head: &Expr,
        Generator {
            binders,
            conditions,
        }: &Generator,
    ) {
        for (place, condition) in conditions.iter().enumerate() {
            let Some((ast::Name { text, span }, _)) = condition.as_membership() else {
                continue;
            };
            let outer = self.scope.bindings.iter().map(|binding| &binding.name);
            let is_bound = outer
                .chain(binders.iter().map(|binder| &binder.name))
                .any(|name| name.text == *text);
            let is_root = text == "r"
                && !conditions[place + 1..]
                    .iter()
                    .chain([head])
                    .any(|expr| expr.mentions("r"));
            if self.is_known(text) && !is_bound && !is_root {
                let written = self.quote(condition.span);
                self.refuse(
                    Diagnostic::error(format!(
                        "this could bind a new `{text}`, or test the one there is"
                    ))
                    .at(*span, "this name has a meaning already")
                    .help(format!(
                        "to bind, choose another name; to test, write `({written})`"
                    )),
                );
            }
        }
    }

    pub fn quantified(
        &mut self,
        quantifier: Quantifier,
        binders: &[Binder],
        body: &Expr,
        span: Span,
    ) -> Term {
        let fold = match quantifier {
            Quantifier::All => Fold::All,
            Quantifier::Some => Fold::Some,
            Quantifier::One => Fold::One,
        };
        let nest = self.nest(&clauses(binders), &mut |typer| {
            let condition = typer.operand(body, Want::Bool);
            typer.warn_of_idle_binders(binders.len(), &condition);
            condition
        });
        self.term(Op::Fold(fold), vec![nest], Type::BOOL, span)
    }

    /// `∃ q ∈ N_p : x_p = 1` most often means `x_q`. `∃ q ∈ S : true` only asks for a member.
    fn warn_of_idle_binders(&mut self, binders: usize, condition: &Term) {
        let own = &self.scope.bindings[self.scope.bindings.len() - binders..];
        if !matches!(condition.op, Op::Literal(_))
            && let Some(idle) = own.iter().find(|binding| !binding.is_used)
        {
            let warning =
                Diagnostic::warning(format!("`{}` is bound, and never used", idle.name.text));
            self.diagnostics.push(
                warning
                    .at(idle.name.span, "")
                    .help("check the subscripts of the condition"),
            );
        }
    }

    pub fn filter(&mut self, binder: &Binder, condition: &Expr, span: Span) -> Term {
        let clause = Clause::Each(&binder.name, &binder.set);
        let nest = self.nest(&[clause], &mut |typer| typer.operand(condition, Want::Bool));
        let ty = Type::set(nest.args.first().map_or(Type::ANY, |set| set.ty.member()));
        self.term(Op::Fold(Fold::Filter), vec![nest], ty, span)
    }

    pub fn image(&mut self, image: &Expr, generator: &Generator, span: Span) -> Term {
        let mut nest = self.generated(image, generator, |_, image| image);
        let ty = Type::set(nest.ty.clone());
        // `{q : q ∈ S, P}` is a filter, and so keeps the order of `S`.
        let mut leaf = nest.args.last();
        while let Some(when) = leaf.filter(|term| term.op == Op::When) {
            leaf = when.args.last();
        }
        if !matches!((nest.op, leaf.map(|leaf| leaf.op)), (Op::Each(own), Some(Op::Local(local))) if own == local)
        {
            return self.term(Op::Fold(Fold::Image), vec![nest], ty, span);
        }
        let mut leaf = &mut nest.args[1];
        while leaf.op == Op::When {
            leaf = &mut leaf.args[1];
        }
        *leaf = literal(Literal::Bool(true), leaf.span);
        self.term(Op::Fold(Fold::Filter), vec![nest], ty, span)
    }

    /// `min_{≻_p}(S)` is the member of `S` with the least port.
    pub fn extreme(&mut self, last: bool, owner: &Expr, set: &Expr, span: Span) -> Term {
        let (owner, set) = (
            self.operand(owner, Want::Processor),
            self.operand(set, Want::Set),
        );
        self.sharing(owner, |typer, owner| {
            let (local, ty) = (typer.fresh(), set.ty.member());
            let port = typer.port(
                Term::new(Op::Local(local), Vec::new(), ty.clone(), set.span),
                owner,
            );
            let nest = typer.term(Op::Each(local), vec![set, port], Type::INT, span);
            typer.term(
                Op::Fold(if last { Fold::ArgMax } else { Fold::ArgMin }),
                vec![nest],
                ty,
                span,
            )
        })
    }
}
