//! The loop that runs instructions.

use super::Code;
use super::choice::{Chooser, EnabledAction};
use super::context::{EvalContext, State};
use super::error::EvalError;
use super::heap::too_many_members;
use super::instruction::{Instruction, Register};
use super::machine::Vm;
use super::value::Value;
use crate::base::limits;
use crate::base::text::grouped;

impl Vm {
    /// Drops what the last evaluation left.
    #[inline]
    pub fn begin(&mut self) {
        self.heap.clear();
        self.stack.clear();
        self.epoch += 1;
        self.visits = 0;
    }

    #[inline]
    fn get(&self, register: Register) -> Value {
        self.program.registers[register.index()]
    }

    #[inline]
    pub(super) fn put(&mut self, register: Register, value: Value) {
        self.program.registers[register.index()] = value;
    }

    /// A cursor or a mark, which only the machine itself writes.
    #[inline]
    fn counter(&self, register: Register) -> usize {
        if let Value::Int(count) = self.get(register) {
            count as usize
        } else {
            0
        }
    }

    #[inline]
    pub(super) fn run(
        &mut self,
        code: Code,
        scene: &EvalContext<'_>,
        chooser: &mut dyn Chooser,
    ) -> Result<Value, EvalError> {
        self.go_on()?;
        let mut next = code.start as usize;
        self.interpret(&mut next, scene, chooser)
            .map_err(|fault| self.locate(fault, next as u32 - 1))
    }

    #[cold]
    fn locate(&self, fault: EvalError, at: u32) -> EvalError {
        fault.within(self.program.spans[at as usize], || {
            let mut live: Vec<_> = self
                .program
                .scopes
                .iter()
                .filter(|scope| scope.0.contains(&at))
                .collect();
            live.sort_by_key(|scope| scope.1);
            let shown = live.into_iter().filter_map(|(_, local, register)| {
                let name = self
                    .system
                    .protocol
                    .locals
                    .get(local.0 as usize)?
                    .as_ref()?;
                Some(format!("{name} = {}", self.show(self.get(*register))))
            });
            shown.collect()
        })
    }

    fn interpret(
        &mut self,
        next: &mut usize,
        scene: &EvalContext<'_>,
        chooser: &mut dyn Chooser,
    ) -> Result<Value, EvalError> {
        use Instruction as I;
        let mut state: State<'_> = scene.before;
        loop {
            let instruction = self.program.instructions[*next];
            *next += 1;
            let mut jump_if = |condition: bool, target: u32| {
                if condition {
                    *next = target as usize;
                }
            };
            match instruction {
                I::Copy { to, from } => self.put(to, self.get(from)),
                I::Given { to, given } => {
                    let value = self.given(given)?;
                    self.put(to, value);
                }
                I::Read { to, owner, cell } => {
                    let owner = self.owner(self.get(owner))?;
                    self.note_read(owner, cell);
                    self.put(
                        to,
                        state.cells[self.system.layout.start(owner) + cell as usize],
                    );
                }
                I::Load {
                    to,
                    variable,
                    owner,
                    index,
                    pending,
                } => {
                    let owner = self.owner(self.get(owner))?;
                    let value = self.load(
                        variable,
                        owner,
                        index.map(|index| self.get(index)),
                        pending,
                        state.cells,
                    )?;
                    self.put(to, value);
                }
                I::Write {
                    variable,
                    index,
                    from,
                } => {
                    self.write(
                        variable,
                        index.map(|index| self.get(index)),
                        self.get(from),
                        *next as u32 - 1,
                    )?;
                }
                I::Input {
                    to,
                    input,
                    owner,
                    neighbour,
                } => {
                    let owner = self.owner(self.get(owner))?;
                    let value =
                        self.input(input, owner, neighbour.map(|neighbour| self.get(neighbour)))?;
                    self.put(to, value);
                }
                I::Unary { op, to, a } => {
                    let value = self.unary(op, self.get(a), state.cells, scene.moves, chooser)?;
                    self.put(to, value);
                }
                I::Binary { op, to, a, b } => {
                    let value = self.binary(op, self.get(a), self.get(b))?;
                    self.put(to, value);
                }
                I::AnyFired { to, label } => self.put(
                    to,
                    Value::Bool(scene.moves.iter().any(|made| made.1 == label)),
                ),
                I::Reachable { to, set } => {
                    self.put(to, Value::Bool(state.reachable >> set & 1 == 1))
                }
                I::Time { after } => state = if after { scene.after } else { scene.before },
                I::Jump { target } => jump_if(true, target),
                I::Branch { test, when, target } => {
                    jump_if(self.truth(self.get(test))? == when, target)
                }
                I::Compare {
                    comparison,
                    a,
                    b,
                    when,
                    target,
                } => {
                    jump_if(
                        self.compare(comparison, self.get(a), self.get(b))? == when,
                        target,
                    );
                }
                I::Start { cursor } => {
                    self.put(cursor, Value::Int(0));
                    self.put(
                        Register(cursor.0 + 1),
                        Value::Int(self.heap.height() as i64),
                    );
                }
                I::Next {
                    to,
                    set,
                    cursor,
                    frees,
                    target,
                } => {
                    if frees {
                        self.heap.free_above(self.counter(Register(cursor.0 + 1)));
                    }
                    let place = self.counter(cursor);
                    match self.heap.member(self.set(self.get(set))?, place as u64) {
                        Some(member) => {
                            self.spend(1)?;
                            if place == limits::LONG_LOOP {
                                self.afford(self.heap.count(self.get(set)) - place as u64)?;
                            }
                            self.put(cursor, Value::Int(place as i64 + 1));
                            self.put(to, member);
                        }
                        None => jump_if(true, target),
                    }
                }
                I::Mark { to } => self.put(to, Value::Int(self.stack.len() as i64)),
                I::Push { from } => {
                    if self.stack.len() >= limits::SET_MEMBERS {
                        return Err(too_many_members());
                    }
                    self.stack.push(self.get(from));
                }
                I::Collect {
                    gather,
                    to,
                    mark,
                    with,
                } => {
                    let value = self.collect(gather, self.counter(mark), self.get(with))?;
                    self.put(to, value);
                }
                I::Follow { from, mark, target } => {
                    jump_if(!self.follow(self.get(from), self.counter(mark))?, target)
                }
                I::Once { stamp, target } => {
                    jump_if(
                        matches!(self.get(stamp), Value::Int(until) if until >= self.epoch),
                        target,
                    );
                }
                I::Keep {
                    stamp,
                    from,
                    lasting,
                } => {
                    self.put(
                        stamp,
                        Value::Int(if lasting { i64::MAX } else { self.epoch }),
                    );
                    match lasting {
                        _ if self.get(from).is_scalar() => {}
                        true => self.heap.keep(),
                        false => self.heap.keep_for_now(),
                    }
                }
                I::Offer { action, cursor } => {
                    let member = cursor.map_or(0, |cursor| self.counter(cursor) as u32 - 1);
                    self.mover.offers.push(EnabledAction { action, member });
                }
                I::Argument { to, set } => {
                    let member = self
                        .heap
                        .member(self.set(self.get(set))?, self.mover.member.into());
                    self.put(
                        to,
                        member.ok_or_else(|| EvalError::new("the action is not enabled"))?,
                    );
                }
                I::Return { from } => return Ok(self.get(from)),
            }
        }
    }

    #[inline]
    pub(super) fn note_read(&mut self, owner: u32, cell: u32) {
        if let Some(reads) = &mut self.reads {
            reads.push((owner, cell));
        }
    }

    /// A fault, if the command has been halted.
    #[inline]
    pub fn go_on(&self) -> Result<(), EvalError> {
        self.control
            .halted()
            .map_or(Ok(()), |stop| Err(EvalError::stopped(stop)))
    }

    /// Counts members visited, so that no evaluation goes on for ever.
    #[inline]
    pub(super) fn spend(&mut self, visits: u64) -> Result<(), EvalError> {
        self.go_on()?;
        self.visits = self.visits.saturating_add(visits);
        if self.visits <= limits::VISITS {
            Ok(())
        } else {
            self.afford(0)
        }
    }

    /// A large network may be walked a few times over, whatever its size.
    #[cold]
    fn afford(&self, more: u64) -> Result<(), EvalError> {
        let most =
            limits::VISITS + 16 * (self.system.network.edges() as u64 + u64::from(self.size()));
        if self.visits.saturating_add(more) <= most {
            return Ok(());
        }
        Err(EvalError::limit(format!(
            "this visits more than the limit of {} members",
            grouped(limits::VISITS)
        )))
    }

    /// Adds a processor to a chain. A circle is found as Brent finds one, within three times its length.
    fn follow(&mut self, link: Value, mark: usize) -> Result<bool, EvalError> {
        let chain = &self.stack[mark..];
        if chain.is_empty() {
            self.owner(link)?;
        } else if !matches!(link, Value::Processor(_))
            || chain[(1 << chain.len().ilog2()) - 1] == link
        {
            return Ok(false);
        }
        self.stack.push(link);
        self.spend(1).map(|()| true)
    }
}
