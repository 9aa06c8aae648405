//! The state of the type checker, and the steps that all its parts share.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::congruence::Ceiling;
use super::document::Document;
use super::protocol::Protocol;
use super::term::{Literal, Local, Op, Term, Uses};
use super::types::{Base, Type};
use crate::base::diagnostic::{Diagnostic, MOST_SHOWN, Span};
use crate::base::limits;
use crate::syntax::ast::{Entry, Name, Namespace, Section};

/// Finds a processor by its name.
pub type Directory<'a> = &'a dyn Fn(&str) -> Option<u32>;

pub struct Typer<'a> {
    pub protocol: &'a mut Protocol,
    pub document: &'a Document,
    pub values: HashMap<&'a str, &'a Entry>,
    pub numbers: Numbers,
    /// Only text from the command line may name processors.
    pub directory: Option<Directory<'a>>,
    pub scope: Scope,
    /// The definitions being expanded, outermost first.
    pub calls: Vec<Call<'a>>,
    /// The uses of `inherited` that are being expanded, outermost first.
    pub inheriting: Vec<Span>,
    /// What is known of the values of bound integers, for telling a remainder from a congruence.
    pub ceilings: HashMap<Local, Vec<Ceiling>>,
    /// The first use of each given name that has a companion, such as `children`.
    pub given_uses: BTreeMap<String, Span>,
    /// The names of the entries that have been used, by their spans.
    pub used: HashSet<Span>,
    pub used_symbols: u64,
    /// Names whose declaration was refused, and whose uses need no message of their own.
    pub excused: HashSet<String>,
    /// Where each symbol is declared.
    pub symbol_spans: Vec<Span>,
    pub diagnostics: Vec<Diagnostic>,
    pub depth: usize,
    /// The terms so far, each copy of a macro counted.
    pub expanded: usize,
    /// The errors so far, likewise.
    pub refusals: usize,
    /// A limit was passed, and nothing more is expanded.
    pub exhausted: bool,
}

/// The place of each name in the lists of the protocol.
#[derive(Default)]
pub struct Numbers {
    pub symbols: HashMap<String, u32>,
    pub variables: HashMap<String, u32>,
    /// With the name of the first action so labelled.
    pub labels: HashMap<String, (u32, Span)>,
    pub configurations: HashMap<String, u32>,
    /// By the span of the name, since an inherited constant may be used beside its replacement.
    pub fixed: HashMap<Span, u32>,
}

impl Numbers {
    fn of(protocol: &Protocol, document: &Document) -> Self {
        let named = |section| {
            document
                .entries
                .iter()
                .filter(move |entry| entry.section == section)
        };
        let mut labels = HashMap::new();
        for action in named(Section::Actions) {
            let next = labels.len() as u32;
            labels
                .entry(action.name.text.clone())
                .or_insert((next, action.name.span));
        }
        Self {
            symbols: protocol.symbols.iter().cloned().zip(0..).collect(),
            variables: protocol
                .variables
                .iter()
                .map(|variable| variable.name.text.clone())
                .zip(0..)
                .collect(),
            labels,
            configurations: named(Section::Configurations)
                .map(|one| one.name.text.clone())
                .zip(0..)
                .collect(),
            fixed: protocol
                .fixed
                .iter()
                .map(|fixed| fixed.name.span)
                .zip(0..)
                .collect(),
        }
    }
}

#[derive(Default)]
pub struct Scope {
    pub bindings: Vec<Binding>,
    /// Whether the text may speak of the whole network.
    pub global: bool,
}

pub struct Binding {
    pub name: Name,
    pub local: Local,
    pub ty: Type,
    /// The set that it ranges over, as written.
    pub set: Option<Span>,
    pub is_used: bool,
}

pub struct Call<'a> {
    pub entry: &'a Entry,
    pub span: Span,
    /// Whether its arguments may be why its body is wrong.
    pub suspect: bool,
}

/// What an operand must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Want {
    Int,
    Bool,
    Processor,
    Set,
    Sequence,
}

impl<'a> Typer<'a> {
    pub fn new(
        protocol: &'a mut Protocol,
        document: &'a Document,
        directory: Option<Directory<'a>>,
    ) -> Self {
        let values = document
            .entries
            .iter()
            .filter(|entry| entry.namespace() == Namespace::Values);
        Self {
            numbers: Numbers::of(protocol, document),
            protocol,
            document,
            values: values
                .map(|entry| (entry.name.text.as_str(), &**entry))
                .collect(),
            directory,
            scope: Scope::default(),
            calls: Vec::new(),
            inheriting: Vec::new(),
            ceilings: HashMap::new(),
            given_uses: BTreeMap::new(),
            used: HashSet::new(),
            used_symbols: 0,
            excused: document.unread.clone(),
            symbol_spans: Vec::new(),
            diagnostics: Vec::new(),
            depth: 0,
            expanded: 0,
            refusals: 0,
            exhausted: false,
        }
    }

    /// The errors and the warnings, each once, in the order of the text.
    pub fn finish(mut self) -> (Vec<Diagnostic>, Vec<Diagnostic>) {
        self.refuse_split_companions();
        self.diagnostics
            .sort_by_key(|diagnostic| diagnostic.span().map(|span| (span.file, span.start)));
        let mut seen = HashSet::new();
        self.diagnostics
            .retain(|diagnostic| seen.insert((diagnostic.span(), diagnostic.severity)));
        self.diagnostics.into_iter().partition(Diagnostic::is_error)
    }

    /// Reports an error, and gives a term that causes no more of them.
    pub fn refuse(&mut self, mut error: Diagnostic) -> Term {
        let span = error.span().unwrap_or_default();
        if let Some(call) = self.calls.iter().rfind(|call| call.suspect) {
            error = error.at(call.span, "with these arguments");
        }
        if !self.exhausted {
            self.diagnostics.push(error);
        }
        self.refusals += 1;
        self.exhausted |= self.refusals > 10 * MOST_SHOWN;
        unknown(span)
    }

    /// Whether an error has been reported for a term, or may have. A valid term can have an unknown type too.
    pub fn is_refused(&self, term: &Term) -> bool {
        let has_failed =
            || !self.excused.is_empty() || self.diagnostics.iter().any(Diagnostic::is_error);
        term.ty.is_open() && (term.op == Op::Literal(Literal::Bottom) || has_failed())
    }

    /// Reports a limit that was passed, once.
    pub fn exhaust(&mut self, message: String, span: Span, help: &str) -> Term {
        let span = self.calls.first().map_or(span, |call| call.span);
        if !std::mem::replace(&mut self.exhausted, true) {
            self.diagnostics
                .push(Diagnostic::error(message).at(span, "").help(help));
        }
        unknown(span)
    }

    pub fn quote(&self, span: Span) -> String {
        const LONGEST: usize = 60;
        let text = self.protocol.sources.quote(span);
        match text.char_indices().nth(LONGEST) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    }

    pub fn describe(&self, ty: &Type) -> String {
        ty.describe(&self.protocol.symbols)
    }

    pub fn term(&mut self, op: Op, args: Vec<Term>, ty: Type, span: Span) -> Term {
        if ty.size() > limits::NESTING {
            let message = format!("this value has more than {} nested parts", limits::NESTING);
            return self.exhaust(message, span, "use fewer tuples and sets inside each other");
        }
        Term::new(op, args, ty, span)
    }

    pub fn fresh(&mut self) -> Local {
        self.protocol.locals.push(None);
        Local(self.protocol.locals.len() as u32 - 1)
    }

    /// Brings a name into scope.
    pub fn bind(&mut self, name: &Name, local: Local, ty: Type) {
        let outer = self
            .scope
            .bindings
            .iter()
            .map(|outer| &outer.name)
            .find(|outer| outer.text == name.text);
        let hidden = match (name.text.as_str(), outer) {
            (_, Some(outer)) if outer.span.range().is_empty() => {
                Some("`p`, the processor that moves".to_owned())
            }
            (_, Some(outer)) => Some(format!("the `{}` that is already bound", outer.text)),
            ("r", _) => Some("the root `r`".to_owned()),
            ("n", _) => Some("`n`, the number of processors".to_owned()),
            _ => None,
        };
        if let Some(hidden) = hidden {
            let error = Diagnostic::error(format!("this hides {hidden}")).at(name.span, "");
            let places = outer
                .map(|outer| outer.span)
                .filter(|place| !place.range().is_empty());
            let error = places
                .into_iter()
                .fold(error, |error, place| error.at(place, "it is bound here"));
            self.refuse(error.help("rename it"));
        }
        self.protocol.locals[local.0 as usize].get_or_insert_with(|| name.text.clone());
        self.protocol
            .types
            .entry(name.span)
            .or_insert_with(|| ty.clone());
        self.scope.bindings.push(Binding {
            name: name.clone(),
            local,
            ty,
            set: None,
            is_used: false,
        });
    }

    pub fn bind_fresh(&mut self, name: &Name, ty: Type) -> Local {
        let local = self.fresh();
        self.bind(name, local, ty);
        local
    }

    /// Binds the `p` of an action or a configuration, which the text does not declare.
    pub fn bind_mover(&mut self, entry: Span) -> Local {
        let span = Span {
            end: entry.start,
            ..entry
        };
        self.bind_fresh(
            &Name {
                text: "p".to_owned(),
                span,
            },
            Type::PROCESSOR,
        )
    }

    /// Checks some text with no name bound.
    pub fn afresh<T>(&mut self, global: bool, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(
            &mut self.scope,
            Scope {
                bindings: Vec::new(),
                global,
            },
        );
        let checked = check(self);
        self.scope = outer;
        checked
    }

    /// Forgets the names that `check` binds.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.bindings.len();
        let checked = check(self);
        self.scope.bindings.truncate(outer);
        checked
    }

    /// Gives `body` a term that stands for `value` and can be copied, so that it is evaluated once.
    pub fn sharing(&mut self, value: Term, body: impl FnOnce(&mut Self, Term) -> Term) -> Term {
        if matches!(value.op, Op::Local(_) | Op::Literal(_)) {
            return body(self, value);
        }
        let local = self.fresh();
        let body = body(
            self,
            Term::new(Op::Local(local), Vec::new(), value.ty.clone(), value.span),
        );
        self.binding(local, value, body)
    }

    pub fn binding(&mut self, local: Local, value: Term, body: Term) -> Term {
        let (ty, span) = (body.ty.clone(), body.span);
        self.term(Op::Let(local), vec![value, body], ty, span)
    }

    pub fn want(&mut self, term: Term, want: Want) -> Term {
        let term = if want == Want::Processor {
            self.adapt(term, &Type::PROCESSOR)
        } else {
            term
        };
        let (fits, noun) = match want {
            Want::Int => (term.ty.base == Base::Int, "an integer"),
            Want::Bool => (term.ty.base == Base::Bool, "a condition"),
            Want::Processor => (term.ty.base == Base::Processor, "a processor"),
            Want::Set => (matches!(term.ty.base, Base::Set(_)), "a set"),
            Want::Sequence => (matches!(term.ty.base, Base::Sequence(_)), "a sequence"),
        };
        if fits || term.ty.is_open() {
            return term;
        }
        let text = self.quote(term.span);
        let is_word = !text.contains(|c: char| !c.is_alphanumeric());
        let whole = if text.contains(' ') && !text.starts_with('{') {
            format!("({text})")
        } else {
            text.clone()
        };
        let help = match (want, &term.ty.base) {
            (Want::Int, Base::Processor) if is_word => Some(format!(
                "its identifier is `id_{text}`; on a ring, its neighbours are `left_{text}` and `right_{text}`"
            )),
            (Want::Int, Base::Processor) => Some(format!("its identifier is `id_{{{text}}}`")),
            (Want::Int, Base::Set(_)) => Some(format!("its size is `#{whole}`")),
            (Want::Int, Base::Bool) => Some(format!("write `(if {text} then 1 else 0)`")),
            (Want::Bool, Base::Int) => Some(format!("compare it, as in `{text} = 1`")),
            (Want::Bool, Base::Set(_)) => Some(format!("compare it, as in `{text} ≠ ∅`")),
            (Want::Bool, Base::Processor) if term.ty.bottom => {
                Some(format!("compare it, as in `{text} ≠ ⊥`"))
            }
            (Want::Bool | Want::Int, Base::Sequence(_)) if text.starts_with('[') => {
                Some("brackets make a sequence: group with parentheses".into())
            }
            (Want::Processor, Base::Set(_)) => Some(format!("its one member is `only({text})`")),
            (Want::Processor, Base::Int) => {
                Some("processors are not numbers: write `r`, `left_p` or a bound name".into())
            }
            (Want::Set, Base::Sequence(_)) => {
                Some("brackets make a sequence: a range is `a..b`, and a set `{a, b}`".into())
            }
            (Want::Set, Base::Int) => Some(format!(
                "write a range such as `0..{text}`, or `{{{text}}}`"
            )),
            (Want::Set, _) => Some(format!("the set of this alone is `{{{text}}}`")),
            (Want::Sequence, _) => Some(format!("the sequence of this alone is `[{text}]`")),
            _ => None,
        };
        let found = format!("this is {}", self.describe(&term.ty));
        let error = Diagnostic::error(format!("expected {noun}")).at(term.span, found);
        self.refuse(help.into_iter().fold(error, Diagnostic::help))
    }

    /// On the command line, a number stands for the processor of that name where one is expected.
    pub fn adapt(&mut self, term: Term, ty: &Type) -> Term {
        let Some(directory) = self
            .directory
            .filter(|_| self.calls.is_empty() && ty.holds_processor())
        else {
            return term;
        };
        match (term.op, &ty.base) {
            (Op::Literal(Literal::Int(number)), Base::Processor) => {
                match directory(&number.to_string()) {
                    Some(p) => Term::new(
                        Op::Literal(Literal::Processor(p)),
                        Vec::new(),
                        Type::PROCESSOR,
                        term.span,
                    ),
                    None => self.refuse(
                        Diagnostic::error(format!("there is no processor {number}"))
                            .at(term.span, ""),
                    ),
                }
            }
            (Op::Set | Op::Sequence | Op::Tuple, _) if !ty.parts().is_empty() => {
                let parts = term.args.into_iter().zip(ty.parts().iter().cycle());
                let parts = parts.map(|(part, ty)| self.adapt(part, ty)).collect();
                self.listing(term.op, parts, term.span)
            }
            _ => term,
        }
    }

    /// The type that holds the values of both terms.
    pub fn join(&mut self, first: (&Type, Span), second: (&Type, Span)) -> Type {
        first.0.join(second.0).unwrap_or_else(|| {
            let error = Diagnostic::error("these values are of different kinds")
                .at(second.1, format!("this is {}", self.describe(second.0)))
                .at(first.1, format!("this is {}", self.describe(first.0)))
                .help("only `⊥` and symbols mix with other values");
            self.refuse(error).ty
        })
    }

    /// Refuses a term that uses more than its place allows. `place` names the place.
    pub fn confine(&mut self, term: Term, allowed: Uses, place: &str) -> Term {
        let excess = term.uses.without(allowed);
        let Some(culprit) = term.find(&mut |part| part.op.uses().any(excess)) else {
            return term;
        };
        let (what, help) = match culprit.op.uses() {
            uses if uses.any(Uses::CHOICE | Uses::CHANCE) => (
                "choose or draw a value",
                "`choose` and `random` are for the statements of actions",
            ),
            uses if uses.any(Uses::STEP) => (
                "speak of a step",
                "steps are for `always`, `infinitely often` and `between`",
            ),
            _ if allowed.any(Uses::STATE) => ("use `reachable`", "state it as a claim"),
            _ if matches!(culprit.op, Op::Read(_)) => (
                "read a variable",
                "it may use constants, inputs and the network",
            ),
            _ => (
                "depend on the configuration",
                "it may use constants, inputs and the network",
            ),
        };
        let mut error = Diagnostic::error(format!("{place} cannot {what}")).at(culprit.span, "");
        if !term.span.holds(culprit.span) {
            error = error.at(term.span, "it is used here");
        }
        self.refuse(error.help(help))
    }
}

/// What stands for text that was refused.
pub fn unknown(span: Span) -> Term {
    Term::new(Op::Literal(Literal::Bottom), Vec::new(), Type::ANY, span)
}

pub fn literal(literal: Literal, span: Span) -> Term {
    let ty = match literal {
        Literal::Bottom => Type::BOTTOM,
        Literal::Bool(_) => Type::BOOL,
        Literal::Int(_) => Type::INT,
        Literal::Symbol(symbol) => Type::symbol(symbol),
        Literal::Processor(_) => Type::PROCESSOR,
    };
    Term::new(Op::Literal(literal), Vec::new(), ty, span)
}
