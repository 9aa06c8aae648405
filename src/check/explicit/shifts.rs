//! The steps of the central daemon in one flat table, for the innermost loop of the commonest check.

use super::move_tables::MoveTables;
use super::space::{DenseSpace, Divisor};
use crate::check::graph::set::StateSet;
use crate::check::graph::state_graph::SuccessorTable;

/// A table with room for more views, or a part with more values, would not stay in the processor's cache.
const VIEWS: usize = 1 << 16;
const PART_VALUES: u64 = 1 << 14;

/// The shift of a view with several outcomes, or with one that changes nothing. It leads out of every set, so the
/// configuration is left to an explorer.
const IRREGULAR: u64 = 1 << 63;

/// Finds the successors of a configuration with two divisions and a few additions.
///
/// The number of a configuration is cut in three parts, and each value of a part has a row of 16-bit lanes, four to
/// a word. The three rows add up to one lane for each processor: the index of its view in `shifts`.
pub struct Shifts {
    /// The numbers of values of the low and the middle part.
    radices: [Divisor; 2],
    rows: [Vec<u64>; 3],
    /// The words of a row.
    width: usize,
    /// What the one move of each view adds to a configuration: 0 if there is none, or else [`IRREGULAR`].
    /// Spare lanes have the index 0, whose entry is 0.
    shifts: Box<[u64; VIEWS]>,
}

impl Shifts {
    /// `None` if a processor has no table, or the tables or the parts are too large.
    pub fn new(space: &DenseSpace, move_tables: &MoveTables) -> Option<Self> {
        let mut shifts = vec![0; VIEWS];
        // The index of each processor's first view.
        let mut starts = Vec::new();
        let mut next = 1;
        for table in &move_tables.tables {
            starts.push(next as u64);
            for list in table.as_ref()?.by_view() {
                *shifts.get_mut(next)? = match (list.count, list.shift) {
                    (0, _) => 0,
                    (1, shift @ 1..) => shift,
                    _ => IRREGULAR,
                };
                next += 1;
            }
        }
        let [low, middle, high] = balanced_parts(space)?;
        let zeros = vec![0; starts.len()];
        Some(Self {
            radices: [low, middle].map(Divisor::new),
            rows: [
                rows_of_part(move_tables, low, 1, &starts),
                rows_of_part(move_tables, middle, low, &zeros),
                rows_of_part(move_tables, high, low * middle, &zeros),
            ],
            width: starts.len().div_ceil(4),
            shifts: shifts.try_into().ok()?,
        })
    }
}

/// The numbers of values of three runs of digits, from the lowest, that need the fewest rows together.
fn balanced_parts(space: &DenseSpace) -> Option<[u64; 3]> {
    let cuts = || {
        space
            .digits
            .iter()
            .map(|digit| digit.weight * digit.radix.value)
    };
    let candidates = cuts().flat_map(|first| {
        let later = cuts().filter(move |&second| first < second);
        later.map(move |second| [first, second / first, space.size / second])
    });
    candidates
        .filter(|parts| parts.iter().all(|&values| values <= PART_VALUES))
        .min_by_key(|parts| parts.iter().sum::<u64>())
}

/// For each value of a part with this weight, what it adds to each processor's view, plus the processor's offset.
fn rows_of_part(move_tables: &MoveTables, values: u64, weight: u64, offsets: &[u64]) -> Vec<u64> {
    let mut views = move_tables.keys.blank();
    let mut rows = Vec::new();
    for value in 0..values {
        move_tables.keys.find(value * weight, &mut views);
        let lanes = views.as_flattened().iter().zip(offsets);
        let lanes: Vec<u64> = lanes
            .map(|(&view, offset)| u64::from(view) + offset)
            .collect();
        for four in lanes.chunks(4) {
            rows.push(four.iter().rfold(0, |word, lane| word << 16 | lane));
        }
    }
    rows
}

impl SuccessorTable for Shifts {
    /// The loop has no branch that depends on the data: every target is written, and only a wanted one is counted.
    #[inline(always)]
    fn successors(&self, state: u64, within: &StateSet, room: &mut [u64]) -> Option<usize> {
        let room = room.first_chunk_mut::<64>()?;
        let membership = within.bit();
        let mut high = state;
        let low = self.radices[0].split(&mut high);
        let middle = self.radices[1].split(&mut high);
        let row =
            |part: usize, value: u64| &self.rows[part][value as usize * self.width..][..self.width];
        let mut count = 0;
        let mut any_shift = 0;
        let rows = row(0, low).iter().zip(row(1, middle)).zip(row(2, high));
        for lanes in rows.map(|((low, middle), high)| low + middle + high) {
            for lane in 0..4 {
                let shift = self.shifts[usize::from((lanes >> (16 * lane)) as u16)];
                let target = state.wrapping_add(shift);
                room[count % 64] = target;
                count += (membership(target)? & u64::from(shift != 0)) as usize;
                any_shift |= shift;
            }
        }
        (any_shift != 0).then_some(count)
    }
}
