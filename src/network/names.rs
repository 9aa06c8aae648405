//! What processors are called.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use super::attributes::AttributeColumns;

/// The ids and labels of a file's nodes. A generated network has neither, and goes by positions.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// What tells the nodes apart in the file.
    pub keys: Vec<Arc<str>>,
    /// Each node's label, or its key if it has none. Empty if no node has one.
    pub labels: Vec<Arc<str>>,
    /// Whether the labels are all distinct, and so serve as the names.
    shown_by_label: bool,
    /// The processor of each key and label. It is `None` for a label that several nodes share.
    index: OnceLock<HashMap<Arc<str>, Option<u32>>>,
}

impl Names {
    /// The names of nodes with these keys, and with the labels among their attributes.
    pub fn new(keys: Vec<Arc<str>>, attributes: &AttributeColumns<u32>) -> Self {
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
        let shown_by_label = first_repeat(&labels).is_none();
        Self {
            keys,
            labels,
            shown_by_label,
            index: OnceLock::new(),
        }
    }

    /// A processor's id in its file, or its position in a generated network.
    pub fn key(&self, p: u32) -> Cow<'_, str> {
        self.keys
            .get(p as usize)
            .map_or_else(|| p.to_string().into(), |key| Cow::Borrowed(&**key))
    }

    /// What a processor is shown by: its label if all labels differ, and otherwise its key.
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

    /// The processor that a text names, in a network of `size` processors. The name that one is
    /// shown by wins over another's key or label.
    pub fn find(&self, text: &str, size: u32) -> Option<u32> {
        if self.keys.is_empty() {
            return text.parse().ok().filter(|&p| p < size);
        }
        *self.index.get_or_init(|| self.build_index()).get(text)?
    }

    /// Maps each label and each key to its processor.
    fn build_index(&self) -> HashMap<Arc<str>, Option<u32>> {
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
    }
}

/// A label with each run of blanks and line breaks made one space.
fn on_one_line(label: &str) -> String {
    label.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The positions of the first item that occurs twice.
pub fn first_repeat<T: Hash + Eq>(items: &[T]) -> Option<(u32, u32)> {
    let mut seen = HashMap::with_capacity(items.len());
    (0..)
        .zip(items)
        .find_map(|(later, item)| Some((seen.insert(item, later)?, later)))
}
