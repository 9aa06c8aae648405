//! Read distance: how far from a processor a term looks.

use std::collections::{HashMap, HashSet};

use super::protocol::{Action, Protocol};
use super::term::{Binary, Fold, Given, Literal, Local, Op, Term, Unary};
use super::typer::Typer;
use super::types::Type;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::syntax::ast::{Body, Entry};
use crate::syntax::deeper;

/// Where some processors may lie: within `hops` of the anchor, or elsewhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    /// `None` if none of them is reached from the anchor.
    pub hops: Option<u32>,
    pub elsewhere: Elsewhere,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Elsewhere {
    #[default]
    Nowhere,
    Root,
    Anywhere,
}

impl Reach {
    const ANCHOR: Self = Self::within(0);
    const ANYWHERE: Self = Self {
        hops: None,
        elsewhere: Elsewhere::Anywhere,
    };

    const fn within(hops: u32) -> Self {
        Self {
            hops: Some(hops),
            elsewhere: Elsewhere::Nowhere,
        }
    }

    fn or(self, other: Self) -> Self {
        Self {
            hops: self.hops.max(other.hops),
            elsewhere: self.elsewhere.max(other.elsewhere),
        }
    }

    /// Where `onward` leads when it starts from one of these.
    fn then(self, onward: Self) -> Self {
        let strays = match onward.hops {
            None => Elsewhere::Nowhere,
            Some(1..) if self.elsewhere != Elsewhere::Nowhere => Elsewhere::Anywhere,
            Some(_) => self.elsewhere,
        };
        let hops = self
            .hops
            .zip(onward.hops)
            .map(|(near, far)| near.saturating_add(far));
        Self {
            hops,
            elsewhere: strays.max(onward.elsewhere),
        }
    }
}

/// One pass over a term.
struct Survey<'a> {
    protocol: &'a Protocol,
    locals: HashMap<Local, Reach>,
    /// Variables that may hold, for a moment, a value outside their domain.
    assigned: HashSet<u32>,
    /// The definitions that the pass is inside, by their uses.
    calls: Vec<Span>,
    /// All whose state is read.
    state: Reach,
    /// Each place at which anything of a processor is read.
    reads: Vec<Read>,
}

struct Read {
    /// The term that names the processor.
    owner: *const Term,
    reach: Reach,
    span: Span,
    through: Option<Span>,
}

impl<'a> Survey<'a> {
    fn new(protocol: &'a Protocol, anchor: Local) -> Self {
        let locals = HashMap::from([(anchor, Reach::ANCHOR)]);
        Self {
            protocol,
            locals,
            assigned: HashSet::new(),
            calls: Vec::new(),
            state: Reach::default(),
            reads: Vec::new(),
        }
    }

    fn of_action(protocol: &'a Protocol, action: &Action) -> Self {
        let mut survey = Self::new(protocol, action.processor);
        survey.bind(action.binder.as_ref());
        survey.visit(&action.guard);
        survey
    }

    /// All of whom anything was read.
    fn furthest(&self) -> Reach {
        self.reads
            .iter()
            .fold(self.state, |reach, read| reach.or(read.reach))
    }

    fn bind(&mut self, binder: Option<&(Local, Term)>) {
        if let Some((local, set)) = binder {
            let members = self.visit(set);
            self.locals.insert(*local, members);
        }
    }

    /// Notes what a term reads, and gives where the processors in its value lie.
    fn visit(&mut self, term: &Term) -> Reach {
        let reach = deeper(|| self.value(term));
        if term.ty.may_hold_processor() {
            reach
        } else {
            Reach::default()
        }
    }

    fn all(&mut self, terms: &[Term]) -> Reach {
        terms
            .iter()
            .fold(Reach::default(), |reach, term| reach.or(self.visit(term)))
    }

    fn read(&mut self, whole: &Term, owner: &Term) -> Reach {
        let reach = self.visit(owner);
        self.reads.push(Read {
            owner,
            reach,
            span: whole.span,
            through: self.calls.first().copied(),
        });
        reach
    }

    fn value(&mut self, term: &Term) -> Reach {
        let args = &term.args[..];
        match term.op {
            Op::Local(local) => self.locals.get(&local).copied().unwrap_or(Reach::ANYWHERE),
            Op::Given(Given::Root) => Reach {
                hops: None,
                elsewhere: Elsewhere::Root,
            },
            Op::Given(_) | Op::Constant(_) | Op::Literal(Literal::Processor(_)) => Reach::ANYWHERE,
            Op::Input(_) => {
                self.read(term, &args[0]);
                self.all(&args[1..]);
                Reach::ANYWHERE
            }
            Op::Read(variable) => {
                let owner = self.read(term, &args[0]);
                self.all(&args[1..]);
                self.state = self.state.or(owner);
                let unsure = if self.assigned.contains(&variable) {
                    Reach::ANYWHERE
                } else {
                    Reach::default()
                };
                let declared = self.protocol.variables.get(variable as usize);
                owner
                    .then(declared.map_or(Reach::default(), |variable| variable.reach))
                    .or(unsure)
            }
            Op::Unary(
                Unary::Neighbours | Unary::Left | Unary::Right | Unary::Parent | Unary::Children,
            )
            | Op::Unary(Unary::Degree | Unary::Id | Unary::Index) => {
                self.read(term, &args[0]).then(Reach::within(1))
            }
            Op::Unary(op @ (Unary::Enabled | Unary::Offers(_) | Unary::At(_))) => {
                let hops = if let Unary::At(_) = op {
                    0
                } else {
                    self.protocol.assumed.distance
                };
                let read = self.visit(&args[0]).then(Reach::within(hops));
                self.state = self.state.or(read);
                Reach::default()
            }
            Op::Reachable(_) => {
                self.state = self.state.or(Reach::ANYWHERE);
                Reach::default()
            }
            Op::Binary(Binary::Port) => {
                self.visit(&args[0]);
                self.read(term, &args[1])
            }
            Op::Binary(Binary::Intersection) => {
                let [a, b] = [&args[0], &args[1]].map(|set| self.visit(set));
                std::cmp::min_by_key(a, b, |reach| (reach.elsewhere, reach.hops))
            }
            Op::Binary(Binary::Difference) => [&args[0], &args[1]].map(|set| self.visit(set))[0],
            Op::Let(local) | Op::Each(local) => {
                let value = self.visit(&args[0]);
                self.locals.insert(local, value);
                self.visit(&args[1])
            }
            Op::Fold(Fold::Filter | Fold::ArgMin | Fold::ArgMax) => {
                self.visit(&args[0]);
                let Op::Each(local) = args[0].op else {
                    return Reach::ANYWHERE;
                };
                self.locals[&local]
            }
            Op::Chain(_) => self.all(args).or(Reach::ANYWHERE),
            Op::Call(_) => {
                self.calls.push(term.span);
                let reach = self.visit(&args[0]);
                self.calls.pop();
                reach
            }
            _ => self.all(args),
        }
    }
}

impl Protocol {
    /// Where the members of a domain lie, seen from the owner of the variable.
    pub(super) fn reach_of_domain(
        &self,
        owner: Local,
        index: Option<&(Local, Term)>,
        domain: &Term,
    ) -> Reach {
        let mut survey = Survey::new(self, owner);
        survey.bind(index);
        survey.visit(domain)
    }

    /// Whose variables a term may read, seen from the processor `anchor`.
    pub(crate) fn reach(&self, term: &Term, anchor: Local) -> Reach {
        let mut survey = Survey::new(self, anchor);
        survey.visit(term);
        survey.state
    }

    /// How far an action or a definition looks, from the processor that moves or from its parameters.
    pub(crate) fn reach_of_entry(&self, entry: &Entry) -> Option<Reach> {
        if let Some(action) = self.actions.iter().find(|action| action.span == entry.span) {
            let mut survey = Survey::of_action(self, action);
            survey.visit(&action.statement);
            return Some(survey.furthest());
        }
        let Body::Definition { .. } = entry.body else {
            return None;
        };
        let mut protocol = self.clone();
        let mut typer = Typer::new(&mut protocol, &self.document, None);
        let anchor = typer.fresh();
        let arguments = entry.parameters.iter().map(|name| {
            let known = self.types.get(&name.span).filter(|ty| !ty.is_open());
            Term::new(
                Op::Local(anchor),
                Vec::new(),
                known.cloned().unwrap_or(Type::PROCESSOR),
                name.span,
            )
        });
        let term = typer.afresh(true, |typer| {
            typer.use_entry(entry, arguments.collect(), None, entry.span)
        });
        let (errors, _) = typer.finish();
        let mut survey = Survey::new(&protocol, anchor);
        survey.visit(&term);
        errors.is_empty().then(|| survey.furthest())
    }
}

impl Typer<'_> {
    /// Refuses the reads of actions that go too far, and guards those that only a run can judge.
    pub fn check_read_distances(&mut self) {
        let allowed = self.protocol.assumed.distance;
        for number in 0..self.protocol.actions.len() {
            let action = &self.protocol.actions[number];
            let mut survey = Survey::of_action(self.protocol, action);
            survey.assigned = action.statement.assigned();
            survey.visit(&action.statement);
            let mut unsure = HashSet::new();
            for read in survey.reads {
                if let Some(hops) = read.reach.hops.filter(|&hops| hops > allowed) {
                    let error = Diagnostic::error(format!(
                        "this reads at distance {hops}, and `distance` is {allowed}"
                    ))
                    .at(read.span, "");
                    let error = read
                        .through
                        .into_iter()
                        .fold(error, |error, call| error.at(call, "through this use"));
                    self.diagnostics.push(error.help(format!(
                        "let a neighbour keep the value in a variable, or add `distance {hops}` under `Assume`"
                    )));
                } else if read.reach.elsewhere != Elsewhere::Nowhere {
                    unsure.insert(read.owner);
                }
            }
            let Action {
                binder,
                guard,
                statement,
                ..
            } = &mut self.protocol.actions[number];
            for term in binder
                .iter_mut()
                .map(|(_, set)| set)
                .chain([guard, statement])
            {
                guard_reads(term, &unsure);
            }
        }
    }
}

/// Wraps the terms at these addresses in a test at run time.
fn guard_reads(term: &mut Term, unsure: &HashSet<*const Term>) {
    deeper(|| {
        term.args
            .iter_mut()
            .for_each(|arg| guard_reads(arg, unsure))
    });
    term.uses = term
        .args
        .iter()
        .fold(term.uses, |uses, arg| uses | arg.uses);
    if unsure.contains(&std::ptr::from_ref(term)) {
        let owner = std::mem::replace(term, super::typer::unknown(term.span));
        let (ty, span) = (owner.ty.clone(), owner.span);
        *term = Term::new(Op::Unary(Unary::InReach), vec![owner], ty, span);
    }
}
