//! Lays out sections and entries, and aligns the signs of entries that no blank line parts.

use super::page::{INDENT, Page, WIDTH};
use super::tokens::Token;
use crate::syntax::Outline;
use crate::syntax::node::{Node, Rule};

/// A longer head does not push the signs of the other entries to the right.
const LONGEST_ALIGNED_HEAD: usize = 36;

/// Up to this column, an arrow leaves room to break its statement beside it.
const NEAR_ARROW: usize = 50;

pub fn lay_out(outline: &Outline, tokens: Vec<Token>) -> String {
    let mut page = Page::new(tokens);
    let nodes: Vec<&Node> = outline.nodes.iter().map(|(_, node)| node).collect();
    for section in nodes.chunk_by(|_, next| next.rule != Rule::heading) {
        let (heading, entries) = (section[0], &section[1..]);
        page.between_sections(heading.rule == Rule::heading, true);
        page.node(heading);
        if let [removal] = entries
            && removal.rule == Rule::removal
            && page.fits(&removal.children)
        {
            page.node(removal);
            continue;
        }
        let runs: Vec<&[&Node]> = entries
            .chunk_by(|_, next| !page.is_set_apart(next))
            .collect();
        runs.into_iter()
            .enumerate()
            .for_each(|(i, run)| page.run(run, i == 0));
    }
    page.between_sections(true, false);
    page.finish()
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

fn split_at_arrow(parts: &[Node]) -> Option<(&[Node], &[Node])> {
    parts
        .iter()
        .position(|part| part.rule == Rule::arrow)
        .map(|arrow| parts.split_at(arrow))
}

/// An action whose guard stands on one line.
#[derive(Clone, Copy)]
struct Guarded {
    /// The first column that its arrow could take.
    least: usize,
    /// The width of the arrow and the statement, if they can stand on one line.
    rest: Option<usize>,
}

impl Guarded {
    fn allows(self, column: usize) -> bool {
        self.least <= column
            && (column <= NEAR_ARROW || self.rest.is_some_and(|rest| column + rest <= WIDTH))
    }
}

impl Page {
    /// Comments that touch a heading belong to it. Others stay with the section before if they were indented.
    fn between_sections(&mut self, after_section: bool, before_heading: bool) {
        let (remarks, then_blank) = self.take_remarks();
        let touching = match before_heading && !then_blank {
            true => remarks
                .iter()
                .rposition(|remark| remark.after_blank)
                .unwrap_or(0),
            false => remarks.len(),
        };
        for (i, remark) in remarks.iter().enumerate() {
            if remark.after_blank || i == touching {
                self.blank_line();
            }
            self.remark(
                remark,
                if remark.indented && after_section && i < touching {
                    INDENT
                } else {
                    0
                },
            );
        }
        if before_heading && touching == remarks.len() {
            self.blank_line();
        }
        self.new_line(0);
    }

    fn run(&mut self, entries: &[&Node], opens_section: bool) {
        let after_head = |entry: &Node| Some(INDENT + self.measure(split_at_sign(entry)?.0)? + 1);
        let heads: Vec<Option<usize>> = entries.iter().map(|entry| after_head(entry)).collect();
        let aligned = heads
            .iter()
            .flatten()
            .filter(|&&head| head <= INDENT + LONGEST_ALIGNED_HEAD + 1);
        let sign = aligned.max().copied().unwrap_or(0);

        let guarded = |(entry, head): (&&Node, &Option<usize>)| {
            let (guard, rest) = split_at_arrow(split_at_sign(entry)?.1)?;
            let least = sign.max((*head)?) + self.measure(guard)? + 1;
            let is_whole = !self.is_interrupted(&guard[0]) && !self.is_interrupted(&rest[0]);
            is_whole.then(|| Guarded {
                least,
                rest: self.measure(rest),
            })
        };
        let actions: Vec<Option<Guarded>> = entries.iter().zip(&heads).map(guarded).collect();
        // The leftmost of the columns that the most arrows can share.
        let sharing = |&column: &usize| {
            actions
                .iter()
                .flatten()
                .filter(|action| action.allows(column))
                .count()
        };
        let shared = (0..=WIDTH).rev().max_by_key(sharing).unwrap_or(0);

        for (i, (entry, action)) in entries.iter().zip(actions).enumerate() {
            self.start_entry(opens_section && i == 0);
            let arrow = action.and_then(|action| {
                [shared, action.least]
                    .into_iter()
                    .find(|&c| action.allows(c))
            });
            self.entry(entry, sign, arrow);
        }
    }

    fn start_entry(&mut self, mut opens_section: bool) {
        let (remarks, then_blank) = self.take_remarks();
        for remark in &remarks {
            if !std::mem::take(&mut opens_section) && remark.after_blank {
                self.blank_line();
            }
            self.remark(remark, INDENT);
        }
        if then_blank && !opens_section {
            self.blank_line();
        }
        self.new_line(INDENT);
    }

    /// Without a column of its own, an arrow starts a line.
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
        let (body, column) = (&rest[1..], self.settle());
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
