//! What `check` prints: one network in full, or a sweep as a table, or either as JSON.

mod exhibit;
mod json;
mod rows;
mod single;
mod sweep;

pub use self::exhibit::Exhibit;
pub use self::sweep::{Omitted, keys, not_reached, sweep};
use crate::base::text::quoted;
use crate::check::{Checked, Subject, Verdict};
use crate::study::{Instance, Scope};
use crate::syntax::ast::Form;
use crate::trace::Header;
use crate::typing::WELL_DEFINED;

/// The remark on a claim that some computations, of probability 0 together, may break.
pub const ALMOST_SURELY: &str = "with probability 1";

/// How the remark starts that `Legitimate` rules nothing out.
pub const ALL_LEGITIMATE: &str = "Every configuration is legitimate";

/// A check, with what it takes to name it and to repeat it.
pub struct Report {
    pub checked: Checked,
    pub instance: Instance,
    pub scope: Scope,
    /// For its traces.
    pub header: Header,
    /// The seed, if the network or the identifiers were drawn.
    pub seed: Option<u64>,
}

impl Report {
    pub fn new(instance: &Instance, checked: Checked, seed: Option<u64>) -> Self {
        let header = instance.header(checked.question.daemon, None);
        let scope = instance
            .scope
            .answering(&instance.protocol, &checked.question);
        Self {
            checked,
            instance: instance.clone(),
            scope,
            header,
            seed,
        }
    }

    /// Whether a claim holds of almost all computations of a randomized protocol, and perhaps not of all.
    fn holds_almost_surely(&self, subject: Subject, verdict: &Verdict) -> bool {
        let protocol = &self.checked.machine.protocol;
        let (Subject::Claim(claim), Verdict::Holds { vacuously: false }) = (subject, verdict)
        else {
            return false;
        };
        let is_liveness = matches!(
            protocol.claims[claim].form,
            Form::Eventually(_)
                | Form::EventuallyAlways(_)
                | Form::Attractor { .. }
                | Form::InfinitelyOften(_)
                | Form::LeadsTo(..)
                | Form::Silent
        );
        is_liveness && protocol.is_randomized()
    }

    fn is_all_legitimate(&self) -> bool {
        self.checked.findings.legitimate.as_ref() == Some(&self.checked.configurations)
    }

    /// Each counterexample, and then each computation that attains a worst case.
    pub fn exhibits(&self) -> impl Iterator<Item = Exhibit<'_>> {
        let refuted = self
            .checked
            .verdicts()
            .filter_map(|(subject, name, verdict)| {
                Exhibit::new(self, subject, name.to_owned(), verdict.witness()?)
            });
        refuted.chain(self.checked.worst_cases().filter_map(|(subject, worst)| {
            Exhibit::new(
                self,
                subject,
                worst_name(subject),
                worst.as_ref().ok()?.witness.as_ref()?,
            )
        }))
    }

    /// The fewest and the most states of a processor.
    fn states(&self) -> [num_bigint::BigUint; 2] {
        let machine = &self.checked.machine;
        let mut counts = std::collections::BTreeSet::new();
        counts.extend(
            machine
                .network
                .processors()
                .flat_map(|p| machine.exact_states(p)),
        );
        [counts.first(), counts.last()].map(|count| count.cloned().unwrap_or_default())
    }

    /// The flags that give this check alone.
    fn command(&self) -> String {
        let (question, assumed) = (
            &self.checked.question,
            &self.checked.machine.protocol.assumed,
        );
        let daemon =
            (question.daemon != assumed.daemon).then(|| format!(" --daemon {}", question.daemon));
        let fairness = (question.fairness != assumed.fairness)
            .then(|| format!(" --fairness {}", question.fairness));
        let flags = [
            daemon.unwrap_or_default(),
            fairness.unwrap_or_default(),
            self.claim_flags(),
        ];
        format!(
            "attractor check {}{}",
            self.instance.arguments(),
            flags.concat()
        )
    }

    /// The `--claim`s that ask what was asked here, and none if that is every claim.
    fn claim_flags(&self) -> String {
        let Checked {
            question, machine, ..
        } = &self.checked;
        if question.well_defined && question.claims.len() == machine.protocol.claims.len() {
            return String::new();
        }
        let claims = question
            .claims
            .iter()
            .map(|&claim| machine.protocol.claims[claim].name.as_str());
        let names = question
            .well_defined
            .then_some(WELL_DEFINED)
            .into_iter()
            .chain(claims);
        names
            .map(|name| format!(" --claim {}", quoted(name)))
            .collect()
    }
}

fn worst_name(subject: Subject) -> String {
    match subject {
        Subject::Worst(measure) => format!("worst {measure}"),
        _ => "expected steps".to_owned(),
    }
}

fn fairness_words(fairness: &str) -> String {
    format!(
        "{} fairness",
        if fairness == "none" { "no" } else { fairness }
    )
}
