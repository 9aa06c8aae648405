//! The drawing as the page gets it: the processors with what they are given, their states and their moves.

use serde::Serialize;

use crate::report::picture::abbreviation::Abbreviations;
use crate::report::picture::arrangement::Arrangement;
use crate::report::picture::drawing::{Drawing, HALO, LETTERS, LINE, RADIUS, RING, tag_size};
use crate::report::picture::film::{Deed, Film};
use crate::report::picture::palette::{Aspect, Palette};
use crate::system::{System, Value};

/// Neighbours that are listed beside a chosen processor.
const LISTED_NEIGHBOURS: usize = 50;
/// The width of a name beside the diagram on a phone, in narrow letters.
const BRIEF_NAME: usize = 13;
/// By how much the letters grow where the drawing has to shrink.
const LARGE_LETTERS: f64 = 1.4;

#[derive(Serialize)]
pub struct Network<'a> {
    sizes: Sizes,
    /// The page takes the first whose names are legible in the room that it has.
    arrangements: Vec<Arrangement>,
    links: String,
    nodes: Vec<Node<'a>>,
    root: usize,
    givens: Vec<Given<'a>>,
    variables: &'a [Palette],
    coloured: Option<usize>,
    /// For each local state, each variable.
    states: Vec<Vec<DrawnAspect<'a>>>,
    deeds: Vec<DrawnDeed<'a>>,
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
struct Node<'a> {
    name: String,
    short: String,
    brief: String,
    neighbours: &'a [usize],
    degree: usize,
}

/// The identifiers, or an input.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Given<'a> {
    name: &'a str,
    is_on_links: bool,
    /// For each node, its value, or one for each listed neighbour.
    values: Vec<Vec<String>>,
}

#[derive(Serialize)]
struct DrawnAspect<'a> {
    #[serde(flatten)]
    aspect: &'a Aspect,
    /// Its arrows as two paths.
    #[serde(skip_serializing_if = "String::is_empty")]
    shafts: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    heads: String,
}

#[derive(Serialize)]
struct DrawnDeed<'a> {
    #[serde(flatten)]
    deed: &'a Deed,
    tag: &'a str,
    width: f64,
}

impl<'a> Network<'a> {
    pub fn new(film: &'a Film, drawing: &'a Drawing) -> Self {
        let skeleton = &drawing.skeleton;
        let deed = |deed: &'a Deed| {
            let tag = drawing.titles.of(&deed.title);
            DrawnDeed {
                deed,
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
            nodes: nodes(film, drawing),
            root: film.graph.root,
            givens: identifiers(film).into_iter().chain(inputs(film)).collect(),
            variables: &drawing.palettes,
            coloured: drawing.coloured,
            states: states(film, drawing),
            deeds: film.deeds.items.iter().map(deed).collect(),
        }
    }
}

fn listed_neighbours(film: &Film, node: usize) -> &[usize] {
    let all = &film.graph.neighbours[node];
    &all[..all.len().min(LISTED_NEIGHBOURS)]
}

fn nodes<'a>(film: &'a Film, drawing: &Drawing) -> Vec<Node<'a>> {
    let briefs = Abbreviations::new(
        (0..film.graph.size()).map(|node| film.name(node)),
        BRIEF_NAME,
    );
    let each = film.graph.processors.iter().enumerate().map(|(node, &p)| {
        let name = film.name(node);
        Node {
            short: drawing.names.of(&name).to_owned(),
            brief: briefs.of(&name).to_owned(),
            name,
            neighbours: listed_neighbours(film, node),
            degree: film.machine.network.neighbours(p).len(),
        }
    });
    each.collect()
}

fn identifiers(film: &Film) -> Option<Given<'_>> {
    let System {
        protocol, network, ..
    } = &film.machine.system;
    protocol.uses_ids.then(|| Given {
        name: "id",
        is_on_links: false,
        values: film
            .graph
            .processors
            .iter()
            .map(|&p| vec![network.id(p).to_string()])
            .collect(),
    })
}

fn inputs(film: &Film) -> Vec<Given<'_>> {
    let (machine, processors) = (&film.machine, &film.graph.processors);
    let replaced = &machine.protocol.document.replaced;
    let mut inputs = Vec::new();
    for (input, fixed) in (0..).zip(&machine.protocol.fixed) {
        if fixed.parameters.is_empty()
            || replaced.iter().any(|old| old.name.span == fixed.name.span)
        {
            continue;
        }
        let is_on_links = fixed.parameters.len() == 2;
        let text = |node: usize, neighbour: Option<usize>| {
            let neighbour = neighbour.map(|other| Value::Processor(processors[other]));
            machine.show(
                machine
                    .input(input, processors[node], neighbour)
                    .expect("they are neighbours"),
            )
        };
        let values = (0..processors.len()).map(|node| match is_on_links {
            true => listed_neighbours(film, node)
                .iter()
                .map(|&other| text(node, Some(other)))
                .collect(),
            false => vec![text(node, None)],
        });
        inputs.push(Given {
            name: &fixed.name.text,
            is_on_links,
            values: values.collect(),
        });
    }
    inputs
}

fn states<'a>(film: &Film, drawing: &'a Drawing) -> Vec<Vec<DrawnAspect<'a>>> {
    let drawn = |node: usize, palette: &Palette, aspect: &'a Aspect| {
        let (mut shafts, mut heads) = (String::new(), String::new());
        for arrow in palette
            .pointer
            .into_iter()
            .flat_map(|pointer| drawing.arrows(node, pointer, aspect))
        {
            let [tip, left, right] = arrow.head;
            shafts += &arrow.shaft.to_string();
            heads += &format!("M{tip} {left} {right}Z");
        }
        DrawnAspect {
            aspect,
            shafts,
            heads,
        }
    };
    let each = film
        .states
        .items
        .iter()
        .zip(&drawing.aspects)
        .map(|(&(node, _), aspects)| {
            drawing
                .palettes
                .iter()
                .zip(aspects)
                .map(|(palette, aspect)| drawn(node, palette, aspect))
                .collect()
        });
    each.collect()
}
