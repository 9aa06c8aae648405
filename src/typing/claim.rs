//! Types `Legitimate` and the claims.

use super::obligations::{self, Stretch};
use super::protocol::{Claim, Fraction, WELL_DEFINED};
use super::term::{Binary, Literal, Op, Term, Uses};
use super::typer::{Typer, Want, literal};
use crate::base::diagnostic::Diagnostic;
use crate::syntax::ast::{self, Body, Entry, Expr, ExprKind, Form};
use crate::syntax::deeper;

impl Typer<'_> {
    pub fn declare_claims(&mut self) {
        self.declare_legitimate();
        for entry in &self.document.entries {
            if let Body::Claim(claim) = &entry.body
                && !self.restates(&entry.name.text, claim)
            {
                let claim = self.afresh(true, |typer| typer.claim(entry, claim));
                self.protocol.claims.push(claim);
            }
        }
    }

    /// Whether this is `closure` or `convergence`, spelled out under its own name.
    fn restates(&self, name: &str, claim: &ast::Claim) -> bool {
        let (("closure", Form::Closed(p)) | ("convergence", Form::Eventually(p))) =
            (name, &claim.form)
        else {
            return false;
        };
        let is_legitimate = p.as_name().is_some_and(|name| name.text == "Legitimate");
        is_legitimate
            && claim.binders.is_empty()
            && claim.from.is_none()
            && self.protocol.legitimate.is_some()
    }

    fn declare_legitimate(&mut self) {
        let Some(&entry) = self.values.get("Legitimate") else {
            return;
        };
        if !entry.parameters.is_empty() {
            let error = Diagnostic::error(
                "`Legitimate` speaks of a whole configuration, and has no parameter",
            );
            self.refuse(
                error
                    .at(entry.name.span, "")
                    .help("write `Legitimate ≡ ∀ q ∈ V : …`"),
            );
            return;
        }
        let legitimate = self.afresh(true, |typer| {
            typer.predicate(&Expr::named(entry.name.clone()), "`Legitimate`")
        });
        for (name, form) in [
            ("closure", Form::Closed as fn(_) -> _),
            ("convergence", Form::Eventually),
        ] {
            let form = form(legitimate.clone());
            self.protocol.claims.push(Claim {
                name: name.to_owned(),
                span: None,
                binders: Vec::new(),
                from: None,
                form,
                premise: None,
                at_terminal: None,
                stretch: None,
            });
        }
        self.protocol.legitimate = Some(legitimate);
    }

    /// A condition on one configuration.
    fn predicate(&mut self, expr: &Expr, place: &str) -> Term {
        let term = self.operand(expr, Want::Bool);
        self.confine(term, Uses::STATE | Uses::SEARCH, place)
    }

    fn claim(&mut self, entry: &Entry, claim: &ast::Claim) -> Claim {
        let name = entry.name.text.clone();
        if name == WELL_DEFINED
            || ["closure", "convergence"].contains(&&*name) && self.protocol.legitimate.is_some()
        {
            let error = Diagnostic::error(format!(
                "\"{name}\" is the name of a claim that is always checked"
            ));
            self.refuse(
                error
                    .at(entry.name.span, "")
                    .help("give this one another name"),
            );
        }
        let binders = claim.binders.iter().map(|binder| {
            let check =
                |typer: &mut Self| typer.unchanging(&binder.set, Want::Set, "the set after `for`");
            let (local, set) = self.bind_member(&binder.name, &binder.set, check);
            (binder.name.clone(), local, set)
        });
        let binders = binders.collect();
        let from = claim
            .from
            .as_ref()
            .map(|from| self.predicate(from, "`from`"));
        let form = self.form(&claim.form);
        let (mut premise, mut at_terminal, mut stretch) = (None, None, None);
        match &form {
            Form::Always(term) => {
                // A claim on steps needs at least a step.
                let is_needed = |premise: &Term| {
                    term.uses.any(Uses::STEP) || premise.op != Op::Literal(Literal::Bool(true))
                };
                premise = Some(obligations::premise(term)).filter(is_needed);
                at_terminal = self.at_terminal(term);
            }
            Form::Between {
                opens,
                closes,
                counted,
                ..
            } => {
                stretch = Some(Stretch::new(opens, closes.as_ref(), counted));
            }
            _ => {}
        }
        Claim {
            name,
            span: Some(entry.span),
            binders,
            from,
            form,
            premise,
            at_terminal,
            stretch,
        }
    }

    fn form(&mut self, form: &Form<Expr, Expr>) -> Form<Term, Fraction> {
        let state = |typer: &mut Self, expr| typer.predicate(expr, "this form of claim");
        let step = |typer: &mut Self, expr| {
            let term = typer.operand(expr, Want::Bool);
            typer.confine(term, Uses::STATE | Uses::SEARCH | Uses::STEP, "a claim")
        };
        match form {
            Form::Always(t) => Form::Always(step(self, t)),
            Form::Closed(p) => Form::Closed(state(self, p)),
            Form::Eventually(p) => Form::Eventually(state(self, p)),
            Form::EventuallyAlways(p) => Form::EventuallyAlways(state(self, p)),
            Form::Attractor { target, basin } => Form::Attractor {
                target: state(self, target),
                basin: state(self, basin),
            },
            Form::InfinitelyOften(t) => Form::InfinitelyOften(step(self, t)),
            Form::LeadsTo(p, q) => Form::LeadsTo(state(self, p), state(self, q)),
            Form::Possibly(p) => Form::Possibly(state(self, p)),
            Form::Connected(p) => Form::Connected(state(self, p)),
            Form::Silent => Form::Silent,
            Form::Between {
                opens,
                closes,
                counted,
                comparison,
                bound,
            } => Form::Between {
                opens: step(self, opens),
                closes: closes.as_ref().map(|closes| step(self, closes)),
                counted: step(self, counted),
                comparison: *comparison,
                bound: self.fraction(bound),
            },
            &Form::Worst {
                measure,
                ref until,
                comparison,
                ref bound,
            } => Form::Worst {
                measure,
                until: state(self, until),
                comparison,
                bound: self.fraction(bound),
            },
            &Form::Expected {
                ref until,
                comparison,
                ref bound,
            } => Form::Expected {
                until: state(self, until),
                comparison,
                bound: self.fraction(bound),
            },
        }
    }

    fn fraction(&mut self, expr: &Expr) -> Fraction {
        let (op, left, right) = match &expr.without_parentheses().kind {
            ExprKind::Unary(ast::Unary::Negate, inner) => (
                Binary::Subtract,
                Fraction::Whole(literal(Literal::Int(0), expr.span)),
                &**inner,
            ),
            ExprKind::If(condition, then, otherwise) => {
                let condition = self.unchanging(condition, Want::Bool, "a bound");
                let branches = [then, otherwise].map(|branch| deeper(|| self.fraction(branch)));
                return Fraction::If(condition, Box::new(branches));
            }
            ExprKind::Apply(apply)
                if let ([left, right], None) = (&apply.arguments[..], &apply.generator)
                    && let name @ ("min" | "max") = apply.name.text.as_str()
                    && !self.values.contains_key(name) =>
            {
                let op = if name == "min" {
                    Binary::Least
                } else {
                    Binary::Greatest
                };
                (op, deeper(|| self.fraction(left)), right)
            }
            ExprKind::Binary(sign, left, right) => {
                let op = match sign {
                    ast::Binary::Add => Binary::Add,
                    ast::Binary::Subtract => Binary::Subtract,
                    ast::Binary::Multiply => Binary::Multiply,
                    ast::Binary::Ratio => Binary::Quotient,
                    ast::Binary::Power => Binary::Power,
                    _ => return Fraction::Whole(self.unchanging(expr, Want::Int, "a bound")),
                };
                (op, deeper(|| self.fraction(left)), &**right)
            }
            _ => return Fraction::Whole(self.unchanging(expr, Want::Int, "a bound")),
        };
        Fraction::Arithmetic(
            op,
            Box::new([left, deeper(|| self.fraction(right))]),
            expr.span,
        )
    }
}
