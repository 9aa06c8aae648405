//! What follows `-g`: a family with its parameters, or else the path of a file.

use super::adjacency::Adjacency;
use super::census::Census;
use super::families::{Member, USAGES};
use super::size_limits::within_sweep;
use crate::base::diagnostic::{Diagnostic, nearest};
use crate::base::limits;
use crate::base::range::{RangeError, StridedRange, split_stride};
use crate::base::text::{grouped, listed};

type Result<T> = std::result::Result<T, Diagnostic>;

/// The networks that one argument names.
pub enum Spec {
    /// Members of one family, with the seed that `@SEED` gave.
    Members(Vec<Member>, Option<u64>),
    /// All networks of a kind, for each of these sizes.
    Census(Census, Vec<u32>),
    /// `adj:1,2/0,2/0,1`
    Spelled(Adjacency),
    File,
}

/// The part of `ring:5` before the colon.
fn family_name(usage: &str) -> &str {
    usage.split_once(':').map_or(usage, |(name, _)| name)
}

/// How the family of this name is written, if there is one.
fn usage_of(name: &str) -> Option<&'static str> {
    USAGES.into_iter().find(|usage| family_name(usage) == name)
}

/// Adds to the refusal of a family's parameters what was typed, and the `usage` if it has no other help.
fn cannot_build(text: &str, parameters: &str, usage: &str, mut refusal: Diagnostic) -> Diagnostic {
    let shown: String = text.chars().take(60).collect();
    let more = if shown.len() < text.len() { "…" } else { "" };
    refusal.message = format!("cannot build `{shown}{more}`: {}", refusal.message);
    if !refusal.notes.is_empty() {
        return refusal;
    }
    let range = if parameters.contains('-') {
        ", and a range of sizes as `3..5`"
    } else {
        ""
    };
    refusal.help(format!("it is written `{usage}`{range}"))
}

impl Spec {
    /// Tells a family from a path, and checks a family's parameters. Nothing large is built.
    pub fn parse(text: &str) -> Result<Self> {
        let Some(usage) = usage_of(family_name(text)) else {
            return Ok(Self::File);
        };
        let (name, parameters) = text.split_once(':').unwrap_or((text, ""));
        let lacks_parameters = name == text && usage.contains(':');
        let spec = if !lacks_parameters {
            Self::family(name, parameters)
        } else if std::path::Path::new(text).is_file() {
            Ok(Self::File)
        } else {
            Err(Diagnostic::error("its parameters are missing"))
        };
        spec.map_err(|refusal| cannot_build(text, parameters, usage, refusal))
    }

    /// Reads the parameters of any family.
    fn family(name: &str, parameters: &str) -> Result<Self> {
        let census = match name {
            "adj" => return Adjacency::parse(parameters).map(Self::Spelled),
            "all" => Census::Graphs,
            "trees" => Census::Trees,
            "all-orders" => Census::Orders,
            _ => return Self::members(name, parameters),
        };
        let sizes = sizes(parameters)?;
        let largest = census.largest();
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

    /// Reads the parameters of a family that has one network for each size, and any `@SEED`.
    fn members(name: &str, parameters: &str) -> Result<Self> {
        let (parameters, seed) = match parameters.split_once('@') {
            Some((parameters, seed)) => (parameters, Some(number(seed, "a seed")?)),
            None => (parameters, None),
        };
        let each = |text, member: &dyn Fn(u32) -> Member| -> Result<Vec<Member>> {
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
                let p = number(p, "a probability")?;
                each(n, &|n| Member::Gnp(n, p))?
            }
            ("barabasi", Some((n, m))) => {
                let m = size(m)?;
                each(n, &|n| Member::Barabasi(n, m))?
            }
            ("disk", Some((n, r))) => {
                let radius = number(r, "a radius")?;
                each(n, &|n| Member::Disk(n, radius))?
            }
            _ => return Err(Diagnostic::error("it has the wrong number of parameters")),
        };
        if seed.is_some() && !members[0].is_random() {
            return Err(Diagnostic::error("it is not random, so it takes no seed"));
        }
        let total_size = members
            .iter()
            .map(|member| member.check())
            .sum::<Result<u64>>()?;
        within_sweep(members.len(), total_size)?;
        Ok(Self::Members(members, seed))
    }

    /// Whether the networks depend on `--seed`.
    pub fn uses_seed(&self) -> bool {
        matches!(self, Self::Members(members, None) if members[0].is_random())
    }
}

/// The error for a path that names no file, and may be a slip for a family.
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
    match usage_of(meant) {
        Some(usage) => refusal.help(format!("did you mean `{usage}`?")),
        None if text.contains(['/', '\\', '.']) && !text.contains(':') => {
            Diagnostic::error(format!("cannot read `{text}`: there is no such file"))
        }
        None => refusal.help(format!("the families are {}", listed(USAGES, "and"))),
    }
}

/// Parses a parameter. `what` names it in the error.
fn number<T: std::str::FromStr>(text: &str, what: &str) -> Result<T> {
    text.trim().parse().map_err(|_| match text.trim() {
        "" => Diagnostic::error(format!("{what} is missing")),
        _ => Diagnostic::error(format!("`{text}` is not {what}")),
    })
}

/// Parses a size. A numeral that is too large to hold gives `u32::MAX`, which is then refused as
/// past the limits.
fn size(text: &str) -> Result<u32> {
    let is_huge = text.len() > 9 && text.bytes().all(|byte| byte.is_ascii_digit());
    number(text, "a whole number")
        .or_else(|refusal| if is_huge { Ok(u32::MAX) } else { Err(refusal) })
}

/// The sizes that `5`, `3..8`, `10..100+10` or `8..1024*2` stands for.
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

/// The members that `3x4` or `2x2..8x8` stands for, with any stride. The sides that differ grow
/// together.
fn rectangles(text: &str, member: fn(u32, u32) -> Member) -> Result<Vec<Member>> {
    let refusal = |message| {
        Diagnostic::error(message).help("write `3x4`, `2x2..8x8`, `2x2..2x8` or `4x4..64x64*2`")
    };
    let sides = |text| {
        str::split_once(text, ['x', 'X', '×']).ok_or_else(|| refusal("a size needs both sides"))
    };
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let (first_rows, first_columns) = sides(first)?;
    let (last_rows, rest) = sides(last)?;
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
