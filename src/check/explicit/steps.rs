//! The steps that a daemon may take from a configuration. None is stored: each is found when it is needed.

use std::ops::Range;

use super::graph::DenseGraph;
use super::menus::{self, Outcome, too_many_steps};
use super::space::Cursor;
use super::views::Lanes;
use crate::base::limits;
use crate::base::model::StepRule;
use crate::check::graph::set::bits;
use crate::check::graph::state_graph::{Halt, Processors, Step};
use crate::check::{Lease, Stop};
use crate::system::Vm;

/// A step here, with its chance, and its copies in the searches that list it.
const STEP_BYTES: u64 = 96;

/// The steps of a configuration with more outcomes than these are counted before they are listed.
const FEW_OUTCOMES: usize = 64;

/// What one thread needs to list steps. It stands at one configuration at a time.
pub struct DenseExplorer<'a> {
    graph: &'a DenseGraph<'a>,
    keys: Vec<Lanes>,
    /// For the processors without a table.
    interpreter: Option<Box<(Vm, Cursor<'a>)>>,
    pub at: u64,
    pub enabled: Processors,
    outcomes: Vec<Outcome>,
    /// For each processor, its part of `outcomes`, and the lowest bit of its field in `picks`.
    menus: Vec<(Range<usize>, u32)>,
    pub steps: Vec<Step>,
    /// In a randomized protocol: the chance of each step, and which of them make up each lottery.
    pub chances: Vec<f64>,
    lotteries: Vec<Range<usize>>,
    successors: Vec<u64>,
    room: Room,
}

/// The memory for the steps of one configuration.
struct Room {
    steps: usize,
    lease: Lease,
}

impl Room {
    #[inline]
    fn make(&mut self, steps: usize) -> Result<(), Stop> {
        if steps <= self.steps {
            Ok(())
        } else {
            self.grow(steps)
        }
    }

    #[cold]
    fn grow(&mut self, steps: usize) -> Result<(), Stop> {
        if steps > limits::STEPS_AT_ONCE {
            return Err(too_many_steps());
        }
        self.lease
            .grow_to(STEP_BYTES * steps.next_power_of_two() as u64)?;
        self.steps = steps.next_power_of_two();
        Ok(())
    }
}

impl<'a> DenseExplorer<'a> {
    pub fn new(graph: &'a DenseGraph<'a>) -> Self {
        Self {
            graph,
            keys: graph.menus.keys.blank(),
            interpreter: None,
            at: 0,
            enabled: 0,
            outcomes: Vec::new(),
            menus: vec![(0..0, 0); graph.machine.size() as usize],
            steps: Vec::new(),
            chances: Vec::new(),
            lotteries: Vec::new(),
            successors: vec![0; graph.machine.size() as usize],
            room: Room {
                steps: 0,
                lease: graph.budget.empty_lease(),
            },
        }
    }

    /// Goes to a configuration, and finds who is enabled there.
    pub fn load(&mut self, x: u64) -> Result<Processors, Halt> {
        let graph = self.graph;
        graph.budget.go_on()?;
        graph.menus.keys.find(x, &mut self.keys);
        (self.at, self.enabled) = (x, 0);
        self.outcomes.clear();
        for (p, (table, &view)) in graph
            .menus
            .tables
            .iter()
            .zip(self.keys.as_flattened())
            .enumerate()
        {
            let start = self.outcomes.len();
            match table {
                Some(table) => table
                    .outcomes(table.menu(view))
                    .iter()
                    .for_each(|&o| self.outcomes.push(o)),
                None => {
                    let fresh = || Box::new((graph.machine.clone(), graph.space.cursor()));
                    let (machine, cursor) = &mut **self.interpreter.get_or_insert_with(fresh);
                    let cells = cursor.seek(machine, x);
                    menus::list(&graph.space, machine, p as u32, cells, &mut self.outcomes)
                        .map_err(|fault| Halt::at(x, None, fault))?;
                }
            }
            self.menus[p].0 = start..self.outcomes.len();
            self.enabled |= u64::from(start < self.outcomes.len()) << p;
        }
        Ok(self.enabled)
    }

    /// Whether nobody is enabled in a configuration.
    pub fn is_terminal(&mut self, x: u64) -> Result<bool, Halt> {
        let menus = &self.graph.menus;
        menus.keys.find(x, &mut self.keys);
        let mut tables = menus.tables.iter().zip(self.keys.as_flattened());
        let is_live = tables.any(|(table, &view)| {
            table
                .as_ref()
                .is_some_and(|table| table.menu(view).count > 0)
        });
        Ok(!is_live && self.load(x)? == 0)
    }

    pub fn menu(&self, p: u32) -> &[Outcome] {
        &self.outcomes[self.menus[p as usize].0.clone()]
    }

    /// How a mover's move ends in one of the steps from here.
    pub fn outcome(&self, step: Step, p: u32) -> Outcome {
        self.menu(p)[self.place(step, p)]
    }

    fn place(&self, step: Step, p: u32) -> usize {
        let (menu, field) = &self.menus[p as usize];
        (step.picks >> field) as usize & (menu.len().next_power_of_two() - 1)
    }

    /// Goes to a configuration, and lists its steps.
    pub fn expand(&mut self, x: u64) -> Result<&[Step], Halt> {
        self.load(x)?;
        self.steps.clear();
        self.list_decisions()?;
        if self.graph.is_randomized {
            self.list_draws()?;
        }
        Ok(&self.steps)
    }

    /// The places of the steps among which chance alone picks, for each decision of the daemon.
    pub fn lotteries(&self) -> impl Iterator<Item = Range<usize>> {
        let certain = if self.graph.is_randomized {
            0
        } else {
            self.steps.len()
        };
        (0..certain)
            .map(|place| place..place + 1)
            .chain(self.lotteries.iter().cloned())
    }

    /// A lower bound on the daemon's decisions, so that too many are refused before their memory is taken.
    fn least_decisions(&self) -> usize {
        let choices = bits(self.enabled).map(|p| {
            self.menu(p)
                .iter()
                .filter(|outcome| outcome.lottery > 0)
                .count()
        });
        let rule = self.graph.daemon.rule();
        if rule.moves_one() || rule.excludes_neighbours() {
            0
        } else {
            choices.fold(1, usize::saturating_mul)
        }
    }

    /// What the daemon may decide, each lottery standing as its first outcome.
    /// Every processor extends the sets of movers that those before it make.
    fn list_decisions(&mut self) -> Result<(), Stop> {
        let rule = self.graph.daemon.rule();
        let mut field = 0;
        if self.outcomes.len() > FEW_OUTCOMES {
            self.room.make(self.least_decisions())?;
        }
        self.steps.push(Step {
            to: self.at,
            movers: 0,
            picks: 0,
        });
        for p in bits(self.enabled) {
            let menu = &self.outcomes[self.menus[p as usize].0.clone()];
            let (earlier, width) = (self.steps.len(), menu.len().next_power_of_two().ilog2());
            // The first step is the empty one, which alone may be extended where one processor moves.
            let extended = if rule.moves_one() { 1 } else { earlier };
            let excluded = if rule.excludes_neighbours() {
                self.graph.neighbours[p as usize]
            } else {
                0
            };
            if field + width >= u64::BITS {
                return Err(too_many_steps());
            }
            self.menus[p as usize].1 = field;
            for (place, outcome) in (0u64..)
                .zip(menu)
                .filter(|(_, outcome)| outcome.lottery > 0)
            {
                self.room.make(self.steps.len() + extended)?;
                for step in 0..extended {
                    let Step { to, movers, picks } = self.steps[step];
                    if movers & excluded == 0 {
                        let (to, movers) = (to.wrapping_add(outcome.shift), movers | 1 << p);
                        self.steps.push(Step {
                            to,
                            movers,
                            picks: picks | place << field,
                        });
                    }
                }
            }
            if rule.moves_all() {
                self.steps.drain(..earlier);
            }
            if !rule.moves_one() {
                field += width;
            }
        }
        if self.steps[0].movers == 0 {
            self.steps.remove(0);
        }
        Ok(())
    }

    /// Replaces each decision by all that chance can make of it.
    fn list_draws(&mut self) -> Result<(), Stop> {
        let decisions = self.steps.len();
        self.chances.clear();
        self.lotteries.clear();
        for decision in 0..decisions {
            let (decided, first) = (self.steps[decision], self.chances.len());
            self.steps.push(decided);
            self.chances.push(1.0);
            for p in bits(decided.movers) {
                let (menu, field) = &self.menus[p as usize];
                let lottery = &self.outcomes[menu.start + self.place(decided, p)..];
                let (lottery, earlier) = (
                    &lottery[..lottery[0].lottery as usize],
                    first..self.chances.len(),
                );
                self.room.make(first + earlier.len() * lottery.len())?;
                for (place, outcome) in (0u64..).zip(lottery).skip(1) {
                    let (shift, chance) = (
                        outcome.shift.wrapping_sub(lottery[0].shift),
                        1.0 / outcome.odds as f64,
                    );
                    for drawn in earlier.clone() {
                        let Step { to, movers, picks } = self.steps[decisions + drawn];
                        self.steps.push(Step {
                            to: to.wrapping_add(shift),
                            movers,
                            picks: picks + (place << field),
                        });
                        self.chances.push(self.chances[drawn] * chance);
                    }
                }
                let chance = 1.0 / lottery[0].odds as f64;
                self.chances[earlier]
                    .iter_mut()
                    .for_each(|drawn| *drawn *= chance);
            }
            self.lotteries.push(first..self.chances.len());
        }
        self.steps.drain(..decisions);
        Ok(())
    }

    /// Where the steps from a configuration lead, for a search that needs no more of them.
    #[inline]
    pub fn successors(&mut self, x: u64) -> Result<&[u64], Halt> {
        let count = match self.single_successors(x) {
            Some(count) => count,
            None => {
                self.expand(x)?;
                self.successors
                    .resize(self.successors.len().max(self.steps.len()), 0);
                self.successors
                    .iter_mut()
                    .zip(&self.steps)
                    .map(|(to, step)| *to = step.to)
                    .count()
            }
        };
        Ok(&self.successors[..count])
    }

    /// The commonest case: every processor has a table and, unless they move one at a time, one outcome at most.
    #[inline]
    fn single_successors(&mut self, x: u64) -> Option<usize> {
        let menus = &self.graph.menus;
        menus.keys.find(x, &mut self.keys);
        let mut count = 0;
        for (table, &view) in menus.tables.iter().zip(self.keys.as_flattened()) {
            let (table, menu) = table.as_ref().map(|table| (table, table.menu(view)))?;
            *self.successors.get_mut(count)? = x.wrapping_add(menu.shift);
            if menu.count > 1 {
                let room = self.successors.get_mut(count..count + menu.count as usize);
                let room = room.filter(|_| self.graph.daemon.rule().moves_one())?;
                room.iter_mut()
                    .zip(table.outcomes(menu))
                    .for_each(|(to, way)| *to = x.wrapping_add(way.shift));
            }
            count += menu.count as usize;
        }
        match self.graph.daemon.rule() {
            StepRule::One => Some(count),
            StepRule::All => {
                let moved = |to: u64, one: &u64| to.wrapping_add(one.wrapping_sub(x));
                self.successors[0] = self.successors[..count].iter().fold(x, moved);
                Some(count.min(1))
            }
            StepRule::Any { independent: false }
                if count < limits::STEPS_AT_ONCE.ilog2() as usize =>
            {
                self.room.make(1 << count).ok()?;
                self.successors
                    .resize(self.successors.len().max(1 << count), 0);
                // The sets that end with each mover come after the single moves.
                let mut end = count;
                for mover in 1..count {
                    let shift = self.successors[mover].wrapping_sub(x);
                    let (known, fresh) = self.successors.split_at_mut(end);
                    let (alone, together) = fresh.split_at_mut(mover);
                    alone
                        .iter_mut()
                        .zip(&*known)
                        .for_each(|(to, from)| *to = from.wrapping_add(shift));
                    together
                        .iter_mut()
                        .zip(&known[count..])
                        .for_each(|(to, from)| *to = from.wrapping_add(shift));
                    end += mover + (end - count);
                }
                Some(end)
            }
            _ => None,
        }
    }
}
