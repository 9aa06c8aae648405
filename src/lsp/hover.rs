//! What a name is: its declaration, its type, and how far it reads.

use lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};

use super::analysis::Analysis;
use super::lines::Lines;
use super::names::{Meaning, Mention};
use super::workspace::Workspace;
use super::{Answer, glossary};
use crate::base::diagnostic::Span;
use crate::base::text::listed;
use crate::syntax::ast::{Body, Entry};
use crate::syntax::node::Rule;
use crate::syntax::{Outline, signs};
use crate::typing::{Elsewhere, Reach};

pub fn hover(workspace: &Workspace, asked: HoverParams) -> Answer<Option<Hover>> {
    let (analysis, cursor) = workspace.at(&asked.text_document_position_params)?;
    let character = Span {
        end: cursor.start + 1,
        ..cursor
    };
    let found = match analysis.mention(character) {
        Some(mention) => Some((mention.span, declared(&analysis, &mention))),
        None => built_in(&analysis, character),
    };
    Ok(found.map(|(span, value)| Hover {
        contents: HoverContents::Markup(MarkupContent {
            kind: MarkupKind::Markdown,
            value,
        }),
        range: Some(Lines::new(&analysis.own().text).range(span.range())),
    }))
}

fn declared(analysis: &Analysis, mention: &Mention) -> String {
    let name = analysis.text(mention.span);
    match (
        analysis.entry(mention.place),
        &mention.meaning,
        analysis.type_at(mention.place),
    ) {
        (Some(entry), ..) => format!(
            "{}\n\n{}",
            fenced(&source(analysis, entry)),
            facts(analysis, entry)
        ),
        _ if mention.place.range().is_empty() => {
            format!("`{name}` is the processor that runs this.")
        }
        (_, Meaning::Shared(..), _) => format!("`{name}` is a symbol."),
        (.., Some(ty)) => format!("`{name}` is {ty}."),
        _ => format!("`{name}` is a bound name."),
    }
}

/// An entry as it is written, under the comment lines that stand just above it.
fn source(analysis: &Analysis, entry: &Entry) -> String {
    let mut above = analysis.text(Span {
        start: 0,
        ..entry.span
    })[..entry.span.start as usize]
        .rsplit('\n');
    let before = above.next().unwrap_or_default();
    let comments = above
        .map(str::trim)
        .take_while(|line| before.trim().is_empty() && line.starts_with("//"));
    let mut lines: Vec<&str> = comments.collect();
    lines.reverse();
    lines.extend(
        analysis
            .text(entry.span)
            .lines()
            .map(|line| line.strip_prefix(before).unwrap_or(line)),
    );
    lines.join("\n")
}

/// Code in Markdown, in a fence that nothing in it can close.
fn fenced(code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}gc\n{code}\n{fence}")
}

fn facts(analysis: &Analysis, entry: &Entry) -> String {
    let kind = match entry.body {
        Body::Constant(_) => "A constant",
        Body::Input { .. } => "An input",
        Body::Variable { .. } => "A variable",
        Body::Definition {
            predicate: true, ..
        } => "A predicate",
        Body::Definition { .. } => "A macro",
        Body::Action { .. } => "An action",
        Body::Configuration(_) => "A configuration",
        Body::Claim(_) => "A claim",
    };
    let file = |entry: &Entry| {
        analysis
            .file_name(entry.span.file)
            .replace(['`', '\n'], " ")
    };
    let facts = [
        Some(
            analysis
                .type_at(entry.name.span)
                .map_or(format!("{kind}."), |ty| format!("{kind}: {ty}.")),
        ),
        analysis
            .protocol
            .reach_of_entry(entry)
            .map(|reach| reading(reach, entry)),
        (entry.span.file != 0).then(|| format!("From `{}`.", file(entry))),
        analysis
            .replaced(entry)
            .map(|old| format!("Replaces that of `{}`.", file(old))),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn reading(reach: Reach, entry: &Entry) -> String {
    let parameters = listed(
        entry
            .parameters
            .iter()
            .map(|name| format!("`{}`", name.text)),
        "or",
    );
    let from = if parameters.is_empty() {
        "`p`"
    } else {
        &parameters
    };
    match (reach.hops, reach.elsewhere) {
        (_, Elsewhere::Anywhere) => "Reads at any distance.".to_owned(),
        (None, Elsewhere::Nowhere) => "Reads no processor.".to_owned(),
        (None, Elsewhere::Root) => "Reads the root.".to_owned(),
        (Some(hops), Elsewhere::Nowhere) => format!("Reads at distance {hops} from {from}."),
        (Some(hops), Elsewhere::Root) => {
            format!("Reads at distance {hops} from {from}, and the root.")
        }
    }
}

/// What a given name means, or how a sign is typed.
fn built_in(analysis: &Analysis, character: Span) -> Option<(Span, String)> {
    let outline = Outline::read(0, &analysis.own().text);
    let entries = outline
        .nodes
        .iter()
        .filter(|(_, node)| node.rule != Rule::header);
    let token = entries
        .flat_map(|(_, node)| node.tokens())
        .find(|token| token.span.holds(character))?;
    let text = analysis.text(token.span);
    let said = match (token.rule, signs::find(token.rule, text)) {
        (Rule::name | Rule::extremum, sign) => {
            glossary::explain(sign.map_or(text, |sign| sign.unicode))?
        }
        (_, sign) => {
            sign.map(|sign| format!("`{}` is `{}` in ASCII.", sign.unicode, sign.ascii))?
        }
    };
    Some((token.span, said))
}
