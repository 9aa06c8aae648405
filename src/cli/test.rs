//! `attractor test`

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rayon::prelude::*;

use super::Status;
use super::terminal::Output;
use crate::base::diagnostic::{Diagnostic, Error, Result};
use crate::base::text::{counted, printable};
use crate::base::{files, limits};
use crate::report::pinned;
use crate::report::snapshot::difference;
use crate::report::table::Tone;
use crate::study::cases::{Case, Snapshot, read_cases};

#[derive(clap::Args)]
#[command(
    after_help = "A file of cases is named `cases.toml` or `NAME.cases.toml`, and holds entries such as:

  [[case]]
  name = \"one circulation\"
  protocol = \"tc\"
  run = \"-g ring:4 --init Idle0 --until Idle1\"   # or: check = \"-g all:4\"

Examples:
  attractor test
  attractor test cases.toml --accept"
)]
pub struct Args {
    /// Files of cases, or folders to search for them
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,

    /// Write what the cases print now as their snapshots
    #[arg(long)]
    accept: bool,

    /// Run only the cases whose name holds this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Passed,
    Accepted,
    Failed,
    Broken,
}

pub fn run(args: Args, out: &mut Output) -> Result<Status> {
    let mut found = Vec::new();
    for path in &args.paths {
        if path.is_dir() {
            search(path, &mut found)?
        } else {
            found.push(path.clone())
        }
    }
    let mut outcomes = Vec::new();
    for path in &found {
        let path = path.strip_prefix(".").unwrap_or(path);
        let cases = read_cases(
            &path.to_string_lossy(),
            &files::read(path, limits::SNAPSHOT_BYTES)?,
        )?;
        let (snapshots, colour) = (path.with_extension("snapshots"), out.colour);
        let chosen = cases.par_iter().filter(|case| {
            args.only
                .as_ref()
                .is_none_or(|only| case.name.contains(only))
        });
        let tried: Vec<_> = chosen
            .map(|case| try_case(case, &snapshots, args.accept, colour))
            .collect();
        out.line(Tone::Heading.paint(&printable(&path.to_string_lossy()), colour));
        for tried in tried {
            let (outcome, text) = tried?;
            outcomes.push(outcome);
            out.print(text);
        }
        let is_stale = |path: &PathBuf| cases.iter().all(|case| !path.ends_with(&case.file));
        let stale = entries(&snapshots).into_iter().flatten().filter(is_stale);
        for path in
            stale.filter(|path| path.extension().is_some_and(|extension| extension == "txt"))
        {
            let (word, path) = (
                Tone::Doubtful.paint("stale   ", colour),
                path.to_string_lossy(),
            );
            out.line(format_args!(
                "  {word} {} belongs to no case, and can be deleted",
                printable(&path)
            ));
        }
    }
    if outcomes.is_empty() {
        if let Some(only) = &args.only {
            let error = Diagnostic::error(format!("no case has `{only}` in its name"));
            return Err(error.help("drop `--only` to see them all").into());
        }
        let error = Diagnostic::error("there is no case to run");
        return Err(error
            .help("list cases in `cases.toml`; `attractor test --help` shows how")
            .into());
    }
    let count = |wanted| {
        outcomes
            .iter()
            .filter(|&&outcome| outcome == wanted)
            .count()
    };
    let (failed, broken) = (count(Outcome::Failed), count(Outcome::Broken));
    let counts = [
        (count(Outcome::Passed), "passed"),
        (count(Outcome::Accepted), "accepted"),
        (failed + broken, "failed"),
    ];
    let counts: Vec<_> = counts
        .iter()
        .filter(|count| count.0 > 0)
        .map(|(n, word)| format!("{n} {word}"))
        .collect();
    let advice = if failed > 0 {
        " If what they print now is right, add `--accept`."
    } else {
        ""
    };
    out.line(format_args!(
        "\n{}: {}.{advice}",
        counted(outcomes.len(), "case"),
        counts.join(", ")
    ));
    Ok(match (broken, failed) {
        (0, 0) => Status::Done,
        (0, _) => Status::Fails,
        _ => Status::Refused,
    })
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = folder
        .read_dir()
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(|cause| {
        Diagnostic::error(format!("cannot read `{}`: {cause}", folder.display()))
    })?;
    paths.sort();
    Ok(paths)
}

/// Hidden folders and links to folders are left out.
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

fn try_case(
    case: &Case,
    snapshots: &Path,
    accept: bool,
    colour: bool,
) -> Result<(Outcome, String)> {
    let line = |word, tone: Tone| {
        format!(
            "  {} {}\n",
            tone.paint(&format!("{word:8}"), colour),
            printable(&case.name)
        )
    };
    let folder = snapshots.parent().unwrap_or(Path::new(""));
    let now = match snapshot_of(case, &case.arguments, folder)? {
        Ok(now) => now,
        Err(message) => {
            return Ok((
                Outcome::Broken,
                line("broken", Tone::Bad) + &indented(message.lines()),
            ));
        }
    };
    let path = snapshots.join(&case.file);
    let stored = path
        .exists()
        .then(|| files::read(&path, limits::SNAPSHOT_BYTES))
        .transpose()?;
    let stored = stored.map(|file| Snapshot::read(&file));
    let caveats = if case.prints_verdicts() {
        indented(pinned::caveats(&now.text))
    } else {
        String::new()
    };
    if stored
        .as_ref()
        .is_some_and(|stored| is_same(case, stored, &now))
    {
        return Ok((Outcome::Passed, line("ok", Tone::Good) + &caveats));
    }
    if accept {
        files::make_folder(snapshots)?;
        files::write(&path, &now.written())?;
        return Ok((Outcome::Accepted, line("accepted", Tone::Good) + &caveats));
    }
    let Some(stored) = stored else {
        return Ok((
            Outcome::Failed,
            line("new", Tone::Bad) + "    it has no snapshot yet\n",
        ));
    };
    let [stored, now] = match (stored.version, now.version) {
        (1, 2) => in_version_1(case, folder, &stored, now)?,
        _ => [stored, now],
    };
    if is_same(case, &stored, &now) {
        return Ok((Outcome::Passed, line("ok", Tone::Good) + &caveats));
    }
    Ok((
        Outcome::Failed,
        line("differs", Tone::Bad) + &difference(&stored.written(), &now.written(), colour),
    ))
}

fn indented<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.map(|line| format!("    {line}\n")).collect()
}

/// The widths of a check's columns may follow cells that its snapshot leaves out.
fn is_same(case: &Case, stored: &Snapshot, now: &Snapshot) -> bool {
    let has_same_text = if case.prints_verdicts() {
        pinned::agree(&stored.text, &now.text)
    } else {
        stored.text == now.text
    };
    has_same_text && stored.version == now.version && stored.fails == now.fails
}

/// A check's snapshot of version 1 and its report now, each cut down to what the other can be held against.
///
/// Such a snapshot has one case for each graph of a census, so those cases are checked again for the comparison.
/// The exit status is that of the whole sweep, so that a claim which fails in another case is not missed.
fn in_version_1(
    case: &Case,
    folder: &Path,
    stored: &Snapshot,
    now: Snapshot,
) -> Result<[Snapshot; 2]> {
    let stored = stored.with_text(&pinned::with_short_counts(&pinned::without_engine(
        &stored.text,
    )));
    let mut text = now.text;
    if stored.fails == now.fails
        && pinned::varies_cases(&text)
        && let Ok(narrow) = snapshot_of(case, &case.with_one_case_a_graph(), folder)?
    {
        text = narrow.text;
    }
    let now = Snapshot::new(1, &pinned::as_version_1(&text, &stored.text), now.fails);
    Ok([stored, now])
}

/// What a case prints with these arguments. Wrong input and an undecided check give a message instead.
fn snapshot_of(
    case: &Case,
    arguments: &[String],
    folder: &Path,
) -> Result<Result<Snapshot, String>> {
    let start = |program| {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(Path::new(".").join(folder))
            .stdin(Stdio::null())
            .output()
    };
    let output = std::env::current_exe().and_then(start);
    let output = output
        .map_err(|cause| Error::from(Diagnostic::error(format!("cannot run a case: {cause}"))))?;
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    Ok(match output.status.code() {
        _ if stdout.len() + stderr.len() >= limits::SNAPSHOT_BYTES / 2 => Err(
            "it prints too much for a snapshot: shorten it by `--steps`, or add `--quiet`"
                .to_owned(),
        ),
        Some(status @ (0 | 1)) if case.prints_verdicts() && !stdout.is_empty() => Ok(
            Snapshot::new(2, &pinned::without_engine(&stdout), status == 1),
        ),
        Some(0) => Ok(Snapshot::new(1, &stdout, false)),
        Some(1) => Ok(Snapshot::new(1, &format!("{stdout}{stderr}"), true)),
        _ => Err(format!("{stdout}{stderr}")),
    })
}
