//! Layouts that have no signature, and would pass for a list of edges of another graph.

use rustc_hash::FxHashSet;

use super::foreign::{self, Foreign};
use super::source::{is_number, lines};

/// The layout that a text has, if it is one that would be misread as a list of edges.
pub fn find(text: &str) -> Option<Foreign> {
    find_matrix(text)
        .or_else(|| is_metis(text).then_some(foreign::METIS))
        .or_else(|| is_tgf(text).then_some(foreign::TGF))
        .or_else(|| is_multiline_adjacency_list(text).then_some(foreign::MULTILINE_ADJACENCY_LIST))
        .or_else(|| is_adjacency_list(text).then_some(foreign::ADJACENCY_LIST))
}

/// The kind of matrix that a text is, if it is one.
pub fn find_matrix(text: &str) -> Option<Foreign> {
    if is_matrix(text) {
        Some(foreign::MATRIX)
    } else if is_labelled_matrix(text) {
        Some(foreign::LABELLED_MATRIX)
    } else {
        // As edges, these rows would repeat the one link between 0 and 1.
        let is_row = |row: &str| cells(row).count() > 2 && cells(row).all(is_bit);
        (rows(text).nth(2).is_some() && rows(text).all(is_row))
            .then_some(foreign::RECTANGULAR_MATRIX)
    }
}

/// The lines that have cells and are not comments.
fn rows(text: &str) -> impl Iterator<Item = &str> {
    lines(text).filter(|line| !line.starts_with(['#', '%']) && cells(line).next().is_some())
}

/// The names and numbers of a row, whatever separates them.
fn cells(row: &str) -> impl Iterator<Item = &str> {
    let parts =
        row.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '|' | '[' | ']' | '"'));
    parts
        .map(|cell| cell.trim_end_matches(':'))
        .filter(|cell| !matches!(*cell, "" | "-" | "--" | "->"))
}

/// The words of a row, if all are whole numbers.
fn whole_numbers(row: &str) -> Option<Vec<usize>> {
    row.split_whitespace()
        .map(|word| word.parse().ok())
        .collect()
}

fn is_zero(cell: &str) -> bool {
    cell.parse() == Ok(0.0)
}

fn is_bit(cell: &str) -> bool {
    is_zero(cell) || cell.parse() == Ok(1.0)
}

/// Whether a text is a square of numbers, and not more likely a few edges.
fn is_matrix(text: &str) -> bool {
    let size = rows(text).next().map_or(0, |row| cells(row).count());
    let is_square = rows(text).take(size + 1).count() == size
        && rows(text).all(|row| cells(row).count() == size && cells(row).all(is_number));
    if !is_square {
        return false;
    }
    let has_zero_diagonal = rows(text)
        .enumerate()
        .all(|(i, row)| cells(row).nth(i).is_some_and(is_zero));
    let is_binary = rows(text).flat_map(cells).all(is_bit);
    // Two edges, or three with weights, make a square too. `0 1`, `1 0` is one link in both readings.
    match size {
        0 | 1 => false,
        2 => has_zero_diagonal && !is_binary,
        3 => has_zero_diagonal || is_binary,
        _ => true,
    }
}

/// Whether the first row names the columns, and each other row starts with the same name as its
/// column.
fn is_labelled_matrix(text: &str) -> bool {
    let mut names: Vec<&str> = rows(text).next().into_iter().flat_map(cells).collect();
    let size = rows(text).skip(1).take(names.len() + 1).count();
    if size + 1 == names.len() {
        names.remove(0);
    }
    let fits = |(i, row): (usize, &str)| {
        let row: Vec<&str> = cells(row).collect();
        row.len() == size + 1
            && row[0] == names[i]
            && row[1..].iter().all(|cell| is_number(cell))
            // pandas numbers the rows and the columns of a list of edges too.
            && (is_zero(row[i + 1]) || !is_number(row[0]))
    };
    size >= 2 && size == names.len() && rows(text).skip(1).enumerate().all(fits)
}

/// Whether a text is in the format of METIS: `NODES EDGES [FORMAT [WEIGHTS]]`, and then a line of
/// neighbours for each node, numbered from 1.
fn is_metis(text: &str) -> bool {
    let header = rows(text)
        .next()
        .and_then(whole_numbers)
        .unwrap_or_default();
    let [nodes, edges, ref options @ ..] = header[..] else {
        return false;
    };
    let format = options.first().copied().unwrap_or(0);
    if options.len() > 2 || ![0, 1, 10, 11, 100, 101, 110, 111].contains(&format) {
        return false;
    }
    // The digits of the format announce the sizes of nodes, their weights, and the weights of edges.
    let node_weights = if format / 10 % 10 == 1 {
        options.get(1).copied().unwrap_or(1)
    } else {
        0
    };
    let before_neighbours = node_weights.saturating_add(format / 100);
    let mut rows_seen = 0;
    let mut ends = 0;
    for (row, p) in rows(text).skip(1).zip(1..) {
        let Some(numbers) = whole_numbers(row) else {
            return false;
        };
        for &q in numbers
            .iter()
            .skip(before_neighbours)
            .step_by(1 + format % 10)
        {
            if q == p || !(1..=nodes).contains(&q) {
                return false;
            }
            ends += 1;
        }
        rows_seen = p;
    }
    edges > 0 && rows_seen == nodes && ends == edges.saturating_mul(2)
}

/// Whether a text is in Trivial Graph Format: a line for each node, a `#`, and a line for each edge
/// between those nodes.
fn is_tgf(text: &str) -> bool {
    if !lines(text).any(|line| line == "#") {
        return false;
    }
    let mut lines = lines(text);
    let mut nodes = FxHashSet::default();
    let mut declarations = lines.by_ref().take_while(|&line| line != "#");
    if !declarations.all(|line| nodes.insert(line.split_whitespace().next())) {
        return false;
    }
    let is_edge = |line: &str| {
        line.split_whitespace()
            .take(2)
            .filter(|&end| nodes.contains(&Some(end)))
            .count()
            == 2
    };
    let mut edges = lines.peekable();
    edges.peek().is_some() && edges.all(is_edge)
}

/// Whether a text is a multiline adjacency list of NetworkX: a node and its degree, and then a line
/// for each neighbour with the attributes of the edge.
fn is_multiline_adjacency_list(text: &str) -> bool {
    let mut seconds = rows(text).map(|row| row.split_whitespace().nth(1).unwrap_or_default());
    seconds
        .next()
        .is_some_and(|degree| degree.parse::<u32>().is_ok())
        && seconds
            .find(|&second| second != "0")
            .is_some_and(|second| second.starts_with('{'))
}

/// Whether each row is a node of its own, followed by its neighbours.
fn is_adjacency_list(text: &str) -> bool {
    let has_colon = |row: &str| {
        row.split_once(':')
            .is_some_and(|(head, rest)| cells(head).count() == 1 && !rest.contains(':'))
    };
    if rows(text).next().is_some() && rows(text).all(has_colon) && colons_follow_nodes(text) {
        return true;
    }
    let has_several_rows = rows(text).nth(1).is_some();
    has_several_rows && rows(text).any(|row| cells(row).count() != 2) && rows_list_neighbours(text)
}

/// Whether each row starts with a node of its own, names no node twice, and is more likely a list
/// of neighbours than an edge with weights.
fn rows_list_neighbours(text: &str) -> bool {
    let mut heads = FxHashSet::default();
    let mut widths = FxHashSet::default();
    for row in rows(text) {
        let mut row: Vec<&str> = cells(row).collect();
        let head = row[0];
        row.sort_unstable();
        if !heads.insert(head) || row.windows(2).any(|pair| pair[0] == pair[1]) {
            return false;
        }
        widths.insert(row.len());
    }
    let all_have_rows = rows(text).flat_map(cells).all(|cell| heads.contains(cell));
    match widths.iter().max() {
        None | Some(1) => false,
        Some(2) => all_have_rows,
        // A ring with small weights looks like this too, but does not list each edge from both ends.
        Some(3) if widths.len() == 1 => all_have_rows && is_symmetric(text),
        _ if widths.len() == 1 => all_have_rows,
        _ => {
            all_have_rows
                || rows(text)
                    .flat_map(cells)
                    .all(|cell| cell.parse::<u64>().is_ok())
        }
    }
}

/// Whether the colons are those of `a: b c` or `0:1,2`, and not parts of names such as `host:80`.
fn colons_follow_nodes(text: &str) -> bool {
    let halves = || rows(text).filter_map(|row| row.split_once(':'));
    if halves().all(|(_, rest)| rest.is_empty() || rest.starts_with(char::is_whitespace)) {
        return true;
    }
    let heads: FxHashSet<&str> = halves().map(|(head, _)| head.trim()).collect();
    halves()
        .flat_map(|(_, rest)| cells(rest))
        .all(|cell| heads.contains(cell) || is_number(cell))
        && heads.len() == halves().count()
        && halves()
            .flat_map(|(_, rest)| cells(rest).next())
            .any(|cell| heads.contains(cell))
}

/// Whether, read as an adjacency list, a text lists each edge from both its ends.
fn is_symmetric(text: &str) -> bool {
    let mut arcs = FxHashSet::default();
    for row in rows(text) {
        let head = cells(row).next();
        arcs.extend(cells(row).skip(1).map(|neighbour| (head, Some(neighbour))));
    }
    arcs.iter().all(|&(p, q)| arcs.contains(&(q, p)))
}

/// The first line, if it could be `NODES EDGES` or `ROWS COLUMNS ENTRIES` for the lines below it.
pub fn find_sizes(text: &str) -> Option<&str> {
    let first = rows(text).next()?;
    let numbers: Vec<usize> = cells(first)
        .map(|cell| cell.parse().ok())
        .collect::<Option<_>>()?;
    let (nodes, edges) = match numbers[..] {
        [nodes, edges] => (nodes, edges),
        [rows, columns, entries] if rows == columns => (rows, entries),
        _ => return None,
    };
    if edges == 0 || rows(text).skip(1).take(edges.saturating_add(1)).count() != edges {
        return None;
    }
    let ends: FxHashSet<&str> = rows(text)
        .skip(1)
        .flat_map(|row| cells(row).take(2))
        .collect();
    let is_in_range = |end: &&str| end.parse::<usize>().map_or(true, |number| number <= nodes);
    // The nodes that a header counts are mostly those that have edges.
    let fits = ends.len() <= nodes && nodes / 2 <= ends.len() && ends.iter().all(is_in_range);
    fits.then_some(first)
}
