//! The expressions that a picture evaluates: the definitions of one processor, and those that a claim names.

use crate::base::diagnostic::{Result, Span};
use crate::base::limits;
use crate::syntax::ast::{Body, Entry};
use crate::syntax::deeper;
use crate::system::{Code, System, Vm};
use crate::typing::{Base, Elsewhere, Op, Open, Outside, Term, Uses};

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Probe {
    pub title: String,
    /// The name of the definition that it is.
    #[serde(skip)]
    pub name: Option<Span>,
    pub is_predicate: bool,
    #[serde(skip)]
    pub code: Code,
}

#[derive(Default)]
pub struct Probes {
    /// Each takes a processor.
    pub local: Vec<Probe>,
    /// The place among them of the one that is highlighted.
    pub highlighted: Option<usize>,
    /// Those that read the whole network, which is too large for that.
    pub left_out: Vec<String>,
    pub global: Vec<Probe>,
}

impl Probes {
    /// Every definition of one processor that speaks of a configuration, and for each predicate of two
    /// processors, the neighbours with which it holds.
    pub fn add_definitions(&mut self, machine: &mut Vm) {
        for entry in definitions(machine, 1) {
            self.add(
                machine,
                &entry,
                &entry.name.text,
                &format!("{}(p)", entry.name.text),
            );
        }
        for entry in definitions(machine, 2) {
            let text = format!("{{q ∈ N_p : {}(p, q)}}", entry.name.text);
            self.add(machine, &entry, &text, &text);
        }
    }

    /// A definition whose parameters are no processors has no type as `text`, and is passed over.
    fn add(&mut self, machine: &mut Vm, entry: &Entry, title: &str, text: &str) {
        let Ok(open) = typed(machine, text, false) else {
            return;
        };
        let reach = machine.protocol.reach(&open.term, open.processor);
        if reach.elsewhere == Elsewhere::Anywhere && machine.size() > limits::SURVEYED_PROCESSORS {
            self.left_out.push(entry.name.text.clone());
        } else {
            self.local
                .push(Probe::new(machine, title, Some(entry.name.span), &open));
        }
    }

    /// `text` is the name of a predicate, or a condition on `p`.
    pub fn highlight(&mut self, machine: &mut Vm, text: &str) -> Result<()> {
        let entry = definitions(machine, 1)
            .into_iter()
            .find(|entry| entry.name.text == text);
        let open = typed(
            machine,
            &if entry.is_some() {
                format!("{text}(p)")
            } else {
                text.to_owned()
            },
            true,
        )?;
        self.left_out.retain(|name| name != text);
        self.highlighted = self
            .local
            .iter()
            .position(|probe| probe.title == text)
            .or_else(|| {
                self.local.push(Probe::new(
                    machine,
                    text,
                    entry.map(|entry| entry.name.span),
                    &open,
                ));
                Some(self.local.len() - 1)
            });
        Ok(())
    }

    /// The definitions without parameters that a claim names, and that are not watched already.
    pub fn add_claim(&mut self, machine: &mut Vm, claim: &str, watches: &[String]) {
        let protocol = machine.protocol.clone();
        let Some(claim) = protocol.claims.iter().find(|own| own.name == claim) else {
            return;
        };
        let mut named = Vec::new();
        claim
            .form
            .predicates()
            .into_iter()
            .chain(&claim.from)
            .for_each(|term| calls(term, &mut named));
        for entry in definitions(machine, 0) {
            let name = &entry.name.text;
            if named.contains(&entry.name.span)
                && name != "Legitimate"
                && !watches.contains(name)
                && let Ok(open) = typed(machine, name, false)
            {
                self.global
                    .push(Probe::new(machine, name, Some(entry.name.span), &open));
            }
        }
    }
}

impl Probe {
    fn new(machine: &mut Vm, title: &str, name: Option<Span>, open: &Open) -> Self {
        let (code, is_predicate) = (
            machine.compile(&open.term, &[open.processor]),
            open.term.ty.base == Base::Bool,
        );
        Self {
            title: title.to_owned(),
            name,
            is_predicate,
            code,
        }
    }
}

fn definitions(machine: &System, parameters: usize) -> Vec<std::sync::Arc<Entry>> {
    let is_meant = |entry: &Entry| {
        matches!(entry.body, Body::Definition { .. }) && entry.parameters.len() == parameters
    };
    machine
        .protocol
        .document
        .entries
        .iter()
        .filter(|entry| is_meant(entry))
        .cloned()
        .collect()
}

fn typed(machine: &mut Vm, text: &str, condition: bool) -> Result<Open> {
    machine.expression(Outside {
        origin: "--highlight",
        text,
        condition,
        at_processor: true,
        allowed: Uses::STATE,
    })
}

/// The definitions that a term uses itself, and not through another.
fn calls(term: &Term, found: &mut Vec<Span>) {
    match term.op {
        Op::Call(name) => found.push(name),
        _ => deeper(|| term.args.iter().for_each(|arg| calls(arg, found))),
    }
}
