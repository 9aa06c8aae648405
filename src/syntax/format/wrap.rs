//! Breaks what does not fit on its line: at the loosest operator first, and before it, as in print.

use std::slice::from_ref;

use super::page::{INDENT, Page};
use super::tokens::levels;
use crate::syntax::deeper;
use crate::syntax::expression::Level;
use crate::syntax::layout::DEEPEST_INDENT;
use crate::syntax::node::{Node, Rule};

/// A break that gains fewer columns than this is not made, unless it parts conditions.
const LEAST_GAIN: usize = 12;

impl Page {
    pub fn node(&mut self, node: &Node) {
        let (column, parts) = (self.settle(), &node.children[..]);
        if parts.is_empty() || self.fits(from_ref(node)) {
            return self.put(from_ref(node));
        }
        let margin = self.margin;
        deeper(|| match node.rule {
            Rule::expression | Rule::opening => self.expression(parts),
            Rule::statements => self.statements(parts, column),
            Rule::block => self.block(parts, column),
            Rule::branch | Rule::repetition => self.control(parts, column),
            Rule::group | Rule::set | Rule::sequence | Rule::filter | Rule::arguments => {
                self.fill(parts, column.min(DEEPEST_INDENT) + 1);
            }
            Rule::term => parts.iter().for_each(|part| self.node(part)),
            _ => self.fill(parts, column.min(DEEPEST_INDENT) + INDENT),
        });
        self.margin = margin;
    }

    /// Writes parts one after another, and goes on at `column` where the next does not fit.
    pub fn fill(&mut self, parts: &[Node], column: usize) {
        use Rule::*;
        let margin = std::mem::replace(&mut self.margin, column);
        let mut last = None;
        for part in parts {
            let may_break = matches!(last, Some(comma | colon | start | becomes | to | attracts))
                || matches!(part.rule, drawn | generator | limit)
                || (last == Some(bar) && part.rule == expression);
            if may_break && self.column() > column + LEAST_GAIN {
                self.make_room(from_ref(part), column);
            }
            self.node(part);
            last = Some(part.rule);
        }
        self.margin = margin;
    }

    fn make_room(&mut self, parts: &[Node], column: usize) {
        if !self.fits(parts) {
            self.new_line(column);
        }
    }

    fn expression(&mut self, parts: &[Node]) {
        let column = self.settle().min(DEEPEST_INDENT);
        if self.fits(parts) {
            return self.put(parts);
        }
        // What follows a quantifier or an `else` is all one operand.
        let own = parts
            .iter()
            .take_while(|part| !matches!(part.rule, Rule::quantifier | Rule::conditional));
        let levels: Vec<Option<Level>> = levels(&parts[..own.count()]).collect();
        let margin = std::mem::replace(&mut self.margin, column + INDENT);
        deeper(|| match (levels.iter().flatten().min(), parts) {
            (Some(&loosest), _) => self.operands(parts, &levels, loosest, column),
            (None, [first, ..]) if first.rule == Rule::conditional => {
                self.conditional(parts, column)
            }
            (None, [first, ..]) if first.rule == Rule::quantifier => self.quantified(parts, column),
            (None, [term]) => self.node(term),
            (None, _) => {
                self.node(&parts[0]);
                self.expression(&parts[1..]);
            }
        });
        self.margin = margin;
    }

    fn body(&mut self, parts: &[Node], column: usize) {
        self.make_room(parts, column + INDENT);
        self.expression(parts);
    }

    /// Quantifiers share a line, and their body is indented under the first.
    fn quantified(&mut self, mut parts: &[Node], column: usize) {
        loop {
            self.node(&parts[0]);
            parts = &parts[1..];
            if parts[0].rule != Rule::quantifier || !self.fits(&parts[..1]) {
                return self.body(parts, column);
            }
        }
    }

    fn operands(
        &mut self,
        parts: &[Node],
        levels: &[Option<Level>],
        loosest: Level,
        column: usize,
    ) {
        let signs = (0..levels.len()).filter(|&i| levels[i] == Some(loosest));
        let (mut start, mut was_broken) = (0, false);
        for end in signs.chain([parts.len()]) {
            let mut piece = &parts[start..end];
            if start > 0 {
                let is_worth = loosest <= Level::And || self.column() > column + LEAST_GAIN;
                if was_broken || (is_worth && !self.fits(piece)) {
                    self.new_line(column);
                }
                self.node(&piece[0]);
                piece = &piece[1..];
            }
            let row = self.row();
            self.expression(piece);
            (start, was_broken) = (end, self.row() > row);
        }
    }

    /// Each `else` starts a line under the first `if`.
    fn conditional(&mut self, mut parts: &[Node], column: usize) {
        while let [first, rest @ ..] = parts
            && let (Rule::conditional, [head @ .., value, otherwise]) =
                (first.rule, &first.children[..])
        {
            self.fill(head, column + INDENT);
            self.body(&value.children, column);
            self.new_line(column);
            self.node(otherwise);
            parts = rest;
        }
        self.expression(parts);
    }

    /// One statement a line, each exactly under the first, as the rule on indentation asks.
    fn statements(&mut self, parts: &[Node], column: usize) {
        self.margin = column;
        for (i, part) in parts.iter().enumerate() {
            if i > 0 && part.rule != Rule::semicolon {
                self.new_line(column);
            }
            self.node(part);
        }
    }

    fn block(&mut self, parts: &[Node], column: usize) {
        self.node(&parts[0]);
        self.new_line(column + INDENT);
        self.node(&parts[1]);
        for remark in self.take_remarks().0 {
            self.remark(&remark, column + INDENT);
        }
        self.new_line(column);
        self.node(&parts[2]);
    }

    /// An `if` or a `for`. Its bodies are indented further than any statement that follows it.
    fn control(&mut self, parts: &[Node], column: usize) {
        let (mut before, mut after_brace) = (None, false);
        for part in parts {
            self.margin = column + INDENT;
            match (before, part.rule) {
                (_, Rule::else_) if !after_brace || self.is_interrupted(part) => {
                    self.new_line(column)
                }
                (Some(Rule::else_), Rule::branch) if !self.is_interrupted(part) => {
                    return deeper(|| self.control(&part.children, column));
                }
                (_, Rule::block) if !self.fits(from_ref(part)) => {
                    self.block(&part.children, column);
                    (before, after_brace) = (Some(Rule::block), true);
                    continue;
                }
                (Some(Rule::then | Rule::else_ | Rule::do_), _) => {
                    self.make_room(from_ref(part), column + INDENT);
                }
                _ => {}
            }
            self.node(part);
            before = Some(part.rule);
        }
    }
}
