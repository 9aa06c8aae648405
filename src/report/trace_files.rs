//! Saves traces into a folder, under names that say what they show.

use std::path::{Path, PathBuf};

use crate::base::diagnostic::Result;
use crate::base::files;
use crate::base::text::file_stem;

/// Writes each trace, given with its name, and returns the paths. In a sweep, `case` is the index of their
/// case, whose number then starts each name.
pub fn save_traces(
    folder: &Path,
    case: Option<usize>,
    traces: impl Iterator<Item = (String, String)>,
) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for (name, text) in traces {
        let stem = match case {
            Some(index) => file_stem(&format!("{} {name}", index + 1)),
            None => file_stem(&name),
        };
        // Two claims may have names that differ only in what a file's name cannot hold.
        let mut path = folder.join(format!("{stem}.jsonl"));
        let mut copy = 1;
        while paths.contains(&path) {
            copy += 1;
            path = folder.join(format!("{stem}-{copy}.jsonl"));
        }
        files::write(&path, &text)?;
        paths.push(path);
    }
    Ok(paths)
}
