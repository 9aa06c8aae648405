//! Graphviz's DOT, which SASA's topologies are written in too.

mod links;
pub mod strings;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use pest::Parser;
use pest::iterators::Pair;
use rustc_hash::{FxHashMap, FxHashSet};

use self::links::{Links, Statement};
use super::draft::Draft;
use super::pieces::{Grammar, too_deep};
use super::{Result, error, lines, span};
use crate::base::limits;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/dot.pest"]
struct Dot;

impl Grammar<Rule> for Dot {
    fn describe(rule: Rule) -> &'static str {
        match rule {
            Rule::opening | Rule::strict | Rule::kind => "`graph`",
            Rule::ending | Rule::EOI => "the end of the file",
            Rule::piece => "a name or `}`",
            Rule::arrow => "`--`",
            Rule::open => "`{`",
            Rule::close => "`}`",
            Rule::list_end => "`]`",
            _ => "a name",
        }
    }

    fn hint(rest: &str) -> Option<&'static str> {
        Some(match rest.chars().next()? {
            '"' => "this quote is never closed",
            '/' if rest.starts_with("/*") => "this comment is never closed",
            '“' | '”' | '‘' | '’' => "use straight double quotes",
            '-' | '–' | '—' => "an edge is written `a -- b`",
            '{' | '}' | '[' | ']' | ';' | '=' => return None,
            _ if ["graph", "digraph"]
                .iter()
                .any(|word| rest.starts_with(word)) =>
            {
                "a file holds one graph"
            }
            _ => "put a keyword, or a name with signs such as `-` in it, in double quotes",
        })
    }
}

type Values = BTreeMap<Rc<str>, Arc<str>>;

/// The attributes that new nodes and edges take. A subgraph shares them until it sets its own.
#[derive(Clone, Default)]
struct Defaults {
    nodes: Rc<Values>,
    edges: Rc<Values>,
}

/// What a subgraph keeps for when it is opened again.
#[derive(Default)]
struct Subgraph {
    own_defaults: Defaults,
    /// In the order in which they were first named, those of inner subgraphs included.
    members: Vec<u32>,
    is_member: FxHashSet<u32>,
    /// A name means a subgraph only within its parent.
    children: FxHashMap<String, Subgraph>,
}

/// The graph or subgraph between one pair of braces.
#[derive(Default)]
struct Scope {
    subgraph: Subgraph,
    defaults: Defaults,
    depth: usize,
}

impl Scope {
    fn include(&mut self, nodes: &[u32]) {
        if self.depth > 0 {
            let Subgraph {
                members, is_member, ..
            } = &mut self.subgraph;
            members.extend(nodes.iter().filter(|&&p| is_member.insert(p)));
        }
    }

    fn nodes_of<'a>(&'a self, end: &'a End) -> &'a [u32] {
        match end {
            End::Nodes(nodes) | End::Anonymous(nodes) => nodes,
            End::Named(name) => &self.subgraph.children[name].members,
        }
    }
}

/// What stands on one side of an edge operator.
enum End {
    Nodes(Vec<u32>),
    Anonymous(Vec<u32>),
    /// It stands for the nodes that it has when the statement ends.
    Named(String),
}

#[derive(Default)]
struct Reader<'a> {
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
    let mut reader = Reader {
        text: &text,
        ..Reader::default()
    };
    // A mistake further down is reported once the text is decoded.
    reader.graph().ok();
    reader.charset.filter(|charset| !charset.is_empty())
}

pub fn read(text: &str) -> Result<Draft> {
    let mut reader = Reader {
        text,
        ..Reader::default()
    };
    reader.graph()?;
    reader.links.add_to(&mut reader.draft)?;
    reader.draft.mark_as_dot();
    Ok(reader.draft)
}

impl Reader<'_> {
    fn graph(&mut self) -> Result<()> {
        let (text, mut rest, mut scope) = (self.text, self.text, Scope::default());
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

    fn statement(&mut self, statement: Pair<Rule>, scope: &mut Scope) -> Result<()> {
        if statement.as_rule() == Rule::chain {
            return self.chain(statement, scope);
        }
        let mut parts = statement.into_inner();
        let owner = parts.next().map(|owner| owner.as_str().to_lowercase());
        let values: Values = parts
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
            values
                .iter()
                .for_each(|(name, value)| self.set_on_graph(scope, name, value));
        }
        Ok(())
    }

    fn set_on_graph(&mut self, scope: &Scope, name: &str, value: &str) {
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

    /// A statement of nodes, of edges, of a subgraph, or `name = value`.
    fn chain(&mut self, chain: Pair<Rule>, scope: &mut Scope) -> Result<()> {
        let place = span(
            self.text,
            chain.as_str().lines().next().unwrap_or(chain.as_str()),
        );
        let (mut ends, mut nodes, mut values) = (Vec::new(), Vec::new(), Values::new());
        let mut is_directed = false;
        let mut parts = chain.into_inner();
        while let Some(part) = parts.next() {
            let assigned = parts.peek().filter(|next| next.as_rule() == Rule::assigned);
            match (part.as_rule(), assigned) {
                (_, Some(assigned)) if parts.len() > 1 => {
                    let message =
                        "a graph attribute cannot be the end of an edge, or have attributes";
                    return Err(error(self.text, assigned.as_str(), message));
                }
                (_, Some(assigned)) => {
                    let value = assigned
                        .into_inner()
                        .next()
                        .map(strings::text)
                        .unwrap_or_default();
                    self.set_on_graph(scope, &strings::text(part), &value);
                    return Ok(());
                }
                (Rule::port | Rule::list_end, _) => {}
                (Rule::attribute, _) => values.extend([attribute(part)]),
                (Rule::subgraph, _) => ends.push(self.subgraph(part, scope)?),
                (Rule::arrow, _) => {
                    is_directed |= part.as_str() == "->";
                    ends.extend(
                        (!nodes.is_empty()).then(|| End::Nodes(std::mem::take(&mut nodes))),
                    );
                }
                _ => nodes.push(self.node(part, scope)?),
            }
        }
        ends.extend((!nodes.is_empty()).then_some(End::Nodes(nodes)));

        if let [End::Nodes(nodes)] = &ends[..] {
            return nodes.iter().try_for_each(|&p| self.give(p, &values));
        }
        if ends.len() > 1 {
            let statement = Statement::new(values, &scope.defaults.edges, is_directed);
            for pair in ends.windows(2) {
                let (tails, heads) = (scope.nodes_of(&pair[0]), scope.nodes_of(&pair[1]));
                self.links
                    .join(tails, heads, &statement)
                    .map_err(|refusal| refusal.at(place, ""))?;
            }
        }
        Ok(())
    }

    fn subgraph(&mut self, subgraph: Pair<Rule>, outer: &mut Scope) -> Result<End> {
        if outer.depth == limits::NESTING {
            return Err(too_deep(self.text, subgraph.as_str()));
        }
        let parts = subgraph.into_inner();
        let heading = parts
            .clone()
            .take_while(|part| part.as_rule() != Rule::open);
        let name = heading
            .skip(1)
            .map(|name| strings::text(name).into_owned())
            .next();
        let subgraph = name
            .as_ref()
            .and_then(|name| outer.subgraph.children.remove(name))
            .unwrap_or_default();
        let defaults = Defaults {
            nodes: overlay(&outer.defaults.nodes, &subgraph.own_defaults.nodes),
            edges: overlay(&outer.defaults.edges, &subgraph.own_defaults.edges),
        };
        let known = subgraph.members.len();
        let mut scope = Scope {
            subgraph,
            defaults,
            depth: outer.depth + 1,
        };
        for part in parts.filter(|part| matches!(part.as_rule(), Rule::defaults | Rule::chain)) {
            self.statement(part, &mut scope)?;
        }
        outer.include(&scope.subgraph.members[known..]);
        let Some(name) = name else {
            return Ok(End::Anonymous(scope.subgraph.members));
        };
        outer.subgraph.children.insert(name.clone(), scope.subgraph);
        Ok(End::Named(name))
    }

    /// A node takes the defaults that are in force where it is first named.
    fn node(&mut self, id: Pair<Rule>, scope: &mut Scope) -> Result<u32> {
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
            self.give(p, &scope.defaults.nodes)?;
        }
        scope.include(&[p]);
        Ok(p)
    }

    fn give(&mut self, p: u32, values: &Values) -> Result<()> {
        for (name, value) in values {
            let expanded = strings::expand(name, value, self.draft.key(p), &self.graph_name);
            self.draft
                .set(p, name, expanded.map_or_else(|| value.clone(), Arc::from))?;
        }
        Ok(())
    }
}

fn overlay(inherited: &Rc<Values>, own: &Values) -> Rc<Values> {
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
