//! Reads a file and the files that it extends.

use super::merged::Document;
use crate::base::diagnostic::{Diagnostic, Sources};
use crate::base::limits;
use crate::syntax::ast::File;
use crate::syntax::read_file;

/// The text of a protocol file.
#[derive(Clone, Debug)]
pub struct Text {
    /// What messages call it.
    pub name: String,
    /// A key for the file, which is the same for every way of naming one file.
    pub identity: String,
    pub text: String,
}

/// Gives the file that one file extends, from the path as it is written there.
pub type Opener<'a> = &'a mut dyn FnMut(&Text, &str) -> Result<Text, Diagnostic>;

impl Text {
    /// The files that this one extends, nearest first. `None` if one of them is missing.
    pub fn ancestors(&self, open: Opener<'_>) -> Option<Vec<Self>> {
        let mut opened = Vec::new();
        let mut noting =
            |child: &Self, path: &str| open(child, path).inspect(|text| opened.push(text.clone()));
        Document::read(
            self.clone(),
            &mut noting,
            &mut Sources::default(),
            &mut Vec::new(),
        )?;
        Some(opened)
    }
}

impl Document {
    /// Reads a file and the files that it extends. `None` if one of them is missing.
    pub fn read(
        first: Text,
        open: Opener<'_>,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Self> {
        let mut chain: Vec<(Text, File)> = Vec::new();
        let mut text = first;
        loop {
            let (file, errors) = read_file(sources.add(&text.name, &text.text), &text.text);
            diagnostics.extend(errors);
            let extends = file.extends.clone();
            chain.push((text, file));
            let Some(path) = extends else { break };
            match open_parent(&chain, &path.text, open) {
                Ok(parent) => text = parent,
                Err(error) => {
                    diagnostics.push(error.at(path.span, ""));
                    return None;
                }
            }
        }
        let mut document = Self::default();
        for (_, file) in chain.into_iter().rev() {
            document.extend(file, sources, diagnostics);
        }
        diagnostics.extend(document.layers.unclear_orders());
        Some(document)
    }
}

/// Opens the file that the last one of `chain` extends, unless the chain gets too long or circular.
fn open_parent(chain: &[(Text, File)], path: &str, open: Opener<'_>) -> Result<Text, Diagnostic> {
    if chain.len() == limits::EXTENDS {
        let error = Diagnostic::error(format!(
            "more than {} files extend one another",
            limits::EXTENDS
        ));
        return Err(error.help("merge some of them"));
    }
    let text = open(&chain[chain.len() - 1].0, path)?;
    let Some(start) = chain
        .iter()
        .position(|(earlier, _)| earlier.identity == text.identity)
    else {
        return Ok(text);
    };
    let circle: Vec<&str> = chain[start..]
        .iter()
        .chain([&chain[start]])
        .map(|(text, _)| &*text.name)
        .collect();
    let error = Diagnostic::error(format!(
        "`extends` goes in a circle: {}",
        circle.join(" → ")
    ));
    Err(error
        .help("drop one `extends`, or rename the file if it is meant to extend a shipped protocol"))
}
