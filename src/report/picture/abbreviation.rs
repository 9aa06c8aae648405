//! Short forms of long texts.

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The width of a label, in narrow letters.
pub const WIDEST_LABEL: usize = 22;

/// The start of a text that is too long for a label.
pub fn shortened(text: &str) -> String {
    cut(text, WIDEST_LABEL)
}

/// Short forms of names, which differ wherever the names do.
pub struct Abbreviations {
    /// The short form of each name that needs one.
    forms: FxHashMap<String, String>,
}

impl Abbreviations {
    /// Shortens each name that is wider than `width`. Forms that would still be equal are numbered.
    pub fn new(names: impl IntoIterator<Item = String>, width: usize) -> Self {
        let mut names: Vec<String> = names.into_iter().collect();
        names.sort_unstable();
        names.dedup();
        let mut taken: FxHashSet<String> = names
            .iter()
            .filter(|name| name.width() <= width)
            .cloned()
            .collect();
        let mut forms = FxHashMap::default();
        for (index, name) in names
            .iter()
            .enumerate()
            .filter(|(_, name)| name.width() > width)
        {
            // In sorted order, the name that shares the longest prefix with it stands next to it.
            let adjacent = names[..index]
                .last()
                .into_iter()
                .chain(names.get(index + 1));
            let shared = adjacent
                .map(|other| shared_prefix(name, other))
                .max()
                .unwrap_or(0);
            let mut form = around(name, shared, width);
            let mut copies = 1;
            while !taken.insert(form.clone()) {
                copies += 1;
                let number = format!(" #{copies}");
                form = around(name, shared, width - number.len()) + &number;
            }
            forms.insert(name.clone(), form);
        }
        Self { forms }
    }

    /// The short form of a name, which is the name itself if it fits.
    pub fn of<'a>(&'a self, name: &'a str) -> &'a str {
        self.forms.get(name).map_or(name, String::as_str)
    }
}

/// The length in bytes of the start that two names share.
fn shared_prefix(name: &str, other: &str) -> usize {
    name.chars()
        .zip(other.chars())
        .take_while(|(a, b)| a == b)
        .map(|(a, _)| a.len_utf8())
        .sum()
}

/// A short form of a long name that keeps the byte `difference`, at which it starts to differ from
/// the others.
fn around(name: &str, difference: usize, width: usize) -> String {
    let (shared, own) = name.split_at(difference);
    if shared.width() + width / 4 < width {
        return cut(name, width);
    }
    let head = cut(name, width / 3 + 1);
    let room = width - head.width();
    if own.width() > room {
        return head + &cut(own, room);
    }
    let tail: Vec<char> = fitting(name.chars().rev(), room).collect();
    head.chars().chain(tail.into_iter().rev()).collect()
}

/// A text that ends with `…` if it is wider than `width`.
fn cut(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    fitting(text.chars(), width.saturating_sub(1))
        .chain(['…'])
        .collect()
}

/// The first letters that together are no wider than `width`.
fn fitting(letters: impl Iterator<Item = char>, width: usize) -> impl Iterator<Item = char> {
    let mut used = 0;
    letters.take_while(move |letter| {
        used += letter.width().unwrap_or(0);
        used <= width
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn forms(names: &[&str], width: usize) -> Vec<String> {
        let abbreviations = Abbreviations::new(names.iter().map(ToString::to_string), width);
        names
            .iter()
            .map(|name| abbreviations.of(name).to_owned())
            .collect()
    }

    #[test]
    fn the_part_that_differs_is_kept() {
        assert_eq!(
            forms(&["Paris", "Saint Petersburg"], 9),
            ["Paris", "Saint Pe…"]
        );
        assert_eq!(
            forms(&["datacentre-rack-1", "datacentre-rack-2"], 9),
            ["dat…ack-1", "dat…ack-2"]
        );
        assert_eq!(
            forms(&["datacentre-east-rack", "datacentre-west-rack"], 9),
            ["dat…east…", "dat…west…"]
        );
    }

    #[test]
    fn names_that_differ_in_several_places_stay_apart_and_fit() {
        let name = |number| {
            format!(
                "東京都データセンター{}の長い長い廊下のラック{}",
                number / 40,
                number % 40
            )
        };
        let names: Vec<String> = (0..1000).map(name).collect();
        let short = forms(&names.iter().map(String::as_str).collect::<Vec<_>>(), 10);
        assert!(short.iter().all(|form| form.width() <= 10), "{short:?}");
        assert_eq!(short.iter().collect::<FxHashSet<_>>().len(), names.len());
    }
}
