//! What a check covers, and what its report says that it left out.

use serde_json::{Value, json};

use crate::support::{Folder, attractor};

/// The root wins only if its identifier is below those of its neighbours.
const ROOT_WINS: &str = r#"Protocol Ids
Variables c_p ∈ 0..1
Actions A :: c_p ≠ (if ∃ q ∈ N_p : id_q < id_p ∧ c_q = 1 then 0 else 1) --> c_p := 1 - c_p
Specification Legitimate ≡ terminal
Claims "root wins" :: always terminal ⇒ c_r = 1"#;

/// Two processors point at each other, unless the first neighbours go round in a circle.
const FIRST_NEIGHBOUR: &str = "Protocol LOrder
Variables P_p ∈ N_p ∪ {⊥}
Macros First_p = min_{≻_p}(N_p)
Actions Point :: P_p ≠ First_p --> P_p := First_p
Specification Legitimate ≡ ∃ p ∈ V : P_p ≠ ⊥ ∧ P_{P_p} = p";

/// The textbook's wrong election: a fake identifier below the real ones stays for ever.
const MIN_ID: &str = "Protocol MinId
Variables L_p ∈ 0..2*n
Macros Best_p = min({id_p} ∪ {L_q : q ∈ N_p ∪ {p}})
Actions Adopt :: L_p ≠ Best_p --> L_p := Best_p
Specification Legitimate ≡ ∀ p ∈ V : L_p = min(id_q : q ∈ V)";

const UNIT_WEIGHTS: &str = r#"Protocol UnitW extends "shortest-paths"
Macros Best_p = min(min(d_q + 1 : q ∈ N_p), Bound)"#;

fn file(text: &str) -> Folder {
    Folder::new().with("p.gc", text)
}

/// A protocol of one bit a processor, with further sections.
fn with_sections(sections: &str) -> Folder {
    file(&format!(
        "Protocol P\nVariables x_p ∈ 0..1\nActions Clear :: x_p = 1 --> x_p := 0\n{sections}"
    ))
}

fn keys(object: &Value) -> Vec<&str> {
    object
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect()
}

/// Runs the command that a report gives for its case.
fn again(folder: &Folder, report: &Value) -> Value {
    let command = report["command"]
        .as_str()
        .unwrap()
        .strip_prefix("attractor ")
        .unwrap();
    folder.run(&format!("{command} --format json")).last()
}

#[test]
fn a_report_names_all_that_the_protocol_can_see_and_nothing_else() {
    const NOTHING: &[&str] = &[];
    const ORDERS: &[&str] = &["local orders"];
    const IDS: &[&str] = &["identifiers"];
    let pointer = "Variables P_p ∈ N_p ∪ {⊥}";
    let claim = |condition: &str| format!("Claims \"c\" :: always ∀ s ∈ V : {condition}");
    for (sections, seen) in [
        (claim("∃ q ∈ N_s : x_q ≥ x_s"), NOTHING),
        (claim("sum(x_q : q ∈ N_s) ≥ min(x_q : q ∈ N_s)"), NOTHING),
        (claim("∀ q ∈ N_s : port(q, s) ≥ 1"), ORDERS),
        (claim("argmin(x_q : q ∈ N_s) ≠ r"), ORDERS),
        (claim("argmin(id_q : q ∈ N_s) ≠ r"), IDS),
        (claim("argmax(x_q : q ∈ V) ≠ s"), &["numbering"]),
        ("Claims \"c\" :: steps until terminal ≤ id_r".to_owned(), IDS),
        ("Variables y_p ∈ 0..id_p".to_owned(), IDS),
        ("Assume require id_r ≥ 0".to_owned(), IDS),
        ("Actions for id_p = 0 Set :: false --> x_p := 1".to_owned(), IDS),
        ("Actions Copy :: x_p = 0 --> for q ∈ N_p do x_p := x_q".to_owned(), ORDERS),
        (
            "Variables y_p[q ∈ N_p] ∈ 0..1 Actions Copy :: x_p = 0 --> for q ∈ N_p do y_p[q] := x_q"
                .to_owned(),
            NOTHING,
        ),
        (format!("{pointer} Actions Join(q ∈ N_p) :: P_p = ⊥ --> P_p := q"), NOTHING),
        (format!("{pointer} Assume priority Actions Join(q ∈ N_p) :: P_p = ⊥ --> P_p := q"), ORDERS),
        (format!("{pointer} {}", claim("∃ q ∈ N_s : q = r ∨ x_{P_q} = 0")), ORDERS),
        (format!("{pointer} {}", claim("∃ q ∈ N_s : P_q ≠ ⊥ ∧ x_{P_q} = 0")), NOTHING),
        (format!("Inputs w_p[q] = 1 {}", claim("∀ q ∈ N_s : w_s[q] = 1")), &["input w"]),
        (format!("Inputs w_p[q] = 1 {}", claim("dist(s, r, w) ≤ 1")), &["input w"]),
    ] {
        let output = with_sections(&sections).run("check p.gc -g ring:3 --format json");
        assert_eq!(keys(&output.last()["held_fixed"]), seen, "{sections}");
    }
}

#[test]
fn the_values_of_identifiers_are_left_out_only_where_they_can_matter() {
    for (condition, sees_values) in [
        ("∀ q ∈ N_r : id_r ≠ id_q", false),
        ("min((x_q, id_q) : q ∈ V)[2] ≤ max(id_q : q ∈ V)", false),
        ("#{id_q : q ∈ V} = n", false),
        ("id_r ≥ 0", true),
        ("(id_r mod 2) ≤ 1", true),
        ("min((id_q, x_q) : q ∈ V) ≤ (9, 9)", true),
        ("sum(id_q : q ∈ V) ≥ x_r", true),
        ("x_r ∈ {id_q : q ∈ V}", true),
    ] {
        let folder = with_sections(&format!("Claims \"c\" :: always {condition}"));
        let report = folder.run("check p.gc -g all:2 --format json").last();
        assert_eq!(
            report["held_fixed"].get("identifier values").is_some(),
            sees_values,
            "{condition}"
        );
    }
}

/// There are 1, 4 and 38 labelled connected graphs (OEIS A001187) and n^(n − 2) labelled trees, each with n roots.
#[test]
fn a_census_has_each_order_of_the_identifiers_once() {
    let folder = file(ROOT_WINS);
    let cases = |flags: &str| {
        folder
            .run(&format!("check p.gc {flags} --format json"))
            .json()
            .len()
    };
    assert_eq!(cases("-g all:2..4"), 2 + 4 * 3 + 38 * 4);
    assert_eq!(cases("-g trees:4"), 4usize.pow(3));
    assert_eq!(cases("-g all:2..3 --ids all"), 2 + 3 * 6);
    assert_eq!(cases("-g all:2..4 --ids given"), 15);
    folder
        .run("check p.gc -g all:2..4 --ids given")
        .exits(0)
        .says("Left out: other identifiers");

    let reports = folder
        .run("check p.gc -g all:2..3 --format json")
        .exits(1)
        .json();
    let failing = reports
        .iter()
        .find(|report| report["claims"]["root wins"] == "fails")
        .unwrap();
    assert_eq!(failing["ids"], json!([1, 0]));
    assert_eq!(again(&folder, failing)["claims"], failing["claims"]);
}

#[test]
fn a_census_has_the_local_orders_that_all_orders_lists() {
    let folder = file(FIRST_NEIGHBOUR);
    let check = |networks: &str| {
        folder.run(&format!(
            "check p.gc -g {networks} --claim convergence --format json"
        ))
    };
    let figures = |networks: &str| {
        let figure = |report: &Value| {
            json!([
                report["claims"],
                report["configurations"],
                report["legitimate"]
            ])
        };
        let mut figures: Vec<String> = check(networks)
            .json()
            .iter()
            .map(|report| figure(report).to_string())
            .collect();
        figures.sort();
        figures
    };
    assert_eq!(figures("all:2..4"), figures("all-orders:2..4"));

    let reports = check("all:3").exits(1).json();
    let failing: Vec<_> = reports
        .iter()
        .filter(|report| report["claims"]["convergence"] == "fails")
        .collect();
    assert_eq!(failing.len(), 1);
    assert_eq!(failing[0]["network"], "adj:1,2/2,0/0,1");
    assert_eq!(again(&folder, failing[0])["claims"]["convergence"], "fails");
    check("all:3 --order given").exits(0);
    // Rooted trees with all their local orders are counted by OEIS A001764.
    assert_eq!(check("trees:5").json().len(), 55);
}

#[test]
fn the_closing_lines_tell_the_sizes_at_which_local_orders_were_left_out() {
    with_sections("Claims \"c\" :: always ∀ q ∈ N_r : port(q, r) ≥ 1")
        .run("check p.gc -g all:2..3 -g all:5")
        .exits(0)
        .says("Tried: every local order for n = 2..3.")
        .says("Left out: other local orders for n = 5");
}

#[test]
fn a_ring_is_tried_with_the_identifiers_in_both_directions() {
    let folder =
        with_sections("Assume network ring Claims \"c\" :: always id_{right_r} < id_{left_r}");
    let reports = folder
        .run("check p.gc -g all:3 --format json")
        .exits(1)
        .json();
    assert_eq!(
        reports
            .iter()
            .filter(|report| report["claims"]["c"] == "fails")
            .count(),
        3
    );
}

#[test]
fn every_command_says_what_it_held_fixed() {
    let folder = file(ROOT_WINS).with(
        "cases.toml",
        "[[case]]\nname = 'a'\nprotocol = 'p.gc'\ncheck = '-g ring:4'",
    );
    let line = "Held fixed: identifiers (0, 1, 2, 3).";
    for command in [
        "check p.gc",
        "mutate p.gc",
        "stats p.gc --trials 2",
        "compare p.gc p.gc",
    ] {
        folder
            .run(&format!("{command} -g ring:4"))
            .exits(0)
            .says(line);
        let report = folder
            .run(&format!("{command} -g ring:4 --format json"))
            .last();
        let scope = report.pointer("/scopes/0").unwrap_or(&report);
        assert_eq!(
            scope["held_fixed"],
            json!({"identifiers": "0, 1, 2, 3"}),
            "{command}"
        );
        assert_eq!(
            scope["asked"],
            json!(["well-defined", "closure", "convergence", "root wins"]),
            "{command}"
        );
    }
    folder.run("test --accept").exits(0).says(line);
}

#[test]
fn the_wrong_election_fails_once_identifiers_have_a_set() {
    file(MIN_ID)
        .run("check p.gc -g all:2")
        .says("Left out: other values of the identifiers");
    let folder = file(&format!("{MIN_ID}\nAssume identifiers {{1..n + 2}}"));
    for flags in ["-g all:2", "-g path:2 --ids all"] {
        let reports = folder
            .run(&format!("check p.gc {flags} --format json"))
            .exits(1)
            .json();
        assert_eq!(reports.len(), 4 * 3, "{flags}");
        assert_eq!(
            again(&folder, &reports[11])["claims"]["convergence"],
            "fails"
        );
    }
    folder
        .run("check p.gc -g path:3 --save out")
        .exits(1)
        .says("identifiers (1, 2, 3)");
    folder.run("replay out/convergence.jsonl").exits(0);
}

#[test]
fn identifiers_come_from_the_declared_set_or_are_refused() {
    let ids = |set: &str, flags: &str| {
        with_sections(&format!(
            "Constants Step = 10 Assume identifiers {set} Claims \"c\" :: always id_r ≥ 0"
        ))
        .with("g.dot", "graph { a [id=20]; b [id=7]; a -- b }")
        .run(&format!("check p.gc {flags}"))
    };
    ids("{Step * i : i ∈ 1..n}", "-g path:3")
        .exits(0)
        .says("identifiers (10, 20, 30)");
    ids("{Step * i : i ∈ 1..n}", "-g path:2 --set Step=2")
        .exits(0)
        .says("identifiers (2, 4)");
    ids("{10, 20}", "-g path:2 --ids 20,10").exits(0);
    ids("{10, 20}", "-g path:2 --ids shuffle@1").exits(0);
    ids("{10, 20}", "-g path:2 --ids 10,15")
        .exits(2)
        .says("15 is not in this set");
    ids("{10, 20}", "-g g.dot")
        .exits(2)
        .says("7 is not in this set");
    ids("{10, 20}", "-g all:2..3")
        .exits(2)
        .says("too few identifiers");
    ids("{10, 20} require n ≤ 2", "-g all:2..3")
        .exits(0)
        .says("Skipped");
    ids("ℕ", "-g all:2")
        .exits(0)
        .says("Left out: other values of the identifiers");
    ids("ℕ", "-g path:2 --ids all")
        .exits(2)
        .says("past the limit");
}

#[test]
fn ignoring_the_weights_shows_once_they_vary() {
    let folder = file(UNIT_WEIGHTS).with("w.edges", "0 1 2");
    let held = "Held fixed: input `weight` (1 on every link).";
    folder
        .run("check p.gc -g all:2..3")
        .exits(0)
        .says(held)
        .says("it replaces `Best`");
    folder
        .run("compare shortest-paths p.gc -g all:2..3")
        .exits(0)
        .says(held)
        .says("UnitW replaces `Best`");
    folder.run("check p.gc -g w.edges").exits(1);
    folder
        .run("check p.gc -g w.edges --input weight=1")
        .exits(0);
    folder
        .run("check shortest-paths -g all:2..3 --input weight=1..2")
        .exits(0)
        .says("all 18 cases");
    folder
        .run("compare shortest-paths p.gc -g all:2 --input weight=1..2")
        .exits(1)
        .says("--input weight=2");

    let reports = folder
        .run("check p.gc -g ring:3 --input weight=1,3 --format json")
        .exits(1)
        .json();
    assert_eq!(reports.len(), 8);
    for report in &reports {
        assert_eq!(
            again(&folder, report)["claims"],
            report["claims"],
            "{}",
            report["command"]
        );
    }
}

#[test]
fn a_listed_input_goes_to_the_processors_or_the_links_in_turn() {
    let folder = with_sections(
        "Inputs on_p = false  w_p[q] = 0
         Claims \"c\" :: always ∀ s ∈ V : (on_s ⇔ id_s = 1) ∧ (∀ q ∈ N_s : w_s[q] = id_s + id_q)
                \"d\" :: always x_r = 0",
    );
    let flags = "-g ring:3 --input on=[false,true,false] --input w=[1,2,3]";
    folder
        .run(&format!("check p.gc {flags} --claim c"))
        .exits(0);
    folder
        .run(&format!("check p.gc {flags} --claim d --save out"))
        .exits(1);
    let replayed = folder
        .run("replay out/d.jsonl --watch '#{q ∈ V : on_q}' --format json")
        .exits(0)
        .json();
    assert_eq!(replayed[0]["watch"]["#{q ∈ V : on_q}"], 1);
    for (input, message) in [
        ("v=1", "reads no input `v`"),
        ("w=[1,2]", "lists 2, and `ring:3` has 3 links"),
        ("w=3..1", "is empty"),
        ("w={1,2}", "cannot read the values"),
        ("w=", "cannot read the values"),
        ("on=2", "this input is a truth value"),
        ("w=1..1000", "past the limit"),
        ("w=1 --input w=2", "twice"),
    ] {
        folder
            .run(&format!("check p.gc -g ring:3 --input {input}"))
            .exits(2)
            .says(message);
    }
}

#[test]
fn a_variant_says_what_it_removed() {
    let folder = file("Protocol V extends \"k-state\"\nRemove \"Lemma 3\"");
    folder
        .run("check p.gc -g ring:3")
        .says("it removes `Lemma 3`");
    assert_eq!(
        folder.run("check p.gc -g ring:3 --format json").last()["removed"],
        json!(["Lemma 3"])
    );
}

#[test]
fn it_is_said_when_every_configuration_is_legitimate() {
    let folder = with_sections("Specification Legitimate ≡ x_r ≥ 0");
    folder
        .run("check p.gc -g path:2")
        .says("Every configuration is legitimate");
    folder
        .run("check p.gc -g path:2..3")
        .says("Every configuration is legitimate in 2 of 2 cases");
    assert_eq!(
        folder.run("check p.gc -g path:2 --format json").last()["all_legitimate"],
        true
    );
    assert_eq!(
        attractor("check k-state -g ring:3 --format json").last()["all_legitimate"],
        false
    );
}

#[test]
fn a_randomized_protocol_converges_with_probability_1() {
    for command in [
        "check herman -g ring:5",
        "check herman -g ring:3..5",
        "compare herman herman -g ring:3",
    ] {
        attractor(command).exits(0).says("with probability 1");
    }
    let report = attractor("check herman -g ring:5 --format json").last();
    assert_eq!(report["with_probability_1"], json!(["convergence"]));
    assert!(
        !attractor("check k-state -g ring:3")
            .stdout
            .contains("probability")
    );
}

#[test]
fn a_sweep_of_some_claims_names_them() {
    let command = "check k-state -g ring:4..5 --set K=2 --claim closure --claim 'some privilege' --claim well-defined";
    let output = attractor(command)
        .exits(0)
        .says("These hold in all 2 cases: well-defined, closure, some privilege.");
    assert!(!output.stdout.contains("Every claim"));
    let report = attractor(&format!("{command} --format json")).last();
    assert!(
        report["not_asked"]
            .as_array()
            .unwrap()
            .contains(&json!("convergence"))
    );
    attractor("check dolev-bfs -g path:2..3 --claim rounds")
        .says("These hold in all 2 cases: rounds.");
}

/// With K = n − 1, K-state converges under the central daemon and not under the distributed one.
#[test]
fn compare_fails_where_only_the_verdicts_differ() {
    let folder = file("Protocol KDist extends \"k-state\" Assume daemon distributed");
    folder
        .run("compare k-state p.gc -g ring:4 --set K=3")
        .exits(1)
        .says("verdicts differ on \"convergence\"");
    folder
        .run("compare k-state p.gc -g ring:4 --set K=4")
        .exits(0);
    let case = folder
        .run("compare k-state p.gc -g ring:4 --set K=4,3 --format json")
        .exits(1)
        .last();
    assert_eq!(
        again(&folder, &case)["different_verdicts"][0],
        "convergence"
    );
}

/// Of the 15 rooted graphs, 7 are trees.
#[test]
fn compare_says_which_share_of_the_networks_it_skipped() {
    let folder = file("Protocol Skip extends \"dolev-bfs\" Assume network tree");
    folder
        .run("compare dolev-bfs p.gc -g all:2..4")
        .exits(0)
        .says("8 of 15 networks");
    let case = folder
        .run("compare p.gc dolev-bfs -g all:2..3 --format json")
        .exits(0)
        .last();
    assert_eq!(
        (
            &case["excluded"]["skipped_networks"],
            &case["excluded"]["networks"]
        ),
        (&json!(1), &json!(4))
    );
}

#[test]
fn mutate_does_not_take_an_undecided_claim_for_a_false_one() {
    let output = attractor("mutate k-state -g ring:8 --memory 1K")
        .exits(3)
        .says("undecided to begin with");
    assert!(
        !output.stderr.contains("does not hold"),
        "{}",
        output.stderr
    );
}

#[test]
fn stats_measures_only_finished_sizes_and_runs() {
    let command = "stats dolev-bfs -g ring:8..32x2 --seed 1 --trials 20 --max-steps 25";
    attractor(command).says("8 to 16");
    let cases = attractor(&format!("{command} --format json")).json();
    assert_eq!(
        (&cases[2]["stabilized"], &cases[2]["bounds"]),
        (&json!(0), &Value::Null)
    );
    assert_eq!(cases[0]["growth"]["n"], json!([8, 16]));

    let case =
        attractor("stats herman -g ring:9 --seed 1 --trials 50 --max-steps 6 --format json").last();
    let bound = &case["bounds"]["expected steps"];
    assert_eq!(bound["mean"], case["steps"]["mean"]);
    assert_eq!(
        bound["unfinished"],
        50 - case["stabilized"].as_u64().unwrap()
    );
    assert_ne!(bound["unfinished"], 0);
}

#[test]
fn what_a_limit_left_unknown_is_checked_again_on_resuming() {
    let (folder, command) = (
        Folder::new(),
        "check k-state -g ring:5..6 --claim convergence --results r",
    );
    folder.run(&format!("{command} --memory 100")).exits(3);
    folder.run("merge r").exits(3);
    let whole = folder.run(command).exits(0).stdout;
    assert_eq!(folder.run("merge r").exits(0).stdout, whole);
    folder.run(command).exits(0).says("0 left");
}

#[test]
fn shards_of_a_widened_sweep_merge_into_the_whole() {
    let (folder, command) = (file(ROOT_WINS), "check p.gc -g all:2..3");
    for shard in ["1", "2"] {
        folder.write(
            shard,
            folder.run(&format!("{command} --shard {shard}/2")).stdout,
        );
    }
    assert_eq!(
        folder.run("merge 2 1").exits(1).stdout,
        folder.run(command).stdout
    );
}

fn case(protocol: &str, flags: &str) -> String {
    format!("[[case]]\nname = 'a'\nprotocol = '{protocol}'\ncheck = '{flags}'\n")
}

#[test]
fn both_engines_write_the_same_snapshot() {
    for (protocol, flags) in [
        ("k-state", "-g ring:5 --set K=3 --worst steps"),
        ("k-state", "-g ring:4 --set K=2..4 --worst steps"),
        ("tc-errata", "-g ring:3 --fairness none"),
        ("tc-errata", "-g ring:3 --fairness none --format json"),
        ("hsu-huang", "-g ring:4"),
    ] {
        let [explicit, symbolic] = ["explicit", "symbolic"].map(|engine| {
            let folder = Folder::new().with(
                "cases.toml",
                case(protocol, &format!("{flags} --engine {engine}")),
            );
            folder.run("test --accept").exits(0);
            folder.read("cases.snapshots/a.txt")
        });
        assert_eq!(explicit, symbolic);
        assert!(explicit.contains("convergence"), "{explicit}");
    }
}

/// The files are what version 0.1.0 wrote.
#[test]
fn a_stored_snapshot_passes_under_either_engine_until_a_result_changes() {
    for (protocol, flags, figure, stored) in [
        (
            "k-state",
            "-g ring:4 --set K=2",
            "fails",
            include_str!("stored/counterexample.txt"),
        ),
        (
            "k-state",
            "-g ring:4 --set K=2 --claim convergence --format json",
            "fails",
            include_str!("stored/json.txt"),
        ),
        (
            "hsu-huang",
            "-g ring:4 --worst steps",
            "holds",
            include_str!("stored/worst.txt"),
        ),
        (
            "tc",
            "-g all:2..3 --claim well-defined --claim closure --claim convergence",
            "486",
            include_str!("stored/census.txt"),
        ),
    ] {
        for engine in ["explicit", "symbolic"] {
            let folder = Folder::new().with(
                "cases.toml",
                case(protocol, &format!("{flags} --engine {engine}")),
            );
            folder
                .with("cases.snapshots/a.txt", stored)
                .run("test")
                .exits(0);
        }
        let changed = stored.replacen(figure, "0", 1);
        let folder = Folder::new().with("cases.toml", case(protocol, flags));
        folder
            .with("cases.snapshots/a.txt", changed)
            .run("test")
            .exits(1)
            .says("differs");
    }
}

#[test]
fn a_stored_snapshot_may_spell_a_vast_count_in_full() {
    Folder::new()
        .with(
            "cases.toml",
            case("three-state", "-g ring:52 --claim closure"),
        )
        .with("cases.snapshots/a.txt", include_str!("stored/large.txt"))
        .run("test")
        .exits(0);
}

#[test]
fn a_stored_snapshot_does_not_hide_a_failure_in_a_case_that_it_lacks() {
    file(ROOT_WINS)
        .with("cases.toml", case("p.gc", "-g all:2..3"))
        .with(
            "cases.snapshots/a.txt",
            include_str!("stored/one-order.txt"),
        )
        .run("test")
        .exits(1)
        .says("fails in");
}
