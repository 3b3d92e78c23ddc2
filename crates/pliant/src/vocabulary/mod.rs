//! The means by which a setting is defined once, and then read, checked and described.
//!
//! The settings themselves are in `scene`.

mod animated;
mod mapped;
mod quantity;
mod rule;
mod setting;
mod table;
mod units;
mod value;
mod wave;

pub use animated::Animated;
pub(crate) use mapped::{Entries, Factor, MapSource, Spread};
pub use mapped::{Map, Mapped};
pub use quantity::{Limits, Quantity};
pub(crate) use rule::Rule;
pub(crate) use setting::{Form, Paths, Setting};
pub(crate) use table::{Key, Table, choices, setters, settings, table};
pub(crate) use units::Dimension;
pub use value::Value;
