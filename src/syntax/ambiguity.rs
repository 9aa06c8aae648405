//! Refuses what print and the grammar could read in two ways, and shows both spellings.

use super::Builder;
use super::ast::{Binary, Expr, ExprKind, Quantifier, Relation, Unary};
use super::node::{Node, Rule};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::model::Comparison;

fn operator(expr: &Expr) -> Option<Binary> {
    match expr.kind {
        ExprKind::Binary(operator, ..) => Some(operator),
        _ => None,
    }
}

fn is_sum(expr: &Expr) -> bool {
    matches!(operator(expr), Some(Binary::Add | Binary::Subtract))
}

fn is_sum_or_product(expr: &Expr) -> bool {
    is_sum(expr)
        || matches!(
            operator(expr),
            Some(Binary::Multiply | Binary::Quotient | Binary::Ratio)
        )
}

fn is_arithmetic(expr: &Expr) -> bool {
    let expr = expr.without_parentheses();
    is_sum_or_product(expr)
        || matches!(
            expr.kind,
            ExprKind::Binary(Binary::Power, ..) | ExprKind::Unary(Unary::Negate, _)
        )
}

/// The first or the last operand of unparenthesized arithmetic, going down through the operators that `enters`.
fn outermost(mut expr: &Expr, first: bool, enters: fn(&Expr) -> bool) -> &Expr {
    while let (ExprKind::Binary(_, left, right), true) = (&expr.kind, enters(expr)) {
        expr = if first { left } else { right };
    }
    expr
}

fn is_number(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary(Unary::Negate, inner) => is_number(inner),
        kind => matches!(kind, ExprKind::Integer(_)),
    }
}

impl Builder<'_> {
    pub fn ambiguous(&mut self, message: &str, span: Span, readings: [String; 2]) {
        self.diagnostics
            .push(Diagnostic::two_readings(message, span, readings));
    }

    /// The text of `whole` with parentheses around `part`.
    pub fn grouping(&self, whole: Span, part: Span) -> String {
        let (before, after) = (
            Span {
                end: part.start,
                ..whole
            },
            Span {
                start: part.end,
                ..whole
            },
        );
        format!(
            "{}({}){}",
            self.text(before),
            self.text(part),
            self.text(after)
        )
    }

    pub fn check_binary(&mut self, sign: Binary, sign_span: Span, left: &Expr, right: &Expr) {
        self.check_line_breaks(sign, left, right);
        let whole = left.span.to(right.span);
        let mut two_groupings = |message, one: Span, other: Span| {
            self.ambiguous(
                message,
                whole,
                [self.grouping(whole, one), self.grouping(whole, other)],
            );
        };
        let of_sets = |operator| {
            matches!(
                operator,
                Binary::Union | Binary::Intersection | Binary::Difference
            )
        };
        match (sign, &left.kind) {
            (Binary::Modulo, _) if is_sum_or_product(right) => {
                let modulus = outermost(right, true, is_sum_or_product);
                two_groupings(
                    "it is not clear where the modulus ends",
                    left.span.to(modulus.span),
                    right.span,
                );
            }
            (Binary::Modulo, ExprKind::Binary(_, _, last))
                if is_sum(left)
                    && is_number(outermost(left, true, is_sum_or_product))
                    && !is_number(outermost(left, false, is_sum_or_product)) =>
            {
                two_groupings(
                    "it is not clear what `mod` applies to",
                    left.span,
                    last.span.to(right.span),
                );
            }
            (_, ExprKind::Binary(earlier, _, middle))
                if of_sets(sign) && of_sets(*earlier) && sign != *earlier =>
            {
                let message = "different operations on sets need parentheses";
                two_groupings(message, left.span, middle.span.to(right.span));
            }
            (Binary::Iff, ExprKind::Binary(Binary::Iff, _, middle)) => {
                let [first, middle, sign, last] =
                    [left.span, middle.span, sign_span, right.span].map(|span| self.text(span));
                let readings = [
                    self.grouping(whole, left.span),
                    format!("({first}) ∧ ({middle} {sign} {last})"),
                ];
                self.ambiguous("a chain of `⇔` needs parentheses", whole, readings);
            }
            (Binary::Implies, _) => self.check_implications(left, right),
            _ => {}
        }
    }

    pub fn check_relation(&mut self, sign: &Node, left: &Expr, right: &Expr) {
        let whole = left.span.to(right.span);
        let written = self.text(sign.span);
        if sign.rule == Rule::equivalent {
            let error = Diagnostic::error(format!(
                "`{written}` defines a predicate, and cannot stand in an expression"
            ))
            .at(sign.span, "")
            .help(
                "compare with `=`; for equivalence write `⇔` or `<=>`; for a congruence, `a mod K = b mod K`",
            );
            return self.diagnostics.push(error);
        }
        // Nobody takes the remainder of a number: in `a - b ≤ 1 mod K`, the `mod` is meant for the left.
        if let ExprKind::Binary(Binary::Modulo, number, modulus) = &right.kind
            && matches!(
                sign.rule,
                Rule::less | Rule::at_most | Rule::greater | Rule::at_least
            )
            && is_number(number)
        {
            let [value, number, modulus] = [left, number, modulus].map(|part| self.text(part.span));
            let readings = [
                format!("({value}) mod {modulus} {written} {number}"),
                self.grouping(whole, right.span),
            ];
            self.ambiguous("it is not clear what `mod` applies to", whole, readings);
        }
        for (arithmetic, remainder) in [(left, right), (right, left)] {
            if let ExprKind::Binary(Binary::Modulo, _, modulus) = &remainder.kind
                && matches!(sign.rule, Rule::equal | Rule::unequal)
                && is_arithmetic(arithmetic)
            {
                let [arithmetic, modulus, other] =
                    [arithmetic.without_parentheses(), modulus, remainder]
                        .map(|part| self.text(part.span));
                let congruence = format!("({arithmetic}) mod {modulus} {written} {other}");
                let readings = [congruence, self.grouping(whole, remainder.span)];
                self.ambiguous(
                    "in print this is a congruence, but `mod` is on one side only",
                    whole,
                    readings,
                );
            }
        }
    }

    pub fn refuse_range_among_members(&mut self, set: Span, members: &[Expr], range: usize) {
        let others = members.iter().enumerate().filter(|(i, _)| *i != range);
        let others: Vec<&str> = others.map(|(_, member)| self.text(member.span)).collect();
        let range = members[range].span;
        let union = format!("{{{}}} ∪ {{{}}}", self.text(range), others.join(", "));
        self.ambiguous(
            "a range stands among the members of a set",
            set,
            [union, self.grouping(set, range)],
        );
    }

    /// `between A and B :` lacks its `next`, or else is a conjunction.
    pub fn check_opening(&mut self, stretch: &Node) {
        let opening = stretch.get(Rule::opening);
        let word = opening
            .all(Rule::and)
            .filter(|sign| self.text(sign.span) == "and")
            .last();
        let Some(word) = word.filter(|_| !stretch.has(Rule::next)) else {
            return;
        };
        let before = self.text(Span {
            end: word.span.start,
            ..opening.span
        });
        let after = self.text(Span {
            start: word.span.end,
            ..opening.span
        });
        let readings = [
            format!("between {before} and next {after}"),
            format!("between ({before} and {after})"),
        ];
        self.ambiguous(
            "this `and` could end the stretch, or join two conditions",
            opening.span,
            readings,
        );
    }

    /// The words of a claim bind more loosely than every operator, which `∀ … :` and `⇒` belie.
    pub fn check_cause(&mut self, claim: Span, cause: &Expr) {
        let prefix = match &cause.kind {
            ExprKind::Quantified(Quantifier::All, binders, _) => {
                let last_set = binders[binders.len() - 1].set.span;
                format!(
                    "`for {} :`, first in the claim",
                    self.text(binders[0].name.span.to(last_set))
                )
            }
            ExprKind::Binary(Binary::Implies, premise, _) => {
                format!("`from {} :`, after any `for`", self.text(premise.span))
            }
            _ => return,
        };
        let error = Diagnostic::ambiguity("it is not clear where the left of `leads to` starts")
            .at(claim, "this can be read in two ways")
            .help(format!(
                "write `({}) leads to …`; or else start with {prefix}",
                self.text(cause.span)
            ));
        self.diagnostics.push(error);
    }

    /// In `{x - 1, x, x + 1 mod K}`, a reader reduces every member.
    pub fn check_members(&mut self, set: Span, members: &[Expr]) {
        let [earlier @ .., last] = members else {
            return;
        };
        let ExprKind::Binary(Binary::Modulo, _, modulus) = &last.kind else {
            return;
        };
        if earlier.iter().any(is_sum) {
            let reduce = |member: &Expr| match operator(member) {
                Some(Binary::Modulo) => self.text(member.span).to_owned(),
                _ => format!(
                    "({}) mod {}",
                    self.text(member.span),
                    self.text(modulus.span)
                ),
            };
            let reduced: Vec<String> = members.iter().map(reduce).collect();
            let readings = [
                format!("{{{}}}", reduced.join(", ")),
                self.grouping(set, last.span),
            ];
            self.ambiguous(
                "it is not clear which members `mod` applies to",
                set,
                readings,
            );
        }
    }

    /// `a ≠ b ≠ c` says nothing of `a` and `c`, though it is often written for three that all differ.
    pub fn check_chain(&mut self, first: &Expr, links: &[(Relation, Expr)]) {
        let is_unequal =
            |link: &(Relation, Expr)| matches!(link.0, Relation::Compare(Comparison::Unequal));
        let [earlier @ .., second, third] = links else {
            return;
        };
        if !is_unequal(second) || !is_unequal(third) {
            return;
        }
        let first = earlier.last().map_or(first, |link| &link.1);
        let [a, b, c] = [first, &second.1, &third.1].map(|operand| self.text(operand.span));
        let neighbours = format!("{a} ≠ {b} ∧ {b} ≠ {c}");
        let readings = [format!("{neighbours} ∧ {a} ≠ {c}"), neighbours];
        self.ambiguous(
            "a chain of `≠` may or may not compare its ends",
            first.span.to(third.1.span),
            readings,
        );
    }

    /// `A ⇒ B ∧ C ⇒ D` looks like two implications, and is one.
    fn check_implications(&mut self, premise: &Expr, rest: &Expr) {
        let ExprKind::Binary(Binary::Implies, middle, _) = &rest.kind else {
            return;
        };
        let ExprKind::Binary(Binary::And | Binary::Or, conclusion, next_premise) = &middle.kind
        else {
            return;
        };
        let whole = premise.span.to(rest.span);
        let connective = self.text(Span {
            start: conclusion.span.end,
            end: next_premise.span.start,
            ..whole
        });
        let first = self.text(premise.span.to(conclusion.span));
        let second = self.text(next_premise.span.to(rest.span));
        let readings = [
            format!("({first}){connective}({second})"),
            self.grouping(whole, rest.span),
        ];
        // This says more than what the line breaks inside it have shown.
        self.diagnostics
            .retain(|error| !error.is_ambiguity || error.span() != Some(rest.span));
        self.ambiguous(
            "implications that are joined need parentheses",
            whole,
            readings,
        );
    }
}
