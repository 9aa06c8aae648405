//! Read distance: how far from one processor, the anchor, an expression looks.
//!
//! This is an abstract interpretation in which the value of an expression is the [`Reach`] of the
//! processors in it.

use std::collections::{HashMap, HashSet};

use super::distance::Reach;
use crate::base::diagnostic::Span;
use crate::ir::expr::{Comprehension, Expr, ExprKind, Generator};
use crate::ir::ids::{Local, VariableId};
use crate::ir::operators::{Binary, Given, Literal, Unary};
use crate::ir::protocol::{Action, Protocol};
use crate::ir::stmt::{Node, Stmt, StmtKind};
use crate::syntax::deeper;

/// Collects the reads of the expressions and statements that it visits.
pub struct ReadSurvey<'a> {
    protocol: &'a Protocol,
    locals: HashMap<Local, Reach>,
    /// Variables that may hold, for a moment, a value outside their domain.
    assigned: HashSet<VariableId>,
    /// The uses of the macros that the survey is inside, outermost first.
    calls: Vec<Span>,
    /// The processors whose variables are read.
    state: Reach,
    pub reads: Vec<ProcessorRead>,
}

/// A place at which anything of a processor is read: a variable, an input or a given name.
pub struct ProcessorRead {
    /// The address of the expression that names the processor.
    pub owner: *const Expr,
    pub reach: Reach,
    pub span: Span,
    /// The use of the outermost macro in which the read stands.
    pub through: Option<Span>,
}

impl<'a> ReadSurvey<'a> {
    /// An empty survey, which measures distances from the processor that the name `anchor` stands for.
    pub fn new(protocol: &'a Protocol, anchor: Local) -> Self {
        Self {
            protocol,
            locals: HashMap::from([(anchor, Reach::ANCHOR)]),
            assigned: HashSet::new(),
            calls: Vec::new(),
            state: Reach::default(),
            reads: Vec::new(),
        }
    }

    /// Surveys an action from the processor that moves. Within the statement, the variables in
    /// `assigned` may point anywhere.
    pub fn of_action(
        protocol: &'a Protocol,
        action: &Action,
        assigned: HashSet<VariableId>,
    ) -> Self {
        let mut survey = Self::new(protocol, action.processor);
        if let Some((name, set)) = &action.binder {
            survey.bind(*name, set);
        }
        survey.visit(&action.guard);
        survey.assigned = assigned;
        survey.statement(&action.statement);
        survey
    }

    /// Where the processors lie of which anything was read.
    pub fn furthest(&self) -> Reach {
        self.reads
            .iter()
            .fold(self.state, |reach, read| reach.or(read.reach))
    }

    /// Notes what an expression reads, and gives where the processors in its value lie.
    pub fn visit(&mut self, expr: &Expr) -> Reach {
        let reach = deeper(|| self.value(expr));
        if expr.ty.may_hold_processor() {
            reach
        } else {
            Reach::default()
        }
    }

    /// Binds a name to a value, or to each member of a set.
    fn bind(&mut self, name: Local, value: &Expr) {
        let reach = self.visit(value);
        self.locals.insert(name, reach);
    }

    /// Notes what a statement reads.
    fn statement(&mut self, statement: &Stmt) {
        deeper(|| match &statement.kind {
            StmtKind::For {
                name,
                set: value,
                body,
            }
            | StmtKind::Let { name, value, body } => {
                self.bind(*name, value);
                self.statement(body);
            }
            _ => {
                for child in statement.children() {
                    match child {
                        Node::Expr(expr) => _ = self.visit(expr),
                        Node::Stmt(inner) => self.statement(inner),
                    }
                }
            }
        });
    }

    /// Notes that `whole` reads something of the processor `owner`, and gives where that lies.
    fn note_read(&mut self, whole: &Expr, owner: &Expr) -> Reach {
        let reach = self.visit(owner);
        self.reads.push(ProcessorRead {
            owner,
            reach,
            span: whole.span,
            through: self.calls.first().copied(),
        });
        reach
    }

    /// The cases of [`Self::visit`], by the kind of the expression.
    fn value(&mut self, expr: &Expr) -> Reach {
        match &expr.kind {
            ExprKind::Local(name) => self.locals.get(name).copied().unwrap_or(Reach::ANYWHERE),
            ExprKind::Given(Given::Root) => Reach::ROOT,
            ExprKind::Given(_)
            | ExprKind::Constant(_)
            | ExprKind::Hole(_)
            | ExprKind::Literal(Literal::Processor(_)) => Reach::ANYWHERE,
            ExprKind::Input {
                owner, neighbour, ..
            } => {
                self.note_read(expr, owner);
                if let Some(neighbour) = neighbour {
                    self.visit(neighbour);
                }
                Reach::ANYWHERE
            }
            ExprKind::Read {
                variable,
                owner,
                index,
            } => {
                let owner = self.note_read(expr, owner);
                if let Some(index) = index {
                    self.visit(index);
                }
                self.variable(*variable, owner)
            }
            ExprKind::Reachable(_) => {
                self.state = self.state.or(Reach::ANYWHERE);
                Reach::default()
            }
            ExprKind::Unary { op, operand } => self.unary(expr, *op, operand),
            ExprKind::Binary { op, left, right } => self.binary(expr, *op, left, right),
            ExprKind::Let { name, value, body } => {
                self.bind(*name, value);
                self.visit(body)
            }
            ExprKind::Call { body, .. } => {
                self.calls.push(expr.span);
                let reach = self.visit(body);
                self.calls.pop();
                reach
            }
            ExprKind::Fold { kind, over } if kind.selects_members() => {
                self.comprehension(over);
                let (member, _) = over.first_binder();
                self.locals[&member]
            }
            ExprKind::Fold { over, .. } => self.comprehension(over),
            ExprKind::Kth { rank, over } => {
                self.visit(rank);
                self.comprehension(over)
            }
            ExprKind::Chain { .. } => self.any_child(expr).or(Reach::ANYWHERE),
            _ => self.any_child(expr),
        }
    }

    /// Visits the children, for a value that may be made of any of them.
    fn any_child(&mut self, expr: &Expr) -> Reach {
        let children = expr.children().into_iter();
        children.fold(Reach::default(), |reach, child| reach.or(self.visit(child)))
    }

    /// Binds the names of a comprehension, and gives the reach of its body.
    fn comprehension(&mut self, over: &Comprehension) -> Reach {
        for generator in &over.generators {
            match generator {
                Generator::Each { name, set } => self.bind(*name, set),
                Generator::When(condition) => _ = self.visit(condition),
            }
        }
        self.visit(&over.body)
    }

    /// Notes that a variable is read at processors within `owner`, and gives where it points.
    fn variable(&mut self, variable: VariableId, owner: Reach) -> Reach {
        self.state = self.state.or(owner);
        // After an error, the variable may not have been declared.
        let declared = self.protocol.variables.get(variable.index());
        let in_domain = owner.then(declared.map_or(Reach::default(), |declared| declared.reach));
        if self.assigned.contains(&variable) {
            in_domain.or(Reach::ANYWHERE)
        } else {
            in_domain
        }
    }

    /// [`Self::visit`] for `whole`, which applies a unary operator to `operand`.
    fn unary(&mut self, whole: &Expr, op: Unary, operand: &Expr) -> Reach {
        let radius = match op {
            Unary::Neighbours
            | Unary::Left
            | Unary::Right
            | Unary::Parent
            | Unary::Children
            | Unary::Degree
            | Unary::Id
            | Unary::Index => return self.note_read(whole, operand).then(Reach::within(1)),
            // The guards of a processor read as far as the protocol assumes.
            Unary::Enabled | Unary::Offers(_) => self.protocol.assumed.distance,
            Unary::At(_) => 0,
            _ => return self.visit(operand),
        };
        let read = self.visit(operand).then(Reach::within(radius));
        self.state = self.state.or(read);
        Reach::default()
    }

    /// [`Self::visit`] for `whole`, which applies a binary operator to `left` and `right`.
    fn binary(&mut self, whole: &Expr, op: Binary, left: &Expr, right: &Expr) -> Reach {
        let left = self.visit(left);
        if op == Binary::Port {
            return self.note_read(whole, right);
        }
        let right = self.visit(right);
        match op {
            Binary::Intersection => {
                std::cmp::min_by_key(left, right, |reach| (reach.elsewhere, reach.hops))
            }
            Binary::Difference => left,
            _ => left.or(right),
        }
    }
}

impl Protocol {
    /// Where the members of a domain lie, seen from the owner of the variable.
    pub(crate) fn reach_of_domain(
        &self,
        owner: Local,
        index: Option<&(Local, Expr)>,
        domain: &Expr,
    ) -> Reach {
        let mut survey = ReadSurvey::new(self, owner);
        if let Some((name, set)) = index {
            survey.bind(*name, set);
        }
        survey.visit(domain)
    }

    /// Whose variables an expression may read, seen from the processor `anchor`.
    pub(crate) fn reach(&self, expr: &Expr, anchor: Local) -> Reach {
        let mut survey = ReadSurvey::new(self, anchor);
        survey.visit(expr);
        survey.state
    }
}
