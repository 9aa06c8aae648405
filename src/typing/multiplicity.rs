//! A set holds each value once. This refuses to count or draw from one as if it kept repeats.

use std::collections::HashSet;

use super::typer::Typer;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::model::Comparison;
use crate::ir::analysis::is_injective;
use crate::ir::{
    Base, Binary, Comprehension, Connective, Expr, ExprKind, Fold, Generator, ListKind, Local, Uses,
};

/// A set whose members are written or computed one by one, so that a value may repeat.
struct Source<'e> {
    set: &'e Expr,
    members: SourceMembers<'e>,
}

enum SourceMembers<'e> {
    Listed(&'e [Expr]),
    Image(&'e Comprehension),
}

/// The listed sets and the images from which a set takes its members.
fn sources(set: &Expr) -> Vec<Source<'_>> {
    let mut found = Vec::new();
    let mut pending = vec![set];
    while let Some(set) = pending.pop() {
        match &set.kind {
            ExprKind::List {
                kind: ListKind::Set,
                items,
            } => {
                found.push(Source {
                    set,
                    members: SourceMembers::Listed(items),
                });
            }
            ExprKind::Fold {
                kind: Fold::Image,
                over,
            } => {
                found.push(Source {
                    set,
                    members: SourceMembers::Image(over),
                });
            }
            ExprKind::Call { body, .. } | ExprKind::Let { body, .. } => pending.push(body),
            ExprKind::If {
                then, otherwise, ..
            } => pending.extend([&**then, otherwise]),
            ExprKind::Binary {
                op: Binary::Difference,
                left,
                ..
            } => pending.push(left),
            ExprKind::Binary {
                op: Binary::Union,
                left,
                right,
            } => pending.extend([&**left, right]),
            _ => {}
        }
    }
    found
}

/// Whether `image` is injective in `name`, or is `(x + k) mod K`, which rotates a range of `k`.
fn is_injective_shift(image: &Expr, name: Local) -> bool {
    match image.as_binary(Binary::Modulo) {
        Some((sum, _)) if matches!(sum.kind, ExprKind::Binary { .. }) => is_injective(sum, name),
        _ => is_injective(image, name),
    }
}

/// Whether an expression uses a name that the comprehension binds.
fn varies_within(expr: &Expr, over: &Comprehension) -> bool {
    over.binders().any(|(name, _)| expr.mentions(name))
}

impl Typer<'_> {
    /// Refuses `#{P : q ∈ S}`, which is at most 2, and `#{1 : q ∈ S, P}`, which is at most 1.
    pub fn refuse_lost_counts(&mut self, set: &Expr) {
        for Source { set, members } in sources(set) {
            let counting = match members {
                SourceMembers::Listed(items) => self.count_of_listed(set, items),
                SourceMembers::Image(over) => self.count_of_image(set, over),
            };
            let Some(counting) = counting else { continue };
            let distinct = format!("#{{v ∈ {} : true}}", self.text_of(set));
            let message = "this counts different values, and not how often one occurs";
            self.diagnostics.push(Diagnostic::two_readings(
                message,
                set.span,
                [counting, distinct],
            ));
        }
    }

    fn text_of(&self, expr: &Expr) -> String {
        self.protocol.sources.quote(expr.span)
    }

    /// The sum that `#{A, B}` was probably meant to be, if `A` and `B` are conditions that vary.
    fn count_of_listed(&self, set: &Expr, items: &[Expr]) -> Option<String> {
        let of_conditions = set.ty.member().base == Base::Bool;
        if !of_conditions || items.len() < 2 || !set.uses.any(Uses::STATE | Uses::STEP) {
            return None;
        }
        let summand = |item: &Expr| format!("(if {} then 1 else 0)", self.quote(item.span));
        Some(items.iter().map(summand).collect::<Vec<_>>().join(" + "))
    }

    /// The count that the size of an image was probably meant to be, if the image has at most two values.
    fn count_of_image(&self, set: &Expr, over: &Comprehension) -> Option<String> {
        let of_conditions = set.ty.member().base == Base::Bool;
        if !of_conditions && varies_within(&over.body, over) && !self.is_pinned(over) {
            return None;
        }
        let after_body = self.protocol.sources.quote(Span {
            start: over.body.span.end,
            ..set.span
        });
        let generators = after_body
            .trim_start_matches([')', ' ', ':', '|'])
            .strip_suffix('}')
            .unwrap_or("…");
        let condition = self.text_of(&over.body);
        Some(if !of_conditions {
            format!("sum(1 : {generators})")
        } else if over.inner_generators().is_empty() {
            format!("#{{{generators} : {condition}}}")
        } else {
            format!("sum(1 : {generators}, {condition})")
        })
    }

    /// Whether a condition fixes the value of an image, as in `{x_q : q ∈ V, x_q = 1}`.
    fn is_pinned(&self, over: &Comprehension) -> bool {
        let image = self.text_of(&over.body);
        let pins =
            |side: &Expr, value: &Expr| self.text_of(side) == image && !varies_within(value, over);
        let mut conditions = Vec::new();
        for generator in &over.generators {
            if let Generator::When(condition) = generator {
                conditions.push(condition);
            }
        }
        while let Some(condition) = conditions.pop() {
            if let ExprKind::Logical {
                op: Connective::And,
                left,
                right,
            } = &condition.kind
            {
                conditions.extend([&**left, right]);
            } else if let Some((left, right)) =
                condition.as_binary(Binary::Compare(Comparison::Equal))
                && (pins(left, right) || pins(right, left))
            {
                return true;
            }
        }
        false
    }

    /// Refuses `random(whole)` where `whole` is written with values that may repeat.
    pub fn refuse_lost_weights(&mut self, whole: &Expr) {
        for Source { set, members } in sources(whole) {
            let error = match members {
                SourceMembers::Listed(items) => self
                    .repeated_item(set, items)
                    .or_else(|| self.repeats_in_list(set, items, whole)),
                SourceMembers::Image(over) => self.repeats_in_image(set, over, whole),
            };
            if let Some(error) = error {
                self.diagnostics.push(error);
            }
        }
    }

    /// The error for an item that is written twice.
    fn repeated_item(&self, set: &Expr, items: &[Expr]) -> Option<Diagnostic> {
        let mut seen = HashSet::new();
        // The members of `Bool` have no text of their own.
        let mut written = items.iter().filter(|item| item.span != set.span);
        let again = written.find(|item| !seen.insert(self.text_of(item)))?;
        let message = "a set holds each member once, so repeating one does not make it likelier";
        let help = "for a biased draw write, for example, `if random(1..3) = 1 then a else b`";
        Some(
            Diagnostic::ambiguity(message)
                .at(again.span, "repeated here")
                .help(help),
        )
    }

    /// The error for a draw from a listed set whose items may be equal in some configuration, since a repeated value
    /// would be no likelier. There is none for two items, which are drawn alike whether or not they are equal, nor for
    /// items that read the same variables, like `x - 1`, `x`, `x + 1`.
    fn repeats_in_list(&self, set: &Expr, items: &[Expr], whole: &Expr) -> Option<Diagnostic> {
        let values = items.iter().filter(|item| item.ty.base != Base::Never);
        let different_reads: HashSet<Vec<String>> =
            values.map(|item| self.variables_read(item)).collect();
        if items.len() < 3 || different_reads.len() <= 1 {
            return None;
        }
        let texts: Vec<String> = items.iter().map(|item| self.text_of(item)).collect();
        let by_index = format!("write `[{}][random(1..{})]`", texts.join(", "), texts.len());
        Some(self.lost_weights(whole, (set.span == whole.span).then_some(by_index)))
    }

    /// The text of each read of a variable in an expression.
    fn variables_read(&self, expr: &Expr) -> Vec<String> {
        let mut reads = Vec::new();
        expr.walk(&mut |part| {
            if let ExprKind::Read { .. } = part.kind {
                reads.push(self.text_of(part));
            }
        });
        reads
    }

    /// The error for an image in which two members may have one value.
    fn repeats_in_image(
        &self,
        set: &Expr,
        over: &Comprehension,
        whole: &Expr,
    ) -> Option<Diagnostic> {
        if over
            .binders()
            .all(|(name, _)| is_injective_shift(&over.body, name))
        {
            return None;
        }
        let mut by_member = None;
        if let [Generator::Each { name, set: members }] = &over.generators[..]
            && let ExprKind::Read {
                variable,
                owner,
                index: None,
            } = &over.body.kind
            && owner.is_local(*name)
            && set.span == whole.span
        {
            let variable = &self.protocol.variables.get(variable.index())?.name.text;
            by_member = Some(format!(
                "write `{variable}_{{random({})}}`",
                self.text_of(members)
            ));
        }
        Some(self.lost_weights(whole, by_member))
    }

    /// `weighted` says how to make a value as likely as it is frequent, if there is an exact spelling.
    fn lost_weights(&self, set: &Expr, weighted: Option<String>) -> Diagnostic {
        let weighted = weighted
            .as_deref()
            .unwrap_or("draw a member and then take its value, as in `x_{random(N_p)}`");
        let uniform = format!("random({{v ∈ {} : true}})", self.text_of(set));
        Diagnostic::ambiguity("a value that occurs twice here would be no likelier to be drawn")
            .at(set.span, "this can be read in two ways")
            .help(format!(
                "{weighted}; or, for each different value alike, `{uniform}`"
            ))
    }
}
