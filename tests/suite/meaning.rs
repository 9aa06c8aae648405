//! Claims and variants that once held though they were false. Each verdict is worked out by hand.

use serde_json::Value;

use crate::support::{Folder, Output};

/// Checks `a.gc` with each engine, and gives the reports.
fn with_each_engine(folder: &Folder, flags: &str) -> [Output; 2] {
    ["explicit", "symbolic"]
        .map(|engine| folder.run(&format!("check a.gc {flags} --engine {engine}")))
}

/// Asserts the verdict on each claim about a protocol: `holds`, `vacuous` or `fails`.
#[track_caller]
fn verdicts(protocol: &str, flags: &str, claims: &[(&str, &str)]) {
    let written: String = claims
        .iter()
        .enumerate()
        .map(|(i, (claim, _))| format!("\"c{i}\" :: {claim}\n"))
        .collect();
    let folder = Folder::new().with("a.gc", format!("{protocol}\nClaims\n{written}"));
    for output in with_each_engine(&folder, &format!("{flags} --format json")) {
        let report = output.last();
        for (i, (claim, expected)) in claims.iter().enumerate() {
            let name = Value::from(format!("c{i}"));
            let is_vacuous = report["vacuous"]
                .as_array()
                .is_some_and(|names| names.contains(&name));
            let found = if is_vacuous {
                "vacuous"
            } else {
                report["claims"][format!("c{i}")].as_str().unwrap()
            };
            assert_eq!(
                found, *expected,
                "{claim}, by the {} engine",
                report["engine"]
            );
        }
    }
}

/// The root counts from 0 to 2, and stops.
const COUNTER: &str = "Protocol A Variables x_p ∈ 0..2
    Actions for p = r Up :: x_p < 2 --> x_p := x_p + 1
    Configurations Zero :: x_p := 0
    Specification Legitimate ≡ x_r = 2  Low ≡ x_r < 2 ∧ x'_r ≥ x_r";

#[test]
fn what_always_says_of_a_configuration_is_required_of_a_terminal_one() {
    verdicts(
        COUNTER,
        "-g path:2",
        &[
            ("from Zero : always x_r < 2", "fails"),
            ("from Zero : always x_r < 2 ∧ x'_r ≥ x_r", "fails"),
            ("from Zero : always Low", "fails"),
            ("from Zero : always ∀ q ∈ V : x_q < 2 ∧ x'_q ≥ x_q", "fails"),
            ("from Zero : always ¬(x_r = 2 ∨ x'_r < x_r)", "fails"),
            ("from Zero : always x_r ≥ 0 ⇒ x_r < 2 ∧ moved(r)", "fails"),
            ("from Zero : always x_r ≤ 2 ∧ x'_r > x_r", "holds"),
            ("from Zero : always moved(r) ⇒ x_r < 2", "holds"),
            ("from Legitimate : always moved(r) ∧ false", "vacuous"),
            ("from Legitimate : always x'_r = 0", "vacuous"),
        ],
    );
    let folder = Folder::new().with("a.gc", format!("{COUNTER} Claims \"low\" :: always Low"));
    folder
        .run("stats a.gc -g path:2 --init Zero --trials 1 --seed 1")
        .exits(1)
        .says("low");
}

#[test]
fn a_count_in_a_terminal_configuration_lies_between_the_sure_and_the_possible_members() {
    // Every step from `Zero` is the root's, with `x_r < 2`. At the end `x_r = 2`, and the other has 0.
    let protocol = format!(
        "{COUNTER}
         Early = {{q ∈ V : q = r ∧ x_q < 2 ∧ moved(q)}}
         Below(k) = #{{q ∈ V : q = r ∧ x_q < k ∧ moved(q)}}
         Positive(c) ≡ c ≥ 1
         Wanted = if x_r = 2 then ⊥ else 1"
    );
    verdicts(
        &protocol,
        "-g path:2",
        &[
            // No member may satisfy the condition, so the count is 0.
            (
                "from Zero : always ∃ q ∈ V : q = r ∧ x_q < 2 ∧ moved(q)",
                "fails",
            ),
            (
                "from Zero : always ∃! q ∈ V : q = r ∧ x_q < 2 ∧ moved(q)",
                "fails",
            ),
            (
                "from Zero : always #{q ∈ V : q = r ∧ x_q < 2 ∧ moved(q)} ≥ 1",
                "fails",
            ),
            (
                "from Zero : always #{q : q ∈ V, q = r ∧ x_q < 2, moved(q)} = 1",
                "fails",
            ),
            ("from Zero : always 0 < #Early ≤ n", "fails"),
            ("from Zero : always Below(2) ≠ 0", "fails"),
            ("from Zero : always ¬(#Early < 1)", "fails"),
            ("from Zero : always Positive(#Early)", "fails"),
            (
                "from Zero : always #Early ≥ #{q ∈ V : x_q = 2 ∨ moved(q)}",
                "fails",
            ),
            ("from Zero : always #Early ≤ 1", "holds"),
            // One member may, so the count is 0 or 1.
            ("from Zero : always ∃! q ∈ V : x_q < 2 ∧ moved(q)", "holds"),
            ("from Zero : always Below(3) = 1", "holds"),
            ("from Zero : always Below(3) ≠ 0", "holds"),
            ("from Zero : always Below(3) = Wanted", "fails"),
            // Both members surely do.
            ("from Zero : always ∃! q ∈ V : x_r = 2 ∨ moved(q)", "fails"),
            (
                "from Zero : always #{q ∈ V : x_r = 2 ∨ moved(q)} < 2",
                "fails",
            ),
            (
                "from Zero : always #{q ∈ V : x_q = 2 ∨ moved(q)} < 2",
                "holds",
            ),
        ],
    );
}

#[test]
fn a_premise_that_never_occurs_is_found_under_a_quantifier() {
    verdicts(
        COUNTER,
        "-g path:2",
        &[
            ("always ∀ q ∈ V : x_q = 3 ⇒ false", "vacuous"),
            ("always ∀ q ∈ V : x_q = 2 ⇒ x_q > 1", "holds"),
            (
                "always ∀ q ∈ V : x_q = 2 ⇒ ∀ k ∈ N_q : x_k = 3 ⇒ x_k = 0",
                "vacuous",
            ),
            ("always (x_r = 3 ⇒ false) ∧ (x_r = 4 ⇒ false)", "vacuous"),
            ("always (x_r = 3 ⇒ false) ∧ x_r ≤ 2", "holds"),
            ("always ∀ q ∈ {k ∈ V : x_k = 3} : x_q = 0", "vacuous"),
        ],
    );
}

#[test]
fn a_stretch_that_never_ends_can_exceed_an_upper_bound() {
    let overtaken = "Protocol A Assume daemon central Variables b_p ∈ Bool
        Actions for p = r
          Request :: ¬b_p --> b_p := true
          Enter :: b_p ∧ (∀ q ∈ N_p : ¬b_q) --> b_p := false
        Actions for p ≠ r Grab :: true --> b_p := true
        Specification Legitimate ≡ true";
    let claim = |limit| {
        format!("between fired(Request) and next fired(Enter) : count(fired(Grab)) {limit}")
    };
    let claims = [claim("≤ 0"), claim("< 5"), claim("= 0"), claim("≥ 0")];
    verdicts(
        overtaken,
        "-g path:2",
        &[
            (&claims[0], "fails"),
            (&claims[1], "fails"),
            // `=` and `≥` speak only of the stretches that end.
            (&claims[2], "holds"),
            (&claims[3], "holds"),
        ],
    );
}

#[test]
fn a_condition_on_configurations_opens_a_stretch_where_it_becomes_true() {
    let waiting = "Protocol A Variables s_p ∈ {Idle, Wait, CS}
        Actions
          Request :: s_p = Idle --> s_p := Wait
          Enter :: s_p = Wait --> s_p := CS
          Leave :: s_p = CS --> s_p := Idle
        Specification Legitimate ≡ true";
    let claim =
        "for p ∈ V, q ∈ N_p : between s_p = Wait and next s_p = CS : count(fired(Enter, q)) ≤ 1";
    verdicts(waiting, "-g path:2 --fairness strong", &[(claim, "fails")]);
    verdicts(
        COUNTER,
        "-g path:2",
        &[
            // The stretch from 0 has two steps, and ends in a terminal configuration.
            (
                "from Zero : between x_r < 2 and next x_r = 2 : count(true) = 2",
                "holds",
            ),
            (
                "from Zero : between x_r < 2 and next x_r = 2 : count(true) ≥ 3",
                "fails",
            ),
            (
                "from Zero : between x_r = 1 and next x_r = 2 : count(true) = 1",
                "holds",
            ),
            (
                "between x_r < 2 and next x_r = 2 : count(true) = 2",
                "fails",
            ),
            ("from Zero : between x_r < 2 : count(true) ≤ 1", "fails"),
        ],
    );
}

#[test]
fn a_bound_that_fails_names_its_target() {
    let text = "Protocol A Variables x_p ∈ 0..1 Actions A :: true --> x_p := 1 - x_p
        Specification Legitimate ≡ false Claims \"bound\" :: steps ≤ 3";
    Folder::new()
        .with("a.gc", text)
        .run("check a.gc -g path:2 --claim bound")
        .exits(1)
        .says("`Legitimate` never holds");
}

#[test]
fn a_variant_that_restates_its_actions_keeps_their_order() {
    let root = "Actions for p = r Reset :: x_p ≠ 0 --> x_p := 0";
    let spin = "Actions for p ≠ r Spin :: x_p ≠ 0 ∧ x_r = 0 --> x_p := 3 - x_p";
    let reset = "Actions for p ≠ r Reset :: x_p ≠ 0 --> x_p := 0";
    let base = format!(
        "Protocol B Assume priority Variables x_p ∈ 0..2 {root} {spin} {reset}
         Specification Legitimate ≡ ∀ p ∈ V : x_p = 0"
    );
    let folder = Folder::new().with("b.gc", base);
    for (actions, status) in [
        (format!("{root} {spin} {reset}"), 1),
        (format!("{spin} {reset} {root}"), 1),
        (format!("{reset} {root}"), 1),
        (format!("{root} {reset}").replace("p ≠ r", "p!=r"), 1),
        (format!("{root} {reset} {spin}"), 2),
        (root.to_owned(), 2),
        ("Actions Reset :: x_p ≠ 0 --> x_p := 0".to_owned(), 2),
        (format!("Remove Reset, Spin {root} {reset} {spin}"), 0),
    ] {
        folder.write("a.gc", format!("Protocol A extends \"b.gc\" {actions}"));
        assert_eq!(
            folder.run("check a.gc -g path:2").status,
            status,
            "{actions}"
        );
    }
}

#[test]
fn a_layer_waits_for_the_one_below_and_each_keeps_its_choices() {
    let layer = |name: &str, assumption: &str| {
        format!(
            "Assume {assumption} Variables {name}_p ∈ 0..2 Actions
             Done{name} :: {name}_p ≠ 0 --> {name}_p := 0  Spin{name} :: {name}_p ≠ 0 --> {name}_p := 3 - {name}_p"
        )
    };
    for (lower, upper, converges) in [
        ("", "", false),
        ("priority", "", false),
        ("", "priority", false),
        ("priority", "priority", true),
    ] {
        let folder = Folder::new()
            .with(
                "b.gc",
                format!(
                    "Protocol B {} Specification Legitimate ≡ ∀ p ∈ V : x_p = 0",
                    layer("x", lower)
                ),
            )
            .with(
                "a.gc",
                format!(
                    "Protocol A above \"b.gc\" {}
                     Specification Legitimate ≡ inherited(Legitimate) ∧ ∀ p ∈ V : y_p = 0
                     Claims \"waits\" :: always ∀ p ∈ V : fired(Doney, p) ⇒ x_p = 0",
                    layer("y", upper)
                ),
            );
        for output in with_each_engine(&folder, "-g path:2 --format json") {
            let claims = &output.last()["claims"];
            assert_eq!(
                claims["convergence"] == "holds",
                converges,
                "{lower} below {upper}"
            );
            assert_eq!(claims["waits"], "holds");
        }
    }
}

#[test]
fn a_replacement_rewires_what_is_inherited_only_if_it_is_marked() {
    let base = "Protocol B Variables x_p ∈ 0..2 Actions Down :: x_p = 1 --> x_p := 0
        Specification Ok(p) ≡ x_p = 0  Legitimate ≡ ∀ p ∈ V : Ok(p)";
    let folder = Folder::new().with("b.gc", base);
    for (header, definition, status) in [
        ("", "x_p ≠ 1", 2),
        ("replacing Ok", "x_p ≠ 1", 0),
        ("", "inherited(Ok(p)) ∧ true", 1),
    ] {
        let rest =
            format!("Specification Ok(p) ≡ {definition}  Legitimate ≡ inherited(Legitimate)");
        folder.write(
            "a.gc",
            format!("Protocol A extends \"b.gc\" {header} {rest}"),
        );
        folder.run("check a.gc -g path:2").exits(status);
    }
}

#[test]
fn a_variant_neither_drops_a_namesake_nor_captures_an_input_unseen() {
    let base = "Protocol B Inputs w_p = 1 Variables x_p ∈ 0..1
        Actions for p = r Fix :: x_p = 1 --> x_p := 0  Actions for p ≠ r Fix :: x_p = 1 --> x_p := 0
        Specification Legitimate ≡ ∀ p ∈ V : x_p = w_p";
    let folder = Folder::new().with("b.gc", base);
    for (name, rest) in [
        ("Fix", "Actions for p = r Fix :: x_p > 0 --> x_p := 0"),
        (
            "w",
            "Variables w_p ∈ {0} Specification Legitimate ≡ inherited(Legitimate)",
        ),
    ] {
        folder.write("a.gc", format!("Protocol A extends \"b.gc\" {rest}"));
        folder
            .run("lint a.gc")
            .exits(2)
            .says(&format!("`replacing {name}`"));
        folder.write(
            "a.gc",
            format!("Protocol A extends \"b.gc\" replacing {name} {rest}"),
        );
        folder.run("lint a.gc").exits(0);
    }
}

#[test]
fn an_anonymous_protocol_cannot_break_the_symmetry_of_a_ring() {
    let text = "Protocol A Assume daemon synchronous Variables c_p ∈ 0..Δ
        Macros Clash_p = {q ∈ N_p ∪ {p} : c_q = c_p}
        Actions Recolour :: argmin(c_q : q ∈ Clash_p) ≠ p --> c_p := min({0..Δ} ∖ {c_q : q ∈ N_p})
        Specification Legitimate ≡ ∀ p ∈ V, q ∈ N_p : c_p ≠ c_q";
    for output in with_each_engine(&Folder::new().with("a.gc", text), "-g ring:6 --format json") {
        assert_eq!(output.last()["claims"]["convergence"], "fails");
    }
}

#[test]
fn two_values_for_one_entry_are_a_fault_and_a_swap_is_none() {
    for (values, verdict) in [("0, 1", "fails"), ("t_p[k_p], t_p[1]", "holds")] {
        let text = format!(
            "Protocol A Variables k_p ∈ 1..2  t_p[i ∈ 1..2] ∈ 0..1 Actions A :: true --> t_p[1], t_p[k_p] := {values}"
        );
        let report = Folder::new()
            .with("a.gc", text)
            .run("check a.gc -g path:2 --format json")
            .last();
        assert_eq!(report["claims"]["well-defined"], verdict);
    }
}
