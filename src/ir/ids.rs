//! The typed indices by which the IR names things. Processors are plain `u32` positions.

/// A bound name. Numbers are never reused, and a binder's is lower than those inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Local(pub u32);

/// Defines an index into one of the lists of a protocol.
macro_rules! define_id {
    ($(#[$documentation:meta])* $name:ident) => {
        $(#[$documentation])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);

        impl $name {
            #[inline]
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// Every index in ascending order, to be zipped with a list.
            pub fn all() -> impl Iterator<Item = Self> + Clone {
                (0..).map(Self)
            }

            /// The index as a number, for a table that runs parallel to the protocol's list.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

define_id! {
    /// An index into `Protocol::variables`.
    VariableId
}
define_id! {
    /// An index into `Protocol::labels`. Several actions may have one label.
    LabelId
}
define_id! {
    /// An index into `Protocol::fixed`: a constant or an input.
    FixedId
}
define_id! {
    /// An index into `Protocol::reachables`.
    ReachableId
}
define_id! {
    /// An index into `Protocol::configurations`.
    ConfigurationId
}
