//! Which cases a command covers, and what it leaves out.
//!
//! [`Observed`] says what a protocol can see of a network. A [`SweepRequest`] turns networks and flags into
//! [`Instance`]s, each with the [`Scope`] that its report states.

mod assignments;
pub mod cases;
pub mod compare;
mod coverage;
mod identifier_use;
mod inputs;
mod instance;
pub mod mutate;
mod observed;
mod order_use;
mod pairs;
mod scope;
mod settings;
pub mod shard;
pub mod stats;
pub mod stepper;
mod sweep;

pub use self::coverage::{Ids, LocalOrders};
use self::inputs::InputValues;
pub use self::instance::{Flags, Instance};
use self::observed::Observed;
pub use self::pairs::{Exclusion, Pairs};
pub use self::scope::{Aspect, Scope};
pub use self::settings::Settings;
pub use self::sweep::{Sweep, SweepRequest, within_sweep};
