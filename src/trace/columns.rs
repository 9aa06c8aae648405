//! Configurations as columns of text.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use crate::base::text::grouped;
use crate::ir::VariableId;
use crate::system::{Holding, Slot, System, Value};

/// The width of the columns of the round and the step, to which other text is indented.
pub(super) const MARGIN: usize = 13;
/// A configuration wider than this is shown at the start and the end of a trace, and not on every line.
const WIDEST_CONFIGURATION: usize = 56;
const WIDEST_LINE: usize = 100;
/// The most processors that a table shows.
const SHOWN_PROCESSORS: u32 = 1_000;
/// How many values at each end of a domain are measured for the width of a column.
const MEASURED_VALUES: u64 = 256;

/// For each variable, the width at each processor that all its values fit. `None` if a line would be too wide.
pub(super) fn column_widths(system: &System) -> Option<Vec<Vec<usize>>> {
    let mut room = WIDEST_CONFIGURATION;
    let mut all = Vec::new();
    for (number, variable) in VariableId::all().zip(&system.protocol.variables) {
        if variable.index.is_some() {
            return None;
        }
        let mut widths = Vec::new();
        for p in system.network.processors() {
            let slot = system.slots_of(p, number).first()?;
            let width = widest_value(system, p, slot)?.max(system.show_processor(p).width());
            room = room.checked_sub(width + 1)?;
            widths.push(width);
        }
        // The variable's name stands above its columns, and the last grows if the name needs it.
        let spanned = widths.iter().sum::<usize>() + widths.len();
        *widths.last_mut()? += (variable.name.text.width() + 1).saturating_sub(spanned);
        all.push(widths);
    }
    if all.is_empty() { None } else { Some(all) }
}

/// The width of the widest value of a slot. `None` if it is unbounded, or holds too many subsets or sequences.
fn widest_value(system: &System, p: u32, slot: &Slot) -> Option<usize> {
    let states = slot.states()?;
    if states > MEASURED_VALUES && slot.holding != Holding::Member {
        return None;
    }
    // The widest of many integers is at an end of their range.
    let lowest = 0..states.min(MEASURED_VALUES);
    let highest = states.saturating_sub(MEASURED_VALUES).max(MEASURED_VALUES)..states;
    let mut row = vec![Value::Bottom; system.row(p).len()];
    let mut widest = 0;
    for digit in lowest.chain(highest) {
        system.decode_digit(p, slot, digit, &mut row);
        widest = widest.max(system.show_slot(slot, &row).width());
    }
    Some(widest)
}

/// A configuration as a table with a column for each processor, in as many blocks as it takes.
pub fn configuration(system: &System, cells: &[Value]) -> String {
    let mut names = vec!["p"];
    names.extend(
        system
            .protocol
            .variables
            .iter()
            .map(|variable| variable.name.text.as_str()),
    );
    let margin = names
        .iter()
        .map(|name| name.width())
        .fold(MARGIN - 2, usize::max);
    let right_aligned = |name: &&str| " ".repeat(margin - name.width()) + name + "  ";
    let empty_block: Vec<String> = names.iter().map(right_aligned).collect();

    let mut out = String::new();
    let mut block = empty_block.clone();
    let mut used = 0;
    for p in system.network.processors().take(SHOWN_PROCESSORS as usize) {
        let column = processor_column(system, p, &cells[system.row(p)]);
        let width = column.iter().map(|text| text.width()).max().unwrap_or(0) + 2;
        if used > 0 && margin + used + width > WIDEST_LINE {
            push_lines(&mut out, &block);
            out.push('\n');
            block.clone_from(&empty_block);
            used = 0;
        }
        for (line, text) in block.iter_mut().zip(&column) {
            push_padded(line, text, width);
        }
        used += width;
    }
    push_lines(&mut out, &block);
    if system.size() > SHOWN_PROCESSORS {
        let hidden = grouped(system.size() - SHOWN_PROCESSORS);
        push_line(
            &mut out,
            &format!("{:MARGIN$}and {hidden} more, which JSON shows", ""),
        );
    }
    out
}

/// The name of a processor, and then the value of each of its variables.
fn processor_column(system: &System, p: u32, row: &[Value]) -> Vec<String> {
    let mut column = vec![system.show_processor(p)];
    for variable in system.protocol.variable_ids() {
        column.push(system.show_variable(p, variable, row));
    }
    column
}

/// Appends a text, and then spaces until it takes `width` columns of a terminal.
pub(super) fn push_padded(out: &mut String, text: &str, width: usize) {
    let spaces = width.saturating_sub(text.width());
    write!(out, "{text}{:spaces$}", "").expect("a string takes any text");
}

/// Appends a line, without the spaces at its end.
pub(super) fn push_line(out: &mut String, text: &str) {
    *out += text.trim_end();
    out.push('\n');
}

fn push_lines(out: &mut String, lines: &[String]) {
    for line in lines {
        push_line(out, line);
    }
}
