//! A protocol as the algorithm box of a paper.

mod formula;
pub(super) mod letters;

use self::formula::Formula;
use crate::base::model::{Fairness, Topology};
use crate::syntax::ast::{Assumption, Body, Entry, File, Section};
use crate::syntax::read_file;
use crate::typing::{Action, Protocol};

const MACROS: &str = include_str!("macros.tex");

const PREAMBLE: &str = r"\documentclass{article}
\usepackage[margin=2.2cm]{geometry}
\usepackage{amsmath,amssymb}
\pagestyle{empty}
";

const ALGORITHM: [Section; 6] = {
    use Section::*;
    [Constants, Inputs, Variables, Macros, Predicates, Actions]
};

const SPECIFICATION: [Section; 3] = [
    Section::Configurations,
    Section::Specification,
    Section::Claims,
];

const REPLACED: &str = "\\ast";
const ADDED: &str = "+";

/// The algorithm alone, to be included in a paper.
pub fn algorithm(protocol: &Protocol) -> String {
    let boxes = Boxes::new(protocol);
    format!(
        "% Needs \\usepackage{{amsmath,amssymb}}.\n{MACROS}\n{}",
        boxes.algorithm()
    )
}

/// A whole document: the algorithm, and its specification.
pub fn document(protocol: &Protocol) -> String {
    let boxes = Boxes::new(protocol);
    // The second box starts a page, unless both fit on one.
    let body = [boxes.algorithm(), boxes.specification()].join("\\filbreak\n");
    format!("{PREAMBLE}\n{MACROS}\n\\begin{{document}}\n{body}\\end{{document}}\n")
}

/// Whether some letters could be written only by their numbers.
pub fn lacks_letters(latex: &str) -> bool {
    latex.contains(letters::MISSING)
}

struct Boxes<'a> {
    protocol: &'a Protocol,
    /// The protocol's own file.
    own: File,
    /// The name of the protocol in each file of the chain.
    names: Vec<String>,
}

impl<'a> Boxes<'a> {
    fn new(protocol: &'a Protocol) -> Self {
        let read = |file: u32| read_file(file, &protocol.sources.file(file).text).0;
        let chain = std::iter::successors(Some(read(0)), |file| {
            Some(read(file.extends.as_ref()?.span.file + 1))
        });
        Self {
            protocol,
            own: read(0),
            names: chain.map(|file| file.name.text).collect(),
        }
    }

    fn formula(&self) -> Formula<'_> {
        Formula {
            protocol: self.protocol,
            names: &self.names,
            depth: 0,
        }
    }

    fn algorithm(&self) -> String {
        let base = self
            .names
            .get(1)
            .map(|base| format!(", a variant of {}", letters::text(base)));
        let title = format!(
            "\\textbf{{Algorithm}} {}{}",
            letters::text(&self.names[0]),
            base.unwrap_or_default()
        );
        let removed = self
            .own
            .removals
            .iter()
            .map(|(name, _)| letters::text(&name.text))
            .collect::<Vec<_>>();
        self.framed(
            &title,
            self.assumptions() + &self.sections(&ALGORITHM),
            &removed,
        )
    }

    fn specification(&self) -> String {
        match self.sections(&SPECIFICATION) {
            rows if rows.is_empty() => rows,
            rows => self.framed(
                &format!(
                    "\\textbf{{Properties}} of {}",
                    letters::text(&self.names[0])
                ),
                rows,
                &[],
            ),
        }
    }

    /// The rows between rules, with a key to the marks that they have.
    fn framed(&self, title: &str, mut rows: String, removed: &[String]) -> String {
        let base = letters::text(self.names.get(1).map_or("", String::as_str));
        let meanings = [
            (REPLACED, format!("replaces that of {base}")),
            (ADDED, format!("is not in {base}")),
        ];
        let is_used = |mark: &str| {
            ["entry", "action", "line"]
                .iter()
                .any(|row| rows.contains(&format!("\\gc{row}{{{mark}}}")))
        };
        let mut key: Vec<String> = meanings
            .iter()
            .filter(|(mark, _)| is_used(mark))
            .map(|(mark, meaning)| format!("${mark}$ {meaning}."))
            .collect();
        key.extend((!removed.is_empty()).then(|| format!("Removed: {}.", removed.join("; "))));
        if !key.is_empty() {
            rows += &format!(
                "\\gcrule{{.4pt}}{{\\footnotesize {}\\par}}\n",
                key.join("\\quad ")
            );
        }
        format!("\\gcopen{{{title}}}\n{rows}\\gcclose\n")
    }

    fn assumptions(&self) -> String {
        let (assumed, all) = (self.protocol.assumed, &self.protocol.document.assumptions);
        let is_variant = self.own.extends.is_some();
        let model = [
            Some(format!("{} daemon", assumed.daemon)),
            (assumed.fairness != Fairness::None).then(|| format!("{} fairness", assumed.fairness)),
            (assumed.network != Topology::Any)
                .then(|| format!("the network is a {}", assumed.network)),
            (assumed.distance != 1).then(|| format!("reads at distance {}", assumed.distance)),
            self.ranking(),
        ];
        let is_own =
            self.own.assumptions.iter().any(|(own, _)| {
                !matches!(own, Assumption::Require(_) | Assumption::Identifiers(_))
            });
        let is_own = is_own || self.own.is_layer;
        let mark = if is_variant && is_own { REPLACED } else { "" };
        let model = model.into_iter().flatten().collect::<Vec<_>>().join("; ");
        let mut rows =
            format!("\\gcsection{{\\textbf{{Assumptions}}}}\n\\gcline{{{mark}}}{{{model}}}\n");
        for (assumption, span) in all {
            if let Assumption::Require(condition) = assumption {
                let mark = if is_variant && span.file == 0 {
                    ADDED
                } else {
                    ""
                };
                rows += &format!(
                    "\\gcline{{{mark}}}{{${}$}}\n",
                    self.formula().expression(condition)
                );
            }
        }
        let identifiers = all
            .iter()
            .rev()
            .find_map(|(assumption, span)| match assumption {
                Assumption::Identifiers(set) => Some((set, span.file)),
                _ => None,
            });
        if let Some((set, file)) = identifiers {
            let mark = if is_variant && file == 0 {
                REPLACED
            } else {
                ""
            };
            rows += &format!(
                "\\gcline{{{mark}}}{{identifiers come from ${}$}}\n",
                self.formula().expression(set)
            );
        }
        rows
    }

    /// Which actions hold back which, if any do.
    fn ranking(&self) -> Option<String> {
        const PRIORITY: &str = "the first enabled action has priority";
        let layers: Vec<&[Action]> = self
            .protocol
            .actions
            .chunk_by(|a, b| a.layer == b.layer)
            .collect();
        if layers.len() < 2 {
            return layers.first()?[0].has_priority.then(|| PRIORITY.to_owned());
        }
        let describe = |layer: &&[Action]| {
            let mut labels: Vec<String> = layer
                .iter()
                .map(|action| letters::text(&self.protocol.labels[action.label as usize]))
                .collect();
            labels.dedup();
            let order = if layer[0].has_priority {
                format!(" ({PRIORITY})")
            } else {
                String::new()
            };
            format!("{}{order}", labels.join(", "))
        };
        let layers: Vec<String> = layers.iter().map(describe).collect();
        Some(format!(
            "layers, each with priority over the next: {}",
            layers.join(" / ")
        ))
    }

    /// The entries in force, each after those that it replaces and still uses.
    fn entries(&self) -> Vec<&'a Entry> {
        let (document, references) = (&self.protocol.document, &self.protocol.references);
        let is_used = |old: &Entry| references.values().any(|&place| place == old.name.span);
        let mut entries = Vec::new();
        for entry in &document.entries {
            let replaced = document
                .replaced
                .iter()
                .filter(|old| is_namesake(old, entry) && is_used(old));
            entries.extend(replaced.chain([entry]).map(|entry| &**entry));
        }
        entries
    }

    fn sections(&self, sections: &[Section]) -> String {
        let (entries, mut rows) = (self.entries(), String::new());
        for &section in sections {
            let own: Vec<&Entry> = entries
                .iter()
                .copied()
                .filter(|entry| entry.section == section)
                .collect();
            for group in own.chunk_by(|a, b| self.movers(a) == self.movers(b)) {
                rows += &format!(
                    "\\gcsection{{\\textbf{{{section:?}}}{}}}\n",
                    self.movers(group[0])
                );
                for entry in group {
                    rows += &format!("\\gcwiden\\gchead{{.3}}{{{}}}\n", self.head(entry));
                    if let Body::Action { guard, .. } = &entry.body {
                        rows += &format!(
                            "\\gcwiden\\gcguard{{.4}}{{{}}}\n",
                            self.formula().expression(guard)
                        );
                    }
                }
                for (i, entry) in group.iter().enumerate() {
                    rows += if i > 0 && self.follows_blank_line(entry) {
                        "\\smallskip\n"
                    } else {
                        ""
                    };
                    rows += &self.row(entry);
                }
            }
        }
        rows
    }

    /// The condition of `Actions for`.
    fn movers(&self, entry: &Entry) -> String {
        match &entry.body {
            Body::Action {
                only: Some(only), ..
            } => format!(" for ${}$", self.formula().expression(only)),
            _ => String::new(),
        }
    }

    fn follows_blank_line(&self, entry: &Entry) -> bool {
        let before = &self.protocol.sources.file(entry.span.file).text[..entry.span.start as usize];
        let mut above = before
            .rsplit('\n')
            .skip(1)
            .map(str::trim)
            .filter(|line| !line.starts_with("//"));
        above.next().is_some_and(str::is_empty)
    }

    fn head(&self, entry: &Entry) -> String {
        if let Body::Claim(_) = entry.body {
            return format!("\\textrm{{{}}}", letters::text(&entry.name.text));
        }
        let formula = self.formula();
        let parameters: Vec<String> = entry
            .parameters
            .iter()
            .map(|name| letters::name(&name.text))
            .collect();
        let (subscripts, arguments) = parameters.split_at(entry.subscripts);
        let name = formula.declared(&entry.name.text, entry.name.span);
        let dotted = entry.span.start < entry.name.span.start;
        let head = formula::applied(
            name,
            dotted,
            subscripts,
            (!arguments.is_empty()).then(|| arguments.join(", ")),
        );
        match &entry.body {
            Body::Input {
                link: Some(link), ..
            } => format!("{head}[{}]", letters::name(&link.text)),
            Body::Variable {
                index: Some(index), ..
            } => format!("{head}[{}]", formula.binder(index)),
            Body::Action {
                binder: Some(binder),
                ..
            } => format!("{head}({})", formula.binder(binder)),
            _ => head,
        }
    }

    fn row(&self, entry: &Entry) -> String {
        let (formula, head) = (self.formula(), self.head(entry));
        let mark = match self
            .protocol
            .document
            .replaced
            .iter()
            .any(|old| is_namesake(old, entry))
        {
            _ if entry.span.file > 0 || self.own.extends.is_none() => "",
            true => REPLACED,
            false => ADDED,
        };
        let (sign, body) = match &entry.body {
            Body::Constant(value)
            | Body::Definition {
                predicate: false,
                value,
            } => ("=", formula.expression(value)),
            Body::Definition { value, .. } => ("\\equiv", formula.expression(value)),
            Body::Input { default, .. } => (
                "=",
                format!("{}\\;\\textrm{{by default}}", formula.expression(default)),
            ),
            Body::Variable {
                subset,
                domain,
                drawn,
                ..
            } => {
                let drawn = drawn
                    .iter()
                    .map(|set| format!(" \\gcword{{drawn from}} {}", formula.expression(set)));
                (
                    if *subset { "\\subseteq" } else { "\\in" },
                    formula.expression(domain) + &drawn.collect::<String>(),
                )
            }
            Body::Configuration(statement) => ("::", formula.statement(statement, false)),
            Body::Claim(claim) => ("::", formula.claim(claim)),
            Body::Action {
                guard, statement, ..
            } => {
                let (guard, statement) = (
                    formula.expression(guard),
                    formula.statement(statement, false),
                );
                return format!("\\gcaction{{{mark}}}{{{head}}}{{{guard}}}{{{statement}}}\n");
            }
        };
        format!("\\gcentry{{{mark}}}{{{head}}}{{{sign}}}{{${body}$}}\n")
    }
}

fn is_namesake(a: &Entry, b: &Entry) -> bool {
    (a.namespace(), &a.name.text) == (b.namespace(), &b.name.text)
}
