//! The identifiers `id_p`: positions, the attribute `id` of a file, or any that a caller deals out.

use super::graph::Network;
use super::names::first_repeat;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::rng::{Rng, stream};

impl Network {
    /// The identifier `id_p`. Whoever uses it calls [`Self::check_ids`] first.
    #[inline]
    pub(crate) fn id(&self, p: u32) -> i64 {
        self.ids
            .as_ref()
            .map_or(i64::from(p), |ids| ids[p as usize])
    }

    /// Refuses an `id` attribute that does not give every processor an integer of its own.
    pub(crate) fn check_ids(&self) -> Result<()> {
        if self.ids.is_none() {
            self.ids_from_attribute().map_err(|cause| {
                Diagnostic::error(format!(
                    "the `id` attributes of `{}` cannot serve as identifiers",
                    self.title
                ))
                .note(cause)
                .help("give every node an integer of its own, or use `--ids shuffle`")
            })?;
        }
        Ok(())
    }

    /// Takes the identifiers from the attribute `id`. If that is unfit, positions stand in, and
    /// [`Self::check_ids`] says why once a protocol needs identifiers.
    pub(super) fn read_ids(&mut self) {
        self.ids = self.ids_from_attribute().ok().flatten();
    }

    /// The values of the node attribute `id`, if there is one, or why they are no identifiers.
    fn ids_from_attribute(&self) -> Result<Option<Vec<i64>>, String> {
        let spellings = self
            .node_attribute_names()
            .filter(|name| name.eq_ignore_ascii_case("id"));
        // Names ascend, so the last is `id` itself if that is present.
        let Some(attribute) = spellings.last() else {
            return Ok(None);
        };
        let id = |p| match self.node_attribute(attribute, p) {
            Some(text) => text
                .trim()
                .parse()
                .map_err(|_| format!("`{}` has the id `{text}`", self.name(p))),
            None => Err(format!("`{}` has no id", self.name(p))),
        };
        let ids: Vec<i64> = self.processors().map(id).collect::<Result<_, _>>()?;
        if let Some((p, q)) = first_repeat(&ids) {
            let id = ids[p as usize];
            return Err(format!(
                "`{}` and `{}` both have the id {id}",
                self.name(p),
                self.name(q)
            ));
        }
        Ok(Some(ids))
    }

    /// The same network with these identifiers: distinct, and one for each processor.
    pub(crate) fn with_ids(&self, ids: Vec<i64>) -> Self {
        assert_eq!(ids.len(), self.size() as usize);
        Self {
            ids: Some(ids),
            ..self.clone()
        }
    }

    /// The same network with its identifiers dealt out again.
    pub(crate) fn with_shuffled_ids(&self, seed: u64) -> Self {
        let mut ids = self.ids();
        Rng::new(seed, stream::IDS).shuffle(&mut ids);
        self.with_ids(ids)
    }

    /// The identifiers, by position.
    pub(crate) fn ids(&self) -> Vec<i64> {
        self.processors().map(|p| self.id(p)).collect()
    }

    /// Whether a file or a flag gave the identifiers.
    pub(crate) fn has_own_ids(&self) -> bool {
        self.ids.is_some()
    }
}
