//! Points, boxes and curves, in pixels, with `y` growing downwards.

use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub const fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        point(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        point(self.x * factor, self.y * factor)
    }
}

impl Point {
    /// The point on the unit circle that lies so many turns clockwise from the top.
    pub fn on_dial(turns: f64) -> Self {
        let (sine, cosine) = (turns * std::f64::consts::TAU).sin_cos();
        point(sine, -cosine)
    }

    pub fn mean(points: impl IntoIterator<Item = Self>) -> Option<Self> {
        let (sum, count) = points
            .into_iter()
            .fold((Self::default(), 0), |(sum, count), at| {
                (sum + at, count + 1)
            });
        (count > 0).then(|| sum * (1.0 / f64::from(count)))
    }

    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// The vector of length 1 in this direction, or 0 if there is none.
    pub fn unit(self) -> Self {
        self * (1.0 / self.length().max(1e-9))
    }

    /// This vector after a quarter turn to the left.
    pub fn normal(self) -> Self {
        point(self.y, -self.x)
    }

    pub fn rounded(self) -> Self {
        point(self.x.round(), self.y.round())
    }
}

/// A number as files hold it: to a tenth, and never `-0`.
pub fn tenths(number: f64) -> f64 {
    (number * 10.0).round() / 10.0 + 0.0
}

impl std::fmt::Display for Point {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{},{}", tenths(self.x), tenths(self.y))
    }
}

/// A rectangle with level sides.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Area {
    pub centre: Point,
    pub size: Point,
}

impl Area {
    pub fn square(centre: Point, radius: f64) -> Self {
        Self {
            centre,
            size: point(2.0 * radius, 2.0 * radius),
        }
    }

    /// The least area that holds all of these.
    pub fn around(areas: impl IntoIterator<Item = Self>) -> Self {
        let mut areas = areas.into_iter();
        let first = areas.next().unwrap_or_default();
        let mut low = first.low();
        let mut high = first.high();
        for area in areas {
            low = point(low.x.min(area.low().x), low.y.min(area.low().y));
            high = point(high.x.max(area.high().x), high.y.max(area.high().y));
        }
        Self {
            centre: (low + high) * 0.5,
            size: high - low,
        }
    }

    /// The top left corner.
    pub fn low(self) -> Point {
        self.centre - self.size * 0.5
    }

    /// The bottom right corner.
    pub fn high(self) -> Point {
        self.centre + self.size * 0.5
    }

    /// The area that two rectangles share.
    pub fn overlap(self, other: Self) -> f64 {
        let width = self.high().x.min(other.high().x) - self.low().x.max(other.low().x);
        let height = self.high().y.min(other.high().y) - self.low().y.max(other.low().y);
        width.max(0.0) * height.max(0.0)
    }
}

/// A quadratic Bézier curve.
#[derive(Clone, Copy, Debug)]
pub struct Bezier {
    pub from: Point,
    pub control: Point,
    pub to: Point,
}

impl Bezier {
    /// The curve whose middle lies `bend` to the left of the straight line.
    pub fn bent(from: Point, to: Point, bend: f64) -> Self {
        Self {
            from,
            control: (from + to) * 0.5 + (to - from).unit().normal() * (2.0 * bend),
            to,
        }
    }

    pub fn is_straight(self) -> bool {
        (self.control - self.from)
            .dot((self.to - self.from).unit().normal())
            .abs()
            < 0.1
    }

    /// The curve's polar form. It gives the control point of the part between the parameters `s`
    /// and `t`.
    fn blossom(self, s: f64, t: f64) -> Point {
        self.from * ((1.0 - s) * (1.0 - t))
            + self.control * (s + t - 2.0 * s * t)
            + self.to * (s * t)
    }

    /// The point at a parameter from 0 to 1.
    pub fn at(self, t: f64) -> Point {
        self.blossom(t, t)
    }

    /// Points along it, about `gap` apart.
    pub fn samples(self, gap: f64) -> impl Iterator<Item = Point> {
        let count = ((self.to - self.from).length() / gap).ceil().max(2.0) as u32;
        (1..count).map(move |index| self.at(f64::from(index) / f64::from(count)))
    }

    /// The part that lies outside a circle of the radius `first` around its start, and one of the
    /// radius `last` around its end.
    pub fn trimmed(self, first: f64, last: f64) -> Self {
        let reversed = Self {
            from: self.to,
            to: self.from,
            ..self
        };
        let start = self.leaves_circle(first);
        let end = (1.0 - reversed.leaves_circle(last)).max(start);
        Self {
            from: self.at(start),
            control: self.blossom(start, end),
            to: self.at(end),
        }
    }

    /// The parameter at which the curve leaves a circle around its start, by bisection.
    fn leaves_circle(self, radius: f64) -> f64 {
        let mut inside = 0.0_f64;
        let mut outside = 0.7;
        for _ in 0..20 {
            let middle = inside.midpoint(outside);
            if (self.at(middle) - self.from).length() < radius {
                inside = middle;
            } else {
                outside = middle;
            }
        }
        inside
    }

    pub fn shifted(self, by: Point) -> Self {
        Self {
            from: self.from + by,
            control: self.control + by,
            to: self.to + by,
        }
    }
}

/// Writes the curve as an SVG path.
impl std::fmt::Display for Bezier {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.is_straight() {
            write!(f, "M{}L{}", self.from, self.to)
        } else {
            write!(f, "M{}Q{} {}", self.from, self.control, self.to)
        }
    }
}
