//! The canonical layout. It depends on a file's tokens, comments and blank lines, and on nothing else.

mod entries;
mod page;
mod spelling;
mod survival;
#[cfg(test)]
mod tests;
mod tokens;
mod wrap;

pub use self::spelling::{Signs, Spelling};
use super::{Outline, read_file};
use crate::base::diagnostic::{Diagnostic, Error, Result, Sources};

/// Lays out a protocol file, or says why it does not parse. `name` is what messages call it.
pub fn format(name: &str, text: &str, spelling: &Spelling) -> Result<String> {
    let mut sources = Sources::default();
    let (_, errors) = read_file(sources.add(name, text), text);
    if !errors.is_empty() {
        return Err(Error::new(&sources, errors));
    }
    let outline = Outline::read(0, text);
    let mut formatted = entries::lay_out(&outline, tokens::read(&outline, text, spelling));
    if text
        .split_once('\n')
        .is_some_and(|(first, _)| first.ends_with('\r'))
    {
        formatted = formatted.replace('\n', "\r\n");
    }
    if !survival::means_the_same(&outline, text, &formatted) {
        let error = Diagnostic::error(format!("formatting would change the meaning of `{name}`"));
        return Err(error
            .note("this is a bug in Attractor, and the file is left as it is")
            .into());
    }
    Ok(formatted)
}
