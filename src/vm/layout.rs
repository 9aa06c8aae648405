//! Where the variables of each processor lie in a configuration.

use std::ops::Range;

use prefetch_index::prefetch_index;

use super::domain::{Members, Slot};
use crate::ir::{Holds, Protocol};

/// The row of cells of each processor, and the slots in it.
#[derive(Debug, Default)]
pub struct Layout {
    /// Where each row starts, and where the last ends.
    pub starts: Vec<u32>,
    /// For each processor, an index in `shapes`.
    pub shape_of: Vec<u32>,
    pub shapes: Vec<RowShape>,
    /// The width of every row, if all are as wide. It saves a large network a look-up that would miss the cache.
    pub width: Option<usize>,
}

/// The variables of a processor with their domains. Many processors have the same shape.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RowShape {
    pub slots: Vec<Slot>,
    pub variables: Vec<VariableSlots>,
}

/// The slots that one variable takes in a shape.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VariableSlots {
    pub slots: Range<u32>,
    /// The index of each of them. It is empty for a variable without indices.
    pub indices: Members,
}

impl Layout {
    /// The number of cells in a configuration.
    pub fn cells(&self) -> usize {
        self.starts.last().map_or(0, |&end| end as usize)
    }

    /// The first cell of a processor's row.
    #[inline]
    pub fn start(&self, p: u32) -> usize {
        match self.width {
            Some(width) => p as usize * width,
            None => self.starts[p as usize] as usize,
        }
    }

    /// The cells of one processor.
    #[inline]
    pub fn row(&self, p: u32) -> Range<usize> {
        self.start(p)..self.start(p + 1)
    }

    /// The shape of a processor. Where all have the same, no table is read.
    #[inline]
    pub fn shape(&self, p: u32) -> &RowShape {
        if let [only] = &self.shapes[..] {
            only
        } else {
            &self.shapes[self.shape_of[p as usize] as usize]
        }
    }

    /// Prefetches what [`Self::shape`] reads.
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

/// For each variable that takes one cell, that cell. They come first in a row, so it is the same in all rows.
pub fn single_cells(protocol: &Protocol) -> Vec<Option<u32>> {
    let mut cells = Vec::new();
    let mut next = 0;
    for variable in &protocol.variables {
        if variable.index.is_none() && matches!(variable.holds, Holds::Member) {
            cells.push(Some(next));
            next += 1;
        } else {
            cells.push(None);
        }
    }
    cells
}
