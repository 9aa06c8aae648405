//! Which attribute of a graph file gives a protocol's input or constant.
//!
//! Files spell `weight` in any letter case, so a name may match in another case. It never takes in that way
//! an attribute that already means something else.

use super::graph::Network;
use crate::base::diagnostic::Diagnostic;

/// The node attributes that are read for their own sake: `id` gives `id_p`, for one.
const RESERVED_ON_NODES: &str = "algo id init is_root label name pos root";

/// Graphviz's attributes of nodes and edges that say how to draw them, and that an input could be named after.
const GRAPHVIZ_ON_PARTS: &str = "area class color comment constraint decorate dir distortion fillcolor fixedsize \
    group height image label layer len margin minlen ordering orientation penwidth peripheries pin pos regular \
    shape sides skew style target width z";

/// Graphviz's attributes of graphs that a constant could be named after. For `K` see [`Network::is_for_graphviz`].
const GRAPHVIZ_ON_GRAPHS: &str = "bb bgcolor center class comment compound concentrate Damping defaultdist dim \
    dimen dpi epsilon esep fontcolor fontname fontsize label landscape layers layout levels levelsgap margin \
    maxiter mclimit mindist mode model newrank nodesep normalize nslimit ordering orientation overlap pack \
    packmode pad page quantum rank rankdir ranksep ratio resolution rotate rotation scale searchsize sep size \
    smoothing splines start style target viewport";

/// Whether a name is among the words of a list.
fn is_listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

/// Of `names`, `wanted` itself, or else the names that differ from it only in letter case.
pub(super) fn spellings<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let lower = wanted.to_lowercase();
    let mut alike: Vec<&str> = names.filter(|name| name.to_lowercase() == lower).collect();
    if alike.contains(&wanted) {
        alike.retain(|&name| name == wanted);
    }
    alike
}

impl Network {
    /// The attribute of nodes or of links that gives an input. `is_declared` tells the protocol's other names.
    pub(crate) fn attribute_for_input(
        &self,
        input: &str,
        on_links: bool,
        is_declared: impl Fn(&str) -> bool,
    ) -> Result<Option<&str>, Diagnostic> {
        let mut found = if on_links {
            spellings(input, self.link_attribute_names())
        } else {
            spellings(input, self.node_attribute_names())
        };
        found.retain(|&name| {
            name == input || !is_declared(name) && !self.is_reserved(name, on_links)
        });
        match found[..] {
            [one, other, ..] => {
                let message = format!(
                    "`{}` has the attributes `{one}` and `{other}`, but no `{input}`",
                    self.title
                );
                Err(Diagnostic::error(message)
                    .help(format!("rename the one that is meant to `{input}`")))
            }
            _ => Ok(found.pop()),
        }
    }

    /// Whether an attribute means something already, so that only an input of exactly its name takes it.
    /// `on_links` tells whether it is an attribute of links or of nodes.
    fn is_reserved(&self, name: &str, on_links: bool) -> bool {
        let attributes = &self.details.attributes;
        if let Some(withheld) = &attributes.withheld {
            return withheld
                .iter()
                .any(|(own, own_on_links)| own == name && *own_on_links == on_links);
        }
        let is_ours = !on_links && is_listed(RESERVED_ON_NODES, &name.to_lowercase());
        is_ours || attributes.is_from_dot && is_listed(GRAPHVIZ_ON_PARTS, name)
    }

    /// The attributes that these inputs would take if they were not reserved, and whether each is on links.
    pub(super) fn withheld_from(&self, inputs: &[&str]) -> Vec<(String, bool)> {
        let is_wanted = |name: &str| {
            inputs
                .iter()
                .any(|&input| input != name && input.to_lowercase() == name.to_lowercase())
        };
        let of_nodes = self.node_attribute_names().map(|name| (name, false));
        let all = of_nodes.chain(self.link_attribute_names().map(|name| (name, true)));
        let withheld =
            all.filter(|&(name, on_links)| is_wanted(name) && self.is_reserved(name, on_links));
        withheld
            .map(|(name, on_links)| (name.to_owned(), on_links))
            .collect()
    }

    /// The graph attribute that is named after a constant. `is_declared` tells the protocol's other names.
    pub(crate) fn attribute_for_constant(
        &self,
        constant: &str,
        is_declared: impl Fn(&str) -> bool,
    ) -> Option<&str> {
        let names = self
            .graph_attribute_names()
            .filter(|&name| name == constant || !is_declared(name));
        // `K=0.6; k=5` draws with the one and means the other.
        let (for_graphviz, others): (Vec<&str>, Vec<&str>) =
            names.partition(|name| self.is_for_graphviz(name));
        let first = |names: Vec<_>| spellings(constant, names.into_iter()).first().copied();
        first(others).or_else(|| first(for_graphviz))
    }

    /// Whether a graph attribute says how to draw the graph, and so gives no constant.
    pub(crate) fn is_for_graphviz(&self, name: &str) -> bool {
        if name != "K" {
            return self.details.attributes.is_from_dot && is_listed(GRAPHVIZ_ON_GRAPHS, name);
        }
        // `K` is the length of a spring to two of the layouts, and the number of states in SASA's files.
        let has_springs = matches!(self.graph_attribute("layout"), Some("fdp" | "sfdp"));
        let is_length = self
            .graph_attribute(name)
            .is_some_and(|k| k.contains('.') && k.parse::<f64>().is_ok());
        has_springs || is_length && self.details.attributes.is_from_dot
    }
}
