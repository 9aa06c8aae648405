//! Random expressions in which an order shows: sequences, and the local order of a processor with itself.

use super::{Generator, Place, Scope};

impl Generator {
    /// A sequence of zeros and ones.
    pub(super) fn sequence(&mut self, scope: &Scope) -> String {
        let inner = &scope.deeper();
        match self.dice.below(if scope.depth == 0 { 4 } else { 9 }) {
            0..=2 if self.has("L") => format!("(L {})", self.place(scope, 0)),
            4 | 5 => format!("(++ {} {})", self.sequence(inner), self.sequence(inner)),
            6 => format!("(take {} {})", self.sequence(inner), self.bounded(inner, 0)),
            7 => format!(
                "({} {} {})",
                self.dice.word("min max"),
                self.sequence(inner),
                self.sequence(inner)
            ),
            8 => format!("(if {} (seq) {})", self.truth(inner), self.sequence(inner)),
            _ => format!(
                "(seq (mod {} 2) {})",
                self.number(inner),
                self.dice.pick(&["", "", "0", "1"])
            ),
        }
    }

    /// An element of a sequence, or a component of a pair.
    pub(super) fn element(&mut self, scope: &Scope) -> String {
        if self.dice.one_in(4) {
            return format!("(at {} {})", self.pair(scope), self.dice.word("1 2"));
        }
        let (sequence, place) = (self.sequence(scope), self.bounded(scope, 1));
        let element = format!("(at {sequence} {place})");
        if self.dares() {
            element
        } else {
            format!("(if (≤ {place} (# {sequence})) {element} 2)")
        }
    }

    /// Anything that has a place in the owner's local order.
    pub(super) fn ported(&mut self, owner: &Place, scope: &Scope) -> String {
        if self.dice.one_in(3) {
            owner.text.clone()
        } else {
            self.pointer(owner, scope)
        }
    }

    /// Whether one member of a union around a processor is visited before another.
    pub(super) fn is_visited_earlier(&mut self, scope: &Scope) -> String {
        let owner = self.place(
            &Scope {
                depth: 0,
                ..scope.clone()
            },
            0,
        );
        let owner = if owner.is_name() {
            owner
        } else {
            scope.places[0].clone()
        };
        let mut members = [
            "⊥".to_owned(),
            owner.text.clone(),
            format!("(first {owner} (N {owner}))"),
        ]
        .to_vec();
        members.push(format!("(last {owner} (N {owner}))"));
        if self.has("M") {
            members.extend(["Up", "Idle"].map(String::from));
        } else if self.has("C") {
            members.push("E".to_owned());
        }
        self.dice.shuffle(&mut members);
        let mut operands = [
            self.neighbours(&owner, scope),
            format!("(set {} {})", members[0], members[1]),
        ];
        let (name, pair) = (self.fresh("q"), operands[1].clone());
        self.dice.shuffle(&mut operands);
        let first = format!(
            "(argmin {name} (∪ {}) true (if (∈ {name} {pair}) 0 1))",
            operands.join(" ")
        );
        format!("(= {first} {})", members[0])
    }
}
