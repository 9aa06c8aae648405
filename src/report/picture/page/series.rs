//! The watched expressions, as the page charts them.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value as Json;

use crate::base::text::printable;
use crate::report::picture::timeline::Timeline;
use crate::trace::{Header, Watched};

/// The values of one watched expression over the timeline.
#[derive(Serialize)]
pub struct PageSeries<'a> {
    title: Cow<'a, str>,
    /// `None` if no value has a height.
    scale: Option<HeightMeaning>,
    /// The value in each snapshot, as a text and as a height.
    texts: Vec<&'a str>,
    heights: Vec<Option<i64>>,
}

/// What the height of a value tells.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum HeightMeaning {
    Number,
    Truth,
    Size,
}

impl<'a> PageSeries<'a> {
    /// A series for each watch, and then for each global probe.
    pub fn all(timeline: &'a Timeline, header: &'a Header) -> Vec<Self> {
        let titles = header
            .watches
            .iter()
            .chain(timeline.probes.global.iter().map(|probe| &probe.title));
        let each = titles.enumerate().map(|(watch, title)| {
            let values = || {
                timeline
                    .snapshots
                    .iter()
                    .map(|snapshot| &snapshot.watched[watch])
            };
            Self {
                title: printable(title),
                scale: values().find_map(height).map(|(scale, _)| scale),
                texts: values().map(|value| value.text.as_str()).collect(),
                heights: values()
                    .map(|value| height(value).map(|(_, height)| height))
                    .collect(),
            }
        });
        each.collect()
    }
}

/// The height at which a value is charted, if it is a number, a truth value or a collection.
fn height(value: &Watched) -> Option<(HeightMeaning, i64)> {
    let is_tuple = value.text.starts_with('(');
    match &value.json {
        Json::Bool(truth) => Some((HeightMeaning::Truth, i64::from(*truth))),
        Json::Array(members) if !is_tuple => Some((HeightMeaning::Size, members.len() as i64)),
        Json::Number(number) => Some((HeightMeaning::Number, number.as_i64()?)),
        _ => None,
    }
}
