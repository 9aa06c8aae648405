//! A chain of files that extend one another, as one list of entries.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::layers::Layers;
use crate::base::diagnostic::{Diagnostic, Sources, Span};
use crate::base::limits;
use crate::syntax::ast::{Assumption, Body, Entry, File, Name};
use crate::syntax::division::PossibleDivision;
use crate::syntax::read_file;

/// The text of a protocol file.
#[derive(Clone, Debug)]
pub struct Text {
    /// What messages call it.
    pub name: String,
    /// The same for every way of naming one file.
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

#[derive(Clone, Debug, Default)]
pub struct Document {
    pub name: Name,
    /// Oldest first, so that a later one of the same key wins.
    pub assumptions: Vec<(Assumption, Span)>,
    pub entries: Vec<Arc<Entry>>,
    /// The inherited entries that were replaced, oldest first.
    pub replaced: Vec<Arc<Entry>>,
    /// What `Remove` dropped.
    pub removed: Vec<Name>,
    /// The names that a header marks with `replacing`.
    pub marked: Vec<Name>,
    pub layers: Layers,
    /// The comments that could be divisions, by the file and the byte at which their dividend ends.
    pub possible_divisions: HashMap<(u32, u32), PossibleDivision>,
    /// Names that may have been defined by text that could not be read.
    pub unread: HashSet<String>,
    /// For each file of the chain, the arity of each value that is defined if that file is read last.
    pub(super) arities: Vec<HashMap<String, usize>>,
}

impl Document {
    /// Reads a file and those that it extends. `None` if one of them is missing.
    pub fn read(
        first: Text,
        open: Opener<'_>,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Self> {
        let mut chain: Vec<(Text, File)> = Vec::new();
        let mut next = Some(first);
        while let Some(text) = next.take() {
            let (file, errors) = read_file(sources.add(&text.name, &text.text), &text.text);
            diagnostics.extend(errors);
            let extends = file.extends.clone();
            chain.push((text, file));
            if let Some(path) = extends {
                let opened = parent(&chain, &path.text, open);
                next = Some(
                    opened
                        .map_err(|error| diagnostics.push(error.at(path.span, "")))
                        .ok()?,
                );
            }
        }
        let mut document = Self::default();
        for (_, file) in chain.into_iter().rev() {
            document.extend(file, sources, diagnostics);
        }
        diagnostics.extend(document.layers.unclear_orders());
        Some(document)
    }

    /// Whether a name stands for an entry in the file where it is written, whatever later files do.
    /// `None` for text from the command line.
    pub fn was_defined(&self, name: &Name, arity: usize) -> Option<bool> {
        self.arities
            .get(name.span.file as usize)
            .map(|arities| arities.get(&name.text) == Some(&arity))
    }

    /// Whether the header of a file says that it means to replace a name.
    pub fn is_marked(&self, name: &str, file: u32) -> bool {
        self.marked
            .iter()
            .any(|marked| marked.text == name && marked.span.file == file)
    }

    /// Whether a variable came into the chain after this file.
    pub fn is_newer_than(&self, variable: &Name, file: u32) -> bool {
        let was_there = |entry: &Arc<Entry>| {
            matches!(entry.body, Body::Variable { .. })
                && entry.name.text == variable.text
                && entry.span.file >= file
        };
        variable.span.file < file && !self.replaced.iter().any(was_there)
    }
}

fn parent(chain: &[(Text, File)], path: &str, open: Opener<'_>) -> Result<Text, Diagnostic> {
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
