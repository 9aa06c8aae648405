//! The value of a term in every configuration, or on every step.

use std::collections::BTreeMap;

use super::Result;
use super::set::Set;
use super::space::SymbolicSpace;
use crate::system::Value;

/// Disjoint sets: where a term has each value, and where it has an error. Elsewhere it is not evaluated.
#[derive(Clone)]
pub struct Cases {
    pub values: BTreeMap<Value, Set>,
    pub errors: Set,
}

impl Cases {
    pub fn nowhere(space: &SymbolicSpace) -> Self {
        Self {
            values: BTreeMap::new(),
            errors: space.none.clone(),
        }
    }

    /// One value everywhere. `None` stands for an error.
    pub fn constant(space: &SymbolicSpace, value: Option<Value>) -> Result<Self> {
        let mut cases = Self::nowhere(space);
        cases.add(value, space.any.clone()).map(|()| cases)
    }

    pub fn condition(space: &SymbolicSpace, holds: Set) -> Result<Self> {
        let mut cases = Self::nowhere(space);
        cases.add(Some(Value::Bool(false)), holds.not()?)?;
        cases.add(Some(Value::Bool(true)), holds).map(|()| cases)
    }

    /// Adds that the expression has `value` throughout `set`. `None` stands for an error of evaluation.
    pub fn add(&mut self, value: Option<Value>, set: Set) -> Result<()> {
        match value {
            _ if set.is_empty() => {}
            None => self.errors = self.errors.or(&set)?,
            Some(value) => {
                let joined = self
                    .values
                    .get(&value)
                    .map_or(Ok(set.clone()), |known| known.or(&set))?;
                self.values.insert(value, joined);
            }
        }
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = (Option<Value>, &Set)> {
        let errors = (!self.errors.is_empty()).then_some((None, &self.errors));
        self.values
            .iter()
            .map(|(&value, set)| (Some(value), set))
            .chain(errors)
    }

    /// Adds the part of other cases that lies in a set.
    pub fn extend(&mut self, other: &Self, within: &Set) -> Result<()> {
        other
            .iter()
            .try_for_each(|(value, set)| self.add(value, set.and(within)?))
    }

    pub fn map(
        &self,
        space: &SymbolicSpace,
        change: impl Fn(Value) -> Option<Value>,
    ) -> Result<Self> {
        let mut cases = Self::nowhere(space);
        self.iter()
            .try_for_each(|(value, set)| cases.add(value.and_then(&change), set.clone()))?;
        Ok(cases)
    }

    /// The cases of the condition that the value is `wanted`. Any other value than a truth is an error.
    pub fn tested(&self, space: &SymbolicSpace, wanted: bool) -> Result<Self> {
        self.map(space, |value| {
            matches!(value, Value::Bool(_)).then(|| Value::Bool(value == Value::Bool(wanted)))
        })
    }

    pub fn holds(&self, space: &SymbolicSpace) -> Set {
        self.values
            .get(&Value::Bool(true))
            .unwrap_or(&space.none)
            .clone()
    }

    pub fn evaluated(&self, space: &SymbolicSpace) -> Result<Set> {
        self.iter()
            .try_fold(space.none.clone(), |all, (_, set)| all.or(set))
    }
}
