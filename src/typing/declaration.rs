//! Types the entries of a protocol, each kind in its turn.

use super::protocol::{Action, Holds, NamedConfiguration, Requirement, Variable};
use super::term::{Local, Term, Uses};
use super::typer::{Typer, Want};
use super::types::Type;
use crate::base::diagnostic::{Diagnostic, MOST_SHOWN};
use crate::base::text::listed;
use crate::syntax::ast::{Assumption, Binder, Body, Entry, Expr, ExprKind, Statement};

impl<'a> Typer<'a> {
    pub fn declare_all(&mut self) {
        let document = self.document;
        let entries = || document.entries.iter().map(|entry| &**entry);
        self.declare_symbols();
        for entry in entries().filter(|entry| matches!(entry.body, Body::Action { .. })) {
            if self.numbers.labels[&entry.name.text].1 == entry.name.span {
                self.protocol.labels.push(entry.name.text.clone());
            }
        }
        self.assume();
        entries().for_each(|entry| self.check_head(entry));
        entries().for_each(|entry| self.declare_variable(entry));
        for entry in entries() {
            match &entry.body {
                Body::Action {
                    only,
                    binder,
                    guard,
                    statement,
                } => {
                    let action = self.afresh(false, |typer| {
                        typer.action(entry, only.as_deref(), binder, guard, statement)
                    });
                    self.protocol.actions.push(action);
                }
                Body::Configuration(statement) if !self.exhausted => {
                    let configuration =
                        self.afresh(true, |typer| typer.configuration(entry, statement));
                    self.protocol.configurations.push(configuration);
                }
                _ => {}
            }
        }
        self.declare_claims();
        self.check_positions();
        self.check_read_distances();
        self.check_the_unused();
        self.ask_for_identifier_set();
    }

    fn assume(&mut self) {
        let assumed = &mut self.protocol.assumed;
        for (assumption, _) in &self.document.assumptions {
            match *assumption {
                Assumption::Daemon(daemon) => assumed.daemon = daemon,
                Assumption::Fairness(fairness) => assumed.fairness = fairness,
                Assumption::Network(network) => assumed.network = network,
                Assumption::Distance(distance) => assumed.distance = distance,
                Assumption::Priority | Assumption::Require(_) | Assumption::Identifiers(_) => {}
            }
        }
        self.declare_identifiers();
        for (assumption, _) in &self.document.assumptions {
            if let Assumption::Require(condition) = assumption {
                let condition = self.afresh(true, |typer| {
                    typer.unchanging(condition, Want::Bool, "a requirement")
                });
                self.protocol.requirements.push(Requirement {
                    condition,
                    after: self.protocol.fixed.len(),
                });
            }
        }
    }

    /// Types what is settled once the network is known.
    pub fn unchanging(&mut self, expr: &Expr, want: Want, place: &str) -> Term {
        let global = std::mem::replace(&mut self.scope.global, true);
        let term = self.operand(expr, want);
        self.scope.global = global;
        self.confine(term, Uses::NOTHING, place)
    }

    fn check_head(&mut self, entry: &Entry) {
        let what = match entry.body {
            Body::Variable { .. } => "a variable",
            Body::Input { .. } => "an input",
            _ => return,
        };
        if entry.parameters.len() != 1 {
            let name = &entry.name.text;
            let error = Diagnostic::error(format!("{what} belongs to one processor"))
                .at(entry.name.span, "");
            self.diagnostics
                .push(error.help(match (&entry.body, entry.parameters.len()) {
                    (Body::Input { .. }, 0) => {
                        format!("declare it as `{name}_p`, or under `Constants`")
                    }
                    (Body::Input { .. }, _) => format!("for a link, declare it as `{name}_p[q]`"),
                    (_, 0) => format!("declare it as `{name}_p`"),
                    _ => format!("for a value on each link, declare it as `{name}_p[q ∈ N_p]`"),
                }));
            // Its uses are not wrong as well.
            self.values.remove(name.as_str());
            self.excused.insert(name.clone());
        }
    }

    fn declare_variable(&mut self, entry: &Entry) {
        let (
            Body::Variable {
                index,
                subset,
                domain,
                drawn,
            },
            [owner],
        ) = (&entry.body, &entry.parameters[..])
        else {
            return;
        };
        let symbols = self.used_symbols;
        let variable = self.afresh(true, |typer| {
            let owner = typer.bind_fresh(owner, Type::PROCESSOR);
            let index = index.as_ref().map(|binder| {
                let set = typer.unchanging(&binder.set, Want::Set, "the indices of a variable");
                (typer.bind_fresh(&binder.name, set.ty.member()), set)
            });
            let (domain, holds) = match &domain.kind {
                _ if *subset => (domain, Holds::Subset),
                ExprKind::Apply(apply)
                    if apply.name.text == "Seq" && !typer.values.contains_key("Seq") =>
                {
                    match &apply.arguments[..] {
                        [set, longest] => (
                            set,
                            Holds::Sequence(typer.unchanging(longest, Want::Int, "a domain")),
                        ),
                        _ => (domain, Holds::Member),
                    }
                }
                _ => (domain, Holds::Member),
            };
            let domain = typer.unchanging(domain, Want::Set, "a domain");
            let drawn = drawn
                .as_ref()
                .map(|drawn| typer.unchanging(drawn, Want::Set, "a domain"));
            if let Some(drawn) = &drawn {
                typer.join((&domain.ty, domain.span), (&drawn.ty, drawn.span));
            }
            let ty = match holds {
                Holds::Member => domain.ty.member(),
                Holds::Subset => Type::set(domain.ty.member()),
                Holds::Sequence(_) => Type::sequence(domain.ty.member()),
            };
            let reach = typer
                .protocol
                .reach_of_domain(owner, index.as_ref(), &domain);
            Variable {
                name: entry.name.clone(),
                owner,
                index,
                domain,
                holds,
                drawn,
                ty,
                reach,
            }
        });
        self.used_symbols = symbols;
        self.protocol
            .types
            .insert(entry.name.span, variable.ty.clone());
        self.numbers.variables.insert(
            entry.name.text.clone(),
            self.protocol.variables.len() as u32,
        );
        self.protocol.variables.push(variable);
    }

    fn action(
        &mut self,
        entry: &Entry,
        only: Option<&Expr>,
        binder: &Option<Binder>,
        guard: &Expr,
        statement: &Statement,
    ) -> Action {
        let processor = self.bind_mover(entry.span);
        let only =
            only.map(|only| self.unchanging(only, Want::Bool, "the condition of `Actions for`"));
        let binder = binder.as_ref().map(|binder| {
            let set = self.operand(&binder.set, Want::Set);
            let set = self.confine(set, Uses::STATE, "the set of an action");
            (self.bind_fresh(&binder.name, set.ty.member()), set)
        });
        let guard = self.operand(guard, Want::Bool);
        let guard = self.confine(guard, Uses::STATE, "a guard");
        let statement = self.statement(statement, processor);
        let statement = self.confine(
            statement,
            Uses::STATE | Uses::WRITE | Uses::CHOICE | Uses::CHANCE,
            "a statement",
        );
        let (label, _) = self.numbers.labels[&entry.name.text];
        let layer = self.document.layers.layer_of(entry);
        let has_priority = self.document.layers.has_priority(layer);
        Action {
            label,
            span: entry.span,
            layer,
            has_priority,
            processor,
            only,
            binder,
            guard,
            statement,
        }
    }

    fn configuration(&mut self, entry: &Entry, statement: &Statement) -> NamedConfiguration {
        let errors = self.diagnostics.len();
        let (processor, statement) =
            self.initializer(statement, Uses::WRITE, "a named configuration");
        let variables = &self.protocol.variables;
        let free: Vec<bool> = variables
            .iter()
            .map(|v| self.document.is_newer_than(&v.name, entry.span.file))
            .collect();
        let assigned = statement.assigned();
        let missing: Vec<String> = (0..)
            .zip(variables)
            .filter(|&(number, one)| {
                !free[number as usize] && !one.ty.is_open() && !assigned.contains(&number)
            })
            .map(|(_, variable)| format!("`{}`", variable.name.text))
            .take(MOST_SHOWN)
            .collect();
        if !missing.is_empty() && self.diagnostics.len() == errors {
            let error = Diagnostic::error(format!(
                "`{}` gives no value to {}",
                entry.name.text,
                listed(missing, "or")
            ))
            .at(entry.name.span, "")
            .help("a configuration assigns every variable; for a set of configurations, define a predicate");
            self.refuse(error);
        }
        NamedConfiguration {
            name: entry.name.clone(),
            processor,
            statement,
            free,
        }
    }

    /// Types a statement that every processor runs to start.
    pub fn initializer(
        &mut self,
        statement: &Statement,
        allowed: Uses,
        place: &str,
    ) -> (Local, Term) {
        let processor = self.bind_mover(statement.span);
        let statement = self.statement(statement, processor);
        (processor, self.confine(statement, allowed, place))
    }
}
