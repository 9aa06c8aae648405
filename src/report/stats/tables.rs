//! The report for a terminal.

use super::{Facet, claims, decimal, short};
use crate::base::text::{counted, grouped, listed, printable};
use crate::report::scope::{self, CaseScope};
use crate::report::table::{Cell, Tone, table};
use crate::study::stats::{self, CellResult, Distribution, Fit, StatsReport, TrialEnding};

pub(super) struct StatsText<'a> {
    pub report: &'a StatsReport<'a>,
    /// What tells the rows apart.
    pub facets: Vec<Facet>,
    pub colour: bool,
    pub text: String,
}

pub fn text(report: &StatsReport<'_>, colour: bool) -> String {
    let (plan, (facets, common)) = (report.plan, Facet::split(report.plan));
    let mut words = vec![Facet::phrase(&common, &plan.cells[0], None)];
    words.extend(
        plan.until
            .as_ref()
            .map(|(until, _)| format!("until {until}")),
    );
    words.push(match plan.precision {
        Some(precision) => format!("to a precision of {}%", 100.0 * precision.share as f32),
        None => counted(plan.trials, "trial") + if facets.is_empty() { "" } else { " each" },
    });
    words.push(format!("seed {}", plan.seed));
    words.retain(|word| !word.is_empty());
    let mut text = Tone::Heading.paint(&printable(&words.join(", ")), colour) + "\n";
    text.extend(scope_lines(&plan.cells).into_iter().map(|line| line + "\n"));
    let mut page = StatsText {
        report,
        facets,
        colour,
        text,
    };
    page.distributions();
    page.actions();
    page.extremes();
    page.shortfalls();
    page.search();
    page.growth();
    claims::write(&mut page);
    page.text
}

/// What each protocol's cases hold fixed, and which of its claims were asked.
fn scope_lines(cells: &[stats::PlanCell]) -> Vec<String> {
    let protocols: Vec<_> = cells.chunk_by(|a, b| a.protocol == b.protocol).collect();
    let mut lines = Vec::new();
    for cells in &protocols {
        let cases: Vec<CaseScope<'_>> = cells
            .iter()
            .filter_map(|cell| {
                Some(CaseScope {
                    scope: cell.scope.as_ref()?,
                    processors: cell.size.into(),
                })
            })
            .collect();
        let name = if protocols.len() > 1 {
            format!("{}. ", printable(&cells[0].protocol))
        } else {
            String::new()
        };
        lines.extend(
            scope::heading(&cases)
                .into_iter()
                .map(|line| format!("{name}{line}")),
        );
    }
    lines
}

/// Headings, of which those after the first `plain` stand over numbers.
pub(super) fn titles(words: &[&str], plain: usize) -> impl Iterator<Item = Cell> {
    words.iter().enumerate().map(move |(place, word)| Cell {
        is_right: place >= plain,
        ..Cell::new(word, Tone::Heading)
    })
}

impl StatsText<'_> {
    /// Nothing is written if there are no rows.
    pub fn section(&mut self, title: &str, headings: Vec<Cell>, rows: Vec<Vec<Cell>>) {
        if !rows.is_empty() {
            let title = if title.is_empty() {
                String::new()
            } else {
                format!("{title}\n")
            };
            let all: Vec<_> = (!headings.is_empty())
                .then_some(headings)
                .into_iter()
                .chain(rows)
                .collect();
            self.text += &format!("\n{title}{}", table(&all, self.colour));
        }
    }

    /// The titles of the facets, and then some more.
    pub fn headings(&self, more: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
        self.facets
            .iter()
            .map(|facet| Cell::new(facet.title(), Tone::Heading))
            .chain(more)
            .collect()
    }

    /// The facets of a row, and then some more cells.
    pub fn line(&self, row: &CellResult<'_>, more: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
        self.facets
            .iter()
            .map(|facet| Cell::plain(facet.of(row.cell)))
            .chain(more)
            .collect()
    }

    fn distributions(&mut self) {
        let mut lines = Vec::new();
        for row in &self.report.rows {
            let trials = row.batch.trials.len();
            let tone = if row.stabilized == trials {
                Tone::Plain
            } else {
                Tone::Bad
            };
            let stabilized = Cell::new(
                format!("{} of {}", grouped(row.stabilized), grouped(trials)),
                tone,
            );
            let mut front = self.line(row, [stabilized]);
            lines.extend(row.quantities.is_empty().then(|| front.clone()));
            for (name, values) in &row.quantities {
                let blank = vec![Cell::default(); front.len()];
                lines.push(
                    [
                        std::mem::replace(&mut front, blank),
                        vec![Cell::plain(name)],
                        figures(values),
                    ]
                    .concat(),
                );
            }
        }
        let words = [
            "stabilized",
            "",
            "mean",
            "± 95%",
            "median",
            "p95",
            "min",
            "",
            "max",
        ];
        self.section("", self.headings(titles(&words, 2)), lines);
    }

    fn actions(&mut self) {
        let rows = self.report.rows.iter().filter(|row| row.stabilized > 0);
        let lines = rows.map(|row| {
            let each = row
                .actions()
                .flat_map(|(label, mean)| [Cell::plain(label), Cell::number(decimal(mean, 1))]);
            self.line(row, each)
        });
        self.section("Moves by action, on average", Vec::new(), lines.collect());
    }

    fn extremes(&mut self) {
        let mut lines = Vec::new();
        for row in &self.report.rows {
            let mut trials: Vec<usize> = Vec::new();
            for trial in row.quantities.iter().map(|(_, values)| values.extreme) {
                trials.extend((!trials.contains(&trial)).then_some(trial));
            }
            for trial in trials {
                let own = row
                    .quantities
                    .iter()
                    .filter(|(_, values)| values.extreme == trial);
                let names: Vec<&str> = own.map(|quantity| quantity.0).collect();
                lines.push(vec![
                    Cell::plain(names.join(", ")),
                    Cell::plain(row.command(trial)),
                ]);
            }
        }
        self.section("The runs that reach each maximum", Vec::new(), lines);
    }

    fn shortfalls(&mut self) {
        let lines = self.report.rows.iter().flat_map(|row| {
            row.shortfalls().map(|(ending, trials, first)| {
                let why = match ending {
                    TrialEnding::MaxSteps => {
                        format!(
                            "gave up after {}",
                            counted(row.batch.trials[first].counts.steps, "step")
                        )
                    }
                    _ => format!("met a {}", ending.word()),
                };
                let what = format!("{} {why}", counted(trials, "trial"));
                vec![Cell::new(what, Tone::Bad), Cell::plain(row.command(first))]
            })
        });
        self.section(
            "Not stabilized, and so not in the figures above",
            Vec::new(),
            lines.collect(),
        );
        let loose = self
            .report
            .rows
            .iter()
            .filter(|row| row.is_precise == Some(false))
            .map(|row| {
                self.line(
                    row,
                    [Cell::new(
                        format!("after {}", counted(row.batch.trials.len(), "trial")),
                        Tone::Doubtful,
                    )],
                )
            });
        self.section("The precision was not reached", Vec::new(), loose.collect());
    }

    fn search(&mut self) {
        let Some(search) = &self.report.plan.search else {
            return;
        };
        let lines = self.report.rows.iter().filter_map(|row| {
            let found = row.batch.found.as_ref()?;
            let ends = if found.evidence.lines[0].get("loop").is_some() {
                "a loop"
            } else {
                "a deadlock"
            };
            let figure = match found.is_unbounded {
                true => format!(
                    "unbounded, by {ends} after {}",
                    counted(found.evidence.steps, "step")
                ),
                false => format!("at least {}", grouped(found.count)),
            };
            let trials = row
                .distribution(search.measure)
                .map(|values| format!("(the trials reached {})", grouped(values.max())));
            Some(self.line(
                row,
                [
                    Cell::new(figure, Tone::Heading),
                    Cell::plain(trials.unwrap_or_default()),
                ],
            ))
        });
        let title = format!(
            "The search gives a lower bound on the worst case in {}",
            search.measure
        );
        self.section(&title, Vec::new(), lines.collect());
    }

    fn growth(&mut self) {
        let StatsReport { rows, series, .. } = self.report;
        let lines = series.iter().filter(|series| series.grows()).map(|series| {
            let first = rows[series.rows().next().unwrap_or(0)].cell;
            let facets = self.facets.iter().map(|&facet| {
                if facet == Facet::Network {
                    series.family.clone()
                } else {
                    facet.of(first)
                }
            });
            let sizes = match series.finished[..] {
                [] => "-".to_owned(),
                [only] => grouped(only),
                [least, .., most] => listed([least, most].map(grouped), "to"),
            };
            let unfinished = series.points.len() - series.finished.len();
            let remark = (unfinished > 0).then(|| {
                let sizes = counted(unfinished, "size");
                Cell::new(
                    format!("without {sizes} at which some trials did not stabilize"),
                    Tone::Doubtful,
                )
            });
            let fits = series.fits.map(|fit| match fit {
                Some(Fit {
                    exponent,
                    margin: Some(margin),
                }) => format!("{exponent:.2} ± {margin:.2}"),
                Some(Fit { exponent, .. }) => format!("{exponent:.2}"),
                None => "-".to_owned(),
            });
            facets
                .chain([sizes])
                .map(Cell::plain)
                .chain(fits.map(Cell::number))
                .chain(remark)
                .collect()
        });
        let headings = self.headings(titles(&["n", "steps", "moves", "rounds"], 1));
        self.section(
            "Growth: the exponent e of the fit mean ≈ c · n^e",
            headings,
            lines.collect(),
        );
    }
}

/// The mean has the decimals that give its margin two digits.
fn figures(values: &Distribution) -> Vec<Cell> {
    let margin = values.margin.unwrap_or(0.0);
    let decimals = [10.0, 1.0, 0.1, 0.01]
        .iter()
        .filter(|&&step| 0.0 < margin && margin < step)
        .count();
    let numbers = [
        decimal(values.mean, decimals),
        values
            .margin
            .map(|margin| decimal(margin, decimals))
            .unwrap_or_default(),
        short(values.median()),
        grouped(values.percentile(95)),
        grouped(values.min()),
    ];
    let histogram = values.histogram(12);
    let tallest = histogram.iter().max().copied().unwrap_or(1);
    let bar = |count: &usize| {
        [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(8 * count).div_ceil(tallest)]
    };
    let ends = [
        Cell::plain(histogram.iter().map(bar).collect::<String>()),
        Cell::number(grouped(values.max())),
    ];
    numbers.map(Cell::number).into_iter().chain(ends).collect()
}
