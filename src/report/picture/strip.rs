//! Chosen stills as panels (i), (ii), … above a legend, in shapes that SVG and TikZ both have.

use super::abbreviation::shortened;
use super::arrangement::Anchor;
use super::drawing::{Arrow, Drawing, HALO, LETTERS, LINE, RADIUS, RING, TAG_LETTERS};
use super::drawing::{tag_size, width};
use super::film::Film;
use super::geometry::{Area, Curve, Point, point};
use super::palette::{BLANK, Colour, INK, PAPER};
use crate::base::text::printable;
use crate::trace::Header;

/// The width that a row of panels keeps to, unless the columns are given.
const ROW: f64 = 1200.0;
const GAP: f64 = 22.0;
const MUTED: Colour = Colour(0x566170);
const ACCENT: Colour = Colour(0xb8400a);

/// A way of drawing, which has a name so that a paper can restyle it.
#[derive(Clone, Copy, PartialEq)]
pub struct Pen {
    pub name: &'static str,
    pub colour: Colour,
    /// Of a line, or of letters. A line of no width is not drawn.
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

const LINK: Pen = pen("link", Colour(0xb4bcc6), 1.6, false);
const PROCESSOR: Pen = pen("processor", INK, 1.0, false);
const ENABLED: Pen = pen("enabled", INK, 2.6, false);
const HIGHLIGHT: Pen = pen("highlight", Colour(0xc9a400), 1.0, true);
const SOLID: Pen = pen("solid shape", INK, 0.0, false);
pub const POINTERS: [Pen; 3] = [
    pen("first pointer", INK, 2.8, false),
    pen("second pointer", Colour(0x0072b2), 2.4, true),
    pen("third pointer", Colour(0x009e73), 1.8, false),
];
const NAME: Pen = pen("processor name", MUTED, LETTERS, false);
const DETAIL: Pen = pen("other variable", INK, LETTERS - 1.0, false);
const TAG: Pen = pen("action", PAPER, TAG_LETTERS, true);
const CAPTION: Pen = pen("caption", INK, LETTERS + 1.0, false);
pub const GLOW: Colour = Colour(0xffe566);

pub enum Shape {
    Curve(Curve),
    Triangle([Point; 3]),
    /// With the radius of its corners, which may make it a circle.
    Rounded(Area, f64),
    Text(Point, Anchor, String),
}

/// A shape with its pen, and the colour that fills it or that its letters have in place of the pen's.
pub struct Mark(pub Shape, pub Pen, pub Option<Colour>);

#[derive(Default)]
pub struct Strip {
    pub marks: Vec<Mark>,
    pub size: Point,
    origin: Point,
}

impl Strip {
    pub fn new(
        film: &Film,
        drawing: &Drawing,
        header: &Header,
        stills: &[usize],
        columns: Option<usize>,
    ) -> Self {
        let caption = |(place, &still)| caption(film, header, place, still);
        let captions: Vec<Vec<String>> = stills.iter().enumerate().map(caption).collect();
        let widest = captions
            .iter()
            .flatten()
            .map(|line| width(line, CAPTION.size))
            .fold(0.0, f64::max);
        let lines = captions.iter().map(Vec::len).max().unwrap_or(0) as f64;
        let picture = drawing.arrangement.bounds.size;
        let panel = point(
            picture.x.max(widest) + GAP,
            picture.y + lines * (LINE + 3.0) + 1.5 * GAP,
        )
        .rounded();
        let rows = stills.len().div_ceil(((ROW / panel.x) as usize).max(1));
        let columns = columns
            .unwrap_or(stills.len().div_ceil(rows))
            .min(stills.len());

        let mut strip = Self::default();
        let keys = keys(film, drawing, stills);
        strip.size.x = keys
            .iter()
            .map(|key| key.size.x + GAP)
            .fold(panel.x * columns as f64, f64::max);
        let margin = (strip.size.x - panel.x * columns as f64) / 2.0;
        for (place, (&still, caption)) in stills.iter().zip(captions).enumerate() {
            let top = point(
                margin + panel.x * ((place % columns) as f64 + 0.5),
                panel.y * (place / columns) as f64,
            );
            strip.origin = (top + point(0.0, (GAP + picture.y) / 2.0)
                - drawing.arrangement.bounds.centre)
                .rounded();
            strip.panel(film, drawing, still);
            strip.origin = top + point(0.0, picture.y + GAP + 4.0);
            for (line, text) in (0..).zip(caption) {
                let pen = if line == 0 { CAPTION } else { DETAIL };
                strip.text(
                    point(0.0, f64::from(line) * (LINE + 3.0)),
                    Anchor::Middle,
                    text,
                    pen,
                );
            }
        }
        strip.size.y = panel.y * stills.len().div_ceil(columns) as f64;
        strip.legend(keys);
        strip.size = strip.size.rounded();
        strip
    }

    fn add(&mut self, shape: Shape, pen: Pen, colour: Option<Colour>) {
        let by = self.origin;
        let shape = match shape {
            Shape::Curve(curve) => Shape::Curve(curve.shifted(by)),
            Shape::Triangle(corners) => Shape::Triangle(corners.map(|at| at + by)),
            Shape::Rounded(area, radius) => Shape::Rounded(
                Area {
                    centre: area.centre + by,
                    ..area
                },
                radius,
            ),
            Shape::Text(at, anchor, text) => Shape::Text(at + by, anchor, text),
        };
        self.marks.push(Mark(shape, pen, colour));
    }

    fn text(&mut self, at: Point, anchor: Anchor, text: String, pen: Pen) {
        self.add(Shape::Text(at, anchor, text), pen, None);
    }

    fn arrow(&mut self, arrow: Arrow, pointer: usize) {
        let pen = POINTERS[pointer % POINTERS.len()];
        self.add(Shape::Curve(arrow.shaft), pen, None);
        self.add(Shape::Triangle(arrow.head), SOLID, Some(pen.colour));
    }

    fn tag(&mut self, centre: Point, title: &str) {
        self.add(
            Shape::Rounded(
                Area {
                    centre,
                    size: tag_size(title),
                },
                5.0,
            ),
            SOLID,
            Some(ACCENT),
        );
        self.text(centre, Anchor::Middle, title.to_owned(), TAG);
    }

    fn panel(&mut self, film: &Film, drawing: &Drawing, still: usize) {
        let nodes = || {
            drawing
                .arrangement
                .places
                .iter()
                .enumerate()
                .map(|(node, &at)| (node, at, film.look(node, still).0))
        };
        for (_, at, _) in nodes().filter(|(.., look)| film.is_highlighted(look)) {
            self.add(outline(at, HALO, false), HIGHLIGHT, Some(GLOW));
        }
        drawing
            .skeleton
            .links
            .iter()
            .for_each(|&link| self.add(Shape::Curve(link), LINK, None));
        for (node, _, look) in nodes() {
            let arrows = drawing.all_arrows(node, drawing.aspects_of(look));
            arrows.for_each(|(pointer, arrow)| self.arrow(arrow, pointer));
        }
        for (node, at, look) in nodes() {
            let aspect = drawing
                .coloured
                .map(|variable| &drawing.aspects_of(look)[variable]);
            if look.is_enabled() {
                self.add(
                    outline(at, RING, node == film.graph.root),
                    ENABLED,
                    Some(PAPER),
                );
            }
            let fill = aspect.map_or(BLANK, |aspect| aspect.fill);
            self.add(
                outline(at, RADIUS, node == film.graph.root),
                PROCESSOR,
                Some(fill),
            );
            if let Some(face) = aspect
                .map(|aspect| &aspect.face)
                .filter(|face| !face.is_empty())
            {
                let is_long = face.chars().count() > 2;
                let pen = if is_long {
                    pen("long value", INK, 11.0, true)
                } else {
                    pen("short value", INK, 16.0, true)
                };
                self.add(
                    Shape::Text(at, Anchor::Middle, face.clone()),
                    pen,
                    Some(fill.ink()),
                );
            }
        }
        for (node, (label, &tag)) in drawing
            .arrangement
            .labels
            .iter()
            .zip(&drawing.arrangement.tags)
            .enumerate()
        {
            let (look, deed) = film.look(node, still);
            self.text(
                label.at,
                label.anchor,
                drawing.names.of(&film.name(node)).to_owned(),
                NAME,
            );
            for (line, text) in (1..).zip(drawing.details(look)) {
                self.text(
                    label.at + point(0.0, LINE * f64::from(line)),
                    label.anchor,
                    text,
                    DETAIL,
                );
            }
            deed.into_iter()
                .for_each(|deed| self.tag(tag, drawing.titles.of(&deed.title)));
        }
    }

    /// Sets the keys in centred lines under the panels.
    fn legend(&mut self, keys: Vec<Self>) {
        let mut keys = keys.into_iter().peekable();
        while keys.peek().is_some() {
            let (mut line, mut used) = (Vec::new(), 0.0);
            while let Some(key) =
                keys.next_if(|key| line.is_empty() || used + key.size.x + GAP <= self.size.x)
            {
                used += key.size.x + GAP;
                line.push(key);
            }
            self.origin = point((self.size.x - used + GAP) / 2.0, self.size.y + 12.0).rounded();
            for key in line {
                key.marks
                    .into_iter()
                    .for_each(|Mark(shape, pen, colour)| self.add(shape, pen, colour));
                self.origin.x += (key.size.x + GAP).round();
            }
            self.size.y += 30.0;
        }
    }

    /// Goes on with a key: something of a width, drawn around the origin, and what it means.
    fn explain(mut self, room: f64, meaning: &str, draw: impl FnOnce(&mut Self)) -> Self {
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
}

/// The root is a square, and the others are discs.
fn outline(at: Point, radius: f64, is_root: bool) -> Shape {
    Shape::Rounded(
        Area::square(at, radius),
        if is_root {
            (radius - 10.0).max(2.5)
        } else {
            radius
        },
    )
}

/// The entries of the legend, each a little strip.
fn keys(film: &Film, drawing: &Drawing, stills: &[usize]) -> Vec<Strip> {
    let swatch = |key: Strip, meaning: &str, is_root, pen, fill| {
        key.explain(16.0, meaning, |key| {
            key.add(outline(Point::default(), 8.0, is_root), pen, Some(fill))
        })
    };
    let mut keys = Vec::new();
    if let Some(palette) = drawing.coloured.map(|variable| &drawing.palettes[variable]) {
        let title = Strip::default().explain(0.0, &format!("{}:", palette.title), |_| {});
        let add = |key, (text, fill): &(String, Colour)| {
            swatch(key, &shortened(text), false, PROCESSOR, *fill)
        };
        keys.extend((!palette.legend.is_empty()).then(|| palette.legend.iter().fold(title, add)));
    }
    for (name, pointer) in drawing
        .palettes
        .iter()
        .filter_map(|palette| Some((&palette.name, palette.pointer?)))
    {
        let shaft = Curve::bent(point(-16.0, 0.0), point(6.0, 0.0), 0.0);
        let arrow = Arrow {
            shaft,
            head: [point(16.0, 0.0), point(4.0, 5.0), point(4.0, -5.0)],
        };
        keys.push(Strip::default().explain(32.0, name, |key| key.arrow(arrow, pointer)));
    }
    keys.push(swatch(Strip::default(), "root", true, PROCESSOR, PAPER));
    keys.push(swatch(Strip::default(), "enabled", false, ENABLED, PAPER));
    let highlighted = film
        .probes
        .highlighted
        .map(|probe| printable(&film.probes.local[probe].title));
    keys.extend(highlighted.map(|title| swatch(Strip::default(), &title, false, HIGHLIGHT, GLOW)));
    let mut deeds = stills.iter().flat_map(|&still| {
        (0..drawing.arrangement.tags.len()).filter_map(move |node| film.look(node, still).1)
    });
    keys.extend(deeds.find(|deed| deed.action.is_some()).map(|deed| {
        let tag = drawing.titles.of(&deed.title);
        let draw = |key: &mut Strip| key.tag(Point::default(), tag);
        Strip::default().explain(tag_size(tag).x, "has just moved", draw)
    }));
    keys
}

/// What is written under a still: its step, and what is known of it.
pub fn describe(film: &Film, header: &Header, still: usize) -> Vec<String> {
    let own = &film.stills[still];
    let mut title = match (own.is_fault, own.step) {
        (true, step) => format!("fault after step {step}"),
        (_, 0) => "start".to_owned(),
        (_, step) => format!("step {step}"),
    };
    if own.legitimate == Some(true) {
        title += ", legitimate";
    }
    if header.loop_start == Some(own.step as usize) {
        title += ", the loop starts";
    }
    let titles = header
        .watches
        .iter()
        .chain(film.probes.global.iter().map(|probe| &probe.title));
    let watched = titles.zip(&own.watched);
    let values = watched.map(|(title, value)| {
        format!(
            "{} = {}",
            shortened(&printable(title)),
            shortened(&value.text)
        )
    });
    [title].into_iter().chain(values).collect()
}

fn caption(film: &Film, header: &Header, place: usize, still: usize) -> Vec<String> {
    let mut lines = describe(film, header, still);
    lines[0] = format!("({}) {}", roman(place + 1), lines[0]);
    lines
}

/// Up to 89, which is more panels than there can be.
fn roman(number: usize) -> String {
    let units = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    units[number / 10].replace('i', "x").replace('v', "l") + units[number % 10]
}
