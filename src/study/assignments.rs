//! Lazy enumerations of the ways to give values to processors or links, in lexicographic order.

use itertools::Itertools;

/// The number of ways to give `slots` distinct values out of `values`. It saturates.
pub fn count_injective(values: u64, slots: u32) -> u64 {
    (0..u64::from(slots))
        .map(|taken| values.saturating_sub(taken))
        .fold(1, u64::saturating_mul)
}

pub fn injective(values: &[i64], slots: u32) -> impl Iterator<Item = Vec<i64>> {
    values.iter().copied().permutations(slots as usize)
}

/// Every choice of one item from each list, the last changing fastest.
pub fn product<T: Clone>(lists: Vec<Vec<T>>) -> impl Iterator<Item = Vec<T>> {
    lists.into_iter().multi_cartesian_product()
}

/// Whether an assignment to processors is the least of those that the automorphisms map it to.
pub fn is_canonical(assignment: &[i64], automorphisms: &[Vec<u32>]) -> bool {
    automorphisms.iter().all(|image| {
        let moved = image.iter().map(|&p| assignment[p as usize]);
        assignment.iter().copied().le(moved)
    })
}
