//! Which processors look alike to the actions, so that they can share a table of moves.

use crate::ir::{Binary, Expr, ExprKind, Protocol, Unary};
use crate::system::System;

/// Tells apart processors whose actions could differ in the same view.
///
/// Two are alike if adding a constant to every position takes all that one can name to all that the other can.
pub struct SymmetryClasses {
    /// Whether the actions use something that may differ at every processor.
    is_personal: bool,
    uses_sides: bool,
    uses_parents: bool,
}

/// A processor with a longer signature is taken to be like no other.
const LONGEST_SIGNATURE: usize = 256;

impl SymmetryClasses {
    pub fn of(protocol: &Protocol) -> Self {
        let mut classes = Self {
            is_personal: false,
            uses_sides: false,
            uses_parents: false,
        };
        for root in protocol
            .actions
            .iter()
            .flat_map(|action| action.expressions())
        {
            root.walk(&mut |expr| classes.note(expr));
        }
        classes
    }

    /// Notes what one operation can tell of a processor.
    fn note(&mut self, expr: &Expr) {
        match expr.kind {
            ExprKind::Input { .. }
            | ExprKind::Unary {
                op: Unary::Id | Unary::Index,
                ..
            }
            | ExprKind::Binary {
                op: Binary::Distance | Binary::WeightedDistance(_),
                ..
            } => self.is_personal = true,
            ExprKind::Constant(_) | ExprKind::Literal(_) => {
                self.is_personal |= expr.ty.may_hold_processor()
            }
            ExprKind::Unary {
                op: Unary::Left | Unary::Right,
                ..
            } => self.uses_sides = true,
            ExprKind::Unary {
                op: Unary::Parent | Unary::Children,
                ..
            } => self.uses_parents = true,
            _ => {}
        }
    }

    /// Writes what is equal for processors that are alike. `None` if `p` is like no other.
    pub fn signature(&self, system: &System, p: u32, signature: &mut Vec<i64>) -> Option<()> {
        let network = &system.network;
        let offset = |q: Option<u32>| q.map_or(i64::MIN, |q| i64::from(q) - i64::from(p));
        let root = network.root();
        let mut sees_root = p == root;
        signature.clear();
        signature.push(system.role(p).into());
        for &q in [p].iter().chain(network.neighbours(p)) {
            let neighbours = network.neighbours(q);
            if self.is_personal || signature.len() + neighbours.len() > LONGEST_SIGNATURE {
                return None;
            }
            signature.extend([system.relative_shape(q)?.into(), neighbours.len() as i64]);
            signature.extend(neighbours.iter().map(|&far| offset(Some(far))));
            if self.uses_sides {
                signature.extend([network.left(q), network.right(q)].map(offset));
            }
            if self.uses_parents {
                signature.push(offset(network.parent(q)));
            }
            sees_root |= neighbours.contains(&root);
        }
        signature.push(sees_root.into());
        if sees_root {
            signature.push(offset(Some(root)));
        } else {
            // Sets of processors ascend, so even a root that is out of sight has a rank among those in sight.
            let in_sight = network
                .neighbours(p)
                .iter()
                .flat_map(|&q| network.neighbours(q).iter().copied().chain([q]));
            signature.push(in_sight.filter(|&q| q < root).count() as i64);
        }
        Some(())
    }
}
