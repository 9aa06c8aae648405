//! The relational product with renaming in one pass, and saturation.

use super::cache::CacheKey;
use super::diagrams::Diagrams;
use super::types::{BddResult, EMPTY, FULL, Level, NodeId};

/// What becomes of a variable. A renaming must keep the order of those that remain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Quantified,
    Becomes(Level),
}

/// The fates of a range of variables. The others stay.
pub struct Renaming {
    first: Level,
    fates: Vec<Fate>,
    tag: u32,
}

impl Renaming {
    /// `tag` stands for it in the cache.
    pub fn new(changes: &[(Level, Fate)], tag: u32) -> Self {
        let levels = changes.iter().map(|&(level, _)| level);
        let first = levels.clone().min().unwrap_or(0);
        let end = levels.max().map_or(0, |last| last + 1);
        let mut fates: Vec<Fate> = (first..end).map(Fate::Becomes).collect();
        for &(level, fate) in changes {
            fates[(level - first) as usize] = fate;
        }
        Self { first, fates, tag }
    }
}

/// A retained relation, and what becomes of the variables after a set is intersected with it.
#[derive(Clone, Copy)]
pub struct StageView<'a> {
    pub relation: NodeId,
    pub renaming: &'a Renaming,
}

/// The rules of a saturation, by ascending top.
pub trait Rules {
    /// The highest level that a rule reads or writes. `None` past the last rule.
    fn top(&self, rule: usize) -> Option<Level>;

    fn stages(&self, rule: usize) -> impl Iterator<Item = StageView<'_>>;

    /// Stands in the cache for the closure under this rule and the later ones.
    fn tag(&self, rule: usize) -> u32;
}

impl Diagrams {
    /// Applies the stages in turn.
    pub fn image<'a>(
        &mut self,
        set: NodeId,
        mut stages: impl Iterator<Item = StageView<'a>>,
    ) -> BddResult {
        stages.try_fold(set, |set, stage| {
            self.product(set, stage.relation, stage.renaming)
        })
    }

    /// The relational product: the intersection of a set and a relation, with each variable quantified or renamed.
    fn product(&mut self, set: NodeId, relation: NodeId, renaming: &Renaming) -> BddResult {
        if set == EMPTY || relation == EMPTY {
            return Ok(EMPTY);
        }
        let level = self.top(set).min(self.top(relation));
        let fate = if level < renaming.first {
            Fate::Becomes(level)
        } else if let Some(&fate) = renaming.fates.get((level - renaming.first) as usize) {
            fate
        } else {
            // No variable from here down changes.
            return self.and(set, relation);
        };
        self.cached(CacheKey::new(renaming.tag, set, relation), |this| {
            this.uncharged += 1;
            let (set_low, set_high) = this.nodes.cofactors(set, level);
            let (relation_low, relation_high) = this.nodes.cofactors(relation, level);
            let high = this.product(set_high, relation_high, renaming)?;
            if fate == Fate::Quantified && high == FULL {
                return Ok(FULL);
            }
            let low = this.product(set_low, relation_low, renaming)?;
            match fate {
                Fate::Quantified => this.or(low, high),
                Fate::Becomes(level) => this.nodes.remake([set, relation], level, low, high),
            }
        })
    }

    /// Closes a set under the rules from `rule` on, without leaving `within`. This is the saturation of Ciardo,
    /// Lüttgen and Siminiceanu. It collects garbage as it goes, so both operands must be retained or pinned.
    pub fn saturate(
        &mut self,
        set: NodeId,
        within: NodeId,
        rules: &impl Rules,
        rule: usize,
    ) -> BddResult {
        let Some(rule_top) = rules.top(rule).filter(|_| set != EMPTY && set != within) else {
            return Ok(set);
        };
        self.cached(CacheKey::new(rules.tag(rule), set, within), |this| {
            this.uncharged += 1;
            let pinned = this.pinned.len();
            let level = this.top(set).min(this.top(within));
            let closed = if level < rule_top {
                this.saturate_cofactors(set, within, rules, rule, level)
            } else {
                this.fire_until_closed(set, within, rules, rule)
            };
            this.pinned.truncate(pinned);
            closed
        })
    }

    /// Saturates above the top of every remaining rule, where the two branches cannot lead to each other.
    fn saturate_cofactors(
        &mut self,
        set: NodeId,
        within: NodeId,
        rules: &impl Rules,
        rule: usize,
        level: Level,
    ) -> BddResult {
        let (set_low, set_high) = self.nodes.cofactors(set, level);
        let (within_low, within_high) = self.nodes.cofactors(within, level);
        let high = self.saturate(set_high, within_high, rules, rule)?;
        self.pinned.push(high);
        let low = self.saturate(set_low, within_low, rules, rule)?;
        self.pinned.push(low);
        self.collecting(|this| this.nodes.remake([set, within], level, low, high))
    }

    /// Alternates between closing a set under the later rules and applying this one, until that adds nothing.
    fn fire_until_closed(
        &mut self,
        set: NodeId,
        within: NodeId,
        rules: &impl Rules,
        rule: usize,
    ) -> BddResult {
        let pin = self.pinned.len();
        self.pinned.push(set);
        loop {
            let closed_below = self.saturate(self.pinned[pin], within, rules, rule + 1)?;
            self.pinned[pin] = closed_below;
            let grown = self.collecting(|this| {
                let image = this.image(closed_below, rules.stages(rule))?;
                let inside = this.and(image, within)?;
                this.or(closed_below, inside)
            })?;
            if grown == closed_below {
                return Ok(grown);
            }
            self.pinned[pin] = grown;
            // The loop may be long although every result is in the cache.
            self.step()?;
        }
    }
}
