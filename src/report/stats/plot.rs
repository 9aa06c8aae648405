//! A figure for a paper: means against `n` or, at a single size, cumulative distributions.

use super::axis::Axis;
use super::chart::{Chart, PlotCurve, PlotMark};
use super::facet::Facet;
use crate::base::model::Measure;
use crate::base::text::printable;
use crate::study::stats::{CellResult, GrowthSeries, MonitoredClaim, StatsReport};

/// The plot of one measure, while its curves are being made.
struct MeasurePlot<'a> {
    report: &'a StatsReport<'a>,
    measure: Measure,
    /// What tells the curves apart.
    facets: Vec<Facet>,
}

/// The SVG of one measure.
pub fn plot(report: &StatsReport<'_>, measure: Measure) -> String {
    let plot = MeasurePlot {
        report,
        measure,
        facets: Facet::varying(report.plan),
    };
    if report.series.iter().any(GrowthSeries::grows) {
        plot.growth_chart().svg()
    } else {
        plot.cumulative_chart().svg()
    }
}

impl MeasurePlot<'_> {
    /// What is counted, as in `rounds to stabilize`.
    fn quantity(&self) -> String {
        let measure = self.measure;
        let plan = self.report.plan;
        match (&plan.until, plan.cells[0].faults) {
            (Some((until, _)), _) => format!("{measure} until {}", printable(until)),
            (None, Some(_)) => format!("{measure} to recover"),
            (None, None) => format!("{measure} to stabilize"),
        }
    }

    /// The means of each series against the size of the network.
    fn growth_chart(&self) -> Chart {
        let mut curves = Vec::new();
        for (style, series) in self.report.series.iter().enumerate() {
            let first = self.report.rows[series.rows().next().unwrap_or(0)].cell;
            let name = Facet::phrase(&self.facets, first, Some(series));
            curves.push(self.means(series, &name, style));
            for (what, line) in self.references(series, &first.claims) {
                let label = format!("{name}: {what}");
                curves.push(PlotCurve {
                    label,
                    style,
                    is_dashed: true,
                    line,
                    marks: Vec::new(),
                });
            }
        }
        let points = || curves.iter().flat_map(|curve| &curve.line);
        let x = Axis::spanning(points().map(|&(x, _)| x), true);
        // An interval may reach below zero, where a logarithmic axis cannot follow.
        let marks = curves.iter().flat_map(|curve| &curve.marks);
        let interval_ends = marks.flat_map(|mark| {
            [
                mark.y + mark.margin,
                (mark.y - mark.margin).max(mark.y / 2.0),
            ]
        });
        let y = Axis::spanning(points().map(|&(_, y)| y).chain(interval_ends), x.is_log);
        Chart {
            curves,
            x,
            x_title: "processors".to_owned(),
            y,
            y_title: format!("{} (mean, 95% interval)", self.quantity()),
        }
    }

    /// The curve of a series' means. A marker is hollow where some trials did not stabilize.
    fn means(&self, series: &GrowthSeries, name: &str, style: usize) -> PlotCurve {
        let rows = &self.report.rows;
        let marks: Vec<PlotMark> = series
            .curve(rows, self.measure)
            .map(|point| PlotMark {
                x: point.size.into(),
                y: point.distribution.mean,
                margin: point.distribution.margin.unwrap_or(0.0),
                is_hollow: !point.has_all_stabilized,
            })
            .collect();
        let mut notes = Vec::new();
        if let Some(fit) = series.fit(self.measure) {
            notes.push(format!("exponent {:.2}", fit.exponent));
        }
        if !series.rows().all(|index| rows[index].has_all_stabilized()) {
            notes.push("hollow or missing: not all stabilized".to_owned());
        }
        let label = if notes.is_empty() {
            name.to_owned()
        } else {
            format!("{name} ({})", notes.join("; "))
        };
        let line = marks.iter().map(|mark| (mark.x, mark.y)).collect();
        PlotCurve {
            label,
            style,
            is_dashed: false,
            line,
            marks,
        }
    }

    /// The named lines to hold a series against: each bound on what its trials count, and the search's worst.
    fn references(
        &self,
        series: &GrowthSeries,
        claims: &[MonitoredClaim],
    ) -> Vec<(String, Vec<(f64, f64)>)> {
        let plan = self.report.plan;
        let mut lines = Vec::new();
        for claim in claims {
            let Some(bound) = &claim.bound else {
                continue;
            };
            if bound.is_plain && bound.measure == self.measure && plan.until.is_none() {
                let line = self.largest_by_size(series, |row| {
                    Some(
                        row.bounds()
                            .find(|bound| bound.claim == claim.name)?
                            .claimed,
                    )
                });
                lines.push((format!("the bound \"{}\"", claim.name), line));
            }
        }
        if plan
            .search
            .as_ref()
            .is_some_and(|search| search.measure == self.measure)
        {
            let line = self.largest_by_size(series, |row| {
                let found = row.batch.found.as_ref()?;
                (!found.is_unbounded).then_some(found.count as f64)
            });
            lines.push(("the worst found".to_owned(), line));
        }
        lines.retain(|(_, line)| !line.is_empty());
        lines
    }

    /// For each size of a series, the largest value that any of its rows has.
    fn largest_by_size(
        &self,
        series: &GrowthSeries,
        value: impl Fn(&CellResult<'_>) -> Option<f64>,
    ) -> Vec<(f64, f64)> {
        let point = |(&size, indices): (&u32, &Vec<usize>)| {
            let values = indices
                .iter()
                .filter_map(|&index| value(&self.report.rows[index]));
            Some((size.into(), values.reduce(f64::max)?))
        };
        series.points.iter().filter_map(point).collect()
    }

    /// The empirical distribution function of each cell.
    fn cumulative_chart(&self) -> Chart {
        let rows = self.report.rows.iter().enumerate();
        let curves: Vec<PlotCurve> = rows
            .map(|(style, row)| self.cumulative(row, style))
            .collect();
        let points = curves.iter().flat_map(|curve| &curve.line);
        Chart {
            x: Axis::spanning(points.map(|&(x, _)| x), false),
            x_title: self.quantity(),
            y: Axis::PERCENT,
            y_title: "trials (%, cumulative)".to_owned(),
            curves,
        }
    }

    /// A staircase that ends at the share of trials that stabilized, with a marker at their median.
    fn cumulative(&self, row: &CellResult<'_>, style: usize) -> PlotCurve {
        let sorted = row
            .distribution(self.measure)
            .map_or(&[][..], |values| &values.sorted);
        let percent = |count: usize| 100.0 * count as f64 / row.batch.trials.len() as f64;
        let mut line = Vec::new();
        let mut below = 0;
        for equal in sorted.chunk_by(u64::eq) {
            line.push((equal[0] as f64, percent(below)));
            below += equal.len();
            line.push((equal[0] as f64, percent(below)));
        }
        let mut marks = Vec::new();
        if let Some(&median) = sorted.get(sorted.len() / 2) {
            marks.push(PlotMark {
                x: median as f64,
                y: percent(sorted.len()) / 2.0,
                margin: 0.0,
                is_hollow: false,
            });
        }
        let facets = match self.facets[..] {
            [] => &[Facet::Protocol, Facet::Network, Facet::Daemon],
            _ => &self.facets[..],
        };
        PlotCurve {
            label: Facet::phrase(facets, row.cell, None),
            style,
            is_dashed: false,
            line,
            marks,
        }
    }
}
