//! What each operator does, and when that is an error.

use std::cmp::Ordering;

use super::choice::Chooser;
use super::error::EvalError;
use super::heap::too_many_members;
use super::instruction::Gather;
use super::machine::Vm;
use super::value::{Slice, Value};
use crate::base::limits;
use crate::base::model::Comparison;
use crate::base::text::counted;
use crate::typing::{Binary, Given, Unary};

type Outcome = Result<Value, EvalError>;

fn pointer(processor: Option<u32>) -> Value {
    processor.map_or(Value::Bottom, Value::Processor)
}

fn checked(number: Option<i64>) -> Outcome {
    number.map(Value::Int).ok_or_else(EvalError::overflow)
}

impl Vm {
    #[cold]
    fn misfit(&self, doing: &str, value: Value) -> EvalError {
        EvalError::new(format!("{doing} {}", self.show(value)))
    }

    #[inline]
    pub fn truth(&self, value: Value) -> Result<bool, EvalError> {
        if let Value::Bool(truth) = value {
            Ok(truth)
        } else {
            Err(self.misfit("this condition is", value))
        }
    }

    #[inline]
    pub fn integer(&self, value: Value) -> Result<i64, EvalError> {
        if let Value::Int(number) = value {
            Ok(number)
        } else {
            Err(self.misfit("this does arithmetic on", value))
        }
    }

    #[inline]
    pub(super) fn owner(&self, value: Value) -> Result<u32, EvalError> {
        if let Value::Processor(p) = value {
            Ok(p)
        } else {
            Err(self.misfit("this reads through", value))
        }
    }

    #[inline]
    pub fn set(&self, value: Value) -> Outcome {
        if value.is_set() {
            Ok(value)
        } else {
            Err(self.misfit("this needs a set, and gets", value))
        }
    }

    fn sequence(&self, value: Value) -> Result<Slice, EvalError> {
        if let Value::Sequence(slice) = value {
            Ok(slice)
        } else {
            Err(self.misfit("this needs a sequence, and gets", value))
        }
    }

    pub fn given(&self, given: Given) -> Outcome {
        let network = &self.system.network;
        Ok(match given {
            Given::Size => Value::Int(network.size().into()),
            Given::Edges => Value::Int(network.edges() as i64),
            Given::Root => Value::Processor(network.root()),
            Given::MaxDegree => Value::Int(network.max_degree() as i64),
            Given::Height => Value::Int(network.height().into()),
            Given::Everyone => Value::Everyone,
            Given::Diameter => match network.diameter() {
                Ok(diameter) => Value::Int(diameter.into()),
                Err(error) => return Err(EvalError::limit(&error.diagnostics[0].message)),
            },
        })
    }

    #[inline(always)]
    pub(super) fn compare(
        &self,
        comparison: Comparison,
        a: Value,
        b: Value,
    ) -> Result<bool, EvalError> {
        Ok(match (comparison, a, b) {
            (_, Value::Int(a), Value::Int(b)) => comparison.accepts(a.cmp(&b)),
            (Comparison::Equal, ..) => self.heap.equal(a, b),
            (Comparison::Unequal, ..) => !self.heap.equal(a, b),
            _ => comparison.accepts(self.order(a, b)?),
        })
    }

    /// The order of `<`, in which `⊥` and symbols have no place.
    fn order(&self, a: Value, b: Value) -> Result<Ordering, EvalError> {
        match (a, b) {
            (Value::Int(_), Value::Int(_)) | (Value::Bool(_), Value::Bool(_)) => Ok(a.cmp(&b)),
            (Value::Tuple(a), Value::Tuple(b)) | (Value::Sequence(a), Value::Sequence(b)) => {
                let mut orders = self
                    .heap
                    .get(a)
                    .iter()
                    .zip(self.heap.get(b))
                    .map(|(&a, &b)| self.order(a, b));
                orders
                    .find(|order| *order != Ok(Ordering::Equal))
                    .unwrap_or(Ok(a.length.cmp(&b.length)))
            }
            _ => {
                let unordered = if matches!(a, Value::Bottom | Value::Symbol(_)) {
                    a
                } else {
                    b
                };
                Err(self.misfit(
                    "this compares by order, which is not defined for",
                    unordered,
                ))
            }
        }
    }

    /// The place of the first key that no other is `better` than.
    fn best(
        &self,
        mut keys: impl Iterator<Item = Value>,
        better: Ordering,
    ) -> Result<usize, EvalError> {
        let which = if better.is_lt() { "least" } else { "greatest" };
        let first = keys.next().ok_or_else(|| {
            EvalError::new(format!("this takes the {which} member of an empty set"))
        })?;
        if first.is_scalar() {
            self.order(first, first)?;
        }
        let mut best = (0, first);
        for (place, key) in (1..).zip(keys) {
            if self.order(key, best.1)? == better {
                best = (place, key);
            }
        }
        Ok(best.0)
    }

    #[inline]
    pub(super) fn unary(
        &mut self,
        op: Unary,
        a: Value,
        cells: &[Value],
        moves: &[(u32, u32)],
        chooser: &mut dyn Chooser,
    ) -> Outcome {
        let made = |p| {
            moves
                .binary_search_by_key(&p, |made| made.0)
                .ok()
                .map(|place| moves[place].1)
        };
        Ok(match op {
            Unary::Negate => checked(self.integer(a)?.checked_neg())?,
            Unary::Abs => checked(self.integer(a)?.checked_abs())?,
            Unary::Size => match a {
                Value::Sequence(elements) => Value::Int(elements.length.into()),
                _ => checked(self.heap.count(self.set(a)?).try_into().ok())?,
            },
            Unary::Only | Unary::Min | Unary::Max | Unary::Choose | Unary::Random => {
                self.select(op, self.set(a)?, chooser)?
            }
            Unary::Neighbours => Value::Neighbours(self.owner(a)?),
            Unary::Degree => {
                Value::Int(self.system.network.neighbours(self.owner(a)?).len() as i64)
            }
            Unary::Id => Value::Int(self.system.network.id(self.owner(a)?)),
            Unary::Left => pointer(self.system.network.left(self.owner(a)?)),
            Unary::Right => pointer(self.system.network.right(self.owner(a)?)),
            Unary::Index => Value::Int(self.system.network.index(self.owner(a)?).into()),
            Unary::Parent => pointer(self.system.network.parent(self.owner(a)?)),
            Unary::Children => self.children(self.owner(a)?)?,
            Unary::InReach => self.in_reach(self.owner(a)?)?,
            Unary::Enabled => Value::Bool(self.is_offered(self.owner(a)?, None, cells)?),
            Unary::Offers(label) => {
                Value::Bool(self.is_offered(self.owner(a)?, Some(label), cells)?)
            }
            Unary::Moved => Value::Bool(made(self.owner(a)?).is_some()),
            Unary::Fired(label) => Value::Bool(made(self.owner(a)?) == Some(label)),
            Unary::At(named) => Value::Bool(self.is_at(named, self.owner(a)?, cells)?),
        })
    }

    fn select(&mut self, op: Unary, set: Value, chooser: &mut dyn Chooser) -> Outcome {
        let count = self.heap.count(set);
        let place = match (op, set) {
            (Unary::Only, _) if count == 1 => 0,
            (Unary::Only, _) => {
                let members = counted(count, "member");
                return Err(EvalError::new(format!(
                    "this takes the only member of {}, which has {members}",
                    self.show(set)
                )));
            }
            (Unary::Min, Value::Range(_)) => 0,
            (Unary::Max, Value::Range(range)) => return Ok(Value::Int(self.heap.ends(range).1)),
            (Unary::Min, _) => self.best(self.heap.members(set), Ordering::Less)? as u64,
            (Unary::Max, _) => self.best(self.heap.members(set), Ordering::Greater)? as u64,
            _ if count == 0 => return Err(EvalError::new("this picks a member of an empty set")),
            _ if count > i64::MAX as u64 => {
                return Err(EvalError::new("this picks a member of an infinite set"));
            }
            _ => {
                let number = chooser.pick(count, op == Unary::Random);
                return Ok(self
                    .heap
                    .drawn_member(set, number)
                    .expect("the number is below the count"));
            }
        };
        Ok(self
            .heap
            .member(set, place)
            .expect("the place is within the set"))
    }

    fn children(&mut self, p: u32) -> Outcome {
        let (mark, parent) = (self.stack.len(), self.system.network.parent(p));
        let children = self
            .system
            .network
            .neighbours(p)
            .iter()
            .filter(|&&q| Some(q) != parent);
        self.stack.extend(children.map(|&q| Value::Processor(q)));
        self.heap.ordered_set(&mut self.stack, mark, Some(p))
    }

    #[inline]
    pub(super) fn binary(&mut self, op: Binary, a: Value, b: Value) -> Outcome {
        let integers = || Ok::<_, EvalError>((self.integer(a)?, self.integer(b)?));
        let divides = |name: &str| match integers()? {
            (_, divisor @ ..=0) => Err(EvalError::new(format!(
                "the {name} is {divisor}, and must be positive"
            ))),
            operands => Ok(operands),
        };
        match op {
            Binary::Add => integers().and_then(|(a, b)| checked(a.checked_add(b))),
            Binary::Subtract => integers().and_then(|(a, b)| checked(a.checked_sub(b))),
            Binary::Multiply => integers().and_then(|(a, b)| checked(a.checked_mul(b))),
            Binary::Quotient => divides("divisor").map(|(a, b)| Value::Int(a.div_euclid(b))),
            Binary::Modulo => divides("modulus").map(|(a, b)| Value::Int(a.rem_euclid(b))),
            Binary::Compare(comparison) => self.compare(comparison, a, b).map(Value::Bool),
            _ => self.rarer_binary(op, a, b),
        }
    }

    fn rarer_binary(&mut self, op: Binary, a: Value, b: Value) -> Outcome {
        Ok(match op {
            Binary::Power => match (self.integer(a)?, self.integer(b)?) {
                (_, ..0) => return Err(self.misfit("this raises to the negative power", b)),
                // Only the parity of a large power of these matters.
                (base @ -1..=1, power @ 2..) => Value::Int(base.pow(2 + (power % 2) as u32)),
                (base, power) => checked(
                    u32::try_from(power)
                        .ok()
                        .and_then(|power| base.checked_pow(power)),
                )?,
            },
            Binary::Least => [a, b][usize::from(self.order(b, a)?.is_lt())],
            Binary::Greatest => [a, b][usize::from(self.order(b, a)?.is_gt())],
            Binary::Member => {
                let member = self.heap.normal(a, &mut self.stack)?;
                Value::Bool(self.heap.contains(self.set(b)?, member))
            }
            Binary::Subset => Value::Bool(self.heap.is_subset(self.set(a)?, self.set(b)?)),
            Binary::Union | Binary::Intersection | Binary::Difference => {
                self.combine(op, self.set(a)?, self.set(b)?)?
            }
            Binary::Range => self.heap.range(self.integer(a)?, self.integer(b)?)?,
            Binary::Append => {
                let mark = self.stack.len();
                for part in [self.sequence(a)?, self.sequence(b)?] {
                    self.stack.extend_from_slice(self.heap.get(part));
                }
                Value::Sequence(self.heap.take(&mut self.stack, mark)?)
            }
            Binary::Element => {
                let parts = if let Value::Tuple(parts) = a {
                    parts
                } else {
                    self.sequence(a)?
                };
                let place = self.integer(b)?;
                let element = usize::try_from(place)
                    .ok()
                    .and_then(|place| self.heap.get(parts).get(place.checked_sub(1)?));
                *element.ok_or_else(|| {
                    self.misfit(
                        &format!("counting from 1, there is no element {place} in"),
                        a,
                    )
                })?
            }
            Binary::Take => match (self.sequence(a)?, self.integer(b)?) {
                (_, ..0) => return Err(self.misfit("this takes a negative number of elements:", b)),
                (whole, most) => Value::Sequence(Slice {
                    length: most.min(whole.length.into()) as u32,
                    ..whole
                }),
            },
            Binary::Agree => self.agreed(a, b)?,
            Binary::Port if a == b => {
                Value::Int(self.system.network.neighbours(self.owner(b)?).len() as i64 + 1)
            }
            Binary::Port => {
                let port = self.heap.port(self.owner(b)?, a);
                Value::Int(port.ok_or_else(|| self.no_neighbour(a, b))? as i64)
            }
            Binary::Distance => self.distance(self.owner(a)?, self.owner(b)?, None)?,
            Binary::WeightedDistance(input) => {
                self.distance(self.owner(a)?, self.owner(b)?, Some(input))?
            }
            _ => unreachable!("the common operators are done inline, and a product is gathered"),
        })
    }

    /// The value of the second of two simultaneous writes, each a pair of an index and a value.
    fn agreed(&self, first: Value, second: Value) -> Outcome {
        let pair = |write| match write {
            Value::Tuple(parts) => (self.heap.get(parts)[0], self.heap.get(parts)[1]),
            _ => unreachable!("the type checker builds both pairs"),
        };
        let ((first_index, first_value), (index, value)) = (pair(first), pair(second));
        if self.heap.equal(first_index, index) && !self.heap.equal(first_value, value) {
            let [index, one, other] = [index, first_value, value].map(|part| self.show(part));
            return Err(EvalError::new(format!(
                "this assigns both {one} and {other} at the index {index}"
            )));
        }
        Ok(value)
    }

    #[cold]
    pub(super) fn no_neighbour(&self, stranger: Value, of: Value) -> EvalError {
        EvalError::new(format!(
            "{} is not a neighbour of processor {}",
            self.show(stranger),
            self.show(of)
        ))
    }

    fn combine(&mut self, op: Binary, a: Value, b: Value) -> Outcome {
        let mark = self.stack.len();
        if op == Binary::Union {
            self.spend(
                self.heap
                    .count(a)
                    .saturating_add(self.heap.count(b))
                    .min(limits::SET_MEMBERS as u64),
            )?;
            self.heap.list(a, &mut self.stack)?;
            self.heap.list(b, &mut self.stack)?;
            return self
                .heap
                .set(&mut self.stack, mark, a.orderer().or(b.orderer()));
        }
        let keeps = op == Binary::Intersection;
        if let (true, Value::Range(a), Value::Range(b)) = (keeps, a, b) {
            let (a, b) = (self.heap.ends(a), self.heap.ends(b));
            return self.heap.range(a.0.max(b.0), a.1.min(b.1));
        }
        // An intersection visits the operand that has a local order, or else the smaller.
        let swaps = keeps
            && a.orderer().is_none()
            && (b.orderer().is_some() || self.heap.count(b) < self.heap.count(a));
        let (visited, tested) = if swaps { (b, a) } else { (a, b) };
        if self.heap.count(visited) > limits::SET_MEMBERS as u64 {
            return Err(too_many_members());
        }
        self.spend(self.heap.count(visited))?;
        let heap = &self.heap;
        self.stack.extend(
            heap.members(visited)
                .filter(|&member| heap.contains(tested, member) == keeps),
        );
        self.heap
            .ordered_set(&mut self.stack, mark, visited.orderer())
    }

    pub fn collect(&mut self, gather: Gather, mark: usize, with: Value) -> Outcome {
        if matches!(gather, Gather::Tuple | Gather::Sequence | Gather::Set) {
            for place in mark..self.stack.len() {
                self.stack[place] = self.heap.normal(self.stack[place], &mut self.stack)?;
            }
        }
        let chosen = match gather {
            Gather::Tuple => return self.heap.take(&mut self.stack, mark).map(Value::Tuple),
            Gather::Sequence => return self.heap.take(&mut self.stack, mark).map(Value::Sequence),
            Gather::Set => return self.heap.set(&mut self.stack, mark, None),
            Gather::Subset => return self.heap.ordered_set(&mut self.stack, mark, with.orderer()),
            Gather::Product => self.product(mark)?,
            Gather::Kth => self.kth(mark, self.integer(with)?)?,
            Gather::ArgMin | Gather::ArgMax => {
                let better = if gather == Gather::ArgMin {
                    Ordering::Less
                } else {
                    Ordering::Greater
                };
                self.stack[mark
                    + 2 * self.best(self.stack[mark..].iter().step_by(2).copied(), better)?
                    + 1]
            }
        };
        self.stack.truncate(mark);
        Ok(chosen)
    }

    fn kth(&mut self, mark: usize, rank: i64) -> Outcome {
        let count = self.stack.len() - mark;
        if !(1..=count as i64).contains(&rank) {
            return Err(EvalError::new(format!(
                "this takes term {rank}, counting from 1, of {}",
                counted(count, "term")
            )));
        }
        let heap = &self.heap;
        self.stack[mark..].sort_unstable_by(|&a, &b| heap.ascending(a, b));
        // Where `<` is defined it agrees with that order, and neighbours in it show where it is not.
        self.best(self.stack[mark..].iter().copied(), Ordering::Greater)?;
        Ok(self.stack[mark + rank as usize - 1])
    }

    fn product(&mut self, mark: usize) -> Outcome {
        let end = self.stack.len();
        let mut tuples = 1u64;
        for &factor in &self.stack[mark..] {
            tuples = tuples.saturating_mul(self.heap.count(self.set(factor)?));
        }
        if tuples > (limits::SET_MEMBERS / (end - mark + 1)) as u64 {
            return Err(too_many_members());
        }
        self.spend(tuples)?;
        for mut rest in 0..tuples {
            let start = self.stack.len();
            for factor in mark..end {
                let count = self.heap.count(self.stack[factor]);
                self.stack
                    .extend(self.heap.member(self.stack[factor], rest % count));
                rest /= count;
            }
            let tuple = self.heap.take(&mut self.stack, start)?;
            self.stack.push(Value::Tuple(tuple));
        }
        self.heap.set(&mut self.stack, end, None)
    }
}
