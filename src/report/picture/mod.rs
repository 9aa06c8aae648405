//! Pictures of a computation: a page to explore, strips of panels for papers, and DOT.
//!
//! A [`Film`] records what is shown, a [`Drawing`] places and colours it, and each format writes the two.

mod abbreviation;
mod arrangement;
mod dot;
mod drawing;
mod film;
mod finding;
mod geometry;
mod graph;
mod layout;
mod page;
mod palette;
mod probe;
mod steps;
mod strip;
mod svg;
mod tikz;

use self::drawing::Drawing;
use self::film::Film;
pub use self::finding::Finding;
use self::geometry::Point;
use self::graph::Graph;
pub use self::layout::Layout;
use self::page::{Context, Note};
use self::probe::Probes;
pub use self::steps::Steps;
use self::strip::Strip;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::limits;
use crate::base::text::{counted, grouped, listed};
use crate::system::{System, Value, Vm};
use crate::trace::{Frame, Header, Summary, Writer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Html,
    Svg,
    Tikz,
    Dot,
}

impl Medium {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Html => "html",
            Self::Svg => "svg",
            Self::Tikz => "tex",
            Self::Dot => "dot",
        }
    }
}

/// What a picture shows, and how. What is `None` is chosen to suit the computation.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The steps to draw.
    pub at: Option<Steps>,
    /// A condition that marks the processors where it holds.
    pub highlight: Option<String>,
    /// The variable that colours the processors.
    pub colour: Option<String>,
    pub layout: Option<Layout>,
    /// The panels in a row of a figure.
    pub columns: Option<u16>,
}

/// A figure shows the whole of a computation that has no more configurations than this.
const SHORT: usize = 12;

/// Writes nothing before the end.
pub struct PictureWriter {
    medium: Medium,
    header: Header,
    finding: Option<Finding>,
    /// Those of every frame, whether it is kept or not.
    notes: Vec<Note>,
    film: Film,
    layout: Vec<Point>,
    steps: Option<Steps>,
    coloured: Option<usize>,
    columns: Option<usize>,
    /// The latest frame if it was not kept, since it may turn out to be the last.
    skipped: Option<Frame>,
    /// Whether a limit has kept a frame out.
    is_cut: bool,
    omissions: Result<Vec<String>>,
}

impl PictureWriter {
    pub fn new(medium: Medium, machine: &Vm, header: Header, options: &Options) -> Result<Self> {
        if medium == Medium::Html && options.at.as_ref().is_some_and(|steps| !steps.is_stretch()) {
            let error = Diagnostic::error("a page shows steps that follow each other");
            return Err(error
                .help("give `--at` one range, such as `100..200`, or use `--format svg`")
                .into());
        }
        let (mut machine, mut probes) = (machine.clone(), Probes::default());
        if medium == Medium::Html {
            probes.add_definitions(&mut machine);
        }
        options
            .highlight
            .iter()
            .try_for_each(|text| probes.highlight(&mut machine, text.trim()))?;
        header
            .claim
            .iter()
            .for_each(|claim| probes.add_claim(&mut machine, claim, &header.watches));
        let graph = Graph::of(&machine.network);
        Ok(Self {
            coloured: options
                .colour
                .as_ref()
                .map(|name| variable(&machine, name))
                .transpose()?,
            layout: options
                .layout
                .unwrap_or(Layout::Auto)
                .place(&machine.network, &graph)?,
            film: Film::new(machine, graph, probes),
            steps: options
                .at
                .clone()
                .or_else(|| (medium == Medium::Html).then(Steps::all)),
            columns: options.columns.map(usize::from),
            medium,
            header,
            finding: None,
            notes: Vec::new(),
            skipped: None,
            is_cut: false,
            omissions: Ok(Vec::new()),
        })
    }

    /// For a computation that a check has found.
    pub fn with_finding(self, finding: Finding) -> Self {
        Self {
            finding: Some(finding),
            ..self
        }
    }

    fn title(&self) -> String {
        match &self.finding {
            Some(finding) => finding.title.clone(),
            None => self.header.title(&self.film.machine),
        }
    }

    fn has_room(&self) -> bool {
        match self.medium {
            Medium::Html => {
                self.film.stills.len() <= limits::PAGE_STEPS
                    && self.film.weight < limits::PAGE_BYTES
            }
            _ => self.film.stills.len() < limits::PANELS,
        }
    }

    /// The stills of the film that are drawn.
    fn chosen(&self, summary: &Summary) -> Result<Vec<usize>> {
        let (stills, length) = (&self.film.stills, counted(summary.counts.steps, "step"));
        let refuse =
            |message: String, help: &str| Err(Diagnostic::error(message).help(help).into());
        let last = stills.len().saturating_sub(1);
        match (&self.steps, self.medium) {
            (Some(steps), _) if let Some(step) = steps.beyond(summary.counts.steps) => refuse(
                format!("there is no step {step} to draw: the computation has {length}"),
                "`--at last` draws its end, and `--steps` makes a run longer",
            ),
            _ if stills.is_empty() => Ok(Vec::new()),
            (_, Medium::Dot) if self.steps.is_some() && stills[0].step != stills[last].step => {
                refuse(
                    "DOT shows one configuration".to_owned(),
                    "give `--at` one step, or use `--format svg`",
                )
            }
            (_, Medium::Dot) => Ok(vec![last]),
            (None, _) if stills.len() > SHORT => Ok(vec![0, last]),
            _ => Ok((0..stills.len()).collect()),
        }
    }

    fn left_out(&self, drawn: usize, summary: &Summary) -> Vec<String> {
        let (film, mut omissions) = (&self.film, Vec::new());
        let (size, length) = (film.machine.size(), grouped(summary.counts.steps));
        if let Some(last) = film
            .stills
            .last()
            .filter(|_| self.is_cut)
            .map(|still| still.step)
        {
            let rest = format!("`--at {}..` goes on from there", last + 1);
            omissions.push(format!(
                "the picture is full after step {} of {length}: {rest}",
                grouped(last)
            ));
        } else if drawn < film.stills.len() && self.medium != Medium::Dot {
            omissions.push(format!(
                "only the start and the end of {length} steps are drawn: `--at` chooses others"
            ));
        }
        if film.graph.size() < size as usize {
            let (drawn, size) = (grouped(film.graph.size()), grouped(size));
            omissions.push(format!(
                "only the {drawn} processors nearest to the root are drawn, of {size}"
            ));
        }
        if film.graph.links().count() > limits::DRAWN_LINKS {
            omissions.push(format!(
                "the links are not drawn: there are more than {}",
                grouped(limits::DRAWN_LINKS)
            ));
        }
        if film.graph.size() > limits::LABELLED_PROCESSORS
            && matches!(self.medium, Medium::Svg | Medium::Tikz)
        {
            omissions.push(format!(
                "there are no labels on more than {} processors",
                limits::LABELLED_PROCESSORS
            ));
        }
        if !film.probes.left_out.is_empty() {
            let names = listed(
                film.probes.left_out.iter().map(|name| format!("`{name}`")),
                "and",
            );
            omissions.push(format!(
                "what may read the whole network is not evaluated, unless `--highlight` names it: {names}"
            ));
        }
        omissions
    }
}

impl Writer for PictureWriter {
    fn frame(&mut self, _: &System, frame: &Frame, cells: &[Value], _: &mut String) {
        let step = frame.counts.steps;
        self.notes.extend(frame.notes.iter().map(|text| Note {
            step,
            text: text.clone(),
        }));
        let is_wanted = match &self.steps {
            Some(steps) => steps.contains(step),
            None => self.film.stills.len() <= SHORT,
        };
        if is_wanted && self.has_room() {
            self.film.keep(frame, cells);
            self.skipped = None;
        } else {
            self.is_cut |= is_wanted;
            self.film.skip(frame);
            self.skipped = Some(frame.clone());
        }
    }

    fn finish(&mut self, _: &System, summary: &Summary, cells: &[Value], out: &mut String) {
        if let Some(frame) = self
            .skipped
            .take()
            .filter(|_| self.steps.as_ref().is_none_or(|steps| steps.has_last))
        {
            self.is_cut |= !self.has_room();
            if !self.is_cut {
                self.film.keep(&frame, cells);
            }
        }
        self.omissions = self.chosen(summary).map(|stills| {
            let Some(&last) = stills.last() else {
                return Vec::new();
            };
            let (film, header, omissions) = (
                &self.film,
                &self.header,
                self.left_out(stills.len(), summary),
            );
            let (drawing, title) = (
                Drawing::new(film, &self.layout, self.coloured),
                self.title(),
            );
            let context = Context {
                header,
                summary,
                notes: &self.notes,
                finding: self.finding.as_ref(),
            };
            let strip = || Strip::new(film, &drawing, header, &stills, self.columns);
            *out += &match self.medium {
                Medium::Html => page::write(film, &drawing, &context, &title, &omissions),
                Medium::Svg => svg::write(&strip(), &title),
                Medium::Tikz => tikz::write(&strip(), &title),
                Medium::Dot => dot::write(film, &drawing, header, &title, last),
            };
            omissions
        });
    }

    fn omissions(&self) -> Result<Vec<String>> {
        self.omissions.clone()
    }
}

fn variable(machine: &System, name: &str) -> Result<usize> {
    let names = || {
        machine
            .protocol
            .variables
            .iter()
            .map(|variable| variable.name.text.as_str())
    };
    names().position(|own| own == name).ok_or_else(|| {
        let error = Diagnostic::error(format!(
            "{} has no variable `{name}` to colour by",
            machine.protocol.name()
        ));
        error
            .note(format!("it has {}", listed(names(), "and")))
            .suggest(name, names())
            .into()
    })
}
