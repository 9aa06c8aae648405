//! What the actions can see of a network: whose states they read, and which processors look alike to them.

use rustc_hash::FxHashMap;

use crate::network::Network;
use crate::syntax::deeper;
use crate::system::System;
use crate::typing::{Binary, Local, Op, Protocol, Term, Unary};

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
            parts(action).for_each(|term| _ = sight.widen(term, &mut locals));
        }
        sight
    }

    /// Takes in what a term reads, and says which processor the term is.
    fn widen(&mut self, term: &Term, locals: &mut FxHashMap<Local, Self>) -> Self {
        let Some((first, rest)) = term.args.split_first() else {
            let Op::Local(local) = term.op else {
                return Self::All;
            };
            return locals.get(&local).copied().unwrap_or(Self::All);
        };
        let first = deeper(|| self.widen(first, locals));
        if let Op::Let(local) = term.op {
            locals.insert(local, first);
        }
        let last = rest
            .iter()
            .fold(first, |_, arg| deeper(|| self.widen(arg, locals)));
        match (term.op, first) {
            (Op::Let(_) | Op::Call(_) | Op::Unary(Unary::InReach), _) => return last,
            (Op::Unary(Unary::Left), Self::Own) => return Self::Left,
            (Op::Unary(Unary::Right), Self::Own) => return Self::Right,
            (Op::Unary(Unary::Parent), Self::Own) => return Self::Parent,
            (Op::Read(_), Self::Own) => {}
            (Op::Read(_), _) => {
                *self = if [Self::Own, first].contains(self) {
                    first
                } else {
                    Self::All
                }
            }
            _ => {}
        }
        Self::All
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

fn parts(action: &crate::typing::Action) -> impl Iterator<Item = &Term> {
    action
        .binder
        .iter()
        .map(|(_, set)| set)
        .chain([&action.guard, &action.statement])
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
        let uses = |test: fn(&Term) -> bool| {
            protocol
                .actions
                .iter()
                .flat_map(parts)
                .any(|part| part.find(&mut |term| test(term)).is_some())
        };
        Self {
            is_personal: uses(|term| match term.op {
                Op::Input(_) | Op::Unary(Unary::Id | Unary::Index) => true,
                Op::Binary(Binary::Distance | Binary::WeightedDistance(_)) => true,
                Op::Constant(_) | Op::Literal(_) => term.ty.may_hold_processor(),
                _ => false,
            }),
            uses_sides: uses(|term| matches!(term.op, Op::Unary(Unary::Left | Unary::Right))),
            uses_parents: uses(|term| {
                matches!(term.op, Op::Unary(Unary::Parent | Unary::Children))
            }),
        }
    }

    /// Writes what is equal for processors that are alike. `None` if `p` is like no other.
    pub fn signature(&self, machine: &System, p: u32, signature: &mut Vec<i64>) -> Option<()> {
        let network = &machine.network;
        let offset = |q: Option<u32>| q.map_or(i64::MIN, |q| i64::from(q) - i64::from(p));
        let root = network.root();
        let mut sees_root = p == root;
        signature.clear();
        signature.push(machine.role(p).into());
        for &q in [p].iter().chain(network.neighbours(p)) {
            let neighbours = network.neighbours(q);
            if self.is_personal || signature.len() + neighbours.len() > LONGEST_SIGNATURE {
                return None;
            }
            signature.extend([machine.relative_shape(q)?.into(), neighbours.len() as i64]);
            signature.extend(neighbours.iter().map(|&far| offset(Some(far))));
            if self.uses_sides {
                signature.extend([network.left(q), network.right(q)].map(offset));
            }
            signature.extend(self.uses_parents.then(|| offset(network.parent(q))));
            sees_root |= neighbours.contains(&root);
        }
        // Sets of processors ascend, so even a root that is out of sight has a place among those in sight.
        let named = || {
            network
                .neighbours(p)
                .iter()
                .flat_map(|&q| network.neighbours(q).iter().copied().chain([q]))
        };
        signature.extend([
            sees_root.into(),
            if sees_root {
                offset(Some(root))
            } else {
                named().filter(|&q| q < root).count() as i64
            },
        ]);
        Some(())
    }
}
