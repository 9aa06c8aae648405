//! The pictures of `check`: one of the first witness, and one beside each saved trace.

use std::path::PathBuf;
use std::sync::Mutex;

use super::exhibit::Exhibit;
use super::full::FullReport;
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::report::picture::{Medium, PictureOptions, PictureWriter};
use crate::study::Instance;
use crate::study::check::CheckedCase;
use crate::trace::Header;

/// Draws the witnesses of a sweep's checks, which may come from several threads and in any order.
pub struct WitnessPictures {
    medium: Medium,
    options: PictureOptions,
    first: Mutex<Option<WitnessPicture>>,
}

pub struct WitnessPicture {
    rank: WitnessRank,
    pub text: String,
    /// What the picture shows, and what it leaves out.
    pub notes: Vec<String>,
}

/// Counterexamples come before worst cases, and then the checks in their order, however many threads run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct WitnessRank {
    is_worst_case: bool,
    check: usize,
}

impl WitnessRank {
    fn of(exhibit: &Exhibit<'_>, check: usize) -> Self {
        Self {
            is_worst_case: !exhibit.is_counterexample(),
            check,
        }
    }

    fn precedes(self, picture: Option<&WitnessPicture>) -> bool {
        picture.is_none_or(|picture| self < picture.rank)
    }
}

impl WitnessPictures {
    /// Tries the options on an instance, so that a mistake shows before a long search.
    pub fn new(medium: Medium, options: PictureOptions, instance: &Instance) -> Result<Self> {
        PictureWriter::new(medium, &instance.bind()?, Header::default(), &options)?;
        Ok(Self {
            medium,
            options,
            first: Mutex::default(),
        })
    }

    /// Draws what is wanted of the check at `index` in the sweep, and returns notes on the saved pictures.
    ///
    /// `saved` has the path of each witness's trace, or is empty. `in_full` may check again, so it is called
    /// only for a page that is drawn, and under no lock.
    pub(super) fn add(
        &self,
        case: &CheckedCase,
        index: usize,
        saved: &[PathBuf],
        in_full: impl FnOnce() -> Result<FullReport>,
    ) -> Result<Vec<String>> {
        let mut exhibits = Exhibit::all(case);
        if saved.is_empty() {
            exhibits.truncate(1);
            let first = self.first.lock().expect("no holder panics");
            exhibits.retain(|exhibit| WitnessRank::of(exhibit, index).precedes(first.as_ref()));
        }
        let has_page = self.medium == Medium::Html && !exhibits.is_empty();
        let full = if has_page {
            in_full()?
        } else {
            FullReport::default()
        };
        let report = full.text();

        let mut notes_on_files = Vec::new();
        for (number, exhibit) in exhibits.iter().enumerate() {
            let mended_by = full
                .witnesses
                .get(number)
                .and_then(|witness| witness.mended_by);
            let (text, mut notes) =
                exhibit.picture(self.medium, &self.options, mended_by, &report)?;
            if let Some(trace) = saved.get(number) {
                let path = trace.with_extension(self.medium.extension());
                files::write(&path, &text)?;
                notes_on_files.extend(
                    notes
                        .drain(..)
                        .map(|note| format!("`{}`: {note}", path.display())),
                );
            }
            let network = case.instance.network.title();
            notes.insert(
                0,
                format!("the picture is of \"{}\" on `{network}`", exhibit.name),
            );
            self.keep_if_first(WitnessPicture {
                rank: WitnessRank::of(exhibit, index),
                text,
                notes,
            });
        }
        Ok(notes_on_files)
    }

    fn keep_if_first(&self, picture: WitnessPicture) {
        let mut first = self.first.lock().expect("no holder panics");
        if picture.rank.precedes(first.as_ref()) {
            *first = Some(picture);
        }
    }

    /// The picture of the first witness, if there was any.
    pub fn into_first(self) -> Option<WitnessPicture> {
        self.first.into_inner().expect("no holder panics")
    }
}
