//! A figure for a paper: means against `n` or, at a single size, cumulative distributions.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::prelude::*;

use super::{Facet, short};
use crate::base::model::Measure;
use crate::base::text::printable;
use crate::study::stats::{CellResult, GrowthSeries, MEASURES, StatsReport};

/// Okabe and Ito's colours, which people with any colour vision tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// Outlines in pixels, so that curves differ in print as well.
const MARKERS: [&[(i32, i32)]; 5] = [
    &[
        (-2, -4),
        (2, -4),
        (4, -2),
        (4, 2),
        (2, 4),
        (-2, 4),
        (-4, 2),
        (-4, -2),
    ],
    &[(0, -5), (5, 4), (-5, 4)],
    &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
    &[(0, -5), (5, 0), (0, 5), (-5, 0)],
    &[(0, 5), (5, -4), (-5, -4)],
];

const FONT: &str = "Helvetica, Arial, sans-serif";
const SIZE: (u32, u32) = (640, 400);
const LEGEND_LINE: i32 = 20;

struct PlotCurve {
    label: String,
    /// Which colour and marker.
    style: usize,
    is_dashed: bool,
    line: Vec<(f64, f64)>,
    marks: Vec<PlotMark>,
}

struct PlotMark {
    at: (f64, f64),
    margin: f64,
    is_hollow: bool,
}

/// The SVG of one measure.
pub fn plot(report: &StatsReport<'_>, measure: Measure) -> String {
    let (facets, _) = Facet::split(report.plan);
    let aim = match (&report.plan.until, report.plan.cells[0].faults) {
        (Some((until, _)), _) => format!("{measure} until {}", printable(until)),
        (None, Some(_)) => format!("{measure} to recover"),
        (None, None) => format!("{measure} to stabilize"),
    };
    let mut svg = String::new();
    let drawn = if report.series.iter().any(GrowthSeries::grows) {
        let curves = report
            .series
            .iter()
            .enumerate()
            .flat_map(|(style, series)| growth(report, series, &facets, measure, style));
        let curves: Vec<PlotCurve> = curves.collect();
        let x = Axis::spanning(
            curves
                .iter()
                .flat_map(|curve| &curve.line)
                .map(|point| point.0),
            true,
        );
        let marks = curves.iter().flat_map(|curve| &curve.marks);
        // An interval may reach below zero, where a logarithmic axis cannot follow.
        let ends = marks.flat_map(
            |PlotMark {
                 at: (_, mean),
                 margin,
                 ..
             }| [mean + margin, (mean - margin).max(mean / 2.0)],
        );
        let y = Axis::spanning(
            curves
                .iter()
                .flat_map(|curve| &curve.line)
                .map(|point| point.1)
                .chain(ends),
            x.is_log,
        );
        draw(
            &mut svg,
            &curves,
            [
                (x, "processors"),
                (y, &format!("{aim} (mean, 95% interval)")),
            ],
        )
    } else {
        let facets = if facets.is_empty() {
            vec![Facet::Protocol, Facet::Network, Facet::Daemon]
        } else {
            facets
        };
        let curves = report
            .rows
            .iter()
            .enumerate()
            .map(|(style, row)| cumulative(row, &facets, measure, style));
        let curves: Vec<PlotCurve> = curves.collect();
        let x = Axis::spanning(
            curves
                .iter()
                .flat_map(|curve| &curve.line)
                .map(|point| point.0),
            false,
        );
        draw(
            &mut svg,
            &curves,
            [
                (x, &aim),
                (
                    Axis {
                        low: 0.0,
                        high: 102.0,
                        is_log: false,
                    },
                    "trials (%, cumulative)",
                ),
            ],
        )
    };
    drawn.expect("memory takes any drawing");
    svg
}

/// The means of a series, and then what its protocol claims and what the search has found.
fn growth(
    report: &StatsReport<'_>,
    series: &GrowthSeries,
    facets: &[Facet],
    measure: Measure,
    style: usize,
) -> Vec<PlotCurve> {
    let rows = || series.rows().map(|place| &report.rows[place]);
    let Some(first) = rows().next() else {
        return Vec::new();
    };
    let name = Facet::phrase(facets, first.cell, Some(series));
    let mark =
        |(size, values, is_whole): (u32, crate::study::stats::Distribution, bool)| PlotMark {
            at: (size.into(), values.mean),
            margin: values.margin.unwrap_or(0.0),
            is_hollow: !is_whole,
        };
    let marks: Vec<PlotMark> = series.curve(&report.rows, measure).map(mark).collect();
    let fit = MEASURES
        .iter()
        .zip(series.fits)
        .find_map(|(&own, fit)| fit.filter(|_| own == measure));
    let mut notes: Vec<String> = fit
        .map(|fit| format!("exponent {:.2}", fit.exponent))
        .into_iter()
        .collect();
    let is_whole = rows().all(|row| row.stabilized == row.batch.trials.len());
    notes.extend((!is_whole).then(|| "hollow or missing: not all stabilized".to_owned()));
    let label = if notes.is_empty() {
        name.clone()
    } else {
        format!("{name} ({})", notes.join("; "))
    };
    let mut curves = vec![PlotCurve {
        label,
        style,
        is_dashed: false,
        line: marks.iter().map(|mark| mark.at).collect(),
        marks,
    }];

    let mut add = |what: String, value: &dyn Fn(&CellResult<'_>) -> Option<f64>| {
        let largest = |places: &[usize]| {
            places
                .iter()
                .filter_map(|&place| value(&report.rows[place]))
                .reduce(f64::max)
        };
        let line: Vec<_> = series
            .points
            .iter()
            .filter_map(|(&size, places)| Some((size.into(), largest(places)?)))
            .collect();
        let curve = PlotCurve {
            label: format!("{name}: {what}"),
            style,
            is_dashed: true,
            line,
            marks: Vec::new(),
        };
        curves.extend((!curve.line.is_empty()).then_some(curve));
    };
    let is_comparable = |bound: &&crate::study::stats::ClaimedBound| {
        bound.is_plain && bound.measure == measure && report.plan.until.is_none()
    };
    for claim in first
        .cell
        .claims
        .iter()
        .filter(|claim| claim.bound.as_ref().filter(is_comparable).is_some())
    {
        add(format!("the bound \"{}\"", claim.name), &|row| {
            row.bounds()
                .find(|bound| bound.claim == claim.name)
                .map(|bound| bound.claimed)
        });
    }
    if report
        .plan
        .search
        .as_ref()
        .is_some_and(|search| search.measure == measure)
    {
        let found = |row: &CellResult<'_>| {
            row.batch
                .found
                .as_ref()
                .filter(|found| !found.is_unbounded)
                .map(|found| found.count as f64)
        };
        add("the worst found".to_owned(), &found);
    }
    curves
}

fn cumulative(row: &CellResult<'_>, facets: &[Facet], measure: Measure, style: usize) -> PlotCurve {
    let sorted = row
        .distribution(measure)
        .map_or(&[][..], |values| &values.sorted);
    let share = |count: usize| 100.0 * count as f64 / row.batch.trials.len() as f64;
    let (mut line, mut below) = (Vec::new(), 0);
    for equal in sorted.chunk_by(u64::eq) {
        line.extend([below, below + equal.len()].map(|count| (equal[0] as f64, share(count))));
        below += equal.len();
    }
    let middle = sorted
        .get(sorted.len() / 2)
        .map(|&median| (median as f64, share(sorted.len()) / 2.0));
    let marks = middle
        .map(|at| PlotMark {
            at,
            margin: 0.0,
            is_hollow: false,
        })
        .into_iter()
        .collect();
    PlotCurve {
        label: Facet::phrase(facets, row.cell, None),
        style,
        is_dashed: false,
        line,
        marks,
    }
}

type Canvas<'a> = DrawingArea<SVGBackend<'a>, plotters::coord::Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// The legend stands under the axes, where it hides nothing.
fn draw(
    svg: &mut String,
    curves: &[PlotCurve],
    [(x, x_title), (y, y_title)]: [(Axis, &str); 2],
) -> Drawn {
    let columns = if curves.iter().all(|curve| curve.label.chars().count() <= 36) {
        2
    } else {
        1
    };
    let lines = curves.len().div_ceil(columns);
    let canvas = SVGBackend::with_string(
        svg,
        (SIZE.0, SIZE.1 + 8 + lines as u32 * LEGEND_LINE as u32),
    )
    .into_drawing_area();
    canvas.fill(&WHITE)?;
    let (above, floor) = (canvas.split_vertically(SIZE.1).0, y.low);
    let mut chart = ChartBuilder::on(&above)
        .margin(12)
        .margin_right(24)
        .x_label_area_size(44)
        .y_label_area_size(36 + 8 * short(y.high.round()).len() as u32)
        .build_cartesian_2d(x, y)?;
    let label = |value: &f64| short(*value);
    (chart.configure_mesh().x_desc(x_title).y_desc(y_title))
        .x_label_formatter(&label)
        .y_label_formatter(&label)
        .label_style((FONT, 16))
        .axis_desc_style((FONT, 18))
        .light_line_style(TRANSPARENT)
        .bold_line_style(RGBColor(230, 230, 230))
        .draw()?;
    for (place, curve) in curves.iter().enumerate() {
        let line: Vec<_> = curve
            .line
            .iter()
            .map(|point| chart.backend_coord(point))
            .collect();
        curve.stroke(&canvas, line)?;
        for mark in &curve.marks {
            let [low, high] = [-mark.margin, mark.margin]
                .map(|step| chart.backend_coord(&(mark.at.0, floor.max(mark.at.1 + step))));
            let cap = |(x, y)| [(x, y), (x - 3, y), (x + 3, y), (x, y)];
            canvas.draw(&PathElement::new(
                [cap(low), cap(high)].concat(),
                curve.colour(),
            ))?;
            curve.mark(&canvas, chart.backend_coord(&mark.at), mark.is_hollow)?;
        }
        let (x, y) = (
            70 + 285 * (place / lines) as i32,
            SIZE.1 as i32 + 8 + LEGEND_LINE * (place % lines) as i32,
        );
        curve.stroke(&canvas, vec![(x, y), (x + 30, y)])?;
        if !curve.is_dashed {
            curve.mark(&canvas, (x + 15, y), false)?;
        }
        canvas.draw(&Text::new(
            printable(&curve.label).into_owned(),
            (x + 38, y - 5),
            (FONT, 16),
        ))?;
    }
    canvas.present()
}

impl PlotCurve {
    fn colour(&self) -> RGBColor {
        COLOURS[self.style % COLOURS.len()]
    }

    fn stroke(&self, canvas: &Canvas<'_>, mut line: Vec<(i32, i32)>) -> Drawn {
        let style = self.colour().stroke_width(2);
        line.dedup();
        match self.is_dashed {
            true => canvas.draw(&plotters::element::DashedPathElement::new(
                line, 7, 5, style,
            )),
            false => canvas.draw(&PathElement::new(line, style)),
        }
    }

    fn mark(&self, canvas: &Canvas<'_>, (x, y): (i32, i32), is_hollow: bool) -> Drawn {
        let mut outline: Vec<_> = MARKERS[self.style % MARKERS.len()]
            .iter()
            .map(|(dx, dy)| (x + dx, y + dy))
            .collect();
        canvas.draw(&Polygon::new(
            outline.clone(),
            if is_hollow { WHITE } else { self.colour() },
        ))?;
        outline.push(outline[0]);
        canvas.draw(&PathElement::new(outline, self.colour()))
    }
}

/// Linear from zero, or logarithmic, with ticks at round numbers.
#[derive(Clone, Copy)]
struct Axis {
    low: f64,
    high: f64,
    is_log: bool,
}

impl Axis {
    /// It is logarithmic if it may be, and the values differ more than tenfold.
    fn spanning(values: impl Iterator<Item = f64>, may_be_log: bool) -> Self {
        let (low, high) = values.fold((f64::MAX, 1.0), |(low, high), value| {
            (value.min(low), value.max(high))
        });
        if may_be_log && low > 0.0 && high > 10.0 * low {
            let room = (high / low).powf(0.04);
            return Self {
                low: low / room,
                high: high * room,
                is_log: true,
            };
        }
        Self {
            low: low.min(0.0),
            high: 1.04 * high,
            is_log: false,
        }
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        let [low, high, value] =
            [self.low, self.high, *value].map(|value| if self.is_log { value.ln() } else { value });
        first + (f64::from(last - first) * (value - low) / (high - low)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        let round = |digits: &'static [f64]| {
            (-2..20)
                .flat_map(move |power| digits.iter().map(move |digit| digit * 10f64.powi(power)))
        };
        if self.is_log {
            let digits: &[f64] = if self.high > 2000.0 * self.low {
                &[1.0]
            } else {
                &[1.0, 2.0, 5.0]
            };
            return round(digits)
                .filter(|tick| self.range().contains(tick))
                .collect();
        }
        let step = round(&[1.0, 2.0, 5.0])
            .find(|step| 8.0 * step >= self.high - self.low)
            .unwrap_or(self.high);
        (0..=8)
            .map(|count| f64::from(count) * step)
            .filter(|&tick| tick <= self.high)
            .collect()
    }

    fn range(&self) -> Range<f64> {
        self.low..self.high
    }
}
