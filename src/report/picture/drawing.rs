//! What every picture of a timeline shares: colours, and the places of nodes, links, labels and arrows.

use rustc_hash::FxHashSet;

use super::abbreviation::{Abbreviations, WIDEST_LABEL, shortened};
use super::arrangement::{Arrangement, Skeleton};
use super::geometry::{Bezier, Point, point};
use super::palette::{DrawnValue, Palette};
use super::sizes::{LETTERS, LINE, RADIUS, RING, tag_size, width};
use super::timeline::{Appearance, Keyframe, Timeline};
use crate::base::limits;
use crate::ir::VariableId;

/// The length of an arrowhead.
const HEAD: f64 = 13.0;

/// The most variables that are listed under a name.
const MOST_DETAILS: usize = 3;

/// The geometry and the colours of a timeline, which hold for all its snapshots.
pub struct Drawing {
    pub palettes: Vec<Palette>,
    /// The variable that colours the nodes.
    pub coloured: Option<usize>,
    /// For each state of the timeline, how each variable is drawn.
    pub drawn_values: Vec<Vec<DrawnValue>>,
    /// The short forms of the processors' names, and of the titles of their moves.
    pub names: Abbreviations,
    pub titles: Abbreviations,
    pub skeleton: Skeleton,
    /// Where the texts stand in a figure. A page makes its own arrangements.
    pub arrangement: Arrangement,
    /// The pairs of nodes that point at each other in some snapshot, in both orders.
    mutual: FxHashSet<(usize, usize)>,
}

pub struct Arrow {
    pub shaft: Bezier,
    pub head: [Point; 3],
}

impl Arrow {
    /// An arrow whose head points from the end of its shaft to `tip`.
    fn new(shaft: Bezier, tip: Point) -> Self {
        let direction = (tip - shaft.to).unit();
        let corner = |side: f64| tip - direction * HEAD + direction.normal() * side;
        Self {
            shaft,
            head: [tip, corner(5.5), corner(-5.5)],
        }
    }
}

impl Drawing {
    /// Draws a timeline. `layout` has a position for each node, with links of about length 1.
    /// `coloured` is the variable that the user chose for the colours.
    pub fn new(timeline: &Timeline, layout: &[Point], coloured: Option<usize>) -> Self {
        let palettes = Palette::all(timeline);
        let drawn_values = timeline.states.items.iter().map(|(node, row)| {
            VariableId::all()
                .zip(&palettes)
                .map(|(variable, palette)| palette.drawn_value(timeline, variable, *node, row))
                .collect()
        });
        let drawn_values: Vec<Vec<DrawnValue>> = drawn_values.collect();
        let mut drawing = Self {
            mutual: mutual_pairs(timeline, &drawn_values),
            drawn_values,
            coloured: coloured.or_else(|| Palette::first_choice(&palettes)),
            palettes,
            names: Abbreviations::new(
                (0..layout.len()).map(|node| timeline.name(node)),
                WIDEST_LABEL,
            ),
            titles: Abbreviations::new(
                timeline
                    .move_labels
                    .items
                    .iter()
                    .map(|move_label| move_label.title.clone()),
                WIDEST_LABEL,
            ),
            skeleton: Skeleton::default(),
            arrangement: Arrangement::default(),
        };
        drawing.place_nodes(timeline, layout);
        drawing.route_links(timeline);
        drawing.arrangement = drawing.skeleton.arrange(1.0, false);
        drawing
    }

    /// Spreads the layout so far that labels and arrows have room.
    fn place_nodes(&mut self, timeline: &Timeline, layout: &[Point]) {
        let labelled = if layout.len() <= limits::LABELLED_PROCESSORS {
            layout.len()
        } else {
            0
        };
        let (label_sizes, tag_sizes): (Vec<Point>, _) = (0..labelled)
            .map(|node| self.room_for(timeline, node))
            .unzip();
        let tallest = label_sizes.iter().map(|label| label.y).fold(LINE, f64::max);
        let has_arrows = self
            .palettes
            .iter()
            .any(|palette| palette.pointer.is_some());
        let spacing = match (labelled, has_arrows) {
            (0, false) => 52.0,
            (0, true) => 78.0,
            _ => 72.0 + 1.2 * tallest,
        };
        let positions = layout.iter().map(|&at| (at * spacing).rounded()).collect();
        self.skeleton = Skeleton {
            positions,
            label_sizes,
            tag_sizes,
            ..Skeleton::default()
        };
    }

    /// Finds a curve for each link, and the points up to which links and arrows bend out.
    fn route_links(&mut self, timeline: &Timeline) {
        if timeline.graph.links().count() <= limits::DRAWN_LINKS {
            self.skeleton.links = timeline
                .graph
                .links()
                .map(|(a, b)| self.curve(a, b, 0.0))
                .collect();
        }
        let shafts = timeline
            .states
            .items
            .iter()
            .zip(&self.drawn_values)
            .flat_map(|(&(node, _), drawn_values)| {
                self.all_arrows(node, drawn_values)
                    .map(|(_, arrow)| arrow.shaft)
            });
        let curves = self.skeleton.links.iter().copied().chain(shafts);
        self.skeleton.bends = curves.map(|curve| curve.at(0.5)).collect();
    }

    /// How each variable is drawn in an appearance.
    pub fn values_of(&self, appearance: &Appearance) -> &[DrawnValue] {
        &self.drawn_values[appearance.state as usize]
    }

    /// The lines under a name: the variables that neither an arrow nor the node itself shows.
    pub fn details(&self, appearance: &Appearance) -> Vec<String> {
        let variables = self
            .palettes
            .iter()
            .zip(self.values_of(appearance))
            .enumerate();
        let unseen = variables.filter(|(variable, (palette, drawn_value))| {
            palette.pointer.is_none()
                && (self.coloured != Some(*variable) || drawn_value.face.is_empty())
        });
        let lines = unseen.map(|(_, (palette, drawn_value))| {
            shortened(&format!("{} = {}", palette.name, drawn_value.text))
        });
        lines.take(MOST_DETAILS).collect()
    }

    /// Every arrow from a node, with the index of its variable among the pointers.
    pub fn all_arrows(
        &self,
        node: usize,
        drawn_values: &[DrawnValue],
    ) -> impl Iterator<Item = (usize, Arrow)> {
        let pointers = self
            .palettes
            .iter()
            .zip(drawn_values)
            .filter_map(|(own, drawn_value)| Some((own.pointer?, drawn_value)));
        pointers.flat_map(move |(pointer, drawn_value)| {
            self.arrows(node, pointer, drawn_value)
                .map(move |arrow| (pointer, arrow))
        })
    }

    /// The arrows of one variable from a node. `pointer` is the variable's index among the pointers.
    pub fn arrows(
        &self,
        node: usize,
        pointer: usize,
        value: &DrawnValue,
    ) -> impl Iterator<Item = Arrow> {
        value.targets.iter().map(move |&target| {
            if target == node {
                self.arrow_to_itself(node, pointer)
            } else {
                self.arrow_between(node, target, pointer)
            }
        })
    }

    /// A loop beside a node. Each pointer takes another quarter of the rim.
    fn arrow_to_itself(&self, node: usize, pointer: usize) -> Arrow {
        let at = self.skeleton.positions[node];
        let outwards = Point::on_dial(0.875 + 0.25 * pointer as f64);
        let rim = |side: f64| at + (outwards + outwards.normal() * side).unit() * (RING + 2.0);
        let tip = rim(-0.55);
        let shaft = Bezier {
            from: rim(0.55),
            control: at + outwards * (4.2 * RADIUS),
            to: tip + outwards * (HEAD - 3.0),
        };
        Arrow::new(shaft, tip)
    }

    /// An arrow along a link. Those of later pointers keep to the left of the link, and so do all
    /// between two nodes that point at each other.
    fn arrow_between(&self, node: usize, target: usize, pointer: usize) -> Arrow {
        let passing = if self.mutual.contains(&(node, target)) {
            7.5
        } else {
            0.0
        };
        let curve = self.curve(node, target, passing + 13.0 * pointer as f64);
        let shaft = curve.trimmed(RADIUS - 1.0, RING + HEAD);
        Arrow::new(shaft, curve.trimmed(0.0, RING + 2.5).to)
    }

    /// The curve between two nodes, bent around any that stand in its way, and then `aside` to the
    /// left.
    fn curve(&self, a: usize, b: usize, aside: f64) -> Bezier {
        let positions = &self.skeleton.positions;
        // Both directions of a link must bend alike, so the bend is chosen from the smaller end.
        let from = positions[a.min(b)];
        let to = positions[a.max(b)];
        let direction = (to - from).unit();
        let length = (to - from).length();
        let passes = |bend: f64, at: Point| {
            let along = (at - from).dot(direction) / length;
            let across = (at - from).dot(direction.normal());
            !(0.01..0.99).contains(&along)
                || (across - 4.0 * bend * along * (1.0 - along)).abs() > RING + 3.0
        };
        let is_clear = |&bend: &f64| positions.iter().all(|&at| passes(bend, at));
        let bend = [0.0, 16.0, -16.0, 30.0, -30.0, 42.0, -42.0, 56.0, -56.0]
            .into_iter()
            .find(is_clear)
            .unwrap_or(0.0);
        Bezier::bent(
            self.skeleton.positions[a],
            self.skeleton.positions[b],
            aside + if a < b { bend } else { -bend },
        )
    }

    /// The sizes of the largest label and of the largest tag that a node ever has.
    fn room_for(&self, timeline: &Timeline, node: usize) -> (Point, Point) {
        let mut numbers: Vec<u32> = timeline.tracks[node]
            .iter()
            .map(|keyframe| keyframe.appearance)
            .collect();
        numbers.sort_unstable();
        numbers.dedup();
        let mut label = point(width(self.names.of(&timeline.name(node)), LETTERS), LINE);
        let mut tag = Point::default();
        for number in numbers {
            let appearance = &timeline.appearances.items[number as usize];
            let details = self.details(appearance);
            for line in &details {
                label.x = label.x.max(width(line, LETTERS - 1.0));
            }
            label.y = label.y.max(LINE * (details.len() + 1) as f64);
            if let Some(move_label) = appearance.move_label {
                let title = &timeline.move_labels.items[move_label as usize].title;
                let size = tag_size(self.titles.of(title));
                if size.x > tag.x {
                    tag = size;
                }
            }
        }
        (label, tag)
    }
}

/// The pairs of nodes that point at each other in some snapshot, in both orders. `drawn_values` has
/// the variables of each state of the timeline.
fn mutual_pairs(
    timeline: &Timeline,
    drawn_values: &[Vec<DrawnValue>],
) -> FxHashSet<(usize, usize)> {
    let targets = |appearance: &Appearance| {
        drawn_values[appearance.state as usize]
            .iter()
            .flat_map(|drawn_value| drawn_value.targets.iter().copied())
    };
    let mut pairs = FxHashSet::default();
    for (node, track) in timeline.tracks.iter().enumerate() {
        for &Keyframe {
            snapshot,
            appearance,
        } in track
        {
            for target in targets(&timeline.appearances.items[appearance as usize]) {
                let points_back = || {
                    targets(timeline.appearance(target, snapshot as usize)).any(|back| back == node)
                };
                if !pairs.contains(&(node, target)) && points_back() {
                    pairs.extend([(node, target), (target, node)]);
                }
            }
        }
    }
    pairs
}
