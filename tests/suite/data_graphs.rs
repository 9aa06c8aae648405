//! Public graph files, against figures that another library computed.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Folder, attractor, data};

/// The rows of `expected.tsv`, and each file's path quoted for a shell.
fn rows() -> Vec<(String, Vec<String>)> {
    let table = std::fs::read_to_string(data("graphs/expected.tsv")).unwrap();
    let row = |line: &str| {
        let cells: Vec<String> = line.split('\t').map(String::from).collect();
        (
            shlex::try_quote(data("graphs").join(&cells[0]).to_str().unwrap())
                .unwrap()
                .into_owned(),
            cells,
        )
    };
    table.lines().skip(1).map(row).collect()
}

#[test]
#[ignore = "needs ATTRACTOR_DATA"]
fn every_file_gives_its_expected_figures() {
    assert!(rows().len() >= 24);
    for (path, cells) in rows() {
        let output = attractor(&format!("graph {path} --format json")).exits(0);
        let graphs = output.json();
        for (key, cell) in ["nodes", "edges", "connected", "max_degree", "diameter"]
            .iter()
            .zip(&cells[1..])
        {
            assert_eq!(
                graphs[0][key],
                cell.parse().unwrap_or(Value::Null),
                "{key} of {path}"
            );
        }
        for (name, value) in cells[6]
            .split("; ")
            .filter_map(|note| note.split_once(": "))
        {
            let edges = || {
                graphs
                    .iter()
                    .map(|graph| graph["edges"].to_string())
                    .collect::<Vec<_>>()
                    .join(",")
            };
            match name {
                "parallel or reverse edges merged" => {
                    assert!(
                        output.stderr.contains(&format!("merged {value} ")),
                        "{path}"
                    )
                }
                "self-loops dropped" => {
                    assert!(
                        output.stderr.contains(&format!("dropped {value} loop")),
                        "{path}"
                    )
                }
                "components" => assert_eq!(graphs[0]["components"].to_string(), value),
                "edges of all six" => assert_eq!(edges(), value),
                _ => {}
            }
        }
    }
}

#[test]
#[ignore = "needs ATTRACTOR_DATA"]
fn every_file_written_again_has_the_same_root_and_local_orders() {
    let folder = Folder::new();
    let orders = |path: &str| {
        let text = folder.run(&format!("graph {path} --all")).exits(0).stdout;
        text.lines()
            .skip(1)
            .filter(|line| !line.contains(" attributes  "))
            .collect::<Vec<_>>()
            .join("\n")
    };
    for (path, _) in rows()
        .into_iter()
        .filter(|(path, _)| !path.contains("connected4"))
    {
        for format in ["dot", "graphml", "edges"] {
            let name = format!("copy.{format}");
            folder.write(
                &name,
                folder
                    .run(&format!("graph {path} --format {format}"))
                    .exits(0)
                    .stdout,
            );
            assert_eq!(orders(&name), orders(&path), "{path} as {format}");
        }
    }
}

#[test]
#[ignore = "needs ATTRACTOR_DATA"]
fn the_census_numbers_networks_as_the_reference_checker_does() {
    let reference = std::fs::read_to_string(data("expected/check.jsonl")).unwrap();
    let ours = attractor("graph all:2..4 --format json").exits(0).stdout;
    let spelled = |text: &str| {
        text.split('"')
            .filter(|word| word.starts_with("adj:"))
            .map(String::from)
            .collect::<BTreeSet<_>>()
    };
    assert_eq!(spelled(&ours), spelled(&reference));
}
