//! A film as one HTML file. Its scripts only show the data that is written here, which `data.js` describes.

mod guards;
mod listing;
mod network;
mod outcome;
mod series;

use serde::Serialize;

use self::guards::Guards;
use self::listing::File;
use self::network::Network;
use self::outcome::Outcome;
pub use self::outcome::{Context, Note};
use self::series::Series;
use super::drawing::Drawing;
use super::film::{Film, Look};
use crate::base::text::xml;

const TEMPLATE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
/// Each after those that it imports. They become one module, so no two may declare the same name.
const SCRIPTS: [&str; 19] = [
    include_str!("scripts/dom.js"),
    include_str!("scripts/gestures.js"),
    include_str!("scripts/data.js"),
    include_str!("scripts/events.js"),
    include_str!("scripts/address.js"),
    include_str!("scripts/outcome.js"),
    include_str!("scripts/legend.js"),
    include_str!("scripts/camera.js"),
    include_str!("scripts/network.js"),
    include_str!("scripts/moves.js"),
    include_str!("scripts/guards.js"),
    include_str!("scripts/inspector.js"),
    include_str!("scripts/source.js"),
    include_str!("scripts/timeline.js"),
    include_str!("scripts/plot.js"),
    include_str!("scripts/diagram.js"),
    include_str!("scripts/player.js"),
    include_str!("scripts/controls.js"),
    include_str!("scripts/main.js"),
];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Data<'a> {
    /// What is run on what, and how.
    title: (&'a str, &'a str),
    omissions: &'a [String],
    #[serde(flatten)]
    outcome: Outcome<'a>,
    #[serde(flatten)]
    network: Network<'a>,
    source: Vec<File<'a>>,
    actions: Vec<&'a str>,
    guards: Guards,
    probes: &'a [super::probe::Probe],
    highlighted: Option<usize>,
    texts: &'a [String],
    looks: &'a [Look],
    tracks: Vec<Vec<u32>>,
    first_writes: &'a [Vec<u32>],
    steps: Vec<u64>,
    rounds: Vec<u64>,
    legitimate: String,
    faults: Vec<usize>,
    series: Vec<Series<'a>>,
}

pub fn write(
    film: &Film,
    drawing: &Drawing,
    context: &Context<'_>,
    title: &str,
    omissions: &[String],
) -> String {
    let (protocol, stills) = (&film.machine.protocol, &film.stills);
    let letter = |legitimate| match legitimate {
        Some(true) => 't',
        Some(false) => 'f',
        None => '?',
    };
    let data = Data {
        title: title.split_once(", ").unwrap_or((title, "")),
        omissions,
        outcome: Outcome::new(film, context),
        network: Network::new(film, drawing),
        source: listing::files(film, context),
        actions: (0..protocol.actions.len() as u32)
            .map(|action| protocol.label(action))
            .collect(),
        guards: Guards::of(film),
        probes: &film.probes.local,
        highlighted: film.probes.highlighted,
        texts: &film.texts.items,
        looks: &film.looks.items,
        tracks: film
            .tracks
            .iter()
            .map(|track| by_differences(track))
            .collect(),
        first_writes: &film.first_writes,
        steps: stills.iter().map(|still| still.step).collect(),
        rounds: stills.iter().map(|still| still.round).collect(),
        legitimate: stills
            .iter()
            .map(|still| letter(still.legitimate))
            .collect(),
        faults: (0..stills.len())
            .filter(|&still| stills[still].is_fault)
            .collect(),
        series: Series::all(film, context.header),
    };
    // Without `<`, nothing in it can end its element.
    let data = serde_json::to_string(&data)
        .expect("its keys are strings")
        .replace('<', "\\u003c");
    let lines = SCRIPTS
        .iter()
        .flat_map(|script| script.lines())
        .filter(|line| !line.starts_with("import "));
    let script: String = lines.flat_map(|line| [line, "\n"]).collect();
    let fillings = [&xml(title), STYLE, &data, &script, ""];
    TEMPLATE
        .split("/* filled in */")
        .zip(fillings)
        .flat_map(|(fixed, filling)| [fixed, filling])
        .collect()
}

/// A track as pairs in a row: the stills since the last entry, and the look.
fn by_differences(track: &[(u32, u32)]) -> Vec<u32> {
    let mut last = 0;
    track
        .iter()
        .flat_map(|&(still, look)| [still - std::mem::replace(&mut last, still), look])
        .collect()
}
