//! Reading text and writing it safely.

use std::fs::{File, Metadata};
use std::io::{self, Read, Write};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::base::diagnostic::{Diagnostic, Error, Result};
use crate::base::text::grouped;

/// Reads a text file of at most `limit` bytes. `-` is standard input.
pub fn read(path: &Path, limit: usize) -> Result<String> {
    decode(path, &read_bytes(path, limit)?, UTF_8)
}

/// Reads a file of at most `limit` bytes. `-` is standard input.
pub fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let name = path.display();
    let unreadable =
        |cause| Error::from(Diagnostic::error(format!("cannot read `{name}`: {cause}")));
    let too_large = || {
        let message = format!(
            "`{name}` is larger than the limit of {} bytes",
            grouped(limit)
        );
        Error::from(Diagnostic::error(message).help("check that this is the file you meant"))
    };
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(std::io::stdin())
    } else if path.metadata().map_err(unreadable)?.len() > limit as u64 {
        return Err(too_large());
    } else {
        Box::new(File::open(path).map_err(unreadable)?)
    };
    let mut bytes = Vec::new();
    source
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    if bytes.len() > limit {
        return Err(too_large());
    }
    Ok(bytes)
}

/// The text of a file. A byte order mark overrides `encoding`.
pub fn decode(path: &Path, bytes: &[u8], encoding: &'static Encoding) -> Result<String> {
    let (text, _, malformed) = encoding.decode(bytes);
    if malformed || text.contains('\0') {
        let good = text.split(['\u{fffd}', '\0']).next().unwrap_or_default();
        let line = good.matches('\n').count() + 1;
        let message = format!(
            "line {line} of `{}` is not {} text",
            path.display(),
            encoding.name()
        );
        return Err(Diagnostic::error(message)
            .help("save the file as plain text in UTF-8")
            .into());
    }
    Ok(if text.contains('\n') {
        text.into_owned()
    } else {
        text.replace('\r', "\n")
    })
}

/// Writes a file so that a failure loses nothing. An existing one keeps its permissions, owner and links.
pub fn write(path: &Path, content: &str) -> Result<()> {
    replace(path, content).map_err(|cause| {
        Diagnostic::error(format!("cannot write `{}`: {cause}", path.display())).into()
    })
}

/// Writes a draft beside the file, and then renames it, which is one step.
fn replace(path: &Path, content: &str) -> io::Result<()> {
    // A symbolic link keeps pointing at its file.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let old = target.metadata().ok();
    if let Some(old) = &old {
        check_writable(&target, old)?;
    }
    let folder = target
        .parent()
        .filter(|folder| *folder != Path::new(""))
        .unwrap_or(Path::new("."));
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    let mut can_rename = true;
    if let Some(old) = &old {
        can_rename = take_identity(draft.as_file(), old);
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(content.as_bytes())?;
    draft.as_file().sync_all()?;
    if can_rename {
        return draft
            .persist(&target)
            .map(drop)
            .map_err(|failure| failure.error);
    }
    overwrite(&target, content).map_err(|cause| match draft.keep() {
        Ok((_, kept)) => {
            io::Error::other(format!("{cause}; the new text is in `{}`", kept.display()))
        }
        Err(_) => cause,
    })
}

/// A rename needs only the right to write the folder, so the right to write the file is tested first.
fn check_writable(path: &Path, file: &Metadata) -> io::Result<()> {
    if !file.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if file.permissions().readonly() {
        return Err(io::Error::other(
            "it is read-only; make it writable, or work on a copy",
        ));
    }
    File::options().write(true).open(path).map(drop)
}

/// Gives a draft the owner and the group of a file. Says whether it can then stand in for the file, which it
/// cannot if that has other hard links.
#[cfg(unix)]
fn take_identity(draft: &File, old: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    old.nlink() == 1 && fchown(draft, Some(old.uid()), Some(old.gid())).is_ok()
}

#[cfg(not(unix))]
fn take_identity(_: &File, _: &Metadata) -> bool {
    true
}

fn overwrite(path: &Path, content: &str) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    file.write_all(content.as_bytes())?;
    file.set_len(content.len() as u64)?;
    file.sync_all()
}

pub fn make_folder(path: &Path) -> Result<()> {
    let cannot = |cause| {
        Diagnostic::error(format!(
            "cannot make the folder `{}`: {cause}",
            path.display()
        ))
    };
    Ok(std::fs::create_dir_all(path).map_err(cannot)?)
}
