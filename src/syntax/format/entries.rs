//! Lays out sections and entries, and aligns the signs of entries that no blank line parts.

use super::printer::{INDENT, LinePrinter, WIDTH};
use super::tokens::FormatToken;
use crate::syntax::node::{Node, Rule};
use crate::syntax::reader::Outline;

/// A longer head does not push the signs of the other entries to the right.
const LONGEST_ALIGNED_HEAD: usize = 36;

/// Up to this column, an arrow leaves room to break its statement beside it.
const NEAR_ARROW: usize = 50;

/// The formatted text of a file, from its outline and its tokens.
pub fn lay_out(outline: &Outline, tokens: Vec<FormatToken>) -> String {
    let mut printer = LinePrinter::new(tokens);
    let nodes: Vec<&Node> = outline.nodes.iter().map(|(_, node)| node).collect();
    for section in nodes.chunk_by(|_, next| next.rule != Rule::heading) {
        let (heading, entries) = section.split_first().expect("no chunk is empty");
        printer.between_sections(heading.rule == Rule::heading, true);
        printer.node(heading);
        if let [removal] = entries
            && removal.rule == Rule::removal
            && printer.fits(&removal.children)
        {
            printer.node(removal);
            continue;
        }
        let runs: Vec<&[&Node]> = entries
            .chunk_by(|_, next| !printer.is_set_apart(next))
            .collect();
        for (i, run) in runs.into_iter().enumerate() {
            printer.aligned_entries(run, i == 0);
        }
    }
    printer.between_sections(true, false);
    printer.finish()
}

/// The head of an entry, and the rest from its sign on.
fn split_at_sign(entry: &Node) -> Option<(&[Node], &[Node])> {
    let is_sign = |rule| {
        matches!(
            rule,
            Rule::equal | Rule::equivalent | Rule::member | Rule::subset | Rule::label_sign
        )
    };
    entry
        .children
        .iter()
        .position(|child| is_sign(child.rule))
        .map(|sign| entry.children.split_at(sign))
}

/// The parts before the arrow of an action, and the rest from the arrow on.
fn split_at_arrow(parts: &[Node]) -> Option<(&[Node], &[Node])> {
    parts
        .iter()
        .position(|part| part.rule == Rule::arrow)
        .map(|arrow| parts.split_at(arrow))
}

/// The columns that are open to the arrow of an action whose guard stands on one line.
#[derive(Clone, Copy)]
struct ArrowRoom {
    /// The first column that its arrow could take.
    least: usize,
    /// The width of the arrow and the statement, if they can stand on one line.
    rest: Option<usize>,
}

impl ArrowRoom {
    /// Whether the arrow may stand at a column: past the guard, and with room left for the
    /// statement.
    fn allows(self, column: usize) -> bool {
        self.least <= column
            && (column <= NEAR_ARROW || self.rest.is_some_and(|rest| column + rest <= WIDTH))
    }
}

impl LinePrinter {
    /// Writes the comments before a heading, or at the end of the file. Comments that touch the
    /// heading belong to it. Others stay with the section before, if they were indented.
    /// `after_section` is false at the start of the file, and `before_heading` at its end.
    fn between_sections(&mut self, after_section: bool, before_heading: bool) {
        let comments = self.take_comments();
        let first_touching = if before_heading && !self.next_follows_blank() {
            comments
                .iter()
                .rposition(|comment| comment.after_blank)
                .unwrap_or(0)
        } else {
            comments.len()
        };
        for (i, comment) in comments.iter().enumerate() {
            if comment.after_blank || i == first_touching {
                self.blank_line();
            }
            let is_in_section = comment.indented && after_section && i < first_touching;
            self.write_comment(comment, if is_in_section { INDENT } else { 0 });
        }
        if before_heading && first_touching == comments.len() {
            self.blank_line();
        }
        self.new_line(0);
    }

    /// Writes entries that no blank line parts, with their signs aligned, and their arrows too.
    fn aligned_entries(&mut self, entries: &[&Node], opens_section: bool) {
        let sign_column = entries
            .iter()
            .filter_map(|entry| self.column_after_head(entry))
            .filter(|&column| column <= INDENT + LONGEST_ALIGNED_HEAD + 1)
            .max()
            .unwrap_or(0);
        let arrows: Vec<Option<ArrowRoom>> = entries
            .iter()
            .map(|entry| self.arrow_room(entry, sign_column))
            .collect();
        // The leftmost of the columns that the most arrows can share.
        let sharing = |&column: &usize| {
            arrows
                .iter()
                .flatten()
                .filter(|room| room.allows(column))
                .count()
        };
        let shared = (0..=WIDTH).rev().max_by_key(sharing).unwrap_or(0);

        for (i, (entry, room)) in entries.iter().zip(arrows).enumerate() {
            self.start_entry(opens_section && i == 0);
            let arrow_column = match room {
                Some(room) if room.allows(shared) => Some(shared),
                Some(room) if room.allows(room.least) => Some(room.least),
                _ => None,
            };
            self.entry(entry, sign_column, arrow_column);
        }
    }

    /// The first column that an entry's sign could take, if its head stands on one line.
    fn column_after_head(&self, entry: &Node) -> Option<usize> {
        let (head, _) = split_at_sign(entry)?;
        Some(INDENT + self.measure(head)? + 1)
    }

    /// Where an entry's arrow may stand, if the entry is an action that fits on one line up to there.
    fn arrow_room(&self, entry: &Node, sign_column: usize) -> Option<ArrowRoom> {
        let (_, from_sign) = split_at_sign(entry)?;
        let (guard, from_arrow) = split_at_arrow(from_sign)?;
        if self.is_interrupted(&guard[0]) || self.is_interrupted(&from_arrow[0]) {
            return None;
        }
        let guard_column = sign_column.max(self.column_after_head(entry)?);
        Some(ArrowRoom {
            least: guard_column + self.measure(guard)? + 1,
            rest: self.measure(from_arrow),
        })
    }

    /// Writes the comments above an entry. Blank lines are kept, except directly under a heading.
    fn start_entry(&mut self, mut is_under_heading: bool) {
        for comment in self.take_comments() {
            if comment.after_blank && !is_under_heading {
                self.blank_line();
            }
            self.write_comment(&comment, INDENT);
            is_under_heading = false;
        }
        if self.next_follows_blank() && !is_under_heading {
            self.blank_line();
        }
        self.new_line(INDENT);
    }

    /// Writes an entry with its sign at the column `sign`, and any arrow at the column `arrow`. An
    /// arrow without a column starts a line.
    fn entry(&mut self, entry: &Node, sign: usize, arrow: Option<usize>) {
        let Some((head, rest)) = split_at_sign(entry) else {
            return self.node(entry);
        };
        self.margin = 2 * INDENT;
        self.fill(head, self.margin);
        if !self.is_interrupted(&rest[0]) {
            self.pad_to(sign);
        }
        self.put(&rest[..1]);
        let body = &rest[1..];
        let column = self.start_token();
        self.margin = column;
        let Some((guard, statement)) = split_at_arrow(body) else {
            return self.fill(body, column);
        };
        self.fill(guard, column);
        match arrow {
            Some(arrow) => self.pad_to(arrow),
            None => self.new_line(column),
        }
        self.put(&statement[..1]);
        self.margin = column + INDENT;
        self.node(&statement[1]);
    }
}
