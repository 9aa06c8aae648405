//! Reads a file entry by entry, and resumes at the next entry after an error.

use super::Builder;
use super::ast::{Expr, File, Section, Start};
use super::division::possible_divisions;
use super::mistake::{self, Context};
use super::node::{Failure, Node, Rule, skip_gap, starts_with};
use crate::base::diagnostic::{Diagnostic, Span};

/// After this many syntax errors the text is hardly a protocol, and more would not help.
const MOST_ERRORS: usize = 20;

const SECTIONS: [Section; 11] = {
    use Section::*;
    [
        Assume,
        Constants,
        Inputs,
        Variables,
        Macros,
        Predicates,
        Actions,
        Configurations,
        Specification,
        Claims,
        Remove,
    ]
};

impl Section {
    pub fn words() -> impl Iterator<Item = String> {
        SECTIONS.iter().map(|section| format!("{section:?}"))
    }

    /// The rule for an entry, and the one for its beginning.
    fn rules(self) -> (Rule, Rule) {
        match self {
            Self::Assume => (Rule::assumption, Rule::assumption_start),
            Self::Variables => (Rule::variable, Rule::variable_start),
            Self::Actions => (Rule::action, Rule::action_start),
            Self::Configurations => (Rule::configuration, Rule::action_start),
            Self::Claims => (Rule::claim, Rule::claim_start),
            Self::Remove => (Rule::removal, Rule::section),
            _ => (Rule::definition, Rule::definition_start),
        }
    }
}

/// A file's header, headings and entries in order, each with the section that it lies in.
pub struct Outline {
    pub nodes: Vec<(Option<Section>, Node)>,
    /// What could not be read, and why.
    pub errors: Vec<(Span, Diagnostic)>,
}

impl Outline {
    pub fn read(file: u32, text: &str) -> Self {
        let mut outline = Self {
            nodes: Vec::new(),
            errors: Vec::new(),
        };
        if let Some(error) = mistake::unclosed(file, text) {
            outline.errors.push((Span::new(file, 0..text.len()), error));
            return outline;
        }
        let mut section = None;
        let mut at = skip_gap(text, 0);
        let mut rule = Rule::header;
        loop {
            match Node::parse(rule, file, text, at) {
                Ok(node) => {
                    at = node.span.end as usize;
                    outline.nodes.push((section, node));
                }
                Err(failure) => {
                    let context = Context {
                        file,
                        text,
                        start: at,
                        section,
                    };
                    let error = mistake::explain(&context, &failure);
                    let last = outline.errors.len() + 1 == MOST_ERRORS;
                    let end = if last {
                        text.len()
                    } else {
                        resumption(text, at, &failure, section)
                    };
                    outline.errors.push((Span::new(file, at..end), error));
                    at = end;
                }
            }
            at = skip_gap(text, at);
            if at == text.len() {
                return outline;
            }
            let word = mistake::token(text, at);
            let heading = SECTIONS
                .into_iter()
                .find(|section| format!("{section:?}") == word);
            section = heading.or(section);
            rule = section
                .filter(|_| heading.is_none())
                .map_or(Rule::heading, |section| section.rules().0);
        }
    }
}

/// The first line at or after a failure that begins a section or an entry.
fn resumption(text: &str, start: usize, failure: &Failure, section: Option<Section>) -> usize {
    let failed = failure.position();
    let begins = |at: usize| {
        let line = text[at..].lines().next().unwrap_or_default();
        starts_with(Rule::section, line)
            || section.is_some_and(|section| starts_with(section.rules().1, line))
    };
    let line = text[..failed].rfind('\n').map_or(0, |end| end + 1);
    let mut at = skip_gap(text, line.max(start));
    while at < text.len() && (at <= start || at < failed || !begins(at)) {
        at = skip_gap(
            text,
            text[at..].find('\n').map_or(text.len(), |end| at + end),
        );
    }
    at
}

/// Reads what can be read of a protocol file, and says what cannot.
pub fn read_file(file: u32, text: &str) -> (File, Vec<Diagnostic>) {
    let outline = Outline::read(file, text);
    let mut builder = Builder {
        text,
        ..Builder::default()
    };
    let mut tree = builder.file(&outline.nodes);
    for (_, entry) in &outline.nodes {
        tree.possible_divisions
            .extend(possible_divisions(text, entry));
    }
    for (span, error) in outline.errors {
        let words = text[span.range()].split(|c: char| !c.is_alphanumeric());
        tree.unread.extend(words.map(str::to_owned));
        builder.diagnostics.push(error);
    }
    (tree, builder.diagnostics)
}

/// Reads an expression that is a whole text.
pub fn read_expression(file: u32, text: &str) -> Result<Expr, Vec<Diagnostic>> {
    read_whole(Rule::lone_expression, file, text, |builder, node| {
        builder.expression(node.get(Rule::expression))
    })
}

/// Reads a configuration that is spelled out, as a statement or as lists of values.
pub fn read_start(file: u32, text: &str) -> Result<Start, Vec<Diagnostic>> {
    let first = skip_gap(text, 0);
    if text[skip_gap(text, first + mistake::token(text, first).len())..].starts_with('=') {
        return read_whole(Rule::columns, file, text, |builder, node| {
            let columns = node.all(Rule::name).zip(node.all(Rule::expression));
            Start::Columns(
                columns
                    .map(|(name, list)| (builder.name(name), builder.expression(list)))
                    .collect(),
            )
        });
    }
    read_whole(Rule::lone_statements, file, text, |builder, node| {
        Start::Statement(builder.statement(node.get(Rule::statements)))
    })
}

fn read_whole<T>(
    rule: Rule,
    file: u32,
    text: &str,
    build: impl FnOnce(&mut Builder<'_>, &Node) -> T,
) -> Result<T, Vec<Diagnostic>> {
    if let Some(error) = mistake::unclosed(file, text) {
        return Err(vec![error]);
    }
    let context = Context {
        file,
        text,
        start: 0,
        section: None,
    };
    let node = Node::parse(rule, file, text, 0)
        .map_err(|failure| vec![mistake::explain(&context, &failure)])?;
    let mut builder = Builder {
        text,
        ..Builder::default()
    };
    let tree = build(&mut builder, &node);
    // Nobody comments a flag. In a text of several lines, a comment with words in it is prose.
    let divisions = possible_divisions(text, &node).into_iter();
    let divisions = divisions.filter(|division| !text.contains('\n') || division.names.is_empty());
    builder
        .diagnostics
        .extend(divisions.map(|division| division.refusal()));
    if builder.diagnostics.is_empty() {
        Ok(tree)
    } else {
        Err(builder.diagnostics)
    }
}
