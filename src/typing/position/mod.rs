//! Keeps the numbering of processors from actions, so that an anonymous protocol stays anonymous.
//!
//! A set that is drawn from one processor's surroundings is visited in that processor's local order. Any other
//! set of processors ascends by position. This finds where the order of such a set could show: in a tie of
//! `argmin` or `argmax`, in a `for` loop, and in the set of an action under `priority`.

mod loops;
mod members;

use std::collections::{HashMap, HashSet};

use self::loops::Loop;
use self::members::{Centre, Location, Members, Order, Orderer};
use super::multiplicity::is_injective;
use super::protocol::{Action, Holds, Protocol};
use super::term::{Binary, Fold, Given, Local, Op, Term, Unary, Uses};
use super::typer::Typer;
use crate::base::diagnostic::{Diagnostic, Severity, Span};
use crate::syntax::deeper;

/// A place where the order of a set shows.
struct Leak {
    set: Span,
    what: &'static str,
    way_out: &'static str,
}

const IN_LOCAL_ORDER: &str = "for `p`'s local order, write `(N_p ∪ {p}) ∩ S`";

/// Whether the form of a key shows that no two members can have the same.
fn breaks_every_tie(key: &Term, member: Local) -> bool {
    match key.op {
        Op::When | Op::Call(_) => breaks_every_tie(&key.args[key.args.len() - 1], member),
        Op::Tuple | Op::Sequence => key.args.iter().any(|part| breaks_every_tie(part, member)),
        // Each member gets a draw of its own, which can make up for any difference.
        _ => is_injective(key, member) && !key.uses.any(Uses::CHOICE | Uses::CHANCE),
    }
}

struct Analysis<'a> {
    protocol: &'a Protocol,
    /// The `p` of the action or of the declaration that is being visited.
    mover: Option<Local>,
    locals: HashMap<Local, Members>,
    /// The names that stand for another centre, as a parameter does for its argument.
    aliases: HashMap<Local, Centre>,
    /// For the constants and the inputs that have been visited.
    fixed: HashMap<u32, Members>,
    /// For the domains, likewise.
    domains: HashMap<u32, Members>,
    /// For each variable, what the statement may have assigned so far. That need not lie in its domain.
    assigned: HashMap<u32, Location>,
    /// See [`Loop::foreign_reads`].
    foreign_reads: HashSet<*const Term>,
    leaks: Vec<Leak>,
}

impl<'a> Analysis<'a> {
    fn of_domains(protocol: &'a Protocol) -> Self {
        let (locals, aliases, fixed, domains, assigned, foreign_reads, leaks) = Default::default();
        let mut analysis = Self {
            protocol,
            mover: None,
            locals,
            aliases,
            fixed,
            domains,
            assigned,
            foreign_reads,
            leaks,
        };
        for (number, variable) in (0..).zip(&protocol.variables) {
            analysis.mover = Some(variable.owner);
            if let Some((local, indices)) = &variable.index {
                analysis.bind_member(*local, indices);
            }
            let domain = analysis.visit(&variable.domain);
            analysis.domains.insert(number, domain);
        }
        analysis.mover = None;
        analysis
    }

    fn action(&mut self, action: &Action) {
        self.mover = Some(action.processor);
        if let Some((local, set)) = &action.binder
            && self.bind_member(*local, set).order == Order::ByPosition
            && action.has_priority
        {
            let what = "under `priority`, the first of these processors is the one with the least position";
            self.leaks.push(Leak {
                set: set.span,
                what,
                way_out: IN_LOCAL_ORDER,
            });
        }
        for term in action.only.iter().chain([&action.guard, &action.statement]) {
            self.visit(term);
        }
        self.mover = None;
        self.assigned.clear();
    }

    /// Binds a name to each member of a set, and gives what is known of the set.
    fn bind_member(&mut self, local: Local, set: &Term) -> Members {
        let members = self.visit(set);
        self.locals.insert(local, members.clone().member());
        members
    }

    fn centre_of(&self, processor: &Term) -> Option<Centre> {
        match processor.op {
            Op::Local(local) => Some(self.aliases.get(&local).copied().unwrap_or(processor.op)),
            Op::Given(Given::Root) => Some(processor.op),
            Op::Unary(Unary::InReach) => self.centre_of(&processor.args[0]),
            _ => None,
        }
    }

    fn is_mover(&self, centre: Option<Centre>) -> bool {
        centre.is_some() && centre == self.mover.map(Op::Local)
    }

    fn visit(&mut self, term: &Term) -> Members {
        let members = deeper(|| self.members(term));
        if term.ty.holds_processor() {
            members
        } else {
            Members {
                order: Order::Plain,
                location: Location::NOWHERE,
                ..members
            }
        }
    }

    fn members(&mut self, term: &Term) -> Members {
        let args = &term.args[..];
        match term.op {
            Op::Local(local) => {
                let known = self.locals.get(&local).cloned().unwrap_or(Members::UNKNOWN);
                Members {
                    location: known.location.both(&Location::around(self.centre_of(term))),
                    ..known
                }
            }
            Op::Given(Given::Root) => Members::at(Location::around(Some(term.op))),
            Op::Constant(constant) => self.of_fixed(constant),
            Op::Let(local) => {
                let value = self.visit(&args[0]);
                self.locals.insert(local, value);
                self.aliases
                    .extend(self.centre_of(&args[0]).map(|centre| (local, centre)));
                self.visit(&args[1])
            }
            Op::Each(local) if term.uses.any(Uses::WRITE) => {
                self.for_loop(local, &args[0], &args[1]);
                Members::UNKNOWN
            }
            Op::Each(local) => {
                self.bind_member(local, &args[0]);
                self.visit(&args[1])
            }
            Op::Fold(fold @ (Fold::Filter | Fold::ArgMin | Fold::ArgMax)) => {
                self.selection(fold, &args[0])
            }
            _ => {
                let parts: Vec<Members> = args.iter().map(|arg| self.visit(arg)).collect();
                self.built_from(term, parts)
            }
        }
    }

    /// The members of a term that binds no name, from those of its arguments.
    fn built_from(&mut self, term: &Term, mut parts: Vec<Members>) -> Members {
        let centre = term.args.first().and_then(|owner| self.centre_of(owner));
        let mut neighbours = Location::around(centre);
        neighbours.excludes_mover = self.is_mover(centre);
        match term.op {
            Op::Unary(Unary::Neighbours | Unary::Children) => {
                Members::in_local_order(centre, neighbours)
            }
            Op::Unary(Unary::Left | Unary::Right | Unary::Parent) => Members::at(neighbours),
            Op::Read(variable) => {
                // A loop is visited more than once, and the last visit knows least.
                self.foreign_reads.remove(&std::ptr::from_ref(term));
                if parts
                    .first()
                    .is_some_and(|owner| owner.location.excludes_mover)
                {
                    self.foreign_reads.insert(term);
                }
                self.of_variable(variable, centre)
            }
            Op::Assign(variable) => {
                let known = self.assigned.entry(variable).or_insert(Location::NOWHERE);
                *known = known.either(&parts[parts.len() - 1].location);
                Members::UNKNOWN
            }
            Op::Input(input) | Op::Binary(Binary::WeightedDistance(input)) => {
                self.of_fixed(input);
                Members::UNKNOWN
            }
            Op::Binary(Binary::Difference) => {
                let mut rest = parts.swap_remove(0);
                let mut removed = term.args[1]
                    .args
                    .iter()
                    .filter(|_| term.args[1].op == Op::Set);
                rest.location.excludes_mover |=
                    removed.any(|member| self.is_mover(self.centre_of(member)));
                rest
            }
            Op::Call(_) | Op::Prime | Op::Unary(Unary::InReach) => parts.swap_remove(0),
            Op::When => parts.swap_remove(1),
            Op::If => parts[1].either(&parts[2]),
            Op::Binary(Binary::Union) => parts[0].union(&parts[1]),
            Op::Binary(Binary::Intersection) => parts[0].intersection(&parts[1]),
            Op::Unary(Unary::Only | Unary::Choose | Unary::Random) => parts.swap_remove(0).member(),
            Op::Fold(Fold::Image) => Members {
                orderer: Orderer::Nobody,
                ..parts.swap_remove(0).member()
            },
            Op::Given(Given::Everyone) => Members {
                orderer: Orderer::Nobody,
                ..Members::UNKNOWN
            },
            Op::Set => Members::listed(&parts),
            _ => Members::UNKNOWN,
        }
    }

    fn for_loop(&mut self, member: Local, set: &Term, body: &Term) {
        let order = self.bind_member(member, set).order;
        // A turn sees what the earlier ones have assigned.
        loop {
            let assigned = self.assigned.clone();
            self.visit(body);
            if self.assigned == assigned {
                break;
            }
        }
        let commutes = |mover| {
            Loop {
                body,
                member,
                mover,
                foreign_reads: &self.foreign_reads,
            }
            .commutes()
        };
        if order == Order::ByPosition && !self.mover.is_some_and(commutes) {
            let what =
                "this loop visits processors by their position, and its result can depend on that";
            self.leaks.push(Leak {
                set: set.span,
                what,
                way_out: IN_LOCAL_ORDER,
            });
        }
    }

    /// A filter, which keeps the order of its set, or the first member with the best key.
    fn selection(&mut self, fold: Fold, nest: &Term) -> Members {
        let Op::Each(local) = nest.op else {
            return Members::UNKNOWN;
        };
        let set = self.bind_member(local, &nest.args[0]);
        self.visit(&nest.args[1]);
        if fold == Fold::Filter {
            return set;
        }
        if set.order == Order::ByPosition && !breaks_every_tie(&nest.args[1], local) {
            let what = "a tie among these processors would go to the one with the least position";
            let way_out = "break ties as in `argmin((f, id_q) : q ∈ S)`; or, for `p`'s local order, range over \
                           `(N_p ∪ {p}) ∩ S`";
            self.leaks.push(Leak {
                set: nest.args[0].span,
                what,
                way_out,
            });
        }
        set.member()
    }

    fn of_fixed(&mut self, fixed: u32) -> Members {
        if !self.fixed.contains_key(&fixed) {
            let members = self.visit(&self.protocol.fixed[fixed as usize].value);
            self.fixed.insert(fixed, members);
        }
        self.fixed[&fixed].clone()
    }

    fn of_variable(&self, variable: u32, owner: Option<Centre>) -> Members {
        let (Some(declared), Some(domain)) = (
            self.protocol.variables.get(variable as usize),
            self.domains.get(&variable),
        ) else {
            return Members::UNKNOWN;
        };
        let declared_owner = Op::Local(declared.owner);
        let assigned = self.assigned.get(&variable);
        let stays_near = |value: &Location| {
            self.mover
                .is_some_and(|mover| value.is_around(Op::Local(mover)))
        };
        let is_near = domain.location.is_around(declared_owner) && assigned.is_none_or(stays_near);
        let mut location = Location::around(owner.filter(|_| is_near));
        location.excludes_mover = self.is_mover(owner)
            && domain.location.excludes_mover
            && assigned.is_none_or(|value| value.excludes_mover);

        match (&declared.holds, domain.orderer) {
            (Holds::Subset, Orderer::Surely(centre)) if centre == declared_owner && is_near => {
                Members::in_local_order(owner, location)
            }
            (Holds::Subset, Orderer::Perhaps(centre))
                if centre == declared_owner && assigned.is_none() =>
            {
                Members {
                    order: domain.order,
                    ..Members::at(location)
                }
            }
            (Holds::Subset, Orderer::Nobody) if assigned.is_none() => Members {
                location,
                ..*domain
            },
            _ => Members::at(location),
        }
    }
}

impl Typer<'_> {
    /// Refuses actions that could learn a position, and warns of claims that depend on one.
    pub fn check_positions(&mut self) {
        let protocol = &*self.protocol;
        let mut analysis = Analysis::of_domains(protocol);
        for action in &protocol.actions {
            analysis.action(action);
        }
        let in_actions = analysis.leaks.len();
        for claim in &protocol.claims {
            for (_, local, set) in &claim.binders {
                analysis.bind_member(*local, set);
            }
            for term in claim.from.iter().chain(claim.form.predicates()) {
                analysis.visit(term);
            }
        }
        let mut reported = HashSet::new();
        for (index, leak) in analysis.leaks.into_iter().enumerate() {
            if !reported.insert(leak.set) {
                continue;
            }
            let (severity, label) = match index < in_actions {
                true => (Severity::Error, "no processor knows the positions"),
                false => (
                    Severity::Warning,
                    "so a verdict is about one numbering of the network",
                ),
            };
            let diagnostic = Diagnostic::error(leak.what)
                .at(leak.set, label)
                .help(leak.way_out);
            self.diagnostics.push(Diagnostic {
                severity,
                ..diagnostic
            });
        }
    }
}
