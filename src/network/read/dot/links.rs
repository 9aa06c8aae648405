//! The edges of a DOT file. They are held until its end, as a later statement can amend one.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::network::adjacency::Edge;
use crate::network::read::draft::Draft;
use crate::network::read::source::Result;
use crate::network::size_limits::{within_attribute_limit, within_limits};

/// Attributes by their names.
pub type DotValues = BTreeMap<Rc<str>, Arc<str>>;

/// The attributes of an edge, which all edges of one statement share.
type SharedValues = Rc<[(Rc<str>, Arc<str>)]>;

/// What one statement says of each of its edges.
pub struct EdgeStatement {
    key: Option<Arc<str>>,
    is_directed: bool,
    own: DotValues,
    with_defaults: SharedValues,
}

impl EdgeStatement {
    /// A statement with its `own` attributes over the `defaults`. `key` names an edge, and is no
    /// attribute.
    pub fn new(mut own: DotValues, defaults: &DotValues, is_directed: bool) -> Self {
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

struct DotEdge {
    ends: Edge,
    is_directed: bool,
    values: SharedValues,
}

#[derive(Default)]
pub struct Links {
    /// A strict graph has one edge between two nodes, and naming it again amends it.
    pub is_strict: bool,
    all: Vec<DotEdge>,
    /// The edges that can be named again: all of a strict graph, and otherwise those with a `key`.
    named: FxHashMap<(Edge, Option<Arc<str>>), usize>,
    /// How many edges and attribute values the statements have named, to hold against the limits.
    mentions: u64,
    values: u64,
}

impl Links {
    /// Joins every tail to every head.
    pub fn join(&mut self, tails: &[u32], heads: &[u32], statement: &EdgeStatement) -> Result<()> {
        self.mentions += tails.len() as u64 * heads.len() as u64;
        within_limits(0, self.mentions)?;
        for &p in tails {
            for &q in heads {
                self.values += self.add((p, q), statement) as u64;
                within_attribute_limit(self.values)?;
            }
        }
        Ok(())
    }

    /// Adds an edge, or amends it if it is named again. Returns the number of values that it then
    /// has.
    fn add(&mut self, (p, q): Edge, statement: &EdgeStatement) -> usize {
        if self.is_strict || statement.key.is_some() {
            let ends = if statement.is_directed {
                (p, q)
            } else {
                (p.min(q), p.max(q))
            };
            let key = statement.key.clone().filter(|_| !self.is_strict);
            let index = *self.named.entry((ends, key)).or_insert(self.all.len());
            if let Some(known) = self.all.get_mut(index) {
                let mut values: DotValues = known.values.iter().cloned().collect();
                values.extend(statement.own.clone());
                known.values = values.into_iter().collect();
                return known.values.len();
            }
        }
        let values = statement.with_defaults.clone();
        self.all.push(DotEdge {
            ends: (p, q),
            is_directed: statement.is_directed,
            values,
        });
        statement.with_defaults.len()
    }

    /// Hands all edges to the draft, with the direction in which each is drawn.
    pub fn add_to(self, draft: &mut Draft) -> Result<()> {
        for DotEdge {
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
