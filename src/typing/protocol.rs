//! A protocol that has been type-checked, and is not yet bound to a network.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::document::Document;
use super::obligations::Stretch;
use super::reach::Reach;
use super::term::{Binary, Local, Term, Uses};
use super::types::Type;
use crate::base::diagnostic::{Diagnostic, Error, Sources, Span};
use crate::base::model::{Daemon, Fairness, Topology};
use crate::syntax::ast::{Form, Name};

/// A protocol, read and type-checked.
#[derive(Clone, Debug)]
pub struct Protocol {
    /// File 0 is the protocol's own, file 1 the one that it extends, and so on.
    pub(crate) sources: Sources,
    /// Its text with `extends` resolved.
    pub(crate) document: Arc<Document>,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) assumed: Assumed,
    pub(crate) requirements: Vec<Requirement>,
    /// The set of integers that identifiers come from, if `Assume` names one. It reads no identifier.
    pub(crate) identifiers: Option<Term>,
    pub(crate) symbols: Vec<String>,
    /// Constants and inputs, each after those that it uses.
    pub(crate) fixed: Vec<Fixed>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) labels: Vec<String>,
    pub(crate) actions: Vec<Action>,
    pub(crate) configurations: Vec<NamedConfiguration>,
    pub(crate) legitimate: Option<Term>,
    /// `closure` and `convergence` if there is a `Legitimate`, then the file's own.
    pub(crate) claims: Vec<Claim>,
    /// The `P` of each `reachable(P)`, each after those that it uses.
    pub(crate) reachables: Vec<Term>,
    pub(crate) uses_ids: bool,
    /// From each name in the text to the place that declares it.
    pub(crate) references: BTreeMap<Span, Span>,
    /// The type of what is declared at each place, as it is first used.
    pub(crate) types: BTreeMap<Span, Type>,
    /// The name of each bound name, by its number. Those that the text does not spell have none.
    pub(crate) locals: Vec<Option<String>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Assumed {
    pub daemon: Daemon,
    pub fairness: Fairness,
    pub network: Topology,
    pub distance: u32,
}

impl Default for Assumed {
    fn default() -> Self {
        Self {
            daemon: Daemon::Distributed,
            fairness: Fairness::None,
            network: Topology::Any,
            distance: 1,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub condition: Term,
    /// How many constants and inputs it needs. Later ones may rely on it.
    pub after: usize,
}

/// A constant, or an input with its default.
#[derive(Clone, Debug)]
pub struct Fixed {
    pub name: Name,
    /// None for a constant, `p` for `w_p`, and `p` and `q` for `w_p[q]`.
    pub parameters: Vec<Local>,
    pub value: Term,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub owner: Local,
    pub index: Option<(Local, Term)>,
    /// The set of its values, or of their members.
    pub domain: Term,
    pub holds: Holds,
    pub drawn: Option<Term>,
    pub ty: Type,
    /// Where the processors in its values lie, seen from its owner.
    pub reach: Reach,
}

#[derive(Clone, Debug)]
pub enum Holds {
    Member,
    Subset,
    /// Of at most this length.
    Sequence(Term),
}

#[derive(Clone, Debug)]
pub struct Action {
    pub label: u32,
    pub span: Span,
    /// Counted from the lowest. The actions of a protocol ascend by layer.
    pub layer: u32,
    /// Whether `priority` orders the actions of its layer, and the members of its own set.
    pub has_priority: bool,
    pub processor: Local,
    /// The condition of `Actions for`.
    pub only: Option<Term>,
    pub binder: Option<(Local, Term)>,
    pub guard: Term,
    pub statement: Term,
}

#[derive(Clone, Debug)]
pub struct NamedConfiguration {
    pub name: Name,
    pub processor: Local,
    pub statement: Term,
    /// For each variable, whether the statement may leave it without a value.
    pub free: Vec<bool>,
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub name: String,
    /// None for `closure` and `convergence`.
    pub span: Option<Span>,
    pub binders: Vec<(Name, Local, Term)>,
    pub from: Option<Term>,
    pub form: Form<Term, Fraction>,
    /// For `always`: if no configuration or step satisfies this, the claim holds vacuously.
    pub premise: Option<Term>,
    /// For `always` of steps: `terminal ⇒ R`, where `R` is what it demands of a configuration alone.
    pub at_terminal: Option<Term>,
    /// For `between`.
    pub stretch: Option<Stretch>,
}

/// The bound of a claim, in which `/` divides exactly.
#[derive(Clone, Debug)]
pub enum Fraction {
    Whole(Term),
    /// `Quotient` stands for `/`.
    Arithmetic(Binary, Box<[Fraction; 2]>, Span),
    If(Term, Box<[Fraction; 2]>),
}

/// How a variant differs from the files that it extends, apart from what it adds.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// The names of the entries that were replaced, each once.
    pub replaced: Vec<String>,
    pub removed: Vec<String>,
}

/// The name of the claim that there is no fault.
pub const WELL_DEFINED: &str = "well-defined";

impl Protocol {
    pub(super) fn empty(sources: Sources, document: Arc<Document>) -> Self {
        Self {
            sources,
            document,
            warnings: Vec::new(),
            assumed: Assumed::default(),
            requirements: Vec::new(),
            identifiers: None,
            symbols: Vec::new(),
            fixed: Vec::new(),
            variables: Vec::new(),
            labels: Vec::new(),
            actions: Vec::new(),
            configurations: Vec::new(),
            legitimate: None,
            claims: Vec::new(),
            reachables: Vec::new(),
            uses_ids: false,
            references: BTreeMap::new(),
            types: BTreeMap::new(),
            locals: Vec::new(),
        }
    }

    /// The name after `Protocol`.
    pub fn name(&self) -> &str {
        &self.document.name.text
    }

    /// Whether an action uses `random`.
    pub(crate) fn is_randomized(&self) -> bool {
        self.actions
            .iter()
            .any(|action| action.statement.uses.any(Uses::CHANCE))
    }

    /// Whether an action is held back, its guard unevaluated, while another is enabled at its processor.
    #[inline]
    pub(crate) fn outranks(&self, enabled: u32, other: u32) -> bool {
        let (first, second) = (
            &self.actions[enabled as usize],
            &self.actions[other as usize],
        );
        enabled < other && (first.has_priority || first.layer < second.layer)
    }

    /// What the files of its chain did to the entries that they inherited.
    pub(crate) fn changes(&self) -> Changes {
        let mut changes = Changes::default();
        for entry in &self.document.replaced {
            if !changes.replaced.contains(&entry.name.text) {
                changes.replaced.push(entry.name.text.clone());
            }
        }
        changes.removed = self
            .document
            .removed
            .iter()
            .map(|name| name.text.clone())
            .collect();
        changes
    }

    pub(crate) fn label(&self, action: u32) -> &str {
        &self.labels[self.actions[action as usize].label as usize]
    }

    pub(crate) fn error(&self, diagnostic: Diagnostic) -> Error {
        Error::new(&self.sources, [diagnostic])
    }
}
