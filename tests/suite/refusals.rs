//! Texts with two readings are refused, and their plain neighbours are not.

use crate::support::{Folder, attractor};

const PRELUDE: &str = "Protocol A
Assume network ring
Constants K = n + 1
Variables x_p ∈ 0..K-1  y_p ∈ 0..3  c_p ∈ {0, 1}  b_p ∈ Bool  D_p ∈ N_p ∪ {⊥}  S_p ⊆ N_p  t_p[q ∈ N_p] ∈ 0..3
Specification Legitimate ≡ true
";

/// Each text, put into a frame at `@`, is refused with a message, or else accepted.
#[track_caller]
fn sorts(frame: &str, message: &str, refused: &[&str], accepted: &[&str]) {
    let folder = Folder::new();
    let lint = |text: &str| {
        folder.write("a.gc", format!("{PRELUDE}{}\n", frame.replace('@', text)));
        folder.run("lint a.gc")
    };
    for text in refused {
        let output = lint(text);
        assert!(
            output.status == 2 && output.stderr.contains(message),
            "{text}\n{}",
            output.stderr
        );
    }
    for text in accepted {
        let output = lint(text);
        assert_eq!(output.status, 0, "{text}\n{}", output.stderr);
    }
}

const GUARD: &str = "Actions A ::\n@ --> skip";
const STATEMENT: &str = "Actions A :: true -->\n@";
const CLAIM: &str = "Claims \"c\" ::\n@";

#[test]
fn a_congruence_is_refused_wherever_it_can_differ_from_the_remainder() {
    let refused = [
        "y_p = 0 mod 2",
        "y_p ≠ y_{left_p} mod 3",
        "x_p = 1 mod n",
        "y_p = x_p mod K",
        "#S_p = 1 mod 2",
        "3 = y_p mod 2",
        "y_p mod 4 = x_p mod 2",
        "∃ k ∈ 0..2 : k = y_p mod 2",
    ];
    let accepted = [
        "c_{left_p} = (c_p + 1) mod 2",
        "x_p = x_{left_p} + 1 mod K",
        "x_p = (x_p + 1) mod (n + 1)",
        "y_p mod 2 = 0",
        "0 = y_p mod K",
        "y_p mod 2 = x_p mod 2",
        "y_p = (x_p mod 2)",
        "∃ k ∈ 0..1 : k = y_p mod 2",
        "index_p = index_{left_p} + 1 mod n",
    ];
    sorts(GUARD, "congruence", &refused, &accepted);
    let refused = ["x_p - y_p ≤ 1 mod K", "y_p ∈ {x_p - 1, x_p, x_p + 1 mod K}"];
    sorts(
        GUARD,
        "`mod` applies to",
        &refused,
        &["(x_p - y_p) mod K ≤ 1", "y_p ∈ {x_p, x_p + 1 mod K}"],
    );
}

#[test]
fn an_operand_without_the_bound_name_is_refused_where_its_place_matters() {
    let refused = [
        "b_p ∧ ∃ q ∈ N_p : b_q ∨ y_p = 0",
        "∀ q ∈ S_p : b_q ∧ b_p",
        "¬∃ q ∈ N_p : b_q ∧ b_p",
        "∃ q ∈ N_p : b_q ⇒ b_p",
        "∀ q ∈ N_p : b_q ⇔ b_p",
        "∀ q ∈ N_p : b_q ⇒ y_q = 0 ∧ b_p",
        "b_p ⇒ ∃ q ∈ N_p : b_q\n∧ y_p = 0",
        "∀ q ∈ N_p : b_q\n⇒ b_p",
        "∀ q ∈ N_p : ∃ k ∈ 0..3 : y_q = k ∧ b_p",
    ];
    let accepted = [
        "∃ q ∈ N_p : b_q ∧ b_p",
        "∀ q ∈ N_p : b_q ∨ b_p",
        "∀ q ∈ N_p : b_q ⇒ b_p",
        "∃ q ∈ N_p : b_p ∨ b_q",
        "b_p ∧ ∀ q ∈ N_p : b_q ⇒ y_p = 0",
        "b_p ∧ ∃ q ∈ N_p : (b_q ∨ y_p = 0)",
        "b_p ∧ (∃ q ∈ N_p : b_q) ∨ y_p = 0",
    ];
    sorts(GUARD, "does not use `q`", &refused, &accepted);
    sorts(
        CLAIM,
        "does not use `q`",
        &["always ∀ q ∈ V : ¬enabled(q) ⇔ Legitimate"],
        &["always ∀ q ∈ V : b_q ∧ b_r"],
    );
}

#[test]
fn a_layout_that_contradicts_precedence_is_refused() {
    let refused = [
        "b_p\n∧ y_p = 0 ⇒ c_p = 0",
        "b_p\n∧ y_p = 0 ⇒\n    c_p = 0",
        "b_p\n∧ y_p = 0\n    ∨ c_p = 0",
        "  b_p ⇒\n    y_p = 0\n∧ c_p = 0",
        "b_p ∨ y_p = 0\n∧ c_p = 0",
        "b_p ∨ y_p = 0 ∧\r\nc_p = 0",
    ];
    let accepted = [
        "b_p ∧ y_p = 0\n∨ c_p = 0",
        "b_p\n∧ y_p = 0\n⇒ c_p = 0",
        "b_p ⇒ y_p = 0\n    ∧ c_p = 0",
        "b_p ⇒\n  y_p = 0 ∧\n  c_p = 0",
        "b_p ⇒ y_p = 0 ⇒ c_p = 0",
    ];
    sorts(GUARD, "precedence", &refused, &accepted);
    sorts(
        GUARD,
        "implications",
        &["b_p ⇒ y_p = 0 ∧ ¬b_p ⇒ y_p = 1"],
        &[],
    );
}

#[test]
fn an_operator_after_else_is_refused_where_it_seems_to_apply_to_the_whole_if() {
    let refused = [
        "y_p := if b_p then 1 else 0 + if c_p = 0 then 1 else 0",
        "y_p := if b_p then 1 else 0 + c_p",
        "y_p := c_p + if b_p then 1 else 2 + c_p",
        "y_p := if b_p then 1 else 2\n     + c_p",
        "b_p := if b_p then c_p = 0 else true ∧ y_p = 0",
        "b_p := if b_p then true else c_p = 0 ∧\n       y_p = 0",
        "S_p := if b_p then N_p else ∅ ∪ S_p",
    ];
    let accepted = [
        "y_p := if p = r then 0 else 1 + c_p",
        "y_p := (if b_p then 1 else 0) + (if c_p = 0 then 1 else 0)",
        "y_p := if b_p then 0 else if c_p = 0 then 1 else c_p + 1",
        "y_p := choose(if b_p then {0} else 0..3)",
    ];
    sorts(STATEMENT, "where this `else` ends", &refused, &accepted);
}

#[test]
fn a_statement_on_the_line_of_an_unbraced_body_is_refused() {
    let refused = [
        "if b_p then y_p := 0; c_p := 0",
        "if b_p then y_p := 0 else y_p := 1; c_p := 0",
        "for q ∈ N_p do t_p[q] := 0; c_p := 0",
    ];
    let accepted = [
        "if b_p then { y_p := 0 }; c_p := 0",
        "if b_p then y_p := 0;\rc_p := 0",
        "c_p := 0; if b_p then y_p := 0;",
    ];
    sorts(STATEMENT, "it is not clear where this", &refused, &accepted);
    sorts(
        "Actions A :: true --> @",
        "indented",
        &["if b_p\n  then y_p := 1;\n       c_p := 0"],
        &[],
    );
}

#[test]
fn a_comment_that_reads_as_a_division_is_refused() {
    let refused = [
        "y_p := y_p // 2",
        "y_p := (x_p + y_p)//2",
        "y_p := n // K",
        "y_p := y_p // #N_p",
        "if b_p then y_p := y_p // 2 else y_p := 3",
        "y_p := x_p // 2; c_p := 0 // halve",
    ];
    let accepted = [
        "y_p := 1 // 2 bits",
        "y_p := 1 // reset",
        "y_p := 1 // 0 or 1",
        "y_p := 1 // K > n",
        "y_p := 1; // 2",
        "y_p := 0 // 2",
        "y_p := 1 // (2)",
        "y_p := 1 // height",
        "b_p := true // 2",
        "y_p := 0 /* 2 */",
    ];
    sorts(STATEMENT, "does not divide", &refused, &accepted);
    attractor("run k-state -g ring:4 --set K=n//2")
        .exits(2)
        .says("does not divide");
}

#[test]
fn a_set_is_not_counted_or_drawn_from_as_if_it_kept_repeats() {
    let refused = [
        "#{b_q : q ∈ N_p} = 2",
        "|{y_q = 0 : q ∈ N_p}| = 2",
        "#{1 : q ∈ N_p, b_q} = 2",
        "#{y_q : q ∈ N_p, y_q = 1} = 2",
        "#{b_p, c_p = 0} = 2",
    ];
    let accepted = [
        "#{y_q : q ∈ N_p} = 2",
        "#{q ∈ N_p : b_q} = 2",
        "#{v ∈ {b_q : q ∈ N_p} : true} = 2",
    ];
    sorts(GUARD, "counts different values", &refused, &accepted);

    let refused = [
        "y_p := random({y_q : q ∈ N_p} ∪ {0})",
        "y_p := random({k div 2 : k ∈ 0..2})",
        "y_p := random({y_p, 0, 1})",
    ];
    let accepted = [
        "y_p := y_{random(N_p)}",
        "y_p := random({0..3} ∖ {y_q : q ∈ N_p})",
        "y_p := random({(y_p + k) mod 4 : k ∈ 1..2})",
        "y_p := random({y_p, c_p})",
        "y_p := random({2 * k : k ∈ 0..1})",
        "y_p := random({y_p - 1, y_p, y_p + 1})",
        "y_p := choose({y_q : q ∈ N_p})",
        "b_p := random(Bool)",
    ];
    sorts(STATEMENT, "no likelier", &refused, &accepted);
}

#[test]
fn an_action_cannot_learn_the_position_of_a_processor() {
    let refused = [
        "D_p := argmin(y_q : q ∈ {left_p, right_p})",
        "b_p := argmax(y_q : q ∈ {p, D_p}) = p",
        "b_p := argmin(0 : q ∈ {D_k : k ∈ N_p}) = p",
        "D_p := argmin(e[2] : e ∈ {(q, y_q) : q ∈ N_p})[1]",
        "for q ∈ {left_p, right_p} do y_p := y_q",
        "for q ∈ {left_p, right_p} do y_p := (2 * y_p + y_q) mod 4",
        "b_p := p = Leader\nConstants Leader = argmax(Δ_q : q ∈ V)",
    ];
    let accepted = [
        "b_p := argmin(y_q : q ∈ N_p ∪ {p}) = p",
        "D_p := argmin(y_q : q ∈ S_p ∪ {left_p})",
        "D_p := argmin(y_q : q ∈ N_p ∩ {left_p, right_p})",
        "D_p := argmin((y_q, id_q) : q ∈ {left_p, right_p})",
        "D_p := min_{≻_p}({left_p, right_p})",
        "D_p := choose({left_p, right_p})",
        "for q ∈ {left_p, right_p} do t_p[q] := y_q",
        "for q ∈ {left_p, right_p} do y_p := max(y_p, y_q)",
    ];
    sorts(STATEMENT, "position", &refused, &accepted);
    let binder = "Actions A(q ∈ {left_p, right_p}) :: true --> D_p := q";
    sorts(
        "@",
        "position",
        &[&format!("Assume priority {binder}")],
        &[binder],
    );
}

#[test]
fn the_words_of_a_claim_are_not_mistaken_for_operators() {
    let refused = [
        "∀ q ∈ V : b_q leads to b_r",
        "b_r ⇒ y_r = 0 leads to y_r = 1",
    ];
    let accepted = [
        "for q ∈ V : b_q leads to b_r",
        "(∀ q ∈ V : b_q) leads to b_r",
        "∃ q ∈ V : b_q leads to b_r",
    ];
    sorts(CLAIM, "`leads to`", &refused, &accepted);
    let accepted = [
        "between moved(r) ∧ b_r : count(b_r) ≤ 1",
        "between moved(r) and b_r and next b_r : count(b_r) ≤ 1",
    ];
    sorts(
        CLAIM,
        "and next",
        &["between moved(r) and b_r : count(b_r) ≤ 1"],
        &accepted,
    );
}

#[test]
fn a_given_name_is_refused_beside_a_replaced_companion() {
    let frame = "Actions A :: right_p = r --> skip\n@";
    sorts(
        frame,
        "does not follow",
        &["Variables left_p ∈ N_p", "Macros left_p = D_p"],
        &["Variables left_p ∈ Bool"],
    );
}

#[test]
fn the_formatter_writes_no_text_that_is_refused() {
    let text = "Actions A :: true --> if b_p then y_p := 0;\nc_p := 0
        Claims \"c\" :: between moved(r) ∧ b_r : count(b_r) ≤ 1";
    let folder = Folder::new().with("a.gc", format!("{PRELUDE}{text}"));
    folder.run("fmt a.gc --ascii").exits(0);
    folder.run("lint a.gc").exits(0);
}

#[test]
fn a_mutant_is_read_as_the_parser_reads_it() {
    let text = "Protocol A Variables x_p ∈ 0..1
        Actions A :: x_p = 1 ∧ ∃ q ∈ N_p : x_q = 0 ∨ x_q = 1 --> x_p := 0
        Specification Legitimate ≡ ∀ p ∈ V : x_p = 0";
    let output = Folder::new()
        .with("a.gc", text)
        .run("mutate a.gc -g path:2");
    assert!(
        output.status < 2 && output.stdout.contains("x_q = 1"),
        "{}{}",
        output.stdout,
        output.stderr
    );
}
