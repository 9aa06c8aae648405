//! Refuses what print and the grammar could read in two ways, and shows both spellings.

use super::ast::{Binary, Expr, ExprKind, Quantifier, Relation, Unary};
use super::builder::AstBuilder;
use super::node::{Node, Rule};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::model::Comparison;

/// The binary operator at the top of an expression, if it has one.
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

/// Whether an expression, parentheses aside, computes a number that may lie outside a modulus.
fn is_arithmetic(expr: &Expr) -> bool {
    let expr = expr.without_parentheses();
    is_sum_or_product(expr)
        || matches!(
            expr.kind,
            ExprKind::Binary(Binary::Power, ..) | ExprKind::Unary(Unary::Negate, _)
        )
}

/// The first operand of arithmetic without parentheses: the `a` of `a * b + c`.
fn first_operand(mut expr: &Expr) -> &Expr {
    while let ExprKind::Binary(_, left, _) = &expr.kind
        && is_sum_or_product(expr)
    {
        expr = left;
    }
    expr
}

/// The last operand of arithmetic without parentheses: the `c` of `a + b * c`.
fn last_operand(mut expr: &Expr) -> &Expr {
    while let ExprKind::Binary(_, _, right) = &expr.kind
        && is_sum_or_product(expr)
    {
        expr = right;
    }
    expr
}

fn is_set_operator(operator: Binary) -> bool {
    matches!(
        operator,
        Binary::Union | Binary::Intersection | Binary::Difference
    )
}

/// Whether an expression is a numeral, perhaps negated.
fn is_number(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary(Unary::Negate, inner) => is_number(inner),
        kind => matches!(kind, ExprKind::Integer(_)),
    }
}

impl AstBuilder<'_> {
    /// Refuses `left sign right` where readers do not agree with the grammar on its grouping.
    pub fn check_binary(&mut self, sign: Binary, sign_span: Span, left: &Expr, right: &Expr) {
        self.check_line_breaks(sign, left, right);
        let whole = left.span.to(right.span);
        match (sign, &left.kind) {
            // `x mod K + 1`
            (Binary::Modulo, _) if is_sum_or_product(right) => {
                let parts = [left.span.to(first_operand(right).span), right.span];
                self.ambiguous_grouping("it is not clear where the modulus ends", whole, parts);
            }
            // `1 + x mod K`
            (Binary::Modulo, ExprKind::Binary(_, _, last))
                if is_sum(left)
                    && is_number(first_operand(left))
                    && !is_number(last_operand(left)) =>
            {
                let parts = [left.span, last.span.to(right.span)];
                self.ambiguous_grouping("it is not clear what `mod` applies to", whole, parts);
            }
            // `A ∪ B ∩ C`
            (_, ExprKind::Binary(earlier, _, middle))
                if is_set_operator(sign) && is_set_operator(*earlier) && sign != *earlier =>
            {
                let message = "different operations on sets need parentheses";
                self.ambiguous_grouping(message, whole, [left.span, middle.span.to(right.span)]);
            }
            // `A ⇔ B ⇔ C`
            (Binary::Iff, ExprKind::Binary(Binary::Iff, _, middle)) => {
                let first = self.text(left.span);
                let middle = self.text(middle.span);
                let sign = self.text(sign_span);
                let last = self.text(right.span);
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

    /// Refuses `≡` in an expression, and a comparison whose `mod` may be meant for both sides.
    pub fn check_relation(&mut self, sign: &Node, left: &Expr, right: &Expr) {
        let whole = left.span.to(right.span);
        let written = self.text(sign.span);
        match sign.rule {
            Rule::equivalent => {
                let message =
                    format!("`{written}` defines a predicate, and cannot stand in an expression");
                let help = "compare with `=`; for equivalence write `⇔` or `<=>`; \
                            for a congruence, `a mod K = b mod K`";
                self.refuse(message, sign.span, help);
            }
            Rule::less | Rule::at_most | Rule::greater | Rule::at_least => {
                self.check_remainder_of_number(written, left, right);
            }
            Rule::equal | Rule::unequal => {
                self.check_congruence(whole, written, left, right);
                self.check_congruence(whole, written, right, left);
            }
            _ => {}
        }
    }

    /// Refuses `a - b ≤ 1 mod K`. Nobody takes the remainder of a number, so the `mod` is meant
    /// for the left side.
    fn check_remainder_of_number(&mut self, sign: &str, left: &Expr, right: &Expr) {
        if let ExprKind::Binary(Binary::Modulo, number, modulus) = &right.kind
            && is_number(number)
        {
            let whole = left.span.to(right.span);
            let value = self.text(left.span);
            let number = self.text(number.span);
            let modulus = self.text(modulus.span);
            let readings = [
                format!("({value}) mod {modulus} {sign} {number}"),
                self.grouping(whole, right.span),
            ];
            self.ambiguous("it is not clear what `mod` applies to", whole, readings);
        }
    }

    /// Refuses `a + 1 = b mod K`, which in print reduces the `arithmetic` side too.
    fn check_congruence(&mut self, whole: Span, sign: &str, arithmetic: &Expr, remainder: &Expr) {
        if let ExprKind::Binary(Binary::Modulo, _, modulus) = &remainder.kind
            && is_arithmetic(arithmetic)
        {
            let arithmetic = self.text(arithmetic.without_parentheses().span);
            let modulus = self.text(modulus.span);
            let other = self.text(remainder.span);
            let congruence = format!("({arithmetic}) mod {modulus} {sign} {other}");
            let readings = [congruence, self.grouping(whole, remainder.span)];
            let message = "in print this is a congruence, but `mod` is on one side only";
            self.ambiguous(message, whole, readings);
        }
    }

    /// Refuses `{0..3, 7}`, a union or a set that holds a set. `range` is the index of the range
    /// among the members.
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

    /// Refuses `between A and B :`, which either lacks the `next` before `B` or is a conjunction.
    pub fn check_opening(&mut self, stretch: &Node) {
        let opening = stretch.get(Rule::opening);
        let is_word = |sign: &&Node| self.text(sign.span) == "and";
        let Some(word) = opening.all(Rule::and).filter(is_word).last() else {
            return;
        };
        if stretch.has(Rule::next) {
            return;
        }
        let before = self.text_between(opening.span.start, word.span.start);
        let after = self.text_between(word.span.end, opening.span.end);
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

    /// Refuses `∀ x : P leads to Q` and `A ⇒ P leads to Q`. The words of a claim bind more loosely
    /// than every operator, but `∀` and `⇒` look as if they covered the whole claim.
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

    /// Refuses `{x - 1, x, x + 1 mod K}`, in which a reader applies the `mod` to every member.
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

    /// Refuses `a ≠ b ≠ c`. It says nothing of `a` and `c`, but is often written for three that all
    /// differ.
    pub fn check_chain(&mut self, first: &Expr, links: &[(Relation, Expr)]) {
        let [
            earlier @ ..,
            (Relation::Compare(Comparison::Unequal), second),
            (Relation::Compare(Comparison::Unequal), third),
        ] = links
        else {
            return;
        };
        let first = earlier.last().map_or(first, |(_, operand)| operand);
        let [a, b, c] = [first, second, third].map(|operand| self.text(operand.span));
        let neighbours = format!("{a} ≠ {b} ∧ {b} ≠ {c}");
        let readings = [format!("{neighbours} ∧ {a} ≠ {c}"), neighbours];
        self.ambiguous(
            "a chain of `≠` may or may not compare its ends",
            first.span.to(third.span),
            readings,
        );
    }

    /// Refuses `A ⇒ B ∧ C ⇒ D`, which looks like two implications and is one.
    fn check_implications(&mut self, premise: &Expr, rest: &Expr) {
        let ExprKind::Binary(Binary::Implies, middle, _) = &rest.kind else {
            return;
        };
        let ExprKind::Binary(Binary::And | Binary::Or, conclusion, next_premise) = &middle.kind
        else {
            return;
        };
        let whole = premise.span.to(rest.span);
        let connective = self.text_between(conclusion.span.end, next_premise.span.start);
        let first = self.text(premise.span.to(conclusion.span));
        let second = self.text(next_premise.span.to(rest.span));
        let readings = [
            format!("({first}){connective}({second})"),
            self.grouping(whole, rest.span),
        ];
        // This error says more than any that the line breaks of `rest` have raised, and replaces it.
        self.diagnostics
            .retain(|error| !error.is_ambiguity || error.span() != Some(rest.span));
        self.ambiguous(
            "implications that are joined need parentheses",
            whole,
            readings,
        );
    }
}
