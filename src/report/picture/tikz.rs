//! A strip as a TikZ picture, which a paper can `\input` and which also compiles alone.

use super::arrangement::Anchor;
use super::geometry::{Point, point, tenths};
use super::marks::{DrawnShape, FigureCanvas, Pen, Primitive};
use super::numbered::NumberedTable;
use super::palette::Colour;
use crate::report::latex::letters;

/// The most that a figure takes of a page, in points.
const PAGE: Point = point(450.0, 620.0);

/// A whole TikZ file, scaled down to fit a page.
pub fn write(strip: &FigureCanvas, title: &str) -> String {
    let scale = (PAGE.x / strip.size.x).min(PAGE.y / strip.size.y).min(0.6);
    let mut picture = TikzWriter {
        scale,
        colours: NumberedTable::default(),
        styles: NumberedTable::default(),
    };
    let body: String = strip
        .marks
        .iter()
        .map(|mark| picture.command(mark) + "\n")
        .collect();
    let define = |(number, colour): (usize, &Colour)| {
        format!(
            "\\definecolor{{tint{number}}}{{HTML}}{{{:06X}}}%\n",
            colour.0
        )
    };
    let colours: String = picture
        .colours
        .items
        .iter()
        .enumerate()
        .map(define)
        .collect();
    let size = strip.size * scale;
    let styles = picture.styles.items.join(",\n  ");
    let [width, height] = [size.x, size.y].map(|side| tenths(side + 12.0));
    format!(
        r"% {title}
% Load tikz and \input this file, or compile it as it is.
\ifdefined\tikzpicture\def\attractorend{{}}\else
  \documentclass{{article}}\usepackage{{amssymb,tikz}}\pagestyle{{empty}}
  \usepackage[paperwidth={width}pt,paperheight={height}pt,margin=5pt]{{geometry}}
  \def\attractorend{{\end{{document}}}}\begin{{document}}\noindent
\fi
{{{colours}\begin{{tikzpicture}}[x=1pt, y=-1pt, every node/.style={{inner sep=0pt}},
  {styles}]
\useasboundingbox (0,0) rectangle ({size});
{body}\end{{tikzpicture}}}}%
\attractorend
",
        title = letters::text(title)
    )
}

/// Writes shapes as commands, and collects the colours and styles that those need defined.
struct TikzWriter {
    scale: f64,
    colours: NumberedTable<Colour>,
    styles: NumberedTable<String>,
}

impl TikzWriter {
    /// The name by which a colour is defined.
    fn tint(&mut self, colour: Colour) -> String {
        format!("tint{}", self.colours.number(&colour))
    }

    /// Defines the style of a pen, and gives the options of a mark.
    fn options(&mut self, pen: &Pen, colour: Option<Colour>, is_text: bool) -> String {
        let tint = self.tint(pen.colour);
        let size = pen.size * self.scale;
        let style = match (is_text, pen.is_marked) {
            (true, is_bold) => {
                let series = if is_bold { "\\bfseries" } else { "" };
                format!(
                    "text={tint}, font=\\sffamily\\fontsize{{10}}{{12}}\\selectfont{series}, scale={:.3}",
                    size / 10.0
                )
            }
            _ if size == 0.0 => "draw=none".to_owned(),
            (_, true) => {
                format!("draw={tint}, line width={size:.2}pt, dash pattern=on 2pt off 1.4pt")
            }
            (_, false) => format!("draw={tint}, line width={size:.2}pt"),
        };
        self.styles
            .number(&format!("{}/.style={{{style}}}", pen.name));
        let key = if is_text { "text" } else { "fill" };
        colour.map_or(pen.name.to_owned(), |colour| {
            format!("{}, {key}={}", pen.name, self.tint(colour))
        })
    }

    /// The TikZ command that draws one shape.
    fn command(&mut self, DrawnShape { shape, pen, colour }: &DrawnShape) -> String {
        let options = self.options(pen, *colour, matches!(shape, Primitive::Text(..)));
        let scale = self.scale;
        let at = |at: Point| format!("({})", at * scale);
        match shape {
            Primitive::Curve(curve) if curve.is_straight() => {
                format!("\\path[{options}] {} -- {};", at(curve.from), at(curve.to))
            }
            Primitive::Curve(curve) => {
                // TikZ has only cubic curves, and these control points give the same one.
                let [a, b] =
                    [curve.from, curve.to].map(|end| at(end + (curve.control - end) * (2.0 / 3.0)));
                format!(
                    "\\path[{options}] {} .. controls {a} and {b} .. {};",
                    at(curve.from),
                    at(curve.to)
                )
            }
            Primitive::Triangle(corners) => {
                format!(
                    "\\path[{options}] {} -- cycle;",
                    corners.map(at).join(" -- ")
                )
            }
            Primitive::Rounded(area, radius) if area.size.x == 2.0 * radius => {
                format!(
                    "\\path[{options}] {} circle ({:.2}pt);",
                    at(area.centre),
                    radius * scale
                )
            }
            Primitive::Rounded(area, radius) => {
                let low = at(area.low());
                let high = at(area.high());
                format!(
                    "\\path[{options}, rounded corners={:.2}pt] {low} rectangle {high};",
                    radius * scale
                )
            }
            Primitive::Text(middle, anchor, text) => {
                let anchor = match anchor {
                    Anchor::Start => "base west",
                    Anchor::Middle => "base",
                    Anchor::End => "base east",
                };
                let base = at(*middle + point(0.0, 0.34 * pen.size));
                format!(
                    "\\node[{options}, anchor={anchor}] at {base} {{{}}};",
                    letters::text(text)
                )
            }
        }
    }
}
