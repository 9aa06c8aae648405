//! Strongly connected components, by Tarjan's search without recursion or stored steps.

use std::ops::ControlFlow;

use super::Halt;
use super::graph::Graph;
use super::set::Chart;
use super::walk::{Walk, Walker};
use crate::check::Stop;

/// A number is 0 before the search meets a configuration, then its place on the stack from 1, and at last
/// this plus the number of its component.
const DONE: u32 = 1 << 31;

/// New successors that the search keeps for one configuration. It lists them again for the rest.
const KEPT: usize = 6;

pub struct Component<'a> {
    pub members: &'a [u64],
    /// Whether a step lies within it.
    pub is_cyclic: bool,
    numbers: &'a Chart<u32>,
    number: u32,
}

impl Component<'_> {
    #[inline]
    pub fn contains(&self, x: u64) -> bool {
        self.numbers.get(x) == Some(&self.number)
    }
}

struct Frame {
    place: u32,
    /// The lowest place that it is known to reach.
    low: u32,
    kept: u8,
    has_more: bool,
    has_loop: bool,
}

/// Shows `visit` each component of a walk, after all those that it reaches. Gives a chart in which the
/// members of one component have one number, unless `visit` breaks off.
pub fn components<'a>(
    graph: &'a Graph<'a>,
    walk: Walk<'a>,
    mut visit: impl FnMut(&Component<'_>, &mut Walker<'a>) -> Result<ControlFlow<()>, Halt>,
) -> Result<Option<Chart<u32>>, Halt> {
    let (size, budget) = (walk.region.count(), graph.budget);
    if size >= DONE.into() {
        return Err(Stop::Beyond(
            "there are too many configurations to search for cycles".to_owned(),
        )
        .into());
    }
    let (mut numbers, mut walker) = (Chart::<u32>::new(walk.region, budget)?, walk.walker(graph));
    let (mut stack, mut frames, mut waiting) = (Vec::new(), Vec::<Frame>::new(), Vec::new());
    let (mut lease, mut number) = (budget.lease(0)?, DONE);
    budget.pass(size);
    for root in walk.region.iter() {
        waiting.push(root);
        loop {
            if frames.last().is_none_or(|frame| frame.kept > 0) {
                let Some(x) = waiting.pop() else { break };
                let own = &mut numbers[x];
                if let Some(parent) = frames.last_mut() {
                    parent.kept -= 1;
                    parent.low = parent.low.min(if *own == 0 { DONE } else { *own });
                }
                if *own == 0 {
                    stack.push(x);
                    *own = stack.len() as u32;
                    frames.push(Frame {
                        place: *own,
                        low: *own,
                        kept: 0,
                        has_more: true,
                        has_loop: false,
                    });
                    lease.grow_to(
                        8 * (stack.capacity() + 2 * frames.capacity() + waiting.capacity()) as u64,
                    )?;
                }
                continue;
            }
            let frame = frames.last_mut().expect("there is a frame");
            if std::mem::take(&mut frame.has_more) {
                budget.go_on()?;
                let x = stack[frame.place as usize - 1];
                walker.successors(x, |y| match numbers[y] {
                    0 if usize::from(frame.kept) == KEPT => frame.has_more = true,
                    0 => {
                        frame.kept += 1;
                        waiting.push(y);
                    }
                    known => {
                        (frame.low, frame.has_loop) =
                            (frame.low.min(known), frame.has_loop || y == x)
                    }
                })?;
                continue;
            }
            let Frame {
                place,
                low,
                has_loop,
                ..
            } = frames.pop().expect("there is a frame");
            if let Some(parent) = frames.last_mut().filter(|_| low < place) {
                parent.low = parent.low.min(low);
                continue;
            }
            let members = &stack[place as usize - 1..];
            members.iter().for_each(|&x| numbers[x] = number);
            let is_cyclic = has_loop || members.len() > 1;
            if visit(
                &Component {
                    members,
                    is_cyclic,
                    numbers: &numbers,
                    number,
                },
                &mut walker,
            )?
            .is_break()
            {
                return Ok(None);
            }
            number += 1;
            if number % 1024 == 0 || members.len() > 1 {
                budget.advance(members.len() as u64 + if number % 1024 == 0 { 1023 } else { 0 })?;
            }
            stack.truncate(place as usize - 1);
        }
    }
    Ok(Some(numbers))
}
