//! `fmt`, as edits to the lines that change, so that the cursor and the marks on the others stay.

use std::time::Duration;

use lsp_types::{DocumentFormattingParams, Position, Range, TextEdit};
use similar::{DiffTag, TextDiff};

use super::lines::LineIndex;
use super::workspace::{Answer, Workspace};
use crate::syntax::format::{Spelling, format};

/// After this long the diff stops looking for the smallest edits. Its result is still right.
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

/// Answers "formatting". A file that does not parse gets no edits: its diagnostics say why.
pub fn edits(
    workspace: &Workspace,
    params: DocumentFormattingParams,
) -> Answer<Option<Vec<TextEdit>>> {
    let old = workspace.text(&params.text_document.uri)?;
    let Ok(new) = format(&old.name, &old.text, &Spelling::default()) else {
        return Ok(None);
    };
    let diff = TextDiff::configure()
        .timeout(DIFF_TIMEOUT)
        .diff_lines(old.text.as_str(), new.as_str());
    let end = LineIndex::new(&old.text).position(old.text.len());
    let start_of = |line: usize| Position::new(line as u32, 0).min(end);
    let edits = diff
        .ops()
        .iter()
        .filter(|change| change.tag() != DiffTag::Equal)
        .map(|change| {
            let gone = change.old_range();
            let written = change.new_range().filter_map(|line| diff.new_slice(line));
            TextEdit::new(
                Range::new(start_of(gone.start), start_of(gone.end)),
                written.collect(),
            )
        });
    Ok(Some(edits.collect()))
}
