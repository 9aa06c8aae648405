//! Keeps the nodes of any layout apart.

use crate::report::picture::geometry::Point;

/// The least distance between two nodes, which leaves room for an arrow.
pub const CLOSEST: f64 = 0.85;

/// Pushes apart the nodes that are too close, and spreads the whole if they are crowded.
pub fn separated(mut positions: Vec<Point>) -> Vec<Point> {
    for pass in 1..=200 {
        if !push_apart(&mut positions) {
            break;
        }
        if pass % 10 == 0 {
            for at in &mut positions {
                *at = *at * 1.08;
            }
        }
    }
    positions
}

/// Moves each pair of nodes that is too close to the least distance. Returns whether any moved.
fn push_apart(positions: &mut [Point]) -> bool {
    let mut has_moved = false;
    for a in 0..positions.len() {
        for b in 0..a {
            let between = positions[a] - positions[b];
            if between.dot(between) < (0.98 * CLOSEST).powi(2) {
                // Nodes on one spot part by multiples of the golden angle, so no two go the same way.
                let direction = if between.length() < 1e-6 {
                    Point::on_dial(a as f64 * 0.382)
                } else {
                    between.unit()
                };
                let push = direction * ((CLOSEST - between.length()) / 2.0);
                positions[a] = positions[a] + push;
                positions[b] = positions[b] - push;
                has_moved = true;
            }
        }
    }
    has_moved
}
