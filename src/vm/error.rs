//! What goes wrong only in some configuration.

use crate::base::control::Stop;
use crate::base::diagnostic::Span;

/// Something undefined that a protocol did, or a limit that an evaluation passed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EvalError(Box<ErrorDetails>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct ErrorDetails {
    message: String,
    /// Why the answer is not known, if the protocol may be right.
    stop: Option<Stop>,
    span: Option<Span>,
    /// The values of the bound names, as `q = 3`.
    bound: Vec<String>,
    /// The processor whose action it is in, and the action.
    action: Option<(u32, u32)>,
}

impl EvalError {
    /// Something undefined that the protocol did.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(ErrorDetails {
            message: message.into(),
            stop: None,
            span: None,
            bound: Vec::new(),
            action: None,
        }))
    }

    /// An integer has left the range of 64 bits.
    #[cold]
    pub fn overflow() -> Self {
        Self::new("this overflows 64 bits")
    }

    /// A limit that was passed: the protocol may be right, and the answer is not known.
    #[cold]
    pub fn limit(message: impl Into<String>) -> Self {
        Self::stopped(&Stop::Beyond(message.into()))
    }

    /// The evaluation was given up, for this reason.
    #[cold]
    pub fn stopped(stop: &Stop) -> Self {
        let mut error = Self::new(stop.to_string());
        error.0.stop = Some(stop.clone());
        error
    }

    /// Blames a piece of text, unless one is blamed already.
    pub fn at(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    /// Blames a piece of text, and notes the names that are bound there, unless one is blamed already.
    pub(super) fn within(mut self, span: Span, bound: impl FnOnce() -> Vec<String>) -> Self {
        if self.0.span.is_none() {
            self.0.bound = bound();
        }
        self.at(span)
    }

    /// Notes the action, and the processor, in which the error arose.
    pub(super) fn in_action(mut self, processor: u32, action: u32) -> Self {
        self.0.action = Some((processor, action));
        self
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Whether the evaluation was given up, so that the protocol is not to blame.
    pub fn is_limit(&self) -> bool {
        self.0.stop.is_some()
    }

    /// Why the evaluation was given up, if it is a limit.
    pub fn stop(&self) -> Option<Stop> {
        self.0.stop.clone()
    }

    /// The text that caused it.
    pub fn span(&self) -> Option<Span> {
        self.0.span
    }

    /// The values of the names bound there, each as `q = 3`.
    pub fn bound_names(&self) -> &[String] {
        &self.0.bound
    }

    /// The processor and the action, if it is in an action.
    pub fn action(&self) -> Option<(u32, u32)> {
        self.0.action
    }
}
