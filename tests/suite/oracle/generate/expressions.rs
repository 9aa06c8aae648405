//! Random numbers, truths and symbols. Each draws productions until one applies.

use super::{ANYWHERE, Generator, Place, Scope, Sort};
use crate::oracle::term::Term;

pub const SIGNS: &str = "= ≠ < ≤ > ≥";

impl Generator {
    /// A number that a variable of the owner holds, or that depends on one.
    pub(super) fn reading(&mut self, scope: &Scope) -> String {
        let owner = self.place(scope, 0);
        match self.dice.pick(&self.variables) {
            "b" => format!("(if (b {owner}) 1 0)"),
            "C" if self.dares() => format!("(+ (C {owner}) 0)"),
            "C" => format!("(if (= (C {owner}) E) 2 (+ (C {owner}) 0))"),
            "M" => format!(
                "(if (= (M {owner}) {}) 1 0)",
                self.dice.word("Up Down Idle")
            ),
            "D" if owner.slack > 0 => format!("(if (= (D {owner}) ⊥) 0 (id (D {owner})))"),
            "D" => format!("(if (= (D {owner}) ⊥) 0 1)"),
            "L" if self.dice.one_in(2) => {
                format!("(if (= (L {owner}) (seq)) 2 (at (L {owner}) 1))")
            }
            set @ ("S" | "T" | "L") => format!("(# ({set} {owner}))"),
            "f" => format!("(f {owner} {})", self.index(&owner, &scope.deeper())),
            "g" if self.dares() => format!("(g {owner} {})", self.number(&scope.deeper())),
            "g" if scope.depth > 0 => {
                format!("(g {owner} (+ (mod {} 2) 1))", self.number(&scope.deeper()))
            }
            "g" => format!("(g {owner} {})", self.dice.word("1 2")),
            "t" => format!(
                "(if (< (t {owner}) (tuple {})) 1 0)",
                self.dice.pick(&["0 2", "1 0"])
            ),
            plain => format!("({plain} {owner})"),
        }
    }

    /// A number below 11 that depends without pattern on what can be read, so that any dynamics may come up.
    pub(super) fn hash(&mut self, scope: &Scope) -> String {
        let (owner, name) = (&scope.places[0], self.fresh("q"));
        let set = if scope.is_global {
            "V".to_owned()
        } else {
            format!("(N {owner})")
        };
        let only = |text: &str| Scope {
            places: vec![Place {
                text: text.into(),
                slack: 0,
                beside: None,
            }],
            ..Scope::default()
        };
        let (own, other) = (self.reading(&only(&owner.text)), self.reading(&only(&name)));
        let others = format!(
            "(sum {name} {set} true (* {other} (+ (id {name}) {})))",
            2 + self.dice.below(5)
        );
        format!(
            "(mod (^ (+ (+ {own} {others}) (* (id {owner}) {})) 3) 11)",
            self.dice.below(9)
        )
    }

    fn given(&mut self, scope: &Scope) -> String {
        let owner = self.place(scope, 0);
        match self.dice.below(8) {
            0 => self.dice.word("n m Δ diameter height K").to_owned(),
            1 if matches!(self.shape, "ring" | "line") => format!("(index {owner})"),
            2 => format!("({} {owner})", self.dice.word("id Δ w")),
            3 if scope.depth > 0 => format!("(c {owner} {})", self.index(&owner, &scope.deeper())),
            _ => self.dice.word("0 0 1 1 1 2 2 3 5").to_owned(),
        }
    }

    /// A number from `low` up to a few more, unless a fault is dared.
    pub(super) fn bounded(&mut self, scope: &Scope, low: usize) -> String {
        match self.dice.below(2) {
            _ if self.dares() => format!("(- (mod {} 4) 1)", self.number(scope)),
            0 => (low + self.dice.below(3)).to_string(),
            _ => format!("(+ (mod {} 3) {low})", self.number(scope)),
        }
    }

    pub(super) fn number(&mut self, scope: &Scope) -> String {
        let inner = &scope.deeper();
        loop {
            return match self.dice.below(if scope.depth == 0 { 7 } else { 32 }) {
                0..=2 => self.reading(scope),
                3 | 4 => self.given(scope),
                5 | 6 if !scope.numbers.is_empty() => self.dice.pick(&scope.numbers),
                7..=10 => {
                    format!(
                        "({} {} {})",
                        self.dice.word("+ + - - *"),
                        self.number(inner),
                        self.number(inner)
                    )
                }
                11 | 12 => format!(
                    "({} {} {})",
                    self.dice.word("mod div"),
                    self.number(inner),
                    self.bounded(inner, 1)
                ),
                13 => format!("({} {})", self.dice.word("- abs"), self.number(inner)),
                14 => format!(
                    "(^ {} {})",
                    self.dice.pick(&["2", "(- 2)", "n"]),
                    self.bounded(inner, 0)
                ),
                15 => {
                    format!(
                        "({} {} {})",
                        self.dice.word("min max"),
                        self.number(inner),
                        self.number(inner)
                    )
                }
                16 => format!(
                    "(if {} {} {})",
                    self.truth(inner),
                    self.number(inner),
                    self.number(inner)
                ),
                17 | 18 => {
                    let set = self.any_set(inner);
                    self.size_of(&set)
                }
                19 => {
                    let (head, set) = (self.dice.word("min max"), self.numbers(inner));
                    self.unless_empty(&set, &format!("({head} {set})"), "0")
                }
                20 => {
                    let (range, within) = self.range(inner);
                    format!(
                        "(sum {range} {} {})",
                        self.condition(&within),
                        self.number(&within)
                    )
                }
                21 => {
                    let (name, set, k) =
                        (self.fresh("i"), self.numbers(inner), self.bounded(inner, 1));
                    let kth = format!(
                        "(kth {name} {set} true {} {k})",
                        self.number(&inner.with_number(&name))
                    );
                    if self.dares() {
                        kth
                    } else {
                        format!("(if (≤ {k} {}) {kth} 0)", self.size_of(&set))
                    }
                }
                22 => {
                    let (name, set) = (self.fresh("i"), self.numbers(inner));
                    let (head, key) = (
                        self.dice.word("argmin argmax"),
                        self.key(&inner.with_number(&name)),
                    );
                    self.unless_empty(&set, &format!("({head} {name} {set} true {key})"), "1")
                }
                23 | 24 => {
                    let owner = self.place(inner, 0);
                    let Some(call) = self.call(Sort::Number, &owner, scope) else {
                        continue;
                    };
                    call
                }
                25 if scope.is_global => {
                    let (a, b) = (self.place(inner, 0), self.place(inner, 0));
                    format!("(dist {a} {b} {})", self.dice.pick(&["", "c"]))
                }
                26 if self.dares() => {
                    let edge = self.dice.pick(&[
                        "9223372036854775806",
                        "(^ 2 62)",
                        "(- 9223372036854775807)",
                    ]);
                    format!(
                        "(mod ({} {edge} {}) 5)",
                        self.dice.word("+ - *"),
                        self.number(inner)
                    )
                }
                27 => format!("(Gap {} {})", self.number(inner), self.number(inner)),
                28 | 29 => {
                    let owner = self.place(inner, 0);
                    let member = if self.dares() {
                        "r".to_owned()
                    } else {
                        self.ported(&owner, inner)
                    };
                    format!("(port {member} {owner})")
                }
                30 => self.element(inner),
                31 => format!("(# {})", self.sequence(inner)),
                _ => continue,
            };
        }
    }

    /// To count an image that ignores its own name is refused, unless a filter shows that it is meant.
    fn size_of(&mut self, set: &str) -> String {
        let is_constant_image =
            |term: &Term| term.head == "image" && !term.parts[3].mentions(&term.parts[0].head);
        match Term::read(set).any(&is_constant_image) {
            true => format!("(# (filter {} {set} true))", self.fresh("v")),
            false => format!("(# {set})"),
        }
    }

    pub(super) fn unless_empty(&mut self, set: &str, term: &str, otherwise: &str) -> String {
        if self.dares() {
            term.to_owned()
        } else {
            format!("(if (= {set} (set)) {otherwise} {term})")
        }
    }

    /// What `argmin` may go by.
    pub(super) fn key(&mut self, scope: &Scope) -> String {
        if self.dice.one_in(4) {
            self.pair(scope)
        } else {
            self.number(scope)
        }
    }

    pub(super) fn condition(&mut self, scope: &Scope) -> String {
        if self.dice.one_in(2) {
            "true".to_owned()
        } else {
            self.truth(scope)
        }
    }

    pub(super) fn pair(&mut self, scope: &Scope) -> String {
        let inner = &scope.deeper();
        match self.dice.below(if scope.depth == 0 { 3 } else { 6 }) {
            0 | 1 if self.has("t") => format!("(t {})", self.place(scope, 0)),
            3 => format!(
                "({} {} {})",
                self.dice.word("min max"),
                self.pair(inner),
                self.pair(inner)
            ),
            4 => {
                let (name, head) = (self.fresh("i"), self.dice.word("min max"));
                format!(
                    "({head} (image {name} (.. 0 2) true {}))",
                    self.pair(&inner.with_number(&name))
                )
            }
            _ => format!("(tuple {} {})", self.number(inner), self.number(inner)),
        }
    }

    /// A value of `C`, which mixes numbers and a symbol.
    pub(super) fn colour(&mut self, scope: &Scope) -> String {
        let inner = &scope.deeper();
        match self.dice.below(if scope.depth == 0 { 2 } else { 4 }) {
            0 => self.dice.word("0 1 E").to_owned(),
            1 => format!("(C {})", self.place(scope, 0)),
            2 => format!("(mod {} 2)", self.number(inner)),
            _ => format!(
                "(if {} {} {})",
                self.truth(inner),
                self.colour(inner),
                self.colour(inner)
            ),
        }
    }

    /// A value of `M`, a symbol.
    pub(super) fn mode(&mut self, scope: &Scope) -> String {
        let inner = &scope.deeper();
        match self.dice.below(if scope.depth == 0 { 2 } else { 4 }) {
            0 => self.dice.word("Up Down Idle").to_owned(),
            1 => format!("(M {})", self.place(scope, 0)),
            2 => {
                let (name, other) = (self.fresh("s"), self.mode(inner));
                format!("(argmin {name} (set Idle Down Up) true (if (= {name} {other}) 1 0))")
            }
            _ => format!(
                "(if {} {} {})",
                self.truth(inner),
                self.mode(inner),
                self.mode(inner)
            ),
        }
    }

    /// A test of a variable.
    pub(super) fn test(&mut self, scope: &Scope) -> String {
        let (owner, inner, sign) = (self.place(scope, 0), &scope.deeper(), self.dice.word("= ≠"));
        match self.dice.pick(&self.variables) {
            "b" if self.dice.one_in(2) => format!("(b {owner})"),
            "b" => format!("({sign} (b {owner}) (b {}))", self.place(scope, 0)),
            "C" => format!("({sign} (C {owner}) {})", self.colour(inner)),
            "M" if self.dice.one_in(4) => {
                format!("(∈ (M {owner}) (set Idle {}))", self.dice.word("Up Down"))
            }
            "M" => format!("({sign} (M {owner}) {})", self.mode(inner)),
            "D" => match owner.beside.clone() {
                Some(neighbour) if self.dice.one_in(2) => {
                    format!("({sign} (D {owner}) {neighbour})")
                }
                _ => format!("({sign} (D {owner}) {})", self.pointer(&owner, inner)),
            },
            "S" => format!(
                "({} {} (S {owner}))",
                self.dice.word("∈ ∉"),
                self.neighbour(&owner, inner)
            ),
            "T" => format!(
                "({} {} (T {owner}))",
                self.dice.word("∈ ∉"),
                self.number(inner)
            ),
            "L" => format!(
                "({} (L {owner}) {})",
                self.dice.word(SIGNS),
                self.sequence(inner)
            ),
            "t" => format!(
                "({} (t {owner}) {})",
                self.dice.word(SIGNS),
                self.pair(inner)
            ),
            _ => format!(
                "({} {} {})",
                self.dice.word(SIGNS),
                self.reading(scope),
                self.number(inner)
            ),
        }
    }

    pub(super) fn truth(&mut self, scope: &Scope) -> String {
        let inner = &scope.deeper();
        if scope.is_step && self.dice.one_in(3) {
            return self.event(inner);
        }
        loop {
            return match self.dice.below(if scope.depth == 0 { 5 } else { 30 }) {
                0..=2 => self.test(scope),
                3 if scope.is_global && !self.labels.is_empty() => {
                    let label = if self.dice.one_in(2) {
                        self.dice.pick(&self.labels)
                    } else {
                        ""
                    };
                    format!("(enabled {label} {})", self.place(scope, ANYWHERE / 2))
                }
                4 if scope.is_global && !self.properties.is_empty() => {
                    self.dice.pick(&self.properties)
                }
                5..=9 => {
                    format!(
                        "({} {} {})",
                        self.dice.word("∧ ∧ ∨ ∨ ⇒ ⇔"),
                        self.truth(inner),
                        self.truth(inner)
                    )
                }
                10 => format!("(¬ {})", self.truth(inner)),
                11..=14 => {
                    let (range, within) = self.range(inner);
                    format!(
                        "({} {range} {})",
                        self.dice.word("∀ ∀ ∃ ∃ ∃!"),
                        self.truth(&within)
                    )
                }
                15 | 16 => {
                    format!(
                        "({} {} {})",
                        self.dice.word(SIGNS),
                        self.number(inner),
                        self.number(inner)
                    )
                }
                17 => {
                    let signs = self.dice.pick(&["< ≤", "> ≥"]);
                    let [a, b, c] = [(); 3].map(|()| self.number(inner));
                    format!(
                        "(chained {a} {} {b} {} {c})",
                        self.dice.word(signs),
                        self.dice.word(signs)
                    )
                }
                18 => format!(
                    "(if {} {} {})",
                    self.truth(inner),
                    self.truth(inner),
                    self.truth(inner)
                ),
                19 => format!(
                    "({} {} {})",
                    self.dice.word("∈ ∉"),
                    self.number(inner),
                    self.numbers(inner)
                ),
                20 => {
                    format!(
                        "({} {} {})",
                        self.dice.word("= ≠ ⊆"),
                        self.numbers(inner),
                        self.numbers(inner)
                    )
                }
                21 => format!(
                    "({} {} {})",
                    self.dice.word("= ≠ ⊆"),
                    self.crowd(inner),
                    self.crowd(inner)
                ),
                22 => format!(
                    "({} {} {})",
                    self.dice.word("∈ ∉"),
                    self.place(inner, -1),
                    self.crowd(inner)
                ),
                23 => {
                    format!(
                        "({} {} {})",
                        self.dice.word("= ≠"),
                        self.place(inner, -1),
                        self.dice.word("r")
                    )
                }
                24 => {
                    let owner = self.place(inner, 0);
                    let a = if self.dares() {
                        self.index(&owner, inner)
                    } else {
                        self.pointer(&owner, inner)
                    };
                    format!(
                        "({} {owner} {a} {})",
                        self.dice.word("≻ ≺"),
                        self.ported(&owner, inner)
                    )
                }
                25 => format!(
                    "({} {} {})",
                    self.dice.word(SIGNS),
                    self.pair(inner),
                    self.pair(inner)
                ),
                26 => {
                    let owner = self.place(inner, 0);
                    let Some(call) = self.call(Sort::Truth, &owner, scope) else {
                        continue;
                    };
                    call
                }
                27 | 28 => self.is_visited_earlier(inner),
                29 => {
                    format!(
                        "({} {} {})",
                        self.dice.word(SIGNS),
                        self.sequence(inner),
                        self.sequence(inner)
                    )
                }
                _ => continue,
            };
        }
    }

    /// A truth that surely speaks of a step.
    pub(super) fn event(&mut self, scope: &Scope) -> String {
        let still = &Scope {
            is_step: false,
            ..scope.clone()
        };
        let label = self.dice.pick(&self.labels);
        match self.dice.below(8) {
            0 | 1 => format!("(moved {})", self.place(still, 0)),
            2 => format!("(fired {label})"),
            3 => format!("(fired {label} {})", self.place(still, 0)),
            4 => format!("(' {})", self.test(still)),
            5 => self
                .dice
                .pick(&["Alone", "(' terminal)", "(' (enabled r))"])
                .to_owned(),
            _ => {
                let number = self.reading(still);
                format!("({} (' {number}) {number})", self.dice.word(SIGNS))
            }
        }
    }
}
