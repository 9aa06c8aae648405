//! The steps that a daemon allows, and images and closures under them.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::Result;
use super::image::{Fate, Rule, Saturation, Stage};
use super::moves::Moves;
use super::set::{Level, Set};
use super::space::Space;
use crate::base::model::{Daemon, StepRule};
use crate::network::Network;

/// Nodes up to which the relations of several processors are joined into one.
const CLUSTER: usize = 3_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forwards,
    Backwards,
}

/// The steps in which certain processors move, by direction.
type Local = [Rc<Rule>; 2];

/// A set of steps. It is never built as one diagram unless that is small.
pub struct Steps<'a> {
    pub space: &'a Space,
    rule: StepRule,
    /// By processor: it moves, or it is idle.
    parts: Vec<Set>,
    /// How many may move.
    quorum: Set,
    /// What else every step obeys.
    filter: Set,
    /// By processor: it moves alone.
    solos: Vec<Option<Local>>,
    /// Two neighbours move together. They only hasten closures, so any may be left out.
    pairs: Vec<([u32; 2], Local)>,
    /// All steps at once, by direction.
    joint: [OnceCell<Rule>; 2],
    saturation: [OnceCell<Saturation>; 2],
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(made) => Ok(made),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}

impl<'a> Steps<'a> {
    pub fn new(space: &'a Space, network: &Network, moves: &Moves, daemon: Daemon) -> Result<Self> {
        let rule = daemon.rule();
        let (mut parts, mut solos) = (Vec::new(), Vec::new());
        for p in network.processors() {
            let (mut moving, mut idle) = (moves.relations[p as usize].clone(), space.idle(p)?);
            solos.push(
                (!rule.moves_all())
                    .then(|| local(space, &[p], &moving))
                    .transpose()?,
            );
            if rule.moves_all() {
                idle = idle.minus(&moves.enabled[p as usize])?;
            }
            if rule.excludes_neighbours() {
                for &q in network.neighbours(p) {
                    moving = moving.minus(&space.moved(q)?)?;
                }
            }
            parts.push(moving.or(&idle)?);
        }
        let mut pairs = Vec::new();
        for p in network
            .processors()
            .filter(|_| rule == StepRule::Any { independent: false })
        {
            for &q in network.neighbours(p).iter().filter(|&&q| q > p) {
                let both = moves.relations[p as usize].and(&moves.relations[q as usize])?;
                pairs.push(([p, q], local(space, &[p, q], &both)?));
            }
        }
        let (mut nobody, mut quorum) = (space.any.clone(), space.none.clone());
        for &p in space.encoding.order.iter().rev() {
            let moved = space.moved(p)?;
            quorum = moved.select(
                if rule.moves_one() {
                    &nobody
                } else {
                    &space.any
                },
                &quorum,
            )?;
            nobody = nobody.minus(&moved)?;
        }
        let (filter, joint, saturation) =
            (space.any.clone(), Default::default(), Default::default());
        Ok(Self {
            space,
            rule,
            parts,
            quorum,
            filter,
            solos,
            pairs,
            joint,
            saturation,
        })
    }

    fn copy(&self) -> Self {
        Self {
            parts: self.parts.clone(),
            quorum: self.quorum.clone(),
            filter: self.filter.clone(),
            solos: self.solos.clone(),
            pairs: self.pairs.clone(),
            joint: Default::default(),
            saturation: Default::default(),
            ..*self
        }
    }

    /// Those in which a processor moves.
    pub fn with(&self, p: u32) -> Result<Self> {
        let (mut steps, moved) = (self.copy(), self.space.moved(p)?);
        steps.parts[p as usize] = self.parts[p as usize].and(&moved)?;
        if !self.rule.moves_one() {
            steps.quorum = self.space.any.clone();
        }
        (0..)
            .zip(&mut steps.solos)
            .filter(|&(q, _)| q != p)
            .for_each(|(_, solo)| *solo = None);
        steps.pairs.clear();
        Ok(steps)
    }

    /// Those in which it does not.
    pub fn without(&self, p: u32) -> Result<Self> {
        let mut steps = self.copy();
        steps.parts[p as usize] = self.parts[p as usize].minus(&self.space.moved(p)?)?;
        steps.solos[p as usize] = None;
        steps.pairs.retain(|pair| !pair.0.contains(&p));
        Ok(steps)
    }

    /// Those that lie in a set.
    pub fn such_that(&self, condition: &Set) -> Result<Self> {
        let (space, encoding) = (self.space, &self.space.encoding);
        let mut steps = Self {
            filter: self.filter.and(condition)?,
            pairs: Vec::new(),
            ..self.copy()
        };
        let idle: Vec<Set> = (0..self.parts.len() as u32)
            .map(|p| space.idle(p))
            .collect::<Result<_>>()?;
        for (p, rules) in (0..)
            .zip(&mut steps.solos)
            .filter(|(_, solo)| solo.is_some())
        {
            let others = encoding.order.iter().rev().copied().filter(|&q| q != p);
            let alone = others
                .clone()
                .try_fold(space.moved(p)?, |alone, q| alone.and(&idle[q as usize]))?;
            let hidden = others.flat_map(|q| {
                encoding
                    .move_of(q)
                    .chain(encoding.state_of(q).map(|bit| bit + 1))
            });
            let hide = Stage::new(
                alone.and(&self.parts[p as usize])?,
                hidden.map(|bit| (bit, Fate::Quantified)),
            )?;
            *rules = Some(local(space, &[p], &hide.apply(&steps.filter)?)?);
        }
        Ok(steps)
    }

    /// The configurations one step from a set. Backwards, they may include some that spell no values.
    pub fn image(&self, set: &Set, direction: Direction) -> Result<Set> {
        if !self.rule.moves_one() {
            return once(&self.joint[direction as usize], || {
                self.join(&self.quorum, direction)
            })?
            .image(set);
        }
        let solos = self
            .space
            .encoding
            .order
            .iter()
            .filter_map(|&p| self.solos[p as usize].as_ref());
        let mut images = solos.map(|solo| solo[direction as usize].image(set));
        images.try_fold(self.space.none.clone(), |all, image| all.or(&image?))
    }

    /// The configurations any number of steps from a set, by ways that stay in `within`.
    pub fn closure(&self, set: &Set, within: &Set, direction: Direction) -> Result<Set> {
        let saturation = once(&self.saturation[direction as usize], || {
            // Moves made one or two at a time find nearly everything, so the costly joint rule is seldom tried.
            // A step in which nobody moves adds nothing, and allowing it makes that rule smaller.
            let joint = (!self.rule.moves_one()).then(|| self.join(&self.space.any, direction));
            let local = self
                .pairs
                .iter()
                .map(|pair| &pair.1)
                .chain(self.solos.iter().flatten());
            let local = local.map(|rules| rules[direction as usize].clone());
            Saturation::new(
                &self.space.store,
                joint
                    .transpose()?
                    .map(Rc::new)
                    .into_iter()
                    .chain(local)
                    .collect(),
            )
        })?;
        saturation.close(&set.and(within)?, within)
    }

    /// A step from one configuration to another, as an assignment.
    pub fn between(&self, source: &Set, target: &Set) -> Result<Vec<bool>> {
        let ends = source.and(&self.space.after(target)?)?;
        let mut conditions = self.parts.iter().chain([&self.quorum, &self.filter]);
        let steps = conditions.try_fold(ends, |steps, condition| steps.and(condition))?;
        Ok(steps
            .least()
            .expect("an image has shown that there is such a step"))
    }

    /// Joins neighbouring parts while they stay small, and drops each variable after its last use.
    fn join(&self, quorum: &Set, direction: Direction) -> Result<Rule> {
        let (space, encoding) = (self.space, &self.space.encoding);
        let parts = encoding.order.iter().map(|&p| &self.parts[p as usize]);
        let conditions: Vec<&Set> = [quorum, &self.filter].into_iter().chain(parts).collect();
        let moves = || encoding.order.iter().flat_map(|&p| encoding.move_of(p));
        let mut users = BTreeMap::<Level, (usize, usize)>::new();
        for (number, condition) in conditions.iter().enumerate() {
            condition
                .support()?
                .into_iter()
                .for_each(|level| users.entry(level).or_insert((number, 0)).1 = number);
        }
        // Who moves and how is forgotten within the cluster that alone speaks of it.
        let private = |first: usize, last: usize| {
            let users = &users;
            moves().filter(move |level| {
                users
                    .get(level)
                    .is_some_and(|used| used.0 >= first && used.1 == last)
            })
        };
        let (mut clusters, mut cluster, mut first) = (Vec::new(), space.any.clone(), 0);
        for (number, &condition) in conditions.iter().enumerate() {
            let condition = condition.exists(private(number, number))?;
            let joined = cluster.and(&condition)?.exists(private(first, number))?;
            if joined.has_more_nodes_than(CLUSTER) {
                clusters.push(std::mem::replace(&mut cluster, condition));
                first = number;
            } else {
                cluster = joined;
            }
        }
        clusters.push(cluster);
        Ok(Rule {
            top: 0,
            stages: stages(
                space,
                clusters,
                encoding.state().collect(),
                moves(),
                direction,
            )?,
        })
    }
}

/// The rules of a relation in which some processors move, and no others.
fn local(space: &Space, movers: &[u32], relation: &Set) -> Result<Local> {
    let encoding = &space.encoding;
    let relation = relation.exists(movers.iter().flat_map(|&p| encoding.move_of(p)))?;
    let highest = movers
        .iter()
        .map(|&p| encoding.blocks[p as usize].moved)
        .fold(relation.top(), Level::min);
    let starts = encoding.blocks.iter().map(|block| block.moved);
    let top = starts.filter(|&start| start <= highest).max().unwrap_or(0);
    let rule = |direction| -> Result<_> {
        let written = movers.iter().flat_map(|&p| encoding.state_of(p)).collect();
        Ok(Rc::new(Rule {
            top,
            stages: stages(space, vec![relation.clone()], written, 0..0, direction)?,
        }))
    };
    Ok([rule(Direction::Forwards)?, rule(Direction::Backwards)?])
}

/// The image under the intersection of some relations, which change the bits `written` and no others.
fn stages(
    space: &Space,
    relations: Vec<Set>,
    written: Vec<Level>,
    hidden: impl Iterator<Item = Level>,
    direction: Direction,
) -> Result<Vec<Stage>> {
    let mut last_uses = BTreeMap::new();
    for (number, relation) in relations.iter().enumerate() {
        last_uses.extend(relation.support()?.into_iter().map(|level| (level, number)));
    }
    let last_use = |level: Level| last_uses.get(&level).copied().unwrap_or(0);
    let mut changes = vec![Vec::new(); relations.len()];
    hidden.for_each(|level| changes[last_use(level)].push((level, Fate::Quantified)));
    for &before in &written {
        let after = before + 1;
        if direction == Direction::Forwards {
            changes[last_use(before)].push((before, Fate::Quantified));
            changes[last_use(before).max(last_use(after))].push((after, Fate::Becomes(before)));
        } else {
            changes[last_use(after)].push((after, Fate::Quantified));
        }
    }
    let delay = written
        .iter()
        .map(|&before| (before, Fate::Becomes(before + 1)));
    let delay = (direction == Direction::Backwards).then(|| Stage::new(space.any.clone(), delay));
    delay
        .into_iter()
        .chain(
            relations
                .into_iter()
                .zip(changes)
                .map(|(set, changes)| Stage::new(set, changes)),
        )
        .collect()
}
