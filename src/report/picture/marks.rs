//! The shapes and pens that SVG and TikZ both have, and a canvas that collects them.

use super::arrangement::Anchor;
use super::drawing::Arrow;
use super::geometry::{Area, Bezier, Point};
use super::palette::{Colour, INK, PAPER};
use super::sizes::{LETTERS, TAG_LETTERS, tag_size};

const MUTED: Colour = Colour(0x566170);

const ACCENT: Colour = Colour(0xb8400a);

/// A way of drawing, which has a name so that a paper can restyle it.
#[derive(Clone, Copy, PartialEq)]
pub struct Pen {
    pub name: &'static str,
    pub colour: Colour,
    /// The width of a line, or the size of letters. A line of no width is not drawn.
    pub size: f64,
    /// Whether a line is dashed, or letters are bold.
    pub is_marked: bool,
}

const fn pen(name: &'static str, colour: Colour, size: f64, is_marked: bool) -> Pen {
    Pen {
        name,
        colour,
        size,
        is_marked,
    }
}

pub const LINK: Pen = pen("link", Colour(0xb4bcc6), 1.6, false);

pub const PROCESSOR: Pen = pen("processor", INK, 1.0, false);

pub const ENABLED: Pen = pen("enabled", INK, 2.6, false);

pub const HIGHLIGHT: Pen = pen("highlight", Colour(0xc9a400), 1.0, true);

const SOLID: Pen = pen("solid shape", INK, 0.0, false);

pub const POINTERS: [Pen; 3] = [
    pen("first pointer", INK, 2.8, false),
    pen("second pointer", Colour(0x0072b2), 2.4, true),
    pen("third pointer", Colour(0x009e73), 1.8, false),
];

pub const NAME: Pen = pen("processor name", MUTED, LETTERS, false);

pub const DETAIL: Pen = pen("other variable", INK, LETTERS - 1.0, false);

const TAG: Pen = pen("action", PAPER, TAG_LETTERS, true);

pub const CAPTION: Pen = pen("caption", INK, LETTERS + 1.0, false);

pub const SHORT_VALUE: Pen = pen("short value", INK, 16.0, true);
pub const LONG_VALUE: Pen = pen("long value", INK, 11.0, true);

/// The fill behind a highlighted node.
pub const GLOW: Colour = Colour(0xffe566);

pub enum Primitive {
    Curve(Bezier),
    Triangle([Point; 3]),
    /// With the radius of its corners, which may make it a circle.
    Rounded(Area, f64),
    Text(Point, Anchor, String),
}

impl Primitive {
    /// The outline of a node. The root is a square, and the others are discs.
    pub fn outline(at: Point, radius: f64, is_root: bool) -> Self {
        let corners = if is_root {
            (radius - 10.0).max(2.5)
        } else {
            radius
        };
        Self::Rounded(Area::square(at, radius), corners)
    }

    fn shifted(self, by: Point) -> Self {
        match self {
            Self::Curve(curve) => Self::Curve(curve.shifted(by)),
            Self::Triangle(corners) => Self::Triangle(corners.map(|at| at + by)),
            Self::Rounded(Area { centre, size }, radius) => Self::Rounded(
                Area {
                    centre: centre + by,
                    size,
                },
                radius,
            ),
            Self::Text(at, anchor, text) => Self::Text(at + by, anchor, text),
        }
    }
}

/// One thing that is drawn.
pub struct DrawnShape {
    pub shape: Primitive,
    pub pen: Pen,
    /// The colour that fills it, or that its letters have in place of the pen's.
    pub colour: Option<Colour>,
}

/// Shapes in the order in which they are painted.
#[derive(Default)]
pub struct FigureCanvas {
    pub marks: Vec<DrawnShape>,
    pub size: Point,
    /// The point relative to which the next shapes are given.
    pub origin: Point,
}

impl FigureCanvas {
    pub fn add(&mut self, shape: Primitive, pen: Pen, colour: Option<Colour>) {
        let shape = shape.shifted(self.origin);
        self.marks.push(DrawnShape { shape, pen, colour });
    }

    pub fn text(&mut self, at: Point, anchor: Anchor, text: String, pen: Pen) {
        self.add(Primitive::Text(at, anchor, text), pen, None);
    }

    /// Adds an arrow in the pen of the variable that has the index `pointer` among the pointers.
    pub fn arrow(&mut self, arrow: Arrow, pointer: usize) {
        let pen = POINTERS[pointer % POINTERS.len()];
        self.add(Primitive::Curve(arrow.shaft), pen, None);
        self.add(Primitive::Triangle(arrow.head), SOLID, Some(pen.colour));
    }

    /// Adds the name of an action in a filled box.
    pub fn tag(&mut self, centre: Point, title: &str) {
        let area = Area {
            centre,
            size: tag_size(title),
        };
        self.add(Primitive::Rounded(area, 5.0), SOLID, Some(ACCENT));
        self.text(centre, Anchor::Middle, title.to_owned(), TAG);
    }
}
