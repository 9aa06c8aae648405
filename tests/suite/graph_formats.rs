//! Files that could be taken for another graph: each is read as its format means it, or refused by name.

use crate::readers::{all_read, edges, gzip, read};
use crate::support::{Folder, Output, repository};

/// The content of a file in `tests/suite/graphs/`.
pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(repository("tests/suite/graphs").join(name)).unwrap()
}

fn as_dot(name: &str) -> Output {
    read(name, sample(name), "dot")
}

#[test]
fn each_sample_has_the_edges_that_its_writer_meant() {
    for (name, expected) in [
        (
            "comma-name.edgelist",
            r#""Leeds,UK" Hull 4; "Leeds,UK" York 3"#,
        ),
        ("reopen.dot", "a b 5; b c 5"),
        ("strict.dot", "a b 9; b c"),
        ("nested-name.dot", "a b; b c"),
        ("backslash.dot", r#""a\\\\b" "a\\b"; "a\\b" c"#),
        ("edgenest.graphml", "a b; a c"),
        ("foreign.graphml", "a b; b c"),
        ("samekey.graphml", "a b 7"),
        ("latin.dot", "Zürich b"),
        ("latin.graphml", "Zürich b"),
        ("ent.gml", "Zürich Genève"),
        ("nx-comma.csv", "a b 3; b c 5; c d 7"),
        ("np.edgelist", "0 1 3; 1 2 5.0"),
        ("pandas.csv", "0 1; 1 2; 2 3"),
        ("igraph-names.graphml", "a b 3; b c 5; c d 7"),
        (
            "edges.txt.gz",
            "Bern Genève 12; Genève Basel 2; Zürich Basel 1500; Zürich Bern 3",
        ),
        ("node-link.json", "0 1"),
        (
            "tup.edgelist",
            r#""(0, 0)" "(0, 1)" 3; "(0, 1)" "(1, 1)" 4"#,
        ),
    ] {
        assert_eq!(edges(name, sample(name)), expected, "{name}");
    }
    as_dot("reopen.dot").says("c [w=2];");
    as_dot("samekey.graphml").says("a [root=true, w=4];");
}

#[test]
fn a_format_that_is_not_read_is_refused_by_name_whatever_the_file_is_called() {
    for (name, format) in [
        ("matrix.txt", "an adjacency matrix,"),
        ("ring5.graph", "METIS"),
        ("tgf.tgf", "TGF"),
        ("adjacency-colon.txt", "an adjacency list"),
        ("pajek.net", "Pajek"),
        ("sparse6.s6", "sparse6"),
    ] {
        for called in [name, "g.txt"] {
            read(called, sample(name), "dot")
                .exits(2)
                .says(format)
                .says("convert it");
        }
    }
    for (name, content, format) in [
        ("g.txt", "0 2 7\n2 0 1\n7 1 0\n", "an adjacency matrix,"),
        (
            "g.txt",
            "0.0e+00 2.5e+00\n2.5e+00 0.0e+00\n",
            "an adjacency matrix,",
        ),
        (
            "g.txt",
            "[[0, 1, 1],\n [1, 0, 1],\n [1, 1, 0]]\n",
            "an adjacency matrix,",
        ),
        ("g.csv", "0;2;7\n2;0;1\n7;1;0\n", "an adjacency matrix,"),
        ("g.edges", "0 1 1\n1 0 1\n1 1 0\n", "an adjacency matrix,"),
        ("g.txt", "1 0 0 1\n1 1 0 0\n0 1 1 1\n", "an incidence"),
        (
            "g.csv",
            ",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n",
            "matrix with names",
        ),
        (
            "g.csv",
            ",0,1,2\n0,0,1,0\n1,1,0,1\n2,0,1,0\n",
            "matrix with names",
        ),
        ("g.txt", "0 1 2\n1 0 2\n2 0 1\n", "an adjacency list"),
        ("g.txt", "0 1 2\n1 2 3\n2 3\n", "an adjacency list"),
        ("g.txt", "a b c\nb c\nc\n", "an adjacency list"),
        ("g.txt", "a: b\nb: c\n", "an adjacency list"),
        ("g.txt", "0:1,2\n1:0,2\n2:0,1\n", "an adjacency list"),
        (
            "g.txt",
            "0 -> 1, 2\n1 -> 0, 2\n2 -> 0, 1\n",
            "an adjacency list",
        ),
        ("g.adjlist", "0 1\n1 2\n", "an adjacency list"),
        ("g.txt", "a 1\nb {}\nb 0\n", "multiline adjacency list"),
        (
            "g.graph",
            "% weighted\n3 2 001\n2 7\n1 7 3 8\n2 8\n",
            "METIS",
        ),
        (
            "g.txt",
            "<?xml version='1.0'?>\n<gexf><graph/></gexf>",
            "GEXF",
        ),
        ("g.txt", "LEDA.GRAPH\nstring\nint\n", "LEDA"),
        ("g.txt", "DL N=3\nformat = edgelist1\n", "UCINET"),
        ("g.txt", "nodedef>name VARCHAR,label VARCHAR\na,b\n", "GDF"),
        ("g.txt", "graph TD\nA --> B\n", "Mermaid"),
        ("g.txt", "&DI?AO?\n", "digraph6"),
        (
            "g.json",
            r#"{"nodes": [], "adjacency": []}"#,
            "adjacency JSON",
        ),
        ("g.json", r#"{"elements": {}}"#, "Cytoscape"),
        ("g.xlsx", "PK\x03\x04\0\0xl/workbook.xml", "a spreadsheet"),
        ("g.txt.bz2", "BZh91AY&SY\0", "bzip2"),
    ] {
        read(name, content, "dot")
            .exits(2)
            .says(format)
            .says("which is not read")
            .says("help:");
    }
}

#[test]
fn content_with_two_readings_is_refused_and_a_named_format_is_obeyed() {
    for (content, as_edges) in [
        ("Leeds,UK York 3\nLeeds,UK Hull 4\n", 2),
        ("New York,Boston,3\nBoston,Los Angeles,4\n", 2),
        ("3 2\n0 1\n1 2\n", 3),
        ("4 3\n1 2 9\n1 3 9\n1 4 9\n", 4),
        ("0 1 2\n1 0 2\n2 0 1\n", 2),
        ("0 2 7\n2 0 1\n7 1 0\n", 2),
    ] {
        let folder = Folder::new().with("g.txt", content);
        folder
            .run("graph g.txt")
            .exits(2)
            .says("--graph-format edges");
        let named = folder
            .run("graph g.txt --graph-format edges --format json")
            .exits(0);
        assert_eq!(named.last()["edges"], as_edges, "{content}");
    }
    let folder = Folder::new().with("g.tgf", "New York,Boston\n");
    folder
        .run("graph g.tgf --graph-format csv --format edges")
        .exits(0)
        .says("\"New York\" Boston");
    // A slip further down does not turn a list into a table.
    read("g.edges", "Leeds,UK York 3\nLeeds,UK Hull x\n", "json")
        .exits(2)
        .says("only numbers");
    read("g.txt", "a b\nb c\nc,d\n", "json")
        .exits(2)
        .says("needs two ends");
}

#[test]
fn an_edge_list_that_can_be_nothing_else_needs_no_flag() {
    all_read(
        "g.txt",
        &[
            ("1 2\n2 3\n3 1\n", "1 2; 1 3; 2 3"),
            ("0 1\n1 0\n", "0 1"),
            ("1 2 3\n2 3 4\n3 4 1\n4 1 2\n", "1 2 3; 1 4 2; 2 3 4; 3 4 1"),
            ("graph theory {'weight': 3}\n", "graph theory 3"),
            ("graphite b {}\n", "graphite b"),
            ("// links\nh:80 db\ng:80 db\n", "db g:80; h:80 db"),
            (r#""a\",b" "c\"""#, r#""a\",b" "c\"""#),
            ("0,0,0 0,0,1\n", r#""0,0,0" "0,0,1""#),
            (
                "Leeds,UK York\nYork Hull\n",
                r#""Leeds,UK" York; York Hull"#,
            ),
            ("Leeds, UK\tYork\t3\n", r#""Leeds, UK" York 3"#),
            ("Links\nSource node;Target node\na;b\n", "a b"),
        ],
    );
    assert_eq!(edges("g.edges", "a; b\nb c\n"), r#""a;" b; b c"#);
    assert_eq!(edges("g.edges", "1,2,5\n2,3,6\n"), "1 2 5; 2 3 6");
}

#[test]
fn python_writes_tuples_dictionaries_and_indexes() {
    let line = "a b {'tag': 'x, y: \\'z', 'pos': (1, 2), 'up': np.True_, 'no': None, 'weight': np.float32(2.5)}";
    let expected = r#"a -- b [pos="(1, 2)", tag="x, y: 'z", up=true, weight="2.5"];"#;
    read("g.edgelist", line, "dot").says(expected);
    for separator in [",", ";", "\t"] {
        read("g.csv", line.replacen(' ', separator, 2), "dot").says(expected);
    }
    read("g.edgelist", "a b {'weight': 3", "dot")
        .exits(2)
        .says("not a dictionary");
    for table in [
        ",0,1,2\n0,a,b,2\n1,b,c,3\n",
        "0,1,2\na,b,2\nb,c,3\n",
        ",u,v,weight\n0,a,b,2\n1,b,c,3\n",
        ",0,1,2\n0,a,b,{'weight': 2}\n1,b,c,\"{'x': 1, 'weight': 3}\"\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",\"a\",\"b\",2\n\"2\",\"b\",\"c\",3\n",
    ] {
        assert_eq!(edges("g.csv", table), "a b 2; b c 3", "{table}");
    }
    assert_eq!(
        edges("g.csv", "a,b,1\nc,d,2\nd,e,3\n"),
        "a b 1; c d 2; d e 3"
    );
}

#[test]
fn a_number_with_two_readings_is_refused_unless_its_column_settles_it() {
    as_dot("thousands.csv")
        .exits(2)
        .says("`1.000` may be 1000 or 1")
        .says("thousands.csv:2:5");
    let table = |one: &str, other: &str| format!("source;target;weight\na;b;{one}\nb;c;{other}\n");
    read("g.csv", table("1,250", "7"), "dot")
        .exits(2)
        .says("may be 1250 or 1.25");
    read("g.csv", table("1.234", "2.345"), "dot")
        .exits(2)
        .says("may be 1234 or 1.234");
    read("g.csv", "source,target,weight\na,b,\"1,000\"\n", "dot")
        .exits(2)
        .says("may be 1000 or 1");
    read("g.edges", "a b 1.500\nb c 250\n", "dot")
        .exits(2)
        .says("may be 1500 or 1.5");
    for (one, other, expected) in [
        ("1.000", "0.250", "a b 1.000; b c 0.250"),
        ("1.0000", "250", "a b 1.0000; b c 250"),
        ("1.000", "2,5", "a b 1000; b c 2.5"),
        ("1.000", "2.000.000", "a b 1000; b c 2000000"),
        ("1,000", "-2,000.5", "a b 1000; b c -2000.5"),
        ("1\u{a0}000", "2'000", "a b 1000; b c 2000"),
    ] {
        assert_eq!(edges("g.csv", table(one, other)), expected);
    }
    all_read(
        "g.edges",
        &[
            ("a b 1.125\nb c 2\n", "a b 1.125; b c 2"),
            ("a b 1.000\nb c 2.500\n", "a b 1.000; b c 2.500"),
        ],
    );
}

/// What is expected here is what Graphviz 2.43 reads.
#[test]
fn dot_has_the_scopes_and_the_edges_of_graphviz() {
    all_read(
        "g.dot",
        &[
            (
                "graph { subgraph s { a } edge [weight=3] subgraph s { a -- b } }",
                "a b 3",
            ),
            (
                "graph { subgraph s { edge [weight=2] } edge [weight=3] subgraph s { a -- b } }",
                "a b 2",
            ),
            (
                "graph { subgraph x { subgraph s { edge [weight=2] } } subgraph s { a -- b } }",
                "a b",
            ),
            (
                "graph { subgraph x { subgraph s { a } } subgraph x { subgraph s { b } -- c } }",
                "a c; b c",
            ),
            (
                "graph { subgraph s { a { b } } c -- subgraph s {} }",
                "a c; b c",
            ),
            (
                "graph { c -- subgraph s { a } -- subgraph s { b } }",
                "a b; c a; c b",
            ),
            (
                "strict graph { a -- b [weight=1] edge [weight=5] b -- a }",
                "a b 1",
            ),
            (
                "strict digraph { a -> b [weight=1] a -> b [weight=3] }",
                "a b 3",
            ),
            (
                "graph { a -- b [key=k, weight=1] b -- a [key=k, weight=2] }",
                "a b 2",
            ),
            ("graph { edge [weight=2] a -- b [weight=\"\"] }", "a b"),
            (r#"graph { <a\> -- "a\\" }"#, r#""a\\" "a\\\\""#),
            (
                r#"graph G { a [label="\G\\N Z&uuml;rich"] a -- b }"#,
                r#""G\\N Zürich" b"#,
            ),
        ],
    );
    for name in ["2a", "10.0.0.1", "1e3"] {
        read("g.dot", format!("graph {{ {name} -- b }}"), "dot")
            .exits(2)
            .says(&format!("write `\"{name}\"`"));
    }
}

#[test]
fn names_that_a_format_cannot_hold_stay_apart_when_written() {
    let folder = Folder::new().with(
        "g.csv",
        "source,target\n<\\,<\\\\\n<\\\\,x\u{1b}\nx\u{1b},x\\u{1b}\n",
    );
    for format in ["dot", "graphml", "edges"] {
        let written = folder
            .run(&format!("graph g.csv --format {format}"))
            .exits(0)
            .stdout;
        let copy = read(&format!("g.{format}"), written, "json")
            .exits(0)
            .last();
        assert!(copy["nodes"] == 4 && copy["edges"] == 3, "{format}");
    }
}

#[test]
fn graphml_is_read_by_its_keys_and_its_namespace() {
    let file = |keys: &str, edge: &str| {
        let graph = format!(
            "<graph><node x:id='z' id='a'/><node id='b'/><edge source='a' target='b'>{edge}</edge></graph>"
        );
        format!("<graphml xmlns:x='urn:x'>{keys}{graph}</graphml>")
    };
    let key =
        "<key id='k' for='edge' attr.name='weight' attr.type='double'><default>2</default></key>";
    all_read(
        "g.graphml",
        &[
            (&file(key, "<x:data key='k'>5</x:data>"), "a b 2"),
            (&file(key, "<data key='k'/>"), "a b"),
            (&file(key, "<data key='k'>NaN</data>"), "a b"),
            (
                &file(
                    &format!("{key}<key id='k' for='port' attr.name='w'/>"),
                    "<data key='k'>5</data>",
                ),
                "a b 5",
            ),
        ],
    );
    let twice = file(&format!("{key}<key id='k' attr.name='w'/>"), "");
    read("g.graphml", twice, "dot")
        .exits(2)
        .says("both `weight` and `w`");
    read("g.graphml", file("", "<graph><locator/></graph>"), "dot")
        .exits(2)
        .says("in another file");
}

#[test]
fn gml_has_entities_lists_and_missing_numbers() {
    let gml =
        r#"graph [ node [ id 1 label "A&amp;B &#x6771;&eacute; &c; R&D" pos 1 pos 2 w NaN ] ]"#;
    read("g.gml", gml, "dot").says(r#"1 [root=true, id=1, label="A&B 東é &c; R&D", pos="1,2"];"#);
}

#[test]
fn node_link_json_has_links_or_edges() {
    for key in ["links", "edges"] {
        let json = format!(
            r#"{{"multigraph": true, "graph": {{"K": 4}}, "nodes": [{{"id": [0, 1]}}, {{"id": "b", "root": true}}],
                "{key}": [{{"source": [0, 1], "target": "b", "key": 0, "weight": 3, "gone": null}}]}}"#
        );
        read("g.json", json, "dot")
            .says("K=4;")
            .says("b [root=true];")
            .says(r#""(0, 1)" -- b [weight=3];"#);
    }
    let by_position =
        r#"{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0}]}"#;
    assert_eq!(edges("g.json", by_position), "a b");
    read(
        "g.json",
        r#"{"nodes": [], "links": [], "edges": []}"#,
        "dot",
    )
    .exits(2)
    .says("both");
    read(
        "g.json",
        r#"{"nodes": [{"id": 1}, {"id": "1"}], "links": []}"#,
        "dot",
    )
    .exits(2)
    .says("two nodes");
}

#[test]
fn only_a_declared_encoding_is_obeyed() {
    let xml = |encoding: &str, name: &[u8]| {
        let start =
            format!("<?xml version='1.0' encoding='{encoding}'?><graphml><graph><node id='");
        [start.as_bytes(), name, b"'/></graph></graphml>"].concat()
    };
    let root = |name, content| read(name, content, "json").exits(0).last()["root"].clone();
    assert_eq!(
        root("g.graphml", xml("windows-1251", b"\xcc\xe8\xf0")),
        "Мир"
    );
    assert_eq!(root("g.xml.gz", gzip(xml("Shift_JIS", b"\x93\x8c"))), "東");
    assert_eq!(root("g.graphml", xml("utf-16", "é".as_bytes())), "é");
    assert_eq!(
        root(
            "g.txt",
            b"graph { Z\xfcrich; graph [charset=\"Latin-1\"] }".into()
        ),
        "Zürich"
    );
    assert_eq!(
        root("g.dot", "graph { /* charset=latin1 */ é }".into()),
        "é"
    );
    read("g.graphml", xml("klingon", b"\xfc"), "json")
        .exits(2)
        .says("unknown encoding `klingon`");
    read("g.dot", b"graph { Z\xfcrich }", "json")
        .exits(2)
        .says("not UTF-8");
    // A copy is in UTF-8, and must not say otherwise.
    assert_eq!(edges("g.dot", as_dot("latin.dot").stdout), "Zürich b");
}

#[test]
fn gzip_is_read_whole_or_refused() {
    assert_eq!(
        edges("g.gz", [gzip("a b\n"), gzip("b c\n")].concat()),
        "a b; b c"
    );
    let whole = gzip("a b\nb c\n");
    read("g.gz", &whole[..whole.len() - 3], "json")
        .exits(2)
        .says("damaged gzip");
}
