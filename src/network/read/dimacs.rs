//! DIMACS graphs: `p edge` for colouring, `p sp` for shortest paths, and PACE's `p tw`.

use super::draft::Draft;
use super::source::{Result, error, lines};

/// Reads the `p` line, and then an edge (`e`), an arc (`a`) or a node's weight (`n`) on each line.
pub fn read(text: &str) -> Result<Draft> {
    let mut lines = lines(text).filter(|line| !line.starts_with(['c', 'C', '#', '%']));
    let header = lines.next().unwrap_or(&text[..0]);
    let ["p" | "P", _, nodes, edges] = header.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err(
            error(text, header, "expected the line `p edge NODES EDGES`")
                .help("start a comment with `c`"),
        );
    };
    let (mut draft, declared) = Draft::numbered(text, header, nodes, edges)?;
    let mut words = Vec::new();
    let mut has_arcs = false;
    for line in lines {
        words.clear();
        words.extend(line.split_whitespace());
        has_arcs |= matches!(words[0], "a" | "A");
        match words[..] {
            ["e" | "a" | "E" | "A", p, q] => draft.numbered_edge(text, [p, q], None)?,
            ["e" | "a" | "E" | "A", p, q, weight] => {
                draft.numbered_edge(text, [p, q], Some(weight))?
            }
            ["n" | "N", p, weight] => draft.set(draft.numbered_node(text, p)?, "weight", weight)?,
            [p, q] if !p.starts_with(char::is_alphabetic) => {
                draft.numbered_edge(text, [p, q], None)?
            }
            _ => {
                return Err(error(text, line, "expected an edge")
                    .help("write `e 1 2`, `a 1 2 WEIGHT` or `1 2`"));
            }
        }
    }
    if has_arcs {
        draft.direct_all_edges();
    }
    draft.expect_edges(text, header, declared)?;
    Ok(draft)
}
