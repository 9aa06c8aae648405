//! Images of sets under relations, and closures under many of them.

use std::rc::Rc;

use super::Result;
pub use super::bdd::Fate;
use super::bdd::{Renaming, Rules, StageView};
use super::set::{Level, Set, Store};

/// Intersects a set with a relation, and then quantifies and renames variables.
pub struct Stage {
    relation: Set,
    renaming: Renaming,
}

impl Stage {
    /// Variables that are not listed stay.
    pub fn new(relation: Set, changes: impl IntoIterator<Item = (Level, Fate)>) -> Result<Self> {
        let renaming = Renaming::new(&Vec::from_iter(changes), relation.store().new_tags(1)?);
        Ok(Self { relation, renaming })
    }

    fn view(&self) -> StageView<'_> {
        StageView {
            relation: self.relation.node(),
            renaming: &self.renaming,
        }
    }

    pub fn apply(&self, set: &Set) -> Result<Set> {
        set.store()
            .run(|diagrams| diagrams.image(set.node(), [self.view()].into_iter()))
    }
}

/// Some steps, as the stages that take a set to its image under them.
pub struct Rule {
    /// The steps neither read nor write a variable above this.
    pub top: Level,
    pub stages: Vec<Stage>,
}

impl Rule {
    pub fn image(&self, set: &Set) -> Result<Set> {
        self.stages
            .iter()
            .try_fold(set.clone(), |set, stage| stage.apply(&set))
    }
}

/// Closes sets under rules from the bottom of the diagram up, so that it stays near its final size.
pub struct Saturation {
    rules: Vec<Rc<Rule>>,
    first_tag: u32,
}

impl Saturation {
    /// Of rules with one top, an earlier one is tried only when the later ones add nothing.
    pub fn new(store: &Store, mut rules: Vec<Rc<Rule>>) -> Result<Self> {
        rules.sort_by_key(|rule| rule.top);
        Ok(Self {
            first_tag: store.new_tags(rules.len())?,
            rules,
        })
    }

    /// All that `set` leads to without leaving `within`, which includes it.
    pub fn close(&self, set: &Set, within: &Set) -> Result<Set> {
        set.store()
            .run(|diagrams| diagrams.saturate(set.node(), within.node(), self, 0))
    }
}

impl Rules for Saturation {
    fn top(&self, rule: usize) -> Option<Level> {
        Some(self.rules.get(rule)?.top)
    }

    fn stages(&self, rule: usize) -> impl Iterator<Item = StageView<'_>> {
        self.rules[rule].stages.iter().map(Stage::view)
    }

    fn tag(&self, rule: usize) -> u32 {
        self.first_tag + rule as u32
    }
}

impl Set {
    pub fn exists(&self, levels: impl IntoIterator<Item = Level>) -> Result<Self> {
        let changes = levels.into_iter().map(|level| (level, Fate::Quantified));
        Stage::new(self.store().constant(true), changes)?.apply(self)
    }
}
