//! What the language means, in each of its spellings. The expected values are worked out from its definition.

use serde_json::{Value, json};

use crate::diagnostics::cases;
use crate::support::{Folder, attractor};

/// A triangle 0, 1, 2 with a tail 3. The local orders of 1 and 2 do not ascend.
const KITE: &str = "adj:1,2/2,0/3,0,1/2";

/// Each condition is true on the kite.
#[track_caller]
fn all_hold(conditions: &[&str]) {
    let mut text = "Protocol Facts Constants k = 2".to_owned();
    let mut start = String::new();
    for (i, condition) in conditions.iter().enumerate() {
        text += &format!("\nVariables x{i}_p ∈ Bool Specification F{i} ≡ {condition}");
        start += &format!("x{i}_p := F{i};");
    }
    text += "\nSpecification One = only({q ∈ V : id_q = 1})  Two = only({q ∈ V : id_q = 2})";
    let folder = Folder::new().with("facts.gc", text);
    let run = folder.run(&format!(
        "run facts.gc -g {KITE} --init '{start}' --steps 0 --format json"
    ));
    let found = run.exits(0).last();
    for (i, condition) in conditions.iter().enumerate() {
        assert_eq!(found["final"][format!("x{i}")][0], true, "{condition}");
    }
}

#[test]
fn arithmetic_binds_and_rounds_as_in_print() {
    all_hold(&[
        "(0 - 1) mod 4 = 3 ∧ (-7) div 2 = -4 ∧ -7 div 2 = -4 ∧ -1 mod 4 = 3",
        "4 mod 2 = 0 ∧ 3 > 2 > 1 ∧ ¬(3 > 2 > 2) ∧ 0 ≤ 0 < 1 ≠ 2",
        "k + 3 mod 4 = 1 ∧ 2 * k + 1 mod 3 = 2 ∧ 9 mod k^2 = 1",
        "2^3^2 = 512 ∧ -2^2 = -4 ∧ 7 - 2 - 1 = 4 ∧ 12 div 2 * 3 = 18 ∧ 1 + 2 × 3 = 7",
        "#(0..0 ∪ {5}) = 2",
        "0..k+1 = {0, 1, 2, 3} ∧ 1..0 = ∅ ∧ #V - 1 = 3",
        "abs(−3) = |1 - 4| = ||1 - 3| - |5|| = 3",
        "min(3, k) = 2 ∧ max(1, 7, k) = 7 ∧ min({4, 3}) = 3 ∧ max(0..k) = 2",
    ]);
}

#[test]
fn connectives_bind_as_in_print_and_stop_early() {
    all_hold(&[
        "true ∨ false ∧ false",
        "false ⇒ false ⇒ false",
        "¬(false ⇔ false ⇒ true) ∧ ¬ 1 = 2",
        "(false ∧ 1 div 0 = 0 ⇒ 1 div 0 = 0) ∨ 1 div 0 = 0",
        "∃ i ∈ 0..1 : 1 div (1 - i) = 1",
        "¬∀ i ∈ 0..1 : 1 div (1 - i) = 0",
        "2 = 1 + if true then 1 else 2 * 5",
        "¬(false ∧ ∃ i ∈ 0..1 : i = 5 ∨ i = 0)",
        "(∃! i ∈ 0..3 : i > 2) ∧ ¬(∃! i ∈ 0..3 : i > 1) ∧ ∃! a, b ∈ 0..1 : a < b",
        "∀ a ∈ V, b ∈ N_a :: a ∈ N_b",
        "∃ k, j ∈ 0..k : k < j",
    ]);
}

#[test]
fn sets_tuples_and_sequences_have_their_usual_laws() {
    all_hold(&[
        "{1, 1, 2} = {2, 1} ∧ ({0..3} ∖ {1}) ∩ {1, 2} = {2} ∧ ∅ ⊆ {1} ⊆ 0..1",
        "{i mod 2 : i ∈ 0..5} = {0, 1} ∧ {i * j | i ∈ 1..2, j ∈ 1..i, j > 1} = {4}",
        "sum(1 : q ∈ V) = 4 ∧ sum(Δ_q : q ∈ V, q ≠ r) = 6 ∧ sum(i : i ∈ ∅) = 0",
        "kth(3, Δ_q : q ∈ V) = 2 ∧ kth(4, Δ_q : q ∈ V) = 3 ∧ min(Δ_q : q ∈ V) = 1",
        "(1, 9) < (2, 0) ∧ (1, (2, 3))[2][1] = 2 ∧ max({(1, 5), (1, 6)}) = (1, 6)",
        "#(Bool × (0..2) × V) = 24 ∧ (true, 0) ∈ Bool × (0..1)",
        "[1] ++ [2, 3] = [1, 2, 3] ∧ take([1, 2, 3], 2) = [1, 2] ∧ #[0, 0] = 2 ∧ [4, 5][2] = 5",
        "[] < [1] < [1, 0] < [2] ∧ take([1], 5) = [1]",
        "-1 ∈ ℤ ∧ -1 ∉ Nat",
    ]);
}

#[test]
fn neighbours_are_visited_in_their_local_order() {
    all_hold(&[
        "n = 4 ∧ m = 4 ∧ Δ = deg = 3 ∧ diameter = 2 ∧ height = 2 ∧ id_r = 0",
        "r ≻_One Two ∧ Two ≺_One r ∧ Two ≻_One ⊥ ∧ ¬(⊥ ≻_One ⊥)",
        "min_{≻_One}(N_One) = Two ∧ max_{>>_Two}(N_Two) = One ∧ min_{≻_One}({r, Two}) = Two",
        "argmin(0 : q ∈ N_One) = Two ∧ argmax(0 : q ∈ {u ∈ N_One : true}) = Two ∧ argmin(0 : q ∈ V) = r",
        "port(Two, One) = 1 ∧ port(r, One) = 2 ∧ port(⊥, One) = 0",
        "port(One, One) = 3 ∧ One ≻_One r ∧ max_{≻_One}(N_One ∪ {One}) = One",
        "argmin(0 : q ∈ {One} ∪ N_One) = Two ∧ argmin(0 : q ∈ (N_r ∪ {r}) ∩ {r, Two}) = Two",
        "{dist(r, q) : q ∈ V} = 0..2",
    ]);
}

/// The variables of processor 0 after its first move, from a start in which they are 1 and 2.
#[track_caller]
fn after(statement: &str) -> Value {
    let text = format!(
        "Protocol A Variables x_p ∈ 0..9 y_p ∈ 0..9 Macros X_p = x_p Actions A :: true --> {statement}"
    );
    let arguments = "run a.gc -g path:2 --init 'x = [1, 5]; y = [2, 6]' --schedule 0 --format json";
    let last = Folder::new()
        .with("a.gc", text)
        .run(arguments)
        .exits(0)
        .last();
    json!([last["final"]["x"][0], last["final"]["y"][0]])
}

#[test]
fn statements_run_in_order_and_a_branch_is_one_of_them() {
    for (statement, expected) in [
        ("x_p := y_p; y_p := X_p", [2, 2]),
        ("x_p, y_p := y_p, X_p;", [2, 1]),
        ("x_p := 3; y_p := x_r", [3, 3]),
        ("if x_p = 0 then x_p := 7;\ny_p := 7", [1, 7]),
        ("if x_p = 0 then { x_p := 7; y_p := 7 }", [1, 2]),
        (
            "if x_p = 0 then skip; else if y_p = 2 then x_p := 4; else x_p := 5;\ny_p := 0",
            [4, 0],
        ),
        ("if true then if false then x_p := 3 else x_p := 4", [4, 2]),
        ("for i ∈ 1..3 do x_p := x_p + i;\ny_p := y_p + 1", [7, 3]),
        ("for q ∈ N_p do x_p := x_q", [5, 2]),
        ("x_p := 20; x_p := x_p - 11", [9, 2]),
    ] {
        assert_eq!(after(statement), json!(expected), "{statement}");
    }
}

#[test]
fn algorithms_in_many_styles_are_read_without_a_warning_and_run() {
    for (title, source) in cases("accepted") {
        let network = if source.contains("network ring") {
            "ring:5"
        } else {
            "path:4"
        };
        let folder = Folder::new().with("a.gc", &source);
        assert_eq!(folder.run("lint a.gc").exits(0).stderr, "", "{title}");
        let trace = |file| {
            folder
                .run(&format!("run {file} -g {network} --seed 2 --steps 30"))
                .exits(0)
                .stdout
        };
        let typed = trace("a.gc");
        for signs in ["--ascii", "--unicode"] {
            folder.run(&format!("fmt a.gc {signs}")).exits(0);
            assert_eq!(trace("a.gc"), typed, "{title}");
        }
    }
}

#[test]
fn tc_in_ascii_and_with_dots_gives_the_same_trace() {
    let folder = Folder::new()
        .with("ascii.gc", include_str!("tc-ascii.gc"))
        .with("dots.gc", include_str!("tc-dots.gc"));
    let mut traces = String::new();
    for flags in [
        "-g petersen --seed 1",
        "-g complete:6 --seed 2",
        "-g grid:3x3 --order shuffle --seed 3",
    ] {
        let trace = |file| {
            folder
                .run(&format!("run {file} {flags} --steps 200"))
                .exits(0)
                .stdout
        };
        let printed = trace("tc");
        assert_eq!(trace("ascii.gc"), printed);
        assert_eq!(trace("dots.gc"), printed);
        traces += &printed;
    }
    assert!(
        ["TC1", "TC2", "EC1", "EC2", "EC3"]
            .iter()
            .all(|label| traces.contains(label))
    );
}

#[test]
fn a_protocol_reads_the_same_however_it_was_saved() {
    let text = attractor("show three-state").exits(0).stdout;
    let trace = |content: Vec<u8>| {
        Folder::new()
            .with("a.gc", content)
            .run("run a.gc -g ring:5 --seed 1")
            .exits(0)
            .stdout
    };
    let clean = trace(text.clone().into());
    let pasted = text
        .replace(" - ", " − ")
        .replace(":=", "≔")
        .replace('≥', "⩾")
        .replace('\'', "′")
        .replace('*', "×");
    for saved in [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace(' ', "\u{a0}"),
        text.replace("  ", "\t"),
        text.replace('≠', "=\u{338}"),
        pasted,
    ] {
        assert_eq!(trace(saved.into()), clean);
    }
    assert_eq!(
        trace(
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        ),
        clean
    );
}

const BASE: &str = "Protocol Base
    Assume priority  daemon central  require n > 1
    Constants K = 1
    Variables x_p ∈ 0..9
    Macros Next_p = x_p + K  Second(p) = x_p < 5
    Actions First :: x_p = 0 --> x_p := Next_p  Second :: Second(p) --> x_p := 5  Third :: x_p < 7 --> x_p := 7
    Configurations Zero :: x_p := 0
    Specification Legitimate ≡ terminal";

/// What processor 0 does under a variant of the base, which lies in another folder.
#[track_caller]
fn moves_of(variant: &str) -> String {
    let folder = Folder::new().with("lib/base.gc", BASE).with(
        "lib/a.gc",
        format!("Protocol A extends \"base.gc\" {variant}"),
    );
    let lines = folder
        .run("run lib/a.gc -g path:2 --init Zero --seed 1 --format json")
        .exits(0)
        .json();
    let own = lines
        .iter()
        .map(|line| &line["moves"][0])
        .filter(|made| made["processor"] == "0");
    own.map(|made| {
        format!(
            "{}={} ",
            made["action"].as_str().unwrap(),
            made["writes"]["x"]
        )
    })
    .collect()
}

#[test]
fn a_variant_replaces_entries_in_place_and_adds_actions_last() {
    for (variant, expected) in [
        ("", "First=1 Second=5 Third=7 "),
        ("Constants K = 2", "First=2 Second=5 Third=7 "),
        ("Macros K = inherited(K) + 2", "First=3 Second=5 Third=7 "),
        ("Inputs Next_p = 6", "First=6 Third=7 "),
        (
            "Actions Second :: x_p < 4 --> x_p := 4  New :: x_p < 9 --> x_p := 9",
            "First=1 Second=4 Third=7 New=9 ",
        ),
        ("Remove Second", "First=1 Third=7 "),
        (
            "Remove Second Actions Third :: Second(p) --> x_p := 8",
            "First=1 Third=8 ",
        ),
    ] {
        assert_eq!(moves_of(variant), expected, "{variant}");
    }
}

#[test]
fn requirements_add_up_and_other_assumptions_are_replaced() {
    let variant = "Protocol A extends \"base.gc\" Assume daemon synchronous require n < 4";
    let folder = Folder::new().with("base.gc", BASE).with("a.gc", variant);
    folder
        .run("run a.gc -g path:1")
        .exits(2)
        .says("requires n > 1");
    folder
        .run("run a.gc -g path:4")
        .exits(2)
        .says("requires n < 4");
    let last = folder
        .run("run a.gc -g path:3 --init Zero --format json")
        .exits(0)
        .last();
    assert_eq!([&last["steps"], &last["moves"]], [3, 9]);
}

#[test]
fn a_circle_of_extends_is_named() {
    let extending = |path: &str| format!("Protocol A extends \"{path}\"");
    let folder = Folder::new()
        .with("top.gc", extending("a.gc"))
        .with("a.gc", extending("sub/b.gc"));
    folder.write("sub/b.gc", extending("../a.gc"));
    for command in ["lint top.gc", "run top.gc -g ring:3", "show top.gc --latex"] {
        folder
            .run(command)
            .exits(2)
            .says("circle: a.gc → sub/b.gc → a.gc");
    }
}

#[test]
fn the_bound_of_a_claim_divides_exactly() {
    let bounds = [
        "= 1/2 + 5/2",
        "< 7/2",
        "= (3/2)^2 * 4/3",
        "= if n = 3 then 9/3 else 1/0",
        "= max(5/2, min(n, 7/2))",
        "≠ 7/2",
    ];
    let claims: String = bounds
        .iter()
        .map(|bound| format!("\"{bound}\" :: moves {bound}\n"))
        .collect();
    let text = format!(
        "Protocol A Variables x_p ∈ Bool Actions A :: x_p --> x_p := false
         Specification Legitimate ≡ terminal Claims {claims} \"rounded\" :: moves ≥ 7/2"
    );
    let verdicts = &Folder::new()
        .with("a.gc", text)
        .run("check a.gc -g path:3 --format json")
        .exits(1)
        .last()["claims"];
    assert!(
        bounds.iter().all(|&bound| verdicts[bound] == "holds") && verdicts["rounded"] == "fails",
        "{verdicts}"
    );
}

#[test]
fn random_draws_anew_in_each_move_and_alike_for_one_seed() {
    let folder = Folder::new().with(
        "a.gc",
        "Protocol A Variables x_p ∈ 0..100 Actions A :: true --> x_p := random(1..100)",
    );
    let run = || {
        folder
            .run("run a.gc -g path:1 --seed 4 --steps 20 --format json")
            .exits(0)
            .json()
    };
    let draws: std::collections::HashSet<_> = run()
        .iter()
        .filter_map(|line| line["moves"][0]["writes"]["x"].as_i64())
        .collect();
    assert!(draws.len() > 12, "{draws:?}");
    assert_eq!(run(), run());
}

#[test]
fn a_move_that_changes_nothing_is_still_named() {
    let folder = Folder::new().with(
        "a.gc",
        "Protocol A Variables x_p ∈ 0..1 Actions Linger :: true --> x_p := x_p",
    );
    assert!(
        folder
            .run("run a.gc -g path:1 --steps 1")
            .exits(0)
            .stdout
            .contains("Linger")
    );
    assert_eq!(
        folder
            .run("run a.gc -g path:1 --steps 1 --format json")
            .json()[1]["moves"][0]["action"],
        "Linger"
    );
}

/// The verdict of each claim on a ring of three, on which both engines agree.
#[track_caller]
fn verdicts(text: &str, claims: &[&str]) -> Vec<String> {
    let written: String = claims
        .iter()
        .enumerate()
        .map(|(i, claim)| format!("\n\"{i}\" :: {claim}"))
        .collect();
    let folder = Folder::new().with("a.gc", format!("{text}\nClaims{written}"));
    let [explicit, symbolic] = ["explicit", "symbolic"].map(|engine| {
        let found = folder
            .run(&format!(
                "check a.gc -g ring:3 --engine {engine} --format json"
            ))
            .last();
        (0..claims.len())
            .map(|i| found["claims"][i.to_string()].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    });
    assert_eq!(explicit, symbolic);
    explicit
}

#[test]
fn a_prime_covers_what_stands_before_it() {
    // The pointer and the index change, and nothing that they lead to.
    let text = "Protocol A Assume daemon central
        Variables D_p ∈ N_p  x_p ∈ 0..1  i_p ∈ 1..2  t_p[k ∈ 1..2] ∈ 0..1
        Macros X(q) = x_q  Specification Led(q) = chain(q, D)'
        Actions Turn :: true --> D_p, i_p := only(N_p ∖ {D_p}), 3 - i_p";
    for (same, verdict) in [
        ("x'_{D_r} = x_{D_r}", "holds"),
        ("X'(D_r) = X(D_r)", "holds"),
        ("t'_{D_r}[i_r] = t_{D_r}[i_r]", "holds"),
        ("t_r'[i_r] = t_r[i_r]", "holds"),
        ("x'_{D'_r} = x_{D_r}'", "holds"),
        ("chain'(D_r, D) = Led(D_r)", "holds"),
        ("x_{D_r}' = x_{D_r}", "fails"),
        ("X(D_r)' = X(D_r)", "fails"),
        ("t_r[i_r]' = t_r[i_r]", "fails"),
        ("t_{D_r}'[1] = t_{D_r}[1]", "fails"),
    ] {
        assert_eq!(
            verdicts(text, &[&format!("always {same}")]),
            [verdict],
            "{same}"
        );
    }
}

#[test]
fn a_macro_that_is_given_bottom_keeps_the_type_of_its_other_values() {
    let text = "Protocol A Variables x_p ∈ 0..1 Actions A :: false --> x_p := 0
        Macros Or(a, b) = if a = ⊥ then b else a  First(s, b) = if s = ⊥ then b else only(s) + s[1]";
    let claims = [
        "always |Or(⊥, x_r - 1)| ≤ 1",
        "always #(Or(⊥, {0, 1}) × {0, 1}) = 4",
        "always |First(⊥, -2)| = 2",
    ];
    assert_eq!(verdicts(text, &claims), ["holds"; 3]);
}

#[test]
fn a_further_membership_may_be_a_condition() {
    all_hold(&[
        "sum(1 : q ∈ V, r ∈ N_q) = 2",
        "sum(k : q ∈ V, (k ∈ 0..Δ_q)) = 6",
    ]);
}

#[test]
fn a_variant_cannot_turn_a_symbol_into_a_constant() {
    let folder = Folder::new()
        .with(
            "a.gc",
            "Protocol A Constants K = 1 Variables x_p ∈ {0, K, E} Actions A :: x_p = E --> x_p := 0",
        )
        .with("b.gc", "Protocol B extends \"a.gc\" Constants E = 1")
        .with("c.gc", "Protocol C extends \"a.gc\" Constants K = inherited(K) + 2");
    folder
        .run("lint b.gc")
        .exits(2)
        .says("`E` is an inherited symbol");
    folder.run("run c.gc -g ring:3").exits(0).says("K = 3");
}

#[test]
fn a_variant_cannot_change_what_an_inherited_name_means_unseen() {
    let base = "Protocol A Constants m = 1  Top = 1  S = {0, 1} Variables x_p ∈ {0, Top}  y_p ∈ S
        Actions A :: x_p = m ∧ y_p < diameter --> x_p, y_p := 0, 0 Specification Legitimate ≡ terminal";
    let folder = Folder::new().with("a.gc", base);
    for (variant, status, message) in [
        ("Remove m", 2, "takes away the definition of `m`"),
        (
            "Variables m_p ∈ Bool",
            2,
            "takes away the definition of `m`",
        ),
        ("Remove Top", 2, "takes away the definition of `Top`"),
        ("Constants diameter = 9", 2, "changes what `diameter` means"),
        (
            "replacing diameter Constants diameter = 9",
            0,
            "no problems",
        ),
        ("Remove Top Constants Top = 2", 0, "no problems"),
    ] {
        folder.write("b.gc", format!("Protocol B extends \"a.gc\" {variant}"));
        folder.run("lint b.gc").exits(status).says(message);
    }
    folder
        .run("run a.gc -g ring:3 --set 'S={0,Top}' --set Top=2")
        .exits(0)
        .says("S = {0, 2}");
}

#[test]
fn inputs_that_differ_in_case_keep_to_their_own_attributes() {
    let text = "Protocol A Inputs W_p = 1  w_p = 2  U_p = 3 Variables x_p ∈ 0..999
        Actions A :: x_p = 0 --> x_p := 100 * W_p + 10 * w_p + U_p";
    let folder = Folder::new()
        .with("a.gc", text)
        .with("g.dot", "graph { a [w=7, u=5]; a -- b }");
    let end = folder
        .run("run a.gc -g g.dot --init 'x_p := 0' --format json")
        .exits(0)
        .last();
    assert_eq!(end["final"]["x"], json!([175, 123]));
}
