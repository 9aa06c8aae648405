//! Reads the text of a schedule, by recursive descent.

use std::ops::Range;

use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::text::listed;
use crate::system::System;

/// The most names that are searched for one that is like a misspelt one.
const SEARCHED_NAMES: usize = 10_000;

/// `a` or `a:Label` in a script.
#[derive(Clone, Debug)]
pub struct ScriptedMove {
    pub processor: u32,
    pub action: Option<String>,
    pub span: Span,
}

/// The moves of each step, by ascending processor.
pub fn parse_script(system: &System, text: &str) -> Result<Vec<Vec<ScriptedMove>>, Diagnostic> {
    let mut parser = ScriptParser {
        system,
        text,
        offset: 0,
    };
    let mut steps = Vec::new();
    loop {
        parser.take_until(|c| !c.is_whitespace());
        if parser.rest().is_empty() {
            return Ok(steps);
        }
        steps.push(parser.step()?);
    }
}

struct ScriptParser<'a> {
    system: &'a System,
    text: &'a str,
    offset: usize,
}

fn error_at(range: Range<usize>, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).at(Span::new(0, range), "")
}

impl<'a> ScriptParser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    /// Passes a sign if it comes next, and says whether it did.
    fn eat(&mut self, sign: char) -> bool {
        let is_next = self.rest().starts_with(sign);
        if is_next {
            self.offset += sign.len_utf8();
        }
        is_next
    }

    /// Passes and returns the text before the first character that `ends` it.
    fn take_until(&mut self, ends: impl FnMut(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(ends).unwrap_or(rest.len());
        self.offset += length;
        &rest[..length]
    }

    /// Moves that are joined by `+`.
    fn step(&mut self) -> Result<Vec<ScriptedMove>, Diagnostic> {
        let mut moves = vec![self.scripted_move()?];
        while self.eat('+') {
            moves.push(self.scripted_move()?);
        }
        if self.rest().starts_with(|c: char| !c.is_whitespace()) {
            return Err(error_at(
                self.offset..self.offset,
                "expected a space, `+` or `:` here",
            ));
        }
        moves.sort_by_key(|scripted| scripted.processor);
        if let Some(pair) = moves
            .windows(2)
            .find(|pair| pair[0].processor == pair[1].processor)
        {
            return Err(error_at(
                pair[1].span.range(),
                "a processor moves only once in a step",
            ));
        }
        Ok(moves)
    }

    /// A processor, and after `:` an action.
    fn scripted_move(&mut self) -> Result<ScriptedMove, Diagnostic> {
        let start = self.offset;
        let processor = self.processor()?;
        let action = if self.eat(':') {
            Some(self.action()?)
        } else {
            None
        };
        Ok(ScriptedMove {
            processor,
            action,
            span: Span::new(0, start..self.offset),
        })
    }

    /// A name, bare or in double quotes. `r` is the root, unless a processor has that name.
    fn processor(&mut self) -> Result<u32, Diagnostic> {
        let start = self.offset;
        let name = if self.eat('"') {
            let name = self.take_until(|c| c == '"');
            if !self.eat('"') {
                return Err(error_at(start..start + 1, "this quote is never closed"));
            }
            name
        } else {
            self.take_until(|c| c.is_whitespace() || c == '+' || c == ':')
        };
        let network = &self.system.network;
        match network.find(name) {
            Some(p) => Ok(p),
            None if name == "r" => Ok(network.root()),
            None => Err(self.unknown_processor(name, start..self.offset)),
        }
    }

    /// The error for a name that no processor has, with the name that was probably meant.
    fn unknown_processor(&self, name: &str, range: Range<usize>) -> Diagnostic {
        if name.is_empty() {
            return error_at(range, "expected a processor here")
                .help("write a step as `a`, `a:Label` or `a+b`, without spaces");
        }
        let network = &self.system.network;
        let all: Vec<u32> = network.processors().collect();
        let error = error_at(range, format!("there is no processor `{name}`"))
            .note(format!("there are {}", network.some_names(&all)));
        let names: Vec<_> = all
            .iter()
            .take(SEARCHED_NAMES)
            .map(|&p| network.name(p))
            .collect();
        let cut_short = names
            .iter()
            .find(|known| known.split([' ', '+', ':']).next() == Some(name));
        match cut_short {
            Some(known) => error.help(format!("put the name in double quotes: \"{known}\"")),
            None => error.suggest(name, names.iter().map(AsRef::as_ref)),
        }
    }

    /// `Label` or `Label(argument)`. The argument may hold spaces and `+`.
    fn action(&mut self) -> Result<String, Diagnostic> {
        let start = self.offset;
        let mut depth = 0;
        let action = self.take_until(|c| {
            match c {
                '(' => depth += 1,
                ')' => depth -= 1,
                _ => {}
            }
            depth <= 0 && (c.is_whitespace() || c == '+')
        });
        let label = action.split('(').next().unwrap_or(action);
        let labels = &self.system.protocol.labels;
        if !labels.iter().any(|known| known == label) {
            return Err(error_at(
                start..start + label.len(),
                format!("there is no action `{label}`"),
            )
            .note(format!("there are {}", listed(labels, "and")))
            .suggest(label, labels.iter().map(String::as_str)));
        }
        if depth != 0 {
            return Err(error_at(
                start..self.offset,
                "these parentheses do not match",
            ));
        }
        Ok(action.to_owned())
    }
}
