//! A configuration that changes in place, with its enabled processors. A step costs only its neighbourhood.

use std::ops::Range;

use super::sight::Sight;
use super::views::{Known, Views};
use crate::base::rng::Rng;
use crate::system::{Chooser, EnabledAction, EvalError, System, Value, Vm};
use crate::trace::{Enabled, Surroundings};

#[derive(Clone)]
pub struct Engine {
    pub machine: Vm,
    pub cells: Vec<Value>,
    pub enabled: Enabled,
    sight: Sight,
    pub(super) views: Option<Views>,
    /// The least value, if every local state is one integer of the same range.
    least: Option<i64>,
    /// The next step, or the last one until [`Self::begin`].
    pub staged: Vec<Staged>,
    rows: Vec<Value>,
    surroundings: Surroundings,
}

/// A move that is decided and not yet made, or with no offer a corruption.
#[derive(Clone, Copy)]
pub struct Staged {
    pub processor: u32,
    pub offer: Option<EnabledAction>,
    next: Next,
}

/// A local state: by its number, or by its start in `rows`.
#[derive(Clone, Copy)]
enum Next {
    State(u32),
    Row(u32),
}

/// Draws, and notes whether there was anything to draw.
struct Probe<'a>(&'a mut Rng, bool);

impl Chooser for Probe<'_> {
    fn pick(&mut self, count: u64, _: bool) -> u64 {
        self.1 |= count > 1;
        self.0.below(count)
    }
}

impl Engine {
    /// Without `shortcuts`, the VM judges every neighbour of a move.
    pub fn new(machine: Vm, shortcuts: bool) -> Self {
        let sight = if shortcuts {
            Sight::of(&machine.protocol)
        } else {
            Sight::All
        };
        Self {
            views: shortcuts.then(|| Views::new(&machine, sight)).flatten(),
            cells: vec![Value::Bottom; machine.cells()],
            least: machine.least_of_lone_range(),
            enabled: Enabled::default(),
            staged: Vec::new(),
            rows: Vec::new(),
            surroundings: Surroundings::default(),
            sight,
            machine,
        }
    }

    /// Starts to count from the configuration in `cells`.
    pub fn load(&mut self) -> Result<(), EvalError> {
        self.begin();
        self.enabled.reset(self.machine.size());
        if let Some(views) = &mut self.views {
            views.load(&self.machine, &self.cells);
        }
        self.machine
            .network
            .processors()
            .try_for_each(|p| self.refresh(p))
    }

    #[inline(always)]
    pub fn begin(&mut self) {
        self.staged.clear();
        self.rows.clear();
    }

    #[inline(always)]
    fn known(&self, p: u32) -> Known {
        self.views
            .as_ref()
            .map_or(Known::NOTHING, |views| views.known(p))
    }

    /// Stages a move of an enabled processor, and draws among its enabled actions.
    #[inline(always)]
    pub fn stage_any(&mut self, processor: u32, rng: &mut Rng) -> Result<(), EvalError> {
        let known = self.known(processor);
        let Some(state) = known.state() else {
            return self.stage_by_vm(processor, known, rng);
        };
        self.staged.push(Staged {
            processor,
            offer: known.offer(),
            next: Next::State(state),
        });
        Ok(())
    }

    #[inline(never)]
    fn stage_by_vm(&mut self, p: u32, known: Known, rng: &mut Rng) -> Result<(), EvalError> {
        let mut probe = Probe(rng, false);
        let offer = match known.offer() {
            Some(offer) => offer,
            None => {
                let offers = self.machine.offers(p, &self.cells)?;
                offers[probe.pick(offers.len() as u64, false) as usize]
            }
        };
        self.stage(p, offer, &mut probe)?;
        if !probe.1 {
            self.learn_move(p, offer);
        }
        Ok(())
    }

    /// Notes that the move that the VM has just made is the only one in its view.
    fn learn_move(&mut self, p: u32, offer: EnabledAction) {
        if let Some(views) = &mut self.views {
            views.learn(
                p,
                Known::only(
                    offer,
                    Some(Views::number(&self.machine, p, self.machine.made())),
                ),
            );
        }
    }

    #[inline]
    pub fn stage(
        &mut self,
        processor: u32,
        offer: EnabledAction,
        chooser: &mut dyn Chooser,
    ) -> Result<(), EvalError> {
        let next = Next::Row(self.rows.len() as u32);
        self.rows
            .extend_from_slice(self.machine.make(processor, offer, &self.cells, chooser)?);
        self.staged.push(Staged {
            processor,
            offer: Some(offer),
            next,
        });
        Ok(())
    }

    pub fn stage_row(&mut self, processor: u32, offer: Option<EnabledAction>, row: &[Value]) {
        self.staged.push(Staged {
            processor,
            offer,
            next: Next::Row(self.rows.len() as u32),
        });
        self.rows.extend_from_slice(row);
    }

    /// The row that a staged move gives.
    pub fn row_of(&self, staged: Staged) -> Vec<Value> {
        let mut row = vec![Value::Bottom; self.machine.row(staged.processor).len()];
        write(
            &self.machine,
            &self.rows,
            staged.processor,
            staged.next,
            &mut row,
        );
        row
    }

    /// Appends every row that a processor can get by a move, and where each starts.
    pub fn list_rows(
        &mut self,
        p: u32,
        rows: &mut Vec<Value>,
        starts: &mut Vec<usize>,
    ) -> Result<(), EvalError> {
        let (first, start) = (starts.len(), rows.len());
        if let Some(state) = self.known(p).state() {
            starts.push(start);
            rows.resize(start + self.machine.row(p).len(), Value::Bottom);
            self.machine.decode(p, state.into(), &mut rows[start..]);
            return Ok(());
        }
        let offers = self.machine.offers(p, &self.cells)?.to_vec();
        for &offer in &offers {
            self.machine.outcomes(p, offer, &self.cells, |_, row, _| {
                starts.push(rows.len());
                rows.extend_from_slice(row);
            })?;
        }
        if starts.len() == first + 1 {
            self.learn_move(p, offers[0]);
        }
        Ok(())
    }

    /// Makes what is staged, by ascending processor: a step, or corruptions.
    #[inline(always)]
    pub fn commit(&mut self) -> Result<(), EvalError> {
        match self.staged[..] {
            [
                Staged {
                    processor,
                    offer: Some(_),
                    next,
                },
            ] if self.machine.protocol.assumed.distance <= 1 => self.make_alone(processor, next),
            _ => self.commit_several(),
        }
    }

    /// Makes steps of the random central daemon without staging them, up to the step `last` or the first
    /// that changes how many are enabled. A step that needs the VM is staged instead, and ends it.
    pub fn sprint(&mut self, last: u64, rng: &mut Rng) -> Result<(), EvalError> {
        let count = self.enabled.list().len();
        self.begin();
        loop {
            let Self {
                machine,
                cells,
                enabled,
                views: Some(views),
                least,
                ..
            } = self
            else {
                let p = self.enabled.list()[rng.below(count as u64) as usize];
                return self.stage_by_vm(p, Known::NOTHING, rng);
            };
            let halt = match *least {
                Some(least) => glide(views, enabled, last, rng, |p, state| {
                    cells[p as usize] = Value::Int(least + i64::from(state));
                }),
                None => glide(views, enabled, last, rng, |p, state| {
                    machine.decode(p, state.into(), &mut cells[machine.row(p)]);
                }),
            };
            match halt {
                Halt::Done => {}
                Halt::Move(p) => return self.stage_by_vm(p, self.known(p), rng),
                Halt::Guards(p, readers) => self.refresh_readers(p, readers)?,
            }
            if self.enabled.list().len() != count || self.enabled.counts().steps == last {
                return Ok(());
            }
        }
    }

    /// It examines the processors in the order of [`Surroundings`], without those that cannot have noticed.
    #[inline(always)]
    fn make_alone(&mut self, p: u32, next: Next) -> Result<(), EvalError> {
        self.enabled.begin_step();
        self.enabled.moved(p);
        match self.apply(p, next) {
            Some(readers) => self.refresh_readers(p, readers),
            None => self.refresh_neighbours(p),
        }
    }

    #[inline(always)]
    fn refresh_readers(&mut self, p: u32, readers: Range<usize>) -> Result<(), EvalError> {
        for number in readers {
            self.refresh(
                self.views
                    .as_ref()
                    .map_or(p, |views| views.reader(p, number)),
            )?;
        }
        Ok(())
    }

    fn commit_several(&mut self) -> Result<(), EvalError> {
        if self.staged.iter().all(|staged| staged.offer.is_none()) {
            self.enabled.end_round();
        } else {
            self.enabled.begin_step();
            self.staged
                .iter()
                .for_each(|staged| self.enabled.moved(staged.processor));
        }
        for place in 0..self.staged.len() {
            self.apply(self.staged[place].processor, self.staged[place].next);
        }
        let mut surroundings = std::mem::take(&mut self.surroundings);
        let changed = self.staged.iter().map(|staged| staged.processor);
        let near = surroundings.of(
            &self.machine.network,
            self.machine.protocol.assumed.distance,
            changed,
        );
        let refreshed = near.iter().try_for_each(|&q| self.refresh(q));
        self.surroundings = surroundings;
        refreshed
    }

    /// Where views are kept, it gives the readers of `p`.
    #[inline(always)]
    fn apply(&mut self, p: u32, next: Next) -> Option<Range<usize>> {
        let row = &mut self.cells[self.machine.row(p)];
        write(&self.machine, &self.rows, p, next, row);
        let views = self.views.as_mut()?;
        Some(views.set(
            p,
            if let Next::State(state) = next {
                state
            } else {
                Views::number(&self.machine, p, row)
            },
        ))
    }

    #[inline(never)]
    fn refresh_neighbours(&mut self, p: u32) -> Result<(), EvalError> {
        self.refresh(p)?;
        for port in 0..self.machine.network.neighbours(p).len() {
            let q = self.machine.network.neighbours(p)[port];
            if self.sight.reads(&self.machine.network, q, p) {
                self.refresh(q)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn refresh(&mut self, p: u32) -> Result<(), EvalError> {
        let is_enabled = match self.views.as_ref().and_then(|views| views.is_enabled(p)) {
            Some(is_enabled) => is_enabled,
            None => self.judge(p)?,
        };
        self.enabled.set(p, is_enabled);
        Ok(())
    }

    #[inline(never)]
    fn judge(&mut self, p: u32) -> Result<bool, EvalError> {
        let known = match *self.machine.offers(p, &self.cells)? {
            [] => Known::DISABLED,
            [offer] => Known::only(offer, None),
            _ => Known::ENABLED,
        };
        self.views
            .iter_mut()
            .for_each(|views| views.learn(p, known));
        Ok(known != Known::DISABLED)
    }
}

/// Why [`glide`] has stopped.
enum Halt {
    Done,
    /// This processor was drawn, and its move is not known.
    Move(u32),
    /// This processor has moved, and the guards of these readers are still to be examined.
    Guards(u32, Range<usize>),
}

/// The steps of a sprint that need no VM. Apart from it, the loop keeps its pointers in registers.
#[inline(never)]
fn glide(
    views: &mut Views,
    enabled: &mut Enabled,
    last: u64,
    rng: &mut Rng,
    mut write: impl FnMut(u32, u32),
) -> Halt {
    let count = enabled.list().len();
    while enabled.list().len() == count && enabled.counts().steps != last {
        let p = enabled.list()[rng.below(count as u64) as usize];
        let Some(state) = views.known(p).state() else {
            return Halt::Move(p);
        };
        enabled.begin_step();
        enabled.moved(p);
        write(p, state);
        let readers = views.set(p, state);
        for number in readers.clone() {
            let q = views.reader(p, number);
            let Some(is_enabled) = views.is_enabled(q) else {
                return Halt::Guards(p, number..readers.end);
            };
            enabled.set(q, is_enabled);
        }
    }
    Halt::Done
}

#[inline(always)]
fn write(machine: &System, rows: &[Value], p: u32, next: Next, row: &mut [Value]) {
    match next {
        Next::State(state) => machine.decode(p, state.into(), row),
        Next::Row(start) => row.copy_from_slice(&rows[start as usize..][..row.len()]),
    }
}
