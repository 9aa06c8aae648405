//! Tables in which each distinct item is stored once, and named by its number.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Numbers things in the order in which they first come.
pub struct NumberedTable<T> {
    pub items: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T> Default for NumberedTable<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            numbers: FxHashMap::default(),
        }
    }
}

impl<T: serde::Serialize> serde::Serialize for NumberedTable<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.items.serialize(serializer)
    }
}

impl<T: Clone + Hash + Eq> NumberedTable<T> {
    /// The number of an item, which is added if it is new.
    pub fn number(&mut self, item: &T) -> u32 {
        if let Some(&number) = self.numbers.get(item) {
            return number;
        }
        let number = self.items.len() as u32;
        self.items.push(item.clone());
        self.numbers.insert(item.clone(), number);
        number
    }
}
