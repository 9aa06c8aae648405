//! What each name in a file stands for.

use std::collections::BTreeMap;

use super::analysis::Analysis;
use super::workspace::Workspace;
use crate::base::diagnostic::Span;
use crate::syntax::ast::{Entry, Namespace};

#[derive(Clone, PartialEq, Eq)]
pub enum Meaning {
    /// An entry or a symbol. An entry and those that replace it are one thing.
    Shared(Namespace, String),
    /// A parameter or a bound name, by where it is declared.
    Bound(Span),
}

/// A name in the text.
#[derive(Clone)]
pub struct Mention {
    pub span: Span,
    /// Where it is declared. It is empty for the `p` of an action.
    pub place: Span,
    pub meaning: Meaning,
}

impl Meaning {
    fn of(entry: &Entry) -> Self {
        Self::Shared(entry.namespace(), entry.name.text.clone())
    }
}

impl Analysis {
    /// The names in the file itself that the protocol declares, in the order of the text.
    pub fn mentions(&self) -> impl Iterator<Item = Mention> {
        let (own, protocol) = (&self.files[0], &self.protocol);
        let declared = own
            .entries
            .iter()
            .map(|entry| entry.name.span)
            .chain(protocol.types.keys().copied());
        let removed = own
            .removals
            .iter()
            .chain(&own.replacing)
            .filter_map(|(name, namespace)| {
                let is_claim = *namespace == Namespace::Claims;
                let is_meant = |entry: &&Entry| {
                    entry.name.text == name.text
                        && (entry.namespace() == Namespace::Claims) == is_claim
                };
                Some((name.span, self.inherited().find(is_meant)?.name.span))
            });
        let used = protocol
            .references
            .iter()
            .map(|(&span, &place)| (span, place));
        let places: BTreeMap<Span, Span> = declared
            .map(|span| (span, span))
            .chain(removed)
            .chain(used)
            .collect();
        let written = places
            .into_iter()
            .filter(|(span, _)| span.file == 0 && span.start < span.end);
        written.map(|(span, place)| Mention {
            span,
            place,
            meaning: self.meaning(place),
        })
    }

    /// The name that a cursor is in, or just after.
    pub fn mention(&self, cursor: Span) -> Option<Mention> {
        self.mentions()
            .filter(|mention| mention.span.holds(cursor))
            .last()
    }

    fn meaning(&self, place: Span) -> Meaning {
        match self.entry(place) {
            Some(entry) => Meaning::of(entry),
            None if self.protocol.types.contains_key(&place) => Meaning::Bound(place),
            None => Meaning::Shared(Namespace::Values, self.text(place).to_owned()),
        }
    }

    /// The entries of the files that this one extends, nearest first.
    fn inherited(&self) -> impl Iterator<Item = &Entry> {
        self.files[1..].iter().flat_map(|file| &file.entries)
    }

    /// The nearest entry of the same name in a file that an entry's own extends.
    pub fn replaced(&self, entry: &Entry) -> Option<&Entry> {
        self.inherited()
            .find(|old| old.span.file > entry.span.file && Meaning::of(old) == Meaning::of(entry))
    }

    /// Where the file itself has a meaning.
    pub fn mentions_of(&self, meaning: &Meaning) -> impl Iterator<Item = Mention> {
        self.mentions()
            .filter(move |mention| mention.meaning == *meaning)
    }
}

impl Workspace {
    /// Each file in which a name may have the meaning that it has in one, analysed on its own.
    pub fn scope(&self, analysis: Analysis, meaning: &Meaning) -> Vec<Analysis> {
        if let Meaning::Bound(_) = meaning {
            return vec![analysis];
        }
        let knows = |text| {
            self.analyse_with(&[], text)
                .mentions_of(meaning)
                .next()
                .is_some()
        };
        let oldest = analysis.texts.iter().rposition(knows).unwrap_or(0);
        self.family(&analysis, oldest as u32)
    }
}
