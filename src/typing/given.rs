//! The names that the language gives: of the network, of sets, and of computations.

use super::term::{Binary, Fold, Given, Literal, Op, Term, Unary, Uses};
use super::typer::{Typer, Want, literal, unknown};
use super::types::{Base, Type};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits;
use crate::base::model::Topology;
use crate::syntax::ast::{Apply, Body, Expr, Generator};

/// Each name, how many arguments it may have without a generator, and how it is written.
const GIVEN: &[(&str, &[usize], &str)] = &[
    ("n", &[0], "`n`"),
    ("m", &[0], "`m`"),
    ("r", &[0], "`r`"),
    ("V", &[0], "`V`"),
    ("N", &[1], "`N_p`, or `N_p ∪ {p}` with `p` itself"),
    ("Δ", &[0, 1], "`Δ` or `Δ_p`"),
    ("deg", &[0, 1], "`deg` or `deg_p`"),
    ("diameter", &[0], "`diameter`"),
    ("height", &[0], "`height`"),
    ("id", &[1], "`id_p`"),
    ("left", &[1], "`left_p`"),
    ("right", &[1], "`right_p`"),
    ("index", &[1], "`index_p`"),
    ("parent", &[1], "`parent_p`"),
    ("children", &[1], "`children_p`"),
    ("port", &[2], "`port(q, p)`"),
    ("Bool", &[0], "`Bool`"),
    ("ℕ", &[0], "`ℕ`"),
    ("Nat", &[0], "`Nat`"),
    ("ℤ", &[0], "`ℤ`"),
    ("Int", &[0], "`Int`"),
    (
        "Seq",
        &[],
        "`x_p ∈ Seq(S, k)`, as the whole domain of a variable",
    ),
    ("take", &[2], "`take(s, k)`"),
    ("abs", &[1], "`abs(x)`"),
    ("only", &[1], "`only(S)`"),
    ("min", &[1, 2], "`min(S)`, `min(a, b)` or `min(f : q ∈ S)`"),
    ("max", &[1, 2], "`max(S)`, `max(a, b)` or `max(f : q ∈ S)`"),
    ("sum", &[], "`sum(f : q ∈ S)`"),
    ("kth", &[], "`kth(k, f : q ∈ S)`"),
    ("argmin", &[], "`argmin(f : q ∈ S)`"),
    ("argmax", &[], "`argmax(f : q ∈ S)`"),
    ("choose", &[1], "`choose(S)`"),
    ("random", &[1], "`random(S)`"),
    ("inherited", &[1], "`inherited(Name(p))`"),
    ("dist", &[2, 3], "`dist(p, q)` or `dist(p, q, w)`"),
    ("enabled", &[1, 2], "`enabled(q)` or `enabled(Label, q)`"),
    ("terminal", &[0], "`terminal`"),
    ("chain", &[2], "`chain(q, D)`"),
    ("reachable", &[1], "`reachable(P)`"),
    ("moved", &[1], "`moved(q)`"),
    ("fired", &[1, 2], "`fired(Label)` or `fired(Label, q)`"),
];

/// Those that pick a member of a set.
pub const PICKS: [&str; 5] = ["only", "min", "max", "choose", "random"];

const GLOBAL: [&str; 8] = [
    "V",
    "dist",
    "enabled",
    "terminal",
    "chain",
    "reachable",
    "moved",
    "fired",
];

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    GIVEN.iter().map(|given| given.0)
}

pub fn is_given(name: &str, arity: usize) -> bool {
    GIVEN
        .iter()
        .any(|given| given.0 == name && given.1.contains(&arity))
}

pub fn usage(name: &str) -> Option<&'static str> {
    GIVEN
        .iter()
        .find(|given| given.0 == name)
        .map(|given| given.2)
}

impl Typer<'_> {
    pub fn given(&mut self, apply: &Apply, span: Span) -> Option<Term> {
        let name = apply.name.text.as_str();
        if let Some(generator) = &apply.generator {
            return self.folded(name, &apply.arguments, generator, span);
        }
        let is_many = matches!(name, "min" | "max") && apply.arguments.len() > 2;
        if !is_given(name, apply.arguments.len()) && !is_many {
            return None;
        }
        if GLOBAL.contains(&name) && !self.scope.global {
            let error = Diagnostic::error(format!(
                "`{name}` speaks of the whole network, which a processor cannot see"
            ));
            return Some(self.refuse(error.at(apply.name.span, "").help(
                "actions see `N_p`; what speaks of the network goes under `Specification`",
            )));
        }
        // The largest degree is the network's, whatever a file calls `N`.
        if !(apply.arguments.is_empty() && matches!(name, "Δ" | "deg")) {
            self.note_given_use(name, span);
        }
        let network = |given, ty| Term::new(Op::Given(given), Vec::new(), ty, span);
        let integer = |number| literal(Literal::Int(number), span);
        Some(match (name, &apply.arguments[..]) {
            ("n", _) => network(Given::Size, Type::INT),
            ("m", _) => network(Given::Edges, Type::INT),
            ("r", _) => network(Given::Root, Type::PROCESSOR),
            ("V", _) => network(Given::Everyone, Type::set(Type::PROCESSOR)),
            ("Δ" | "deg", []) => network(Given::MaxDegree, Type::INT),
            ("diameter", _) => network(Given::Diameter, Type::INT),
            ("height", _) => network(Given::Height, Type::INT),
            ("Bool", _) => self.listing(
                Op::Set,
                [false, true]
                    .map(|b| literal(Literal::Bool(b), span))
                    .into(),
                span,
            ),
            ("ℕ" | "Nat" | "ℤ" | "Int", _) => {
                let least = if matches!(name, "ℕ" | "Nat") {
                    0
                } else {
                    i64::MIN
                };
                self.binary(
                    Binary::Range,
                    [integer(least), integer(i64::MAX)],
                    Type::set(Type::INT),
                    span,
                )
            }
            ("terminal", _) => self.everywhere(Unary::Enabled, false, span),
            ("inherited", [written]) => self.inherited(written, span),
            ("reachable", [start]) => self.reachable(start, span),
            ("chain", [start, pointer]) => self.chain(start, pointer, span),
            ("dist", [from, to, weight @ ..]) => self.distance([from, to], weight.first(), span),
            ("fired", [label]) => {
                let label = self.label(label);
                self.term(Op::AnyFired(label), Vec::new(), Type::BOOL, span)
            }
            ("fired" | "enabled", [label, processor]) => {
                let (label, processor) =
                    (self.label(label), self.operand(processor, Want::Processor));
                let op = if name == "fired" {
                    Unary::Fired(label)
                } else {
                    Unary::Offers(label)
                };
                self.unary(op, processor, Type::BOOL, span)
            }
            ("port", [neighbour, owner]) => {
                let (neighbour, owner) = (
                    self.expression(neighbour),
                    self.operand(owner, Want::Processor),
                );
                let port = self.port(neighbour, owner);
                self.term(port.op, port.args, port.ty, span)
            }
            ("take", [sequence, most]) => {
                let operands = [
                    self.operand(sequence, Want::Sequence),
                    self.operand(most, Want::Int),
                ];
                let ty = Type::sequence(operands[0].ty.member());
                self.binary(Binary::Take, operands, ty, span)
            }
            ("abs", [number]) => {
                let number = self.operand(number, Want::Int);
                self.unary(Unary::Abs, number, Type::INT, span)
            }
            ("min" | "max", [first, rest @ ..]) if !rest.is_empty() => {
                self.least(name == "min", first, rest, span)
            }
            (_, [set]) if PICKS.contains(&name) => {
                let set = self.operand(set, Want::Set);
                self.member_of(name, set, span)
            }
            (_, arguments) => self.of_processor(name, arguments.first()?, span),
        })
    }

    fn of_processor(&mut self, name: &str, processor: &Expr, span: Span) -> Term {
        use Topology::{Line, Ring, Tree};
        let (op, ty, needs): (_, _, &[Topology]) = match name {
            "N" => (Unary::Neighbours, Type::set(Type::PROCESSOR), &[]),
            "id" => (Unary::Id, Type::INT, &[]),
            "left" => (Unary::Left, Type::POINTER, &[Ring, Line]),
            "right" => (Unary::Right, Type::POINTER, &[Ring, Line]),
            "index" => (Unary::Index, Type::INT, &[Ring, Line]),
            "parent" => (Unary::Parent, Type::POINTER, &[Tree, Line]),
            "children" => (Unary::Children, Type::set(Type::PROCESSOR), &[Tree, Line]),
            "enabled" => (Unary::Enabled, Type::BOOL, &[]),
            "moved" => (Unary::Moved, Type::BOOL, &[]),
            _ => (Unary::Degree, Type::INT, &[]),
        };
        if let [one, other] = needs
            && !needs.contains(&self.protocol.assumed.network)
        {
            let error =
                Diagnostic::error(format!("`{name}` is given only on a {one} or a {other}"))
                    .at(span, "");
            return self.refuse(error.help(format!(
                "add `network {one}` under `Assume`, or declare your own `{name}`"
            )));
        }
        self.protocol.uses_ids |= op == Unary::Id;
        let processor = self.operand(processor, Want::Processor);
        self.unary(op, processor, ty, span)
    }

    pub fn member_of(&mut self, name: &str, set: Term, span: Span) -> Term {
        let member = set.ty.member();
        let (op, set) = match name {
            "only" => (Unary::Only, set),
            "choose" => (Unary::Choose, set),
            "random" => {
                self.refuse_lost_weights(&set);
                (Unary::Random, set)
            }
            "min" => (Unary::Min, self.ordered_as(set, &member)),
            _ => (Unary::Max, self.ordered_as(set, &member)),
        };
        let ty = if set.ty.base == Base::Any {
            Type::ANY
        } else {
            member
        };
        self.unary(op, set, ty, span)
    }

    fn least(&mut self, least: bool, first: &Expr, rest: &[Expr], span: Span) -> Term {
        self.nested(rest.len(), span, |typer| {
            let first = typer.expression(first);
            let first = typer.ordered(first);
            rest.iter().fold(first, |best, next| {
                let next = typer.expression(next);
                let next = typer.ordered(next);
                let ty = typer.join((&best.ty, best.span), (&next.ty, next.span));
                typer.binary(
                    if least {
                        Binary::Least
                    } else {
                        Binary::Greatest
                    },
                    [best, next],
                    ty,
                    span,
                )
            })
        })
    }

    /// `sum(f : q ∈ S)` and its like.
    fn folded(
        &mut self,
        name: &str,
        arguments: &[Expr],
        generator: &Generator,
        span: Span,
    ) -> Option<Term> {
        let mut keys = |key: &Expr| {
            self.generated(key, generator, |typer, key| {
                if name == "sum" {
                    typer.want(key, Want::Int)
                } else {
                    typer.ordered(key)
                }
            })
        };
        Some(match (name, arguments) {
            ("sum", [term]) => {
                let nest = keys(term);
                self.term(Op::Fold(Fold::Sum), vec![nest], Type::INT, span)
            }
            ("kth", [rank, key]) => {
                let (nest, rank) = (keys(key), self.operand(rank, Want::Int));
                let ty = nest.ty.clone();
                self.term(Op::Fold(Fold::Kth), vec![rank, nest], ty, span)
            }
            ("argmin" | "argmax", [key]) => {
                let nest = keys(key);
                let mut inner = nest.args.get(1);
                while let Some(when) = inner.filter(|term| term.op == Op::When) {
                    inner = when.args.get(1);
                }
                if let Some(second) = inner.filter(|term| matches!(term.op, Op::Each(_))) {
                    let error = Diagnostic::error(format!("`{name}` gives a member of one set"));
                    return Some(self.refuse(error.at(second.span, "this is a second one")));
                }
                let ty = nest.args.first().map_or(Type::ANY, |set| set.ty.member());
                self.term(
                    Op::Fold(if name == "argmin" {
                        Fold::ArgMin
                    } else {
                        Fold::ArgMax
                    }),
                    vec![nest],
                    ty,
                    span,
                )
            }
            ("min" | "max", [image]) => {
                let set = self.image(image, generator, span);
                self.member_of(name, set, span)
            }
            _ => return None,
        })
    }

    fn label(&mut self, written: &Expr) -> u32 {
        let name = written.as_name().map_or("", |name| &name.text);
        if let Some(&(label, place)) = self.numbers.labels.get(name) {
            self.protocol.references.insert(written.span, place);
            return label;
        }
        if !self.excused.contains(name) {
            let error = Diagnostic::error(format!(
                "no action is labelled `{}`",
                self.quote(written.span)
            ));
            self.refuse(self.explain_absence(
                error.at(written.span, ""),
                name,
                &self.protocol.labels,
            ));
        }
        0
    }

    fn distance(&mut self, ends: [&Expr; 2], weight: Option<&Expr>, span: Span) -> Term {
        let ends = ends.map(|end| self.operand(end, Want::Processor));
        let Some(weight) = weight else {
            return self.binary(Binary::Distance, ends, Type::INT, span);
        };
        let entry = weight
            .as_name()
            .and_then(|name| self.values.get(name.text.as_str()).copied());
        if let Some(entry) =
            entry.filter(|entry| matches!(entry.body, Body::Input { link: Some(_), .. }))
        {
            self.used.insert(entry.name.span);
            self.protocol
                .references
                .insert(weight.span, entry.name.span);
            match self.fixed(entry, span) {
                Some((input, ty)) if ty.base == Base::Int || ty.is_open() => {
                    return self.binary(Binary::WeightedDistance(input), ends, Type::INT, span);
                }
                Some(_) => {}
                None => return unknown(span),
            }
        }
        let error =
            Diagnostic::error("expected the name of an integer input on links").at(weight.span, "");
        self.refuse(error.help("declare `w_p[q] = 1` under `Inputs`, and write `dist(p, q, w)`"))
    }

    fn chain(&mut self, start: &Expr, pointer: &Expr, span: Span) -> Term {
        let start = self.operand(start, Want::Processor);
        let Some(name) = pointer.as_name() else {
            let error = Diagnostic::error("expected the name of a pointer").at(pointer.span, "");
            return self.refuse(error.help("write it without a subscript, as in `chain(q, D)`"));
        };
        self.scoped(|typer| {
            // No text can spell this name.
            let link = crate::syntax::ast::Name {
                text: "(link)".to_owned(),
                span: Span {
                    end: span.start,
                    ..span
                },
            };
            let local = typer.bind_fresh(&link, Type::PROCESSOR);
            let apply = Apply {
                name: name.clone(),
                arguments: vec![Expr::named(link)],
                subscripts: 1,
                generator: None,
            };
            let next = typer.apply(&apply, None, pointer.span);
            typer.protocol.locals[local.0 as usize] = None;
            let next = typer.want(next, Want::Processor);
            typer.term(
                Op::Chain(local),
                vec![start, next],
                Type::set(Type::PROCESSOR),
                span,
            )
        })
    }

    fn reachable(&mut self, start: &Expr, span: Span) -> Term {
        let start = self.operand(start, Want::Bool);
        let start = self.confine(
            start,
            Uses::STATE | Uses::SEARCH,
            "the start of `reachable`",
        );
        if !start.is_closed() {
            let error = Diagnostic::error(
                "the start of `reachable` cannot use a parameter or a bound name",
            );
            return self.refuse(error.at(start.span, "").help("use `from` in the claim"));
        }
        let is_same = |known: &Term| {
            known.span == start.span || matches!(start.op, Op::Call(_)) && known.op == start.op
        };
        let known = self.protocol.reachables.iter().position(is_same);
        if known.is_none() && self.protocol.reachables.len() == limits::REACHABLES {
            let error = Diagnostic::error(format!(
                "`reachable` is used from more than {} starts",
                limits::REACHABLES
            ));
            return self.refuse(error.at(span, "").help("split the claims between files"));
        }
        let number = known.unwrap_or_else(|| {
            self.protocol.reachables.push(start);
            self.protocol.reachables.len() - 1
        });
        self.term(Op::Reachable(number as u32), Vec::new(), Type::BOOL, span)
    }
}
