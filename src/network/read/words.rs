//! Names between spaces, in double quotes where they need them.

use std::borrow::Cow;

use super::python;

/// A name or a value on a line.
pub struct ListWord<'a> {
    /// The word as it is written.
    pub raw: &'a str,
    pub text: Cow<'a, str>,
}

impl<'a> ListWord<'a> {
    /// A word that means just what is written.
    pub fn bare(raw: &'a str) -> Self {
        Self {
            raw,
            text: raw.into(),
        }
    }

    pub fn is_quoted(&self) -> bool {
        self.raw.len() != self.text.len()
    }
}

/// The words of a line, up to one that starts with `#`. A tuple such as `(0, 1)` is one word.
pub fn split(mut rest: &str) -> impl Iterator<Item = ListWord<'_>> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        if rest.is_empty() || rest.starts_with('#') {
            return None;
        }
        let word = unquote(rest)
            .or_else(|| python::tuple(rest).map(ListWord::bare))
            .unwrap_or_else(|| {
                ListWord::bare(rest.split(char::is_whitespace).next().unwrap_or(rest))
            });
        rest = &rest[word.raw.len()..];
        Some(word)
    })
}

/// The quoted word that a line starts with, if it has one and the quote is closed.
fn unquote(line: &str) -> Option<ListWord<'_>> {
    let mut chars = line.strip_prefix('"')?.chars();
    let mut text = String::new();
    loop {
        match chars.next()? {
            '"' => {
                return Some(ListWord {
                    raw: &line[..line.len() - chars.as_str().len()],
                    text: text.into(),
                });
            }
            '\\' => match chars.next()? {
                'n' => text.push('\n'),
                c @ ('"' | '\\') => text.push(c),
                c => text.extend(['\\', c]),
            },
            c => text.push(c),
        }
    }
}

/// Writes a name that is [`without_controls`] so that [`split`] reads it back.
pub fn word(name: &str) -> Cow<'_, str> {
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "_-.:".contains(c));
    if is_plain {
        return name.into();
    }
    let escaped = name
        .replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace('\n', r"\n");
    format!("\"{escaped}\"").into()
}

/// Spells out the characters that XML cannot hold, or that could steer a terminal.
pub fn without_controls(text: &str) -> Cow<'_, str> {
    let is_barred = |c: char| {
        c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{fffe}' | '\u{ffff}')
    };
    let spell = |c: char| {
        if is_barred(c) {
            c.escape_unicode().to_string()
        } else {
            c.to_string()
        }
    };
    if text.contains(is_barred) {
        text.chars().map(spell).collect()
    } else {
        text.into()
    }
}

impl AsRef<str> for ListWord<'_> {
    fn as_ref(&self) -> &str {
        &self.text
    }
}
