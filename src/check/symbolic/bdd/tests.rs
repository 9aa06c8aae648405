//! Diagrams against truth tables, in so little memory that garbage is collected all the time.

use std::sync::Arc;

use super::*;
use crate::base::rng::Rng;
use crate::check::budget::Budget;

const VARIABLES: u32 = 9;
const ROWS: usize = 1 << VARIABLES;

/// A retained diagram, and its value in each row.
struct Function {
    node: NodeId,
    table: Vec<bool>,
}

/// Level 0 is the highest bit of a row, so that rows ascend as assignments do.
fn mask(level: Level) -> usize {
    1 << (VARIABLES - 1 - level)
}

fn assignment(row: usize) -> Vec<bool> {
    (0..VARIABLES).map(|level| row & mask(level) != 0).collect()
}

fn function(diagrams: &mut Diagrams, node: NodeId, value: impl Fn(usize) -> bool) -> Function {
    diagrams.retain(node);
    Function {
        node,
        table: (0..ROWS).map(value).collect(),
    }
}

fn combination(diagrams: &mut Diagrams, pool: &[Function], rng: &mut Rng) -> Function {
    let [a, b, c] = [(); 3].map(|()| &pool[rng.below(pool.len() as u64) as usize]);
    let level = rng.below(VARIABLES.into()) as Level;
    let exists = Renaming::new(&[(level, Fate::Quantified)], diagrams.new_tags(1).unwrap());
    let both = |row: usize| a.table[row] && b.table[row];
    let choice = rng.below(10);
    let node = diagrams.run(|diagrams| match choice {
        0 => diagrams.and(a.node, b.node),
        1 => diagrams.or(a.node, b.node),
        2 => diagrams.minus(a.node, b.node),
        3 => diagrams.image(
            a.node,
            [StageView {
                relation: b.node,
                renaming: &exists,
            }]
            .into_iter(),
        ),
        4 => diagrams.minus(FULL, a.node),
        _ => diagrams.if_then_else(a.node, b.node, c.node),
    });
    function(diagrams, node.unwrap(), |row| match choice {
        0 => both(row),
        1 => a.table[row] || b.table[row],
        2 => a.table[row] && !b.table[row],
        3 => both(row) || both(row ^ mask(level)),
        4 => !a.table[row],
        _ if a.table[row] => b.table[row],
        _ => c.table[row],
    })
}

#[test]
fn operations_agree_with_truth_tables_across_collections() {
    let mut diagrams = Diagrams::new(&Budget::new(Arc::default(), 100_000)).unwrap();
    let mut rng = Rng::new(1, 0);
    let mut pool = Vec::new();
    for level in 0..VARIABLES {
        let node = diagrams.run(|diagrams| diagrams.variable(level)).unwrap();
        pool.push(function(&mut diagrams, node, |row| row & mask(level) != 0));
    }
    let assignments: Vec<_> = (0..ROWS).map(assignment).collect();
    let mut collections = 0;
    for _ in 0..2_000 {
        let in_use = diagrams.nodes.in_use();
        let made = combination(&mut diagrams, &pool, &mut rng);
        collections += usize::from(diagrams.nodes.in_use() < in_use);

        let table: Vec<bool> = assignments
            .iter()
            .map(|row| diagrams.contains(made.node, row))
            .collect();
        assert_eq!(table, made.table);
        let members = table.iter().filter(|&&value| value).count();
        assert_eq!(diagrams.count(made.node, VARIABLES), Ok(members.into()));
        let least = table.iter().position(|&value| value).map(assignment);
        assert_eq!(diagrams.least(made.node, VARIABLES), least);
        let matters = |&level: &Level| (0..ROWS).any(|row| table[row] != table[row ^ mask(level)]);
        assert_eq!(
            diagrams.support(made.node).unwrap(),
            Vec::from_iter((0..VARIABLES).filter(matters))
        );
        assert!(
            pool.iter()
                .all(|other| (other.node == made.node) == (other.table == table))
        );

        pool.push(made);
        if pool.len() > 30 {
            diagrams.release(pool.remove(VARIABLES as usize).node);
        }
    }
    assert!(collections > 3, "only {collections} collections");
}

/// A random function of the variables from `top` down, which is true in about one row of `odds`.
fn drawn(diagrams: &mut Diagrams, top: Level, odds: u64, rng: &mut Rng) -> Function {
    let values: Vec<bool> = (0..ROWS >> top).map(|_| rng.below(odds) == 0).collect();
    let node = diagrams.run(|diagrams| {
        let mut nodes: Vec<NodeId> = values
            .iter()
            .map(|&value| if value { FULL } else { EMPTY })
            .collect();
        for level in (top..VARIABLES).rev() {
            let parents = nodes
                .chunks(2)
                .map(|pair| diagrams.nodes.make(level, pair[0], pair[1]));
            nodes = parents.collect::<BddResult<_>>()?;
        }
        Ok(nodes[0])
    });
    function(diagrams, node.unwrap(), |row| values[row % values.len()])
}

/// Where its guard holds, the variable at its level may take either value.
struct Flip {
    level: Level,
    guard: Function,
    renaming: Renaming,
    tag: u32,
}

impl Rules for Vec<Flip> {
    fn top(&self, rule: usize) -> Option<Level> {
        Some(self.get(rule)?.level)
    }

    fn stages(&self, rule: usize) -> impl Iterator<Item = StageView<'_>> {
        [StageView {
            relation: self[rule].guard.node,
            renaming: &self[rule].renaming,
        }]
        .into_iter()
    }

    fn tag(&self, rule: usize) -> u32 {
        self[rule].tag
    }
}

#[test]
fn saturation_agrees_with_a_search_when_garbage_is_collected_at_every_chance() {
    for seed in 0..12 {
        let mut diagrams = Diagrams::new(&Budget::new(Arc::default(), 100_000)).unwrap();
        diagrams.next_collection = 0;
        diagrams.slack = 0;
        let mut rng = Rng::new(seed, 0);
        let flip = |level| {
            let tag = diagrams.new_tags(2).unwrap();
            let guard = drawn(&mut diagrams, level, 3, &mut rng);
            Flip {
                level,
                guard,
                renaming: Renaming::new(&[(level, Fate::Quantified)], tag + 1),
                tag,
            }
        };
        let rules: Vec<Flip> = (seed as Level % 3..VARIABLES - 2).map(flip).collect();
        let starts = drawn(&mut diagrams, 0, 20, &mut rng);
        let walls = drawn(&mut diagrams, 0, 5, &mut rng);
        let within = diagrams
            .run(|diagrams| diagrams.if_then_else(walls.node, starts.node, FULL))
            .unwrap();
        let within = function(&mut diagrams, within, |row| {
            starts.table[row] || !walls.table[row]
        });

        let mut reached = starts.table.clone();
        let mut open: Vec<usize> = (0..ROWS).filter(|&row| reached[row]).collect();
        while let Some(row) = open.pop() {
            for rule in rules.iter().filter(|rule| rule.guard.table[row]) {
                let next = row ^ mask(rule.level);
                if within.table[next] && !std::mem::replace(&mut reached[next], true) {
                    open.push(next);
                }
            }
        }
        let closed = diagrams
            .run(|diagrams| diagrams.saturate(starts.node, within.node, &rules, 0))
            .unwrap();
        assert_eq!(
            Vec::from_iter((0..ROWS).map(|row| diagrams.contains(closed, &assignment(row)))),
            reached
        );
        assert_ne!(reached, starts.table);
    }
}
