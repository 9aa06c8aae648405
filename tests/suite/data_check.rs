//! Verdicts, counts and worst cases from an independent, hand-coded checker.

use serde_json::Value;

use crate::support::{attractor, data};

/// Every value that is no object, with its JSON pointer.
fn leaves(pointer: String, value: &Value) -> Vec<(String, &Value)> {
    match value.as_object() {
        Some(fields) => fields
            .iter()
            .flat_map(|(key, field)| leaves(format!("{pointer}/{key}"), field))
            .collect(),
        None => vec![(pointer, value)],
    }
}

/// Asserts that all that an engine decides is as expected. Gives how many values it left undecided, of how many.
/// Lines with more configurations than `most` are left out.
fn undecided(engine: &str, most: u64) -> (usize, usize) {
    let lines = std::fs::read_to_string(data("expected/check.jsonl")).unwrap();
    assert_eq!(lines.lines().count(), 143);
    let (mut open, mut all, mut differences) = (0, 0, Vec::new());
    for line in lines.lines() {
        let mut expected: Value = serde_json::from_str(line).unwrap();
        if expected["configurations"]
            .as_u64()
            .is_some_and(|configurations| configurations > most)
        {
            continue;
        }
        let [protocol, arguments] =
            ["protocol", "args"].map(|key| expected.as_object_mut().unwrap().remove(key).unwrap());
        let words = [&protocol].into_iter().chain(arguments.as_array().unwrap());
        let words = shlex::try_join(words.map(|word| word.as_str().unwrap())).unwrap();
        let command = format!("check {words} --engine {engine} --format json");
        let report = attractor(&command).last();
        for (pointer, value) in leaves(String::new(), &expected) {
            all += 1;
            match report.pointer(&pointer).filter(|found| *found != "unknown") {
                None => open += 1,
                Some(found) if found == value => {}
                Some(found) => {
                    differences.push(format!("{command}: {pointer} is {found}, not {value}"))
                }
            }
        }
    }
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
    (open, all)
}

#[test]
#[ignore = "needs ATTRACTOR_DATA"]
fn data_the_explicit_engine_agrees_on_every_line() {
    assert_eq!(undecided("explicit", u64::MAX).0, 0);
}

#[test]
#[ignore = "needs ATTRACTOR_DATA"]
fn data_the_symbolic_engine_agrees_on_all_that_it_decides() {
    // Unoptimized diagrams are slow. `cargo test --release` takes every line.
    let (open, all) = undecided(
        "symbolic",
        if cfg!(debug_assertions) {
            4_000
        } else {
            u64::MAX
        },
    );
    assert!(open < all / 2, "it left {open} of {all} values open");
}
