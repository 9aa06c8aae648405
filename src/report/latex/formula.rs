//! Expressions, statements and claims as LaTeX formulas, with the parentheses that their author wrote.

use super::letters;
use crate::base::diagnostic::Span;
use crate::base::model::Comparison;
use crate::syntax::ast::*;
use crate::syntax::deeper;
use crate::typing::Protocol;

#[derive(Clone, Copy)]
pub struct Formula<'a> {
    pub protocol: &'a Protocol,
    /// The name of the protocol in each file of the chain.
    pub names: &'a [String],
    /// Brackets around the formula. The more there are, the worse it is to break a line.
    pub depth: u32,
}

fn word(word: &str) -> String {
    format!("\\gcword{{{word}}}")
}

fn compared(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Unequal => "\\neq",
        Comparison::AtMost => "\\leq",
        Comparison::AtLeast => "\\geq",
        _ => comparison.sign(),
    }
}

fn joined(parts: impl IntoIterator<Item = String>, between: &str) -> String {
    parts.into_iter().collect::<Vec<_>>().join(between)
}

/// `C_p`, `p.C` or `C(p)`, as it was written.
pub fn applied(
    name: String,
    dotted: bool,
    subscripts: &[String],
    arguments: Option<String>,
) -> String {
    let head = match subscripts {
        [] => name,
        [owner] if dotted => format!("{owner}.{name}"),
        _ => format!("{name}_{{{}}}", subscripts.join(",")),
    };
    arguments.map_or(head.clone(), |arguments| format!("{head}({arguments})"))
}

fn commas(items: impl IntoIterator<Item = String>) -> String {
    joined(items, ",\\gcbr9 ")
}

impl Formula<'_> {
    fn inside(self) -> Self {
        Self {
            depth: self.depth + 1,
            ..self
        }
    }

    /// A place where a line may end.
    fn pause(self) -> String {
        format!("\\gcbr{}", self.depth.min(9))
    }

    fn list(self, items: &[Expr]) -> String {
        commas(items.iter().map(|item| self.inside().expression(item)))
    }

    /// What is declared at a place, with the name of its protocol above it if a variant replaced it.
    pub fn declared(self, name: &str, place: Span) -> String {
        match self
            .protocol
            .document
            .replaced
            .iter()
            .any(|entry| entry.name.span == place)
        {
            true => {
                let owner = letters::text(&self.names[place.file as usize]);
                format!("{{{}^{{\\textrm{{{owner}}}}}}}", letters::name(name))
            }
            false => letters::name(name),
        }
    }

    pub fn binder(self, binder: &Binder) -> String {
        self.binders(std::slice::from_ref(binder))
    }

    fn binders(self, binders: &[Binder]) -> String {
        commas(
            binders
                .chunk_by(|a, b| a.set.span == b.set.span)
                .map(|group| {
                    let names = joined(
                        group.iter().map(|binder| letters::name(&binder.name.text)),
                        ", ",
                    );
                    format!("{names} \\in {}", self.inside().expression(&group[0].set))
                }),
        )
    }

    fn generator(self, generator: &Generator) -> String {
        let conditions = generator
            .conditions
            .iter()
            .map(|condition| self.inside().expression(condition));
        format!(
            " : {}",
            commas(std::iter::once(self.binders(&generator.binders)).chain(conditions))
        )
    }

    fn apply(self, apply: &Apply, prime: &str, span: Span) -> String {
        let (subscripts, arguments) = apply.arguments.split_at(apply.subscripts);
        let text = apply.name.text.as_str();
        let name = match (
            self.protocol.references.get(&apply.name.span),
            text,
            &apply.arguments[..],
        ) {
            (Some(&place), ..) => self.declared(text, place),
            (None, "inherited", [inner]) => return self.expression(inner),
            (None, "abs", [inner]) => {
                return format!("\\lvert {}\\rvert ", self.inside().expression(inner));
            }
            (None, "deg", _) => letters::name("Δ"),
            (None, "Nat", _) => letters::name("ℕ"),
            (None, "Int", _) => letters::name("ℤ"),
            (None, "sum", _) => "{\\textstyle\\sum}".to_owned(),
            (None, ..) if !arguments.is_empty() && text.len() > 1 && text.is_ascii() => {
                format!("\\mathrm{{{text}}}")
            }
            _ => letters::name(text),
        };
        let subscripts: Vec<String> = subscripts
            .iter()
            .map(|owner| self.inside().expression(owner))
            .collect();
        let generator = apply
            .generator
            .as_ref()
            .map_or(String::new(), |generator| self.generator(generator));
        let arguments = (!arguments.is_empty()).then(|| self.list(arguments) + &generator);
        applied(
            name + prime,
            span.start < apply.name.span.start,
            &subscripts,
            arguments,
        )
    }

    pub fn expression(self, expr: &Expr) -> String {
        deeper(|| self.unnested(expr))
    }

    fn unnested(self, expr: &Expr) -> String {
        let (same, inner) = (
            |expr| self.expression(expr),
            |expr| self.inside().expression(expr),
        );
        match &expr.kind {
            ExprKind::Integer(number) => number.to_string(),
            ExprKind::Boolean(truth) => format!("\\mathit{{{truth}}}"),
            ExprKind::Bottom => "\\bot ".to_owned(),
            ExprKind::Quoted(name) => format!("\\textrm{{{}}}", letters::text(name)),
            ExprKind::Apply(apply) => self.apply(apply, "", expr.span),
            ExprKind::Index(whole, index) => format!("{}[{}]", same(whole), inner(index)),
            ExprKind::Prime(value) => match &value.kind {
                ExprKind::Apply(apply) if expr.is_primed_name() => {
                    self.apply(apply, "'", value.span)
                }
                // In print, `x_{D_p}'` looks like `x'_{D_p}`, whose prime does not cover `D_p`.
                ExprKind::Apply(apply)
                    if apply
                        .arguments
                        .iter()
                        .any(|argument| argument.as_name().is_none()) =>
                {
                    format!("({})'", same(value))
                }
                _ => format!("{}'", same(value)),
            },
            // A range brings its own braces.
            ExprKind::Parenthesized(range)
                if matches!(range.kind, ExprKind::Binary(Binary::Range, ..)) =>
            {
                same(range)
            }
            ExprKind::Parenthesized(value) => format!("({})", inner(value)),
            ExprKind::Tuple(items) => format!("({})", self.list(items)),
            ExprKind::Sequence(items) if items.is_empty() => "[\\,]".to_owned(),
            ExprKind::Sequence(items) => format!("[{}]", self.list(items)),
            ExprKind::Set(items) if items.is_empty() => "\\emptyset ".to_owned(),
            ExprKind::Set(items) => format!("\\{{{}\\}}", self.list(items)),
            ExprKind::Filter(binder, condition) => {
                format!("\\{{{} : {}\\}}", self.binder(binder), inner(condition))
            }
            ExprKind::Image(image, generator) => {
                format!("\\{{{}{}\\}}", inner(image), self.generator(generator))
            }
            ExprKind::Extreme { last, owner, set } => {
                format!(
                    "\\{}_{{\\succ_{{{}}}}}({})",
                    if *last { "max" } else { "min" },
                    inner(owner),
                    inner(set)
                )
            }
            ExprKind::Quantified(quantifier, binders, body) => {
                let sign = match quantifier {
                    Quantifier::All => "\\forall ",
                    Quantifier::Some => "\\exists ",
                    Quantifier::One => "\\exists!\\,",
                };
                format!(
                    "{sign}{} :{} {}",
                    self.binders(binders),
                    self.inside().pause(),
                    inner(body)
                )
            }
            ExprKind::If(condition, then, otherwise) => {
                let otherwise = format!("{} {} {}", self.pause(), word("else"), same(otherwise));
                format!("{} {} {otherwise}", self.condition(condition), inner(then))
            }
            ExprKind::Unary(Unary::Not, operand) => format!("\\lnot {}", inner(operand)),
            ExprKind::Unary(Unary::Negate, operand) => format!("{{-}}{}", inner(operand)),
            ExprKind::Unary(Unary::Size, operand) => format!("\\#{}", inner(operand)),
            ExprKind::Unary(Unary::Bars, operand) => format!("\\lvert {}\\rvert ", inner(operand)),
            ExprKind::Binary(sign, left, right) => self.binary(*sign, left, right),
            ExprKind::Chain(first, links) => {
                links
                    .iter()
                    .fold(inner(first), |chain, (relation, operand)| {
                        let sign = match relation {
                            Relation::Compare(comparison) => compared(*comparison).to_owned(),
                            Relation::Member => "\\in".to_owned(),
                            Relation::NonMember => "\\notin".to_owned(),
                            Relation::Subset => "\\subseteq".to_owned(),
                            Relation::After(owner) => format!("\\succ_{{{}}}", inner(owner)),
                            Relation::Before(owner) => format!("\\prec_{{{}}}", inner(owner)),
                        };
                        format!("{chain} {sign} {}", inner(operand))
                    })
            }
        }
    }

    /// `if c then`
    fn condition(self, condition: &Expr) -> String {
        let inside = self.inside();
        format!(
            "\\textbf{{if}}\\; {} {} {}",
            inside.expression(condition),
            inside.pause(),
            word("then")
        )
    }

    fn binary(self, sign: Binary, left: &Expr, right: &Expr) -> String {
        // An operand with the same sign is part of one list.
        let operand = |expr: &Expr| match expr.kind {
            ExprKind::Binary(own, ..) if own != sign => self.inside().expression(expr),
            _ => self.expression(expr),
        };
        let (first, pause) = (operand(left), self.pause());
        let written = match sign {
            Binary::Range => return format!("\\{{{first}, \\dots, {}\\}}", operand(right)),
            Binary::Power => {
                return format!("{first}^{{{}}}", operand(right.without_parentheses()));
            }
            Binary::Iff => &format!("{pause}\\Leftrightarrow"),
            Binary::Implies => &format!("{pause}\\Rightarrow"),
            Binary::Or => &format!("{pause}\\lor"),
            Binary::And => &format!("{pause}\\land"),
            Binary::Union => "\\cup",
            Binary::Intersection => "\\cap",
            Binary::Difference => "\\setminus",
            Binary::Modulo => "\\bmod",
            Binary::Append => "\\mathbin{{+}\\!{+}}",
            Binary::Add => "+",
            Binary::Subtract => "-",
            Binary::Multiply => "\\times",
            Binary::Quotient => "\\mathbin{\\mathrm{div}}",
            Binary::Ratio => "/",
        };
        format!("{first} {written} {}", operand(right))
    }

    /// A page shows no indentation, so an `if` or a `for` that is `followed` ends with `fi` or `od`.
    pub fn statement(self, statement: &Statement, followed: bool) -> String {
        let ending = |end: &str| {
            if followed {
                format!("\\;\\textbf{{{end}}}")
            } else {
                String::new()
            }
        };
        let body = |body: &Statement| match body.kind {
            StatementKind::Block(_) => {
                format!("\\{{\\,{}\\,\\}}", self.inside().statement(body, false))
            }
            _ => self.inside().statement(body, followed),
        };
        deeper(|| match &statement.kind {
            StatementKind::Skip => "\\textbf{skip}".to_owned(),
            StatementKind::Assign(pairs) => {
                let targets = commas(
                    pairs
                        .iter()
                        .map(|(target, _)| self.inside().expression(target)),
                );
                format!(
                    "{targets} := {}",
                    commas(
                        pairs
                            .iter()
                            .map(|(_, value)| self.inside().expression(value))
                    )
                )
            }
            StatementKind::Block(inner) => {
                let each = inner
                    .iter()
                    .enumerate()
                    .map(|(i, one)| self.statement(one, followed || i + 1 < inner.len()));
                joined(each, &format!(";{}\\; ", self.pause()))
            }
            StatementKind::If(condition, then, otherwise) => {
                let start = format!("{} {}", self.condition(condition), body(then));
                let before_else = format!("{start} {} {}", self.inside().pause(), word("else"));
                match otherwise.as_deref() {
                    None => start + &ending("fi"),
                    Some(
                        next @ Statement {
                            kind: StatementKind::If(..),
                            ..
                        },
                    ) => {
                        format!("{before_else} {}", self.statement(next, followed))
                    }
                    Some(last) => format!("{before_else} {}{}", body(last), ending("fi")),
                }
            }
            StatementKind::For(binders, inner) => {
                let head = format!(
                    "\\textbf{{for}}\\; {} {}",
                    self.binders(binders),
                    word("do")
                );
                format!(
                    "{head}{} {}{}",
                    self.inside().pause(),
                    body(inner),
                    ending("od")
                )
            }
        })
    }

    pub fn claim(self, claim: &Claim) -> String {
        let opening = |words: &str, rest: String| format!("\\textbf{{{words}}}\\; {rest}");
        let part = |expr: &Expr| self.inside().expression(expr);
        let bounded = |words: &str, until: &Expr, comparison, bound| {
            let target = match until
                .as_name()
                .is_some_and(|name| name.text == "Legitimate")
            {
                true => String::new(),
                false => format!(
                    "\\;({})",
                    opening("until", part(until.without_parentheses()))
                ),
            };
            format!(
                "\\textbf{{{words}}}{target} {} {}",
                compared(comparison),
                part(bound)
            )
        };
        let form = match &claim.form {
            Form::Always(p) => opening("always", part(p)),
            Form::Closed(p) => opening("closed", part(p)),
            Form::Eventually(p) => opening("eventually", part(p)),
            Form::EventuallyAlways(p) => opening("eventually always", part(p)),
            Form::InfinitelyOften(p) => opening("infinitely often", part(p)),
            Form::Possibly(p) => opening("possibly", part(p)),
            Form::Connected(p) => opening("connected", part(p)),
            Form::Silent => "\\textbf{silent}".to_owned(),
            Form::Attractor { target, basin } => {
                format!(
                    "{} \\mathrel{{\\triangleleft}} {}",
                    part(target),
                    part(basin)
                )
            }
            Form::LeadsTo(p, q) => format!(
                "{} {} {} {}",
                part(p),
                self.pause(),
                word("leads to"),
                part(q)
            ),
            Form::Between {
                opens,
                closes,
                counted,
                comparison,
                bound,
            } => {
                let closes = closes.as_ref().map_or(String::new(), |w| {
                    format!(" {} {}", word("and next"), part(w))
                });
                let count = format!(
                    "\\mathrm{{count}}({}) {} {}",
                    part(counted),
                    compared(*comparison),
                    part(bound)
                );
                opening(
                    "between",
                    format!("{}{closes} :{} {count}", part(opens), self.pause()),
                )
            }
            Form::Worst {
                measure,
                until,
                comparison,
                bound,
            } => bounded(measure.word(), until, *comparison, bound),
            Form::Expected {
                until,
                comparison,
                bound,
            } => bounded("expected steps", until, *comparison, bound),
        };
        let binders =
            (!claim.binders.is_empty()).then(|| opening("for", self.binders(&claim.binders)));
        let from = claim.from.as_ref().map(|from| opening("from", part(from)));
        joined(
            binders.into_iter().chain(from).chain([form]),
            &format!(" :{} ", self.pause()),
        )
    }
}
