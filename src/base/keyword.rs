//! Enumerations whose values are words in files, flags and reports.

use std::fmt::Display;

/// An enumeration in which each value is spelt as one word. [`keywords!`] declares one.
pub trait Keyword: Copy + Display + 'static {
    /// Every value, in the order in which messages list them.
    const ALL: &'static [Self];

    /// The usual spelling, and then any others that are accepted.
    fn spellings(self) -> &'static [&'static str];

    /// The line that describes the value in `--help`.
    fn help(self) -> Option<&'static str>;

    /// The value that is spelt exactly so.
    fn from_word(word: &str) -> Option<Self> {
        let mut values = Self::ALL.iter().copied();
        values.find(|value| value.spellings().contains(&word))
    }

    /// The value that is spelt so in capitals, small letters, or a mix of them.
    fn from_word_in_any_case(word: &str) -> Option<Self> {
        Self::from_word(&word.to_ascii_lowercase())
    }
}

/// Declares a [`Keyword`]. Each variant is `Name = "word" | "alias"`, under at most one line of help.
macro_rules! keywords {
    (
        $(#[$meta:meta])*
        $name:ident {
            $($(#[doc = $help:literal])? $variant:ident = $word:literal $(| $alias:literal)*,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[doc = $help])? #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// The usual spelling of this value.
            pub fn word(self) -> &'static str {
                $crate::base::keyword::Keyword::spellings(self)[0]
            }
        }

        impl $crate::base::keyword::Keyword for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),*];

            fn spellings(self) -> &'static [&'static str] {
                match self { $(Self::$variant => &[$word $(, $alias)*],)* }
            }

            fn help(self) -> Option<&'static str> {
                let lines: &[&str] = match self { $(Self::$variant => &[$($help)?],)* };
                lines.first().map(|line| line.trim())
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.word())
            }
        }
    };
}

pub(crate) use keywords;
