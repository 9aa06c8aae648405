//! A counterexample to convergence is short enough to read, and says what fairness would mend it.

use crate::support::Folder;

/// All but the root count round for ever, in any order, and the root can end the wait.
const WANDER: &str = "Protocol Wander
    Assume daemon central
    Variables x_p ∈ 0..3  done_p ∈ Bool
    Actions for p ≠ r  Count :: true --> x_p := x_p + 1 mod 4
    Actions for p = r  Stop :: ¬done_p --> done_p := true
    Specification Legitimate ≡ done_r";

#[test]
fn a_livelock_in_a_large_component_is_shown_by_one_short_fair_loop() {
    let variant = "Protocol Never extends \"wander.gc\" Remove Stop";
    let folder = Folder::new()
        .with("wander.gc", WANDER)
        .with("never.gc", variant);
    let check = "check never.gc -g path:5 --fairness weak --claim convergence --format json";
    let found = &folder.run(check).exits(1).last()["counterexamples"]["convergence"];
    // Each of four processors needs at most four moves to come round, in a component of up to 256.
    assert!(
        found["loop"] == 0 && found["steps"].as_array().unwrap().len() <= 16,
        "{found}"
    );
}

#[test]
fn a_loop_that_is_only_unfair_names_the_starved_processor() {
    let folder = Folder::new().with("wander.gc", WANDER);
    folder
        .run("check wander.gc -g path:2")
        .exits(1)
        .says("processor 0 is enabled")
        .says("--fairness weak");
    folder
        .run("check wander.gc -g path:2 --fairness weak")
        .exits(0);
}
