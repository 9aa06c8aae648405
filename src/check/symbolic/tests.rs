//! The symbolic engine against the explicit one, and against published figures.

use std::collections::BTreeSet;
use std::sync::Arc;

use num_bigint::BigUint;

use crate::base::model::{Daemon, Fairness, Measure};
use crate::base::rng::Rng;
use crate::check::{Budget, CheckRequest, Checked, EngineChoice, Figure, Stop, Verdict, check};
use crate::ir::Protocol;
use crate::network::Network;
use crate::system::{System, Vm};

const DAEMONS: [Daemon; 4] = [
    Daemon::Central,
    Daemon::LocallyCentral,
    Daemon::Distributed,
    Daemon::Synchronous,
];
const FAIRNESS: [Fairness; 3] = [Fairness::None, Fairness::Weak, Fairness::Strong];

fn plenty() -> Budget {
    Budget::new(Arc::default(), 1 << 28)
}

fn checked(
    protocol: &Protocol,
    network: &str,
    request: &CheckRequest,
    engine: EngineChoice,
    budget: &Budget,
) -> Checked {
    let vm = System::new(
        Arc::new(protocol.clone()),
        Arc::new(Network::parse(network).unwrap()),
    )
    .map(Vm::new)
    .unwrap();
    check(vm, request.clone(), engine, budget).unwrap()
}

fn symbolic(protocol: &Protocol, network: &str, request: &CheckRequest) -> Checked {
    checked(
        protocol,
        network,
        request,
        EngineChoice::Symbolic,
        &plenty(),
    )
}

/// Both engines must give the same answers, and the same reasons for none. Returns the verdicts.
fn agreed(protocol: &Protocol, network: &str, daemon: Daemon, fairness: Fairness) -> Vec<String> {
    let request = CheckRequest {
        daemon,
        fairness,
        worst: vec![Measure::Steps],
        ..CheckRequest::of(protocol)
    };
    let [explicit, symbolic] = [EngineChoice::Explicit, EngineChoice::Symbolic].map(|engine| {
        let checked = checked(protocol, network, &request, engine, &plenty());
        let verdicts = checked.verdicts().map(|(_, name, verdict)| match verdict {
            Verdict::Holds { vacuously: true } => format!("{name}: vacuous"),
            Verdict::Unknown(stop) => format!("{name}: {stop}"),
            _ => format!("{name}: {}", verdict.word()),
        });
        let worst = checked.result.worst[&Measure::Steps]
            .clone()
            .map(|worst| worst.value);
        (
            verdicts.collect::<Vec<_>>(),
            checked.result.legitimate.clone(),
            worst,
        )
    });
    let source = &protocol.sources;
    assert_eq!(
        symbolic, explicit,
        "on {network}, {daemon}, fairness {fairness}: {source:?}"
    );
    symbolic.0
}

#[test]
fn the_engines_agree_on_token_circulation() {
    for (name, network) in [
        ("k-state-errata", "ring:4"),
        ("three-state-errata", "ring:4"),
        ("tc-errata", "path:3"),
    ] {
        let protocol = Protocol::load(name).unwrap();
        for (daemon, fairness) in DAEMONS
            .into_iter()
            .zip(FAIRNESS.into_iter().cycle().skip(2))
        {
            agreed(&protocol, network, daemon, fairness);
        }
    }
}

const GUARDS: &[&str] = &[
    "x_p < 2",
    "∃ q ∈ N_p : x_q = x_p",
    "∀ q ∈ N_p : x_q ≤ x_p",
    "∃ q ∈ N_p : x_q > x_p",
    "p = r ∧ x_p ≠ 1",
];

const VALUES: &[&str] = &[
    "(x_p + 1) mod 3",
    "max({x_q : q ∈ N_p})",
    "choose({0, 1})",
    "2",
    "x_p",
];

/// One for each way in which a term is taken apart. The last three can be errors of evaluation.
const CONDITIONS: &[&str] = &[
    "x_r = 0",
    "terminal",
    "∀ q ∈ V : x_q > 0",
    "∃! q ∈ V : enabled(q)",
    "#{q ∈ V : x_q = 2} ≥ 2",
    "sum(x_q : q ∈ V, q ≠ r) < 3",
    "max({x_q : q ∈ V}) - min({x_q : q ∈ V}) ≤ 1",
    "#{x_q : q ∈ V} = 1",
    "(sum(x_q : q ∈ V), x_r) > (3, 1)",
    "if x_r = 2 then ∃ q ∈ V : x_q = 0 else reachable(Zero)",
    "∀ q ∈ {k ∈ V : x_k = 1} : ∃ k ∈ N_q : x_k = 2",
    "x_r = 0 ∨ 2 div x_r = 1",
    "∃ q ∈ V : 2 div x_q = 1",
    "min({x_q : q ∈ V, x_q < 2}) = 0",
    "∃! q ∈ V : q ≠ r ⇒ 2 div (x_q + x_r) < 2",
];

const EVENTS: &[&str] = &[
    "moved(r)",
    "fired(A)",
    "∃ q ∈ V : fired(B, q) ∧ x_q' ≠ x_q",
    "sum(x_q : q ∈ V)' ≥ sum(x_q : q ∈ V)",
];

const FORMS: &[&str] = &[
    "always @P",
    "always @T",
    "closed @P",
    "eventually @P",
    "eventually always @P",
    "@P ◁ @P",
    "infinitely often @P",
    "infinitely often @T",
    "@P leads to @P",
    "possibly @P",
    "connected @P",
    "silent",
    "between @T and next @T : count(@T) ≤ 1",
    "steps until @P ≤ 4",
];

fn drawn(seed: u64) -> Protocol {
    let mut text = "Protocol Drawn Variables x_p ∈ 0..2 Configurations Zero :: x_p := 0
        Actions A :: @G --> x_p := @E  B :: @G --> x_p := @E
        Specification Legitimate ≡ @P Claims"
        .to_owned();
    for (number, form) in FORMS.iter().enumerate() {
        let from = if (seed + number as u64).is_multiple_of(3) {
            "from @P : "
        } else {
            ""
        };
        text +=
            &format!("\n\"{form}\" :: {from}{form}").replacen('@', "", form.matches('@').count());
    }
    let mut rng = Rng::new(seed, 0);
    for (mark, choices) in [
        ("@G", GUARDS),
        ("@E", VALUES),
        ("@P", CONDITIONS),
        ("@T", EVENTS),
    ] {
        while text.contains(mark) {
            text = text.replacen(
                mark,
                &format!("({})", choices[rng.below(choices.len() as u64) as usize]),
                1,
            );
        }
    }
    Protocol::parse(&text).unwrap()
}

#[test]
fn the_engines_agree_on_drawn_protocols() {
    let mut met = BTreeSet::new();
    for seed in 0..72 {
        let network = ["path:3", "ring:3", "star:4"][seed / 12 % 3];
        met.extend(agreed(
            &drawn(seed as u64),
            network,
            DAEMONS[seed % 4],
            FAIRNESS[seed % 3],
        ));
    }
    for form in FORMS
        .iter()
        .map(|form| form.replace('@', ""))
        .chain(["well-defined".to_owned()])
    {
        for verdict in ["holds", "fails"] {
            assert!(
                met.contains(&format!("{form}: {verdict}")),
                "`{form}` never {verdict}"
            );
        }
    }
}

#[test]
fn k_state_has_its_published_worst_case() {
    let protocol = Protocol::load("k-state").unwrap();
    let request = CheckRequest {
        daemon: Daemon::Distributed,
        worst: vec![Measure::Steps],
        ..CheckRequest::of(&protocol).only(1)
    };
    let result = symbolic(&protocol, "ring:6", &request).result;
    assert_eq!(
        result.worst[&Measure::Steps].as_ref().unwrap().value,
        Figure::Count(3 * 6 * 5 / 2 - 6 - 1)
    );
}

#[test]
fn counts_are_exact_beyond_a_machine_word() {
    let text = "Protocol Copy Assume network line daemon central Variables x_p ∈ 0..2
        Actions for p ≠ r  Copy :: x_p ≠ x_{left_p} --> x_p := x_{left_p}
        Specification Legitimate ≡ x_r ≠ 1";
    let protocol = Protocol::parse(text).unwrap();
    let result = symbolic(&protocol, "path:50", &CheckRequest::of(&protocol)).result;
    assert_eq!(result.legitimate, Some(BigUint::from(3u8).pow(49) * 2u8));
    assert_eq!(
        [0, 1].map(|claim| result.claims[&claim].verdict.word()),
        ["holds", "fails"]
    );
}

#[test]
fn what_is_not_searched_to_the_end_is_unknown() {
    let protocol = Protocol::load("k-state").unwrap();
    let request = CheckRequest::of(&protocol).only(1);
    let stop = |budget: &Budget| {
        let result = checked(
            &protocol,
            "ring:12",
            &request,
            EngineChoice::Symbolic,
            budget,
        )
        .result;
        result.claims[&1].verdict.stop().cloned()
    };
    assert_eq!(
        stop(&Budget::new(Arc::default(), 1 << 16)),
        Some(Stop::Memory(1 << 16))
    );
    assert_eq!(
        stop(&plenty().rationed(1_000_000, u64::MAX)),
        Some(Stop::Effort)
    );
    let halted = plenty();
    halted.control.halt(Stop::Timeout);
    assert_eq!(stop(&halted), Some(Stop::Timeout));
}

#[test]
fn a_cycle_refutes_nothing_where_moves_draw_at_random() {
    let protocol = Protocol::load("herman").unwrap();
    let result = symbolic(&protocol, "ring:5", &CheckRequest::of(&protocol)).result;
    assert_eq!(
        [0, 1].map(|claim| result.claims[&claim].verdict.word()),
        ["holds", "unknown"]
    );
}

#[test]
fn a_domain_past_the_limit_is_refused() {
    let protocol = Protocol::parse(
        "Protocol Wide Variables x_p ∈ 0..65536 Specification Legitimate ≡ x_r = 0",
    )
    .unwrap();
    let result = symbolic(&protocol, "path:2", &CheckRequest::of(&protocol)).result;
    assert!(
        result
            .well_defined
            .stop()
            .unwrap()
            .to_string()
            .contains("limit of 65,536")
    );
}

#[test]
fn little_memory_changes_no_answer() {
    for (name, network) in [("k-state-errata", "ring:6"), ("tc-errata", "ring:4")] {
        let protocol = Protocol::load(name).unwrap();
        let request = CheckRequest::of(&protocol);
        let cramped = Budget::new(Arc::default(), 600_000);
        let [explicit, symbolic] = [
            (EngineChoice::Explicit, plenty()),
            (EngineChoice::Symbolic, cramped),
        ]
        .map(|(engine, budget)| {
            let checked = checked(&protocol, network, &request, engine, &budget);
            checked
                .verdicts()
                .map(|(_, _, verdict)| verdict.word())
                .collect::<Vec<_>>()
        });
        assert_eq!(symbolic, explicit);
    }
}

#[test]
fn a_task_that_spends_its_share_leaves_the_rest_of_the_effort() {
    let budget = plenty().rationed(100, u64::MAX);
    assert_eq!(budget.briefly(10, || budget.spend(20)), Err(Stop::Effort));
    assert_eq!(budget.spend(70), Ok(()));
    assert_eq!(
        budget.briefly(1_000, || budget.spend(20)),
        Err(Stop::Effort)
    );
}
