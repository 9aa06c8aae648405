//! How `stats` and `merge` present a campaign.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::terminal::{self, Output};
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::base::model::Measure;
use crate::base::text::quoted;
use crate::report::stats;
use crate::report::trace_files::save_traces;
use crate::study::Conclusion;
use crate::study::stats::{Batch, CampaignPlan, StatsReport};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
#[group(id = "presentation")]
pub struct PresentationArgs {
    /// How to print the results [default: text; `merge` takes that of the shards]
    #[arg(long, value_enum)]
    pub format: Option<StatsFormat>,

    /// Draw the means against n or, at a single size, the distributions
    #[arg(long, value_name = "FILE.svg", value_parser = parse_plot)]
    plot: Option<PathBuf>,

    /// What the plot shows [default: what `--search` names, else rounds]
    #[arg(long, requires = "plot")]
    measure: Option<Measure>,

    /// Write each shrunk violation, and what the search found, into this folder as a trace that `replay` takes
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StatsFormat {
    /// Tables
    #[default]
    Text,
    /// One object a network, a line each
    Json,
    /// One row a trial
    Csv,
}

impl PresentationArgs {
    pub fn writes_files(&self) -> bool {
        self.plot.is_some() || self.save.is_some()
    }

    /// Prints the cells whose jobs are all done, and writes the files that are asked for.
    pub fn present(
        &self,
        plan: &CampaignPlan,
        batches: BTreeMap<usize, Batch>,
        out: &mut Output,
    ) -> Result<Conclusion> {
        let report = StatsReport::new(plan, batches);
        let format = self.format.unwrap_or_default();
        match format {
            StatsFormat::Text => out.print(stats::text(&report, out.colour)),
            StatsFormat::Json => out.print(stats::json(&report)),
            StatsFormat::Csv => stats::csv(&report, |line| out.print(line)),
        }
        out.flush();
        if let Some(path) = &self.plot
            && report.is_whole()
        {
            let searched = plan.search.as_ref().map(|search| search.measure);
            let measure = self.measure.or(searched).unwrap_or(Measure::Rounds);
            files::write(path, &stats::plot(&report, measure))?;
        }
        let has_traces = report
            .rows
            .iter()
            .any(|row| row.evidence().next().is_some());
        if let Some(folder) = &self.save {
            save(&report, folder)?;
        } else if format == StatsFormat::Text && has_traces {
            terminal::note("`--save DIR` writes the traces, for `attractor replay`");
        }
        Ok(report.conclusion())
    }
}

/// Writes the traces of a report into a folder, and names the command that replays each.
fn save(report: &StatsReport<'_>, folder: &Path) -> Result<()> {
    files::make_folder(folder)?;
    for (index, row) in report.rows.iter().enumerate() {
        let case = (report.plan.cells.len() > 1).then_some(index);
        let traces = row
            .evidence()
            .map(|(name, evidence)| (name.to_owned(), evidence.saved()));
        for path in save_traces(folder, case, traces)? {
            let path = quoted(&path.to_string_lossy());
            terminal::note(format!("saved: attractor replay {path}"));
        }
    }
    Ok(())
}

fn parse_plot(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    if !path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("svg"))
    {
        return Err(
            "a plot is SVG, so its name ends in `.svg`; `rsvg-convert` makes PDF or PNG of it",
        );
    }
    let has_folder = path
        .parent()
        .is_none_or(|folder| folder.as_os_str().is_empty() || folder.is_dir());
    if has_folder {
        Ok(path)
    } else {
        Err("its folder does not exist")
    }
}
