//! The steps of the central daemon in one flat table, for the innermost loop of the commonest check.

use super::menus::Menus;
use super::space::{Divisor, Space};
use crate::check::graph::set::StateSet;

/// The number of a configuration is cut in three parts. The rows of their values add up to the place in
/// `shifts` of each processor's view, four of 16 bits to a word.
pub struct Shifts {
    radices: [Divisor; 2],
    rows: [Vec<u64>; 3],
    width: usize,
    /// What the one move of each view adds to a configuration: 0 if there is none, or else [`OTHER`].
    /// Spare places in a word have the first entry, which is 0.
    shifts: Box<[u64; VIEWS]>,
}

/// For a view with several outcomes, or one that changes nothing. It leads out of every set.
const OTHER: u64 = 1 << 63;

/// More views, or more values of a part, would not stay in the processor's cache.
const VIEWS: usize = 1 << 16;
const VALUES: u64 = 1 << 14;

impl Shifts {
    pub fn new(space: &Space, menus: &Menus) -> Option<Self> {
        let (mut shifts, mut starts, mut next) = (vec![0; VIEWS], Vec::new(), 1);
        for table in &menus.tables {
            let views = table.as_ref()?.by_view();
            starts.push(next as u64);
            for (shift, menu) in shifts
                .get_mut(next..next + views.len())?
                .iter_mut()
                .zip(views)
            {
                *shift = match (menu.count, menu.shift) {
                    (0, _) => 0,
                    (1, shift @ 1..) => shift,
                    _ => OTHER,
                };
                next += 1;
            }
        }
        let cuts = || {
            space
                .digits
                .iter()
                .map(|digit| digit.weight * digit.radix.value)
        };
        let parts = cuts().flat_map(|a| {
            cuts()
                .filter(move |&b| a < b)
                .map(move |b| [a, b / a, space.size / b])
        });
        let parts = parts.filter(|parts| parts.iter().all(|&values| values <= VALUES));
        let parts = parts.min_by_key(|parts| parts.iter().sum::<u64>())?;
        let mut keys = menus.keys.blank();
        let rows = [(0, 1), (1, parts[0]), (2, parts[0] * parts[1])].map(|(part, weight)| {
            let mut rows = Vec::new();
            for value in 0..parts[part] {
                menus.keys.find(value * weight, &mut keys);
                let place = |(&view, &start): (&u32, &u64)| {
                    u64::from(view) + if part == 0 { start } else { 0 }
                };
                let places: Vec<u64> = keys.as_flattened().iter().zip(&starts).map(place).collect();
                rows.extend(
                    places
                        .chunks(4)
                        .map(|four| four.iter().rfold(0, |word, place| word << 16 | place)),
                );
            }
            rows
        });
        let (radices, width) = (
            [parts[0], parts[1]].map(Divisor::new),
            starts.len().div_ceil(4),
        );
        Some(Self {
            radices,
            rows,
            width,
            shifts: shifts.try_into().ok()?,
        })
    }

    /// Writes the successors that lie in a set, and counts them.
    /// `None` if the configuration is terminal, or needs the general way or more room.
    #[inline(always)]
    pub fn successors(&self, x: u64, within: &StateSet, room: &mut [u64]) -> Option<usize> {
        let (room, bit, mut high) = (room.first_chunk_mut::<64>()?, within.bit(), x);
        let (low, middle) = (
            self.radices[0].split(&mut high),
            self.radices[1].split(&mut high),
        );
        let row =
            |part: usize, value: u64| &self.rows[part][value as usize * self.width..][..self.width];
        let (mut count, mut any) = (0, 0);
        let rows = row(0, low).iter().zip(row(1, middle)).zip(row(2, high));
        for places in rows.map(|((low, middle), high)| low + middle + high) {
            for lane in 0..4 {
                let shift = self.shifts[usize::from((places >> (16 * lane)) as u16)];
                room[count % 64] = x.wrapping_add(shift);
                count += (bit(x.wrapping_add(shift))? & u64::from(shift != 0)) as usize;
                any |= shift;
            }
        }
        (any != 0).then_some(count)
    }
}
