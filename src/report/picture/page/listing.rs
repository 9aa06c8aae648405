//! The protocol's source, cut at the entries that the page lights up or remarks on.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::outcome::{PageContext, claim_span};
use crate::base::diagnostic::Span;
use crate::ir::{Protocol, WELL_DEFINED};
use crate::report::picture::timeline::Timeline;
use crate::syntax::ast::Namespace;

#[derive(Serialize)]
pub struct ListedFile<'a> {
    name: &'a str,
    pieces: Vec<SourcePiece<'a>>,
}

#[derive(Serialize)]
struct SourcePiece<'a> {
    /// One text, or three if an error is in it: before the error, the error, and after it.
    texts: Vec<&'a str>,
    #[serde(flatten)]
    annotation: Annotation,
}

/// What the page knows about one entry of the source.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Annotation {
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
pub fn files<'a>(timeline: &'a Timeline, context: &PageContext<'_>) -> Vec<ListedFile<'a>> {
    let protocol = &*timeline.vm.protocol;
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
    let mut annotations = annotations(timeline, context);
    let mut files = Vec::new();
    for number in numbers.into_iter().rev() {
        let source = protocol.sources.file(number);
        let own = annotations.split_off(&Span::new(number, 0..0));
        let name = source.name.rsplit(['/', '\\']).next().unwrap_or_default();
        files.push(ListedFile {
            name,
            pieces: pieces(&source.text, own),
        });
    }
    files
}

/// Cuts a text into its annotated entries and the plain stretches between them.
fn pieces(text: &str, annotations: BTreeMap<Span, Annotation>) -> Vec<SourcePiece<'_>> {
    let plain = |text| SourcePiece {
        texts: vec![text],
        annotation: Annotation::default(),
    };
    let mut pieces = Vec::new();
    let mut done = 0;
    for (span, annotation) in annotations {
        let whole = span.range();
        let texts = match annotation.error.map(Span::range) {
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
        pieces.push(SourcePiece { texts, annotation });
        done = whole.end;
    }
    pieces.push(plain(text[done..].trim_end()));
    pieces
}

/// The annotations of all files, by the spans of entries and assumptions, which do not overlap.
fn annotations(timeline: &Timeline, context: &PageContext<'_>) -> BTreeMap<Span, Annotation> {
    let protocol = &*timeline.vm.protocol;
    let mut annotations = BTreeMap::<Span, Annotation>::new();
    for (number, action) in protocol.actions.iter().enumerate() {
        annotations.entry(action.span).or_default().action = Some(number);
    }
    for (number, probe) in timeline.probes.local.iter().enumerate() {
        if let Some(entry) = probe.name.and_then(|name| entry_around(protocol, name)) {
            annotations.entry(entry).or_default().probe = Some(number);
        }
    }
    for entry in &protocol.document.replaced {
        annotations.entry(entry.span).or_default().is_replaced = true;
    }
    for departure in context.departures(protocol) {
        let annotation = annotations.entry(departure.assumption).or_default();
        annotation.is_replaced = true;
        annotation.remark = Some(format!("replaced by `{}`", departure.flag));
    }
    if let Some(entry) = subject(protocol, context) {
        annotations.entry(entry).or_default().is_claim = true;
    }
    for diagnostic in context.error().iter().flat_map(|error| &error.diagnostics) {
        if let Some(entry) = diagnostic
            .span()
            .and_then(|span| entry_around(protocol, span))
        {
            let annotation = annotations.entry(entry).or_default();
            annotation.error = diagnostic.span();
            annotation.remark = Some(diagnostic.message.clone());
        }
    }
    annotations
}

/// The span of the entry that holds a span.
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

/// The entry of the claim that is refuted. For `closure`, `convergence` and worst cases, it is
/// `Legitimate`.
fn subject(protocol: &Protocol, context: &PageContext<'_>) -> Option<Span> {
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
