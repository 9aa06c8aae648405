//! What a processor may do in a view, as amounts to add to the number of the configuration.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::space::Space;
use super::views::{Keys, Table, tabulate};
use crate::base::limits;
use crate::base::text::grouped;
use crate::check::graph::state_graph::Halt;
use crate::check::{Budget, Lease, Stop};
use crate::system::{EnabledAction, EvalError, System, Value, Vm};

/// One way in which a move can end. The daemon picks a distribution of them, and chance picks within it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Outcome {
    pub offer: EnabledAction,
    /// What it adds to the number of the configuration. The sum wraps, so it may stand for a negative number.
    pub shift: u64,
    /// Its chance is one in this many.
    pub odds: u64,
    /// At the first outcome of a lottery, how many it has; else 0.
    pub lottery: u32,
}

/// Appends the outcomes of all the enabled actions of a processor. Of the arguments that give one action the
/// same lottery, only the first is listed: no claim can tell them apart, and the steps of a daemon multiply.
pub fn list_outcomes(
    space: &Space,
    machine: &mut Vm,
    p: u32,
    cells: &[Value],
    menu: &mut Vec<Outcome>,
) -> Result<(), EvalError> {
    let offers = machine.offers(p, cells)?.to_vec();
    let repeats_action = offers
        .windows(2)
        .any(|pair| pair[0].action == pair[1].action);
    let mut listed = FxHashSet::default();
    for offer in offers {
        let before = space.share(machine, p, &cells[machine.row(p)]);
        let shift =
            |machine: &System, row: &[Value]| space.share(machine, p, row).wrapping_sub(before);
        for lottery in machine.lotteries(p, offer, cells, shift)? {
            if repeats_action && !listed.insert((offer.action, lottery.clone())) {
                continue;
            }
            if menu.len() + lottery.len() > limits::STEPS_AT_ONCE {
                return Err(EvalError::stopped(&too_many_steps()));
            }
            let first = menu.len();
            menu.extend(lottery.iter().map(|&(shift, odds)| Outcome {
                offer,
                shift,
                odds,
                lottery: 0,
            }));
            menu[first].lottery = lottery.len() as u32;
        }
    }
    Ok(())
}

/// The outcomes of one view.
#[derive(Clone, Copy)]
pub struct Menu {
    /// The shift of the first outcome, which is most often the only one.
    pub shift: u64,
    pub count: u32,
    start: u32,
}

/// The different menus of a processor, and which of them each view has.
pub struct Tabled {
    views: Table<u32>,
    menus: Vec<Menu>,
    outcomes: Vec<Outcome>,
    /// For each menu, a configuration that has it.
    examples: Vec<u64>,
    _lease: Lease,
}

pub struct Menus {
    /// `None` for a processor with too many views, whose actions the VM runs each time.
    pub tables: Vec<Option<Tabled>>,
    pub keys: Keys,
}

/// Views that are always worth a table. A larger one must be small beside the configurations.
const VIEWS: u64 = 1 << 22;

impl Menus {
    /// Tables the processors side by side. An error in an action is that of the first processor which has one.
    pub fn new(space: &Space, machine: &Vm, budget: &Budget) -> Result<Self, Halt> {
        // Each table may take only its share, so that which are made does not depend on the threads.
        let worthwhile = (space.size / 16).clamp(VIEWS, u32::MAX.into());
        let most = worthwhile.min(budget.memory / 16 / u64::from(machine.size()));
        let attempts: Vec<_> = (0..machine.size())
            .into_par_iter()
            .map(|p| Tabled::new(space, machine, p, most, budget))
            .collect();
        let tables = attempts.into_iter().collect::<Result<Vec<_>, _>>()?;
        let supports: Vec<_> = tables
            .iter()
            .map(|table| table.as_ref().map_or(0, |table| table.views.support))
            .collect();
        let keys = Keys::new(space, &supports, budget)?;
        Ok(Self { tables, keys })
    }
}

/// The different lists of outcomes that the views of one processor have shown so far.
struct DistinctOutcomes {
    numbers: FxHashMap<Vec<Outcome>, u32>,
    menus: Vec<Menu>,
    outcomes: Vec<Outcome>,
    examples: Vec<u64>,
    lease: Lease,
}

impl DistinctOutcomes {
    /// The number of a list that was seen in a configuration. A new list is stored.
    fn number(&mut self, list: &Vec<Outcome>, state: u64) -> Result<u32, Stop> {
        if let Some(&number) = self.numbers.get(list) {
            return Ok(number);
        }
        let start = u32::try_from(self.outcomes.len()).map_err(|_| Stop::Memory(u64::MAX))?;
        // Each entry is held in a vector that may just have doubled, and as a key.
        let entries = self.outcomes.len() + list.len() + self.menus.len();
        self.lease
            .grow_to((entries * 3 * size_of::<Outcome>()) as u64)?;
        let number = self.menus.len() as u32;
        self.numbers.insert(list.clone(), number);
        self.menus.push(Menu {
            shift: list.first().map_or(0, |first| first.shift),
            count: list.len() as u32,
            start,
        });
        self.outcomes.extend(list);
        self.examples.push(state);
        Ok(number)
    }
}

impl Tabled {
    /// Runs the actions of a processor in each of its views. `None` if it has more views than `most`.
    fn new(
        space: &Space,
        machine: &Vm,
        p: u32,
        most: u64,
        budget: &Budget,
    ) -> Result<Option<Self>, Halt> {
        let mut distinct = DistinctOutcomes {
            numbers: FxHashMap::default(),
            menus: Vec::new(),
            outcomes: Vec::new(),
            examples: Vec::new(),
            lease: budget.lease(0)?,
        };
        let mut list = Vec::new();
        let number_of_view = |machine: &mut Vm, state, cells: &[Value]| {
            list.clear();
            list_outcomes(space, machine, p, cells, &mut list)
                .map_err(|error| Halt::at(state, None, error))?;
            Ok(distinct.number(&list, state)?)
        };
        let own = space.own(machine, p);
        let views = tabulate(
            space,
            &mut machine.clone(),
            own,
            most,
            budget,
            number_of_view,
        )?;
        let Some(views) = views else { return Ok(None) };
        // The finished table needs less memory than its making did.
        drop(distinct.numbers);
        drop(distinct.lease);
        let entries = distinct.outcomes.capacity() + distinct.menus.capacity();
        Ok(Some(Self {
            views,
            menus: distinct.menus,
            outcomes: distinct.outcomes,
            examples: distinct.examples,
            _lease: budget.lease((entries * size_of::<Outcome>()) as u64)?,
        }))
    }

    #[inline]
    pub fn menu(&self, view: u32) -> Menu {
        self.menus[self.views.entries[view as usize] as usize]
    }

    #[inline]
    pub fn outcomes(&self, menu: Menu) -> &[Outcome] {
        &self.outcomes[menu.range()]
    }

    /// The menu of each view.
    pub fn by_view(&self) -> impl ExactSizeIterator<Item = Menu> {
        self.views
            .entries
            .iter()
            .map(|&menu| self.menus[menu as usize])
    }

    /// Each menu, with a configuration that has it.
    pub fn all(&self) -> impl Iterator<Item = (&[Outcome], u64)> {
        self.menus
            .iter()
            .map(|&menu| self.outcomes(menu))
            .zip(self.examples.iter().copied())
    }
}

impl Menu {
    fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.count as usize
    }
}

/// The stop at a configuration whose steps are too many to list.
pub fn too_many_steps() -> Stop {
    Stop::Beyond(format!(
        "a configuration has more than the limit of {} steps",
        grouped(limits::STEPS_AT_ONCE)
    ))
}
