//! What all parts of the package share: levels, node numbers, failures and the hash function.

/// The position of a Boolean variable in the diagrams, from the top. It never changes.
pub type Level = u32;

/// The index of a node. Two sets are equal exactly if their nodes are.
pub type NodeId = u32;

pub const EMPTY: NodeId = 0;
pub const FULL: NodeId = 1;

/// Why an operation has no result. It is smaller than a [`Stop`], so that results stay in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BddFailure {
    OutOfMemory,
    /// The budget's effort is spent, or the command was halted.
    Stopped,
}

pub type BddResult<T = NodeId> = Result<T, BddFailure>;

/// Hashes three words to an index below `size`, which is a power of two of at most 2³².
#[inline(always)]
pub fn slot(a: u32, b: u32, c: u32, size: usize) -> usize {
    let pair = (u64::from(a) << 32 | u64::from(b)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (pair ^ pair >> 32 ^ u64::from(c)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (mixed >> 32) as usize & (size - 1)
}
