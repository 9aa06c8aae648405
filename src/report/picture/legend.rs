//! The legend under the panels of a figure.

use super::abbreviation::shortened;
use super::arrangement::Anchor;
use super::drawing::{Arrow, Drawing};
use super::geometry::{Bezier, Point, point};
use super::marks::{DETAIL, ENABLED, FigureCanvas, GLOW, HIGHLIGHT, PROCESSOR, Pen, Primitive};
use super::palette::{Colour, PAPER, Palette};
use super::sizes::{GAP, tag_size, width};
use super::timeline::Timeline;
use crate::base::text::printable;

/// The keys that explain what these snapshots show. Each is a canvas of one line.
pub fn keys(timeline: &Timeline, drawing: &Drawing, snapshots: &[usize]) -> Vec<FigureCanvas> {
    let mut keys = Vec::new();
    if let Some(variable) = drawing.coloured
        && !drawing.palettes[variable].legend.is_empty()
    {
        keys.push(colour_key(&drawing.palettes[variable]));
    }
    for palette in &drawing.palettes {
        if let Some(pointer) = palette.pointer {
            keys.push(arrow_key(&palette.name, pointer));
        }
    }
    keys.push(FigureCanvas::default().with_swatch("root", true, PROCESSOR, PAPER));
    keys.push(FigureCanvas::default().with_swatch("enabled", false, ENABLED, PAPER));
    if let Some(probe) = timeline.probes.highlighted {
        let title = printable(&timeline.probes.local[probe].title);
        keys.push(FigureCanvas::default().with_swatch(&title, false, HIGHLIGHT, GLOW));
    }
    if let Some(tag) = first_tag(timeline, drawing, snapshots) {
        let draw = |key: &mut FigureCanvas| key.tag(Point::default(), tag);
        keys.push(FigureCanvas::default().with_sample(tag_size(tag).x, "has just moved", draw));
    }
    keys
}

/// A variable's name, and a swatch for each of its colours.
fn colour_key(palette: &Palette) -> FigureCanvas {
    let mut key = FigureCanvas::default().with_sample(0.0, &format!("{}:", palette.title), |_| {});
    for (text, fill) in &palette.legend {
        key = key.with_swatch(&shortened(text), false, PROCESSOR, *fill);
    }
    key
}

fn arrow_key(name: &str, pointer: usize) -> FigureCanvas {
    let arrow = Arrow {
        shaft: Bezier::bent(point(-16.0, 0.0), point(6.0, 0.0), 0.0),
        head: [point(16.0, 0.0), point(4.0, 5.0), point(4.0, -5.0)],
    };
    FigureCanvas::default().with_sample(32.0, name, |key| key.arrow(arrow, pointer))
}

/// The tag of the first move that these snapshots show, to serve as the example of all.
fn first_tag<'a>(
    timeline: &'a Timeline,
    drawing: &'a Drawing,
    snapshots: &[usize],
) -> Option<&'a str> {
    let tagged_nodes = 0..drawing.arrangement.tags.len();
    let first = snapshots
        .iter()
        .flat_map(|&snapshot| {
            tagged_nodes
                .clone()
                .filter_map(move |node| timeline.last_move(node, snapshot))
        })
        .find(|label| label.action.is_some())?;
    Some(drawing.titles.of(&first.title))
}

impl FigureCanvas {
    /// Sets the keys in centred lines under all that is drawn, and makes the canvas that much higher.
    pub fn add_legend(&mut self, keys: Vec<Self>) {
        let mut keys = keys.into_iter().peekable();
        while keys.peek().is_some() {
            let mut line = Vec::new();
            let mut used = 0.0;
            while let Some(key) =
                keys.next_if(|key| line.is_empty() || used + key.size.x + GAP <= self.size.x)
            {
                used += key.size.x + GAP;
                line.push(key);
            }
            self.origin = point((self.size.x - used + GAP) / 2.0, self.size.y + 12.0).rounded();
            for key in line {
                for mark in key.marks {
                    self.add(mark.shape, mark.pen, mark.colour);
                }
                self.origin.x += (key.size.x + GAP).round();
            }
            self.size.y += 30.0;
        }
    }

    /// Extends a key by a sample and what it means. `draw` puts the sample, which is `room` wide,
    /// around the origin.
    fn with_sample(mut self, room: f64, meaning: &str, draw: impl FnOnce(&mut Self)) -> Self {
        self.origin.x = self.size.x + room / 2.0;
        draw(&mut self);
        self.text(
            point(room / 2.0 + 5.0, 0.0),
            Anchor::Start,
            meaning.to_owned(),
            DETAIL,
        );
        self.size.x += room + width(meaning, DETAIL.size) + 13.0;
        self
    }

    /// Extends a key by a small node and what it means.
    fn with_swatch(self, meaning: &str, is_root: bool, pen: Pen, fill: Colour) -> Self {
        let outline = Primitive::outline(Point::default(), 8.0, is_root);
        self.with_sample(16.0, meaning, |key| key.add(outline, pen, Some(fill)))
    }
}
