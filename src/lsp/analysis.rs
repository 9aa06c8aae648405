//! All that can be made of a file that may be half written.

use std::path::Path;

use crate::base::diagnostic::{Diagnostic, Span};
use crate::syntax::ast::{Entry, File};
use crate::syntax::read_file;
use crate::typing::{Opener, Protocol, Text};

pub struct Analysis {
    pub protocol: Protocol,
    pub errors: Vec<Diagnostic>,
    /// The file, the one that it extends, and so on, as spans number them.
    pub texts: Vec<Text>,
    pub files: Vec<File>,
}

impl Analysis {
    pub fn new(text: Text, open: Opener<'_>) -> Self {
        let mut texts = vec![text.clone()];
        let mut noting =
            |child: &Text, path: &str| open(child, path).inspect(|text| texts.push(text.clone()));
        let (protocol, errors) = Protocol::analyse(text, &mut noting);
        let files = (0..)
            .zip(&texts)
            .map(|(file, text)| read_file(file, &text.text).0)
            .collect();
        Self {
            protocol,
            errors,
            texts,
            files,
        }
    }

    pub fn own(&self) -> &Text {
        &self.texts[0]
    }

    pub fn text(&self, span: Span) -> &str {
        &self.texts[span.file as usize].text[span.range()]
    }

    /// The name of a file of the chain, without its folder.
    pub fn file_name(&self, file: u32) -> &str {
        let name = &self.texts[file as usize].name;
        Path::new(name)
            .file_name()
            .and_then(|name| name.to_str())
            .unwrap_or(name)
    }

    /// The entry whose name stands at a place.
    pub fn entry(&self, place: Span) -> Option<&Entry> {
        let entries = &self.files[place.file as usize].entries;
        let found = entries.binary_search_by_key(&place, |entry| entry.name.span);
        found.ok().map(|number| &entries[number])
    }

    /// The type of what is declared at a place, in words.
    pub fn type_at(&self, place: Span) -> Option<String> {
        let ty = self.protocol.types.get(&place).filter(|ty| !ty.is_open())?;
        Some(ty.describe(&self.protocol.symbols))
    }
}
