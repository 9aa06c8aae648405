//! Reduces a check to what its command keeps, on the thread that made it, and writes its files.

use std::path::{Path, PathBuf};

use super::exhibit::Exhibit;
use super::full::FullReport;
use super::pictures::WitnessPictures;
use super::witnesses::add_witnesses;
use crate::base::diagnostic::Result;
use crate::check::{Checked, Stop};
use crate::report::trace_files::save_traces;
use crate::study::check::{CheckJob, CheckRecord, CheckedCase, Checker};

/// What to make of each check of a command.
pub struct DigestOptions<'a> {
    pub checker: &'a Checker,
    /// The seed, if networks or identifiers were drawn.
    pub seed: Option<u64>,
    /// The folder into which witnesses are saved.
    pub save: Option<&'a Path>,
    pub pictures: Option<&'a WitnessPictures>,
    /// Whether the check is the only one, and no part of a sweep.
    pub is_alone: bool,
    /// Whether a record gets its witnesses.
    pub keeps_witnesses: bool,
    /// Whether a check that is alone gets its full text.
    pub keeps_text: bool,
    pub colour: bool,
}

/// What is left of a check once its witnesses have been written.
pub struct CheckDigest {
    pub record: CheckRecord,
    /// Why each thing that is unknown is so.
    pub stops: Vec<Stop>,
    /// What the saved pictures leave out.
    pub notes: Vec<String>,
}

impl DigestOptions<'_> {
    /// Reduces a finished check to its record, and saves its witnesses and pictures if those are asked for.
    pub fn digest(&self, job: &CheckJob<'_>, checked: Checked) -> Result<CheckDigest> {
        let case = CheckedCase::new(job.instance, checked, self.seed);
        let saved = self.save_witnesses(&case, job.index)?;
        let in_full = |colour| FullReport::new(&case, self.checker, Some(&saved), colour);
        let notes = match self.pictures {
            Some(pictures) => pictures.add(&case, job.index, &saved, || in_full(false))?,
            None => Vec::new(),
        };
        let mut record = case.record();
        if self.keeps_witnesses {
            add_witnesses(&mut record, &Exhibit::all(&case));
        }
        if self.is_alone && self.keeps_text {
            record.text = Some(in_full(self.colour)?.text());
        }
        let stops = case.checked.stops().cloned().collect();
        Ok(CheckDigest {
            record,
            stops,
            notes,
        })
    }

    /// The path of each witness's trace, or none if they are not to be saved.
    fn save_witnesses(&self, case: &CheckedCase, index: usize) -> Result<Vec<PathBuf>> {
        let Some(folder) = self.save else {
            return Ok(Vec::new());
        };
        let exhibits = Exhibit::all(case);
        let traces = exhibits
            .iter()
            .map(|exhibit| (exhibit.name.clone(), exhibit.saved()));
        save_traces(folder, (!self.is_alone).then_some(index), traces)
    }
}
