//! What the viewer shows.
