//! The files as the editor sees them: what is open comes before what is on disk.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use lsp_types::{Location, TextDocumentPositionParams, Uri};
use tempfile::TempDir;

use super::analysis::Analysis;
use super::lines::Lines;
use super::{Answer, uri};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits;
use crate::base::text::grouped;
use crate::library;
use crate::typing::Text;

pub struct Workspace {
    folders: Vec<PathBuf>,
    /// Each open file, with its version.
    open: BTreeMap<Uri, (i32, Text)>,
    /// Where shipped protocols are copied, so that an editor can show them.
    copies: LazyCell<Option<TempDir>>,
}

impl Workspace {
    pub fn new(folders: Vec<PathBuf>) -> Self {
        let copies = || {
            tempfile::Builder::new()
                .prefix("attractor-shipped-")
                .tempdir()
                .ok()
        };
        Self {
            folders,
            open: BTreeMap::new(),
            copies: LazyCell::new(copies),
        }
    }

    pub fn hold(&mut self, uri: Uri, version: i32, text: String) {
        let path = uri::to_path(uri.as_str()).unwrap_or_else(|| uri.as_str().into());
        let file = match self.original(&path) {
            Some(shipped) => Text { text, ..shipped },
            None => Text {
                name: path.display().to_string(),
                identity: identity(&path),
                text,
            },
        };
        self.open.insert(uri, (version, file));
    }

    pub fn release(&mut self, uri: &Uri) {
        self.open.remove(uri);
    }

    pub fn versions(&self) -> impl Iterator<Item = (&Uri, i32)> {
        self.open.iter().map(|(uri, (version, _))| (uri, *version))
    }

    pub fn text(&self, uri: &Uri) -> Answer<&Text> {
        let (_, text) = self
            .open
            .get(uri)
            .ok_or_else(|| format!("`{}` is not open", uri.as_str()))?;
        within_limit(text).map_err(|error| error.message)
    }

    pub fn analyse(&self, uri: &Uri) -> Answer<Analysis> {
        Ok(self.analyse_with(&[], self.text(uri)?))
    }

    /// The analysis of the file that the cursor is in, and the cursor as an empty span.
    pub fn at(&self, cursor: &TextDocumentPositionParams) -> Answer<(Analysis, Span)> {
        let analysis = self.analyse(&cursor.text_document.uri)?;
        let offset = Lines::new(&analysis.own().text).offset(cursor.position);
        Ok((analysis, Span::new(0, offset..offset)))
    }

    /// Analyses a file as it would be if some files were replaced by `drafts`.
    pub fn analyse_with(&self, drafts: &[Text], file: &Text) -> Analysis {
        let draft = |text: &Text| {
            drafts
                .iter()
                .find(|draft| draft.identity == text.identity)
                .unwrap_or(text)
                .clone()
        };
        Analysis::new(draft(file), &mut |child, written| {
            self.extended(child, written).map(|text| draft(&text))
        })
    }

    fn extended(&self, child: &Text, written: &str) -> Result<Text, Diagnostic> {
        let beside = identity(&Path::new(&child.name).with_file_name(written));
        match self.held(&beside).filter(|_| !library::is_shipped(child)) {
            Some((_, text)) => within_limit(text).cloned(),
            None => library::extended(child, written),
        }
    }

    fn held(&self, identity: &str) -> Option<(&Uri, &Text)> {
        self.open
            .iter()
            .map(|(uri, (_, text))| (uri, text))
            .find(|(_, text)| text.identity == identity)
    }

    /// A file of an analysis, and all that extend it: open, beside a file of the chain, or in the workspace.
    pub fn family(&self, analysis: &Analysis, ancestor: u32) -> Vec<Analysis> {
        let mut paths = BTreeSet::new();
        self.folders
            .iter()
            .for_each(|folder| collect(folder, limits::WORKSPACE_DEPTH, &mut paths));
        let chain = analysis
            .texts
            .iter()
            .filter(|text| !library::is_shipped(text));
        chain
            .filter_map(|text| Path::new(&text.name).parent())
            .for_each(|folder| collect(folder, 0, &mut paths));
        let saved: Vec<Text> = paths
            .iter()
            .filter_map(|path| library::find(path).ok())
            .collect();
        let open = self.open.values().map(|(_, text)| text);
        let (ancestor, mut seen) = (&analysis.texts[ancestor as usize].identity, BTreeSet::new());
        (analysis.texts.iter().chain(open).chain(&saved))
            .filter(|text| seen.insert(&text.identity) && within_limit(text).is_ok())
            .filter(|text| text.identity == *ancestor || text.text.contains("extends"))
            .map(|text| self.analyse_with(&[], text))
            .filter(|relative| relative.texts.iter().any(|text| text.identity == *ancestor))
            .collect()
    }

    pub fn uri(&self, text: &Text) -> Option<Uri> {
        match self.held(&text.identity) {
            Some((uri, _)) => Some(uri.clone()),
            None if library::is_shipped(text) => uri::from_path(&self.copy(text)?),
            None => uri::from_path(Path::new(&text.identity)),
        }
    }

    pub fn location(&self, analysis: &Analysis, span: Span) -> Option<Location> {
        let text = &analysis.texts[span.file as usize];
        Some(Location::new(
            self.uri(text)?,
            Lines::new(&text.text).range(span.range()),
        ))
    }

    /// A read-only file with the text of a shipped protocol.
    fn copy(&self, shipped: &Text) -> Option<PathBuf> {
        let path = self.copies.as_ref()?.path().join(&shipped.name);
        if !path.exists() {
            crate::base::files::write(&path, &shipped.text).ok()?;
            let mut permissions = path.metadata().ok()?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&path, permissions).ok()?;
        }
        Some(path)
    }

    /// The shipped protocol that a file is the copy of.
    fn original(&self, path: &Path) -> Option<Text> {
        let copies = LazyCell::get(&self.copies)?.as_ref()?.path();
        (identity(path.parent()?) == identity(copies))
            .then(|| library::shipped(path.file_name()?.to_str()?))?
    }
}

/// As `library` has it, also for a file that is not yet saved.
fn identity(path: &Path) -> String {
    let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize()
        .ok()
        .or_else(unsaved)
        .unwrap_or_else(|| path.to_owned())
        .display()
        .to_string()
}

fn within_limit(text: &Text) -> Result<&Text, Diagnostic> {
    if text.text.len() > limits::PROTOCOL_BYTES {
        let limit = grouped(limits::PROTOCOL_BYTES);
        return Err(Diagnostic::error(format!(
            "`{}` is larger than the limit of {limit} bytes",
            text.name
        )));
    }
    Ok(text)
}

/// Adds the protocol files in a folder, and in the folders below it that are not hidden.
fn collect(folder: &Path, depth: usize, paths: &mut BTreeSet<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, is_hidden) = (
            entry.path(),
            entry.file_name().as_encoded_bytes().starts_with(b"."),
        );
        if path.extension().is_some_and(|extension| extension == "gc") && path.is_file() {
            paths.insert(path);
        } else if depth > 0 && !is_hidden && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            collect(&path, depth - 1, paths);
        }
    }
}
