//! Go to definition, and references.

use lsp_types::{GotoDefinitionParams, Location, ReferenceParams};

use super::Answer;
use super::analysis::Analysis;
use super::lines::Lines;
use super::workspace::Workspace;
use crate::base::diagnostic::Span;

pub fn definition(workspace: &Workspace, asked: GotoDefinitionParams) -> Answer<Option<Location>> {
    let (analysis, cursor) = workspace.at(&asked.text_document_position_params)?;
    Ok(target(&analysis, cursor).and_then(|place| workspace.location(&analysis, place)))
}

/// A use leads to its declaration, a declaration to what it replaces, and `extends` to its file.
fn target(analysis: &Analysis, cursor: Span) -> Option<Span> {
    if analysis.files[0]
        .extends
        .as_ref()
        .is_some_and(|path| path.span.holds(cursor))
    {
        return Some(Span {
            file: 1,
            ..analysis.files.get(1)?.name.span
        });
    }
    let mention = analysis.mention(cursor)?;
    let replaced = analysis
        .entry(mention.span)
        .and_then(|entry| analysis.replaced(entry));
    Some(replaced.map_or(mention.place, |old| old.name.span))
}

pub fn references(workspace: &Workspace, asked: ReferenceParams) -> Answer<Vec<Location>> {
    let (analysis, cursor) = workspace.at(&asked.text_document_position)?;
    let Some(mention) = analysis.mention(cursor) else {
        return Ok(Vec::new());
    };
    let mut found = Vec::new();
    for file in workspace.scope(analysis, &mention.meaning) {
        let (Some(uri), lines) = (workspace.uri(file.own()), Lines::new(&file.own().text)) else {
            continue;
        };
        let mentions = file.mentions_of(&mention.meaning);
        let wanted =
            mentions.filter(|other| asked.context.include_declaration || other.span != other.place);
        found.extend(
            wanted.map(|other| Location::new(uri.clone(), lines.range(other.span.range()))),
        );
    }
    Ok(found)
}
