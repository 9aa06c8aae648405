//! The node-link JSON of NetworkX and D3.

use serde_json::{Map, Value};

use super::draft::Draft;
use super::foreign;
use super::source::{Result, error};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;

type Object = Map<String, Value>;

const LAYOUT: &str =
    r#"write `{"nodes": [{"id": "a"}, {"id": "b"}], "edges": [{"source": "a", "target": "b"}]}`"#;

/// Reads a document with a list of `nodes`, and one of `edges` or `links`.
pub fn read(text: &str, path: &str) -> Result<Draft> {
    let document: Value =
        serde_json::from_str(text).map_err(|failure| malformed(text, &failure))?;
    if depth(&document) > limits::NESTING {
        return Err(too_deep());
    }
    let edges_key = links(&document, path)?;
    let mut draft = Draft::default();
    add_nodes(&mut draft, &document, path)?;
    add_edges(&mut draft, &document, edges_key, path)?;
    if let Some(graph) = document["graph"].as_object() {
        for (name, value) in attributes(graph, &[]) {
            draft.set_on_graph(name, &value);
        }
    }
    if document["directed"] == true {
        draft.direct_all_edges();
    }
    draft.use_keys_as_ids()?;
    Ok(draft)
}

/// Adds the document's nodes. One without an `id` goes by its position, as in D3.
fn add_nodes(draft: &mut Draft, document: &Value, path: &str) -> Result<()> {
    for (position, node) in objects(document, "nodes", path)?.into_iter().enumerate() {
        let key = node.get("id").map_or_else(|| position.to_string(), key);
        if draft.find(&key).is_some() {
            return Err(refuse(path, format!("two nodes have the id `{key}`")));
        }
        let p = draft.node(&key)?;
        for (name, value) in attributes(node, &["id"]) {
            draft.set(p, name, value)?;
        }
    }
    Ok(())
}

/// Adds the edges that the document lists under `edges_key`.
fn add_edges(draft: &mut Draft, document: &Value, edges_key: &str, path: &str) -> Result<()> {
    let not_attributes: &[&str] = if document["multigraph"] == true {
        &["source", "target", "key"]
    } else {
        &["source", "target"]
    };
    for (edge, number) in objects(document, edges_key, path)?.into_iter().zip(1..) {
        let end = |end: &str| {
            let Some(key) = edge.get(end).map(key) else {
                return Err(refuse(path, format!("edge {number} has no `{end}`")));
            };
            draft.find(&key).ok_or_else(|| {
                refuse(
                    path,
                    format!("the {end} of edge {number} is `{key}`, but no node has that id"),
                )
            })
        };
        let p = end("source")?;
        let q = end("target")?;
        draft.edge(p, q, attributes(edge, not_attributes))?;
    }
    Ok(())
}

/// An error in the structure of the document, which has no span once it is parsed.
fn refuse(path: &str, message: String) -> Diagnostic {
    Diagnostic::error(format!("in `{path}`, {message}")).help(LAYOUT)
}

/// The key of the list of edges. NetworkX wrote `links` before it wrote `edges`.
fn links(document: &Value, path: &str) -> Result<&'static str> {
    let has = |key| document.get(key).is_some();
    match (has("links"), has("edges")) {
        (true, false) => Ok("links"),
        (false, true) => Ok("edges"),
        (true, true) => Err(
            Diagnostic::error(format!("`{path}` has both `links` and `edges`")).help("remove one"),
        ),
        _ if has("adjacency") => Err(foreign::ADJACENCY_JSON.refuse(path)),
        _ if has("elements") => Err(foreign::CYTOSCAPE_JSON.refuse(path)),
        _ if has("children") => Err(foreign::TREE_JSON.refuse(path)),
        _ => Err(Diagnostic::error(format!(
            "`{path}` is JSON, but not node-link: it has no `edges` or `links`"
        ))
        .help(LAYOUT)),
    }
}

/// The objects that the document lists under `name`.
fn objects<'a>(document: &'a Value, name: &str, path: &str) -> Result<Vec<&'a Object>> {
    document[name]
        .as_array()
        .and_then(|items| items.iter().map(Value::as_object).collect())
        .ok_or_else(|| refuse(path, format!("`{name}` is not a list of objects")))
}

/// A node's name. NetworkX saves a tuple as an array, and it is named as in NetworkX's other formats.
fn key(id: &Value) -> String {
    match id {
        Value::String(name) => name.clone(),
        Value::Array(parts) => {
            format!(
                "({})",
                parts
                    .iter()
                    .map(Value::to_string)
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        }
        _ => id.to_string(),
    }
}

/// The entries of an object but the `skipped` ones, as text. `null` is empty, which means no value.
fn attributes<'a>(
    object: &'a Object,
    skipped: &'a [&str],
) -> impl Iterator<Item = (&'a str, String)> {
    let text = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        _ => value.to_string(),
    };
    let kept = object
        .iter()
        .filter(|(name, _)| !skipped.contains(&name.as_str()));
    kept.map(move |(name, value)| (name.as_str(), text(value)))
}

/// How many arrays and objects lie within each other.
fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(entries) => 1 + entries.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn too_deep() -> Diagnostic {
    Diagnostic::error(format!(
        "this JSON is nested past the limit of {} levels",
        limits::NESTING
    ))
}

/// Words the JSON parser's failure, and points at it.
fn malformed(text: &str, failure: &serde_json::Error) -> Diagnostic {
    let cause = failure.to_string();
    let cause = cause.split(" at line ").next().unwrap_or_default();
    if cause.contains("recursion limit") {
        return too_deep();
    }
    let line = text
        .split('\n')
        .nth(failure.line().saturating_sub(1))
        .unwrap_or(text);
    let rest = &line[line.floor_char_boundary(failure.column().saturating_sub(1))..];
    let help = if failure.is_eof() {
        "check that the file is not cut short"
    } else if rest.starts_with("NaN") || rest.starts_with("Infinity") {
        "JSON has no `NaN` or `Infinity`: write `null` for a missing value"
    } else {
        "save the graph with `json.dump(networkx.node_link_data(G), file)`"
    };
    error(
        text,
        &rest[..0],
        format!("this is not well-formed JSON: {cause}"),
    )
    .help(help)
}
