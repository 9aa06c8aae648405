//! What must hold of every parser, whatever its input. The targets in `fuzz/` call it, and so do the tests.

mod protocol;
#[cfg(test)]
mod tests;

use crate::base::diagnostic::Result;
use crate::base::keyword::Keyword;
use crate::network::{self, Format};

/// Gives a text to the parser of this name, and says whether it was accepted. Panics on a bug.
pub fn feed(parser: &str, text: &str) -> bool {
    let outcome: Result<()> = match parser {
        "protocol" => protocol::source(text),
        "init" => protocol::init(text),
        "schedule" => protocol::schedule(text),
        "trace" => protocol::trace(text),
        "family" => network::fuzz::family(text),
        _ => network::fuzz::file(Format::from_word(&parser.replace('_', "-")).unwrap(), text),
    };
    outcome
        .inspect_err(|refusal| assert_harmless(&refusal.to_string()))
        .is_ok()
}

fn assert_harmless(shown: &str) {
    assert!(
        !shown.contains(|c: char| c.is_control() && c != '\n'),
        "this steers a terminal: {shown:?}"
    );
}
