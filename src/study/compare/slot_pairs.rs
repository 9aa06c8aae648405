//! Matches the variables of two protocols on one network, and the values of their domains.

use std::collections::{BTreeSet, HashMap};

use crate::base::limits;
use crate::base::text::grouped;
use crate::check::{Budget, Stop};
use crate::system::{Holding, Slot, Value, Vm};

/// The most values of one variable that are matched.
const MOST_VALUES: u64 = 1 << 20;

/// One variable of one processor in both protocols.
pub struct SlotPair {
    pub slots: [Slot; 2],
    /// For each digit of the first protocol, the second's for the same value.
    pub to_second: Vec<u64>,
    pub to_first: Vec<u64>,
}

/// For each processor its pairs, in the order of the first protocol's slots.
/// `None` if the two have other variables, or other domains.
pub fn match_slots(vms: &[Vm; 2], budget: &Budget) -> Result<Option<Vec<Vec<SlotPair>>>, Stop> {
    if variable_names(&vms[0]) != variable_names(&vms[1]) {
        return Ok(None);
    }
    let mut all = Vec::new();
    for p in vms[0].network.processors() {
        if !vms.iter().all(|vm| has_few_states(vm, p)) {
            return Err(too_many_views());
        }
        let pairs = match_slots_of(vms, p);
        budget.go_on()?;
        let Some(pairs) = pairs else {
            return Ok(None);
        };
        all.push(pairs);
    }
    Ok(Some(all))
}

fn variable_names(vm: &Vm) -> BTreeSet<&str> {
    vm.protocol
        .variables
        .iter()
        .map(|variable| variable.name.text.as_str())
        .collect()
}

/// Whether the states of a processor can be numbered, and the values of each of its variables listed.
fn has_few_states(vm: &Vm, p: u32) -> bool {
    let is_small = |slot: &Slot| slot.states().is_some_and(|states| states <= MOST_VALUES);
    vm.states(p).is_some() && vm.slots(p).iter().all(is_small)
}

/// Pairs the slots of one processor by their names. `None` if they differ, or after a halt.
fn match_slots_of(vms: &[Vm; 2], p: u32) -> Option<Vec<SlotPair>> {
    let [first, second] = vms;
    let named = |slot| (second.show_slot_name(p, slot), slot);
    let mut unmatched: HashMap<_, _> = second.slots(p).iter().map(named).collect();
    let mut pairs = Vec::new();
    for own in first.slots(p) {
        let other = unmatched.remove(&first.show_slot_name(p, own))?;
        pairs.push(SlotPair::new(vms, p, [*own, *other])?);
    }
    unmatched.is_empty().then_some(pairs)
}

impl SlotPair {
    /// Values are matched as they are written, since each protocol numbers its own symbols.
    /// `None` if they differ, or after a halt.
    fn new(vms: &[Vm; 2], p: u32, slots: [Slot; 2]) -> Option<Self> {
        let own = written_values(&vms[0], p, &slots[0])?;
        let other = written_values(&vms[1], p, &slots[1])?;
        if own.len() != other.len() {
            return None;
        }
        let mut to_second = vec![0; own.len()];
        let mut to_first = vec![0; own.len()];
        for ((value, first), (other_value, second)) in own.into_iter().zip(other) {
            if value != other_value {
                return None;
            }
            to_second[first as usize] = second;
            to_first[second as usize] = first;
        }
        Some(Self {
            slots,
            to_second,
            to_first,
        })
    }

    /// How many values the variable has.
    pub fn values(&self) -> u64 {
        self.to_second.len() as u64
    }
}

/// Each value of a slot as it is written, with its digit, sorted by that text. `None` after a halt.
fn written_values(vm: &Vm, p: u32, slot: &Slot) -> Option<Vec<(String, u64)>> {
    let mut row = vec![Value::Bottom; vm.row(p).len()];
    let mut values = Vec::new();
    for digit in 0..slot.states().unwrap_or(0) {
        vm.control().go_on().ok()?;
        vm.decode_digit(p, slot, digit, &mut row);
        let mut value = vm.slot_json(slot, &row);
        if let (Holding::Subset, Some(members)) = (slot.holding, value.as_array_mut()) {
            members.sort_by_cached_key(ToString::to_string);
        }
        values.push((value.to_string(), digit));
    }
    values.sort();
    Some(values)
}

pub fn too_many_views() -> Stop {
    Stop::Beyond(format!(
        "there are more than the limit of {} views",
        grouped(limits::COMPARED_VIEWS)
    ))
}
