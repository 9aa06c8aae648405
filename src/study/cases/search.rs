//! Finds the files of test cases.

use std::path::{Path, PathBuf};

use crate::base::diagnostic::{Diagnostic, Result};

/// The paths that are files, and the files of cases in those that are folders.
pub fn find_case_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            search(path, &mut found)?;
        } else {
            found.push(path.clone());
        }
    }
    Ok(found)
}

/// What a folder holds, sorted by name.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = folder
        .read_dir()
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(|cause| {
        Diagnostic::error(format!("cannot read `{}`: {cause}", folder.display()))
    })?;
    paths.sort();
    Ok(paths)
}

/// Adds the files of cases under a folder. Hidden folders and links to folders are left out.
fn search(folder: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    for path in entries(folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if path.is_dir() && !path.is_symlink() && !name.starts_with('.') {
            search(&path, found)?;
        } else if name == "cases.toml" || name.ends_with(".cases.toml") {
            found.push(path);
        }
    }
    Ok(())
}
