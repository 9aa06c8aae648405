//! The set that identifiers come from, and the variables that need one to be named.

use std::collections::HashSet;

use super::protocol::Protocol;
use super::term::{Binary, Fold, Local, Op, Term, Unary};
use super::typer::{Typer, Want};
use super::types::Type;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::Assumption;
use crate::syntax::deeper;

impl Typer<'_> {
    /// Types the newest `identifiers SET` of the chain.
    pub fn declare_identifiers(&mut self) {
        let newest = self.document.assumptions.iter().rev().find_map(|(assumption, _)| match assumption {
            Assumption::Identifiers(set) => Some(set),
            _ => None,
        });
        let Some(set) = newest else { return };
        let set = self.afresh(true, |typer| typer.unchanging(set, Want::Set, "the set of identifiers"));
        if set.ty != Type::set(Type::INT) && !set.ty.is_open() {
            let error = Diagnostic::error("identifiers are integers")
                .at(set.span, format!("this is {}", self.describe(&set.ty)))
                .help("write, for example, `identifiers 1..n + 1`");
            self.refuse(error);
        } else if self.protocol.reads_identifiers(&set) {
            let error = Diagnostic::error("the set of identifiers cannot depend on the identifiers")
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
        let mut flow = Flow { protocol: self.protocol, locals: HashSet::new(), variables: HashSet::new() };
        flow.follow_actions();
        for (number, variable) in (0..).zip(&self.protocol.variables) {
            if flow.variables.contains(&number) && !self.protocol.reads_identifiers(&variable.domain) {
                let name = &variable.name.text;
                let message =
                    format!("`{name}` holds identifiers, but nothing says which set they come from");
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

/// Follows identifiers, as long as no arithmetic changes them, into the variables that store them.
struct Flow<'a> {
    protocol: &'a Protocol,
    locals: HashSet<Local>,
    variables: HashSet<u32>,
}

impl Flow<'_> {
    fn follow_actions(&mut self) {
        loop {
            let known = self.variables.len();
            for action in &self.protocol.actions {
                if let Some((local, set)) = &action.binder {
                    self.bind(*local, set);
                }
                self.carries(&action.statement);
            }
            if self.variables.len() == known {
                return;
            }
        }
    }

    fn bind(&mut self, local: Local, value: &Term) {
        if self.carries(value) {
            self.locals.insert(local);
        }
    }

    /// Whether the value of a term may be or hold an identifier. Notes the variables that are given one.
    fn carries(&mut self, term: &Term) -> bool {
        let args = &term.args[..];
        deeper(|| match term.op {
            Op::Unary(Unary::Id) => true,
            Op::Local(local) => self.locals.contains(&local),
            Op::Read(variable) => self.variables.contains(&variable),
            Op::Let(local) | Op::Each(local) => {
                self.bind(local, &args[0]);
                self.carries(&args[1])
            }
            Op::Assign(variable) => {
                if self.carries(&args[args.len() - 1]) {
                    self.variables.insert(variable);
                }
                false
            }
            Op::Fold(Fold::Filter | Fold::ArgMin | Fold::ArgMax) => {
                args[0].args.first().is_some_and(|set| self.carries(set))
            }
            Op::Unary(Unary::Min | Unary::Max | Unary::Only | Unary::Choose | Unary::Random)
            | Op::Binary(
                Binary::Least | Binary::Greatest | Binary::Append | Binary::Take | Binary::Element,
            )
            | Op::Binary(Binary::Union | Binary::Intersection | Binary::Difference)
            | Op::Fold(Fold::Image | Fold::Kth)
            | Op::If
            | Op::When
            | Op::Call(_)
            | Op::Tuple
            | Op::Sequence
            | Op::Set
            | Op::Block => {
                // Every part is visited, since any of them may assign.
                args.iter().filter(|part| self.carries(part)).count() > 0
            }
            _ => false,
        })
    }
}
