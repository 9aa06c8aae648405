//! The protocol's source, cut at the entries that the page lights up or remarks on.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::outcome::{Context, claim_span};
use crate::base::diagnostic::Span;
use crate::report::picture::film::Film;
use crate::syntax::ast::Namespace;
use crate::typing::{Protocol, WELL_DEFINED};

#[derive(Serialize)]
pub struct File<'a> {
    name: &'a str,
    pieces: Vec<Piece<'a>>,
}

#[derive(Serialize)]
struct Piece<'a> {
    /// One text, or three if an error is in it: before the error, the error, and after it.
    texts: Vec<&'a str>,
    #[serde(flatten)]
    mark: Mark,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Mark {
    action: Option<usize>,
    probe: Option<usize>,
    is_claim: bool,
    /// By a variant, or by a flag.
    is_replaced: bool,
    /// The flag that has replaced it, or the message of the error in it.
    remark: Option<String>,
    #[serde(skip)]
    error: Option<Span>,
}

/// Each file of the chain of `extends`, oldest first, in pieces.
pub fn files<'a>(film: &'a Film, context: &Context<'_>) -> Vec<File<'a>> {
    let protocol = &*film.machine.protocol;
    let entries = protocol
        .document
        .entries
        .iter()
        .chain(&protocol.document.replaced)
        .map(|entry| entry.span);
    let assumptions = protocol.document.assumptions.iter().map(|(_, span)| *span);
    let numbers: BTreeSet<u32> = entries
        .chain(assumptions)
        .map(|span| span.file)
        .chain([0])
        .collect();
    let mut marks = marks(film, context);
    let mut files = Vec::new();
    for number in numbers.into_iter().rev() {
        let source = protocol.sources.file(number);
        let own = marks.split_off(&Span::new(number, 0..0));
        let name = source.name.rsplit(['/', '\\']).next().unwrap_or_default();
        files.push(File {
            name,
            pieces: pieces(&source.text, own),
        });
    }
    files
}

fn pieces(text: &str, marks: BTreeMap<Span, Mark>) -> Vec<Piece<'_>> {
    let plain = |text| Piece {
        texts: vec![text],
        mark: Mark::default(),
    };
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (span, mark) in marks {
        let whole = span.range();
        let texts = match mark.error.map(Span::range) {
            Some(error) => {
                vec![
                    &text[whole.start..error.start],
                    &text[error.clone()],
                    &text[error.end..whole.end],
                ]
            }
            None => vec![&text[whole.clone()]],
        };
        pieces.push(plain(&text[done..whole.start]));
        pieces.push(Piece { texts, mark });
        done = whole.end;
    }
    pieces.push(plain(text[done..].trim_end()));
    pieces
}

/// By the spans of entries and assumptions, which do not overlap.
fn marks(film: &Film, context: &Context<'_>) -> BTreeMap<Span, Mark> {
    let protocol = &*film.machine.protocol;
    let mut marks = BTreeMap::<Span, Mark>::new();
    for (number, action) in protocol.actions.iter().enumerate() {
        marks.entry(action.span).or_default().action = Some(number);
    }
    for (number, probe) in film.probes.local.iter().enumerate() {
        if let Some(entry) = probe.name.and_then(|name| entry_around(protocol, name)) {
            marks.entry(entry).or_default().probe = Some(number);
        }
    }
    for entry in &protocol.document.replaced {
        marks.entry(entry.span).or_default().is_replaced = true;
    }
    for departure in context.departures(protocol) {
        let mark = marks.entry(departure.assumption).or_default();
        mark.is_replaced = true;
        mark.remark = Some(format!("replaced by `{}`", departure.flag));
    }
    if let Some(entry) = subject(protocol, context) {
        marks.entry(entry).or_default().is_claim = true;
    }
    for diagnostic in context.error().iter().flat_map(|error| &error.diagnostics) {
        if let Some(entry) = diagnostic
            .span()
            .and_then(|span| entry_around(protocol, span))
        {
            let mark = marks.entry(entry).or_default();
            mark.error = diagnostic.span();
            mark.remark = Some(diagnostic.message.clone());
        }
    }
    marks
}

fn entry_around(protocol: &Protocol, inner: Span) -> Option<Span> {
    let entries = protocol
        .document
        .entries
        .iter()
        .chain(&protocol.document.replaced);
    entries
        .map(|entry| entry.span)
        .find(|span| span.holds(inner))
}

/// The claim that is refuted. For `closure`, `convergence` and worst cases, it is `Legitimate`.
fn subject(protocol: &Protocol, context: &Context<'_>) -> Option<Span> {
    let name = context
        .header
        .claim
        .as_ref()
        .or(context.finding.map(|finding| &finding.name))?;
    let mut values = protocol
        .document
        .entries
        .iter()
        .filter(|entry| entry.namespace() == Namespace::Values);
    let legitimate = values
        .find(|entry| entry.name.text == "Legitimate")
        .map(|entry| entry.span);
    claim_span(protocol, name).or(legitimate.filter(|_| name != WELL_DEFINED))
}
