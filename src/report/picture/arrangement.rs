//! Where the names and the tags stand around the nodes, so that they hide least.

use super::drawing::{HALO, LINE, RADIUS};
use super::geometry::{Area, Curve, Point, point};

/// The nodes and links, and the room that their texts need at the usual size of letters.
#[derive(Default)]
pub struct Skeleton {
    pub places: Vec<Point>,
    pub links: Vec<Curve>,
    /// The middles of the links and the arrows, which may bend out beyond the nodes.
    pub bends: Vec<Point>,
    /// For each node, its largest label and its largest tag. A large network has none.
    pub label_sizes: Vec<Point>,
    pub tag_sizes: Vec<Point>,
}

#[derive(Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Arrangement {
    /// By how much the letters are enlarged.
    pub letters: f64,
    /// Whether the network is given a quarter turn clockwise. Its texts stay level.
    pub is_turned: bool,
    pub places: Vec<Point>,
    /// For each node, where its name and its other variables go.
    pub labels: Vec<Label>,
    /// Likewise for the action that it has just run.
    pub tags: Vec<Point>,
    pub bounds: Area,
}

#[derive(Clone, Copy, serde::Serialize)]
pub struct Label {
    /// On the middle of the first line.
    pub at: Point,
    pub anchor: Anchor,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Anchor {
    Start,
    Middle,
    End,
}

impl Skeleton {
    pub fn arrange(&self, letters: f64, is_turned: bool) -> Arrangement {
        let turn = |at: Point| if is_turned { point(-at.y, at.x) } else { at };
        let places: Vec<Point> = self.places.iter().copied().map(turn).collect();
        let links = self.links.iter().filter(|_| !self.label_sizes.is_empty());
        let mut sheet = Sheet::new(&places, links.flat_map(|link| link.samples(8.0)).map(turn));

        let mut labels = Vec::new();
        for (&at, &size) in places.iter().zip(&self.label_sizes) {
            let (way, area) = sheet.put(at, size * letters, 1.0);
            labels.push(Label::filling(area, way, LINE * letters));
        }
        let mut tags = Vec::new();
        for (&at, &size) in places.iter().zip(&self.tag_sizes) {
            let (_, area) = sheet.put(at, size * letters, 0.3);
            tags.push(area.centre);
        }

        let nodes = places.iter().map(|&at| Area::square(at, HALO + 2.0));
        let bends = self.bends.iter().map(|&at| Area::square(turn(at), 8.0));
        let bounds = Area::around(nodes.chain(bends).chain(sheet.texts));
        Arrangement {
            letters,
            is_turned,
            places,
            labels,
            tags,
            bounds,
        }
    }
}

/// What has been drawn so far.
struct Sheet {
    centre: Point,
    /// A node or a text is here thrice, since it is worse to hide than a link.
    obstacles: Vec<Area>,
    texts: Vec<Area>,
}

impl Sheet {
    fn new(places: &[Point], along_links: impl Iterator<Item = Point>) -> Self {
        let links = along_links.map(|at| Area::square(at, 4.0));
        let nodes = places.iter().flat_map(|&at| [Area::square(at, RADIUS); 3]);
        Self {
            centre: Point::mean(places.iter().copied()).unwrap_or_default(),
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
        let cost = |&(way, area): &(Point, Area)| {
            let hidden: f64 = near.iter().map(|other| other.overlap(area)).sum();
            (10.0 * (hidden - 12.0 * way.dot(outwards))).round() as i64
        };
        let ways = (0..16).map(|side| Point::on_dial(f64::from(side) / 16.0));
        let (way, area) = ways
            .map(|way| (way, beside(at, way, size)))
            .min_by_key(cost)
            .expect("there are sides");
        self.obstacles.extend(
            [Area {
                size: size + point(4.0, 2.0),
                ..area
            }; 3],
        );
        self.texts.push(area);
        (way, area)
    }
}

/// An area of some size that touches a node's glow in one direction.
fn beside(at: Point, way: Point, size: Point) -> Area {
    let lean = |part: f64| (part * 1.6).clamp(-1.0, 1.0) / 2.0;
    Area {
        centre: (at + way * (HALO + 1.0) + point(size.x * lean(way.x), size.y * lean(way.y)))
            .rounded(),
        size,
    }
}

impl Label {
    fn filling(area: Area, way: Point, line: f64) -> Self {
        let (x, anchor) = match way.x {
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
