//! One check as one JSON object. The table of a sweep is made from these alone.

use serde_json::{Value as Json, json};

use super::{Exhibit, Report, worst_name};
use crate::check::{Checked, Figure, Stop, Subject, Verdict, Worst};
use crate::report::scope;

/// The value of the key `check`.
const VERSION: u64 = 1;

impl Report {
    pub fn json(&self) -> Json {
        let (refuting, attaining): (Vec<_>, Vec<_>) =
            self.exhibits().partition(Exhibit::is_counterexample);
        let measure = |subject| {
            if let Subject::Worst(measure) = subject {
                measure.word()
            } else {
                "expected"
            }
        };
        let mut all = self.figures();
        all["counterexamples"] = object(
            refuting
                .iter()
                .map(|exhibit| (&exhibit.name, exhibit.json())),
        );
        all["attained"] = object(
            attaining
                .iter()
                .map(|exhibit| (measure(exhibit.subject), exhibit.json())),
        );
        all
    }

    /// The same without the witnesses.
    pub fn figures(&self) -> Json {
        let checked = &self.checked;
        let Checked {
            machine,
            question,
            findings,
            ..
        } = checked;
        let (protocol, engines) = (
            &machine.protocol,
            checked.engines.iter().map(|engine| engine.word()),
        );
        let constants = machine
            .constants()
            .into_iter()
            .map(|(name, value)| (name, machine.json(value)));
        let is_vacuous = |verdict: &Verdict| matches!(verdict, Verdict::Holds { vacuously: true });
        let bounds = findings.claims.iter().filter_map(|(&claim, decision)| {
            let measured = decision.tightest?;
            let (value, comparison, bound) = (figure(measured.value), measured.comparison.sign(), measured.bound);
            let object = json!({"value": value, "comparison": comparison, "bound": bound.to_string(), "text": measured.to_string()});
            Some((&protocol.claims[claim].name, object))
        });
        let claims = checked
            .verdicts()
            .filter_map(|(_, name, verdict)| Some((name.to_owned(), verdict.stop()?)));
        let worst = checked
            .worst_cases()
            .filter_map(|(subject, worst)| Some((worst_name(subject), worst.as_ref().err()?)));
        let mut object = json!({
            "check": VERSION,
            "protocol": protocol.name(),
            "network": machine.network.title(),
            "processors": machine.size(),
            "daemon": question.daemon,
            "fairness": question.fairness,
            "constants": object(constants),
            "states": self.states().map(number),
            "configurations": number(&checked.configurations),
            "legitimate": findings.legitimate.as_ref().map(number),
            "claims": object(checked.verdicts().map(|(_, name, verdict)| (name, verdict.word().into()))),
            "vacuous": checked.verdicts().filter(|each| is_vacuous(each.2)).map(|each| each.1).collect::<Json>(),
            "bounds": object(bounds),
            "worst": object(findings.worst.iter().map(|(measure, worst)| (measure.word(), value(worst)))),
            "unknown": object(claims.chain(worst).map(|(name, stop)| (name, stop.to_string().into()))),
            "engine": engines.collect::<Vec<_>>().join("+"),
            "command": self.command(),
        });
        if let Some(expected) = &findings.expected {
            object["expected"] = json!({"steps": value(expected)});
            if let Ok(Worst {
                value: Figure::Within(low, high),
                ..
            }) = expected
            {
                object["expected"]["between"] = json!([low, high]);
            }
        }
        if let Some(coverage) = &findings.coverage {
            let pair = |&(first, second): &(u32, u32)| {
                json!([protocol.label(first), protocol.label(second)])
            };
            object["never_enabled"] = self.never_enabled().into();
            object["overlaps"] = coverage.overlaps.pairs.keys().map(pair).collect();
            if coverage.overlaps.has_more {
                object["more_overlaps"] = true.into();
            }
        }
        for (key, value) in [
            ("ids", json!(self.instance.ids)),
            ("seed", json!(self.seed)),
        ] {
            if !value.is_null() {
                object[key] = value;
            }
        }
        self.add_scope(&mut object);
        object
    }

    /// Adds the keys that say what the verdicts are about.
    fn add_scope(&self, check: &mut Json) {
        let instance = &self.instance;
        if !instance.inputs.is_empty() {
            check["inputs"] = json!(instance.inputs);
        }
        if let Some(graph) = &instance.graph {
            check["graph"] = json!(graph);
            check["set"] = object(
                instance
                    .flags
                    .set
                    .iter()
                    .map(|(name, value)| (name, json!(value))),
            );
        }
        scope::add_keys(check, &self.scope);
        let verdicts = self.checked.verdicts();
        let almost_surely =
            verdicts.filter(|&(subject, _, verdict)| self.holds_almost_surely(subject, verdict));
        check["with_probability_1"] = almost_surely.map(|(_, name, _)| name).collect();
        check["all_legitimate"] = self.is_all_legitimate().into();
    }

    /// The labels of the actions that are never enabled, each with its line where another action shares it.
    pub(super) fn never_enabled(&self) -> Vec<String> {
        let (protocol, coverage) = (
            &self.checked.machine.protocol,
            &self.checked.findings.coverage,
        );
        let enabled = coverage.iter().flat_map(|coverage| &coverage.enabled);
        let idle = (0..)
            .zip(&protocol.actions)
            .zip(enabled)
            .filter(|(_, is_enabled)| !**is_enabled);
        let name = |((number, action), _): ((u32, &crate::typing::Action), _)| {
            let (label, line) = (protocol.label(number), protocol.sources.line(action.span));
            let is_shared = protocol
                .actions
                .iter()
                .filter(|other| other.label == action.label)
                .count()
                > 1;
            if is_shared {
                format!("{label} (line {line})")
            } else {
                label.to_owned()
            }
        };
        idle.map(name).collect()
    }
}

impl Exhibit<'_> {
    fn json(&self) -> Json {
        let line = |line| serde_json::from_str::<Json>(line).expect("a trace is JSON");
        let (trace, saved, machine) = (&self.witness.trace, self.saved(), self.machine());
        let starved = self.breach.starved.iter().flat_map(|starved| &starved.1);
        let mut object = json!({
            "reason": self.breach.reason,
            "instance": self.instance(),
            "initial": machine.configuration_json(&trace.initial),
            "steps": saved.lines().skip(1).take(trace.steps.len()).map(line).collect::<Json>(),
            "loop": trace.loop_start,
            "starved": starved.map(|&p| machine.network.name(p)).collect::<Json>(),
        });
        if let Some(cells) = &self.witness.unreached {
            object["unreached"] = machine.configuration_json(cells);
        }
        object
    }
}

fn object(entries: impl Iterator<Item = (impl Into<String>, Json)>) -> Json {
    Json::Object(entries.map(|(key, value)| (key.into(), value)).collect())
}

fn number(digits: impl ToString) -> Json {
    Json::Number(digits.to_string().parse().expect("it is a number"))
}

fn figure(figure: Figure) -> Json {
    match figure {
        Figure::Count(count) => count.into(),
        Figure::Within(..) => json!(format!("{:.11e}", figure.approximate()).parse::<f64>().ok()),
        Figure::Unbounded => "unbounded".into(),
    }
}

fn value(worst: &Result<Worst, Stop>) -> Json {
    worst
        .as_ref()
        .map_or("unknown".into(), |worst| figure(worst.value))
}
