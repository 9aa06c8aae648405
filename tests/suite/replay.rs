//! `attractor replay`: a saved trace is held against its protocol.

use crate::support::{Folder, snapshot};

/// Every kind of value, a label that repeats, an argument, a choice and a draw.
const RICH: &str = "Protocol Rich
Constants K = 3
Variables
  a_p ∈ N_p ∪ {⊥, Lost}
  s_p ⊆ N_p
  t_p ∈ {(i, q) : i ∈ 0..1, q ∈ N_p}
  w_p[q ∈ N_p] ∈ 0..K
Actions
  Point(q ∈ N_p) :: a_p ≠ q --> a_p := q; w_p[q] := random(0..K)
  Drop :: s_p ≠ ∅ --> s_p := s_p ∖ {choose(s_p)}; a_p := Lost
  Drop :: true --> s_p := N_p; t_p := (random(0..1), choose(N_p))";

/// Two processors copy the value of the root.
const SAVED: &str = r#"{"trace":1,"protocol":"KState","file":"k-state","network":"ring:3","constants":{"K":3},"daemon":"central","processors":["0","1","2"],"initial":{"S":[0,1,2]}}
{"step":1,"round":1,"moves":[{"processor":"1","action":"Other","writes":{"S":0}}]}
{"step":2,"round":1,"moves":[{"processor":"2","action":"Other","writes":{"S":0}}]}
{"steps":2,"moves":2,"rounds":1,"legitimate":true,"final":{"S":[0,0,0]}}
"#;

#[test]
fn a_saved_run_replays_to_the_same_trace_without_its_graph_file() {
    for daemon in [
        "central",
        "locally-central",
        "distributed",
        "synchronous",
        "oldest-first",
    ] {
        let folder = Folder::new()
            .with("rich.gc", RICH)
            .with("g.dot", "graph { \"x y\" -- b -- c -- d -- b }");
        let flags = format!(
            "-g g.dot --root c --order shuffle --set K=n+1 --daemon {daemon} --fault 0:1 --fault 9:2"
        );
        let saved = folder
            .run(&format!(
                "run rich.gc {flags} --steps 30 --seed 5 --format json"
            ))
            .exits(0);
        folder.write("out/t.json", &saved.stdout);
        std::fs::remove_file(folder.path().join("g.dot")).unwrap();
        let again = folder.run("replay out/t.json --format json").exits(0);
        assert_eq!(again.json()[..31], saved.json()[..31]);
        assert_eq!(again.last()["final"], saved.last()["final"]);
    }
}

#[test]
fn a_trace_keeps_its_constants_and_finds_a_protocol_above_it() {
    let folder = Folder::new().with("rich.gc", RICH);
    folder.write(
        "work/out/t.json",
        folder
            .run("run rich.gc -g ring:3 --steps 20 --format json")
            .exits(0)
            .stdout,
    );
    std::fs::remove_file(folder.path().join("rich.gc")).unwrap();
    folder
        .run("replay work/out/t.json")
        .exits(2)
        .says("--protocol");
    folder.write("work/rich.gc", RICH.replace("K = 3", "K = 1"));
    folder.run("replay work/out/t.json").exits(0).says("K = 3");
}

#[test]
fn a_trace_may_be_saved_again_by_other_programs() {
    let pretty = SAVED.replace(',', ",\n  ");
    for text in [
        SAVED,
        &format!("\u{feff}{}\r\n\r\n", SAVED.replace('\n', "\r\n")),
        &pretty,
    ] {
        Folder::new()
            .pipe("replay -", text)
            .exits(0)
            .says("2 steps, 2 moves, 1 round");
    }
}

#[test]
fn the_first_difference_is_reported() {
    let second = r#"{"processor":"2","action":"Other","writes":{"S":0}}"#;
    let edits = [
        (
            r#""1","action":"Other","writes":{"S":0}"#,
            r#""1","action":"Other","writes":{"S":2}"#,
            1,
        ),
        (r#""processor":"2""#, r#""processor":"1""#, 1),
        (r#""processor":"2""#, r#""processor":"7""#, 1),
        (r#""2","action":"Other""#, r#""2","action":"Bottom""#, 1),
        (second, "", 1),
        (second, &format!("{second},{second}"), 1),
        (r#""step":2,"round":1"#, r#""step":2,"round":2"#, 1),
        ("central", "synchronous", 1),
        ("[0,1,2]", "[0,1,3]", 1),
        (r#""initial":{"S""#, r#""initial":{"T""#, 1),
        ("[0,0,0]", "[0,0,1]", 1),
        (r#""steps":2"#, r#""steps":3"#, 1),
        ("true", "false", 1),
        (r#""daemon""#, r#""loop":0,"daemon""#, 1),
        ("[0,1,2]", "[0,1]", 2),
        (r#""trace":1"#, r#""trace":2"#, 2),
        (r#""round":1,"#, "", 2),
        ("central", "lazy", 2),
        ("ring:3", "ring:4", 2),
        ("[0,0,0]}}\n", "[0,", 2),
        (SAVED, "KState on ring:3", 2),
        (SAVED, "", 2),
    ];
    let report = |(old, new, status): (&str, &str, i32)| {
        let output = Folder::new()
            .with("t.json", SAVED.replacen(old, new, 1))
            .run("replay t.json")
            .exits(status);
        format!(
            "// {} → {new}\n{}",
            if old == SAVED { "all" } else { old.trim() },
            output.stderr
        )
    };
    snapshot("run/replay", &edits.map(report).join("\n"));
}
