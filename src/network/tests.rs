//! What the command line cannot show, held against naive definitions.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde_json::json;

use super::graph::Network;
use super::load::{Disconnected, Loader};
use super::{Format, read};
use crate::base::rng::Rng;

fn all(text: &str) -> Vec<Network> {
    Loader::default().load(&[text]).unwrap()
}

fn one(text: &str) -> Network {
    Network::parse(text).unwrap()
}

fn file(format: Format, text: &str) -> Network {
    read::networks("file", text.into(), Some(format), &mut Vec::new())
        .unwrap()
        .remove(0)
}

fn each<T>(network: &Network, of: impl Fn(&Network, u32) -> T) -> Vec<T> {
    network.processors().map(|p| of(network, p)).collect()
}

#[test]
fn a_port_is_the_place_in_the_local_order_at_any_degree() {
    for network in (Loader {
        shuffle: Some(3),
        ..Loader::default()
    })
    .load(&["barabasi:120,6", "star:40"])
    .unwrap()
    {
        for (p, q) in network
            .processors()
            .flat_map(|p| network.processors().map(move |q| (p, q)))
        {
            assert_eq!(
                network.port(p, q),
                network.neighbours(p).iter().position(|&other| other == q)
            );
        }
    }
}

#[test]
fn the_diameter_is_the_largest_of_all_distances() {
    let families = [
        "all:1..6",
        "torus:1x2..7x8",
        "grid:2x3..9x10",
        "hypercube:0..5",
        "gnp:20..400+20,0.02",
        "disk:50..300+50,0.1",
        "random-tree:1..30",
    ];
    let unmarked = Network::spelled(one("torus:15x14").adjacency);
    for network in families.into_iter().flat_map(all).chain([unmarked]) {
        let naive = network
            .processors()
            .flat_map(|p| network.distances(p))
            .max()
            .unwrap();
        assert_eq!(network.diameter().unwrap(), naive, "{}", network.title());
        assert!(
            network.diameter_bounds(0).contains(&naive),
            "{}",
            network.title()
        );
    }
}

#[test]
fn a_search_for_the_diameter_stops_when_its_work_runs_out() {
    let bounds = Network::spelled(one("torus:30x30").adjacency).diameter_bounds(10_000);
    assert!(*bounds.start() == 30 && *bounds.end() > 30, "{bounds:?}");
}

#[test]
fn a_family_ring_turns_upwards_and_any_other_towards_the_first_neighbour_of_its_root() {
    let ring = one("ring:5").with_root(3);
    assert_eq!(each(&ring, Network::right), [1, 2, 3, 4, 0].map(Some));
    assert_eq!(each(&ring, Network::left), [4, 0, 1, 2, 3].map(Some));
    assert_eq!(each(&ring, Network::index), [2, 3, 4, 0, 1]);
    let spelled = one("adj:3,1/0,2/1,3/0,2");
    assert_eq!(each(&spelled, Network::right), [3, 0, 1, 2].map(Some));
    assert_eq!(each(&spelled, Network::index), [0, 3, 2, 1]);
}

#[test]
fn a_line_starts_at_its_root_and_a_tree_hangs_from_it() {
    let line = one("path:3").with_root(2);
    assert!(line.is_line() && line.is_tree() && !line.is_ring());
    assert_eq!(each(&line, Network::right), [None, Some(0), Some(1)]);
    assert_eq!(each(&line, Network::left), [Some(1), Some(2), None]);
    assert!(!one("path:3").with_root(1).is_line() && one("path:1").is_line());
    assert_eq!(
        each(&one("binary-tree:4").with_root(1), Network::parent),
        [Some(1), None, Some(0), Some(1)]
    );
}

#[test]
fn two_triangles_are_no_ring() {
    let mut loader = Loader {
        disconnected: Disconnected::KeepWhole,
        ..Loader::default()
    };
    assert!(!loader.load(&["adj:1,2/0,2/0,1/4,5/3,5/3,4"]).unwrap()[0].is_ring());
}

#[test]
fn identifiers_come_from_the_file_or_are_refused() {
    let ids = |network: Network| {
        network
            .check_ids()
            .map(|()| each(&network, Network::id))
            .map_err(|e| e.to_string())
    };
    let dot = |text| ids(file(Format::Dot, text));
    assert_eq!(dot("graph { 7 -- 3 }").unwrap(), [0, 1]);
    assert_eq!(dot("graph { a [id=7] b [id=-3] a -- b }").unwrap(), [7, -3]);
    assert_eq!(
        ids(file(Format::Gml, "graph [ node [ id 9 ] node [ id 4 ] ]")).unwrap(),
        [9, 4]
    );
    let graphml = "<graphml><key id='k' attr.name='id'/><graph><node id='1'><data key='k'>8</data></node></graph></graphml>";
    assert_eq!(ids(file(Format::Graphml, graphml)).unwrap(), [8]);
    assert!(
        dot("graph { a [id=7] a -- b }")
            .unwrap_err()
            .contains("`b` has no id")
    );
    assert!(
        dot("graph { node [id=7] a -- b }")
            .unwrap_err()
            .contains("`a` and `b` both have the id 7")
    );
    assert!(
        dot("graph { a [id=x] }")
            .unwrap_err()
            .contains("`a` has the id `x`")
    );
    let shuffled = ids(one("ring:9").with_shuffled_ids(1)).unwrap();
    assert!(!shuffled.is_sorted() && BTreeSet::from_iter(shuffled).into_iter().eq(0..9));
}

#[test]
fn a_saved_network_comes_back_whole() {
    assert_eq!(one("ring:1000").to_json(), json!("ring:1000"));
    assert_eq!(one("disk:9,0.5@4").to_json(), json!("disk:9,0.5@4"));
    let shuffled = Loader {
        shuffle: Some(1),
        root: Some("2"),
        ..Loader::default()
    }
    .load(&["ring:7", "disk:9,0.5"]);
    let read = file(
        Format::Dot,
        "graph { K=4 b [label=Bee, id=5] a [id=2] c [id=9] c -- a [w=3] a -- b }",
    )
    .with_root(1);
    for network in shuffled
        .unwrap()
        .into_iter()
        .chain([one("grid:2x3").with_shuffled_ids(2), read])
    {
        let back = Network::from_json(&network.to_json()).unwrap();
        let facts = |n: &Network| {
            (
                n.title().to_owned(),
                n.to_dot(),
                each(n, |n, p| (n.name(p).into_owned(), n.id(p), n.right(p))),
            )
        };
        assert_eq!(facts(&back), facts(&network));
    }
}

#[test]
fn a_damaged_saved_network_is_refused() {
    let damaged = [
        json!(5),
        json!("Cargo.toml"),
        json!("ring:3..5"),
        json!({"title": "ring:3", "root": 3}),
        json!({"title": "ring:3", "ids": [1, 1, 2]}),
        json!({"title": "ring:3", "neighbours": "1/0,2/1"}),
        json!({"title": "ring:2", "neighbours": "1/0"}),
        json!({"title": "f", "neighbours": "1/"}),
        json!({"title": "f", "neighbours": "/"}),
        json!({"title": "f", "neighbours": "1/0", "nodes": ["a"]}),
        json!({"title": "f", "neighbours": "1/0", "link_attributes": {"w": [[0, 7, "1"]]}}),
    ];
    for json in damaged {
        assert!(Network::from_json(&json).is_err(), "{json}");
    }
}

#[test]
fn every_local_order_survives_every_writer() {
    let shuffled = Loader {
        shuffle: Some(5),
        root: Some("4"),
        ..Loader::default()
    }
    .load(&["complete:9", "gnp:60,0.1"]);
    for network in all("all-orders:1..4").into_iter().chain(shuffled.unwrap()) {
        let written = [
            (Format::Dot, network.to_dot()),
            (Format::Graphml, network.to_graphml()),
            (Format::Edges, network.to_edge_list()),
        ];
        for (format, text) in written {
            let back = file(format, &text);
            assert_eq!(back.adjacency(), network.adjacency(), "{text}");
            assert_eq!(back.node_attribute("root", network.root()), Some("true"));
        }
    }
}

#[test]
fn orders_that_some_order_of_edges_gives_are_written_without_attributes() {
    for seed in 0..50 {
        let mut lines: Vec<String> = (0..8)
            .flat_map(|p| (0..p).map(move |q| format!("{p} {q}\n")))
            .collect();
        Rng::new(seed, 0).shuffle(&mut lines);
        assert!(
            !file(Format::Edges, &lines.concat())
                .to_dot()
                .contains("local_order")
        );
    }
}

#[test]
fn random_trees_are_uniform_over_the_sixteen_that_cayley_counts() {
    let mut counts = BTreeMap::new();
    for seed in 0..3200 {
        *counts
            .entry(one(&format!("random-tree:4@{seed}")).adjacency())
            .or_insert(0) += 1;
    }
    assert!(
        counts.len() == 16 && counts.values().all(|count| (150..250).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn a_disk_network_joins_exactly_the_points_within_its_radius() {
    let mut rng = Rng::new(1, 0);
    let points: Vec<_> = (0..200).map(|_| (rng.unit(), rng.unit())).collect();
    for radius in [0.0, 0.03, 0.1, 0.25, 2.0] {
        let near = |&(p, q): &(usize, usize)| {
            f64::hypot(points[p].0 - points[q].0, points[p].1 - points[q].1) <= radius
        };
        let naive = (0..200)
            .flat_map(|q| (0..q).map(move |p| (p, q)))
            .filter(near)
            .map(|(p, q)| (p as u32, q as u32));
        assert_eq!(
            BTreeSet::from_iter(super::random::disk(&points, radius).drawn),
            naive.collect()
        );
    }
}

#[test]
fn automorphisms_are_the_permutations_that_keep_the_links_and_the_root() {
    for network in all("all:1..6") {
        let keeps = |images: &Vec<u32>| {
            let image = |p: u32| images[p as usize];
            let mut links = network.adjacency.links();
            image(network.root()) == network.root()
                && links.all(|(p, q)| network.port(image(p), image(q)).is_some())
        };
        let permutations = network.processors().permutations(network.size() as usize);
        let expected: Vec<_> = permutations.filter(keeps).collect();
        assert_eq!(network.automorphisms(), expected, "{}", network.title());
    }
}
