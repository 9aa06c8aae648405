//! A strip as a TikZ picture, which a paper can `\input` and which also compiles alone.

use super::arrangement::Anchor;
use super::film::Table;
use super::geometry::{Point, point, tenths};
use super::palette::Colour;
use super::strip::{Mark, Pen, Shape, Strip};
use crate::report::latex::letters;

/// The most that it takes of a page, in points.
const PAGE: Point = point(450.0, 620.0);

pub fn write(strip: &Strip, title: &str) -> String {
    let scale = (PAGE.x / strip.size.x).min(PAGE.y / strip.size.y).min(0.6);
    let mut picture = Picture {
        scale,
        colours: Table::default(),
        styles: Table::default(),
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
    let (size, styles) = (strip.size * scale, picture.styles.items.join(",\n  "));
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

struct Picture {
    scale: f64,
    colours: Table<Colour>,
    styles: Table<String>,
}

impl Picture {
    fn tint(&mut self, colour: Colour) -> String {
        format!("tint{}", self.colours.number(&colour))
    }

    /// Defines the style of a pen, and gives the options of a mark.
    fn options(&mut self, pen: &Pen, colour: Option<Colour>, is_text: bool) -> String {
        let (tint, size) = (self.tint(pen.colour), pen.size * self.scale);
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

    fn command(&mut self, Mark(shape, pen, colour): &Mark) -> String {
        let (options, scale) = (
            self.options(pen, *colour, matches!(shape, Shape::Text(..))),
            self.scale,
        );
        let at = |at: Point| format!("({})", at * scale);
        match shape {
            Shape::Curve(curve) if curve.is_straight() => {
                format!("\\path[{options}] {} -- {};", at(curve.from), at(curve.to))
            }
            Shape::Curve(curve) => {
                let [a, b] =
                    [curve.from, curve.to].map(|end| at(end + (curve.control - end) * (2.0 / 3.0)));
                format!(
                    "\\path[{options}] {} .. controls {a} and {b} .. {};",
                    at(curve.from),
                    at(curve.to)
                )
            }
            Shape::Triangle(corners) => {
                format!(
                    "\\path[{options}] {} -- cycle;",
                    corners.map(at).join(" -- ")
                )
            }
            Shape::Rounded(area, radius) if area.size.x == 2.0 * radius => {
                format!(
                    "\\path[{options}] {} circle ({:.2}pt);",
                    at(area.centre),
                    radius * scale
                )
            }
            Shape::Rounded(area, radius) => {
                let (low, high) = (at(area.low()), at(area.high()));
                format!(
                    "\\path[{options}, rounded corners={:.2}pt] {low} rectangle {high};",
                    radius * scale
                )
            }
            Shape::Text(middle, anchor, text) => {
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
