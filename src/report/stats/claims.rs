//! The part of the text that tells what the monitors have seen.

use super::tables::{StatsText, titles};
use super::{Facet, short};
use crate::base::text::{counted, grouped, listed, printable};
use crate::report::table::{Cell, Tone};
use crate::study::stats::{CellResult, ClaimTally, Measurement, TrialVerdict, Violation};

/// One claim of one protocol, over all its rows.
struct ClaimSummary<'a> {
    name: &'a str,
    verdict: TrialVerdict,
    /// Of the first row that has this verdict.
    row: &'a CellResult<'a>,
    tally: &'a ClaimTally,
    trials: usize,
    exercised: u64,
    violations: usize,
}

fn summaries<'a>(rows: &'a [CellResult<'a>]) -> Vec<ClaimSummary<'a>> {
    let mut all: Vec<ClaimSummary<'_>> = Vec::new();
    for row in rows {
        for (place, (claim, tally, verdict)) in row.claims().enumerate() {
            let fresh = ClaimSummary {
                name: &claim.name,
                verdict,
                row,
                tally,
                trials: 0,
                exercised: 0,
                violations: 0,
            };
            let known = all.iter().position(|known| {
                known.name == claim.name && known.row.cell.protocol == row.cell.protocol
            });
            let known = known.unwrap_or(all.len());
            all.extend((known == all.len()).then_some(fresh));
            let summary = &mut all[known];
            if verdict > summary.verdict {
                (summary.verdict, summary.row, summary.tally) = (verdict, row, tally);
            }
            summary.trials += row.batch.trials.len();
            summary.exercised += tally.exercised;
            summary.violations += row.violations(place);
        }
    }
    all
}

pub fn write(page: &mut StatsText<'_>) {
    bounds(page);
    let (summaries, several) = (
        summaries(&page.report.rows),
        page.facets.contains(&Facet::Protocol),
    );
    let name = |summary: &ClaimSummary<'_>| match several {
        true => format!("{}: {}", summary.row.cell.protocol, summary.name),
        false => summary.name.to_owned(),
    };
    let (skipped, monitored): (Vec<_>, Vec<_>) = summaries
        .iter()
        .partition(|summary| summary.verdict == TrialVerdict::NotMonitored);
    let lines = monitored
        .iter()
        .map(|summary| vec![Cell::plain(name(summary)), summary.verdict_cell()]);
    page.section("Claims", Vec::new(), lines.collect());
    if !skipped.is_empty() {
        let names = listed(
            skipped
                .iter()
                .map(|summary| format!("\"{}\"", name(summary))),
            "and",
        );
        page.text += &format!(
            "  Not monitored, and left to `check`: {}\n",
            printable(&names)
        );
    }
    for summary in monitored {
        if let Some(violation) = &summary.tally.violation {
            exhibit(page, summary, violation);
        }
    }
}

impl ClaimSummary<'_> {
    fn verdict_cell(&self) -> Cell {
        let trials = counted(self.trials, "trial");
        match self.verdict {
            TrialVerdict::Violated if self.violations == 0 => {
                Cell::new("violated by the search", Tone::Bad)
            }
            TrialVerdict::Violated => Cell::new(
                format!("violated in {} of {trials}", grouped(self.violations)),
                Tone::Bad,
            ),
            TrialVerdict::Unknown => Cell::new(
                format!(
                    "unknown: {}",
                    self.tally.unknown.as_deref().unwrap_or_default()
                ),
                Tone::Doubtful,
            ),
            TrialVerdict::NoViolation if self.exercised == self.trials as u64 => {
                Cell::plain(format!("no violation in {trials}"))
            }
            TrialVerdict::NoViolation => Cell::plain(format!(
                "no violation in {trials}, of which {} exercised it",
                grouped(self.exercised)
            )),
            _ => Cell::new(format!("not exercised in {trials}"), Tone::Doubtful),
        }
    }
}

fn bounds(page: &mut StatsText<'_>) {
    let lines = page
        .report
        .rows
        .iter()
        .flat_map(|row| row.bounds().map(move |bound| (row, bound)));
    let lines = lines.map(
        |(
            row,
            Measurement {
                claim,
                bound,
                measured,
                claimed: value,
                unfinished,
            },
        )| {
            let what = format!(
                "{} {}",
                if bound.is_expected { "mean" } else { "max" },
                bound.measure
            );
            let share = if value > 0.0 {
                format!("{:.0}%", 100.0 * measured / value)
            } else {
                String::new()
            };
            let numbers = [
                short(measured),
                format!("{} {}", bound.sign, short(value)),
                share,
            ]
            .map(Cell::number);
            let remark = (unfinished > 0).then(|| {
                Cell::new(
                    format!("without {}", counted(unfinished, "unfinished run")),
                    Tone::Doubtful,
                )
            });
            page.line(
                row,
                [claim, &what]
                    .map(Cell::plain)
                    .into_iter()
                    .chain(numbers)
                    .chain(remark),
            )
        },
    );
    let headings = page.headings(titles(&["claim", "", "measured", "claimed", "share"], 2));
    page.section("Bounds", headings, lines.collect());
}

fn exhibit(page: &mut StatsText<'_>, summary: &ClaimSummary<'_>, violation: &Violation) {
    let place = Facet::phrase(&page.facets, summary.row.cell, None);
    let place = if place.is_empty() {
        place
    } else {
        format!(" ({place})")
    };
    let detail = if violation.detail.is_empty() {
        String::new()
    } else {
        format!(": {}", violation.detail)
    };
    let title = format!("\"{}\" is violated{place}{detail}", summary.name);
    page.text += &format!("\n{}\n", Tone::Bad.paint(&printable(&title), page.colour));
    let by = violation.command.as_deref().unwrap_or("the search");
    page.text += &format!(
        "  after {} of {}\n",
        counted(violation.steps, "step"),
        printable(by)
    );
    if let Some(shrunk) = &violation.shrunk {
        page.text += &format!("  shrunk to {}\n", counted(shrunk.steps, "step"));
        page.text.extend(
            shrunk
                .text
                .as_ref()
                .map(|text| format!("\n{}\n", text.trim_matches('\n'))),
        );
    }
}
