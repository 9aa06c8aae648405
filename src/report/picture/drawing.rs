//! What every picture of a film shares: colours, and the places of nodes, links, labels and arrows.

use rustc_hash::FxHashSet;
use unicode_width::UnicodeWidthChar;

use super::abbreviation::{Abbreviations, WIDEST_LABEL, shortened};
use super::arrangement::{Arrangement, Skeleton};
use super::film::{Film, Look};
use super::geometry::{Curve, Point, point};
use super::palette::{Aspect, Palette};
use crate::base::limits;

pub const RADIUS: f64 = 16.0;
/// The ring around an enabled processor.
pub const RING: f64 = RADIUS + 4.5;
/// The glow behind a highlighted one.
pub const HALO: f64 = RADIUS + 13.0;
/// The height of a line of a label, and the size of its letters.
pub const LINE: f64 = 16.0;
pub const LETTERS: f64 = 14.0;
pub const TAG_LETTERS: f64 = 11.5;
const MOST_DETAILS: usize = 3;

pub struct Drawing {
    pub palettes: Vec<Palette>,
    /// The variable that colours the nodes.
    pub coloured: Option<usize>,
    /// For each state of the film, each variable.
    pub aspects: Vec<Vec<Aspect>>,
    /// The short forms of the processors' names, and of the titles of their moves.
    pub names: Abbreviations,
    pub titles: Abbreviations,
    pub skeleton: Skeleton,
    /// As a figure has it.
    pub arrangement: Arrangement,
    /// The pairs of nodes that point at each other in some still, in both orders.
    mutual: FxHashSet<(usize, usize)>,
}

pub struct Arrow {
    pub shaft: Curve,
    pub head: [Point; 3],
}

/// About how wide a text is in a sans-serif font.
pub fn width(text: &str, size: f64) -> f64 {
    let ems = |c: char| match c {
        ' ' | 'i' | 'l' | 'j' | 't' | 'f' | 'r' | '.' | ',' | ':' | '(' | ')' | '[' | ']' => 0.35,
        'A'..='Z' | 'm' | 'w' | '=' => 0.74,
        _ => 0.58 * c.width().unwrap_or(0) as f64,
    };
    text.chars().map(ems).sum::<f64>() * size
}

pub fn tag_size(tag: &str) -> Point {
    point((width(tag, TAG_LETTERS) + 12.0).round(), 18.0)
}

impl Drawing {
    /// `layout` has links of about length 1.
    pub fn new(film: &Film, layout: &[Point], coloured: Option<usize>) -> Self {
        let palettes = Palette::all(film);
        let aspects = film.states.items.iter().map(|(node, row)| {
            (0..)
                .zip(&palettes)
                .map(|(variable, palette)| palette.aspect(film, variable, *node, row))
                .collect()
        });
        let aspects: Vec<Vec<Aspect>> = aspects.collect();
        let mut drawing = Self {
            mutual: mutual_pairs(film, &aspects),
            aspects,
            coloured: coloured.or_else(|| Palette::first_choice(&palettes)),
            palettes,
            names: Abbreviations::new((0..layout.len()).map(|node| film.name(node)), WIDEST_LABEL),
            titles: Abbreviations::new(
                film.deeds.items.iter().map(|deed| deed.title.clone()),
                WIDEST_LABEL,
            ),
            skeleton: Skeleton::default(),
            arrangement: Arrangement::default(),
        };
        drawing.place_nodes(film, layout);
        drawing.route_links(film);
        drawing.arrangement = drawing.skeleton.arrange(1.0, false);
        drawing
    }

    /// Spreads the layout so far that labels and arrows have room.
    fn place_nodes(&mut self, film: &Film, layout: &[Point]) {
        let labelled = if layout.len() <= limits::LABELLED_PROCESSORS {
            layout.len()
        } else {
            0
        };
        let (label_sizes, tag_sizes): (Vec<Point>, _) =
            (0..labelled).map(|node| self.room_for(film, node)).unzip();
        let tallest = label_sizes.iter().map(|label| label.y).fold(LINE, f64::max);
        let spacing = match (
            labelled,
            self.palettes
                .iter()
                .any(|palette| palette.pointer.is_some()),
        ) {
            (0, false) => 52.0,
            (0, true) => 78.0,
            _ => 72.0 + 1.2 * tallest,
        };
        let places = layout.iter().map(|&at| (at * spacing).rounded()).collect();
        self.skeleton = Skeleton {
            places,
            label_sizes,
            tag_sizes,
            ..Skeleton::default()
        };
    }

    fn route_links(&mut self, film: &Film) {
        if film.graph.links().count() <= limits::DRAWN_LINKS {
            self.skeleton.links = film
                .graph
                .links()
                .map(|(a, b)| self.curve(a, b, 0.0))
                .collect();
        }
        let shafts =
            film.states
                .items
                .iter()
                .zip(&self.aspects)
                .flat_map(|(&(node, _), aspects)| {
                    self.all_arrows(node, aspects).map(|(_, arrow)| arrow.shaft)
                });
        let curves = self.skeleton.links.iter().copied().chain(shafts);
        self.skeleton.bends = curves.map(|curve| curve.at(0.5)).collect();
    }

    pub fn aspects_of(&self, look: &Look) -> &[Aspect] {
        &self.aspects[look.state as usize]
    }

    /// The lines under a name: the variables that neither an arrow nor the node itself shows.
    pub fn details(&self, look: &Look) -> Vec<String> {
        let variables = self.palettes.iter().zip(self.aspects_of(look)).enumerate();
        let unseen = variables.filter(|(variable, (palette, aspect))| {
            palette.pointer.is_none()
                && (self.coloured != Some(*variable) || aspect.face.is_empty())
        });
        let lines = unseen.map(|(_, (palette, aspect))| {
            shortened(&format!("{} = {}", palette.name, aspect.text))
        });
        lines.take(MOST_DETAILS).collect()
    }

    /// Every arrow from a node, with the place of its variable among the pointers.
    pub fn all_arrows(
        &self,
        node: usize,
        aspects: &[Aspect],
    ) -> impl Iterator<Item = (usize, Arrow)> {
        let pointers = self
            .palettes
            .iter()
            .zip(aspects)
            .filter_map(|(own, aspect)| Some((own.pointer?, aspect)));
        pointers.flat_map(move |(pointer, aspect)| {
            self.arrows(node, pointer, aspect)
                .map(move |arrow| (pointer, arrow))
        })
    }

    /// The arrows of one variable from a node. Those of later pointers keep to the left of the link, and so
    /// do all between two nodes that point at each other.
    pub fn arrows(
        &self,
        node: usize,
        pointer: usize,
        aspect: &Aspect,
    ) -> impl Iterator<Item = Arrow> {
        const HEAD: f64 = 13.0;
        aspect.targets.iter().map(move |&target| {
            let (shaft, tip) = if target == node {
                let (at, way) = (
                    self.skeleton.places[node],
                    Point::on_dial(0.875 + 0.25 * pointer as f64),
                );
                let rim = |side: f64| at + (way + way.normal() * side).unit() * (RING + 2.0);
                let control = at + way * (4.2 * RADIUS);
                (
                    Curve {
                        from: rim(0.55),
                        control,
                        to: rim(-0.55) + way * (HEAD - 3.0),
                    },
                    rim(-0.55),
                )
            } else {
                let passing = if self.mutual.contains(&(node, target)) {
                    7.5
                } else {
                    0.0
                };
                let curve = self.curve(node, target, passing + 13.0 * pointer as f64);
                (
                    curve.trimmed(RADIUS - 1.0, RING + HEAD),
                    curve.trimmed(0.0, RING + 2.5).to,
                )
            };
            let way = (tip - shaft.to).unit();
            let corner = |side: f64| tip - way * HEAD + way.normal() * side;
            Arrow {
                shaft,
                head: [tip, corner(5.5), corner(-5.5)],
            }
        })
    }

    /// The way between two nodes, bent around any that stand in it, and then `aside` to the left.
    fn curve(&self, a: usize, b: usize, aside: f64) -> Curve {
        let (from, to) = (
            self.skeleton.places[a.min(b)],
            self.skeleton.places[a.max(b)],
        );
        let (way, length) = ((to - from).unit(), (to - from).length());
        let is_clear = |&bend: &f64| {
            let mut others = self
                .skeleton
                .places
                .iter()
                .map(|&at| ((at - from).dot(way) / length, (at - from).dot(way.normal())));
            others.all(|(t, off)| {
                !(0.01..0.99).contains(&t) || (off - 4.0 * bend * t * (1.0 - t)).abs() > RING + 3.0
            })
        };
        let bend = [0.0, 16.0, -16.0, 30.0, -30.0, 42.0, -42.0, 56.0, -56.0]
            .into_iter()
            .find(is_clear)
            .unwrap_or(0.0);
        Curve::bent(
            self.skeleton.places[a],
            self.skeleton.places[b],
            aside + if a < b { bend } else { -bend },
        )
    }

    /// The largest label and the largest tag that a node ever has.
    fn room_for(&self, film: &Film, node: usize) -> (Point, Point) {
        let mut looks: Vec<u32> = film.tracks[node].iter().map(|entry| entry.1).collect();
        looks.sort_unstable();
        looks.dedup();
        let (mut label, mut tag) = (
            point(width(self.names.of(&film.name(node)), LETTERS), LINE),
            Point::default(),
        );
        for look in looks
            .into_iter()
            .map(|look| &film.looks.items[look as usize])
        {
            let details = self.details(look);
            label.x = details
                .iter()
                .map(|line| width(line, LETTERS - 1.0))
                .fold(label.x, f64::max);
            label.y = label.y.max(LINE * (details.len() + 1) as f64);
            let sizes = look
                .deed
                .map(|deed| tag_size(self.titles.of(&film.deeds.items[deed as usize].title)));
            tag = sizes.filter(|size| size.x > tag.x).unwrap_or(tag);
        }
        (label, tag)
    }
}

/// `aspects` has those of each state of the film.
fn mutual_pairs(film: &Film, aspects: &[Vec<Aspect>]) -> FxHashSet<(usize, usize)> {
    let targets = |look: &Look| {
        aspects[look.state as usize]
            .iter()
            .flat_map(|aspect| aspect.targets.iter().copied())
    };
    let mut pairs = FxHashSet::default();
    for (node, track) in film.tracks.iter().enumerate() {
        for &(still, look) in track {
            for target in targets(&film.looks.items[look as usize]) {
                let points_back =
                    || targets(film.look(target, still as usize).0).any(|back| back == node);
                if !pairs.contains(&(node, target)) && points_back() {
                    pairs.extend([(node, target), (target, node)]);
                }
            }
        }
    }
    pairs
}
