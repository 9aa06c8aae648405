//! The Boolean operations, by Bryant's recursion.

use super::cache::{AND, CacheKey, MINUS, OR};
use super::diagrams::Diagrams;
use super::types::{BddResult, EMPTY, FULL, Level, NodeId};

impl Diagrams {
    /// The assignments in which one variable is true.
    pub fn variable(&mut self, level: Level) -> BddResult {
        self.nodes.make(level, EMPTY, FULL)
    }

    #[inline]
    pub fn and(&mut self, a: NodeId, b: NodeId) -> BddResult {
        // The terminals have the lowest indices, and one order of the operands serves both in the cache.
        let (a, b) = (a.min(b), a.max(b));
        match a {
            EMPTY => Ok(EMPTY),
            FULL => Ok(b),
            _ if a == b => Ok(a),
            _ => self.apply(AND, a, b, Self::and),
        }
    }

    #[inline]
    pub fn or(&mut self, a: NodeId, b: NodeId) -> BddResult {
        let (a, b) = (a.min(b), a.max(b));
        match a {
            EMPTY => Ok(b),
            FULL => Ok(FULL),
            _ if a == b => Ok(a),
            _ => self.apply(OR, a, b, Self::or),
        }
    }

    #[inline]
    pub fn minus(&mut self, a: NodeId, b: NodeId) -> BddResult {
        match (a, b) {
            (EMPTY, _) | (_, FULL) => Ok(EMPTY),
            (_, EMPTY) => Ok(a),
            _ if a == b => Ok(EMPTY),
            _ => self.apply(MINUS, a, b, Self::minus),
        }
    }

    /// Applies an operation to the cofactors of its operands.
    #[inline(never)]
    fn apply(
        &mut self,
        tag: u32,
        a: NodeId,
        b: NodeId,
        operation: impl Fn(&mut Self, NodeId, NodeId) -> BddResult,
    ) -> BddResult {
        self.cached(CacheKey::new(tag, a, b), |this| {
            let level = this.nodes.level(a).min(this.nodes.level(b));
            let (a_low, a_high) = this.nodes.cofactors(a, level);
            let (b_low, b_high) = this.nodes.cofactors(b, level);
            let low = operation(this, a_low, b_low)?;
            let high = operation(this, a_high, b_high)?;
            this.nodes.remake([a, b], level, low, high)
        })
    }

    /// The diagram of `(condition ∧ then) ∨ (¬condition ∧ otherwise)`, by Shannon expansion on the top level of the
    /// three.
    pub fn if_then_else(
        &mut self,
        condition: NodeId,
        then: NodeId,
        otherwise: NodeId,
    ) -> BddResult {
        match (condition, then, otherwise) {
            (FULL, ..) => return Ok(then),
            (EMPTY, ..) => return Ok(otherwise),
            _ if then == otherwise => return Ok(then),
            (_, FULL, _) => return self.or(condition, otherwise),
            (_, EMPTY, _) => return self.minus(otherwise, condition),
            (.., EMPTY) => return self.and(condition, then),
            _ => {}
        }
        self.cached(CacheKey::if_then_else(condition, then, otherwise), |this| {
            let level = this
                .top(condition)
                .min(this.top(then))
                .min(this.top(otherwise));
            let (condition_low, condition_high) = this.nodes.cofactors(condition, level);
            let (then_low, then_high) = this.nodes.cofactors(then, level);
            let (otherwise_low, otherwise_high) = this.nodes.cofactors(otherwise, level);
            let low = this.if_then_else(condition_low, then_low, otherwise_low)?;
            let high = this.if_then_else(condition_high, then_high, otherwise_high)?;
            this.nodes.make(level, low, high)
        })
    }
}
