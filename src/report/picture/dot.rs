//! One configuration for Graphviz.

use itertools::Itertools;

use super::drawing::Drawing;
use super::geometry::point;
use super::marks::POINTERS;
use super::palette::BLANK;
use super::strip::describe;
use super::timeline::Timeline;
use crate::base::text::printable;
use crate::trace::Header;

/// A DOT graph of one snapshot: its nodes at their positions, its links, and its arrows.
pub fn write(
    timeline: &Timeline,
    drawing: &Drawing,
    header: &Header,
    title: &str,
    snapshot: usize,
) -> String {
    let mut caption = describe(timeline, header, snapshot);
    caption.insert(0, title.to_owned());
    let mut text = format!("graph {{\n  label={};\n", label(&caption));
    text += "  fontname=Helvetica;\n";
    text += "  node [fontname=Helvetica, style=filled];\n";
    text += "  edge [fontname=Helvetica];\n";
    for node in 0..timeline.graph.size() {
        text += &node_statement(timeline, drawing, node, snapshot);
    }
    // The skeleton has no links where there are too many to draw.
    for (a, b) in timeline.graph.links().take(drawing.skeleton.links.len()) {
        text += &format!("  {a} -- {b} [color=gray];\n");
    }
    for node in 0..timeline.graph.size() {
        text += &arrow_statements(timeline, drawing, node, snapshot);
    }
    text + "}\n"
}

/// A node, labelled with its name and all its variables.
fn node_statement(timeline: &Timeline, drawing: &Drawing, node: usize, snapshot: usize) -> String {
    let appearance = timeline.appearance(node, snapshot);
    let values = drawing.values_of(appearance);
    let mut lines = vec![timeline.name(node)];
    for (palette, value) in drawing.palettes.iter().zip(values) {
        lines.push(format!("{} = {}", palette.name, value.text));
    }
    let fill = drawing
        .coloured
        .map_or(BLANK, |variable| values[variable].fill);
    let at = drawing.arrangement.positions[node];
    // Graphviz's `y` grows upwards.
    let position = point(at.x, -at.y) * 2.0;

    let mut attributes = format!(
        "label={}, fillcolor=\"{fill}\", fontcolor=\"{}\", pos=\"{position}\"",
        label(&lines),
        fill.ink()
    );
    if node == timeline.graph.root {
        attributes += ", shape=box";
    }
    if appearance.is_enabled() {
        attributes += ", penwidth=3";
    }
    if let Some(probe) = timeline.probes.highlighted
        && timeline.is_highlighted(appearance)
    {
        let title = label(&[&timeline.probes.local[probe].title]);
        attributes += &format!(", peripheries=2, xlabel={title}");
    }
    format!("  {node} [{attributes}];\n")
}

/// A directed edge for each processor that a node's variables point at.
fn arrow_statements(
    timeline: &Timeline,
    drawing: &Drawing,
    node: usize,
    snapshot: usize,
) -> String {
    let values = drawing.values_of(timeline.appearance(node, snapshot));
    let mut text = String::new();
    for (palette, value) in drawing.palettes.iter().zip(values) {
        let Some(pointer) = palette.pointer else {
            continue;
        };
        let colour = POINTERS[pointer % POINTERS.len()].colour;
        let style = format!("dir=forward, constraint=false, penwidth=2, color=\"{colour}\"");
        let name = label(&[&palette.name]);
        for target in &value.targets {
            text += &format!("  {node} -- {target} [{style}, label={name}];\n");
        }
    }
    text
}

/// Lines as one quoted label, escaped because Graphviz reads backslashes and entities in it.
fn label(lines: &[impl AsRef<str>]) -> String {
    let escape = |line: &str| {
        printable(line)
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
    };
    let text = lines.iter().map(|line| escape(line.as_ref())).join("\\n");
    format!("\"{text}\"")
}
