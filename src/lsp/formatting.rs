//! `fmt`, as edits to the lines that change, so that the cursor and the marks on the others stay.

use std::time::Duration;

use lsp_types::{DocumentFormattingParams, Position, Range, TextEdit};
use similar::{DiffTag, TextDiff};

use super::Answer;
use super::lines::Lines;
use super::workspace::Workspace;
use crate::syntax::format::{Spelling, format};

/// After this the edits are only larger than they need be.
const PATIENCE: Duration = Duration::from_secs(1);

/// A file that does not parse gets none: its diagnostics say why.
pub fn edits(
    workspace: &Workspace,
    asked: DocumentFormattingParams,
) -> Answer<Option<Vec<TextEdit>>> {
    let old = workspace.text(&asked.text_document.uri)?;
    let Ok(new) = format(&old.name, &old.text, &Spelling::default()) else {
        return Ok(None);
    };
    let diff = TextDiff::configure()
        .timeout(PATIENCE)
        .diff_lines(old.text.as_str(), new.as_str());
    let end = Lines::new(&old.text).position(old.text.len());
    let start_of = |line: usize| Position::new(line as u32, 0).min(end);
    let edits = diff
        .ops()
        .iter()
        .filter(|change| change.tag() != DiffTag::Equal)
        .map(|change| {
            let (gone, written) = (
                change.old_range(),
                change.new_range().filter_map(|line| diff.new_slice(line)),
            );
            TextEdit::new(
                Range::new(start_of(gone.start), start_of(gone.end)),
                written.collect(),
            )
        });
    Ok(Some(edits.collect()))
}
