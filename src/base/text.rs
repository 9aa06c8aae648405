//! Small helpers for the text that users read.

use std::borrow::Cow;
use std::fmt::Display;

/// A user's text with control characters spelled out, so that it cannot steer a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return Cow::Borrowed(text);
    }
    let spell = |c: char| {
        if c.is_control() {
            c.escape_default().to_string()
        } else {
            c.to_string()
        }
    };
    Cow::Owned(text.chars().map(spell).collect())
}

/// A count of more digits than these is shown as a power of ten.
const EXACT_DIGITS: usize = 24;

/// A number with its thousands separated, `39,366`, or a huge one cut to two digits: `1.1 × 10^89`.
pub fn grouped(number: impl Display) -> String {
    let digits = number.to_string();
    if digits.len() > EXACT_DIGITS && digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return format!(
            "{}.{} × 10^{}",
            &digits[..1],
            &digits[1..2],
            digits.len() - 1
        );
    }
    let mut text = String::new();
    for (i, digit) in digits.char_indices() {
        text.push(digit);
        let left = digits.len() - i - 1;
        if left > 0 && left.is_multiple_of(3) && digit != '-' {
            text.push(',');
        }
    }
    text
}

/// `1 step`, `2 steps`.
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = grouped(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// `a`, `a or b`, `a, b or c`.
pub fn listed(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() {
        last
    } else {
        format!("{} {conjunction} {last}", items.join(", "))
    }
}

/// One line of CSV. A field that a spreadsheet would take for a formula gets an apostrophe.
pub fn csv_row(fields: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let inert = |field: &str| {
        let is_formula =
            field.trim_start().starts_with(['=', '+', '-', '@']) && field.parse::<f64>().is_err();
        format!("{}{}", if is_formula { "'" } else { "" }, printable(field))
    };
    let mut writer = csv::WriterBuilder::new()
        .buffer_capacity(256)
        .from_writer(Vec::new());
    writer
        .write_record(fields.into_iter().map(|field| inert(field.as_ref())))
        .expect("memory takes any row");
    String::from_utf8_lossy(&writer.into_inner().expect("memory takes any row")).into_owned()
}

/// One word of a shell command.
pub fn quoted(value: &str) -> String {
    if !value.is_empty()
        && value
            .chars()
            .all(|c| c.is_alphanumeric() || "+,-./:=@_".contains(c))
    {
        return value.to_owned();
    }
    shlex::try_quote(&printable(value))
        .expect("control characters are spelled out")
        .into_owned()
}

/// A flag and its value, quoted for a shell.
pub fn flag(name: &str, value: &str) -> String {
    let separator = if value.starts_with('-') && value != "-" {
        "="
    } else {
        " "
    };
    format!("{name}{separator}{}", quoted(value))
}

/// A name as the stem of a file's, which is safe on every system: `Lemma 4.9` is `lemma-4.9`.
pub fn file_stem(name: &str) -> String {
    let words = name
        .split(|c: char| !c.is_alphanumeric() && c != '.')
        .map(|word| word.trim_matches('.'));
    let stem = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-")
        .to_lowercase();
    if stem.is_empty() {
        "unnamed".to_owned()
    } else {
        stem.chars().take(60).collect()
    }
}

/// A text within XML or HTML, which cannot hold most control characters even as references.
pub fn xml(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' | '<' | '>' | '"' | '\t' | '\n' | '\r' => {
                escaped += &format!("&#{};", u32::from(c))
            }
            _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                escaped.extend(c.escape_default())
            }
            _ => escaped.push(c),
        }
    }
    escaped
}
