//! VTK's legacy and XML formats.

mod arrays;
mod cells;
mod legacy;
mod lists;
mod point_data;
pub(crate) mod recorded;
mod vtu;

pub(super) use legacy::read as read_legacy;
pub(super) use vtu::read as read_vtu;
