//! The contact query on its own.
