//! The oracle itself, against figures from the literature.

use super::naive::claims::Verdict::{Fails, Holds};
use super::naive::network::Network;
use super::naive::space::{FAIRNESS, Space};
use super::naive::world::World;
use super::term::{Protocol, Term};

const ONE_ENABLED: &str = "(property Legitimate (∃! q V (enabled q)))";

fn k_state(size: usize, k: usize, daemon: &'static str) -> World {
    let text = format!(
        "(variable (S p) (.. 0 (- {k} 1))) {ONE_ENABLED}
         (action Bottom (= p r) (= (S (left p)) (S p)) (:= (S p) (mod (+ (S p) 1) {k})))
         (action Other (≠ p r) (≠ (S (left p)) (S p)) (:= (S p) (S (left p))))"
    );
    World::new(Protocol::read(&text), Network::ring(size), daemon)
}

const HERMAN: &str = "(variable (x p) (.. 0 1))
    (predicate (Token p) (= (x p) (x (left p))))
    (action Pass true true (:= (x p) (if (Token p) (random (.. 0 1)) (x (left p)))))
    (property Legitimate (∃! q V (Token q)))";

const TC: &str = "(variable (C p) (if (= p r) (set 0 1) (set 0 1 E)))
    (variable (D p) (∪ (N p) (set ⊥)))
    (macro (Anc p) (filter q (N p) (= (D q) p)))
    (macro (Ancs p) (# (Anc p)))
    (macro (Flipped p) (mod (+ (C p) 1) 2))
    (macro (UV p) (filter q (N p) (∧ (∧ (∧ (≻ p q (D p)) (≠ (C q) (C p))) (∧ (≠ (D q) p) (≠ q r)))
                                     (∨ (≠ (C q) E) (≠ (D q) ⊥)))))
    (macro (Search p) (if (= (UV p) (set)) ⊥ (first p (UV p))))
    (action TC1 true
        (∧ (= (D p) ⊥) (∨ (= p r) (∧ (∧ (= (Ancs p) 1) (≠ (C p) E)) (= (C (only (Anc p))) (Flipped p)))))
        (; (:= (C p) (Flipped p)) (:= (D p) (Search p))))
    (action TC2 true
        (∧ (∧ (∉ (D p) (set ⊥ r)) (= (D (D p)) ⊥))
           (∧ (∧ (= (C (D p)) (C p)) (≠ (C p) E)) (∨ (= p r) (= (Ancs p) 1))))
        (:= (D p) (Search p)))
    (action EC1 (≠ p r)
        (∧ (≠ (D p) ⊥) (∨ (= (D p) r) (if (= (C p) E)
            (∨ (∧ (> (Ancs p) 1) (= (C (D p)) E)) (= (D (D p)) ⊥))
            (∧ (∧ (= (D (D p)) ⊥) (= (Ancs p) 0)) (≠ (C (D p)) (Flipped p))))))
        (:= (D p) ⊥))
    (action EC2 (≠ p r)
        (∧ (≠ (C p) E) (∨ (∧ (∧ (≠ (D p) ⊥) (= (C (D p)) E)) (= (Ancs p) 1)) (∧ (≠ (D p) r) (> (Ancs p) 1))))
        (:= (C p) E))
    (action EC3 (≠ p r)
        (∧ (∧ (= (C p) E) (= (D p) ⊥)) (⊆ (Anc p) (set r)))
        (:= (C p) (if (= (Ancs p) 0) 0 (C r))))
    (configuration Calm (; (:= (C p) 0) (:= (D p) ⊥)))
    (property Legitimate (reachable Calm))";

fn worst(world: &World, measure: &str) -> f64 {
    let space = Space::new(world).unwrap();
    let legitimate = space
        .satisfying(&space.everywhere(), &Vec::new(), &Term::read("Legitimate"))
        .unwrap();
    space.worst(measure, &space.everywhere(), &legitimate)
}

fn holds(world: &World, fairness: &str, claim: &str) -> bool {
    let verdicts = Space::new(world)
        .unwrap()
        .decide(&Term::read(claim))
        .unwrap();
    let verdict = verdicts[FAIRNESS
        .iter()
        .position(|level| *level == fairness)
        .unwrap()];
    assert!([Holds, Fails].contains(&verdict), "{claim}");
    verdict == Holds
}

#[test]
fn k_state_has_its_known_worst_cases() {
    // 3n(n − 1)/2 − n − 1 steps from n = 4 on (Altisen, Corbineau and Devismes), and 2n − 3 rounds.
    for (size, steps, rounds) in [(3, 3.0, 3.0), (4, 13.0, 5.0)] {
        let world = k_state(size, size, "distributed");
        assert_eq!(
            [worst(&world, "steps"), worst(&world, "rounds")],
            [steps, rounds]
        );
    }
}

#[test]
fn k_state_needs_one_state_fewer_under_the_central_daemon() {
    for (daemon, least) in [("central", 3), ("distributed", 4), ("synchronous", 4)] {
        let converges = |k| holds(&k_state(4, k, daemon), "none", "(eventually Legitimate)");
        assert!(converges(least) && !converges(least - 1), "{daemon}");
    }
}

#[test]
fn herman_has_its_known_expectations() {
    for (size, expected) in [(3, 4.0 / 3.0), (5, 16.0 / 5.0), (7, 48.0 / 7.0)] {
        let world = World::new(Protocol::read(HERMAN), Network::ring(size), "synchronous");
        assert!((worst(&world, "expected") - expected).abs() < 1e-10);
        assert!(holds(&world, "none", "(eventually Legitimate)"));
        assert_eq!(worst(&world, "steps"), f64::INFINITY);
    }
}

#[test]
fn token_circulation_needs_fairness_and_takes_ten_rounds_on_a_triangle() {
    let world = World::new(Protocol::read(TC), Network::ring(3), "distributed");
    assert_eq!(world.size(), 2 * 3 * 9 * 9);
    assert_eq!(
        [worst(&world, "steps"), worst(&world, "rounds")],
        [f64::INFINITY, 10.0]
    );
    assert!(
        holds(&world, "weak", "(eventually Legitimate)")
            && !holds(&world, "none", "(eventually Legitimate)")
    );
    let each_circulation =
        |what| format!("(each q V (from Legitimate (between (fired TC1 r) false {what})))");
    assert!(holds(
        &world,
        "weak",
        &each_circulation("(fired TC1 q) = 1")
    ));
    assert!(!holds(
        &world,
        "weak",
        &each_circulation("(moved q) = (Δ q)")
    ));
}

#[test]
fn only_strong_fairness_serves_a_processor_that_is_enabled_every_other_step() {
    let text = "(variable (b p) Bool)
        (action Blink (= p r) true (:= (b p) (¬ (b p))))
        (action Catch (≠ p r) (∧ (b r) (¬ (b p))) (:= (b p) true))";
    let world = World::new(Protocol::read(text), Network::ring(3), "central");
    let caught = |fairness| holds(&world, fairness, "(eventually (b (right r)))");
    assert_eq!(
        [caught("none"), caught("weak"), caught("strong")],
        [false, false, true]
    );
}

#[test]
fn a_choice_sees_the_earlier_draws_of_its_move_and_not_the_later_ones() {
    let expected = |sum: &str| {
        let text = format!(
            "(variable (x p) (.. 0 1)) (property Legitimate (= (x r) 0))
             (action Toss (= p r) (= (x p) 1) (:= (x p) (mod {sum} 2)))"
        );
        worst(
            &World::new(Protocol::read(&text), Network::ring(3), "central"),
            "expected",
        )
    };
    assert!((expected("(+ (choose (.. 0 1)) (random (.. 0 1)))") - 2.0).abs() < 1e-10);
    assert_eq!(
        expected("(+ (random (.. 0 1)) (choose (.. 0 1)))"),
        f64::INFINITY
    );
}
