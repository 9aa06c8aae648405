//! GraphML, as yEd, Gephi, NetworkX and the Topology Zoo write it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use roxmltree::{Document, Node, ParsingOptions};

use super::draft::Draft;
use super::pieces::too_deep;
use super::{Result, error};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;

type Values<'a> = BTreeMap<&'a str, Arc<str>>;

const NAMESPACE: &str = "http://graphml.graphdrawing.org/xmlns";

/// The elements whose data is read.
const OWNERS: [&str; 3] = ["node", "edge", "graph"];

/// The declaration of an attribute.
#[derive(Clone, Copy, PartialEq)]
struct Key<'a> {
    name: &'a str,
    is_float: bool,
}

struct Reader<'a, 'input> {
    text: &'input str,
    draft: Draft,
    /// By the element that each is for, and its id.
    keys: HashMap<(&'a str, &'a str), Key<'a>>,
    /// For `node`, `edge` and `graph`.
    defaults: HashMap<&'a str, Values<'a>>,
    /// They wait for the nodes, which may come later.
    edges: Vec<Node<'a, 'input>>,
}

/// The encoding in the XML declaration, if these bytes start with one.
pub fn declared_encoding(bytes: &[u8]) -> Option<String> {
    let declaration = bytes
        .trim_ascii_start()
        .strip_prefix(b"<?xml")?
        .split(|&byte| byte == b'>')
        .next()?;
    let (_, value) = std::str::from_utf8(declaration)
        .ok()?
        .split_once("encoding")?;
    value.split(['"', '\'']).nth(1).map(str::to_owned)
}

pub fn read(text: &str) -> Result<Draft> {
    // XML allows nothing before its declaration, but editors leave blank lines there.
    let xml = text.trim_start();
    check_nesting(text)?;
    let document = Document::parse_with_options(
        xml,
        ParsingOptions {
            allow_dtd: true,
            ..Default::default()
        },
    )
    .map_err(|failure| malformed(text, xml, &failure))?;
    let root = document.root_element();
    let mut reader = Reader {
        text: xml,
        draft: Draft::default(),
        keys: HashMap::new(),
        defaults: HashMap::new(),
        edges: Vec::new(),
    };
    let shift = (text.len() - xml.len()) as u32;
    reader.document(root).map_err(|mut refusal| {
        for (span, _) in &mut refusal.labels {
            (span.start, span.end) = (span.start + shift, span.end + shift);
        }
        refusal
    })?;
    Ok(reader.draft)
}

/// The XML parser recurses on elements, and expands entities, without a limit that would protect us.
fn check_nesting(text: &str) -> Result<()> {
    let (mut rest, mut depth) = (text, 0);
    while let Some(start) = rest.find('<') {
        let tag = &rest[start..];
        let opaque = [
            ("<!--", "-->"),
            ("<![CDATA[", "]]>"),
            ("<?", "?>"),
            ("<!", ""),
        ];
        if tag.starts_with("<!ENTITY") {
            return Err(error(text, &tag[..8], "entities are not expanded")
                .help("write their text in place"));
        } else if let Some((open, close)) = opaque.iter().find(|(open, _)| tag.starts_with(open)) {
            rest = tag[open.len()..]
                .split_once(close)
                .map_or("", |(_, after)| after);
            continue;
        }
        let mut quote = None;
        let is_end = |byte: u8| {
            quote = match (quote, byte) {
                (None, b'"' | b'\'') => Some(byte),
                _ => quote.filter(|&open| open != byte),
            };
            quote.is_none() && byte == b'>'
        };
        let Some(end) = tag.bytes().position(is_end) else {
            break;
        };
        if tag.starts_with("</") {
            depth = usize::saturating_sub(depth, 1);
        } else if !tag[..end].ends_with('/') {
            depth += 1;
        }
        if depth > limits::NESTING {
            return Err(too_deep(text, tag));
        }
        rest = &tag[end..];
    }
    Ok(())
}

fn malformed(text: &str, xml: &str, failure: &roxmltree::Error) -> Diagnostic {
    let at = failure.pos();
    let line = xml.split('\n').nth(at.row as usize - 1).unwrap_or(xml);
    let column = line
        .char_indices()
        .nth(at.col as usize - 1)
        .map_or(line.len(), |(offset, _)| offset);
    let cause = failure.to_string().replace(&format!(" at {at}"), "");
    let is_cut = matches!(
        failure,
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream
    );
    let place = if is_cut {
        &xml[xml.trim_end().len()..][..0]
    } else {
        &line[column..column]
    };
    error(text, place, format!("this is not well-formed XML: {cause}"))
        .help("check that the file is whole, and that `&` and `<` in names are `&amp;` and `&lt;`")
}

fn children<'a, 'input>(
    parent: Node<'a, 'input>,
    tag: &'static str,
) -> impl Iterator<Item = Node<'a, 'input>> {
    parent
        .children()
        .filter(move |&child| own_tag(child) == Some(tag))
}

/// An element's name, unless it belongs to an extension, as `<x:edge>` does.
fn own_tag<'a>(element: Node<'a, '_>) -> Option<&'a str> {
    let tag = element.tag_name();
    let of_root = element.document().root_element().tag_name().namespace();
    [None, Some(NAMESPACE), of_root]
        .contains(&tag.namespace())
        .then(|| tag.name())
}

/// An element's attribute, and not an extension's of the same name.
fn attribute<'a>(element: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let found = element
        .attributes()
        .find(|own| own.name() == name && own.namespace().is_none());
    found.map(|own| own.value())
}

fn content(element: Node) -> Arc<str> {
    element
        .children()
        .filter(Node::is_text)
        .filter_map(|part| part.text())
        .collect::<String>()
        .trim()
        .into()
}

impl<'a, 'input> Reader<'a, 'input> {
    /// An element's opening tag.
    fn place(&self, element: Node) -> &'input str {
        let whole = &self.text[element.range()];
        whole.split_inclusive('>').next().unwrap_or(whole)
    }

    fn required(&self, element: Node<'a, 'input>, name: &str) -> Result<&'a str> {
        let missing = || {
            error(
                self.text,
                self.place(element),
                format!("this {} has no `{name}`", element.tag_name().name()),
            )
        };
        attribute(element, name).ok_or_else(missing)
    }

    fn document(&mut self, root: Node<'a, 'input>) -> Result<()> {
        let graphs: Vec<Node> = children(root, "graph").take(2).collect();
        let graph = match graphs[..] {
            _ if root.tag_name().name() != "graphml" => {
                return Err(error(self.text, self.place(root), "expected `<graphml>`"));
            }
            [graph] => graph,
            [_, second] => {
                return Err(
                    error(self.text, self.place(second), "a second graph starts here")
                        .help("a file holds one graph"),
                );
            }
            _ => {
                return Err(error(
                    self.text,
                    self.place(root),
                    "this holds no `<graph>`",
                ));
            }
        };
        children(root, "key").try_for_each(|key| self.key(key))?;
        self.values(graph)
            .iter()
            .for_each(|(name, value)| self.draft.set_on_graph(name, value));
        self.graph(graph)?;
        std::mem::take(&mut self.edges)
            .into_iter()
            .try_for_each(|edge| self.edge(edge))?;
        self.draft.use_keys_as_ids()
    }

    fn key(&mut self, element: Node<'a, 'input>) -> Result<()> {
        let id = self.required(element, "id")?;
        let key = Key {
            name: attribute(element, "attr.name").unwrap_or(id),
            is_float: matches!(attribute(element, "attr.type"), Some("float" | "double")),
        };
        let domain = attribute(element, "for").unwrap_or("all");
        for owner in OWNERS
            .into_iter()
            .filter(|&owner| domain == owner || domain == "all")
        {
            if let Some(other) = self
                .keys
                .insert((owner, id), key)
                .filter(|other| other.name != key.name)
            {
                let message = format!(
                    "the key `{id}` stands for both `{}` and `{}`",
                    other.name, key.name
                );
                return Err(error(self.text, self.place(element), message)
                    .help("give each key an id of its own"));
            }
            let default = children(element, "default")
                .map(content)
                .filter(|value| !value.is_empty());
            self.defaults
                .entry(owner)
                .or_default()
                .extend(default.map(|value| (key.name, value)));
        }
        Ok(())
    }

    fn graph(&mut self, graph: Node<'a, 'input>) -> Result<()> {
        for element in graph.children() {
            match own_tag(element) {
                Some("node") => self.node(element)?,
                Some("edge") => {
                    self.edges.push(element);
                    children(element, "graph").try_for_each(|inner| self.graph(inner))?;
                }
                Some("hyperedge") => {
                    return Err(
                        error(self.text, self.place(element), "a hyperedge is not a link")
                            .help("replace it by edges"),
                    );
                }
                Some("locator") => return Err(self.refuse_locator(element)),
                _ => {}
            }
        }
        Ok(())
    }

    fn refuse_locator(&self, locator: Node) -> Diagnostic {
        error(
            self.text,
            self.place(locator),
            "a part of the graph is in another file, which is not opened",
        )
        .help("put its nodes and edges here")
    }

    fn edge(&mut self, edge: Node<'a, 'input>) -> Result<()> {
        let end = |end| {
            self.draft
                .end(self.text, self.place(edge), self.required(edge, end)?)
        };
        let (p, q) = (end("source")?, end("target")?);
        let by_default = edge
            .parent()
            .and_then(|graph| attribute(graph, "edgedefault"))
            == Some("directed");
        if attribute(edge, "directed").map_or(by_default, |own| matches!(own, "true" | "1")) {
            self.draft.arrow(p, q);
        }
        self.draft.edge(p, q, self.values(edge))
    }

    fn node(&mut self, node: Node<'a, 'input>) -> Result<()> {
        let p = self
            .draft
            .declare(self.text, self.place(node), self.required(node, "id")?)?;
        if let Some(locator) = children(node, "locator").next() {
            return Err(self.refuse_locator(locator));
        }
        let drawn = |tag| {
            children(node, "data")
                .flat_map(|data| data.descendants())
                .filter(move |part| part.tag_name().name() == tag)
        };
        // What yEd draws comes first, so that the node's own data replaces it.
        if let Some(label) = drawn("NodeLabel")
            .map(content)
            .find(|label| !label.is_empty())
        {
            self.draft.set(p, "label", label)?;
        }
        for (name, axis) in [("graphics.x", "x"), ("graphics.y", "y")] {
            if let Some(coordinate) =
                drawn("Geometry").find_map(|geometry| geometry.attribute(axis))
            {
                self.draft.set(p, name, coordinate)?;
            }
        }
        self.values(node)
            .into_iter()
            .try_for_each(|(name, value)| self.draft.set(p, name, value))?;
        self.draft
            .groups
            .extend(children(node, "graph").next().map(|_| p));
        children(node, "graph").try_for_each(|inner| self.graph(inner))
    }

    /// An element's data over the defaults. Data that holds only elements is for drawing.
    fn values(&self, element: Node<'a, 'input>) -> Values<'a> {
        let owner = element.tag_name().name();
        let mut values = self.defaults.get(owner).cloned().unwrap_or_default();
        for data in children(element, "data") {
            let Some(id) = attribute(data, "key") else {
                continue;
            };
            let declared = [owner]
                .into_iter()
                .chain(OWNERS)
                .find_map(|owner| self.keys.get(&(owner, id)));
            let key = declared.copied().unwrap_or(Key {
                name: id,
                is_float: false,
            });
            let value = content(data);
            // igraph writes `NaN` for a number that is missing.
            let is_missing = value.is_empty() || key.is_float && value.eq_ignore_ascii_case("nan");
            if !is_missing {
                values.insert(key.name, value);
            } else if data.first_element_child().is_none() {
                values.remove(key.name);
            }
        }
        values
    }
}
