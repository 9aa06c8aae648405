//! A set holds each value once. This refuses to count or draw from one as if it kept repeats.

use std::collections::HashSet;

use super::term::{Binary, Fold, Literal, Local, Op, Term, Unary, Uses};
use super::typer::Typer;
use super::types::Base;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::model::Comparison;
use crate::syntax::deeper;

/// The loops of a nest, and the term inside them.
fn open_nest(mut nest: &Term) -> (Vec<(Local, &Term)>, &Term) {
    let mut loops = Vec::new();
    while let Op::Each(_) | Op::When = nest.op {
        if let Op::Each(local) = nest.op {
            loops.push((local, &nest.args[0]));
        }
        nest = &nest.args[1];
    }
    (loops, nest)
}

/// Whether the form of a term shows that it has a different value for each value of a name.
pub fn is_injective(term: &Term, local: Local) -> bool {
    let args = &term.args[..];
    deeper(|| match term.op {
        Op::Local(own) => own == local,
        Op::Call(_)
        | Op::Unary(Unary::Id | Unary::Index | Unary::Negate | Unary::Left | Unary::Right) => {
            is_injective(&args[0], local)
        }
        Op::Unary(Unary::InReach) => is_injective(&args[0], local),
        Op::Tuple | Op::Sequence => args.iter().any(|part| is_injective(part, local)),
        Op::Binary(Binary::Port) => is_injective(&args[0], local) && !args[1].mentions(local),
        Op::Binary(Binary::Add | Binary::Subtract) => {
            let varying: Vec<&Term> = args
                .iter()
                .filter(|operand| operand.mentions(local))
                .collect();
            matches!(varying[..], [operand] if is_injective(operand, local))
        }
        Op::Binary(Binary::Multiply) => {
            let is_factor =
                |term: &Term| matches!(term.op, Op::Literal(Literal::Int(factor)) if factor != 0);
            args.iter().any(is_factor) && args.iter().any(|operand| is_injective(operand, local))
        }
        Op::Let(_) => !args[0].mentions(local) && is_injective(&args[1], local),
        _ => false,
    })
}

/// The same, or `(x + k) mod K`, which turns a range of `k` without folding it.
fn is_injective_shift(term: &Term, local: Local) -> bool {
    match (term.op, term.args.first()) {
        (Op::Binary(Binary::Modulo), Some(sum)) if matches!(sum.op, Op::Binary(_)) => {
            is_injective(sum, local)
        }
        _ => is_injective(term, local),
    }
}

/// The listed sets and the images from which a set takes its members.
fn sources(set: &Term) -> Vec<&Term> {
    let mut found = Vec::new();
    let mut pending = vec![set];
    while let Some(term) = pending.pop() {
        match term.op {
            Op::Set | Op::Fold(Fold::Image) => found.push(term),
            Op::Call(_) | Op::Binary(Binary::Difference) => pending.push(&term.args[0]),
            Op::Let(_) | Op::If => pending.extend(&term.args[1..]),
            Op::Binary(Binary::Union) => pending.extend(&term.args),
            _ => {}
        }
    }
    found
}

impl Typer<'_> {
    /// Refuses `#{P : q ∈ S}`, which is at most 2, and `#{1 : q ∈ S, P}`, which is at most 1.
    pub fn refuse_lost_counts(&mut self, set: &Term) {
        for source in sources(set) {
            let of_conditions = source.ty.member().base == Base::Bool;
            let counting = if source.op == Op::Set {
                if !of_conditions
                    || source.args.len() < 2
                    || !source.uses.any(Uses::STATE | Uses::STEP)
                {
                    continue;
                }
                let term =
                    |member: &Term| format!("(if {} then 1 else 0)", self.quote(member.span));
                source.args.iter().map(term).collect::<Vec<_>>().join(" + ")
            } else {
                let (loops, image) = open_nest(&source.args[0]);
                let varies = loops.iter().any(|&(local, _)| image.mentions(local));
                if !of_conditions && varies && !self.is_pinned(&source.args[0]) {
                    continue;
                }
                self.counting_form(source, image, of_conditions)
            };
            let distinct = format!(
                "#{{v ∈ {} : true}}",
                self.protocol.sources.quote(source.span)
            );
            let message = "this counts different values, and not how often one occurs";
            self.diagnostics.push(Diagnostic::two_readings(
                message,
                source.span,
                [counting, distinct],
            ));
        }
    }

    /// Whether a condition of a nest fixes the value of its image, as in `{x_q : q ∈ V, x_q = 1}`.
    fn is_pinned(&self, mut nest: &Term) -> bool {
        let (loops, image) = open_nest(nest);
        let quote = |term: &Term| self.protocol.sources.quote(term.span);
        let mut conditions = Vec::new();
        while let Op::Each(_) | Op::When = nest.op {
            conditions.extend((nest.op == Op::When).then_some(&nest.args[0]));
            nest = &nest.args[1];
        }
        while let Some(condition) = conditions.pop() {
            match (condition.op, &condition.args[..]) {
                (Op::And, parts) => conditions.extend(parts),
                (Op::Binary(Binary::Compare(Comparison::Equal)), [own, value] | [value, own])
                    if quote(own) == quote(image)
                        && loops.iter().all(|&(local, _)| !value.mentions(local)) =>
                {
                    return true;
                }
                _ => {}
            }
        }
        false
    }

    /// The sum that counts what an image was probably meant to.
    fn counting_form(&self, set: &Term, image: &Term, of_conditions: bool) -> String {
        let sources = &self.protocol.sources;
        let generator = sources.quote(Span {
            start: image.span.end,
            ..set.span
        });
        let generator = generator
            .trim_start_matches([')', ' ', ':', '|'])
            .strip_suffix('}')
            .unwrap_or("…");
        let condition = sources.quote(image.span);
        match (of_conditions, &set.args[0].args[1].op) {
            (false, _) => format!("sum(1 : {generator})"),
            (true, Op::Each(_) | Op::When) => format!("sum(1 : {generator}, {condition})"),
            (true, _) => format!("#{{{generator} : {condition}}}"),
        }
    }

    /// Refuses `random(S)` where `S` is written with values that may repeat.
    pub fn refuse_lost_weights(&mut self, set: &Term) {
        for source in sources(set) {
            let error = match source.op {
                Op::Set => self.repeats_in_list(source, set),
                _ => self.repeats_in_image(source, set),
            };
            self.diagnostics.extend(error);
        }
    }

    fn repeats_in_list(&self, list: &Term, whole: &Term) -> Option<Diagnostic> {
        let quote = |term: &Term| self.protocol.sources.quote(term.span);
        let mut seen = HashSet::new();
        // The members of `Bool` have no text of their own.
        let mut written = list.args.iter().filter(|member| member.span != list.span);
        if let Some(again) = written.find(|member| !seen.insert(quote(member))) {
            let message =
                "a set holds each member once, so repeating one does not make it likelier";
            let help = "for a biased draw write, for example, `if random(1..3) = 1 then a else b`";
            return Some(
                Diagnostic::ambiguity(message)
                    .at(again.span, "repeated here")
                    .help(help),
            );
        }
        // Two members are drawn alike whether or not they are equal. So are `x - 1`, `x` and `x + 1`.
        let variables_read = |member: &Term| {
            let mut reads = Vec::new();
            member.walk(&mut |part| {
                if let Op::Read(_) = part.op {
                    reads.push(quote(part));
                }
            });
            reads
        };
        let members: Vec<&Term> = list
            .args
            .iter()
            .filter(|member| member.ty.base != Base::Never)
            .collect();
        if list.args.len() < 3
            || members
                .windows(2)
                .all(|pair| variables_read(pair[0]) == variables_read(pair[1]))
        {
            return None;
        }
        let items: Vec<String> = list.args.iter().map(quote).collect();
        let by_place = format!("write `[{}][random(1..{})]`", items.join(", "), items.len());
        Some(self.lost_weights(whole, (list.span == whole.span).then_some(by_place)))
    }

    fn repeats_in_image(&self, set: &Term, whole: &Term) -> Option<Diagnostic> {
        let (loops, image) = open_nest(&set.args[0]);
        if loops
            .iter()
            .all(|&(local, _)| is_injective_shift(image, local))
        {
            return None;
        }
        let by_member = match (image.op, &loops[..], &image.args[..]) {
            (Op::Read(variable), [(local, members)], [owner])
                if owner.op == Op::Local(*local) && set.args[0].args[1].op != Op::When =>
            {
                let name = &self.protocol.variables.get(variable as usize)?.name.text;
                Some(format!(
                    "write `{name}_{{random({})}}`",
                    self.protocol.sources.quote(members.span)
                ))
            }
            _ => None,
        };
        Some(self.lost_weights(whole, by_member.filter(|_| set.span == whole.span)))
    }

    /// `weighted` says how to make a value as likely as it is frequent, if there is an exact spelling.
    fn lost_weights(&self, set: &Term, weighted: Option<String>) -> Diagnostic {
        let weighted = weighted
            .unwrap_or("draw a member and then take its value, as in `x_{random(N_p)}`".to_owned());
        let uniform = format!(
            "random({{v ∈ {} : true}})",
            self.protocol.sources.quote(set.span)
        );
        Diagnostic::ambiguity("a value that occurs twice here would be no likelier to be drawn")
            .at(set.span, "this can be read in two ways")
            .help(format!(
                "{weighted}; or, for each different value alike, `{uniform}`"
            ))
    }
}
