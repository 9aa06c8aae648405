//! What processors are called.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use unicode_normalization::UnicodeNormalization;

use super::Network;
use super::attributes::Columns;
use crate::base::text::{grouped, listed, printable};

/// The ids and labels of a file's nodes. A generated network has neither, and goes by positions.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// What tells the nodes apart in the file.
    pub keys: Vec<Arc<str>>,
    /// Each node's label, or its key if it has none. Empty if no node has one.
    pub labels: Vec<Arc<str>>,
    shown_by_label: bool,
    /// `None` for a label that several nodes share.
    index: OnceLock<HashMap<Arc<str>, Option<u32>>>,
}

impl Names {
    pub fn new(keys: Vec<Arc<str>>, attributes: &Columns<u32>) -> Self {
        if !attributes.names().any(|name| name == "label") {
            return Self {
                keys,
                ..Self::default()
            };
        }
        let label = |p| {
            attributes
                .get("label", p)
                .map(on_one_line)
                .filter(|label| !label.is_empty())
        };
        let labels: Vec<Arc<str>> = (0..)
            .zip(&keys)
            .map(|(p, key)| label(p).map_or_else(|| key.clone(), Arc::from))
            .collect();
        let shown_by_label = super::first_repeat(&labels).is_none();
        Self {
            keys,
            labels,
            shown_by_label,
            index: OnceLock::new(),
        }
    }

    pub fn key(&self, p: u32) -> Cow<'_, str> {
        self.keys
            .get(p as usize)
            .map_or_else(|| p.to_string().into(), |key| Cow::Borrowed(&**key))
    }

    pub fn name(&self, p: u32) -> Cow<'_, str> {
        if self.shown_by_label {
            Cow::Borrowed(&self.labels[p as usize])
        } else {
            self.key(p)
        }
    }

    /// Every processor with this label.
    pub fn labelled(&self, label: &str) -> impl Iterator<Item = u32> {
        (0..)
            .zip(&self.labels)
            .filter(move |(_, own)| &***own == label)
            .map(|(p, _)| p)
    }

    /// The name that a processor is shown by wins over another's key or label.
    pub fn find(&self, text: &str, size: u32) -> Option<u32> {
        if self.keys.is_empty() {
            return text.parse().ok().filter(|&p| p < size);
        }
        let index = self.index.get_or_init(|| {
            let mut index = HashMap::new();
            for (p, label) in (0..).zip(&self.labels) {
                index
                    .entry(label.clone())
                    .and_modify(|shared| *shared = None)
                    .or_insert(Some(p));
            }
            for (p, key) in (0..).zip(&self.keys) {
                if !(self.shown_by_label && index.contains_key(key)) {
                    index.insert(key.clone(), Some(p));
                }
            }
            index
        });
        *index.get(text)?
    }
}

impl Network {
    /// The only node whose name, or attribute `name`, is this text in some Unicode form.
    pub(super) fn find_by_other_name(&self, text: &str) -> Option<u32> {
        let is_same = |name: &str| name.nfc().eq(text.nfc());
        let is_named = |&p: &u32| {
            is_same(&self.name(p)) || self.node_attribute("name", p).is_some_and(is_same)
        };
        let mut named = self.processors().filter(is_named);
        named.next().filter(|_| named.next().is_none())
    }

    /// The first few of these processors, for a message.
    pub(crate) fn some_names(&self, processors: &[u32]) -> String {
        const SHOWN: usize = 6;
        let more = processors.len().checked_sub(SHOWN).filter(|&more| more > 0);
        let names = processors
            .iter()
            .take(SHOWN)
            .map(|&p| format!("`{}`", printable(&self.name(p))));
        listed(
            names.chain(more.map(|more| format!("{} more", grouped(more)))),
            "and",
        )
    }
}

fn on_one_line(label: &str) -> String {
    label.split_whitespace().collect::<Vec<_>>().join(" ")
}
