//! The trace that people read: one step a line. It holds no time, path or version.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::{Change, Frame, Header, Kind, Summary, Writer};
use crate::base::text::{grouped, printable};
use crate::system::{Holding, System, Value};

/// A configuration wider than this is shown at the start and the end, and not on every line.
const WIDEST_CONFIGURATION: usize = 56;
const WIDEST_LINE: usize = 100;
const WATCH_WIDTH: usize = 5;

pub struct TextWriter {
    header: Header,
    /// Whether it is the table alone, without the title and the summary.
    is_bare: bool,
    has_started: bool,
    /// The width of each variable at each processor, if every line shows the configuration.
    widths: Option<Vec<Vec<usize>>>,
    watch_widths: Vec<usize>,
    round: u64,
    legitimate: Option<bool>,
}

impl TextWriter {
    pub fn new(header: Header) -> Self {
        let (widths, watch_widths) = (None, Vec::new());
        Self {
            header,
            is_bare: false,
            has_started: false,
            widths,
            watch_widths,
            round: 0,
            legitimate: None,
        }
    }

    /// Leaves out the title and the summary, for a trace within a report.
    pub fn bare(header: Header) -> Self {
        Self {
            is_bare: true,
            ..Self::new(header)
        }
    }

    fn start(&mut self, machine: &System, frame: &Frame, cells: &[Value], out: &mut String) {
        self.has_started = true;
        self.widths = widths(machine);
        let titles: Vec<_> = self
            .header
            .watches
            .iter()
            .map(|title| printable(title))
            .collect();
        let width = |(title, first): (&_, &super::Watched)| {
            first.text.width().max(WATCH_WIDTH).max(str::width(title))
        };
        self.watch_widths = titles
            .iter()
            .map(AsRef::as_ref)
            .zip(&frame.watched)
            .map(width)
            .collect();
        if !self.is_bare {
            line(out, &self.header.title(machine));
            out.push('\n');
        }
        match &self.widths {
            Some(widths) => {
                let mut names = " ".repeat(MARGIN);
                for (variable, widths) in machine.protocol.variables.iter().zip(widths) {
                    pad(
                        &mut names,
                        &variable.name.text,
                        widths.iter().sum::<usize>() + widths.len() + 1,
                    );
                }
                line(out, &names);
            }
            None => *out += &(configuration(machine, cells) + "\n"),
        }
        let name = |p, _| machine.show_processor(p);
        self.row(
            out,
            ["round", "step"],
            name,
            titles.iter().map(AsRef::as_ref),
            "moves",
        );
    }

    fn row<'a>(
        &self,
        out: &mut String,
        [round, step]: [&str; 2],
        cell: impl Fn(u32, u32) -> String,
        watched: impl Iterator<Item = &'a str>,
        moves: &str,
    ) {
        let mut text = format!("{round:>5} {step:>5}  ");
        for (variable, widths) in (0..).zip(self.widths.iter().flatten()) {
            (0..)
                .zip(widths)
                .for_each(|(p, width)| pad(&mut text, &cell(p, variable), width + 1));
            text.push(' ');
        }
        for (value, &width) in watched.zip(&self.watch_widths) {
            pad(&mut text, value, width);
            text += "  ";
        }
        line(out, &(text + moves));
    }
}

/// The width of the columns of the round and the step.
const MARGIN: usize = 13;

impl Writer for TextWriter {
    fn frame(&mut self, machine: &System, frame: &Frame, cells: &[Value], out: &mut String) {
        let (steps, rounds) = (frame.counts.steps, frame.counts.rounds);
        let step = match frame.kind {
            Kind::Start => {
                self.start(machine, frame, cells, out);
                "0".to_owned()
            }
            Kind::Step => {
                if self.header.loop_start == Some(steps as usize - 1) {
                    rule(out, "the loop starts");
                }
                steps.to_string()
            }
            Kind::Fault => "fault".to_owned(),
        };
        let round = if std::mem::replace(&mut self.round, rounds) == rounds {
            String::new()
        } else {
            rounds.to_string()
        };
        let moves: Vec<String> = frame
            .changes
            .iter()
            .map(|change| describe(machine, change))
            .collect();
        if frame.kind != Kind::Start || self.widths.is_some() || !frame.watched.is_empty() {
            let cell = |p, variable| machine.show_variable(p, variable, &cells[machine.row(p)]);
            let watched = frame.watched.iter().map(|value| &*value.text);
            self.row(out, [&round, &step], cell, watched, &moves.join(" | "));
        }
        for note in frame.notes.iter().flat_map(|note| note.lines()) {
            line(out, &format!("{:MARGIN$}{note}", ""));
        }
        match (
            std::mem::replace(&mut self.legitimate, frame.legitimate),
            frame.legitimate,
        ) {
            (None | Some(false), Some(true)) => rule(out, "legitimate"),
            (Some(true), Some(false)) => rule(out, "no longer legitimate"),
            _ => {}
        }
    }

    fn finish(&mut self, machine: &System, summary: &Summary, cells: &[Value], out: &mut String) {
        if !self.has_started {
            line(out, &self.header.title(machine));
        } else {
            if let Some(start) = self.header.loop_start {
                rule(out, &format!("back to step {}, for ever", start + 1));
            }
            if self.widths.is_none() && summary.counts.steps > 0 {
                *out += &format!("\n{}", configuration(machine, cells));
            }
            if self.is_bare {
                return;
            }
            out.push('\n');
        }
        let ending = summary.ending.as_ref();
        line(
            out,
            &format!(
                "{} after {}",
                ending.map_or("Ends", |ending| &ending.1),
                summary.counts
            ),
        );
        match (summary.stabilized, summary.legitimate) {
            _ if ending.is_some_and(|ending| ending.0 == "legitimate") => {}
            (Some(counts), _) if counts.steps == 0 => line(out, "Legitimate from the start"),
            (Some(counts), _) => line(out, &format!("Legitimate after {counts}")),
            (None, Some(_)) => line(out, "Not legitimate"),
            (None, None) => {}
        }
    }
}

/// The protocol, the network and the constants.
pub fn title(machine: &System) -> String {
    let network = &machine.network;
    let file = std::path::Path::new(network.title())
        .file_name()
        .filter(|_| network.is_from_file());
    let title = file.map_or(network.title().into(), |name| name.to_string_lossy());
    let mut parts = vec![format!(
        "{} on {}",
        machine.protocol.name(),
        printable(&title)
    )];
    if network.is_from_file() || network.root() != 0 {
        parts.push(format!(
            "root {}",
            machine.printer().show(Value::Processor(network.root()))
        ));
    }
    parts.extend(
        machine
            .constants()
            .iter()
            .map(|(name, value)| format!("{name} = {}", machine.printer().show(*value))),
    );
    parts.join(", ")
}

/// A move as `2 TC1: C := 1`.
pub fn describe(machine: &System, change: &Change) -> String {
    let (name, writes) = (
        machine.printer().show(Value::Processor(change.processor)),
        change.writes(machine),
    );
    let who = if change.offer.is_some() {
        format!("{name} {}", change.action)
    } else {
        name
    };
    format!(
        "{who}: {}",
        if writes.is_empty() {
            "no change"
        } else {
            &writes
        }
    )
}

/// The widths that every configuration fits, if they are narrow enough.
fn widths(machine: &System) -> Option<Vec<Vec<usize>>> {
    const LISTED: u64 = 256;
    let mut left = WIDEST_CONFIGURATION;
    let mut widths = Vec::new();
    for (number, variable) in (0..).zip(&machine.protocol.variables) {
        let mut own = Vec::new();
        for p in machine.network.processors() {
            let slot = machine
                .slots_of(p, number)
                .first()
                .filter(|_| variable.index.is_none())?;
            let states = slot
                .states()
                .filter(|&states| states <= LISTED || slot.holding == Holding::Member)?;
            let mut row = vec![Value::Bottom; machine.row(p).len()];
            // The widest of many integers is at an end of their range.
            let digits =
                (0..states.min(LISTED)).chain(states.saturating_sub(LISTED).max(LISTED)..states);
            let widest = digits.fold(machine.show_processor(p).width(), |widest, digit| {
                machine.decode_digit(p, slot, digit, &mut row);
                widest.max(machine.show_slot(slot, &row).width())
            });
            left = left.checked_sub(widest + 1)?;
            own.push(widest);
        }
        let lacking =
            (variable.name.text.width() + 1).saturating_sub(own.iter().sum::<usize>() + own.len());
        *own.last_mut()? += lacking;
        widths.push(own);
    }
    Some(widths).filter(|widths| !widths.is_empty())
}

/// A configuration as a table with a column for each processor, in as many blocks as it takes.
pub fn configuration(machine: &System, cells: &[Value]) -> String {
    const SHOWN: u32 = 1_000;
    let names = machine
        .protocol
        .variables
        .iter()
        .map(|variable| variable.name.text.as_str());
    let names: Vec<&str> = ["p"].into_iter().chain(names).collect();
    let margin = names
        .iter()
        .map(|name| name.width())
        .fold(MARGIN - 2, usize::max);
    let fresh = || {
        names
            .iter()
            .map(|name| " ".repeat(margin - name.width()) + name + "  ")
            .collect::<Vec<_>>()
    };
    let (mut out, mut lines, mut used) = (String::new(), fresh(), 0);
    for p in machine.network.processors().take(SHOWN as usize) {
        let values = (0..names.len() as u32 - 1)
            .map(|variable| machine.show_variable(p, variable, &cells[machine.row(p)]));
        let column: Vec<String> = [machine.show_processor(p)]
            .into_iter()
            .chain(values)
            .collect();
        let width = column.iter().map(|text| text.width()).max().unwrap_or(0) + 2;
        if used > 0 && margin + used + width > WIDEST_LINE {
            std::mem::replace(&mut lines, fresh())
                .iter()
                .for_each(|text| line(&mut out, text));
            out.push('\n');
            used = 0;
        }
        lines
            .iter_mut()
            .zip(&column)
            .for_each(|(text, value)| pad(text, value, width));
        used += width;
    }
    lines.iter().for_each(|text| line(&mut out, text));
    if machine.size() > SHOWN {
        line(
            &mut out,
            &format!(
                "{:MARGIN$}and {} more, which JSON shows",
                "",
                grouped(machine.size() - SHOWN)
            ),
        );
    }
    out
}

fn pad(out: &mut String, text: &str, width: usize) {
    let _ = write!(out, "{text}{:1$}", "", width.saturating_sub(text.width()));
}

fn line(out: &mut String, text: &str) {
    *out += text.trim_end();
    out.push('\n');
}

fn rule(out: &mut String, text: &str) {
    line(out, &format!("{} {text}", "─".repeat(MARGIN - 1)));
}
