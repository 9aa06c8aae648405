//! What a report does not name as held fixed cannot change its results.

use serde_json::{Value as Json, json};

use super::case::{Case, try_seeds};
use super::generate::{FORMS, Generator, Wishes};
use super::naive::world::DAEMONS;

const WISHES: Wishes = Wishes {
    processors: (3, 5),
    configurations: (1, 300),
    variables: (0, 3),
    draws: None,
    faults: 5,
};

fn results(report: &Json) -> Json {
    json!(["claims", "vacuous", "configurations", "legitimate", "worst"].map(|key| &report[key]))
}

#[test]
fn local_orders_matter_only_where_the_report_says_so() {
    try_seeds(60, &["named", "not named"], |seed| {
        let mut generator = Generator::new(seed, WISHES, DAEMONS[seed as usize % 4]);
        generator.add_claims(&[FORMS[seed as usize % FORMS.len()]]);
        let case = Case::new(seed, generator);
        let check = |order: &str| {
            case.run(
                "check",
                &format!(
                    "--daemon {} --worst steps --order {order}",
                    case.world.daemon
                ),
            )
            .last()
        };
        let given = check("given");
        if given["held_fixed"].get("local orders").is_some() {
            return vec!["named".to_owned()];
        }
        // Another order at the root of a ring gives its mirror image, and so other identifiers.
        let is_ring = case
            .world
            .network
            .neighbours
            .iter()
            .all(|neighbours| neighbours.len() == 2);
        if is_ring && given["held_fixed"].get("identifiers").is_some() {
            return Vec::new();
        }
        for shuffle in ["shuffle@1", "shuffle@2"] {
            assert_eq!(results(&given), results(&check(shuffle)));
        }
        vec!["not named".to_owned()]
    });
}
