//! The set that identifiers come from, and the variables that need one to be named.

use std::collections::{HashMap, HashSet};

use super::protocol::Protocol;
use super::term::{Binary, Fold, Literal, Local, Op, Term, Unary};
use super::typer::{Typer, Want};
use super::types::{Base, Type};
use crate::base::diagnostic::Diagnostic;
use crate::syntax::ast::Assumption;
use crate::syntax::deeper;

impl Typer<'_> {
    /// Types the newest `identifiers SET` of the chain.
    pub fn declare_identifiers(&mut self) {
        let newest = self
            .document
            .assumptions
            .iter()
            .rev()
            .find_map(|(assumption, _)| match assumption {
                Assumption::Identifiers(set) => Some(set),
                _ => None,
            });
        let Some(set) = newest else { return };
        let set = self.afresh(true, |typer| {
            typer.unchanging(set, Want::Set, "the set of identifiers")
        });
        if set.ty != Type::set(Type::INT) && !set.ty.is_open() {
            let error = Diagnostic::error("identifiers are integers")
                .at(set.span, format!("this is {}", self.describe(&set.ty)))
                .help("write, for example, `identifiers 1..n + 1`");
            self.refuse(error);
        } else if self.protocol.reads_identifiers(&set) {
            let error =
                Diagnostic::error("the set of identifiers cannot depend on the identifiers")
                    .at(set.span, "")
                    .help("use `n` and other constants, as in `identifiers 1..n + 1`");
            self.refuse(error);
        }
        self.protocol.identifiers = Some(set);
    }

    /// A fake identifier below the real ones is the hard case of an election. With the default identifiers,
    /// from 0, a range from 0 holds none, and a wrong protocol would pass.
    pub fn ask_for_identifier_set(&mut self) {
        if self.protocol.identifiers.is_some() || !self.protocol.uses_ids {
            return;
        }
        let mut flow = Flow {
            protocol: self.protocol,
            locals: HashMap::new(),
            variables: HashMap::new(),
        };
        flow.follow_actions();
        for (number, variable) in (0..).zip(&self.protocol.variables) {
            if flow.variables.get(&number).is_some_and(|&parts| parts != 0)
                && !self.protocol.reads_identifiers(&variable.domain)
            {
                let name = &variable.name.text;
                let message = format!(
                    "`{name}` holds identifiers, but nothing says which set they come from"
                );
                let warning = Diagnostic::warning(message)
                    .at(
                        variable.domain.span,
                        "unless told otherwise, they are 0 to n - 1, and none lies below them",
                    )
                    .help(
                        "add `identifiers SET` under `Assume`, with more members than there are processors",
                    );
                self.diagnostics.push(warning);
            }
        }
    }
}

impl Protocol {
    /// Whether a term uses `id`, itself or through a constant or the default of an input.
    fn reads_identifiers(&self, term: &Term) -> bool {
        let mut followed = HashSet::new();
        let mut pending = vec![term];
        while let Some(term) = pending.pop() {
            match term.op {
                Op::Unary(Unary::Id) => return true,
                Op::Constant(fixed) | Op::Input(fixed) if followed.insert(fixed) => {
                    pending.push(&self.fixed[fixed as usize].value);
                }
                _ => {}
            }
            pending.extend(&term.args);
        }
        false
    }
}

/// Which parts of a value may be identifiers: a bit for each component of a tuple, or else the lowest.
/// For a set or a sequence, it speaks of the members.
type Parts = u64;

/// Follows identifiers, as long as no arithmetic changes them, into the variables that store them.
struct Flow<'a> {
    protocol: &'a Protocol,
    locals: HashMap<Local, Parts>,
    variables: HashMap<u32, Parts>,
}

impl Flow<'_> {
    fn follow_actions(&mut self) {
        loop {
            let known = self.variables.clone();
            for action in &self.protocol.actions {
                if let Some((local, set)) = &action.binder {
                    self.bind(*local, set);
                }
                self.carried(&action.statement);
            }
            if self.variables == known {
                return;
            }
        }
    }

    fn bind(&mut self, local: Local, value: &Term) {
        let parts = self.carried(value);
        self.locals.insert(local, parts);
    }

    /// Where the value of a term may hold identifiers. Notes the variables that are given one.
    fn carried(&mut self, term: &Term) -> Parts {
        use Binary::*;
        let args = &term.args[..];
        deeper(|| match term.op {
            Op::Unary(Unary::Id) => 1,
            Op::Local(local) => self.locals.get(&local).copied().unwrap_or(0),
            Op::Read(variable) => self.variables.get(&variable).copied().unwrap_or(0),
            Op::Let(local) | Op::Each(local) => {
                self.bind(local, &args[0]);
                self.carried(&args[1])
            }
            Op::Assign(variable) => {
                let parts = self.carried(&args[args.len() - 1]);
                *self.variables.entry(variable).or_default() |= parts;
                0
            }
            Op::Tuple => {
                let components = args.iter().zip(0..Parts::BITS);
                components
                    .map(|(component, bit)| Parts::from(self.carried(component) != 0) << bit)
                    .sum()
            }
            Op::Binary(Element) => match (&args[0].ty.base, args[1].op) {
                (Base::Tuple(_), Op::Literal(Literal::Int(place @ 1..=64))) => {
                    self.carried(&args[0]) >> (place - 1) & 1
                }
                _ => self.carried(&args[0]),
            },
            Op::Fold(Fold::Filter | Fold::ArgMin | Fold::ArgMax) => {
                args[0].args.first().map_or(0, |set| self.carried(set))
            }
            Op::Unary(Unary::Min | Unary::Max | Unary::Only | Unary::Choose | Unary::Random)
            | Op::Binary(Least | Greatest | Append | Take | Union | Intersection | Difference)
            | Op::Fold(Fold::Image | Fold::Kth)
            | Op::If
            | Op::When
            | Op::Call(_)
            | Op::Sequence
            | Op::Set
            | Op::Block => args
                .iter()
                .fold(0, |parts, part| parts | self.carried(part)),
            _ => 0,
        })
    }
}
