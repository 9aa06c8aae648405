//! One configuration for Graphviz.

use super::drawing::Drawing;
use super::film::Film;
use super::geometry::point;
use super::palette::BLANK;
use super::strip::{POINTERS, describe};
use crate::trace::Header;

pub fn write(film: &Film, drawing: &Drawing, header: &Header, title: &str, still: usize) -> String {
    let caption = [title.to_owned()]
        .into_iter()
        .chain(describe(film, header, still));
    let mut text = format!("graph {{\n  label={};\n", label(caption));
    text += "  fontname=Helvetica;\n  node [fontname=Helvetica, style=filled];\n  edge [fontname=Helvetica];\n";
    for (node, at) in drawing.arrangement.places.iter().enumerate() {
        let (look, _) = film.look(node, still);
        let aspects = drawing.aspects_of(look);
        let values = drawing
            .palettes
            .iter()
            .zip(aspects)
            .map(|(palette, aspect)| format!("{} = {}", palette.name, aspect.text));
        let fill = drawing
            .coloured
            .map_or(BLANK, |variable| aspects[variable].fill);
        text += &format!(
            "  {node} [label={}, fillcolor=\"{fill}\", fontcolor=\"{}\", pos=\"{}\"",
            label([film.name(node)].into_iter().chain(values)),
            fill.ink(),
            point(at.x, -at.y) * 2.0
        );
        text += if node == film.graph.root {
            ", shape=box"
        } else {
            ""
        };
        text += if look.is_enabled() {
            ", penwidth=3"
        } else {
            ""
        };
        if let Some(probe) = film
            .probes
            .highlighted
            .filter(|_| film.is_highlighted(look))
        {
            text += &format!(
                ", peripheries=2, xlabel={}",
                label([film.probes.local[probe].title.clone()])
            );
        }
        text += "];\n";
    }
    text.extend(
        film.graph
            .links()
            .take(drawing.skeleton.links.len())
            .map(|(a, b)| format!("  {a} -- {b} [color=gray];\n")),
    );
    for node in 0..film.graph.size() {
        for (palette, aspect) in drawing
            .palettes
            .iter()
            .zip(drawing.aspects_of(film.look(node, still).0))
        {
            let Some(pen) = palette
                .pointer
                .map(|pointer| POINTERS[pointer % POINTERS.len()])
            else {
                continue;
            };
            let style = format!(
                "dir=forward, constraint=false, penwidth=2, color=\"{}\"",
                pen.colour
            );
            let name = label([palette.name.clone()]);
            text.extend(
                aspect
                    .targets
                    .iter()
                    .map(|target| format!("  {node} -- {target} [{style}, label={name}];\n")),
            );
        }
    }
    text + "}\n"
}

/// Graphviz reads backslashes and entities in a label.
fn label(lines: impl IntoIterator<Item = String>) -> String {
    let inert = |line: String| {
        crate::base::text::printable(&line)
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
    };
    format!(
        "\"{}\"",
        lines.into_iter().map(inert).collect::<Vec<_>>().join("\\n")
    )
}
