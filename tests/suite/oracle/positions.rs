//! No accepted protocol can learn a position: on a renumbered network, it makes the same moves.

use super::case::{Case, try_seeds};
use super::dice::Dice;
use super::generate::network;
use super::naive::network::Network;
use super::naive::value::Value;
use super::naive::world::{Configuration, World};
use super::runs::init_flag;
use super::term::Protocol;

const DECLARATIONS: &str = "(assume distance 9) (assume priority)
    (variable (x p) (.. 0 6)) (variable (y p) (.. 0 6)) (variable (f p q) (.. 0 1) V)
    (variable (P p) V) (variable (D p) (N p))
    (subset (S p) (N p)) (subset (U p) (∪ (N p) (set p))) (subset (W p) (∪ (N p) (set r)))
    (macro (Near a) (∪ (N a) (set a)))
    (macro (Both a z) (∪ (N a) (set z)))";

/// Makes actions that visit sets of processors, with no care for whether their order shows.
struct Visitor {
    dice: Dice,
    /// The processors that are bound.
    names: Vec<String>,
    count: usize,
}

impl Visitor {
    /// Makes a text with a new name bound, and gives both.
    fn binding(&mut self, make: impl FnOnce(&mut Self, &str) -> String) -> (String, String) {
        self.count += 1;
        let name = format!("q{}", self.count);
        self.names.push(name.clone());
        let text = make(self, &name);
        self.names.pop();
        (name, text)
    }

    fn processor(&mut self) -> String {
        let name = self.dice.pick(&self.names);
        match self.dice.below(10) {
            0 | 1 => format!("(D {name})"),
            2 => format!("({} {name} (N {name}))", self.dice.word("first last")),
            3..=5 => "p".to_owned(),
            _ => name,
        }
    }

    fn set(&mut self, depth: usize) -> String {
        let (a, inner) = (self.processor(), depth.saturating_sub(1));
        match self.dice.below(if depth == 0 { 8 } else { 20 }) {
            0..=2 => format!("(N {a})"),
            3 => format!("({} {a})", self.dice.word("S S U W")),
            4 => self.dice.pick(&[
                format!("(set {a})"),
                "(set r)".to_owned(),
                "(set)".to_owned(),
            ]),
            5 => format!("(set {a} {})", self.processor()),
            6 => format!("(Near {a})"),
            7 => format!("(Both {a} {})", self.processor()),
            8..=12 => format!("(∪ {} {})", self.set(inner), self.set(inner)),
            13..=15 => format!(
                "({} {} {})",
                self.dice.word("∩ ∩ ∖"),
                self.set(inner),
                self.set(inner)
            ),
            16 | 17 => format!("(if (< (x {a}) 4) {} {})", self.set(inner), self.set(inner)),
            18 => {
                let (set, (q, test)) = (
                    self.set(inner),
                    self.binding(|_, q| format!("(< (y {q}) 5)")),
                );
                format!("(filter {q} {set} {test})")
            }
            _ => {
                let (set, (q, image)) = (self.set(inner), self.binding(|this, _| this.processor()));
                format!("(image {q} {set} true {image})")
            }
        }
    }

    fn key(&mut self, q: &str) -> String {
        let keys = [
            "0",
            "0",
            "(mod (x Q) 2)",
            "(tuple (mod (x Q) 2) (id Q))",
            "(- (id Q))",
            "(div (id Q) 3)",
        ];
        self.dice.pick(&keys).replace('Q', q)
    }

    /// The body of a loop over `q`.
    fn turn(&mut self, q: &str) -> String {
        let turns = [
            "(:= (P p) Q)",
            "(:= (x p) (+ (x p) (READ Q)))",
            "(:= (x p) (+ (x A) (id Q)))",
            "(:= (x p) (mod (+ (x p) (READ Q)) 5))",
            "(:= (x p) (max (x p) (+ (READ Q) 1)))",
            "(:= (x p) (mod (+ (* 2 (x p)) (id Q)) 7))",
            "(:= (y p) (- (y p) (READ A)))",
            "(when (> (READ Q) 1) (; (:= (x p) 0) (:= (y p) (+ (y p) 1))))",
            "(:= (f p Q) (- 1 (f p Q)))",
            "(:= (f p Q) (- 1 (f Q A)))",
            "(:= (U p) (∖ (U p) (set Q)))",
        ];
        let other = self.processor();
        self.dice
            .pick(&turns)
            .replace("READ", self.dice.word("x x y id"))
            .replace('Q', q)
            .replace('A', &other)
    }

    fn statement(&mut self) -> String {
        let depth = self.dice.below(3);
        let set = self.set(depth);
        match self.dice.below(8) {
            0 | 1 => {
                let (head, (q, key)) = (self.dice.word("argmin argmax"), self.binding(Self::key));
                format!("(when (≠ {set} (set)) (:= (P p) ({head} {q} {set} true {key})))")
            }
            2..=4 => {
                let (q, turn) = self.binding(Self::turn);
                format!("(for {q} {set} {turn})")
            }
            // These leave their domains for a while.
            5 => format!(
                "(; (:= ({} p) {set}) {})",
                self.dice.word("S U"),
                self.statement()
            ),
            6 => format!("(; (:= (D p) {}) {})", self.processor(), self.statement()),
            _ => {
                let (q, body) = self.binding(|this, _| this.statement());
                format!("(for {q} (N p) {body})")
            }
        }
    }

    fn action(&mut self) -> String {
        let (label, statement) = if self.dice.one_in(5) {
            (
                format!("(Move q {})", self.set(2)),
                "(:= (P p) q)".to_owned(),
            )
        } else if self.dice.one_in(2) {
            self.names.push("q".to_owned());
            ("(Move q (N p))".to_owned(), self.statement())
        } else {
            ("Move".to_owned(), self.statement())
        };
        let back_into_domains = "(:= (x p) (y p) (S p) (U p) (D p)
            (mod (x p) 7) (mod (y p) 7) (∩ (N p) (S p)) (∩ (Near p) (U p))
            (if (∈ (D p) (N p)) (D p) (last p (N p))))";
        format!("(action {label} true true (; {statement} {back_into_domains}))")
    }
}

/// New numbers for the processors. The root keeps its own.
struct Renumbering(Vec<usize>);

impl Renumbering {
    /// Moves what each processor has to its new position.
    fn rearrange<T: Clone>(&self, items: Vec<T>) -> Vec<T> {
        let mut moved = items.clone();
        items
            .into_iter()
            .zip(&self.0)
            .for_each(|(item, &p)| moved[p] = item);
        moved
    }

    fn network(&self, network: &Network) -> Network {
        let lists = network
            .neighbours
            .iter()
            .map(|list| list.iter().map(|&q| self.0[q]).collect());
        let ids = self.rearrange((0..network.size()).map(|p| network.id(p)).collect());
        Network {
            ids: Some(ids),
            ..Network::new(self.rearrange(lists.collect()))
        }
    }

    fn value(&self, value: &Value) -> Value {
        match value {
            Value::Processor(p) => Value::Processor(self.0[*p]),
            Value::Set(members) => Value::set(members.iter().map(|member| self.value(member))),
            Value::Table(cells) => Value::Table(
                cells
                    .iter()
                    .map(|(index, cell)| (self.value(index), cell.clone()))
                    .collect(),
            ),
            other => other.clone(),
        }
    }

    fn configuration(&self, now: &Configuration) -> Configuration {
        self.rearrange(
            now.iter()
                .map(|state| state.iter().map(|value| self.value(value)).collect())
                .collect(),
        )
    }
}

/// The configuration after a few synchronous steps, unless the protocol is refused for what it could learn.
fn outcome(case: &Case, start: &Configuration) -> Option<Configuration> {
    let flags = format!(
        "{} --daemon synchronous --steps 2 --seed 1",
        init_flag(&case.world, start)
    );
    let output = case.run("run", &flags);
    if output.status == 2 {
        output.says("no processor knows the positions");
        return None;
    }
    Some(
        case.world
            .configuration_from(&output.exits(0).last()["final"]),
    )
}

#[test]
fn a_protocol_that_is_accepted_moves_alike_however_the_processors_are_numbered() {
    let visits = [
        "uses argmin",
        "uses for",
        "uses ∪",
        "uses if",
        "uses image",
        "uses S",
        "uses U",
    ];
    try_seeds(
        100,
        &[&["accepted", "refused"][..], &visits].concat(),
        |seed| {
            let mut visitor = Visitor {
                dice: Dice::new(seed),
                names: vec!["p".to_owned()],
                count: 0,
            };
            let action = visitor.action();
            let (protocol, mut dice) = (
                Protocol::read(&format!("{DECLARATIONS} {action}")),
                visitor.dice,
            );
            let original = network(&mut dice, "any", 6);
            // This turns the order of every two processors round, unless one is the root.
            let numbers = Renumbering(vec![0, 5, 4, 3, 2, 1]);
            let [one, other] = [original.clone(), numbers.network(&original)].map(|network| {
                Case::of(
                    seed,
                    Dice::new(seed),
                    World::new(protocol.clone(), network, "synchronous"),
                )
            });

            let start = one.world.any_configuration(&mut dice);
            let Some(end) = outcome(&one, &start) else {
                return vec!["refused".to_owned()];
            };
            assert_eq!(
                outcome(&other, &numbers.configuration(&start)),
                Some(numbers.configuration(&end))
            );
            let used = visits
                .iter()
                .filter(|visit| action.contains(&visit.replace("uses ", "(")));
            used.chain(&["accepted"])
                .map(|word| word.to_string())
                .collect()
        },
    );
}
