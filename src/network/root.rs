//! Which processor is the root: the one that `--root` names, or the one that a file marks.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::attributes::marks_root;
use super::graph::Network;
use crate::base::diagnostic::{Diagnostic, Result};

/// The processor that `--root` names. A name that is one node's id and another's label gets a note.
pub fn named_root(network: &Network, text: &str, notes: &mut Vec<String>) -> Result<u32> {
    let Some(root) = network
        .find(text)
        .or_else(|| find_by_other_name(network, text))
    else {
        return Err(no_such_root(network, text).into());
    };
    let names = &network.details.names;
    let keyed = network.processors().filter(|&p| names.key(p) == text);
    if !names.keys.is_empty() && names.labelled(text).chain(keyed).any(|p| p != root) {
        let title = network.title();
        let key = names.key(root);
        notes.push(format!(
            "{title}: `{text}` is an id and a label; the root is the node with id {key}"
        ));
    }
    Ok(root)
}

/// The only node whose name, or attribute `name`, is this text in some Unicode form.
fn find_by_other_name(network: &Network, text: &str) -> Option<u32> {
    let is_same = |name: &str| name.nfc().eq(text.nfc());
    let is_named = |&p: &u32| {
        is_same(&network.name(p)) || network.node_attribute("name", p).is_some_and(is_same)
    };
    network.processors().filter(is_named).exactly_one().ok()
}

/// The error for a `--root` that names no node, or several.
fn no_such_root(network: &Network, text: &str) -> Diagnostic {
    let title = network.title();
    let names = &network.details.names;
    let namesakes: Vec<u32> = names.labelled(text).collect();
    if !namesakes.is_empty() {
        let message = format!(
            "{} nodes of `{title}` have the label `{text}`",
            namesakes.len()
        );
        return Diagnostic::error(message)
            .help(format!("give an id: {}", network.some_names(&namesakes)));
    }
    let known = names.labels.iter().chain(&names.keys).map(|name| &**name);
    let all: Vec<u32> = network.processors().collect();
    Diagnostic::error(format!("`{title}` has no node `{text}` to be the root"))
        .note(format!("its nodes are {}", network.some_names(&all)))
        .suggest(text, known)
}

/// The root that a file marks: the node with a true `root` attribute, else the one that the graph's
/// `root` names, else the only node whose SASA `algo` names a root.
pub fn marked_root(network: &Network) -> Result<Option<u32>> {
    let flagged = flagged_root(network).map_err(|message| {
        Diagnostic::error(message).help("mark one node with `root=true`, or use `--root`")
    })?;
    let named = || network.find(network.graph_attribute("root")?);
    let runs_root_algorithm = |&p: &u32| {
        network
            .node_attribute("algo", p)
            .is_some_and(is_root_algorithm)
    };
    let by_algorithm = || {
        network
            .processors()
            .filter(runs_root_algorithm)
            .exactly_one()
            .ok()
    };
    Ok(flagged.or_else(named).or_else(by_algorithm))
}

/// The node whose attribute `root` or `is_root` is true, or what is wrong with these attributes.
fn flagged_root(network: &Network) -> Result<Option<u32>, String> {
    let title = network.title();
    let values = network.details.attributes.nodes.values();
    let mut flagged = Vec::new();
    for (p, name, value) in values.filter(|(_, name, _)| marks_root(name)) {
        match value.trim().to_lowercase().as_str() {
            "true" | "yes" | "1" | "1.0" => flagged.push(p),
            "false" | "no" | "0" | "0.0" | "" | "nan" => {}
            _ => {
                let node = network.name(p);
                return Err(format!(
                    "`{name}` of `{node}` in `{title}` is `{value}`, not true or false"
                ));
            }
        }
    }
    flagged.dedup();
    if flagged.len() > 1 {
        return Err(format!(
            "`{title}` has several roots: {}",
            network.some_names(&flagged)
        ));
    }
    Ok(flagged.pop())
}

/// Whether the path of a SASA algorithm is like `root.ml`, and not like `non_root.ml`.
fn is_root_algorithm(path: &str) -> bool {
    let file = path.rsplit('/').next().unwrap_or(path);
    let letters = file.to_lowercase().replace(['_', '-'], "");
    let negations = ["nonroot", "notroot", "noroot"];
    letters.contains("root") && !negations.iter().any(|negation| letters.contains(negation))
}
