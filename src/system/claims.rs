//! The parts of a claim that the network settles: its instances and its bound.

use super::ratio::Ratio;
use crate::base::limits;
use crate::base::text::grouped;
use crate::ir::{Claim, Fraction, Local};
use crate::vm::{EvalError, Value, Vm};

/// Values for the names that a claim's `for` binds.
pub type Binding = Vec<(Local, Value)>;

impl Vm {
    /// One binding for each instance of a claim. A claim without `for` has one, which is empty.
    pub fn instances(&mut self, claim: &Claim) -> Result<Vec<Binding>, EvalError> {
        let mut instances = vec![Binding::new()];
        for (_, local, set) in &claim.binders {
            for outer in std::mem::take(&mut instances) {
                let members = self.settle_members(set, &outer)?;
                if instances.len() + members.len() > limits::INSTANCES {
                    let most = grouped(limits::INSTANCES);
                    let message = format!("this claim has more than the limit of {most} instances");
                    return Err(EvalError::limit(message).at(set.span));
                }
                instances.extend(
                    members
                        .into_iter()
                        .map(|member| [&outer[..], &[(*local, member)]].concat()),
                );
            }
        }
        Ok(instances)
    }

    /// The value of the bound of a claim.
    pub fn bound(
        &mut self,
        bound: &Fraction,
        binding: &[(Local, Value)],
    ) -> Result<Ratio, EvalError> {
        match bound {
            Fraction::Whole(term) => {
                let value = self.settle(term, binding)?;
                let numerator = self.integer(value).map_err(|fault| fault.at(term.span))?;
                Ok(Ratio::whole(numerator))
            }
            Fraction::If(condition, branches) => {
                let value = self.settle(condition, binding)?;
                let holds = self
                    .truth(value)
                    .map_err(|fault| fault.at(condition.span))?;
                crate::syntax::deeper(|| self.bound(&branches[usize::from(!holds)], binding))
            }
            Fraction::Arithmetic(op, operands, span) => crate::syntax::deeper(|| {
                let (left, right) = (
                    self.bound(&operands[0], binding)?,
                    self.bound(&operands[1], binding)?,
                );
                left.combine(*op, right).map_err(|fault| fault.at(*span))
            }),
        }
    }

    /// An instance as `q = 3, s = 0`.
    pub fn show_binding(&self, binding: &[(Local, Value)]) -> String {
        let name = |local: Local| {
            self.system.protocol.locals[local.0 as usize]
                .as_deref()
                .unwrap_or_default()
        };
        let each = binding
            .iter()
            .map(|&(local, value)| format!("{} = {}", name(local), self.show(value)));
        each.collect::<Vec<_>>().join(", ")
    }
}
