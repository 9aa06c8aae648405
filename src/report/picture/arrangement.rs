//! Where the names and the tags stand around the nodes, so that they hide least.

use super::geometry::{Area, Bezier, Point, point};
use super::sizes::{HALO, LINE, RADIUS};

/// The nodes and links, and the room that their texts need at the usual size of letters.
#[derive(Default)]
pub struct Skeleton {
    pub positions: Vec<Point>,
    pub links: Vec<Bezier>,
    /// The middles of the links and the arrows, which may bend out beyond the nodes.
    pub bends: Vec<Point>,
    /// For each node, its largest label and its largest tag. A large network has none.
    pub label_sizes: Vec<Point>,
    pub tag_sizes: Vec<Point>,
}

/// Where the nodes and their texts stand, at one size of letters.
#[derive(Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Arrangement {
    /// By how much the letters are enlarged.
    pub letters: f64,
    /// Whether the network is given a quarter turn clockwise. Its texts stay level.
    pub is_turned: bool,
    #[serde(rename = "places")]
    pub positions: Vec<Point>,
    /// For each node, where its name and its other variables go.
    pub labels: Vec<NodeLabel>,
    /// For each node, the centre of the tag that names the action which it has just run.
    pub tags: Vec<Point>,
    pub bounds: Area,
}

#[derive(Clone, Copy, serde::Serialize)]
pub struct NodeLabel {
    /// The point at which the first line is anchored, at half its height.
    pub at: Point,
    pub anchor: Anchor,
}

/// Which end of a text stands at its point.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Anchor {
    Start,
    Middle,
    End,
}

impl Skeleton {
    /// Places all labels and then all tags, greedily, with the letters enlarged by the factor
    /// `letters`.
    pub fn arrange(&self, letters: f64, is_turned: bool) -> Arrangement {
        let turn = |at: Point| if is_turned { point(-at.y, at.x) } else { at };
        let positions: Vec<Point> = self.positions.iter().copied().map(turn).collect();
        let links = self.links.iter().filter(|_| !self.label_sizes.is_empty());
        let mut placer = TextPlacer::new(
            &positions,
            links.flat_map(|link| link.samples(8.0)).map(turn),
        );

        let mut labels = Vec::new();
        for (&at, &size) in positions.iter().zip(&self.label_sizes) {
            let (direction, area) = placer.put(at, size * letters, 1.0);
            labels.push(NodeLabel::filling(area, direction, LINE * letters));
        }
        let mut tags = Vec::new();
        for (&at, &size) in positions.iter().zip(&self.tag_sizes) {
            let (_, area) = placer.put(at, size * letters, 0.3);
            tags.push(area.centre);
        }

        let nodes = positions.iter().map(|&at| Area::square(at, HALO + 2.0));
        let bends = self.bends.iter().map(|&at| Area::square(turn(at), 8.0));
        let bounds = Area::around(nodes.chain(bends).chain(placer.texts));
        Arrangement {
            letters,
            is_turned,
            positions,
            labels,
            tags,
            bounds,
        }
    }
}

/// Places texts one after another, each where it covers least of what is there.
struct TextPlacer {
    centre: Point,
    /// A node or a text is here thrice, since it is worse to hide than a link.
    obstacles: Vec<Area>,
    texts: Vec<Area>,
}

impl TextPlacer {
    fn new(positions: &[Point], along_links: impl Iterator<Item = Point>) -> Self {
        let links = along_links.map(|at| Area::square(at, 4.0));
        let nodes = positions
            .iter()
            .flat_map(|&at| [Area::square(at, RADIUS); 3]);
        Self {
            centre: Point::mean(positions.iter().copied()).unwrap_or_default(),
            obstacles: links.chain(nodes).collect(),
            texts: Vec::new(),
        }
    }

    /// Puts a text on the best side of a node, and gives that direction and its area.
    /// `pull` is how much it prefers the side away from the centre.
    fn put(&mut self, at: Point, size: Point, pull: f64) -> (Point, Area) {
        let reach = Area {
            centre: at,
            size: size * 2.0 + point(3.0 * HALO, 3.0 * HALO),
        };
        let near: Vec<&Area> = self
            .obstacles
            .iter()
            .filter(|other| other.overlap(reach) > 0.0)
            .collect();
        let outwards = ((at - self.centre).unit() + point(0.02, 0.1)).unit() * pull;
        let cost = |&(direction, area): &(Point, Area)| {
            let hidden: f64 = near.iter().map(|other| other.overlap(area)).sum();
            (10.0 * (hidden - 12.0 * direction.dot(outwards))).round() as i64
        };
        let directions = (0..16).map(|side| Point::on_dial(f64::from(side) / 16.0));
        let (direction, area) = directions
            .map(|direction| (direction, beside(at, direction, size)))
            .min_by_key(cost)
            .expect("there are sides");
        self.obstacles.extend(
            [Area {
                size: size + point(4.0, 2.0),
                ..area
            }; 3],
        );
        self.texts.push(area);
        (direction, area)
    }
}

/// An area of some size that touches a node's glow in one direction.
fn beside(at: Point, direction: Point, size: Point) -> Area {
    let lean = |part: f64| (part * 1.6).clamp(-1.0, 1.0) / 2.0;
    Area {
        centre: (at
            + direction * (HALO + 1.0)
            + point(size.x * lean(direction.x), size.y * lean(direction.y)))
        .rounded(),
        size,
    }
}

impl NodeLabel {
    /// The label that fills an area which lies in some direction from its node. Its lines are
    /// aligned on the side that faces the node.
    fn filling(area: Area, direction: Point, line: f64) -> Self {
        let (x, anchor) = match direction.x {
            0.5.. => (area.low().x, Anchor::Start),
            ..-0.5 => (area.high().x, Anchor::End),
            _ => (area.centre.x, Anchor::Middle),
        };
        Self {
            at: point(x, area.low().y + line / 2.0).rounded(),
            anchor,
        }
    }
}
