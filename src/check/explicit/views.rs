//! Memoizes bytecode in tables, from the digits that it reads to its result.

use super::space::{CHUNK, Divisor, Space, Support};
use crate::check::graph::set::bits;
use crate::check::graph::state_graph::Halt;
use crate::check::{Budget, Lease, Stop};
use crate::system::{Value, Vm};

/// A result for each view of some digits.
pub struct Table<T> {
    pub support: Support,
    pub entries: Vec<T>,
    _lease: Lease,
}

/// Runs `evaluate` on every view of the digits that it reads, which it finds out as it goes: a read outside
/// those known so far widens them, and the table starts again. `None` if there are more views than `most`.
pub fn tabulate<T>(
    space: &Space,
    machine: &mut Vm,
    mut support: Support,
    most: u64,
    budget: &Budget,
    mut evaluate: impl FnMut(&mut Vm, u64, &[Value]) -> Result<T, Halt>,
) -> Result<Option<Table<T>>, Halt> {
    let (mut cursor, mut reads, mut entries) = (space.cursor(), Vec::new(), Vec::new());
    let mut lease = budget.lease(0)?;
    'widened: while space.views(support) <= most {
        if lease
            .grow_to(space.views(support) * size_of::<T>() as u64)
            .is_err()
        {
            break;
        }
        entries.clear();
        entries.reserve_exact(space.views(support) as usize);
        for view in 0..space.views(support) {
            budget.go_on()?;
            let x = space.with_view(support, view);
            let cells = cursor.seek(machine, x);
            machine.reads = Some(reads);
            let entry = evaluate(machine, x, cells);
            reads = machine.reads.take().unwrap_or_default();
            entries.push(entry?);
            let read = reads
                .drain(..)
                .fold(0, |read, (p, cell)| read | space.support(machine, p, cell));
            if read & !support != 0 {
                support |= read;
                continue 'widened;
            }
        }
        return Ok(Some(Table {
            support,
            entries,
            _lease: lease,
        }));
    }
    Ok(None)
}

/// The numbers of eight views, which one vector instruction adds.
pub type Lanes = [u32; 8];

/// Finds the views of many supports from the number of a configuration. A view's number is linear in the
/// digits, so it is the sum of one prepared row for each chunk of them.
pub struct Keys {
    /// For each eight supports and each chunk, a row for each value. None if the chunk is in no support.
    groups: Vec<Vec<(Divisor, Vec<Lanes>)>>,
    _lease: Lease,
}

impl Keys {
    pub fn new(space: &Space, supports: &[Support], budget: &Budget) -> Result<Self, Stop> {
        let (mut chunks, mut first) = (Vec::new(), 0);
        while first < space.digits.len() {
            let of = |end: usize| (1 << end) - (1 << first);
            let longer =
                (first + 2..=space.digits.len()).take_while(|&end| space.views(of(end)) <= CHUNK);
            let end = longer.last().unwrap_or(first + 1);
            chunks.push(of(end));
            first = end;
        }
        let values = |chunk| {
            if supports.iter().any(|support| support & chunk != 0) {
                space.views(chunk)
            } else {
                0
            }
        };
        let rows: u64 = chunks.iter().map(|&chunk| values(chunk)).sum();
        let _lease =
            budget.lease(rows * (supports.len().div_ceil(8) * size_of::<Lanes>()) as u64)?;
        let group = |supports: &[Support]| {
            let lane = |chunk, value, lane| {
                supports
                    .get(lane)
                    .map_or(0, |&support| share(space, support, chunk, value))
            };
            let rows = |chunk| {
                (0..values(chunk))
                    .map(|value| std::array::from_fn(|l| lane(chunk, value, l)))
                    .collect()
            };
            chunks
                .iter()
                .map(|&chunk| (Divisor::new(space.views(chunk)), rows(chunk)))
                .collect()
        };
        Ok(Self {
            groups: supports.chunks(8).map(group).collect(),
            _lease,
        })
    }

    /// Room for [`Self::find`].
    pub fn blank(&self) -> Vec<Lanes> {
        vec![Lanes::default(); self.groups.len()]
    }

    #[inline]
    pub fn find(&self, x: u64, keys: &mut [Lanes]) {
        for (lanes, chunks) in keys.iter_mut().zip(&self.groups) {
            let (mut sum, mut rest) = (Lanes::default(), x);
            for (radix, rows) in chunks {
                if let Some(row) = rows.get(radix.split(&mut rest) as usize) {
                    sum = std::array::from_fn(|lane| sum[lane].wrapping_add(row[lane]));
                }
            }
            *lanes = sum;
        }
    }

    /// How many configurations in a row differ only in the lowest chunk.
    pub fn run(&self) -> Option<u64> {
        Some(self.groups.first()?.first()?.0.value)
    }

    /// What each configuration of such a run adds to one key. Nothing, if its support has no low digit.
    pub fn along_run(&self, key: usize) -> impl ExactSizeIterator<Item = u32> {
        let rows = &self.groups[key / 8][0].1;
        let varies = rows.last().is_some_and(|last| last[key % 8] != 0);
        rows[..if varies { rows.len() } else { 0 }]
            .iter()
            .map(move |row| row[key % 8])
    }
}

/// What a value of a chunk adds to the number of a view.
fn share(space: &Space, support: Support, chunk: Support, mut value: u64) -> u32 {
    let each = bits(chunk).map(|digit| {
        let own = space.digits[digit as usize].radix.split(&mut value);
        (support >> digit & 1) * own * space.views(support & ((1 << digit) - 1))
    });
    each.sum::<u64>() as u32
}
