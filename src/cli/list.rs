//! `attractor list`

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::status::Status;
use super::terminal::Output;
use crate::base::diagnostic::Result;
use crate::base::model::Fairness;
use crate::library;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  attractor list --format json")]
pub struct ListArgs {
    /// How to print the list
    #[arg(long, value_enum, default_value_t)]
    format: ListFormat,
}

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq, Eq)]
enum ListFormat {
    #[default]
    Text,
    Json,
}

pub fn run(args: ListArgs, out: &mut Output) -> Result<Status> {
    let mut rows = vec![
        [
            "protocol",
            "problem",
            "network",
            "daemon",
            "states of a processor",
        ]
        .map(str::to_owned),
    ];
    for [name, problem, states] in library::catalogue() {
        let assumed = library::load_shipped(name)?.assumed;
        let (network, daemon, fairness) = (assumed.network, assumed.daemon, assumed.fairness);
        if args.format == ListFormat::Json {
            out.line(json!({
                "protocol": name,
                "problem": problem,
                "network": network,
                "daemon": daemon,
                "fairness": fairness,
                "states": states,
            }));
        }
        let daemon = if fairness == Fairness::None {
            daemon.to_string()
        } else {
            format!("{daemon}, {fairness}ly fair")
        };
        rows.push([name, problem, network.word(), &daemon, states].map(str::to_owned));
    }
    if args.format == ListFormat::Text {
        let widths = [0, 1, 2, 3, 4].map(|column| {
            rows.iter()
                .map(|row| row[column].width())
                .max()
                .unwrap_or(0)
        });
        for row in &rows {
            let padded = row
                .iter()
                .zip(widths)
                .map(|(cell, width)| format!("{cell:width$}  "));
            out.line(padded.collect::<String>().trim_end());
        }
    }
    Ok(Status::Done)
}
