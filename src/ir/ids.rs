//! The numbers by which the IR names things.

/// A bound name. Numbers are never reused, and a binder's is lower than those inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Local(pub u32);

pub type VariableId = u32;
pub type LabelId = u32;
pub type FixedId = u32;
pub type ReachableId = u32;
pub type ConfigurationId = u32;
