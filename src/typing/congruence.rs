//! In print, `a = b mod K` is a congruence. To the parser it compares `a` with a remainder.
//! The two agree where `a` lies in `0..K-1`, and this refuses the text unless that is evident.

use super::typer::{Ceiling, Typer};
use crate::base::diagnostic::Diagnostic;
use crate::base::model::Comparison;
use crate::ir::{
    Atom, Base, Binary, Expr, ExprKind, Fold, Given, Holds, ListKind, Literal, Local, Token, Unary,
    VariableId,
};
use crate::syntax::ast;

/// How many expressions one question may look at. Constants can name each other many times over.
const MOST_EXPRESSIONS: usize = 200;

/// The spelling of `n`.
const SIZE: [Token; 1] = [Token::Atom(Atom::Given(Given::Size))];

impl Ceiling {
    fn number(offset: i64) -> Self {
        Self {
            base: Vec::new(),
            offset,
        }
    }

    fn plus(self, more: i64) -> Option<Self> {
        Some(Self {
            offset: self.offset.checked_add(more)?,
            ..self
        })
    }

    fn as_number(&self) -> Option<i64> {
        self.base.is_empty().then_some(self.offset)
    }

    /// Whether it is evident that this bound is less than a modulus.
    fn is_below(&self, modulus: &Self) -> bool {
        match self.as_number() {
            Some(0) => true,
            // A network has at least one processor.
            Some(number) if modulus.base == SIZE => number <= modulus.offset,
            _ => self.base == modulus.base && self.offset < modulus.offset,
        }
    }
}

/// Finds upper bounds of values that cannot be negative. `None` is "not evident".
struct Bounds<'t, 'a> {
    typer: &'t Typer<'a>,
    budget: usize,
}

impl Bounds<'_, '_> {
    /// Spends one of the expressions that a question may look at. `None` when there are no more.
    fn spend_one(&mut self) -> Option<()> {
        self.budget = self.budget.checked_sub(1)?;
        Some(())
    }

    /// The value of an expression as a base and an offset.
    fn exactly(&mut self, expr: &Expr) -> Option<Ceiling> {
        self.spend_one()?;
        match &expr.kind {
            ExprKind::Literal(Literal::Int(number)) => return Some(Ceiling::number(*number)),
            ExprKind::Constant(constant) => {
                return self.exactly(&self.typer.protocol.fixed[*constant].value);
            }
            ExprKind::Call { body, .. } => return self.exactly(body),
            ExprKind::Binary {
                op: op @ (Binary::Add | Binary::Subtract),
                left,
                right,
            } => {
                let left = self.exactly(left)?;
                let right = self.exactly(right)?;
                match (op, left.as_number(), right.as_number()) {
                    (Binary::Add, _, Some(number)) => return left.plus(number),
                    (Binary::Add, Some(number), _) => return right.plus(number),
                    (_, _, Some(number)) => return left.plus(number.checked_neg()?),
                    _ => {}
                }
            }
            _ => {}
        }
        Some(Ceiling {
            base: expr.spelling_within(MOST_EXPRESSIONS)?,
            offset: 0,
        })
    }

    /// For an integer or a set of integers: each value lies between 0 and one of these.
    fn ceilings(&mut self, expr: &Expr) -> Option<Vec<Ceiling>> {
        self.spend_one()?;
        match &expr.kind {
            ExprKind::Literal(Literal::Int(..0)) => None,
            ExprKind::Literal(Literal::Int(_)) => Some(vec![self.exactly(expr)?]),
            ExprKind::Literal(_) => Some(Vec::new()),
            ExprKind::Local(name) => self.typer.ceilings.get(name).cloned(),
            ExprKind::Constant(constant) => {
                self.ceilings(&self.typer.protocol.fixed[*constant].value)
            }
            ExprKind::Read {
                variable, owner, ..
            } => self.of_variable(*variable, owner),
            ExprKind::Unary {
                op: Unary::Index, ..
            } => Some(vec![Ceiling {
                base: SIZE.to_vec(),
                offset: -1,
            }]),
            ExprKind::Unary { op, operand } if op.picks_member() => self.ceilings(operand),
            ExprKind::Binary { op, left, right } => self.of_binary(*op, left, right),
            ExprKind::Call { body, .. } | ExprKind::Let { body, .. } | ExprKind::Prime(body) => {
                self.ceilings(body)
            }
            ExprKind::If {
                then, otherwise, ..
            } => self.of_all([&**then, otherwise]),
            ExprKind::List {
                kind: ListKind::Set,
                items,
            } => self.of_all(items),
            ExprKind::Fold {
                kind: Fold::Image,
                over,
            } => self.ceilings(&over.body),
            ExprKind::Fold {
                kind: Fold::Filter,
                over,
            } => {
                let (_, set) = over.first_binder();
                self.ceilings(set)
            }
            _ => None,
        }
    }

    fn of_binary(&mut self, op: Binary, left: &Expr, right: &Expr) -> Option<Vec<Ceiling>> {
        match op {
            Binary::Modulo => Some(vec![self.exactly(right)?.plus(-1)?]),
            Binary::Range if self.exactly(left)?.as_number()? >= 0 => {
                Some(vec![self.exactly(right)?])
            }
            Binary::Difference | Binary::Intersection => self.ceilings(left),
            Binary::Union | Binary::Least | Binary::Greatest => self.of_all([left, right]),
            _ => None,
        }
    }

    /// The ceilings of a value that may be any of these expressions.
    fn of_all<'e>(
        &mut self,
        alternatives: impl IntoIterator<Item = &'e Expr>,
    ) -> Option<Vec<Ceiling>> {
        let mut all = Vec::new();
        for alternative in alternatives {
            all.extend(self.ceilings(alternative)?);
        }
        Some(all)
    }

    /// The ceilings of a domain, with the processor that is read in place of the `p` of the declaration.
    fn of_variable(&mut self, variable: VariableId, owner: &Expr) -> Option<Vec<Ceiling>> {
        let declared = self.typer.protocol.variables.get(variable.index())?;
        if let Holds::Sequence(_) = declared.holds {
            return None;
        }
        let mut ceilings = self.ceilings(&declared.domain)?;
        if let Some(owner) = owner.as_atom() {
            for token in ceilings.iter_mut().flat_map(|ceiling| &mut ceiling.base) {
                if *token == Token::Atom(Atom::Local(declared.owner)) {
                    *token = Token::Atom(owner);
                }
            }
        }
        Some(ceilings)
    }
}

impl Typer<'_> {
    /// Remembers the bounds of a name that stands for a value, or for each member of a set.
    pub fn note_value(&mut self, local: Local, value: &Expr) {
        let holds_integers = value.ty.base == Base::Int || value.ty.member().base == Base::Int;
        if holds_integers && let Some(ceilings) = self.bounds().ceilings(value) {
            self.ceilings.insert(local, ceilings);
        }
    }

    /// Checks `left ⋈ right`, where `written` is the text of `right`.
    pub fn check_congruence(
        &mut self,
        left: &Expr,
        comparison: Comparison,
        written: &ast::Expr,
        right: &Expr,
    ) {
        let ast::ExprKind::Binary(ast::Binary::Modulo, _, modulus) = &written.kind else {
            return;
        };
        let is_equation = matches!(comparison, Comparison::Equal | Comparison::Unequal);
        let Some((_, divisor)) = right.as_binary(Binary::Modulo) else {
            return;
        };
        if !is_equation || left.ty.base != Base::Int || self.is_residue(left, divisor) {
            return;
        }
        let [value, modulus, remainder] =
            [left.span, modulus.span, written.span].map(|span| self.protocol.sources.quote(span));
        let value = if left.as_binary(Binary::Modulo).is_some() {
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

    /// Whether it is evident that `value` lies in `0..modulus - 1`.
    fn is_residue(&self, value: &Expr, modulus: &Expr) -> bool {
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
            budget: MOST_EXPRESSIONS,
        }
    }
}
