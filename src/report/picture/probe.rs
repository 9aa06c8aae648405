//! The expressions that a picture evaluates: the definitions of one processor, and those that a claim names.

use crate::base::diagnostic::{Result, Span};
use crate::base::limits;
use crate::ir::{Base, Elsewhere, Expr, Uses};
use crate::syntax::ast::{Body, Entry};
use crate::syntax::deeper;
use crate::system::{Code, System, Vm};
use crate::typing::{Open, Outside};

/// A compiled expression whose value a picture shows.
#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PictureProbe {
    pub title: String,
    /// The name of the definition that it is.
    #[serde(skip)]
    pub name: Option<Span>,
    pub is_predicate: bool,
    #[serde(skip)]
    pub code: Code,
}

#[derive(Default)]
pub struct PictureProbes {
    /// The expressions that are evaluated at each processor.
    pub local: Vec<PictureProbe>,
    /// The index in `local` of the one that is highlighted.
    pub highlighted: Option<usize>,
    /// The names of definitions that read the whole network, where that is too large to do so for each node.
    pub left_out: Vec<String>,
    /// The expressions that are evaluated once for each configuration.
    pub global: Vec<PictureProbe>,
}

impl PictureProbes {
    /// Adds every definition of one processor that speaks of a configuration, and for each
    /// predicate of two processors, the neighbours with which it holds.
    pub fn add_definitions(&mut self, vm: &mut Vm) {
        for entry in definitions(vm, 1) {
            self.add(
                vm,
                &entry,
                &entry.name.text,
                &format!("{}(p)", entry.name.text),
            );
        }
        for entry in definitions(vm, 2) {
            let text = format!("{{q ∈ N_p : {}(p, q)}}", entry.name.text);
            self.add(vm, &entry, &text, &text);
        }
    }

    /// Adds `text`, which applies the definition `entry`, as a local probe. If the parameters are
    /// no processors, `text` has no type, and is passed over.
    fn add(&mut self, vm: &mut Vm, entry: &Entry, title: &str, text: &str) {
        let Ok(open) = typed(vm, text, false) else {
            return;
        };
        let reach = vm.protocol.reach(&open.term, open.processor);
        if reach.elsewhere == Elsewhere::Anywhere && vm.size() > limits::SURVEYED_PROCESSORS {
            self.left_out.push(entry.name.text.clone());
        } else {
            self.local
                .push(PictureProbe::new(vm, title, Some(entry.name.span), &open));
        }
    }

    /// Chooses what marks the processors: `text` is the name of a predicate, or a condition on `p`.
    pub fn highlight(&mut self, vm: &mut Vm, text: &str) -> Result<()> {
        let entry = definitions(vm, 1)
            .into_iter()
            .find(|entry| entry.name.text == text);
        let condition = match entry {
            Some(_) => format!("{text}(p)"),
            None => text.to_owned(),
        };
        let open = typed(vm, &condition, true)?;
        self.left_out.retain(|name| name != text);
        let known = self.local.iter().position(|probe| probe.title == text);
        self.highlighted = Some(known.unwrap_or(self.local.len()));
        if known.is_none() {
            let name = entry.map(|entry| entry.name.span);
            self.local.push(PictureProbe::new(vm, text, name, &open));
        }
        Ok(())
    }

    /// Adds as global probes the definitions without parameters that a claim names, unless they are
    /// watched already.
    pub fn add_claim(&mut self, vm: &mut Vm, claim: &str, watches: &[String]) {
        let protocol = vm.protocol.clone();
        let Some(claim) = protocol.claims.iter().find(|own| own.name == claim) else {
            return;
        };
        let mut named = Vec::new();
        for predicate in claim.form.predicates().into_iter().chain(&claim.from) {
            calls(predicate, &mut named);
        }
        for entry in definitions(vm, 0) {
            let name = &entry.name.text;
            if named.contains(&entry.name.span)
                && name != "Legitimate"
                && !watches.contains(name)
                && let Ok(open) = typed(vm, name, false)
            {
                self.global
                    .push(PictureProbe::new(vm, name, Some(entry.name.span), &open));
            }
        }
    }
}

impl PictureProbe {
    fn new(vm: &mut Vm, title: &str, name: Option<Span>, open: &Open) -> Self {
        Self {
            title: title.to_owned(),
            name,
            is_predicate: open.term.ty.base == Base::Bool,
            code: vm.compile(&open.term, &[open.processor]),
        }
    }
}

/// The macros and predicates that have this many parameters.
fn definitions(system: &System, parameters: usize) -> Vec<std::sync::Arc<Entry>> {
    let is_meant = |entry: &Entry| {
        matches!(entry.body, Body::Definition { .. }) && entry.parameters.len() == parameters
    };
    system
        .protocol
        .document
        .entries
        .iter()
        .filter(|entry| is_meant(entry))
        .cloned()
        .collect()
}

/// Parses and types an expression about a configuration, in which `p` is a processor.
fn typed(vm: &mut Vm, text: &str, condition: bool) -> Result<Open> {
    vm.type_expression(Outside {
        origin: "--highlight",
        text,
        condition,
        at_processor: true,
        allowed: Uses::STATE,
    })
}

/// The definitions that an expression uses itself, and not through another.
fn calls(expr: &Expr, found: &mut Vec<Span>) {
    if let Some(name) = expr.definition() {
        found.push(name);
        return;
    }
    for child in expr.children() {
        deeper(|| calls(child, found));
    }
}
