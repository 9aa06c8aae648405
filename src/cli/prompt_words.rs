//! What Tab completes at the prompt of `step`.

use rustyline::Context;
use rustyline::completion::Completer;

use crate::base::text::printable;
use crate::study::stepper::COMMANDS;
use crate::syntax::ast::Namespace;
use crate::system::System;

/// The most processors whose names are offered.
const OFFERED_PROCESSORS: usize = 10_000;

/// The names of the processors and of the protocol's entries, sorted.
pub struct PromptWords(Vec<String>);

impl PromptWords {
    pub fn of(system: &System) -> Self {
        let network = &system.network;
        let processors = network.processors().take(OFFERED_PROCESSORS);
        let mut words: Vec<String> = processors
            .map(|p| as_one_word(&printable(&network.name(p))))
            .collect();
        for entry in &system.protocol.document.entries {
            if entry.namespace() != Namespace::Claims {
                words.push(entry.name.text.clone());
            }
        }
        words.sort();
        words.dedup();
        Self(words)
    }
}

/// The name of a processor, in quotes if a schedule would split it.
fn as_one_word(name: &str) -> String {
    if name.contains([' ', '+', ':']) {
        format!("\"{name}\"")
    } else {
        name.to_owned()
    }
}

impl Completer for PromptWords {
    type Candidate = String;

    /// The words that start as the one before the cursor does. Commands are offered at the start of a line.
    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..at]
            .trim_end_matches(|c: char| c.is_alphanumeric() || c == '"')
            .len();
        let commands = COMMANDS
            .iter()
            .map(|command| command.name)
            .chain(["help"])
            .filter(|_| start == 0);
        let words = commands.chain(self.0.iter().map(String::as_str));
        let fits = |word: &&str| {
            word.trim_start_matches('"')
                .starts_with(line[start..at].trim_start_matches('"'))
        };
        Ok((start, words.filter(fits).map(str::to_owned).collect()))
    }
}

impl rustyline::hint::Hinter for PromptWords {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for PromptWords {}
impl rustyline::validate::Validator for PromptWords {}
impl rustyline::Helper for PromptWords {}
