//! A scripted daemon: `r b d+c:TC1`. A word is a step, `+` joins processors, and `:` names the action.

use std::ops::Range;

use super::Computation;
use crate::base::diagnostic::{Diagnostic, Error, Result, Sources, Span};
use crate::base::rng::Rng;
use crate::system::Vm;
use crate::trace::{check_daemon, disabled};

#[derive(Clone, Debug)]
pub struct Schedule {
    sources: Sources,
    steps: Vec<Vec<Scripted>>,
}

#[derive(Clone, Debug)]
struct Scripted {
    processor: u32,
    action: Option<String>,
    span: Span,
}

impl Schedule {
    /// `origin` is what messages call the text.
    pub fn parse(machine: &Vm, origin: &str, text: &str) -> Result<Self> {
        let mut sources = Sources::default();
        sources.add(origin, text);
        let mut reader = Reader {
            machine,
            text,
            at: 0,
        };
        let steps = std::iter::from_fn(|| reader.step().transpose()).collect::<Result<_, _>>();
        Ok(Self {
            steps: steps.map_err(|error| Error::new(&sources, [error]))?,
            sources,
        })
    }

    pub fn steps(&self) -> usize {
        self.steps.len()
    }

    /// Stages one of its steps, from 0. Where it leaves the action open, that is drawn.
    pub fn stage(&self, step: usize, computation: &mut Computation, rng: &mut Rng) -> Result<()> {
        let moves = &self.steps[step];
        let place = format!("step {}", computation.counts().steps + 1);
        let refuse = |error: Diagnostic, span| {
            Error::new(&self.sources, [error.at(span, "")]).prefixed(&place)
        };
        let whole = moves.iter().fold(moves[0].span, |span, made| Span {
            start: span.start.min(made.span.start),
            end: span.end.max(made.span.end),
            ..span
        });
        let mut choices = Vec::new();
        for Scripted {
            processor: p,
            action,
            span,
        } in moves
        {
            let (machine, cells) = computation.parts();
            let offers = match action {
                Some(action) => machine.offers_named(*p, action, cells),
                None => machine.offers(*p, cells).map(<[_]>::to_vec),
            };
            let offers = offers.map_err(|fault| computation.explain(&fault))?;
            if offers.is_empty() {
                let mut error = disabled(
                    computation.machine(),
                    *p,
                    action.as_deref(),
                    computation.cells(),
                );
                return Err(refuse(
                    error.diagnostics.remove(0).note(enabled_now(computation)),
                    *span,
                ));
            }
            choices.push((*p, offers));
        }
        let movers: Vec<u32> = moves.iter().map(|made| made.processor).collect();
        check_daemon(
            computation.machine(),
            computation.daemon(),
            &movers,
            computation.enabled().list(),
        )
        .map_err(|error| {
            refuse(
                error.help("`--daemon distributed` allows any set of enabled processors"),
                whole,
            )
        })?;
        computation.begin();
        for (p, offers) in choices {
            let offer = offers[rng.below(offers.len() as u64) as usize];
            computation
                .stage(p, offer, rng)
                .map_err(|fault| computation.explain(&fault))?;
        }
        Ok(())
    }
}

fn enabled_now(computation: &Computation) -> String {
    let mut enabled = computation.enabled().list().to_vec();
    enabled.sort_unstable();
    match enabled.is_empty() {
        true => "no processor is enabled".to_owned(),
        false => format!(
            "enabled: {}",
            computation.machine().network.some_names(&enabled)
        ),
    }
}

struct Reader<'a> {
    machine: &'a Vm,
    text: &'a str,
    at: usize,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn eat(&mut self, sign: char) -> bool {
        let is_there = self.rest().starts_with(sign);
        self.at += usize::from(is_there);
        is_there
    }

    fn until(&mut self, ends: impl FnMut(char) -> bool) -> &'a str {
        let word = &self.rest()[..self.rest().find(ends).unwrap_or(self.rest().len())];
        self.at += word.len();
        word
    }

    fn error(&self, place: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(Span::new(0, place), "")
    }

    fn step(&mut self) -> Result<Option<Vec<Scripted>>, Diagnostic> {
        self.until(|c| !c.is_whitespace());
        if self.rest().is_empty() {
            return Ok(None);
        }
        let mut moves = vec![self.scripted()?];
        while self.eat('+') {
            moves.push(self.scripted()?);
        }
        if self.rest().starts_with(|c: char| !c.is_whitespace()) {
            return Err(self.error(self.at..self.at, "expected a space, `+` or `:` here"));
        }
        moves.sort_by_key(|made| made.processor);
        match moves
            .windows(2)
            .find(|pair| pair[0].processor == pair[1].processor)
        {
            Some(pair) => Err(self.error(
                pair[1].span.range(),
                "a processor moves only once in a step",
            )),
            None => Ok(Some(moves)),
        }
    }

    fn scripted(&mut self) -> Result<Scripted, Diagnostic> {
        let (start, processor) = (self.at, self.processor()?);
        let action = self.eat(':').then(|| self.action()).transpose()?;
        Ok(Scripted {
            processor,
            action,
            span: Span::new(0, start..self.at),
        })
    }

    fn processor(&mut self) -> Result<u32, Diagnostic> {
        let (start, network) = (self.at, &self.machine.network);
        let is_quoted = self.eat('"');
        let name = self.until(|c| {
            if is_quoted {
                c == '"'
            } else {
                c.is_whitespace() || c == '+' || c == ':'
            }
        });
        if is_quoted && !self.eat('"') {
            return Err(self.error(start..start + 1, "this quote is never closed"));
        }
        network
            .find(name)
            .or((name == "r").then(|| network.root()))
            .ok_or_else(|| {
                if name.is_empty() {
                    return self
                        .error(start..self.at, "expected a processor here")
                        .help("write a step as `a`, `a:Label` or `a+b`, without spaces");
                }
                let error = self.error(start..self.at, format!("there is no processor `{name}`"));
                let names: Vec<_> = network
                    .processors()
                    .take(10_000)
                    .map(|p| network.name(p))
                    .collect();
                let all: Vec<u32> = network.processors().collect();
                let error = error.note(format!("there are {}", network.some_names(&all)));
                match names
                    .iter()
                    .find(|known| known.split([' ', '+', ':']).next() == Some(name))
                {
                    Some(known) => {
                        error.help(format!("put the name in double quotes: \"{known}\""))
                    }
                    None => error.suggest(name, names.iter().map(AsRef::as_ref)),
                }
            })
    }

    fn action(&mut self) -> Result<String, Diagnostic> {
        let (start, mut depth) = (self.at, 0);
        let action = self.until(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth <= 0 && (c.is_whitespace() || c == '+')
        });
        let (label, labels) = (
            action.split('(').next().unwrap_or(action),
            &self.machine.protocol.labels,
        );
        if !labels.iter().any(|known| known == label) {
            let error = self.error(
                start..start + label.len(),
                format!("there is no action `{label}`"),
            );
            let error = error.note(format!(
                "there are {}",
                crate::base::text::listed(labels, "and")
            ));
            return Err(error.suggest(label, labels.iter().map(String::as_str)));
        }
        if depth != 0 {
            return Err(self.error(start..self.at, "these parentheses do not match"));
        }
        Ok(action.to_owned())
    }
}
