//! The drawing as the page gets it: the processors with what they are given, their states and their moves.

use serde::Serialize;

use crate::ir::FixedId;
use crate::report::picture::abbreviation::Abbreviations;
use crate::report::picture::arrangement::Arrangement;
use crate::report::picture::drawing::Drawing;
use crate::report::picture::palette::{DrawnValue, Palette};
use crate::report::picture::sizes::{HALO, LETTERS, LINE, RADIUS, RING, tag_size};
use crate::report::picture::timeline::{MoveLabel, Timeline};
use crate::system::{System, Value};

/// Neighbours that are listed beside a chosen processor.
const LISTED_NEIGHBOURS: usize = 50;
/// The width of a name beside the diagram on a phone, in narrow letters.
const BRIEF_NAME: usize = 13;
/// By how much the letters grow where the drawing has to shrink.
const LARGE_LETTERS: f64 = 1.4;

#[derive(Serialize)]
pub struct PageNetwork<'a> {
    sizes: Sizes,
    /// The page takes the first whose names are legible in the room that it has.
    arrangements: Vec<Arrangement>,
    links: String,
    nodes: Vec<PageNode<'a>>,
    root: usize,
    givens: Vec<GivenValues<'a>>,
    variables: &'a [Palette],
    coloured: Option<usize>,
    /// For each local state, each variable.
    states: Vec<Vec<ValueWithArrows<'a>>>,
    #[serde(rename = "deeds")]
    move_labels: Vec<DrawnMoveLabel<'a>>,
}

#[derive(Serialize)]
struct Sizes {
    radius: f64,
    ring: f64,
    halo: f64,
    line: f64,
    letters: f64,
}

#[derive(Serialize)]
struct PageNode<'a> {
    name: String,
    short: String,
    brief: String,
    neighbours: &'a [usize],
    degree: usize,
}

/// The identifiers, or an input.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct GivenValues<'a> {
    name: &'a str,
    is_on_links: bool,
    /// For each node, its value, or one for each listed neighbour.
    values: Vec<Vec<String>>,
}

#[derive(Serialize)]
struct ValueWithArrows<'a> {
    #[serde(flatten)]
    drawn_value: &'a DrawnValue,
    /// The value's arrows are two SVG paths: this one of their shafts, and `heads`.
    #[serde(skip_serializing_if = "String::is_empty")]
    shafts: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    heads: String,
}

#[derive(Serialize)]
struct DrawnMoveLabel<'a> {
    #[serde(flatten)]
    move_label: &'a MoveLabel,
    tag: &'a str,
    width: f64,
}

impl<'a> PageNetwork<'a> {
    /// Gathers the drawing, with three arrangements of its texts for screens of different shapes.
    pub fn new(timeline: &'a Timeline, drawing: &'a Drawing) -> Self {
        let skeleton = &drawing.skeleton;
        let move_label = |move_label: &'a MoveLabel| {
            let tag = drawing.titles.of(&move_label.title);
            DrawnMoveLabel {
                move_label,
                tag,
                width: tag_size(tag).x,
            }
        };
        Self {
            sizes: Sizes {
                radius: RADIUS,
                ring: RING,
                halo: HALO,
                line: LINE,
                letters: LETTERS,
            },
            arrangements: vec![
                skeleton.arrange(1.0, false),
                skeleton.arrange(LARGE_LETTERS, false),
                skeleton.arrange(LARGE_LETTERS, true),
            ],
            links: skeleton.links.iter().map(ToString::to_string).collect(),
            nodes: nodes(timeline, drawing),
            root: timeline.graph.root,
            givens: identifiers(timeline)
                .into_iter()
                .chain(inputs(timeline))
                .collect(),
            variables: &drawing.palettes,
            coloured: drawing.coloured,
            states: states(timeline, drawing),
            move_labels: timeline.move_labels.items.iter().map(move_label).collect(),
        }
    }
}

/// The first neighbours of a node, as many as the page lists.
fn listed_neighbours(timeline: &Timeline, node: usize) -> &[usize] {
    let all = &timeline.graph.neighbours[node];
    &all[..all.len().min(LISTED_NEIGHBOURS)]
}

/// Each node with its name at three lengths, and its neighbours.
fn nodes<'a>(timeline: &'a Timeline, drawing: &Drawing) -> Vec<PageNode<'a>> {
    let briefs = Abbreviations::new(
        (0..timeline.graph.size()).map(|node| timeline.name(node)),
        BRIEF_NAME,
    );
    let each = timeline
        .graph
        .processors
        .iter()
        .enumerate()
        .map(|(node, &p)| {
            let name = timeline.name(node);
            PageNode {
                short: drawing.names.of(&name).to_owned(),
                brief: briefs.of(&name).to_owned(),
                name,
                neighbours: listed_neighbours(timeline, node),
                degree: timeline.vm.network.neighbours(p).len(),
            }
        });
    each.collect()
}

/// The identifier of each node, if the protocol uses identifiers.
fn identifiers(timeline: &Timeline) -> Option<GivenValues<'_>> {
    let System {
        protocol, network, ..
    } = &timeline.vm.system;
    protocol.uses_ids.then(|| GivenValues {
        name: "id",
        is_on_links: false,
        values: timeline
            .graph
            .processors
            .iter()
            .map(|&p| vec![network.id(p).to_string()])
            .collect(),
    })
}

/// The values of each input that is in force. Constants have no parameters, and are left out.
fn inputs(timeline: &Timeline) -> Vec<GivenValues<'_>> {
    let vm = &timeline.vm;
    let processors = &timeline.graph.processors;
    let replaced = &vm.protocol.document.replaced;
    let mut inputs = Vec::new();
    for (input, fixed) in FixedId::all().zip(&vm.protocol.fixed) {
        if fixed.parameters.is_empty()
            || replaced.iter().any(|old| old.name.span == fixed.name.span)
        {
            continue;
        }
        let is_on_links = fixed.parameters.len() == 2;
        let text = |node: usize, neighbour: Option<usize>| {
            let neighbour = neighbour.map(|other| Value::Processor(processors[other]));
            vm.show(
                vm.input(input, processors[node], neighbour)
                    .expect("they are neighbours"),
            )
        };
        let values = (0..processors.len()).map(|node| {
            if !is_on_links {
                return vec![text(node, None)];
            }
            let neighbours = listed_neighbours(timeline, node).iter();
            neighbours.map(|&other| text(node, Some(other))).collect()
        });
        inputs.push(GivenValues {
            name: &fixed.name.text,
            is_on_links,
            values: values.collect(),
        });
    }
    inputs
}

/// For each state of the timeline, each variable with its arrows as SVG paths.
fn states<'a>(timeline: &Timeline, drawing: &'a Drawing) -> Vec<Vec<ValueWithArrows<'a>>> {
    let drawn = |node: usize, palette: &Palette, drawn_value: &'a DrawnValue| {
        let mut shafts = String::new();
        let mut heads = String::new();
        for arrow in palette
            .pointer
            .into_iter()
            .flat_map(|pointer| drawing.arrows(node, pointer, drawn_value))
        {
            let [tip, left, right] = arrow.head;
            shafts += &arrow.shaft.to_string();
            heads += &format!("M{tip} {left} {right}Z");
        }
        ValueWithArrows {
            drawn_value,
            shafts,
            heads,
        }
    };
    let each = timeline.states.items.iter().zip(&drawing.drawn_values).map(
        |(&(node, _), drawn_values)| {
            drawing
                .palettes
                .iter()
                .zip(drawn_values)
                .map(|(palette, drawn_value)| drawn(node, palette, drawn_value))
                .collect()
        },
    );
    each.collect()
}
