//! Remembers what the VM has said of a view: in a table where views are few, and in a cache where they are many.
//!
//! A view is the local states of a processor and of those that it reads, as one mixed-radix number.
//! Processors that are alike share their numbers, and a move adds to the view of each of its readers.

use std::ops::Range;
use std::sync::Arc;

use prefetch_index::prefetch_index;
use rustc_hash::FxHashMap;

use super::sight::{Likeness, Sight};
use crate::system::{EnabledAction, System, Value};

/// Views in one table, in one table for each processor that shares it, and in all tables. Each takes two bytes.
const LARGEST_TABLE: u64 = 1 << 22;
const VIEWS_A_PROCESSOR: u64 = 1 << 14;
const ALL_TABLES: u64 = 1 << 24;
/// A megabyte, which stays near the processor.
const CACHE_BITS: u32 = 16;
/// Past this many kinds, a network is irregular, and looking for equal ones would only fill the memory.
const KINDS: usize = 1 << 12;

/// What a processor does in a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Known {
    /// The first few numbers stand for no action.
    action: u16,
    member: u16,
    state: u32,
}

impl Known {
    pub const NOTHING: Self = Self::plain(0);
    pub const DISABLED: Self = Self::plain(1);
    pub const ENABLED: Self = Self::plain(2);
    const PLAIN: [Self; 3] = [Self::NOTHING, Self::DISABLED, Self::ENABLED];

    const fn plain(action: u16) -> Self {
        Self {
            action,
            member: 0,
            state: u32::MAX,
        }
    }

    /// Just one action is enabled. `state` is what it gives, if that is known to take no draw.
    pub fn only(offer: EnabledAction, state: Option<u32>) -> Self {
        match (
            (offer.action + Self::PLAIN.len() as u32).try_into(),
            offer.member.try_into(),
        ) {
            (Ok(action), Ok(member)) => Self {
                action,
                member,
                state: state.unwrap_or(u32::MAX),
            },
            _ => Self::ENABLED,
        }
    }

    #[inline(always)]
    pub fn offer(self) -> Option<EnabledAction> {
        Some(EnabledAction {
            action: u32::from(self.action).checked_sub(Self::PLAIN.len() as u32)?,
            member: self.member.into(),
        })
    }

    #[inline(always)]
    pub fn state(self) -> Option<u32> {
        (self.state != u32::MAX).then_some(self.state)
    }
}

pub struct Views {
    wiring: Arc<Wiring>,
    places: Vec<Place>,
    /// Those of the wiring, one pointer nearer.
    readers: Vec<Reader>,
    /// Places in `known`, for the lowest views. View 0 is that of all whose views have no numbers.
    table: Vec<u16>,
    known: Vec<Known>,
    numbers: FxHashMap<Known, u16>,
    cache: Vec<(u64, Known)>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    view: u64,
    state: u32,
    /// Where its readers start.
    readers: u32,
}

/// One whose view holds a processor's state.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Reader {
    weight: u64,
    /// Its position minus that processor's, so that a regular network needs few lists.
    offset: u32,
    /// The length of the list from here.
    left: u32,
}

#[derive(Default)]
struct Wiring {
    /// Each processor with the first of its views.
    places: Vec<Place>,
    /// Lists of a processor and then its readers, in local order.
    readers: Vec<Reader>,
    tabled: usize,
    cached: usize,
}

/// A clone starts with an empty table, which takes no memory until it is filled.
impl Clone for Views {
    fn clone(&self) -> Self {
        Self {
            places: self.places.clone(),
            ..Self::empty(self.wiring.clone())
        }
    }
}

impl Views {
    /// `None` if the views of no processor can be numbered.
    pub fn new(machine: &System, sight: Sight) -> Option<Self> {
        let network = Some(&*machine.network).filter(|_| machine.protocol.assumed.distance <= 1)?;
        let states: Vec<Option<u32>> = network
            .processors()
            .map(|p| machine.states(p)?.try_into().ok())
            .collect();
        let seen = |p: u32| {
            let read = network
                .neighbours(p)
                .iter()
                .copied()
                .filter(move |&q| sight.reads(network, p, q));
            [p].into_iter().chain(read)
        };
        let times = |views: u64, (place, q): (usize, u32)| {
            views.checked_mul(states[q as usize].filter(|_| place < 64)?.into())
        };
        let mut wiring = allot(machine, |p| seen(p).enumerate().try_fold(1, times))?;
        let (mut starts, mut list) = (FxHashMap::<Vec<Reader>, u32>::default(), Vec::new());
        for p in network.processors() {
            let others = network
                .neighbours(p)
                .iter()
                .copied()
                .filter(|&q| sight.reads(network, q, p));
            list.clear();
            list.extend([p].into_iter().chain(others).map(|q| {
                let weight = || {
                    seen(q)
                        .take_while(|&earlier| earlier != p)
                        .enumerate()
                        .try_fold(1, times)
                };
                let weight = (wiring.places[q as usize].view != 0).then(weight).flatten();
                Reader {
                    weight: weight.unwrap_or(0),
                    offset: q.wrapping_sub(p),
                    left: 0,
                }
            }));
            list.iter_mut()
                .rev()
                .zip(1..)
                .for_each(|(reader, left)| reader.left = left);
            wiring.places[p as usize].readers = starts.get(&list).copied().unwrap_or_else(|| {
                let start = wiring.readers.len() as u32;
                starts.extend((starts.len() < KINDS).then(|| (list.clone(), start)));
                wiring.readers.extend_from_slice(&list);
                start
            });
        }
        Some(Self::empty(Arc::new(wiring)))
    }

    fn empty(wiring: Arc<Wiring>) -> Self {
        Self {
            places: Vec::new(),
            readers: wiring.readers.clone(),
            table: vec![0; wiring.tabled],
            known: Known::PLAIN.to_vec(),
            numbers: Known::PLAIN.into_iter().zip(0..).collect(),
            cache: vec![(0, Known::NOTHING); wiring.cached],
            wiring,
        }
    }

    /// Finds every view anew.
    pub fn load(&mut self, machine: &System, cells: &[Value]) {
        self.places.clone_from(&self.wiring.places);
        for p in machine.network.processors() {
            self.set(p, Self::number(machine, p, &cells[machine.row(p)]));
        }
    }

    /// The number of a local state. One of too many is in no view, and any number serves.
    pub fn number(machine: &System, p: u32, row: &[Value]) -> u32 {
        if machine.states(p).is_some() {
            machine.number(p, row) as u32
        } else {
            0
        }
    }

    /// A processor and then its readers, as numbers for [`Self::reader`].
    #[inline(always)]
    pub fn readers_of(&self, p: u32) -> Range<usize> {
        let first = self.places[p as usize].readers as usize;
        first..first + self.readers[first].left as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, p: u32) {
        prefetch_index(&self.places, p as usize);
    }

    #[inline(always)]
    pub fn prefetch_known(&self, p: u32) {
        match self.places[p as usize].view {
            view if view < self.table.len() as u64 => prefetch_index(&self.table, view as usize),
            view => prefetch_index(&self.cache, line(view)),
        }
    }

    /// Gives a processor a state, and returns [`Self::readers_of`] it.
    #[inline(always)]
    pub fn set(&mut self, p: u32, state: u32) -> Range<usize> {
        let numbers = self.readers_of(p);
        let (places, readers) = (&mut self.places[..], &self.readers[..]);
        let place = &mut places[p as usize];
        let change =
            u64::from(state).wrapping_sub(std::mem::replace(&mut place.state, state).into());
        for reader in &readers[numbers.clone()] {
            let view = &mut places[p.wrapping_add(reader.offset) as usize].view;
            *view = view.wrapping_add(change.wrapping_mul(reader.weight));
        }
        numbers
    }

    #[inline(always)]
    pub fn reader(&self, p: u32, number: usize) -> u32 {
        p.wrapping_add(self.readers[number].offset)
    }

    #[inline(always)]
    pub fn known(&self, p: u32) -> Known {
        let view = self.places[p as usize].view;
        if view < self.table.len() as u64 {
            return self.known[usize::from(self.table[view as usize])];
        }
        let (cached, known) = self.cache[line(view)];
        if cached == view {
            known
        } else {
            Known::NOTHING
        }
    }

    #[inline(always)]
    pub fn is_enabled(&self, p: u32) -> Option<bool> {
        let view = self.places[p as usize].view;
        // The plain ones have the same numbers in the table.
        let action = if view < self.table.len() as u64 {
            self.table[view as usize]
        } else {
            self.known(p).action
        };
        (action != Known::NOTHING.action).then_some(action != Known::DISABLED.action)
    }

    pub fn learn(&mut self, p: u32, known: Known) {
        match self.places[p as usize].view {
            0 => {}
            view if view < self.table.len() as u64 => {
                self.table[view as usize] =
                    self.numbers.get(&known).copied().unwrap_or_else(|| {
                        let Ok(number) = self.known.len().try_into() else {
                            return Known::ENABLED.action;
                        };
                        self.known.push(known);
                        self.numbers.insert(known, number);
                        number
                    });
            }
            view => self.cache[line(view)] = (view, known),
        }
    }
}

/// Fibonacci hashing.
#[inline(always)]
fn line(view: u64) -> usize {
    (view.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CACHE_BITS)) as usize
}

/// Gives each class of processors a range of numbers. The table goes to those that share it best.
fn allot(machine: &System, views: impl Fn(u32) -> Option<u64>) -> Option<Wiring> {
    #[derive(Default)]
    struct Class {
        views: u64,
        members: u64,
        first: u64,
    }
    let likeness = Likeness::of(&machine.protocol);
    let (mut classes, mut class_of) = (vec![Class::default()], Vec::new());
    let (mut known, mut signature) = (FxHashMap::<Vec<i64>, u32>::default(), Vec::new());
    for p in machine.network.processors() {
        let class = views(p).map_or(0, |views| {
            let is_signed = likeness.signature(machine, p, &mut signature).is_some();
            is_signed
                .then(|| known.get(&signature).copied())
                .flatten()
                .unwrap_or_else(|| {
                    known.extend(
                        (is_signed && known.len() < KINDS)
                            .then(|| (signature.clone(), classes.len() as u32)),
                    );
                    classes.push(Class {
                        views,
                        ..Class::default()
                    });
                    classes.len() as u32 - 1
                })
        });
        classes[class as usize].members += 1;
        class_of.push(class);
    }
    let mut order: Vec<&mut Class> = classes.iter_mut().skip(1).collect();
    order.sort_by_key(|class| class.views / class.members);
    let mut next = 1;
    for class in &mut order {
        if class.views <= LARGEST_TABLE.min(class.members * VIEWS_A_PROCESSOR)
            && next + class.views <= ALL_TABLES
        {
            (class.first, next) = (next, next + class.views);
        }
    }
    let tabled = next;
    for class in order.into_iter().filter(|class| class.first == 0) {
        if let Some(end) = next.checked_add(class.views) {
            (class.first, next) = (next, end);
        }
    }
    (next > 1).then(|| Wiring {
        places: class_of
            .iter()
            .map(|&class| Place {
                view: classes[class as usize].first,
                ..Place::default()
            })
            .collect(),
        tabled: tabled as usize,
        cached: usize::from(next > tabled) << CACHE_BITS,
        readers: Vec::new(),
    })
}
