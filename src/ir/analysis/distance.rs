//! The abstract values of the analysis of read distance.

/// Where some processors may lie: within `hops` of the anchor, or elsewhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    /// `None` if none of them is reached from the anchor.
    pub hops: Option<u32>,
    pub elsewhere: Elsewhere,
}

/// Where the processors lie that are not reached from the anchor. Each case covers those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Elsewhere {
    #[default]
    Nowhere,
    Root,
    Anywhere,
}

impl Reach {
    pub(super) const ANCHOR: Self = Self::within(0);
    pub(super) const ROOT: Self = Self {
        hops: None,
        elsewhere: Elsewhere::Root,
    };
    pub(super) const ANYWHERE: Self = Self {
        hops: None,
        elsewhere: Elsewhere::Anywhere,
    };

    pub(super) const fn within(hops: u32) -> Self {
        Self {
            hops: Some(hops),
            elsewhere: Elsewhere::Nowhere,
        }
    }

    /// Where a processor lies that is one of these or one of `other`.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            hops: self.hops.max(other.hops),
            elsewhere: self.elsewhere.max(other.elsewhere),
        }
    }

    /// Where `onward` leads when it starts from one of these.
    pub(super) fn then(self, onward: Self) -> Self {
        let strays = match onward.hops {
            None => Elsewhere::Nowhere,
            Some(1..) if self.elsewhere != Elsewhere::Nowhere => Elsewhere::Anywhere,
            Some(_) => self.elsewhere,
        };
        let hops = self
            .hops
            .zip(onward.hops)
            .map(|(near, far)| near.saturating_add(far));
        Self {
            hops,
            elsewhere: strays.max(onward.elsewhere),
        }
    }
}
