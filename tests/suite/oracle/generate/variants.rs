//! Files that extend the protocol so far, or put a layer above it.

use super::statements::Draws;
use super::{Generator, Scope, Sort};
use crate::oracle::naive::variants::name;
use crate::oracle::term::Term;

impl Generator {
    pub(super) fn add_variant(&mut self, reach: i32, draws: Draws) {
        let dropped = self.fresh("dropped");
        self.add(&format!("(claim {dropped} (always false))"));
        let mut protocol = self.world.protocol.clone();
        protocol.extend(&[Term::read(self.dice.word("extends above"))]);
        self.adopt(protocol);

        self.add(&format!("(remove-claim {dropped})"));
        if self.dice.one_in(3) {
            self.add("(assume priority)");
        }
        self.add_requirement();
        if self.dice.one_in(3) {
            self.add("(input (w p) (Δ p))");
        }
        if !self.definitions.is_empty() && self.dice.below(3) > 0 {
            self.replace_definition();
        }
        self.change_actions(reach, draws);
        let labels = if self.world.protocol.files.len() == 2 {
            "Push Pull"
        } else {
            "Grow Trim"
        };
        for _ in 0..self.dice.below(3) {
            let label = self.dice.word(labels);
            let action = self.action(label, None, reach, draws);
            self.add(&action);
        }
    }

    fn replace_definition(&mut self) {
        let place = self.dice.below(self.definitions.len());
        // Later definitions may use this one, and there is no recursion.
        let later = self.definitions.split_off(place);
        let replaced = &later[0];
        let head = format!(
            "({} p {})",
            replaced.name,
            if replaced.takes_number { "a" } else { "" }
        );
        let scope = Scope::local(replaced.needs, 1);
        let mut body = self.body(replaced.sort, &scope);
        if self.dice.below(3) > 0 {
            body = format!("(if {} (inherited {head}) {body})", self.truth(&scope));
        }
        let kind = if replaced.sort == Sort::Truth {
            "predicate"
        } else {
            "macro"
        };
        self.add(&format!("({kind} {head} {body})"));
        self.definitions.extend(later);
    }

    /// Removes a label, and restates others in the inherited order.
    fn change_actions(&mut self, reach: i32, draws: Draws) {
        let removed = self.dice.pick(&self.labels);
        if self.labels.iter().any(|&label| label != removed) && self.dice.one_in(3) {
            self.add(&format!("(remove {removed})"));
            self.labels.retain(|&label| label != removed);
        }
        let mut restated = self.labels.clone();
        restated.retain(|_| self.dice.one_in(2));
        let layers = self.world.protocol.layers.clone();
        let mut actions = String::new();
        for old in layers.iter().flat_map(|layer| &layer.actions) {
            if let Some(label) = restated.iter().find(|&&label| label == name(old)) {
                actions += &self.action(label, Some(&old.parts[1].to_string()), reach, draws);
            }
        }
        self.add(&actions);
    }

    /// A condition on the network and the constants.
    pub fn condition_on_network(&mut self) -> String {
        let number = self.dice.pick(&[
            "n",
            "m",
            "K",
            "diameter",
            "(Δ r)",
            "(id r)",
            "(sum q V true (w q))",
        ]);
        format!(
            "({} {number} {})",
            self.dice.word("< ≥ ≠"),
            2 + self.dice.below(3)
        )
    }

    /// Perhaps a `require` that the network meets, whatever a variant makes of the inputs.
    pub(super) fn add_requirement(&mut self) {
        let condition = self.condition_on_network();
        let term = Term::read(&condition);
        if !term.mentions("w") && self.world.constants().holds(&term) == Ok(true) {
            self.add(&format!("(assume require {condition})"));
        }
    }
}
