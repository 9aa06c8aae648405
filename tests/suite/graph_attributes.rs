//! What a graph file's attributes and arrows mean to a protocol.

use crate::graph_formats::sample;
use crate::readers::read;
use crate::support::{Folder, Output};

fn with_samples(names: &[&str]) -> Folder {
    names.iter().fold(Folder::new(), |folder, name| {
        folder.with(name, sample(name))
    })
}

/// A protocol that does nothing, and claims something of its constants and inputs.
fn claim(declarations: &str, condition: &str, name: &str, graph: &str) -> Output {
    let protocol = format!(
        "Protocol P\n{declarations}\nVariables x_p ∈ Bool\nActions Set :: ¬x_p --> x_p := true\n\
         Specification Legitimate ≡ terminal\nClaims \"it\" :: always {condition}\n"
    );
    Folder::new()
        .with("p.gc", protocol)
        .with(name, graph)
        .run(&format!("check p.gc -g {name}"))
}

#[test]
fn an_input_takes_no_attribute_of_another_case_that_means_something_else() {
    with_samples(&["captured-input.gc", "id.dot"])
        .run("check captured-input.gc -g id.dot")
        .exits(0);
    for (input, attribute) in [
        ("ID", "Id"),
        ("Label", "label"),
        ("Width", "width"),
        ("Pos", "pos"),
    ] {
        let graph = format!("graph {{ a [{attribute}=10] b [{attribute}=20] a -- b }}");
        claim(
            &format!("Inputs {input}_p = 7"),
            &format!("∀ q ∈ V : {input}_q = 7"),
            "g.dot",
            &graph,
        )
        .exits(0)
        .says("takes its default");
    }
}

#[test]
fn a_trace_replays_with_the_inputs_that_it_ran_with() {
    let protocol = "Protocol Copy\nInputs ID_p = 7\nVariables x_p ∈ 0..20\n\
                    Actions Set :: x_p ≠ ID_p --> x_p := ID_p\nSpecification Legitimate ≡ terminal\n";
    let folder = with_samples(&["id.dot"]).with("copy.gc", protocol);
    let trace = folder
        .run("run copy.gc -g id.dot --init 'x = [0, 0]' --format json")
        .exits(0)
        .stdout;
    folder.write("new.jsonl", trace);
    folder.run("replay new.jsonl").exits(0).says("x := 7");
    // Saved by 0.1.0, in which `ID` took `id`.
    folder.write("old.jsonl", sample("captured-input.jsonl"));
    folder.run("replay old.jsonl").exits(0).says("x := 20");
}

#[test]
fn an_input_that_takes_an_attribute_of_another_case_says_so() {
    let weights = |table| {
        claim(
            "Inputs weight_p[q] = 1",
            "∀ p ∈ V : ∀ q ∈ N_p : weight_p[q] = 5",
            "g.csv",
            table,
        )
    };
    weights("Source,Target,Weight\na,b,5\n")
        .exits(0)
        .says("`weight` takes the edge attribute `Weight`");
    weights("Source,Target,Weight,weight\na,b,6,5\n").exits(0);
    weights("Source,Target,Weight,WEIGHT\na,b,5,6\n")
        .exits(2)
        .says("`WEIGHT` and `Weight`");
}

#[test]
fn what_graphviz_draws_by_is_no_constant() {
    let checked = with_samples(&["fdp-k.dot"]).run("check k-state -g fdp-k.dot");
    checked.exits(0).says("K = 3,").says("is for Graphviz");
    for (constant, attributes, value) in [
        ("K", "K=5", 5),
        ("K", "layout=neato; K=5", 5),
        ("K", "layout=sfdp; K=5", 1),
        ("K", "K=0.3", 1),
        ("K", "K=0.3; k=5", 5),
        ("Size", "size=\"7,7\"", 1),
        ("Size", "Size=4", 4),
        ("levels", "levels=4", 1),
    ] {
        let graph = format!("graph {{ {attributes}; a -- b }}");
        claim(
            &format!("Constants {constant} = 1"),
            &format!("{constant} = {value}"),
            "g.dot",
            &graph,
        )
        .exits(0);
    }
    claim(
        "Constants Size = 1",
        "Size = 4",
        "g.gml",
        "graph [ size 4 node [ id 1 ] ]",
    )
    .exits(0);
}

/// The processors of a ring in the order in which K-state's token visits them after the root.
fn circuit(folder: &Folder, network: &str) -> String {
    let run = folder.run(&format!(
        "run k-state -g {network} --init 'S = [0, 0, 0, 0]' --steps 4 --format json"
    ));
    let movers = run
        .exits(0)
        .json()
        .into_iter()
        .filter_map(|line| Some(line["moves"][0]["processor"].as_str()?.to_owned()));
    movers.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_ring_whose_arrows_all_agree_turns_with_them() {
    let folder = with_samples(&["directed-ring.dot"]);
    assert_eq!(circuit(&folder, "directed-ring.dot"), "root p2 p3 p4");
    assert_eq!(
        circuit(&folder, "directed-ring.dot --root p3"),
        "p3 p4 root p2"
    );
    for seed in 0..4 {
        assert_eq!(
            circuit(
                &folder,
                &format!("directed-ring.dot --order shuffle@{seed}")
            ),
            "root p2 p3 p4"
        );
    }
    for format in ["dot", "graphml", "edges"] {
        let copy = folder
            .run(&format!("graph directed-ring.dot --format {format}"))
            .exits(0)
            .stdout;
        folder.write(&format!("copy.{format}"), copy);
        assert_eq!(
            circuit(&folder, &format!("copy.{format}")),
            "root p2 p3 p4",
            "{format}"
        );
    }
    let trace = folder
        .run("run k-state -g directed-ring.dot --init 'S = [0, 0, 0, 0]' --steps 4 --format json");
    folder.write("trace.jsonl", trace.stdout);
    folder.run("replay trace.jsonl").exits(0);
}

#[test]
fn every_format_has_its_arrows_and_arrows_that_disagree_turn_nothing() {
    let gml = "graph [ node [id 1] node [id 2] node [id 3] node [id 4] edge [source 4 target 1] \
               edge [source 1 target 2] edge [source 2 target 3] edge [source 3 target 4] directed 1 ]";
    let json = r#"{"directed": true, "nodes": [{"id": 1}, {"id": 2}, {"id": 3}, {"id": 4}], "edges": [
        {"source": 4, "target": 1}, {"source": 1, "target": 2}, {"source": 2, "target": 3}, {"source": 3, "target": 4}]}"#;
    for (name, content, expected) in [
        ("g.gml", gml, "1 2 3 4"),
        ("g.json", json, "1 2 3 4"),
        ("g.gr", "p sp 4 4\na 4 1\na 1 2\na 2 3\na 3 4\n", "1 2 3 4"),
        ("g.edges", "4 -> 1\n1 -> 2\n3 <- 2\n3 -> 4\n", "1 2 3 4"),
        (
            "g.dot",
            "digraph { x -> y; 4 -> 1 -> 2 -> 3 -> 4 }",
            "1 2 3 4",
        ),
        (
            "g.dot",
            "digraph { edge [dir=back] 1 -> 4 -> 3 -> 2 -> 1 }",
            "1 2 3 4",
        ),
        ("g.dot", "digraph { 4 -> 1 -> 2 -> 3; 4 -> 3 }", "1 4 3 2"),
        ("g.dot", "graph { 4 -- 1 -- 2 -- 3 -- 4 }", "1 4 3 2"),
    ] {
        let folder = Folder::new().with(name, content);
        assert_eq!(
            circuit(&folder, &format!("{name} --root 1 --largest-component")),
            expected,
            "{content}"
        );
    }
}

#[test]
fn name_is_a_label() {
    let folder = with_samples(&["igraph-names.graphml"])
        .with("g.dot", "graph { a [name=Ann] b [name=Bo] a -- b }");
    let root = |arguments| {
        folder
            .run(&format!("graph {arguments} --format json"))
            .exits(0)
            .last()["root"]
            .clone()
    };
    assert_eq!(root("igraph-names.graphml --root c"), "c");
    assert_eq!(root("igraph-names.graphml --root n2"), "c");
    assert_eq!(root("g.dot --root Bo"), "b");
}

#[test]
fn the_root_is_found_in_another_unicode_form() {
    let found = Folder::new()
        .with("g.edges", "Bern Zu\u{308}rich\n")
        .run("graph g.edges --root Zürich --format json");
    assert_eq!(found.exits(0).last()["root"], "Zu\u{308}rich");
}

#[test]
fn a_weight_that_an_edge_list_cannot_hold_is_not_lost_in_silence() {
    read("g.csv", "source,target,weight\na,b,n/a\n", "edges")
        .exits(0)
        .says("but a numeric `weight`");
}

#[test]
fn graphml_is_written_with_the_types_of_its_values() {
    read("weights.dot", sample("weights.dot"), "graphml")
        .says(r#"attr.name="weight" attr.type="long""#)
        .says(r#"attr.name="root" attr.type="boolean""#);
    let dot =
        r#"graph { a [x=1, zip="007", label=5, mixed=1] b [x=2.5, zip=12, mixed=true] a -- b }"#;
    let written = read("g.dot", dot, "graphml").stdout;
    for (name, kind) in [
        ("x", "double"),
        ("zip", "string"),
        ("label", "string"),
        ("mixed", "string"),
    ] {
        assert!(
            written.contains(&format!(r#"attr.name="{name}" attr.type="{kind}""#)),
            "{written}"
        );
    }
}

#[test]
fn a_fraction_is_refused_with_the_flag_that_scales_it() {
    let folder = with_samples(&["fraction.edgelist"]);
    folder
        .run("run shortest-paths -g fraction.edgelist")
        .exits(2)
        .says("--scale weight=100");
    folder
        .run("run shortest-paths -g fraction.edgelist --scale weight=100")
        .exits(0);
    let scaled = |flags| folder.run(&format!("graph fraction.edgelist --format edges {flags}"));
    assert_eq!(
        scaled("--scale weight=100")
            .says("a b 250\nb c 125\n")
            .stderr,
        ""
    );
    scaled("--scale Weight=1")
        .says("a b 3\nb c 1\n")
        .says("rounded 2 values");
    scaled("--scale weight=0.3")
        .says("a b 1\nb c 0\n")
        .says("1 of them to 0");
    scaled("--scale wieght=2").exits(2).says("it has `weight`");
    scaled("--scale weight=1e30").exits(2).says("past 64 bits");
    scaled("--scale weight=2 --scale weight=3")
        .exits(2)
        .says("twice");
    for flag in [
        "--scale weight",
        "--scale weight=0",
        "--scale weight=-1",
        "--scale weight=inf",
    ] {
        scaled(flag).exits(2).says("positive factor");
    }
}

#[test]
fn scaling_is_exact_in_decimal_and_reaches_nodes_too() {
    let folder = Folder::new().with(
        "g.dot",
        r#"graph { a [w=1.005] b [w="-2.5e-2"] a -- b [w=.1, s=x] }"#,
    );
    let scaled = folder.run("graph g.dot --format dot --scale w=100");
    scaled.says("w=101]").says(r#"b [w="-3"]"#).says("w=10]");
    folder
        .run("graph g.dot --scale s=2")
        .exits(2)
        .says("`x` is not a number");
}
