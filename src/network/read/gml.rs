//! GML, as NetworkX, igraph, yEd and the Topology Zoo write it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use html_escape::decode_html_entities;
use pest::Parser;
use pest::iterators::Pair;

use super::draft::Draft;
use super::pieces::{Grammar, too_deep};
use super::{Result, error};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/gml.pest"]
struct Gml;

impl Grammar<Rule> for Gml {
    fn describe(rule: Rule) -> &'static str {
        match rule {
            Rule::close => "`]`",
            Rule::string | Rule::word | Rule::list => "a value",
            _ => "a key",
        }
    }

    fn hint(rest: &str) -> Option<&'static str> {
        Some(match rest.chars().next()? {
            '“' | '”' => "use straight double quotes",
            '"' => "a quote here or above is never closed",
            _ => "each key takes one value: a number, a text in double quotes, or a list in `[ ]`",
        })
    }
}

/// A key with a plain value. The keys of inner lists are joined: `graphics.x`.
struct Value<'a> {
    name: Cow<'a, str>,
    raw: &'a str,
}

impl<'a> Value<'a> {
    /// GML writes `"`, `&` and all that is not ASCII as HTML does.
    fn text(&self) -> Cow<'a, str> {
        match self.raw.strip_prefix('"') {
            Some(rest) => decode_html_entities(&rest[..rest.len() - 1]),
            None => self.raw.into(),
        }
    }

    /// igraph writes `NaN` for a number that is missing, and NetworkX marks a list of one.
    fn is_missing(&self) -> bool {
        self.raw.eq_ignore_ascii_case("nan") || self.raw == "\"_networkx_list_start\""
    }

    fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }
}

/// Whether a text opens a graph as GML does, perhaps after entries such as `Creator` and `Version`.
pub fn starts(text: &str) -> bool {
    const MOST_ENTRIES: usize = 20;
    let mut rest = text;
    for _ in 0..MOST_ENTRIES {
        let Some(top) = Gml::parse(Rule::top, rest)
            .ok()
            .and_then(|mut pairs| pairs.next())
        else {
            break;
        };
        rest = &rest[top.as_span().end()..];
        if top.into_inner().any(|part| part.as_rule() == Rule::graph) {
            return true;
        }
    }
    false
}

pub fn read(text: &str) -> Result<Draft> {
    let (mut rest, mut draft) = (text, None);
    loop {
        let part = Gml::next(Rule::top, text, &mut rest)?
            .into_inner()
            .next()
            .expect("`top` holds one pair");
        match part.as_rule() {
            Rule::graph if draft.is_some() => {
                return Err(error(text, part.as_str(), "a second graph starts here")
                    .help("a file holds one graph"));
            }
            Rule::graph => draft = Some(graph(text, &mut rest)?),
            Rule::entry if ["node", "edge"].contains(&key(&part).to_lowercase().as_str()) => {
                return Err(error(text, key(&part), "this is outside the graph")
                    .help("put it inside `graph [ … ]`"));
            }
            Rule::entry => {}
            _ => {
                return draft.ok_or_else(|| {
                    Diagnostic::error("expected `graph [ … ]`")
                        .at(super::span(text, &text[..0]), "")
                });
            }
        }
    }
}

fn key<'a>(entry: &Pair<'a, Rule>) -> &'a str {
    entry
        .clone()
        .into_inner()
        .next()
        .expect("an entry starts with its key")
        .as_str()
}

fn graph<'a>(text: &'a str, rest: &mut &'a str) -> Result<Draft> {
    let (mut draft, mut is_directed) = (Draft::default(), false);
    // Edges from the first that names a node which is still to come.
    let mut early = Vec::new();
    while let Some(entry) = Gml::next(Rule::piece, text, rest)?
        .into_inner()
        .find(|part| part.as_rule() == Rule::entry)
    {
        let (place, mut values) = (key(&entry), Vec::new());
        let (is_node, is_edge) = (
            place.eq_ignore_ascii_case("node"),
            place.eq_ignore_ascii_case("edge"),
        );
        flatten(
            text,
            entry,
            if is_node || is_edge { "" } else { place }.into(),
            1,
            &mut values,
        )?;
        let mut take = |name: &str| {
            let found = values
                .iter()
                .position(|value| value.is(name))
                .map(|i| values.remove(i));
            match (found, values.iter().find(|value| value.is(name))) {
                (Some(found), None) => Ok(found),
                (_, Some(second)) => Err(error(
                    text,
                    second.raw,
                    format!("this {place} has a second `{name}`"),
                )),
                (None, _) => Err(error(text, place, format!("this {place} has no `{name}`"))
                    .help("write `node [ id 1 ]` and `edge [ source 1 target 2 ]`")),
            }
        };
        if is_node {
            let id = take("id")?;
            let p = draft.declare(text, id.raw, &id.text())?;
            draft.groups.extend(
                values
                    .iter()
                    .any(|value| value.is("isGroup") && value.raw == "1")
                    .then_some(p),
            );
            joined(&values)
                .into_iter()
                .try_for_each(|(name, value)| draft.set(p, name, value))?;
        } else if is_edge {
            let ends = [take("source")?, take("target")?];
            if early.is_empty() && ends.iter().all(|end| draft.find(&end.text()).is_some()) {
                edge(text, &mut draft, &ends, &values)?;
            } else {
                early.push((ends, values));
            }
        } else {
            is_directed |= values
                .iter()
                .any(|value| value.is("directed") && value.text() == "1");
            let own = values
                .iter()
                .filter(|value| !value.is("directed") && !value.is("multigraph"));
            own.for_each(|value| draft.set_on_graph(&value.name, &value.text()));
        }
    }
    early
        .iter()
        .try_for_each(|(ends, values)| edge(text, &mut draft, ends, values))?;
    if is_directed {
        draft.direct_all_edges();
    }
    draft.use_keys_as_ids()?;
    Ok(draft)
}

fn edge(text: &str, draft: &mut Draft, ends: &[Value; 2], values: &[Value]) -> Result<()> {
    let [p, q] = ends
        .each_ref()
        .map(|end| draft.end(text, end.raw, &end.text()));
    draft.edge(p?, q?, joined(values))
}

/// Keeps the values of a node's own lists, such as `graphics`. What is deeper only draws.
fn flatten<'a>(
    text: &str,
    entry: Pair<'a, Rule>,
    name: Cow<'a, str>,
    depth: usize,
    values: &mut Vec<Value<'a>>,
) -> Result<()> {
    let value = entry.into_inner().nth(1).expect("an entry has a value");
    if value.as_rule() != Rule::list {
        values.extend((depth <= 3).then(|| Value {
            name,
            raw: value.as_str(),
        }));
        return Ok(());
    } else if depth > limits::NESTING {
        return Err(too_deep(text, value.as_str()));
    }
    for inner in value
        .into_inner()
        .filter(|part| part.as_rule() == Rule::entry)
    {
        let name = if name.is_empty() || depth > 2 {
            key(&inner).into()
        } else {
            format!("{name:.100}.{}", key(&inner)).into()
        };
        flatten(text, inner, name, depth + 1, values)?;
    }
    Ok(())
}

/// Joins the values of a repeated key with commas. That is how GML writes a list.
fn joined<'a>(values: &'a [Value]) -> BTreeMap<&'a str, Cow<'a, str>> {
    let mut joined = BTreeMap::new();
    for value in values.iter().filter(|value| !value.is_missing()) {
        match joined.entry(&*value.name) {
            Entry::Vacant(entry) => drop(entry.insert(value.text())),
            Entry::Occupied(mut entry) => entry.get_mut().to_mut().extend([",", &value.text()]),
        }
    }
    joined
}
