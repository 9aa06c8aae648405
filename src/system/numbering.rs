//! The local states of a processor: how many there are, the number of each, and drawing one.

use num_bigint::BigUint;

use crate::base::rng::Rng;
use crate::typing::Type;
use crate::vm::{EvalError, Holding, Members, Shape, Slot, System, Value};

impl System {
    /// The number of local states of a processor, if it fits a word.
    pub fn states(&self, p: u32) -> Option<u64> {
        self.slots(p)
            .iter()
            .try_fold(1u64, |states, slot| states.checked_mul(slot.states()?))
    }

    /// The same, of any size. `None` if a variable is unbounded.
    pub fn exact_states(&self, p: u32) -> Option<BigUint> {
        self.slots(p).iter().map(Slot::exact_states).product()
    }

    /// The number of a local state, below [`Self::states`]. The first slot is the lowest digit.
    pub fn number(&self, p: u32, row: &[Value]) -> u64 {
        let digit = |number, slot: &Slot| {
            number * slot.states().expect("states are counted") + self.digit(p, slot, row)
        };
        self.slots(p).iter().rfold(0, digit)
    }

    /// The number of the value of one slot, below [`Slot::states`].
    pub fn digit(&self, p: u32, slot: &Slot, row: &[Value]) -> u64 {
        let number = |&value: &Value| {
            slot.members
                .find(&self.lasting, p, value)
                .expect("a row keeps to its domains")
                .0
        };
        match slot.holding {
            Holding::Member => number(&row[slot.cell as usize]),
            Holding::Subset => slot
                .parts(row)
                .iter()
                .map(|member| 1 << number(member))
                .sum(),
            Holding::Sequence(_) => slot.parts(row).iter().rfold(0, |rest, part| {
                rest * slot.members.count() + number(part) + 1
            }),
        }
    }

    /// Writes the local state with this number.
    #[inline(always)]
    pub fn decode(&self, p: u32, mut number: u64, row: &mut [Value]) {
        let Some((last, others)) = self.slots(p).split_last() else {
            return;
        };
        for slot in others {
            let states = slot.states().expect("states are counted");
            self.decode_digit(p, slot, number % states, row);
            number /= states;
        }
        self.decode_digit(p, last, number, row);
    }

    #[inline(always)]
    pub fn decode_digit(&self, p: u32, slot: &Slot, digit: u64, row: &mut [Value]) {
        // An integer goes straight to its cell: by way of a returned value, the store stalls a run.
        match (slot.holding, &slot.members) {
            (
                Holding::Member,
                &Members {
                    first: Value::Int(first),
                    below: 0,
                    span,
                    ..
                },
            ) if digit < span => {
                row[slot.cell as usize] = Value::Int(first.wrapping_add_unsigned(digit));
            }
            _ => self.decode_any(p, slot, digit, row),
        }
    }

    #[inline(never)]
    fn decode_any(&self, p: u32, slot: &Slot, mut digit: u64, row: &mut [Value]) {
        let (count, member) = (slot.members.count(), |number| {
            slot.members.get(&self.lasting, p, number)
        });
        match slot.holding {
            Holding::Member => row[slot.cell as usize] = member(digit),
            Holding::Subset => slot.fill(
                row,
                (0..count).filter(|bit| digit >> bit & 1 == 1).map(member),
            ),
            Holding::Sequence(_) => {
                let next = || {
                    let rest = digit.checked_sub(1)?;
                    digit = rest / count;
                    Some(member(rest % count))
                };
                slot.fill(row, std::iter::from_fn(next));
            }
        }
    }

    /// Draws a local state, a slot at a time: a uniform member; each member of a subset by a coin;
    /// a uniform length and then uniform elements.
    pub fn draw(&self, p: u32, row: &mut [Value], rng: &mut Rng) -> Result<(), EvalError> {
        self.slots(p)
            .iter()
            .try_for_each(|slot| self.draw_slot(p, slot, row, rng))
    }

    pub fn draw_slot(
        &self,
        p: u32,
        slot: &Slot,
        row: &mut [Value],
        rng: &mut Rng,
    ) -> Result<(), EvalError> {
        if slot.drawn.is_unbounded {
            let name = &self.protocol.variables[slot.variable as usize].name;
            let help = "add `drawn from 0..n` to its declaration, or give it a value with `--init`";
            return Err(EvalError::new(format!(
                "`{}` is unbounded, and cannot be drawn: {help}",
                name.text
            ))
            .at(name.span));
        }
        let own = |value| {
            slot.members
                .find(&self.lasting, p, value)
                .expect("draws were checked against the domain")
                .1
        };
        let (count, member) = (slot.drawn.count(), |number| {
            own(slot.drawn.get(&self.lasting, p, number))
        });
        match slot.holding {
            Holding::Member => row[slot.cell as usize] = member(rng.below(count)),
            Holding::Subset => {
                let all = (0..slot.members.count())
                    .map(|number| slot.members.get(&self.lasting, p, number));
                slot.fill(
                    row,
                    all.filter(|&value| {
                        slot.drawn.find(&self.lasting, p, value).is_some() && rng.coin()
                    }),
                );
            }
            Holding::Sequence(longest) => {
                let length = if count == 0 {
                    0
                } else {
                    rng.below(u64::from(longest) + 1)
                };
                slot.fill(row, (0..length).map(|_| member(rng.below(count))));
            }
        }
        Ok(())
    }

    /// A number that is equal for processors whose local states are numbered alike, each as seen from itself.
    /// `None` if a domain holds a processor by its position.
    pub fn relative_shape(&self, p: u32) -> Option<u32> {
        let is_relative = |members: &Members, ty: &Type| {
            let is_plain =
                |member: &Value| member.is_scalar() && !matches!(member, Value::Processor(_));
            !ty.may_hold_processor()
                || members.span == 0 && self.lasting.get(members.listed).iter().all(is_plain)
        };
        let (shape, variables) = (self.layout.shape(p), &self.protocol.variables);
        let mut indices = variables.iter().zip(&shape.variables);
        let is_all = shape
            .slots
            .iter()
            .all(|slot| is_relative(&slot.members, &variables[slot.variable as usize].ty))
            && indices.all(|(variable, (_, set))| {
                variable
                    .index
                    .iter()
                    .all(|index| is_relative(set, &index.1.ty))
            });
        is_all.then(|| self.layout.shape_of[p as usize])
    }

    /// The least value, if every processor has just one variable, and all hold the same range of integers.
    pub fn least_of_lone_range(&self) -> Option<i64> {
        let [Shape { slots, .. }] = &self.layout.shapes[..] else {
            return None;
        };
        let [
            Slot {
                holding: Holding::Member,
                members,
                ..
            },
        ] = slots[..]
        else {
            return None;
        };
        let Value::Int(least) = members.first else {
            return None;
        };
        (members.count() == members.span).then_some(least)
    }
}
