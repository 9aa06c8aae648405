//! Shows bytecode as text.

use std::collections::HashMap;
use std::fmt::Write;

use super::instruction::{Instruction, Register};
use super::program::{Code, MOVER, Program};
use crate::ir::{Atom, Binary, Given, LabelId, Literal, Protocol, Unary, VariableId};

struct Listing<'a> {
    program: &'a Program,
    protocol: &'a Protocol,
    start: u32,
    names: HashMap<Register, String>,
    temporaries: usize,
}

impl Program {
    /// One line an instruction. Registers go by the names that they hold, or else by number.
    pub fn disassemble(&self, code: Code, protocol: &Protocol) -> String {
        let mut names = HashMap::from([(MOVER, "p".to_owned())]);
        names.extend(
            self.preloaded
                .iter()
                .map(|(&op, &register)| (register, preloaded(op, protocol))),
        );
        let mut listing = Listing {
            program: self,
            protocol,
            start: code.start,
            names,
            temporaries: 0,
        };
        let mut text = String::new();
        for at in code.start..code.end {
            let (name, operands) = listing.line(self.instructions[at as usize]);
            let line = format!("  {:>4}  {name:<9} {operands}", at - code.start);
            writeln!(text, "{}", line.trim_end()).expect("a string takes any text");
        }
        text
    }
}

fn preloaded(atom: Atom, protocol: &Protocol) -> String {
    match atom {
        Atom::Literal(Literal::Bottom) => "⊥".to_owned(),
        Atom::Literal(Literal::Bool(truth)) => truth.to_string(),
        Atom::Literal(Literal::Int(number)) => number.to_string(),
        Atom::Literal(Literal::Symbol(symbol)) => protocol.symbols[symbol as usize].clone(),
        Atom::Constant(constant) => protocol.fixed[constant].name.text.clone(),
        Atom::Given(Given::Size) => "n".to_owned(),
        Atom::Given(Given::Edges) => "m".to_owned(),
        Atom::Given(Given::Root) => "r".to_owned(),
        Atom::Given(Given::Everyone) => "V".to_owned(),
        Atom::Given(Given::MaxDegree) => "Δ".to_owned(),
        _ => word(atom),
    }
}

fn word(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

impl Listing<'_> {
    fn name(&mut self, register: Register) -> String {
        let temporaries = &mut self.temporaries;
        let next = || {
            *temporaries += 1;
            format!("%{temporaries}")
        };
        self.names.entry(register).or_insert_with(next).clone()
    }

    fn indexed(&mut self, name: &str, owner: Register, index: Option<Register>) -> String {
        let owner = self.name(owner);
        format!(
            "{name}_{owner}{}",
            index.map_or(String::new(), |index| format!("[{}]", self.name(index)))
        )
    }

    fn line(&mut self, instruction: Instruction) -> (&'static str, String) {
        use Instruction as I;
        let (protocol, start) = (self.protocol, self.start);
        let variable = |number: VariableId| &protocol.variables[number].name.text;
        let label = |number: LabelId| &protocol.labels[number];
        let jump = |when: bool, target: u32| {
            format!(
                "{} → {}",
                if when { "if so" } else { "if not" },
                target - start
            )
        };
        let (name, to, operands) = match instruction {
            I::Copy { to, from } => ("copy", Some(to), self.name(from)),
            I::Given { to, given } => ("given", Some(to), word(given)),
            I::Read { to, owner, cell } => {
                let number = self
                    .program
                    .cells
                    .iter()
                    .position(|&place| place == Some(cell))
                    .unwrap_or_default();
                (
                    "read",
                    Some(to),
                    self.indexed(variable(VariableId::new(number)), owner, None),
                )
            }
            I::Load {
                to,
                variable: number,
                owner,
                index,
                ..
            } => (
                "load",
                Some(to),
                self.indexed(variable(number), owner, index),
            ),
            I::Write {
                variable: number,
                index,
                from,
            } => (
                "write",
                None,
                format!(
                    "{} := {}",
                    self.indexed(variable(number), MOVER, index),
                    self.name(from)
                ),
            ),
            I::Input {
                to,
                input,
                owner,
                neighbour,
            } => (
                "input",
                Some(to),
                self.indexed(&protocol.fixed[input].name.text, owner, neighbour),
            ),
            I::Unary { op, to, a } => {
                let operands = match op {
                    Unary::Offers(number) => {
                        format!("enabled({}, {})", label(number), self.name(a))
                    }
                    Unary::Fired(number) => format!("fired({}, {})", label(number), self.name(a)),
                    Unary::At(named) => {
                        format!(
                            "{}({})",
                            protocol.configurations[named].name.text,
                            self.name(a)
                        )
                    }
                    _ => format!("{}({})", word(op), self.name(a)),
                };
                ("unary", Some(to), operands)
            }
            I::Binary { op, to, a, b } => {
                let op = if let Binary::Compare(comparison) = op {
                    word(comparison)
                } else {
                    word(op)
                };
                (
                    "binary",
                    Some(to),
                    format!("{op}({}, {})", self.name(a), self.name(b)),
                )
            }
            I::AnyFired { to, label: number } => ("fired", Some(to), label(number).clone()),
            I::Reachable { to, set } => (
                "reachable",
                Some(to),
                format!(
                    "from {}",
                    protocol.sources.quote(protocol.reachables[set].span)
                ),
            ),
            I::Time { after } => (
                "time",
                None,
                if after {
                    "after the step"
                } else {
                    "before the step"
                }
                .to_owned(),
            ),
            I::Jump { target } => ("jump", None, format!("→ {}", target - start)),
            I::Branch { test, when, target } => (
                "branch",
                None,
                format!("{}, {}", self.name(test), jump(when, target)),
            ),
            I::Compare {
                comparison,
                a,
                b,
                when,
                target,
            } => {
                let sign = comparison.sign();
                (
                    "compare",
                    None,
                    format!(
                        "{} {sign} {}, {}",
                        self.name(a),
                        self.name(b),
                        jump(when, target)
                    ),
                )
            }
            I::Start { cursor } => ("start", None, self.name(cursor)),
            I::Next {
                to,
                set,
                cursor,
                target,
                ..
            } => (
                "next",
                Some(to),
                format!(
                    "{} at {}, if none → {}",
                    self.name(set),
                    self.name(cursor),
                    target - start
                ),
            ),
            I::Mark { to } => ("mark", None, self.name(to)),
            I::Push { from } => ("push", None, self.name(from)),
            I::Collect {
                gather,
                to,
                mark,
                with,
            } => {
                let with = if with == mark {
                    String::new()
                } else {
                    format!(" of {}", self.name(with))
                };
                (
                    "collect",
                    Some(to),
                    format!("{}{with} since {}", word(gather), self.name(mark)),
                )
            }
            I::Follow { from, mark, target } => (
                "follow",
                None,
                format!(
                    "{} since {}, at its end → {}",
                    self.name(from),
                    self.name(mark),
                    target - start
                ),
            ),
            I::Once { target, .. } => ("once", None, format!("if known → {}", target - start)),
            I::Keep { from, lasting, .. } => (
                "keep",
                None,
                format!(
                    "{}{}",
                    self.name(from),
                    if lasting { " for good" } else { "" }
                ),
            ),
            I::Offer { action, .. } => ("offer", None, protocol.label(action).to_owned()),
            I::Argument { to, set } => ("argument", Some(to), self.name(set)),
            I::Return { from } => (
                "return",
                None,
                if from == MOVER {
                    String::new()
                } else {
                    self.name(from)
                },
            ),
        };
        (
            name,
            to.map_or(String::new(), |to| format!("{} ← ", self.name(to))) + &operands,
        )
    }
}
