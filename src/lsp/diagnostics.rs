//! The errors and warnings of `lint`, for an editor.

use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, Range, Uri};

use super::analysis::Analysis;
use super::lines::Lines;
use super::workspace::Workspace;
use crate::base::diagnostic::{Diagnostic, MOST_SHOWN, Span};
use crate::base::text::counted;

pub fn of(workspace: &Workspace, uri: &Uri) -> Vec<lsp_types::Diagnostic> {
    let analysis = match workspace.analyse(uri) {
        Ok(analysis) => analysis,
        Err(refusal) => return vec![plain(Range::default(), true, refusal)],
    };
    let lines = Lines::new(&analysis.own().text);
    let convert = |found: &Diagnostic| {
        let shown = shown_at(&analysis, found);
        let others = found
            .labels
            .iter()
            .filter(|(span, _)| *span != shown)
            .filter_map(|(span, label)| {
                let message = if label.is_empty() { "here" } else { label }.to_owned();
                Some(DiagnosticRelatedInformation {
                    location: workspace.location(&analysis, *span)?,
                    message,
                })
            });
        lsp_types::Diagnostic {
            related_information: Some(others.collect()),
            ..plain(
                lines.range(shown.range()),
                found.is_error(),
                message(&analysis, found, shown),
            )
        }
    };
    let mut all = analysis.errors.iter().chain(&analysis.protocol.warnings);
    let mut shown: Vec<_> = all.by_ref().take(MOST_SHOWN).map(convert).collect();
    if let more @ 1.. = all.count() {
        let message = format!("{} not shown", counted(more, "more problem"));
        shown.push(plain(Range::default(), false, message));
    }
    shown
}

fn plain(range: Range, is_error: bool, message: String) -> lsp_types::Diagnostic {
    let severity = if is_error {
        DiagnosticSeverity::ERROR
    } else {
        DiagnosticSeverity::WARNING
    };
    lsp_types::Diagnostic::new(
        range,
        Some(severity),
        None,
        Some("attractor".into()),
        message,
        None,
        None,
    )
}

/// The first of its places that is in the file itself, or else the `extends` that brings it in.
fn shown_at(analysis: &Analysis, found: &Diagnostic) -> Span {
    let extends = analysis.files[0].extends.as_ref().map(|path| path.span);
    found
        .labels
        .iter()
        .map(|(span, _)| *span)
        .find(|span| span.file == 0)
        .or(extends)
        .unwrap_or_default()
}

fn message(analysis: &Analysis, found: &Diagnostic, shown: Span) -> String {
    let headline = match found.span() {
        Some(span) if span.file != 0 => {
            format!("in `{}`: {}", analysis.file_name(span.file), found.message)
        }
        _ => found.message.clone(),
    };
    let labels = found
        .labels
        .iter()
        .filter(|(span, label)| *span == shown && !label.is_empty());
    let details = labels.map(|(_, label)| label).chain(&found.notes);
    details.fold(headline, |message, detail| message + "\n" + detail)
}
