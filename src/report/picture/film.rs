//! A computation as it is drawn: the stills that were kept, and how each processor looks in them.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::probe::Probes;
use crate::system::{EvalContext, EvalError, Value, Vm};
use crate::trace::{Change, Frame, Kind, Watched};

/// Numbers things in the order in which they first come.
pub struct Table<T> {
    pub items: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            numbers: FxHashMap::default(),
        }
    }
}

impl<T: serde::Serialize> serde::Serialize for Table<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.items.serialize(serializer)
    }
}

impl<T: Clone + Hash + Eq> Table<T> {
    pub fn number(&mut self, item: &T) -> u32 {
        self.numbers.get(item).copied().unwrap_or_else(|| {
            self.items.push(item.clone());
            *self
                .numbers
                .entry(item.clone())
                .or_insert(self.items.len() as u32 - 1)
        })
    }
}

/// One configuration.
pub struct Still {
    pub step: u64,
    pub round: u64,
    pub is_fault: bool,
    pub legitimate: Option<bool>,
    /// The watches, and then the global probes.
    pub watched: Vec<Watched>,
}

/// All that is shown of one processor in one still, as numbers in the film's tables.
#[derive(Clone, Default, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Look {
    pub state: u32,
    /// What it has just done. This alone does not last into the next still.
    pub deed: Option<u32>,
    /// A letter for each action: its guard is `t`rue or `f`alse, `!` faults, `?` is not evaluated, `-` is another's.
    pub guards: String,
    /// The text of each local probe.
    pub readings: Vec<u32>,
}

impl Look {
    pub fn is_enabled(&self) -> bool {
        self.guards.contains('t')
    }
}

/// A move, or with no action a corruption.
#[derive(Clone, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Deed {
    pub action: Option<u32>,
    pub title: String,
}

/// The number of the text `true`.
pub const TRUE: u32 = 0;

pub struct Film {
    pub machine: Vm,
    pub graph: Graph,
    pub probes: Probes,
    pub stills: Vec<Still>,
    /// For each node, the stills in which its look changes, each with the new look.
    pub tracks: Vec<Vec<(u32, u32)>>,
    /// For each node, the variables that the first still's step has changed, since no earlier still tells.
    pub first_writes: Vec<Vec<u32>>,
    pub looks: Table<Look>,
    /// A node and its row. Where rows read the same at every processor, the node is 0.
    pub states: Table<(usize, Vec<Value>)>,
    pub deeds: Table<Deed>,
    pub texts: Table<String>,
    /// About how many bytes it takes in a page.
    pub weight: usize,
    rows_are_alike: bool,
    scalars: FxHashMap<Value, u32>,
    /// For each node, the processors that its look was read from.
    sources: Vec<Vec<u32>>,
    /// For each processor, how many stills there were when it last changed.
    changed: Vec<u32>,
}

impl Film {
    pub fn new(machine: Vm, graph: Graph, probes: Probes) -> Self {
        let variables = &machine.protocol.variables;
        let mut texts = Table::default();
        texts.number(&true.to_string());
        Self {
            rows_are_alike: variables
                .iter()
                .all(|own| own.index.is_none() && !own.ty.may_hold_processor())
                && graph.processors.iter().all(|&p| {
                    machine.slots(p).iter().map(|slot| slot.cells()).eq(machine
                        .slots(graph.processors[0])
                        .iter()
                        .map(|slot| slot.cells()))
                }),
            tracks: vec![Vec::new(); graph.size()],
            first_writes: vec![Vec::new(); graph.size()],
            sources: graph.processors.iter().map(|&p| vec![p]).collect(),
            changed: vec![0; machine.size() as usize],
            machine,
            graph,
            probes,
            texts,
            stills: Vec::new(),
            looks: Table::default(),
            states: Table::default(),
            deeds: Table::default(),
            weight: 0,
            scalars: FxHashMap::default(),
        }
    }

    /// Takes note of a frame that is not kept.
    pub fn skip(&mut self, frame: &Frame) {
        frame
            .changes
            .iter()
            .for_each(|change| self.changed[change.processor as usize] = self.stills.len() as u32);
    }

    /// Adds a still, and looks again at the processors that read something which has changed.
    pub fn keep(&mut self, frame: &Frame, cells: &[Value]) {
        self.skip(frame);
        let (now, mut look) = (self.stills.len() as u32, Look::default());
        for node in 0..self.graph.size() {
            if self.sources[node]
                .iter()
                .all(|&q| self.changed[q as usize] != now)
            {
                continue;
            }
            let p = self.graph.processors[node];
            let place = frame
                .changes
                .binary_search_by_key(&p, |change| change.processor);
            let change = place.ok().map(|place| &frame.changes[place]);
            look.deed = change.map(|change| self.deed(change));
            if let Some(change) = change.filter(|_| now == 0) {
                self.first_writes[node] = change.variables(&self.machine).collect();
            }
            self.observe(node, cells, &mut look);
            let known = self.looks.items.len();
            let number = self.looks.number(&look);
            self.weight += (self.looks.items.len() - known)
                * (60 + look.guards.len() + 4 * look.readings.len());
            if look.deed.is_some() || self.tracks[node].last().is_none_or(|last| last.1 != number) {
                self.tracks[node].push((now, number));
                self.weight += 7;
            }
        }
        let mut watched = frame.watched.clone();
        for probe in &self.probes.global {
            let value =
                self.machine
                    .evaluate(probe.code, &[Value::Bottom], &EvalContext::of(cells));
            let unknown = || Watched {
                text: "?".to_owned(),
                ..Watched::default()
            };
            watched
                .push(value.map_or_else(|_| unknown(), |value| Watched::of(&self.machine, value)));
        }
        self.weight += watched
            .iter()
            .map(|value| 12 + value.text.len())
            .sum::<usize>();
        self.stills.push(Still {
            step: frame.counts.steps,
            round: frame.counts.rounds,
            is_fault: frame.kind == Kind::Fault,
            legitimate: frame.legitimate,
            watched,
        });
    }

    /// How a node looks in a still, and what it did to get there.
    pub fn look(&self, node: usize, still: usize) -> (&Look, Option<&Deed>) {
        let track = &self.tracks[node];
        let (since, look) = track[track.partition_point(|entry| entry.0 as usize <= still) - 1];
        let look = &self.looks.items[look as usize];
        (
            look,
            look.deed
                .filter(|_| since as usize == still)
                .map(|deed| &self.deeds.items[deed as usize]),
        )
    }

    pub fn is_highlighted(&self, look: &Look) -> bool {
        self.probes
            .highlighted
            .is_some_and(|probe| look.readings[probe] == TRUE)
    }

    pub fn name(&self, node: usize) -> String {
        self.machine
            .show(Value::Processor(self.graph.processors[node]))
    }

    fn deed(&mut self, change: &Change) -> u32 {
        let title = if change.offer.is_some() {
            change.action.clone()
        } else {
            "fault".to_owned()
        };
        self.deeds.number(&Deed {
            action: change.offer.map(|offer| offer.action),
            title,
        })
    }

    fn observe(&mut self, node: usize, cells: &[Value], look: &mut Look) {
        let (p, known) = (self.graph.processors[node], self.states.items.len());
        let row = &cells[self.machine.row(p)];
        look.state = self
            .states
            .number(&(if self.rows_are_alike { 0 } else { node }, row.to_vec()));
        if self.states.items.len() > known {
            self.weight +=
                70 * self.machine.protocol.variables.len() + self.machine.show_row(p, row).len();
        }
        self.machine.reads = Some(Vec::with_capacity(64));
        self.judge_guards(p, cells, &mut look.guards);
        look.readings.clear();
        for probe in 0..self.probes.local.len() {
            let code = self.probes.local[probe].code;
            let value =
                self.machine
                    .evaluate(code, &[Value::Processor(p)], &EvalContext::of(cells));
            look.readings.push(self.reading(value));
        }
        let sources = &mut self.sources[node];
        sources.clear();
        sources.extend(
            self.machine
                .reads
                .take()
                .into_iter()
                .flatten()
                .map(|read| read.0)
                .chain([p]),
        );
        sources.sort_unstable();
        sources.dedup();
    }

    fn judge_guards(&mut self, p: u32, cells: &[Value], guards: &mut String) {
        let offered = self.machine.offers(p, cells).map(<[_]>::to_vec);
        let (protocol, own) = (&self.machine.protocol, self.machine.actions_of(p));
        let letter = |action: u32| match &offered {
            _ if !own.contains(&action) => '-',
            Ok(offers) if offers.iter().any(|offer| offer.action == action) => 't',
            Ok(offers)
                if offers
                    .iter()
                    .any(|offer| protocol.outranks(offer.action, action)) =>
            {
                '?'
            }
            Ok(_) => 'f',
            Err(fault) if fault.action() == Some((p, action)) => '!',
            Err(_) => '?',
        };
        guards.clear();
        guards.extend((0..protocol.actions.len() as u32).map(letter));
    }

    fn reading(&mut self, value: Result<Value, EvalError>) -> u32 {
        if let Some(&number) = value
            .as_ref()
            .ok()
            .and_then(|value| self.scalars.get(value))
        {
            return number;
        }
        let text = value.as_ref().map_or_else(
            |_| "undefined".to_owned(),
            |&value| self.machine.show(value),
        );
        let known = self.texts.items.len();
        let number = self.texts.number(&text);
        self.weight += (self.texts.items.len() - known) * text.len();
        self.scalars.extend(
            value
                .ok()
                .filter(|value| value.is_scalar())
                .map(|value| (value, number)),
        );
        number
    }
}
