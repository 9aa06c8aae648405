//! Distances between processors: for `dist`, and for reads that only a run can judge.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::error::EvalError;
use super::machine::Vm;
use super::value::Value;
use crate::base::limits;

impl Vm {
    pub(super) fn distance(
        &mut self,
        from: u32,
        to: u32,
        weight: Option<u32>,
    ) -> Result<Value, EvalError> {
        // One search serves `dist(q, r)` for every `q`, unless the two ways along a link may differ.
        let is_symmetric =
            weight.is_none_or(|input| self.system.inputs[input as usize].is_symmetric);
        let is_known = |p| self.distances.contains_key(&(p, weight));
        let turns =
            is_symmetric && !is_known(from) && (is_known(to) || to == self.system.network.root());
        let (from, to) = if turns { (to, from) } else { (from, to) };
        if let Some(distances) = self.distances.get(&(from, weight)) {
            return Ok(Value::Int(distances[to as usize]));
        }
        let distances = match weight {
            Some(input) => self.weighted_distances(from, input)?,
            None => self
                .system
                .network
                .distances(from)
                .into_iter()
                .map(i64::from)
                .collect(),
        };
        self.spend(self.size().into())?;
        if self.distances.len() * distances.len() > limits::SET_MEMBERS {
            self.distances.clear();
        }
        let distance = distances[to as usize];
        self.distances.insert((from, weight), distances);
        Ok(Value::Int(distance))
    }

    /// Dijkstra's search, in which the link from `p` to `q` weighs `w_p[q]`.
    fn weighted_distances(&self, from: u32, input: u32) -> Result<Arc<[i64]>, EvalError> {
        let mut distances = vec![None; self.size() as usize];
        let mut frontier = BinaryHeap::from([Reverse((0i64, from))]);
        while let Some(Reverse((distance, p))) = frontier.pop() {
            if distances[p as usize].is_some() {
                continue;
            }
            distances[p as usize] = Some(distance);
            for &q in self.system.network.neighbours(p) {
                let weight = self.integer(self.input(input, p, Some(Value::Processor(q)))?)?;
                if weight < 0 {
                    return Err(EvalError::new(format!(
                        "a link weighs {weight}, and `dist` needs weights of at least 0"
                    )));
                }
                let further = distance
                    .checked_add(weight)
                    .ok_or_else(EvalError::overflow)?;
                frontier.extend(
                    distances[q as usize]
                        .is_none()
                        .then_some(Reverse((further, q))),
                );
            }
        }
        Ok(distances
            .into_iter()
            .map(Option::unwrap_or_default)
            .collect())
    }

    /// A processor that the mover may read.
    #[inline]
    pub(super) fn in_reach(&mut self, q: u32) -> Result<Value, EvalError> {
        let (p, allowed) = (self.mover.processor, self.system.protocol.assumed.distance);
        let is_near = p == q || allowed >= 1 && self.system.network.port(p, q).is_some();
        if is_near || allowed > 1 && self.distance(q, p, None)? <= Value::Int(allowed.into()) {
            return Ok(Value::Processor(q));
        }
        let [p, q] = [p, q].map(|processor| self.show(Value::Processor(processor)));
        Err(EvalError::new(format!(
            "processor {p} cannot read processor {q}, which is further than {allowed} away"
        )))
    }
}
