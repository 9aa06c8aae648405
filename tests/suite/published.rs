//! Figures from the literature, and from a brute-force checker that shares nothing with this one.
//!
//! The largest sizes take minutes: `cargo test --release --test suite -- --ignored slow_`.

use serde_json::{Value, json};

use crate::support::{Folder, attractor};

/// What `check` reports on each network, with `convergence` as its only claim.
fn convergence(arguments: &str) -> Vec<Value> {
    attractor(&format!(
        "check {arguments} --claim convergence --format json"
    ))
    .json()
}

/// One field of each report.
fn column(reports: &[Value], pointer: &str) -> Value {
    reports
        .iter()
        .map(|report| report.pointer(pointer).expect(pointer).clone())
        .collect()
}

fn worst(measure: &str, arguments: &str) -> Value {
    column(
        &convergence(&format!("{arguments} --worst {measure}")),
        &format!("/worst/{measure}"),
    )
}

/// On how many networks a claim holds, and on how many it fails.
fn tally(claim: &str, arguments: &str) -> [usize; 2] {
    let reports = attractor(&format!(
        "check {arguments} --claim '{claim}' --format json"
    ))
    .json();
    ["holds", "fails"].map(|verdict| {
        reports
            .iter()
            .filter(|report| report["claims"][claim] == verdict)
            .count()
    })
}

/// Altisen, Corbineau and Devismes, doi 10.1016/j.tcs.2022.11.019.
#[test]
fn k_state_at_worst_under_the_distributed_daemon() {
    let reports = convergence("k-state -g ring:3..6 --daemon distributed --worst steps,rounds");
    let steps = |n: u32| {
        if n == 3 {
            3
        } else {
            3 * n * (n - 1) / 2 - n - 1
        }
    };
    assert_eq!(
        column(&reports, "/worst/steps"),
        json!([3, 4, 5, 6].map(steps))
    );
    assert_eq!(
        column(&reports, "/worst/rounds"),
        json!([3, 4, 5, 6].map(|n| 2 * n - 3))
    );
    assert_eq!(
        worst("steps", "k-state -g ring:5 --daemon distributed --set K=7"),
        json!([steps(5)])
    );
}

/// The first is from Fokkink, Hoepman and Pang (2005).
#[test]
fn the_least_k_is_n_minus_one_under_the_central_daemon_and_else_n() {
    for n in 3..=5 {
        for (daemon, least) in [("central", n - 1), ("distributed", n), ("synchronous", n)] {
            let reports = convergence(&format!(
                "k-state -g ring:{n} --daemon {daemon} --set K=2..6"
            ));
            let expected: Value = (2..=6)
                .map(|k| if k < least { "fails" } else { "holds" })
                .collect();
            assert_eq!(
                column(&reports, "/claims/convergence"),
                expected,
                "ring:{n}, {daemon}"
            );
        }
    }
}

#[test]
fn three_state_at_worst() {
    assert_eq!(
        worst("steps", "three-state -g ring:3..8"),
        json!([1, 10, 22, 39, 57, 79])
    );
}

#[test]
fn four_state_takes_a_step_more_to_one_true_guard_than_to_one_enabled_processor() {
    assert_eq!(
        worst("steps", "four-state -g path:3..6"),
        json!([2, 7, 13, 21])
    );
    let lax =
        "Protocol Lax extends \"four-state.gc\" Specification Legitimate ≡ ∃! q ∈ V : enabled(q)";
    let check = "check lax.gc -g path:3..6 --claim convergence --worst steps --format json";
    let reports = Folder::new().with("lax.gc", lax).run(check).json();
    assert_eq!(column(&reports, "/worst/steps"), json!([2, 6, 12, 20]));
}

#[track_caller]
fn assert_hermans_expected_steps(rings: &str, published: &[f64]) {
    let reports = attractor(&format!(
        "check herman -g ring:{rings} --expected --format json"
    ))
    .exits(0)
    .json();
    assert_eq!(reports.len(), published.len());
    for (report, published) in reports.iter().zip(published) {
        let steps = report["expected"]["steps"].as_f64().unwrap();
        assert!(
            (steps / published - 1.0).abs() < 1e-8,
            "{steps} is not {published}"
        );
    }
}

/// The QComp benchmark set.
#[test]
fn hermans_largest_expected_steps() {
    assert_hermans_expected_steps(
        "3..11",
        &[4.0 / 3.0, 16.0 / 5.0, 48.0 / 7.0, 12.0, 192.0 / 11.0],
    );
}

#[test]
fn hsu_huang_at_worst_on_complete_graphs() {
    assert_eq!(
        worst("moves", "hsu-huang -g complete:2..6"),
        json!([2, 5, 10, 15, 22])
    );
}

#[test]
fn synchronous_unison_needs_a_period_of_twice_the_diameter_less_one() {
    assert_eq!(
        worst("steps", "sync-unison -g path:3..5"),
        json!([4, 7, 10])
    );
    for diameter in 2..=4 {
        let shorter = format!(
            "sync-unison -g path:{} --set K={}",
            diameter + 1,
            2 * diameter - 2
        );
        assert_eq!(tally("convergence", &shorter), [0, 1]);
    }
}

/// Sections 5 and 3.2 of the paper.
#[test]
fn tc_has_the_configurations_that_its_paper_counts() {
    for (network, degrees) in [
        ("path:3", &[1, 2, 1][..]),
        ("star:4", &[3, 1, 1, 1]),
        ("ring:4", &[2; 4]),
        ("complete:4", &[3; 4]),
    ] {
        let report = &convergence(&format!("tc -g {network}"))[0];
        let others: usize = degrees[1..].iter().map(|degree| 3 * (degree + 1)).product();
        assert_eq!(
            report["configurations"],
            2 * (degrees[0] + 1) * others,
            "{network}"
        );
        assert_eq!(report["legitimate"], 4 * degrees.len() - 2, "{network}");
    }
}

#[test]
fn a_circulation_of_tc_walks_the_first_depth_first_tree() {
    // The root tries 2 first, and 2 tries 3 before 1. So 2 has the children 3 and 1, and 1 has the child 4.
    let network = "adj:2,1/0,2,4/0,3,1/2/1";
    let trace = attractor(&format!(
        "run tc -g {network} --init Idle0 --until Idle1 --seed 1 --format json"
    ));
    let movers: Vec<_> = trace
        .exits(0)
        .json()
        .iter()
        .filter_map(|line| line.pointer("/moves/0/processor").cloned())
        .collect();
    assert_eq!(movers, ["0", "2", "3", "2", "1", "4", "1", "2", "0"]);
}

#[test]
fn tc_at_worst_in_rounds() {
    assert_eq!(
        worst("rounds", "tc -g path:2 -g ring:3..5"),
        json!([3, 10, 18, 26])
    );
}

#[track_caller]
fn assert_tc_converges_only_with_fairness(networks: &str, count: usize) {
    assert_eq!(
        tally("convergence", &format!("tc -g {networks}")),
        [count, 0]
    );
    assert_eq!(
        tally("convergence", &format!("tc -g {networks} --fairness none")),
        [0, count]
    );
}

#[test]
fn tc_converges_only_with_fairness() {
    assert_tc_converges_only_with_fairness("all-orders:3", 7);
    assert_tc_converges_only_with_fairness("all:4 --order given", 11);
}

#[test]
fn lemma_4_9_needs_five_processors_to_fail_and_holds_if_it_counts_paths() {
    assert_eq!(
        tally("Lemma 4.9", "tc-errata -g all:4 --order given"),
        [11, 0]
    );
    assert_eq!(tally("Lemma 4.9", "tc-errata -g ring:5"), [0, 1]);
    assert_eq!(
        tally("Lemma 4.9, counting paths", "tc-errata -g ring:5"),
        [1, 0]
    );
}

#[test]
#[ignore = "slow"]
fn slow_tc_on_five_processors_and_in_every_order_on_four() {
    assert_tc_converges_only_with_fairness("all:5", 58);
    assert_tc_converges_only_with_fairness("all-orders:4", 428);
    assert_eq!(tally("Lemma 4.9", "tc-errata -g all-orders:4"), [428, 0]);
    assert_eq!(tally("Lemma 4.9", "tc-errata -g all:5"), [58 - 37, 37]);
    assert_eq!(
        tally("Lemma 4.9, counting paths", "tc-errata -g all:5"),
        [58, 0]
    );
}

#[test]
#[ignore = "slow"]
fn slow_k_state_and_herman_on_larger_rings() {
    assert_eq!(
        worst("steps", "k-state -g ring:7..8 --daemon distributed"),
        json!([55, 75])
    );
    assert_hermans_expected_steps("15", &[100.0 / 3.0]);
}
