//! A computation in which the user is the daemon: one command a line, and some text in answer.

use crate::base::diagnostic::{Diagnostic, Error, Result};
use crate::base::rng::Rng;
use crate::base::text::{counted, listed};
use crate::ir::{Expr, Uses};
use crate::simulate::{Computation, Schedule, Scheduler, Strategy, Tracked};
use crate::system::{EvalContext, Starts, Value, Vm};
use crate::trace::{Corruption, Trace, Writer, configuration, describe};
use crate::typing::{self, Outside};

/// Each command, with what follows it and what it does.
pub const COMMANDS: [[&str; 3]; 13] = [
    [
        "do",
        "STEPS",
        "make steps, as in `do 2 0+3:TC1`; `do` may be left out",
    ],
    ["moves", "", "list the enabled moves"],
    ["show", "", "print the configuration"],
    [
        "why",
        "PROCESSOR [LABEL]",
        "print guards as trees, with the value of each clause",
    ],
    [
        "eval",
        "EXPR",
        "evaluate an expression; one with `p`, at every processor",
    ],
    [
        "at",
        "PROCESSOR EXPR",
        "evaluate an expression at one processor",
    ],
    [
        "set",
        "PROCESSOR x = EXPR",
        "give a variable a value, as a transient fault",
    ],
    [
        "run",
        "[N steps | N rounds]",
        "let the daemon pick; without N, until `Legitimate`",
    ],
    [
        "until",
        "CONDITION",
        "let the daemon pick until a condition holds",
    ],
    ["undo", "[N]", "take back the last step or fault"],
    ["trace", "", "print the steps so far"],
    ["save", "FILE", "write them for `attractor replay`"],
    ["quit", "", ""],
];

/// Steps that one command makes at most, steps of it that are printed, and processors that are listed.
const LONGEST_RUN: usize = 100_000;
const SHOWN: usize = 40;

pub struct Stepper {
    computation: Computation,
    scheduler: Scheduler,
    legitimate: Option<Tracked>,
    rng: Rng,
    trace: Trace,
    /// The steps of the present command, in words.
    made: Vec<String>,
    /// Whether some `run` or `until` has ended before its condition held.
    pub has_missed_a_goal: bool,
}

fn usage(command: &str) -> Error {
    let [name, rest, _] = COMMANDS
        .into_iter()
        .find(|known| known[0] == command)
        .unwrap_or_default();
    Diagnostic::error(format!("expected `{name} {rest}`")).into()
}

/// The first word, which may be in double quotes, and the rest.
fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = match text.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
        None => text.split_once(char::is_whitespace).unwrap_or((text, "")),
    };
    (word, rest.trim())
}

impl Stepper {
    pub fn new(
        machine: Vm,
        strategy: &Strategy,
        init: Option<(String, String)>,
        mut rng: Rng,
    ) -> Result<Self> {
        let mut computation = Computation::new(machine, strategy.daemon());
        let start = init
            .map(|(origin, text)| Starts::parse(computation.parts().0, &origin, &text))
            .transpose()?;
        let (scheduler, protocol) = (
            Scheduler::new(strategy, &mut computation)?,
            computation.machine().protocol.clone(),
        );
        let legitimate = protocol
            .legitimate
            .as_ref()
            .and_then(|term| computation.track(term).ok());
        computation.start(&start.unwrap_or_default(), &mut rng)?;
        let trace = Trace::new(computation.cells().to_vec(), Vec::new(), None);
        Ok(Self {
            computation,
            scheduler,
            legitimate,
            rng,
            trace,
            made: Vec::new(),
            has_missed_a_goal: false,
        })
    }

    pub fn machine(&self) -> &Vm {
        self.computation.machine()
    }

    pub fn steps(&self) -> usize {
        self.trace.steps.len()
    }

    /// Runs any command but `trace`, `save` and `quit`. One that fails changes nothing.
    pub fn obey(&mut self, line: &str) -> Result<String> {
        let ((command, rest), before) = (
            first_word(line),
            (self.steps(), self.trace.corruptions.len()),
        );
        let changed = match command {
            "moves" | "" => return self.moves(),
            "show" => return Ok(configuration(self.machine(), self.computation.cells())),
            "why" => return self.why(rest),
            "eval" | "print" => return self.evaluate(None, rest),
            "at" => {
                return self
                    .processor(rest, "at")
                    .and_then(|(p, rest)| self.evaluate(Some(p), rest));
            }
            "set" => self.set(rest),
            "undo" => self.undo(rest),
            "run" => self.run(rest),
            "until" => self.until(rest),
            "do" => self.script(rest),
            _ => self.script(line).map_err(|error| {
                match error.diagnostics[0]
                    .message
                    .starts_with("there is no processor")
                {
                    true => error.helped("`help` lists the commands"),
                    false => error,
                }
            }),
        };
        let mut made = std::mem::take(&mut self.made);
        if let Err(error) = changed {
            self.trace.steps.truncate(before.0);
            self.trace.corruptions.truncate(before.1);
            return self.rewind().and(Err(error));
        }
        if made.len() > SHOWN {
            made.splice(SHOWN / 2..made.len() - SHOWN / 2, ["…\n".to_owned()]);
        }
        made.extend((!made.is_empty()).then(|| "\n".to_owned()));
        Ok(made.concat() + &self.state()?)
    }

    /// The configuration, and the moves that it offers.
    pub fn state(&mut self) -> Result<String> {
        let standing = match self
            .legitimate
            .map(|legitimate| self.computation.holds(legitimate))
        {
            Some(Ok(true)) => "; legitimate",
            Some(Ok(false)) => "; not legitimate",
            Some(Err(_)) => "; `Legitimate` has a fault",
            None => "",
        };
        let (cells, counts) = (
            configuration(self.machine(), self.computation.cells()),
            self.computation.counts(),
        );
        Ok(format!(
            "{cells}\nAfter {counts}{standing}. {}",
            self.moves()?
        ))
    }

    fn moves(&mut self) -> Result<String> {
        let mut enabled = self.computation.enabled().list().to_vec();
        enabled.sort_unstable();
        let mut text = if enabled.is_empty() {
            "No processor is enabled.\n"
        } else {
            "Enabled:\n"
        }
        .to_owned();
        let (machine, cells) = self.computation.parts();
        for &p in enabled.iter().take(SHOWN) {
            let moves = machine
                .show_moves(p, cells)
                .unwrap_or_else(|fault| vec![format!("a fault: {}", fault.message())]);
            text.extend(
                moves
                    .iter()
                    .map(|made| format!("  {} {made}\n", machine.show_processor(p))),
            );
        }
        text.extend((enabled.len() > SHOWN).then(|| {
            format!(
                "  and {}\n",
                counted(enabled.len() - SHOWN, "more processor")
            )
        }));
        Ok(text)
    }

    /// The trace so far, in any format.
    pub fn write(&self, writer: &mut dyn Writer) -> Result<String> {
        let mut again = self.computation.clone();
        self.trace.write(
            &mut self.machine().clone(),
            again.daemon(),
            writer,
            |_, frame, cells| {
                let legitimate = again.start_at(cells).ok().and(self.legitimate);
                frame.legitimate = legitimate.and_then(|legitimate| again.holds(legitimate).ok());
                Ok(())
            },
        )
    }

    fn processor<'t>(&self, text: &'t str, command: &str) -> Result<(u32, &'t str)> {
        let ((name, rest), network) = (first_word(text), &self.machine().network);
        match network.find(name).or((name == "r").then(|| network.root())) {
            Some(p) => Ok((p, rest)),
            None if name.is_empty() => Err(usage(command)),
            None => {
                let all = network.some_names(&network.processors().collect::<Vec<_>>());
                Err(Diagnostic::error(format!("there is no processor `{name}`"))
                    .note(format!("there are {all}"))
                    .into())
            }
        }
    }

    fn why(&self, text: &str) -> Result<String> {
        let ((p, label), machine) = (self.processor(text, "why")?, self.machine());
        let (protocol, mut text) = (&machine.protocol, String::new());
        for &action in machine
            .actions_of(p)
            .iter()
            .filter(|&&action| label.is_empty() || protocol.label(action) == label)
        {
            for (argument, guard) in machine.why_guard(p, action, self.computation.cells()) {
                let argument = argument
                    .map(|argument| format!("({argument})"))
                    .unwrap_or_default();
                text += &format!("{}{argument}: {guard}", protocol.label(action));
            }
        }
        if text.is_empty() {
            let own: Vec<&str> = machine
                .actions_of(p)
                .iter()
                .map(|&action| protocol.label(action))
                .collect();
            let error = Diagnostic::error(format!("this processor has no action `{label}`"));
            return Err(error
                .note(format!("it has {}", listed(&own, "and")))
                .suggest(label, own)
                .into());
        }
        Ok(text)
    }

    fn evaluate(&mut self, at: Option<u32>, text: &str) -> Result<String> {
        if text.is_empty() {
            return Err(usage(if at.is_some() { "at" } else { "eval" }));
        }
        let open = self.computation.parts().0.expression(Outside {
            at_processor: true,
            ..Outside::value("eval", text)
        })?;
        self.computation.prepare(&open.term)?;
        let (mut machine, scene) = (
            self.machine().clone(),
            EvalContext::at(self.computation.state()),
        );
        let (code, is_everywhere) = (
            machine.compile(&open.term, &[open.processor]),
            open.term.mentions(open.processor),
        );
        let mut value = |p| {
            machine
                .evaluate(code, &[Value::Processor(p)], &scene)
                .map(|value| machine.show(value))
        };
        if at.is_some() || !is_everywhere {
            return value(at.unwrap_or(0))
                .map(|value| value + "\n")
                .map_err(|fault| self.computation.explain(&fault));
        }
        let each = self.machine().network.processors().take(SHOWN).map(|p| {
            let value = value(p).unwrap_or_else(|fault| format!("a fault: {}", fault.message()));
            format!("  {}: {value}\n", self.machine().show(Value::Processor(p)))
        });
        Ok(each.collect())
    }

    fn set(&mut self, text: &str) -> Result<()> {
        let (target, value) = text.split_once('=').ok_or_else(|| usage("set"))?;
        let target = target.trim_end_matches(':').trim();
        // `set 2 C = 1`, or `set C_2 = 1`.
        let ((p, _), variable) = match (first_word(target), target.split_once('_')) {
            ((_, ""), Some((variable, name))) => (
                self.processor(name.trim_matches(['{', '}']), "set")?,
                variable,
            ),
            ((_, ""), None) => return Err(usage("set")),
            ((_, variable), _) => (self.processor(target, "set")?, variable),
        };
        let (name, index) = variable.split_at(variable.find('[').unwrap_or(variable.len()));
        let statement = format!("{}_p{index} :={value}", name.trim_end_matches("_p"));
        let (machine, cells) = self.computation.parts();
        let outside = Outside {
            allowed: Uses::STATE | Uses::CHOICE | Uses::CHANCE,
            ..Outside::value("set", &statement)
        };
        let typing::Start::Statement(open) = machine.start(outside)? else {
            return Err(usage("set"));
        };
        let code = machine.compile_statement(&open);
        let row = machine
            .apply(code, p, cells, &mut self.rng)
            .map(|(row, _)| row.to_vec());
        let row = row.map_err(|fault| {
            self.computation
                .explain(&fault)
                .because(crate::base::diagnostic::Cause::Input)
        })?;
        self.trace.corruptions.push(Corruption {
            after: self.steps(),
            processor: p,
            row,
        });
        self.rewind()
    }

    fn undo(&mut self, count: &str) -> Result<()> {
        let count = if count.is_empty() {
            1
        } else {
            count.parse().map_err(|_| usage("undo"))?
        };
        let Trace {
            steps, corruptions, ..
        } = &mut self.trace;
        if count > steps.len() + corruptions.len() {
            let changes = counted(steps.len() + corruptions.len(), "change");
            return Err(
                Diagnostic::error(format!("that is too many to undo, after {changes}")).into(),
            );
        }
        for _ in 0..count {
            if corruptions
                .pop_if(|last| last.after == steps.len())
                .is_none()
            {
                steps.pop();
            }
        }
        self.rewind()
    }

    /// Brings the computation to the end of the trace, with its counts and its round.
    fn rewind(&mut self) -> Result<()> {
        let (computation, trace) = (&mut self.computation, &self.trace);
        let mut corruptions = trace.corruptions.iter().peekable();
        let mut play = || {
            computation.start_at(&trace.initial)?;
            (0..=trace.steps.len()).try_for_each(|done| {
                while let Some(struck) = corruptions.next_if(|corruption| corruption.after == done)
                {
                    computation.begin();
                    computation.stage_row(struck.processor, None, &struck.row);
                    computation.commit()?;
                }
                trace
                    .steps
                    .get(done)
                    .map_or(Ok(()), |moves| computation.step(moves))
            })
        };
        play().map_err(|fault| self.computation.explain(&fault))
    }

    /// Makes the step that is staged.
    fn commit(&mut self) -> Result<()> {
        let changes = self
            .computation
            .changes()
            .map_err(|fault| self.computation.explain(&fault))?;
        self.trace.steps.push(self.computation.moves());
        self.computation
            .commit()
            .map_err(|fault| self.computation.explain(&fault))?;
        let moves: Vec<String> = changes
            .iter()
            .map(|change| describe(self.machine(), change))
            .collect();
        self.made
            .push(format!("step {}: {}\n", self.steps(), moves.join(" | ")));
        Ok(())
    }

    fn script(&mut self, text: &str) -> Result<()> {
        let schedule = Schedule::parse(self.machine(), "steps", text)?;
        (0..schedule.steps()).try_for_each(|step| {
            schedule.stage(step, &mut self.computation, &mut self.rng)?;
            self.commit()
        })
    }

    fn run(&mut self, text: &str) -> Result<()> {
        let ((count, unit), start) = (first_word(text), self.computation.counts());
        let completed = |computation: &Computation| {
            computation.counts().rounds - u64::from(!computation.enabled().is_between_rounds())
        };
        let rounds = completed(&self.computation);
        match (count, count.parse::<u64>(), unit.trim_end_matches('s')) {
            ("", ..) => self.run_to(self.machine().protocol.legitimate.clone()),
            ("until", ..) => self.until(unit),
            (_, Ok(count), "" | "step") => {
                self.run_until(|now| Ok(now.counts().steps - start.steps >= count))
            }
            (_, Ok(count), "round") => self.run_until(|now| Ok(completed(now) - rounds >= count)),
            _ => Err(usage("run")),
        }
    }

    fn until(&mut self, text: &str) -> Result<()> {
        let open = self
            .computation
            .parts()
            .0
            .expression(Outside::condition("until", text))?;
        self.run_to(Some(open.term))
    }

    /// Without a condition, to a terminal configuration.
    fn run_to(&mut self, condition: Option<Expr>) -> Result<()> {
        let tracked = condition
            .map(|term| self.computation.track(&term))
            .transpose()?;
        let is_met = |now: &mut Computation| match tracked {
            Some(tracked) => now.holds(tracked).map_err(|fault| now.explain(&fault)),
            None => Ok(now.is_terminal()),
        };
        self.run_until(is_met)?;
        self.has_missed_a_goal |= !is_met(&mut self.computation)?;
        Ok(())
    }

    fn run_until(
        &mut self,
        mut is_done: impl FnMut(&mut Computation) -> Result<bool>,
    ) -> Result<()> {
        for _ in 0..LONGEST_RUN {
            if is_done(&mut self.computation)? || self.computation.is_terminal() {
                return Ok(());
            }
            let picked = self.scheduler.pick(&mut self.computation, &mut self.rng);
            picked.map_err(|fault| self.computation.explain(&fault))?;
            self.commit()?;
        }
        if !is_done(&mut self.computation)? {
            self.made.push(format!(
                "stopped after {}, short of the goal\n",
                counted(LONGEST_RUN, "step")
            ));
            self.has_missed_a_goal = true;
        }
        Ok(())
    }
}
