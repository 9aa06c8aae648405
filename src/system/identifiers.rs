//! The set that a protocol's `identifiers` names, and the identifiers that it gives a network.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text::{counted, printable};
use crate::ir::{Expr, Protocol};
use crate::network::Network;
use crate::vm::{Value, Vm};

/// It has at least as many members as its network has processors.
#[derive(Clone, Debug)]
pub struct IdentifierSet {
    /// Ascending and disjoint.
    ranges: Vec<RangeInclusive<i64>>,
    text: String,
}

impl IdentifierSet {
    /// `None` if the protocol names no set.
    pub fn of(protocol: &Arc<Protocol>, network: &Arc<Network>) -> Result<Option<Self>> {
        let Some(term) = &protocol.identifiers else {
            return Ok(None);
        };
        let mut machine = Vm::unbound(protocol.clone(), network.clone())?;
        machine.fix_up_to(fixed_needed_by(term))?;
        let ranges = machine
            .settle_ranges(term)
            .map_err(|fault| machine.refusal(&fault))?;
        let set = Self {
            ranges,
            text: protocol.sources.quote(term.span),
        };
        if set.count() < network.size().into() {
            let processors = counted(network.size(), "processor");
            let error = Diagnostic::error(format!(
                "there are too few identifiers for `{}`",
                network.title()
            ))
            .at(
                term.span,
                format!(
                    "this has {} for {processors}",
                    counted(set.count(), "member")
                ),
            )
            .help("let the set grow with the network, as in `identifiers 1..n + 1`");
            return Err(protocol.error(error));
        }
        Ok(Some(set))
    }

    /// The set as the protocol writes it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// It saturates for `ℤ`.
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

    /// Its `count` least members, ascending.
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
        let (name, title, id) = (network.name(p), network.title(), network.id(p));
        let message = format!(
            "processor {} of `{title}` has the identifier {id}",
            printable(&name)
        );
        let mut error = Diagnostic::error(message)
            .help("give members of the set with `--ids`, or widen the set");
        if let Some(term) = &protocol.identifiers {
            error = error.at(term.span, format!("{id} is not in this set"));
        }
        Err(protocol.error(error))
    }
}

impl Vm {
    fn settle_ranges(
        &mut self,
        set: &Expr,
    ) -> Result<Vec<RangeInclusive<i64>>, crate::vm::EvalError> {
        let value = self.settle(set, &[])?;
        if let Value::Range(range) = value {
            let (low, high) = self.heap.ends(range);
            return Ok(vec![low..=high]);
        }
        let members = self.members(value).map_err(|fault| fault.at(set.span))?;
        members
            .into_iter()
            .map(|member| self.integer(member).map(|id| id..=id))
            .collect()
    }
}

/// How many of the protocol's constants and inputs must be settled before a term can be.
fn fixed_needed_by(term: &Expr) -> usize {
    let mut needed = 0;
    term.walk(&mut |term| {
        if let Some(index) = term.fixed() {
            needed = needed.max(index as usize + 1);
        }
    });
    needed
}
