//! Small cases, with their answers from the manual, at the edges of what the seeded tests cover.

use serde_json::Value as Json;

use crate::support::{Folder, Output};

/// The report on a protocol on `path:2`, from each engine.
fn reports(source: &str) -> [Json; 2] {
    let folder = Folder::new().with("case.gc", format!("Protocol Case {source}"));
    ["explicit", "symbolic"].map(|engine| {
        folder
            .run(&format!(
                "check case.gc -g path:2 --engine {engine} --format json"
            ))
            .last()
    })
}

#[test]
fn a_move_keeps_the_variables_that_it_neither_reads_nor_writes() {
    let source = r#"Variables x_p ∈ 0..1  y_p ∈ 0..1
        Actions Clear :: x_p = 1 --> x_p := 0
        Claims "kept" :: closed y_r = 1  "lost" :: from x_r = 1 : eventually y_r = 0"#;
    for report in reports(source) {
        assert_eq!(
            [&report["claims"]["kept"], &report["claims"]["lost"]],
            ["holds", "fails"]
        );
    }
}

#[test]
fn a_mover_in_an_empty_set_is_missed_in_a_terminal_configuration_too() {
    let source = r#"Variables x_p ∈ 0..1
        Actions Clear :: x_p = 1 --> x_p := 0
        Claims
          "in the set" :: always ∃ q ∈ {a ∈ V : x_a = 1} : moved(q)
          "in the body" :: always ∃ q ∈ V : x_q = 1 ∧ moved(q)
          "anyone" :: always ∃ q ∈ V : moved(q)
          "constant" :: from terminal : always n > 2 ∧ moved(r)"#;
    for report in reports(source) {
        let verdicts =
            ["in the set", "in the body", "anyone", "constant"].map(|name| &report["claims"][name]);
        assert_eq!(verdicts, ["fails", "fails", "holds", "holds"]);
        assert_eq!(report["vacuous"], serde_json::json!(["constant"]));
    }
}

#[test]
fn a_definition_makes_the_same_demands_as_its_body() {
    let source = r#"Variables x_p ∈ 0..1
        Actions Clear :: x_p = 1 --> x_p := 0
        Specification
          Quiet ≡ ¬terminal ∨ ¬moved(r)
          Busy ≡ ¬terminal ∧ ∃ q ∈ V : moved(q)
          Never ≡ ∀ q ∈ V : x_q > 1 ⇒ moved(q)
          Wild ≡ ∀ q ∈ V : x_q > 1 ⇒ x_r = 0
        Claims "quiet" :: always Quiet  "busy" :: always Busy  "never" :: always Never  "wild" :: always Wild"#;
    for report in reports(source) {
        assert_eq!(
            [&report["claims"]["quiet"], &report["claims"]["busy"]],
            ["holds", "fails"]
        );
        assert_eq!(report["vacuous"], serde_json::json!(["never", "wild"]));
    }
}

#[test]
fn the_first_step_after_an_opening_configuration_can_end_the_stretch() {
    let source = r#"Variables x_p ∈ 0..1
        Actions for p = r  Clear :: x_p = 1 --> x_p := 0
        Claims
          "none" :: between x_r = 1 and next moved(r) : count(moved(r)) = 0
          "one" :: between x_r = 1 and next moved(r) : count(moved(r)) = 1"#;
    for report in reports(source) {
        assert_eq!(
            [&report["claims"]["none"], &report["claims"]["one"]],
            ["holds", "fails"]
        );
    }
}

fn with_statement(statement: &str) -> Folder {
    let source = format!(
        "Protocol Case
         Assume network ring  distance 2
         Constants K = 5  AtRoot = N_r
         Variables x_p ∈ 0..K - 1  y_p ∈ 0..K - 1  f_p[q ∈ V] ∈ Bool  P_p ∈ V  D_p ∈ N_p  S_p ⊆ N_p
         Macros Near(a) = N_a ∪ {{a}}  Key(a) = (x_a, id_a)
         Actions Move :: true --> {statement}"
    );
    Folder::new().with("case.gc", source)
}

fn lint(statement: &str) -> Output {
    with_statement(statement).run("lint case.gc")
}

#[test]
fn roundabout_ways_to_learn_a_position_are_refused() {
    for statement in [
        "for q ∈ {p, left_p} do x_p := x_p + x_q",
        "for q ∈ {left_p, right_p} do x_p := x_{D_p} + id_q",
        "for q ∈ {p, left_p} do f_p[q] := ¬f_q[p]",
        "for q ∈ {left_p, right_p} do { x_p := (x_p + y_q) mod 2; x_p := (x_p + y_q) mod 3 }",
        "P_p := argmin(0 : q ∈ ({p} ∩ N_{left_p}) ∪ N_p)",
        "P_p := argmin(0 : q ∈ (∅ ∩ N_{left_p}) ∪ N_p)",
        "P_p := argmin(id_q + choose(0..1) : q ∈ {left_p, right_p})",
        "D_p := r; P_p := argmin(0 : q ∈ N_p ∪ {D_p}); D_p := left_p",
        "for a ∈ N_p do { P_p := argmin(0 : q ∈ S_p); S_p := N_a }; S_p := ∅",
    ] {
        assert!(
            lint(statement)
                .says("no processor knows the positions")
                .status
                > 0,
            "{statement}"
        );
    }
}

#[test]
fn sets_whose_order_cannot_show_are_accepted() {
    for statement in [
        "for q ∈ {left_p, right_p} do x_p := (x_p + x_q + 1) mod K",
        "for q ∈ {p, left_p} do x_p := max(x_p, y_q)",
        "for q ∈ {p, left_p, D_p} ∖ {p} do { x_p := x_p + x_q; x_p := x_p - y_q }",
        "for q ∈ {p, left_p} do f_p[q] := ¬f_p[q]",
        "P_p := argmin(Key(q) : q ∈ {left_p, right_p})",
        "P_p := argmin(id_q : q ∈ N_p ∪ {r})",
        "P_p := argmin((random(0..1), id_q) : q ∈ {left_p, right_p})",
        "P_p := argmin(x_q : q ∈ Near(p) ∪ {D_p})",
        "P_p := argmin(x_q : q ∈ Near(left_p))",
        "P_p := argmin(x_q : q ∈ {left_p, right_p} ∩ N_p)",
        "P_p := argmin(x_q : q ∈ N_p ∪ (N_{left_p} ∩ N_p))",
        "D_p := left_p; S_p := S_p ∪ {D_p}; P_p := argmin(x_q : q ∈ S_p ∪ {D_p, p})",
        "P_p := argmin(0 : q ∈ AtRoot)",
    ] {
        let output = lint(statement);
        assert_eq!(
            output.status, 0,
            "{statement}\n{}{}",
            output.stdout, output.stderr
        );
    }
}

#[test]
fn constants_and_assigned_variables_keep_the_local_order() {
    // Processor 2 is first in the local orders of the other two.
    let run = |statement: &str, p: usize| {
        let flags = format!("-g adj:2,1/2,0/0,1 --schedule {p}:Move --seed 1 --format json");
        with_statement(statement)
            .run(&format!("run case.gc {flags}"))
            .last()["final"]["P"][p]
            .clone()
    };
    assert_eq!(run("P_p := argmin(0 : q ∈ AtRoot)", 1), "2");
    // The value comes in the order of processor 2, where 0 is first.
    assert_eq!(
        run(
            "S_p := Near(min_{≻_p}(N_p)) ∩ N_p; P_p := argmin(0 : q ∈ S_p)",
            1
        ),
        "2"
    );
}
