//! Counts steps of one kind in the stretches between steps of another.

use std::cell::RefCell;
use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Halt;
use super::graph::Graph;
use super::path::{Next, Path, search};
use super::predicate::{Predicate, Reader};
use super::set::Set;
use super::steps::{Explorer, Step};
use crate::base::limits;
use crate::base::model::Comparison;
use crate::base::text::grouped;
use crate::check::Stop;
use crate::system::Ratio;
use crate::typing::Marks;
use crate::typing::StretchState::{self, Closed, Open};

pub struct Between<'a> {
    pub graph: &'a Graph<'a>,
    /// The starts at which a stretch is open already.
    pub opening_starts: &'a Set,
    pub marks: &'a Marks<Predicate>,
    pub comparison: Comparison,
    pub bound: Ratio,
}

pub enum Stretches {
    /// There is none to judge.
    None,
    /// All compare as they should. With the count nearest to the bound, unless that is far above it.
    Right(Option<u64>),
    /// At the end of the path, one has this count.
    Wrong(u64, Path),
}

/// How far above the bound counts are told apart, to show how tight it is.
const BEYOND: u64 = 32;

/// The stretches that have one count.
struct Layer {
    /// Where such a stretch can be open.
    open: Set,
    is_closed: AtomicBool,
}

impl Layer {
    fn new(graph: &Graph<'_>) -> Result<Self, Halt> {
        Ok(Self {
            open: graph.nothing()?,
            is_closed: AtomicBool::new(false),
        })
    }

    fn note_closing(&self) {
        // Reading first keeps the threads from fighting over the cache line.
        if !self.is_closed.load(Relaxed) {
            self.is_closed.store(true, Relaxed);
        }
    }
}

/// One thread's means to read the marks of steps.
struct Marker<'a> {
    explorer: Explorer<'a>,
    readers: Marks<RefCell<Reader<'a>>>,
}

impl Marker<'_> {
    /// Shows `visit` each step from a configuration.
    fn steps(&mut self, x: u64, mut visit: impl FnMut(Step, Marks<bool>)) -> Result<(), Halt> {
        self.explorer.expand(x)?;
        for &step in &self.explorer.steps {
            visit(
                step,
                self.readers
                    .try_map(|reader| reader.borrow_mut().holds_on(&self.explorer, step))?,
            );
        }
        Ok(())
    }
}

impl Between<'_> {
    fn marker(&self) -> Marker<'_> {
        let Ok(readers) = self
            .marks
            .try_map(|mark| Ok::<_, Infallible>(RefCell::new(mark.reader(self.graph))));
        Marker {
            explorer: self.graph.explorer(),
            readers,
        }
    }

    fn accepts(&self, count: u64) -> bool {
        self.comparison.accepts(self.bound.order_of(count))
    }

    fn is_exceeded_by(&self, count: u64) -> bool {
        self.comparison.is_exceeded_by(self.bound.order_of(count))
    }

    /// Finds, for one count after another, the configurations in which an open stretch has that count.
    /// All counts above the bound compare alike, so the last layer takes them together.
    pub fn judge(&self, starts: &Set, met: &Set) -> Result<Stretches, Halt> {
        let above = self.bound.next_count();
        let [mut layer, mut next] = self.first_layers(met)?;
        let mut judged = Stretches::None;
        let mut is_exceeded = false;
        for count in 0.. {
            if count > limits::STRETCH {
                let most = grouped(limits::STRETCH);
                return Err(Stop::Beyond(format!(
                    "a stretch counts past the limit of {most} steps"
                ))
                .into());
            }
            let distance = |count: u64| (count as f64 - self.bound.approximate()).abs();
            let is_nearer = match judged {
                Stretches::Right(Some(known)) => distance(count) < distance(known),
                _ => matches!(judged, Stretches::None),
            };
            let is_last = count >= above.max(1) && (count >= above + BEYOND || !is_nearer);
            self.extend(&layer, if is_last { None } else { Some(&next) })?;

            let (is_open, is_closed) = (!layer.open.is_empty(), layer.is_closed.load(Relaxed));
            if is_closed && !self.accepts(count) {
                return self.refute(
                    starts,
                    |state| matches!(state, Closed(count) if !self.accepts(count)),
                );
            }
            is_exceeded |= is_open && self.is_exceeded_by(count);
            let is_judged = is_closed || is_open && self.comparison.is_upper_bound();
            if is_judged && is_nearer && (!is_last || matches!(judged, Stretches::None)) {
                judged = Stretches::Right((!is_last).then_some(count));
            }
            if next.open.is_empty() && !next.is_closed.load(Relaxed) {
                break;
            }
            layer = std::mem::replace(&mut next, Layer::new(self.graph)?);
        }
        if is_exceeded {
            return self.refute(
                starts,
                |state| matches!(state, Open(count) if self.is_exceeded_by(count)),
            );
        }
        Ok(judged)
    }

    /// The stretches that have just opened, with the counts 0 and 1.
    fn first_layers(&self, met: &Set) -> Result<[Layer; 2], Halt> {
        let zero = Layer {
            open: self.opening_starts.copied(self.graph.budget)?,
            is_closed: false.into(),
        };
        let layers = [zero, Layer::new(self.graph)?];
        let note = |step: Step, marks: Marks<bool>| match marks.opened() {
            Some(Open(count)) => drop(layers[count as usize].open.insert(step.to)),
            Some(Closed(count)) => layers[count as usize].note_closing(),
            None => {}
        };
        self.graph
            .for_each(met, || self.marker(), |marker, x| marker.steps(x, note))?;
        Ok(layers)
    }

    /// Follows the stretches of a layer. Counted steps lead to `next`, or stay in the layer if there is none.
    fn extend(&self, layer: &Layer, next: Option<&Layer>) -> Result<(), Halt> {
        self.graph.spread(
            &layer.open,
            || self.marker(),
            |marker, x, stay| {
                marker.steps(x, |step, marks| match (marks.continued(0), next) {
                    (Open(1), Some(next)) => drop(next.open.insert(step.to)),
                    (Closed(1), Some(next)) => next.note_closing(),
                    (Open(_), _) => stay(step.to),
                    (Closed(_), _) => layer.note_closing(),
                })
            },
        )?;
        Ok(())
    }

    /// A shortest computation with a wrong stretch. The search remembers the count of the one that it follows.
    fn refute(
        &self,
        starts: &Set,
        is_wrong: impl Fn(StretchState) -> bool,
    ) -> Result<Stretches, Halt> {
        if let Some(start) = self
            .opening_starts
            .iter()
            .next()
            .filter(|_| is_wrong(Open(0)))
        {
            return Ok(Stretches::Wrong(0, Path::at(start)));
        }
        let (mut marker, above) = (self.marker(), self.bound.next_count());
        let expand = |x, count: Option<u64>, next: &mut Vec<_>| {
            // The search meets a start without a stretch only as the first configuration of a path.
            let count = count.or(self.opening_starts.contains(x).then_some(0));
            marker.steps(x, |step, marks| {
                let continued = count.map(|count| marks.continued(count));
                for state in marks.opened().into_iter().chain(continued) {
                    match state {
                        _ if is_wrong(state) => next.push((step, Next::Goal)),
                        Open(count) => next.push((step, Next::Node(Some(count.min(above))))),
                        Closed(_) => {}
                    }
                }
                if !matches!(continued, Some(Open(_))) {
                    next.push((step, Next::Node(None)));
                }
            })
        };
        let path = search(
            self.graph,
            starts.iter(),
            |x| starts.contains(x),
            None,
            expand,
        )?;
        let path = path.expect("a wrong stretch was seen");
        let (Open(count) | Closed(count)) = self
            .last_states(&path)?
            .into_iter()
            .find(|&state| is_wrong(state))
            .expect("the path ends with it");
        Ok(Stretches::Wrong(count, path))
    }

    /// What the last step of a path makes of the stretch that was open, and the one that it opens.
    fn last_states(&self, path: &Path) -> Result<Vec<StretchState>, Halt> {
        let mut marker = self.marker();
        let mut states: Vec<StretchState> = self
            .opening_starts
            .contains(path.start)
            .then_some(Open(0))
            .into_iter()
            .collect();
        for (x, &taken) in path.configurations().zip(&path.steps) {
            let open = states.iter().find_map(|state| {
                if let Open(count) = state {
                    Some(*count)
                } else {
                    None
                }
            });
            marker.steps(x, |step, marks| {
                if step == taken {
                    states = open
                        .map(|count| marks.continued(count))
                        .into_iter()
                        .chain(marks.opened())
                        .collect();
                }
            })?;
        }
        Ok(states)
    }
}
