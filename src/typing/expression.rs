//! Types operators, comparisons and conditions.

use super::given;
use super::term::{Binary, Fold, Literal, Op, Term, Unary, Uses};
use super::typer::{Typer, Want, literal, unknown};
use super::types::{Base, Type};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits;
use crate::base::model::Comparison;
use crate::base::text::grouped;
use crate::syntax::ast::{self, Expr, ExprKind, Relation};
use crate::syntax::deeper;

impl Typer<'_> {
    pub fn expression(&mut self, expr: &Expr) -> Term {
        let term = self.nested(1, expr.span, |typer| typer.unnested(expr));
        if term.ty.base == Base::Int {
            self.refuse_division_by_comment(expr.span);
        }
        term
    }

    /// Refuses a `//` comment after an integer, if all the names of what would be the divisor have a meaning.
    fn refuse_division_by_comment(&mut self, dividend: Span) {
        let Some(division) = self
            .document
            .possible_divisions
            .get(&(dividend.file, dividend.end))
        else {
            return;
        };
        let has_meaning = |name: &String| {
            self.is_known(name)
                || self.values.contains_key(name.as_str())
                || given::usage(name).is_some()
        };
        // A name that needs a subscript and has none, such as `id`, is prose.
        let is_lone_word = matches!(&division.names[..], [name] if !self.is_known(name));
        if division.names.iter().all(has_meaning) && !is_lone_word {
            self.diagnostics.push(division.refusal());
        }
    }

    /// Checks what will stand `levels` deeper in the typed tree.
    pub fn nested(
        &mut self,
        levels: usize,
        span: Span,
        check: impl FnOnce(&mut Self) -> Term,
    ) -> Term {
        if self.exhausted {
            return unknown(span);
        }
        if self.depth + levels > limits::EXPANDED_DEPTH {
            let message = format!(
                "with its macros expanded, this is more than {} deep",
                grouped(limits::EXPANDED_DEPTH)
            );
            return self.exhaust(
                message,
                span,
                "shorten the chain of macros that use one another",
            );
        }
        // A start may spell out millions of values, and is never copied.
        self.expanded += usize::from(self.directory.is_none() || !self.calls.is_empty());
        if self.expanded > limits::EXPANDED_TERMS {
            let limit = grouped(limits::EXPANDED_TERMS);
            let message = format!("with its macros expanded, this has more than {limit} terms");
            return self.exhaust(
                message,
                span,
                "use fewer copies of each macro: every use is expanded in place",
            );
        }
        self.depth += levels;
        let term = deeper(|| check(self));
        self.depth -= levels;
        term
    }

    pub fn operand(&mut self, expr: &Expr, want: Want) -> Term {
        let term = self.expression(expr);
        self.want(term, want)
    }

    pub fn unary(&mut self, op: Unary, operand: Term, ty: Type, span: Span) -> Term {
        self.term(Op::Unary(op), vec![operand], ty, span)
    }

    pub fn binary(&mut self, op: Binary, operands: [Term; 2], ty: Type, span: Span) -> Term {
        self.term(Op::Binary(op), operands.into(), ty, span)
    }

    fn unnested(&mut self, expr: &Expr) -> Term {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Integer(number) => literal(Literal::Int(*number), span),
            ExprKind::Boolean(truth) => literal(Literal::Bool(*truth), span),
            ExprKind::Bottom => literal(Literal::Bottom, span),
            ExprKind::Quoted(name) => self.quoted(name, span),
            ExprKind::Apply(apply) => self.apply(apply, None, span),
            ExprKind::Index(whole, index) => match &whole.kind {
                ExprKind::Apply(apply) if self.is_indexed(apply) => {
                    self.apply(apply, Some(index), span)
                }
                ExprKind::Prime(inner) if matches!(&inner.kind, ExprKind::Apply(apply) if self.is_indexed(apply)) =>
                {
                    let read = self.expression(&Expr {
                        kind: ExprKind::Index(inner.clone(), index.clone()),
                        span,
                    });
                    self.prime_before(usize::from(!whole.is_primed_name()), read, span)
                }
                _ => self.element(whole, index, span),
            },
            ExprKind::Prime(inner) => match self.expression(inner) {
                inner if expr.is_primed_name() => self.prime_before(0, inner, span),
                inner => self.prime(inner, span),
            },
            ExprKind::Parenthesized(inner) => self.unnested(inner),
            ExprKind::Tuple(items) => self.listed(Op::Tuple, items, span),
            ExprKind::Sequence(items) => self.listed(Op::Sequence, items, span),
            ExprKind::Set(items) => self.listed(Op::Set, items, span),
            ExprKind::Filter(binder, condition) => self.filter(binder, condition, span),
            ExprKind::Image(image, generator) => self.image(image, generator, span),
            ExprKind::Extreme { last, owner, set } => self.extreme(*last, owner, set, span),
            ExprKind::Quantified(quantifier, binders, body) => {
                self.quantified(*quantifier, binders, body, span)
            }
            ExprKind::If(condition, then, otherwise) => {
                let condition = self.operand(condition, Want::Bool);
                let (then, otherwise) = (self.expression(then), self.expression(otherwise));
                let ty = self.join((&then.ty, then.span), (&otherwise.ty, otherwise.span));
                self.term(Op::If, vec![condition, then, otherwise], ty, span)
            }
            ExprKind::Unary(sign, operand) => self.prefixed(*sign, operand, span),
            ExprKind::Binary(sign, left, right) => self.infix(*sign, left, right, span),
            ExprKind::Chain(first, links) => {
                let first = self.expression(first);
                self.chain_of(first, links)
            }
        }
    }

    fn quoted(&mut self, name: &str, span: Span) -> Term {
        match self.directory.map(|directory| directory(name)) {
            Some(Some(p)) => literal(Literal::Processor(p), span),
            Some(None) => self
                .refuse(Diagnostic::error(format!("there is no processor `{name}`")).at(span, "")),
            None => self.refuse(
                Diagnostic::error("expected an expression, found a name in quotes")
                    .at(span, "")
                    .help("quotes are for the names of claims; a symbol is written without them"),
            ),
        }
    }

    /// A prime covers only what stands before it, so arguments from `first` on keep their old values.
    fn prime_before(&mut self, first: usize, mut inner: Term, span: Span) -> Term {
        let is_argument = |place: usize| match inner.op {
            Op::Read(_) | Op::Input(_) => true,
            Op::Unary(_) | Op::Binary(_) => inner.args[place].ty.base == Base::Processor,
            Op::Chain(_) => place == 0,
            _ => false,
        };
        let varies = |&place: &usize| {
            is_argument(place)
                && inner.args[place]
                    .uses
                    .any(Uses::STATE | Uses::STEP | Uses::SEARCH)
        };
        match (inner.op, (first..inner.args.len()).find(varies)) {
            (Op::Let(local), _) => {
                let [argument, call] = inner.args.try_into().expect("it has a value and a body");
                let call = self.prime_before(first, call, span);
                self.binding(local, argument, call)
            }
            (_, Some(place)) => self.sharing(inner.args.remove(place), |typer, argument| {
                inner.args.insert(place, argument);
                let inner = typer.term(inner.op, inner.args, inner.ty, inner.span);
                typer.prime_before(place + 1, inner, span)
            }),
            _ => self.prime(inner, span),
        }
    }

    fn prime(&mut self, inner: Term, span: Span) -> Term {
        let inner = self.confine(
            inner,
            Uses::STATE | Uses::SEARCH,
            "what stands under a prime",
        );
        if !inner.uses.any(Uses::STATE) && inner.ty.base != Base::Any {
            let error = Diagnostic::error(format!(
                "no step changes `{}`",
                self.quote(inner.span).replace(['\'', '′', '’'], "")
            ))
            .at(span, "so this prime has no effect")
            .help("a prime gives the value after a step, and is no part of a name");
            return self.refuse(error);
        }
        let ty = inner.ty.clone();
        self.term(Op::Prime, vec![inner], ty, span)
    }

    fn prefixed(&mut self, sign: ast::Unary, operand: &Expr, span: Span) -> Term {
        let operand = self.expression(operand);
        match (sign, &operand.ty.base, operand.op) {
            (ast::Unary::Not, ..) => {
                let operand = self.want(operand, Want::Bool);
                self.term(Op::Not, vec![operand], Type::BOOL, span)
            }
            (ast::Unary::Negate, _, Op::Literal(Literal::Int(number))) if number != i64::MIN => {
                literal(Literal::Int(-number), span)
            }
            (ast::Unary::Negate, ..) => {
                let operand = self.want(operand, Want::Int);
                self.unary(Unary::Negate, operand, Type::INT, span)
            }
            (ast::Unary::Bars, Base::Int, _) => self.unary(Unary::Abs, operand, Type::INT, span),
            (_, Base::Sequence(_), _) => self.unary(Unary::Size, operand, Type::INT, span),
            (_, _, Op::Fold(Fold::Filter)) => {
                self.term(Op::Fold(Fold::Count), operand.args, Type::INT, span)
            }
            _ => {
                let operand = self.want(operand, Want::Set);
                self.refuse_lost_counts(&operand);
                self.unary(Unary::Size, operand, Type::INT, span)
            }
        }
    }

    fn infix(&mut self, sign: ast::Binary, left: &Expr, right: &Expr, span: Span) -> Term {
        use ast::Binary as Sign;
        let operands = [self.expression(left), self.expression(right)];
        let (op, want, ty) = match sign {
            Sign::Iff => (
                Op::Binary(Binary::Compare(Comparison::Equal)),
                Want::Bool,
                Type::BOOL,
            ),
            Sign::Implies => (Op::Implies, Want::Bool, Type::BOOL),
            Sign::Or => (Op::Or, Want::Bool, Type::BOOL),
            Sign::And => (Op::And, Want::Bool, Type::BOOL),
            Sign::Union => return self.of_sets(Binary::Union, operands, span),
            Sign::Intersection => return self.of_sets(Binary::Intersection, operands, span),
            Sign::Difference => return self.of_sets(Binary::Difference, operands, span),
            Sign::Multiply
                if operands
                    .iter()
                    .find(|operand| !operand.ty.is_open())
                    .is_some_and(|known| matches!(known.ty.base, Base::Set(_))) =>
            {
                return self.product(left, operands, span);
            }
            Sign::Append => {
                let [left, right] = operands.map(|operand| self.want(operand, Want::Sequence));
                let ty = self.join((&left.ty, left.span), (&right.ty, right.span));
                return self.binary(Binary::Append, [left, right], ty, span);
            }
            Sign::Ratio => {
                let error = Diagnostic::error(
                    "`/` divides exactly, which only the bound of a claim may do",
                );
                return self.refuse(error.at(span, "").help("`div` divides and rounds down"));
            }
            Sign::Range => (Op::Binary(Binary::Range), Want::Int, Type::set(Type::INT)),
            Sign::Modulo => (Op::Binary(Binary::Modulo), Want::Int, Type::INT),
            Sign::Add => (Op::Binary(Binary::Add), Want::Int, Type::INT),
            Sign::Subtract => (Op::Binary(Binary::Subtract), Want::Int, Type::INT),
            Sign::Multiply => (Op::Binary(Binary::Multiply), Want::Int, Type::INT),
            Sign::Quotient => (Op::Binary(Binary::Quotient), Want::Int, Type::INT),
            Sign::Power => (Op::Binary(Binary::Power), Want::Int, Type::INT),
        };
        if sign == Sign::Subtract && matches!(operands[0].ty.base, Base::Set(_)) {
            let error = Diagnostic::error("`-` subtracts integers").at(left.span, "this is a set");
            return self.refuse(error.help("the difference of sets is `∖`, or `minus`"));
        }
        let mut operands = operands.map(|operand| self.want(operand, want));
        if sign == Sign::Iff {
            // Equality takes `⊥` for a value, and `¬` takes it for a fault.
            operands = operands.map(|side| match side.ty == Type::BOOL {
                true => side,
                false => {
                    let [yes, no] =
                        [true, false].map(|truth| literal(Literal::Bool(truth), side.span));
                    let span = side.span;
                    self.term(Op::If, vec![side, yes, no], Type::BOOL, span)
                }
            });
        }
        self.term(op, operands.into(), ty, span)
    }

    /// `a < b ≤ c` is `a < b ∧ b ≤ c`, with `b` evaluated once.
    fn chain_of(&mut self, left: Term, links: &[(Relation, Expr)]) -> Term {
        let ((relation, written), rest) = links.split_first().expect("a chain has a link");
        let right = self.expression(written);
        if let Relation::Compare(comparison) = relation {
            self.check_congruence(&left, *comparison, written, &right);
        }
        let Some((_, last)) = rest.last() else {
            return self.related(left, relation, right);
        };
        let span = left.span.to(last.span);
        self.nested(2, span, |typer| {
            typer.sharing(right, |typer, middle| {
                let parts = vec![
                    typer.related(left, relation, middle.clone()),
                    typer.chain_of(middle, rest),
                ];
                typer.term(Op::And, parts, Type::BOOL, span)
            })
        })
    }

    fn related(&mut self, left: Term, relation: &Relation, right: Term) -> Term {
        let span = left.span.to(right.span);
        match relation {
            Relation::Compare(comparison) => {
                let right = self.adapt(right, &left.ty);
                let operands = [self.adapt(left, &right.ty), right];
                let [left, right] = match comparison {
                    Comparison::Equal | Comparison::Unequal => operands,
                    _ => {
                        let [left, right] = operands;
                        let (was_known, left) = (!left.ty.is_open(), self.ordered(left));
                        let is_refused = was_known && left.ty.is_open();
                        [
                            left,
                            if is_refused {
                                right
                            } else {
                                self.ordered(right)
                            },
                        ]
                    }
                };
                self.check_overlap(
                    &left,
                    (&right.ty, right.span),
                    "this is",
                    *comparison == Comparison::Unequal,
                );
                self.binary(
                    Binary::Compare(*comparison),
                    [left, right],
                    Type::BOOL,
                    span,
                )
            }
            Relation::Member | Relation::NonMember => {
                let right = self.adapt(right, &Type::set(left.ty.clone()));
                let set = self.want(right, Want::Set);
                let member = self.adapt(left, &set.ty.member());
                let is_negated = matches!(relation, Relation::NonMember);
                self.check_overlap(
                    &member,
                    (&set.ty.member(), set.span),
                    "a member of this is",
                    is_negated,
                );
                let test = self.binary(Binary::Member, [member, set], Type::BOOL, span);
                match relation {
                    Relation::Member => test,
                    _ => self.term(Op::Not, vec![test], Type::BOOL, span),
                }
            }
            Relation::Subset => {
                let [left, right] = [left, right].map(|operand| self.want(operand, Want::Set));
                self.check_overlap(&left, (&right.ty, right.span), "this is", false);
                self.binary(Binary::Subset, [left, right], Type::BOOL, span)
            }
            Relation::After(owner) | Relation::Before(owner) => {
                let order = if let Relation::After(_) = relation {
                    Comparison::Greater
                } else {
                    Comparison::Less
                };
                let owner = self.operand(owner, Want::Processor);
                self.sharing(owner, |typer, owner| {
                    let ports = [left, right].map(|neighbour| typer.port(neighbour, owner.clone()));
                    typer.binary(Binary::Compare(order), ports, Type::BOOL, span)
                })
            }
        }
    }

    pub fn port(&mut self, neighbour: Term, owner: Term) -> Term {
        let span = neighbour.span;
        let neighbour = if neighbour.ty == Type::BOTTOM {
            neighbour
        } else {
            self.want(neighbour, Want::Processor)
        };
        self.binary(Binary::Port, [neighbour, owner], Type::INT, span)
    }

    /// A test that is always true is harmless, and only warned of, unless it mixes kinds.
    fn check_overlap(
        &mut self,
        left: &Term,
        (other, span): (&Type, Span),
        phrase: &str,
        is_negated: bool,
    ) {
        if left.ty.overlaps(other) {
            return;
        }
        let is_harmless = is_negated && left.ty.join(other).is_some();
        let mut error = match is_harmless {
            true => Diagnostic::warning("these always differ, so the comparison says nothing"),
            false => Diagnostic::error("these can never be equal"),
        }
        .at(left.span, format!("this is {}", self.describe(&left.ty)))
        .at(span, format!("{phrase} {}", self.describe(other)));
        error = match (&left.ty.base, &other.base) {
            (Base::Processor, Base::Int) | (Base::Int, Base::Processor) => {
                error.help("a processor is not a number: compare it with `r` or `⊥`, or use `id_p`")
            }
            (Base::Bool, Base::Int) | (Base::Int, Base::Bool) => {
                error.help("`true` and `false` are not numbers")
            }
            (Base::Never, _) | (_, Base::Never) => error.help("check the domain of the variable"),
            (_, Base::Set(_)) => error.help("membership is `∈`"),
            _ => error,
        };
        if is_harmless {
            self.diagnostics.push(error)
        } else {
            drop(self.refuse(error))
        }
    }

    /// Refuses a value that `<` and `min` cannot compare.
    pub fn ordered(&mut self, term: Term) -> Term {
        let ty = term.ty.clone();
        self.ordered_as(term, &ty)
    }

    pub fn ordered_as(&mut self, term: Term, ty: &Type) -> Term {
        fn has_order(ty: &Type, inside: bool) -> bool {
            match ty.base {
                Base::Int | Base::Any => true,
                Base::Bool => inside,
                Base::Never => ty.is_open(),
                Base::Processor | Base::Set(_) => false,
                Base::Tuple(_) | Base::Sequence(_) => {
                    ty.parts().iter().all(|part| has_order(part, true))
                }
            }
        }
        if has_order(ty, false) {
            return term;
        }
        if matches!(term.ty.base, Base::Set(_)) && *ty == term.ty {
            return self.want(term, Want::Int);
        }
        let found = format!("this is {}", self.describe(&term.ty));
        self.refuse(match ty.holds_processor() {
            true => Diagnostic::error("processors have no order of their own").at(term.span, found).help(
                "use a local order (`≻_p`, `min_{≻_p}(S)`), identifiers (`id_q`), or `argmin(f : q ∈ S)`",
            ),
            false => Diagnostic::error("only integers, tuples and sequences are ordered")
                .at(term.span, found)
                .help("to compare named values, make them constants: `Low = 0`, `High = 1`"),
        })
    }
}
