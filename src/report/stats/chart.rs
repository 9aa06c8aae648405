//! Draws curves with their error bars and a legend, as SVG.

use plotters::element::DashedPathElement;
use plotters::prelude::*;

use super::axis::Axis;
use super::numbers::short;
use crate::base::text::printable;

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
/// In pixels, without the legend.
const WIDTH: u32 = 640;
const HEIGHT: u32 = 400;
const LEGEND_LINE: i32 = 20;

/// Labels of at most so many characters stand in two columns.
const SHORT_LABEL: usize = 36;

type Canvas<'a> = DrawingArea<SVGBackend<'a>, plotters::coord::Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;
type Pixel = (i32, i32);

pub struct Chart {
    pub curves: Vec<PlotCurve>,
    pub x: Axis,
    pub x_title: String,
    pub y: Axis,
    pub y_title: String,
}

pub struct PlotCurve {
    pub label: String,
    /// Which colour and marker.
    pub style: usize,
    pub is_dashed: bool,
    pub line: Vec<(f64, f64)>,
    pub marks: Vec<PlotMark>,
}

/// A marker with its error bar.
pub struct PlotMark {
    pub x: f64,
    pub y: f64,
    pub margin: f64,
    pub is_hollow: bool,
}

impl Chart {
    pub fn svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&mut svg).expect("memory takes any drawing");
        svg
    }

    /// Draws the axes and each curve. The legend stands under the axes, where it hides nothing.
    fn draw(&self, svg: &mut String) -> Drawn {
        let legend_lines = self.legend_lines();
        let height = HEIGHT + 8 + legend_lines as u32 * LEGEND_LINE as u32;
        let canvas = SVGBackend::with_string(svg, (WIDTH, height)).into_drawing_area();
        canvas.fill(&WHITE)?;
        let (above_legend, _) = canvas.split_vertically(HEIGHT);
        let mut chart = ChartBuilder::on(&above_legend)
            .margin(12)
            .margin_right(24)
            .x_label_area_size(44)
            .y_label_area_size(36 + 8 * short(self.y.high.round()).len() as u32)
            .build_cartesian_2d(self.x, self.y)?;
        let label = |value: &f64| short(*value);
        chart
            .configure_mesh()
            .x_desc(&self.x_title)
            .y_desc(&self.y_title)
            .x_label_formatter(&label)
            .y_label_formatter(&label)
            .label_style((FONT, 16))
            .axis_desc_style((FONT, 18))
            .light_line_style(TRANSPARENT)
            .bold_line_style(RGBColor(230, 230, 230))
            .draw()?;
        for (index, curve) in self.curves.iter().enumerate() {
            curve.draw(&canvas, self.y.low, |point| chart.backend_coord(&point))?;
            let column = (index / legend_lines) as i32;
            let line = (index % legend_lines) as i32;
            curve.draw_legend(
                &canvas,
                (70 + 285 * column, HEIGHT as i32 + 8 + LEGEND_LINE * line),
            )?;
        }
        canvas.present()
    }

    fn legend_lines(&self) -> usize {
        let is_short = |curve: &PlotCurve| curve.label.chars().count() <= SHORT_LABEL;
        let columns = if self.curves.iter().all(is_short) {
            2
        } else {
            1
        };
        self.curves.len().div_ceil(columns)
    }
}

impl PlotCurve {
    fn colour(&self) -> RGBColor {
        COLOURS[self.style % COLOURS.len()]
    }

    /// Draws the line, and each marker with an error bar that stops at `floor`.
    fn draw(&self, canvas: &Canvas<'_>, floor: f64, pixel: impl Fn((f64, f64)) -> Pixel) -> Drawn {
        self.stroke(
            canvas,
            self.line.iter().map(|&point| pixel(point)).collect(),
        )?;
        for mark in &self.marks {
            let low = pixel((mark.x, floor.max(mark.y - mark.margin)));
            let high = pixel((mark.x, floor.max(mark.y + mark.margin)));
            let cap = |(x, y)| [(x, y), (x - 3, y), (x + 3, y), (x, y)];
            canvas.draw(&PathElement::new(
                [cap(low), cap(high)].concat(),
                self.colour(),
            ))?;
            self.marker(canvas, pixel((mark.x, mark.y)), mark.is_hollow)?;
        }
        Ok(())
    }

    /// Draws a sample of the line, and the label after it.
    fn draw_legend(&self, canvas: &Canvas<'_>, (x, y): Pixel) -> Drawn {
        self.stroke(canvas, vec![(x, y), (x + 30, y)])?;
        if !self.is_dashed {
            self.marker(canvas, (x + 15, y), false)?;
        }
        canvas.draw(&Text::new(
            printable(&self.label).into_owned(),
            (x + 38, y - 5),
            (FONT, 16),
        ))
    }

    fn stroke(&self, canvas: &Canvas<'_>, mut line: Vec<Pixel>) -> Drawn {
        let style = self.colour().stroke_width(2);
        line.dedup();
        if self.is_dashed {
            canvas.draw(&DashedPathElement::new(line, 7, 5, style))
        } else {
            canvas.draw(&PathElement::new(line, style))
        }
    }

    fn marker(&self, canvas: &Canvas<'_>, (x, y): Pixel, is_hollow: bool) -> Drawn {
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
