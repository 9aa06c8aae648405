//! Holds steps against the VM, with none of a run's shortcuts.

use super::{Change, Counts, Enabled, Frame, Kind, Move, Surroundings, difference};
use crate::base::diagnostic::{Cause, Diagnostic, Error, Result};
use crate::base::model::Daemon;
use crate::base::text::{counted, listed};
use crate::system::{EnabledAction, StepViolation, System, Value, Vm};

/// A computation whose steps are given, and are checked.
pub struct Replay {
    cells: Vec<Value>,
    daemon: Daemon,
    enabled: Enabled,
    /// Those whose neighbours' guards have not been evaluated since they changed.
    changed: Vec<u32>,
    surroundings: Surroundings,
}

impl Replay {
    pub fn new(machine: &System, cells: Vec<Value>, daemon: Daemon) -> Self {
        let (mut enabled, changed) = (Enabled::default(), machine.network.processors().collect());
        enabled.reset(machine.size());
        Self {
            cells,
            daemon,
            enabled,
            changed,
            surroundings: Surroundings::default(),
        }
    }

    pub fn cells(&self) -> &[Value] {
        &self.cells
    }

    pub fn counts(&self) -> Counts {
        self.enabled.counts()
    }

    /// Evaluates the guards that may have changed.
    pub fn enabled(&mut self, machine: &mut Vm) -> Result<&Enabled> {
        let distance = machine.protocol.assumed.distance;
        for &p in self
            .surroundings
            .of(&machine.network, distance, self.changed.iter().copied())
        {
            let is_enabled = machine
                .offers(p, &self.cells)
                .map(|offers| !offers.is_empty());
            self.enabled.set(
                p,
                is_enabled.map_err(|fault| machine.explain(&fault, Some(&self.cells)))?,
            );
        }
        self.changed.clear();
        Ok(&self.enabled)
    }

    /// Makes a step, or says why it is none.
    pub fn step(&mut self, machine: &mut Vm, moves: &[Move]) -> Result<Frame> {
        let number = self.counts().steps + 1;
        let changes = self
            .check(machine, moves)
            .map_err(|error| error.prefixed(&format!("step {number}")))?;
        self.enabled.begin_step();
        moves
            .iter()
            .for_each(|made| self.enabled.moved(made.processor));
        Ok(self.apply(machine, Kind::Step, changes))
    }

    pub fn corrupt(&mut self, machine: &System, rows: &[(u32, &[Value])]) -> Frame {
        self.enabled.end_round();
        let change = |&(processor, row): &(u32, &[Value])| Change {
            processor,
            offer: None,
            action: String::new(),
            before: self.cells[machine.row(processor)].to_vec(),
            after: row.to_vec(),
        };
        self.apply(machine, Kind::Fault, rows.iter().map(change).collect())
    }

    fn apply(&mut self, machine: &System, kind: Kind, changes: Vec<Change>) -> Frame {
        for change in &changes {
            self.cells[machine.row(change.processor)].copy_from_slice(&change.after);
            self.changed.push(change.processor);
        }
        Frame {
            kind,
            counts: self.counts(),
            changes,
            ..Frame::default()
        }
    }

    fn check(&mut self, machine: &mut Vm, moves: &[Move]) -> Result<Vec<Change>> {
        self.enabled(machine)?;
        let changes = moves
            .iter()
            .map(|made| self.check_move(machine, made))
            .collect::<Result<_>>()?;
        let movers: Vec<u32> = moves.iter().map(|made| made.processor).collect();
        check_daemon(machine, self.daemon, &movers, self.enabled.list()).map_err(difference)?;
        Ok(changes)
    }

    fn check_move(&self, machine: &mut Vm, made: &Move) -> Result<Change> {
        let (
            &Move {
                processor: p,
                offer,
                ..
            },
            cells,
        ) = (made, &self.cells[..]);
        let mut attempt = || {
            if !machine.offers(p, cells)?.contains(&offer) {
                return Ok(Err(disabled(
                    machine,
                    p,
                    Some(machine.protocol.label(offer.action)),
                    cells,
                )));
            }
            let (mut is_possible, mut first, mut outcomes) = (false, Vec::new(), 0);
            machine.outcomes(p, offer, cells, |_, row, _| {
                is_possible |= row == made.row;
                outcomes += 1;
                if outcomes == 1 {
                    first = row.to_vec();
                }
            })?;
            let change = Change::new(machine, cells, p, Some(offer), &made.row)?;
            Ok(if is_possible {
                Ok(change)
            } else {
                Err(impossible(machine, &change, offer, &first, outcomes))
            })
        };
        let checked = attempt().map_err(|fault| machine.explain(&fault, Some(cells)))?;
        checked.map_err(|error| error.because(Cause::EvalError))
    }
}

fn impossible(
    machine: &System,
    change: &Change,
    offer: EnabledAction,
    first: &[Value],
    outcomes: u64,
) -> Error {
    let (p, span) = (
        change.processor,
        machine.protocol.actions[offer.action as usize]
            .statement
            .span,
    );
    let (name, wanted) = (
        machine.show_processor(p),
        machine.show_row(p, &change.after),
    );
    let given = match outcomes {
        1 => format!("this gives {}", machine.show_row(p, first)),
        _ => format!("none of its {} does", counted(outcomes, "outcome")),
    };
    let error = Diagnostic::error(format!(
        "{} at processor {name} does not give {wanted}",
        change.action
    ));
    machine.protocol.error(error.at(span, given))
}

/// Whether a daemon may pick these enabled processors, which ascend.
pub fn check_daemon(
    machine: &System,
    daemon: Daemon,
    movers: &[u32],
    enabled: &[u32],
) -> Result<(), Diagnostic> {
    let network = &machine.network;
    if let Some(pair) = movers.windows(2).find(|pair| pair[0] >= pair[1]) {
        let name = network.some_names(&pair[1..]);
        return Err(Diagnostic::error(format!("{name} moves twice")));
    }
    let picks = match daemon.rule().allows(network, movers, enabled.len()) {
        Ok(()) => return Ok(()),
        Err(StepViolation::NobodyMoves) => return Err(Diagnostic::error("no processor moves")),
        Err(StepViolation::SeveralMove) => {
            format!("one processor, and not {}", network.some_names(movers))
        }
        Err(StepViolation::NeighboursMove(p, q)) => {
            format!("no two neighbours, such as {}", network.some_names(&[p, q]))
        }
        Err(StepViolation::SomeAreIdle) => {
            let mut idle = enabled.to_vec();
            idle.retain(|p| movers.binary_search(p).is_err());
            idle.sort_unstable();
            format!(
                "all that are enabled, and so also {}",
                network.some_names(&idle)
            )
        }
    };
    Err(Diagnostic::error(format!(
        "the {daemon} daemon picks {picks}"
    )))
}

/// Says why a processor cannot run an action (`label` or `label(q)`), or any: the false clause of each guard.
pub fn disabled(machine: &Vm, p: u32, action: Option<&str>, cells: &[Value]) -> Error {
    const SHOWN: usize = 12;
    let (protocol, name) = (&machine.protocol, machine.show_processor(p));
    let label = action.map(|action| action.split('(').next().unwrap_or(action));
    let is_meant = |&&number: &&u32| label.is_none_or(|label| protocol.label(number) == label);
    let mut error = Diagnostic::error(match action {
        Some(action) => format!("{action} is not enabled at processor {name}"),
        None => format!("processor {name} is not enabled"),
    });
    for &number in machine.actions_of(p).iter().filter(is_meant) {
        for (argument, guard) in machine.why_guard(p, number, cells) {
            let own = protocol.label(number);
            let title = argument.map_or(own.to_owned(), |argument| format!("{own}({argument})"));
            if action.is_some_and(|action| action != own && action != title)
                || error.notes.len() == SHOWN
            {
                continue;
            }
            error = error.note(match guard.truth {
                Some(true) if protocol.actions[number as usize].has_priority => {
                    format!("{title}: an earlier action has priority")
                }
                Some(true) if protocol.actions[number as usize].layer > 0 => {
                    format!("{title}: a lower layer has an enabled action")
                }
                _ if action.is_some() => format!("{title}: {}\n{guard}", guard.reason()),
                _ => format!("{title}: {}", guard.reason()),
            });
        }
    }
    if error.notes.is_empty() {
        let mut own: Vec<&str> = machine
            .actions_of(p)
            .iter()
            .map(|&number| protocol.label(number))
            .collect();
        own.dedup();
        error = match (label, own.is_empty()) {
            (_, true) => error.note("it has no actions"),
            (Some(label), _) if own.contains(&label) => {
                error.note(format!("{label} has no such argument here"))
            }
            _ => error
                .note(format!("it has only {}", listed(&own, "and")))
                .suggest(label.unwrap_or(""), own),
        };
    }
    protocol.error(error)
}
