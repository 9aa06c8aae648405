//! Names, `extends`, types and read distance: from a syntax tree to a typed [`Protocol`].

mod capture;
mod claim;
mod collection;
mod congruence;
mod declaration;
mod document;
mod expression;
mod extension;
mod given;
mod identifiers;
mod layers;
mod misnamed;
mod multiplicity;
mod names;
mod obligations;
mod outside;
mod position;
mod protocol;
mod reach;
mod statement;
mod symbols;
mod term;
mod typer;
mod types;
mod unused;

use std::sync::Arc;

pub use self::document::{Document, Opener, Text};
pub use self::given::{names as given_names, usage as given_usage};
pub use self::obligations::{Marks, StretchState};
pub use self::outside::{Column, Open, Outside, Start};
pub use self::protocol::*;
pub use self::reach::{Elsewhere, Reach};
pub use self::term::*;
use self::typer::Typer;
pub use self::types::{Base, Type};
use crate::base::diagnostic::{Diagnostic, Error, Result, Sources};
use crate::syntax::ast::{Body, Entry};
use crate::syntax::read_expression;

impl Protocol {
    /// Reads and checks a protocol and the files that it extends.
    pub(crate) fn read(text: Text, open: Opener<'_>) -> Result<Self> {
        let (protocol, errors) = Self::analyse(text, open);
        protocol.unless(errors)
    }

    /// The same for text that a program has edited, in which only the parser's reading counts.
    pub(crate) fn read_edited(text: Text, open: Opener<'_>) -> Result<Self> {
        let (protocol, mut errors) = Self::analyse(text, open);
        errors.retain(|error| !error.is_ambiguity);
        protocol.unless(errors)
    }

    /// As much as can be made of a protocol, and its errors. With any, it serves an editor only.
    pub(crate) fn analyse(text: Text, open: Opener<'_>) -> (Self, Vec<Diagnostic>) {
        let (mut sources, mut errors) = (Sources::default(), Vec::new());
        match Document::read(text, open, &mut sources, &mut errors) {
            Some(document) => Self::check(sources, document, errors),
            None => (Self::empty(sources, Arc::default()), errors),
        }
    }

    fn check(
        sources: Sources,
        document: Document,
        errors: Vec<Diagnostic>,
    ) -> (Self, Vec<Diagnostic>) {
        let document = Arc::new(document);
        let mut protocol = Self::empty(sources, document.clone());
        let mut typer = Typer::new(&mut protocol, &document, None);
        typer.diagnostics = errors;
        typer.declare_all();
        let (errors, warnings) = typer.finish();
        // What an error hides would be reported as unused.
        protocol.warnings = if errors.is_empty() {
            warnings
        } else {
            Vec::new()
        };
        (protocol, errors)
    }

    fn unless(self, errors: Vec<Diagnostic>) -> Result<Self> {
        if errors.is_empty() {
            Ok(self)
        } else {
            Err(Error::new(&self.sources, errors))
        }
    }

    /// The names of the entries under `Constants`.
    pub(crate) fn constants(&self) -> impl Iterator<Item = &str> {
        self.document
            .entries
            .iter()
            .filter(|entry| is_constant(entry))
            .map(|entry| entry.name.text.as_str())
    }

    /// The same protocol with other expressions for some constants. `origin` is what messages blame.
    pub(crate) fn with_constants(&self, origin: &str, values: &[(String, String)]) -> Result<Self> {
        let (mut sources, mut document) = (self.sources.clone(), (*self.document).clone());
        for (name, text) in values {
            let entry = document
                .entries
                .iter_mut()
                .find(|entry| is_constant(entry) && entry.name.text == *name);
            let Some(entry) = entry else {
                let known: Vec<String> = self.constants().map(|name| format!("`{name}`")).collect();
                let known = if known.is_empty() {
                    "none".to_owned()
                } else {
                    crate::base::text::listed(known, "and")
                };
                let error = Diagnostic::error(format!("{} has no constant `{name}`", self.name()));
                return Err(error
                    .note(format!("it has {known}"))
                    .suggest(name, self.constants())
                    .into());
            };
            let value = read_expression(sources.add(format!("{origin} {name}"), text), text);
            Arc::make_mut(entry).body =
                Body::Constant(value.map_err(|errors| Error::new(&sources, errors))?);
        }
        let (protocol, errors) = Self::check(sources, document, Vec::new());
        Self {
            warnings: self.warnings.clone(),
            ..protocol
        }
        .unless(errors)
    }
}

fn is_constant(entry: &Entry) -> bool {
    matches!(entry.body, Body::Constant(_)) && entry.parameters.is_empty()
}
