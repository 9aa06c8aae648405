//! Builds expressions from flat lists of operators and terms, by precedence climbing.

use std::iter::Peekable;
use std::slice::Iter;

use super::ast::*;
use super::node::{Node, Rule};
use super::{Builder, deeper};
use crate::base::diagnostic::Span;
use crate::base::limits;
use crate::base::model::Comparison;
use crate::base::text::grouped;

/// How tightly operators bind, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Whole,
    Iff,
    Implies,
    Or,
    And,
    Not,
    Relation,
    Sets,
    Range,
    Modulo,
    Sum,
    Product,
    Sign,
    Power,
}

/// An infix operator's level, and what it builds unless it is a relation.
pub fn infix(rule: Rule) -> (Level, Option<Binary>) {
    let operator = match rule {
        Rule::iff => Binary::Iff,
        Rule::implies => Binary::Implies,
        Rule::or => Binary::Or,
        Rule::and => Binary::And,
        Rule::union => Binary::Union,
        Rule::intersection => Binary::Intersection,
        Rule::difference => Binary::Difference,
        Rule::range => Binary::Range,
        Rule::modulo => Binary::Modulo,
        Rule::append => Binary::Append,
        Rule::plus => Binary::Add,
        Rule::minus => Binary::Subtract,
        Rule::times => Binary::Multiply,
        Rule::quotient => Binary::Quotient,
        Rule::ratio => Binary::Ratio,
        Rule::power => Binary::Power,
        _ => return (Level::Relation, None),
    };
    (level_of(operator), Some(operator))
}

pub fn level_of(operator: Binary) -> Level {
    match operator {
        Binary::Iff => Level::Iff,
        Binary::Implies => Level::Implies,
        Binary::Or => Level::Or,
        Binary::And => Level::And,
        Binary::Union | Binary::Intersection | Binary::Difference => Level::Sets,
        Binary::Range => Level::Range,
        Binary::Modulo => Level::Modulo,
        Binary::Append | Binary::Add | Binary::Subtract => Level::Sum,
        Binary::Multiply | Binary::Quotient | Binary::Ratio => Level::Product,
        Binary::Power => Level::Power,
    }
}

pub fn comparison(rule: Rule) -> Option<Comparison> {
    Some(match rule {
        Rule::equal => Comparison::Equal,
        Rule::unequal => Comparison::Unequal,
        Rule::less => Comparison::Less,
        Rule::at_most => Comparison::AtMost,
        Rule::greater => Comparison::Greater,
        Rule::at_least => Comparison::AtLeast,
        _ => return None,
    })
}

/// The operators on the longest way down a parse tree, which bound the depth of what is built from it.
fn operators(node: &Node) -> usize {
    let own = match node.rule {
        Rule::expression | Rule::opening => node
            .children
            .iter()
            .filter(|child| child.rule != Rule::term)
            .count(),
        Rule::term => node.children.len() - 1,
        _ => 0,
    };
    own + deeper(|| node.children.iter().map(operators).max().unwrap_or(0))
}

type Parts<'a> = Peekable<Iter<'a, Node>>;

impl Builder<'_> {
    pub fn expression(&mut self, node: &Node) -> Expr {
        self.within_limit(node, |builder| {
            builder.climb(&mut node.children.iter().peekable(), Level::Whole)
        })
    }

    fn within_limit(&mut self, node: &Node, build: impl FnOnce(&mut Self) -> Expr) -> Expr {
        if node.children.len() == 1 || operators(node) <= limits::OPERATORS {
            return build(self);
        }
        let message = format!(
            "this expression has more than {} operators",
            grouped(limits::OPERATORS)
        );
        self.refuse(
            message,
            node.children[0].span,
            "name some of its parts as macros, or use a quantifier",
        );
        Expr::named(Name {
            text: String::new(),
            span: node.span,
        })
    }

    fn boxed(&mut self, node: &Node) -> Box<Expr> {
        Box::new(self.expression(node))
    }

    fn list(&mut self, node: &Node) -> Vec<Expr> {
        node.all(Rule::expression)
            .map(|item| self.expression(item))
            .collect()
    }

    /// Reads an operand and every operator that binds tighter than `floor`.
    fn climb(&mut self, parts: &mut Parts<'_>, floor: Level) -> Expr {
        let mut left = deeper(|| self.operand(parts, floor));
        while let Some(sign) = parts.next_if(|sign| infix(sign.rule).0 > floor) {
            let (level, operator) = infix(sign.rule);
            let right_floor = match level {
                Level::Implies => Level::Iff,
                Level::Power => Level::Sign,
                _ => level,
            };
            let right = deeper(|| self.climb(parts, right_floor));
            let span = left.span.to(right.span);
            let kind = match (operator, left.kind) {
                (Some(operator), kind) => {
                    let left = Expr {
                        kind,
                        span: left.span,
                    };
                    self.check_binary(operator, sign.span, &left, &right);
                    ExprKind::Binary(operator, Box::new(left), Box::new(right))
                }
                (None, kind) => {
                    let (first, mut links) = match kind {
                        ExprKind::Chain(first, links) => (first, links),
                        kind => (
                            Box::new(Expr {
                                kind,
                                span: left.span,
                            }),
                            Vec::new(),
                        ),
                    };
                    self.check_relation(sign, links.last().map_or(&first, |link| &link.1), &right);
                    links.push((self.relation(sign), right));
                    self.check_chain(&first, &links);
                    ExprKind::Chain(first, links)
                }
            };
            left = Expr { kind, span };
        }
        left
    }

    fn relation(&mut self, sign: &Node) -> Relation {
        match sign.rule {
            Rule::member => Relation::Member,
            Rule::non_member => Relation::NonMember,
            Rule::subset => Relation::Subset,
            Rule::after => Relation::After(self.owner(sign)),
            Rule::before => Relation::Before(self.owner(sign)),
            rule => Relation::Compare(comparison(rule).unwrap_or(Comparison::Equal)),
        }
    }

    /// The `p` of `≻_p`.
    fn owner(&mut self, sign: &Node) -> Box<Expr> {
        let mut owners = self.subscript(sign.get(Rule::subscript));
        if owners.len() > 1 {
            self.refuse(
                "a local order belongs to one processor",
                sign.span,
                "write `≻_p`",
            );
        }
        Box::new(owners.swap_remove(0))
    }

    fn operand(&mut self, parts: &mut Parts<'_>, floor: Level) -> Expr {
        let node = parts.next().expect("the grammar requires an operand");
        let level = match node.rule {
            Rule::term => return self.term(node),
            Rule::not => Level::Not.max(floor),
            Rule::minus | Rule::size => Level::Sign,
            _ => Level::Whole,
        };
        let last = Box::new(self.climb(parts, level));
        let span = node.span.to(last.span);
        let kind = match node.rule {
            Rule::not => ExprKind::Unary(Unary::Not, last),
            Rule::minus => ExprKind::Unary(Unary::Negate, last),
            Rule::size => ExprKind::Unary(Unary::Size, last),
            Rule::conditional => ExprKind::If(
                self.boxed(&node.children[1]),
                self.boxed(&node.children[3]),
                last,
            ),
            _ => {
                let quantifier = match node.children[0].rule {
                    Rule::forall => Quantifier::All,
                    Rule::exists => Quantifier::Some,
                    _ => Quantifier::One,
                };
                ExprKind::Quantified(quantifier, self.binders(node.get(Rule::binders)), last)
            }
        };
        let expr = Expr { kind, span };
        match node.rule {
            Rule::conditional => self.check_conditional(&expr, node.get(Rule::else_).span, floor),
            Rule::quantifier => self.check_quantifier(&expr, floor),
            _ => {}
        }
        expr
    }

    /// One binder for each name of `a, b ∈ S, c ∈ T`.
    pub fn binders(&mut self, node: &Node) -> Vec<Binder> {
        match node.rule {
            Rule::binder => self.binders_of(&[node]),
            _ => self.binders_of(&node.all(Rule::binder).collect::<Vec<_>>()),
        }
    }

    pub fn binders_of(&mut self, groups: &[&Node]) -> Vec<Binder> {
        let mut binders = Vec::new();
        for group in groups {
            let mut names: Vec<Name> = group.all(Rule::name).map(|name| self.name(name)).collect();
            let mut set = self.expression(group.get(Rule::expression));
            if let ExprKind::Binary(Binary::And, ..) = set.kind {
                self.refuse("a name ranges over a set, and this is a condition", set.span, "put a comma in place of `∧`, as in `{x_q : q ∈ N_p, x_q > 0}`; after `∀` or `∃`, the condition follows the colon");
                set.kind = ExprKind::Set(Vec::new());
            }
            // Each name takes a copy of the set, so copies within copies would multiply.
            if names.len() > 1 && shares_a_set(group) {
                let message = "several names share a set in which several names share another";
                self.refuse(message, group.span, "name the outer set as a macro");
                self.unread.extend(names.drain(1..).map(|name| name.text));
            }
            let room = limits::BINDERS.saturating_sub(binders.len());
            if names.len() > room {
                let message = format!("more than {} names are bound at once", limits::BINDERS);
                self.refuse(
                    message,
                    names[room].span,
                    "bind fewer, or range over a set of tuples",
                );
                self.unread
                    .extend(names.drain(room..).map(|name| name.text));
            }
            binders.extend(names.into_iter().map(|name| Binder {
                name,
                set: set.clone(),
            }));
        }
        binders
    }

    pub fn term(&mut self, node: &Node) -> Expr {
        self.within_limit(node, |builder| {
            let atom = &node.children[0];
            let atom = Expr {
                kind: builder.atom(atom),
                span: atom.span,
            };
            node.children[1..].iter().fold(atom, |inner, suffix| {
                let span = inner.span.to(suffix.span);
                let kind = match suffix.rule {
                    Rule::prime => ExprKind::Prime(Box::new(inner)),
                    Rule::index => ExprKind::Index(
                        Box::new(inner),
                        builder.boxed(suffix.get(Rule::expression)),
                    ),
                    _ => builder.apply(suffix, vec![inner]),
                };
                Expr { kind, span }
            })
        })
    }

    pub fn integer(&mut self, node: &Node) -> i64 {
        self.text(node.span).parse().unwrap_or_else(|_| {
            self.refuse(
                "this number is too large",
                node.span,
                "integers have 64 bits",
            );
            0
        })
    }

    fn atom(&mut self, node: &Node) -> ExprKind {
        match node.rule {
            Rule::integer => ExprKind::Integer(self.integer(node)),
            Rule::boolean => ExprKind::Boolean(self.text(node.span) == "true"),
            Rule::string => ExprKind::Quoted(self.name(node).text),
            Rule::bottom => ExprKind::Bottom,
            Rule::empty => ExprKind::Set(Vec::new()),
            Rule::sequence => ExprKind::Sequence(self.list(node)),
            Rule::bars => ExprKind::Unary(Unary::Bars, self.boxed(node.get(Rule::expression))),
            Rule::group => match <[Expr; 1]>::try_from(self.list(node)) {
                Ok([inner]) => ExprKind::Parenthesized(Box::new(inner)),
                Err(items) => ExprKind::Tuple(items),
            },
            Rule::extreme => ExprKind::Extreme {
                last: self.text(node.children[0].span) == "max",
                owner: self.owner(&node.children[3]),
                set: self.boxed(node.get(Rule::expression)),
            },
            Rule::filter => {
                let binder = Binder {
                    name: self.name(node.get(Rule::name)),
                    set: self.expression(&node.children[3]),
                };
                ExprKind::Filter(Box::new(binder), self.boxed(&node.children[5]))
            }
            Rule::set => self.set(node),
            _ => {
                let subscripts = node
                    .find(Rule::subscript)
                    .map_or(Vec::new(), |subscript| self.subscript(subscript));
                let kind = self.apply(node, subscripts);
                if node.has(Rule::prime) {
                    ExprKind::Prime(Box::new(Expr {
                        kind,
                        span: node.span,
                    }))
                } else {
                    kind
                }
            }
        }
    }

    fn subscript(&mut self, node: &Node) -> Vec<Expr> {
        match &node.children[..] {
            [_, name] if name.rule == Rule::name => vec![Expr::named(self.used_name(name))],
            [_, literal] => vec![Expr {
                kind: self.atom(literal),
                span: literal.span,
            }],
            _ => self.list(node),
        }
    }

    fn apply(&mut self, node: &Node, mut arguments: Vec<Expr>) -> ExprKind {
        let subscripts = arguments.len();
        let list = node.find(Rule::arguments);
        arguments.extend(list.map_or(Vec::new(), |list| self.list(list)));
        let generator = list.and_then(|list| self.generator(list));
        let name = node.get(Rule::name);
        let name = if arguments.is_empty() {
            self.used_name(name)
        } else {
            self.name(name)
        };
        ExprKind::Apply(Box::new(Apply {
            name,
            arguments,
            subscripts,
            generator,
        }))
    }

    /// A name that stands alone, and so may be a bound one.
    fn used_name(&mut self, node: &Node) -> Name {
        let name = self.name(node);
        let last_use = self.last_uses.entry(name.text.clone()).or_default();
        *last_use = name.span.start.max(*last_use);
        name
    }

    fn generator(&mut self, parent: &Node) -> Option<Generator> {
        let node = parent.find(Rule::generator)?;
        let mut conditions = self.list(node);
        if conditions.len() > limits::BINDERS {
            self.refuse(
                format!("this has more than {} conditions", limits::BINDERS),
                node.children[0].span,
                "join them with `∧`",
            );
            conditions.clear();
        }
        Some(Generator {
            binders: self.binders(node),
            conditions,
        })
    }

    fn set(&mut self, node: &Node) -> ExprKind {
        let mut members = self.list(node);
        if let Some(generator) = self.generator(node) {
            if let [first, .., last] = &members[..] {
                let span: Span = first.span.to(last.span);
                self.refuse(
                    "an image has one term",
                    span,
                    format!("for a tuple, write `({})`", self.text(span)),
                );
            }
            return ExprKind::Image(Box::new(members.swap_remove(0)), Box::new(generator));
        }
        let range = members
            .iter()
            .position(|member| matches!(member.kind, ExprKind::Binary(Binary::Range, ..)));
        match range {
            Some(_) if members.len() == 1 => ExprKind::Parenthesized(Box::new(members.remove(0))),
            Some(range) => {
                self.refuse_range_among_members(node.span, &members, range);
                ExprKind::Parenthesized(Box::new(members.swap_remove(range)))
            }
            None => {
                self.check_members(node.span, &members);
                ExprKind::Set(members)
            }
        }
    }
}

/// Whether a binder of several names lies within a node.
fn shares_a_set(node: &Node) -> bool {
    let shares =
        |child: &Node| child.rule == Rule::binder && child.has(Rule::comma) || shares_a_set(child);
    deeper(|| node.children.iter().any(shares))
}
