//! Builds the entries of a file.

use std::sync::Arc;

use super::Builder;
use super::ast::*;
use super::expression::comparison;
use super::node::{Node, Rule};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::keyword::Keyword;
use crate::base::limits;
use crate::base::model::Measure;
use crate::base::text::listed;

impl Builder<'_> {
    pub fn file(&mut self, nodes: &[(Option<Section>, Node)]) -> File {
        let mut file = File::default();
        let mut only = None;
        for (section, node) in nodes {
            match (node.rule, *section) {
                (Rule::heading, _) => {
                    only = node
                        .find(Rule::expression)
                        .map(|condition| Arc::new(self.expression(condition)));
                    if let Some(condition) =
                        only.as_ref().filter(|_| *section != Some(Section::Actions))
                    {
                        self.refuse(
                            "only `Actions` takes a `for`",
                            condition.span,
                            "put an `if` in the entry",
                        );
                    }
                }
                (_, None) => {
                    file.name = self.name(node.get(Rule::name));
                    file.extends = node.find(Rule::string).map(|path| self.name(path));
                    file.is_layer = node.has(Rule::above);
                    if let Some(replacements) = node.find(Rule::replacements) {
                        file.replacing = self.entry_names(replacements);
                    }
                }
                (Rule::assumption, _) => file
                    .assumptions
                    .extend(self.assumption(node).zip(Some(node.span))),
                (Rule::removal, _) => file.removals.extend(self.entry_names(node)),
                (_, Some(section)) => file.entries.push(self.entry(section, node, &only)),
            }
        }
        File {
            unread: std::mem::take(&mut self.unread),
            ..file
        }
    }

    /// The names after `Remove` or `replacing`. A quoted one is a claim's.
    fn entry_names(&self, node: &Node) -> Vec<(Name, Namespace)> {
        let values = node
            .all(Rule::name)
            .map(|name| (self.name(name), Namespace::Values));
        let claims = node
            .all(Rule::string)
            .map(|name| (self.name(name), Namespace::Claims));
        values.chain(claims).collect()
    }

    pub fn refuse(&mut self, message: impl Into<String>, span: Span, help: impl std::fmt::Display) {
        self.diagnostics
            .push(Diagnostic::error(message).at(span, "").help(help));
    }

    fn assumption(&mut self, node: &Node) -> Option<Assumption> {
        let key = &node.children[0];
        match (key.rule, self.text(key.span)) {
            (Rule::priority, _) => Some(Assumption::Priority),
            (Rule::require, _) => Some(Assumption::Require(
                self.expression(node.get(Rule::expression)),
            )),
            (Rule::identifiers, _) => Some(Assumption::Identifiers(
                self.expression(node.get(Rule::expression)),
            )),
            (Rule::distance, _) => {
                let distance = self.integer(node.get(Rule::integer));
                Some(Assumption::Distance(distance.min(i32::MAX.into()) as u32))
            }
            (_, "daemon") => self.setting(node).map(Assumption::Daemon),
            (_, "fairness") => self.setting(node).map(Assumption::Fairness),
            _ => self.setting(node).map(Assumption::Network),
        }
    }

    fn setting<T: Keyword>(&mut self, node: &Node) -> Option<T> {
        let (key, value) = (
            self.name(&node.children[0]),
            self.name(node.get(Rule::word)),
        );
        let parsed = T::from_word_in_any_case(&value.text);
        if parsed.is_none() {
            let words: Vec<String> = T::ALL.iter().map(T::to_string).collect();
            let error =
                Diagnostic::error(format!("`{}` is not a kind of {}", value.text, key.text)).at(
                    value.span,
                    format!(
                        "expected {}",
                        listed(words.iter().map(|word| format!("`{word}`")), "or")
                    ),
                );
            self.diagnostics
                .push(error.suggest(&value.text, words.iter().map(String::as_str)));
        }
        parsed
    }

    fn entry(&mut self, section: Section, node: &Node, only: &Option<Arc<Expr>>) -> Entry {
        let (name, parameters, subscripts) = self.head(&node.children[0]);
        let mut expressions = node
            .all(Rule::expression)
            .map(|child| self.expression(child))
            .collect::<Vec<_>>()
            .into_iter();
        let mut next = || {
            expressions
                .next()
                .expect("the grammar requires an expression")
        };
        let binder = node
            .find(Rule::binder)
            .map(|binder| self.lone_binder(binder));
        let link = node
            .find(Rule::name)
            .filter(|_| node.rule == Rule::definition)
            .map(|link| self.name(link));
        if let Some(link) = link.as_ref().filter(|_| section != Section::Inputs) {
            self.refuse(
                "only inputs and variables take an index",
                link.span,
                format!("write `({})`", link.text),
            );
        }
        let body = match section {
            Section::Constants => Body::Constant(next()),
            Section::Inputs => Body::Input {
                link,
                default: next(),
            },
            Section::Variables => Body::Variable {
                index: binder,
                subset: node.has(Rule::subset),
                domain: next(),
                drawn: node.has(Rule::drawn).then(next),
            },
            Section::Actions => {
                let statement = self.statement(node.get(Rule::statements));
                Body::Action {
                    only: only.clone(),
                    binder,
                    guard: next(),
                    statement,
                }
            }
            Section::Configurations => {
                if let Some(binder) = binder {
                    let help = "write `Name :: statement`, and use a constant";
                    self.refuse("a configuration has no parameter", binder.name.span, help);
                    self.unread.insert(binder.name.text);
                }
                Body::Configuration(self.statement(node.get(Rule::statements)))
            }
            Section::Claims => Body::Claim(Box::new(self.claim(node))),
            _ => {
                let predicate = section == Section::Predicates || node.has(Rule::equivalent);
                Body::Definition {
                    predicate,
                    value: next(),
                }
            }
        };
        Entry {
            section,
            name,
            parameters,
            subscripts,
            body,
            span: node.span,
        }
    }

    /// The name, the parameters, and how many of them are subscripts.
    fn head(&mut self, node: &Node) -> (Name, Vec<Name>, usize) {
        if node.rule != Rule::head {
            return (self.name(node), Vec::new(), 0);
        }
        let mut names: Vec<Name> = node.all(Rule::name).map(|name| self.name(name)).collect();
        let before_arguments = node
            .children
            .iter()
            .take_while(|child| child.rule != Rule::open);
        let subscripts = before_arguments
            .filter(|child| child.rule == Rule::name)
            .count()
            - 1;
        let name = names.remove(usize::from(node.has(Rule::dot)));
        if names.len() > limits::BINDERS {
            let message = format!("this has more than {} parameters", limits::BINDERS);
            self.refuse(message, name.span, "pass some of them as a tuple");
            names.truncate(limits::BINDERS);
        }
        (name, names, subscripts.min(limits::BINDERS))
    }

    fn lone_binder(&mut self, node: &Node) -> Binder {
        let mut binders = self.binders(node);
        if binders.len() > 1 {
            self.refuse(
                "only one name can be bound here",
                node.span,
                "for two, bind `t ∈ A × B` and use `t[1]` and `t[2]`",
            );
        }
        binders.swap_remove(0)
    }

    fn claim(&mut self, node: &Node) -> Claim {
        let groups: Vec<_> = node
            .all(Rule::binders)
            .flat_map(|binders| binders.all(Rule::binder))
            .collect();
        let binders = self.binders_of(&groups);
        let from = node
            .find(Rule::start)
            .map(|start| self.expression(start.get(Rule::expression)));
        Claim {
            binders,
            from,
            form: self.form(node.children.last().expect("a claim ends with its form")),
        }
    }

    fn form(&mut self, node: &Node) -> Form<Expr, Expr> {
        let parts = node
            .children
            .iter()
            .filter(|child| matches!(child.rule, Rule::opening | Rule::expression));
        let mut parts = parts
            .map(|part| self.expression(part))
            .collect::<Vec<_>>()
            .into_iter();
        let mut next = || parts.next().expect("the grammar requires an expression");
        if let Some(limit) = node.find(Rule::limit) {
            let comparison =
                comparison(limit.children[0].rule).expect("a limit starts with a comparison");
            let bound = self.expression(limit.get(Rule::expression));
            if node.rule == Rule::stretch {
                self.check_opening(node);
                let (opens, closes) = (next(), node.has(Rule::next).then(&mut next));
                return Form::Between {
                    opens,
                    closes,
                    counted: next(),
                    comparison,
                    bound,
                };
            }
            let word = node.get(Rule::measure).span;
            let measure =
                Measure::from_word(self.text(word)).expect("the grammar lists the measures");
            let until = match node.find(Rule::term) {
                Some(term) if matches!(bound.kind, ExprKind::Chain(..)) => {
                    let help = format!("write `{measure} until (P) ≤ e`");
                    self.refuse(
                        "a target that is not a name needs parentheses",
                        term.span,
                        help,
                    );
                    return Form::Silent;
                }
                Some(term) => self.term(term),
                None => Expr::named(Name {
                    text: "Legitimate".to_owned(),
                    span: word,
                }),
            };
            if !node.has(Rule::expected) {
                return Form::Worst {
                    measure,
                    until,
                    comparison,
                    bound,
                };
            }
            if measure != Measure::Steps {
                self.refuse(
                    format!("there is no claim about expected {measure}"),
                    word,
                    "write `expected steps`",
                );
            }
            return Form::Expected {
                until,
                comparison,
                bound,
            };
        }
        match (node.rule, node.children[0].rule) {
            (Rule::silence, _) => Form::Silent,
            (Rule::persistence, _) => Form::EventuallyAlways(next()),
            (Rule::recurrence, _) => Form::InfinitelyOften(next()),
            (Rule::related, _) if node.has(Rule::leads) => {
                let cause = next();
                self.check_cause(node.span, &cause);
                Form::LeadsTo(cause, next())
            }
            (Rule::related, _) => Form::Attractor {
                target: next(),
                basin: next(),
            },
            (_, Rule::always) => Form::Always(next()),
            (_, Rule::closed) => Form::Closed(next()),
            (_, Rule::eventually) => Form::Eventually(next()),
            (_, Rule::possibly) => Form::Possibly(next()),
            _ => Form::Connected(next()),
        }
    }
}
