//! Random processors and sets.

use super::{ANYWHERE, Generator, Place, Scope, Sort};

fn beside(owner: &Place, text: String) -> Place {
    Place {
        text,
        slack: owner.slack - 1,
        beside: Some(owner.text.clone()),
    }
}

impl Generator {
    /// A processor with at least this slack, more often a name bound lately.
    pub(super) fn place(&mut self, scope: &Scope, slack: i32) -> Place {
        let fitting: Vec<&Place> = scope
            .places
            .iter()
            .filter(|place| place.slack >= slack)
            .collect();
        let latest = self
            .dice
            .below(fitting.len())
            .max(self.dice.below(fitting.len()));
        let (place, inner) = (fitting[latest].clone(), &scope.deeper());
        match self.dice.below(12) {
            0 if !scope.is_global && slack == 0 && self.dares() => Place {
                text: "r".into(),
                slack,
                beside: None,
            },
            _ if place.slack <= slack.max(-1) => place,
            1 | 2 if scope.depth > 0 => beside(&place, self.neighbour(&place, inner)),
            3..=5 if self.shape == "ring" => beside(
                &place,
                format!("({} {place})", self.dice.word("left right")),
            ),
            6 | 7 if scope.depth > 0 => {
                let pointer = self.link(&place, inner);
                let text = if self.dares() {
                    pointer
                } else {
                    format!("(if (= {pointer} ⊥) {place} {pointer})")
                };
                Place {
                    text,
                    slack: place.slack - 1,
                    beside: None,
                }
            }
            _ => place,
        }
    }

    /// A neighbour of the owner.
    pub(super) fn neighbour(&mut self, owner: &Place, scope: &Scope) -> String {
        let is_beside = |place: &&Place| place.beside.as_ref() == Some(&owner.text);
        let mut known: Vec<String> = scope
            .places
            .iter()
            .filter(is_beside)
            .map(Place::to_string)
            .collect();
        known.extend(owner.beside.clone());
        match self.dice.below(6) {
            0..=3 if !known.is_empty() => self.dice.pick(&known),
            0 | 1 if self.shape == "ring" => format!("({} {owner})", self.dice.word("left right")),
            2 | 4 if scope.depth > 0 => {
                let (name, head) = (self.fresh("q"), self.dice.word("argmin argmax"));
                let key = self.key(&scope.deeper().with(beside(owner, name.clone())));
                format!("({head} {name} (N {owner}) true {key})")
            }
            _ => format!("({} {owner} (N {owner}))", self.dice.word("first last")),
        }
    }

    /// What ought to be a neighbour of the owner.
    pub(super) fn index(&mut self, owner: &Place, scope: &Scope) -> String {
        match self.dice.below(2) {
            0 if self.dares() => "r".to_owned(),
            1 if self.dares() => self.link(owner, scope),
            _ => self.neighbour(owner, scope),
        }
    }

    /// A neighbour of the owner or `⊥`, which types cannot tell apart.
    fn link(&mut self, owner: &Place, scope: &Scope) -> String {
        let inner = &scope.deeper();
        loop {
            return match self.dice.below(8) {
                0..=2 if self.has("D") => format!("(D {owner})"),
                3 if self.shape == "line" => {
                    format!("({} {owner})", self.dice.word("left right parent"))
                }
                3 if self.shape == "tree" => format!("(parent {owner})"),
                4 => {
                    let set = self.neighbours(owner, inner);
                    format!(
                        "(if (= {set} (set)) ⊥ ({} {owner} {set}))",
                        self.dice.word("first last")
                    )
                }
                5 if scope.depth > 0 => {
                    let (set, least) = (
                        self.neighbours(owner, inner),
                        if self.dares() { "≥" } else { "=" },
                    );
                    format!("(if ({least} (# {set}) 1) (only {set}) ⊥)")
                }
                6 if scope.depth > 0 => {
                    let (name, set) = (self.fresh("q"), self.neighbours(owner, inner));
                    let key = self.key(&inner.with(beside(owner, name.clone())));
                    format!(
                        "(if (= {set} (set)) ⊥ ({} {name} {set} true {key}))",
                        self.dice.word("argmin argmax")
                    )
                }
                7 if scope.depth > 0 => {
                    let Some(call) = self.call(Sort::Pointer, owner, scope) else {
                        continue;
                    };
                    call
                }
                _ => continue,
            };
        }
    }

    /// A neighbour of the owner or `⊥`.
    pub(super) fn pointer(&mut self, owner: &Place, scope: &Scope) -> String {
        match self.dice.below(4) {
            0 => "⊥".to_owned(),
            1 => self.neighbour(owner, scope),
            _ => self.link(owner, scope),
        }
    }

    pub(super) fn body(&mut self, sort: Sort, scope: &Scope) -> String {
        match sort {
            Sort::Number => self.number(scope),
            Sort::Truth => self.truth(scope),
            Sort::Pointer => self.link(&scope.places[0], scope),
            Sort::Neighbours => self.neighbours(&scope.places[0], scope),
        }
    }

    /// A set drawn from the owner's neighbours.
    pub(super) fn neighbours(&mut self, owner: &Place, scope: &Scope) -> String {
        let inner = &scope.deeper();
        loop {
            return match self.dice.below(if scope.depth == 0 { 4 } else { 12 }) {
                0 | 1 => format!("(N {owner})"),
                2 if self.has("S") => format!("(S {owner})"),
                3 if matches!(self.shape, "tree" | "line") => format!("(children {owner})"),
                4..=7 => {
                    let (name, set) = (self.fresh("q"), self.neighbours(owner, inner));
                    format!(
                        "(filter {name} {set} {})",
                        self.truth(&inner.with(beside(owner, name.clone())))
                    )
                }
                8 => {
                    let [a, b] = [(); 2].map(|()| self.neighbours(owner, inner));
                    match self.dice.word("∪ ∩ ∖") {
                        "∪" if !owner.is_name() => format!("(∩ (N {owner}) (∪ {a} {b}))"),
                        sign => format!("({sign} {a} {b})"),
                    }
                }
                9 => format!(
                    "(∖ {} (set {}))",
                    self.neighbours(owner, inner),
                    self.link(owner, inner)
                ),
                10 => {
                    let [a, b] = [(); 2].map(|()| self.neighbours(owner, inner));
                    format!("(if {} {a} {b})", self.truth(inner))
                }
                11 => {
                    let Some(call) = self.call(Sort::Neighbours, owner, scope) else {
                        continue;
                    };
                    call
                }
                _ => continue,
            };
        }
    }

    /// Some of all processors, which are visited by position.
    fn some_of_all(&mut self, scope: &Scope) -> String {
        if scope.depth == 0 || self.dice.below(3) > 0 {
            return "V".to_owned();
        }
        let place = Place {
            text: self.fresh("q"),
            slack: ANYWHERE,
            beside: None,
        };
        format!(
            "(filter {place} V {})",
            self.truth(&scope.deeper().with(place.clone()))
        )
    }

    /// Any set of processors, for uses in which the order of its members does not matter.
    pub(super) fn crowd(&mut self, scope: &Scope) -> String {
        let (inner, owner) = (&scope.deeper(), self.place(scope, 0));
        loop {
            return match self.dice.below(if scope.depth == 0 { 3 } else { 9 }) {
                0 | 1 => self.neighbours(&owner, scope),
                2 => format!(
                    "(set {} {})",
                    self.place(inner, -1),
                    self.pointer(&owner, inner)
                ),
                3 | 4 => format!(
                    "({} {} {})",
                    self.dice.word("∪ ∩ ∖"),
                    self.crowd(inner),
                    self.crowd(inner)
                ),
                5 => {
                    let (range, within) = self.range(inner);
                    let owner = self.place(&within, 0);
                    format!(
                        "(image {range} {} {})",
                        self.condition(&within),
                        self.link(&owner, &within)
                    )
                }
                6 if scope.is_global => self.some_of_all(scope),
                7 | 8 if scope.is_global => {
                    let pointers = self
                        .definitions
                        .iter()
                        .filter(|one| one.sort == Sort::Pointer && !one.takes_number);
                    let mut names: Vec<String> = pointers.map(|one| one.name.clone()).collect();
                    names.extend(self.has("D").then(|| "D".to_owned()));
                    if names.is_empty() {
                        continue;
                    }
                    format!("(chain {owner} {})", self.dice.pick(&names))
                }
                _ => continue,
            };
        }
    }

    pub(super) fn numbers(&mut self, scope: &Scope) -> String {
        let inner = &scope.deeper();
        loop {
            return match self.dice.below(if scope.depth == 0 { 3 } else { 10 }) {
                0 => self
                    .dice
                    .pick(&["(.. 0 2)", "(.. 1 K)", "(.. (- 1) 1)", "(set 2 0 70)"])
                    .to_owned(),
                1 | 2 if self.has("T") => format!("(T {})", self.place(scope, 0)),
                3 => format!("(set {} {})", self.number(inner), self.number(inner)),
                4 => format!(
                    "(.. (- (mod {} 3) 1) (mod {} 4))",
                    self.number(inner),
                    self.number(inner)
                ),
                5 => {
                    let (name, set) = (self.fresh("i"), self.numbers(inner));
                    format!(
                        "(filter {name} {set} {})",
                        self.truth(&inner.with_number(&name))
                    )
                }
                6 | 7 => {
                    let (range, within) = self.range(inner);
                    format!(
                        "(image {range} {} {})",
                        self.condition(&within),
                        self.number(&within)
                    )
                }
                8 | 9 => {
                    format!(
                        "({} {} {})",
                        self.dice.word("∪ ∩ ∖"),
                        self.numbers(inner),
                        self.numbers(inner)
                    )
                }
                _ => continue,
            };
        }
    }

    pub(super) fn any_set(&mut self, scope: &Scope) -> String {
        match self.dice.below(8) {
            0..=3 => self.crowd(scope),
            4 | 5 => self.numbers(scope),
            kind => {
                let (range, within) = self.range(scope);
                let member = match kind {
                    6 if self.has("C") => self.colour(&within),
                    6 if self.has("M") => self.mode(&within),
                    6 => self.numbers(&within.deeper()),
                    _ => self.pair(&within),
                };
                format!("(image {range} true {member})")
            }
        }
    }

    /// A new name and the set that it ranges over, and the scope in which it is bound.
    pub(super) fn range(&mut self, scope: &Scope) -> (String, Scope) {
        let inner = &scope.deeper();
        if self.dice.one_in(5) {
            let name = self.fresh("i");
            return (
                format!("{name} {}", self.numbers(inner)),
                scope.with_number(&name),
            );
        }
        let name = self.fresh("q");
        if scope.is_global && (scope.places.len() == 1 || self.dice.one_in(3)) {
            let set = self.some_of_all(scope);
            return (
                format!("{name} {set}"),
                scope.with(Place {
                    text: name,
                    slack: ANYWHERE,
                    beside: None,
                }),
            );
        }
        let slack = scope.places[0].slack.min(i32::from(!self.dice.one_in(4)));
        let owner = self.place(inner, slack);
        if owner.is_name() && self.dice.one_in(5) {
            let set = format!("(∪ {} (set {owner}))", self.neighbours(&owner, inner));
            let member = Place {
                text: name.clone(),
                slack: owner.slack - 1,
                beside: None,
            };
            return (format!("{name} {set}"), scope.with(member));
        }
        (
            format!("{name} {}", self.neighbours(&owner, inner)),
            scope.with(beside(&owner, name)),
        )
    }
}
