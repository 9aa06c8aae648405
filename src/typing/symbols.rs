//! Finds the symbols that domains declare.

use std::collections::HashSet;

use super::typer::Typer;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::document::given_names;
use crate::syntax::ast::{Binder, Body, Entry, Expr, ExprKind, Name};

impl<'a> Typer<'a> {
    /// Looks through every domain, and through the constants and macros that domains name.
    pub fn declare_symbols(&mut self) {
        let mut followed = HashSet::new();
        for entry in &self.document.entries {
            let Body::Variable { index, domain, .. } = &entry.body else {
                continue;
            };
            let mut bound: HashSet<&str> = parameters(entry).collect();
            bound.extend(index.iter().map(|binder| binder.name.text.as_str()));
            let mut left: Vec<&Expr> = vec![domain];
            left.extend(index.iter().map(|binder| &binder.set));
            while let Some(expr) = left.pop() {
                bound.extend(binds(expr));
                match &expr.kind {
                    ExprKind::Set(members) => self.declare_among(members, &bound),
                    ExprKind::Apply(apply) => {
                        if let Some(named) = self.values.get(apply.name.text.as_str())
                            && let Body::Constant(value) | Body::Definition { value, .. } =
                                &named.body
                            && followed.insert(named.name.span)
                        {
                            bound.extend(parameters(named));
                            left.push(value);
                        }
                    }
                    _ => {}
                }
                left.extend(expr.parts().into_iter().rev());
            }
        }
    }

    /// A name that is a symbol in its own file must not become a value in a file that extends it.
    fn refuse_capture(&mut self, name: &Name) {
        let Some(entry) = self
            .values
            .get(name.text.as_str())
            .filter(|entry| entry.parameters.is_empty())
        else {
            return;
        };
        if self.document.was_defined(name, 0) == Some(false)
            && !given_names::is_given(&name.text, 0)
        {
            let error = Diagnostic::error(format!("`{}` is an inherited symbol", name.text))
                .at(entry.name.span, "this would take its place")
                .at(name.span, "it is declared here");
            self.diagnostics
                .push(error.help("choose another name, or declare the variable again"));
        }
    }

    fn declare_among(&mut self, members: &[Expr], bound: &HashSet<&str>) {
        let mut names: Vec<&Name> = Vec::new();
        for member in members {
            match &member.kind {
                ExprKind::Tuple(parts) => self.declare_among(parts, bound),
                _ => names.extend(
                    member
                        .as_name()
                        .filter(|name| !bound.contains(name.text.as_str())),
                ),
            }
        }
        let mut symbol: Option<Span> = None;
        for name in &names {
            self.refuse_capture(name);
            if !self.is_known(&name.text) && !self.document.unread.contains(&name.text) {
                self.indices
                    .symbols
                    .insert(name.text.clone(), self.protocol.symbols.len() as u32);
                self.protocol.symbols.push(name.text.clone());
                self.symbol_spans.push(name.span);
            }
            symbol = symbol.or(self.symbol(&name.text).map(|_| name.span));
        }
        let mover = members
            .iter()
            .filter_map(Expr::as_name)
            .find(|name| name.text == "p" && bound.contains("p"));
        if let (Some(symbol), Some(mover)) = (symbol, mover) {
            self.diagnostics.push(
                Diagnostic::ambiguity("`p` is the processor itself, and stands among symbols")
                    .at(mover.span, "this is not a symbol")
                    .at(symbol, "this is one")
                    .help("rename it if it is meant as a symbol, or write `{p} ∪ {…}`"),
            );
        }
        let is_given = |name: &&&Name| match self.values.get(name.text.as_str()) {
            Some(entry) if entry.parameters.is_empty() => {
                matches!(
                    entry.body,
                    Body::Configuration(_)
                        | Body::Definition {
                            predicate: true,
                            ..
                        }
                )
            }
            _ => given_names::is_given(&name.text, 0),
        };
        if let (Some(symbol), Some(given)) = (symbol, names.iter().find(is_given)) {
            let name = &given.text;
            let error = Diagnostic::error(format!(
                "`{name}` has a meaning of its own, and stands among symbols"
            ))
            .at(given.span, "this is not a symbol")
            .at(symbol, "this is one");
            self.diagnostics.push(
                match self
                    .values
                    .get(name.as_str())
                    .filter(|entry| entry.parameters.is_empty())
                {
                    Some(entry) => error
                        .at(entry.name.span, "it is defined here")
                        .help("rename one of them"),
                    None => error.help(format!(
                        "rename it if it is meant as a symbol, or write `{{{name}}} ∪ {{…}}`"
                    )),
                },
            );
        }
    }
}

fn parameters(entry: &Entry) -> impl Iterator<Item = &str> {
    entry.parameters.iter().map(|name| name.text.as_str())
}

/// The names that an expression binds for its parts.
fn binds(expr: &Expr) -> Vec<&str> {
    let (binders, conditions): (&[Binder], &[Expr]) = match &expr.kind {
        ExprKind::Filter(binder, _) => (std::slice::from_ref(binder), &[]),
        ExprKind::Quantified(_, binders, _) => (binders, &[]),
        ExprKind::Image(_, generator) => (&generator.binders, &generator.conditions),
        ExprKind::Apply(apply) => apply
            .generator
            .as_ref()
            .map_or((&[], &[]), |g| (&g.binders, &g.conditions)),
        _ => (&[], &[]),
    };
    let further = conditions
        .iter()
        .filter_map(Expr::as_membership)
        .map(|(name, _)| name);
    binders
        .iter()
        .map(|binder| &binder.name)
        .chain(further)
        .map(|name| name.text.as_str())
        .collect()
}
