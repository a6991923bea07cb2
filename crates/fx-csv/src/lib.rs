//! Delimited and fixed-width text for fx.

mod upgrade;

pub use upgrade::{Upgraded, upgrade};
