//! The set that a protocol's `identifiers` names, and the identifiers that it gives a network.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::constants::{settle_fixed, unbound_vm};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text::{counted, printable};
use crate::ir::{Expr, Protocol};
use crate::network::Network;
use crate::vm::{EvalError, Value, Vm};

/// The integers that identifiers come from: at least as many as the network has processors.
#[derive(Clone, Debug)]
pub struct IdentifierSet {
    /// Ascending and disjoint.
    ranges: Vec<RangeInclusive<i64>>,
    text: String,
}

impl IdentifierSet {
    /// The set on a network, or `None` if the protocol names none. It is an error if it has too few members.
    pub fn of(protocol: &Arc<Protocol>, network: &Arc<Network>) -> Result<Option<Self>> {
        let Some(expr) = &protocol.identifiers else {
            return Ok(None);
        };
        // Later constants may read identifiers, so only those that the set needs are settled.
        let mut vm = unbound_vm(protocol.clone(), network.clone())?;
        settle_fixed(&mut vm, fixed_needed_by(expr))?;
        let set = Self {
            ranges: evaluate_ranges(&mut vm, expr).map_err(|error| vm.refusal(&error))?,
            text: protocol.sources.quote(expr.span),
        };
        if set.count() < network.size().into() {
            let members = counted(set.count(), "member");
            let processors = counted(network.size(), "processor");
            let error = Diagnostic::error(format!(
                "there are too few identifiers for `{}`",
                network.title()
            ))
            .at(expr.span, format!("this has {members} for {processors}"))
            .help("let the set grow with the network, as in `identifiers 1..n + 1`");
            return Err(protocol.error(error));
        }
        Ok(Some(set))
    }

    /// The set as the protocol writes it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The number of members. It saturates for `ℤ`.
    pub fn count(&self) -> u64 {
        let sizes = self
            .ranges
            .iter()
            .map(|range| range.end().abs_diff(*range.start()).saturating_add(1));
        sizes.fold(0, u64::saturating_add)
    }

    pub fn contains(&self, id: i64) -> bool {
        let index = self.ranges.partition_point(|range| *range.end() < id);
        self.ranges
            .get(index)
            .is_some_and(|range| range.contains(&id))
    }

    /// The set's `count` least members, ascending.
    pub fn least(&self, count: usize) -> Vec<i64> {
        self.ranges.iter().cloned().flatten().take(count).collect()
    }

    /// The network with its own identifiers if those are members, and with the least members if it has none.
    pub(super) fn label(&self, protocol: &Protocol, network: Arc<Network>) -> Result<Arc<Network>> {
        if !network.has_own_ids() {
            network.check_ids()?;
            return Ok(Arc::new(
                network.with_ids(self.least(network.size() as usize)),
            ));
        }
        let Some(p) = network
            .processors()
            .find(|&p| !self.contains(network.id(p)))
        else {
            return Ok(network);
        };
        let name = network.name(p);
        let title = network.title();
        let id = network.id(p);
        let message = format!(
            "processor {} of `{title}` has the identifier {id}",
            printable(&name)
        );
        let mut error = Diagnostic::error(message)
            .help("give members of the set with `--ids`, or widen the set");
        if let Some(expr) = &protocol.identifiers {
            error = error.at(expr.span, format!("{id} is not in this set"));
        }
        Err(protocol.error(error))
    }
}

/// A set of integers as ascending ranges. A set that is a range is never listed.
fn evaluate_ranges(vm: &mut Vm, set: &Expr) -> Result<Vec<RangeInclusive<i64>>, EvalError> {
    let value = vm.settle(set, &[])?;
    if let Value::Range(range) = value {
        let (low, high) = vm.heap.ends(range);
        return Ok(vec![low..=high]);
    }
    let mut ranges = Vec::new();
    for member in vm.members(value).map_err(|error| error.at(set.span))? {
        let id = vm.integer(member)?;
        ranges.push(id..=id);
    }
    Ok(ranges)
}

/// How many of the protocol's constants and inputs must be settled before an expression can be.
fn fixed_needed_by(expr: &Expr) -> usize {
    let mut needed = 0;
    expr.walk(&mut |expr| {
        if let Some(index) = expr.fixed() {
            needed = needed.max(index.index() + 1);
        }
    });
    needed
}
