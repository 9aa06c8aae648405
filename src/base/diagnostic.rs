//! Errors as data, and their rendering under the source that they point at.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::diagnostic as report;
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term::{self, termcolor::Buffer};

use crate::base::text::printable;

/// A stretch of bytes in one of the [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: u32, range: Range<usize>) -> Self {
        Self {
            file,
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    /// From the start of this span to the end of a later one.
    pub fn to(self, later: Self) -> Self {
        Self {
            end: later.end,
            ..self
        }
    }

    /// Whether another span lies within this one.
    pub fn holds(self, inner: Self) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A named text: a file, or the value of a flag.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
}

/// The texts that spans point into. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Arc<Source>>);

impl Sources {
    /// Adds a text, and returns the number by which spans refer to it.
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> u32 {
        self.0.push(Arc::new(Source {
            name: name.into(),
            text: text.into(),
        }));
        self.0.len() as u32 - 1
    }

    pub fn file(&self, file: u32) -> &Arc<Source> {
        &self.0[file as usize]
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|source| source.text.as_str())
    }

    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.range()]
    }

    /// The number of the line on which a span starts, from 1.
    pub fn line(&self, span: Span) -> usize {
        self.text(Span {
            start: 0,
            end: span.start,
            ..span
        })
        .matches('\n')
        .count()
            + 1
    }

    /// The text of a span on one line.
    pub fn quote(&self, span: Span) -> String {
        self.text(span)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Renders diagnostics under the lines that they point at.
    pub fn render(&self, diagnostics: &[Diagnostic], colour: bool) -> String {
        let mut files = SimpleFiles::new();
        for source in &self.0 {
            files.add(printable(&source.name), without_controls(&source.text));
        }
        let mut buffer = if colour {
            Buffer::ansi()
        } else {
            Buffer::no_color()
        };
        let (shown, rest) = diagnostics.split_at(diagnostics.len().min(MOST_SHOWN));
        let more = Diagnostic::remark(format!("only the first {MOST_SHOWN} messages are shown"));
        for diagnostic in shown.iter().chain(rest.first().map(|_| &more)) {
            let report = diagnostic.report(self);
            term::emit_to_write_style(&mut buffer, &term::Config::default(), &files, &report)
                .expect("spans lie in their sources");
        }
        String::from_utf8_lossy(buffer.as_slice())
            .trim_end()
            .to_owned()
            + "\n"
    }
}

/// Blanks what would steer a terminal, and keeps every byte offset.
fn without_controls(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\t' => shown.push(c),
            '\r' => shown.push(' '),
            _ if c.is_control() => shown.extend(std::iter::repeat_n('?', c.len_utf8())),
            _ => shown.push(c),
        }
    }
    shown
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// One message, with its places, its cause and a way out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The first label is the place of the problem; the others explain it.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
    /// Whether the text has a meaning, and is refused only because a reader might give it another.
    pub(crate) is_ambiguity: bool,
}

/// Messages that are printed at once. Nobody reads more.
pub const MOST_SHOWN: usize = 100;

/// Lines longer than this are named by their number and not printed.
const LONGEST_SHOWN_LINE: usize = 1_000;

impl Diagnostic {
    fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self {
            severity,
            message: message.into(),
            labels: Vec::new(),
            notes: Vec::new(),
            is_ambiguity: false,
        }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    /// The error for text that a reader and the parser might take in different ways.
    pub(crate) fn ambiguity(message: impl Into<String>) -> Self {
        Self {
            is_ambiguity: true,
            ..Self::error(message)
        }
    }

    /// The error for an ambiguity, with a spelling for each reading.
    pub(crate) fn two_readings(
        message: impl Into<String>,
        span: Span,
        readings: [String; 2],
    ) -> Self {
        let [one, other] = readings.map(|reading| {
            // On one line, a comment would swallow the rest.
            let code = reading
                .split(['\n', '\r'])
                .filter_map(|line| line.split("//").next());
            code.flat_map(str::split_whitespace)
                .collect::<Vec<_>>()
                .join(" ")
        });
        let error = Self::ambiguity(message).at(span, "this can be read in two ways");
        error.help(format!("write `{one}` or `{other}`"))
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message)
    }

    pub fn remark(message: impl Into<String>) -> Self {
        Self::new(Severity::Note, message)
    }

    pub fn at(mut self, span: Span, label: impl Into<String>) -> Self {
        self.labels.push((span, label.into()));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(self, help: impl fmt::Display) -> Self {
        self.note(format!("help: {help}"))
    }

    /// Adds "did you mean" if one of the candidates is near to what was written.
    pub fn suggest<'a>(self, written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(written, candidates) {
            Some(meant) => self.help(format!("did you mean `{meant}`?")),
            None => self,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|(span, _)| *span)
    }

    /// This message for codespan. A label on a very long line becomes a note that names the place.
    fn report(&self, sources: &Sources) -> report::Diagnostic<usize> {
        let lines = |text: &str| text.lines().map(printable).collect::<Vec<_>>().join("\n");
        let mut report = report::Diagnostic::new(match self.severity {
            Severity::Error => report::Severity::Error,
            Severity::Warning => report::Severity::Warning,
            Severity::Note => report::Severity::Note,
        })
        .with_message(printable(&self.message));
        for (i, (span, label)) in self.labels.iter().enumerate() {
            let Source { name, text } = &**sources.file(span.file);
            let (before, after) = text.split_at(span.start as usize);
            let column = before
                .rsplit('\n')
                .next()
                .unwrap_or_default()
                .chars()
                .count();
            if column + after.find('\n').unwrap_or(after.len()) > LONGEST_SHOWN_LINE {
                let line = before.matches('\n').count() + 1;
                report
                    .notes
                    .push(lines(&format!("at {name}:{line}:{} {label}", column + 1)));
                continue;
            }
            let style = if i == 0 {
                report::LabelStyle::Primary
            } else {
                report::LabelStyle::Secondary
            };
            let place = report::Label::new(style, span.file as usize, span.range());
            report.labels.push(place.with_message(printable(label)));
        }
        report.with_notes_iter(self.notes.iter().map(|note| lines(note)))
    }
}

/// The candidate that a slip of the hand or of letter case would turn into `written`.
pub fn nearest<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let lower = written.to_lowercase();
    let length = lower.chars().count();
    let allowed = if length < 3 { 0 } else { (length / 3).min(3) };
    candidates
        .into_iter()
        .filter(|&name| name != written && name.chars().count().abs_diff(length) <= allowed)
        .map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, name)| name)
}

/// Why something could not be done. It decides the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The protocol did something undefined.
    EvalError,
    /// Wrong usage or input.
    Input,
    /// A stated limit was reached before the answer.
    Limit,
}

/// Why a protocol, a network or a run was refused. It displays as the command line prints it.
#[derive(Clone)]
pub struct Error {
    pub(crate) cause: Cause,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) sources: Sources,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(
        sources: &Sources,
        diagnostics: impl IntoIterator<Item = Diagnostic>,
    ) -> Self {
        let diagnostics = diagnostics.into_iter().collect();
        Self {
            cause: Cause::Input,
            diagnostics,
            sources: sources.clone(),
        }
    }

    pub(crate) fn because(self, cause: Cause) -> Self {
        Self { cause, ..self }
    }

    /// Adds a way out to each message.
    pub(crate) fn helped(mut self, help: &str) -> Self {
        self.diagnostics = self
            .diagnostics
            .into_iter()
            .map(|each| each.help(help))
            .collect();
        self
    }

    /// Says where it happened, as in `step 3: …`.
    pub(crate) fn prefixed(mut self, place: &str) -> Self {
        for each in &mut self.diagnostics {
            each.message = format!("{place}: {}", each.message);
        }
        self
    }

    pub(crate) fn render(&self, colour: bool) -> String {
        self.sources.render(&self.diagnostics, colour)
    }
}

/// For a diagnostic that points at no source.
impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(&Sources::default(), [diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.render(false).trim_end())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
