//! Families, roots, local orders and the `graph` command.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Folder, attractor, snapshot};

/// Nodes, edges, largest degree and diameter.
fn figures(object: &Value) -> Value {
    json!([
        object["nodes"],
        object["edges"],
        object["max_degree"],
        object["diameter"]
    ])
}

fn described(arguments: &str) -> Vec<Value> {
    attractor(&format!("graph {arguments} --format json"))
        .exits(0)
        .json()
}

fn titles(arguments: &str) -> Vec<String> {
    described(arguments)
        .iter()
        .map(|object| object["network"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn each_family_has_its_textbook_figures() {
    let expected = [
        ("ring:7", [7, 7, 2, 3]),
        ("path:1", [1, 0, 0, 0]),
        ("path:5", [5, 4, 2, 4]),
        ("star:1000", [1000, 999, 999, 2]),
        ("complete:6", [6, 15, 5, 1]),
        ("grid:30x40", [1200, 2330, 4, 68]),
        ("torus:4x5", [20, 40, 4, 4]),
        ("torus:2x2", [4, 4, 2, 2]),
        ("hypercube:4", [16, 32, 4, 4]),
        ("binary-tree:15", [15, 14, 3, 6]),
        ("petersen", [10, 15, 3, 2]),
        ("gnp:9,1", [9, 36, 8, 1]),
        ("ring:1000000", [1_000_000, 1_000_000, 2, 500_000]),
    ];
    for (family, numbers) in expected {
        assert_eq!(figures(&described(family)[0]), json!(numbers), "{family}");
    }
}

#[test]
fn seeded_families_are_connected_and_their_titles_give_them_again() {
    let sparse = described(
        "random-tree:1..40 gnp:1..40,0.02 gnp:30,0 barabasi:3..40,2 disk:1..40,0.05 --seed 3",
    );
    assert!(sparse.iter().all(|object| object["connected"] == true));
    assert_eq!(titles("gnp:20,0.2 --seed 7"), ["gnp:20,0.2@7"]);
    let written = |arguments| {
        attractor(&format!("graph {arguments} --format edges"))
            .exits(0)
            .stdout
    };
    assert_eq!(
        written("gnp:20,0.2 --seed 7"),
        written("gnp:20,0.2@7 --seed 8")
    );
    assert_ne!(
        written("gnp:20,0.2 --seed 7"),
        written("gnp:20,0.2 --seed 8")
    );
    assert_eq!(
        written("complete:6 --order shuffle --seed 7"),
        written("complete:6 --order shuffle@7")
    );
    attractor("graph random-tree:5").says("the seed is");
    assert_eq!(attractor("graph random-tree:5@1 ring:3").stderr, "");
}

#[test]
fn random_graphs_have_the_edges_that_their_parameters_promise() {
    // 0.05 of 499,500 pairs is 24,975, with a standard deviation of 154.
    assert!(
        described("gnp:1000,0.05@1")[0]["edges"]
            .as_u64()
            .unwrap()
            .abs_diff(24_975)
            < 600
    );
    assert_eq!(described("barabasi:100,3@1")[0]["edges"], 97 * 3);
}

#[test]
fn a_seed_gives_the_same_network_in_every_release() {
    let arguments =
        "graph random-tree:7 gnp:7,0.3 barabasi:7,2 disk:7,0.4 --order shuffle --seed 1";
    snapshot("networks/seeded", &attractor(arguments).exits(0).stdout);
}

#[test]
fn ranges_step_stride_and_double() {
    assert_eq!(
        titles("ring:3..5 -g path:2"),
        ["ring:3", "ring:4", "ring:5", "path:2"]
    );
    assert_eq!(titles("ring:10..35+10"), ["ring:10", "ring:20", "ring:30"]);
    assert_eq!(titles("ring:8..32*2"), ["ring:8", "ring:16", "ring:32"]);
    assert_eq!(titles("gnp:4..8x2,0.5@1"), ["gnp:4,0.5@1", "gnp:8,0.5@1"]);
    assert_eq!(
        titles("grid:2x2..8x8x2"),
        ["grid:2x2", "grid:4x4", "grid:8x8"]
    );
    assert_eq!(titles("torus:3x3..3x4"), ["torus:3x3", "torus:3x4"]);
}

#[test]
fn a_census_lists_each_network_once_and_the_smallest_first() {
    // Connected rooted graphs, rooted trees, and connected rooted graphs with local orders.
    let counts: [(&str, &[usize]); 3] = [
        ("all", &[1, 1, 3, 11, 58, 407]),
        ("trees", &[1, 1, 2, 4, 9, 20, 48, 115]),
        ("all-orders", &[1, 1, 7, 428]),
    ];
    for (family, counts) in counts {
        let found = described(&format!("{family}:1..{}", counts.len()));
        let count = |n: usize| found.iter().filter(|object| object["nodes"] == n).count();
        assert_eq!(
            (1..=counts.len()).map(count).collect::<Vec<_>>(),
            counts,
            "{family}"
        );
        assert!(
            found.is_sorted_by_key(|object| (object["nodes"].as_u64(), object["edges"].as_u64()))
        );
        assert_eq!(
            found
                .iter()
                .map(|object| object["network"].as_str())
                .collect::<BTreeSet<_>>()
                .len(),
            found.len()
        );
    }
}

#[test]
fn a_network_that_cannot_be_built_says_why() {
    let refused = [
        "ring:2",
        "ring",
        "ring:five",
        "ring:8..3",
        "ring:3..9*1",
        "ring:5@1",
        "rign:5",
        "cycle:5",
        "wheel:5",
        "missing.dot",
        "grid:5",
        "grid:2x2..4x9",
        "gnp:10",
        "gnp:10,1.5",
        "barabasi:3,3",
        "path:0",
        "adj:1/",
        "adj:0",
        "adj:1,1/0",
        "adj:2/0",
        "ring:5 --root 5",
        "ring:3..4 --format dot",
    ];
    let report = |arguments| {
        format!(
            "$ attractor graph {arguments}\n{}\n",
            attractor(&format!("graph {arguments}")).exits(2).stderr
        )
    };
    snapshot("networks/refusals", &refused.map(report).concat());
}

#[test]
fn a_size_past_a_limit_is_refused_before_anything_is_built() {
    for (family, limit) in [
        ("ring:10000001", "10,000,000 nodes"),
        ("ring:99999999999999999999", "10,000,000 nodes"),
        ("hypercube:64", "10,000,000 nodes"),
        ("grid:100000x100000", "10,000,000 nodes"),
        ("complete:10001", "50,000,000 edges"),
        ("gnp:1000000,0.5", "50,000,000 edges"),
        ("path:1..1000001", "1,000,000 networks"),
        ("ring:3..100000", "100,000,000 nodes and edges"),
        ("all:9", "the largest is `all:8`"),
        ("all-orders:6", "the largest is `all-orders:5`"),
    ] {
        attractor(&format!("graph {family}")).exits(2).says(limit);
    }
    assert_eq!(described("star:10000000")[0]["edges"], 9_999_999);
}

fn root(dot: &str, flags: &str) -> crate::support::Output {
    Folder::new()
        .with("g.dot", format!("graph {{ {dot} }}"))
        .run(&format!("graph g.dot --format json {flags}"))
}

#[test]
fn the_root_is_the_one_asked_for_else_the_marked_one_else_the_first() {
    for (dot, flags, expected) in [
        ("b -- a", "", "b"),
        ("a -- b; a [root=false] b [root=true]", "", "b"),
        ("a -- b; b [root=true]", "--root a", "a"),
        (
            "a -- b; b [label=\"New York\"]",
            "--root 'New York'",
            "New York",
        ),
        ("a -- b; b [label=\"New York\"]", "--root b", "New York"),
        (
            "a -- b -- c; a [label=X] b [label=X] c [label=Y]",
            "--root Y",
            "c",
        ),
        (
            "node [algo=\"non_root.ml\"] a -- b; b [algo=\"root.ml\"]",
            "",
            "b",
        ),
        ("a -- b -- c; b, c [algo=\"root.ml\"]", "", "a"),
        ("1 -- -2", "--root -2", "-2"),
    ] {
        assert_eq!(
            root(dot, flags).exits(0).last()["root"],
            expected,
            "{dot} {flags}"
        );
    }
}

#[test]
fn a_root_in_doubt_is_never_guessed_in_silence() {
    root("node [root=1] a -- b", "")
        .exits(2)
        .says("several roots: `a` and `b`");
    root("a -- b; b [root=maybe]", "")
        .exits(2)
        .says("not true or false");
    root("node [label=X] a -- b", "--root X")
        .exits(2)
        .says("2 nodes of `g.dot` have the label `X`");
    root("Denver -- Boston", "--root denver")
        .exits(2)
        .says("did you mean `Denver`?");
    root("0 [label=1] 1 [label=2] 0 -- 1", "--root 1")
        .exits(0)
        .says("the node with id 0");
}

#[test]
fn a_disconnected_graph_is_described_but_is_no_network() {
    let dot = "x -- y; a -- b -- c; z; b [root=true]";
    let whole = root(dot, "").exits(0).last();
    assert_eq!(
        (figures(&whole), &whole["connected"]),
        (json!([6, 3, 2, null]), &json!(false))
    );
    let largest = root(dot, "--largest-component")
        .says("dropped 3 nodes")
        .last();
    assert_eq!(
        (figures(&largest), &largest["root"]),
        (json!([3, 2, 2, 2]), &json!("b"))
    );
    root(dot, "--largest-component --root x")
        .exits(2)
        .says("not in the largest component");
    let refusal = attractor::Network::parse("adj:1/0/3,4/2/2")
        .unwrap_err()
        .to_string();
    assert!(
        refusal.contains("3 nodes: `2`, `3` and `4`") && refusal.contains("--largest-component"),
        "{refusal}"
    );
}

#[test]
fn awkward_names_stay_text_in_every_written_file() {
    let csv = "source,target,weight\n\"a \"\"b\"\"\",node,2\nnode,</x>&,3\n</x>&,back\\,4\nback\\,#1,5\nx,#1,6\nx,\"a,b\",7\n";
    let folder = Folder::new().with("g.csv", csv);
    let edges = |file: &str| {
        folder
            .run(&format!("graph {file} --format edges"))
            .exits(0)
            .stdout
    };
    for format in ["dot", "graphml", "edges"] {
        folder.write(
            &format!("g.{format}"),
            folder
                .run(&format!("graph g.csv --root x --format {format}"))
                .exits(0)
                .stdout,
        );
        assert_eq!(
            edges(&format!("g.{format}")),
            edges("g.csv --root x"),
            "{format}"
        );
    }
    folder.write("escape.txt", "a \u{1b}[31mb\n");
    for format in ["text", "json", "dot", "graphml", "edges"] {
        assert!(
            !folder
                .run(&format!("graph escape.txt --format {format}"))
                .exits(0)
                .stdout
                .contains('\u{1b}')
        );
    }
}
