//! A strip as SVG, with no style sheet, so that every viewer and editor shows it alike.

use super::arrangement::Anchor;
use super::geometry::tenths;
use super::marks::{DrawnShape, FigureCanvas, Primitive};
use super::palette::PAPER;
use crate::base::text::xml;

/// A whole SVG document, on a white background.
pub fn write(strip: &FigureCanvas, title: &str) -> String {
    let width = strip.size.x;
    let height = strip.size.y;
    let marks: String = strip
        .marks
        .iter()
        .map(|mark| element(mark) + "\n")
        .collect();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"Helvetica, Arial, sans-serif\">\n\
         <title>{}</title>\n<rect width=\"{width}\" height=\"{height}\" rx=\"8\" fill=\"{PAPER}\"/>\n{marks}</svg>\n",
        xml(title)
    )
}

/// The SVG element of one shape.
fn element(DrawnShape { shape, pen, colour }: &DrawnShape) -> String {
    let mut paint = format!(
        "fill=\"{}\"",
        colour.map_or("none".to_owned(), |colour| colour.to_string())
    );
    if pen.size > 0.0 {
        paint += &format!(" stroke=\"{}\" stroke-width=\"{}\"", pen.colour, pen.size);
        if pen.is_marked {
            paint += " stroke-dasharray=\"4 3\"";
        }
    }
    match shape {
        Primitive::Curve(curve) => format!("<path d=\"{curve}\" {paint}/>"),
        Primitive::Triangle([a, b, c]) => format!("<path d=\"M{a}L{b} {c}Z\" {paint}/>"),
        Primitive::Rounded(area, radius) => {
            let [x, y, width, height] =
                [area.low().x, area.low().y, area.size.x, area.size.y].map(tenths);
            format!(
                "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" rx=\"{radius}\" {paint}/>"
            )
        }
        Primitive::Text(at, anchor, text) => {
            let anchor = match anchor {
                Anchor::Start => "start",
                Anchor::Middle => "middle",
                Anchor::End => "end",
            };
            format!(
                "<text x=\"{}\" y=\"{}\" text-anchor=\"{anchor}\" font-size=\"{}\"{} fill=\"{}\">{}</text>",
                tenths(at.x),
                tenths(at.y + 0.35 * pen.size),
                pen.size,
                if pen.is_marked {
                    " font-weight=\"bold\""
                } else {
                    ""
                },
                colour.unwrap_or(pen.colour),
                xml(text)
            )
        }
    }
}
