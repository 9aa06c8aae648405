//! The formats that are read.

use crate::base::keyword::keywords;

keywords! {
    /// The formats of graph files, as `--graph-format` and extensions spell them.
    Format {
        Dot = "dot" | "gv",
        Edges = "edges" | "edgelist" | "edge-list" | "ncol",
        Csv = "csv" | "tsv",
        Gml = "gml",
        Graphml = "graphml" | "graphmlz",
        Graph6 = "graph6" | "g6",
        Dimacs = "dimacs" | "col" | "clq" | "gr",
        MatrixMarket = "matrix-market" | "mtx" | "mm" | "matrixmarket",
        NodeLink = "node-link" | "json" | "node_link",
    }
}
