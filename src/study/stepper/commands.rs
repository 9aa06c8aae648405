//! The commands of the prompt, and how their words are read.

use crate::base::diagnostic::{Diagnostic, Error};

/// One line of `help`.
pub struct PromptCommand {
    pub name: &'static str,
    pub arguments: &'static str,
    pub purpose: &'static str,
}

pub const COMMANDS: [PromptCommand; 13] = [
    PromptCommand {
        name: "do",
        arguments: "STEPS",
        purpose: "make steps, as in `do 2 0+3:TC1`; `do` may be left out",
    },
    PromptCommand {
        name: "moves",
        arguments: "",
        purpose: "list the enabled moves",
    },
    PromptCommand {
        name: "show",
        arguments: "",
        purpose: "print the configuration",
    },
    PromptCommand {
        name: "why",
        arguments: "PROCESSOR [LABEL]",
        purpose: "print guards as trees, with the value of each clause",
    },
    PromptCommand {
        name: "eval",
        arguments: "EXPR",
        purpose: "evaluate an expression; one with `p`, at every processor",
    },
    PromptCommand {
        name: "at",
        arguments: "PROCESSOR EXPR",
        purpose: "evaluate an expression at one processor",
    },
    PromptCommand {
        name: "set",
        arguments: "PROCESSOR x = EXPR",
        purpose: "give a variable a value, as a transient fault",
    },
    PromptCommand {
        name: "run",
        arguments: "[N steps | N rounds]",
        purpose: "let the daemon pick; without N, until `Legitimate`",
    },
    PromptCommand {
        name: "until",
        arguments: "CONDITION",
        purpose: "let the daemon pick until a condition holds",
    },
    PromptCommand {
        name: "undo",
        arguments: "[N]",
        purpose: "take back the last step or fault",
    },
    PromptCommand {
        name: "trace",
        arguments: "",
        purpose: "print the steps so far",
    },
    PromptCommand {
        name: "save",
        arguments: "FILE",
        purpose: "write them for `attractor replay`",
    },
    PromptCommand {
        name: "quit",
        arguments: "",
        purpose: "",
    },
];

/// The error for a command whose arguments cannot be read.
pub fn usage(name: &str) -> Error {
    let command = COMMANDS.iter().find(|command| command.name == name);
    let arguments = command.map_or("", |command| command.arguments);
    Diagnostic::error(format!("expected `{name} {arguments}`")).into()
}

/// The first word, which may be in double quotes, and the rest.
pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = match text.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
        None => text.split_once(char::is_whitespace).unwrap_or((text, "")),
    };
    (word, rest.trim())
}
