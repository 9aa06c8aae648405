//! The sections of a file, and their entries.

use lsp_types::{DocumentSymbol, DocumentSymbolParams, SymbolKind};

use super::Answer;
use super::lines::Lines;
use super::workspace::Workspace;
use crate::base::diagnostic::Span;
use crate::syntax::Outline;
use crate::syntax::ast::{Body, Entry};
use crate::syntax::node::Rule;

pub fn outline(workspace: &Workspace, asked: DocumentSymbolParams) -> Answer<Vec<DocumentSymbol>> {
    let analysis = workspace.analyse(&asked.text_document.uri)?;
    let (text, entries) = (&analysis.own().text, &analysis.files[0].entries);
    let lines = Lines::new(text);
    #[expect(deprecated, reason = "the field `deprecated` has no default")]
    let symbol = |name: Span, whole: Span, kind, children| DocumentSymbol {
        name: analysis.protocol.sources.quote(name),
        detail: analysis.type_at(name),
        kind,
        tags: None,
        deprecated: None,
        range: lines.range(whole.range()),
        selection_range: lines.range(name.range()),
        children,
    };
    let nodes = Outline::read(0, text).nodes;
    let sections = nodes
        .chunk_by(|_, (_, next)| next.rule != Rule::heading)
        .filter_map(|section| {
            let ((_, heading), (_, last)) = (section.first()?, section.last()?);
            let whole = heading.span.to(last.span);
            let children = (entries.iter().filter(|entry| whole.holds(entry.span)))
                .map(|entry| symbol(entry.name.span, entry.span, kind(entry), None));
            (heading.rule == Rule::heading).then(|| {
                symbol(
                    heading.span,
                    whole,
                    SymbolKind::NAMESPACE,
                    Some(children.collect()),
                )
            })
        });
    Ok(sections.collect())
}

fn kind(entry: &Entry) -> SymbolKind {
    match entry.body {
        Body::Constant(_) | Body::Configuration(_) => SymbolKind::CONSTANT,
        Body::Input { .. } | Body::Variable { .. } => SymbolKind::VARIABLE,
        Body::Definition { .. } => SymbolKind::FUNCTION,
        Body::Action { .. } => SymbolKind::EVENT,
        Body::Claim(_) => SymbolKind::BOOLEAN,
    }
}
