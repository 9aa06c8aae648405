//! The sizes of nodes and of texts, in pixels.

use unicode_width::UnicodeWidthChar;

use super::geometry::{Point, point};

/// The radius of a node.
pub const RADIUS: f64 = 16.0;

/// The radius of the ring around an enabled processor.
pub const RING: f64 = RADIUS + 4.5;

/// The radius of the glow behind a highlighted processor.
pub const HALO: f64 = RADIUS + 13.0;

/// The height of a line of a label.
pub const LINE: f64 = 16.0;

/// The size of a label's letters.
pub const LETTERS: f64 = 14.0;

/// The size of the letters of a tag, which names the action that a node has just run.
pub const TAG_LETTERS: f64 = 11.5;

/// About how wide a text is in a sans-serif font.
pub fn width(text: &str, size: f64) -> f64 {
    let ems = |c: char| match c {
        ' ' | 'i' | 'l' | 'j' | 't' | 'f' | 'r' | '.' | ',' | ':' | '(' | ')' | '[' | ']' => 0.35,
        'A'..='Z' | 'm' | 'w' | '=' => 0.74,
        _ => 0.58 * c.width().unwrap_or(0) as f64,
    };
    text.chars().map(ems).sum::<f64>() * size
}

/// The size of the box around a tag.
pub fn tag_size(tag: &str) -> Point {
    point((width(tag, TAG_LETTERS) + 12.0).round(), 18.0)
}

/// The space between the panels of a figure, and between the keys of its legend.
pub const GAP: f64 = 22.0;
