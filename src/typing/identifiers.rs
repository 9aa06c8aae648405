//! The set that identifiers come from, and the variables that need one to be named.

use std::collections::{HashMap, HashSet};

use super::requirements::Want;
use super::typer::Typer;
use crate::base::diagnostic::Diagnostic;
use crate::ir::analysis::passes_values_on;
use crate::ir::{
    Base, Binary, Comprehension, Expr, ExprKind, Fold, ListKind, Local, Protocol, Stmt, StmtKind,
    Type, Unary, VariableId,
};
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

    /// Warns of a variable that stores identifiers, if `Assume` names no set of them.
    ///
    /// A fake identifier below the real ones is the hard case of an election. With the default
    /// identifiers, from 0, a range from 0 holds none, and a wrong protocol would pass.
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
        for (number, variable) in VariableId::all().zip(&self.protocol.variables) {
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
    /// Whether an expression uses `id`, itself or through a constant or the default of an input.
    fn reads_identifiers(&self, typed: &Expr) -> bool {
        let mut followed = HashSet::new();
        let mut pending = vec![typed];
        while let Some(part) = pending.pop() {
            match part.kind {
                ExprKind::Unary { op: Unary::Id, .. } => return true,
                ExprKind::Constant(fixed) | ExprKind::Input { input: fixed, .. }
                    if followed.insert(fixed) =>
                {
                    pending.push(&self.fixed[fixed].value);
                }
                _ => {}
            }
            pending.extend(part.children());
        }
        false
    }
}

/// Which parts of a value may be identifiers: a bit for each component of a tuple, or else the lowest.
/// For a set or a sequence, it speaks of the members.
type Parts = u64;

/// A forward data-flow analysis. It follows identifiers, as long as no arithmetic changes them, into the variables that store them.
struct Flow<'a> {
    protocol: &'a Protocol,
    locals: HashMap<Local, Parts>,
    variables: HashMap<VariableId, Parts>,
}

impl Flow<'_> {
    /// Visits the actions until no variable is found to hold identifiers in a further part.
    fn follow_actions(&mut self) {
        loop {
            let known = self.variables.clone();
            for action in &self.protocol.actions {
                if let Some((local, set)) = &action.binder {
                    self.bind(*local, set);
                }
                self.follow_statement(&action.statement);
            }
            if self.variables == known {
                return;
            }
        }
    }

    fn bind(&mut self, local: Local, value: &Expr) {
        let parts = self.carried(value);
        self.locals.insert(local, parts);
    }

    /// Notes the variables that a statement gives an identifier.
    fn follow_statement(&mut self, statement: &Stmt) {
        for statement in statement.statements() {
            match &statement.kind {
                StmtKind::For {
                    name, set: value, ..
                }
                | StmtKind::Let { name, value, .. } => self.bind(*name, value),
                StmtKind::Assign {
                    variable, value, ..
                } => {
                    let parts = self.carried(value);
                    *self.variables.entry(*variable).or_default() |= parts;
                }
                StmtKind::Block(_) | StmtKind::If { .. } => {}
            }
        }
    }

    /// The parts of the value of an expression that may be identifiers.
    fn carried(&mut self, expr: &Expr) -> Parts {
        deeper(|| match &expr.kind {
            ExprKind::Unary { op: Unary::Id, .. } => 1,
            ExprKind::Local(name) => self.locals.get(name).copied().unwrap_or(0),
            ExprKind::Read { variable, .. } => self.variables.get(variable).copied().unwrap_or(0),
            ExprKind::Let { name, value, body } => {
                self.bind(*name, value);
                self.carried(body)
            }
            ExprKind::If {
                then, otherwise, ..
            } => self.carried(then) | self.carried(otherwise),
            ExprKind::List {
                kind: ListKind::Tuple,
                items,
            } => {
                let mut parts = 0;
                for (component, bit) in items.iter().zip(0..Parts::BITS) {
                    if self.carried(component) != 0 {
                        parts |= 1 << bit;
                    }
                }
                parts
            }
            ExprKind::Binary {
                op: Binary::Element | Binary::Take,
                left,
                right,
            } => {
                let whole = self.carried(left);
                match (&left.ty.base, right.as_integer()) {
                    (Base::Tuple(_), Some(number @ 1..=64)) => whole >> (number - 1) & 1,
                    _ => whole,
                }
            }
            ExprKind::Fold { kind, over } if kind.selects_members() => {
                let (_, set) = over.first_binder();
                self.carried(set)
            }
            ExprKind::Fold {
                kind: Fold::Image,
                over,
            }
            | ExprKind::Kth { over, .. } => self.carried_by_body(over),
            _ if passes_values_on(expr) => expr
                .children()
                .into_iter()
                .fold(0, |parts, child| parts | self.carried(child)),
            _ => 0,
        })
    }

    fn carried_by_body(&mut self, over: &Comprehension) -> Parts {
        for (name, set) in over.binders() {
            self.bind(name, set);
        }
        self.carried(&over.body)
    }
}
