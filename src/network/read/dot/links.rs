//! The edges of a DOT file. They are held until its end, as a later statement can amend one.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Values;
use crate::base::limits;
use crate::network::adjacency::Edge;
use crate::network::read::Result;
use crate::network::read::draft::Draft;
use crate::network::{at_most, within_limits};

type List = Rc<[(Rc<str>, Arc<str>)]>;

/// What one statement says of each of its edges.
pub struct Statement {
    key: Option<Arc<str>>,
    is_directed: bool,
    own: Values,
    with_defaults: List,
}

impl Statement {
    pub fn new(mut own: Values, defaults: &Values, is_directed: bool) -> Self {
        let key = own.remove("key");
        let inherited = defaults
            .iter()
            .filter(|(name, _)| !own.contains_key(*name) && &***name != "key");
        let with_defaults = inherited
            .chain(&own)
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        Self {
            key,
            is_directed,
            own,
            with_defaults,
        }
    }
}

struct Link {
    ends: Edge,
    is_directed: bool,
    values: List,
}

#[derive(Default)]
pub struct Links {
    /// A strict graph has one edge between two nodes, and naming it again amends it.
    pub is_strict: bool,
    all: Vec<Link>,
    /// The edges that can be named again: all of a strict graph, and otherwise those with a `key`.
    named: FxHashMap<(Edge, Option<Arc<str>>), usize>,
    mentions: u64,
    values: u64,
}

impl Links {
    /// Joins every tail to every head.
    pub fn join(&mut self, tails: &[u32], heads: &[u32], statement: &Statement) -> Result<()> {
        self.mentions += tails.len() as u64 * heads.len() as u64;
        within_limits(0, self.mentions)?;
        for &p in tails {
            for &q in heads {
                self.values += self.add((p, q), statement) as u64;
                at_most(
                    self.values,
                    limits::ATTRIBUTES,
                    "attribute values in a graph",
                )?;
            }
        }
        Ok(())
    }

    /// Returns the number of values that the edge then has.
    fn add(&mut self, (p, q): Edge, statement: &Statement) -> usize {
        if self.is_strict || statement.key.is_some() {
            let ends = if statement.is_directed {
                (p, q)
            } else {
                (p.min(q), p.max(q))
            };
            let key = statement.key.clone().filter(|_| !self.is_strict);
            let index = *self.named.entry((ends, key)).or_insert(self.all.len());
            if let Some(known) = self.all.get_mut(index) {
                let mut values: Values = known.values.iter().cloned().collect();
                values.extend(statement.own.clone());
                known.values = values.into_iter().collect();
                return known.values.len();
            }
        }
        let values = statement.with_defaults.clone();
        self.all.push(Link {
            ends: (p, q),
            is_directed: statement.is_directed,
            values,
        });
        statement.with_defaults.len()
    }

    pub fn add_to(self, draft: &mut Draft) -> Result<()> {
        for Link {
            ends: (p, q),
            is_directed,
            values,
        } in self.all
        {
            draft.edge(p, q, values.iter().cloned())?;
            // `dir` says where the arrowheads are drawn.
            match values
                .iter()
                .find(|(name, _)| &**name == "dir")
                .map(|(_, dir)| &**dir)
            {
                Some("none" | "both") => {}
                Some("back") => draft.arrow(q, p),
                Some("forward") => draft.arrow(p, q),
                _ if is_directed => draft.arrow(p, q),
                _ => {}
            }
        }
        Ok(())
    }
}
