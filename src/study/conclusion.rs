//! What a whole command comes to.

/// The command line makes its exit status of this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    /// Everything was decided, and nothing fails.
    Passes,
    Fails,
    /// Nothing is known to fail, but a limit left something open.
    Undecided,
}

impl Conclusion {
    /// A failure is certain whatever else is open, so it comes first.
    pub fn of(fails: bool, is_undecided: bool) -> Self {
        if fails {
            Self::Fails
        } else if is_undecided {
            Self::Undecided
        } else {
            Self::Passes
        }
    }
}
