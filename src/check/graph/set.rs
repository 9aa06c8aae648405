//! Sets of configurations, at one bit each.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use crate::check::{Budget, Lease, Stop};

/// A set that threads may read and change at once.
pub struct Set {
    words: Vec<AtomicU64>,
    _lease: Lease,
}

/// The places of the bits that are set, from the lowest.
#[inline]
pub fn bits(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros());
        word &= word.wrapping_sub(1);
        lowest
    })
}

impl Set {
    fn of(words: usize, word: impl Fn(usize) -> u64, budget: &Budget) -> Result<Self, Stop> {
        let _lease = budget.lease(8 * words as u64)?;
        Ok(Self {
            words: budget.collect(words, |index| AtomicU64::new(word(index)))?,
            _lease,
        })
    }

    /// The numbers below `size`.
    pub fn full(size: u64, budget: &Budget) -> Result<Self, Stop> {
        let word = |place: usize| u64::MAX >> (64 - (size - 64 * place as u64).min(64));
        Self::of(size.div_ceil(64) as usize, word, budget)
    }

    /// An empty set with the same room.
    pub fn emptied(&self, budget: &Budget) -> Result<Self, Stop> {
        Self::of(self.words.len(), |_| 0, budget)
    }

    pub fn copied(&self, budget: &Budget) -> Result<Self, Stop> {
        Self::of(self.words.len(), |index| self.word(index), budget)
    }

    pub fn and(&self, other: &Self, budget: &Budget) -> Result<Self, Stop> {
        Self::of(
            self.words.len(),
            |index| self.word(index) & other.word(index),
            budget,
        )
    }

    pub fn without(&self, other: &Self, budget: &Budget) -> Result<Self, Stop> {
        Self::of(
            self.words.len(),
            |index| self.word(index) & !other.word(index),
            budget,
        )
    }

    pub fn words(&self) -> impl ExactSizeIterator<Item = u64> {
        self.words.iter().map(|word| word.load(Acquire))
    }

    #[inline]
    pub fn contains(&self, x: u64) -> bool {
        self.words[(x / 64) as usize].load(Acquire) >> (x % 64) & 1 == 1
    }

    /// Gives 1 for a member, 0 for another configuration, and `None` for a number far past them.
    #[inline(always)]
    pub fn bit(&self) -> impl Fn(u64) -> Option<u64> {
        let words = &self.words[..];
        move |x| Some(words.get(usize::try_from(x / 64).ok()?)?.load(Acquire) >> (x % 64) & 1)
    }

    pub fn word(&self, place: usize) -> u64 {
        self.words[place].load(Acquire)
    }

    pub fn set_word(&self, place: usize, word: u64) {
        self.words[place].store(word, Release);
    }

    /// Says whether it is new. Of several threads, one alone is told so.
    #[inline]
    pub fn insert(&self, x: u64) -> bool {
        !self.contains(x)
            && self.words[(x / 64) as usize].fetch_or(1 << (x % 64), AcqRel) >> (x % 64) & 1 == 0
    }

    /// Quicker, but it may undo what another thread removes from the same word at that moment.
    #[inline]
    pub fn remove_loosely(&self, x: u64) {
        let word = &self.words[(x / 64) as usize];
        word.store(word.load(Acquire) & !(1 << (x % 64)), Release);
    }

    pub fn count(&self) -> u64 {
        self.words().map(|word| u64::from(word.count_ones())).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.words().all(|word| word == 0)
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.words().zip(other.words()).all(|(a, b)| a & !b == 0)
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> {
        self.in_words(0..self.words.len())
    }

    /// It leaves out those that are removed before it comes to them.
    #[inline(always)]
    pub fn in_words(&self, mut places: std::ops::Range<usize>) -> impl Iterator<Item = u64> {
        let mut ahead = u64::MAX;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                while places.start < places.end {
                    let word = self.words[places.start].load(Acquire) & ahead;
                    if word != 0 {
                        ahead = !(word ^ (word - 1));
                        return Some(64 * places.start as u64 + u64::from(word.trailing_zeros()));
                    }
                    (places.start, ahead) = (places.start + 1, u64::MAX);
                }
                None
            },
        )
    }
}

/// A value for each member of a set. There is room for the others only if they are few.
pub struct Chart<T> {
    /// Each word of the set, with the number of members before it.
    words: Vec<(u64, usize)>,
    values: Vec<T>,
    is_dense: bool,
    _lease: Lease,
}

impl<T: Default> Chart<T> {
    pub fn new(set: &Set, budget: &Budget) -> Result<Self, Stop> {
        let (members, all) = (set.count(), 64 * set.words.len() as u64);
        let is_dense = members >= all - all / 16;
        let room = if is_dense { all } else { members };
        let _lease = budget.lease(16 * set.words.len() as u64 + room * size_of::<T>() as u64)?;
        let mut count = 0;
        let ranked = |index: usize| {
            let (word, before) = (set.word(index), count);
            count += word.count_ones() as usize;
            (word, before)
        };
        let words = budget.collect(set.words.len(), ranked)?;
        let values = budget.collect(room as usize, |_| T::default())?;
        Ok(Self {
            words,
            values,
            is_dense,
            _lease,
        })
    }
}

impl<T> Chart<T> {
    #[inline]
    fn rank(&self, x: u64) -> Option<usize> {
        let (word, before) = self.words[(x / 64) as usize];
        let earlier = || before + (word & ((1 << (x % 64)) - 1)).count_ones() as usize;
        (word >> (x % 64) & 1 == 1).then(|| if self.is_dense { x as usize } else { earlier() })
    }

    #[inline]
    pub fn get(&self, x: u64) -> Option<&T> {
        self.rank(x).map(|rank| &self.values[rank])
    }
}

impl<T> std::ops::Index<u64> for Chart<T> {
    type Output = T;

    #[inline]
    fn index(&self, x: u64) -> &T {
        self.get(x).expect("it is a member")
    }
}

impl<T> std::ops::IndexMut<u64> for Chart<T> {
    #[inline]
    fn index_mut(&mut self, x: u64) -> &mut T {
        let rank = self.rank(x).expect("it is a member");
        &mut self.values[rank]
    }
}
