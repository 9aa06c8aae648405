//! Where the variables of each processor lie in a configuration.

use std::ops::Range;

use prefetch_index::prefetch_index;

use super::domain::{Members, Slot};
use crate::typing::{Holds, Protocol, Variable};

#[derive(Debug, Default)]
pub struct Layout {
    /// Where each row starts, and where the last ends.
    pub starts: Vec<u32>,
    pub shape_of: Vec<u32>,
    pub shapes: Vec<Shape>,
    /// The width of every row, if all are as wide. It saves a large network a look-up that would miss the cache.
    pub width: Option<usize>,
}

/// The variables of a processor. Many processors have the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    pub slots: Vec<Slot>,
    /// For each variable, its slots and its indices.
    pub variables: Vec<(Range<u32>, Members)>,
}

impl Layout {
    pub fn cells(&self) -> usize {
        self.starts.last().map_or(0, |&end| end as usize)
    }

    #[inline]
    pub fn start(&self, p: u32) -> usize {
        self.width.map_or_else(
            || self.starts[p as usize] as usize,
            |width| p as usize * width,
        )
    }

    #[inline]
    pub fn row(&self, p: u32) -> Range<usize> {
        self.start(p)..self.start(p + 1)
    }

    #[inline]
    pub fn shape(&self, p: u32) -> &Shape {
        if let [only] = &self.shapes[..] {
            only
        } else {
            &self.shapes[self.shape_of[p as usize] as usize]
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, p: u32) {
        if self.shapes.len() > 1 {
            prefetch_index(&self.shape_of, p as usize);
        }
    }

    #[inline]
    pub fn slots(&self, p: u32) -> &[Slot] {
        &self.shape(p).slots
    }
}

/// The variables that take one cell come first in a row, so their places are the same in all.
pub fn single_cells(protocol: &Protocol) -> Vec<Option<u32>> {
    let mut cells = 0..;
    let is_single =
        |variable: &Variable| variable.index.is_none() && matches!(variable.holds, Holds::Member);
    protocol
        .variables
        .iter()
        .map(|variable| is_single(variable).then(|| cells.next()).flatten())
        .collect()
}
