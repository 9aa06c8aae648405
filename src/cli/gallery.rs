//! The pictures of `check`: one on standard output, and one beside each saved trace.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use super::terminal::{self, Output};
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::base::model::Fairness;
use crate::report::check::{Exhibit, Report};
use crate::report::picture::{Medium, Options, PictureWriter};
use crate::system::Vm;
use crate::trace::Header;

pub struct Gallery {
    medium: Medium,
    options: Options,
    first: Mutex<Option<Picture>>,
}

/// The text report of one check.
#[derive(Default)]
pub struct FullReport {
    pub text: String,
    /// For each exhibit, the fairness under which its claim holds, if there is one.
    pub mended_by: Vec<Option<Fairness>>,
}

/// Counterexamples come before worst cases, and then the checks in their order, however many threads run.
type Rank = (bool, usize);

struct Picture {
    rank: Rank,
    text: String,
    notes: Vec<String>,
}

impl Gallery {
    /// Tries the options on a machine, so that a mistake shows before a long search.
    pub fn new(medium: Medium, options: Options, machine: &Vm) -> Result<Self> {
        PictureWriter::new(medium, machine, Header::default(), &options)?;
        Ok(Self {
            medium,
            options,
            first: Mutex::default(),
        })
    }

    /// `place` is that of the check in a sweep, and `saved` has the path of each exhibit, or none.
    /// `in_full` may check again, so it is called only for a page that is drawn, and under no lock.
    pub fn add(
        &self,
        report: &Report,
        place: usize,
        saved: &[PathBuf],
        in_full: impl FnOnce() -> Result<FullReport>,
    ) -> Result<()> {
        let rank = |exhibit: &Exhibit<'_>| (!exhibit.is_counterexample(), place);
        let mut exhibits: Vec<_> = report.exhibits().collect();
        if saved.is_empty() {
            exhibits.truncate(1);
            exhibits.retain(|exhibit| leads(rank(exhibit), &self.first()));
        }
        let has_page = self.medium == Medium::Html && !exhibits.is_empty();
        let full = if has_page {
            in_full()?
        } else {
            FullReport::default()
        };
        for (number, exhibit) in exhibits.iter().enumerate() {
            let mended_by = full.mended_by.get(number).copied().flatten();
            let (text, mut notes) =
                exhibit.picture(self.medium, &self.options, mended_by, &full.text)?;
            if let Some(path) = saved
                .get(number)
                .map(|path| path.with_extension(self.medium.extension()))
            {
                files::write(&path, &text)?;
                notes
                    .drain(..)
                    .for_each(|note| terminal::note(format!("`{}`: {note}", path.display())));
            }
            let mut first = self.first();
            if leads(rank(exhibit), &first) {
                let network = exhibit.machine().network.title();
                notes.insert(
                    0,
                    format!("the picture is of \"{}\" on `{network}`", exhibit.name),
                );
                *first = Some(Picture {
                    rank: rank(exhibit),
                    text,
                    notes,
                });
            }
        }
        Ok(())
    }

    fn first(&self) -> MutexGuard<'_, Option<Picture>> {
        self.first.lock().expect("no thread has panicked")
    }

    pub fn show(self, out: &mut Output) {
        match self.first.into_inner().expect("no thread has panicked") {
            Some(Picture { text, notes, .. }) => {
                out.print(text);
                notes.into_iter().for_each(terminal::note);
            }
            None => terminal::note("there is no counterexample to draw"),
        }
    }
}

fn leads(rank: Rank, first: &Option<Picture>) -> bool {
    first.as_ref().is_none_or(|first| rank < first.rank)
}
