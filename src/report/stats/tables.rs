//! The report of `stats` for a terminal.

use indexmap::IndexMap;

use super::claims;
use super::facet::Facet;
use super::numbers::{decimal, short};
use super::sections::StatsText;
use crate::base::text::{counted, grouped, printable};
use crate::report::scope::{self, CaseScope};
use crate::report::table::{Cell, Tone};
use crate::study::stats::{
    CampaignPlan, Distribution, Fit, GrowthSeries, PlanCell, SearchResult, StatsReport, TrialEnding,
};

/// The most bars of a histogram.
const HISTOGRAM_BINS: u64 = 12;

/// The whole report. A section with nothing to say is left out.
pub fn text(report: &StatsReport<'_>, colour: bool) -> String {
    let plan = report.plan;
    let mut lines = vec![Tone::Heading.paint(&printable(&title(plan)), colour)];
    lines.extend(scope_lines(&plan.cells));
    let mut page = StatsText {
        report,
        facets: Facet::varying(plan),
        colour,
        text: lines.join("\n") + "\n",
    };
    page.distributions();
    page.actions();
    page.extremes();
    page.unstabilized();
    page.imprecise();
    page.search();
    page.growth();
    claims::write(&mut page);
    page.text
}

/// What all the cells share, how many trials they have, and the seed.
fn title(plan: &CampaignPlan) -> String {
    let mut parts = vec![Facet::phrase(&Facet::shared(plan), &plan.cells[0], None)];
    if let Some((until, _)) = &plan.until {
        parts.push(format!("until {until}"));
    }
    parts.push(match plan.precision {
        Some(precision) => format!("to a precision of {}%", 100.0 * precision.share as f32),
        None if Facet::varying(plan).is_empty() => counted(plan.trials, "trial"),
        None => format!("{} each", counted(plan.trials, "trial")),
    });
    parts.push(format!("seed {}", plan.seed));
    parts.retain(|part| !part.is_empty());
    parts.join(", ")
}

/// What each protocol's cases hold fixed, and which of its claims were asked.
fn scope_lines(cells: &[PlanCell]) -> Vec<String> {
    let by_protocol: Vec<_> = cells.chunk_by(|a, b| a.protocol == b.protocol).collect();
    let mut lines = Vec::new();
    for cells in &by_protocol {
        let scopes: Vec<CaseScope<'_>> = cells.iter().filter_map(scope_of).collect();
        for line in scope::heading(&scopes) {
            lines.push(match by_protocol.len() {
                1 => line,
                _ => format!("{}. {line}", printable(&cells[0].protocol)),
            });
        }
    }
    lines
}

fn scope_of(cell: &PlanCell) -> Option<CaseScope<'_>> {
    Some(CaseScope {
        scope: cell.scope.as_ref()?,
        processors: cell.size.into(),
    })
}

impl StatsText<'_> {
    /// The main table: a line for each quantity of each cell, of which the first names the cell.
    fn distributions(&mut self) {
        let mut lines = Vec::new();
        for row in &self.report.rows {
            let tone = if row.has_all_stabilized() {
                Tone::Plain
            } else {
                Tone::Bad
            };
            let stabilized = format!(
                "{} of {}",
                grouped(row.stabilized),
                grouped(row.batch.trials.len())
            );
            let mut front = self.line(row, [Cell::new(stabilized, tone)]);
            if row.quantities.is_empty() {
                lines.push(front.clone());
            }
            for (name, values) in &row.quantities {
                lines.push([&front[..], &[Cell::plain(name)], &figures(values)].concat());
                front.fill(Cell::default());
            }
        }
        let headings = self.headings(
            &["stabilized", ""],
            &["mean", "± 95%", "median", "p95", "min", "", "max"],
        );
        self.section("", headings, lines);
    }

    /// The mean number of moves of each action.
    fn actions(&mut self) {
        let mut lines = Vec::new();
        for row in self.report.rows.iter().filter(|row| row.stabilized > 0) {
            let means = row.actions().into_iter();
            let cells = means
                .flat_map(|(label, mean)| [Cell::plain(label), Cell::number(decimal(mean, 1))]);
            lines.push(self.line(row, cells));
        }
        self.section("Moves by action, on average", Vec::new(), lines);
    }

    /// The command for each trial that has the largest value of some quantities.
    fn extremes(&mut self) {
        let mut lines = Vec::new();
        for row in &self.report.rows {
            let mut by_trial: IndexMap<usize, Vec<&str>> = IndexMap::new();
            for (name, values) in &row.quantities {
                by_trial.entry(values.extreme).or_default().push(name);
            }
            for (trial, names) in by_trial {
                lines.push(vec![
                    Cell::plain(names.join(", ")),
                    Cell::plain(row.command(trial)),
                ]);
            }
        }
        self.section("The runs that reach each maximum", Vec::new(), lines);
    }

    /// Each way in which trials did not stabilize, with the command for the first.
    fn unstabilized(&mut self) {
        let mut lines = Vec::new();
        for row in &self.report.rows {
            for group in row.unstabilized() {
                let steps = row.batch.trials[group.first].counts.steps;
                let how = match group.ending {
                    TrialEnding::MaxSteps => format!("gave up after {}", counted(steps, "step")),
                    ending => format!("met a {}", ending.word()),
                };
                let what = format!("{} {how}", counted(group.trials, "trial"));
                lines.push(vec![
                    Cell::new(what, Tone::Bad),
                    Cell::plain(row.command(group.first)),
                ]);
            }
        }
        self.section(
            "Not stabilized, and so not in the figures above",
            Vec::new(),
            lines,
        );
    }

    /// The cells whose intervals are wider than `--precision` asks.
    fn imprecise(&mut self) {
        let mut lines = Vec::new();
        for row in self
            .report
            .rows
            .iter()
            .filter(|row| row.is_precise == Some(false))
        {
            let trials = format!("after {}", counted(row.batch.trials.len(), "trial"));
            lines.push(self.line(row, [Cell::new(trials, Tone::Doubtful)]));
        }
        self.section("The precision was not reached", Vec::new(), lines);
    }

    /// What the search found in each cell, beside the largest count of the trials.
    fn search(&mut self) {
        let Some(search) = &self.report.plan.search else {
            return;
        };
        let mut lines = Vec::new();
        for row in &self.report.rows {
            let Some(found) = &row.batch.found else {
                continue;
            };
            let by_trials = match row.distribution(search.measure) {
                Some(values) => format!("(the trials reached {})", grouped(values.max())),
                None => String::new(),
            };
            lines.push(self.line(
                row,
                [
                    Cell::new(lower_bound(found), Tone::Heading),
                    Cell::plain(by_trials),
                ],
            ));
        }
        let title = format!(
            "The search gives a lower bound on the worst case in {}",
            search.measure
        );
        self.section(&title, Vec::new(), lines);
    }

    /// The fitted exponents of each series that has several sizes.
    fn growth(&mut self) {
        let growing = self.report.series.iter().filter(|series| series.grows());
        let lines = growing.map(|series| self.growth_line(series)).collect();
        let headings = self.headings(&["n"], &["steps", "moves", "rounds"]);
        self.section(
            "Growth: the exponent e of the fit mean ≈ c · n^e",
            headings,
            lines,
        );
    }

    /// A row of the table of growth: what names the series, the sizes at which all trials stabilized, and the fitted
    /// exponents.
    fn growth_line(&self, series: &GrowthSeries) -> Vec<Cell> {
        let first = self.report.rows[series.rows().next().unwrap_or(0)].cell;
        let facet_cell = |&facet: &Facet| match facet {
            Facet::Network => Cell::plain(&series.family),
            _ => Cell::plain(facet.of(first)),
        };
        let mut cells: Vec<Cell> = self.facets.iter().map(facet_cell).collect();
        cells.push(Cell::plain(match series.finished[..] {
            [] => "-".to_owned(),
            [only] => grouped(only),
            [least, .., most] => format!("{} to {}", grouped(least), grouped(most)),
        }));
        cells.extend(series.fits.map(exponent_cell));
        let unfinished = series.points.len() - series.finished.len();
        if unfinished > 0 {
            let sizes = counted(unfinished, "size");
            cells.push(Cell::new(
                format!("without {sizes} at which some trials did not stabilize"),
                Tone::Doubtful,
            ));
        }
        cells
    }
}

/// What a search proves of the worst case.
fn lower_bound(found: &SearchResult) -> String {
    if !found.is_unbounded {
        return format!("at least {}", grouped(found.count));
    }
    let ending = if found.evidence.has_loop() {
        "a loop"
    } else {
        "a deadlock"
    };
    format!(
        "unbounded, by {ending} after {}",
        counted(found.evidence.steps, "step")
    )
}

fn exponent_cell(fit: Option<Fit>) -> Cell {
    let Some(Fit { exponent, margin }) = fit else {
        return Cell::number("-");
    };
    match margin {
        Some(margin) => Cell::number(format!("{exponent:.2} ± {margin:.2}")),
        None => Cell::number(format!("{exponent:.2}")),
    }
}

/// The cells that describe a distribution. The mean has the decimals that give its margin two digits.
fn figures(values: &Distribution) -> Vec<Cell> {
    let margin = values.margin.unwrap_or(0.0);
    let thresholds = [10.0, 1.0, 0.1, 0.01].into_iter();
    let decimals = thresholds
        .filter(|&threshold| 0.0 < margin && margin < threshold)
        .count();
    vec![
        Cell::number(decimal(values.mean, decimals)),
        Cell::number(
            values
                .margin
                .map(|margin| decimal(margin, decimals))
                .unwrap_or_default(),
        ),
        Cell::number(short(values.median())),
        Cell::number(grouped(values.percentile(95))),
        Cell::number(grouped(values.min())),
        Cell::plain(sparkline(&values.histogram(HISTOGRAM_BINS))),
        Cell::number(grouped(values.max())),
    ]
}

/// A histogram as one line of bars, in which only an empty bin is blank.
fn sparkline(histogram: &[usize]) -> String {
    const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let tallest = histogram.iter().max().copied().unwrap_or(1);
    histogram
        .iter()
        .map(|count| BARS[(8 * count).div_ceil(tallest)])
        .collect()
}
