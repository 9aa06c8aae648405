//! GraphML, as yEd, Gephi, NetworkX and the Topology Zoo write it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use roxmltree::{Document, Node, ParsingOptions};

use super::draft::Draft;
use super::piecewise::too_deep;
use super::source::{Result, error};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;

type GraphmlValues<'a> = BTreeMap<&'a str, Arc<str>>;

const NAMESPACE: &str = "http://graphml.graphdrawing.org/xmlns";

/// The elements whose data is read.
const OWNERS: [&str; 3] = ["node", "edge", "graph"];

/// The declaration of an attribute.
#[derive(Clone, Copy, PartialEq)]
struct DeclaredKey<'a> {
    name: &'a str,
    is_float: bool,
}

struct GraphmlReader<'a, 'input> {
    /// The whole file, which errors point into.
    text: &'input str,
    /// The slice of `text` that was parsed.
    xml: &'input str,
    draft: Draft,
    /// The declared attributes, by the element that each is for and by its id.
    keys: HashMap<(&'a str, &'a str), DeclaredKey<'a>>,
    /// The default values of attributes, for each of [`OWNERS`].
    defaults: HashMap<&'a str, GraphmlValues<'a>>,
    /// The edges found so far. They are added last, as their ends may be declared after them.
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

/// Reads the one graph of a GraphML document, with the graphs nested in it.
pub fn read(text: &str) -> Result<Draft> {
    check_nesting(text)?;
    // XML allows nothing before its declaration, but editors leave blank lines there.
    let xml = text.trim_start();
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    let document = Document::parse_with_options(xml, options)
        .map_err(|failure| malformed(text, xml, &failure))?;
    let mut reader = GraphmlReader {
        text,
        xml,
        draft: Draft::default(),
        keys: HashMap::new(),
        defaults: HashMap::new(),
        edges: Vec::new(),
    };
    reader.document(document.root_element())?;
    Ok(reader.draft)
}

/// Refuses deep nesting and entities before parsing. The XML parser recurses on elements, and
/// expands entities, without a limit that would protect us.
fn check_nesting(text: &str) -> Result<()> {
    let mut rest = text;
    let mut depth = 0_usize;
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
        let Some(end) = end_of_tag(tag) else {
            break;
        };
        if tag.starts_with("</") {
            depth = depth.saturating_sub(1);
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

/// The index of the `>` that ends the tag at the start of a text. One in quotes does not.
fn end_of_tag(tag: &str) -> Option<usize> {
    let mut open_quote = None;
    for (index, byte) in tag.bytes().enumerate() {
        match (open_quote, byte) {
            (None, b'>') => return Some(index),
            (None, b'"' | b'\'') => open_quote = Some(byte),
            (Some(quote), _) if quote == byte => open_quote = None,
            _ => {}
        }
    }
    None
}

/// Words the XML parser's failure on `xml`, which is a slice of `text`.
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
    let position = if is_cut {
        &xml[xml.trim_end().len()..][..0]
    } else {
        &line[column..column]
    };
    error(
        text,
        position,
        format!("this is not well-formed XML: {cause}"),
    )
    .help("check that the file is whole, and that `&` and `<` in names are `&amp;` and `&lt;`")
}

/// The children of an element that have one of GraphML's own tags.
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

/// The text directly inside an element, trimmed.
fn content(element: Node) -> Arc<str> {
    element
        .children()
        .filter(Node::is_text)
        .filter_map(|part| part.text())
        .collect::<String>()
        .trim()
        .into()
}

impl<'a, 'input> GraphmlReader<'a, 'input> {
    /// An element's opening tag.
    fn opening_tag(&self, element: Node) -> &'input str {
        let whole = &self.xml[element.range()];
        whole.split_inclusive('>').next().unwrap_or(whole)
    }

    /// An error at an element's opening tag.
    fn error(&self, element: Node, message: impl Into<String>) -> Diagnostic {
        error(self.text, self.opening_tag(element), message)
    }

    /// An XML attribute that the element must have.
    fn required(&self, element: Node<'a, 'input>, name: &str) -> Result<&'a str> {
        let tag = element.tag_name().name();
        attribute(element, name)
            .ok_or_else(|| self.error(element, format!("this {tag} has no `{name}`")))
    }

    /// Reads the root element: its keys, the nodes of its graph, and lastly the edges.
    fn document(&mut self, root: Node<'a, 'input>) -> Result<()> {
        let graph = self.only_graph(root)?;
        for key in children(root, "key") {
            self.key(key)?;
        }
        for (name, value) in self.values(graph) {
            self.draft.set_on_graph(name, &value);
        }
        self.graph(graph)?;
        for edge in std::mem::take(&mut self.edges) {
            self.edge(edge)?;
        }
        self.draft.use_keys_as_ids()
    }

    /// The `<graph>` of the root element, which must have just one.
    fn only_graph(&self, root: Node<'a, 'input>) -> Result<Node<'a, 'input>> {
        if root.tag_name().name() != "graphml" {
            return Err(self.error(root, "expected `<graphml>`"));
        }
        let mut graphs = children(root, "graph");
        match (graphs.next(), graphs.next()) {
            (Some(graph), None) => Ok(graph),
            (_, Some(second)) => Err(self
                .error(second, "a second graph starts here")
                .help("a file holds one graph")),
            (None, _) => Err(self.error(root, "this holds no `<graph>`")),
        }
    }

    /// Reads the declaration of an attribute, and its default.
    fn key(&mut self, element: Node<'a, 'input>) -> Result<()> {
        let id = self.required(element, "id")?;
        let key = DeclaredKey {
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
                return Err(self
                    .error(element, message)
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

    /// Adds the nodes of a graph and of those nested in it, and sets their edges aside.
    fn graph(&mut self, graph: Node<'a, 'input>) -> Result<()> {
        for element in graph.children() {
            match own_tag(element) {
                Some("node") => self.node(element)?,
                Some("edge") => {
                    self.edges.push(element);
                    for inner in children(element, "graph") {
                        self.graph(inner)?;
                    }
                }
                Some("hyperedge") => {
                    return Err(self
                        .error(element, "a hyperedge is not a link")
                        .help("replace it by edges"));
                }
                Some("locator") => return Err(self.refuse_locator(element)),
                _ => {}
            }
        }
        Ok(())
    }

    fn refuse_locator(&self, locator: Node) -> Diagnostic {
        self.error(
            locator,
            "a part of the graph is in another file, which is not opened",
        )
        .help("put its nodes and edges here")
    }

    /// Adds an edge, whose ends must have been declared.
    fn edge(&mut self, edge: Node<'a, 'input>) -> Result<()> {
        let end = |end| {
            self.draft
                .end(self.text, self.opening_tag(edge), self.required(edge, end)?)
        };
        let p = end("source")?;
        let q = end("target")?;
        let by_default = edge
            .parent()
            .and_then(|graph| attribute(graph, "edgedefault"))
            == Some("directed");
        if attribute(edge, "directed").map_or(by_default, |own| matches!(own, "true" | "1")) {
            self.draft.arrow(p, q);
        }
        self.draft.edge(p, q, self.values(edge))
    }

    /// Adds a node. One that holds a graph is a group, and that graph's nodes are added too.
    fn node(&mut self, node: Node<'a, 'input>) -> Result<()> {
        let p = self.draft.declare(
            self.text,
            self.opening_tag(node),
            self.required(node, "id")?,
        )?;
        if let Some(locator) = children(node, "locator").next() {
            return Err(self.refuse_locator(locator));
        }
        // What yEd draws comes first, so that the node's own data replaces it.
        self.read_drawing(node, p)?;
        for (name, value) in self.values(node) {
            self.draft.set(p, name, value)?;
        }
        if children(node, "graph").next().is_some() {
            self.draft.groups.push(p);
        }
        for inner in children(node, "graph") {
            self.graph(inner)?;
        }
        Ok(())
    }

    /// Gives the node `p` the label and the coordinates with which yEd draws it.
    fn read_drawing(&mut self, node: Node<'a, 'input>, p: u32) -> Result<()> {
        let drawn = |tag| {
            children(node, "data")
                .flat_map(|data| data.descendants())
                .filter(move |part| part.tag_name().name() == tag)
        };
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
        Ok(())
    }

    /// An element's data over the defaults. Data that holds only elements is for drawing.
    fn values(&self, element: Node<'a, 'input>) -> GraphmlValues<'a> {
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
            let key = declared.copied().unwrap_or(DeclaredKey {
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
