//! Why a term has its value: a tree of its clauses, each evaluated by the VM.

use std::fmt;

use crate::typing::{Binary, Fold, Local, Op, Term, Unary, Uses};
use crate::vm::{EvalContext, Value, Vm};

/// A part of a term, with its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    pub text: String,
    /// `None` if evaluation stopped before it.
    pub value: Option<String>,
    /// Its value, if that is a truth value.
    pub truth: Option<bool>,
    pub parts: Vec<Clause>,
}

/// Clauses in one tree, past which they are not taken apart.
const MOST_CLAUSES: usize = 300;
const DEEPEST: usize = 30;

struct Inquiry<'a> {
    machine: Vm,
    scene: EvalContext<'a>,
    bound: Vec<(Local, Value)>,
    clauses: usize,
    depth: usize,
}

impl Vm {
    /// Takes a term apart, with these values for its free names.
    pub fn why(&self, term: &Term, bound: &[(Local, Value)], scene: &EvalContext<'_>) -> Clause {
        Inquiry {
            machine: self.clone(),
            scene: *scene,
            bound: bound.to_vec(),
            clauses: 0,
            depth: 0,
        }
        .clause(term)
    }

    /// Takes the guard of an action apart at one processor: once, or for each `q` of `label(q ∈ S)`.
    pub fn why_guard(&self, p: u32, action: u32, cells: &[Value]) -> Vec<(Option<String>, Clause)> {
        let (action, scene) = (
            &self.protocol.actions[action as usize],
            EvalContext::of(cells),
        );
        let bound = vec![(action.processor, Value::Processor(p))];
        let mut inquiry = Inquiry {
            machine: self.clone(),
            scene,
            bound,
            clauses: 0,
            depth: 0,
        };
        inquiry.machine.stand_at(p);
        let Some((local, set)) = &action.binder else {
            return vec![(None, inquiry.clause(&action.guard))];
        };
        let members = inquiry.members(set);
        if members.is_empty() {
            return vec![(
                None,
                Clause {
                    truth: Some(false),
                    ..inquiry.clause(set)
                },
            )];
        }
        let each = members.into_iter().take(MOST_CLAUSES).map(|member| {
            (
                Some(inquiry.machine.show(member)),
                inquiry.with(*local, member, |inquiry| inquiry.clause(&action.guard)),
            )
        });
        each.collect()
    }
}

impl Inquiry<'_> {
    fn value(&mut self, term: &Term) -> Result<Value, crate::vm::EvalError> {
        let (parameters, arguments): (Vec<Local>, Vec<Value>) = self.bound.iter().copied().unzip();
        let code = self.machine.compile(term, &parameters);
        let value = self.machine.evaluate(code, &arguments, &self.scene)?;
        self.machine.keep();
        Ok(value)
    }

    fn members(&mut self, set: &Term) -> Vec<Value> {
        self.value(set)
            .and_then(|set| self.machine.members(set))
            .unwrap_or_default()
    }

    fn with<T>(&mut self, local: Local, value: Value, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.bound.push((local, value));
        let found = inside(self);
        self.bound.pop();
        found
    }

    fn unevaluated(&self, term: &Term) -> Clause {
        Clause {
            text: self.machine.protocol.sources.quote(term.span),
            value: None,
            truth: None,
            parts: Vec::new(),
        }
    }

    fn clause(&mut self, term: &Term) -> Clause {
        let value = self.value(term);
        let truth = if let Ok(Value::Bool(truth)) = value {
            Some(truth)
        } else {
            None
        };
        let value = value.map_or_else(
            |fault| format!("a fault: {}", fault.message()),
            |value| self.machine.show(value),
        );
        self.clauses += 1;
        self.depth += 1;
        let is_small = self.clauses < MOST_CLAUSES && self.depth < DEEPEST;
        let mut parts = if is_small {
            crate::syntax::deeper(|| self.parts(term))
        } else {
            Vec::new()
        };
        self.depth -= 1;
        let clause = self.unevaluated(term);
        parts.dedup();
        if let [only] = &mut parts[..]
            && only.text == clause.text
        {
            parts = std::mem::take(&mut only.parts);
        }
        Clause {
            value: Some(value),
            truth,
            parts,
            ..clause
        }
    }

    fn parts(&mut self, term: &Term) -> Vec<Clause> {
        let args = &term.args[..];
        match term.op {
            Op::And | Op::Or | Op::Implies => self.operands(term),
            Op::If => {
                let condition = self.clause(&args[0]);
                let taken = condition
                    .truth
                    .map(|truth| self.clause(&args[if truth { 1 } else { 2 }]));
                [condition].into_iter().chain(taken).collect()
            }
            Op::Call(_) if matches!(args[0].op, Op::And | Op::Or | Op::Fold(_)) => {
                self.parts(&args[0])
            }
            Op::Call(_) if term.ty.base == crate::typing::Base::Bool => vec![self.clause(&args[0])],
            Op::Call(_) => Vec::new(),
            Op::Let(local) => match self.value(&args[0]) {
                Ok(value) => self.with(local, value, |inquiry| inquiry.parts(&args[1])),
                Err(_) => vec![self.clause(&args[0])],
            },
            Op::Prime => {
                let before = self.scene;
                self.scene = EvalContext::at(before.after);
                let parts = self.parts(&args[0]);
                self.scene = before;
                parts
            }
            Op::Fold(fold @ (Fold::All | Fold::Some)) => self
                .witness(&args[0], fold == Fold::Some)
                .into_iter()
                .collect(),
            Op::Fold(Fold::Count | Fold::One) if !matches!(args[0].args[1].op, Op::Each(_)) => {
                let counted = Term::new(
                    Op::Fold(Fold::Filter),
                    args.to_vec(),
                    args[0].args[0].ty.clone(),
                    term.span,
                );
                vec![Clause {
                    text: "those counted".to_owned(),
                    ..self.clause(&counted)
                }]
            }
            Op::Fold(_) | Op::Chain(_) | Op::Read(_) | Op::Input(_) => Vec::new(),
            _ => args.iter().flat_map(|arg| self.ingredients(arg)).collect(),
        }
    }

    /// The named values and the conditions within an operand, without the arithmetic between them.
    fn ingredients(&mut self, term: &Term) -> Vec<Clause> {
        match term.op {
            Op::Literal(_) => Vec::new(),
            Op::Binary(Binary::Port) | Op::Unary(Unary::InReach) => self.ingredients(&term.args[0]),
            Op::Set | Op::Binary(Binary::Range)
                if term.uses == Uses::NOTHING && term.is_closed() =>
            {
                Vec::new()
            }
            _ => vec![self.clause(term)],
        }
    }

    /// The operands of a run of one connective, as far as they are evaluated.
    fn operands(&mut self, term: &Term) -> Vec<Clause> {
        let (mut left, mut operands) = (vec![term], Vec::new());
        while let Some(next) = left.pop() {
            match next.op == term.op && (term.op != Op::Implies || std::ptr::eq(next, term)) {
                true => left.extend(next.args.iter().rev()),
                false => operands.push(next),
            }
        }
        let mut goes_on = true;
        let each = operands.into_iter().map(|operand| {
            let clause = if goes_on {
                self.clause(operand)
            } else {
                self.unevaluated(operand)
            };
            goes_on = clause.truth == Some(term.op != Op::Or);
            clause
        });
        each.collect()
    }

    /// The first binding for which the body of a quantifier is `settles`, or faults.
    fn witness(&mut self, nest: &Term, settles: bool) -> Option<Clause> {
        let Op::Each(local) = nest.op else {
            return Some(self.clause(nest));
        };
        let inner = match nest.args[1].op {
            Op::Each(_) => {
                let fold = Op::Fold(if settles { Fold::Some } else { Fold::All });
                &Term::new(fold, vec![nest.args[1].clone()], nest.ty.clone(), nest.span)
            }
            _ => &nest.args[1],
        };
        let (mut parameters, mut arguments): (Vec<Local>, Vec<Value>) =
            self.bound.iter().copied().unzip();
        parameters.push(local);
        let code = self.machine.compile(inner, &parameters);
        let member = self.members(&nest.args[0]).into_iter().find(|&member| {
            arguments.truncate(self.bound.len());
            arguments.push(member);
            self.machine.holds(code, &arguments, &self.scene) != Ok(!settles)
        })?;
        let mut clause = self.with(local, member, |inquiry| {
            inquiry.witness(&nest.args[1], settles)
        })?;
        let shown = self.machine.show(member);
        clause.text = match &self.machine.protocol.locals[local.0 as usize] {
            Some(name) => format!("for {name} = {shown}: {}", clause.text),
            None => format!("at processor {shown}"),
        };
        Some(clause)
    }
}

impl Clause {
    /// The innermost clause that makes a false condition false on its own.
    pub fn culprit(&self) -> &Self {
        let mut failing = self.parts.iter().filter(|part| part.truth == Some(false));
        match (failing.next(), failing.next()) {
            (Some(only), None) if self.truth == Some(false) => only.culprit(),
            _ => self,
        }
    }

    /// That clause in one line, with the values in it: `` `D_p = ⊥` is false, with D_p = 3 ``.
    pub fn reason(&self) -> String {
        let culprit = self.culprit();
        let shown = |part: &Self| Some(format!("{} = {}", part.text, part.value.as_ref()?));
        let values: Vec<_> = culprit
            .parts
            .iter()
            .filter(|part| part.truth.is_none())
            .filter_map(shown)
            .collect();
        let with = if values.is_empty() {
            String::new()
        } else {
            format!(", with {}", values.join(", "))
        };
        format!(
            "`{}` is {}{with}",
            culprit.text,
            culprit.value.as_deref().unwrap_or("not evaluated")
        )
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, margin: &str) -> fmt::Result {
        writeln!(
            f,
            "{}  is {}",
            self.text,
            self.value.as_deref().unwrap_or("not evaluated")
        )?;
        for (place, part) in self.parts.iter().enumerate() {
            let (branch, below) = if place + 1 == self.parts.len() {
                ("└ ", "  ")
            } else {
                ("├ ", "│ ")
            };
            write!(f, "{margin}{branch}")?;
            part.write(f, &format!("{margin}{below}"))?;
        }
        Ok(())
    }
}

/// The tree, a line a clause.
impl fmt::Display for Clause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, "")
    }
}
