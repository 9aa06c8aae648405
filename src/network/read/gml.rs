//! GML, as NetworkX, igraph, yEd and the Topology Zoo write it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use html_escape::decode_html_entities;
use pest::Parser;
use pest::iterators::Pair;

use super::draft::Draft;
use super::piecewise::{PiecewiseGrammar, too_deep};
use super::source::{Result, error};

use crate::base::limits;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/gml.pest"]
struct Gml;

impl PiecewiseGrammar<Rule> for Gml {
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
struct GmlValue<'a> {
    name: Cow<'a, str>,
    raw: &'a str,
}

impl<'a> GmlValue<'a> {
    /// The value without its quotes and escapes. GML writes `"`, `&` and all that is not ASCII as
    /// HTML does.
    fn text(&self) -> Cow<'a, str> {
        match self.raw.strip_prefix('"') {
            Some(rest) => decode_html_entities(&rest[..rest.len() - 1]),
            None => self.raw.into(),
        }
    }

    /// Whether this stands for no value: igraph writes `NaN` for a missing number, and NetworkX
    /// marks a list of one.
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

/// Reads the one graph of a file. Other entries at the top, such as `Creator`, are skipped.
pub fn read(text: &str) -> Result<Draft> {
    let mut rest = text;
    let mut draft = None;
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
            _ => return draft.ok_or_else(|| error(text, &text[..0], "expected `graph [ … ]`")),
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

/// Reads the entries of `graph [ … ]` from `rest`, which is the end of `text`, and moves past them.
fn graph<'a>(text: &'a str, rest: &mut &'a str) -> Result<Draft> {
    let mut draft = Draft::default();
    let mut is_directed = false;
    // Once an edge names a node that is still to come, it and all later edges wait, to keep their order.
    let mut waiting = Vec::new();
    while let Some(entry) = next_entry(text, rest)? {
        let mut record = GmlRecord::new(text, entry)?;
        if record.key.eq_ignore_ascii_case("node") {
            node(text, &mut draft, record)?;
        } else if record.key.eq_ignore_ascii_case("edge") {
            let ends = [record.take(text, "source")?, record.take(text, "target")?];
            if waiting.is_empty() && ends.iter().all(|end| draft.find(&end.text()).is_some()) {
                edge(text, &mut draft, &ends, &record.values)?;
            } else {
                waiting.push((ends, record.values));
            }
        } else {
            for value in &record.values {
                if value.is("directed") {
                    is_directed |= value.text() == "1";
                } else if !value.is("multigraph") {
                    draft.set_on_graph(&value.name, &value.text());
                }
            }
        }
    }
    for (ends, values) in &waiting {
        edge(text, &mut draft, ends, values)?;
    }
    if is_directed {
        draft.direct_all_edges();
    }
    draft.use_keys_as_ids()?;
    Ok(draft)
}

/// Parses the next entry of the graph, or its closing bracket.
fn next_entry<'a>(text: &str, rest: &mut &'a str) -> Result<Option<Pair<'a, Rule>>> {
    let piece = Gml::next(Rule::piece, text, rest)?;
    Ok(piece
        .into_inner()
        .find(|part| part.as_rule() == Rule::entry))
}

/// One entry of the graph: a node, an edge, or an attribute of the graph.
struct GmlRecord<'a> {
    key: &'a str,
    values: Vec<GmlValue<'a>>,
}

impl<'a> GmlRecord<'a> {
    fn new(text: &str, entry: Pair<'a, Rule>) -> Result<Self> {
        let key = key(&entry);
        let is_part = key.eq_ignore_ascii_case("node") || key.eq_ignore_ascii_case("edge");
        let prefix = if is_part { "" } else { key };
        let mut values = Vec::new();
        flatten(text, entry, prefix.into(), 1, &mut values)?;
        Ok(Self { key, values })
    }

    /// Removes and returns the value of a key that the record must have just once.
    fn take(&mut self, text: &str, name: &str) -> Result<GmlValue<'a>> {
        let key = self.key;
        let Some(index) = self.values.iter().position(|value| value.is(name)) else {
            return Err(error(text, key, format!("this {key} has no `{name}`"))
                .help("write `node [ id 1 ]` and `edge [ source 1 target 2 ]`"));
        };
        let found = self.values.remove(index);
        match self.values.iter().find(|value| value.is(name)) {
            Some(second) => Err(error(
                text,
                second.raw,
                format!("this {key} has a second `{name}`"),
            )),
            None => Ok(found),
        }
    }
}

/// Adds a node with its attributes. yEd marks the boxes around nodes with `isGroup 1`.
fn node(text: &str, draft: &mut Draft, mut record: GmlRecord) -> Result<()> {
    let id = record.take(text, "id")?;
    let p = draft.declare(text, id.raw, &id.text())?;
    if record
        .values
        .iter()
        .any(|value| value.is("isGroup") && value.raw == "1")
    {
        draft.groups.push(p);
    }
    for (name, value) in joined(&record.values) {
        draft.set(p, name, value)?;
    }
    Ok(())
}

/// Adds an edge between two declared nodes.
fn edge(text: &str, draft: &mut Draft, ends: &[GmlValue; 2], values: &[GmlValue]) -> Result<()> {
    let [p, q] = ends
        .each_ref()
        .map(|end| draft.end(text, end.raw, &end.text()));
    draft.edge(p?, q?, joined(values))
}

/// Adds the plain values within an entry to `values`, under dotted names that start with `name`. It
/// keeps those of a node's own lists, such as `graphics`. What lies deeper only serves drawing.
fn flatten<'a>(
    text: &str,
    entry: Pair<'a, Rule>,
    name: Cow<'a, str>,
    depth: usize,
    values: &mut Vec<GmlValue<'a>>,
) -> Result<()> {
    let value = entry.into_inner().nth(1).expect("an entry has a value");
    if value.as_rule() != Rule::list {
        if depth <= 3 {
            values.push(GmlValue {
                name,
                raw: value.as_str(),
            });
        }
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
fn joined<'a>(values: &'a [GmlValue]) -> BTreeMap<&'a str, Cow<'a, str>> {
    let mut joined = BTreeMap::new();
    for value in values.iter().filter(|value| !value.is_missing()) {
        match joined.entry(&*value.name) {
            Entry::Vacant(entry) => {
                entry.insert(value.text());
            }
            Entry::Occupied(mut entry) => entry.get_mut().to_mut().extend([",", &value.text()]),
        }
    }
    joined
}
