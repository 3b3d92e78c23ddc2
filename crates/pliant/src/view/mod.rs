//! What the viewer shows, and the page that holds it. The viewer itself is in `viewer/`.

mod moment;
mod packet;
mod page;
mod plots;
mod reel;
mod report;
mod stage;

pub(crate) use moment::encode_frame;
pub(crate) use page::Page;
pub(crate) use reel::{REEL, Reel};
pub(crate) use report::REPORT;
pub use report::write_report;
pub(crate) use stage::encode_model;
