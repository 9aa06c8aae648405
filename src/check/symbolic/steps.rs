//! The steps that a daemon allows, and images and closures under them.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::Result;
use super::image::{Fate, Rule, Saturation, Stage};
use super::moves::Moves;
use super::set::{Level, Set};
use super::space::SymbolicSpace;
use crate::base::model::{Daemon, StepRule};
use crate::network::Network;

/// Nodes up to which the relations of several processors are joined into one.
const CLUSTER: usize = 3_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forwards,
    Backwards,
}

/// The steps in which certain processors move and no others, as a rule for each [`Direction`].
type LocalRules = [Rc<Rule>; 2];

/// The steps in which two neighbours move together.
#[derive(Clone)]
struct PairRules {
    movers: [u32; 2],
    rules: LocalRules,
}

/// A set of steps, as a partitioned transition relation. It is never built as one diagram unless that is small.
///
/// The steps are the intersection of `parts`, `quorum` and `filter`. The other fields hold the same steps, or some of
/// them, in forms that make images quick.
pub struct StepRelation<'a> {
    pub space: &'a SymbolicSpace,
    rule: StepRule,
    /// By processor: it moves, or it is idle.
    parts: Vec<Set>,
    /// How many may move.
    quorum: Set,
    /// What else every step obeys.
    filter: Set,
    /// By processor: it moves alone.
    solos: Vec<Option<LocalRules>>,
    /// Rules for pairs of processors. They only hasten closures, so any may be left out.
    pairs: Vec<PairRules>,
    /// All steps at once, by direction.
    joint: [OnceCell<Rule>; 2],
    saturation: [OnceCell<Saturation>; 2],
}

/// The value of a cell, which is made on first use. A failure leaves the cell empty.
fn get_or_try_init<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(made) => Ok(made),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}

impl<'a> StepRelation<'a> {
    /// All the steps that a daemon allows.
    pub fn new(
        space: &'a SymbolicSpace,
        network: &Network,
        moves: &Moves,
        daemon: Daemon,
    ) -> Result<Self> {
        let rule = daemon.rule();
        let mut parts = Vec::new();
        let mut solos = Vec::new();
        for p in network.processors() {
            let mut moving = moves.relations[p as usize].clone();
            let mut idle = space.idle(p)?;
            if rule.moves_all() {
                solos.push(None);
                idle = idle.minus(&moves.enabled[p as usize])?;
            } else {
                solos.push(Some(local_rules(space, &[p], &moving)?));
            }
            if rule.excludes_neighbours() {
                for &q in network.neighbours(p) {
                    moving = moving.minus(&space.moved(q)?)?;
                }
            }
            parts.push(moving.or(&idle)?);
        }
        let pairs = match rule {
            StepRule::Any { independent: false } => pair_rules(space, network, moves)?,
            _ => Vec::new(),
        };
        Ok(Self {
            space,
            rule,
            parts,
            quorum: quorum(space, rule)?,
            filter: space.any.clone(),
            solos,
            pairs,
            joint: Default::default(),
            saturation: Default::default(),
        })
    }

    /// A copy to be restricted, and so without what has been derived for all the steps at once.
    fn fresh_copy(&self) -> Self {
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

    /// The steps in which a processor moves.
    pub fn with(&self, p: u32) -> Result<Self> {
        let mut steps = self.fresh_copy();
        steps.parts[p as usize] = self.parts[p as usize].and(&self.space.moved(p)?)?;
        if !self.rule.moves_one() {
            // That somebody moves now goes without saying.
            steps.quorum = self.space.any.clone();
        }
        for (q, solo) in (0..).zip(&mut steps.solos) {
            if q != p {
                *solo = None;
            }
        }
        steps.pairs.clear();
        Ok(steps)
    }

    /// The steps in which a processor does not move.
    pub fn without(&self, p: u32) -> Result<Self> {
        let mut steps = self.fresh_copy();
        steps.parts[p as usize] = self.parts[p as usize].minus(&self.space.moved(p)?)?;
        steps.solos[p as usize] = None;
        steps.pairs.retain(|pair| !pair.movers.contains(&p));
        Ok(steps)
    }

    /// The steps that satisfy a condition.
    pub fn such_that(&self, condition: &Set) -> Result<Self> {
        let mut steps = Self {
            filter: self.filter.and(condition)?,
            pairs: Vec::new(),
            ..self.fresh_copy()
        };
        let idle = (0..self.parts.len() as u32).map(|p| self.space.idle(p));
        let idle = idle.collect::<Result<Vec<_>>>()?;
        for (p, solo) in (0..).zip(&mut steps.solos) {
            if solo.is_some() {
                let relation = self.filtered_solo(p, &steps.filter, &idle)?;
                *solo = Some(local_rules(self.space, &[p], &relation)?);
            }
        }
        Ok(steps)
    }

    /// The steps of a filter in which a processor moves alone, without the variables for the others' moves and
    /// next states. `idle` has the steps in which each processor stands still.
    fn filtered_solo(&self, p: u32, filter: &Set, idle: &[Set]) -> Result<Set> {
        let encoding = &self.space.encoding;
        let mut alone = self.space.moved(p)?;
        let mut hidden = Vec::new();
        for &q in encoding.order.iter().rev().filter(|&&q| q != p) {
            alone = alone.and(&idle[q as usize])?;
            hidden.extend(encoding.move_of(q));
            hidden.extend(encoding.state_of(q).map(|before| before + 1));
        }
        let changes = hidden.into_iter().map(|level| (level, Fate::Quantified));
        Stage::new(alone.and(&self.parts[p as usize])?, changes)?.apply(filter)
    }

    /// The configurations one step from a set. Backwards, they may include some that spell no values.
    pub fn image(&self, set: &Set, direction: Direction) -> Result<Set> {
        if !self.rule.moves_one() {
            let joint = get_or_try_init(&self.joint[direction as usize], || {
                self.joint_rule(&self.quorum, direction)
            })?;
            return joint.image(set);
        }
        let mut image = self.space.none.clone();
        for &p in &self.space.encoding.order {
            if let Some(solo) = &self.solos[p as usize] {
                image = image.or(&solo[direction as usize].image(set)?)?;
            }
        }
        Ok(image)
    }

    /// The configurations any number of steps from a set, by paths that stay `within` another.
    pub fn closure(&self, set: &Set, within: &Set, direction: Direction) -> Result<Set> {
        let saturation = get_or_try_init(&self.saturation[direction as usize], || {
            self.new_saturation(direction)
        })?;
        saturation.close(&set.and(within)?, within)
    }

    /// Moves made one or two at a time find nearly everything, so the costly joint rule is placed to be tried last.
    fn new_saturation(&self, direction: Direction) -> Result<Saturation> {
        let mut rules = Vec::new();
        if !self.rule.moves_one() {
            // A step in which nobody moves adds nothing, and allowing it makes the rule smaller.
            rules.push(Rc::new(self.joint_rule(&self.space.any, direction)?));
        }
        let pairs = self.pairs.iter().map(|pair| &pair.rules);
        for local in pairs.chain(self.solos.iter().flatten()) {
            rules.push(local[direction as usize].clone());
        }
        Saturation::new(&self.space.store, rules)
    }

    /// A step from one configuration to another, as an assignment. There must be one.
    pub fn between(&self, source: &Set, target: &Set) -> Result<Vec<bool>> {
        let mut steps = source.and(&self.space.after(target)?)?;
        for condition in self.parts.iter().chain([&self.quorum, &self.filter]) {
            steps = steps.and(condition)?;
        }
        let step = steps.least();
        Ok(step.expect("an image has shown that there is such a step"))
    }

    /// One rule for all the steps in which a `quorum` moves.
    fn joint_rule(&self, quorum: &Set, direction: Direction) -> Result<Rule> {
        let encoding = &self.space.encoding;
        let parts = encoding.order.iter().map(|&p| &self.parts[p as usize]);
        let conjuncts: Vec<&Set> = [quorum, &self.filter].into_iter().chain(parts).collect();
        let move_levels = encoding.order.iter().flat_map(|&p| encoding.move_of(p));
        let move_levels: Vec<Level> = move_levels.collect();
        let clusters = clusters(self.space, &conjuncts, &move_levels)?;
        let written: Vec<Level> = encoding.state().collect();
        Ok(Rule {
            top: 0,
            stages: stages(self.space, clusters, &written, &move_levels, direction)?,
        })
    }
}

/// The steps in which exactly one processor moves, if the rule says so, or else at least one.
fn quorum(space: &SymbolicSpace, rule: StepRule) -> Result<Set> {
    // Both speak of the processors below the current one.
    let mut nobody = space.any.clone();
    let mut quorum = space.none.clone();
    for &p in space.encoding.order.iter().rev() {
        let moved = space.moved(p)?;
        let beside_p = if rule.moves_one() {
            &nobody
        } else {
            &space.any
        };
        quorum = moved.select(beside_p, &quorum)?;
        nobody = nobody.minus(&moved)?;
    }
    Ok(quorum)
}

/// For each link, the steps in which its two ends move.
fn pair_rules(space: &SymbolicSpace, network: &Network, moves: &Moves) -> Result<Vec<PairRules>> {
    let mut pairs = Vec::new();
    for p in network.processors() {
        for &q in network.neighbours(p).iter().filter(|&&q| q > p) {
            let both = moves.relations[p as usize].and(&moves.relations[q as usize])?;
            pairs.push(PairRules {
                movers: [p, q],
                rules: local_rules(space, &[p, q], &both)?,
            });
        }
    }
    Ok(pairs)
}

/// The rules of a relation in which some processors move, and no others.
fn local_rules(space: &SymbolicSpace, movers: &[u32], relation: &Set) -> Result<LocalRules> {
    let encoding = &space.encoding;
    let relation = relation.exists(movers.iter().flat_map(|&p| encoding.move_of(p)))?;
    // The rule starts with the block of the highest level that it reads or writes.
    let highest = movers
        .iter()
        .map(|&p| encoding.blocks[p as usize].moved)
        .fold(relation.top(), Level::min);
    let starts = encoding.blocks.iter().map(|block| block.moved);
    let top = starts.filter(|&start| start <= highest).max().unwrap_or(0);
    let written: Vec<Level> = movers.iter().flat_map(|&p| encoding.state_of(p)).collect();
    let rule = |direction| -> Result<_> {
        let stages = stages(space, vec![relation.clone()], &written, &[], direction)?;
        Ok(Rc::new(Rule { top, stages }))
    };
    Ok([rule(Direction::Forwards)?, rule(Direction::Backwards)?])
}

/// For each level, the first and the last of some sets that depend on it.
fn uses_of_levels<'s>(
    sets: impl Iterator<Item = &'s Set>,
) -> Result<BTreeMap<Level, RangeInclusive<usize>>> {
    let mut uses = BTreeMap::new();
    for (index, set) in sets.enumerate() {
        for level in set.support()? {
            let range = uses.entry(level).or_insert(index..=index);
            *range = *range.start()..=index;
        }
    }
    Ok(uses)
}

/// Joins neighbouring conjuncts while they stay small. A `hidden` level is quantified as soon as one cluster holds
/// all its uses.
fn clusters(space: &SymbolicSpace, conjuncts: &[&Set], hidden: &[Level]) -> Result<Vec<Set>> {
    let uses = &uses_of_levels(conjuncts.iter().copied())?;
    // The hidden levels that conjunct `last` is the last to use, and that none before `first` uses.
    let finished = |first: usize, last: usize| {
        hidden.iter().copied().filter(move |level| {
            uses.get(level)
                .is_some_and(|range| *range.start() >= first && *range.end() == last)
        })
    };
    let mut clusters = Vec::new();
    let mut cluster = space.any.clone();
    let mut first = 0;
    for (index, conjunct) in conjuncts.iter().enumerate() {
        let conjunct = conjunct.exists(finished(index, index))?;
        let joined = cluster.and(&conjunct)?.exists(finished(first, index))?;
        if joined.has_more_nodes_than(CLUSTER) {
            clusters.push(std::mem::replace(&mut cluster, conjunct));
            first = index;
        } else {
            cluster = joined;
        }
    }
    clusters.push(cluster);
    Ok(clusters)
}

/// The stages of an image under the intersection of some relations, which change the levels `written` and no others.
/// Each variable is quantified after its last use (early quantification), and so are the `hidden` ones.
fn stages(
    space: &SymbolicSpace,
    relations: Vec<Set>,
    written: &[Level],
    hidden: &[Level],
    direction: Direction,
) -> Result<Vec<Stage>> {
    let uses = uses_of_levels(relations.iter())?;
    let last_use = |level: Level| uses.get(&level).map_or(0, |range| *range.end());
    let mut changes = vec![Vec::new(); relations.len()];
    for &level in hidden {
        changes[last_use(level)].push((level, Fate::Quantified));
    }
    for &before in written {
        let after = before + 1;
        if direction == Direction::Forwards {
            changes[last_use(before)].push((before, Fate::Quantified));
            changes[last_use(before).max(last_use(after))].push((after, Fate::Becomes(before)));
        } else {
            changes[last_use(after)].push((after, Fate::Quantified));
        }
    }
    let mut stages = Vec::new();
    if direction == Direction::Backwards {
        // The given set speaks of the configuration after the step.
        let to_after = written
            .iter()
            .map(|&level| (level, Fate::Becomes(level + 1)));
        stages.push(Stage::new(space.any.clone(), to_after)?);
    }
    for (relation, changes) in relations.into_iter().zip(changes) {
        stages.push(Stage::new(relation, changes)?);
    }
    Ok(stages)
}
