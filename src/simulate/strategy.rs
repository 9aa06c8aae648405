//! The ways in which a run can pick its steps: the values of `--daemon`.

use std::fmt;
use std::str::FromStr;

use crate::base::diagnostic::{Diagnostic, Result, nearest};
use crate::base::keyword::Keyword;
use crate::base::model::Daemon;
use crate::base::text::listed;
use crate::ir::{Base, Expr, Uses};
use crate::system::Vm;
use crate::typing::Outside;

/// How a run picks one of the steps that its daemon allows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// Any step of this daemon, at random.
    Random(Daemon),
    /// The next enabled processor by position.
    RoundRobin,
    /// The processor that has been enabled for longest.
    OldestFirst,
    /// The move after which this expression is largest.
    Greedy(String),
}

impl Strategy {
    /// The daemon whose steps it makes.
    pub fn daemon(&self) -> Daemon {
        match self {
            Self::Random(daemon) => *daemon,
            Self::RoundRobin | Self::OldestFirst | Self::Greedy(_) => Daemon::Central,
        }
    }

    /// Types the value of a flag as a number that a daemon is to make large.
    pub fn score(vm: &mut Vm, flag: &str, text: &str) -> Result<Expr> {
        let outside = Outside {
            allowed: Uses::STATE,
            ..Outside::value(flag, text)
        };
        let score = vm.type_expression(outside)?.term;
        if !matches!(score.ty.base, Base::Int | Base::Bool) {
            let what = score.ty.describe(&vm.protocol.symbols);
            let error = Diagnostic::error(format!("`{flag}` needs a number to make large"))
                .at(score.span, format!("this is {what}"));
            return Err(vm.protocol.error(error));
        }
        Ok(score)
    }
}

impl FromStr for Strategy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(score) = text.strip_prefix("greedy:") {
            return Ok(Self::Greedy(score.to_owned()));
        }
        match text {
            "round-robin" => Ok(Self::RoundRobin),
            "oldest-first" => Ok(Self::OldestFirst),
            _ => Daemon::from_word_in_any_case(text)
                .map(Self::Random)
                .ok_or_else(|| unknown_strategy(text)),
        }
    }
}

/// The message for a word that names no strategy: all that do, and the one nearest to it.
fn unknown_strategy(text: &str) -> String {
    let mut known: Vec<&str> = Daemon::ALL.iter().map(|daemon| daemon.word()).collect();
    known.extend(["round-robin", "oldest-first", "greedy:EXPR"]);
    let mut message = format!("expected {}", listed(&known, "or"));
    if let Some(meant) = nearest(text, known.iter().copied()) {
        message += &format!("; did you mean `{meant}`?");
    }
    message
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Random(daemon) => daemon.fmt(f),
            Self::RoundRobin => f.write_str("round-robin"),
            Self::OldestFirst => f.write_str("oldest-first"),
            Self::Greedy(score) => write!(f, "greedy:{score}"),
        }
    }
}
