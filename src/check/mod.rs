//! Decides claims over every configuration and every schedule.
//!
//! Two engines answer a [`CheckRequest`] with [`CheckResult`]. Whatever either refutes is confirmed on the VM.

mod budget;
#[path = "selection.rs"]
mod engines;
mod explicit;
mod overlaps;
mod request;
mod result;
mod symbolic;
mod validation;

use num_bigint::BigUint;

pub use self::budget::{Budget, Lease};
pub use self::engines::EngineChoice;
pub use self::explicit::Legitimate;
pub use self::request::CheckRequest;
pub use self::result::{
    CheckResult, Coverage, Decision, Figure, Measured, Verdict, Witness, Worst,
};
pub use self::validation::{Subject, ValidatedWitness};
pub use crate::base::control::Stop;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::limits;
use crate::base::text::grouped;
use crate::system::{Starts, System, Vm};

/// A question with its answers.
pub struct Checked {
    /// It holds the values that the witnesses name.
    pub machine: Vm,
    pub question: CheckRequest,
    pub configurations: BigUint,
    pub findings: CheckResult,
    /// Those that decided something.
    pub engines: Vec<EngineChoice>,
}

/// The number of configurations. It is an error if a variable is unbounded.
pub fn configurations(machine: &System) -> Result<BigUint> {
    Starts::count_every(machine).map_err(|unbounded| {
        let name = &machine.protocol.variables[unbounded as usize].name;
        let error = Diagnostic::error(format!(
            "`{}` is unbounded, so there is no end of configurations",
            name.text
        ))
        .at(name.span, "")
        .help("give it a finite domain such as `0..n`, in a variant that `extends` this file")
        .help("`attractor stats` tests the claims on random runs, and needs no bound");
        machine.protocol.error(error)
    })
}

/// Listing more configurations than these takes hours, or more memory than a workstation has.
const VAST: u64 = 1 << 36;

fn caution(machine: &System, configurations: &BigUint) -> String {
    format!(
        "`{}` has {} configurations, too many to list; decision diagrams may take very long on it, or not finish",
        machine.network.title(),
        grouped(configurations)
    )
}

pub fn check(
    mut machine: Vm,
    question: CheckRequest,
    engine: EngineChoice,
    budget: &Budget,
) -> Result<Checked> {
    let configurations = configurations(&machine)?;
    // What is too large for the diagrams as well is refused at once, and needs no caution.
    let is_vast = configurations > VAST.into() && configurations.bits() <= limits::DIAGRAM_BITS;
    if is_vast {
        budget
            .control
            .set_caution(Some(caution(&machine, &configurations)));
    }
    let (findings, engines) = machine.obeying(budget.control.clone(), |machine| {
        engine.answer(machine, &question, budget)
    });
    if is_vast {
        budget.control.set_caution(None);
    }
    let mut checked = Checked {
        machine,
        question,
        configurations,
        findings,
        engines,
    };
    checked.drop_unconfirmed();
    Ok(checked)
}

impl Checked {
    /// The verdicts that were asked for, by name. `well-defined` is among them whenever it fails.
    pub fn verdicts(&self) -> impl Iterator<Item = (Subject, &str, &Verdict)> {
        let CheckResult {
            well_defined,
            claims,
            ..
        } = &self.findings;
        let is_shown = self.question.well_defined || well_defined.witness().is_some();
        let first = is_shown.then_some((
            Subject::WellDefined,
            crate::typing::WELL_DEFINED,
            well_defined,
        ));
        first
            .into_iter()
            .chain(claims.iter().map(|(&claim, decision)| {
                (
                    Subject::Claim(claim),
                    self.machine.protocol.claims[claim].name.as_str(),
                    &decision.verdict,
                )
            }))
    }

    /// The worst cases that were asked for.
    pub fn worst_cases(&self) -> impl Iterator<Item = (Subject, &Result<Worst, Stop>)> {
        let worst = self
            .findings
            .worst
            .iter()
            .map(|(&measure, worst)| (Subject::Worst(measure), worst));
        worst.chain(
            self.findings
                .expected
                .iter()
                .map(|expected| (Subject::Expected, expected)),
        )
    }

    /// Why each thing that is not known is not.
    pub fn stops(&self) -> impl Iterator<Item = &Stop> {
        let claims = self.verdicts().filter_map(|(_, _, verdict)| verdict.stop());
        claims.chain(
            self.worst_cases()
                .filter_map(|(_, worst)| worst.as_ref().err()),
        )
    }

    /// An answer whose witness the VM does not bear out is no answer.
    fn drop_unconfirmed(&mut self) {
        let refuted = self
            .verdicts()
            .filter_map(|(subject, _, verdict)| Some((subject, verdict.witness()?)));
        let attained = self
            .worst_cases()
            .filter_map(|(subject, worst)| Some((subject, worst.as_ref().ok()?.witness.as_ref()?)));
        let doubt = |(subject, witness)| {
            Some((subject, ValidatedWitness::of(self, subject, witness).err()?))
        };
        for (subject, doubt) in refuted
            .chain(attained)
            .filter_map(doubt)
            .collect::<Vec<_>>()
        {
            let stop = Stop::Beyond(format!(
                "its witness does not replay, which is a bug in Attractor: {doubt}"
            ));
            match subject {
                Subject::WellDefined => self.findings.well_defined = Verdict::Unknown(stop),
                Subject::Claim(claim) => {
                    _ = self
                        .findings
                        .claims
                        .insert(claim, Verdict::Unknown(stop).into())
                }
                Subject::Worst(measure) => _ = self.findings.worst.insert(measure, Err(stop)),
                Subject::Expected => self.findings.expected = Some(Err(stop)),
            }
        }
    }
}
