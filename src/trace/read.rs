//! Reads a trace that was saved as JSON.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};

use super::json::VERSION;
use super::{Corruption, Header, Move, Replay, Trace, difference, disabled};
use crate::base::diagnostic::{Cause, Diagnostic, Error, Result};
use crate::base::keyword::Keyword;
use crate::base::model::Daemon;
use crate::base::text::counted;
use crate::network::Network;
use crate::system::{System, Value, Vm};

/// A saved trace, read as far as that is possible without its protocol.
pub struct Saved {
    /// The name after `Protocol`.
    pub protocol: String,
    pub header: Header,
    pub daemon: Daemon,
    pub network: Network,
    pub constants: Map<String, Json>,
    first: First,
    steps: Vec<Step>,
    /// A trace that was cut off has none.
    pub last: Option<Last>,
}

#[derive(Deserialize)]
struct First {
    protocol: String,
    file: String,
    network: Json,
    #[serde(default)]
    constants: Map<String, Json>,
    #[serde(default)]
    set: std::collections::BTreeMap<String, String>,
    daemon: String,
    seed: Option<u64>,
    #[serde(rename = "loop")]
    loop_start: Option<usize>,
    claim: Option<String>,
    processors: Vec<String>,
    initial: Map<String, Json>,
    #[serde(default)]
    faults: Vec<Change>,
}

#[derive(Deserialize)]
struct Step {
    step: u64,
    round: u64,
    moves: Vec<Change>,
    #[serde(default)]
    faults: Vec<Change>,
}

#[derive(Deserialize)]
struct Change {
    processor: String,
    #[serde(default)]
    action: String,
    writes: Map<String, Json>,
}

#[derive(Deserialize)]
pub struct Last {
    steps: u64,
    moves: u64,
    rounds: u64,
    pub legitimate: Option<bool>,
    #[serde(rename = "final")]
    configuration: Map<String, Json>,
}

impl Saved {
    /// `name` is what messages call the text.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let refuse = |line: usize, cause: String| {
            let error = Diagnostic::error(format!(
                "line {line} of `{name}` is not part of a trace: {cause}"
            ));
            Error::from(error.help("save one with `run --format json` or `check --save DIR`"))
        };
        fn shaped<T: DeserializeOwned>(json: Json) -> Result<T, String> {
            serde_json::from_value(json).map_err(|cause| cause.to_string())
        }
        let (mut first, mut steps, mut last) = (None::<First>, Vec::new(), None);
        let mut objects = serde_json::Deserializer::from_str(text).into_iter::<Json>();
        while let Some(object) = objects.next() {
            let object = object.map_err(|cause| {
                refuse(
                    cause.line(),
                    if cause.is_eof() {
                        "it is cut off"
                    } else {
                        "it is not JSON"
                    }
                    .to_owned(),
                )
            })?;
            let read = match (&first, &last, object.get("trace")) {
                (None, _, None) => Err("the first object has no key `trace`".to_owned()),
                (None, _, Some(version)) if version.as_u64() != Some(VERSION) => Err(format!(
                    "its version is {version}, and this release reads version {VERSION}"
                )),
                (None, ..) => shaped(object).map(|read| first = Some(read)),
                (_, Some(_), _) => Err("it comes after the summary".to_owned()),
                _ if object.get("steps").is_some() => shaped(object).map(|read| last = Some(read)),
                _ => shaped(object).map(|read| steps.push(read)),
            };
            read.map_err(|cause| refuse(text[..objects.byte_offset()].lines().count(), cause))?;
        }
        let first = first.ok_or_else(|| refuse(1, "the file is empty".to_owned()))?;
        let is_strategy = ["round-robin", "oldest-first"].contains(&&*first.daemon)
            || first.daemon.starts_with("greedy:");
        let daemon = if is_strategy {
            Some(Daemon::Central)
        } else {
            Daemon::from_word(&first.daemon)
        };
        let header = Header {
            file: first.file.clone(),
            set: first.set.clone().into_iter().collect(),
            daemon: first.daemon.clone(),
            seed: first.seed,
            watches: Vec::new(),
            loop_start: first.loop_start,
            claim: first.claim.clone(),
        };
        Ok(Self {
            protocol: first.protocol.clone(),
            daemon: daemon
                .ok_or_else(|| refuse(1, format!("there is no daemon `{}`", first.daemon)))?,
            network: Network::from_json(&first.network)?,
            constants: first.constants.clone(),
            header,
            first,
            steps,
            last,
        })
    }

    /// Follows it on a machine that is bound to its network, as far as the first difference.
    pub fn trace(&self, machine: &mut Vm) -> Result<Trace> {
        let network = &self.network;
        if !network.processors().map(|p| network.name(p)).eq(self
            .first
            .processors
            .iter()
            .map(String::as_str))
        {
            return Err(Diagnostic::error(
                "the `processors` of the trace are not those of its `network`",
            )
            .into());
        }
        let initial = read_configuration(machine, &self.first.initial)
            .map_err(|error| error.prefixed("the start"))?;
        let mut replay = Replay::new(machine, initial.clone(), self.daemon);
        let mut trace = Trace::new(initial, Vec::new(), self.header.loop_start);
        corrupt(machine, &mut replay, &mut trace, &self.first.faults)?;
        for (number, step) in (1..).zip(&self.steps) {
            let place = format!("step {number}");
            let moves = step
                .moves
                .iter()
                .map(|change| read_move(machine, replay.cells(), change));
            let mut moves = moves
                .collect::<Result<Vec<_>>>()
                .map_err(|error| error.prefixed(&place))?;
            moves.sort_by_key(|made| made.processor);
            let round = replay.step(machine, &moves)?.counts.rounds;
            if (step.step, step.round) != (number, round) {
                let said = format!("step {} of round {}", step.step, step.round);
                return Err(differs(format!(
                    "{place} is in round {round}, and the trace calls it {said}"
                )));
            }
            trace.steps.push(moves);
            corrupt(machine, &mut replay, &mut trace, &step.faults)?;
        }
        if let Some(last) = &self.last {
            let said = super::Counts {
                steps: last.steps,
                moves: last.moves,
                rounds: last.rounds,
            };
            if said != replay.counts() {
                return Err(differs(format!(
                    "the trace has {}, and its summary says {said}",
                    replay.counts()
                )));
            }
            let cells = read_configuration(machine, &last.configuration)
                .map_err(|error| error.prefixed("the summary"))?;
            if cells != replay.cells() {
                return Err(differs(
                    "the steps do not end in the configuration that the summary gives".to_owned(),
                ));
            }
        }
        Ok(trace)
    }
}

fn differs(message: String) -> Error {
    difference(Diagnostic::error(message))
}

fn variable(machine: &System, name: &str) -> Result<u32> {
    let place = machine
        .protocol
        .variables
        .iter()
        .position(|variable| variable.name.text == name);
    place.map(|place| place as u32).ok_or_else(|| {
        differs(format!(
            "{} has no variable `{name}`",
            machine.protocol.name()
        ))
    })
}

fn assign(machine: &mut Vm, p: u32, name: &str, value: &Json, row: &mut [Value]) -> Result<()> {
    if machine.assign_json(p, variable(machine, name)?, value, row) {
        return Ok(());
    }
    let p = machine.show_processor(p);
    Err(differs(format!(
        "{value} is outside the domain of `{name}` at processor {p}"
    )))
}

fn read_configuration(machine: &mut Vm, columns: &Map<String, Json>) -> Result<Vec<Value>> {
    let mut cells = vec![Value::Bottom; machine.cells()];
    for (name, column) in columns {
        let Some(column) = column
            .as_array()
            .filter(|column| column.len() == machine.size() as usize)
        else {
            return Err(Diagnostic::error(format!(
                "`{name}` is not a list of {}",
                counted(machine.size(), "value")
            ))
            .into());
        };
        for (p, value) in (0..).zip(column) {
            let row = machine.row(p);
            assign(machine, p, name, value, &mut cells[row])?;
        }
    }
    match machine
        .protocol
        .variables
        .iter()
        .find(|variable| !columns.contains_key(&variable.name.text))
    {
        Some(missing) => Err(differs(format!(
            "the trace gives `{}` no value",
            missing.name.text
        ))),
        None => Ok(cells),
    }
}

/// The processor of a change, and its row afterwards.
fn read_row(machine: &mut Vm, cells: &[Value], change: &Change) -> Result<(u32, Vec<Value>)> {
    let p = machine.network.find(&change.processor);
    let p = p.ok_or_else(|| differs(format!("there is no processor `{}`", change.processor)))?;
    let mut row = cells[machine.row(p)].to_vec();
    change
        .writes
        .iter()
        .try_for_each(|(name, value)| assign(machine, p, name, value, &mut row))?;
    Ok((p, row))
}

fn read_move(machine: &mut Vm, cells: &[Value], change: &Change) -> Result<Move> {
    let (p, row) = read_row(machine, cells, change)?;
    let mut find = || {
        let offers = machine.offers_named(p, &change.action, cells)?;
        // A label may repeat, and then the outcome tells which action it was.
        for &offer in offers.iter().skip(1) {
            let mut gives = false;
            machine.outcomes(p, offer, cells, |_, outcome, _| gives |= outcome == row)?;
            if gives {
                return Ok(Some(offer));
            }
        }
        Ok(offers.first().copied())
    };
    match find().map_err(|fault| machine.explain(&fault, Some(cells)))? {
        Some(offer) => Ok(Move {
            processor: p,
            offer,
            row,
        }),
        None => Err(disabled(machine, p, Some(&change.action), cells).because(Cause::EvalError)),
    }
}

fn corrupt(
    machine: &mut Vm,
    replay: &mut Replay,
    trace: &mut Trace,
    faults: &[Change],
) -> Result<()> {
    let after = trace.steps.len();
    for fault in faults {
        let read = read_row(machine, replay.cells(), fault);
        let (processor, row) =
            read.map_err(|error| error.prefixed(&format!("the fault after step {after}")))?;
        replay.corrupt(machine, &[(processor, &row)]);
        trace.corruptions.push(Corruption {
            after,
            processor,
            row,
        });
    }
    Ok(())
}
