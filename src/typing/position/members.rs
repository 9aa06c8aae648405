//! What is known, before a protocol runs, of the processors in a value and of the order of a set.
//!
//! The rules for `∪` and `∩` follow `Vm::combine`: a set that is drawn from a neighbourhood remembers
//! whose local order it has, and of two such operands the left one decides.

use crate::ir::Local;

/// A processor that can be recognized where it is named twice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Centre {
    Bound(Local),
    Root,
}

/// The order in which a set is visited. Each case covers those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// The set holds no processor.
    Plain,
    /// The set holds at most one processor.
    Single,
    /// The processors of the set are in some processor's local order.
    Local,
    /// The processors may ascend by their position.
    ByPosition,
}

/// Whose local order a set remembers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Orderer {
    Nobody,
    Surely(Centre),
    /// The set remembers this processor's local order, or none.
    Perhaps(Centre),
    Unknown,
}

impl Orderer {
    /// What is known of whose local order a set remembers, if the set is either of two.
    fn either(self, other: Self) -> Self {
        match (self.or_nobody(), other.or_nobody()) {
            _ if self == other => self,
            (Self::Nobody, known) | (known, Self::Nobody) => known,
            (one, other) if one == other => one,
            _ => Self::Unknown,
        }
    }

    /// Weakens "surely in this processor's local order" to "perhaps", for a set that may also remember no order.
    fn or_nobody(self) -> Self {
        if let Self::Surely(centre) = self {
            Self::Perhaps(centre)
        } else {
            self
        }
    }

    /// Whose local order a combination of two sets remembers: the left operand's if it has one, else the right's.
    fn or_else(self, right: Self) -> Self {
        match (self, right) {
            (Self::Surely(_), _) => self,
            (Self::Nobody, _) => right,
            (Self::Perhaps(one), Self::Surely(other)) if one == other => right,
            _ => self.either(right),
        }
    }
}

/// Where the processors in a value lie.
#[derive(Clone, PartialEq, Eq)]
pub struct Location {
    /// The processors all lie in `N_c ∪ {c}` for each of these. `None` if there are no processors.
    around: Option<Vec<Centre>>,
    /// Whether the processor that moves is surely not among them.
    pub excludes_mover: bool,
}

impl Location {
    pub const NOWHERE: Self = Self {
        around: None,
        excludes_mover: true,
    };
    pub const ANYWHERE: Self = Self {
        around: Some(Vec::new()),
        excludes_mover: false,
    };

    /// Within the closed neighbourhood of a processor, or anywhere if that has no name.
    pub fn around(centre: Option<Centre>) -> Self {
        Self {
            around: Some(centre.into_iter().collect()),
            excludes_mover: false,
        }
    }

    pub fn is_around(&self, centre: Centre) -> bool {
        self.around
            .as_ref()
            .is_none_or(|centres| centres.contains(&centre))
    }

    /// The location of a value that lies in one of two locations.
    pub fn either(&self, other: &Self) -> Self {
        let around = match &self.around {
            Some(centres) => Some(
                centres
                    .iter()
                    .copied()
                    .filter(|&centre| other.is_around(centre))
                    .collect(),
            ),
            None => other.around.clone(),
        };
        Self {
            around,
            excludes_mover: self.excludes_mover && other.excludes_mover,
        }
    }

    /// The location of a value that lies in two locations at once.
    pub fn both(&self, other: &Self) -> Self {
        let around = self
            .around
            .clone()
            .zip(other.around.as_ref())
            .map(|(mut centres, more)| {
                centres.extend(more.iter().filter(|&&centre| !self.is_around(centre)));
                centres
            });
        Self {
            around,
            excludes_mover: self.excludes_mover || other.excludes_mover,
        }
    }
}

/// What is known of the processors in a value.
#[derive(Clone)]
pub struct Members {
    pub order: Order,
    pub orderer: Orderer,
    pub location: Location,
}

impl Members {
    pub const UNKNOWN: Self = Self::at(Location::ANYWHERE);

    /// A value of which only the location is known.
    pub const fn at(location: Location) -> Self {
        Self {
            order: Order::ByPosition,
            orderer: Orderer::Unknown,
            location,
        }
    }

    /// A set in the local order of a processor, which has no name if it is `None`.
    pub fn in_local_order(centre: Option<Centre>, location: Location) -> Self {
        Self {
            order: Order::Local,
            orderer: centre.map_or(Orderer::Unknown, Orderer::Surely),
            location,
        }
    }

    /// `{a, b, …}`
    pub fn listed(parts: &[Self]) -> Self {
        let location = parts
            .iter()
            .fold(Location::NOWHERE, |all, part| all.either(&part.location));
        let order = match parts
            .iter()
            .filter(|part| part.order != Order::Plain)
            .count()
        {
            0 => Order::Plain,
            1 => Order::Single,
            _ => Order::ByPosition,
        };
        Self {
            order,
            orderer: Orderer::Nobody,
            location,
        }
    }

    /// What is known of one member of the set.
    pub fn member(self) -> Self {
        Self::at(self.location)
    }

    /// The value of an `if`.
    pub fn either(&self, other: &Self) -> Self {
        Self {
            order: self.order.max(other.order),
            orderer: self.orderer.either(other.orderer),
            location: self.location.either(&other.location),
        }
    }

    /// What is known of the union of two sets. It is in a local order if it surely remembers one, and lies in that
    /// processor's neighbourhood.
    pub fn union(&self, right: &Self) -> Self {
        let orderer = self.orderer.or_else(right.orderer);
        let location = self.location.either(&right.location);
        if let Orderer::Surely(centre) = orderer
            && location.is_around(centre)
        {
            return Self::in_local_order(Some(centre), location);
        }
        // Even an empty set can remember a local order, in which the other's members have no place.
        let order = match (self.order, right.order) {
            (order, Order::Plain) | (Order::Plain, order @ Order::Single) => order,
            (Order::Plain, order) if self.orderer == Orderer::Nobody => order,
            _ => Order::ByPosition,
        };
        Self {
            order,
            orderer: orderer.or_nobody(),
            location,
        }
    }

    pub fn intersection(&self, right: &Self) -> Self {
        Self {
            order: self.order.min(right.order),
            orderer: self.orderer.or_else(right.orderer),
            location: self.location.both(&right.location),
        }
    }
}
