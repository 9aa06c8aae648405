//! Completes names, and turns `\and` or `bot` into its sign.

use lsp_types::{
    CompletionItem, CompletionItemKind as Kind, CompletionParams, CompletionTextEdit, TextEdit,
};

use super::analysis::Analysis;
use super::lines::Lines;
use super::workspace::Workspace;
use super::{Answer, glossary};
use crate::base::diagnostic::Span;
use crate::syntax::ast::{Body, Section};
use crate::syntax::signs::SIGNS;
use crate::typing::given_names;

/// What the editor lists, what it then writes, and what it shows beside.
struct Offer {
    label: String,
    written: String,
    kind: Kind,
    detail: Option<String>,
}

impl Offer {
    fn word(word: &str, kind: Kind, detail: Option<String>) -> Self {
        Self {
            label: word.to_owned(),
            written: word.to_owned(),
            kind,
            detail,
        }
    }

    fn sign(label: String, sign: &str) -> Self {
        Self {
            label,
            ..Self::word(sign, Kind::OPERATOR, Some(sign.to_owned()))
        }
    }
}

pub fn complete(workspace: &Workspace, asked: CompletionParams) -> Answer<Vec<CompletionItem>> {
    let (analysis, cursor) = workspace.at(&asked.text_document_position)?;
    let typed = analysis.text(Span { start: 0, ..cursor });
    let before = typed.trim_end_matches(char::is_alphanumeric);
    let is_in_comment = before
        .rsplit(['\n', '\r'])
        .next()
        .is_some_and(|line| line.contains("//"));
    let (start, offers) = match before.strip_suffix('\\') {
        Some(rest) if !rest.ends_with('/') => (rest.len(), commands()),
        // The backslash that ends `/\` asks for nothing.
        Some(_) if before == typed => return Ok(Vec::new()),
        _ if is_in_comment => return Ok(Vec::new()),
        _ => (before.len(), words(&analysis)),
    };
    let range = Lines::new(&analysis.own().text).range(start..typed.len());
    let items = offers.into_iter().map(
        |Offer {
             label,
             written,
             kind,
             detail,
         }| CompletionItem {
            filter_text: Some(label.clone()),
            label,
            kind: Some(kind),
            detail,
            text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(range, written))),
            ..CompletionItem::default()
        },
    );
    Ok(items.collect())
}

fn is_word(spelling: &str) -> bool {
    spelling.starts_with(char::is_alphabetic)
}

/// Each sign by its LaTeX commands, and by its ASCII word.
fn commands() -> Vec<Offer> {
    let offers = SIGNS.iter().flat_map(|sign| {
        let word = Some(&sign.ascii).filter(|word| is_word(word) && !sign.commands.contains(word));
        word.into_iter()
            .chain(sign.commands)
            .map(|command| Offer::sign(format!("\\{command}"), sign.unicode))
    });
    offers.collect()
}

/// The protocol's names, then the signs, the given names and the sections that those do not hide.
fn words(analysis: &Analysis) -> Vec<Offer> {
    let protocol = &analysis.protocol;
    let declared = protocol.document.entries.iter().filter_map(|entry| {
        let kind = match entry.body {
            Body::Constant(_) | Body::Configuration(_) => Kind::CONSTANT,
            Body::Input { .. } | Body::Variable { .. } => Kind::VARIABLE,
            Body::Definition { .. } => Kind::FUNCTION,
            Body::Action { .. } => Kind::EVENT,
            Body::Claim(_) => return None,
        };
        Some(Offer::word(
            &entry.name.text,
            kind,
            analysis.type_at(entry.name.span),
        ))
    });
    let symbols = protocol
        .symbols
        .iter()
        .map(|symbol| Offer::word(symbol, Kind::ENUM_MEMBER, None));
    let signs = SIGNS
        .iter()
        .filter(|sign| is_word(sign.ascii))
        .map(|sign| Offer::sign(sign.ascii.into(), sign.unicode));
    let given = given_names().map(|name| {
        Offer::word(
            name,
            Kind::FUNCTION,
            glossary::meaning(name).map(Into::into),
        )
    });
    let sections = Section::words().map(|word| Offer::word(&word, Kind::KEYWORD, None));
    let mut seen = std::collections::HashSet::new();
    let offers = declared
        .chain(symbols)
        .chain(signs)
        .chain(given)
        .chain(sections);
    offers
        .filter(|offer| seen.insert(offer.label.clone()))
        .collect()
}
