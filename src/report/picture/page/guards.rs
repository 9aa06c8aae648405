//! The trees that `why` prints, for each view that a processor has in the film.
//!
//! A guard reads only the processors within the protocol's distance, its *scope*, so their states decide its tree.
//! The page looks a tree up by those states, and a view that comes again costs nothing.

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::base::limits;
use crate::report::picture::film::{Film, Table};
use crate::system::{Clause, Value};
use crate::trace::Surroundings;

#[derive(Default, Serialize)]
pub struct Guards {
    /// For each node, its scope. `None` if a part of that is not drawn.
    scopes: Vec<Option<Vec<usize>>>,
    /// For each node, its views: the state of each node of its scope, and then a place in `forests`.
    views: Vec<Vec<Vec<u32>>>,
    forests: Table<Vec<Tree>>,
    clauses: Table<SharedClause>,
    texts: Table<String>,
}

/// The guard of one action, for one `q` of `label(q ∈ S)`.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct Tree {
    action: u32,
    argument: Option<String>,
    clause: u32,
}

/// A [`Clause`] as places in the tables: its text, its value and its parts. It is an array, to keep pages small.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct SharedClause(u32, Option<u32>, Vec<u32>);

impl Guards {
    /// Goes through the film from its start, as far as [`limits::PAGE_CLAUSES`] allows.
    pub fn of(film: &Film) -> Self {
        let nodes = || 0..film.graph.size();
        let mut builder = Builder::new(film);

        // The end comes first, since an error or a broken claim is usually there.
        let last = film.stills.len() - 1;
        builder.states = nodes().map(|node| film.look(node, last).0.state).collect();
        nodes().for_each(|node| builder.visit(node));

        let mut surroundings = Surroundings::default();
        for changes in state_changes(film).chunk_by(|a, b| a.still == b.still) {
            if builder.is_full() {
                break;
            }
            for change in changes {
                builder.states[change.node as usize] = change.state;
            }
            let changed = changes
                .iter()
                .map(|change| film.graph.processors[change.node as usize]);
            let readers = surroundings.of(
                &film.machine.network,
                film.machine.protocol.assumed.distance,
                changed,
            );
            readers
                .iter()
                .filter_map(|&p| film.graph.node(p))
                .for_each(|node| builder.visit(node));
        }
        builder.guards
    }
}

struct StateChange {
    still: u32,
    node: u32,
    state: u32,
}

/// In the order of the stills. Every node has one in the first.
fn state_changes(film: &Film) -> Vec<StateChange> {
    let mut changes = Vec::new();
    for (node, track) in (0..).zip(&film.tracks) {
        let mut previous = None;
        for &(still, look) in track {
            let state = film.looks.items[look as usize].state;
            if previous.replace(state) != Some(state) {
                changes.push(StateChange { still, node, state });
            }
        }
    }
    changes.sort_by_key(|change| change.still);
    changes
}

struct Builder<'a> {
    film: &'a Film,
    guards: Guards,
    /// The state of each node in the still at hand.
    states: Vec<u32>,
    /// For each node, the views that have their trees.
    known: Vec<FxHashSet<Vec<u32>>>,
    /// A configuration, of which only the scope at hand is up to date.
    cells: Vec<Value>,
    /// The clauses that have been evaluated, and the states that have been listed in views.
    spent: usize,
}

impl<'a> Builder<'a> {
    fn new(film: &'a Film) -> Self {
        let (machine, graph) = (&film.machine, &film.graph);
        let mut surroundings = Surroundings::default();
        let scopes = graph.processors.iter().map(|&p| {
            let scope = surroundings.of(
                &machine.network,
                machine.protocol.assumed.distance,
                [p].into_iter(),
            );
            scope.iter().map(|&q| graph.node(q)).collect()
        });
        Self {
            film,
            guards: Guards {
                scopes: scopes.collect(),
                views: vec![Vec::new(); graph.size()],
                ..Guards::default()
            },
            states: Vec::new(),
            known: vec![FxHashSet::default(); graph.size()],
            cells: vec![Value::Bottom; machine.cells()],
            spent: 0,
        }
    }

    fn is_full(&self) -> bool {
        self.spent >= limits::PAGE_CLAUSES
    }

    /// Takes the guards of a node apart, unless it has had its present view before.
    fn visit(&mut self, node: usize) {
        let Film {
            machine,
            graph,
            states,
            ..
        } = self.film;
        let Some(scope) = &self.guards.scopes[node] else {
            return;
        };
        let mut view: Vec<u32> = scope.iter().map(|&other| self.states[other]).collect();
        if self.is_full() || self.known[node].contains(&view) {
            return;
        }
        for (&other, &state) in scope.iter().zip(&view) {
            let (_, row) = &states.items[state as usize];
            self.cells[machine.row(graph.processors[other])].copy_from_slice(row);
        }
        self.known[node].insert(view.clone());
        self.spent += view.len();
        let forest = self.forest(graph.processors[node]);
        view.push(self.guards.forests.number(&forest));
        self.guards.views[node].push(view);
    }

    fn forest(&mut self, p: u32) -> Vec<Tree> {
        let machine = &self.film.machine;
        let mut forest = Vec::new();
        for &action in machine.actions_of(p) {
            for (argument, clause) in machine.why_guard(p, action, &self.cells) {
                forest.push(Tree {
                    action,
                    argument,
                    clause: self.share(&clause),
                });
            }
        }
        forest
    }

    fn share(&mut self, clause: &Clause) -> u32 {
        self.spent += 1;
        let parts = clause.parts.iter().map(|part| self.share(part)).collect();
        let text = self.guards.texts.number(&clause.text);
        let value = clause
            .value
            .as_ref()
            .map(|value| self.guards.texts.number(value));
        self.guards
            .clauses
            .number(&SharedClause(text, value, parts))
    }
}
