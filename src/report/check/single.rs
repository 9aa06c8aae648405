//! One check in full: the verdicts, what was never exercised, and each counterexample.

use super::{ALL_LEGITIMATE, ALMOST_SURELY, Exhibit, Report, worst_name};
use crate::base::model::Fairness;
use crate::base::text::{counted, grouped, listed, printable};
use crate::check::{Checked, Stop, Subject, Verdict};
use crate::report::scope::{self, Case};
use crate::report::table::{Cell, Tone, table};
use crate::system::Value;

/// Lines of a trace that are printed. `--save` writes the whole.
const LONGEST_TRACE: usize = 200;

/// Pairs of overlapping actions that are shown with a view.
const OVERLAPS: usize = 3;

impl Report {
    /// Everything but the witnesses.
    pub fn summary(&self, colour: bool) -> String {
        let mut heading = vec![Tone::Heading.paint(&self.title(), colour), self.sizes()];
        let processors = self.checked.machine.size().into();
        heading.extend(scope::heading(&[Case {
            scope: &self.scope,
            processors,
        }]));
        let mut text = format!("{}\n\n{}", heading.join("\n"), table(&self.rows(), colour));
        let mut remarks = [self.idle_actions(), self.overlaps()].concat();
        if self.is_all_legitimate() {
            remarks.insert(
                0,
                format!("{ALL_LEGITIMATE}, so closure and convergence say nothing."),
            );
        }
        if !remarks.is_empty() {
            text += &format!("\n{}\n", remarks.join("\n"));
        }
        text
    }

    pub(super) fn title(&self) -> String {
        let Checked {
            machine, question, ..
        } = &self.checked;
        let mut parts = vec![crate::trace::title(machine)];
        parts.extend(
            self.instance
                .ids
                .as_ref()
                .map(|ids| format!("identifiers {}", listed(ids, "and"))),
        );
        parts.extend(
            self.instance
                .inputs
                .iter()
                .map(|input| printable(input).into_owned()),
        );
        parts.push(format!("{} daemon", question.daemon));
        parts.push(super::fairness_words(question.fairness.word()));
        parts.extend(self.seed.map(|seed| format!("seed {seed}")));
        parts.join(", ")
    }

    fn sizes(&self) -> String {
        let Checked {
            configurations,
            findings,
            engines,
            ..
        } = &self.checked;
        let states = match self.states() {
            [least, most] if least < most => {
                format!("{} to {} states", grouped(least), grouped(most))
            }
            [only, _] => counted(only, "state"),
        };
        let mut text = format!(
            "{states} a processor, {}",
            counted(configurations, "configuration")
        );
        text.extend(
            findings
                .legitimate
                .as_ref()
                .map(|count| format!(", {} legitimate", grouped(count))),
        );
        if !engines.is_empty() {
            text += &format!(
                " ({} engine)",
                listed(engines.iter().map(|engine| engine.word()), "and")
            );
        }
        text
    }

    fn rows(&self) -> Vec<Vec<Cell>> {
        let why = |stop: &Stop| Cell::plain(stop);
        let mut rows = Vec::new();
        for (subject, name, verdict) in self.checked.verdicts() {
            let measured = if let Subject::Claim(claim) = subject {
                self.checked.findings.claims[&claim].tightest
            } else {
                None
            };
            let remark = match verdict {
                Verdict::Holds { vacuously: true } => Some(Cell::new(
                    "vacuously: its premise never occurs",
                    Tone::Doubtful,
                )),
                Verdict::Unknown(stop) => Some(why(stop)),
                _ if self.holds_almost_surely(subject, verdict) => Some(Cell::plain(ALMOST_SURELY)),
                _ => measured.map(Cell::plain),
            };
            let word = Cell::new(verdict.word(), Tone::of_verdict(verdict.word()));
            rows.push(
                [word, Cell::plain(name)]
                    .into_iter()
                    .chain(remark)
                    .collect(),
            );
        }
        for (subject, worst) in self.checked.worst_cases() {
            let name = Cell::plain(worst_name(subject));
            rows.push(match worst {
                Ok(worst) => vec![Cell::default(), name, Cell::new(worst.value, Tone::Heading)],
                Err(stop) => vec![Cell::new("unknown", Tone::Doubtful), name, why(stop)],
            });
        }
        rows
    }

    fn idle_actions(&self) -> Vec<String> {
        let idle = self.never_enabled();
        Vec::from_iter(
            (!idle.is_empty()).then(|| format!("Never enabled: {}.", listed(idle, "and"))),
        )
    }

    fn overlaps(&self) -> Vec<String> {
        let (machine, coverage) = (&self.checked.machine, &self.checked.findings.coverage);
        let overlaps: Vec<_> = coverage
            .iter()
            .flat_map(|coverage| &coverage.overlaps.pairs)
            .collect();
        let mut lines = Vec::new();
        for &(&(first, second), (p, cells)) in overlaps.iter().take(OVERLAPS) {
            let (first, second) = (
                machine.protocol.label(first),
                machine.protocol.label(second),
            );
            let (name, network) = (|q| machine.show(Value::Processor(q)), &machine.network);
            lines.push(format!(
                "{first} and {second} can be enabled together, as at processor {} here:",
                name(*p)
            ));
            let view = [p].into_iter().chain(network.neighbours(*p).iter().take(8));
            lines.extend(view.map(|&q| {
                format!(
                    "  {}: {}",
                    name(q),
                    machine.show_row(q, &cells[machine.row(q)])
                )
            }));
        }
        let more = overlaps.len().saturating_sub(OVERLAPS);
        if coverage
            .as_ref()
            .is_some_and(|coverage| coverage.overlaps.has_more)
        {
            lines.push(format!(
                "So can many more pairs. JSON lists the first {}.",
                grouped(overlaps.len())
            ));
        } else if more > 0 {
            lines.push(format!(
                "So can {}, which JSON lists.",
                counted(more, "more pair")
            ));
        }
        lines
    }
}

impl Exhibit<'_> {
    /// `mended_by` is the fairness under which the claim holds, and `replay` the command to show.
    pub fn text(
        &self,
        mended_by: Option<Fairness>,
        replay: Option<String>,
        colour: bool,
    ) -> String {
        let instance = self
            .instance()
            .map(|instance| format!(" for {instance}"))
            .unwrap_or_default();
        let heading = match self.is_counterexample() {
            true => Tone::Bad.paint(
                &format!("\"{}\" fails{instance}", printable(&self.name)),
                colour,
            ),
            false => Tone::Heading.paint(&format!("The {}", self.name), colour),
        };
        let mut parts = vec![
            format!("{heading}: {}.\n", printable(&self.breach.reason)),
            shortened(&self.table()),
        ];
        parts.extend(self.evidence(colour));
        parts.extend(self.unfairness(mended_by));
        parts.extend(replay.map(|command| format!("To replay it: {command}\n")));
        parts.join("\n")
    }
}

fn shortened(trace: &str) -> String {
    let lines: Vec<&str> = trace.lines().collect();
    if lines.len() <= LONGEST_TRACE {
        return trace.to_owned();
    }
    let (head, tail) = (
        &lines[..LONGEST_TRACE / 2],
        &lines[lines.len() - LONGEST_TRACE / 2..],
    );
    let gap = format!(
        "  … {}, which `--save DIR` writes",
        counted(lines.len() - LONGEST_TRACE, "more line")
    );
    [head, &[gap.as_str()], tail].concat().join("\n") + "\n"
}
