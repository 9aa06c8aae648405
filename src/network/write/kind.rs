//! Which of GraphML's types an attribute is declared with.

use super::is_finite;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Boolean,
    Long,
    Double,
    String,
}

impl Kind {
    pub fn of(value: &str) -> Self {
        let digits = value.trim_start_matches(['-', '+']);
        // A code such as `007`, or a whole number past 64 bits, would not survive as a number.
        let is_padded =
            digits.starts_with('0') && digits[1..].starts_with(|c: char| c.is_ascii_digit());
        let is_whole = digits.bytes().all(|byte| byte.is_ascii_digit());
        match value {
            "true" | "false" | "True" | "False" => Self::Boolean,
            _ if is_padded => Self::String,
            _ if value.parse::<i64>().is_ok() => Self::Long,
            _ if !is_whole && is_finite(value) => Self::Double,
            _ => Self::String,
        }
    }

    pub fn widened(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Long, Self::Double) | (Self::Double, Self::Long) => Self::Double,
            _ => Self::String,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Long => "long",
            Self::Double => "double",
            Self::String => "string",
        }
    }
}
