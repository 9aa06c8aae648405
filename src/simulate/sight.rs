//! What the actions can see of a network: whose states they read, and which processors look alike to them.

use rustc_hash::FxHashMap;

use crate::ir::{Binary, Expr, ExprKind, Local, Node, Protocol, Stmt, StmtKind, Unary};
use crate::network::Network;
use crate::syntax::deeper;
use crate::system::System;

/// The neighbours whose variables some action reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    Own,
    Left,
    Right,
    Parent,
    All,
}

impl Sight {
    pub fn of(protocol: &Protocol) -> Self {
        let mut sight = Self::Own;
        for action in &protocol.actions {
            let mut locals = FxHashMap::from_iter([(action.processor, Self::Own)]);
            if let Some((_, set)) = &action.binder {
                sight.widen(set, &mut locals);
            }
            sight.widen(&action.guard, &mut locals);
            sight.widen_by_statement(&action.statement, &mut locals);
        }
        sight
    }

    /// Takes in what an expression reads, and says which processor its value is: `All` if that is not
    /// evident. `locals` says the same of the bound names.
    fn widen(&mut self, expr: &Expr, locals: &mut FxHashMap<Local, Self>) -> Self {
        deeper(|| match &expr.kind {
            ExprKind::Local(name) => locals.get(name).copied().unwrap_or(Self::All),
            ExprKind::Let { name, value, body } => {
                let value = self.widen(value, locals);
                locals.insert(*name, value);
                self.widen(body, locals)
            }
            ExprKind::Call { body, .. } => self.widen(body, locals),
            ExprKind::Unary { op, operand } => match (op, self.widen(operand, locals)) {
                (Unary::InReach, processor) => processor,
                (Unary::Left, Self::Own) => Self::Left,
                (Unary::Right, Self::Own) => Self::Right,
                (Unary::Parent, Self::Own) => Self::Parent,
                _ => Self::All,
            },
            ExprKind::Read { owner, index, .. } => {
                let owner = self.widen(owner, locals);
                if let Some(index) = index {
                    self.widen(index, locals);
                }
                self.include(owner);
                Self::All
            }
            _ => {
                for child in expr.children() {
                    self.widen(child, locals);
                }
                Self::All
            }
        })
    }

    /// Takes in what the expressions that belong to the statements of an action read.
    fn widen_by_statement(&mut self, statement: &Stmt, locals: &mut FxHashMap<Local, Self>) {
        for statement in statement.statements() {
            if let StmtKind::Let { name, value, .. } = &statement.kind {
                let value = self.widen(value, locals);
                locals.insert(*name, value);
                continue;
            }
            for child in statement.children() {
                if let Node::Expr(expr) = child {
                    self.widen(expr, locals);
                }
            }
        }
    }

    /// Becomes the least set that holds both this one and `other`.
    fn include(&mut self, other: Self) {
        *self = match (*self, other) {
            (Self::Own, only) | (only, Self::Own) => only,
            (one, other) if one == other => one,
            _ => Self::All,
        };
    }

    /// Whether `p` reads its neighbour `q`.
    pub fn reads(self, network: &Network, p: u32, q: u32) -> bool {
        match self {
            Self::Own => false,
            Self::Left => network.left(p) == Some(q),
            Self::Right => network.right(p) == Some(q),
            Self::Parent => network.parent(p) == Some(q),
            Self::All => true,
        }
    }
}

/// Tells apart processors whose actions could differ in the same view.
///
/// Two are alike if adding a constant to every position takes all that one can name to all that the other can.
pub struct Likeness {
    /// Whether the actions use something that may differ at every processor.
    is_personal: bool,
    uses_sides: bool,
    uses_parents: bool,
}

/// A processor with a longer signature is taken to be like no other.
const LONGEST_SIGNATURE: usize = 256;

impl Likeness {
    pub fn of(protocol: &Protocol) -> Self {
        let mut likeness = Self {
            is_personal: false,
            uses_sides: false,
            uses_parents: false,
        };
        for root in protocol
            .actions
            .iter()
            .flat_map(|action| action.expressions())
        {
            root.walk(&mut |expr| likeness.note(expr));
        }
        likeness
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
