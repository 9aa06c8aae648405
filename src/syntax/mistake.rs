//! Says in the user's words why the grammar does not match.

use super::advice::{advice, foreign};
use super::ast::Section;
use super::node::{Failure, Node, Rule, skip_gap, starts_with};
use crate::base::diagnostic::{Diagnostic, Span, nearest};
use crate::base::limits;
use crate::base::text::listed;

/// The entry that failed.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub file: u32,
    pub text: &'a str,
    pub start: usize,
    pub section: Option<Section>,
}

const SIGNS: [&str; 20] = [
    "--->", "-->", "...", "<=>", "->", "::", ":=", "..", "<>", "/=", "~=", "<<", ">>", "<=", ">=",
    "!=", "==", "=>", "&&", "||",
];

/// The word or sign at a byte.
pub fn token(text: &str, at: usize) -> &str {
    let rest = &text[at..];
    let word = rest
        .find(|c: char| !c.is_alphanumeric())
        .unwrap_or(rest.len());
    let sign = || {
        SIGNS
            .iter()
            .find(|sign| rest.starts_with(**sign))
            .map(|sign| sign.len())
    };
    &rest[..if word > 0 {
        word
    } else {
        sign()
            .or(rest.chars().next().map(char::len_utf8))
            .unwrap_or(0)
    }]
}

/// A comment or a quoted name that never ends, and would otherwise be blamed on what follows.
pub fn unclosed(file: u32, text: &str) -> Option<Diagnostic> {
    let mut at = 0;
    while let Some(found) = text[at..].find(['/', '"', '“']) {
        let start = at + found;
        let rest = &text[start..];
        let first = rest.ceil_char_boundary(1);
        let never_closed = |what: &str, length, closer| {
            let span = Span::new(file, start..start + length);
            Some(
                Diagnostic::error(format!("this {what} is never closed"))
                    .at(span, "it starts here")
                    .help(closer),
            )
        };
        at = start
            + if rest.starts_with("//") {
                rest.find(['\n', '\r']).unwrap_or(rest.len())
            } else if let Some(comment) = rest.strip_prefix("/*") {
                let Some(end) = comment.find("*/") else {
                    return never_closed("comment", 2, "end it with `*/`");
                };
                end + 4
            } else if rest.starts_with('/') {
                1
            } else {
                match rest[first..].match_indices(['"', '”', '\n']).next() {
                    Some((end, closer)) if closer != "\n" => first + end + closer.len(),
                    _ => {
                        return never_closed(
                            "quoted name",
                            first,
                            "end it with `\"` on the same line",
                        );
                    }
                }
            };
    }
    None
}

pub fn explain(context: &Context<'_>, failure: &Failure) -> Diagnostic {
    let Context { file, text, .. } = *context;
    let at = failure.position();
    let Failure::Expected(_, rules) = failure else {
        return Diagnostic::error(format!("this is nested more than {} deep", limits::NESTING))
            .at(context.token_at(at), "too deep")
            .help("name some of the parts as macros");
    };
    if rules.contains(&Rule::protocol) {
        let error = Diagnostic::error("a protocol file starts with `Protocol` and a name");
        return error.at(context.token_at(at), "expected `Protocol Name` here");
    }
    // A name after a whole entry was taken to start the next one, and may itself be the mistake.
    let stray = (Node::parse(Rule::readable, file, text, context.start).ok())
        .filter(|_| context.section.is_some())
        .map(|entry| skip_gap(text, entry.span.end as usize))
        .filter(|&next| {
            next < at && starts_with(Rule::name, &text[next..]) && !rules.contains(&Rule::from)
        });
    let next = Context {
        start: stray.unwrap_or(context.start),
        ..*context
    };
    let Some(stray) = stray else {
        return unknown_section(&next, at).unwrap_or_else(|| unexpected(context, at, rules));
    };
    if starts_with(Rule::assignment, &text[stray..]) && rules.contains(&Rule::label_sign) {
        let error =
            Diagnostic::error("expected `;` before this statement").at(context.token_at(stray), "");
        return error.help("statements are separated by `;`, even on lines of their own");
    }
    if !text[..stray].trim_end_matches([' ', '\t']).ends_with('\n')
        || foreign(token(text, stray)).is_some()
    {
        return unexpected(context, stray, &[Rule::plus, Rule::section]);
    }
    unknown_section(&next, at).unwrap_or_else(|| unexpected(&next, at, rules))
}

impl Context<'_> {
    fn token_at(&self, at: usize) -> Span {
        Span::new(self.file, at..at + token(self.text, at).len())
    }
}

/// A word that stands where an entry should start, and is alone on its line or nearly a section.
fn unknown_section(context: &Context<'_>, failed: usize) -> Option<Diagnostic> {
    let Context { text, start, .. } = *context;
    let word = token(text, start);
    let sections: Vec<String> = Section::words().collect();
    let meant = nearest(word, sections.iter().map(String::as_str));
    let rest = &text[start + word.len()..];
    let is_alone = ["", ":"].contains(&rest.lines().next().unwrap_or_default().trim());
    if !starts_with(Rule::name, word)
        || failed != skip_gap(text, start + word.len())
        || !is_alone && meant.is_none()
    {
        return None;
    }
    let error = Diagnostic::error(format!("`{word}` is neither a section nor a whole entry"));
    Some(error.at(context.token_at(start), "").help(match meant {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the sections are {}", listed(&sections, "and")),
    }))
}

fn unexpected(context: &Context<'_>, at: usize, rules: &[Rule]) -> Diagnostic {
    let Context { file, text, .. } = *context;
    let wanted = expectation(rules);
    let mut error = match token(text, at) {
        "" => {
            let end = text.trim_end().len();
            Diagnostic::error(format!("expected {wanted}, but the text ends"))
                .at(Span::new(file, end..end), "")
        }
        found => Diagnostic::error(format!("expected {wanted}, found `{found}`"))
            .at(context.token_at(at), ""),
    };
    if rules.contains(&Rule::plus)
        && rules
            .iter()
            .any(|rule| matches!(rule, Rule::close | Rule::close_brace | Rule::close_bracket))
        && let Some(open) = innermost_open(context, at)
    {
        error = error.at(Span::new(file, open..open + 1), "this is still open");
    }
    advice(context, at, rules)
        .into_iter()
        .fold(error, Diagnostic::help)
}

fn innermost_open(context: &Context<'_>, end: usize) -> Option<usize> {
    let mut open = Vec::new();
    for (at, bracket) in
        context.text[context.start..end].match_indices(['(', '[', '{', ')', ']', '}'])
    {
        if "([{".contains(bracket) {
            open.push(context.start + at);
        } else {
            open.pop();
        }
    }
    open.pop()
}

pub fn keywords(rule: Rule) -> &'static [&'static str] {
    match rule {
        Rule::assumption => &[
            "daemon",
            "fairness",
            "network",
            "priority",
            "distance",
            "require",
            "identifiers",
        ],
        Rule::setting => &["daemon", "fairness", "network"],
        Rule::priority => &["priority"],
        Rule::distance => &["distance"],
        Rule::require => &["require"],
        Rule::identifiers => &["identifiers"],
        Rule::extends => &["extends"],
        Rule::above => &["above"],
        Rule::replacements => &["replacing"],
        Rule::then => &["then"],
        Rule::else_ => &["else"],
        Rule::do_ => &["do"],
        Rule::from => &["from"],
        Rule::often => &["often"],
        Rule::to => &["to"],
        Rule::count => &["count"],
        Rule::until => &["until"],
        Rule::measure => &["steps", "moves", "rounds"],
        _ => &[],
    }
}

/// What would have fitted, without the tokens that merely could have gone on.
fn expectation(rules: &[Rule]) -> String {
    let wants = |rule| rules.contains(&rule);
    if wants(Rule::silence) || wants(Rule::start) {
        return "a claim, such as `always P`".to_owned();
    }
    if wants(Rule::skip) || wants(Rule::statements) {
        return "a statement".to_owned();
    }
    if wants(Rule::term)
        || wants(Rule::expression)
        || wants(Rule::opening)
        || wants(Rule::magnitude)
    {
        return "an expression".to_owned();
    }
    let after_value = wants(Rule::plus);
    let mut wanted: Vec<String> = Vec::new();
    for &rule in rules {
        let phrase = match rule {
            Rule::close => "`)`",
            Rule::close_brace => "`}`",
            Rule::close_bracket => "`]`",
            Rule::arrow => "`-->`",
            Rule::becomes => "`:=`",
            Rule::label_sign => "`::`",
            Rule::colon => "`:`",
            Rule::bar if !wants(Rule::colon) => "`|`",
            Rule::leads => "`leads to`",
            Rule::attracts => "`◁`",
            Rule::section if after_value || wants(Rule::semicolon) => "the next entry",
            Rule::section if wants(Rule::extends) || wants(Rule::replacements) => "a section",
            Rule::section | Rule::heading => "a section such as `Variables`",
            _ if after_value && keywords(rule).is_empty() => continue,
            Rule::name
            | Rule::head
            | Rule::binder
            | Rule::binders
            | Rule::action
            | Rule::configuration
            | Rule::definition
            | Rule::variable
            | Rule::removal => "a name",
            Rule::string | Rule::claim => "a name in quotes",
            Rule::word => "its value",
            Rule::integer => "a number",
            Rule::equal => "`=`",
            Rule::equivalent => "`≡`",
            Rule::member => "`∈`",
            Rule::subset => "`⊆`",
            Rule::limit => "a comparison such as `≤ n`",
            Rule::underscore | Rule::subscript if rules.len() == 1 => "a subscript such as `_p`",
            Rule::open if rules.len() == 1 => "`(`",
            _ => {
                wanted.extend(keywords(rule).iter().map(|word| format!("`{word}`")));
                continue;
            }
        };
        if !wanted.iter().any(|known| known == phrase) {
            wanted.push(phrase.to_owned());
        }
    }
    if after_value {
        wanted.insert(0, "an operator".to_owned());
    }
    if wanted.is_empty() {
        "the end of the entry".to_owned()
    } else {
        listed(wanted, "or")
    }
}
