//! Two protocols over the same variables on one network, and the views in which they move differently.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::base::limits;
use crate::base::model::Daemon;
use crate::base::text::grouped;
use crate::check::{Budget, Legitimate, Stop};
use crate::system::{EvalError, Slot, System, Value, Vm};

pub struct MoveDiff {
    machines: [Vm; 2],
    /// One configuration, as each of them holds it.
    cells: [Vec<Value>; 2],
    /// For each processor, in the order of the first protocol's slots.
    pairs: Vec<Vec<Pair>>,
}

/// One variable of one processor in both protocols.
struct Pair {
    slots: [Slot; 2],
    /// The second's digit for each of the first's, and the reverse.
    digits: [Vec<u64>; 2],
}

/// What a processor may do: lotteries of local states with their chances, in parts of 2⁴⁰. Or a fault.
type Behaviour = Option<BTreeSet<Vec<(u64, u64)>>>;

/// A view in which the two differ.
#[derive(Clone, Debug)]
pub struct Difference {
    pub processor: String,
    /// For each processor that is read, the variables that are. The others do not matter.
    pub view: Vec<(String, String)>,
    /// How many variables that is.
    pub size: usize,
    /// The moves of each protocol.
    pub moves: [Vec<String>; 2],
}

/// How the two stand to each other on the legitimate configurations.
#[derive(Clone, Copy, Debug)]
pub struct Agreement {
    pub same_configurations: bool,
    /// In those of the first.
    pub same_moves: bool,
}

/// A processor, the place of one of its pairs, and its digit.
type Decided = (u32, usize, u64);

impl MoveDiff {
    /// `None` if the two have other variables, or other domains. All of those are bounded.
    pub fn new(mut machines: [Vm; 2], budget: &Budget) -> Result<Option<Self>, Stop> {
        machines
            .iter_mut()
            .for_each(|machine| machine.obey(budget.control.clone()));
        let names = |machine: &Vm| {
            (0..)
                .zip(&machine.protocol.variables)
                .map(|(number, v)| (v.name.text.clone(), number))
                .collect()
        };
        let names: [BTreeMap<String, u32>; 2] = machines.each_ref().map(names);
        if !names[0].keys().eq(names[1].keys()) {
            return Ok(None);
        }
        let mut pairs = Vec::new();
        for p in machines[0].network.processors() {
            let is_small = |slot: &Slot| slot.states().is_some_and(|states| states <= 1 << 20);
            if !machines
                .iter()
                .all(|m| m.states(p).is_some() && m.slots(p).iter().all(is_small))
            {
                return Err(too_many_views());
            }
            let named = |slot| (machines[1].show_slot_name(p, slot), slot);
            let mut others: HashMap<_, _> = machines[1].slots(p).iter().map(named).collect();
            let pair = |own: &Slot| {
                Pair::new(
                    &machines,
                    p,
                    [*own, *others.remove(&machines[0].show_slot_name(p, own))?],
                )
            };
            let own = machines[0]
                .slots(p)
                .iter()
                .map(pair)
                .collect::<Option<Vec<_>>>();
            budget.go_on()?;
            let Some(own) = own.filter(|_| others.is_empty()) else {
                return Ok(None);
            };
            pairs.push(own);
        }
        let cells = machines
            .each_ref()
            .map(|machine| vec![Value::Bottom; machine.cells()]);
        let mut twins = Self {
            machines,
            cells,
            pairs,
        };
        for p in twins.machines[0].network.processors() {
            (0..twins.pairs[p as usize].len()).for_each(|pair| twins.set((p, pair, 0)));
        }
        Ok(Some(twins))
    }

    fn set(&mut self, (p, pair, digit): Decided) {
        let Pair { slots, digits } = &self.pairs[p as usize][pair];
        for (side, digit) in [digit, digits[0][digit as usize]].into_iter().enumerate() {
            let machine = &self.machines[side];
            machine.decode_digit(
                p,
                &slots[side],
                digit,
                &mut self.cells[side][machine.row(p)],
            );
        }
    }

    fn behaviour(&mut self, side: usize, p: u32) -> Result<Behaviour, Stop> {
        let (machine, cells, pairs) = (
            &mut self.machines[side],
            &self.cells[side],
            &self.pairs[p as usize],
        );
        // Both number a local state as the first does.
        let number = |machine: &System, row: &[Value]| {
            pairs.iter().fold(0, |number, Pair { slots, digits }| {
                let digit = machine.digit(p, &slots[side], row);
                number * digits[0].len() as u64
                    + if side == 0 {
                        digit
                    } else {
                        digits[1][digit as usize]
                    }
            })
        };
        let mut all = || -> Result<_, EvalError> {
            let mut all = BTreeSet::new();
            for offer in machine.offers(p, cells)?.to_vec() {
                for lottery in machine.lotteries(p, offer, cells, number)? {
                    let mut chances = BTreeMap::<u64, f64>::new();
                    lottery.iter().for_each(|&(end, odds)| {
                        *chances.entry(end).or_default() += 1.0 / odds as f64
                    });
                    let rounded = |(end, chance): (u64, f64)| {
                        (end, (chance * (1u64 << 40) as f64).round() as u64)
                    };
                    all.insert(chances.into_iter().map(rounded).collect());
                }
            }
            Ok(all)
        };
        match all() {
            Ok(all) => Ok(Some(all)),
            Err(fault) => fault.stop().map_or(Ok(None), Err),
        }
    }

    fn differ_at(&mut self, p: u32) -> Result<bool, Stop> {
        Ok(self.behaviour(0, p)? != self.behaviour(1, p)?)
    }

    /// The difference that depends on the fewest variables, if there is any.
    ///
    /// Only what either protocol reads is varied: a variable joins the odometer when it is first read.
    pub fn difference(&mut self, budget: &Budget) -> Result<Option<Difference>, Stop> {
        let (mut smallest, mut views) = (None::<Difference>, 0);
        for p in self.machines[0].network.processors() {
            let mut decided = Vec::<Decided>::new();
            loop {
                // Its own variables come first, read or not: a move keeps those that it does not write.
                decided
                    .extend((decided.len()..self.pairs[p as usize].len()).map(|pair| (p, pair, 0)));
                budget.go_on()?;
                views += 1;
                if views > limits::COMPARED_VIEWS {
                    return smallest.ok_or_else(too_many_views).map(Some);
                }
                self.machines
                    .iter_mut()
                    .for_each(|machine| machine.reads = Some(Vec::new()));
                let differs = self.differ_at(p)?;
                self.note_reads(&mut decided);
                if differs
                    && smallest
                        .as_ref()
                        .is_none_or(|smallest| decided.len() < smallest.size)
                {
                    smallest = Some(self.describe(p, &decided));
                }
                // No view with more variables is of use once there is a difference.
                let most = smallest
                    .as_ref()
                    .map_or(usize::MAX, |smallest| smallest.size - 1);
                if !self.advance(&mut decided, most) {
                    break;
                }
            }
        }
        Ok(smallest)
    }

    fn note_reads(&mut self, decided: &mut Vec<Decided>) {
        for side in 0..2 {
            for (q, cell) in self.machines[side].reads.take().into_iter().flatten() {
                let holds = |pair: &Pair| pair.slots[side].cells().contains(&(cell as usize));
                let pair = self.pairs[q as usize]
                    .iter()
                    .position(holds)
                    .expect("every cell is in a slot");
                if !decided.iter().any(|known| (known.0, known.1) == (q, pair)) {
                    decided.push((q, pair, 0));
                }
            }
        }
    }

    fn advance(&mut self, decided: &mut Vec<Decided>, most: usize) -> bool {
        while let Some((q, pair, digit)) = decided.pop() {
            let goes_on = decided.len() < most
                && digit + 1 < self.pairs[q as usize][pair].digits[0].len() as u64;
            self.set((q, pair, if goes_on { digit + 1 } else { 0 }));
            if goes_on {
                decided.push((q, pair, digit + 1));
                return true;
            }
        }
        false
    }

    fn describe(&mut self, p: u32, decided: &[Decided]) -> Difference {
        let (machine, mut read) = (&self.machines[0], decided.to_vec());
        read.sort_by_key(|&(q, pair, _)| (q != p, q, pair));
        let name = |q| machine.show(Value::Processor(q));
        let value = |&(q, pair, _): &Decided| {
            let slot = &self.pairs[q as usize][pair].slots[0];
            format!(
                "{} = {}",
                machine.show_slot_name(q, slot),
                machine.show_slot(slot, &self.cells[0][machine.row(q)])
            )
        };
        let rows = read.chunk_by(|a, b| a.0 == b.0);
        let view = rows
            .map(|row| {
                (
                    name(row[0].0),
                    row.iter().map(value).collect::<Vec<_>>().join(", "),
                )
            })
            .collect();
        let processor = name(p);
        let moves = [0, 1].map(|side| {
            let listed = self.machines[side]
                .uninterrupted(|machine| machine.show_moves(p, &self.cells[side]));
            listed.unwrap_or_else(|fault| vec![format!("a fault: {}", fault.message())])
        });
        Difference {
            processor,
            view,
            size: decided.len().max(1),
            moves,
        }
    }

    /// `None` if either has no `Legitimate`, or its configurations cannot be listed.
    pub fn agreement(&mut self, daemons: [Daemon; 2], budget: &Budget) -> Option<Agreement> {
        let [first, second] =
            [0, 1].map(|side| Legitimate::of(&self.machines[side], daemons[side], budget));
        let (first, second, machine) = (first?, second?, self.machines[0].clone());
        let same_count = first.count() == second.count();
        let mut agreement = Agreement {
            same_configurations: same_count,
            same_moves: true,
        };
        for cells in first.iter(&machine) {
            budget.go_on().ok()?;
            for p in machine.network.processors() {
                for (pair, slot) in machine.slots(p).iter().enumerate() {
                    self.set((p, pair, machine.digit(p, slot, &cells[machine.row(p)])));
                }
            }
            agreement.same_configurations &= second.contains(&self.machines[1], &self.cells[1]);
            for p in machine.network.processors() {
                agreement.same_moves = agreement.same_moves && !self.differ_at(p).ok()?;
            }
        }
        Some(agreement)
    }
}

impl Pair {
    /// Values are matched as they are written, since each protocol numbers its own symbols.
    /// `None` if they differ, or after a halt.
    fn new(machines: &[Vm; 2], p: u32, slots: [Slot; 2]) -> Option<Self> {
        let [own, other] = [0, 1].map(|side| {
            let (machine, slot) = (&machines[side], &slots[side]);
            let mut row = vec![Value::Bottom; machine.row(p).len()];
            let written = |digit| {
                machine.decode_digit(p, slot, digit, &mut row);
                let mut value = machine.slot_json(slot, &row);
                if let (crate::system::Holding::Subset, Some(members)) =
                    (slot.holding, value.as_array_mut())
                {
                    members.sort_by_cached_key(ToString::to_string);
                }
                (value.to_string(), digit)
            };
            let digits = (0..slot.states().unwrap_or(0))
                .take_while(|_| machine.control().halted().is_none());
            let mut values: Vec<(String, u64)> = digits.map(written).collect();
            values.sort();
            values
        });
        machines[0].control().go_on().ok()?;
        let mut digits = [vec![0; own.len()], vec![0; other.len()]];
        let is_alike = own
            .iter()
            .map(|value| &value.0)
            .eq(other.iter().map(|value| &value.0));
        for (&(_, a), &(_, b)) in own.iter().zip(&other).filter(|_| is_alike) {
            (digits[0][a as usize], digits[1][b as usize]) = (b, a);
        }
        is_alike.then_some(Self { slots, digits })
    }
}

fn too_many_views() -> Stop {
    Stop::Beyond(format!(
        "there are more than the limit of {} views",
        grouped(limits::COMPARED_VIEWS)
    ))
}
