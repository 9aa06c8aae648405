//! The watched expressions, as the page charts them.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value as Json;

use crate::base::text::printable;
use crate::report::picture::film::Film;
use crate::trace::{Header, Watched};

#[derive(Serialize)]
pub struct Series<'a> {
    title: Cow<'a, str>,
    /// `None` if no value has a height.
    scale: Option<Scale>,
    /// For each still, as are the heights.
    texts: Vec<&'a str>,
    heights: Vec<Option<i64>>,
}

/// What the height of a value tells.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Scale {
    Number,
    Truth,
    Size,
}

impl<'a> Series<'a> {
    pub fn all(film: &'a Film, header: &'a Header) -> Vec<Self> {
        let titles = header
            .watches
            .iter()
            .chain(film.probes.global.iter().map(|probe| &probe.title));
        let each = titles.enumerate().map(|(watch, title)| {
            let values = || film.stills.iter().map(|still| &still.watched[watch]);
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

fn height(value: &Watched) -> Option<(Scale, i64)> {
    let is_tuple = value.text.starts_with('(');
    match &value.json {
        Json::Bool(truth) => Some((Scale::Truth, i64::from(*truth))),
        Json::Array(members) if !is_tuple => Some((Scale::Size, members.len() as i64)),
        Json::Number(number) => Some((Scale::Number, number.as_i64()?)),
        _ => None,
    }
}
