//! Random statements and actions.

use super::{Generator, Scope};

/// What a statement may use to be other than deterministic: words among `choose` and `random`, or none.
pub type Draws = Option<&'static str>;

impl Generator {
    /// Where the mover keeps a value of this variable.
    fn target(&mut self, variable: &str, scope: &Scope) -> String {
        match variable {
            "f" => format!(
                "(f p {})",
                self.index(
                    &scope.places[0],
                    &Scope {
                        depth: 0,
                        ..scope.clone()
                    }
                )
            ),
            "g" => format!("(g p {})", self.dice.word("1 2")),
            _ => format!("({variable} p)"),
        }
    }

    /// Brings a number into the domain of a variable.
    fn fit(&mut self, variable: &str, number: &str) -> String {
        match variable {
            _ if self.dares() => number.to_owned(),
            "x" => format!("(mod {number} {})", self.modulus),
            "y" => format!("(- (mod {number} 3) 1)"),
            _ => format!("(mod {number} 2)"),
        }
    }

    /// A value for a variable of the mover.
    fn value(&mut self, variable: &str, scope: &Scope) -> String {
        let p = &scope.places[0];
        match variable {
            "b" => self.truth(scope),
            "C" if self.dares() => self.colour(scope),
            "C" => format!(
                "(if (= p r) (mod {} 2) {})",
                self.number(scope),
                self.colour(scope)
            ),
            "M" => self.mode(scope),
            "D" if self.dares() => "r".to_owned(),
            "D" => self.pointer(p, scope),
            "S" => self.neighbours(p, scope),
            "T" if self.dares() => self.numbers(scope),
            "T" => format!("(∩ {} (set 0 2))", self.numbers(scope)),
            "L" if self.dares() => self.sequence(scope),
            "L" => {
                let [a, b] = [(); 2].map(|()| self.sequence(&scope.deeper()));
                format!("(take (++ {a} {b}) {})", self.longest)
            }
            "t" => format!(
                "(if {} (tuple 1 0) (tuple 0 (+ (mod {} 2) 1)))",
                self.truth(scope),
                self.number(scope)
            ),
            _ => {
                let number = if self.dice.one_in(3) {
                    self.hash(scope)
                } else {
                    self.number(scope)
                };
                self.fit(variable, &number)
            }
        }
    }

    fn drawn(&mut self, variable: &str, scope: &Scope, draws: &'static str) -> String {
        let draw = self.dice.word(draws);
        match variable {
            "b" => format!("({draw} Bool)"),
            "M" => format!("({draw} (set Up Down Idle))"),
            "C" => format!("({draw} (.. 0 1))"),
            "D" if self.dares() => format!("({draw} {})", self.neighbours(&scope.places[0], scope)),
            "D" => format!(
                "({draw} (∪ {} (set ⊥)))",
                self.neighbours(&scope.places[0], scope)
            ),
            "S" | "T" | "t" | "L" => {
                let [a, b] = [(); 2].map(|()| self.value(variable, scope));
                format!("(if ({draw} Bool) {a} {b})")
            }
            _ => {
                let number = match self.dice.below(3) {
                    0 => format!("({draw} (.. 0 2))"),
                    1 => format!("({draw} (set (+ {} 1) 0))", self.number(scope)),
                    _ => format!("(+ ({draw} (.. 0 1)) ({} (.. 0 1)))", self.dice.word(draws)),
                };
                self.fit(variable, &number)
            }
        }
    }

    fn assignment(&mut self, variable: &str, scope: &Scope, draws: Draws) -> String {
        let value = match draws {
            Some(draws) if self.dice.below(3) > 0 => self.drawn(variable, &scope.deeper(), draws),
            _ => self.value(variable, scope),
        };
        format!("(:= {} {value})", self.target(variable, scope))
    }

    /// Assigns two entries of a variable at once. They may be the same, and then their values have to agree.
    fn two_entries(&mut self, variable: &str, scope: &Scope) -> String {
        let [i, j] = match variable {
            "f" => ["(first p (N p))".to_owned(), "(last p (N p))".to_owned()],
            _ => [
                self.dice.word("1 2").to_owned(),
                format!("(+ (mod {} 2) 1)", self.number(scope)),
            ],
        };
        let [a, b] = [(); 2].map(|()| self.value(variable, scope));
        let b = if self.is_risky {
            b
        } else {
            format!("(if (= {i} {j}) {a} {b})")
        };
        format!("(:= ({variable} p {i}) ({variable} p {j}) {a} {b})")
    }

    fn statement(&mut self, scope: &Scope, draws: Draws) -> String {
        let (inner, variable) = (&scope.deeper(), self.dice.pick(&self.variables));
        let other = self.dice.pick(&self.variables);
        match self.dice.below(if scope.depth == 0 { 1 } else { 12 }) {
            1 | 2 => format!(
                "(; {} {})",
                self.statement(inner, draws),
                self.statement(scope, None)
            ),
            3 => format!(
                "(when {} {})",
                self.truth(inner),
                self.statement(inner, draws)
            ),
            4 => {
                let test = match draws {
                    Some(draws) => format!("({} Bool)", self.dice.word(draws)),
                    None => self.truth(inner),
                };
                format!(
                    "(when {test} {} {})",
                    self.statement(inner, draws),
                    self.statement(inner, None)
                )
            }
            5 => {
                let (range, within) = self.range(inner);
                format!("(for {range} {})", self.statement(&within, None))
            }
            6 | 7 if variable != other => {
                let [a, b] = [variable, other].map(|name| self.target(name, scope));
                format!(
                    "(:= {a} {b} {} {})",
                    self.value(variable, inner),
                    self.value(other, inner)
                )
            }
            6 | 7 | 10 if matches!(variable, "f" | "g") => self.two_entries(variable, inner),
            // A variable may leave its domain until the move ends.
            8 if self.has("x") => {
                let (number, back) = (self.number(inner), self.fit("x", "(x p)"));
                format!("(; (:= (x p) (+ {number} 7)) (:= (x p) {back}))")
            }
            9 if self.dice.one_in(3) => "skip".to_owned(),
            _ => self.assignment(variable, scope, draws),
        }
    }

    /// An action that is enabled in some configurations and not in others.
    pub(super) fn action(
        &mut self,
        name: &'static str,
        processors: Option<&str>,
        reach: i32,
        draws: Draws,
    ) -> String {
        self.labels.push(name);
        loop {
            let some = [
                "(= p r)",
                "(≠ p r)",
                "(≠ p r)",
                "(> (Δ p) 1)",
                "(= (mod (dist p r) 2) 1)",
            ];
            let drawn = if self.dice.one_in(3) {
                self.dice.pick(&some)
            } else {
                "true"
            };
            let (action, is_enabled) =
                self.any_action(name, processors.unwrap_or(drawn), reach, draws);
            if self.varies(&is_enabled, &Scope::local(0, 0)) {
                return action;
            }
        }
    }

    /// Most actions repair a variable, as those of real protocols do: wholly random ones seldom converge.
    fn any_action(
        &mut self,
        name: &str,
        processors: &str,
        reach: i32,
        draws: Draws,
    ) -> (String, String) {
        let mut scope = Scope::local(reach, 1 + self.dice.below(2));
        let (mut label, mut instances) = (name.to_owned(), "i (set 0)".to_owned());
        if self.dice.one_in(4) {
            (instances, scope) = self.range(&scope);
            label = format!("({name} {instances})");
        }
        let variable = self.dice.pick(&self.variables);
        let (target, value) = (self.target(variable, &scope), self.value(variable, &scope));
        let is_ordered = matches!(variable, "x" | "y" | "f" | "g" | "t" | "L");
        let is_wrong = format!(
            "({} {target} {value})",
            self.dice.word(if is_ordered { "≠ ≠ < >" } else { "≠" })
        );
        let repair = match draws {
            Some(_) => self.assignment(variable, &scope, draws),
            None => format!("(:= {target} {value})"),
        };
        let (guard, statement) = match self.dice.below(8) {
            0 | 1 => (is_wrong, repair),
            4 | 5 => (
                format!("(∧ (< {} 5) {is_wrong})", self.hash(&scope)),
                repair,
            ),
            6 => (
                format!("(< {} 4)", self.hash(&scope)),
                self.statement(&scope, draws),
            ),
            2 => (format!("(∧ {} {is_wrong})", self.truth(&scope)), repair),
            3 => (
                is_wrong,
                format!("(; {repair} {})", self.statement(&scope, None)),
            ),
            _ => (self.truth(&scope), self.statement(&scope, draws)),
        };
        let action = format!("(action {label} {processors} {guard} {statement})");
        (action, format!("(∧ {processors} (∃ {instances} {guard}))"))
    }
}
