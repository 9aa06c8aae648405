//! Keeps the numbering of processors from actions, so that an anonymous protocol stays anonymous.
//!
//! A set that is drawn from one processor's surroundings is visited in that processor's local order. Any other
//! set of processors ascends by position. This finds where the order of such a set could show: in a tie of
//! `argmin` or `argmax`, in a `for` loop, and in the set of an action under `priority`.

use std::collections::HashMap;

use super::multiplicity::is_injective;
use super::protocol::{Action, Holds, Protocol};
use super::reach::Elsewhere;
use super::term::{Binary, Fold, Given, Local, Op, Term, Unary, Uses};
use super::typer::Typer;
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::syntax::deeper;

/// A processor that can be told again where it is named twice: a bound name, or the root.
type Centre = Op;

/// The order in which a set is visited.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    /// It holds no processor.
    Plain,
    /// It holds at most one.
    Single,
    /// A local order: that of `centre`, if that is known. With `is_tagged`, the value is sure to remember
    /// whose it is, so that a union can keep it.
    Local {
        centre: Option<Centre>,
        is_tagged: bool,
    },
    ByPosition,
}

/// What is known of the processors in a value.
#[derive(Clone)]
struct Members {
    order: Order,
    /// They all lie in `N_c ∪ {c}` for each of these. `None` if there are no processors.
    around: Option<Vec<Centre>>,
}

impl Members {
    const NONE: Self = Self { order: Order::Plain, around: None };
    const UNKNOWN: Self = Self { order: Order::ByPosition, around: Some(Vec::new()) };

    fn lie_around(&self, centre: Centre) -> bool {
        self.around.as_ref().is_none_or(|centres| centres.contains(&centre))
    }

    /// One of them, or a value that is built from some.
    fn part(self) -> Self {
        Self { order: Order::ByPosition, ..self }
    }

    /// The centres that suit the members of both.
    fn common_centres(&self, other: &Self) -> Option<Vec<Centre>> {
        match &self.around {
            Some(centres) => {
                Some(centres.iter().copied().filter(|&centre| other.lie_around(centre)).collect())
            }
            None => other.around.clone(),
        }
    }

    fn union(&self, other: &Self) -> Self {
        let keeps_order = |tagged: &Self, added: &Self| match (tagged.order, added.order) {
            (Order::Local { centre: Some(own), is_tagged: true }, Order::Local { centre, .. }) => {
                centre == Some(own)
            }
            (Order::Local { centre: Some(own), is_tagged: true }, _) => added.lie_around(own),
            (_, added) => added == Order::Plain,
        };
        let order = if keeps_order(self, other) {
            self.order
        } else if keeps_order(other, self) {
            other.order
        } else {
            Order::ByPosition
        };
        Self { order, around: self.common_centres(other) }
    }

    fn intersection(self, other: Self) -> Self {
        let order = match (self.order, other.order) {
            (Order::Local { .. } | Order::Plain | Order::Single, _) => self.order,
            (_, Order::Local { is_tagged: false, .. }) => Order::ByPosition,
            (_, order) => order,
        };
        let around = self.around.zip(other.around).map(|(own, more)| [own, more].concat());
        Self { order, around }
    }

    /// The value of an `if`.
    fn either(&self, other: &Self) -> Self {
        let order = match (self.order, other.order) {
            (one, other) if one == other => one,
            (Order::ByPosition, _) | (_, Order::ByPosition) => Order::ByPosition,
            (Order::Plain | Order::Single, Order::Plain | Order::Single) => Order::Single,
            (Order::Local { centre, .. }, Order::Plain) | (Order::Plain, Order::Local { centre, .. }) => {
                Order::Local { centre, is_tagged: false }
            }
            _ => Order::Local { centre: None, is_tagged: false },
        };
        Self { order, around: self.common_centres(other) }
    }
}

fn centre_of(processor: &Term) -> Option<Centre> {
    matches!(processor.op, Op::Local(_) | Op::Given(Given::Root)).then_some(processor.op)
}

/// A place where the order of a set shows.
struct Leak {
    set: Span,
    what: &'static str,
    way_out: &'static str,
}

const IN_LOCAL_ORDER: &str = "for `p`'s local order, write `(N_p ∪ {p}) ∩ S`";

struct Analysis<'a> {
    protocol: &'a Protocol,
    locals: HashMap<Local, Members>,
    /// For the constants and the inputs that have been visited.
    fixed: HashMap<u32, Members>,
    /// For the domains, likewise.
    domains: HashMap<u32, Members>,
    leaks: Vec<Leak>,
}

impl Analysis<'_> {
    fn action(&mut self, action: &Action) {
        if let Some((local, set)) = &action.binder
            && self.bind_member(*local, set) == Order::ByPosition
            && action.has_priority
        {
            let what = "under `priority`, the first of these processors is the one with the least position";
            self.leaks.push(Leak { set: set.span, what, way_out: IN_LOCAL_ORDER });
        }
        for term in action.only.iter().chain([&action.guard, &action.statement]) {
            self.visit(term);
        }
    }

    /// Binds a name to each member of a set, and gives the order of that.
    fn bind_member(&mut self, local: Local, set: &Term) -> Order {
        let members = self.visit(set);
        let order = members.order;
        self.locals.insert(local, members.part());
        order
    }

    fn visit(&mut self, term: &Term) -> Members {
        let members = deeper(|| self.members(term));
        if term.ty.holds_processor() { members } else { Members::NONE }
    }

    fn members(&mut self, term: &Term) -> Members {
        let args = &term.args[..];
        match term.op {
            Op::Local(local) => {
                let mut members = self.locals.get(&local).cloned().unwrap_or(Members::UNKNOWN);
                members.around.get_or_insert_default().push(term.op);
                members
            }
            Op::Given(Given::Root) => Members { around: Some(vec![term.op]), ..Members::UNKNOWN },
            Op::Constant(constant) => self.of_fixed(constant),
            Op::Let(local) => {
                let value = self.visit(&args[0]);
                self.locals.insert(local, value);
                self.visit(&args[1])
            }
            Op::Each(local) => {
                let order = self.bind_member(local, &args[0]);
                if order == Order::ByPosition && term.uses.any(Uses::WRITE) && !turns_commute(&args[1], local)
                {
                    let what =
                        "this loop visits processors by their position, and its result can depend on that";
                    self.leaks.push(Leak { set: args[0].span, what, way_out: IN_LOCAL_ORDER });
                }
                self.visit(&args[1])
            }
            Op::Fold(fold @ (Fold::Filter | Fold::ArgMin | Fold::ArgMax)) => self.selection(fold, &args[0]),
            _ => {
                let parts: Vec<Members> = args.iter().map(|arg| self.visit(arg)).collect();
                self.built_from(term, parts)
            }
        }
    }

    /// The members of a term that binds no name, from those of its arguments.
    fn built_from(&mut self, term: &Term, mut parts: Vec<Members>) -> Members {
        let centre = term.args.first().and_then(centre_of);
        let beside_centre = Some(centre.into_iter().collect());
        match term.op {
            Op::Unary(Unary::Neighbours | Unary::Children) => {
                Members { order: Order::Local { centre, is_tagged: true }, around: beside_centre }
            }
            Op::Unary(Unary::Left | Unary::Right | Unary::Parent) => {
                Members { order: Order::ByPosition, around: beside_centre }
            }
            Op::Read(variable) => self.of_variable(variable, centre),
            Op::Input(input) => {
                self.of_fixed(input);
                Members::UNKNOWN
            }
            Op::Call(_) | Op::Prime | Op::Binary(Binary::Difference) => parts.swap_remove(0),
            Op::When => parts.swap_remove(1),
            Op::If => parts[1].either(&parts[2]),
            Op::Binary(Binary::Union) => parts[0].union(&parts[1]),
            Op::Binary(Binary::Intersection) => parts.swap_remove(0).intersection(parts.swap_remove(0)),
            Op::Fold(Fold::Image) | Op::Unary(Unary::Only | Unary::Choose | Unary::Random) => {
                parts.swap_remove(0).part()
            }
            Op::Set => {
                parts.retain(|part| part.around.is_some());
                let order = if parts.len() > 1 { Order::ByPosition } else { Order::Single };
                let all = parts.into_iter().reduce(|all, part| all.either(&part));
                all.map_or(Members::NONE, |all| Members { order, ..all })
            }
            _ => Members::UNKNOWN,
        }
    }

    /// A filter, which keeps the order of its set, or the first member with the best key.
    fn selection(&mut self, fold: Fold, nest: &Term) -> Members {
        let Op::Each(local) = nest.op else { return Members::UNKNOWN };
        let set = self.visit(&nest.args[0]);
        self.locals.insert(local, set.clone().part());
        self.visit(&nest.args[1]);
        if fold == Fold::Filter {
            return set;
        }
        let mut key = &nest.args[1];
        while key.op == Op::When {
            key = &key.args[1];
        }
        if set.order == Order::ByPosition && !is_injective(key, local) {
            let what = "a tie among these processors would go to the one with the least position";
            let way_out = "break ties as in `argmin((f, id_q) : q ∈ S)`; or, for `p`'s local order, range over \
                           `(N_p ∪ {p}) ∩ S`";
            self.leaks.push(Leak { set: nest.args[0].span, what, way_out });
        }
        set.part()
    }

    fn of_fixed(&mut self, fixed: u32) -> Members {
        if !self.fixed.contains_key(&fixed) {
            let members = self.visit(&self.protocol.fixed[fixed as usize].value);
            self.fixed.insert(fixed, members);
        }
        self.fixed[&fixed].clone()
    }

    fn of_variable(&self, variable: u32, owner: Option<Centre>) -> Members {
        let (Some(declared), Some(domain)) =
            (self.protocol.variables.get(variable as usize), self.domains.get(&variable))
        else {
            return Members::UNKNOWN;
        };
        let is_near = declared.reach.elsewhere == Elsewhere::Nowhere && declared.reach.hops <= Some(1);
        let order = match (&declared.holds, domain.order) {
            (Holds::Subset, Order::Local { centre, is_tagged })
                if centre == Some(Op::Local(declared.owner)) =>
            {
                Order::Local { centre: owner, is_tagged }
            }
            (Holds::Subset, Order::Single) => Order::Single,
            _ => Order::ByPosition,
        };
        Members { order, around: Some(owner.filter(|_| is_near).into_iter().collect()) }
    }
}

/// How the turns of a loop write one variable, if any order of the turns gives the same result.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Commuting {
    /// Each turn writes the entry of its own member.
    OwnEntry,
    /// Each combines the variable with something, by this operator.
    Accumulation(Op),
    /// Each writes this literal.
    Constant(Op),
}

/// Whether the form of a loop's body shows that its turns can be taken in any order.
fn turns_commute(body: &Term, member: Local) -> bool {
    // A simultaneous assignment holds its indices under names of their own.
    let mut names = vec![Op::Local(member)];
    body.walk(&mut |term| {
        if let Op::Let(local) = term.op
            && names.contains(&term.args[0].op)
        {
            names.push(Op::Local(local));
        }
    });
    let is_member = |term: &Term| names.contains(&term.op);

    let mut writes: HashMap<u32, Commuting> = HashMap::new();
    let mut accumulators: Vec<Span> = Vec::new();
    let clash = body.find(&mut |term| {
        let Op::Assign(variable) = term.op else { return false };
        let kind = match &term.args[..] {
            [index, _] if is_member(index) => Commuting::OwnEntry,
            [value] if matches!(value.op, Op::Literal(_)) => Commuting::Constant(value.op),
            [value] => {
                let Some(own) = accumulator(value, variable).filter(|own| !is_member(&own.args[0])) else {
                    return true;
                };
                accumulators.push(own.span);
                Commuting::Accumulation(value.op)
            }
            _ => return true,
        };
        *writes.entry(variable).or_insert(kind) != kind
    });
    let sees_other_turn = |term: &Term| match term.op {
        Op::Read(variable) if writes.contains_key(&variable) => {
            !term.args.iter().any(is_member) && !accumulators.contains(&term.span)
        }
        _ => false,
    };
    clash.is_none() && body.find(&mut |term| sees_other_turn(term)).is_none()
}

/// The `x_p` of `x_p + e` and its like, where repeating the operator commutes.
fn accumulator(value: &Term, variable: u32) -> Option<&Term> {
    use Binary::*;
    let operands = match value.op {
        Op::And | Op::Or | Op::Binary(Add | Multiply | Least | Greatest | Union | Intersection) => {
            &value.args[..]
        }
        Op::Binary(Subtract | Difference) => &value.args[..1],
        _ => return None,
    };
    let is_own = |operand: &&Term| operand.op == Op::Read(variable) && operand.args.len() == 1;
    // The mover is bound outside every loop, and so has the lowest number.
    let owner = |operand: &&Term| if let Op::Local(local) = operand.args[0].op { local.0 } else { u32::MAX };
    operands.iter().filter(is_own).min_by_key(owner)
}

impl Typer<'_> {
    /// Refuses actions that could learn a position, and warns of claims that depend on one.
    pub fn check_positions(&mut self) {
        let protocol = &*self.protocol;
        let mut analysis = Analysis {
            protocol,
            locals: HashMap::new(),
            fixed: HashMap::new(),
            domains: HashMap::new(),
            leaks: Vec::new(),
        };
        for (number, variable) in (0..).zip(&protocol.variables) {
            if let Some((local, indices)) = &variable.index {
                analysis.bind_member(*local, indices);
            }
            let domain = analysis.visit(&variable.domain);
            analysis.domains.insert(number, domain);
        }
        for action in &protocol.actions {
            analysis.action(action);
        }
        let in_actions = analysis.leaks.len();
        for claim in &protocol.claims {
            for term in claim.from.iter().chain(claim.form.predicates()) {
                analysis.visit(term);
            }
        }
        for (index, leak) in analysis.leaks.into_iter().enumerate() {
            let (severity, label) = match index < in_actions {
                true => (Severity::Error, "no processor knows the positions"),
                false => (Severity::Warning, "so a verdict is about one numbering of the network"),
            };
            let diagnostic = Diagnostic::error(leak.what).at(leak.set, label).help(leak.way_out);
            self.diagnostics.push(Diagnostic { severity, ..diagnostic });
        }
    }
}
