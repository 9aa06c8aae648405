//! Reads DOT's statements, with Graphviz's rules for subgraphs and default attributes.

use std::rc::Rc;
use std::sync::Arc;

use pest::Parser;
use pest::iterators::Pair;
use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::{Dot, Rule};
use super::links::{DotValues, EdgeStatement, Links};
use super::strings;
use crate::base::limits;
use crate::network::read::draft::Draft;
use crate::network::read::piecewise::{PiecewiseGrammar, too_deep};
use crate::network::read::source::{Result, error, lines, span};

/// The attributes that new nodes and edges take. A subgraph shares them until it sets its own.
#[derive(Clone, Default)]
struct Defaults {
    nodes: Rc<DotValues>,
    edges: Rc<DotValues>,
}

/// What a subgraph keeps for when it is opened again.
#[derive(Default)]
struct DotSubgraph {
    own_defaults: Defaults,
    /// The subgraph's nodes in the order in which they were first named, those of inner subgraphs included.
    members: Vec<u32>,
    is_member: FxHashSet<u32>,
    /// The inner subgraphs by their names, which are local to this subgraph.
    children: FxHashMap<String, DotSubgraph>,
}

/// The graph or subgraph between one pair of braces.
#[derive(Default)]
struct DotScope {
    subgraph: DotSubgraph,
    defaults: Defaults,
    depth: usize,
}

impl DotScope {
    /// Makes nodes members of this subgraph. The graph itself needs no list of its members.
    fn include(&mut self, nodes: &[u32]) {
        if self.depth > 0 {
            let DotSubgraph {
                members, is_member, ..
            } = &mut self.subgraph;
            members.extend(nodes.iter().filter(|&&p| is_member.insert(p)));
        }
    }

    /// The nodes that one side of an edge operator stands for.
    fn nodes_of<'a>(&'a self, end: &'a EdgeEnd) -> &'a [u32] {
        match end {
            EdgeEnd::Nodes(nodes) | EdgeEnd::Anonymous(nodes) => nodes,
            EdgeEnd::Named(name) => &self.subgraph.children[name].members,
        }
    }
}

/// What stands on one side of an edge operator.
enum EdgeEnd {
    Nodes(Vec<u32>),
    Anonymous(Vec<u32>),
    /// A subgraph with a name, which stands for the nodes that it has when the statement ends.
    Named(String),
}

#[derive(Default)]
struct DotReader<'a> {
    text: &'a str,
    graph_name: String,
    charset: Option<String>,
    draft: Draft,
    links: Links,
}

/// Whether a text opens as DOT does, be it with a slip in the graph's name.
pub fn starts(text: &str) -> bool {
    let first = lines(text).next().unwrap_or_default();
    let has_keyword = ["graph ", "digraph ", "strict "]
        .iter()
        .any(|keyword| first.starts_with(keyword));
    match Dot::parse(Rule::opening, text) {
        // `graph theory {'weight': 3}` is a line of an edge list.
        Ok(opening) => !text[opening.as_str().len()..].starts_with('\''),
        Err(_) => has_keyword && first.ends_with('{'),
    }
}

/// The graph attribute `charset`, if these bytes are DOT and have one.
pub fn declared_encoding(bytes: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(bytes);
    if !text.contains("charset") {
        return None;
    }
    let mut reader = DotReader {
        text: &text,
        ..DotReader::default()
    };
    // A mistake further down is reported once the text is decoded.
    reader.graph().ok();
    reader.charset.filter(|charset| !charset.is_empty())
}

/// Reads the one graph of a file.
pub fn read(text: &str) -> Result<Draft> {
    let mut reader = DotReader {
        text,
        ..DotReader::default()
    };
    reader.graph()?;
    reader.links.add_to(&mut reader.draft)?;
    reader.draft.mark_as_dot();
    Ok(reader.draft)
}

impl DotReader<'_> {
    /// Reads the whole file, one statement at a time.
    fn graph(&mut self) -> Result<()> {
        let text = self.text;
        let mut rest = text;
        let mut scope = DotScope::default();
        for part in Dot::next(Rule::opening, text, &mut rest)?.into_inner() {
            match part.as_rule() {
                Rule::strict => self.links.is_strict = true,
                Rule::kind | Rule::open => {}
                _ => self.graph_name = strings::text(part).into_owned(),
            }
        }
        loop {
            for part in Dot::next(Rule::piece, text, &mut rest)?.into_inner() {
                if part.as_rule() == Rule::close {
                    return Dot::next(Rule::ending, text, &mut rest).map(drop);
                }
                self.statement(part, &mut scope)?;
            }
        }
    }

    /// Reads any statement. All but a chain set defaults: `node […]`, `edge […]` or `graph […]`.
    fn statement(&mut self, statement: Pair<Rule>, scope: &mut DotScope) -> Result<()> {
        if statement.as_rule() == Rule::chain {
            return self.chain(statement, scope);
        }
        let mut parts = statement.into_inner();
        let owner = parts.next().map(|owner| owner.as_str().to_lowercase());
        let values: DotValues = parts
            .filter(|part| part.as_rule() == Rule::attribute)
            .map(attribute)
            .collect();
        for defaults in [&mut scope.defaults, &mut scope.subgraph.own_defaults] {
            match owner.as_deref() {
                Some("node") => Rc::make_mut(&mut defaults.nodes).extend(values.clone()),
                Some("edge") => Rc::make_mut(&mut defaults.edges).extend(values.clone()),
                _ => {}
            }
        }
        if owner.as_deref() == Some("graph") {
            for (name, value) in &values {
                self.set_on_graph(scope, name, value);
            }
        }
        Ok(())
    }

    /// Sets an attribute of the graph. Those of subgraphs are not kept.
    fn set_on_graph(&mut self, scope: &DotScope, name: &str, value: &str) {
        if scope.depth > 0 {
            return;
        }
        // `charset` describes the file, and would be wrong in a copy, which is written in UTF-8.
        if name == "charset" {
            self.charset = Some(value.to_owned());
        } else {
            self.draft.set_on_graph(name, value);
        }
    }

    /// Reads a statement of nodes, of edges, of a subgraph, or `name = value`.
    fn chain(&mut self, chain: Pair<Rule>, scope: &mut DotScope) -> Result<()> {
        let written = chain.as_str();
        let mut parts = chain.into_inner();
        let mut ends = Vec::new();
        // The nodes since the last edge operator.
        let mut nodes = Vec::new();
        let mut values = DotValues::new();
        let mut is_directed = false;
        while let Some(part) = parts.next() {
            if let Some(assigned) = parts.peek().filter(|next| next.as_rule() == Rule::assigned) {
                if parts.len() > 1 {
                    let message =
                        "a graph attribute cannot be the end of an edge, or have attributes";
                    return Err(error(self.text, assigned.as_str(), message));
                }
                let value = assigned.into_inner().next().map(strings::text);
                self.set_on_graph(scope, &strings::text(part), &value.unwrap_or_default());
                return Ok(());
            }
            match part.as_rule() {
                Rule::port | Rule::list_end => {}
                Rule::attribute => {
                    let (name, value) = attribute(part);
                    values.insert(name, value);
                }
                Rule::subgraph => ends.push(self.subgraph(part, scope)?),
                Rule::arrow => {
                    is_directed |= part.as_str() == "->";
                    if !nodes.is_empty() {
                        ends.push(EdgeEnd::Nodes(std::mem::take(&mut nodes)));
                    }
                }
                _ => nodes.push(self.node(part, scope)?),
            }
        }
        if !nodes.is_empty() {
            ends.push(EdgeEnd::Nodes(nodes));
        }
        match &ends[..] {
            [EdgeEnd::Nodes(nodes)] => nodes.iter().try_for_each(|&p| self.set_on_node(p, &values)),
            [] | [_] => Ok(()),
            _ => {
                let statement = EdgeStatement::new(values, &scope.defaults.edges, is_directed);
                self.add_edges(&ends, &statement, scope, written)
            }
        }
    }

    /// Joins the nodes of each end to those of the next. `written` is the statement's text.
    fn add_edges(
        &mut self,
        ends: &[EdgeEnd],
        statement: &EdgeStatement,
        scope: &DotScope,
        written: &str,
    ) -> Result<()> {
        for pair in ends.windows(2) {
            let tails = scope.nodes_of(&pair[0]);
            let heads = scope.nodes_of(&pair[1]);
            if let Err(refusal) = self.links.join(tails, heads, statement) {
                let first_line = written.lines().next().unwrap_or(written);
                return Err(refusal.at(span(self.text, first_line), ""));
            }
        }
        Ok(())
    }

    /// Reads a subgraph. One whose name was used before in `outer` goes on with its nodes and
    /// defaults.
    fn subgraph(&mut self, subgraph: Pair<Rule>, outer: &mut DotScope) -> Result<EdgeEnd> {
        if outer.depth == limits::NESTING {
            return Err(too_deep(self.text, subgraph.as_str()));
        }
        let parts = subgraph.into_inner();
        let mut heading = parts
            .clone()
            .take_while(|part| part.as_rule() != Rule::open);
        let name = heading.nth(1).map(|name| strings::text(name).into_owned());
        let subgraph = name
            .as_ref()
            .and_then(|name| outer.subgraph.children.remove(name))
            .unwrap_or_default();
        let defaults = Defaults {
            nodes: overlay(&outer.defaults.nodes, &subgraph.own_defaults.nodes),
            edges: overlay(&outer.defaults.edges, &subgraph.own_defaults.edges),
        };
        let known = subgraph.members.len();
        let mut scope = DotScope {
            subgraph,
            defaults,
            depth: outer.depth + 1,
        };
        for part in parts.filter(|part| matches!(part.as_rule(), Rule::defaults | Rule::chain)) {
            self.statement(part, &mut scope)?;
        }
        outer.include(&scope.subgraph.members[known..]);
        let Some(name) = name else {
            return Ok(EdgeEnd::Anonymous(scope.subgraph.members));
        };
        outer.subgraph.children.insert(name.clone(), scope.subgraph);
        Ok(EdgeEnd::Named(name))
    }

    /// The node that an identifier names. A new one takes the defaults that are in force.
    fn node(&mut self, id: Pair<Rule>, scope: &mut DotScope) -> Result<u32> {
        let word = id.as_str();
        if id.as_rule() == Rule::word && strings::is_bad_numeral(word) {
            let message = format!(
                "`{word}` is neither a number nor a name, and Graphviz would split it in two"
            );
            return Err(error(self.text, word, message).help(format!("write `\"{word}\"`")));
        }
        let known = self.draft.size();
        let p = self.draft.node(&strings::text(id))?;
        if p == known {
            self.set_on_node(p, &scope.defaults.nodes)?;
        }
        scope.include(&[p]);
        Ok(p)
    }

    /// Gives a node these attributes, with their escapes expanded.
    fn set_on_node(&mut self, p: u32, values: &DotValues) -> Result<()> {
        for (name, value) in values {
            let expanded = strings::expand(name, value, self.draft.key(p), &self.graph_name);
            self.draft
                .set(p, name, expanded.map_or_else(|| value.clone(), Arc::from))?;
        }
        Ok(())
    }
}

/// The `inherited` defaults with a subgraph's `own` laid over them.
fn overlay(inherited: &Rc<DotValues>, own: &DotValues) -> Rc<DotValues> {
    let mut values = inherited.clone();
    if !own.is_empty() {
        Rc::make_mut(&mut values).extend(own.clone());
    }
    values
}

/// A name and its value. A name alone is true, and a label in HTML names nothing.
fn attribute(attribute: Pair<Rule>) -> (Rc<str>, Arc<str>) {
    let mut parts = attribute.into_inner();
    let name: Rc<str> = parts.next().map(strings::text).unwrap_or_default().into();
    let value = match parts.next() {
        Some(value) if value.as_rule() == Rule::html && &*name == "label" => "".into(),
        Some(value) => strings::text(value),
        None => "true".into(),
    };
    (name, value.into())
}
