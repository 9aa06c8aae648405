//! In print, `a = b mod K` is a congruence. To the parser it compares `a` with a remainder.
//! The two agree where `a` lies in `0..K-1`, and this refuses the text unless that is evident.

use super::protocol::Holds;
use super::term::{Binary, Fold, Given, Literal, Local, Op, Term, Unary};
use super::typer::Typer;
use super::types::Base;
use crate::base::diagnostic::Diagnostic;
use crate::base::model::Comparison;
use crate::syntax::ast::{self, Expr, ExprKind};

/// How many terms one question may look at. Constants can name each other many times over.
const MOST_TERMS: usize = 200;

/// The number `base + offset`, in which `base` is a term spelled as its operators, or nothing for 0.
#[derive(Clone, Debug, Default)]
pub struct Ceiling {
    base: Vec<Op>,
    offset: i64,
}

impl Ceiling {
    fn plus(self, more: i64) -> Option<Self> {
        Some(Self {
            offset: self.offset.checked_add(more)?,
            ..self
        })
    }

    fn as_number(&self) -> Option<i64> {
        self.base.is_empty().then_some(self.offset)
    }

    fn is_below(&self, modulus: &Self) -> bool {
        match self.as_number() {
            Some(0) => true,
            // A network has at least one processor.
            Some(number) if modulus.base == [Op::Given(Given::Size)] => number <= modulus.offset,
            _ => self.base == modulus.base && self.offset < modulus.offset,
        }
    }
}

/// Finds upper bounds of values that cannot be negative. `None` is "not evident".
struct Bounds<'t, 'a> {
    typer: &'t Typer<'a>,
    terms_left: usize,
}

impl Bounds<'_, '_> {
    fn count_term(&mut self) -> Option<()> {
        self.terms_left = self.terms_left.checked_sub(1)?;
        Some(())
    }

    /// A term as a base and an offset.
    fn exactly(&mut self, term: &Term) -> Option<Ceiling> {
        self.count_term()?;
        match term.op {
            Op::Literal(Literal::Int(offset)) => {
                return Some(Ceiling {
                    base: Vec::new(),
                    offset,
                });
            }
            Op::Constant(constant) => {
                return self.exactly(&self.typer.protocol.fixed[constant as usize].value);
            }
            Op::Call(_) => return self.exactly(&term.args[0]),
            Op::Binary(op @ (Binary::Add | Binary::Subtract)) => {
                let (left, right) = (self.exactly(&term.args[0])?, self.exactly(&term.args[1])?);
                match (op, left.as_number(), right.as_number()) {
                    (Binary::Add, _, Some(number)) => return left.plus(number),
                    (Binary::Add, Some(number), _) => return right.plus(number),
                    (_, _, Some(number)) => return left.plus(number.checked_neg()?),
                    _ => {}
                }
            }
            _ => {}
        }
        let mut base = Vec::new();
        let is_too_large = term.find(&mut |part| {
            base.push(part.op);
            base.len() > MOST_TERMS
        });
        is_too_large
            .is_none()
            .then_some(Ceiling { base, offset: 0 })
    }

    /// For an integer or a set of integers: each value lies between 0 and one of these.
    fn ceilings(&mut self, term: &Term) -> Option<Vec<Ceiling>> {
        self.count_term()?;
        let args = &term.args[..];
        match term.op {
            Op::Literal(Literal::Int(..0)) => None,
            Op::Literal(Literal::Int(_)) => Some(vec![self.exactly(term)?]),
            Op::Literal(_) => Some(Vec::new()),
            Op::Local(local) => self.typer.ceilings.get(&local).cloned(),
            Op::Constant(constant) => {
                self.ceilings(&self.typer.protocol.fixed[constant as usize].value)
            }
            Op::Read(variable) => self.of_variable(variable, args.first()?),
            Op::Unary(Unary::Index) => Some(vec![Ceiling {
                base: vec![Op::Given(Given::Size)],
                offset: -1,
            }]),
            Op::Binary(Binary::Modulo) => Some(vec![self.exactly(&args[1])?.plus(-1)?]),
            Op::Binary(Binary::Range) => {
                self.exactly(&args[0])?
                    .as_number()
                    .filter(|&least| least >= 0)?;
                Some(vec![self.exactly(&args[1])?])
            }
            Op::Call(_)
            | Op::Prime
            | Op::Fold(Fold::Image)
            | Op::Unary(Unary::Min | Unary::Max | Unary::Only | Unary::Choose | Unary::Random)
            | Op::Binary(Binary::Difference | Binary::Intersection) => self.ceilings(&args[0]),
            Op::Fold(Fold::Filter) => self.ceilings(args[0].args.first()?),
            Op::Let(_) | Op::Each(_) | Op::When | Op::If => self.of_all(&args[1..]),
            Op::Set | Op::Binary(Binary::Union | Binary::Least | Binary::Greatest) => {
                self.of_all(args)
            }
            _ => None,
        }
    }

    fn of_all(&mut self, terms: &[Term]) -> Option<Vec<Ceiling>> {
        let mut all = Vec::new();
        for term in terms {
            all.extend(self.ceilings(term)?);
        }
        Some(all)
    }

    /// Those of a domain, with the processor that is read in place of the `p` of the declaration.
    fn of_variable(&mut self, variable: u32, owner: &Term) -> Option<Vec<Ceiling>> {
        let declared = self.typer.protocol.variables.get(variable as usize)?;
        if let Holds::Sequence(_) = declared.holds {
            return None;
        }
        let mut ceilings = self.ceilings(&declared.domain)?;
        for op in ceilings.iter_mut().flat_map(|ceiling| &mut ceiling.base) {
            if *op == Op::Local(declared.owner) && owner.args.is_empty() {
                *op = owner.op;
            }
        }
        Some(ceilings)
    }
}

impl Typer<'_> {
    /// Remembers the bounds of a name that stands for a value, or for each member of a set.
    pub fn note_value(&mut self, local: Local, value: &Term) {
        let holds_integers = value.ty.base == Base::Int || value.ty.member().base == Base::Int;
        if holds_integers && let Some(ceilings) = self.bounds().ceilings(value) {
            self.ceilings.insert(local, ceilings);
        }
    }

    /// Checks `left ⋈ right`, where `written` is the text of `right`.
    pub fn check_congruence(
        &mut self,
        left: &Term,
        comparison: Comparison,
        written: &Expr,
        right: &Term,
    ) {
        let ExprKind::Binary(ast::Binary::Modulo, _, modulus) = &written.kind else {
            return;
        };
        let is_equation = matches!(comparison, Comparison::Equal | Comparison::Unequal);
        if !is_equation || left.ty.base != Base::Int || right.op != Op::Binary(Binary::Modulo) {
            return;
        }
        if self.is_residue(left, &right.args[1]) {
            return;
        }
        let [value, modulus, remainder] =
            [left.span, modulus.span, written.span].map(|span| self.protocol.sources.quote(span));
        let value = if left.op == Op::Binary(Binary::Modulo) {
            format!("({value})")
        } else {
            value
        };
        let sign = comparison.sign();
        let readings = [
            format!("{value} mod {modulus} {sign} {remainder}"),
            format!("{value} {sign} ({remainder})"),
        ];
        let message = "in print this is a congruence, but `mod` is on one side only";
        // The parser has refused a left side that is arithmetic.
        let whole = left.span.to(written.span);
        let is_known = |error: &Diagnostic| {
            error.message == message && error.span().is_some_and(|span| span.holds(whole))
        };
        if !self.diagnostics.iter().any(is_known) {
            self.diagnostics
                .push(Diagnostic::two_readings(message, whole, readings));
        }
    }

    fn is_residue(&self, value: &Term, modulus: &Term) -> bool {
        let mut bounds = self.bounds();
        match (bounds.ceilings(value), bounds.exactly(modulus)) {
            (Some(ceilings), Some(modulus)) => {
                ceilings.iter().all(|ceiling| ceiling.is_below(&modulus))
            }
            _ => false,
        }
    }

    fn bounds(&self) -> Bounds<'_, '_> {
        Bounds {
            typer: self,
            terms_left: MOST_TERMS,
        }
    }
}
