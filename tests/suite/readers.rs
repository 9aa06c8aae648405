//! Graph files, as tools write them and as people save them.

use std::io::Read;

use flate2::Compression;
use flate2::read::GzEncoder;

use crate::support::{Folder, Output, attractor, snapshot};

pub fn read(name: &str, content: impl AsRef<[u8]>, format: &str) -> Output {
    Folder::new()
        .with(name, content)
        .run(&format!("graph {name} --format {format}"))
}

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut compressed = Vec::new();
    GzEncoder::new(content.as_ref(), Compression::fast())
        .read_to_end(&mut compressed)
        .unwrap();
    compressed
}

/// The edges of a file, sorted, as `a b; a c 3`.
#[track_caller]
pub fn edges(name: &str, content: impl AsRef<[u8]>) -> String {
    let written = read(name, content, "edges").exits(0).stdout;
    let mut lines: Vec<&str> = written
        .lines()
        .filter(|line| !line.starts_with('#'))
        .collect();
    lines.sort_unstable();
    lines.join("; ")
}

#[track_caller]
pub fn all_read(name: &str, cases: &[(&str, &str)]) {
    for (content, expected) in cases {
        assert_eq!(edges(name, content), *expected, "{content}");
    }
}

#[test]
fn dot_is_read_as_graphviz_reads_it() {
    all_read(
        "g.dot",
        &[
            ("\u{feff}graph {a--b}", "a b"),
            ("digraph { a -> b;\n}", "a b"),
            (
                r#"graph { "leaf":"eth0" -- "spine":"eth1":n }"#,
                "leaf spine",
            ),
            ("STRICT Graph G { a -- {b c} -- d }", "a b; a c; b d; c d"),
            (
                "graph { subgraph s { a } subgraph s { b } c -- subgraph s {} }",
                "a c; b c",
            ),
            (
                "# 1\ngraph { a, b -- c // d -- e\n /* f -- g */ }",
                "a c; b c",
            ),
            (
                "graph { nodes -- edge1 -- 東京 -- 1.5 }",
                "edge1 東京; nodes edge1; 東京 1.5",
            ),
            (
                "graph { \"a\" + \"b\" -- \"c\\\nd\"; ab [label=<<b>x</b>>] }",
                "ab cd",
            ),
            (r#"graph { node [label="n\N"] 1 -- 2 }"#, "n1 n2"),
            (
                "graph { edge [weight=2] { edge [weight=3] a -- b } b -- c; c -- d [weight=4] }",
                "a b 3; b c 2; c d 4",
            ),
        ],
    );
}

#[test]
fn sasa_attributes_are_kept_and_defaults_reach_only_later_nodes() {
    let dot = r#"graph { graph [K=5] a [init="x=1"] node [algo="p.ml"] a -- b; subgraph { K=9 } }"#;
    read("g.dot", dot, "dot")
        .says("K=5;")
        .says(r#"a [root=true, init="x=1"];"#)
        .says(r#"b [algo="p.ml"];"#);
}

#[test]
fn gml_needs_no_labels_and_no_multigraph_line() {
    let twice =
        "graph [ node [id 0] node [id 1] edge [source 0 target 1] edge [source 0 target 1] ]";
    read("g.gml", twice, "json").says("merged 1 parallel");
    all_read(
        "g.gml",
        &[
            (twice, "0 1"),
            (
                r#"graph [ node [id 4 label "X"] node [id 7 label "X"] edge [source 4 target 7] ]"#,
                "4 7",
            ),
            (
                r#"Creator "x" graph [ edge [source 1 target 2 weight 2.5] node [id 1 label "Zo&#233;"] node [id 2] ]"#,
                "Zoé 2 2.5",
            ),
        ],
    );
    read(
        "g.gml",
        "graph [ node [ id 0 graphics [ x 1.5 y -2 ] ] ]",
        "dot",
    )
    .says(r#""graphics.x"="1.5""#);
}

#[test]
fn an_edge_list_has_only_the_nodes_that_it_names() {
    assert_eq!(read("g.txt", "2 3", "json").last()["nodes"], 2);
    all_read(
        "g.txt",
        &[
            ("sw#1 sw#2 # a remark", "\"sw#1\" \"sw#2\""),
            ("% KONECT\n1 2 5 1300000\n2 3 6 1300001\n", "1 2 5; 2 3 6"),
            ("0 1 {}\n1 2 {'weight': 3, 'colour': 'red'}\n", "0 1; 1 2 3"),
            ("New York\tRoom 5\n", "\"New York\" \"Room 5\""),
            ("weight target source\n7 a b\n", "b a 7"),
            ("1 -- 2\n2 -> 3\n", "1 2; 2 3"),
            ("a, b\nb, c\n", "a b; b c"),
            ("0,0 0,1\n", "\"0,0\" \"0,1\""),
        ],
    );
    read("g.edges", "3 2\n0 1\n1 2\n", "json")
        .exits(0)
        .says("if it gives the sizes");
}

#[test]
fn a_table_is_read_by_the_names_of_its_columns() {
    for table in [
        "Source,Target,Weight\na,b,2\nb,c,3\n",
        "WEIGHT;TARGET;SOURCE\n2;b;a\n3;c;b\n",
        "Links, as of May\n,,\n\nfrom,to,weight\n a , b ,2\n,,\n# b, d\nb, \"c\",3,\n",
        "sep=;\n\"source_id\";\"target_id\";weight\na;b;2\nsource_id;target_id;weight\nb;c;3\n",
        ",src,dst,weight\n0,a,b,2\n1,b,c,3\n",
        "city1\tcity2\tweight\na\tb\t2\nb\tc\t3\n",
        "a,b,2\nb,c,3\n",
    ] {
        assert_eq!(edges("g.csv", table), "a b 2; b c 3", "{table}");
    }
    for (one, other) in [
        ("Dan", "DAN"),
        ("Zoé", "Zoe\u{301}"),
        ("a b", "a\u{a0}b"),
        ("1", "1.0"),
    ] {
        read(
            "g.csv",
            format!("source,target\nx,{one}\nx,{other}\n"),
            "json",
        )
        .says("look alike");
    }
}

const GRAPHML: &str = r#"<?xml version="1.0"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">
  <key id="w" for="edge" attr.name="weight"><default>2</default></key>
  <graph edgedefault="directed">
    <edge source="n0" target="b"/>
    <node id="n0"><data key="g"><y:ShapeNode><y:NodeLabel>a</y:NodeLabel></y:ShapeNode></data></node>
    <node id="box"><graph><node id="b"/><node id="c"/></graph></node>
    <edge source="b" target="c"><data key="w">3</data></edge>
  </graph>
</graphml>
"#;

#[test]
fn a_graphml_group_without_edges_is_not_a_processor() {
    let read = read("g.graphml", GRAPHML, "json")
        .says("dropped 1 group (`box`)")
        .says("dropped the directions");
    assert_eq!(read.last()["nodes"], 3);
}

#[test]
fn graph6_holds_a_graph_on_each_line() {
    all_read(
        "g.g6",
        &[
            ("C~\n", "0 1; 0 2; 0 3; 1 2; 1 3; 2 3"),
            (">>graph6<<DQc\r\n", "0 2; 0 4; 1 3; 3 4"),
        ],
    );
    let piped = Folder::new()
        .pipe(
            "graph - --graph-format graph6 --format json",
            "Bw\r\nBg\r\n",
        )
        .exits(0)
        .json();
    assert_eq!(
        [&piped[0]["network"], &piped[1]["network"]],
        ["adj:1,2/0,2/0,1", "adj:1/0,2/1"]
    );
}

/// A small file of each format, with its edges.
const CLEAN: [(&str, &str, &str); 10] = [
    ("g.dot", "graph {\n  a -- b\n  b -- c\n}\n", "a b; b c"),
    ("g.edges", "# two\na b\nb c\n", "a b; b c"),
    ("g.csv", "source,target\na,b\nb,c\n", "a b; b c"),
    (
        "g.gml",
        "graph [\n node [ id 1 ]\n node [ id 2 ]\n edge [ source 1 target 2 ]\n]\n",
        "1 2",
    ),
    ("g.graphml", GRAPHML, "a b 2; b c 3"),
    (
        "g.json",
        "{\"nodes\": [{\"id\": 1}, {\"id\": 2}],\n\"edges\": [{\"source\": 1, \"target\": 2}]}\n",
        "1 2",
    ),
    ("g.g6", "Bg\n", "0 1; 1 2"),
    (
        "g.gr",
        "c roads\np sp 3 2\na 1 2 7\na 2 3 8\n",
        "1 2 7; 2 3 8",
    ),
    ("g.col", "p tw 3 2\n1 2\n3 2\n", "1 2; 2 3"),
    (
        "g.mtx",
        "%%MatrixMarket matrix coordinate real symmetric\n3 3 3\n1 1 9\n2 1 .5\n3 2 4\n",
        "1 2 .5; 2 3 4",
    ),
];

#[test]
fn a_file_reads_the_same_however_it_was_saved_or_named() {
    for (name, text, expected) in CLEAN {
        let utf16: Vec<u8> = format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        assert_eq!(edges(name, utf16), expected, "{name}");
        for saved in [
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            format!("\n{}", text.replace('\n', " \n\n")),
        ] {
            assert_eq!(edges(&name.to_uppercase(), &saved), expected, "{saved:?}");
        }
        assert_eq!(edges("g.txt", text), expected, "{name}");
        for name in [&format!("{name}.gz"), "g.txt.GZ", "g"] {
            assert_eq!(edges(name, gzip(text)), expected, "{name}");
        }
    }
}

#[test]
fn a_file_that_cannot_be_read_shows_the_place_and_a_way_out() {
    let refused = [
        ("g.dot", "graph {\n  sw-1 -- sw-2\n}"),
        ("g.dot", "graph {\n  a -- \"b\n}"),
        ("g.dot", "graph {\n  a -- b [w=1\n}"),
        ("g.dot", "graph {\n  a -- b\n"),
        ("g.dot", "graph { a }\ngraph { b }"),
        ("g.dot", "graph {}"),
        ("g.dot", "graph [ node [ id 1 ] ]"),
        ("g.gml", "graph [\n  node [ id 1 ]\n  node [ id 1 ]\n]"),
        (
            "g.gml",
            "graph [\n  node [ id 1 ]\n  edge [ source 1 target 2 ]\n]",
        ),
        ("g.gml", "graph [\n  node [ id ]\n]"),
        ("g.txt", "New York Chicago"),
        ("g.edges", "0 1 2 3\n1 2\n"),
        ("g.txt", "0 1 1\n1 0 1\n1 1 0\n"),
        ("g.edges", "a b\nc\n"),
        ("g.csv", "id,left,right\n1,a,b\n2,b,c\n"),
        ("g.csv", "source,target\na,b\nTotal,\n"),
        ("g.csv", "source,target\na,\"b\nb,c\n"),
        ("g.csv", "source,target\nParis, Texas,b\n"),
        ("g.graphml", "<graphml>\n<graph></graphml>"),
        ("g.graphml", "<gexf><graph/></gexf>"),
        (
            "g.json",
            "{\"nodes\": [{\"id\": 1, \"w\": NaN}], \"edges\": []}",
        ),
        (
            "g.json",
            r#"{"nodes": [{"id": "a"}], "links": [{"source": "a", "target": 1}]}"#,
        ),
        ("g.json", "[1, 2]"),
        ("g.g6", "D~"),
        ("g.g6", ":Fa@x^"),
        ("g.col", "p edge 2 1\ne 0 1\n"),
        ("g.col", "p edge 4 3\ne 1 2\n"),
        ("g.mtx", "2 3 1\n1 3\n"),
    ];
    snapshot(
        "networks/unreadable",
        &refused
            .map(|(name, text)| read(name, text, "json").exits(2).stderr + "\n")
            .concat(),
    );
    attractor("graph -").exits(2).says("is empty");
}

#[test]
fn a_declared_size_past_the_limit_is_refused() {
    read("g.col", "p edge 10000001 0", "json")
        .exits(2)
        .says("10,000,000 nodes");
    read("g.mtx", "5 5 99999999999999999999999", "json")
        .exits(2)
        .says("50,000,000 edges");
    read("g.g6", "~~~~~~~~", "json")
        .exits(2)
        .says("10,000,000 nodes");
    let side = |letter| {
        (0..8000)
            .map(|i| format!("{letter}{i} "))
            .collect::<String>()
    };
    read(
        "g.dot",
        format!("graph {{ {{{}}} -- {{{}}} }}", side('a'), side('b')),
        "json",
    )
    .exits(2)
    .says("50,000,000 edges");
}

#[test]
fn nesting_is_read_up_to_its_limit_and_refused_past_it() {
    let nested = |depth: usize| {
        let around = |open: &str, close: &str, outer| {
            open.repeat(depth - outer) + &close.repeat(depth - outer)
        };
        [
            ("g.dot", format!("graph {{ a {} }}", around("{", "}", 0))),
            (
                "g.json",
                format!(
                    r#"{{"nodes": [{{}}], "edges": [], "x": {}}}"#,
                    around("[", "]", 1)
                ),
            ),
            (
                "g.gml",
                format!("graph [ node [ id 1 ] {} ]", around("x [", "]", 0)),
            ),
            (
                "g.graphml",
                format!(
                    "<graphml><graph><node id='a'/>{}</graph></graphml>",
                    around("<x a='/>'>", "</x>", 2)
                ),
            ),
        ]
    };
    for (name, text) in nested(100) {
        read(name, text, "json").exits(0);
    }
    for (name, text) in nested(101).into_iter().chain(nested(200_000)) {
        read(name, text, "json")
            .exits(2)
            .says("limit of 100 levels");
    }
}

#[test]
fn a_default_in_place_of_an_attribute_is_told_once() {
    let notes = |command: &str, table: &str| {
        Folder::new()
            .with("w.csv", table)
            .run(&format!("{command} shortest-paths -g w.csv"))
            .exits(0)
            .stderr
    };
    for command in ["run", "check --set Bound=7,8"] {
        let misspelt = notes(command, "source,target,weigth\na,b,5\nb,c,2\n");
        assert_eq!(
            misspelt
                .matches("no edge of `w.csv` has it, though some have `weigth`")
                .count(),
            1
        );
        assert!(
            notes(command, "source,target,weight\na,b,5\nb,c,\n").contains("default at 1 edge of")
        );
        assert_eq!(notes(command, "source,target,weight\na,b,5\nb,c,2\n"), "");
        assert_eq!(notes(command, "source,target\na,b\nb,c\n"), "");
    }
}

#[test]
fn lines_that_could_be_adjacency_lists_get_a_note() {
    read("x.edges", "0 1 2\n1 2 3\n2 3\n", "text")
        .exits(0)
        .says("not as another neighbour");
    assert_eq!(
        read("x.txt", "0 1 2\n1 2 3\n2 3 4\n", "text")
            .exits(0)
            .stderr,
        ""
    );
}

#[test]
fn a_graph_may_name_its_root() {
    let root = |content| read("x.dot", content, "json").exits(0).last()["root"].clone();
    assert_eq!(root("graph { root=b; a -- b -- c }"), "b");
    assert_eq!(root("graph { root=b; a -- b -- c; c [root=true] }"), "c");
}
