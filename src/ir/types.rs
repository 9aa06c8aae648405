//! What values an expression may have.

use std::sync::Arc;

/// The values of one kind, and perhaps also `⊥` and some symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type {
    pub base: Base,
    /// Whether `⊥` is among the values.
    pub bottom: bool,
    /// One bit for each symbol. The symbols past the 63rd share the last bit.
    pub symbols: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Base {
    /// No value but `⊥` and symbols.
    Never,
    /// Not known, after an error.
    Any,
    Int,
    Bool,
    Processor,
    Set(Arc<Type>),
    Sequence(Arc<Type>),
    Tuple(Arc<[Type]>),
}

impl Type {
    pub const NEVER: Self = Self::of(Base::Never);
    pub const ANY: Self = Self::of(Base::Any);
    pub const INT: Self = Self::of(Base::Int);
    pub const BOOL: Self = Self::of(Base::Bool);
    pub const PROCESSOR: Self = Self::of(Base::Processor);
    pub const BOTTOM: Self = Self {
        base: Base::Never,
        bottom: true,
        symbols: 0,
    };
    pub const POINTER: Self = Self {
        base: Base::Processor,
        bottom: true,
        symbols: 0,
    };

    pub const fn of(base: Base) -> Self {
        Self {
            base,
            bottom: false,
            symbols: 0,
        }
    }

    pub fn symbol(symbol: u32) -> Self {
        Self {
            symbols: 1 << symbol.min(63),
            ..Self::NEVER
        }
    }

    pub fn set(member: Self) -> Self {
        Self::of(Base::Set(Arc::new(member)))
    }

    pub fn sequence(element: Self) -> Self {
        Self::of(Base::Sequence(Arc::new(element)))
    }

    /// The types of members, elements or components.
    pub fn parts(&self) -> &[Self] {
        match &self.base {
            Base::Set(part) | Base::Sequence(part) => std::slice::from_ref(part),
            Base::Tuple(parts) => parts,
            _ => &[],
        }
    }

    /// The type of the members of a set or the elements of a sequence.
    pub fn member(&self) -> Self {
        match &self.base {
            Base::Set(member) | Base::Sequence(member) => (**member).clone(),
            Base::Never => Self::NEVER,
            _ => Self::ANY,
        }
    }

    /// The number of nodes in the type.
    pub fn size(&self) -> usize {
        1 + self.parts().iter().map(Self::size).sum::<usize>()
    }

    pub fn is_scalar(&self) -> bool {
        matches!(
            self.base,
            Base::Never | Base::Int | Base::Bool | Base::Processor
        )
    }

    pub fn holds_processor(&self) -> bool {
        self.base == Base::Processor || self.parts().iter().any(Self::holds_processor)
    }

    /// Like [`Self::holds_processor`], but an unknown type may be a processor too.
    pub fn may_hold_processor(&self) -> bool {
        matches!(self.base, Base::Processor | Base::Any)
            || self.parts().iter().any(Self::may_hold_processor)
    }

    /// The symbols at any depth of a value, one bit for each.
    pub fn all_symbols(&self) -> u64 {
        self.parts()
            .iter()
            .fold(self.symbols, |symbols, part| symbols | part.all_symbols())
    }

    /// Whether the type checker accepts this type anywhere: it is unknown, or has no values, or is
    /// that of a parameter that is given `⊥` or a symbol, whose other uses the macro may guard.
    pub fn is_open(&self) -> bool {
        self.base == Base::Any || *self == Self::NEVER || *self == Self::NEVER.widened()
    }

    /// The type of a parameter that gets an argument of this type. The macro may test for `⊥` or a
    /// symbol that this argument cannot be.
    pub fn widened(&self) -> Self {
        Self {
            base: self.base.clone(),
            bottom: true,
            symbols: u64::MAX,
        }
    }

    /// The type with the values of both, unless they are of different kinds.
    pub fn join(&self, other: &Self) -> Option<Self> {
        let base = match (&self.base, &other.base) {
            (Base::Any, _) | (_, Base::Any) => Base::Any,
            (Base::Never, base) | (base, Base::Never) => base.clone(),
            (Base::Set(a), Base::Set(b)) => Base::Set(Arc::new(a.join(b)?)),
            (Base::Sequence(a), Base::Sequence(b)) => Base::Sequence(Arc::new(a.join(b)?)),
            (Base::Tuple(a), Base::Tuple(b)) if a.len() == b.len() => Base::Tuple(
                a.iter()
                    .zip(b.iter())
                    .map(|(a, b)| a.join(b))
                    .collect::<Option<_>>()?,
            ),
            (a, b) if a == b => a.clone(),
            _ => return None,
        };
        Some(Self {
            base,
            bottom: self.bottom || other.bottom,
            symbols: self.symbols | other.symbols,
        })
    }

    /// Whether a value of one can equal a value of the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        if self.join(other).is_none() {
            return false;
        }
        let bases_overlap = match (&self.base, &other.base) {
            (Base::Never, _) | (_, Base::Never) => false,
            (Base::Tuple(a), Base::Tuple(b)) => a.iter().zip(b.iter()).all(|(a, b)| a.overlaps(b)),
            _ => true,
        };
        bases_overlap
            || self.is_open()
            || other.is_open()
            || self.bottom && other.bottom
            || self.symbols & other.symbols != 0
    }

    /// In words: "a set of processors", "an integer or `⊥`".
    pub fn describe(&self, symbols: &[String]) -> String {
        self.words(symbols, false)
    }

    /// The type in words for a message: "an integer" or, if `plural`, "integers".
    fn words(&self, symbols: &[String], plural: bool) -> String {
        let noun = |one: &str, many: &str| if plural { many } else { one }.to_owned();
        let collection = |noun: String, part: &Self| {
            if part.is_open() {
                noun
            } else {
                format!("{noun} of {}", part.words(symbols, true))
            }
        };
        let mut kinds = match &self.base {
            Base::Never => Vec::new(),
            Base::Any => return noun("any value", "any values"),
            Base::Int => vec![noun("an integer", "integers")],
            Base::Bool => vec![noun("a truth value", "truth values")],
            Base::Processor => vec![noun("a processor", "processors")],
            Base::Set(member) => vec![collection(noun("a set", "sets"), member)],
            Base::Sequence(element) => vec![collection(noun("a sequence", "sequences"), element)],
            Base::Tuple(parts) => {
                let parts: Vec<String> = parts.iter().map(|part| part.describe(symbols)).collect();
                vec![format!(
                    "{} ({})",
                    noun("a tuple", "tuples"),
                    parts.join(", ")
                )]
            }
        };
        // A widened parameter allows every symbol, and listing them would only confuse.
        let is_widened = self.symbols == u64::MAX;
        if !is_widened {
            for (symbol, name) in (0..).zip(symbols) {
                if Self::symbol(symbol).symbols & self.symbols != 0 {
                    kinds.push(format!("`{name}`"));
                }
            }
            if self.bottom {
                kinds.push("`⊥`".to_owned());
            }
        }
        if kinds.is_empty() {
            noun("no value", "no values")
        } else {
            crate::base::text::listed(kinds, "or")
        }
    }
}
