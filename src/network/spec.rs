//! What follows `-g`: a family with its parameters, or else the path of a file.

use super::adjacency::Adjacency;
use super::census::Census;
use super::families::{Member, USAGES};
use super::within_sweep;
use crate::base::diagnostic::{Diagnostic, nearest};
use crate::base::limits;
use crate::base::range::{RangeError, StridedRange, split_stride};
use crate::base::text::{grouped, listed};

type Result<T> = std::result::Result<T, Diagnostic>;

pub enum Spec {
    /// With the seed that `@SEED` gave.
    Members(Vec<Member>, Option<u64>),
    Census(Census, Vec<u32>),
    Spelled(Adjacency),
    File,
}

fn family_name(usage: &str) -> &str {
    usage.split_once(':').map_or(usage, |(name, _)| name)
}

impl Spec {
    pub fn parse(text: &str) -> Result<Self> {
        let Some(usage) = USAGES
            .iter()
            .find(|usage| family_name(usage) == family_name(text))
        else {
            return Ok(Self::File);
        };
        let (name, parameters) = text.split_once(':').unwrap_or((text, ""));
        if name == text && usage.contains(':') && std::path::Path::new(text).is_file() {
            return Ok(Self::File);
        }
        let spec = if name == text && usage.contains(':') {
            Err(Diagnostic::error("its parameters are missing"))
        } else {
            Self::family(name, parameters)
        };
        spec.map_err(|mut refusal| {
            let shown: String = text.chars().take(60).collect();
            let more = if shown.len() < text.len() { "…" } else { "" };
            refusal.message = format!("cannot build `{shown}{more}`: {}", refusal.message);
            let range = if parameters.contains('-') {
                ", and a range of sizes as `3..5`"
            } else {
                ""
            };
            if refusal.notes.is_empty() {
                refusal.help(format!("it is written `{usage}`{range}"))
            } else {
                refusal
            }
        })
    }

    fn family(name: &str, parameters: &str) -> Result<Self> {
        let census = match name {
            "adj" => return Adjacency::parse(parameters).map(Self::Spelled),
            "all" => Census::Graphs,
            "trees" => Census::Trees,
            "all-orders" => Census::Orders,
            _ => return Self::members(name, parameters),
        };
        let (sizes, largest) = (sizes(parameters)?, census.largest());
        if sizes.contains(&0) {
            return Err(Diagnostic::error("a network needs at least one processor"));
        } else if sizes.iter().any(|&n| n > largest) {
            let message = format!(
                "this is past the limit of {} networks in a sweep",
                grouped(limits::NETWORKS)
            );
            return Err(
                Diagnostic::error(message).help(format!("the largest is `{name}:{largest}`"))
            );
        }
        Ok(Self::Census(census, sizes))
    }

    fn members(name: &str, parameters: &str) -> Result<Self> {
        let (parameters, seed) = match parameters.split_once('@') {
            Some((parameters, seed)) => (parameters, Some(number(seed, "a seed")?)),
            None => (parameters, None),
        };
        let each = |text, member: &dyn Fn(u32) -> Member| {
            Ok(sizes(text)?.into_iter().map(member).collect())
        };
        let members: Vec<Member> = match (name, parameters.split_once(',')) {
            ("petersen", _) if parameters.is_empty() => vec![Member::Petersen],
            ("ring", None) => each(parameters, &Member::Ring)?,
            ("path", None) => each(parameters, &Member::Path)?,
            ("star", None) => each(parameters, &Member::Star)?,
            ("complete", None) => each(parameters, &Member::Complete)?,
            ("hypercube", None) => each(parameters, &Member::Hypercube)?,
            ("binary-tree", None) => each(parameters, &Member::BinaryTree)?,
            ("random-tree", None) => each(parameters, &Member::RandomTree)?,
            ("grid", None) => rectangles(parameters, Member::Grid)?,
            ("torus", None) => rectangles(parameters, Member::Torus)?,
            ("gnp", Some((n, p))) => {
                number(p, "a probability").and_then(|p| each(n, &|n| Member::Gnp(n, p)))?
            }
            ("barabasi", Some((n, m))) => {
                size(m).and_then(|m| each(n, &|n| Member::Barabasi(n, m)))?
            }
            ("disk", Some((n, r))) => {
                number(r, "a radius").and_then(|r| each(n, &|n| Member::Disk(n, r)))?
            }
            _ => return Err(Diagnostic::error("it has the wrong number of parameters")),
        };
        if seed.is_some() && !members[0].is_random() {
            return Err(Diagnostic::error("it is not random, so it takes no seed"));
        }
        within_sweep(
            members.len(),
            members
                .iter()
                .map(|member| member.check())
                .sum::<Result<u64>>()?,
        )?;
        Ok(Self::Members(members, seed))
    }

    /// Whether the networks depend on `--seed`.
    pub fn uses_seed(&self) -> bool {
        matches!(self, Self::Members(members, None) if members[0].is_random())
    }
}

/// For a path that names no file, and may be a slip for a family.
pub fn unknown(text: &str) -> Diagnostic {
    let refusal = Diagnostic::error(format!(
        "`{text}` is neither a file nor a family of networks"
    ));
    let name = text
        .split(|c: char| c == ':' || c.is_ascii_digit())
        .next()
        .unwrap_or(text)
        .trim();
    let meant = match name {
        "cycle" => "ring",
        "line" | "chain" => "path",
        "clique" => "complete",
        "mesh" => "grid",
        _ => nearest(name, USAGES.map(family_name)).unwrap_or(name),
    };
    match USAGES.iter().find(|usage| family_name(usage) == meant) {
        Some(usage) => refusal.help(format!("did you mean `{usage}`?")),
        None if text.contains(['/', '\\', '.']) && !text.contains(':') => {
            Diagnostic::error(format!("cannot read `{text}`: there is no such file"))
        }
        None => refusal.help(format!("the families are {}", listed(USAGES, "and"))),
    }
}

fn number<T: std::str::FromStr>(text: &str, what: &str) -> Result<T> {
    text.trim().parse().map_err(|_| match text.trim() {
        "" => Diagnostic::error(format!("{what} is missing")),
        _ => Diagnostic::error(format!("`{text}` is not {what}")),
    })
}

/// One that is too large to hold is past every limit, and is refused as such.
fn size(text: &str) -> Result<u32> {
    let is_huge = text.len() > 9 && text.bytes().all(|byte| byte.is_ascii_digit());
    number(text, "a whole number")
        .or_else(|refusal| if is_huge { Ok(u32::MAX) } else { Err(refusal) })
}

/// `5`, `3..8`, `10..100+10` or `8..1024*2`.
fn sizes(text: &str) -> Result<Vec<u32>> {
    let Some((first, rest)) = text.split_once("..") else {
        return Ok(vec![size(text)?]);
    };
    range(first, rest)
}

/// The sizes of a range, given the texts before and after its `..`.
fn range(first: &str, rest: &str) -> Result<Vec<u32>> {
    let range = StridedRange::parse(first, rest, |text| size(text).map(i64::from));
    let range = range.map_err(|error| match error {
        RangeError::Number(refusal) => refusal,
        RangeError::Empty => {
            Diagnostic::error("the range is empty").help("write the smaller size first")
        }
        RangeError::NeverAdvances => {
            Diagnostic::error("the range never advances").help("write `10..100+10` or `8..1024*2`")
        }
    })?;
    let values = range.values().take(limits::NETWORKS + 1);
    let sizes: Vec<u32> = values.map(|size| size as u32).collect();
    within_sweep(sizes.len(), 0)?;
    Ok(sizes)
}

/// `3x4`, or `2x2..8x8` with any stride, in which the sides that differ grow together.
fn rectangles(text: &str, member: fn(u32, u32) -> Member) -> Result<Vec<Member>> {
    let refusal = |message| {
        Diagnostic::error(message).help("write `3x4`, `2x2..8x8`, `2x2..2x8` or `4x4..64x64*2`")
    };
    let sides = |text| {
        str::split_once(text, ['x', 'X', '×']).ok_or_else(|| refusal("a size needs both sides"))
    };
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let ((first_rows, first_columns), (last_rows, rest)) = (sides(first)?, sides(last)?);
    // The stride stands after the columns alone, and serves the rows too.
    let (_, stride) = split_stride(rest);
    size(last_rows)?;
    let rows = range(first_rows, &format!("{last_rows}{stride}"))?;
    let columns = range(first_columns, rest)?;
    if rows.len() != columns.len() && rows.len().min(columns.len()) > 1 {
        return Err(refusal(
            "the rows and the columns take different numbers of steps",
        ));
    }
    let count = rows.len().max(columns.len());
    Ok((0..count)
        .map(|i| member(rows[i % rows.len()], columns[i % columns.len()]))
        .collect())
}
