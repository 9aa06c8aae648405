//! The explanation of a value, as a tree of clauses.

use std::fmt;

/// A part of an expression, with its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    pub text: String,
    /// `None` if evaluation stopped before it.
    pub value: Option<String>,
    /// The clause's value, if that is a truth value.
    pub truth: Option<bool>,
    pub parts: Vec<Clause>,
}

impl Clause {
    /// The innermost clause that makes a false condition false on its own.
    pub fn culprit(&self) -> &Self {
        let mut failing = self.parts.iter().filter(|part| part.truth == Some(false));
        match (failing.next(), failing.next()) {
            (Some(only), None) if self.truth == Some(false) => only.culprit(),
            _ => self,
        }
    }

    /// The culprit in one line, with the values in it: `` `D_p = ⊥` is false, with D_p = 3 ``.
    pub fn reason(&self) -> String {
        let culprit = self.culprit();
        let mut values = Vec::new();
        for part in culprit.parts.iter().filter(|part| part.truth.is_none()) {
            if let Some(value) = &part.value {
                values.push(format!("{} = {value}", part.text));
            }
        }
        let verdict = format!("`{}` is {}", culprit.text, culprit.shown_value());
        if values.is_empty() {
            verdict
        } else {
            format!("{verdict}, with {}", values.join(", "))
        }
    }

    fn shown_value(&self) -> &str {
        self.value.as_deref().unwrap_or("not evaluated")
    }

    /// Writes this clause on the current line, and its parts below it after `margin`.
    fn write(&self, f: &mut fmt::Formatter<'_>, margin: &str) -> fmt::Result {
        writeln!(f, "{}  is {}", self.text, self.shown_value())?;
        for (index, part) in self.parts.iter().enumerate() {
            let (branch, below) = if index + 1 == self.parts.len() {
                ("└ ", "  ")
            } else {
                ("├ ", "│ ")
            };
            write!(f, "{margin}{branch}")?;
            part.write(f, &format!("{margin}{below}"))?;
        }
        Ok(())
    }
}

/// The tree, a line a clause.
impl fmt::Display for Clause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, "")
    }
}
