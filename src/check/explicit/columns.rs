//! Evaluates a plan on a run of consecutive configurations at once.
//!
//! Most tables do not change along a run, and the loops over the rest are vectorized. What needs the VM is left
//! unsure, and is then asked one configuration at a time.

use super::graph::DenseGraph;
use super::predicate::{Plan, Predicate, Word, combine};
use super::views::{Keys, Lanes};
use crate::base::model::Comparison;
use crate::check::graph::passes::Passes;
use crate::check::graph::set::{StateSet, bits};
use crate::check::graph::state_graph::Halt;
use crate::typing::Binary;

struct Run<'a> {
    keys: &'a Keys,
    /// Those of its first configuration.
    first: Vec<Lanes>,
    length: usize,
}

impl Predicate {
    /// The members of a set in which it holds.
    pub fn select(&self, graph: &DenseGraph<'_>, among: &StateSet) -> Result<StateSet, Halt> {
        let is_dense = among.count() >= graph.space.size / 8;
        let Some(length) = self
            .keys
            .run()
            .filter(|&length| (16..=1 << 14).contains(&length) && is_dense)
        else {
            return graph.select(among, || self.reader(graph), |reader, x| reader.holds_at(x));
        };
        let (selected, run) = (graph.empty_set()?, || Run {
            keys: &self.keys,
            first: self.keys.blank(),
            length: length as usize,
        });
        graph.find_first_in_blocks(
            || (self.reader(graph), run(), Vec::new()),
            |(reader, run, column), words| {
                let (start, end) = (
                    64 * words.start as u64,
                    graph.space.size.min(64 * words.end as u64),
                );
                column.clear();
                for first in (start / length..end.div_ceil(length)).map(|number| number * length) {
                    self.keys.find(first, &mut run.first);
                    column.append(&mut run.column(&self.plan));
                }
                for (place, truths) in words.zip(column[(start % length) as usize..].chunks(64)) {
                    let (asked, mask) = (among.word(place), |wanted| mask(truths, wanted));
                    let mut holds = mask(Word::TRUE) & asked;
                    for bit in bits(asked & !holds & !mask(Word::FALSE)) {
                        graph.budget.go_on()?;
                        holds |=
                            u64::from(reader.holds_at(64 * place as u64 + u64::from(bit))?) << bit;
                    }
                    selected.set_word(place, holds);
                }
                Ok(None::<()>)
            },
        )?;
        Ok(selected)
    }
}

/// A bit for each word that is the wanted one. Most often that is all of them, or none.
fn mask(words: &[Word], wanted: Word) -> u64 {
    match words.iter().map(|&word| u32::from(word == wanted)).sum() {
        0u32 => 0,
        64 => u64::MAX,
        _ => words
            .iter()
            .rfold(0, |mask, &word| mask << 1 | u64::from(word == wanted)),
    }
}

impl Run<'_> {
    fn column(&self, plan: &Plan) -> Vec<Word> {
        let same = |word| vec![word; self.length];
        match plan {
            Plan::Constant(word) => same(*word),
            Plan::Table(table, key) => {
                let entries = &table.entries[self.first.as_flattened()[*key] as usize..];
                let views = self.keys.along_run(*key);
                if views.len() == 0 {
                    same(entries[0])
                } else {
                    views.map(|view| entries[view as usize]).collect()
                }
            }
            Plan::Not(plan) => {
                let negated = |word: Word| {
                    word.as_truth()
                        .map_or(Word::UNSURE, |truth| Word::truth(!truth))
                };
                self.column(plan).into_iter().map(negated).collect()
            }
            Plan::Until(end, parts) => {
                let goes_on = Word::truth(!end);
                let ending = self.fold(same(goes_on), parts, |so_far, next| {
                    if so_far == goes_on { next } else { so_far }
                });
                ending
                    .into_iter()
                    .map(|word| {
                        if word.as_truth().is_some() {
                            word
                        } else {
                            Word::UNSURE
                        }
                    })
                    .collect()
            }
            Plan::Count(parts) => self.fold(same(Word::number(0)), parts, Word::counting),
            Plan::Sum(parts) => self.fold(same(Word::number(0)), parts, |a, b| {
                combined(Binary::Add, a, b)
            }),
            // The commonest has a loop of its own.
            Plan::Binary(Binary::Compare(Comparison::Equal), operands) => {
                self.fold(self.column(&operands[0]), &operands[1..], |a, b| {
                    combined(Binary::Compare(Comparison::Equal), a, b)
                })
            }
            Plan::Binary(op, operands) => {
                self.fold(self.column(&operands[0]), &operands[1..], |a, b| {
                    combined(*op, a, b)
                })
            }
            Plan::If(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.column(part));
                let pick = |at: usize| {
                    condition[at]
                        .as_truth()
                        .map(|truth| if truth { then[at] } else { otherwise[at] })
                };
                (0..self.length)
                    .map(|at| pick(at).unwrap_or(Word::UNSURE))
                    .collect()
            }
            _ => same(Word::UNSURE),
        }
    }

    fn fold(
        &self,
        mut column: Vec<Word>,
        parts: &[Plan],
        join: impl Fn(Word, Word) -> Word,
    ) -> Vec<Word> {
        for part in parts {
            column
                .iter_mut()
                .zip(&self.column(part))
                .for_each(|(so_far, &next)| *so_far = join(*so_far, next));
        }
        column
    }
}

#[inline(always)]
fn combined(op: Binary, a: Word, b: Word) -> Word {
    a.sure()
        .zip(b.sure())
        .and_then(|(a, b)| combine(op, a, b))
        .unwrap_or(Word::UNSURE)
}
