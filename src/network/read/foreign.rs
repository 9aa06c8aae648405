//! Formats that are not read. Each is refused by its name, with a way to convert it.

use super::source::lines;
use crate::base::diagnostic::Diagnostic;
use crate::base::text::quoted;

/// A format that is recognized, but not read.
#[derive(Clone, Copy)]
pub struct Foreign {
    /// The name of the format, worded to follow "is" in a sentence.
    pub name: &'static str,
    conversion: Conversion,
}

/// How a user turns such a file into one that is read.
#[derive(Clone, Copy)]
enum Conversion {
    /// A Python expression that reads the file `path` as a graph of NetworkX.
    NetworkX(&'static str),
    /// The function of igraph's `Graph` that reads it.
    Igraph(&'static str),
    /// A command that reads `FILE` and prints an edge list.
    Shell(&'static str),
    Advice(&'static str),
}

use Conversion::{Advice, Igraph, NetworkX, Shell};

const fn foreign(name: &'static str, conversion: Conversion) -> Foreign {
    Foreign { name, conversion }
}

const EXPORT: Conversion = Advice("export the graph as GraphML, GML or a table of edges");

pub const ADJACENCY_LIST: Foreign = foreign(
    "an adjacency list",
    Shell(
        r"tr ':,;[]\r' ' ' < FILE | awk '!/^#/ { for (i = 2; i <= NF; i++) if ($i !~ /^-+>?$/) print $1, $i }'",
    ),
);
pub const MULTILINE_ADJACENCY_LIST: Foreign = foreign(
    "a multiline adjacency list",
    NetworkX("nx.read_multiline_adjlist(path)"),
);
pub const MATRIX: Foreign = foreign(
    "an adjacency matrix",
    Shell(
        r"tr ',;|[]\r' ' ' < FILE | awk '!/^[#%]/ && NF { n++; for (i = 1; i <= NF; i++) if ($i + 0) print n - 1, i - 1, $i }'",
    ),
);
pub const LABELLED_MATRIX: Foreign = foreign(
    "an adjacency matrix with names",
    Shell(
        r#"tr ',;|"\r' ' ' < FILE | awk '!k { k = split($0, name); next } { for (i = 2; i <= NF; i++) if ($i + 0) print $1, name[k - NF + i], $i }'"#,
    ),
);
pub const RECTANGULAR_MATRIX: Foreign = foreign(
    "an incidence or biadjacency matrix",
    Advice("write one edge on each line, as its two ends"),
);
pub const METIS: Foreign = foreign(
    "a METIS graph",
    Shell(concat!(
        r"tr -d '\r' < FILE | awk '/^%/ { next } ",
        "!n++ { w = $3 % 10; skip = int($3 / 100) + int($3 / 10) % 10 * ($4 ? $4 : 1); next } ",
        r#"{ for (i = skip + 1; i <= NF; i += 1 + w) if ($i >= n) print n - 1, $i, (w ? $(i + 1) : "") }'"#,
    )),
);
pub const TGF: Foreign = foreign(
    "in Trivial Graph Format (TGF)",
    Shell("awk 'edges { print $1, $2 } /^#/ { edges = 1 }' FILE"),
);
const SPARSE6: Foreign = foreign("in sparse6", Advice("convert it with nauty's `copyg -g`"));
const DIGRAPH6: Foreign = foreign(
    "in digraph6",
    Advice("convert it with nauty's `underlyingg`"),
);
const GEXF: Foreign = foreign("in GEXF", NetworkX("nx.read_gexf(path)"));
pub const ADJACENCY_JSON: Foreign = foreign(
    "NetworkX's adjacency JSON",
    NetworkX("nx.adjacency_graph(json.load(open(path)))"),
);
pub const CYTOSCAPE_JSON: Foreign = foreign(
    "Cytoscape's JSON",
    NetworkX("nx.cytoscape_graph(json.load(open(path)))"),
);
pub const TREE_JSON: Foreign = foreign(
    "NetworkX's tree JSON",
    NetworkX("nx.tree_graph(json.load(open(path)))"),
);
const PAJEK: Foreign = foreign("a Pajek network", NetworkX("nx.read_pajek(path)"));
const LEDA: Foreign = foreign("a LEDA graph", NetworkX("nx.read_leda(path)"));
const LGL: Foreign = foreign("in LGL", Igraph("Read_Lgl"));
const UCINET: Foreign = foreign("in UCINET's DL", Igraph("Read_DL"));
const GDF: Foreign = foreign("in GDF", EXPORT);
const SIF: Foreign = foreign("in Cytoscape's SIF", EXPORT);
const TULIP: Foreign = foreign("a Tulip graph", EXPORT);
const XGMML: Foreign = foreign("in XGMML", EXPORT);
const GXL: Foreign = foreign(
    "in GXL",
    Advice("convert it to DOT with Graphviz's `gxl2gv`"),
);
const MERMAID: Foreign = foreign(
    "a Mermaid diagram",
    Advice("write it in DOT, as `graph { a -- b -- c }`"),
);

impl Foreign {
    /// The format that an extension in lower case names, if no other format has that extension.
    pub fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "adjlist" => ADJACENCY_LIST,
            "multiline_adjlist" => MULTILINE_ADJACENCY_LIST,
            "metis" => METIS,
            "tgf" => TGF,
            "s6" | "sparse6" => SPARSE6,
            "d6" | "digraph6" => DIGRAPH6,
            "gexf" => GEXF,
            "paj" | "pajek" => PAJEK,
            "leda" | "lgr" => LEDA,
            "lgl" => LGL,
            "gdf" => GDF,
            "sif" => SIF,
            "tlp" => TULIP,
            "xgmml" => XGMML,
            "gxl" => GXL,
            "cyjs" => CYTOSCAPE_JSON,
            _ => return None,
        })
    }

    /// The format that a text announces by the way it starts.
    pub fn of_signature(text: &str) -> Option<Self> {
        let first = lines(text).find(|line| !line.starts_with(['#', '%']))?;
        let start: String = first
            .chars()
            .take(200)
            .flat_map(char::to_lowercase)
            .collect();
        let words: Vec<&str> = start.split_whitespace().collect();
        let opening = &text[..text.floor_char_boundary(1000)];
        let is_xml_with =
            |mark| start.starts_with('<') && opening.contains(mark) && !opening.contains("graphml");
        // Both formats spell six bits with each character from `?` to `~`.
        let is_coded = |mark| {
            let code = first.strip_prefix(mark).unwrap_or_default();
            !code.is_empty() && code.bytes().all(|byte| (b'?'..=b'~').contains(&byte))
        };
        Some(match words[..] {
            ["*vertices" | "*network", ..] => PAJEK,
            ["leda.graph"] => LEDA,
            ["dl"] | ["dl" | "dl,", "n", "=", ..] => UCINET,
            ["dl" | "dl,", size, ..] if size.starts_with("n=") => UCINET,
            ["(tlp", ..] => TULIP,
            [
                "graph" | "flowchart",
                "td" | "tb" | "bt" | "lr" | "rl" | "td;" | "lr;",
            ] if !text.contains('{') => MERMAID,
            _ if start.starts_with("nodedef>") => GDF,
            _ if start.starts_with(">>sparse6<<") || is_coded(':') => SPARSE6,
            _ if start.starts_with(">>digraph6<<") || is_coded('&') => DIGRAPH6,
            _ if is_xml_with("<gexf") => GEXF,
            _ if is_xml_with("<gxl") => GXL,
            _ if is_xml_with("XGMML") => XGMML,
            _ => return None,
        })
    }

    /// The error for a file that is known to be in this format.
    pub fn refuse(self, path: &str) -> Diagnostic {
        Diagnostic::error(format!("`{path}` is {}, which is not read", self.name))
            .help(self.conversion(path))
    }

    /// The error for a file that only seems to be in this format, as it has no signature.
    pub fn refuse_lookalike(self, path: &str) -> Diagnostic {
        Diagnostic::error(format!(
            "`{path}` seems to be {}, which is not read",
            self.name
        ))
        .help(self.conversion(path))
    }

    /// How to make a file that is read.
    pub fn conversion(self, path: &str) -> String {
        // The commands take a plain file.
        let path = if path == "-" {
            "FILE"
        } else {
            path.strip_suffix(".gz").unwrap_or(path)
        };
        let path = if path.starts_with('-') {
            format!("./{path}")
        } else {
            path.to_owned()
        };
        let source = quoted(&path);
        let (command, extension) = match self.conversion {
            Advice(advice) => return advice.to_owned(),
            Shell(command) => (command.replace("FILE", &source), "edges"),
            NetworkX(graph) => {
                let start = "import json, sys, networkx as nx; path = sys.argv[1]";
                let dump = format!("json.dump(nx.node_link_data({graph}), sys.stdout)");
                (format!("python3 -c '{start}; {dump}' {source}"), "json")
            }
            Igraph(reader) => {
                let convert =
                    format!("igraph.Graph.{reader}(sys.argv[1]).write_graphml(sys.stdout)");
                (
                    format!("python3 -c 'import igraph, sys; {convert}' {source}"),
                    "graphml",
                )
            }
        };
        format!(
            "convert it with: {command} > {}",
            quoted(&format!("{path}.{extension}"))
        )
    }
}

/// The refusal of a file that is not text, if its signature tells what it is.
pub fn refuse_binary(path: &str, bytes: &[u8]) -> Option<Diagnostic> {
    const TAR_SIGNATURE_AT: usize = 257;
    const UNPACK: &str = "unpack it, and name the graph file inside";
    const SAVE_EDGES: &str = "save its edges as CSV, with the columns `source` and `target`";
    let holds = |part: &[u8]| bytes.windows(part.len()).any(|window| window == part);
    let (name, advice) = match bytes {
        [b'P', b'K', 3, 4, ..] if holds(b"xl/workbook") || holds(b"opendocument.spreadsheet") => {
            ("a spreadsheet", SAVE_EDGES)
        }
        [b'P', b'K', 3, 4, ..] => ("a zip archive", UNPACK),
        [b'B', b'Z', b'h', ..] => ("compressed with bzip2", "unpack it with `bzip2 -d`"),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => ("compressed with xz", "unpack it with `xz -d`"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => ("compressed with Zstandard", "unpack it with `zstd -d`"),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => ("a Microsoft Office file", SAVE_EDGES),
        [b'P', b'A', b'R', b'1', ..] => ("a Parquet table", SAVE_EDGES),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => ("a NumPy array", SAVE_EDGES),
        [b'M', b'A', b'T', b'L', b'A', b'B', ..] => ("a MATLAB file", SAVE_EDGES),
        [0x80, 2..=5, ..] => (
            "a Python pickle",
            "load it, and save the graph with `networkx.write_graphml`",
        ),
        _ if bytes.get(TAR_SIGNATURE_AT..)?.starts_with(b"ustar") => ("a tar archive", UNPACK),
        _ => return None,
    };
    Some(foreign(name, Advice(advice)).refuse(path))
}
